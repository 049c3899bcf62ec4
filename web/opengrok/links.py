"""OpenGrok's page addresses, redirected to xref's.

Both use the same routes with other arguments, so a hook looks at each request before its page does.
Browsers carry a `#fragment` along unless the new address has its own.
"""

import re
from urllib.parse import quote, urlencode

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.wrappers import Response

from web.context import current_index, current_revision
from web.opengrok import fields
from web.opengrok.api.files import original_text
from web.opengrok.fields import SORT_ORDERS
from web.opengrok.projects import Projects, current_projects
from web.pages.routing import changed_query, line_link, link, open_for_argument, revision_argument
from web.pages.search import MOST_FILES_PER_PAGE
from xref.errors import BadInput, TooLarge
from xref.model.querytree import InHistory, Node, leaves, to_text

# A tag may hold an `@` too, but it starts with no slash and seldom ends in a hash.
_PATH_AT_REVISION = re.compile(r"(?s)(?=/|.*@[0-9a-f]{7,}$)(.*)@(.*)")
_PATH_ROUTES = ("xref", "history", "diff", "raw", "download", "more")
_ONLY_IN_OLD_SEARCHES = {*fields.SPELLINGS, "n", "start", "xrd", "nn", "si", "searchall", "projects"} - {"q"}
_DIFF_VIEWS = {"s": "split", "u": "unified", "t": "patch"}
_ONLY_IN_OWN_SEARCHES = {"literal", "within", "context", "offset", "limit", "seconds"}
_LUCENE_SIGN = re.compile(r"(?:^|\s)(?:[-+!][^\W\d]\w*|&&|\|\||\w+~\d?)(?!\S)")

Arguments = dict[str, str]


def add_routes(blueprint: Blueprint) -> None:
    blueprint.before_app_request(_redirect_old_link)
    blueprint.add_url_rule("/s", "search", _search)
    blueprint.add_url_rule("/advanced", "advanced", _advanced)
    blueprint.add_url_rule("/help.jsp", "help", lambda: redirect(url_for(".advanced", _anchor="syntax")))


def _redirect_old_link() -> ResponseReturnValue | None:
    route, _, given = request.path[1:].partition("/")
    if request.method not in ("GET", "HEAD"):
        return None
    if route == "search" and not given:
        return _search() if _is_old_search() or _is_lucene_link() else None
    if request.path in ("/xref", "/history"):
        # Flask adds the slash with an absolute address, which is wrong behind a proxy.
        return redirect(link(route, "", r="") + changed_query())
    return _redirect_path_link(route, given) if route in _PATH_ROUTES else None


def _advanced(error: str = "") -> str:
    projects = current_projects()
    boxes = fields.filled_boxes(request.args.items(multi=True))
    names = () if projects.root_name else projects.names
    return render_template(
        "opengrok/advanced.html", boxes=boxes, names=names, chosen=projects.chosen(), error=error
    )


# Searches


def _is_old_search() -> bool:
    """`q` and `project` are also xref's own, and alone they keep xref's meaning."""
    if _ONLY_IN_OLD_SEARCHES & request.args.keys() or request.args.get("sort") in SORT_ORDERS:
        return True
    if request.args.get("group"):
        return True
    names = list(filter(None, request.args.getlist("project")))
    return bool(names) and not set(names) <= set(current_index().summary().projects)


def _is_lucene_link() -> bool:
    """A bare `q` with Lucene's signs, as in `mutex -pthread`, that was not typed on one of xref's pages.
    To xref those signs are pasted code, and that reading stands if it finds something."""
    text = request.args.get("q", "")
    if not _LUCENE_SIGN.search(text) or _ONLY_IN_OWN_SEARCHES & request.args.keys():
        return False
    if (request.referrer or "").startswith(request.root_url):
        return False
    projects = current_projects()
    try:
        if to_text(fields.translate({"full": text}, projects), " ") == text:
            return False
        if all(word.startswith(("+", "-")) for word in text.split()) and text.startswith("+"):
            return True
        return (
            not current_index().search(text, limit=1, lines=0, within=projects.chosen_folders()).total_files
        )
    except (BadInput, TooLarge):
        return False


def _search() -> ResponseReturnValue:
    boxes = fields.filled_boxes(request.args.items(multi=True))
    if not boxes:
        return redirect(url_for("pages.home"))
    projects, paging = current_projects(), _paging()
    chosen = projects.chosen_folders()
    try:
        query = fields.translate(boxes, projects)
        if not request.args.get("xrd") and "offset" not in paging and (only := _only_hit(query, chosen)):
            return redirect(only)
    except (BadInput, TooLarge) as error:
        return _advanced(str(error)), error.status
    sort = request.args.get("sort", "")
    if sort in SORT_ORDERS or sort in SORT_ORDERS.values():
        paging["sort"] = SORT_ORDERS.get(sort, sort)
    arguments = {"q": to_text(query, " "), "project": chosen, **paging}
    return redirect(open_for_argument(url_for("pages.search")) + urlencode(arguments, doseq=True))


def _only_hit(query: Node, within: list[str]) -> str | None:
    if any(isinstance(leaf, InHistory) for leaf in leaves(query)):
        return None
    found = current_index().search(query, limit=2, lines=2, within=within)
    if len(found.files) != 1 or len(found.files[0].hits) != 1 or found.truncated:
        return None
    return line_link(found.files[0].path, found.files[0].hits[0].line)


def _paging() -> Arguments:
    limit, offset = min(_lenient_number("n"), MOST_FILES_PER_PAGE), _lenient_number("start")
    return {name: str(value) for name, value in (("limit", limit), ("offset", offset)) if value}


def _lenient_number(name: str) -> int:
    """As in OpenGrok, what is not a number counts as not given."""
    text = request.args.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0


# Files and folders


def _redirect_path_link(route: str, given: str) -> Response | None:
    projects = current_projects()
    path = projects.index_path(given, prefer_as_given=True)
    arguments, fragment = request.args.to_dict(), ""
    target = route
    if route == "xref":
        if "mo" in arguments and not revision_argument():
            return redirect(line_link(path, _line_at(path, _lenient_number("mo"))))
        fragment = arguments.pop("fi", "") or arguments.pop("h", "")
    elif route == "history":
        arguments = _without(arguments, "n", "start", "r1", "r2") | _paging()
    elif route == "more" and _is_old_search():
        boxes = fields.filled_boxes(request.args.items(multi=True))
        arguments = {"q": to_text(fields.translate(boxes, projects), " ")} if boxes else {}
        arguments |= {"r": current_revision()} if current_revision() else {}
    elif route == "diff":
        target, path, arguments = _diff_link(projects, path, arguments)
    path += "/" if path and given.endswith("/") else ""
    if (target, path, arguments) == (route, given, request.args.to_dict()):
        return None
    query = f"?{urlencode(arguments)}" if arguments else ""
    return redirect(link(target, path, r="") + query + (f"#{quote(fragment)}" if fragment else ""))


def _diff_link(projects: Projects, path: str, given: Arguments) -> tuple[str, str, Arguments]:
    """The route, path and arguments for `r1=PATH@REVISION&r2=PATH@REVISION&format=...`."""

    def side(name: str) -> tuple[str, str]:
        both = _PATH_AT_REVISION.fullmatch(given.get(name, ""))
        return (projects.index_path(both[1]) or path, both[2]) if both else (path, given.get(name, ""))

    has_paths = any(_PATH_AT_REVISION.fullmatch(given.get(name, "")) for name in ("r1", "r2"))
    if not ({"format", "action"} & given.keys() or has_paths):
        return "diff", path, given
    (old_path, old), (new_path, new) = side("r1"), side("r2")
    letter = "t" if given.get("action") == "download" else given.get("format", "")[:1]
    if letter in ("o", "n"):
        return ("xref", old_path, {"r": old}) if letter == "o" else ("xref", new_path, {"r": new})
    arguments = {
        "r1": old,
        "r2": new,
        "old_path": old_path if old_path != new_path else "",
        "view": _DIFF_VIEWS.get(letter, "split"),
        "full": "1" if given.get("full") == "1" else "",
    }
    return "diff", new_path, {name: value for name, value in arguments.items() if value}


def _line_at(path: str, offset: int) -> int:
    return original_text(path)[:-1].count("\n", 0, offset) + 1


def _without(arguments: Arguments, *names: str) -> Arguments:
    return {name: value for name, value in arguments.items() if name not in names}
