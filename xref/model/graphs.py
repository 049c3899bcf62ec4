"""Calls and derivations as nodes and arrows, for the terminal and the page to draw."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from xref.model.symbols import Call, Derivation, Position


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    at: Position | None
    """None for what the tree does not declare, or what is not decided."""


@dataclass(frozen=True, slots=True)
class Arrow:
    """From a caller to what it calls, or from a type to its base."""

    source: Node
    target: Node
    is_sure: bool
    written_at: Position
    times: int = 1


@dataclass(slots=True)
class Graph:
    roots: list[Node] = field(default_factory=list)
    """What was asked about."""
    arrows: dict[tuple[Node, Node], Arrow] = field(default_factory=dict)

    @property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys([*self.roots, *(node for ends in self.arrows for node in ends)]))

    def add(self, arrow: Arrow) -> None:
        """Several between two nodes are one, which is written where the first sure one is."""
        known = self.arrows.get((arrow.source, arrow.target))
        if known and known.written_at != arrow.written_at:
            shown = known if known.is_sure or not arrow.is_sure else arrow
            arrow = Arrow(shown.source, shown.target, shown.is_sure, shown.written_at, known.times + 1)
        self.arrows[arrow.source, arrow.target] = arrow

    def add_root(self, node: Node) -> None:
        if node not in self.roots:
            self.roots.append(node)


def arrow_of(call: Call) -> Arrow:
    caller, callee = Node(call.caller, call.caller_at), Node(call.callee, call.callee_at)
    return Arrow(caller, callee, call.confidence == "resolved", Position(call.path, call.line, call.column))


def arrow_of_derivation(step: Derivation) -> Arrow:
    derived, base = Node(step.derived, step.derived_at), Node(step.base, step.base_at)
    return Arrow(derived, base, step.confidence == "resolved", step.derived_at)


def of_callers(calls: Iterable[Call]) -> Graph:
    """A caller may go by Python's name for it, and as a callee by its own."""
    graph, callers = Graph(), dict[Position | None, Node]()
    for call in calls:
        arrow = arrow_of(call)
        target = callers.get(call.callee_at) if call.depth > 1 else None
        graph.add(replace(arrow, target=target or arrow.target))
        if target is None:  # The call that led there may be left out.
            graph.add_root(arrow.target)
        callers.setdefault(call.caller_at, arrow.source)
    return graph


def of_callees(calls: Iterable[Call]) -> Graph:
    """A call may enter several bodies, as `#if` alternatives. They are all the node that it points at."""
    graph, called, by_name = Graph(), set[Node](), dict[str, Node]()
    for call in calls:
        arrow = arrow_of(call)
        source = arrow.source
        if call.depth == 1:
            graph.add_root(source)
        elif source not in called:
            source = by_name.get(source.name) or by_name.get(_last_part(source.name), source)
            if source not in called:  # The call that led here was left out.
                graph.add_root(source)
        graph.add(Arrow(source, arrow.target, arrow.is_sure, arrow.written_at))
        called.add(arrow.target)
        by_name.setdefault(arrow.target.name, arrow.target)
    return graph


def of_paths(paths: Iterable[list[Call]]) -> Graph:
    graph = Graph()
    for path in paths:
        arrows = list(map(arrow_of, path))
        graph.add_root(arrows[0].source)
        targets = [*(arrow.source for arrow in arrows[1:]), arrows[-1].target]
        for arrow, target in zip(arrows, targets, strict=True):
            graph.add(Arrow(arrow.source, target, arrow.is_sure, arrow.written_at))
    return graph


def of_derivations(steps: Iterable[Derivation]) -> Graph:
    graph = Graph()
    for step in steps:
        graph.add(arrow := arrow_of_derivation(step))
        if abs(step.depth) == 1:
            graph.add_root(arrow.target if step.depth > 0 else arrow.source)
    return graph


def _last_part(name: str) -> str:
    return name.replace(".", "::").rpartition("::")[2]
