"""The history of a path or a symbol, and the commits that a query finds."""

from flask import render_template, request
from markupsafe import Markup

from web.context import current_index
from web.pages.folders import indexed_file
from web.pages.form import SearchForm
from web.pages.oldnames import position_argument
from web.pages.routing import blueprint, count, link, revision_argument
from xref.model.changes import COMPARED_KINDS
from xref.model.history import Commit, History
from xref.model.symbols import Symbol

_COMMITS_PER_PAGE = 50


@blueprint.get("/history/", defaults={"path": ""})
@blueprint.get("/history/<tree:path>")
def history(path: str) -> str:
    path = path.rstrip("/")
    offset, limit = count("offset", 0), count("limit", _COMMITS_PER_PAGE, least=1, most=1_000)
    line, column = position_argument() if "at" in request.args else (0, 0)
    log = current_index().history(
        path,
        name=request.args.get("symbol") or None,
        line=line,
        column=column,
        limit=limit,
        offset=offset,
        revision=revision_argument(),
        after=request.args.get("after") or None,
    )
    picks = _picks(log, offset)
    listed = {commit.revision for commit in log.commits}
    return render_template(
        "history.html",
        path=log.path,
        log=log,
        is_indexed=not log.is_folder and indexed_file(log.path) is not None,
        picks=[pick and pick.revision for pick in picks],
        picked_elsewhere=list(
            {p.revision: p for p in picks[::-1] if p and p.revision not in listed}.values()
        ),
        offset=offset,
        limit=limit,
    )


def _picks(log: History, offset: int) -> list[Commit | None]:
    """The commits ticked as From and To. Only the first page suggests a pair of its own."""
    named = [request.args.get(side) for side in ("from", "to")]
    if not any(named) and not offset and len(log.commits) > 1:
        return [log.commits[1], log.commits[0]]
    return [current_index().commit(log.path, revision) if revision else None for revision in named]


@blueprint.app_template_global()
def symbol_history_link(symbol: Symbol) -> Markup:
    """For hover cards. Empty where there is no such history."""
    if symbol.kind not in COMPARED_KINDS or not current_index().has_history(symbol.path):
        return Markup()
    address = link("history", symbol.path, at=f"{symbol.line}:{symbol.column}")
    return Markup('<a href="{}" title="The commits that changed it">History</a>').format(address)


@blueprint.get("/commits")
def commits() -> str:
    offset, form = count("offset", 0), SearchForm.from_request()
    found = current_index().commits(form.text, within=form.within, limit=_COMMITS_PER_PAGE, offset=offset)
    return render_template(
        "commits.html", query=form.text, found=found, offset=offset, limit=_COMMITS_PER_PAGE
    )
