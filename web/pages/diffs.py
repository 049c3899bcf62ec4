"""The rows of a diff, side by side or unified; and the page that compares a file with its twin."""

import os.path
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, zip_longest

from markupsafe import Markup
from rapidfuzz.distance import Indel

from web.pages.highlight import Span, snippet
from web.pages.oldnames import Versions, name_columns, with_names
from xref.facade.texts import language_to_colour
from xref.model.history import DiffLine, Hunk

_LINES_PER_PAGE = 4_000
_LONGEST_LINE = 1_000
_BEFORE_A_DIFFERENCE = 80
_LEAST_LIKENESS = 0.4
"""Two lines that share less than this are marked as a whole, not word by word."""
_PIECE = re.compile(r"\w+|\s+|.")


@dataclass(frozen=True, slots=True)
class Cell:
    kind: str
    """`same`, `removed`, `added`, or `renamed` for twins' lines that differ only by hipify's renames."""
    old_line: int | None
    new_line: int | None
    html: Markup


@dataclass(frozen=True, slots=True)
class Row:
    """A hunk's header, or else cells: one when unified, two side by side."""

    cells: Sequence[Cell | None] = ()
    header: str = ""
    starts_change: bool = False


@dataclass(frozen=True, slots=True)
class DiffView:
    rows: list[Row]
    split: bool
    offset: int
    limit: int
    more: bool


def diff_view(
    hunks: Sequence[Hunk],
    path: str,
    *,
    split: bool,
    offset: int = 0,
    old_lines: Sequence[str] = (),
    versions: Versions | None = None,
) -> DiffView:
    """One page of a diff. With `old_lines`, lines that count as the same may still differ in their text.
    With `versions`, names are links."""
    painter = _RowMaker(language_to_colour(path), split, old_lines, versions)
    rows, position = [], 0
    for hunk in hunks:
        lines = hunk.lines[max(offset - position, 0) : max(offset + _LINES_PER_PAGE - position, 0)]
        position += len(hunk.lines)
        if lines:
            rows += [Row(header=hunk.header), *painter.rows(lines)]
    return DiffView(rows, split, offset, _LINES_PER_PAGE, more=position > offset + _LINES_PER_PAGE)


@dataclass(frozen=True, slots=True)
class _RowMaker:
    language: str
    split: bool
    old_lines: Sequence[str]
    versions: Versions | None

    def rows(self, lines: Sequence[DiffLine]) -> Iterator[Row]:
        for is_same, run in groupby(lines, key=lambda line: line.kind == "same"):
            if is_same:
                yield from map(self._same_row, run)
            else:
                for position, cells in enumerate(self._changed_cells(list(run))):
                    yield Row(cells, starts_change=position == 0)

    def _same_row(self, line: DiffLine) -> Row:
        old_text = self.old_lines[line.old_line - 1] if self.old_lines and line.old_line else line.text
        if old_text == line.text:
            left = right = self._cell("same", line, line.text, ())
        else:
            old_marks, new_marks = changed_spans(old_text, line.text)
            left = self._cell("renamed", line, old_text, old_marks)
            right = self._cell("renamed", line, line.text, new_marks)
        return Row((left, right) if self.split else (right,))

    def _changed_cells(self, lines: list[DiffLine]) -> list[Sequence[Cell | None]]:
        removed = [line for line in lines if line.kind == "removed"]
        added = [line for line in lines if line.kind == "added"]
        pairs: list[Sequence[Cell | None]] = []
        for old, new in zip_longest(removed, added):
            start = _window_start(old.text, new.text) if old and new else 0
            marks = changed_spans(old.text[start:], new.text[start:]) if old and new else ([], [])
            left = self._cell("removed", old, old.text, marks[0], start) if old else None
            right = self._cell("added", new, new.text, marks[1], start) if new else None
            pairs.append((left, right))
        return pairs if self.split else [(pair[side],) for side in (0, 1) for pair in pairs if pair[side]]

    def _cell(self, kind: str, line: DiffLine, text: str, marks: Sequence[Span], start: int = 0) -> Cell:
        """Of a long line, a window that starts after `start` characters."""
        shown = text[start : start + _LONGEST_LINE]
        html = snippet(shown, self.language, marks)
        if self.versions:
            address = self.versions.new if line.new_line else self.versions.old
            columns = {start + column for column in name_columns(shown, self.language)}
            html = with_names(html, address, line.new_line or line.old_line or 0, start + 1, columns)
        before, after = (
            Markup('<span class="cut">… {:,} characters …</span>').format(left_out) if left_out else ""
            for left_out in (start, len(text) - start - len(shown))
        )
        return Cell(kind, line.old_line, line.new_line, before + html + after)


def _window_start(old: str, new: str) -> int:
    """Two long lines are shown from shortly before they differ."""
    same = len(os.path.commonprefix([old, new]))
    return same - _BEFORE_A_DIFFERENCE if same > _LONGEST_LINE - _BEFORE_A_DIFFERENCE else 0


def changed_spans(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The columns of the words that differ between two similar lines."""
    before, after = _PIECE.findall(old[:_LONGEST_LINE]), _PIECE.findall(new[:_LONGEST_LINE])
    if Indel.normalized_similarity(before, after) < _LEAST_LIKENESS:
        return [], []
    old_columns = list(accumulate(map(len, before), initial=1))
    new_columns = list(accumulate(map(len, after), initial=1))
    edits = [edit for edit in Indel.opcodes(before, after) if edit.tag != "equal"]
    return (
        [(old_columns[edit.src_start], old_columns[edit.src_end]) for edit in edits if edit.tag != "insert"],
        [
            (new_columns[edit.dest_start], new_columns[edit.dest_end])
            for edit in edits
            if edit.tag != "delete"
        ],
    )
