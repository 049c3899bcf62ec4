"""Turns a file's matches into the lines that are shown."""

from collections.abc import Iterator
from typing import NamedTuple

from xref.facts import LOCAL_KINDS, ScopeRange
from xref.model.search import ContextLine, FileHits, Hit, Scope
from xref.query.clauses import Hits, Lines
from xref.query.haystack import Haystack, Span
from xref.query.plan import Match
from xref.store.records import scope_at
from xref.store.snapshot import Snapshot

LONGEST_LINE = 1000
"""In bytes. A longer line is cut to a window of this size on its first match."""
_WINDOW_LEAD = 100
_LONGEST_FUNCTION = 5000


class Display(NamedTuple):
    lines: int | None
    context: int
    whole_function: bool


def file_hits(
    snapshot: Snapshot, match: Match, grades: dict[int, int], display: Display, copies: list[str]
) -> FileHits:
    """`grades` says which lines hold the query's terms closely. Those come first, unless context is shown."""
    file, record = match.file, match.file.record
    lines = _merged(match.hits)
    shown = list(lines)
    if display.lines is not None and len(shown) > display.lines:
        shown = sorted(_best_first(file, lines, grades)[: display.lines])
    numbers = dict(zip(shown, _line_numbers(file, shown), strict=True))
    context: list[ContextLine] = []
    if display.context or display.whole_function:
        context = _context(snapshot, file, lines, numbers, display)
    elif grades:
        shown.sort(key=lambda line: -grades.get(line, 0))
    hits = [_hit(file, line, numbers[line], lines[line]) for line in shown]
    return FileHits(record.path, record.language, len(lines), hits, record.sha256, context, copies)


def _merged(hits: Hits) -> Lines:
    if len(hits) == 1:
        return hits[0]
    merged: Lines = {}
    for lines in hits:
        for line, spans in lines.items():
            merged[line] = sorted(merged[line] + spans) if line in merged else spans
    return dict(sorted(merged.items()))


def _best_first(file: Haystack, lines: Lines, grades: dict[int, int]) -> list[int]:
    """Definitions, then the closest lines, then declarations and locals, then the first in the file."""

    def worth(line: int) -> tuple[bool, int, bool]:
        marks = [mark for span in lines[line] for mark in file.marks(span)]
        defines = any(role == "definition" and kind not in LOCAL_KINDS for _, kind, role in marks)
        return defines and (not grades or line in grades), grades.get(line, 0), defines or bool(marks)

    return sorted(lines, key=worth, reverse=True)


def _line_numbers(file: Haystack, positions: list[int]) -> Iterator[int]:
    """The line of each of some ascending positions."""
    current, counted, line = None, 0, 0
    for position in positions:
        chunk, offset = file.locate(position)
        if chunk is not current:
            current, counted, line = chunk, 0, chunk.first_line
        line += chunk.text.count(b"\n", counted, offset - chunk.start)
        counted = offset - chunk.start
        yield line


def _hit(file: Haystack, start: int, number: int, spans: list[Span]) -> Hit:
    text, line_end = file.text, file.line_end(spans[-1][0])
    first, last = start, line_end
    if last - first > LONGEST_LINE:
        first = _letter_start(text, max(start, spans[0][0] - _WINDOW_LEAD))
        last = _letter_start(text, min(line_end, first + LONGEST_LINE))
    shown = text[first:last]
    columns = [(a - first + 1, min(b, last) - first + 1) for a, b in _joined(spans) if a < min(b, last)]
    if not shown.isascii():
        columns = [(_letters(shown[: a - 1]) + 1, _letters(shown[: b - 1]) + 1) for a, b in columns]
    scope = _scope_at(file, spans[0][0])
    return Hit(
        line=number,
        text=shown.decode(errors="replace"),
        spans=columns,
        kind=_kind_defined(file, spans, line_end),
        condition=file.condition_at(spans[0][0]),
        scope=Scope(scope.name, scope.qualified_name, scope.line, scope.is_function) if scope else None,
        text_column=_letters(text[start:first]) + 1 if first > start else 1,
        is_cut=last < line_end,
    )


def _kind_defined(file: Haystack, spans: list[Span], line_end: int) -> str | None:
    for start, end in spans:
        for _, kind, role in file.marks((start, min(end, line_end))):
            if role == "definition":
                return kind
    return None


def _scope_at(file: Haystack, position: int) -> ScopeRange | None:
    chunk, offset = file.locate(position)
    return scope_at(chunk.scopes, offset)


def _joined(spans: list[Span]) -> list[Span]:
    """Ordered spans, with those that overlap made one."""
    joined = spans[:1]
    for start, end in spans[1:]:
        if start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _letters(text: bytes) -> int:
    return len(text.decode(errors="replace"))


def _letter_start(text: bytes, position: int) -> int:
    while 0 < position < len(text) and text[position] & 0xC0 == 0x80:
        position -= 1
    return position


def _context(
    snapshot: Snapshot, file: Haystack, lines: Lines, numbers: dict[int, int], display: Display
) -> list[ContextLine]:
    if not numbers:
        return []
    whole = file.text if len(file.chunks) == file.record.chunks else snapshot.text(file.record.key)
    wanted: set[int] = set()
    functions: dict[int, range] = {}
    for line, number in numbers.items():
        wanted.update(range(number - display.context, number + display.context + 1))
        scope = _scope_at(file, lines[line][0][0]) if display.whole_function else None
        if scope and scope.is_function and scope.start not in functions:
            offset = file.locate(line)[1]
            first = number - whole.count(b"\n", scope.start, offset)
            last = number + whole.count(b"\n", offset, scope.end - 1)
            functions[scope.start] = range(
                max(first, number - _LONGEST_FUNCTION), min(last, number + _LONGEST_FUNCTION) + 1
            )
    wanted.update(*functions.values())
    wanted.difference_update(numbers.values())
    texts = whole.split(b"\n", max(wanted, default=0))
    return [
        ContextLine(number, texts[number - 1][:LONGEST_LINE].decode(errors="ignore"))
        for number in sorted(wanted)
        if 1 <= number <= file.record.lines
    ]
