"""Reads expressions and types as text. That also works in macro calls and in broken files."""

import re
from typing import NamedTuple

from xref.patterns import compile_possessive

CALL, ELEMENT, LITERAL, ANYTHING = "()", "[]", '""', "?"

_WINDOW = 4000
_LONGEST_CHAIN = 24


def _reversed_brackets(depth: int) -> bytes:
    inner = b"|" + _reversed_brackets(depth - 1) if depth else b""
    return rb"[)\]}](?:[^()\[\]{}]++" + inner + rb")*+[(\[{]"


# These read reversed text, and so walk backwards.
_GROUP = _reversed_brackets(8)
_ACCESS = re.compile(rb"\s*+(?:::(?:>[\w\s,:<>&']*<::)?|\.(?!\.))[\s\\]*+[?!]*+")
_OPERAND = compile_possessive(
    rb"(" + _GROUP + rb")(?:>[\w\s,:>&']*+<+(?:::)?|!)?\??|([\w$#\x80-\xff]++)|([\"'`])"
)
_UNCLOSED = compile_possessive(rb"(?:[^()\[\]{}]++|" + _GROUP + rb")*+([(\[{])\s*+")
_OPENING = re.compile(rb"(?:<[\w\s,.?<>\[\]]{1,200}>)?\s*\(")
_TYPE_ARGUMENTS = re.compile(rb"(?<=\w)<[\w\s.?]{1,80},[\w\s,.?<\[\]]{1,120}>")
_KEYWORDS = frozenset(b"return if in not and or else await yield match while elif".split())
_CHAIN_STEP = re.compile(r"\(\)|\[\]|[^.()\[\]]+")


def _backwards(masked: bytes, offset: int) -> bytes:
    return masked[max(offset - _WINDOW, 0) : offset][::-1]


def receiver(masked: bytes, offset: int) -> list[str]:
    """The steps that lead to the member at an offset, if it is one: for `a.b(1).c`, `a`, `b` and CALL."""
    if masked[max(offset - 80, 0) : offset].rstrip()[-1:] not in (b".", b":"):
        return []
    text = _backwards(masked, offset)
    access = _ACCESS.match(text)
    if access is None or (text.startswith((b" ", b"\n")) and b"::" in access[0]):
        return []
    if text[access.end() - 2 : access.end()] == b"::" and not re.match(rb"[\w>]", text[access.end() :]):
        return []  # A slice such as `a[::step]`, or a path from the root.
    return _chain(text, access.end())


def enclosing_bracket(masked: bytes, offset: int) -> tuple[bytes, list[str]]:
    """The innermost bracket that is open at an offset, and the steps of the expression before it."""
    text = _backwards(masked, offset)
    found = _UNCLOSED.match(text)
    return (found[1], _chain(text, found.end())) if found else (b"", [])


def _chain(text: bytes, at: int) -> list[str]:
    steps: list[str] = []
    while len(steps) < _LONGEST_CHAIN and (operand := _OPERAND.match(text, at)):
        at = operand.end()
        if operand[1]:
            steps.append(ELEMENT if operand[1].startswith(b"]") else CALL)
            continue
        if operand[3]:
            return [LITERAL, *reversed(steps)]
        name = operand[2][::-1]
        access = _ACCESS.match(text, at)
        if access is None and name in _KEYWORDS:
            break
        if name != b"await":
            steps.append(name.decode(errors="replace"))
        if access is None:
            return steps[::-1]
        at = access.end()
    return [ANYTHING]


def steps_of(chain: str) -> list[str]:
    """The steps of a stored initialiser such as `=pools[].take()`, or of a qualified name."""
    return [step for step in _CHAIN_STEP.findall(chain.lstrip("=").replace("::", ".")) if step != "await"]


def arguments_after(masked: bytes, offset: int) -> tuple[int | None, int]:
    """How many arguments follow the name that ends at an offset, if it is called; and where they end."""
    opening = _OPENING.match(masked, offset)
    if opening is None:
        return None, offset
    start = opening.end() - 1
    text = _TYPE_ARGUMENTS.sub(lambda found: b" " * len(found[0]), masked[start : start + _WINDOW])
    depth, commas = 0, 0
    for mark in re.finditer(rb"[()\[\]{},]", text):
        depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        commas += mark[0] == b"," and depth == 1
        if depth == 0:
            inside = text[1 : mark.start()].strip()
            return commas + bool(inside) - inside.endswith(b","), start + mark.end()
    return None, offset


class WrittenType(NamedTuple):
    name: str
    """Qualified as written. Empty for an array, and for what cannot be read."""
    element: str = ""
    """The type that indexing or iterating gives."""


# The members of these are, for our purpose, those of their first argument.
_WRAPPERS = frozenset(
    [
        "Optional",
        "Union",
        "Final",
        "ClassVar",
        "Annotated",
        "Type",
        "type",
        "Awaitable",
        "Promise",
        "Readonly",
        "Option",
        "Result",
        "Box",
        "Rc",
        "Arc",
        "Cow",
        "Pin",
        "Cell",
        "RefCell",
        "Ref",
        "RefMut",
        "Mutex",
        "MutexGuard",
        "RwLock",
    ]
)
_TYPE = compile_possessive(
    r"""(?:[&*?"'(\s]|(?<=')\w+ |(?:mut|dyn|impl|const|readonly|some|any|inout) )*+([\w.:$]*+)(.*)"""
)
_ARRAY = re.compile(r"[&*]*(?:mut )?(?:(?:map)?\[\w*\](?=[\w*\[])(.+)|\[([^;]+).*\]|(.+)\[\])")
_NOTHING = ("None", "null", "undefined")


def read_type(written: str) -> WrittenType:
    """What matters of `Optional["mem.Pool"]`, `&mut Vec<Block>` or `(pool *Pool, err error)`."""
    if written.startswith("("):
        written = _arguments(written)[0].rpartition(" ")[2]
    options = [option for option in _split(written.strip('"'), "|") if option not in _NOTHING]
    if len(options) != 1:
        return WrittenType("")
    if array := _ARRAY.fullmatch(options[0]):
        return WrittenType("", array[1] or array[2] or array[3])
    found = _TYPE.match(options[0])
    name, rest = found.groups() if found else ("", "")
    arguments = _arguments(rest) if rest.startswith(("<", "[")) else []
    arguments = [one for one in arguments if one not in (*_NOTHING, "...") and not re.fullmatch(r"'\w+", one)]
    last = re.split(r"\.|::", name)[-1]
    if last in _WRAPPERS and arguments:
        return WrittenType("") if last == "Union" and len(arguments) > 1 else read_type(arguments[0])
    if not arguments or (last.lower() == "tuple" and len(arguments) > 1):
        return WrittenType(name)
    is_map = re.search(r"(?i)dict|map|record", last)
    return WrittenType(name, arguments[-1 if is_map else 0].removeprefix("Item = "))


def _arguments(bracketed: str) -> list[str]:
    return _split(bracketed.rstrip("\"'")[1:-1], ",")


def _split(text: str, separator: str) -> list[str]:
    """The parts between separators that stand in no bracket."""
    parts, depth, start = [], 0, 0
    for at, char in enumerate(text):
        depth += (char in "([<") - (char in ")]>")
        if char == separator and depth == 0:
            parts.append(text[start:at].strip())
            start = at + 1
    return [*parts, text[start:].strip()]
