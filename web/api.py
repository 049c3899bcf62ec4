"""The JSON API: each route of `xref.routes` reads its arguments, asks the facade and returns the answer."""

import functools
from collections.abc import Mapping
from typing import Any

import msgspec
from flask import Blueprint, Response, request
from werkzeug.exceptions import RequestEntityTooLarge

from web import openapi
from web.context import current_index, parse_flag, parse_number, widest_index
from xref import BadInput, Place
from xref.model.symbols import Target
from xref.routes import ALL, METHOD_OF_ROUTE, REQUIRED, REV, TARGET, Argument, Route, route

TRUNCATED_HEADER = "X-Xref-Truncated"

blueprint = Blueprint("api", __name__, url_prefix="/api")


def json_response(answer: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(answer), status, mimetype="application/json")


@blueprint.get("/openapi.json")
def description() -> Response:
    return json_response(openapi.describe(request.script_root))


@blueprint.get("/health")
def health() -> Response:
    """For load balancers: 200 while the index can be read, else 503. It needs no token and tells nothing."""
    return json_response({"ok": True}) if widest_index().is_readable() else json_response({"ok": False}, 503)


def _answer(asked: Route) -> Response:
    given = _given_arguments()
    arguments: dict[str, Any] = {}
    for argument in asked.arguments:
        text = given.get(argument.spelling)
        if argument.name == TARGET:
            arguments[TARGET] = _target(given)
        elif text or (text is not None and (argument.default is REQUIRED or argument.name == "text")):
            arguments[argument.name] = _value(argument, text)
        elif argument.default is REQUIRED:
            raise BadInput(f"/api/{asked.name} needs the argument `{argument.spelling}`")
    index = current_index().at(None if asked.takes_any_revision else given.get(REV))
    return json_response(getattr(index, asked.method)(**arguments))


def _given_arguments() -> Mapping[str, str]:
    if request.method != "POST":
        return request.args
    data = request.get_data()
    if len(data) == request.max_content_length:  # A body of unstated length is cut there without an error.
        raise RequestEntityTooLarge
    try:
        body = msgspec.json.decode(data, type=dict[str, str | int | bool | None])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"the body must be a JSON object with the route's arguments ({error})") from None
    return {
        **request.args.to_dict(),
        **{name: str(value) for name, value in body.items() if value is not None},
    }


def _value(argument: Argument, text: str) -> object:
    if argument.type is bool:
        return parse_flag(argument.spelling, text)
    if argument.type is str:
        return text
    if argument.takes_all and text == ALL:
        return None
    return parse_number(argument.spelling, text, f", or `{ALL}`" if argument.takes_all else "")


def _target(given: Mapping[str, str]) -> Target:
    if all(given.get(part) for part in ("path", "line", "column")):
        line, column = parse_number("line", given["line"]), parse_number("column", given["column"])
        return Place(given["path"], line, column, given.get("text"))
    if given.get("name"):
        return given["name"]
    raise BadInput("give either `name`, or all of `path`, `line` and `column`")


for _route in map(route, METHOD_OF_ROUTE):
    _methods = ["GET", "POST"] if _route.takes_buffer else ["GET"]
    blueprint.add_url_rule(
        f"/{_route.name}", _route.name, functools.partial(_answer, _route), methods=_methods
    )
