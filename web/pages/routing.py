"""The blueprint, and the addresses of pages."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from flask import Blueprint, request
from markupsafe import Markup
from werkzeug.routing import PathConverter

from web.context import current_revision, number, parse_flag
from web.pages.paging import PAGE_LINES
from xref.errors import BadInput

Argument = str | int | None


class TreePath(PathConverter):
    """Any path of the tree. Werkzeug's own pattern stops at a line break, which a file's name may hold."""

    regex = r"[^/][\s\S]*?"
    part_isolating = False


blueprint = Blueprint("pages", __name__)
blueprint.record_once(lambda state: state.app.url_map.converters.update(tree=TreePath))
blueprint.add_app_template_global(current_revision)


@blueprint.app_url_defaults
def _keep_revision(endpoint: str, values: dict[str, Any]) -> None:
    """For `url_for`, where `r=None` leaves it out."""
    if current_revision():
        values.setdefault("r", current_revision())


@blueprint.app_template_global()
def revision_field() -> Markup:
    """Keeps the revision in a form."""
    revision = current_revision()
    return Markup('<input type="hidden" name="r" value="{}">').format(revision) if revision else Markup()


@blueprint.app_template_global()
def link(route: str, path: str, /, **arguments: Argument) -> str:
    """The address `/route/path?arguments`. A page of results has hundreds, and `url_for` is slow.

    Without `r` it stays in this page's indexed revision, and with `r=""` it leaves it.
    """
    if arguments.get("r") is None and (revision := current_revision()):
        arguments["r"] = revision
    if "at" in arguments and path == (request.view_args or {}).get("path"):
        arguments.setdefault("seen", request.args.get("seen"))  # The place is one of the same version.
    address = f"{request.script_root}/{route}/{quote(path)}"
    return address + query_string(arguments) if arguments else address


@blueprint.app_template_global()
def folder_link(path: str) -> str:
    return link("xref", f"{path}/" if path else "")


@blueprint.app_template_global()
def line_link(path: str, line: int, last_line: int | None = None) -> str:
    return at_line(link("xref", path), line, last_line)


@blueprint.app_template_global()
def at_line(address: str, line: int, last_line: int | None = None) -> str:
    """The server never sees a fragment, so a line that may lie on a later page is an argument as well."""
    fragment = f"#{line}-{last_line}" if last_line and last_line != line else f"#{line}"
    return f"{open_for_argument(address)}line={line}{fragment}" if line > PAGE_LINES else address + fragment


def open_for_argument(address: str) -> str:
    return address + ("&" if "?" in address else "?")


@blueprint.app_template_global()
def this_page(**changes: Argument) -> str:
    """The address of this request with some arguments replaced. None removes one."""
    return request.script_root + quote(request.path) + changed_query(**changes)


@blueprint.app_template_global()
def changed_query(**changes: Argument) -> str:
    kept = [(name, value) for name, value in request.args.items(multi=True) if name not in changes]
    pairs = kept + [(name, str(value)) for name, value in changes.items() if value not in (None, "")]
    return f"?{urlencode(pairs, safe=':/')}" if pairs else ""


def query_string(arguments: Mapping[str, Argument]) -> str:
    given = {name: value for name, value in arguments.items() if value not in (None, "")}
    return f"?{urlencode(given, safe=':/')}" if given else ""


@blueprint.app_template_global()
def is_on(name: str) -> bool:
    """Whether a switch in the address is set."""
    return parse_flag(name, request.args.get(name) or "false")


def choice(name: str, *allowed: str) -> str:
    """An argument that takes one of a few values. The first is the default."""
    value = request.args.get(name) or allowed[0]
    if value not in allowed:
        raise BadInput(f"{name} must be one of {', '.join(allowed)}, not {value[:40]!r}")
    return value


def count(name: str, default: int, *, least: int = 0, most: int = 10**9) -> int:
    """An argument that is a whole number within bounds."""
    value = number(name, default)
    if not least <= value <= most:
        raise BadInput(f"{name} must be from {least} to {most}, not {value}")
    return value


def revision_argument() -> str | None:
    """A revision that only git has. At one that is indexed, the index stands for it."""
    return None if current_revision() else request.args.get("r") or None
