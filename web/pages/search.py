"""The results page, one file's hits, the counts that refine a query, and the box's suggestions."""

from dataclasses import dataclass, replace

from flask import Response, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from web.api import json_response
from web.context import current_index, number
from web.pages.form import SearchForm
from web.pages.hits import DefiningHit, definitions_among, hit_lines
from web.pages.routing import at_line, blueprint, changed_query, choice, count, is_on, link
from xref.budget import EVERYTHING_SECONDS
from xref.errors import BadInput, TooLarge
from xref.facade.queries import lines_named_by, query_without_revisions
from xref.facade.search import SORT_ORDERS
from xref.model.search import FileHits, SearchResult

MOST_FILES_PER_PAGE = 1_000
_FILES_PER_PAGE = 25
_LINES_PER_FILE = 10
_MOST_LINES_OF_ONE_FILE = 5_000
_DEFINITIONS_SHOWN, _COUNTED = 5, 12
_LONGER_SECONDS = (30, int(EVERYTHING_SECONDS))


@dataclass(frozen=True, slots=True)
class Context:
    """What is shown around each hit."""

    lines: int
    whole_function: bool

    @classmethod
    def from_request(cls) -> "Context":
        whole_function = request.args.get("context") == "function"
        return cls(0 if whole_function else count("context", 0, most=100), whole_function)


@blueprint.get("/search")
def search() -> ResponseReturnValue:
    form, around = SearchForm.from_request(), Context.from_request()
    if not form.text:
        return redirect(url_for("pages.home"))
    offset, limit = count("offset", 0), count("limit", _FILES_PER_PAGE, least=1, most=MOST_FILES_PER_PAGE)
    sort = choice("sort", *SORT_ORDERS)
    try:
        result = current_index().search(
            form.text,
            limit=limit,
            offset=offset,
            lines=_LINES_PER_FILE,
            context=around.lines,
            sort=sort,
            literal=form.literal,
            whole_function=around.whole_function,
            fold_copies=True,
            within=form.within,
            seconds=number("seconds", 0),
        )
    except (BadInput, TooLarge) as error:
        return render_template("bad_query.html", form=form, message=str(error)), error.status
    is_across = len(result.revisions) > 1
    if len(result.revisions) == 1:  # The query has chosen it, and the page's links follow.
        g.revision = result.revisions[0]
    folders = _by_folder(result)
    paths = {file.path for file in result.files}
    shown = [file for files in folders.values() for file in files]
    return render_template(
        "search.html",
        form=form,
        around=around,
        result=result,
        folders=folders,
        definitions=_definitions(form, shown) if not offset and sort == "relevance" else [],
        definitions_shown=_DEFINITIONS_SHOWN,
        offset=offset,
        limit=limit,
        sort=sort,
        hit_lines=hit_lines,
        tracked=paths if is_across else current_index().with_history(paths),
    )


def _definitions(form: SearchForm, shown: list[FileHits]) -> list[DefiningHit]:
    if form.is_qualified_name:  # The definition need not spell the qualifier, and so need not be a hit.
        query = f"def:{form.text}"
        shown = current_index().search(query, limit=_DEFINITIONS_SHOWN + 1, within=form.within).files
    found = definitions_among(shown, form.name) if form.name else []
    if not (found and current_index().summary().linked):
        return found
    counted = current_index().definition(
        form.text if form.is_qualified_name else found[0].name, limit=_COUNTED
    )
    uses = {(one.path, one.line): one.uses for one in counted.definitions}
    found = [replace(one, uses=uses.get((one.file.path, one.hit.line))) for one in found]
    return sorted(found, key=lambda one: -(one.uses or 0))


def _by_folder(result: SearchResult) -> dict[str, list[FileHits]]:
    """Each folder comes where its best file does."""
    folders: dict[str, list[FileHits]] = {}
    for file in result.files:
        folders.setdefault(file.path.rpartition("/")[0], []).append(file)
    return folders


@blueprint.app_template_global()
def longer_seconds() -> int | None:
    """The next time limit to offer for a search that ran out of time."""
    return next((seconds for seconds in _LONGER_SECONDS if seconds > number("seconds", 0)), None)


@blueprint.app_template_global()
def pasted_link(path: str, pasted: str) -> str:
    """A file's address, at the lines of a pasted place."""
    address, (first, last) = link("xref", path), lines_named_by(pasted)
    return at_line(address, first, last) if first else address


@blueprint.get("/more/<tree:path>")
def more(path: str) -> ResponseReturnValue:
    """Every hit in one file. The other arguments are those of the results that it was opened from.
    Where those are of several revisions, `in` names the one that has this version of the file."""
    if revision := request.args.get("in"):
        current_index().at(revision).revision()
        g.revision = revision
    index, form, around = current_index(), SearchForm.from_request(), Context.from_request()
    if not form.text:
        return redirect(link("xref", path))
    result = index.search(
        query_without_revisions(form.text) if revision else form.text,
        limit=1,
        lines=_MOST_LINES_OF_ONE_FILE,
        context=around.lines,
        literal=form.literal,
        whole_function=around.whole_function,
        within=index.file(path).path,
        seconds=number("seconds", 0),
    )
    return render_template(
        "more.html",
        path=path,
        form=form,
        around=around,
        result=result,
        hit_lines=hit_lines,
        has_history=index.has_history(path),
    )


@blueprint.get("/facets")
def facets() -> str:
    """The results page loads this afterwards, because counting may cost more than searching."""
    form = SearchForm.from_request()
    found = current_index().facets(
        form.text, literal=form.literal, within=form.within, fold_copies=True, seconds=number("seconds", 0)
    )

    def results_link(**changes: str | None) -> str:
        return url_for("pages.search", r=None) + changed_query(part=None, offset=None, **changes)

    template = "parts/facets.html" if is_on("part") else "facets.html"
    return render_template(template, form=form, facets=found, results_link=results_link)


@blueprint.get("/suggestions")
def suggestions() -> Response:
    """Takes the search box's own fields, so that what is suggested is found in its folder and projects."""
    typed, within = request.args.get("q", ""), SearchForm.from_request().within
    return json_response(current_index().suggest(typed, cursor=number("cursor", len(typed)), within=within))
