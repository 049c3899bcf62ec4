"""/api/v1/search."""

import time
from html import escape

from flask import Response, request

from web.api import TRUNCATED_HEADER, json_response
from web.context import current_index, number
from web.opengrok import fields
from web.opengrok.api.files import ctags_kind
from web.opengrok.api.routing import route
from web.opengrok.fields import SORT_ORDERS
from web.opengrok.projects import Projects, current_projects
from xref.errors import BadInput
from xref.model.querytree import Node
from xref.model.search import FileHits, Hit

_DEFAULT_FILES = 1000
_NO_LINE = {"line": "...", "lineNumber": "", "tag": None}


@route("/search")
def search() -> Response:
    started = time.perf_counter()
    projects = current_projects()
    query = _query(projects)
    start, limit = number("start", 0), number("maxresults", _DEFAULT_FILES)
    sort = request.args.get("sort") or "relevancy"
    if sort not in SORT_ORDERS:
        raise BadInput(f"sort must be one of {', '.join(SORT_ORDERS)}, not {sort[:40]!r}")
    lines = number("maxhitsperfile", 0) or None
    found = current_index().search(
        query,
        limit=limit or 1,
        offset=start,
        lines=lines,
        sort=SORT_ORDERS[sort],
        within=projects.chosen_folders(),
        exact_total=True,  # Clients page by it.
    )
    files = found.files[:limit]
    results = {projects.outer_path(file.path): _entries(file) for file in files}
    response = json_response(
        {
            "time": round((time.perf_counter() - started) * 1000),
            "resultCount": found.total_files,
            "startDocument": start,
            "endDocument": max(start + len(files) - 1, 0),
            "results": results,
        }
    )
    if not found.total_is_exact:  # The shape has no place for it.
        response.headers[TRUNCATED_HEADER] = "true"
    return response


def _query(projects: Projects) -> Node:
    boxes = fields.filled_boxes(request.args.items(multi=True))
    if not boxes:
        raise BadInput("the query is empty; give full, def, symbol, path, hist or type")
    if projects.requested() and not projects.chosen() and not projects.root_name:
        raise BadInput(f"there is no project {projects.requested()[0][:80]!r}; /api/v1/projects lists them")
    return fields.translate(boxes, projects)


def _entries(file: FileHits) -> list[dict[str, str | None]]:
    entries = [
        {"line": _marked_line(file.path, hit), "lineNumber": str(hit.line), "tag": _tag(hit, file.language)}
        for hit in file.hits
    ]
    return entries or [_NO_LINE]


def _marked_line(path: str, hit: Hit) -> str:
    """The whole line as HTML, with the matches in bold."""
    text = hit.text
    if hit.is_cut or hit.text_column > 1:
        text = "".join(current_index().read(path, first_line=hit.line, last_line=hit.line).lines)
    pieces, done = [], 0
    for span in hit.spans:
        start, end = (max(column + hit.text_column - 2, done) for column in span)
        pieces += [escape(text[done:start], quote=False), f"<b>{escape(text[start:end], quote=False)}</b>"]
        done = end
    return "".join(pieces) + escape(text[done:], quote=False)


def _tag(hit: Hit, language: str) -> str | None:
    """Such as `function in Box`."""
    if hit.kind is None:
        return None
    kind, scope = ctags_kind(hit.kind, language), hit.scope
    if scope is None or hit.kind not in ("method", "field"):
        return kind
    owner = scope.qualified_name
    if hit.kind == "method" and scope.line == hit.line:  # The scope is the method itself.
        owner = owner.removesuffix(scope.name).rstrip(":.") or owner
    return f"{kind} in {owner}"
