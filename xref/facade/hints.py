"""Questions that help to write or narrow a query. They stand apart, since a search need not load them."""

from collections.abc import Sequence

from xref.errors import BadInput
from xref.facade.base import IndexBase, check_paging, question
from xref.facade.search import as_asked, as_paths, budget_for
from xref.model.hints import Facets, Suggestions
from xref.query.tree import Node


class HintQuestions(IndexBase):
    @question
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
        from xref.query.facets import facets

        asked = as_asked(query, literal, within)
        return facets(self._snapshot(), asked, fold_copies, budget_for(seconds, limit=1))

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
        return suggest(self._snapshot(), query, cursor, as_paths(within), limit)
