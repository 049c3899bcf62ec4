"""The chains of calls from one function to another, sought from both ends."""

from collections import defaultdict, deque
from collections.abc import Iterator

from xref.budget import Budget
from xref.languages.binding import Site, site_of
from xref.model.facts import Located
from xref.model.languages import family_of
from xref.model.links import CALL_ROLES
from xref.navigate.calls import MOST_GUESSES_FOLLOWED, CallFinder, Edge, has_body
from xref.navigate.links.search import Use
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.references import Narrowing

MOST_EXTRA_CALLS = 3
"""A path is at most so much longer than the shortest."""
_GOAL: Site = ("", 0, "")
_COST_OF_CALLERS = 4
"""In lists of callees."""


class PathFinder:
    """A path has calls that are sure, or have few candidates, or go through a virtual method, a field or a
    registered name. Its last call may be any that the goal's callers have."""

    def __init__(
        self,
        navigator: Navigator,
        budget: Budget,
        calls: CallFinder,
        start: Subject,
        goal: Subject,
        sure_only: bool,
    ) -> None:
        self._navigator, self._budget, self._calls = navigator, budget, calls
        self._narrowing = Narrowing(certain=sure_only or None)
        self._goal, self._goal_calls = goal, calls.calls_of(goal, self._narrowing)
        self._goal_sites = set(map(site_of, goal.binding.found))
        self._sure_only = sure_only
        bodies = [(one, certain) for one, certain in calls.bodies_of(start) if certain or not sure_only]
        self._starts = {site_of(one): certain for one, certain in bodies}
        self._edges: dict[Site, dict[Site, Edge]] = defaultdict(dict)
        self._ahead: list[Located] = [one for one, _ in bodies]
        self._behind: list[Located] | None = None
        """None until the goal's own callers are read."""
        self._seen_ahead, self._seen_behind = set(self._starts), set[Site]()
        self._indirect: dict[Site, list[Edge]] = {}

    def paths(self, depth: int) -> Iterator[list[Edge]]:
        """Shortest first. After n steps from either end, every path of n calls is known."""
        for edge in () if self._sure_only else self._calls.passing_on(self._goal):
            if has_body(edge.caller):
                self._add(edge, None)
        length, has_found = 0, False
        while (length := length + 1) <= depth and not self._budget.spent():
            if self._ahead and self._behind != []:
                self._step()
            for path in self._of_length(length):
                depth, has_found = min(depth, length + MOST_EXTRA_CALLS), True
                yield path
        is_open = self._ahead and self._behind != []
        if not has_found and (is_open or not self._distances().keys().isdisjoint(self._starts)):
            self._budget.skipped = f"only chains of up to {depth} calls were sought; give a greater depth"

    def _step(self) -> None:
        if self._behind is None:
            counted = self._goal_calls.count()
            behind = counted.total() // _COST_OF_CALLERS if counted is not None else _COST_OF_CALLERS**2
        else:
            behind = len(self._behind) * _COST_OF_CALLERS
        if len(self._ahead) <= behind:
            self._step_ahead()
        else:
            self._step_behind()

    def _step_ahead(self) -> None:
        callers, self._ahead = self._ahead, []
        for caller in callers:
            if self._budget.spent():
                return
            for edge in self._calls.edges_in(caller):
                self._add_if_to_goal(edge)
                for each in [edge] * edge.certain if self._sure_only else [edge, *self._indirect_edges(edge)]:
                    for body in (
                        each.bodies if len(each.bodies) <= MOST_GUESSES_FOLLOWED or each.certain else ()
                    ):
                        self._add(each, body)
                        if self._is_new(body):
                            self._ahead.append(body)

    def _is_new(self, body: Located) -> bool:
        site = site_of(body)
        is_new = site not in self._seen_ahead and site not in self._goal_sites
        self._seen_ahead.add(site)
        return is_new

    def _add_if_to_goal(self, edge: Edge) -> None:
        caller, link = edge.caller, edge.link
        verdict = (
            self._goal_calls.judge(link, family_of(caller.language)) if link.role in CALL_ROLES else None
        )
        if verdict or (verdict is not None and not self._sure_only):
            use = Use(caller.path, caller.key, caller.language, link, verdict)
            self._add(self._calls.edge_of(use, self._goal)._replace(caller=caller), None)

    def _indirect_edges(self, edge: Edge) -> Iterator[Edge]:
        if edge.found and edge.certain:
            site = site_of(edge.found[0])
            if site not in self._indirect:
                self._indirect[site] = list(self._calls.indirect_edges(edge))
            yield from (one._replace(caller=edge.caller, link=edge.link) for one in self._indirect[site])

    def _step_behind(self) -> None:
        callees: list[Located | None] = [None] if self._behind is None else list(self._behind)
        if self._behind is None:
            self._behind = [edges[_GOAL].caller for edges in self._edges.values() if _GOAL in edges]
            self._seen_behind.update(map(site_of, self._behind))
        else:
            self._behind = []
        for callee in callees:
            subject = self._navigator.subject_of(callee) if callee else self._goal
            for use in (
                self._calls.calls_of(subject, self._narrowing) if callee else self._goal_calls
            ).uses():
                edge = self._calls.edge_of(use, subject, [callee] if callee else None)
                if has_body(edge.caller) and (callee is None or self._is_followed(edge, callee)):
                    self._add(edge, callee)
                    if site_of(edge.caller) not in self._seen_behind:
                        self._seen_behind.add(site_of(edge.caller))
                        self._behind.append(edge.caller)

    def _is_followed(self, edge: Edge, callee: Located) -> bool:
        """Whether the search from the other end would take this call."""
        link = edge.link
        if link.meaning.is_certain or link.name != callee.decl.name:
            return True
        bodies = list(filter(has_body, self._navigator.links.found(link.name, link.meaning)))
        return len(bodies) <= MOST_GUESSES_FOLLOWED and site_of(callee) in map(site_of, bodies)

    def _add(self, edge: Edge, callee: Located | None) -> None:
        """Of the calls between two functions, a path shows the first sure one."""
        if callee is not None and site_of(callee) in self._goal_sites:
            return
        known, site = self._edges[site_of(edge.caller)], site_of(callee) if callee else _GOAL
        if callee is not None and not edge.found:
            edge = self._calls.entering(edge, callee)
        rival = known.get(site)
        if rival is None or (not edge.certain, edge.link.offset) < (not rival.certain, rival.link.offset):
            known[site] = edge

    def _of_length(self, length: int) -> Iterator[list[Edge]]:
        to_go = self._distances()

        def extend(path: list[Edge], sites: list[Site], certain: bool) -> Iterator[list[Edge]]:
            edges = self._edges.get(sites[-1], {})
            for site, edge in sorted(
                edges.items(), key=lambda pair: (not pair[1].certain, pair[1].link.offset)
            ):
                is_near = to_go.get(site, length) < length - len(path)
                if not is_near or site in sites or self._budget.spent():
                    continue
                longer = [*path, edge._replace(depth=len(path) + 1, certain=edge.certain and certain)]
                if site != _GOAL:
                    yield from extend(longer, [*sites, site], True)
                elif len(longer) == length:
                    yield longer

        for start, certain in self._starts.items():
            yield from extend([], [start], certain)

    def _distances(self) -> dict[Site, int]:
        """The fewest calls from each function to the goal."""
        callers: dict[Site, list[Site]] = defaultdict(list)
        for caller, edges in self._edges.items():
            for callee in edges:
                callers[callee].append(caller)
        distances, waiting = {_GOAL: 0}, deque([_GOAL])
        while waiting:
            site = waiting.popleft()
            for caller in callers[site]:
                if caller not in distances:
                    distances[caller] = distances[site] + 1
                    waiting.append(caller)
        return distances
