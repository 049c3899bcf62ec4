"""Callers, callees, paths and class hierarchies as a diagram. The address says which nodes are open."""

from collections import deque
from dataclasses import dataclass, field, replace
from urllib.parse import quote, urlencode

from flask import render_template, request

from web.context import current_index
from web.pages.chrome import preferred_folder
from web.pages.layout import BOX_HEIGHT, lay_out
from web.pages.routing import blueprint, choice, is_on
from xref.errors import BadInput, NotFound
from xref.model import graphs
from xref.model.graphs import Arrow, Graph, Node
from xref.model.symbols import Listing, Place, Position, target_of

KINDS = ("callers", "callees", "hierarchy", "paths")
_BRANCHES_SHOWN = 12
_MOST_READ = 500
_MOST_OPEN = 40
_MOST_PATHS = 20


@dataclass(slots=True)
class Diagram:
    graph: Graph = field(default_factory=Graph)
    sides: dict[Node, int] = field(default_factory=dict)
    """For each node that can be opened, whether it branches to the left (-1) or right (1)."""
    hidden: dict[Node, int] = field(default_factory=dict)
    """How many of an open node's branches are not shown."""
    notices: list[str] = field(default_factory=list)

    def heed(self, answer: Listing, name: str) -> None:
        if answer.truncated:
            self.notices.append(f"{name} may have more: {answer.caveat}.")
        elif answer.more:
            self.notices.append(f"{name} has more than a diagram can show. Its list has them all.")


def address_of(node: Node) -> str:
    return f"{node.at.path}:{node.at.line}:{node.at.column}" if node.at else ""


@blueprint.get("/diagram")
def diagram() -> str:
    kind, target = choice("kind", *KINDS), request.args.get("of", "").strip()
    opened, whole = request.args.getlist("open"), request.args.getlist("all")
    if not target:
        raise BadInput("of must name a symbol, or a place such as src/pool.cpp:12:5")
    if len(opened) > _MOST_OPEN:
        raise BadInput(f"at most {_MOST_OPEN} nodes can be open; start a diagram from one of them")
    found = current_index().definition(target_of(target), prefer=preferred_folder(), limit=1).definitions
    if not found:
        raise NotFound(f"this tree defines nothing at {target}")
    root = Node(found[0].qualified_name, Position(found[0].path, found[0].line, found[0].column))
    drawn = (
        _paths(root, request.args.get("to", "").strip())
        if kind == "paths"
        else _grown(kind, root, opened, whole)
    )
    return render_template(
        "diagram.html",
        kind=kind,
        kinds=KINDS,
        root=root,
        diagram=drawn,
        drawing=lay_out(drawn.graph, longest_way=kind == "paths"),
        box_height=BOX_HEIGHT,
        opened=opened,
        address_of=address_of,
        toggled=_toggled,
    )


def _toggled(argument: str, node: Node) -> str:
    """This page with a node opened or closed, and the focus on it."""
    own = argument, address_of(node)
    pairs = [pair for pair in request.args.items(multi=True) if pair != own]
    pairs += [] if own[1] in request.args.getlist(argument) else [own]
    return f"?{urlencode(pairs, safe=':/')}#{quote(own[1])}"


def _paths(root: Node, goal: str) -> Diagram:
    if not goal:
        return Diagram(Graph([root]))
    found = current_index().paths(address_of(root), goal, sure=is_on("sure"), limit=_MOST_PATHS)
    drawn = Diagram(graphs.of_paths(found.paths))
    if found.truncated:
        drawn.notices.append(f"There may be more paths: {found.caveat}.")
    elif found.more:
        drawn.notices.append(f"These are the {_MOST_PATHS} shortest paths.")
    return drawn


def _grown(kind: str, root: Node, opened: list[str], whole: list[str]) -> Diagram:
    drawn = Diagram(Graph([root]))
    waiting = deque((root, side) for side in {"callers": [-1], "callees": [1], "hierarchy": [-1, 1]}[kind])
    while waiting:
        node, side = waiting.popleft()
        arrows = sorted(_branches(drawn, kind, node, side), key=lambda arrow: not arrow.is_sure)
        if address_of(node) not in whole and len(arrows) > _BRANCHES_SHOWN + 1:
            arrows, drawn.hidden[node] = arrows[:_BRANCHES_SHOWN], len(arrows) - _BRANCHES_SHOWN
        for arrow in arrows:
            drawn.graph.add(arrow)
            other = arrow.source if side < 0 else arrow.target
            if other.at and other != root and other not in drawn.sides:
                drawn.sides[other] = side
                waiting += [(other, side)] if address_of(other) in opened else []
    return drawn


def _branches(drawn: Diagram, kind: str, node: Node, side: int) -> list[Arrow]:
    assert node.at is not None
    index, place, own = current_index(), Place(node.at.path, node.at.line, node.at.column), Graph()
    if kind == "hierarchy":
        steps = index.hierarchy(place, depth=1, prefer=preferred_folder(), limit=_MOST_READ)
        drawn.heed(steps, node.name)
        arrows = [graphs.arrow_of_derivation(step) for step in steps.derivations if step.depth == -side]
    else:
        calls = (index.callers if side < 0 else index.callees)(
            place, prefer=preferred_folder(), limit=_MOST_READ
        )
        drawn.heed(calls, node.name)
        arrows = list(map(graphs.arrow_of, calls.calls))
    for arrow in arrows:
        own.add(replace(arrow, target=node) if side < 0 else replace(arrow, source=node))
    return list(own.arrows.values())
