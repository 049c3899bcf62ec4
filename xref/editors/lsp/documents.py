"""Converts between the editor's positions and the index's.

The editor counts from 0, in the units it chose, in the text that it shows. The index counts code points from
1, in the text that it last read, which may be older than an open buffer or differ from a checkout.
"""

import re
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
_WORD = re.compile(r"~?\w+")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LARGEST_COMPARED = 50_000


class Document:
    """One file as the editor sees it."""

    def __init__(self, index: Index | RemoteIndex, path: str, uri: str, text: str, encoding: str) -> None:
        self._index = index
        self.path, self.uri, self.text = path, uri, text
        self.lines = _LINE_BREAK.split(text.removeprefix("\ufeff"))
        self._codec, self._unit_bytes = _CODECS[encoding]
        self.was_sent = False
        """The index has answered from this text, so its positions need no shifting."""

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
        row = min(position.line, len(self.lines) - 1)
        units = self.lines[row].encode(self._codec, "replace")[: position.character * self._unit_bytes]
        return Place(self.path, row + 1, len(units.decode(self._codec, "ignore")) + 1, self.unsaved_text())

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
        return types.Range(types.Position(first, 0), self._position(last, len(self.lines[last])))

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
        before = self.lines[row][:column].encode(self._codec, "replace")
        return types.Position(row, len(before) // self._unit_bytes)


class Documents:
    """The files that one request touches, each read once."""

    def __init__(
        self, index: Index | RemoteIndex, checkout: Checkout, buffers: Mapping[str, str], encoding: str
    ) -> None:
        self._index = index
        self._checkout = checkout
        self._buffers = buffers
        self._encoding = encoding
        self._by_path: dict[str, Document] = {}

    def at_uri(self, uri: str) -> Document:
        """A file outside the tree can be asked about too: it goes along as an unsaved buffer."""
        on_disk = _on_disk(uri)
        path = (on_disk and self._checkout.index_path(on_disk)) or f"(outside)/{uri.rpartition('/')[2]}"
        text = self._buffers[uri] if uri in self._buffers else self._saved_text(path, on_disk)
        self._by_path[path] = Document(self._index, path, uri, text, self._encoding)
        return self._by_path[path]

    def at_path(self, path: str) -> Document:
        if path not in self._by_path:
            on_disk = self._checkout.disk_path(path)
            uri = self._open_uris.get(on_disk.resolve())
            text = self._buffers[uri] if uri else self._saved_text(path, on_disk)
            uri = uri or on_disk.as_uri()
            self._by_path[path] = Document(self._index, path, uri, text, self._encoding)
        return self._by_path[path]

    @cached_property
    def _open_uris(self) -> dict[Path, str]:
        """An editor may reach a file through a link, and expects its own spelling back."""
        return {on_disk.resolve(): uri for uri in self._buffers if (on_disk := _on_disk(uri))}

    def _saved_text(self, path: str, on_disk: Path | None) -> str:
        try:
            decoded = decode(on_disk.read_bytes()) if on_disk and on_disk.is_file() else None
        except OSError:
            decoded = None
        return decoded.text.decode() if decoded else "\n".join([*self._index.read(path).lines, ""])


def _on_disk(uri: str) -> Path | None:
    path = uris.to_fs_path(uri)
    return Path(path) if path else None
