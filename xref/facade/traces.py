"""The question about pasted output. docs/traces.md describes what is read."""

import functools
from collections.abc import Callable

from xref.budget import Budget
from xref.errors import BadInput, NotFound
from xref.facade.base import check_paging, question
from xref.facade.history import HistoryQuestions
from xref.facade.pasted import pasted_lines
from xref.model.traces import Trace

MAX_CONTEXT = 20


class TraceQuestions(HistoryQuestions):
    @question
    def trace(
        self,
        text: str,
        *,
        rev: str | None = None,
        context: int = 2,
        limit: int | None = 1000,
        offset: int = 0,
    ) -> Trace:
        """Where the frames, diagnostics, symbols and messages of pasted output point in the tree.

        `text` is one line or a whole log, of at most 2 MB. `rev` reads it at a git revision, which need not
        be indexed. `context` is how many lines of code to give on each side of a place.
        `limit` and `offset` count frames.
        """
        from xref.trace.revisions import SourcesAtRevision
        from xref.trace.sources import Sources
        from xref.trace.tracer import Tracer

        check_paging(limit, offset)
        if not 0 <= context <= MAX_CONTEXT:
            raise BadInput(f"context must be from 0 to {MAX_CONTEXT}, not {context}")
        if rev and self.has_revision(rev):
            return self.at(rev).trace(text, context=context, limit=limit, offset=offset)
        lines, snapshot, budget = pasted_lines(text), self._snapshot(), Budget.for_limit(limit)
        sources = SourcesAtRevision(snapshot, self._reader_of(rev), budget) if rev else Sources(snapshot)
        tracer = Tracer(sources, self.root.name, budget, lines)
        entries, end = tracer.entries(), None if limit is None else offset + limit
        frames = [tracer.frame(entry, context) for entry in entries[offset:end]]
        trace = Trace(frames, rev or self._view.revision or None, more=end is not None and end < len(entries))
        return trace.with_caveat(budget.caveat and f"not every line was looked up, because {budget.caveat}")

    def _reader_of(self, revision: str) -> Callable[[str], bytes | None]:
        """A revision that no repository has is an error, and not a tree without files."""
        tree, failure = (
            self._versioned_tree(),
            NotFound("the tree is not in a git repository, so it has no revisions"),
        )
        for folder in tree.repositories():
            try:
                tree.place(folder).repository.resolve(revision)
            except NotFound as error:
                failure = error
            else:
                return functools.partial(self.revision_text, revision=revision)
        raise failure
