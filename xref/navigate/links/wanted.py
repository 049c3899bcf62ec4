"""Which links a question wants. The same test serves for a file's links and for the index's tallies."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from xref.declarations.marks import marks_of
from xref.model.facts import Located
from xref.model.links import Meaning, Way
from xref.store.links import Tally

SPELLED_WAYS = frozenset({Way.SPELLED, Way.QUALIFIED})


class LinkClause(NamedTuple):
    """The links of one name that bear one of some marks."""

    name: str
    marks: frozenset[str]
    roles: frozenset[str]
    ways: frozenset[Way] = SPELLED_WAYS
    is_sure: bool = False
    """A link that is sure of such a mark is sure to be wanted."""
    families: frozenset[str] = frozenset()
    """Where to look in files that are not linked, besides those that declare or store the name."""
    family: str = ""
    """The symbol's own, whose files come first."""
    owner: str = ""
    """Most of these links are in files that spell this word too."""
    declarations: Sequence[Located] = ()
    """The symbol's own, most of which have no link."""
    by_position: bool = False
    """It is a field, which a braced list may fill without spelling its name."""


class Count(NamedTuple):
    """The wanted links of the linked files."""

    uses: Counter[tuple[str, bool]]
    """By role, and by whether they are sure."""
    tallies: list[Tally]
    """Each file that has any has one of these."""


class Wanted:
    def __init__(self, clauses: Iterable[LinkClause], confidence: bool | None = None) -> None:
        """With `confidence`, only the links that are sure, or only those that are not."""
        self.clauses = [clause for clause in clauses if clause.roles and clause.marks]
        self.confidence = confidence
        self._by_mark: dict[str, list[LinkClause]] = {}
        for clause in self.clauses:
            for mark in clause.marks:
                self._by_mark.setdefault(mark, []).append(clause)
        self.names = list(dict.fromkeys(clause.name for clause in self.clauses))
        self._verdicts: dict[tuple[str, str, Way, Meaning, str], bool | None] = {}

    @property
    def marks(self) -> Collection[str]:
        return self._by_mark.keys()

    def judge(self, name: str, role: str, way: Way, meaning: Meaning, family: str) -> bool | None:
        """True if a link is sure to be wanted, False if it may be, None if it is not."""
        key = name, role, way, meaning, family
        if key not in self._verdicts:
            verdicts = {self._verdict(*mark, role, way) for mark in marks_of(name, meaning, family)}
            self._verdicts[key] = _best(verdicts)
        return self._verdicts[key]

    def admits(self, verdict: bool | None) -> bool:
        return verdict is not None and self.confidence in (None, verdict)

    def count(self, tallies: Iterable[Tally]) -> Count:
        groups: dict[tuple[str, str, Way, int], list[Tally]] = {}
        for tally in tallies:
            if tally.mark in self._by_mark:
                groups.setdefault((tally.group, tally.role, tally.way, tally.uses), []).append(tally)
        count = Count(Counter(), [])
        for alike in groups.values():
            verdict = _best({self._verdict(one.mark, one.is_sure, one.role, one.way) for one in alike})
            if self.admits(verdict):
                first = alike[0]
                count.uses[first.role, bool(verdict)] += first.uses * first.files
                count.tallies.append(first)
        return count

    def _verdict(self, mark: str, is_sure: bool, role: str, way: Way) -> bool | None:
        fitting = (one for one in self._by_mark.get(mark, ()) if role in one.roles and way in one.ways)
        return _best({is_sure and clause.is_sure for clause in fitting})


def _best(verdicts: Collection[bool | None]) -> bool | None:
    return True if True in verdicts else False if False in verdicts else None
