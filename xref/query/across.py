"""One search of many revisions, in which each distinct file appears once.

A snapshot has one file for each path, so the stored files are dealt into **layers**: all of the last
revision, then those that only the one before it adds, and so on. Each is searched once, and the revisions'
bitmaps tell who has it. Only where a file's hits depend on other files is each revision searched whole.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from pyroaring import BitMap, FrozenBitMap

from xref.budget import Budget, Listener, listener, listening
from xref.errors import BadInput, NotFound, XrefError
from xref.model import querytree as tree
from xref.model.hints import Facets
from xref.model.search import CommitHit, FileHits, SearchResult
from xref.query import ranking, values
from xref.query.asked import Asked
from xref.query.closeness import Closeness
from xref.query.counts import matching_files
from xref.query.facets import facets, spread
from xref.query.haystack import OutOfTime
from xref.query.hit_filters import SPACES
from xref.query.names import NamePattern
from xref.query.plan import Plan
from xref.query.readings import planned
from xref.query.revisions import ChosenRevisions, as_ranges
from xref.query.search import COMMITS_ON_A_PAGE, MOST_LINES, Paging, search
from xref.query.snippets import Display, file_hits
from xref.store.filesets import Listed, records_of
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot
from xref.store.views import View

_FILES_AT_ONCE = 128


@dataclass(slots=True)
class _Version:
    """A path with one content, which matches. Other surroundings may have stored it more than once."""

    plan: Plan
    record: FileRecord
    sightings: list[tuple[str, int]]
    """Where it was found, the last first: the revision of a layer or a whole search, and its slot there."""


def search_revisions(
    chosen: ChosenRevisions, paging: Paging, display: Display, budget: Budget
) -> SearchResult:
    if len(chosen.names) == 1:
        return _search_one(chosen, paging, display, budget).with_caveat(chosen.caveat)
    matches = _Matches(chosen, budget, wants_all=paging.limit is None)
    versions = matches.in_order(paging.sort)
    total, files, lines = len(matches.versions), list[FileHits](), 0
    end = total if paging.limit is None else min(paging.offset + paging.limit, total)
    take, shown = listener().take, paging.offset
    with suppress(OutOfTime):
        for found in matches.hits(islice(versions, min(paging.offset, total), end), display):
            (take or files.append)(found)
            shown, lines = shown + 1, lines + len(found.hits) + len(found.context)
            if lines >= MOST_LINES and not take:
                break
    commits = _merged(plan.commits.matching() for plan in matches.plans)
    result = SearchResult(
        total_files=total,
        read_as=tree.to_text(tree.And((*tree.conjuncts(matches.node), *chosen.terms))),
        named_files=[],
        commits=commits if paging.limit is None else commits[:COMMITS_ON_A_PAGE],
        total_commits=len(commits),
        files=files,
        more=shown < total,
        out_of_time=matches.is_out_of_time,
        revisions=chosen.names,
    )
    if shown < end and not matches.is_out_of_time:
        result = result.with_caveat(f"an answer holds at most {MOST_LINES:,} lines")
    return result.with_caveat(matches.caveat)


def facets_of_revisions(chosen: ChosenRevisions, fold_copies: bool, budget: Budget) -> Facets:
    if len(chosen.names) == 1:
        return facets(chosen.open(chosen.names[0]), chosen.asked, fold_copies, budget).with_caveat(
            chosen.caveat
        )
    matches = _Matches(chosen, budget, wants_all=False)
    records = [version.record for version in matches.versions.values()]
    return spread(chosen.base, records, lambda record: f"{record.sha256}{record.path}", matches.caveat)


def commits_in(snapshots: Iterable[Snapshot], asked: Asked, budget: Budget) -> tuple[list[CommitHit], str]:
    """Those that a query with `hist:` lists in any of these views, and why some may be missing."""
    found, caveat = [], ""
    for snapshot in snapshots:
        plan = Plan(snapshot, asked, budget)
        found.append(plan.commits.matching())
        caveat = caveat or plan.caveat
        if budget.spent():
            return _merged(found), caveat or budget.caveat
    return _merged(found), caveat


def _search_one(chosen: ChosenRevisions, paging: Paging, display: Display, budget: Budget) -> SearchResult:
    names, outer = chosen.names, listener()

    def named(file: FileHits) -> FileHits:
        return replace(file, revisions=names, ranges=names[0])

    take = outer.take
    with listening(Listener(outer.is_gone, (lambda file: take(named(file))) if take else None)):
        result = search(chosen.open(names[0]), chosen.asked, paging, display, budget)
    return replace(
        result,
        read_as=chosen.written(result.read_as, " AND "),
        files=list(map(named, result.files)),
        places=[replace(place, revisions=names) for place in result.places],
        alternatives=[replace(one, query=chosen.written(one.query, " ")) for one in result.alternatives],
        revisions=names,
    )


class _Matches:
    """All the files that match. A total over revisions is always exact, or else the answer says why not."""

    def __init__(self, chosen: ChosenRevisions, budget: Budget, *, wants_all: bool) -> None:
        self._chosen, self._budget, self._wants_all = chosen, budget, wants_all
        # What was found is listed and shown, also when reading has used up the time.
        self._listing, self._showing = Budget(budget.seconds * 1.5), Budget(budget.seconds * 2)
        self._places = {name: place for place, name in enumerate(chosen.names)}
        self._slots = {name: self._slots_of(name) for name in chosen.names}
        self.node, self.plans = self._plans()
        self._is_whole = _depends_on_others(self.node)
        self.versions: dict[tuple[str, str], _Version] = {}
        """Those of later revisions come first."""
        self._collect()

    @property
    def is_out_of_time(self) -> bool:
        return any(budget.ran_out for budget in (*self._budgets, *(plan.look_ahead for plan in self.plans)))

    @property
    def caveat(self) -> str:
        found = (*(budget.caveat for budget in self._budgets), *(plan.caveat for plan in self.plans))
        return "; and ".join(filter(None, (next(filter(None, found), ""), self._chosen.caveat)))

    @property
    def _budgets(self) -> tuple[Budget, ...]:
        return self._budget, self._listing, self._showing

    def in_order(self, sort: str) -> Iterator[_Version]:
        """The versions of one path stay together, the last first."""
        versions = list(self.versions.values())
        if sort != "relevance":
            versions.sort(key=lambda one: one.record.path)
            return iter(self._newest_first(versions) if sort == "modified" else versions)
        by_key: dict[int, list[_Version]] = {}
        for version in versions:
            by_key.setdefault(version.record.key, []).append(version)
        # It has several files for one key, which does for ranking: a path is as good as its best version.
        matching = Snapshot(
            self._chosen.base.views,
            View(self._chosen.names[-1], self._chosen.base.view.hidden),
            FrozenBitMap([version.record.slot for version in versions]),
        )
        files = Listed(by_key)
        return (
            one for key in ranking.Ranking(matching, self.node, files, []).of(files) for one in by_key[key]
        )

    def hits(self, versions: Iterator[_Version], display: Display) -> Iterator[FileHits]:
        while batch := list(islice(versions, _FILES_AT_ONCE)):
            found: dict[tuple[Plan, int], FileHits] = {}
            for plan in dict.fromkeys(version.plan for version in batch):
                plan.budget, closeness = self._showing, Closeness(plan)
                for key, match in plan.read([one.record.key for one in batch if one.plan is plan]):
                    assert match
                    found[plan, key] = file_hits(plan.snapshot, match, closeness.grades(match), display, [])
            for version in batch:
                if (file := found.get((version.plan, version.record.key))) is None:
                    raise OutOfTime
                names = self._revisions_of(version)
                yield replace(file, revisions=names, ranges=as_ranges(names, self._places))

    def _slots_of(self, name: str) -> FrozenBitMap:
        slots = self._chosen.base.views.slots_of(View(name, self._chosen.base.view.hidden))
        assert slots is not None
        return slots

    def _revisions_of(self, version: _Version) -> list[str]:
        if self._is_whole:
            return [name for name, _ in reversed(version.sightings)]
        own = FrozenBitMap([slot for _, slot in version.sightings])
        return [name for name, slots in self._slots.items() if slots.intersect(own)]

    def _newest_first(self, versions: list[_Version]) -> list[_Version]:
        """A file is as new as the first revision that has it."""
        stored = self._chosen.base.views.revisions(self._chosen.base.view.hidden)
        left, dates = BitMap([slot for one in versions for _, slot in one.sightings]), dict[int, int]()
        for name, slots in self._slots.items():
            dates |= dict.fromkeys(left & slots, stored[name].date)
            left -= slots
        return sorted(versions, key=lambda one: -min(dates[slot] for _, slot in one.sightings))

    def _plans(self) -> tuple[tree.Node, list[Plan]]:
        """Where the text can be read in two ways, all revisions get the same reading."""
        asked = self._chosen.asked
        plans = self._planned(asked)
        if all(plan.node == asked.node for plan in plans):
            return asked.node, plans
        finding = [plan.node for plan in plans if plan.finds_something()]
        node = min(finding, key=_distance_from_text, default=asked.node)
        return node, self._planned(asked.with_node(node))

    def _planned(self, asked: Asked) -> list[Plan]:
        plans, failure = list[Plan](), list[XrefError]()
        is_whole = _depends_on_others(asked.node)
        for snapshot in map(self._chosen.open, self._chosen.names[::-1]) if is_whole else self._layers():
            try:
                plans.append(planned(snapshot, asked, self._budget, wants_all=self._wants_all))
            except (NotFound, BadInput) as error:  # Only some may have the folder, or a user's own `kind:`.
                failure.append(error)
            if self._budget.spent():
                break
        if failure and not plans:
            raise failure[0]
        return plans

    def _layers(self) -> Iterator[Snapshot]:
        base, seen = self._chosen.base, BitMap()
        for name in reversed(self._chosen.names):
            if own := self._slots[name] - seen:
                seen |= own
                yield Snapshot(base.views, View(name, base.view.hidden), FrozenBitMap(own))

    def _collect(self) -> None:
        for plan in self.plans:
            for record in records_of(plan.snapshot, matching_files(plan, at_any_cost=True)[0]):
                if self._listing.spent():
                    return
                version = self.versions.setdefault((record.path, record.sha256), _Version(plan, record, []))
                version.sightings.append((plan.snapshot.view.revision, record.slot))


def _depends_on_others(node: tree.Node) -> bool:
    """Whether a file's hits may differ between two revisions that both have it."""

    def depends(leaf: tree.Node) -> bool:
        match leaf:
            case tree.NameInRole(role, name, is_regex):
                return not is_regex and ("." in name or (role != "def" and NamePattern(leaf).is_qualified))
            case tree.HitFilter("kind", kind):
                return kind.lower() in SPACES or kind.lower() not in values.KINDS
        return isinstance(leaf, tree.Message | tree.InHistory)

    return any(map(depends, tree.leaves(node)))


def _distance_from_text(node: tree.Node) -> tuple[int, int]:
    """A phrase goes before its words, and those before a symbol of that name."""
    leaves = list(tree.leaves(node))
    return sum(1 + (leaf.role != "def") for leaf in leaves if isinstance(leaf, tree.NameInRole)), len(leaves)


def _merged(lists: Iterable[list[CommitHit]]) -> list[CommitHit]:
    """Each commit once, the newest first."""
    first, *others = [each for each in lists if each] or [[]]
    if not others:
        return first
    distinct = dict.fromkeys(commit for each in (first, *others) for commit in each)
    return sorted(distinct, key=lambda commit: datetime.fromisoformat(commit.date), reverse=True)
