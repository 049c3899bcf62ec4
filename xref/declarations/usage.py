"""How much the tree uses each declaration, by which namesakes are ranked."""

from collections import Counter
from collections.abc import Collection

from xref.declarations.marks import id_of, prefix_of, prefixes_covering
from xref.model.facts import LOCAL_KINDS, SYMBOL_ROLES, Located
from xref.model.links import ROLES
from xref.store import links
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import term

_UNCOUNTED_KINDS = LOCAL_KINDS | {"label"}
_COUNTED_ROLES = frozenset(ROLES) - SYMBOL_ROLES


class Usage:
    def __init__(self, snapshot: Snapshot, found: Collection[Located], are_current: bool = True) -> None:
        self._sure: Counter[str] = Counter()
        self._possible: Counter[str] = Counter()
        linked, files = links.progress(snapshot)
        self._is_whole = linked == files and are_current
        marks = set(map(_mark_of, found)) if links.is_mostly_linked(snapshot) else set()
        for tally in links.tallies(snapshot, prefixes_covering(marks)):
            if tally.role in _COUNTED_ROLES:
                (self._sure if tally.is_sure else self._possible)[tally.mark] += tally.uses * tally.files

    def shown(self, located: Located) -> int | None:
        """The uses that are sure to mean it. None while some file is not linked."""
        has_links = (
            located.decl.is_symbol and located.decl.end > 0 and located.decl.kind not in _UNCOUNTED_KINDS
        )
        return self._sure[_mark_of(located)] if self._is_whole and has_links else None

    def weight(self, located: Located) -> float:
        """Possible uses only break ties. It is 0 for all where the index cannot tell."""
        if not (self._sure or self._possible):
            return 0
        mark = _mark_of(located)
        return self._sure[mark] + self._possible[mark] / (self._possible[mark] + 1)


def most_spelled(snapshot: Snapshot, prefix: str, limit: int) -> list[str]:
    """Folded words that start so, those in the most files first. To choose among thousands of names, that is
    as telling as their uses and far cheaper."""
    return snapshot.terms(Field.WORD, term(Field.WORD, prefix), limit)


def _mark_of(located: Located) -> str:
    return prefix_of(located.decl.name) + id_of(located)
