"""The order of files. It comes from the index alone, so only the page that is asked for need be read.

A file's score is the sum of the weights of its signals, less a penalty for where it lies. Equal scores are
ordered by whether the word is in code as typed, then by key.
Closeness of several terms needs the text, and comes on top: see `closeness`.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from xref.declarations import exposure
from xref.declarations.usage import Usage
from xref.model import querytree as tree
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl
from xref.query.finders import fixed_parts
from xref.query.keys import Signal, all_of
from xref.query.scores import by_score
from xref.query.terms import words_of
from xref.store.filesets import NO_FILES, FileSet, Listed, select_each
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

# The declarations of a name are read where they fill no more blocks than this; else the index is trusted.
_FEW_BLOCKS, _FEW_BLOCKS_IF_LINKED = 16, 100
_MOST_WORDS = 4
_SHORTEST_PREFIX = 3


class Ranking:
    def __init__(self, snapshot: Snapshot, node: tree.Node, files: FileSet, extra: list[Signal]) -> None:
        self._snapshot, self._node, self._files, self._extra = snapshot, node, files, extra

    def of(self, some: FileSet) -> Iterator[int]:
        """The files, or a part of them, best first."""
        some = some.settled()
        yield from some if isinstance(some, Listed) and some.at_most(1) else by_score(some, *self._signals)

    @cached_property
    def _signals(self) -> tuple[list[Signal], FileSet]:
        """With the files that hold the words in code, in the case typed. The engine is asked once for all."""
        snapshot, (words, patterns) = self._snapshot, _subjects(self._node)
        plain = [each for pattern in patterns for each in _prefix_filters(pattern)]
        plain += [(FILE_NAME, has(Field.FILENAME, word)) for word in words]
        plain += [(DEFINES_LOCAL, has(Field.LOCAL, word)) for word in words]
        filters = [where for _, where in plain] + [where for word in words for where in _declaring(word)]
        in_code = [all_of(has(Field.CODE, word) for word in words)] if words else []
        found = iter(select_each(snapshot, [*filters, *in_code], self._files.settled()))
        signals = [*self._extra, *(Signal(weight, next(found)) for weight, _ in plain)]
        for word in words:
            signals += _definition_signals(snapshot, word, *islice(found, 3))
        return signals, next(found, NO_FILES)


def _subjects(node: tree.Node) -> tuple[list[str], list[str]]:
    """The words and the wildcard patterns whose definitions count."""
    words: list[str] = []
    patterns: list[str] = []
    for leaf in tree.leaves(node, negated_too=False):
        match leaf:
            case tree.Wildcard(text) | tree.NameInRole("def", text, False) if "*" in text or "?" in text:
                patterns.append(text)
            case tree.Text(text) | tree.Fuzzy(text) | tree.NameInRole("def", text, False):
                words += words_of(text)[-2:]
    return list(dict.fromkeys(words))[-_MOST_WORDS:], patterns[-_MOST_WORDS:]


def _prefix_filters(pattern: str) -> Iterator[tuple[int, Filter]]:
    """A wildcard may also match from the start of a word, and the index knows which names start so."""
    parts = fixed_parts(pattern)
    if len(parts) == 1 and len(parts[0]) >= _SHORTEST_PREFIX:
        yield DEFINES_FUNCTION, (has_prefix if pattern.endswith("*") else has)(Field.MAJOR, parts[0])
        yield FILE_NAME, has(Field.FILENAME, parts[0])


def _declaring(word: str) -> tuple[Filter, Filter, Filter]:
    """The blocks that name the word, that define it as a type or function, and that do so in another case."""
    other_cases = {word.lower(), word.capitalize(), word.upper()} - {word}
    return has(Field.NAME, word), has(Field.MAJOR, word), has(Field.MAJOR, *other_cases)


def _definition_signals(
    snapshot: Snapshot, word: str, naming: FileSet, exact: FileSet, in_other_case: FileSet
) -> list[Signal]:
    named, major, _ = _declaring(word)
    if naming.at_most(_FEW_BLOCKS):
        keys = set(naming)
        if not keys:
            return []
        if snapshot.count(AllOf((named, key_in(keys)))) <= _FEW_BLOCKS:
            return (
                _weighed(snapshot, word, named, keys)
                if len(keys) > 1
                else [Signal(DEFINES_OTHER, Listed(keys))]
            )
    most = _FEW_BLOCKS_IF_LINKED if is_mostly_linked(snapshot) else _FEW_BLOCKS
    are_few = not exact.at_most(1) and exact.at_most(most) and snapshot.count(major) <= 2 * most
    defining = _weighed(snapshot, word, major, set(exact)) if are_few else [Signal(DEFINES_FUNCTION, exact)]
    other = in_other_case - exact
    return [*defining, Signal(DEFINES_IN_OTHER_CASE, other), Signal(DECLARES, naming - exact - other)]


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
    return [
        Signal(weight, Listed(key for key in best if best[key] == weight)) for weight in set(best.values())
    ]


def _weight_of(decl: Decl, word: str) -> int:
    if decl.role != "definition":
        return DECLARES if decl.role == "declaration" and decl.name == word else 0
    if decl.name != word:
        return DEFINES_IN_OTHER_CASE
    if decl.kind in TYPE_KINDS:
        return DEFINES_TYPE
    is_called = decl.kind in FUNCTION_KINDS or (decl.kind == "macro" and decl.params is not None)
    return DEFINES_FUNCTION if is_called else DEFINES_OTHER
