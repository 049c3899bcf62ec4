"""Runs one search: narrow, rank, then read files in that order until the page is full."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from xref.budget import Budget, listener
from xref.model import querytree as tree
from xref.model.search import FileHits, SearchResult
from xref.query import offers
from xref.query.alternatives import alternatives
from xref.query.asked import Asked
from xref.query.closeness import Closeness
from xref.query.counts import matching_files
from xref.query.haystack import OutOfTime
from xref.query.plan import Match, Plan
from xref.query.ranking import Ranking
from xref.query.readings import planned
from xref.query.snippets import Display, file_hits
from xref.store import sorting
from xref.store.attributes import content_number
from xref.store.copies import count_copies, repeated_contents
from xref.store.filesets import FileSet, Listed
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has

MOST_LINES = 1_000_000
"""Unless it is streamed, an answer ends with the file that brings it to so many lines, to bound memory."""
COMMITS_ON_A_PAGE = 100


class Paging(NamedTuple):
    limit: int | None
    offset: int
    sort: str
    fold_copies: bool
    exact_total: bool


def search(
    snapshot: Snapshot, asked: Asked, paging: Paging, display: Display, budget: Budget
) -> SearchResult:
    plan = planned(snapshot, asked, budget, wants_all=paging.limit is None)
    files: list[FileHits] = []
    page = _Page(plan, paging, display)
    with suppress(OutOfTime):
        page.fill(listener().take or files.append, math.inf if listener().take else MOST_LINES)
    caveat = plan.caveat  # Before the total is counted, which may run out of time at no loss of matches.
    commits = plan.commits.matching()
    out_of_time = budget.ran_out or plan.look_ahead.ran_out
    total, copies, is_exact = _total(plan, paging, out_of_time)
    result = SearchResult(
        total_files=total,
        total_copies=copies,
        total_is_exact=is_exact,
        out_of_time=out_of_time,
        read_as=tree.to_text(plan.node),
        named_files=offers.named_files(plan),
        commits=commits if paging.limit is None else commits[:COMMITS_ON_A_PAGE],
        total_commits=len(commits),
        files=files,
        more=page.more,
        places=offers.places(plan),
        alternatives=[] if paging.offset or caveat or page.is_cut else alternatives(plan, asked, total),
    )
    if page.is_cut:
        result = result.with_caveat(f"an answer holds at most {MOST_LINES:,} lines")
    return result.with_caveat(caveat)


class _Page:
    def __init__(self, plan: Plan, paging: Paging, display: Display) -> None:
        self._plan, self._paging, self._display = plan, paging, display
        self._closeness = Closeness(plan)
        self._folded: set[int] = set()
        self.more = False
        self.is_cut = False

    def fill(self, take: Callable[[FileHits], None], most_lines: float) -> None:
        limit, files, lines = self._paging.limit, 0, 0
        matches, to_skip = self._matches()
        for match in matches:
            if match.file.record.key in self._folded:
                continue
            if files == limit or lines >= most_lines:
                self.more, self.is_cut = True, files != limit
                return
            copies = self._fold_copies(match) if self._paging.fold_copies else []
            if to_skip:
                to_skip -= 1
                continue
            grades = self._closeness.grades(match)
            found = file_hits(self._plan.snapshot, match, grades, self._display, copies)
            take(found)
            files, lines = files + 1, lines + len(found.hits) + len(found.context)

    def _matches(self) -> tuple[Iterator[Match], int]:
        """The matches in order, and how many of them still lie before the page."""
        plan, (limit, offset, sort, fold_copies, _) = self._plan, self._paging
        candidates = plan.root.candidates
        batch = sys.maxsize if limit is None else limit + 1
        if sort == "relevance":
            own = [signal for term in plan.terms.values() for signal in term.signals()]
            ranking = Ranking(plan.snapshot, plan.node, candidates.possible, own)
            if self._closeness.matters:
                return self._closeness.closest_first(ranking, batch), offset
            keys = ranking.of(candidates.possible)
        else:
            in_order = sorting.newest_first if sort == "modified" else sorting.by_path
            keys = in_order(plan.snapshot, candidates.possible)
        if candidates.is_exact and not fold_copies:
            total = candidates.possible.count()
            end = total if limit is None else min(offset + limit, total)
            self.more = end < total
            keys, offset = islice(keys, min(offset, total), end), 0
        return (match for _, match in plan.read(keys, batch) if match), offset

    @cached_property
    def _repeated(self) -> set[int] | None:
        """The contents that several candidates may have, where asking once is cheaper than for each."""
        files = self._plan.root.candidates.possible
        return set(repeated_contents(self._plan.snapshot, files)) if isinstance(files, Listed) else None

    def _fold_copies(self, match: Match) -> list[str]:
        """The other matching files with the same bytes, which from now on are passed over."""
        plan, record = self._plan, match.file.record
        if not record.text_size or (
            self._repeated is not None and content_number(record) not in self._repeated
        ):
            return []
        same = set(plan.snapshot.keys(has(Field.SHA256, record.sha256))) - {record.key}
        others = sorted(plan.root.candidates.possible.among(same))
        copies = [copy.file.record for _, copy in plan.read(others) if copy]
        self._folded.update(copy.key for copy in copies)
        return [copy.path for copy in copies]


def _total(plan: Plan, paging: Paging, out_of_time: bool) -> tuple[int, int, bool]:
    """How many results there are, how many copies are folded into them, and whether that is exact."""

    def results_among(files: FileSet) -> int:
        return files.count() - (count_copies(plan.snapshot, files) if paging.fold_copies else 0)

    files, is_exact = matching_files(plan, at_any_cost=paging.exact_total)
    total = results_among(files)
    if is_exact:
        return total, files.count() - total, True
    if paging.limit is None or paging.exact_total or out_of_time:
        return total, 0, False
    # Only what every page knows, so that the bound stays the same while paging.
    return max(results_among(plan.root.candidates.certain), min(total, paging.limit + 1)), 0, False
