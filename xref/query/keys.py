"""Sets of file keys, and the store's filters that select them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from xref.store.filters import AllOf, AnyOf, Filter, Has
from xref.store.grams import has_text
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, key_in

EVERYTHING = AllOf(())
NOTHING = AnyOf(())

# Up to here, naming the files to the store is cheaper than having it answer for the whole tree.
_FEW_KEYS = 200
_DOCUMENTS_A_KEY = 30
FEW_RECORDS = 1000
_FIRST_GRAMS, _OTHER_GRAMS = 4, 4

Domain = set[int] | None
"""The files that are still in question. None is all of them."""


class Candidates(NamedTuple):
    """What the index alone says of a clause. Neither set may be changed."""

    possible: set[int]
    """No other file of the domain matches."""
    certain: set[int]
    """These do, and are among the possible."""

    @property
    def is_exact(self) -> bool:
        return len(self.certain) == len(self.possible)


class Signal(NamedTuple):
    """Files that rank higher, and by how much."""

    weight: int
    keys: set[int]


def all_of(filters: Iterable[Filter]) -> Filter:
    parts = tuple(dict.fromkeys(part for part in filters if part != EVERYTHING))
    return parts[0] if len(parts) == 1 else AllOf(parts)


def any_of(filters: Iterable[Filter]) -> Filter:
    parts = tuple(dict.fromkeys(part for part in filters if part != NOTHING))
    if EVERYTHING in parts:
        return EVERYTHING
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def needed_text(text: str) -> Filter:
    """One filter for each piece between white space, as a line break may put them in different chunks."""
    return all_of(has_text(piece) for piece in text.encode(errors="replace").split())


def thinned(grams: Filter) -> Filter:
    """The first few grams of a long text, and some of the rest. Each costs a look-up and excludes less."""
    if not isinstance(grams, AllOf):
        return grams
    first, rest = grams.parts[:_FIRST_GRAMS], grams.parts[_FIRST_GRAMS:]
    return AllOf(first + rest[:: len(rest) // _OTHER_GRAMS or 1])


def every_key(snapshot: Snapshot, domain: Domain) -> set[int]:
    return snapshot.memo("key set", lambda: set(snapshot.all_keys())) if domain is None else domain


def select(snapshot: Snapshot, where: Filter, domain: Domain) -> set[int]:
    """The files of the domain that have a document which passes the filter."""
    if where == EVERYTHING:
        return every_key(snapshot, domain)
    if domain is None:
        return set(snapshot.reader.numbers(where))
    if not domain:
        return set()
    if len(domain) <= _FEW_KEYS and not _is_rare(snapshot, where, len(domain)):
        where = AllOf((where, key_in(domain)))
    return domain.intersection(snapshot.reader.numbers(where))


def _is_rare(snapshot: Snapshot, where: Filter, keys: int) -> bool:
    """Whether listing all of a term's documents costs less than naming so many keys."""
    return keys > 8 and isinstance(where, Has) and snapshot.reader.count(where) < keys * _DOCUMENTS_A_KEY


def select_across_chunks(snapshot: Snapshot, where: Filter, domain: Domain) -> set[int]:
    """`select`, where each piece of text that the filter needs may lie in another chunk."""
    if isinstance(where, AnyOf):
        return set().union(*(select_across_chunks(snapshot, part, domain) for part in where.parts))
    if not isinstance(where, AllOf) or _is_one_piece(where):
        return select(snapshot, where, domain)
    for part in where.parts:
        domain = select_across_chunks(snapshot, part, domain)
    return every_key(snapshot, domain)


def _is_one_piece(where: AllOf) -> bool:
    return all(isinstance(part, Has) for part in where.parts)


def records_of(snapshot: Snapshot, keys: Collection[int] | None) -> list[FileRecord]:
    """The records of these files, or of all. Reading the whole catalogue pays only for many."""
    if keys is None:
        return list(snapshot.catalogue().values())
    if len(keys) <= FEW_RECORDS:
        return snapshot.files(key_in(keys)) if keys else []
    by_key = snapshot.catalogue_by_key()
    return [by_key[key] for key in keys if key in by_key]
