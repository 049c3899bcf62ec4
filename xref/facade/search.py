"""The questions of search. The query language is described in docs/queries.md."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from xref.budget import EVERYTHING_SECONDS, Budget
from xref.errors import BadInput
from xref.facade.base import IndexBase, check_paging, projects_holding, question_about
from xref.model.querytree import (
    And,
    FileFilter,
    HitFilter,
    InHistory,
    NameInRole,
    Node,
    Not,
    Or,
    is_about_revisions,
    leaves,
)
from xref.model.search import SearchResult
from xref.query import parser
from xref.query.asked import Asked, SymbolUses
from xref.store.snapshot import Snapshot

if TYPE_CHECKING:
    from xref.query.revisions import ChosenRevisions

SORT_ORDERS = ("relevance", "path", "modified")
MAX_CONTEXT = 1000


def projects_searched(
    snapshot: Snapshot,
    /,
    query: str | Node,
    *,
    literal: bool = False,
    within: str | Sequence[str] | None = None,
    **_: object,
) -> Collection[str]:
    """Those on which the result of a search rests."""
    asked = as_asked(query, literal, within)
    for leaf in leaves(asked.node):
        if isinstance(leaf, NameInRole) or (isinstance(leaf, HitFilter) and leaf.name in ("kind", "scope")):
            return snapshot.meta.projects
    return _may_match(snapshot, asked.node).intersection(projects_holding(snapshot, asked.within))


def _may_match(snapshot: Snapshot, node: Node) -> set[str]:
    """The projects that no `project:` of a query rules out."""
    from xref.query.file_filters import projects_meant

    every = set(snapshot.meta.projects)
    match node:
        case And(parts):
            return every.intersection(*(_may_match(snapshot, part) for part in parts))
        case Or(parts):
            return set[str]().union(*(_may_match(snapshot, part) for part in parts))
        case FileFilter("project"):
            return set(projects_meant(snapshot, node))
        case Not(FileFilter("project") as unwanted):
            return every.difference(projects_meant(snapshot, unwanted))
    return every


class SearchQuestions(IndexBase):
    @question_about(projects_searched)
    def search(
        self,
        query: str | Node,
        *,
        limit: int | None = 25,
        offset: int = 0,
        lines: int | None = 10,
        context: int = 0,
        sort: str = "relevance",
        literal: bool = False,
        whole_function: bool = False,
        fold_copies: bool = False,
        within: str | Sequence[str] | None = None,
        exact_total: bool = False,
        seconds: int = 0,
    ) -> SearchResult:
        """The files that match a query, and their matching lines.

        `limit` and `offset` count files, and `lines` the hits shown for each; None means all. `context`
        adds so many lines around each hit, and `whole_function` the function that it lies in. `literal`
        takes the query as one piece of text. `fold_copies` lists files with the same bytes under the first
        of them. `within` is the path of one file or folder; Python may pass several. `exact_total` spends
        what time is left on counting. `seconds` replaces the time limit.
        """
        from xref.query.search import Paging, search
        from xref.query.snippets import Display

        check_paging(limit, offset)
        if lines is not None and lines < 0:
            raise BadInput(f"lines must be 0 or more, or `all`, not {lines}")
        if not 0 <= context <= MAX_CONTEXT:
            raise BadInput(f"context must be from 0 to {MAX_CONTEXT}, not {context}")
        if sort not in SORT_ORDERS:
            raise BadInput(f"sort must be one of {', '.join(SORT_ORDERS)}, not {sort!r}")
        paging = Paging(limit, offset, sort, fold_copies, exact_total)
        asked, display = as_asked(query, literal, within), Display(lines, context, whole_function)
        budget = budget_for(seconds, limit)
        if not is_about_revisions(asked.node):
            return search(self._searched(asked.node), asked, paging, display, budget)
        from xref.query.across import search_revisions

        return search_revisions(self._chosen(asked), paging, display, budget)

    def _searched(self, node: Node) -> Snapshot:
        """This view. A revision has commit messages only for a query that needs them."""
        snapshot = self._snapshot()
        if snapshot.revision and any(isinstance(leaf, InHistory) for leaf in leaves(node)):
            from xref.history.reached import with_commits

            return with_commits(snapshot, self.root)
        return snapshot

    def _chosen(self, asked: Asked) -> "ChosenRevisions":
        from xref.query.revisions import choose

        return choose(self._snapshot(), asked, lambda name: self.at(name)._searched(asked.node))


def as_asked(query: str | Node, literal: bool, within: str | Sequence[str] | None) -> Asked:
    if not isinstance(query, str):
        parser.check_size(query)
        return Asked(query, find_uses, as_paths(within))
    typed = "" if literal else query.encode(errors="replace").decode().strip()
    return Asked(parser.parse(query, literal=literal), find_uses, as_paths(within), typed)


def find_uses(
    snapshot: Snapshot, qualified_names: Iterable[str], roles: frozenset[str], budget: Budget
) -> Iterable[SymbolUses]:
    """What navigation does for a search. Most searches have no need of it."""
    from xref.navigate.searched import spelled_uses

    return spelled_uses(snapshot, qualified_names, roles, budget)


def as_paths(within: str | Sequence[str] | None) -> tuple[str, ...]:
    paths = tuple(path.strip("/") for path in ([within] if isinstance(within, str) else within or ()))
    return paths if all(paths) else ()


def budget_for(seconds: int, limit: int | None) -> Budget:
    if not 0 <= seconds <= EVERYTHING_SECONDS:
        raise BadInput(f"seconds must be at most {EVERYTHING_SECONDS:g}, not {seconds}")
    return Budget(seconds) if seconds else Budget.for_limit(limit)
