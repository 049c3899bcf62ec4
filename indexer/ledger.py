"""What the index holds, kept in step with every write so that it is read only once."""

import secrets
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from indexer.extraction import Extracted
from indexer.sources import Skip, Source
from xref.languages.table import C_FAMILY
from xref.navigate.links import needs
from xref.store import links, records
from xref.store.engine import Document, Writer
from xref.store.records import WORKER_LOST, DiskState, FileRecord, Meta, SkippedFile
from xref.store.snapshot import Snapshot, key_in
from xref.symlinks import LEADS_TO

if TYPE_CHECKING:
    from indexer.outdating import Journal, Outdating

EVERY_FILE = ""
_MOST_UNSETTLED = 2000
_MOST_OUTDATED = 5000

_decode_record = records.decoder(FileRecord)


class Ledger:
    """After a method has raised it no longer matches the index, and must be dropped with its writer."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._owners: set[str] = set()
        self._documents: list[Document] = []
        self._touched: list[Document] = []
        self._has_changes = False
        self._is_snapshot_stale = False
        self._snapshot = Snapshot(writer.reader())
        self.meta = self._snapshot.meta
        self.unsettled = set(self.meta.unsettled)
        self._has_new_facts = self._has_new_links = False
        self._outdating: Outdating | None = None
        self.journal: Journal | None = None
        """The linker's, while it has work in flight. It is dropped if nearly everything changes."""
        self._other_terms = set(self.meta.outdated)
        self.files = dict(self._snapshot.catalogue())
        self.skipped = {skipped.path: skipped for skipped in self._snapshot.skipped()}

    def snapshot(self) -> Snapshot:
        """The last commit."""
        if self._is_snapshot_stale:
            self._snapshot = Snapshot(self._writer.reader(), self._snapshot)
            self._is_snapshot_stale = False
        return self._snapshot

    def paths(self) -> Iterator[str]:
        return chain(self.files, self.skipped)

    def is_current(self, path: str, disk: DiskState) -> bool:
        known = self.files.get(path) or self.skipped.get(path)
        return known is not None and known.disk == disk

    def provisional(self) -> set[str]:
        """The files that a worker failed on. That may have been the machine's doing, so it is no fact."""
        return {path for path, record in self.files.items() if record.note.startswith(WORKER_LOST)}

    def add(self, extracted: Extracted) -> None:
        self.remove(extracted.path, extracted.documents)
        self.files[extracted.path] = _decode_record(extracted.documents[-1].payload)
        self._unsettle(self.files[extracted.path])
        self._documents += extracted.documents

    def replace_kind(self, kind: str, documents: list[Document]) -> None:
        """Write these documents in the place of their owners' others of that kind."""
        if documents:
            self._writer.replace([document.owner for document in documents], documents, kind=kind)
            self._has_changes = True

    def add_links(self, documents: list[Document]) -> None:
        self.replace_kind(links.LINKS, documents)
        self._has_new_links |= bool(documents)

    def _unsettle(self, record: FileRecord) -> None:
        if record.language in C_FAMILY and EVERY_FILE not in self.unsettled:
            self.unsettled.add(record.path)
            if len(self.unsettled) > _MOST_UNSETTLED:
                self.unsettled = {EVERY_FILE}

    def skip(self, skip: Skip) -> None:
        skipped = SkippedFile(skip.path, skip.reason, skip.disk)
        if self.skipped.get(skip.path) != skipped:
            from xref.store.documents import skipped_documents

            self.remove(skip.path)
            self.skipped[skip.path] = skipped
            self._note_symlink(skipped)
            self._documents += skipped_documents(skip.path, skip.reason, skip.disk)

    def touch(self, source: Source) -> None:
        """Note the new times of a file whose bytes are the same. Only its record is written."""
        if self.files[source.path].disk != source.disk:
            from xref.store.documents import record_document

            self.files[source.path] = replace(self.files[source.path], disk=source.disk)
            self._touched.append(record_document(self.files[source.path], source.project))

    def remove(self, path: str, successor: Sequence[Document] = ()) -> None:
        if self._has_new_links:  # Only committed ones can be found by what they rest on.
            self.commit(self.meta)
        if record := self.files.pop(path, None):
            self._unsettle(record)
        if record or successor:
            self._note_change(path, record, successor)
        if skipped := self.skipped.pop(path, None):
            self._note_symlink(skipped)
        # Also for a path that is not known: an engine without atomic commits may hold a part of it.
        self._owners.add(path)

    def _note_change(self, path: str, old: FileRecord | None, new: Sequence[Document]) -> None:
        self._has_new_facts = True
        if self._outdating is None and (self.journal or links.count(self.snapshot())):
            from indexer.outdating import Outdating  # A first index has no use for it.

            self._outdating = Outdating(len(self.files))
        if self._outdating:
            self._outdating.note(self.snapshot(), path, old, new)

    def _note_symlink(self, skipped: SkippedFile) -> None:
        """Any `#include` line may lead through one."""
        if skipped.reason.startswith(LEADS_TO):
            self._has_new_facts = True
            self._other_terms |= links.asked_terms([needs.EVERY_WALK])

    def _take_out_links(self, stamp: int) -> tuple[str, ...]:
        """Deletes those that the changes outdate. While the second pass may still take a change back, they
        are only named, and this gives the terms that do so."""
        snapshot, outdating = self.snapshot(), self._outdating
        if outdating and outdating.is_all:
            paths, self.journal = list(self.files), None
        else:
            terms = self._other_terms | (outdating.terms(snapshot) if outdating else set())
            if self.unsettled and len(terms) <= _MOST_OUTDATED:
                return tuple(sorted(terms))
            if self.journal:
                self.journal.note(stamp, terms, outdating.paths if outdating else set())
            keys = links.asking(snapshot, terms)
            paths = [record.path for record in snapshot.files(key_in(keys))] if keys else []
        if paths:
            self._writer.replace(paths, [], kind=links.LINKS)
            self._has_changes = True
        self._outdating, self._other_terms = None, set()
        return ()

    def flush(self) -> None:
        """Hand the changes to the writer. A path may be written only once between two calls."""
        if self._owners:
            self._writer.replace(self._owners, self._documents)
        if self._touched:
            self._writer.replace([record.owner for record in self._touched], self._touched, kind=records.FILE)
        self._has_changes |= bool(self._owners or self._touched)
        self._owners, self._documents, self._touched = set(), [], []

    def commit(self, meta: Meta) -> None:
        """Publish the changes and the index's own record together. If nothing differs, nothing is written."""
        self.flush()
        stamp = secrets.randbits(62) if self._has_new_facts else self.meta.facts_stamp
        outdated = self._take_out_links(stamp) if self._outdating or self._other_terms else ()
        meta = replace(meta, unsettled=tuple(sorted(self.unsettled)), facts_stamp=stamp, outdated=outdated)
        self._has_new_facts = self._has_new_links = False
        if self._has_changes or replace(meta, updated=self.meta.updated) != self.meta:
            from xref.store.documents import meta_documents

            self.meta = replace(meta, updated=time.time())
            self._writer.replace([records.META_OWNER], meta_documents(self.meta))
            self._writer.commit()
            self._has_changes, self._is_snapshot_stale = False, True
