"""Shell completion."""

import click

from xref.cli.asking import Asker
from xref.errors import XrefError


def complete_query(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    """Symbols, paths and filters from the index, for a query's term or a target's name."""
    from xref.facade.hints import HintQuestions

    try:
        index = Asker(HintQuestions, ctx.params.get("index"), ctx.params.get("server")).index
        index = index.at(ctx.params.get("rev"))
        found = index.suggest(incomplete, limit=50).suggestions if incomplete else []
    except XrefError:
        return []
    return [suggestion.query for suggestion in found if suggestion.query.isprintable()]


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags and symbols.

    For example, put this in ~/.bashrc: eval "$(xref completion bash)"
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(ctx.find_root().command, {}, "xref", "_XREF_COMPLETE").source())
