"""The blueprint of /api/v1, and what its routes share."""

from collections.abc import Callable
from typing import TypeVar

from flask import Blueprint, Response, current_app, request
from flask.typing import ResponseReturnValue, RouteCallable

from web.api import json_response
from web.opengrok.projects import current_projects
from xref.errors import BadInput, XrefError

View = TypeVar("View", bound=RouteCallable)

blueprint = Blueprint("v1", __name__, url_prefix="/api/v1")


def route(rule: str) -> Callable[[View], View]:
    return blueprint.get(rule, strict_slashes=False)


def failure(message: str, status: int) -> Response:
    return json_response({"message": message}, status)


def plain_text(text: str) -> Response:
    return Response(text, mimetype="text/plain")


def path_argument() -> str:
    given = request.args.get("path")
    if not given:
        raise BadInput("the argument `path` is missing; give one such as /project/folder/file.c")
    return current_projects().index_path(given)


@blueprint.errorhandler(XrefError)
def _expected_failure(error: XrefError) -> Response:
    return failure(str(error), error.status)


@blueprint.before_app_request
def _merge_slashes() -> ResponseReturnValue | None:
    """Answer `/api/v1//search` in place: Flask would redirect, and not every client follows."""
    if "//" not in request.path:
        return None
    merged = "/" + "/".join(filter(None, request.path.split("/")))
    if not merged.startswith("/api/v1/"):
        return None
    endpoint, arguments = current_app.url_map.bind("").match(merged, request.method)
    try:
        answer: ResponseReturnValue = current_app.ensure_sync(current_app.view_functions[endpoint])(
            **arguments
        )
    except XrefError as error:
        return _expected_failure(error)
    return answer


@blueprint.route("/<path:rest>", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
def unsupported(rest: str) -> Response:
    if request.method in ("GET", "HEAD"):
        return failure(f"/api/v1/{rest[:100]} is not supported; docs/opengrok.md lists the routes", 404)
    response = failure(
        f"{request.method} is not supported: /api/v1 only reads; change xref.toml instead", 405
    )
    response.allow.update(["GET", "HEAD"])
    return response
