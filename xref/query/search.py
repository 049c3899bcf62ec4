"""Runs one search: narrow, rank, then read files in that order until the page is full."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from xref.budget import Budget, listener
from xref.model.search import FileHits, SearchResult
from xref.query import offers, ranking, tree
from xref.query.alternatives import alternatives
from xref.query.closeness import Closeness
from xref.query.haystack import OutOfTime
from xref.query.keys import records_of
from xref.query.plan import Match, Plan
from xref.query.snippets import Display, file_hits
from xref.query.terms import is_word
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has

MOST_LINES = 1_000_000
"""Unless it is streamed, an answer ends with the file that brings it to so many lines, to bound memory."""
_COMMITS_ON_A_PAGE = 100

# With no more files than this left in doubt after the page, they are read too, for an exact total.
_FEW_IN_DOUBT = 16
_MOST_IN_DOUBT_FOR_WORDS = 3000  # Only `case:yes` leaves a word in doubt.
_MOST_IN_DOUBT_FOR_FILTERS = 300  # Whoever asks `kind:kernel` alone wants to know how many.


class Paging(NamedTuple):
    limit: int | None
    offset: int
    sort: str
    fold_copies: bool


def search(
    snapshot: Snapshot, node: tree.Node, within: str | None, paging: Paging, display: Display
) -> SearchResult:
    plan = Plan(snapshot, node, within, Budget.for_limit(paging.limit), wants_all=paging.limit is None)
    plan.root.narrow(None)
    files: list[FileHits] = []
    page = _Page(plan, paging, display)
    with suppress(OutOfTime):
        page.fill(listener().take or files.append, math.inf if listener().take else MOST_LINES)
    caveat = plan.caveat  # Before the total is counted, which may run out of time at no loss of matches.
    commits = plan.commits if paging.limit is None else plan.commits[:_COMMITS_ON_A_PAGE]
    total, is_exact = _total(plan)
    result = SearchResult(
        total_files=total,
        total_is_exact=is_exact,
        read_as=tree.to_text(node),
        named_files=offers.named_files(plan),
        commits=commits,
        files=files,
        more=page.more,
        places=offers.places(plan),
        alternatives=[] if paging.offset or caveat or page.is_cut else alternatives(plan, total),
    )
    if page.is_cut:
        result = result.with_caveat(f"an answer holds at most {MOST_LINES:,} lines")
    if len(commits) < len(plan.commits):
        listed = f"{len(commits)} of {len(plan.commits):,} matching commits"
        result = result.with_caveat(f"only {listed} are listed; ask for all results to see the rest")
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
        plan, (limit, offset, sort, fold_copies) = self._plan, self._paging
        candidates = plan.root.candidates
        batch = len(candidates.possible) if limit is None else limit + 1
        keys = self._ordered(candidates.possible)
        if sort == "relevance" and self._closeness.matters:
            return self._closeness.closest_first(keys, batch), offset
        if candidates.is_exact and not fold_copies:
            total = len(candidates.possible)
            end = total if limit is None else min(offset + limit, total)
            self.more = end < total
            keys, offset = islice(keys, min(offset, total), end), 0
        return (match for _, match in plan.read(keys, batch) if match), offset

    def _ordered(self, keys: set[int]) -> Iterator[int]:
        plan, sort = self._plan, self._paging.sort
        if sort == "relevance":
            own = [signal for term in plan.terms.values() for signal in term.signals()]
            return ranking.by_relevance(plan.snapshot, plan.node, keys, own)
        records = sorted(records_of(plan.snapshot, keys), key=lambda record: record.path)
        if sort == "modified":
            records.sort(key=lambda record: -record.disk.mtime_ns)
        return (record.key for record in records)

    def _fold_copies(self, match: Match) -> list[str]:
        """The other matching files with the same bytes, which from now on are passed over."""
        plan, record = self._plan, match.file.record
        same = has(Field.SHA256, record.sha256)
        if not record.text_size or plan.snapshot.reader.count(same) < 2:
            return []
        others = [
            k for k in plan.snapshot.keys(same) if k != record.key and k in plan.root.candidates.possible
        ]
        copies = [copy.file.record for _, copy in plan.read(others) if copy]
        self._folded.update(copy.key for copy in copies)
        return [copy.path for copy in copies]


def _total(plan: Plan) -> tuple[int, bool]:
    """How many files match, and whether that is exact."""
    possible, certain = plan.root.candidates
    if len(certain) == len(possible):
        return len(certain), True
    in_doubt = possible - certain
    unread = in_doubt.difference(plan.verdicts)
    sample = [matched for key, matched in plan.verdicts.items() if key in in_doubt]
    if len(unread) <= _most_read_for_total(plan.node):
        sample += [match is not None for _, match in plan.read(sorted(unread))]
    elif len(sample) < _FEW_IN_DOUBT or sum(sample) < 0.9 * len(sample):
        # The best files are unlike the rest. The low bits of a key are a hash, and so choose fairly.
        chosen = nsmallest(_FEW_IN_DOUBT, unread, key=(0xFFFF).__and__)
        sample = [match is not None for _, match in plan.read(chosen)]
    unread.difference_update(plan.verdicts)
    found = len(certain) + sum(matched for key, matched in plan.verdicts.items() if key in in_doubt)
    return found + round(len(unread) * sum(sample) / max(len(sample), 1)), not unread


def _most_read_for_total(node: tree.Node) -> int:
    leaves = [leaf for leaf in tree.leaves(node) if not isinstance(leaf, tree.Case | tree.FileFilter)]
    if all(isinstance(leaf, tree.Text) and is_word(leaf.text) for leaf in leaves):
        return _MOST_IN_DOUBT_FOR_WORDS
    are_filters = all(isinstance(leaf, tree.HitFilter) for leaf in leaves)
    return _MOST_IN_DOUBT_FOR_FILTERS if are_filters else _FEW_IN_DOUBT
