"""Questions that help to write or narrow a query. They stand apart, since a search need not load them."""

from collections.abc import Sequence

from xref.errors import BadInput
from xref.facade.base import check_paging, question, question_about
from xref.facade.search import SearchQuestions, as_asked, as_paths, budget_for, find_uses, projects_searched
from xref.model.hints import Facets, Suggestions
from xref.model.querytree import InHistory, Node, is_about_revisions


class HintQuestions(SearchQuestions):
    @question_about(projects_searched)
    def facets(
        self,
        query: str | Node,
        *,
        literal: bool = False,
        within: str | Sequence[str] | None = None,
        fold_copies: bool = False,
        seconds: int = 0,
    ) -> Facets:
        """How the files that match spread over languages, and over the folders where their paths part.
        The arguments are those of a search."""
        from xref.query.across import facets_of_revisions
        from xref.query.facets import facets

        asked, budget = as_asked(query, literal, within), budget_for(seconds, limit=1)
        if is_about_revisions(asked.node):
            return facets_of_revisions(self._chosen(asked), fold_copies, budget)
        return facets(self._searched(asked.node), asked, fold_copies, budget)

    @question
    def suggest(
        self,
        query: str,
        *,
        limit: int | None = 10,
        cursor: int | None = None,
        within: str | Sequence[str] | None = None,
    ) -> Suggestions:
        """Completions of a term: symbols, paths, filter names and filter values. The term is the last, or
        the one at `cursor`, which counts the characters before it. Each finds something `within`."""
        from xref.query.suggest import suggest

        check_paging(limit, 0)
        if cursor is not None and cursor < 0:
            raise BadInput(f"cursor must be 0 or more, not {cursor}")
        snapshot = self._searched(InHistory("")) if "hist:" in query else self._snapshot()
        return suggest(snapshot, query, cursor, as_paths(within), find_uses, limit)
