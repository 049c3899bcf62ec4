"""Where the boxes and arrows of a diagram go: a column for each step, and a row for each end of a branch."""

from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate

from xref.model.graphs import Arrow, Graph, Node

BOX_HEIGHT = 38
_ROW, _GAP, _MARGIN = 48, 72, 16
_LETTER, _PADDING, _MOST_LETTERS = 7.3, 40, 44


@dataclass(slots=True)
class Box:
    node: Node
    label: str
    column: int
    is_sure: bool
    """Some arrow that touches it is."""
    x: float = 0
    y: float = 0
    width: float = 0


@dataclass(frozen=True, slots=True)
class Drawing:
    boxes: list[Box]
    """In reading order: each is followed by those that branch from it."""
    curves: list[tuple[Arrow, str]]
    """With SVG path data."""
    width: float
    height: float


def lay_out(graph: Graph, longest_way: bool = False) -> Drawing:
    """Arrows point to the right. With `longest_way`, a node stands past all that lead to it."""
    columns, branches = _spread(graph)
    for _ in range(len(columns) if longest_way else 0):
        late = [
            (a, b) for a, b in graph.arrows if columns[b] <= columns[a] and b not in graph.roots and a != b
        ]
        columns.update({b: min(columns[a] + 1, len(columns)) for a, b in late})
    sure = {node for arrow in graph.arrows.values() if arrow.is_sure for node in (arrow.source, arrow.target)}
    first = min(columns.values(), default=0)
    boxes = {
        node: Box(node, _shortened(node.name), column - first, node in sure or node in graph.roots)
        for node, column in columns.items()
    }
    order = _place_rows(graph.roots, branches, boxes)
    widths = [0.0] * (max((box.column for box in order), default=0) + 1)
    for box in order:
        letters = max(
            len(box.label), min(len(box.node.at.path.rpartition("/")[2]) if box.node.at else 0, _MOST_LETTERS)
        )
        widths[box.column] = max(widths[box.column], round(letters * _LETTER) + _PADDING)
    lefts = list(accumulate((width + _GAP for width in widths), initial=float(_MARGIN)))
    for box in order:
        box.x, box.width = lefts[box.column], widths[box.column]
    curves = [(arrow, _curve(boxes[arrow.source], boxes[arrow.target])) for arrow in graph.arrows.values()]
    height = max((box.y for box in order), default=0) + BOX_HEIGHT + _MARGIN
    return Drawing(order, curves, lefts[-1] - _GAP + 2 * _MARGIN, height)


def _spread(graph: Graph) -> tuple[dict[Node, int], dict[tuple[Node, int], list[Node]]]:
    """Each node's column, and what branches from it to the left (-1) and right (1). Guesses come last."""
    neighbours: dict[tuple[Node, int], list[Node]] = defaultdict(list)
    for arrow in sorted(graph.arrows.values(), key=lambda arrow: not arrow.is_sure):
        neighbours[arrow.source, 1].append(arrow.target)
        neighbours[arrow.target, -1].append(arrow.source)
    columns, branches = dict.fromkeys(graph.roots, 0), defaultdict(list)
    waiting = deque((root, side) for root in graph.roots for side in (1, -1))
    while waiting:
        node, side = waiting.popleft()
        for other in neighbours[node, side]:
            if other not in columns:
                columns[other] = columns[node] + side
                branches[node, side].append(other)
                waiting.append((other, side))
    return columns, branches


def _place_rows(
    roots: Collection[Node], branches: dict[tuple[Node, int], list[Node]], boxes: dict[Node, Box]
) -> list[Box]:
    """A node is level with its first branch, so the root stays in view however long the rest is."""
    order, top = [], 0
    for root in roots:
        boxes[root].y, rows = _MARGIN + top * _ROW, []
        order.append(boxes[root])
        for side in (-1, 1):
            row, waiting = top, list(reversed(branches[root, side]))
            while waiting:
                node = waiting.pop()
                boxes[node].y = _MARGIN + row * _ROW
                order.append(boxes[node])
                waiting += reversed(branches[node, side])
                row += not branches[node, side]
            rows.append(row)
        top = max(top + 1, *rows)
    taken: set[tuple[int, float]] = set()
    for box in order:
        while (box.column, box.y) in taken:
            box.y += _ROW
        taken.add((box.column, box.y))
    return order


def _curve(source: Box, target: Box) -> str:
    x, y, middle = source.x + source.width, source.y + BOX_HEIGHT / 2, target.y + BOX_HEIGHT / 2
    if source is target:
        return f"M{x} {y - 8}c24 -8 24 24 0 16"
    if source.column == target.column:
        return f"M{x} {y}C{x + 30} {y} {x + 30} {middle + 6} {x} {middle + 6}"
    if source.column + 1 == target.column:
        return f"M{x} {y}C{x + _GAP / 2} {y} {x + _GAP / 2} {middle} {target.x} {middle}"
    # It passes between two rows, and not behind the boxes of the columns that it skips.
    lane, bend = target.y + BOX_HEIGHT + (_ROW - BOX_HEIGHT) / 2, _GAP / 3
    if source.column < target.column:
        out, back = x + _GAP, target.x - _GAP
        leaving, arriving = (
            f"{x + 2 * bend} {y} {x + bend} {lane}",
            f"{back + 2 * bend} {lane} {back + bend} {middle}",
        )
    else:
        out, back = x, target.x
        leaving, arriving = (
            f"{x + bend} {y} {x + bend} {lane}",
            f"{back - bend} {lane} {back - bend} {middle}",
        )
    return f"M{x} {y}C{leaving} {out} {lane}H{back}C{arriving} {target.x} {middle}"


def _shortened(name: str) -> str:
    return name if len(name) <= _MOST_LETTERS else "…" + name[1 - _MOST_LETTERS :]
