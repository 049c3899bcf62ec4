"""The `xref` command."""

import importlib
import os
import sys
from typing import Any

import click

from xref.cli.terminal import harmless
from xref.errors import XrefError

# Each is loaded when it is used. That keeps start-up short, and `xref` free of `indexer` and `web`.
_COMMANDS = {
    "index": "indexer.command:index_command",
    "serve": "web.serve:serve_command",
    "sync": "indexer.sync:sync_command",
    "token": "xref.cli.tokens:token_command",
    "search": "xref.cli.search:search_command",
    "def": "xref.cli.navigation:definition_command",
    "refs": "xref.cli.navigation:references_command",
    "callers": "xref.cli.navigation:callers_command",
    "callees": "xref.cli.navigation:callees_command",
    "paths": "xref.cli.navigation:paths_command",
    "impls": "xref.cli.navigation:implementations_command",
    "bases": "xref.cli.navigation:bases_command",
    "hierarchy": "xref.cli.navigation:hierarchy_command",
    "launches": "xref.cli.navigation:launches_command",
    "kernels": "xref.cli.kernels:kernels_command",
    "type": "xref.cli.explaining:type_command",
    "expand": "xref.cli.explaining:expand_command",
    "trace": "xref.cli.traces:trace_command",
    "outline": "xref.cli.navigation:outline_command",
    "includers": "xref.cli.navigation:includers_command",
    "twin": "xref.cli.navigation:twin_command",
    "changes": "xref.cli.history:changes_command",
    "log": "xref.cli.history:log_command",
    "blame": "xref.cli.history:blame_command",
    "diff": "xref.cli.history:diff_command",
    "timeline": "xref.cli.revisions:timeline_command",
    "revisions": "xref.cli.revisions:revisions_command",
    "status": "xref.cli.state:status_command",
    "check": "xref.cli.state:check_command",
    "lsp": "xref.editors.lsp:lsp_command",
    "mcp": "xref.editors.mcp:mcp_command",
    "completion": "xref.cli.completion:completion_command",
}

EXIT_ERROR, EXIT_INTERRUPTED = 2, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, name = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(module), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            # The reader has all it wants. Python would complain again as it flushes on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            _fail(ctx, f"{error.format_message()} See `{command} --help`.")
        except XrefError as error:
            _fail(ctx, str(error))


def _fail(ctx: click.Context, message: str) -> None:
    click.echo(f"xref: {harmless(message)}", err=True)
    ctx.exit(EXIT_ERROR)


@click.group("xref", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="xref", message="xref %(version)s")
def main() -> None:
    """Search and navigate large C++ and CUDA trees, without a build.

    Start with `xref index` in a tree, then `xref search WORD` or `xref serve`.
    The exit status is 0 if something was found, 1 if nothing was, and 2 on an error or an incomplete answer.
    """
