"""The list of revisions behind the picker, and the way from a page to the same in another revision."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote, urlencode

from flask import current_app, redirect, render_template, request, url_for
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from web.context import current_index, current_revision, todays_index
from web.pages.counterparts import Crossing
from web.pages.routing import at_line, blueprint, count, is_on, link
from xref.errors import BadInput, NotFound, TooLarge, XrefError
from xref.facade.queries import query_without_revisions
from xref.model.symbols import Place, target_of, written_as

_LISTED = 100
_HASH = re.compile(r"[0-9a-f]{7,64}")
_OF_ONE_VERSION = ("r", "offset", "seen", "line", "until", "open", "all", "in", "from", "part", "missing")
_PLACES = {"pages.diagram": ("of", "to"), "pages.kernels": ("target",)}

Arguments = list[tuple[str, str]]


@blueprint.get("/revisions")
def revisions() -> str:
    """Branches come first, and then the versions from the newest."""
    wanted, offset = request.args.get("q", "").strip(), count("offset", 0)
    found, here = todays_index().revisions(), current_index().revision()
    fitting = [
        one
        for one in found.revisions[::-1]
        if wanted.casefold() in one.name.casefold()
        or (_HASH.fullmatch(wanted) and one.commit.startswith(wanted))
    ]
    fitting.sort(key=lambda one: one.name != wanted)
    if here and not wanted and "offset" not in request.args:
        offset = fitting.index(here) // _LISTED * _LISTED
    return render_template(
        "parts/revisions.html" if is_on("part") else "revisions.html",
        wanted=wanted,
        found=found,
        listed=fitting[offset : offset + _LISTED],
        total=len(fitting),
        here=here,
        offset=offset,
        limit=_LISTED,
    )


@blueprint.app_template_global()
def newest_revision() -> str:
    return todays_index().revisions().revisions[-1].name


@blueprint.app_template_global()
def picker_link() -> str:
    if request.endpoint == "pages.revisions":
        return url_for("pages.revisions", page=request.args.get("page"))
    page = quote(request.path) + (
        f"?{request.query_string.decode(errors='replace')}" if request.query_string else ""
    )
    return url_for("pages.revisions", page=page if len(page) < 2000 else None)


@blueprint.app_template_global()
def switch_link(name: str) -> str:
    return url_for(
        "pages.switch", to=name, page=request.args.get("page"), line=request.args.get("line"), r=None
    )


@blueprint.app_template_global()
def how_to_index(name: str) -> str:
    """Empty for a commit's hash, which cannot be indexed, and for what is indexed."""
    try:
        todays_index().at(name).revision()
    except XrefError as error:
        return "" if _HASH.fullmatch(name) or re.search(r"[~^]", name) else str(error)
    return ""


@blueprint.app_template_global()
def holders_of(path: str) -> tuple[str, str, bool]:
    """For a path that is not here: the revisions that have it, the nearest of them, and if today does."""
    try:
        index, here = todays_index(), current_index().revision()
        names, ranges = index.revisions_with(path)
        places = {one.name: place for place, one in enumerate(index.revisions().revisions)}
    except XrefError:
        return "", "", False
    start = places[here.name] if here else len(places)
    nearest = min(names, key=lambda name: abs(places[name] - start), default="")
    return ranges, nearest, bool(current_revision()) and index.holds(path)


@blueprint.get("/switch")
def switch() -> Response:
    """`page` is an address below the root, and `line` the line that is being read there."""
    to, (quoted, _, query) = request.args.get("to", ""), request.args.get("page", "/").partition("?")
    try:
        endpoint, found = current_app.url_map.bind("").match(unquote(quoted))
    except HTTPException:
        endpoint, found = "", {}
    if not endpoint.startswith(("pages.", "opengrok.")) or endpoint in ("pages.switch", "pages.revisions"):
        return redirect(url_for("pages.home", r=to or None))
    given, path = parse_qsl(query), found.get("path", "")
    if endpoint in ("pages.commit", "pages.diff"):  # They name their own revisions.
        return redirect(link("xref", path, r=to))
    index, start = todays_index(), dict(given).get("r", "")
    kept = [pair for pair in given if pair[0] not in _OF_ONE_VERSION]
    if not all(index.has_revision(name) for name in (start, to) if name):
        kept = [pair for pair in kept if pair[0] not in ("panel", "at")]
        return redirect(_address(unquote(quoted), kept, to))
    crossing = Crossing(index, start, to)
    if endpoint == "pages.browse" and path and not path.endswith("/"):
        return redirect(_file_there(crossing, path, kept, count("line", 0)))
    return redirect(_page_there(crossing, endpoint, unquote(quoted), path, kept))


def _file_there(crossing: Crossing, path: str, arguments: Arguments, line: int) -> str:
    panel = _panel_there(crossing, dict(arguments).get("panel", ""))
    arguments = [pair for pair in arguments if pair[0] not in ("panel", "at", "symbol")]
    there, line = crossing.line(path, line)
    address = _address(f"/xref/{there}", [*arguments, *[("panel", panel)] * bool(panel)], crossing.to)
    return at_line(address, line) if line else address


def _panel_there(crossing: Crossing, state: str) -> str:
    quoted, _, query = state.partition("?")
    route, _, path = unquote(quoted).partition("/")
    if route not in ("symbol", "includers", "timeline"):
        return ""
    arguments = [pair for pair in parse_qsl(query) if pair[0] not in _OF_ONE_VERSION]
    # After a step along a timeline, the panel is still of the revision where it was opened.
    start = dict(parse_qsl(query)).get("r", "")
    address = _page_there(
        crossing.starting_at(start), f"pages.{route}", f"/{unquote(quoted)}", path, arguments
    )
    return address.removeprefix(f"{request.script_root}/")


def _page_there(crossing: Crossing, endpoint: str, page: str, path: str, arguments: Arguments) -> str:
    changed = dict(arguments)
    if path and (place := target_of(f"{path}:{changed.get('at')}")) and isinstance(place, Place):
        there = crossing.place(place)
        if not isinstance(there, Place):
            return _without_counterpart(crossing, there)
        page, changed["at"] = page.removesuffix(path) + there.path, f"{there.line}:{there.column}"
    for name in _PLACES.get(endpoint, ()):
        if isinstance(place := target_of(changed.get(name, "")), Place):
            there = crossing.place(place)
            if not isinstance(there, Place):
                return _without_counterpart(crossing, there)
            changed[name] = written_as(there)
    if "rev:" in changed.get("q", "") and not changed.get("literal") and endpoint != "pages.find":
        with suppress(BadInput, NotFound, TooLarge):
            changed["q"] = query_without_revisions(changed["q"])
    pairs = [(name, value if name == "project" else changed[name]) for name, value in arguments]
    return _address(page, pairs, crossing.to)


def _without_counterpart(crossing: Crossing, name: str) -> str:
    """Its timeline says where the symbol is, and shows its overloads."""
    return _address("/timeline", [("name", name), ("missing", "true")], crossing.to)


def _address(page: str, arguments: Arguments, revision: str) -> str:
    pairs = [*arguments, *[("r", revision)] * bool(revision)]
    return request.script_root + quote(page) + (f"?{urlencode(pairs, safe=':/')}" if pairs else "")
