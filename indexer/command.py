"""`xref index`."""

import contextlib
import signal
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

import click

from indexer.summary import Progress, Summary, for_terminal
from indexer.update import update_index
from xref.cli.options import config_option, index_option, revisions_option

_EXAMPLES_PER_REASON = 3
_REASONS_SHOWN = 12
_FILES_WITHOUT_BAR = 20


@click.command("index")
@click.argument("root", required=False)
@index_option
@config_option
@revisions_option
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(0, 1024),
    metavar="N",
    help="How many worker processes run. Default: one for each core.",
)
@click.option("--rebuild", is_flag=True, help="Index everything again. The old index answers until then.")
@click.option(
    "--forget-settings",
    is_flag=True,
    help="Drop the settings that the index remembers, and take the tree's own.",
)
@click.option("--watch", is_flag=True, help="Stay, and follow edits.")
@click.option("--poll", is_flag=True, help="Like --watch, by scanning again and again. For network disks.")
@click.option(
    "--projects/--no-projects",
    default=None,
    help="Make each top-level folder a project. Default: as in the last run.",
)
@click.option("--no-link", is_flag=True, help="Stop when search is ready, and store no references.")
@click.option(
    "--no-clone", is_flag=True, help="Do not clone the projects that have a `url` and no mirror yet."
)
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
def index_command(
    root: str | None,
    index: str | None,
    config: str | None,
    revisions: tuple[str, ...],
    jobs: int | None,
    rebuild: bool,
    forget_settings: bool,
    watch: bool,
    poll: bool,
    projects: bool | None,
    no_link: bool,
    no_clone: bool,
    scheduler: str | None,
) -> None:
    """Build the index of a tree, or bring it up to date.

    Only new and changed files are parsed. Search is then ready, and references are linked. A run that is
    stopped keeps what it has committed.

    \b
    Example:
      xref index ~/src/pytorch
    """
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    said: list[str] = []

    def say(summary: Summary, lines: Iterable[str]) -> None:
        for warning in (one for one in summary.warnings if one not in said):
            click.echo(f"warning: {for_terminal(warning)}", err=True)
        said.extend(summary.warnings)
        for line in lines:
            click.echo(for_terminal(line))

    def start_linking(summary: Summary) -> Progress | None:
        bars.close()
        to_link.append(summary.unlinked)
        say(
            summary,
            [*_report(summary), f"Search is ready. Linking the references of {_files(summary.unlinked)}."],
        )
        return bars.enter_context(progress_bar("Linking"))

    to_link: list[int] = []
    with contextlib.ExitStack() as bars:
        summary = update_index(
            root,
            index,
            config=config,
            jobs=jobs,
            rebuild=rebuild,
            projects=projects,
            scheduler=scheduler,
            progress=bars.enter_context(progress_bar()),
            forget_settings=forget_settings,
            revisions=revisions or None,
            link=not (no_link or watch or poll),  # The watcher links between edits.
            on_searchable=start_linking,
            clone=not (no_clone or watch or poll),  # Nor does it make others wait for a clone.
        )
    if to_link:
        seconds = summary.seconds - summary.search_seconds
        say(summary, [f"Linked {_files(to_link[0] - summary.unlinked)} in {seconds:.1f} s."])
    else:
        say(summary, _report(summary))
    if watch or poll:
        from indexer.watch import log_to_stderr, run_watcher

        log_to_stderr()
        run_watcher(
            summary.root,
            index,
            config,
            poll=poll,
            jobs=jobs,
            projects=projects,
            scheduler=scheduler,
            link=not no_link,
        )


@contextlib.contextmanager
def progress_bar(title: str = "Indexing") -> Iterator[Progress | None]:
    """The bar appears with the first report of a long run, so that a short one does not load it."""
    if not sys.stderr.isatty():
        yield None
        return
    with contextlib.ExitStack() as stack:
        shown: list[Progress] = []

        def report(done: int, total: int) -> None:
            if not shown and total > _FILES_WITHOUT_BAR:
                shown.append(stack.enter_context(_rich_bar(title)))
            if shown:
                shown[0](done, total)

        yield report


@contextlib.contextmanager
def _rich_bar(title: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = title, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("")
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _report(summary: Summary) -> Iterator[str]:
    work = summary.work or "nothing changed"
    size = f"{_files(summary.files)}, {summary.text_bytes / 2**20:,.1f} MB"
    verb = "Rebuilt" if summary.rebuilt else "Indexed"
    yield f"{verb} {summary.root} in {summary.search_seconds:.1f} s: {work}."
    yield f"The index at {summary.location} holds {size}."
    if summary.revisions or summary.revisions_dropped:
        news = f"{summary.revisions_indexed:,} new or moved, {summary.revisions_dropped:,} dropped"
        yield f"Revisions: {summary.revisions:,} ({news})."
    if summary.commits:
        yield f"Commit messages added: {summary.commits:,}."
    yield from _by_reason("Skipped", summary.skipped)
    yield from _by_reason("Searchable, but only partly understood", summary.partial)
    yield from _by_reason("Encoding guessed", summary.guessed)


def _files(count: int) -> str:
    return f"{count:,} file{'s' * (count != 1)}"


def _by_reason(title: str, reasons: dict[str, str]) -> Iterator[str]:
    if not reasons:
        return
    groups: dict[str, list[str]] = defaultdict(list)
    for path, reason in reasons.items():
        groups["symbolic link" if reason.startswith("symbolic link to ") else reason].append(path)
    yield f"{title}: {len(reasons):,} (`xref status` lists them)"
    for reason, paths in sorted(groups.items(), key=lambda group: -len(group[1]))[:_REASONS_SHOWN]:
        more = ", ..." if len(paths) > _EXAMPLES_PER_REASON else ""
        yield f"  {len(paths):>5,}  {reason}: {', '.join(paths[:_EXAMPLES_PER_REASON])}{more}"
