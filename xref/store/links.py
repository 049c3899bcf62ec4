"""The document that holds one file's links, and the lookups over all of them.

A file is linked if it has this document. A commit that outdates the document also deletes it.
Links hold for the default view alone, although revisions share its files.

A miss stays a miss in a smaller view, so the document holds in every view that hides none of the closed
projects that answered its resolver. For the likeliest other views the file has a `NARROW_LINKS` document
each, which comes and goes with the first. In the remaining views it counts as not linked.

Its `USED` terms are a mark, what the uses have in common, and how many they are. The engine counts the
documents of each term, so a total is a sum over a few terms, and loads no document.
"""

import zlib
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from xref.model.links import FILLED, ROLES, STORED, Link, Meaning, Store, Way
from xref.store import filesets, records
from xref.store.compression import compress, decompress
from xref.store.engine import Document, Reader
from xref.store.filesets import NO_FILES, FileSet, Listed, Owning, everything
from xref.store.filters import AllOf, Field, Filter, Has
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, key_in, of_kind, slot_in
from xref.store.terms import term as spelled_term
from xref.store.views import UNLINKED

LINKS, NARROW_LINKS = "links", "narrow-links"
MARK_LENGTH = 10
_GROUP_LENGTH = 5
_ALL_ROLES = (*ROLES, STORED, FILLED)
_MANNERS = [(role, way, is_sure) for role in _ALL_ROLES for way in Way for is_sure in (False, True)]
_CODE_OF_MANNER = {manner: chr(ord("!") + number) for number, manner in enumerate(_MANNERS)}
_MANNER_OF_CODE = {code: manner for manner, code in _CODE_OF_MANNER.items()}
_ALONE = "."
_MOST = 0.9
_TERMS_AT_ONCE = 10_000

Marks = tuple[tuple[str, bool], ...]
"""By which a meaning is found, each with whether it is sure."""


class _Usage(Struct, array_like=True, gc=False):
    role: int
    way: Way
    meaning: Meaning
    steps: list[int]
    """From each offset to the next."""


class _Payload(Struct, array_like=True, gc=False):
    path: str
    key: int
    language: str
    usages: dict[str, Raw]
    stores: Raw


_encode = msgspec.msgpack.Encoder().encode
_decode_payload = records.decoder(_Payload)
_decode_usages = records.decoder(list[_Usage])
_decode_stores = records.decoder(list[Store])


class Tally(NamedTuple):
    """One term: so many files each have so many uses of one kind."""

    term: str
    mark: str
    group: str
    """Terms of one group, role, way and number of uses stand for the same uses."""
    role: str
    way: Way
    is_sure: bool
    uses: int
    files: int


def short_hash(text: str, length: int) -> str:
    """Up to five characters. It is not for identities."""
    return b64encode(zlib.crc32(text.encode(errors="replace")).to_bytes(4)).decode()[:length]


def asked_terms(needs: Iterable[str]) -> set[str]:
    """Two needs that share a term only cost some needless linking."""
    return {short_hash(need, 4) for need in needs}


def document_of(
    record: FileRecord,
    links: Iterable[Link],
    stores: list[Store],
    counts: Mapping[tuple[Marks, str, Way], int],
    needs: Iterable[str],
) -> Document:
    """`links` come by offset. `needs` are all that was asked about other files, found or not."""
    offsets: dict[tuple[str, str, Way, Meaning], list[int]] = defaultdict(list)
    for link in links:
        offsets[link.name, link.role, link.way, link.meaning].append(link.offset)
    by_name: dict[str, list[_Usage]] = defaultdict(list)
    for (name, role, way, meaning), places in offsets.items():
        steps = [after - before for before, after in pairwise([0, *places])]
        by_name[name].append(_Usage(ROLES.index(role), way, meaning, steps))
    usages = {name: Raw(_encode(by_name[name])) for name in sorted(by_name)}
    payload = _Payload(record.path, record.key, record.language, usages, Raw(_encode(stores)))
    terms = {Field.USED: " ".join(_used_terms(counts)), Field.ASKED: " ".join(asked_terms(needs))}
    packed = compress(_encode(payload), thoroughly=True)
    return Document(LINKS, record.path, record.key, packed, terms, slot=record.slot)


def for_all_views(
    whole: Document, answering: Iterable[str], narrow: Mapping[frozenset[str], Document]
) -> list[Document]:
    """A file's documents. `narrow` were made without some projects, and are by those."""
    asked = {term for one in (whole, *narrow.values()) for term in one.terms[Field.ASKED].split()}
    asked.update(map(_answered_term, answering))
    # All carry the needs of all, so that none is outdated alone.
    documents = [replace(whole, terms=whole.terms | {Field.ASKED: " ".join(asked)})]
    for hidden, one in narrow.items():
        terms = one.terms | {Field.ASKED: " ".join([*asked, _hiding_term(hidden)])}
        documents.append(replace(one, kind=NARROW_LINKS, terms=terms))
    return documents


def _answered_term(project: str) -> str:
    return spelled_term(Field.ASKED, f"@{project}")


def _hiding_term(hidden: frozenset[str]) -> str:
    return f"-{records.stamp_of(_encode(sorted(hidden))):x}"


def _used_terms(counts: Mapping[tuple[Marks, str, Way], int]) -> Iterator[str]:
    for (marks, role, way), uses in counts.items():
        group = short_hash(repr(marks), _GROUP_LENGTH) if len(marks) > 1 else _ALONE
        for mark, is_sure in marks:
            yield f"{mark}{group}{_CODE_OF_MANNER[role, way, is_sure]}{uses}"


def _tally(term: str, files: int) -> Tally:
    mark, is_alone = term[:MARK_LENGTH], term[MARK_LENGTH] == _ALONE
    end = MARK_LENGTH + (1 if is_alone else _GROUP_LENGTH)
    group = mark if is_alone else term[MARK_LENGTH:end]
    return Tally(term, mark, group, *_MANNER_OF_CODE[term[end]], int(term[end + 1 :]), files)


class StoredLinks:
    """One file's. Only the names that are asked for are decoded."""

    def __init__(self, stored: bytes) -> None:
        self._payload = payload = _decode_payload(decompress(stored))
        self.path, self.key, self.language = payload.path, payload.key, payload.language
        self.size = len(stored)

    def named(self, name: str) -> list[Link]:
        """In no order."""
        encoded = self._payload.usages.get(name)
        return [
            Link(offset, name, ROLES[usage.role], usage.way, usage.meaning)
            for usage in (_decode_usages(encoded) if encoded else ())
            for offset in accumulate(usage.steps)
        ]

    @cached_property
    def all(self) -> list[Link]:
        return sorted((link for name in self._payload.usages for link in self.named(name)), key=in_order)

    @cached_property
    def stores(self) -> list[Store]:
        return _decode_stores(self._payload.stores)


def in_order(link: Link) -> tuple[int, bool, str]:
    return link.offset, link.is_implied, link.name


def _stored(snapshot: Snapshot) -> list[tuple[Reader, Filter]]:
    """Where the documents are that hold for a snapshot's view. No file has more than one of them."""
    view = snapshot.view
    # The linker knew nothing of a project that has only just been closed.
    if view.revision or not view.hidden.issubset(snapshot.views.meta.readers):
        return []
    if not view.hidden or snapshot.slots is None:
        return [(snapshot.reader, of_kind(LINKS))]

    def narrowed() -> list[tuple[Reader, Filter]]:
        reader, slots = snapshot.reader, snapshot.slots
        assert slots is not None
        answered = Has(Field.ASKED, tuple(map(_answered_term, view.hidden)))
        resting = type(slots)(reader.numbers(of_kind(LINKS, answered), "slot"))
        whole = snapshot.views.reader.within(slots - resting), of_kind(LINKS)
        narrow = of_kind(NARROW_LINKS, Has(Field.ASKED, (_hiding_term(view.hidden),)))
        return [whole, (reader, narrow)] if resting and reader.numbers(narrow, limit=1) else [whole]

    return snapshot.memo("stored links", narrowed)


def count(snapshot: Snapshot) -> int:
    """How many files have the document."""
    return snapshot.memo("linked files", lambda: sum(reader.count(own) for reader, own in _stored(snapshot)))


def outdated(snapshot: Snapshot) -> frozenset[int]:
    """The files whose document still exists, but may be wrong: see `Meta.outdated`."""
    return snapshot.memo("outdated links", lambda: frozenset(asking(snapshot, snapshot.meta.outdated)))


def progress(snapshot: Snapshot) -> tuple[int, int]:
    """How many files are linked, and how many there are."""
    files = snapshot.memo("file count", lambda: snapshot.reader.count(of_kind(records.FILE)))
    return count(snapshot) - len(outdated(snapshot)), files


def progress_of_linker(snapshot: Snapshot) -> tuple[int, int]:
    """The same, but a file counts once the linker is done with it, even if not for this view."""
    if snapshot.view.revision or not snapshot.view.hidden:
        return progress(snapshot)

    def read() -> tuple[int, int]:
        asked = Has(Field.ASKED, snapshot.meta.outdated)
        count_of = snapshot.reader.count
        return count_of(of_kind(LINKS)) - count_of(of_kind(LINKS, asked)), count_of(of_kind(records.FILE))

    return snapshot.memo("linker's progress", read)


def is_mostly_linked(snapshot: Snapshot) -> bool:
    """As it is just after an edit. Counts are then good enough to rank by, and whole lists cheap."""
    linked, files = progress(snapshot)
    return linked > _MOST * files


def unlinked(snapshot: Snapshot) -> FileSet:
    linked, files = progress(snapshot)
    if linked == files:
        return NO_FILES
    if not count(snapshot):
        return everything(snapshot.reader)
    lacking = snapshot.memo("unlinked files", lambda: _few_unlinked(snapshot))
    if lacking is None:
        lacking = everything(snapshot.reader)
        for reader, own in _stored(snapshot):
            lacking -= Owning(reader, own)
    return lacking | Listed(outdated(snapshot))


def _few_unlinked(snapshot: Snapshot) -> FileSet | None:
    """As after an edit. The indexer keeps their slots, since no filter finds what lacks a document."""
    lacking = progress(snapshot)[1] - count(snapshot)
    if lacking > filesets.FEW:
        return None
    slots = snapshot.views.slots(UNLINKED)
    keys = snapshot.keys(
        of_kind(records.FILE, slot_in(slots if snapshot.slots is None else slots & snapshot.slots))
    )
    return Listed(keys) if len(keys) == lacking else None  # More are lacking where projects are hidden.


def asking(snapshot: Snapshot, terms: Collection[str], number: str = "key") -> set[int]:
    """The files whose links rest on one of these `asked_terms`."""
    return _keys_with(snapshot, Field.ASKED, list(terms), number=number)


def using(snapshot: Snapshot, tallies: Iterable[Tally], *where: Filter) -> set[int]:
    return _keys_with(snapshot, Field.USED, [tally.term for tally in tallies], *where)


def _keys_with(
    snapshot: Snapshot, field: Field, terms: list[str], *where: Filter, number: str = "key"
) -> set[int]:
    keys: set[int] = set()
    for first in range(0, len(terms), _TERMS_AT_ONCE):
        having = Has(field, tuple(terms[first : first + _TERMS_AT_ONCE]))
        for reader, own in _stored(snapshot):
            keys.update(reader.numbers(AllOf((own, having, *where)), number))
    return keys


def tallies(snapshot: Snapshot, prefixes: Collection[str], *where: Filter) -> list[Tally]:
    """Those of the marks that start so, in the files that match."""
    if not prefixes or not count(snapshot):
        return []
    found: Counter[str] = Counter()
    for reader, own in _stored(snapshot):
        found.update(reader.term_counts(Field.USED, prefixes, AllOf((own, *where))))
    return [_tally(term, files) for term, files in found.items()]


def of_keys(snapshot: Snapshot, keys: Collection[int]) -> dict[int, StoredLinks]:
    places = _stored(snapshot) if keys else ()
    found = (payload for reader, own in places for payload in reader.fetch(AllOf((own, key_in(keys)))))
    return {stored.key: stored for stored in map(StoredLinks, found)}
