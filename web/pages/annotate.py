"""The gutter of an annotated file: which commit wrote each line."""

from dataclasses import dataclass, field

from flask import redirect, request
from markupsafe import Markup
from werkzeug.wrappers import Response

from web.context import current_index, parse_flag
from web.pages.formats import seconds_of
from web.pages.paging import FilePage
from web.pages.routing import at_line, blueprint, count, link
from xref.errors import NotFound, TooLarge
from xref.model.history import Blame, BlameRange

_AGE_SHADES = 5
_LINES_PER_LABEL = 30
"""A long run repeats its label, so that one is always in view."""
_LABEL = Markup(
    '<span class="blame {position} age-{shade}"><a href="{commit}" title="{title}">{summary}</a>'
    "<i>{author}</i><time>{date}</time>{before}</span>"
)
_BEFORE = Markup('<a class="before" href="{}" title="Annotate the file as it was before this change">‹</a>')
_UNCOMMITTED = '<span class="blame {}"><i>Not committed yet</i></span>'


@dataclass(frozen=True, slots=True)
class Annotation:
    cells: dict[int, str] = field(default_factory=dict)
    """The HTML that goes before each line of a page."""
    caveat: str = ""
    listed_as_ignored: int = 0
    ignores: bool = True


def annotation_of(path: str, revision: str | None, page: FilePage) -> Annotation:
    """Where git cannot say, the file is still shown, with the reason."""
    ignores = parse_flag("ignore_revs", request.args.get("ignore_revs") or "true")
    try:
        blame = current_index().blame(path, revision=revision, ignore_revs=ignores)
    except (NotFound, TooLarge) as error:
        return Annotation(caveat=str(error))
    return Annotation(_cells(blame, page), blame.caveat, blame.listed_as_ignored, ignores)


@blueprint.get("/before/<tree:path>")
def before(path: str) -> Response:
    """Leads from a line of `r2` to its place in `r1`. It takes a diff, so it waits for the click."""
    old, new, old_path = (request.args.get(name, "") for name in ("r1", "r2", "old_path"))
    place = current_index().line_before(path, new, count("line", 1, least=1), old_path or path, old)
    address = link(
        "xref", place.path, r=place.revision, a="true", ignore_revs=request.args.get("ignore_revs")
    )
    return redirect(at_line(address, place.line))


def _cells(blame: Blame, page: FilePage) -> dict[int, str]:
    """Newer commits get a stronger shade."""
    oldest_first = sorted(blame.commits, key=lambda revision: seconds_of(blame.commits[revision].date))
    shades = {
        revision: -(-rank * _AGE_SHADES // len(oldest_first)) for rank, revision in enumerate(oldest_first, 1)
    }
    cells: dict[int, str] = {}
    for run in blame.ranges:
        first, last = max(run.first_line, page.first_line), min(run.last_line, page.last_line)
        shade = shades.get(run.revision or "", 0)
        cells.update(dict.fromkeys(range(first, last + 1), f'<span class="blame age-{shade}"></span>'))
        for line in range(first, last + 1, _LINES_PER_LABEL):
            cells[line] = _label(blame, run, line, shade, "first" if line == first else "again")
    return cells


def _label(blame: Blame, run: BlameRange, line: int, shade: int, position: str) -> str:
    if run.revision is None:
        return _UNCOMMITTED.format(position)
    commit, before = blame.commits[run.revision], Markup()
    if run.previous_revision and run.previous_path:
        earlier = link(
            "before",
            run.path,
            r1=run.previous_revision,
            r2=run.revision,
            line=run.original_line + line - run.first_line,
            old_path=run.previous_path if run.previous_path != run.path else None,
            ignore_revs=request.args.get("ignore_revs"),
        )
        before = _BEFORE.format(earlier)
    is_known = not commit.is_boundary
    return _LABEL.format(
        position=position,
        shade=shade,
        commit=link("commit", run.path, r=run.revision),
        title=f"{run.revision[:8]} {commit.summary} ({commit.author})",
        summary=(commit.summary[:80] or run.revision[:8]) if is_known else f"{run.revision[:8]} or earlier",
        author=commit.author if is_known else "",
        date=commit.date[:10] if is_known else "",
        before=before,
    )
