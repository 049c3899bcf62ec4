"""The commands that explain a type or a macro."""

from collections.abc import Callable

import click

from xref.cli.asking import Asker, query_command
from xref.cli.completion import complete_query
from xref.cli.navigation import parse_target
from xref.cli.terminal import KIND, NOTE
from xref.facade.explaining import ExplainingQuestions
from xref.model.explanations import Expansion, TypeChain, TypeStep

Explaining = Asker[ExplainingQuestions]


def _explaining_command(name: str) -> Callable[[Callable[..., None]], click.Command]:
    def decorate(function: Callable[..., None]) -> click.Command:
        command = query_command(name, ExplainingQuestions)(function)
        click.argument("target", shell_complete=complete_query)(command)
        return click.option("--prefer", metavar="FOLDER", help="A folder that breaks ties.")(command)

    return decorate


@_explaining_command("type")
def type_command(asker: Explaining, target: str, prefer: str | None) -> None:
    """Show what a C++ type comes to, one alias a line.

    TARGET is PATH:LINE:COLUMN, on a name, `auto` or an operator; or a name, such as Gemm::Element.
    For a function, the type is the one that it returns.
    """

    def ask() -> TypeChain:
        return asker.index.type_of(parse_target(asker, target), prefer=prefer and asker.index_path(prefer))

    def show_step(step: TypeStep) -> None:
        out = asker.out
        place = ""
        if step.path and step.line and step.column:
            place = f"{out.place(asker.shown(step.path), step.line, step.column)}: "
        notes = [out.paint(step.kind, KIND), out.paint(step.name, NOTE)]
        out.write("  ".join(filter(None, [place + out.paint(step.text), *notes])))

    def show_rest(chain: TypeChain, shown: int) -> None:
        _remark(asker, chain.reason, is_answered=bool(shown))

    asker.answer(ask, lambda chain: chain.steps, show_step, show_rest)


@_explaining_command("expand")
def expand_command(asker: Explaining, target: str, prefer: str | None) -> None:
    """Show the use of a macro expanded.

    TARGET is PATH:LINE:COLUMN, on the macro's name; or its name, with or without arguments: 'MIN(a, 2)'.
    """

    def ask() -> Expansion:
        return asker.index.expand(parse_target(asker, target), prefer=prefer and asker.index_path(prefer))

    def lines_of(expansion: Expansion) -> list[str]:
        return [] if expansion.text is None else expansion.text.split("\n")

    def show_rest(expansion: Expansion, shown: int) -> None:
        if expansion.text == "":
            asker.out.remark(f"{expansion.use} expands to nothing.")
        _remark(asker, expansion.reason, is_answered=bool(shown))

    asker.answer(ask, lines_of, lambda line: asker.out.write(asker.out.paint(line)), show_rest)


def _remark(asker: Explaining, reason: str, is_answered: bool) -> None:
    if reason:
        asker.out.remark(f"(possible: {reason})" if is_answered else f"xref: {reason}")
