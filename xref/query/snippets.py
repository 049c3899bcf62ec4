"""Turns a file's matches into the lines that are shown."""

from collections.abc import Iterator
from typing import NamedTuple

from xref.model.facts import LOCAL_KINDS, ScopeRange, scope_at
from xref.model.search import ContextLine, FileHits, Hit, Scope
from xref.query.clauses import Hits, Lines
from xref.query.haystack import Haystack, Span, condition_in
from xref.query.plan import Match
from xref.store.snapshot import Snapshot

LONGEST_LINE = 1000
"""In bytes. A longer line is cut to a window of this size on its first match."""
_WINDOW_LEAD = 100


Marks = dict[int, list[tuple[str, str]]]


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
    marks = file.marked_lines(lines)
    shown = list(lines)
    if display.lines is not None and len(shown) > display.lines:
        shown = _best(shown, display.lines, marks, grades)
    hits = dict(zip(shown, _hits(file, shown, lines, marks), strict=True))
    context: list[ContextLine] = []
    if display.context or display.whole_function:
        context = _context(snapshot, file, lines, {line: hit.line for line, hit in hits.items()}, display)
    elif grades:
        shown.sort(key=lambda line: -grades.get(line, 0))
    ordered = [hits[line] for line in shown]
    return FileHits(record.path, record.language, len(lines), ordered, record.sha256, context, copies)


def _merged(hits: Hits) -> Lines:
    if len(hits) == 1:
        return hits[0]
    merged: Lines = {}
    for lines in hits:
        for line, spans in lines.items():
            merged[line] = sorted(merged[line] + spans) if line in merged else spans
    return dict(sorted(merged.items()))


def _best(lines: list[int], count: int, marks: Marks, grades: dict[int, int]) -> list[int]:
    """Definitions, then the closest lines, then declarations and locals, then the first in the file."""

    def worth(line: int) -> tuple[bool, int, bool, bool]:
        defines = any(role == "definition" and kind not in LOCAL_KINDS for kind, role in marks.get(line, ()))
        return defines and (not grades or line in grades), grades.get(line, 0), defines, line in marks

    contenders = sorted({*lines[:count], *marks, *grades})
    return sorted(sorted(contenders, key=worth, reverse=True)[:count])


def _hits(file: Haystack, shown: list[int], lines: Lines, marks: Marks) -> Iterator[Hit]:
    """The hits of some ascending lines. This is the inner loop of a page, so it walks the chunks itself."""
    text, chunk_end = file.text, 0
    scope: Scope | None = None
    last_range = None
    for line in shown:
        if line >= chunk_end:
            chunk, offset = file.locate(line)
            shift, number, counted = offset - line, chunk.first_line, line - (offset - chunk.start)
            chunk_end = counted + len(chunk.text)
        number += text.count(b"\n", counted, line)
        counted, spans = line, lines[line]
        offset = spans[0][0] + shift
        if (around := scope_at(chunk.scopes, offset)) is not last_range:
            last_range = around
            scope = _as_scope(around)
        kind = next((k for k, role in marks[line] if role == "definition"), None) if line in marks else None
        condition = condition_in(chunk, offset)
        first, last = line, (line_end := file.line_end(spans[-1][0]))
        if last - first > LONGEST_LINE:
            first = _letter_start(text, max(line, spans[0][0] - _WINDOW_LEAD))
            last = _letter_start(text, min(line_end, first + LONGEST_LINE))
        window = text[first:last]
        column = _letters(text[line:first]) + 1 if first > line else 1
        columns = _columns(window, first, spans)
        yield Hit(
            number, window.decode(errors="replace"), columns, kind, condition, scope, column, last < line_end
        )


def _as_scope(around: ScopeRange | None) -> Scope | None:
    return (
        None if around is None else Scope(around.name, around.qualified_name, around.line, around.is_function)
    )


def _columns(window: bytes, first: int, spans: list[Span]) -> list[tuple[int, int]]:
    """Ordered spans as columns of the text that starts at `first`. Those that overlap become one."""
    columns: list[tuple[int, int]] = []
    for start, end in spans:
        start, end = start - first + 1, min(end - first, len(window)) + 1
        if columns and start < columns[-1][1]:
            columns[-1] = columns[-1][0], max(end, columns[-1][1])
        elif start < end:
            columns.append((start, end))
    if window.isascii():
        return columns
    return [(_letters(window[: start - 1]) + 1, _letters(window[: end - 1]) + 1) for start, end in columns]


def _scope_at(file: Haystack, position: int) -> ScopeRange | None:
    chunk, offset = file.locate(position)
    return scope_at(chunk.scopes, offset)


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
            functions[scope.start] = range(first, last + 1)
    wanted.update(*functions.values())
    wanted.difference_update(numbers.values())
    texts = whole.split(b"\n", max(wanted, default=0))
    return [
        ContextLine(number, texts[number - 1][:LONGEST_LINE].decode(errors="ignore"))
        for number in sorted(wanted)
        if 1 <= number <= file.record.lines
    ]
