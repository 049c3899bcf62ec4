"""Prints a list: line by line, as its length, or as a picture."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from xref.cli import drawing
from xref.cli.asking import Asker
from xref.cli.terminal import NOTE
from xref.facade.navigation import NavigationQuestions
from xref.model.graphs import Arrow, Graph, Node
from xref.model.symbols import CountedListing, Listing

T = TypeVar("T")
L = TypeVar("L", bound=Listing)
Navigating = Asker[NavigationQuestions]


class Picture(NamedTuple):
    graph_of: Callable[[Any], Graph]
    upwards: tuple[bool, ...]
    """For each tree that the terminal draws of it, whether that goes against the arrows."""
    suits_terminal: bool
    captions: tuple[str, ...] = ("",)


def print_list(
    asker: Navigating,
    ask: Callable[[], L],
    items_of: Callable[[L], Sequence[T]],
    line_of: Callable[[Navigating, T], str],
) -> None:
    def show_item(item: T) -> None:
        asker.out.write(line_of(asker, item))

    asker.answer(ask, items_of, show_item, lambda answer, shown: _remark(asker, answer, shown))


def show(
    asker: Navigating,
    ask: Callable[..., L],
    options: dict[str, Any],
    items_of: Callable[[L], Sequence[T]],
    line_of: Callable[[Navigating, T], str],
    picture: Picture | None = None,
) -> None:
    """`options` are the question's, and perhaps `count` and `form`."""
    is_counted, form = options.pop("count", False), options.pop("form", None)
    is_drawn = picture and picture.suits_terminal and asker.out.is_interactive and not options["offset"]
    form = form or ("tree" if is_drawn else "lines")
    if is_counted:
        _print_total(asker, lambda limit: ask(**options | {"limit": limit, "offset": 0}), items_of)
    elif picture is None or form == "lines":
        print_list(asker, lambda: ask(**options), items_of, line_of)
    else:
        items: list[T] = []

        def draw(answer: L, shown: int) -> None:
            for line in _picture_lines(asker, picture, picture.graph_of(items), form):
                asker.out.write(line)
            _remark(asker, answer, shown)

        asker.answer(lambda: ask(**options), items_of, items.append, draw)


def _print_total(
    asker: Navigating, ask: Callable[[int | None], Any], items_of: Callable[[Any], Sequence[T]]
) -> None:
    def counted() -> Any:
        page = ask(1)
        return page if page.total_is_exact or not page.more else ask(None)

    asker.answer(counted, items_of, lambda _: None, lambda answer, _: asker.out.write(str(answer.total)))


def _picture_lines(asker: Navigating, picture: Picture, graph: Graph, form: str) -> Iterator[str]:
    if form != "tree":
        yield from drawing.dot_lines(graph) if form == "dot" else drawing.mermaid_lines(graph)
        return
    for upwards, caption in zip(picture.upwards, picture.captions, strict=True):
        yield from drawing.tree_lines(graph, upwards, partial(_branch, asker, caption))


def _branch(asker: Navigating, caption: str, node: Node, arrow: Arrow | None, is_repeat: bool) -> str:
    """A call is shown where it is made, and a type where it is defined."""
    out, at = asker.out, arrow.written_at if arrow and not caption else node.at
    notes = (
        [caption]
        if arrow is None
        else [f"{arrow.times} times" * (arrow.times > 1), "(possible)" * (not arrow.is_sure)]
    )
    notes.append("(as above)" * is_repeat)
    place = out.place(asker.shown(at.path), at.line, at.column) if at else ""
    return "  ".join(filter(None, [out.paint(node.name), place, *(out.paint(note, NOTE) for note in notes)]))


def _remark(asker: Navigating, answer: Listing, shown: int) -> None:
    if answer.more and isinstance(answer, CountedListing) and answer.total_is_exact:
        asker.out.remark(f"There are {answer.total:,} in all; --limit all shows them.")
    elif answer.more:
        asker.out.remark("There are more; --limit all shows them.")
    elif not (shown or answer.truncated) and asker.out.is_interactive:
        asker.out.remark("Nothing found.")
