"""`xref revisions` and `xref timeline`."""

import click

from xref.cli.asking import Asker, limit_option, offset_option, query_command
from xref.cli.completion import complete_query
from xref.cli.navigation import parse_target
from xref.cli.terminal import KIND, MATCH, NOTE, NUMBER, PATH
from xref.facade.files import FileQuestions
from xref.facade.timeline import TimelineQuestions
from xref.model.files import Revision, Revisions
from xref.model.timeline import Event, Timeline

_EVENTS_ON_A_PAGE = 100
_STYLES = {"same": "", "removed": "31", "added": "32"}


@query_command("revisions", FileQuestions)
def revisions_command(asker: Asker[FileQuestions]) -> None:
    """List the indexed branches and tags: versions in their order, and then the others."""
    out = asker.out

    def show(found: Revisions, shown: int) -> None:
        width = max((len(one.name) for one in found.revisions), default=0)
        for one in found.revisions:
            projects = f"  {out.paint(', '.join(one.projects), NOTE)}" if one.projects else ""
            name, commit = out.paint(one.name.ljust(width)), out.paint(one.commit[:10], NUMBER)
            out.write(f"{name}  {commit}  {one.date[:10]}{projects}")
        if not found.revisions:
            out.remark("No revision is indexed; `xref index --revisions 'v*'` adds some.")

    def items_of(found: Revisions) -> list[Revision]:
        return found.revisions

    asker.answer(asker.index.revisions, items_of, lambda _: None, show)


@query_command("timeline", TimelineQuestions)
@click.argument("target", shell_complete=complete_query)
@click.option("--revisions", metavar="GLOB", help="Compare only the revisions whose names fit.")
@click.option("--brief", is_flag=True, help="Leave out the diffs.")
@limit_option
@offset_option
def timeline_command(
    asker: Asker[TimelineQuestions],
    target: str,
    revisions: str | None,
    brief: bool,
    limit: str | None,
    offset: int,
) -> None:
    """Show in which indexed release a symbol came, changed its signature or body, moved and went.

    TARGET is a name, such as Tensor::sizes, whose overloads and namesakes are listed one by one; or
    PATH:LINE:COLUMN, for one of them.
    """
    out = asker.out

    def ask() -> Timeline:
        most = asker.limit(limit, _EVENTS_ON_A_PAGE)
        return asker.index.timeline(
            parse_target(asker, target), revisions=revisions, limit=most, offset=offset
        )

    def show_event(event: Event) -> None:
        path = asker.shown(event.path, event.found_in) if event.found_in else asker.on_disk(event.path)
        notes = (event.note, "declaration" * (event.role != "definition"))
        what = f"{out.paint(event.change, MATCH)} in {out.paint(event.revision or 'the working tree', PATH)}"
        details = "".join(f"  {out.paint(note, NOTE)}" for note in notes if note)
        out.write(f"{out.place(path, event.line, event.column)}: {what}{details}")
        for hunk in () if brief else event.hunks:
            out.write(f"    {out.paint(hunk.header, KIND)}")
            for line in hunk.lines:
                out.write(f"    {out.paint(line.sign + line.text, _STYLES[line.kind])}")

    def show(found: Timeline, shown: int) -> None:
        for position, (symbol, events) in enumerate(found.by_symbol()):
            if position:
                out.write()
            signature = out.paint(" ".join(symbol.signature.split()), NOTE)
            out.write(f"{out.paint(symbol.kind, KIND)} {out.paint(symbol.qualified_name, '1')}  {signature}")
            for event in events:
                show_event(event)
        if found.more:
            out.remark(f"There are {found.total:,} events in all; --limit all shows them.")
        elif not (found.symbols or found.truncated):
            out.remark(f"xref: none of the {len(found.revisions):,} revisions declares {target}")

    asker.answer(ask, lambda found: [*found.events, *found.unreleased], lambda _: None, show)
