"""The results page, one file's hits, and the counts that refine a query."""

import re
from dataclasses import dataclass

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from web.context import current_index
from web.pages.hits import definitions_among, hit_lines
from web.pages.projects import picked_projects, projects_filter
from web.pages.routing import blueprint, changed_query, choice, count, is_on, link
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
    projects: Node | None
    """The filter for several picked projects. A single one is a folder, and so is `within`."""
    context: int
    whole_function: bool

    @classmethod
    def from_request(cls) -> "SearchForm":
        whole_function = request.args.get("context") == "function"
        picked = picked_projects()
        within = _narrowest(request.args.get("within", "").strip("/"), picked)
        needs_filter = picked and not within
        return cls(
            text=request.args.get("q", "").strip(),
            literal=is_on("literal"),
            within=within,
            projects=projects_filter(picked, current_index().summary().projects) if needs_filter else None,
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

    @property
    def query(self) -> Node:
        typed = parse(self.text, literal=self.literal)
        return And((*conjuncts(typed), self.projects)) if self.projects else typed

    def as_typed(self, query: str) -> str:
        """A query that was made from this one, without the picker's filter, which has its own arguments."""
        if self.projects is None:
            return query
        return to_text(And(tuple(part for part in conjuncts(parse(query)) if part != self.projects)), " ")


def _narrowest(folder: str, projects: list[str]) -> str | None:
    """A project is a top folder. Picking others than the folder's own leaves that folder behind."""
    if not projects or folder.partition("/")[0] in projects:
        return folder or None
    return projects[0] if len(projects) == 1 else None


@blueprint.get("/search")
def search() -> ResponseReturnValue:
    if not request.args.get("q", "").strip():
        return redirect(url_for("pages.home"))
    form = SearchForm.from_request()
    offset, limit = count("offset", 0), count("limit", _FILES_PER_PAGE, least=1, most=_MOST_FILES_PER_PAGE)
    sort = choice("sort", *SORT_ORDERS)
    try:
        result = current_index().search(
            form.query,
            limit=limit,
            offset=offset,
            lines=_LINES_PER_FILE,
            context=form.context,
            sort=sort,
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
    """Every hit in one file."""
    if not request.args.get("q", "").strip():
        return redirect(link("xref", path))
    index, form = current_index(), SearchForm.from_request()
    result = index.search(
        form.text,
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
    found = current_index().facets(form.query, within=form.within)

    def results_link(**changes: str | None) -> str:
        return url_for("pages.search") + changed_query(part=None, offset=None, **changes)

    template = "parts/facets.html" if is_on("part") else "facets.html"
    return render_template(template, form=form, facets=found, results_link=results_link)
