"""Everything that can be read from the index, in xref's own terms, whichever engine holds it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Raw
from msgspec.structs import replace

from xref.cache import BoundedCache
from xref.errors import NotFound
from xref.languages.decoding import restore
from xref.model.facts import Decl, Include, Located
from xref.store import format1, paths, records
from xref.store.compression import decompress
from xref.store.engine import Document, Reader
from xref.store.filters import Above, AllOf, Field, Filter, Has, NumberIn
from xref.store.records import Chunk, FileRecord, SkippedFile, SymbolBlock, decoder
from xref.store.terms import has, has_prefix, term
from xref.store.views import DEFAULT_VIEW, StoredRevision, View, Views

if TYPE_CHECKING:
    from pyroaring import FrozenBitMap

T = TypeVar("T")

_NAMESAKES_READ = 200
_RECORDS_AT_ONCE = 1000
_FIRST_WINDOW, _LARGEST_WINDOW = 256, 32_768
_VIEWS_KEPT = 32


_decode_file = decoder(FileRecord)
_decode_chunk = decoder(Chunk)
_decode_block = decoder(SymbolBlock)
_decode_decls = decoder(list[Decl])
_decode_includes = decoder(tuple[str, list[Include]])


def of_kind(kind: str, *filters: Filter) -> Filter:
    return AllOf((Has(Field.KIND, (kind,)), *filters))


def key_in(keys: Iterable[int]) -> Filter:
    return NumberIn("key", tuple(keys))


def slot_in(slots: Iterable[int]) -> Filter:
    return NumberIn("slot", tuple(slots))


def ascending_keys(reader: Reader, where: Filter) -> Iterator[int]:
    """Those of the matching documents, each once. Only some are in memory at a time."""
    rest, size = where, _FIRST_WINDOW
    while True:
        keys = reader.numbers(rest, limit=size)
        yield from dict.fromkeys(keys)
        if len(keys) < size:
            return
        rest, size = AllOf((where, Above("key", keys[-1]))), min(size * 16, _LARGEST_WINDOW)


class Snapshot:
    """One view of one commit. A request takes one and reads nothing else. Threads may share it."""

    def __init__(self, views: Views, view: View = DEFAULT_VIEW, slots: "FrozenBitMap | None" = None) -> None:
        """`slots` stand in for the stored ones of the view."""
        self.views, self.view, self.meta = views, view, views.meta_of(view)
        self.slots = views.slots_of(view) if slots is None else slots
        """None if it sees all that is stored."""
        self.lacks_borrowers = False
        """Some files of this or another revision are left out, as their facts tell of a hidden project."""
        if view.hidden and self.slots is not None and (borrowers := views.borrowing(view.hidden)):
            self.slots, self.lacks_borrowers = self.slots - borrowers, True
        self.reader = views.reader if self.slots is None else views.reader.within(self.slots)
        self.revision: StoredRevision | None = None
        if view.revision:
            self.revision = views.revisions(view.hidden).get(view.revision)
        self._memos: dict[str, Any] = {}

    @classmethod
    def of(cls, reader: Reader) -> "Snapshot":
        """The default view."""
        return cls(Views(reader))

    def seen_as(self, view: View) -> "Snapshot":
        """Another view of this commit. It has its own memos, and those used last are kept."""
        if view == self.view:
            return self
        kept: BoundedCache[Snapshot] = self.memo("views", lambda: BoundedCache(_VIEWS_KEPT, lambda _: 1))

        def open_view() -> Snapshot:
            name = view.revision and self.views.find_revision(view.revision, view.hidden).name
            return Snapshot(self.views, View(name, view.hidden))

        return kept.get(view, open_view)

    def at(self, revision: str) -> "Snapshot":
        """An indexed revision, or with "" the default. What is hidden stays so."""
        return self.seen_as(View(revision, self.view.hidden))

    def memo(self, name: str, compute: Callable[[], T]) -> T:
        """A value that holds for this commit, computed on first use and dropped with the snapshot."""
        if name not in self._memos:
            self._memos.setdefault(name, compute())
        value: T = self._memos[name]
        return value

    def project_of(self, path: str) -> str:
        return path.partition("/")[0] if self.meta.projects else ""

    # Files

    def count(self, where: Filter) -> int:
        """How many documents pass. A file has several."""
        return self.reader.count(where)

    def terms(self, field: Field, prefix: str, limit: int) -> list[str]:
        """Those that start so, those in the most documents first."""
        return self.reader.terms(field, prefix, limit)

    def keys(self, where: Filter, limit: int | None = None) -> list[int]:
        """The keys of the files that own a matching document, best static rank first. It loads no document.
        A filter matches one document at a time, so it may name the fields of only one kind.
        `limit` counts documents."""
        return list(dict.fromkeys(self.reader.numbers(where, limit=limit)))

    def files(self, where: Filter, limit: int | None = None) -> list[FileRecord]:
        """The records of the matching files, by key. For given keys, pass `key_in(keys)`."""
        found = [_decode_file(payload) for payload in self.reader.fetch(of_kind(records.FILE, where), limit)]
        return list(map(self._dated, found)) if self.revision else found

    def each_file(self, *where: Filter) -> Iterator[FileRecord]:
        """`files`, of which only some are in memory at a time."""
        keys = ascending_keys(self.reader, of_kind(records.FILE, *where))
        while batch := list(islice(keys, _RECORDS_AT_ONCE)):
            yield from self.files(AllOf((key_in(batch), *where)))

    def files_at(self, wanted: Iterable[str]) -> dict[str, FileRecord]:
        """Those of these paths that are files."""
        rest, found = iter(wanted), dict[str, FileRecord]()
        while batch := list(islice(rest, _RECORDS_AT_ONCE)):
            found |= {record.path: record for record in self.files(has(Field.OWNER, *batch))}
        return found

    def has_folder(self, path: str) -> bool:
        return bool(self.keys(paths.under(path), 1))

    def all_below(self, folder: str) -> Filter:
        """The documents of every kind that belong to the files below a folder."""
        by_start = has_prefix(Field.OWNER, f"{folder}/")
        if by_start.prefix == term(Field.OWNER, f"{folder}/"):
            return by_start
        return key_in(self.keys(paths.under(folder)))  # A prefix that was cut would select neighbours too.

    def _dated(self, record: FileRecord) -> FileRecord:
        """Views share a record, and its time is that of the working tree."""
        assert self.revision
        date = self.revision.dates.get(self.project_of(record.path), 0)
        return replace(record, disk=replace(record.disk, mtime_ns=date * 10**9))

    def find_file(self, path: str) -> FileRecord | None:
        found = self.files(has(Field.OWNER, path), 1)
        return found[0] if found else None

    def file(self, path: str) -> FileRecord:
        if record := self.find_file(path):
            return record
        for skipped in self.skipped(has(Field.OWNER, path)):
            raise NotFound(f"{path} is not in the index ({skipped.reason})")
        if path.rstrip("/") and self.has_folder(path.rstrip("/")):
            raise NotFound(f"{path} is a folder; give the path of a file")
        namesakes = self.files(has(Field.FILENAME, path.rpartition("/")[2]), _NAMESAKES_READ)
        if meant := [
            r.path for r in namesakes if f"/{r.path}".lower().endswith(f"/{path.lstrip('/')}".lower())
        ]:
            raise NotFound(f"{path} is not in the index; did you mean {' or '.join(meant[:3])}?")
        raise NotFound(f"{path} is not in the index; give a file's path from the root of the tree")

    def skipped(self, *where: Filter) -> list[SkippedFile]:
        found = map(decoder(SkippedFile), self.reader.fetch(of_kind(records.SKIPPED, *where)))
        shown = map(self._without_hidden_target, found) if self.view.hidden else found
        return sorted(shown, key=lambda skipped: skipped.path)

    def _without_hidden_target(self, skipped: SkippedFile) -> SkippedFile:
        _, is_link, target = skipped.reason.partition(records.LEADS_TO)
        is_hidden = is_link and self.project_of(target) in self.view.hidden
        return replace(skipped, reason=records.LEADS_OUT) if is_hidden else skipped

    def incomplete_files(self) -> list[str]:
        """One line for each file whose stored text has not the number of chunks that its record gives.
        It covers the files of every view, unless this one has hidden projects."""
        reader = self.reader if self.view.hidden else self.views.reader
        identity = "key" if self.meta.format_version == 1 else "slot"
        faults, keys = list[str](), ascending_keys(reader, of_kind(records.FILE))
        while batch := list(islice(keys, _RECORDS_AT_ONCE)):
            stored = Counter(reader.numbers(of_kind(records.CHUNK, key_in(batch)), identity))
            for record in map(_decode_file, reader.fetch(of_kind(records.FILE, key_in(batch)))):
                if (chunks := stored[getattr(record, identity)]) != record.chunks:
                    faults.append(f"{record.path} has {chunks} of its {record.chunks} chunks of text")
        return sorted(faults)

    # Text

    def chunks(self, keys: Collection[int], *where: Filter) -> dict[int, list[Chunk]]:
        """For each of these files, its chunks that pass the trigram filters, in file order."""
        by_key: dict[int, list[Chunk]] = defaultdict(list)
        for payload in self.reader.fetch(of_kind(records.CHUNK, key_in(keys), *where)):
            chunk = _decode_chunk(decompress(payload))
            by_key[chunk.key].append(chunk)
        for chunks in by_key.values():
            chunks.sort(key=lambda chunk: chunk.start)
        return by_key

    def chunks_between(self, key: int, start: int, end: int) -> list[Chunk]:
        """A file's chunks that overlap a range of offsets. It stays cheap in a huge file."""
        nearby = self.chunks([key], has(Field.STRETCH, *records.stretches(start, end)))[key]
        return [chunk for chunk in nearby if chunk.start <= end and start < chunk.end]

    def chunks_of_lines(self, key: int, first_line: int, last_line: int) -> list[Chunk]:
        """Consecutive chunks of a file that hold this range of lines, and perhaps some more."""
        return self.chunks([key], has(Field.LINE_RUN, *records.line_runs(first_line, last_line)))[key]

    def text(self, key: int) -> bytes:
        """A file's whole clean text."""
        return b"".join(chunk.text for chunk in self.chunks([key])[key])

    def original(self, record: FileRecord) -> bytes:
        """A file's bytes as they were on disk."""
        if record.has_original:
            return decompress(self.reader.fetch(of_kind(records.ORIGINAL, key_in([record.key])), 1)[0])
        return restore(self.text(record.key), record.encoding, record.newline)

    # Symbols

    def symbols(
        self, name: str, *where: Filter, containers: Collection[str] | None = None, limit: int | None = None
    ) -> list[Located]:
        """Declarations of exactly this name, of every role, by key and then in file order.

        `containers` keeps those directly inside one of them; "" is the top level. `where` narrows the
        blocks that are read, and `limit` counts those blocks.
        """
        filters = [has(Field.NAME, name), *where]
        if containers is not None:
            filters.append(
                has(Field.CONTAINER, *(container or records.TOP_LEVEL for container in containers))
            )
        found = [
            Located(block.path, block.key, block.language, decl)
            for block in self._blocks(AllOf(tuple(filters)), limit)
            if name in block.decls
            for decl in self._decls_of(block.decls[name], block.language)
            if containers is None or decl.container in containers
        ]
        return sorted(found, key=_in_order)

    def symbols_where(
        self, where: Filter, name_fits: Callable[[str], object] | None = None, limit: int | None = None
    ) -> list[Located]:
        """All declarations in the matching blocks whose name fits, in the same order.
        A block also holds neighbours of the declaration that matched, so test each again."""
        found = [
            Located(block.path, block.key, block.language, decl)
            for block in self._blocks(where, limit)
            for name, encoded in block.decls.items()
            if name_fits is None or name_fits(name)
            for decl in self._decls_of(encoded, block.language)
        ]
        return sorted(found, key=_in_order)

    def names_where(self, where: Filter) -> set[str]:
        """All the names in the matching blocks. No declaration is decoded."""
        return {name for block in self._blocks(where, None) for name in block.decls}

    def decls(self, key: int) -> list[Decl]:
        """All of one file's declarations but its locals, in file order."""
        return [located.decl for located in self.symbols_where(key_in([key]))]

    def _decls_of(self, encoded: Raw, language: str) -> list[Decl]:
        return (
            format1.decode_decls(encoded, language)
            if self.meta.format_version == 1
            else _decode_decls(encoded)
        )

    def _blocks(self, where: Filter, limit: int | None) -> Iterator[SymbolBlock]:
        return map(_decode_block, map(decompress, self.reader.fetch(of_kind(records.SYMBOLS, where), limit)))

    def includes(self, where: Filter) -> dict[str, list[Include]]:
        """The `#include` lines by path, of the files chosen by `OWNER`, `INCLUDED` or key."""
        return dict(map(_decode_includes, self.reader.fetch(of_kind(records.INCLUDES, where))))


def contents_of(documents: Sequence[Document]) -> tuple[FileRecord, list[Chunk], list[Decl], list[Include]]:
    """What a snapshot would give for a file whose documents are not committed yet."""
    payloads: dict[str, list[bytes]] = defaultdict(list)
    for document in documents:
        payloads[document.kind].append(document.payload)
    blocks = map(_decode_block, map(decompress, payloads[records.SYMBOLS]))
    decls = [decl for block in blocks for encoded in block.decls.values() for decl in _decode_decls(encoded)]
    return (
        _decode_file(payloads[records.FILE][0]),
        [_decode_chunk(decompress(payload)) for payload in payloads[records.CHUNK]],
        sorted(decls, key=lambda decl: (decl.offset, decl.name)),
        [include for payload in payloads[records.INCLUDES] for include in _decode_includes(payload)[1]],
    )


def _in_order(located: Located) -> tuple[int, int, str]:
    return located.key, located.decl.offset, located.decl.name
