"""What a search is given: the query, and who can tell which symbol a name in the text means."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from xref.budget import Budget
from xref.model.querytree import Node
from xref.store.filesets import FileSet
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot


class SymbolUses(Protocol):
    """The places that spell the name of one symbol, and may mean it."""

    @property
    def files(self) -> tuple[FileSet, FileSet]:
        """Those that are known to have some, and those that have to be read to tell."""

    def offsets_in(self, record: FileRecord, budget: Budget) -> Iterable[int]: ...


class UseLookup(Protocol):
    """The text cannot tell whose `size` is used, so `call:Ring::size` needs more than this package knows."""

    def __call__(
        self, snapshot: Snapshot, qualified_names: Iterable[str], roles: frozenset[str], budget: Budget
    ) -> Iterable[SymbolUses]:
        """One for each name that the tree declares."""


class Asked(Struct, frozen=True):
    node: Node
    find_uses: UseLookup
    within: tuple[str, ...] = ()
    """The files and folders to search. None at all stands for the whole tree."""
    typed: str = ""
    """The text that the node was parsed from, unless that was to be taken literally."""

    def with_node(self, node: Node, typed: str = "") -> "Asked":
        return Asked(node, self.find_uses, self.within, typed)
