"""Demangling, kept within bounds.

A mangled name refers back to its own parts, and each reference can double what it stands for: 300 bytes can
mean terabytes. The library has no limit, so references are let in a few at a time while the result is small.
"""

import functools
import math
import re
from typing import NamedTuple

import pycxxfilt

_LONGEST_NAME = 8192  # It also bounds how deep the library recurses.
_LONGEST_RESULT = 32_768
_REFERENCES_A_STEP = 5
_MOST_STEPS = 40

_MANGLED = re.compile(r"(?:_?_Z|_R[A-Z]|\?[\w?$]+@)[\w?$@.]++")
_REFERENCE = re.compile(r"S[0-9A-Z]{1,3}_|T[0-9]{0,3}_")
_RUST_REFERENCE = re.compile(r"B[0-9a-zA-Z]{0,3}_")
_MSVC_NESTING = re.compile(r"\?\$|[PQA$][68]")
_GREATEST_GROWTH = 17  # As a power of two.
_PACK_EXPANSION = re.compile("Dp|sp")


class Demangled(NamedTuple):
    text: str
    is_exact: bool = True
    """If not, the function's name is right, but the types in it are not."""


def is_mangled(name: str) -> bool:
    return _MANGLED.fullmatch(name) is not None


def demangle(name: str) -> Demangled | None:
    return _demangle(name) if len(name) <= _LONGEST_NAME else None


@functools.lru_cache(maxsize=256)
def _demangle(name: str) -> Demangled | None:
    if name.startswith(("?", "_R")):
        text = _ask_library(name) if _greatest_growth(name) <= _GREATEST_GROWTH else None
        return Demangled(text) if text and len(text) <= _LONGEST_RESULT else None
    name = name.partition("@")[0]
    references = list(_REFERENCE.finditer(name))
    # A reference to a pack repeats it for each of its members, so it may do far more than double.
    step = 1 if len(_PACK_EXPANSION.findall(name)) > 2 else _REFERENCES_A_STEP
    so_far = None
    for first in range(step, min(len(references), step * _MOST_STEPS), step):
        at = references[first].start()
        text = _ask_library(name[:at] + _REFERENCE.sub(_to_a_first_part, name[at:]))
        if text is None or len(text) > _LONGEST_RESULT:
            return so_far
        so_far = Demangled(text, is_exact=False)
    if len(references) > step * _MOST_STEPS:
        return so_far
    text = _ask_library(name)
    return Demangled(text) if text and len(text) <= _LONGEST_RESULT else so_far


def _greatest_growth(name: str) -> float:
    """For MSVC's and Rust's names, as a power of two. MSVC's references are digits, and multiply only
    from one template or function type to the next."""
    if name.startswith("_R"):
        return len(_RUST_REFERENCE.findall(name))
    levels = 1 + len(_MSVC_NESTING.findall(name))
    return levels * math.log2(1 + sum(map(str.isdigit, name)) / levels)


def _to_a_first_part(reference: re.Match[str]) -> str:
    """It keeps the length, since what looks like a reference may lie in a name whose length is given."""
    return f"{reference[0][0]}{'0' * (len(reference[0]) - 2)}_" if reference[0][0] == "S" else reference[0]


def _ask_library(name: str) -> str | None:
    try:
        return pycxxfilt.demangle(name)
    except ValueError:
        return None
