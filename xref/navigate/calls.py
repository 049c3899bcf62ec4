"""Callers and callees, breadth first. Both go by the links that references go by."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

from xref.budget import Budget
from xref.cache import BoundedCache
from xref.languages.binding import Binding, distinct, site_of
from xref.languages.joined.generated import is_stand_in
from xref.model.facts import FUNCTION_KINDS, Decl, Located
from xref.model.languages import family_of, has_grammar
from xref.model.links import CALL_ROLES, Link, Meaning, Way
from xref.model.symbols import Call
from xref.navigate.chain import climbing
from xref.navigate.counterparts import counterparts
from xref.navigate.excerpts import Excerpts
from xref.navigate.hierarchy import Hierarchy
from xref.navigate.links.search import Use
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.nearness import is_under
from xref.navigate.present import confidence, name_of, position_of
from xref.navigate.references import EVERY_USE, Narrowing, UseFinder

MOST_GUESSES_FOLLOWED = 3
_CACHED_DECLS = 60_000
_WITH_BODY = FUNCTION_KINDS | {"macro"}


class Edge(NamedTuple):
    """A call, before it is put in words."""

    caller: Located
    link: Link
    callee: str
    found: list[Located]
    """What is called, if that is known."""
    bodies: list[Located]
    """The definitions that the call may enter."""
    certain: bool
    depth: int = 1


def has_body(located: Located) -> bool:
    return located.decl.kind in _WITH_BODY and located.decl.role == "definition"


class _Holders:
    """The declarations of one file, to tell which holds an offset."""

    def __init__(self, decls: list[Decl]) -> None:
        self.size = len(decls)
        self._decls = sorted(
            (decl for decl in decls if decl.is_symbol), key=lambda decl: (decl.start, -decl.end)
        )
        self._starts = [decl.start for decl in self._decls]
        self._outer: list[int] = []
        for at, decl in enumerate(self._decls):
            self._outer.append(self._reaching(at - 1, decl.start))

    def around(self, offset: int) -> Decl | None:
        """The innermost function or macro, or else the variable being initialised."""
        at = innermost = self._reaching(bisect_right(self._starts, offset) - 1, offset)
        while at >= 0 and self._decls[at].kind not in _WITH_BODY:
            at = self._reaching(self._outer[at], offset)
        return self._decls[at] if at >= 0 else self._decls[innermost] if innermost >= 0 else None

    def _reaching(self, at: int, offset: int) -> int:
        while at >= 0 and self._decls[at].end <= offset:
            at = self._outer[at]
        return at


class CallFinder:
    def __init__(self, navigator: Navigator, budget: Budget) -> None:
        self._navigator, self._links = navigator, navigator.links
        self._budget = budget
        self._hierarchy = Hierarchy(navigator, budget)
        self._excerpts = Excerpts(navigator.workspace)
        self._holders: BoundedCache[_Holders] = navigator.workspace.snapshot.memo(
            "holders", lambda: BoundedCache(_CACHED_DECLS, lambda holders: holders.size + 10)
        )

    def call(self, edge: Edge) -> Call:
        caller = edge.caller
        line, column = self._excerpts.line_and_column(caller.path, caller.key, edge.link.offset)
        is_named = caller.decl.kind != "file"
        return Call(
            caller=name_of(caller) if is_named else caller.path,
            callee=edge.callee,
            path=caller.path,
            line=line,
            column=column,
            depth=edge.depth,
            confidence=confidence(edge.certain),
            caller_at=position_of(caller) if is_named else None,
            callee_at=position_of(edge.found[0]) if edge.found else None,
        )

    # Upwards

    def calls_of(self, subject: Subject, narrowing: Narrowing = EVERY_USE) -> UseFinder:
        narrowed = replace(narrowing, roles=CALL_ROLES)
        return UseFinder(self._navigator, self._budget, subject, narrowed, self._excerpts)

    def callers(self, subject: Subject, depth: int, narrowing: Narrowing = EVERY_USE) -> Iterator[Call]:
        return map(self.call, self.edges_to(subject, depth, narrowing))

    def edges_to(self, subject: Subject, depth: int, narrowing: Narrowing = EVERY_USE) -> Iterator[Edge]:
        seen = set(map(site_of, subject.binding.found))
        waiting: deque[tuple[Subject | Located, int, bool]] = deque([(subject, 1, True)])
        # A sure call behind a possible one is only possible.
        followed = replace(
            narrowing, certain=narrowing.certain or None, within="" if depth > 1 else narrowing.within
        )
        while waiting and not self._budget.spent():
            callee, level, certain = waiting.popleft()
            reached = [callee] if isinstance(callee, Located) else None
            named = self._navigator.subject_of(callee) if isinstance(callee, Located) else callee
            for edge, onward in self._ways_in(named, reached, followed):
                edge = edge._replace(certain=certain and edge.certain, depth=level)
                if narrowing.keeps([edge.caller], edge.certain):
                    yield edge
                if (
                    onward
                    and onward.decl.kind in _WITH_BODY
                    and level < depth
                    and site_of(onward) not in seen
                ):
                    seen.add(site_of(onward))
                    waiting.append((onward, level + 1, edge.certain))

    def count(self, subject: Subject, narrowing: Narrowing) -> int | None:
        """Of the direct callers. None where that would take about as long as listing them."""
        if (calls := self.calls_of(subject, narrowing).count()) is None:
            return None
        ways = self._ways_in(subject, None, narrowing, with_calls=False)
        others = sum(narrowing.certain in (None, edge.certain) for edge, _ in ways)
        return None if self._budget.ran_out else calls.total() + others

    def passing_on(self, subject: Subject) -> Iterator[Edge]:
        """The places that hand a function to something that may run it."""
        return (edge for edge, onward in self._ways_in(subject, None, EVERY_USE, with_calls=False) if onward)

    def _ways_in(
        self, callee: Subject, reached: list[Located] | None, narrowing: Narrowing, with_calls: bool = True
    ) -> Iterator[tuple[Edge, Located | None]]:
        """Python's names for a function, its calls, and the places that pass it on, each with the caller
        to climb on from."""
        workspace, found = self._navigator.workspace, reached or list(callee.binding.found)
        for entrance in climbing.entrances(workspace, callee):
            if is_under(entrance.place.path, narrowing.within):
                link = Link(entrance.place.decl.offset, callee.name, "register", Way.SPELLED, Meaning())
                yield Edge(entrance.caller, link, name_of(found[0]), found, [], entrance.is_sure), None
        indirect = (
            use._replace(certain=False)
            for other, roles in (() if narrowing.certain else climbing.indirect_uses(workspace, callee))
            for use in UseFinder(
                self._navigator, self._budget, other, Narrowing(narrowing.within, roles)
            ).uses()
        )
        for use in chain(self.calls_of(callee, narrowing).uses() if with_calls else (), indirect):
            edge = self.edge_of(use, callee, reached)
            bound = climbing.bound_lambda(workspace, edge.caller, use.offset)
            yield (edge._replace(caller=bound.caller), bound.place) if bound else (edge, edge.caller)

    def edge_of(self, use: Use, callee: Subject, reached: list[Located] | None = None) -> Edge:
        found, link = reached or list(callee.binding.found), use.link
        if found and not reached and not callee.binding.certain:
            # Several symbols share the name: say which is called here.
            is_told = link.name == callee.name and link.meaning.is_certain
            found = self._links.found(link.name, link.meaning) if is_told else []
        name = name_of(found[0]) if found else callee.name
        return Edge(self._caller_of(use), link, name, found, list(filter(has_body, found)), use.certain)

    def _caller_of(self, use: Use) -> Located:
        decl = self._holders_in(use.path, use.key).around(use.offset)
        return Located(use.path, use.key, use.language, decl or Decl(use.path, "file", 1, 1, 1, 0, 0, 0, 0))

    def _holders_in(self, path: str, key: int) -> _Holders:
        snapshot, buffer = self._navigator.workspace.snapshot, self._navigator.workspace.buffer
        if buffer is not None and buffer.path == path:
            return buffer.memo("holders", lambda: _Holders(buffer.facts.decls))
        return self._holders.get(key, lambda: _Holders(snapshot.decls(key)))

    # Downwards

    def callees(self, subject: Subject, depth: int) -> Iterator[Call]:
        return map(self.call, self.edges_from(subject, depth))

    def edges_from(self, subject: Subject, depth: int) -> Iterator[Edge]:
        starts = self.bodies_of(subject)
        seen = {site_of(one) for one, _ in starts}
        waiting = deque((one, 1, certain) for one, certain in starts)
        while waiting and not self._budget.spent():
            caller, level, certain = waiting.popleft()
            for edge in self.edges_in(caller):
                edge = edge._replace(certain=certain and edge.certain, depth=level)
                yield edge
                for body in edge.bodies if level < depth else ():
                    if site_of(body) not in seen:
                        seen.add(site_of(body))
                        waiting.append((body, level + 1, edge.certain))

    def bodies_of(self, subject: Subject) -> list[tuple[Located, bool]]:
        """A symbol's definitions, and as possible the functions that are registered under its name."""
        starts = list(filter(has_body, subject.binding.found))
        is_entry = not subject.language or not starts or not has_grammar(family_of(starts[0].language))
        registered = [one for one in self._registered(subject.name) if one not in starts] if is_entry else []
        foreign = [] if starts else self._foreign_bodies(subject.binding.found)
        return [(one, True) for one in starts] + foreign + [(one, False) for one in registered]

    def _foreign_bodies(self, declarations: Sequence[Located]) -> list[tuple[Located, bool]]:
        """For a function that is only declared, its definitions in another language."""
        joins = counterparts(self._navigator.workspace, declarations)
        return [(one, is_sure) for one, is_sure in joins if has_body(one) and not is_stand_in(one)]

    def edges_in(self, caller: Located) -> Iterator[Edge]:
        """The calls of a function that is defined inside another are its own, as they are for callers."""
        holders = self._holders_in(caller.path, caller.key)
        for offset, at_one_place in groupby(self._links.within(caller), key=lambda link: link.offset):
            for link in self._running(list(at_one_place)):
                holder = holders.around(offset) if link.role in CALL_ROLES else None
                if holder is not None and holder.start <= caller.decl.offset:
                    yield from self._edges_of(caller, link)

    def _running(self, links: list[Link]) -> list[Link]:
        """In `Box(1)` it is the constructor that runs. At the name of a function, that goes first."""
        implied = [link for link in links if link.is_implied]
        for link in links if implied else ():
            found = () if link.is_implied else self._links.found(link.name, link.meaning)
            if found and found[0].decl.kind in _WITH_BODY:
                return [link]
        return implied or links

    def _edges_of(self, caller: Located, link: Link) -> Iterator[Edge]:
        binding = self._links.binding(link)
        found = list(binding.found)
        bodies = list(filter(has_body, found))
        if binding.certain or len(set(map(name_of, found))) == 1:
            name = name_of(found[0]) if found else link.name
            yield Edge(caller, link, name, found, bodies, binding.certain and bool(found))
        else:
            yield Edge(
                caller, link, link.name, [], bodies if len(bodies) <= MOST_GUESSES_FOLLOWED else [], False
            )
        for body, is_sure in self._foreign_bodies(found) if binding.certain and not bodies else ():
            yield Edge(caller, link, name_of(body), [body], [body], is_sure)
        if not bodies and _is_dispatched(link, binding):
            for function in self._registered(link.name):
                yield Edge(caller, link, name_of(function), [function], [function], False)

    def indirect_edges(self, edge: Edge) -> Iterator[Edge]:
        """Where a call may lead besides: to overrides, or to the functions that a field holds."""
        if (
            edge.link.way == Way.QUALIFIED
            or not edge.found
            or edge.found[0].decl.kind not in ("method", "field", "variable")
        ):
            return
        subject = Subject(edge.found[0].decl.name, Binding(edge.found, True), edge.caller.language)
        for body in filter(has_body, self._hierarchy.standing_behind(subject)):
            yield self.entering(edge, body)._replace(certain=False)

    def entering(self, edge: Edge, body: Located) -> Edge:
        return edge._replace(callee=name_of(body), found=[body], bodies=[body])

    def _registered(self, name: str) -> list[Located]:
        return distinct(one for one, _ in self._hierarchy.registered(name) if one.decl.kind in FUNCTION_KINDS)


def _is_dispatched(link: Link, binding: Binding) -> bool:
    """Whether a call without a body to enter may be of a stub, or of a function that the build generates."""
    if binding.found:
        return binding.found[0].decl.kind not in ("method", "field")
    return not binding.certain and bool(link.meaning.qualifier)
