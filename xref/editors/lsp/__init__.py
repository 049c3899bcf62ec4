"""`xref lsp`: the language server."""

from pathlib import Path

import click

from xref.editors.backend import Backend, backend_options


def _read_maps(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, Path]:
    folders = {}
    for value in values:
        folder, equals, prefix = value.rpartition("=")
        if not equals or not folder:
            raise click.BadParameter(f"{value!r} is not FOLDER=PATH, such as ~/src/engine=engine.")
        folders[prefix.strip("/")] = Path(folder).expanduser()
    return folders


@click.command("lsp")
@backend_options
@click.option(
    "--map",
    "maps",
    metavar="FOLDER=PATH",
    multiple=True,
    callback=_read_maps,
    help="With --server: a local folder and its path on the server. May be repeated.",
)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def lsp_command(
    root: Path | None,
    index: str | None,
    config: str | None,
    server: str | None,
    no_index: bool,
    rev: str | None,
    maps: dict[str, Path],
) -> None:
    """Run the language server on standard input and output.

    It indexes ROOT, or else the folder that the editor opens, and follows edits. With --server it asks a
    team's server instead, and ROOT is the local checkout. With --rev, or the initialisation option `rev`,
    it answers for that revision, and its places open read-only copies of that revision's files.

    Example: xref lsp --server http://code.example.org:8080
    """
    from xref.editors.lsp.server import Server

    if maps and not server:
        raise click.UsageError("--map needs --server.")
    Server(Backend(root, index, config, server, no_index, rev), maps).run()
