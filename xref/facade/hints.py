"""Questions that help to write or narrow a query. They stand apart, since a search need not load them."""

from xref.facade.base import IndexBase, check_paging, question
from xref.facade.search import as_tree
from xref.model.hints import Facets, Suggestions
from xref.query.tree import Node


class HintQuestions(IndexBase):
    @question
    def facets(self, query: str | Node, *, literal: bool = False, within: str | None = None) -> Facets:
        """How the files that match spread over languages, and over the folders where their paths part."""
        from xref.query.facets import facets

        node = as_tree(query, literal)
        return facets(self._snapshot(), node, within)

    @question
    def suggest(self, query: str, *, limit: int | None = 10) -> Suggestions:
        """Completions of the query's last term: symbols, paths, filter names and filter values."""
        from xref.query.suggest import suggest

        check_paging(limit, 0)
        return suggest(self._snapshot(), query, limit)
