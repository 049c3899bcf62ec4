"""The questions of search. The query language is described in docs/queries.md."""

from xref.errors import BadInput
from xref.facade.base import IndexBase, check_paging, question
from xref.model.search import SearchResult
from xref.query import parser
from xref.query.tree import Node

SORT_ORDERS = ("relevance", "path", "modified")
MAX_CONTEXT = 1000


class SearchQuestions(IndexBase):
    @question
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
        within: str | None = None,
    ) -> SearchResult:
        """The files that match a query, and their matching lines.

        `limit` and `offset` count files, and `lines` the hits shown for each; None means all. `context`
        adds so many lines around each hit, and `whole_function` the function that it lies in. `literal`
        takes the query as one piece of text. `fold_copies` lists files with the same bytes under the first
        of them. `within` is the path of one file or folder.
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
        node = as_tree(query, literal)
        paging, display = Paging(limit, offset, sort, fold_copies), Display(lines, context, whole_function)
        return search(self._snapshot(), node, within, paging, display)


def as_tree(query: str | Node, literal: bool) -> Node:
    if isinstance(query, str):
        return parser.parse(query, literal=literal)
    parser.check_size(query)
    return query
