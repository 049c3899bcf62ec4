"""What clauses know of files, and helpers for the store's filters."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from xref.store.filesets import NO_FILES, FileSet, Listed, everything, select
from xref.store.filters import AllOf, AnyOf, Filter, Has
from xref.store.grams import has_text
from xref.store.snapshot import Snapshot

EVERYTHING = AllOf(())
NOTHING = AnyOf(())

_FIRST_GRAMS, _OTHER_GRAMS = 4, 4

Domain = FileSet | None
"""The files that are still in question. None is all of them."""


class Candidates(NamedTuple):
    """What the index alone says of a clause."""

    possible: FileSet
    """No other file of the domain matches."""
    certain: FileSet
    """These do, and are among the possible."""

    @property
    def is_exact(self) -> bool:
        """Whether that shows without asking the engine."""
        possible, certain = self
        if isinstance(possible, Listed) and isinstance(certain, Listed):
            return certain.count() == possible.count()
        return certain is possible


class Signal(NamedTuple):
    """Files that rank higher, and by how much."""

    weight: int
    files: FileSet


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


def every_file(snapshot: Snapshot, domain: Domain) -> FileSet:
    return everything(snapshot.reader) if domain is None else domain


def united(sets: Iterable[FileSet]) -> FileSet:
    return reduce(or_, sets, NO_FILES)


def select_across_chunks(snapshot: Snapshot, where: Filter, domain: Domain) -> FileSet:
    """`select`, where each piece of text that the filter needs may lie in another chunk."""
    if isinstance(where, AnyOf):
        return united(select_across_chunks(snapshot, part, domain) for part in where.parts)
    if not isinstance(where, AllOf) or _is_one_piece(where):
        return select(snapshot, where, domain)
    for part in where.parts:
        domain = select_across_chunks(snapshot, part, domain)
    return every_file(snapshot, domain)


def _is_one_piece(where: AllOf) -> bool:
    return all(isinstance(part, Has) for part in where.parts)
