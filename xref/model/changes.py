"""What a commit, a range or uncommitted work did to functions, types and macros, and what that affects."""

from dataclasses import dataclass, field
from itertools import groupby

from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS
from xref.model.symbols import Listing, Symbol

COMPARED_KINDS = FUNCTION_KINDS | TYPE_KINDS | {"macro"}

RELATION_TITLES = {
    "remaining": "Remaining uses of what was removed",
    "override": "Overrides and subclasses",
    "caller": "Callers",
    "use": "Uses",
    "kernel": "Kernels",
    "python": "Python",
    "test": "Tests",
}
"""The groups of what is affected, in the order in which they are listed."""
_MANY_MOVED = 4


@dataclass(frozen=True, slots=True)
class ChangedSymbol(Symbol):
    """As it is on the new side; if it was removed, as it was on the old."""

    change: str
    """`added`, `removed`, `signature`, `body`, or `moved`: unchanged, but in another file or scope."""
    old_path: str | None = None
    old_line: int | None = None
    old_qualified_name: str | None = None
    old_signature: str | None = None
    """These four describe the old side, where there are two."""

    @property
    def urgency(self) -> int:
        """Lowest for what is likeliest to break other code."""
        return ("removed", "signature", "body", "added", "moved").index(self.change)

    @property
    def origin(self) -> str:
        """The file that it came from, or else its old name. Empty if it stayed."""
        if self.old_path and self.old_path != self.path:
            return self.old_path
        return self.old_qualified_name or "" if self.old_qualified_name != self.qualified_name else ""


@dataclass(frozen=True, slots=True)
class Affected:
    """A place in the indexed tree that depends on a changed symbol."""

    relation: str
    """A key of `RELATION_TITLES`."""
    name: str
    """The qualified name of the function or type there. Empty outside of any."""
    path: str
    line: int
    column: int
    depth: int
    """How many calls lie between the two."""
    confidence: str
    causes: list[str]
    """The qualified names of the changed symbols that it depends on."""

    @property
    def verb(self) -> str:
        """What stands between it and its causes in a sentence."""
        if self.relation == "override":
            return "overrides or extends"
        if self.depth > 1:
            return f"{self.depth} calls above"
        return "calls" if self.relation == "caller" else "uses"


@dataclass(frozen=True, slots=True)
class AffectedGroup:
    relation: str
    total: int
    """How many were found. `affected` lists the nearest and surest of them."""
    total_is_exact: bool
    """False if the search stopped early, so that there may be more."""


@dataclass(frozen=True, slots=True)
class Changes(Listing):
    old_revision: str | None
    """None where the old side is the parent of a first commit."""
    new_revision: str | None
    """None for what is not committed."""
    symbols: list[ChangedSymbol]
    """By file, and in file order."""
    total: int
    other_files: list[str] = field(default_factory=list)
    """Files that changed outside functions, types and macros, in more than layout and comments."""
    affected: list[Affected] = field(default_factory=list)
    groups: list[AffectedGroup] = field(default_factory=list)
    note: str = ""
    """How to read `affected`, where that is not plain."""

    def by_file(self) -> list[tuple[str, list[ChangedSymbol], list[ChangedSymbol]]]:
        """Each file's path, the symbols to list, and apart from them those that only moved, if many did."""
        files = []
        for path, group in groupby(self.symbols, key=lambda symbol: symbol.path):
            symbols = list(group)
            moved = [symbol for symbol in symbols if symbol.change == "moved"]
            if len(moved) < _MANY_MOVED:
                moved = []
            files.append((path, [one for one in symbols if not (moved and one.change == "moved")], moved))
        return files

    def by_relation(self) -> list[tuple[str, str, list[Affected]]]:
        """Each group's title, its count in words, and the places that are listed."""
        return [
            (
                RELATION_TITLES[group.relation],
                f"{'' if group.total_is_exact else 'at least '}{group.total:,}",
                [one for one in self.affected if one.relation == group.relation],
            )
            for group in self.groups
        ]
