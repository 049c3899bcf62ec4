"""The loaded text of one file, and the views of it that matching needs.

A file may be loaded in part: only the chunks that can hold a match, joined. Chunks are whole lines, so a
pattern that stays within a line cannot tell. A *position* counts bytes in the joined text, an *offset* in
the file. They are equal when the whole file is loaded.
"""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

from xref.budget import Budget
from xref.languages import lexical
from xref.store.records import Chunk, FileRecord
from xref.text import fold, is_word_char

Span = tuple[int, int]

PROSE_LANGUAGES = ("markdown", "rst")
"""All of such a file counts as a comment."""

_ASCII = bytes(range(128))
_WORD_BYTES = bytes(byte for byte in _ASCII if is_word_char(chr(byte)))
MAY_BE_IN_WORD = frozenset([*_WORD_BYTES, *range(128, 256)])
"""Inner loops test a byte against this before they pay for `word_char_at`."""


class OutOfTime(Exception):
    """The budget ran out in the middle of a file."""


class ComparedText:
    """Text as a pattern is compared with it: as it stands, or with case folded."""

    is_resized = False

    def __init__(self, data: bytes) -> None:
        self.data = data

    def position_in_view(self, position: int) -> int:
        return position

    def span_in_source(self, start: int, end: int) -> Span | None:
        return start, end


class _ResizedView(ComparedText):
    """Folded text in which some letters have changed their length, as `ß` does in becoming `ss`."""

    is_resized = True

    def __init__(self, source: bytes, resized: list[bytes]) -> None:
        super().__init__(fold(source))
        self._source_ends, self._view_starts, self._view_ends = [0], [0], [0]
        for letter in re.finditer(b"|".join(resized), source):
            start = self._view_ends[-1] + letter.start() - self._source_ends[-1]
            self._source_ends.append(letter.end())
            self._view_starts.append(start)
            self._view_ends.append(start + len(fold(letter[0])))

    def position_in_view(self, position: int) -> int:
        at = bisect_right(self._source_ends, position) - 1
        return self._view_ends[at] + position - self._source_ends[at]

    def span_in_source(self, start: int, end: int) -> Span | None:
        """None if an end lies inside a letter."""
        first, last = self._in_source(start), self._in_source(end)
        return None if first is None or last is None else (first, last)

    def _in_source(self, position: int) -> int | None:
        at = bisect_right(self._view_ends, position) - 1
        if at + 1 < len(self._view_starts) and self._view_starts[at + 1] < position:
            return None
        return self._source_ends[at] + position - self._view_ends[at]


def _folded_view(text: bytes) -> ComparedText:
    if not text.isascii():
        letters = {char.encode() for char in set(text.translate(None, _ASCII).decode(errors="ignore"))}
        changed = [letter for letter in letters if fold(letter) != letter]
        if resized := [letter for letter in changed if len(fold(letter).decode()) > 1 or _resizes(letter)]:
            return _ResizedView(text, resized)
        if changed:
            return ComparedText(fold(text))
    return ComparedText(text.lower())


def _resizes(letter: bytes) -> bool:
    return len(fold(letter)) != len(letter)


class Haystack:
    def __init__(self, record: FileRecord, chunks: list[Chunk], budget: Budget) -> None:
        self.record = record
        self.chunks = chunks
        self.text = b"".join([chunk.text for chunk in chunks])
        self._starts = [0, *accumulate([len(chunk.text) for chunk in chunks])]
        self.budget = budget
        self.wants_hits = True
        """If not, only whether the file matches counts, and a term may stop at its first match."""
        self._folded: ComparedText | None = None

    def check_time(self) -> None:
        if self.budget.spent():
            raise OutOfTime

    def view(self, case_sensitive: bool) -> ComparedText:
        if case_sensitive:
            return ComparedText(self.text)
        if self._folded is None:
            self._folded = _folded_view(self.text)
        return self._folded

    def locate(self, position: int) -> tuple[Chunk, int]:
        """The chunk that holds a position, and the offset in the file."""
        at = bisect_right(self._starts, position, hi=len(self.chunks)) - 1
        chunk = self.chunks[at]
        return chunk, chunk.start + position - self._starts[at]

    def position_of(self, offset: int) -> int | None:
        """None if that part of the file is not loaded."""
        at = bisect_right(self.chunks, offset, key=lambda chunk: chunk.start) - 1
        if at < 0 or offset >= self.chunks[at].end:
            return None
        return self._starts[at] + offset - self.chunks[at].start

    def chunk_end(self, position: int) -> int:
        return self._starts[bisect_right(self._starts, position, hi=len(self.chunks))]

    def line_end(self, position: int) -> int:
        end = self.text.find(b"\n", position)
        return len(self.text) if end < 0 else end

    def marks(self, span: Span) -> list[tuple[int, str, str]]:
        """Offset, kind and role of each name that is introduced in a span."""
        chunk, offset = self.locate(span[0])
        return chunk.marks(offset, offset + span[1] - span[0])

    def marked_lines(self, lines: dict[int, list[Span]]) -> dict[int, list[tuple[str, str]]]:
        """`marks` for a whole file's matches at once: the kinds and roles, by line. Lines must ascend."""
        marked: dict[int, list[tuple[str, str]]] = {}
        end = 0
        for line, spans in lines.items():
            if line >= end:
                number = bisect_right(self._starts, line, hi=len(self.chunks)) - 1
                chunk, base, end = self.chunks[number], self._starts[number], self._starts[number + 1]
                offsets = memoryview(chunk.mark_offsets).cast("I")
                count = len(offsets)
            for first, last in spans:
                at = bisect_left(offsets, first - base)
                if at < count and offsets[at] < last - base:
                    marks = self.marks((first, min(last, self.line_end(first))))
                    marked.setdefault(line, []).extend(mark[1:] for mark in marks)
        return marked

    def condition_at(self, position: int) -> str | None:
        chunk, offset = self.locate(position)
        return condition_in(chunk, offset)

    @cached_property
    def regions(self) -> list[tuple[int, int, str]]:
        """The comments and strings. Like `masked` and `place_at`, it needs the whole file."""
        return list(lexical.regions(self.text, self.record.language))

    @cached_property
    def masked(self) -> bytes:
        return lexical.mask(self.text, self.record.language)

    def place_at(self, position: int) -> str:
        """`code`, `comment` or `string`."""
        if self.record.language in PROSE_LANGUAGES:
            return "comment"
        at = bisect_right(self.regions, position, key=lambda region: region[0]) - 1
        return self.regions[at][2] if at >= 0 and position < self.regions[at][1] else "code"


def condition_in(chunk: Chunk, offset: int) -> str | None:
    for arm in chunk.conditions:
        if offset < arm.end:
            return arm.condition if arm.start <= offset else None
    return None


def word_char_before(text: bytes, position: int) -> int:
    """The length in bytes of the word character that ends here, or 0 if there is none."""
    if position == 0:
        return 0
    if text[position - 1] < 128:
        return text[position - 1] in _WORD_BYTES
    char = text[max(position - 4, 0) : position].decode(errors="ignore")[-1:]
    return len(char.encode()) if char and is_word_char(char) else 0


def word_char_at(text: bytes, position: int) -> int:
    """The length in bytes of the word character that starts here, or 0 if there is none."""
    if position >= len(text):
        return 0
    if text[position] < 128:
        return text[position] in _WORD_BYTES
    char = text[position : position + 4].decode(errors="ignore")[:1]
    return len(char.encode()) if char and is_word_char(char) else 0


def whole_word(text: bytes, start: int, end: int) -> Span:
    """A span, grown over the word characters on either side."""
    while start and (byte := text[start - 1]) in MAY_BE_IN_WORD:
        if byte < 128:
            window = text[start - 48 if start > 48 else 0 : start]
            start -= len(window) - len(window.rstrip(_WORD_BYTES))
        elif step := word_char_before(text, start):
            start -= step
        else:
            break
    while window := text[end : end + 48]:
        rest = window.lstrip(_WORD_BYTES)
        end += len(window) - len(rest)
        if rest:
            if rest[0] < 128 or not (step := word_char_at(text, end)):
                break
            end += step
    return start, end
