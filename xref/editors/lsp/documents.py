"""Converts between the editor's positions and the index's.

The editor counts from 0, in the units it chose, in the text that it shows. The index counts code points from
1, in the text that it last read, which may be older than an open buffer or differ from a checkout.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from lsprotocol import types
from pygls import uris
from rapidfuzz.distance import Indel

from xref.editors.lsp.checkout import Checkout
from xref.errors import NotFound
from xref.facade.index import Index
from xref.languages.decoding import decode
from xref.model.symbols import Place
from xref.remote import RemoteIndex
from xref.spelling import token_end

# Not `str.splitlines`, which also breaks at the form feeds of older C sources.
_LINE_BREAK = re.compile(r"\r\n?|\n")
_LINE_FEED = re.compile(r"(?<!\r)\r*\n")
_LINE_FEED_OR_RETURN = re.compile(rf"{_LINE_FEED.pattern}|\r")
_WORD = re.compile(r"~?\w+")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LARGEST_COMPARED = 50_000


class OpenFile:
    """One file as the editor sees it."""

    def __init__(self, index: Index | RemoteIndex, path: str, uri: str, text: str, encoding: str) -> None:
        self._index = index
        self.path, self.uri, self.text = path, uri, text
        self._text = text.removeprefix("\ufeff")
        self._has_stray_returns = self._text.count("\r") > self._text.count("\r\n")
        self._line_end = _line_end_in_index(self._text) if self._has_stray_returns else _LINE_BREAK
        self.lines = self._line_end.split(self._text)
        """As the index counts them."""
        self._codec, self._unit_bytes = _CODECS[encoding]
        self.was_sent = False
        """The index has answered from this text, so its positions need no shifting."""

    @cached_property
    def _starts(self) -> tuple[list[int], list[int]]:
        """Where in the text each of the index's lines starts, and each of the editor's."""
        ours, theirs = (
            [0, *(found.end() for found in end.finditer(self._text))] for end in (self._line_end, _LINE_BREAK)
        )
        return ours, theirs

    @cached_property
    def differs(self) -> bool:
        """Whether the index holds other bytes for this file, or none."""
        try:
            return (
                self._index.file(self.path).sha256 != sha256(self.text.encode(errors="replace")).hexdigest()
            )
        except NotFound:
            return True

    def unsaved_text(self) -> str | None:
        """What to send along with a question about this file."""
        self.was_sent = True
        return self.text if self.differs else None

    def place(self, position: types.Position) -> Place:
        row, skipped = min(position.line, len(self.lines) - 1), 0
        if self._has_stray_returns:
            ours, theirs = self._starts
            start = theirs[min(position.line, len(theirs) - 1)]
            row = bisect_right(ours, start) - 1
            skipped = start - ours[row]
        written = self.lines[row][skipped:].partition("\r")[0]
        units = written.encode(self._codec, "replace")[: position.character * self._unit_bytes]
        return Place(
            self.path, row + 1, skipped + len(units.decode(self._codec, "ignore")) + 1, self.unsaved_text()
        )

    def word_at(self, position: types.Position) -> tuple[str, types.Range] | None:
        place = self.place(position)
        for word in _WORD.finditer(self.lines[place.line - 1]):
            if word.start() < place.column <= word.end() + 1:
                return word[0], self._range(place.line - 1, *word.span())
        return None

    def name_range(self, line: int, column: int, name: str = "") -> types.Range:
        """The name that the index has at a line and column."""
        row, start = self._row(line), column - 1
        written = self.lines[row]
        if name and written.startswith(name, start):
            return self._range(row, start, start + len(name))
        if (
            name
            and self.differs
            and not self.was_sent
            and (moved := re.search(rf"\b{re.escape(name)}\b", written))
        ):
            return self._range(row, *moved.span())
        return self._range(row, start, token_end(written, start))

    def extent(self, line: int, end_line: int) -> types.Range:
        first = self._row(line)
        last = max(self._row(end_line), first)
        return types.Range(self._position(first, 0), self._position(last, len(self.lines[last])))

    def _row(self, line: int) -> int:
        row = line - 1
        if not self.was_sent:
            row = self._rows_now[row] if 0 <= row < len(self._rows_now) else row
        return max(min(row, len(self.lines) - 1), 0)

    @cached_property
    def _rows_now(self) -> list[int]:
        """For each row of the indexed text, where it is now. Empty if nothing has moved."""
        if len(self.lines) > _LARGEST_COMPARED or not self.differs:
            return []
        try:
            indexed = self._index.read(self.path).lines
        except NotFound:
            return []
        rows: list[int] = []
        for step in Indel.opcodes([line.strip() for line in indexed], [line.strip() for line in self.lines]):
            if step.tag == "equal":
                rows += range(step.dest_start, step.dest_end)
            elif step.tag == "delete":  # An edited line is one deleted after one inserted.
                count = step.src_end - step.src_start
                first = max(step.dest_start - count, rows[-1] + 1 if rows else 0)
                rows += (min(first + later, step.dest_start) for later in range(count))
        return rows

    def _range(self, row: int, start: int, end: int) -> types.Range:
        return types.Range(self._position(row, start), self._position(row, end))

    def _position(self, row: int, column: int) -> types.Position:
        before = self.lines[row][:column]
        if self._has_stray_returns:
            ours, theirs = self._starts
            row, before = bisect_right(theirs, ours[row] + len(before)) - 1, before.rpartition("\r")[2]
        return types.Position(row, len(before.encode(self._codec, "replace")) // self._unit_bytes)


class Documents:
    """The files that one request touches, each read once."""

    def __init__(
        self, index: Index | RemoteIndex, checkout: Checkout, buffers: Mapping[str, str], encoding: str
    ) -> None:
        self._index = index
        self._checkout = checkout
        self._buffers = buffers
        self._encoding = encoding
        self._by_path: dict[str, OpenFile] = {}

    def at_uri(self, uri: str) -> OpenFile:
        """A file outside the tree can be asked about too: it goes along as an unsaved buffer."""
        file = on_disk(uri)
        path = (file and self._checkout.index_path(file)) or f"(outside)/{uri.rpartition('/')[2]}"
        text = self._buffers[uri] if uri in self._buffers else self._saved_text(path, file)
        self._by_path[path] = OpenFile(self._index, path, uri, text, self._encoding)
        return self._by_path[path]

    def at_path(self, path: str) -> OpenFile:
        if path not in self._by_path:
            file = self._checkout.disk_path(path)
            uri = self._open_uris.get(file.resolve())
            text = self._buffers[uri] if uri else self._saved_text(path, file)
            uri = uri or file.as_uri()
            self._by_path[path] = OpenFile(self._index, path, uri, text, self._encoding)
        return self._by_path[path]

    @cached_property
    def _open_uris(self) -> dict[Path, str]:
        """An editor may reach a file through a link, and expects its own spelling back."""
        return {file.resolve(): uri for uri in self._buffers if (file := on_disk(uri))}

    def _saved_text(self, path: str, file: Path | None) -> str:
        try:
            raw = file.read_bytes() if file and file.is_file() else None
        except OSError:
            raw = None
        if raw is None or (decoded := decode(raw)) is None:
            return "\n".join([*self._index.read(path).lines, ""])
        # Clean text has lost the CR that a second conversion put before a CRLF, which the editor counts.
        return raw.decode() if decoded.encoding == "utf-8" and b"\r\r\n" in raw else decoded.text.decode()


def _line_end_in_index(text: str) -> re.Pattern[str]:
    """A lone CR ends a line for the editor, but for the index only where most lines end that way."""
    return _LINE_FEED_OR_RETURN if _LINE_FEED.sub("", text).count("\r") > text.count("\n") else _LINE_FEED


def on_disk(uri: str) -> Path | None:
    """The host `localhost` is this machine, as no host at all is."""
    path = uris.to_fs_path(re.sub(r"(?i)^file://localhost(?=/)", "file://", uri))
    return Path(path) if path else None
