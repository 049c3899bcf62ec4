"""The line, text and scope of places in files, from the stored text around them and with no parse."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from xref.model.facts import ScopeRange, scope_at
from xref.model.search import Scope
from xref.navigate.workspace import Workspace
from xref.store import records
from xref.store.filters import AllOf, AnyOf, Field
from xref.store.records import Chunk
from xref.store.snapshot import key_in
from xref.store.terms import has
from xref.text import column_at

_LONGEST_TEXT = 400


class ShownLine(NamedTuple):
    line: int
    column: int
    text: str
    scope: Scope | None


class Excerpts:
    """Cheapest when places are asked for file by file, and in order."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._expected: dict[int, set[int]] = {}
        self._chunks: dict[int, list[Chunk]] = {}
        self._counted: tuple[bytes, int, int] = b"", 0, 0
        """A text, an offset in it, and the line ends before that."""

    def expect(self, places: Iterable[tuple[int, int]]) -> None:
        """Keys and offsets that may be asked for next. The first that is, reads them all at once."""
        self._expected = {}
        for key, offset in places:
            self._expected.setdefault(key, set()).add(offset // records.CHUNK_BYTES)

    def line_and_column(self, path: str, key: int, offset: int) -> tuple[int, int]:
        text, start, first_line = self._text_around(path, key, offset)
        return first_line + self._line_ends(text, offset - start), column_at(text, offset - start)

    def at(self, path: str, key: int, offset: int) -> ShownLine:
        text, base, first_line = self._text_around(path, key, offset)
        at = offset - base
        start, end = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at)
        end = len(text) if end < 0 else end
        if end - start > _LONGEST_TEXT:
            start = max(start, at - _LONGEST_TEXT // 2)
            end = min(end, start + _LONGEST_TEXT)
        around = scope_at(self._scopes(path, key, offset), offset)
        return ShownLine(
            first_line + self._line_ends(text, at),
            column_at(text, at),
            text[start:end].decode(errors="ignore"),
            Scope(around.name, around.qualified_name, around.line, around.is_function) if around else None,
        )

    def _line_ends(self, text: bytes, at: int) -> int:
        last, start, ends = self._counted
        if last is not text or start > at:
            start = ends = 0
        ends += text.count(b"\n", start, at)
        self._counted = text, at, ends
        return ends

    def _text_around(self, path: str, key: int, offset: int) -> tuple[bytes, int, int]:
        buffer = self._workspace.buffer
        if buffer is not None and buffer.path == path:
            return buffer.text, 0, 1
        chunk = self._chunk(key, offset)
        return chunk.text, chunk.start, chunk.first_line

    def _scopes(self, path: str, key: int, offset: int) -> list[ScopeRange]:
        buffer = self._workspace.buffer
        return (
            buffer.facts.scopes
            if buffer is not None and buffer.path == path
            else self._chunk(key, offset).scopes
        )

    def _chunk(self, key: int, offset: int) -> Chunk:
        if chunk := _holding(self._chunks.get(key, []), offset):
            return chunk
        wanted, self._expected = self._expected, {}
        wanted.setdefault(key, set()).add(offset // records.CHUNK_BYTES)
        files_by_stretches: dict[frozenset[int], list[int]] = {}
        for each, stretches in wanted.items():
            files_by_stretches.setdefault(frozenset(stretches), []).append(each)
        places = (
            AllOf((key_in(keys), has(Field.STRETCH, *map(str, stretches))))
            for stretches, keys in files_by_stretches.items()
        )
        self._chunks = self._workspace.snapshot.chunks(wanted, AnyOf(tuple(places)))
        return _holding(self._chunks[key], offset) or self._chunks[key][-1]


def _holding(chunks: list[Chunk], offset: int) -> Chunk | None:
    at = bisect_right(chunks, offset, key=lambda chunk: chunk.start) - 1 if len(chunks) != 1 else 0
    return chunks[at] if at >= 0 and chunks[at].start <= offset < chunks[at].end else None
