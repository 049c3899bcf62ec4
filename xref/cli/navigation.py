"""The commands that ask about a name, a place or a file. Each line they print starts with a place."""

import re
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

import click

from xref.cli.asking import Asker, limit_option, offset_option, query_command
from xref.cli.completion import complete_query
from xref.cli.terminal import KIND, NOTE, PATH, scope_label
from xref.errors import BadInput
from xref.facade.navigation import NavigationQuestions
from xref.model.symbols import Call, Includer, Launch, Listing, Place, Reference, Symbol, Target, Twin
from xref.selection import printable

T = TypeVar("T")
L = TypeVar("L", bound=Listing)
Navigating = Asker[NavigationQuestions]

_PAGE = 100
_PLACE = re.compile(r"(?s)(.+?):([0-9]{1,9})(?::([0-9]{1,9}))?:?")

_path_argument = click.argument("path", type=click.Path())
_depth_option = click.option(
    "--depth", type=click.IntRange(1), default=1, metavar="N", help="Levels to follow."
)


def _target_command(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """A command about a TARGET. Its function gets the target parsed, and the rest as the facade takes it."""

    def decorate(function: Callable[..., None]) -> click.Command:
        def run(asker: Navigating, target: str, limit: str | None, **options: Any) -> None:
            for folder in ("prefer", "within"):
                if options.get(folder):
                    options[folder] = asker.index_path(options[folder])
            function(asker, parse_target(asker, target), limit=asker.limit(limit, _PAGE), **options)

        run.__dict__.update(function.__dict__)
        run.__doc__ = f"{function.__doc__}\n\nTARGET is a name, such as Tensor::sizes, or PATH:LINE:COLUMN."
        command = query_command(name, NavigationQuestions)(run)
        click.argument("target", shell_complete=complete_query)(command)
        click.option("--prefer", metavar="FOLDER", help="A folder that breaks ties.")(command)
        return offset_option(limit_option(command))

    return decorate


def parse_target(asker: Asker[Any], text: str) -> Target:
    place = _PLACE.fullmatch(text)
    if not place:
        return printable(text)
    if place[3] is None:
        raise BadInput(f"{text} has no column; give a place as PATH:LINE:COLUMN")
    return Place(asker.index_path(place[1]), int(place[2]), int(place[3]))


def _list(
    asker: Navigating,
    ask: Callable[[], L],
    items_of: Callable[[L], Sequence[T]],
    line_of: Callable[[Navigating, T], str],
) -> None:
    def show_rest(answer: L, shown: int) -> None:
        if answer.more:
            asker.out.remark("There are more; --limit all shows them.")
        elif not (shown or answer.truncated) and asker.out.is_interactive:
            asker.out.remark("Nothing found.")

    asker.answer(ask, items_of, lambda item: asker.out.write(line_of(asker, item)), show_rest)


def _line(
    asker: Navigating, item: Symbol | Reference | Call, text: str, kind: str, *notes: str | None
) -> str:
    out = asker.out
    is_unsure = getattr(item, "confidence", "") == "possible"
    details = "".join(f"  {out.paint(note, NOTE)}" for note in (*notes, "(possible)" * is_unsure) if note)
    kind = f"  {out.paint(kind, KIND)}" if kind else ""
    return f"{out.place(asker.shown(item.path), item.line, item.column)}: {out.paint(text)}{kind}{details}"


def _symbol_line(asker: Navigating, symbol: Symbol) -> str:
    is_declaration = symbol.role == "declaration" and symbol.kind != "registration"
    kind = " ".join(filter(None, (symbol.space, symbol.kind, "declaration" * is_declaration)))
    text = " ".join(symbol.signature.split()) or symbol.name
    name = symbol.qualified_name if symbol.qualified_name != symbol.name else None
    return _line(asker, symbol, text, kind, name, symbol.condition and f"#if {symbol.condition}")


def _reference_line(asker: Navigating, reference: Reference) -> str:
    config = f"<<<{reference.config}>>>" if isinstance(reference, Launch) else None
    return _line(
        asker, reference, reference.text.strip(), reference.role, config, scope_label(reference.scope)
    )


def _call_line(asker: Navigating, call: Call) -> str:
    return _line(asker, call, f"{'  ' * (call.depth - 1)}{call.caller} -> {call.callee}", "")


def _includer_line(asker: Navigating, includer: Includer) -> str:
    return asker.out.place(asker.shown(includer.path), includer.line)


def _twin_line(asker: Navigating, twin: Twin) -> str:
    absent = "" if twin.exists else asker.out.paint("  (not in the tree)", NOTE)
    return asker.out.paint(asker.shown(twin.path), PATH) + absent


@_target_command("def")
def definition_command(asker: Navigating, target: Target, **options: Any) -> None:
    """Show where a name is defined, best first."""
    _list(asker, lambda: asker.index.definition(target, **options), attrgetter("definitions"), _symbol_line)


@_target_command("refs")
@click.option(
    "--role", help="Keep one role: definition, declaration, call, write, address, launch, register, use."
)
@click.option("--within", metavar="PATH", help="Keep to one file or folder.")
def references_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the uses of a symbol, each with its role and function."""
    _list(asker, lambda: asker.index.references(target, **options), attrgetter("references"), _reference_line)


@_target_command("callers")
@_depth_option
def callers_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the calls of a function."""
    _list(asker, lambda: asker.index.callers(target, **options), attrgetter("calls"), _call_line)


@_target_command("callees")
@_depth_option
@click.option("--to-kernel", is_flag=True, help="Keep only the chains of calls that end in a kernel launch.")
def callees_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the calls that a function makes."""
    _list(asker, lambda: asker.index.callees(target, **options), attrgetter("calls"), _call_line)


@_target_command("impls")
def implementations_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List subclasses, specialisations, overrides, or the functions stored in a field."""
    _list(
        asker,
        lambda: asker.index.implementations(target, **options),
        attrgetter("implementations"),
        _symbol_line,
    )


@_target_command("bases")
def bases_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the base classes of a class."""
    _list(asker, lambda: asker.index.bases(target, **options), attrgetter("bases"), _symbol_line)


@_target_command("launches")
def launches_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the launches of a GPU kernel, each with its configuration."""
    _list(asker, lambda: asker.index.launches(target, **options), attrgetter("launches"), _reference_line)


@query_command("outline", NavigationQuestions)
@_path_argument
@click.option("--locals", "with_locals", is_flag=True, help="List locals and arguments too.")
def outline_command(asker: Navigating, path: str, with_locals: bool) -> None:
    """List the symbols of a file."""
    _list(
        asker,
        lambda: asker.index.outline(asker.index_path(path), locals=with_locals),
        attrgetter("symbols"),
        _symbol_line,
    )


@query_command("includers", NavigationQuestions)
@_path_argument
@limit_option
@offset_option
def includers_command(asker: Navigating, path: str, limit: str | None, offset: int) -> None:
    """List the #include lines that name a file."""
    most = asker.limit(limit, _PAGE)
    _list(
        asker,
        lambda: asker.index.includers(asker.index_path(path), limit=most, offset=offset),
        attrgetter("includers"),
        _includer_line,
    )


@query_command("twin", NavigationQuestions)
@_path_argument
def twin_command(asker: Navigating, path: str) -> None:
    """Show the HIP counterpart of a CUDA file, or the reverse."""
    _list(asker, lambda: asker.index.twin(asker.index_path(path)), attrgetter("twins"), _twin_line)
