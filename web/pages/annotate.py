"""The gutter of an annotated file: which commit wrote each line."""

from markupsafe import Markup

from web.pages.formats import seconds_of
from web.pages.paging import FilePage
from web.pages.routing import link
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


def blame_cells(blame: Blame, page: FilePage) -> dict[int, str]:
    """The HTML that goes before each line of a page. Newer commits get a stronger shade."""
    oldest_first = sorted(blame.commits, key=lambda revision: seconds_of(blame.commits[revision].date))
    shades = {
        revision: -(-rank * _AGE_SHADES // len(oldest_first)) for rank, revision in enumerate(oldest_first, 1)
    }
    cells: dict[int, str] = {}
    for run in blame.ranges:
        first, last = max(run.first_line, page.first_line), min(run.last_line, page.last_line)
        if first <= last:
            shade = shades.get(run.revision or "", 0)
            cells.update(dict.fromkeys(range(first, last + 1), f'<span class="blame age-{shade}"></span>'))
            cells[first] = _label(blame, run, shade, "first")
            if reminders := range(first + _LINES_PER_LABEL, last + 1, _LINES_PER_LABEL):
                cells.update(dict.fromkeys(reminders, _label(blame, run, shade, "again")))
    return cells


def _label(blame: Blame, run: BlameRange, shade: int, position: str) -> str:
    if run.revision is None:
        return _UNCOMMITTED.format(position)
    commit, before = blame.commits[run.revision], Markup()
    if run.previous_revision and run.previous_path:
        earlier = link("xref", run.previous_path, r=run.previous_revision, a="true")
        before = _BEFORE.format(f"{earlier}#{run.original_line}")
    return _LABEL.format(
        position=position,
        shade=shade,
        commit=link("commit", run.path, r=run.revision),
        title=f"{run.revision[:8]} {commit.summary} ({commit.author})",
        summary=commit.summary[:80] or run.revision[:8],
        author=commit.author,
        date=commit.date[:10],
        before=before,
    )
