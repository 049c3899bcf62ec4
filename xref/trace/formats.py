"""Loads the rows of formats.toml, and reads one line by them. RE2 does it, so time is linear."""

import functools
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import re2


class Format(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    pattern: str
    example: str
    reads: dict[str, str] = {}
    role: Literal["frame", "more", "noise"] = "frame"
    loose: bool = False
    quotes_source: bool = False
    """The next line, if it is indented further, is the code at that place."""


class Prefix(msgspec.Struct, forbid_unknown_fields=True):
    pattern: str
    example: str


class Rename(msgspec.Struct, forbid_unknown_fields=True):
    pattern: str
    names: list[str]
    example: tuple[str, str]


class Rules(msgspec.Struct, forbid_unknown_fields=True):
    runtimes: str
    package_folders: frozenset[str]
    python_library: str
    nameless: frozenset[str]
    operator_tables: dict[str, str]
    pieces: dict[str, str]
    prefixes: list[Prefix]
    formats: list[Format]
    renames: list[Rename]


class Reading(NamedTuple):
    format: Format | None
    start: int
    """Where the line starts behind its prefixes and its indentation."""
    groups: dict[str, tuple[int, int]]
    """The offsets of each group that holds text."""


@functools.cache
def rules() -> Rules:
    return msgspec.toml.decode(Path(__file__).with_name("formats.toml").read_bytes(), type=Rules)


def read_line(line: str) -> Reading:
    start = _prefixes().match(line).end()
    rest = line[start:].rstrip()
    numbers = _all_formats().Match(rest) if rest else None
    if not numbers:
        return Reading(None, start, {})
    row = rules().formats[min(numbers)]
    pattern = _compiled(row.pattern)
    match = pattern.fullmatch(rest)
    spans = {name: match.span(number) for name, number in pattern.groupindex.items()}
    return Reading(row, start, {name: (start + a, start + b) for name, (a, b) in spans.items() if a < b})


def is_runtime(binary: str) -> bool:
    return bool(_compiled(rules().runtimes).fullmatch(binary.replace("\\", "/").rpartition("/")[2]))


def is_python_library(folder: str) -> bool:
    return folder.startswith("python") and bool(_compiled(rules().python_library).fullmatch(folder))


def source_names(qualified_name: str) -> list[str]:
    """What else the source may call a function of this name."""
    for row in rules().renames:
        if match := _compiled(row.pattern).fullmatch(qualified_name):
            return [match.expand(name) for name in row.names]
    return []


def _spelled_out(pattern: str) -> str:
    for name, piece in rules().pieces.items():
        pattern = pattern.replace(f"{{{name}}}", piece)
    return pattern


@functools.cache
def _compiled(pattern: str) -> Any:
    return re2.compile(_spelled_out(pattern))


@functools.cache
def _prefixes() -> Any:
    return re2.compile(rf"(?:\s|{'|'.join(row.pattern for row in rules().prefixes)})*")


@functools.cache
def _all_formats() -> Any:
    """One pass over a line tells which formats it has."""
    options = re2.Options()
    options.max_mem = 32 * 2**20
    patterns = re2.Set.FullMatchSet(options)
    for row in rules().formats:
        patterns.Add(_spelled_out(row.pattern))
    patterns.Compile()
    return patterns
