"""`xref sync`."""

import signal
import sys
import time

import click

from indexer.command import index_command
from indexer.mirror.fetching import forget, unnamed_mirrors
from indexer.mirror.schedule import fetch_once
from indexer.tree import Request
from xref.cli.options import config_option, index_option
from xref.errors import BadInput, Unavailable
from xref.freshness import is_current
from xref.store import is_url, open_engine
from xref.store.engine import Locked


@click.command("sync")
@click.argument("root", required=False)
@click.option(
    "--project", "projects", multiple=True, metavar="NAME", help="Only this one. Repeat it for more."
)
@index_option
@config_option
@click.option("--no-index", is_flag=True, help="Only fetch.")
@click.option("--no-link", is_flag=True, help="Stop when search is ready, and store no references.")
@click.option(
    "--prune", is_flag=True, help="Delete the mirrors of projects that the settings no longer name."
)
@click.pass_context
def sync_command(
    context: click.Context,
    root: str | None,
    projects: tuple[str, ...],
    index: str | None,
    config: str | None,
    no_index: bool,
    no_link: bool,
    prune: bool,
) -> None:
    """Fetch the projects that have a `url`, and index what is new.

    A running server is left to do the indexing. The exit status is 2 if a project could not be fetched.
    ROOT only finds the index, as for `xref index`; nothing is fetched into it.

    \b
    Example:
      xref sync --config site.toml
    """
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    started, site = time.monotonic(), Request(root, index, config).site()
    if not site.remotes and not prune:
        raise BadInput("no project has a `url`; name the settings file that lists them with --config")
    if unknown := [name for name in projects if name not in site.remotes]:
        raise BadInput(
            f"no project {unknown[0][:80]!r} has a `url`; those that do: {', '.join(site.remotes)}"
        )
    asked, changed, failed = len(set(projects) or site.remotes), 0, 0
    for outcome in fetch_once(site, projects or None):
        changed, failed = changed + outcome.has_changed, failed + bool(outcome.fetch.error)
        if outcome.has_changed:
            click.echo(f"{outcome.project}: {outcome.fetch.commit[:8] or 'no commit yet'}")
        for problem in outcome.problems():
            click.echo(f"warning: {problem}", err=True)
    counts = f"{changed:,} changed, {asked - changed - failed:,} unchanged, {failed:,} failed"
    click.echo(f"Fetched in {time.monotonic() - started:.1f} s: {counts}.")
    for project, place in unnamed_mirrors(site).items():
        if prune:
            forget(site, project, place)
        click.echo(f"{place} is {'deleted' if prune else 'no longer used; --prune deletes it'}.")
    if not no_index and (is_url(site.location) or not is_current(open_engine(site.location)) or site.is_new):
        try:
            context.invoke(
                index_command, root=root, index=index, config=config, no_link=no_link, no_clone=True
            )
        except Locked:
            click.echo("Another xref is writing to the index. If it is a watcher, it takes this in.")
    if failed:
        raise Unavailable(f"{failed:,} of {asked:,} projects could not be fetched, and stay as they were")
