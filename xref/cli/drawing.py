"""A graph as a tree for the terminal, or as text for Graphviz or Mermaid."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from xref.cli.terminal import harmless
from xref.model.graphs import Arrow, Graph, Node

FORMATS = ("lines", "tree", "dot", "mermaid")


def tree_lines(
    graph: Graph, upwards: bool, describe: Callable[[Node, Arrow | None, bool], str]
) -> Iterator[str]:
    """`upwards` goes against the arrows. `describe` is told if a node's branches are drawn further up."""
    branches: dict[Node, list[tuple[Node, Arrow]]] = defaultdict(list)
    for arrow in graph.arrows.values():
        near, far = (arrow.target, arrow.source) if upwards else (arrow.source, arrow.target)
        branches[near].append((far, arrow))
    drawn: set[Node] = set()
    waiting: list[tuple[Node, Arrow | None, str, str]]
    waiting = [(root, None, "", "") for root in reversed(graph.roots) if branches[root]]
    while waiting:
        node, arrow_in, lead, indent = waiting.pop()
        is_repeat = node in drawn and bool(branches[node])
        yield lead + describe(node, arrow_in, is_repeat)
        drawn.add(node)
        for number, (far, arrow) in enumerate(() if is_repeat else reversed(branches[node])):
            line = "─ " if arrow.is_sure else "┄ "
            waiting.append(
                (far, arrow, indent + ("├" if number else "└") + line, indent + ("│  " if number else "   "))
            )


def dot_lines(graph: Graph) -> Iterator[str]:
    def quoted(text: str) -> str:
        return '"' + harmless(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') + '"'

    numbers = {node: number for number, node in enumerate(graph.nodes)}
    yield from ("digraph xref {", "  rankdir=LR;", '  node [shape=box, fontname="monospace"];')
    for node, number in numbers.items():
        place = f", tooltip={quoted(f'{node.at.path}:{node.at.line}')}" if node.at else ""
        yield f"  n{number} [label={quoted(node.name)}{place}{', style=bold' * (node in graph.roots)}];"
    for arrow in graph.arrows.values():
        style = "" if arrow.is_sure else " [style=dashed]"
        yield f"  n{numbers[arrow.source]} -> n{numbers[arrow.target]}{style};"
    yield "}"


def mermaid_lines(graph: Graph) -> Iterator[str]:
    numbers = {node: number for number, node in enumerate(graph.nodes)}
    yield "flowchart LR"
    for node, number in numbers.items():
        # A label is read as HTML and as Markdown.
        label = "".join(
            char if char.isalnum() or char in " :.,()" else f"#{ord(char)};" for char in harmless(node.name)
        )
        yield f'  n{number}["{label}"]'
    for arrow in graph.arrows.values():
        yield f"  n{numbers[arrow.source]} {'-->' if arrow.is_sure else '-.->'} n{numbers[arrow.target]}"
