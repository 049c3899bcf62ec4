"""What each line of pasted text says about a place, before the index is asked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from xref.trace.formats import Reading, read_line

PROSE = "message"
"""The format of a line that no row describes."""

_CARETS = re.compile(r"[\s~]*+\^[\s~^]*+")
_TWO_WORDS = re.compile(r"[^\W\d]{2}\W[^\n]*?[^\W\d]{2}|[^\x00-\x7f]{4}")
_NUMBERS = ("line", "column")
_LINKED = ("path", "function", "operator", "message")
_MOST_LINES_OF_A_FRAME = 8


@dataclass(frozen=True, slots=True)
class Clue:
    """The groups of a format: see formats.toml. Lines that say the same have equal clues."""

    path: str = ""
    line: int = 0
    column: int = 0
    function: str = ""
    arguments: str = ""
    binary: str = ""
    operator: str = ""
    message: str = ""
    label: str = ""
    source: str = ""
    condition: str = ""


class Entry(NamedTuple):
    number: int
    """Of the line in the pasted text, from 1."""
    format: str
    is_loose: bool
    start: int
    """The offset behind the line's prefixes."""
    span: tuple[int, int]
    """The offsets of the part of the line that a link belongs on."""
    clue: Clue


def read_entries(lines: list[str]) -> list[Entry]:
    entries: list[Entry] = []
    quoted_below: int | None = None
    last_of_frame = -1
    for number, line, reading in _readings(lines):
        row, follows = reading.format, number == last_of_frame + 1
        is_quote = follows and quoted_below is not None and reading.start > quoted_below
        if is_quote and (row is None or row.loose or row.role != "frame"):
            if entries[-1].number == number - 1 and entries[-1].clue.line:
                _add_to_last(entries, source=line[reading.start :].strip())
            last_of_frame = number
            continue
        quoted_below = reading.start if row and row.quotes_source else None
        if row and row.role == "noise":
            continue
        if row and row.role == "more":
            if _continue_frame(entries, _values(line, reading), number, follows):
                last_of_frame = number
                continue
            if "path" not in reading.groups:
                row = None
        if row:
            clue = Clue(**_values(line, reading))
            entries.append(Entry(number, row.name, row.loose, reading.start, _span(line, reading), clue))
            last_of_frame = number
        elif _is_worth_reading(line[reading.start :], lines[number] if number < len(lines) else ""):
            span = (reading.start, len(line.rstrip()))
            entries.append(Entry(number, PROSE, True, span[0], span, Clue(message=line[span[0] : span[1]])))
    return entries


def has_frame(lines: list[str]) -> bool:
    """Whether a line has a format that no ordinary query has."""
    rows = (reading.format for _, _, reading in _readings(lines))
    return any(row and row.role == "frame" and not row.loose for row in rows)


def _readings(lines: list[str]) -> Iterator[tuple[int, str, Reading]]:
    known: dict[str, Reading] = {}
    for number, line in enumerate(lines, 1):
        if len(line) > 3:
            if line not in known:
                known[line] = read_line(line)
            yield number, line, known[line]


def _values(line: str, reading: Reading) -> dict[str, Any]:
    texts = {name: line[start:end].strip() for name, (start, end) in reading.groups.items()}
    return {name: int(text) if name in _NUMBERS else text for name, text in texts.items()}


def _continue_frame(entries: list[Entry], values: dict[str, Any], number: int, follows: bool) -> bool:
    if "source" in values or ("line" in values and "path" not in values):
        is_near = entries and number - entries[-1].number <= _MOST_LINES_OF_A_FRAME
        if is_near and entries[-1].clue.line == values["line"]:
            _add_to_last(entries, **values)
        return True
    if follows and entries[-1].clue.function and not entries[-1].clue.path:
        _add_to_last(entries, **values)
        return True
    return False


def _add_to_last(entries: list[Entry], **values: Any) -> None:
    entries[-1] = entries[-1]._replace(clue=replace(entries[-1].clue, **values))


def _span(line: str, reading: Reading) -> tuple[int, int]:
    groups = reading.groups
    if "path" in groups:
        start, end = groups["path"]
        return start, max([end, *(groups[name][1] for name in _NUMBERS if name in groups)])
    return next((groups[name] for name in _LINKED if name in groups), (reading.start, len(line)))


def _is_worth_reading(text: str, next_line: str) -> bool:
    """A line above a caret is code that a compiler quotes."""
    return bool(_TWO_WORDS.search(text[:200])) and not _CARETS.fullmatch(next_line)
