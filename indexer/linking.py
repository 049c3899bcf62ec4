"""The unit of linking: paths in, documents out. Its worker reads the index itself."""

import gc
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct

from xref.errors import XrefError
from xref.store import open_engine
from xref.store.engine import Document
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, key_in

if TYPE_CHECKING:
    from xref.navigate.links.audiences import AudienceLinker

_BYTES_PER_LINKER = 2 * 2**20


class LinkBatch(Struct, tag=True):
    location: str
    facts_stamps: list[int]
    """A snapshot with one of these will do."""
    keys: list[int]
    size: int
    """The bytes of those files' text."""

    @property
    def seconds_allowed(self) -> float:
        """Resolvers count their own steps, and a link worker gives way to every other process."""
        return 600 + self.size / 500


class Linked(Struct):
    facts_stamp: int
    documents: list[Document]


class LinkWorker:
    """Keeps one snapshot, and all that it has read of it, for as long as it will do."""

    def __init__(self) -> None:
        self._opened: tuple[str, Snapshot] | None = None
        self._linker: AudienceLinker | None = None
        self._bytes = 0

    def link(self, batch: LinkBatch) -> Linked | None:
        """None if the index cannot be read from here."""
        from xref.navigate.links.audiences import AudienceLinker

        if (snapshot := self._snapshot_for(batch)) is None:
            return None
        if self._linker is None or self._bytes > _BYTES_PER_LINKER:
            if self._linker is not None:
                gc.collect()  # The files that the caches have dropped are cycles too.
            self._linker, self._bytes = AudienceLinker(snapshot), 0
        self._bytes += batch.size
        records = sorted(snapshot.files(key_in(batch.keys)), key=lambda record: record.path)
        documents = [one for record in records for one in _documents_of(self._linker, record)]
        return Linked(snapshot.meta.facts_stamp, documents)

    def _snapshot_for(self, batch: LinkBatch) -> Snapshot | None:
        if (
            self._opened
            and self._opened[0] == batch.location
            and self._opened[1].meta.facts_stamp in batch.facts_stamps
        ):
            return self._opened[1]
        self._opened = self._linker = None
        with suppress(XrefError):
            if reader := open_engine(batch.location).reader():
                self._opened = batch.location, Snapshot.of(reader)
                return self._opened[1]
        return None


def _documents_of(linker: "AudienceLinker", record: FileRecord) -> list[Document]:
    """A resolver is all cycles, and dies with its file. Collecting just then never scans the caches."""
    gc.disable()
    try:
        return linker.documents_of(record)
    finally:
        gc.collect(0)
        gc.enable()
