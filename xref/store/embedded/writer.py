"""Writes one generation with tantivy."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

import filelock
import tantivy

from xref.cores import usable_cores
from xref.errors import Unavailable
from xref.store.embedded.folder import Create, IndexFolder
from xref.store.embedded.reader import (
    RACK,
    SLOTS_A_RACK,
    TantivyReader,
    compile_filter,
    is_engine_failure,
    open_generation,
    reading,
)
from xref.store.engine import Document, Locked, Owner, Reader
from xref.store.filters import (
    SOUGHT_NUMBERS,
    SUMMED_FIELDS,
    SUMMED_NUMBERS,
    TEXT_FIELDS,
    AllOf,
    AnyOf,
    Field,
    NumberIn,
)
from xref.store.terms import has, term

_HEAP_BYTES = 256_000_000  # For each thread.
# One thread takes in what four to eight workers extract. Spare ones would only leave more segments to merge.
_CORES_A_THREAD, _MOST_THREADS = 4, 4


def _create(path: Path) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_bytes_field("payload", stored=True)
    for number in (*SOUGHT_NUMBERS, *SUMMED_NUMBERS):  # Signed: tantivy mishandles unsigned ones from Python.
        schema.add_integer_field(number, indexed=number in SOUGHT_NUMBERS, fast=True)
    schema.add_integer_field(RACK, indexed=True)
    for field in Field:
        schema.add_text_field(
            field,
            fast=field is Field.PATH or field in SUMMED_FIELDS,
            tokenizer_name="raw" if field is Field.PATH else "whitespace",
            index_option="position" if field in TEXT_FIELDS else "basic",
        )
    tantivy.Index(schema.build(), str(path))


def _to_tantivy(document: Document) -> tantivy.Document:
    converted = tantivy.Document()
    converted.add_bytes("payload", document.payload)
    converted.add_integer("key", document.key)
    converted.add_integer("stamp", document.stamp)
    converted.add_integer("slot", document.slot)
    converted.add_integer(RACK, document.slot // SLOTS_A_RACK)
    for number, value in document.numbers.items():
        converted.add_integer(number, value)
    converted.add_text(Field.KIND, document.kind)
    converted.add_text(Field.OWNER, term(Field.OWNER, document.owner))
    for field, terms in document.terms.items():
        converted.add_text(field, terms)
    return converted


class TantivyWriter:
    def __init__(self, folder: IndexFolder, choose_generation: Callable[[Create], str]) -> None:
        self._folder = folder
        self._writer: tantivy.IndexWriter | None = None
        self._has_failed = False
        self._readers = itertools.count()
        self._lock = filelock.FileLock(folder.path / "writer.lock", thread_local=False)
        try:
            with self._writing():
                folder.claim()
                self._take_lock()
                folder.remove_put_back()
                self._generation = choose_generation(_create)
            with reading:
                self._index = open_generation(folder.path / self._generation)
        except BaseException:
            self._lock.release()
            raise

    def replace(
        self, owners: Collection[Owner], documents: Sequence[Document], kind: str | None = None
    ) -> None:
        with self._writing():
            writer = self._started()
            if owners:
                named = has(Field.OWNER, *(owner for owner in owners if isinstance(owner, str)))
                slots = NumberIn("slot", tuple(owner for owner in owners if isinstance(owner, int)))
                owned = AnyOf((named, slots))
                doomed = AllOf((owned, has(Field.KIND, kind))) if kind else owned
                writer.delete_documents_by_query(compile_filter(self._index.schema, doomed))
            # Neighbours are compressed together, so a small document next to a chunk would be slow to load.
            for document in sorted(documents, key=lambda document: document.kind):
                writer.add_document(_to_tantivy(document))

    def commit(self) -> None:
        with self._writing():
            if self._writer:
                self._writer.commit()

    def reader(self) -> Reader:
        with reading:
            self._index.reload()
            return TantivyReader(self._index, f"{self._generation}/{id(self)}/{next(self._readers)}")

    def publish(self) -> None:
        with self._writing():
            self._folder.publish(self._generation)

    def close(self) -> None:
        writer, self._writer = self._writer, None
        try:
            if writer and self._has_failed:
                writer.rollback()
                writer.garbage_collect_files()  # On a full disk, this gives the space back.
            elif writer:
                writer.wait_merging_threads()
        except BaseException as error:
            # The last commit is whole either way, and the next writer removes what a failed merge left.
            if not is_engine_failure(error):
                raise
        finally:
            del writer
            self._lock.release()

    def _take_lock(self) -> None:
        try:
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            message = f"another xref is writing to {self._folder.location}; wait for it, or stop it"
            raise Locked(message) from None

    def _started(self) -> tantivy.IndexWriter:
        """tantivy's writer starts threads and reserves memory, which a run that changes nothing is spared."""
        if self._writer is None:
            threads = min(max(usable_cores() // _CORES_A_THREAD, 1), _MOST_THREADS)
            self._writer = self._index.writer(_HEAP_BYTES * threads, num_threads=threads)
        return self._writer

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        # After a failure tantivy goes on applying deletes while it drops adds, and reports success.
        if self._has_failed:
            raise Unavailable("an earlier write to the index failed; run `xref index` again")
        try:
            yield
        except BaseException as error:
            self._has_failed = True
            if isinstance(error, OSError) or is_engine_failure(error):
                cause = error.strerror if isinstance(error, OSError) else " ".join(str(error).split())
                mend = "check the free space and permissions there, or give --index another folder"
                raise Unavailable(f"cannot write to {self._folder.location} ({cause}); {mend}") from error
            raise
