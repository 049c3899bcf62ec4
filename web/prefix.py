"""Serving below a path, behind a proxy that passes the prefix on or strips it."""

from collections.abc import Callable
from wsgiref.types import WSGIEnvironment

from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.routing import Map


def without_prefix(environ: WSGIEnvironment, prefix: str, routes: Map, exists: Callable[[str], bool]) -> str:
    """The path of a request below the prefix. `exists` tells whether the tree has a file or folder.

    The prefix may also be the name of a route. With `/xref`, a request for `/xref/history/a.c` is a file's
    history if the prefix was kept, and a file in the folder `history` if it was stripped.
    """
    path: str = environ.get("PATH_INFO", "")
    if not f"{path}/".startswith(f"{prefix}/"):
        return path
    rest = path.removeprefix(prefix) or "/"
    if (if_stripped := _tree_path(routes, path)) is None:
        return rest
    if original := environ.get("HTTP_X_FORWARDED_URI"):
        return path if _depth(original.partition("?")[0]) > _depth(path) else rest
    if (if_kept := _tree_path(routes, rest)) is None:
        return path
    return path if if_kept and if_stripped and not exists(if_kept) and exists(if_stripped) else rest


def _tree_path(routes: Map, address: str) -> str | None:
    """The file or folder that an address is about: empty if its route takes none, None if it has no route."""
    try:
        _, arguments = routes.bind("").match(address.encode("latin-1").decode(errors="replace"))
    except NotFound:
        return None
    except HTTPException:  # A redirect, or another method.
        return ""
    return str(arguments.get("path", "")).strip("/")


def _depth(path: str) -> int:
    return sum(map(bool, path.split("/")))
