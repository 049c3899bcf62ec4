"""The results page, one file's hits, and the counts that refine a query."""

import re
from dataclasses import dataclass

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from web.context import current_index
from web.pages.hits import definitions_among, hit_lines
from web.pages.routing import blueprint, choice, count, is_on, link, query_string
from xref.errors import BadInput, TooLarge
from xref.facade.search import SORT_ORDERS
from xref.model.search import FileHits, SearchResult
from xref.query.parser import parse
from xref.query.tree import And, Node, conjuncts, to_text

_FILES_PER_PAGE = 25
_MOST_FILES_PER_PAGE = 500
_LINES_PER_FILE = 10
_MOST_LINES_OF_ONE_FILE = 5_000
_DEFINITIONS_SHOWN = 5
_NAME = re.compile(r"(?:defs?:)?(?:\w++(?:::|\.))*+(\w++)(?: ++-?(?:lang|path|project|kind):\S++)*+")


@dataclass(frozen=True, slots=True)
class SearchForm:
    """What the address asks for, besides paging."""

    text: str
    literal: bool
    within: str | None
    context: int
    whole_function: bool

    @classmethod
    def from_request(cls) -> "SearchForm":
        whole_function = request.args.get("context") == "function"
        return cls(
            text=request.args.get("q", "").strip(),
            literal=is_on("literal"),
            within=_narrowest(request.args.get("within", "").strip("/"), _project()),
            context=0 if whole_function else count("context", 0, most=100),
            whole_function=whole_function,
        )

    @property
    def name(self) -> str | None:
        """The last part of the name that the query asks for, if it is one name with or without filters."""
        wanted = _NAME.fullmatch(self.text)
        return wanted[1] if wanted else None

    def refined(self, term: str) -> str:
        """The query with one more filter, as text that is read the usual way."""
        parts = conjuncts(parse(self.text, literal=self.literal))
        return to_text(And((*parts, parse(term))), joiner=" ")


def _project() -> str:
    """Links made for OpenGrok name a project even where there is but one root."""
    name = request.args.get("project", "")
    return name if name and name in current_index().summary().projects else ""


def _narrowest(folder: str, project: str) -> str | None:
    """A project is a top folder. Picking another one than the folder's own leaves that folder behind."""
    return project if project and folder.partition("/")[0] != project else folder or None


@blueprint.get("/search")
def search() -> ResponseReturnValue:
    if not request.args.get("q", "").strip():
        return redirect(url_for("pages.home"))
    return results_page()


def results_page(tree: Node | None = None) -> ResponseReturnValue:
    """The results for this request's `q`, or else for a query that exists only as a tree."""
    form = SearchForm.from_request()
    offset, limit = count("offset", 0), count("limit", _FILES_PER_PAGE, least=1, most=_MOST_FILES_PER_PAGE)
    sort = choice("sort", *SORT_ORDERS)
    try:
        result = current_index().search(
            form.text if tree is None else tree,
            limit=limit,
            offset=offset,
            lines=_LINES_PER_FILE,
            context=form.context,
            sort=sort,
            literal=form.literal,
            whole_function=form.whole_function,
            fold_copies=True,
            within=form.within,
        )
    except (BadInput, TooLarge) as error:
        return render_template("bad_query.html", form=form, message=str(error)), error.status
    name, folders = form.name, _by_folder(result)
    shown = [file for files in folders.values() for file in files]
    return render_template(
        "search.html",
        form=form,
        result=result,
        folders=folders,
        definitions=definitions_among(shown, name) if name and not offset and sort == "relevance" else [],
        definitions_shown=_DEFINITIONS_SHOWN,
        offset=offset,
        limit=limit,
        sort=sort,
        hit_lines=hit_lines,
        tracked=current_index().with_history(file.path for file in result.files),
    )


def _by_folder(result: SearchResult) -> dict[str, list[FileHits]]:
    """Each folder comes where its best file does."""
    folders: dict[str, list[FileHits]] = {}
    for file in result.files:
        folders.setdefault(file.path.rpartition("/")[0], []).append(file)
    return folders


@blueprint.get("/more/<tree:path>")
def more(path: str) -> ResponseReturnValue:
    return more_page(path) if request.args.get("q", "").strip() else redirect(link("xref", path))


def more_page(path: str, tree: Node | None = None) -> ResponseReturnValue:
    """Every hit in one file."""
    index, form = current_index(), SearchForm.from_request()
    result = index.search(
        form.text if tree is None else tree,
        limit=1,
        lines=_MOST_LINES_OF_ONE_FILE,
        context=form.context,
        literal=form.literal,
        whole_function=form.whole_function,
        within=index.file(path).path,
    )
    return render_template(
        "more.html",
        path=path,
        form=form,
        result=result,
        hit_lines=hit_lines,
        has_history=index.has_history(path),
    )


@blueprint.get("/facets")
def facets() -> str:
    """The results page loads this afterwards, because counting may cost more than searching."""
    form = SearchForm.from_request()
    found = current_index().facets(form.text, literal=form.literal, within=form.within)

    def results_link(**changes: str | None) -> str:
        arguments = {**request.args.to_dict(), "part": None, "offset": None, **changes}
        return url_for("pages.search") + query_string(arguments)

    template = "parts/facets.html" if is_on("part") else "facets.html"
    return render_template(template, form=form, facets=found, results_link=results_link)
