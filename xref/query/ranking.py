"""The order of files. It comes from the index alone, so only the page that is asked for need be read.

A file's score is the sum of the weights of its signals, less a penalty for where it lies. Equal scores are
ordered by key. Closeness of several terms needs the text, and comes on top: see `closeness`.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from xref.facts import FUNCTION_KINDS, TYPE_KINDS, Decl
from xref.query import tree
from xref.query.finders import fixed_parts
from xref.query.keys import Signal, select
from xref.query.terms import words_of
from xref.store import rank
from xref.store.filters import AllOf, Field
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has, has_prefix

DEFINES_TYPE = 1000
DEFINES_FUNCTION = 900
DEFINES_OTHER = 500  # A macro, variable, field, enumerator or namespace.
DEFINES_IN_OTHER_CASE = 300
DECLARES = 250
FILE_NAME = 80
EXACT_CASE_IN_CODE = 10
DEFINES_LOCAL = 5
PENALTIES = {rank.ORDINARY: 0, rank.PROSE: 20, rank.TEST: 100, rank.VENDORED: 120, rank.GENERATED: 140}

# The declarations of a name are read where they fill no more blocks than this; else the index is trusted.
_FEW_BLOCKS = 24
_MOST_WORDS = 4
_SHORTEST_PREFIX = 3


def by_relevance(snapshot: Snapshot, node: tree.Node, keys: set[int], extra: list[Signal]) -> Iterator[int]:
    if len(keys) < 2:
        return iter(keys)
    return by_signals(keys, [*_signals(snapshot, node, keys), *extra])


def by_signals(keys: set[int], signals: list[Signal]) -> Iterator[int]:
    """Whole sets are split, so that no Python code runs for each file that the page does not reach."""
    groups = {0: keys}
    for weight, having in signals:
        split: dict[int, set[int]] = {}
        for score, group in groups.items():
            raised = group & having
            for new_score, part in ((score + weight, raised), (score, group - raised if raised else group)):
                if part:
                    split[new_score] = split[new_score] | part if new_score in split else part
        groups = split
    ordered: dict[int, list[int]] = {}
    for _, level, score in sorted((cost - s, level, s) for s in groups for level, cost in PENALTIES.items()):
        if score not in ordered:
            ordered[score] = sorted(groups[score])
        first, last = (bisect_left(ordered[score], n, key=rank.penalty) for n in (level, level + 1))
        yield from ordered[score][first:last]


def _signals(snapshot: Snapshot, node: tree.Node, keys: set[int]) -> Iterator[Signal]:
    words: list[str] = []
    for leaf in tree.leaves(node, negated_too=False):
        match leaf:
            case tree.Text(text) | tree.Fuzzy(text) | tree.Symbol("def", text, False) if "*" not in text:
                words += words_of(text)[-2:]
            case tree.Wildcard(text) | tree.Symbol("def", text, False):
                yield from _prefix_signals(snapshot, text, keys)
    for word in list(dict.fromkeys(words))[-_MOST_WORDS:]:
        yield from _definition_signals(snapshot, word, keys)
        yield Signal(FILE_NAME, select(snapshot, has(Field.FILENAME, word), keys))
        yield Signal(EXACT_CASE_IN_CODE, select(snapshot, has(Field.CODE, word), keys))
        yield Signal(DEFINES_LOCAL, select(snapshot, has(Field.LOCAL, word), keys))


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
        exact = select(snapshot, has(Field.MAJOR, word), keys)
        other_cases = has(Field.MAJOR, *{word.lower(), word.capitalize(), word.upper()} - {word})
        other = select(snapshot, other_cases, keys) - exact
        rest = set(blocks) - exact - other
        return [Signal(DEFINES_FUNCTION, exact), Signal(DEFINES_IN_OTHER_CASE, other), Signal(DECLARES, rest)]
    if not blocks:
        return []
    best: dict[int, int] = defaultdict(int)
    folded = word.casefold()
    for found in snapshot.symbols_where(
        AllOf((named, key_in(blocks))), lambda name: name.casefold() == folded
    ):
        best[found.key] = max(best[found.key], _weight_of(found.decl, word))
    return [Signal(weight, {key for key in best if best[key] == weight}) for weight in set(best.values())]


def _weight_of(decl: Decl, word: str) -> int:
    if decl.role != "definition":
        return DECLARES if decl.role == "declaration" and decl.name == word else 0
    if decl.name != word:
        return DEFINES_IN_OTHER_CASE
    if decl.kind in TYPE_KINDS:
        return DEFINES_TYPE
    return DEFINES_FUNCTION if decl.kind in FUNCTION_KINDS else DEFINES_OTHER
