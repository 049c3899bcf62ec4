"""Which item of the old side became which of the new.

Surer ways of pairing go first, and each takes only what the earlier ones left.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from rapidfuzz.distance import Indel

from xref.history.symbols.items import Item

# Namesakes in two files, such as two `main`s, are one symbol only if they are this much alike.
_LEAST_LIKENESS_ELSEWHERE = 0.6
_LEAST_LIKENESS_RENAMED = 0.9
_FEWEST_TOKENS_RENAMED = 8
_MOST_COMPARISONS = 10_000
_MOST_TOKENS_COMPARED = 20_000


class Pair(NamedTuple):
    old: Item | None
    new: Item | None

    @property
    def item(self) -> Item:
        item = self.new or self.old
        assert item
        return item

    @property
    def change(self) -> str:
        """Empty if there is none."""
        old, new = self
        if old is None or new is None:
            return "removed" if old else "added"
        if old.head != new.head:
            return "signature"
        if old.body != new.body:
            return "body"
        return "moved" if (old.file.path, old.qualified_name) != (new.file.path, new.qualified_name) else ""


class Pairing:
    """Takes the two versions of each file in turn, and keeps only the items that differ."""

    def __init__(self) -> None:
        self._pairs: list[Pair] = []
        self._old: list[Item] = []
        self._new: list[Item] = []
        self._file_number: dict[Item, int] = {}

    def add_file(self, old: list[Item], new: list[Item]) -> list[Pair]:
        """Gives the pairs that are the same on both sides."""
        same, old, new = _pair(old, new, _exactly)
        self._pairs += (pair for pair in same if pair.change)
        self._file_number |= dict.fromkeys([*old, *new], len(self._file_number))
        self._old += old
        self._new += new
        return [pair for pair in same if not pair.change]

    def pairs(self) -> list[Pair]:
        def in_file(item: Item) -> Hashable:
            return self._file_number[item], _named(item)

        ways: list[tuple[Callable[[Item], Hashable], float | None]] = [
            (lambda item: (in_file(item), item.head), 0),
            (_exactly, None),
            (lambda item: (in_file(item), item.decl.params), 0),
            (lambda item: (_named(item), item.head), _LEAST_LIKENESS_ELSEWHERE),
            (in_file, 0),
            (_named, _LEAST_LIKENESS_ELSEWHERE),
            (lambda item: (item.family, item.decl.name, item.head, item.body), None),
            (
                lambda item: (self._file_number[item], item.family, _without_arguments(item)),
                _LEAST_LIKENESS_ELSEWHERE,
            ),
            (lambda item: (item.family, item.decl.name), _LEAST_LIKENESS_RENAMED),
        ]
        pairs, old, new = list(self._pairs), self._old, self._new
        for key, least_likeness in ways:
            found, old, new = _pair(old, new, key, least_likeness)
            pairs += found
        return [*pairs, *(Pair(item, None) for item in old), *(Pair(None, item) for item in new)]


def renamed_from(item: Item, removed: Iterable[Item]) -> Item | None:
    """The one of these that has another name, and else is nearly the same."""
    if len(item.body) < _FEWEST_TOKENS_RENAMED:
        return None
    scored = [(_likeness(old, item), old) for old in removed if old.family == item.family]
    likeness, best = max(scored, key=lambda each: each[0], default=(0, None))
    return best if likeness >= _LEAST_LIKENESS_RENAMED else None


def _named(item: Item) -> Hashable:
    return item.family, item.qualified_name


def _exactly(item: Item) -> Hashable:
    return _named(item), item.head, item.body


def _without_arguments(item: Item) -> str:
    """The arguments of a specialisation are part of its name, but may change with its signature."""
    return f"{item.decl.container} {item.decl.name}"


def _likeness(old: Item, new: Item) -> float:
    before, after = ((item.head + item.body)[:_MOST_TOKENS_COMPARED] for item in (old, new))
    return Indel.normalized_similarity(before, after)


def _pair(
    old: list[Item], new: list[Item], key: Callable[[Item], Hashable], least_likeness: float | None = None
) -> tuple[list[Pair], list[Item], list[Item]]:
    """Pairs of items with equal keys, the likest first or else in order; and what is left of each side."""
    groups: dict[Hashable, tuple[list[Item], list[Item]]] = {}
    for side, items in enumerate((old, new)):
        for item in items:
            groups.setdefault(key(item), ([], []))[side].append(item)
    pairs, taken = [], set[Item]()
    for olds, news in groups.values():
        candidates = list(zip(olds, news, strict=False))
        if least_likeness is not None and candidates:
            if len(olds) * len(news) <= _MOST_COMPARISONS:
                candidates = [(before, after) for before in olds for after in news]
            likeness = {each: _likeness(*each) for each in candidates}
            candidates = [each for each in candidates if likeness[each] >= least_likeness]
            candidates.sort(key=likeness.__getitem__, reverse=True)
        for before, after in candidates:
            if before not in taken and after not in taken:
                taken |= {before, after}
                pairs.append(Pair(before, after))
    return pairs, [item for item in old if item not in taken], [item for item in new if item not in taken]
