"""The default store: tantivy, in a folder of this machine."""

import os
import threading
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from xref.store.embedded.folder import IndexFolder
from xref.store.embedded.reader import TantivyReader, open_generation, read_without_writing, reading
from xref.store.engine import Damaged, Reader, Writer

if TYPE_CHECKING:
    import tantivy


class EmbeddedEngine:
    def __init__(self, location: str) -> None:
        self._folder = IndexFolder(location)
        self._lock = threading.Lock()
        self._open: tuple[Path, tantivy.Index] | None = None
        self._reader: Reader | None = None

    @property
    def location(self) -> str:
        return str(self._folder.location)

    def reader(self) -> Reader | None:
        # tantivy's own reloading lags by half a second. Two small reads tell at once what is current.
        while generation := self._folder.published():
            try:
                return self._reader_of(generation)
            except Exception:
                if generation == self._folder.published():  # Otherwise a rebuild has just removed it.
                    raise
        return None

    def _reader_of(self, generation: str) -> Reader:
        path = self._folder.path / generation
        try:
            commit = (path / "meta.json").read_bytes()
        except FileNotFoundError as error:
            raise Damaged(f"{error.filename} is missing") from error
        except OSError as error:
            raise self._folder.unreadable(error) from error
        version = f"{generation}/{zlib.crc32(commit):x}{zlib.adler32(commit):x}"
        with self._lock:
            if self._reader is None or self._reader.version != version:
                with reading:
                    self._reader = self._read_anew(path, version)
            return self._reader

    def _read_anew(self, generation: Path, version: str) -> Reader:
        if self._open and self._open[0] == generation:
            self._open[1].reload()
        else:
            self._folder.close_to_others()
            if not os.access(generation, os.W_OK):
                return read_without_writing(generation, version)
            self._open = generation, open_generation(generation)
        return TantivyReader(self._open[1], version)

    def writer(self) -> Writer:
        from xref.store.embedded.writer import TantivyWriter

        return TantivyWriter(self._folder, self._folder.published_or_new)

    def rebuilder(self, purpose: str, *, resume: bool = True) -> Writer:
        from xref.store.embedded.writer import TantivyWriter

        return TantivyWriter(
            self._folder, lambda create: self._folder.pending_or_new(create, purpose, resume)
        )

    def check(self) -> list[str]:
        from xref.store.embedded.checksums import find_damage

        generation = self._folder.published()
        return find_damage(self._folder.path / generation) if generation else []

    def note(self, name: str) -> bytes:
        return self._folder.note(name)

    def note_names(self, prefix: str) -> list[str]:
        return [file.stem for file in self._folder.path.glob(f"{prefix}*.note")]

    def write_note(self, name: str, value: bytes) -> None:
        self._folder.write_note(name, value)
