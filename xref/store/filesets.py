"""Sets of files. A small one is a set of keys; a large one stays a question to the engine.

So boolean queries and counts over common words are the engine's work. What it cannot combine, such as words
and trigrams, which lie in different documents, is joined here by key, a window at a time.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from heapq import merge
from itertools import chain, groupby, islice

from xref.store import records
from xref.store.engine import Reader
from xref.store.filters import (
    ON_WORDS,
    ONLY_ON_WORDS,
    Above,
    AllOf,
    AnyOf,
    Field,
    Filter,
    Has,
    NoneOf,
    NumberIn,
)
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, ascending_keys, key_in

FEW = 5000
"""Up to so many, having the keys at hand costs less than asking the engine again."""
_FIRST_BATCH, _LARGEST_BATCH = 64, 4096
_RECORDS_AT_ONCE = 1000
_MOST_REMEMBERED = 20_000

_EVERY_FILE = Has(Field.KIND, (records.WORDS,))


class FileSet(ABC):
    """It iterates by ascending key. It has no `len`, which `list` and `sorted` would pay for in secret."""

    where: Filter | None = None
    """Selects the `words` documents of just these files, if one filter can."""

    @abstractmethod
    def among(self, keys: Collection[int]) -> set[int]:
        """Those of the keys that it holds. Asking so, before `in`, spares a question for each."""

    @abstractmethod
    def __iter__(self) -> Iterator[int]: ...

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def cost(self) -> float:
        """About how many keys it reads to iterate. Infinite if it must try all files."""

    def settled(self) -> "FileSet":
        """The same files, listed if they are few."""
        return self

    def at_most(self, count: int) -> bool:
        return next(islice(self, count, None), None) is None

    def __bool__(self) -> bool:
        return not self.at_most(0)

    def __contains__(self, key: int) -> bool:
        return bool(self.among((key,)))

    @abstractmethod
    def __and__(self, other: "FileSet") -> "FileSet": ...

    @abstractmethod
    def __or__(self, other: "FileSet") -> "FileSet": ...

    @abstractmethod
    def __sub__(self, other: "FileSet") -> "FileSet": ...


class Listed(FileSet):
    def __init__(self, keys: Iterable[int] = ()) -> None:
        """A set is kept, not copied."""
        self.keys = keys if isinstance(keys, set) else set(keys)

    def among(self, keys: Collection[int]) -> set[int]:
        return self.keys.intersection(keys)

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self.keys))

    def count(self) -> int:
        return len(self.keys)

    def cost(self) -> float:
        return len(self.keys)

    def at_most(self, count: int) -> bool:
        return len(self.keys) <= count

    def __contains__(self, key: int) -> bool:
        return key in self.keys

    def __and__(self, other: FileSet) -> FileSet:
        return self if other is self else Listed(other.among(self.keys))

    def __or__(self, other: FileSet) -> FileSet:
        return Listed(self.keys | other.keys) if isinstance(other, Listed) else other | self

    def __sub__(self, other: FileSet) -> FileSet:
        return Listed(self.keys - other.among(self.keys))


NO_FILES: FileSet = Listed()


class _Asked(FileSet):
    """It remembers its last answers, so threads may not share it."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._verdicts: dict[int, bool] = {}

    @abstractmethod
    def _among(self, keys: list[int]) -> set[int]: ...

    def among(self, keys: Collection[int]) -> set[int]:
        if len(keys) > _MOST_REMEMBERED:
            return self._among(list(keys))
        if len(self._verdicts) > _MOST_REMEMBERED:
            self._verdicts = {}
        verdicts = self._verdicts
        if unknown := [key for key in keys if key not in verdicts]:
            verdicts |= dict.fromkeys(unknown, False) | dict.fromkeys(self._among(unknown), True)
        return set(filter(verdicts.__getitem__, keys))

    def __iter__(self) -> Iterator[int]:
        return _kept(everything(self.reader), [self])

    def count(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return sum(1 for _ in self)

    def cost(self) -> float:
        return math.inf

    def settled(self) -> FileSet:
        return self if self._few is None else self._few

    @cached_property
    def _few(self) -> Listed | None:
        keys = set(islice(self, FEW + 1))
        return Listed(keys) if len(keys) <= FEW else None

    def __and__(self, other: FileSet) -> FileSet:
        if isinstance(other, Listed):
            return other & self
        parts = dict.fromkeys(
            chain(*(one.parts if isinstance(one, _Both) else [one] for one in (self, other)))
        )
        plain = [part for part in parts if isinstance(part, _Matching)]
        if len(plain) > 1:
            needed = chain(
                *(one.where.parts if isinstance(one.where, AllOf) else [one.where] for one in plain)
            )
            plain = [_Matching(self.reader, AllOf(tuple(dict.fromkeys(needed))))]
        joined = [*plain, *(part for part in parts if not isinstance(part, _Matching))]
        return joined[0] if len(joined) == 1 else _Both(self.reader, joined)

    def __or__(self, other: FileSet) -> FileSet:
        if other is self or (isinstance(other, Listed) and not other):
            return self
        if self.where is not None and (theirs := filter_of(other)) is not None:
            # Kept flat: a message of hundreds of words would nest deeper than Python or an engine can go.
            either = (one.parts if isinstance(one, AnyOf) else [one] for one in (self.where, theirs))
            return _Matching(self.reader, AnyOf(tuple(chain(*either))))
        return _Either(self.reader, [self, other])

    def __sub__(self, other: FileSet) -> FileSet:
        if other is self:
            return NO_FILES
        if isinstance(other, Listed) and not other:
            return self
        if (theirs := filter_of(other)) is not None:
            return self & _Matching(self.reader, AllOf((_EVERY_FILE, NoneOf((theirs,)))))
        return self & _Outside(self.reader, other)


class Owning(_Asked):
    """The files that have a document which passes a filter."""

    def __init__(self, reader: Reader, document: Filter) -> None:
        super().__init__(reader)
        self.document = document

    def _among(self, keys: list[int]) -> set[int]:
        return self.reader.among([self.document], keys)[0]

    def __iter__(self) -> Iterator[int]:
        return ascending_keys(self.reader, self.document)

    def cost(self) -> float:
        return self._documents

    @cached_property
    def _documents(self) -> int:
        return self.reader.count(self.document)

    @cached_property
    def _few(self) -> Listed | None:
        keys = self.reader.few_keys(self.document, FEW)
        return None if keys is None else Listed(keys)


class _Matching(Owning):
    """Each file has one `words` document, so the engine can combine, negate and count these."""

    where: Filter

    def __init__(self, reader: Reader, where: Filter) -> None:
        super().__init__(reader, where)
        self.where = where

    def count(self) -> int:
        return self._documents

    def at_most(self, count: int) -> bool:
        return len(self.reader.numbers(self.where, limit=count + 1)) <= count


class Fitting(_Asked):
    """The files whose record passes a test. Join it with a set that narrows, or it reads every record."""

    def __init__(self, snapshot: Snapshot, test: Callable[[FileRecord], object]) -> None:
        super().__init__(snapshot.reader)
        self._snapshot, self._test = snapshot, test

    def _among(self, keys: list[int]) -> set[int]:
        return {record.key for record in records_of(self._snapshot, keys) if self._test(record)}


class _Outside(_Asked):
    def __init__(self, reader: Reader, part: FileSet) -> None:
        super().__init__(reader)
        self._part = part

    def _among(self, keys: list[int]) -> set[int]:
        return set(keys) - self._part.among(keys)


class _Both(_Asked):
    def __init__(self, reader: Reader, parts: Sequence[FileSet]) -> None:
        super().__init__(reader)
        self.parts = parts

    def _among(self, keys: list[int]) -> set[int]:
        return _in_all(self.parts, keys)

    def __iter__(self) -> Iterator[int]:
        smallest = min(self.parts, key=lambda part: part.cost())
        return _kept(smallest, [part for part in self.parts if part is not smallest])

    def cost(self) -> float:
        return min(part.cost() for part in self.parts)


class _Either(_Asked):
    def __init__(self, reader: Reader, parts: Sequence[FileSet]) -> None:
        super().__init__(reader)
        self._parts: list[FileSet] = list(
            chain(*(part._parts if isinstance(part, _Either) else [part] for part in parts))
        )

    def _among(self, keys: list[int]) -> set[int]:
        return set().union(*(part.among(keys) for part in self._parts))

    def __iter__(self) -> Iterator[int]:
        return (key for key, _ in groupby(merge(*self._parts)))

    def cost(self) -> float:
        return sum(part.cost() for part in self._parts)


def _in_all(parts: Iterable[FileSet], keys: Collection[int]) -> set[int]:
    kept = set(keys)
    for part in parts:
        kept = part.among(kept)
    return kept


def _kept(keys: Iterable[int], tests: Sequence[FileSet]) -> Iterator[int]:
    rest, size = iter(keys), _FIRST_BATCH
    while batch := list(islice(rest, size)):
        yield from sorted(_in_all(tests, batch))
        size = min(size * 8, _LARGEST_BATCH)


def everything(reader: Reader) -> FileSet:
    return _Matching(reader, _EVERY_FILE)


def filter_of(files: FileSet) -> Filter | None:
    """`where`, also for files that are listed."""
    return AllOf((_EVERY_FILE, key_in(files.keys))) if isinstance(files, Listed) else files.where


def _fields_of(where: Filter) -> set[str]:
    if isinstance(where, AllOf | AnyOf | NoneOf):
        return set().union(*map(_fields_of, where.parts))
    return {where.number if isinstance(where, NumberIn | Above) else where.field}


def _implies_words(where: Filter) -> bool:
    if isinstance(where, AllOf | AnyOf):
        return (any if isinstance(where, AllOf) else all)(map(_implies_words, where.parts))
    return not isinstance(where, NoneOf) and _fields_of(where) <= ONLY_ON_WORDS


def having(reader: Reader, where: Filter) -> Owning:
    """The files that have a document which passes the filter. Nothing is asked yet."""
    fields = _fields_of(where)
    if not fields <= ON_WORDS:
        return Owning(reader, where)
    return _Matching(reader, where if _implies_words(where) else AllOf((_EVERY_FILE, where)))


def select(snapshot: Snapshot, where: Filter, domain: FileSet | None = None) -> FileSet:
    """The files of the domain, or of the view, that have a document which passes the filter."""
    if domain is None:
        return having(snapshot.reader, where).settled()
    return domain if where == AllOf(()) else select_each(snapshot, [where], domain)[0].settled()


def select_each(snapshot: Snapshot, filters: Sequence[Filter], domain: FileSet) -> list[FileSet]:
    """For a domain that is listed, this is one question to the engine."""
    sets = [having(snapshot.reader, where) for where in filters]
    if isinstance(domain, Listed):
        return list(map(Listed, snapshot.reader.among([one.document for one in sets], domain.keys)))
    return [domain & (one.settled() if one.where is None else one) for one in sets]


def records_of(snapshot: Snapshot, keys: Iterable[int]) -> Iterator[FileRecord]:
    """In no order. Only some are in memory at a time."""
    rest = iter(keys)
    while batch := list(islice(rest, _RECORDS_AT_ONCE)):
        yield from snapshot.files(key_in(batch))
