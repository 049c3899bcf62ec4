"""`xref mcp`: the server for coding agents."""

from importlib.util import find_spec
from pathlib import Path

import click

from xref.editors.backend import Backend, backend_options
from xref.errors import Unavailable


@click.command("mcp")
@backend_options
def mcp_command(
    root: Path | None,
    index: str | None,
    config: str | None,
    server: str | None,
    no_index: bool,
    rev: str | None,
) -> None:
    """Run the Model Context Protocol server on standard input and output.

    It indexes ROOT, or else the working folder, and follows edits. With --server it asks a team's server.

    Example: xref mcp ~/src/engine
    """
    if find_spec("mcp") is None:
        raise Unavailable("the MCP SDK is not installed; run `pip install 'mcp>=2'` where xref is installed")
    from xref.editors.serving import make_server

    with Backend(root, index, config, server, no_index, rev).open(Path.cwd()) as connection:
        make_server(connection).run("stdio")
