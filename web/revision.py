"""Which indexed revision a request is answered at: `rev` for the APIs, and `r` for the pages."""

from flask import g, request

from web.context import current_index, todays_index
from xref.routes import METHOD_OF_ROUTE, REV, route

_THROUGH_HISTORY = frozenset(
    {
        "opengrok.rss",
        *(f"pages.{name}" for name in ("browse", "raw", "download", "history", "permalink", "name", "trace")),
    }
)
"""These also take a revision that is not indexed, and then ask git."""
_OF_NO_REVISION = frozenset(
    {"pages.commit", "pages.before", "pages.static_file", "api.health", "opengrok.v1.ping", None}
)


def choose_revision() -> None:
    """It runs before all that reads the index for a request."""
    if request.endpoint in _OF_NO_REVISION:
        return
    if request.path.startswith("/api/"):
        name = request.path.removeprefix("/api/")
        if not (name in METHOD_OF_ROUTE and route(name).takes_any_revision):
            g.revision = request.args.get(REV, "")
    elif name := request.args.get("r", ""):
        path = (request.view_args or {}).get("path", "")
        if request.endpoint in _THROUGH_HISTORY:
            enter_if_indexed(name, path)
        else:
            todays_index().at(name).revision()  # Its error says how to add it.
            g.revision = name


def enter_if_indexed(name: str, path: str = "") -> None:
    """A project may have a tag that is indexed only for others."""
    index = todays_index()
    revision = index.at(name).revision() if name and index.has_revision(name) else None
    project = path.partition("/")[0]
    if revision and (project in revision.projects or project not in current_index().summary().projects):
        g.revision = name
