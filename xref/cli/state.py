"""`xref status` and `xref check`."""

import time
from collections.abc import Iterator
from dataclasses import replace

import click

from xref.cli.asking import Asker, query_command
from xref.cli.options import config_option, index_option
from xref.errors import Unavailable
from xref.facade.files import FileQuestions
from xref.model.files import Problem, Status
from xref.model.projects import ProjectStatus

_PROBLEMS_SHOWN = 20


@query_command("status", FileQuestions, updates=False)
@click.option("--all", "show_all", is_flag=True, help="List every skipped file, as in a pipe.")
def status_command(asker: Asker[FileQuestions], show_all: bool) -> None:
    """Show what is indexed, and what was skipped or only partly understood."""
    status = asker.index.status()
    if asker.local and not status.ready:
        asker.local.folder()  # Raises the error that says why, if there is no usable index at all.
    if not status.caveat and asker.may_be_behind():
        status = replace(status, caveat="the tree may have changed; the next query takes that in")
    if asker.as_json:
        asker.write_json(status)
        return
    most = _PROBLEMS_SHOWN if asker.out.is_interactive and not show_all else None
    for line in (
        *_summary(status, str(asker.local.root) if asker.local else status.name),
        *_projects(status.project_statuses),
        *_problems("Revisions that are not current", status.missing_revisions, most),
        *_problems("Skipped", status.skipped, most),
        *_problems("Searchable as text, but symbols may be missing", status.partial, most),
        *_problems("Encoding guessed", status.guessed, most),
    ):
        asker.out.write(asker.out.paint(line))


def _summary(status: Status, root: str) -> Iterator[str]:
    yield f"Root:       {root}"
    if status.revision:
        yield f"Revision:   {status.revision}"
    yield f"State:      {status.caveat or 'ready'}"
    yield from (f"Warning:    {warning}" for warning in status.warnings)
    yield f"Files:      {status.files:,} ({status.lines:,} lines, {status.text_bytes / 1e6:,.1f} MB)"
    if status.linking:
        done = f"{status.linking.done:,} of {status.linking.total:,} files"
        yield f"Linked:     {done}; references are slower until `xref index` or a server has linked all"
    elif status.linked and not status.revision:
        yield "Linked:     all files"
    yield f"Languages:  {', '.join(f'{name} {count:,}' for name, count in status.languages.items())}"
    if status.projects:
        yield f"Projects:   {', '.join(status.projects)}"
    yield from (f"Group:      {group}: {', '.join(names)}" for group, names in status.groups.items())
    if status.revisions:
        yield f"Revisions:  {status.revisions:,} (`xref revisions` lists them)"
    if status.updated:
        yield f"Updated:    {_moment(status.updated)}"


def _projects(projects: list[ProjectStatus]) -> Iterator[str]:
    if not projects:
        return
    width = max(len("Project"), *(len(project.name) for project in projects))
    yield f"{'Project':{width + 2}}  Commit    {'Last fetch':19}  {'Last index':19}  Source"
    for one in projects:
        fetched, source = _moment(one.fetched) if one.url else "", f"{one.url} {one.branch}"
        times = f"{fetched:19}  {_moment(one.indexed):19}"
        yield f"  {one.name:{width}}  {one.commit[:8]:8}  {times}  {source}".rstrip()
        if one.error:
            since = (
                f" ({one.failures:,} in a row, since {_moment(one.failing_since)})" if one.failures else ""
            )
            yield f"    Error{since}: {one.error}"
        yield from (
            f"    Submodule {path} is not fetched: {why}" for path, why in one.missing_submodules.items()
        )


def _moment(seconds: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds)) if seconds else "never"


def _problems(heading: str, problems: list[Problem], most: int | None) -> Iterator[str]:
    if problems:
        yield f"{heading}: {len(problems):,}"
    yield from (f"  {problem.path}: {problem.reason}" for problem in problems[:most])
    if most and len(problems) > most:
        yield f"  and {len(problems) - most:,} more (--all)"


@click.command("check")
@index_option
@config_option
def check_command(index: str | None, config: str | None) -> None:
    """Verify the index's checksums, and that each file's text is whole."""
    asker = Asker(FileQuestions, index, server=None)
    assert asker.local is not None
    faults = asker.local.check()
    for fault in faults:
        asker.out.write(asker.out.paint(fault))
    if faults:
        raise Unavailable("the index is damaged; run `xref index --rebuild`")
    asker.out.write("The index is sound.")
