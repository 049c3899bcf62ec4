"""Walks from a target to every launch that it reaches, shortest paths first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from xref.budget import Budget
from xref.model.facts import Located
from xref.model.kernels import DEFAULT_DEPTH
from xref.model.symbols import Call
from xref.navigate.chain.entries import starts_of
from xref.navigate.chain.graph import Chains, Unfinished
from xref.navigate.chain.steps import (
    HIDE_KERNELS,
    OTHER_VENDOR_COST,
    UNKNOWN_KERNEL,
    Kind,
    Node,
    Step,
    identity,
    name_of,
)
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.present import confidence, position_of
from xref.navigate.references import Narrowing

MOST_NODES = 20_000
_HANDED_OVER_WITHIN, _HANDED_OVER_LINES = 3, 12
"""A launch of a parameter is explained by a kernel that is passed on at most this many calls above it,
and within this many lines of the call."""


class Trail(NamedTuple):
    """A step, and the way to it."""

    before: Trail | None
    caller: Node
    step: Step
    is_sure: bool

    def calls(self) -> list[Call]:
        trails: list[Trail] = []
        trail: Trail | None = self
        while trail is not None:
            trails.append(trail)
            trail = trail.before
        return [one.call(level) for level, one in enumerate(reversed(trails), 1)]

    def call(self, level: int) -> Call:
        step, caller = self.step, self.caller
        return Call(
            caller=name_of(caller),
            callee=step.callee,
            path=step.position.path,
            line=step.position.line,
            column=step.position.column,
            depth=level,
            confidence=confidence(self.is_sure),
            caller_at=position_of(caller) if isinstance(caller, Located) else None,
            callee_at=position_of(step.target) if isinstance(step.target, Located) else None,
        )

    @property
    def length(self) -> int:
        length, trail = 1, self.before
        while trail is not None:
            length, trail = length + 1, trail.before
        return length


@dataclass
class Reach:
    """Each list has the likeliest first."""

    starts: list[Node]
    kernels: list[tuple[Located, Trail | None]] = field(default_factory=list)
    """No trail leads to a kernel that is the target itself."""
    lost: list[Trail] = field(default_factory=list)
    deeper: list[Trail] = field(default_factory=list)
    """The operators and back ends that lie past the depth."""
    taken: list[Trail] = field(default_factory=list)
    """Every step from every node that was reached."""


def search(navigator: Navigator, budget: Budget, subject: Subject, depth: int) -> Reach:
    """`depth` is how many operators deep to go. Within one, calls are followed to their end."""
    graph = Chains(navigator, budget)
    starts = starts_of(graph, subject)
    reach, order = Reach([node for node, _ in starts]), count()
    waiting: list[tuple[float, int, int, Node | None, Trail | None, bool]] = []
    for node, is_sure in starts:
        if isinstance(node, Located) and graph.callees.space(node) == "global":
            reach.kernels.append((node, None))
        heappush(waiting, (0.0, next(order), 0, node, None, is_sure))
    entered: dict[Hashable, int] = {}  # At which depth. A longer path may come to a node less deep.
    ended: set[Hashable] = {identity(node) for node, _ in reach.kernels}
    handing_over: dict[Hashable, list[int]] = defaultdict(list)
    beyond: dict[Hashable, Trail] = {}
    while waiting:
        cost, _, level, target, trail, is_sure = heappop(waiting)
        if trail is not None and trail.step.kind is not Kind.CALL:
            key = identity(target) if target else (trail.step.reason, _place_of_loss(trail.step))
            if key in ended:
                continue
            if isinstance(target, Located):
                reach.kernels.append((target, trail))
            elif _is_explained(trail, handing_over):
                continue
            else:
                reach.lost.append(trail)
            ended.add(key)
            continue
        assert target is not None
        key = identity(target)
        is_new = key not in entered
        if not is_new and entered[key] <= level:
            continue
        if len(entered) >= MOST_NODES:
            budget.skipped = f"the search ended after {MOST_NODES:,} functions"
            continue
        try:
            steps = graph.steps(target)
        except Unfinished:
            continue
        entered[key] = level
        for step in steps:
            further = Trail(trail, target, step, is_sure and step.is_sure)
            if level + step.depth > depth:
                assert step.target is not None
                beyond.setdefault(identity(step.target), further)
                continue
            if is_new:
                reach.taken.append(further)
            if step.kind is Kind.HANDOVER:
                handing_over[key].append(step.position.line)
            length = cost + step.cost + OTHER_VENDOR_COST * _changes_vendor(step)
            heappush(
                waiting, (length, next(order), level + step.depth, step.target, further, further.is_sure)
            )
    reach.lost.sort(key=lambda trail: trail.step.reason not in HIDE_KERNELS)
    reach.deeper = list({one.step.callee: one for key, one in beyond.items() if key not in entered}.values())
    return reach


def _changes_vendor(step: Step) -> bool:
    """Where a function is written once for each vendor, CUDA's goes first."""
    path = step.target.path if isinstance(step.target, Located) else ""
    return path != step.position.path and _is_rocm(path) and not _is_rocm(step.position.path)


def _is_rocm(path: str) -> bool:
    return "rocm" in path.lower() or "/hip/" in path or path.endswith(".hip")


def _place_of_loss(step: Step) -> Hashable:
    """Each launch is listed, but a function or a pointer only once."""
    return step.position if step.reason == UNKNOWN_KERNEL else step.callee


def _passes_kernel(trail: Trail, handing_over: dict[Hashable, list[int]]) -> bool:
    line = trail.step.position.line
    return any(abs(at - line) <= _HANDED_OVER_LINES for at in handing_over.get(identity(trail.caller), ()))


def _is_explained(trail: Trail, handing_over: dict[Hashable, list[int]]) -> bool:
    """Whether the launch of a parameter is that of a kernel which was passed on just before."""
    if not trail.step.is_of_parameter:
        return False
    above = trail.before
    for _ in range(_HANDED_OVER_WITHIN):
        if above is not None and _passes_kernel(above, handing_over):
            return True
        above = above and above.before
    return False


def calls_to_kernels(
    navigator: Navigator, budget: Budget, subject: Subject, narrowing: Narrowing
) -> Iterator[Call]:
    """Every call from which a launch is reached, and those launches, nearest first."""
    reach = search(navigator, budget, subject, DEFAULT_DEPTH)
    unknown = {trail.step.position for trail in reach.lost if trail.step.reason == UNKNOWN_KERNEL}

    def launches(step: Step) -> bool:
        return step.position in unknown if step.kind is Kind.LOST else step.kind is not Kind.CALL

    callers: dict[Hashable, list[Hashable]] = defaultdict(list)
    for trail in reach.taken:
        if trail.step.target is not None:
            callers[identity(trail.step.target)].append(identity(trail.caller))
    launching: set[Hashable] = set()
    waiting: list[Hashable] = [identity(trail.caller) for trail in reach.taken if launches(trail.step)]
    while waiting:
        if (key := waiting.pop()) not in launching:
            launching.add(key)
            waiting += callers[key]

    def leads_on(trail: Trail) -> bool:
        target = trail.step.target
        key = target and identity(target)
        if not narrowing.keeps([target] if isinstance(target, Located) else [], trail.is_sure):
            return False
        return launches(trail.step) or (key in launching and key != identity(trail.caller))

    calls = dict.fromkeys(trail.call(trail.length) for trail in reach.taken if leads_on(trail))
    yield from sorted(calls, key=lambda call: call.depth)
