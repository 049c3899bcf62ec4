"""Files by the sum of their signals, worked out no further than a reader goes."""

from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import count

from xref.query.keys import Signal
from xref.store import rank
from xref.store.filesets import NO_FILES, FileSet, Listed

PENALTIES = {rank.ORDINARY: 0, rank.PROSE: 20, rank.TEST: 100, rank.VENDORED: 120, rank.GENERATED: 140}

# With more signals than this to go, many groups will be empty, and finding that out early pays.
_FEW_SIGNALS = 3

_Place = tuple[int, int, int, int]


def by_score(files: FileSet, signals: Sequence[Signal], preferred: FileSet = NO_FILES) -> Iterator[int]:
    """By score less penalty; of equals, the preferred first; then by key."""
    # Weights are doubled, so that the lowest bit can say whether a file is preferred.
    signals = [*(Signal(2 * weight, some) for weight, some in signals), Signal(1, preferred)]
    queue = _Queue()
    if isinstance(files, Listed):
        queue.add_listed(0, files.keys, signals)
        return queue.keys()
    known = files.among(set().union(*(some.keys for _, some in signals if isinstance(some, Listed))))
    queue.add_listed(0, known, signals)
    large = sorted((one for one in signals if not isinstance(one.files, Listed)), key=lambda one: -one.weight)
    queue.add(0, files, large, known)
    return queue.keys()


def _groups(score: int, keys: set[int], signals: Sequence[Signal]) -> dict[int, set[int]]:
    """Whole sets are split, so no Python code runs for a file that the page does not reach."""
    groups = {score: keys} if keys else {}
    for weight, files in signals:
        if not (having := files.among(keys)):
            continue
        split: dict[int, set[int]] = {}
        for old, group in groups.items():
            raised = group & having
            for new, part in ((old + weight, raised), (old, group - raised if raised else group)):
                if part:
                    split[new] = split[new] | part if new in split else part
        groups = split
    return groups


def _ascending(keys: set[int]) -> Iterator[int]:
    heapify(heap := list(keys))
    while heap:
        yield heappop(heap)


class _Queue:
    """A group waits under the best place that any of its files could have, until nothing better is left."""

    def __init__(self) -> None:
        self._heap: list[tuple[_Place, int, Iterator[_Place]]] = []
        self._numbers = count()

    def add_listed(self, score: int, keys: set[int], signals: Sequence[Signal]) -> None:
        for total, group in _groups(score, keys, signals).items():
            self._wait(total, self._places(total, _ascending(group)))

    def add(self, score: int, files: FileSet, signals: Sequence[Signal], taken: set[int]) -> None:
        """`signals` are still to be applied, and the files that are `taken` are in other groups."""
        self._wait(score + sum(one.weight for one in signals), self._split(score, files, signals, taken))

    def keys(self) -> Iterator[int]:
        while self._heap:
            place, number, rest = heappop(self._heap)
            if place[-1] >= 0:
                yield place[-1]
            if following := next(rest, None):
                heappush(self._heap, (following, number, rest))

    def _wait(self, best: int, places: Iterator[_Place]) -> None:
        heappush(self._heap, ((-(best // 2), 0, -(best % 2), -1), next(self._numbers), places))

    def _split(
        self, score: int, files: FileSet, signals: Sequence[Signal], taken: set[int]
    ) -> Iterator[_Place]:
        files = files.settled() if len(signals) > _FEW_SIGNALS else files
        if isinstance(files, Listed):
            self.add_listed(score, files.keys - taken, signals)
        elif signals:
            (weight, having), rest = signals[0], signals[1:]
            self.add(score + weight, files & having, rest, taken)
            self.add(score, files - having, rest, taken)
        else:
            yield from self._places(score, (key for key in files if key not in taken))

    @staticmethod
    def _places(score: int, ascending: Iterator[int]) -> Iterator[_Place]:
        for key in ascending:
            level = rank.penalty(key)
            yield PENALTIES[level] - score // 2, level, -(score % 2), key


def reaching(files: FileSet, signals: Sequence[Signal], least: float) -> Iterator[int]:
    """The files whose signals add up to so much, in no order."""
    if least <= 0:
        yield from files
    elif sum(one.weight for one in signals) >= least:
        if isinstance(files := files.settled(), Listed):
            groups = _groups(0, files.keys, signals)
            yield from (key for score, group in groups.items() if score >= least for key in group)
        else:
            (weight, having), rest = signals[0], signals[1:]
            yield from reaching(files & having, rest, least - weight)
            yield from reaching(files - having, rest, least)
