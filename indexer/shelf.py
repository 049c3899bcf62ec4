"""Writes stored files under their slots, and keeps the sets of slots that `xref.store.views` reads."""

import time
from collections.abc import Collection
from typing import NamedTuple

from msgspec.msgpack import encode
from msgspec.structs import replace
from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from indexer.extracted import Extracted
from xref.store import attributes, links, records, views
from xref.store.documents import skipped_document
from xref.store.engine import Document, Owner, Writer
from xref.store.filters import AllOf, Field, NoneOf, NumberIn
from xref.store.records import WORKER_LOST, FileRecord, Meta, SkippedFile
from xref.store.snapshot import Snapshot
from xref.store.terms import has
from xref.store.views import StoredRevision, Views


class Content(NamedTuple):
    """What makes two files one stored file, but for their surroundings."""

    path: str
    sha256: str


class Shelf:
    """It holds a few bits for each file. After a method has raised, it must be dropped with its writer."""

    def __init__(self, writer: Writer, projects: Collection[str]) -> None:
        """A single root has no `projects`."""
        self._writer, self._projects = writer, projects
        self._views: Views | None = None
        self.meta = self.views().meta
        self._next_slot = self.meta.next_slot
        self._by_project = {name: BitMap(slots) for name, slots in self.views().slots_by_project().items()}
        self._changed_projects: set[str] = set()
        self.stored = BitMap.union(BitMap(), *self._by_project.values())
        self.default = BitMap(self.views().slots(views.DEFAULT))
        self._committed_default = FrozenBitMap(self.default)
        self.unlinked = BitMap(self.views().slots(views.UNLINKED))
        self._committed_unlinked = FrozenBitMap(self.unlinked)
        self._firsts: dict[int, int] = {}
        """The slot of each file since the last commit that is flagged as no copy, by its content."""
        self.held = self.views().slots(views.HELD)
        self.missing_revisions = self.meta.missing_revisions
        self.is_drafting = False
        """Revisions are being put together, and may count on any slot."""
        self._documents: list[Document] = []
        self._freed: list[int] = []
        self._has_changes = False
        for project in ("", *projects):
            if project not in self._by_project:
                self._by_project[project] = BitMap()
                self.default.add(self._new_slot(project))

    def views(self) -> Views:
        """The last commit."""
        if self._views is None:
            self._views = Views(self._writer.reader())
        return self._views

    @property
    def has_other_slots(self) -> bool:
        return len(self.stored) > len(self.default)

    @property
    def homes(self) -> dict[str, int]:
        return {project: slots.min() for project, slots in self._by_project.items()}

    def project_of(self, path: str) -> str:
        """A stray file beside the projects is in none."""
        project = path.partition("/")[0]
        return project if project in self._projects else ""

    # Files

    def reserve(self, count: int) -> range:
        """Numbers for `put`. Those that are not used stay so."""
        self._next_slot += count
        return range(self._next_slot - count, self._next_slot)

    def put(self, extracted: Extracted, reserved: int = 0) -> FileRecord:
        slot, last = self._new_slot(self.project_of(extracted.path), reserved), extracted.documents[-1]
        record = replace(extracted.record, slot=slot)
        last.payload = encode(record)
        for document in extracted.documents:
            document.slot = slot
        self._documents += extracted.documents
        self.unlinked.add(slot)
        return record

    def put_skipped(self, skipped: SkippedFile) -> int:
        slot = self._new_slot(self.project_of(skipped.path))
        self._documents.append(skipped_document(replace(skipped, slot=slot)))
        return slot

    def copies_of(self, contents: Collection[Content]) -> dict[Content, list[FileRecord]]:
        """The committed files that are these, in any view or none."""
        found: dict[Content, list[FileRecord]] = {}
        if contents:
            paths, hashes = zip(*contents, strict=True)
            where = AllOf((has(Field.SHA256, *set(hashes)), has(Field.OWNER, *set(paths))))
            for record in self.seen_through(self.stored).files(where):
                if not record.note.startswith(WORKER_LOST):
                    found.setdefault(Content(record.path, record.sha256), []).append(record)
        return found

    def seen_through(self, slots: AbstractBitMap) -> Snapshot:
        return Snapshot(self.views(), slots=FrozenBitMap(slots))

    def replace_kind(self, kind: str, slots: Collection[int], documents: list[Document]) -> None:
        """Write documents in the place of all that these slots have of one kind."""
        if slots:
            self._write(slots, documents, kind)
        if slots and kind == links.LINKS:
            self.unlinked |= BitMap(slots) & self.stored
            self.unlinked -= BitMap([document.slot for document in documents])

    def release(self, slot: int) -> None:
        """Take a file out of the default view."""
        self.default.discard(slot)
        if slot not in self.held and not self.is_drafting:
            self.free(BitMap([slot]))

    def free(self, slots: AbstractBitMap) -> None:
        """No number is used twice, so it does no harm if a revision still names one of these."""
        self.stored -= slots
        self.unlinked -= slots
        self._freed += slots

    def sweep(self) -> None:
        """Free what no view holds."""
        self.free(self.stored - self.default - self.held)

    def _new_slot(self, project: str, reserved: int = 0) -> int:
        slot = reserved or self.reserve(1)[0]
        self._by_project[project].add(slot)
        self._changed_projects.add(project)
        self.stored.add(slot)
        return slot

    # Revisions

    def put_revision(self, revision: StoredRevision, slots: AbstractBitMap) -> None:
        self._write_set(views.OF_REVISION + revision.name, slots, views.revision_document(revision))
        self._hold(self.held | slots)

    def drop_revisions(self, names: Collection[str]) -> None:
        if names:
            self._write([views.OF_REVISION + name for name in names], [])

    def recount_held(self) -> None:
        """From the last commit. Until this is called, `held` has what moved and dropped revisions had."""
        held = FrozenBitMap()
        for name in self.views().revisions():
            held |= self.views().slots(views.OF_REVISION + name)
        self._hold(held)

    def _hold(self, slots: FrozenBitMap) -> None:
        if slots != self.held:
            self.held = slots
            self._write_set(views.HELD, slots)

    # Writing

    def flush(self) -> None:
        """Hand the changes to the writer."""
        if self._documents:
            self._flag_copies()
            self._write((), self._documents)
        if self._freed:
            self._write(self._freed, [])
            freed = BitMap(self._freed)
            for project, slots in self._by_project.items():
                if slots.intersect(freed):
                    slots -= freed
                    self._changed_projects.add(project)
        self._documents, self._freed = [], []

    def _flag_copies(self) -> None:
        new = [one for one in self._documents if "content" in one.numbers]
        same = NumberIn("content", tuple(one.numbers["content"] for one in new))
        is_first = AllOf((same, NoneOf((has(Field.FLAG, attributes.COPY),))))
        reader = self.views().reader.within(FrozenBitMap(self.stored))
        taken = set(reader.numbers(is_first, "content") if new else ())
        for document in new:
            content = document.numbers["content"]
            if content in taken or self._firsts.get(content, 0) in self.stored:
                document.terms[Field.FLAG] = f"{document.terms[Field.FLAG]} {attributes.COPY}".lstrip()
            else:
                self._firsts[content] = document.slot

    def commit(self, meta: Meta) -> None:
        self.flush()
        while self._changed_projects:
            project = self._changed_projects.pop()
            self._write_set(views.OF_PROJECT + project, self._by_project[project])
        if self.default != self._committed_default:
            self._committed_default = FrozenBitMap(self.default)
            self._write_set(views.DEFAULT, self.default)
        if self.unlinked != self._committed_unlinked:
            self._committed_unlinked = FrozenBitMap(self.unlinked)
            self._write_set(views.UNLINKED, self.unlinked)
        meta = replace(
            meta,
            next_slot=self._next_slot,
            has_other_slots=self.has_other_slots,
            missing_revisions=dict(self.missing_revisions),
        )
        if self._has_changes or replace(meta, updated=self.meta.updated) != self.meta:
            self.meta = replace(meta, updated=time.time())
            self._write([records.META_OWNER], [views.meta_document(self.meta)])
            self._writer.commit()
            self._has_changes, self._views, self._firsts = False, None, {}

    def _write_set(self, name: str, slots: AbstractBitMap, *others: Document) -> None:
        packed = BitMap(slots)
        packed.run_optimize()
        self._write([name], [views.slots_document(name, packed), *others])

    def _write(self, owners: Collection[Owner], documents: list[Document], kind: str | None = None) -> None:
        self._writer.replace(owners, documents, kind)
        self._has_changes = True
