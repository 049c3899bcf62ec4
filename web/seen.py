"""A line and a column mean something only in one version of a file, so a request may name the one it saw."""

from flask import g, request

from web.context import current_index
from xref.errors import NotFound, XrefError


class Outdated(XrefError):
    """The file is no longer what the asker saw."""

    status = 409


def check_seen() -> None:
    """`seen` is the start of the file's SHA-256. The check holds, because a request reads one commit."""
    seen, path = request.args.get("seen"), (request.view_args or {}).get("path") or request.args.get("path")
    if not (seen and path and g.get("is_admitted")):
        return
    try:
        is_same = current_index().file(path).sha256.startswith(seen)
    except NotFound:
        raise Outdated(f"{path} is gone from the tree") from None
    if not is_same:
        raise Outdated(f"{path} has changed, and its lines may have moved; open it again")
