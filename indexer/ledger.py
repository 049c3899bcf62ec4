"""Changes the files of one view. The default view's ledger also takes out the links that this outdates."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace
from pyroaring import AbstractBitMap, BitMap

from indexer.extracted import Extracted
from indexer.shelf import Shelf
from indexer.sources import Skip
from xref.model.access import audiences
from xref.model.languages import C_FAMILY
from xref.navigate.links import needs
from xref.store import links, records
from xref.store.documents import record_document
from xref.store.engine import Document, Writer
from xref.store.filters import Field, Filter
from xref.store.records import LEADS_TO, WORKER_LOST, DiskState, FileRecord, Meta, SkippedFile
from xref.store.snapshot import Snapshot, of_kind, slot_in
from xref.store.terms import has

if TYPE_CHECKING:
    from indexer.outdating import Journal, Outdating

EVERY_FILE = ""
_MOST_UNSETTLED = 2000
_MOST_OUTDATED = 5000
_AT_ONCE = 1000

Stored = FileRecord | SkippedFile
"""What a view has at a path."""


def in_batches(values: Iterable[int]) -> Iterator[tuple[int, ...]]:
    rest = iter(values)
    while batch := tuple(islice(rest, _AT_ONCE)):
        yield batch


def stored_in(snapshot: Snapshot, slots: AbstractBitMap) -> Iterator[Stored]:
    for batch in in_batches(slots):
        yield from _stored_where(snapshot, slot_in(batch))


def _stored_where(snapshot: Snapshot, where: Filter) -> list[Stored]:
    return [*snapshot.files(where), *snapshot.skipped(where)]


class ViewLedger(ABC):
    """It remembers no record, so whoever changes a path passes `old`: what the last commit has there.
    A path may change once between two commits."""

    def __init__(self, shelf: Shelf, slots: BitMap) -> None:
        self.shelf, self.slots = shelf, slots
        self.unsettled: set[str] = set()

    @property
    def meta(self) -> Meta:
        return self.shelf.meta

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """The view as of the last commit."""

    @abstractmethod
    def commit(self, meta: Meta) -> None:
        """Publish the changes and the index's own record together. If nothing differs, nothing is written."""

    def flush(self) -> None:
        """Hand the changes to the writer."""
        self.shelf.flush()

    def find(self, paths: Collection[str]) -> dict[str, Stored]:
        wanted, snapshot = list(paths), self.snapshot()
        batches = (has(Field.OWNER, *wanted[at : at + _AT_ONCE]) for at in range(0, len(wanted), _AT_ONCE))
        return {stored.path: stored for where in batches for stored in _stored_where(snapshot, where)}

    def add(self, extracted: Extracted, old: Stored | None) -> None:
        self._swap(old, self.shelf.put(extracted), extracted.documents)

    def adopt(self, record: FileRecord, old: Stored | None) -> None:
        """Take in a file that is stored already."""
        self._swap(old, record, None)

    def skip(self, skip: Skip, old: Stored | None) -> None:
        skipped = SkippedFile(skip.path, skip.reason, skip.disk)
        if old is None or old != replace(skipped, slot=old.slot):
            slot = self.shelf.put_skipped(skipped)
            self._swap(old, replace(skipped, slot=slot), None)

    def remove(self, old: Stored) -> None:
        self._swap(old, None, None)

    def _swap(self, old: Stored | None, new: Stored | None, documents: list[Document] | None) -> None:
        """`documents` are those of a new file that is not committed yet."""
        if old:
            self.slots.discard(old.slot)
        if new:
            self.slots.add(new.slot)
        for each in old, new:
            if (
                isinstance(each, FileRecord)
                and each.language in C_FAMILY
                and EVERY_FILE not in self.unsettled
            ):
                self.unsettled.add(each.path)
                if len(self.unsettled) > _MOST_UNSETTLED:
                    self.unsettled = {EVERY_FILE}


class Ledger(ViewLedger):
    """The default view's. After a method has raised it must be dropped with its writer."""

    def __init__(self, writer: Writer, projects: Collection[str]) -> None:
        shelf = Shelf(writer, projects)
        super().__init__(shelf, shelf.default)
        self.unsettled = set(self.meta.unsettled)
        self._snapshot = Snapshot(shelf.views())
        self._touched: list[Document] = []
        self._unlinked: list[int] = []
        self._has_new_facts = self._has_new_links = False
        self._outdating: Outdating | None = None
        self.journal: Journal | None = None
        """The linker's, while it has work in flight. It is dropped if nearly everything changes."""
        self._other_terms = set(self.meta.outdated)
        self.changed_projects: set[str] = set()
        """Those whose files have changed since this was last cleared."""

    def snapshot(self) -> Snapshot:
        if self._snapshot.views is not self.shelf.views():
            self._snapshot = Snapshot(self.shelf.views())
        return self._snapshot

    def count_files(self) -> int:
        return links.progress(self.snapshot())[1]

    def provisional(self) -> set[str]:
        """The files that a worker failed on. That may have been the machine's doing, so it is no fact."""
        partial = self.snapshot().each_file(has(Field.FLAG, "partial"))
        return {record.path for record in partial if record.note.startswith(WORKER_LOST)}

    def touch(self, record: FileRecord, disk: DiskState) -> None:
        """Note the new times of a file whose bytes are the same. Only its record is written."""
        if record.disk != disk:
            project = self.shelf.project_of(record.path)
            self._touched.append(record_document(replace(record, disk=disk), project))

    def adopt(self, record: FileRecord, old: Stored | None) -> None:
        super().adopt(record, old)
        if isinstance(old, FileRecord) and old.sha256 == record.sha256:
            self.touch(record, old.disk)

    def add_links(self, documents: list[Document]) -> None:
        self._replace_links({document.slot for document in documents}, documents)
        self._has_new_links |= bool(documents)

    def _swap(self, old: Stored | None, new: Stored | None, documents: list[Document] | None) -> None:
        super()._swap(old, new, documents)
        if old:
            self.shelf.release(old.slot)
            if old.slot in self.shelf.stored:
                self._unlinked.append(old.slot)
        if any(isinstance(each, SkippedFile) and each.reason.startswith(LEADS_TO) for each in (old, new)):
            self._has_new_facts = True
            self._other_terms |= links.asked_terms([needs.EVERY_WALK])  # Any `#include` may lead through one.
        before, after = (each if isinstance(each, FileRecord) else None for each in (old, new))
        if changed := before or after:
            self.changed_projects.add(self.shelf.project_of(changed.path))
            self._note_change(changed.path, before, after, documents)

    def _note_change(
        self, path: str, old: FileRecord | None, new: FileRecord | None, documents: list[Document] | None
    ) -> None:
        self._has_new_facts = True
        if self._outdating is None and (self.journal or links.count(self.snapshot())):
            from indexer.outdating import Outdating  # A first index has no use for it.

            self._outdating = Outdating(len(self.slots))
        if self._outdating and not self._outdating.is_all:
            self._outdating.note(self.shelf, path, old, documents or new)

    def commit_links(self) -> None:
        """Call this before files change: only committed links can be found by what they rest on."""
        if self._has_new_links:
            self.commit(self.meta)

    def _take_out_links(self, stamp: int) -> tuple[str, ...]:
        """Deletes those that the changes outdate. While the second pass may still take a change back, they
        are only named, and this gives the terms that do so."""
        snapshot, outdating = self.snapshot(), self._outdating
        if outdating and outdating.is_all:
            slots, self.journal = snapshot.reader.numbers(of_kind(links.LINKS), "slot"), None
        else:
            terms = self._other_terms | (outdating.terms(snapshot) if outdating else set())
            if self.unsettled and len(terms) <= _MOST_OUTDATED:
                return tuple(sorted(terms))
            if self.journal:
                self.journal.note(stamp, terms, outdating.paths if outdating else set())
            slots = list(links.asking(snapshot, terms, "slot"))
        self._replace_links(slots, [])
        self._outdating, self._other_terms = None, set()
        return ()

    def flush(self) -> None:
        super().flush()
        self.shelf.replace_kind(records.FILE, [record.slot for record in self._touched], self._touched)
        self._replace_links(self._unlinked, [])
        self._touched, self._unlinked = [], []

    def _with_rules_applied(self, meta: Meta) -> Meta:
        """Surroundings and links were made for the audiences of their time."""
        earlier = self.meta.readers
        readers = {name: earlier[name] for name in earlier if name not in meta.projects} | meta.readers
        if readers != earlier and self.meta.root and audiences(readers) != audiences(earlier):
            self.unsettled, self._has_new_facts, self.journal = {EVERY_FILE}, True, None
            self._replace_links(self.snapshot().reader.numbers(of_kind(links.LINKS), "slot"), [])
        return replace(meta, readers=readers)

    def _replace_links(self, slots: Collection[int], documents: list[Document]) -> None:
        for kind in (links.LINKS, links.NARROW_LINKS) if self.meta.readers else (links.LINKS,):
            self.shelf.replace_kind(kind, slots, [one for one in documents if one.kind == kind])

    def commit(self, meta: Meta) -> None:
        self.flush()
        meta = self._with_rules_applied(meta)
        stamp = secrets.randbits(62) if self._has_new_facts else self.meta.facts_stamp
        outdated = self._take_out_links(stamp) if self._outdating or self._other_terms else ()
        self._has_new_facts = self._has_new_links = False
        unsettled = tuple(sorted(self.unsettled))
        self.shelf.commit(replace(meta, unsettled=unsettled, facts_stamp=stamp, outdated=outdated))


class Draft(ViewLedger):
    """A revision while it is put together. No reader sees it."""

    def __init__(self, ledger: Ledger, start: AbstractBitMap) -> None:
        super().__init__(ledger.shelf, BitMap(start))
        self._ledger = ledger
        self._snapshot = self.shelf.seen_through(start)

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def commit(self, meta: Meta) -> None:
        self._ledger.commit(meta)
        self._snapshot = self.shelf.seen_through(self.slots)
