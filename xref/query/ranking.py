"""The order of files. It comes from the index alone, so only the page that is asked for need be read.

A file's score is the sum of the weights of its signals, less a penalty for where it lies. Equal scores are
ordered by whether the word is in code as typed, then by key.
Closeness of several terms needs the text, and comes on top: see `closeness`.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heapify, heappop
from itertools import islice

from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl
from xref.navigate import exposure
from xref.navigate.usage import Usage
from xref.query import tree
from xref.query.finders import fixed_parts
from xref.query.keys import Signal, all_of, select
from xref.query.terms import words_of
from xref.store import rank
from xref.store.filters import AllOf, Field, Filter
from xref.store.links import is_mostly_linked
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has, has_prefix

MOST_USED = (
    800,
    300,
    270,
    240,
    210,
    180,
    150,
    120,
    90,
    60,
    30,
)  # For the definitions, in the order of their uses.
DEFINES_TYPE = 1000
DEFINES_FUNCTION = 900  # Or a macro with parameters.
DEFINES_OTHER = 500  # A plain macro, variable, field, enumerator or namespace.
DEFINES_IN_OTHER_CASE = 300
DECLARES = 250
COVERS_MESSAGE = 200  # For the best fit of a `msg:`. A test that quotes the line does not outdo its source.
FILE_NAME = 80
NAMES_OWNER = 50  # For `call:Ring::push`, the file also says `Ring`.
DEFINES_LOCAL = 5
EXPOSURES = {exposure.PUBLIC: 10, exposure.ORDINARY: 0, exposure.PRIVATE: -10}
PENALTIES = {rank.ORDINARY: 0, rank.PROSE: 20, rank.TEST: 100, rank.VENDORED: 120, rank.GENERATED: 140}

# The declarations of a name are read where they fill no more blocks than this; else the index is trusted.
_FEW_BLOCKS, _FEW_BLOCKS_IF_LINKED = 16, 100
_MANY_FILES = 4000
_CODE_WINDOW, _CODE_WINDOWS = 40, 8
_MOST_WORDS = 4
_SHORTEST_PREFIX = 3


def by_relevance(snapshot: Snapshot, node: tree.Node, keys: set[int], extra: list[Signal]) -> Iterator[int]:
    if len(keys) < 2:
        yield from keys
        return
    words, patterns = _subjects(node)
    signals = [*extra, *(signal for each in patterns for signal in _prefix_signals(snapshot, each, keys))]
    for word in words:
        signals += _definition_signals(snapshot, word, keys)
        signals.append(Signal(FILE_NAME, select(snapshot, has(Field.FILENAME, word), keys)))
        signals.append(Signal(DEFINES_LOCAL, select(snapshot, has(Field.LOCAL, word), keys)))
    in_code = _InCode(snapshot, words, keys)
    for equals in tiers(keys, signals):
        yield from in_code.first(equals) if words else equals


def _subjects(node: tree.Node) -> tuple[list[str], list[str]]:
    """The words and the wildcard patterns whose definitions count."""
    words: list[str] = []
    patterns: list[str] = []
    for leaf in tree.leaves(node, negated_too=False):
        match leaf:
            case tree.Wildcard(text) | tree.Symbol("def", text, False) if "*" in text or "?" in text:
                patterns.append(text)
            case tree.Text(text) | tree.Fuzzy(text) | tree.Symbol("def", text, False):
                words += words_of(text)[-2:]
    return list(dict.fromkeys(words))[-_MOST_WORDS:], patterns[-_MOST_WORDS:]


def tiers(keys: set[int], signals: list[Signal]) -> Iterator[Iterator[int]]:
    """The files of each score, best first, by key. Use up each tier before taking the next.

    Whole sets are split and heaps popped, so no Python code runs for a file that the page does not reach.
    """
    groups = {0: keys}
    for weight, having in signals:
        split: dict[int, set[int]] = {}
        for score, group in groups.items():
            raised = group & having
            for new_score, part in ((score + weight, raised), (score, group - raised if raised else group)):
                if part:
                    split[new_score] = split[new_score] | part if new_score in split else part
        groups = split
    heaps: dict[int, list[int]] = {}
    for _, level, score in sorted((cost - s, level, s) for s in groups for level, cost in PENALTIES.items()):
        if score not in heaps:
            heapify(heaps.setdefault(score, list(groups[score])))
        if heaps[score] and rank.penalty(heaps[score][0]) == level:
            yield _pop_level(heaps[score], level)


def _pop_level(heap: list[int], level: int) -> Iterator[int]:
    while heap and rank.penalty(heap[0]) == level:
        yield heappop(heap)


class _InCode:
    """Orders equals: first those that hold the words in code, in the case typed. For a common word that is
    most of the tree, so the index is asked about only a page's worth of files at first."""

    def __init__(self, snapshot: Snapshot, words: list[str], keys: set[int]) -> None:
        self._snapshot, self._keys = snapshot, keys
        self._where = all_of(has(Field.CODE, word) for word in words)
        self._windows_left = _CODE_WINDOWS if len(keys) > _MANY_FILES else 0
        self._all: set[int] | None = None

    def first(self, equals: Iterator[int]) -> Iterator[int]:
        others: list[int] = []
        while window := list(islice(equals, _CODE_WINDOW)):
            having = self._having(window) if others or len(window) > 1 else set(window)
            yield from (key for key in window if key in having)
            others += (key for key in window if key not in having)
        yield from others

    def _having(self, window: list[int]) -> set[int]:
        if self._windows_left:
            self._windows_left -= 1
            return select(self._snapshot, self._where, set(window))
        if self._all is None:
            self._all = select(self._snapshot, self._where, self._keys)
        return self._all


def _prefix_signals(snapshot: Snapshot, pattern: str, keys: set[int]) -> Iterator[Signal]:
    """A wildcard may also match from the start of a word, and the index knows which names start so."""
    parts = fixed_parts(pattern)
    if len(parts) == 1 and len(parts[0]) >= _SHORTEST_PREFIX:
        defining = has_prefix(Field.MAJOR, parts[0]) if pattern.endswith("*") else has(Field.MAJOR, parts[0])
        yield Signal(DEFINES_FUNCTION, select(snapshot, defining, keys))
        yield Signal(FILE_NAME, select(snapshot, has(Field.FILENAME, parts[0]), keys))


def _definition_signals(snapshot: Snapshot, word: str, keys: set[int]) -> list[Signal]:
    named = has(Field.NAME, word)
    blocks = [key for key in snapshot.reader.numbers(named) if key in keys]
    if len(blocks) > _FEW_BLOCKS:
        major = has(Field.MAJOR, word)
        exact = select(snapshot, major, keys)
        other_cases = has(Field.MAJOR, *{word.lower(), word.capitalize(), word.upper()} - {word})
        other = select(snapshot, other_cases, keys) - exact
        rest = set(blocks) - exact - other
        most = _FEW_BLOCKS_IF_LINKED if is_mostly_linked(snapshot) else _FEW_BLOCKS
        are_few = 1 < len(exact) <= most and snapshot.reader.count(major) <= 2 * most
        defining = _weighed(snapshot, word, major, exact) if are_few else [Signal(DEFINES_FUNCTION, exact)]
        return [*defining, Signal(DEFINES_IN_OTHER_CASE, other), Signal(DECLARES, rest)]
    if len(set(blocks)) < 2:
        return [Signal(DEFINES_OTHER, set(blocks))]
    return _weighed(snapshot, word, named, set(blocks))


def _weighed(snapshot: Snapshot, word: str, blocks: Filter, keys: set[int]) -> list[Signal]:
    """Reads the declarations, and gives each file the weight of its best."""
    folded = word.casefold()
    namesakes = snapshot.symbols_where(AllOf((blocks, key_in(keys))), lambda name: name.casefold() == folded)
    exposure_of = exposure.exposure_among(snapshot, namesakes)
    defined = [found for found in namesakes if found.decl.role == "definition" and found.decl.name == word]
    usage = Usage(snapshot, defined if len(defined) > 1 else ())
    most_used = sorted(set(map(usage.weight, defined)) - {0}, reverse=True)
    for_use = dict(zip(most_used, MOST_USED, strict=False))
    best: dict[int, int] = defaultdict(int)
    for found in namesakes:
        bonus = EXPOSURES[exposure_of(found)] if found.decl.role == "definition" else 0
        bonus += for_use.get(usage.weight(found), 0) if found.decl.role == "definition" else 0
        best[found.key] = max(best[found.key], _weight_of(found.decl, word) + bonus)
    return [Signal(weight, {key for key in best if best[key] == weight}) for weight in set(best.values())]


def _weight_of(decl: Decl, word: str) -> int:
    if decl.role != "definition":
        return DECLARES if decl.role == "declaration" and decl.name == word else 0
    if decl.name != word:
        return DEFINES_IN_OTHER_CASE
    if decl.kind in TYPE_KINDS:
        return DEFINES_TYPE
    is_called = decl.kind in FUNCTION_KINDS or (decl.kind == "macro" and decl.params is not None)
    return DEFINES_FUNCTION if is_called else DEFINES_OTHER
