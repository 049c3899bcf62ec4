"""What every page shares: the header's data, the reader's preferences, help and errors."""

from urllib.parse import quote, unquote

from flask import Response, current_app, make_response, redirect, render_template, request
from werkzeug.wrappers import Response as BaseResponse

from web.context import current_index, is_in_tree
from web.pages.routing import blueprint, folder_link
from web.seen import Outdated
from xref.errors import NotFound, Unavailable, XrefError
from xref.model.files import Status

_PREFERRED_FOLDER_COOKIE = "xref-prefer"
_THEME_COOKIE = "xref-theme"
_ONE_YEAR = 365 * 86_400
_ERROR_TITLES = {
    400: "That cannot be answered",
    403: "Not open to you",
    404: "Not found",
    409: "That link is out of date",
    413: "Too large",
    503: "The index is not available",
}


@blueprint.app_template_global()
def index_summary() -> Status:
    """Never fails, because the error page has a header too."""
    try:
        return current_index().summary()
    except XrefError:
        return Status(ready=False)


@blueprint.app_template_global()
def has_endpoint(name: str) -> bool:
    return name in current_app.view_functions


@blueprint.app_template_global()
def chosen_theme() -> str:
    theme = request.cookies.get(_THEME_COOKIE, "")
    return theme if theme in ("light", "dark") else ""


@blueprint.app_template_global()
def preferred_folder() -> str | None:
    """The folder whose definitions win a tie, for this browser."""
    return unquote(request.cookies.get(_PREFERRED_FOLDER_COOKIE, "")) or None


@blueprint.get("/prefer/", defaults={"path": ""})
@blueprint.get("/prefer/<tree:path>")
def prefer(path: str) -> BaseResponse:
    """Remember a preferred folder; the root forgets it. Then go back to the page that asked."""
    folder = current_index().folder(path).path
    came_from_here = (request.referrer or "").startswith(request.root_url)
    response = redirect(request.referrer if came_from_here else folder_link(folder))
    response.set_cookie(
        _PREFERRED_FOLDER_COOKIE,
        quote(folder),
        max_age=_ONE_YEAR if folder else 0,
        path=request.script_root or "/",
        samesite="Lax",
        httponly=True,
    )
    return response


@blueprint.get("/help", endpoint="help")
def help_page() -> str:
    return render_template("help.html")


def _awaits_first_index() -> bool:
    """False for an index that is damaged or of another format, whose message the reader needs."""
    try:
        state = current_index().summary()
    except XrefError:
        return False
    return not state.ready and not state.format_version


def _may_have_history(path: str) -> bool:
    """True for what git tracks but the index skips, and for what may have been deleted from a repository."""
    try:
        return bool(current_index().with_history([path, path.rpartition("/")[0], ""]))
    except XrefError:
        return False


def error_page(message: str, status: int) -> Response:
    """The page for a failure. While the first index is built, that is the page of its progress."""
    if status == Unavailable.status and _awaits_first_index():
        return make_response(render_template("building.html"), status)
    title = _ERROR_TITLES.get(status, "Something went wrong")
    lost = (
        (request.view_args or {}).get("path", "").rstrip("/")
        if status in (NotFound.status, Outdated.status)
        else ""
    )
    offers_history = bool(lost) and request.endpoint == "pages.browse" and _may_have_history(lost)
    page = render_template(
        "error.html",
        still_there=status == Outdated.status and is_in_tree(current_index(), lost),
        title=title,
        message=message,
        code=status,
        lost=lost,
        offers_history=offers_history,
    )
    return make_response(page, status)
