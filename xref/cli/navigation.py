"""The commands that ask about a name, a place or a file. Each line they print starts with a place."""

import re
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import click

from xref.cli.asking import Asker, limit_option, offset_option, query_command
from xref.cli.completion import complete_query
from xref.cli.drawing import FORMATS
from xref.cli.labels import scope_label
from xref.cli.lists import Navigating, Picture, print_list, show
from xref.cli.terminal import KIND, NOTE, PATH
from xref.errors import BadInput
from xref.facade.navigation import MAX_DEPTH, NavigationQuestions
from xref.model import graphs
from xref.model.symbols import (
    Call,
    Definition,
    Derivation,
    Includer,
    Launch,
    Place,
    Reference,
    Symbol,
    Target,
    Twin,
    written_as,
)
from xref.selection import printable

_PAGE, _PATHS = 100, 10
_PLACE = re.compile(r"(?s)(.+?):([0-9]{1,9})(?::([0-9]{1,9}))?:?")

_path_argument = click.argument("path", type=click.Path())
_depth_option = click.option(
    "--depth", type=click.IntRange(1), default=1, metavar="N", help="Levels to follow."
)
_within_option = click.option("--within", metavar="PATH", help="Keep to one file or folder.")
_confidence_option = click.option(
    "--confidence", type=click.Choice(["resolved", "possible"]), help="Keep what is sure, or what is not."
)
_count_option = click.option("--count", is_flag=True, help="Print only how many there are.")
_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS),
    help="`dot` is for Graphviz. Default: a tree where a terminal shows several levels, and else lines.",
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
    uses = symbol.uses if isinstance(symbol, Definition) and asker.out.is_interactive else None
    count = f"{uses:,} use{'s' * (uses != 1)}" if uses and symbol.role == "definition" else None
    return _line(asker, symbol, text, kind, name, symbol.condition and f"#if {symbol.condition}", count)


def _reference_line(asker: Navigating, reference: Reference) -> str:
    config = f"<<<{reference.config}>>>" if isinstance(reference, Launch) else None
    return _line(
        asker, reference, reference.text.strip(), reference.role, config, scope_label(reference.scope)
    )


def _call_line(asker: Navigating, call: Call) -> str:
    return _line(asker, call, f"{'  ' * (call.depth - 1)}{call.caller} -> {call.callee}", "")


def _includer_line(asker: Navigating, includer: Includer) -> str:
    through = f": through {asker.shown(includer.included)}" if includer.depth > 1 else ""
    return asker.out.place(asker.shown(includer.path), includer.line) + asker.out.paint(through, NOTE)


def _path_lines(asker: Navigating, path: list[Call]) -> str:
    return "".join(f"{_call_line(asker, call)}\n" for call in path)


def _derivation_line(asker: Navigating, step: Derivation) -> str:
    at, unsure = step.derived_at, "  (possible)" * (step.confidence == "possible")
    text = asker.out.paint(f"{step.derived} -> {step.base}") + asker.out.paint(unsure, NOTE)
    return f"{asker.out.place(asker.shown(at.path), at.line, at.column)}: {text}"


def _twin_line(asker: Navigating, twin: Twin) -> str:
    absent = "" if twin.exists else asker.out.paint("  (not in the tree)", NOTE)
    return asker.out.paint(asker.shown(twin.path), PATH) + absent


@_target_command("def")
def definition_command(asker: Navigating, target: Target, **options: Any) -> None:
    """Show where a name is defined, best first."""
    print_list(
        asker, lambda: asker.index.definition(target, **options), attrgetter("definitions"), _symbol_line
    )


@_target_command("refs")
@click.option(
    "--role", help="Keep one role: definition, declaration, call, write, address, launch, register, use."
)
@click.option("--overrides", is_flag=True, help="Take in the uses of the methods that override it.")
@_within_option
@_confidence_option
@_count_option
def references_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the uses of a symbol, each with its role and function."""
    show(asker, partial(asker.index.references, target), options, attrgetter("references"), _reference_line)


@_target_command("callers")
@_depth_option
@_within_option
@_confidence_option
@_count_option
@_format_option
def callers_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the calls of a function."""
    picture = Picture(graphs.of_callers, (True,), options["depth"] > 1)
    show(asker, partial(asker.index.callers, target), options, attrgetter("calls"), _call_line, picture)


@_target_command("callees")
@_depth_option
@click.option("--to-kernel", is_flag=True, help="Keep only the chains of calls that end in a kernel launch.")
@_within_option
@_confidence_option
@_count_option
@_format_option
def callees_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the calls that a function makes."""
    picture = Picture(graphs.of_callees, (False,), options["depth"] > 1 or options["to_kernel"])
    show(asker, partial(asker.index.callees, target), options, attrgetter("calls"), _call_line, picture)


@query_command("paths", NavigationQuestions)
@click.argument("start", metavar="FROM", shell_complete=complete_query)
@click.argument("goal", metavar="TO", shell_complete=complete_query)
@click.option("--depth", type=click.IntRange(1), default=12, metavar="N", help="The most calls in a chain.")
@click.option("--sure", is_flag=True, help="Follow no call that is only possible.")
@click.option("--limit", metavar="N|all", help="How many chains to show. Default: 10.")
@offset_option
@_format_option
def paths_command(asker: Navigating, start: str, goal: str, limit: str | None, **options: Any) -> None:
    """List the chains of calls from one function to another, shortest first.

    FROM and TO are names, such as Tensor::sizes, or PATH:LINE:COLUMN.
    """
    written = [written_as(parse_target(asker, end)) for end in (start, goal)]
    options["limit"] = asker.limit(limit or str(_PATHS), _PATHS)
    picture = Picture(graphs.of_paths, (False,), True)
    show(asker, partial(asker.index.paths, *written), options, attrgetter("paths"), _path_lines, picture)


@_target_command("impls")
@_within_option
@_count_option
def implementations_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List subclasses, specialisations, overrides, or the functions stored in a field."""
    ask = partial(asker.index.implementations, target)
    show(asker, ask, options, attrgetter("implementations"), _symbol_line)


@_target_command("bases")
def bases_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the base classes of a class."""
    print_list(asker, lambda: asker.index.bases(target, **options), attrgetter("bases"), _symbol_line)


@_target_command("hierarchy")
@click.option("--depth", type=click.IntRange(1), default=MAX_DEPTH, metavar="N", help="Levels to follow.")
@_format_option
def hierarchy_command(asker: Navigating, target: Target, **options: Any) -> None:
    """Show a type's bases and subclasses, and which derives from which."""
    picture = Picture(graphs.of_derivations, (False, True), True, ("derives from", "is a base of"))
    ask = partial(asker.index.hierarchy, target)
    show(asker, ask, options, attrgetter("derivations"), _derivation_line, picture)


@_target_command("launches")
@_within_option
@_confidence_option
@_count_option
def launches_command(asker: Navigating, target: Target, **options: Any) -> None:
    """List the launches of a GPU kernel, each with its configuration."""
    show(asker, partial(asker.index.launches, target), options, attrgetter("launches"), _reference_line)


@query_command("outline", NavigationQuestions)
@_path_argument
@click.option("--locals", "with_locals", is_flag=True, help="List locals and arguments too.")
def outline_command(asker: Navigating, path: str, with_locals: bool) -> None:
    """List the symbols of a file."""
    print_list(
        asker,
        lambda: asker.index.outline(asker.index_path(path), locals=with_locals),
        attrgetter("symbols"),
        _symbol_line,
    )


@query_command("includers", NavigationQuestions)
@_path_argument
@limit_option
@offset_option
@_depth_option
@_count_option
def includers_command(asker: Navigating, path: str, limit: str | None, **options: Any) -> None:
    """List the #include lines that name a file."""
    ask = partial(asker.index.includers, asker.index_path(path))
    show(asker, ask, options | {"limit": asker.limit(limit, _PAGE)}, attrgetter("includers"), _includer_line)


@query_command("twin", NavigationQuestions)
@_path_argument
def twin_command(asker: Navigating, path: str) -> None:
    """Show the HIP counterpart of a CUDA file, or the reverse."""
    print_list(asker, lambda: asker.index.twin(asker.index_path(path)), attrgetter("twins"), _twin_line)
