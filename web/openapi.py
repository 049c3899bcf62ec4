"""The OpenAPI description of the JSON API, derived from the route table and the answers' types."""

import functools
from importlib.metadata import version
from typing import Any

import msgspec

from xref.routes import ALL, METHOD_OF_ROUTE, REQUIRED, REV, TARGET, Argument, Route, route

Json = dict[str, Any]

_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}
_TARGET_PARTS = (
    Argument("name", str, None),
    Argument("path", str, None),
    Argument("line", int, None),
    Argument("column", int, None),
    Argument("text", str, None),
)
_MEANINGS = {
    "q": "The query.",
    "name": "A name, which may be qualified. Give it, or `path`, `line` and `column`.",
    "path": "A path from the root of the tree, with `/`.",
    "line": "Counted from 1.",
    "column": "Counted from 1, in code points.",
    "text": "The file's unsaved text; for a trace, what was pasted.",
    "limit": "How many items to give; for a search, how many files.",
    "offset": "How many items to pass over.",
    "lines": "How many hits to give for each file.",
    "context": "How many lines to give before and after each hit.",
    "within": "Keep to this file or folder.",
    "prefer": "A folder that breaks ties.",
    REV: "A branch or tag of /api/revisions to answer for. History, blame and trace take any git revision.",
    "revisions": "A glob: compare only the revisions whose names fit.",
}
_STATUS_MEANINGS = {
    "400": "A query or argument that cannot be used.",
    "401": "The server wants a token.",
    "404": "The path or the revision is not in the index.",
    "413": "Input past a limit.",
    "503": "The index is missing, damaged or out of reach.",
}


def describe(prefix: str) -> Json:
    return {**_description(), "servers": [{"url": prefix or "/"}]}


@functools.cache
def _description() -> Json:
    routes = [route(name) for name in METHOD_OF_ROUTE]
    answers, schemas = msgspec.json.schema_components(
        [asked.answer for asked in routes], ref_template="#/components/schemas/{name}"
    )
    paths = {
        f"/api/{asked.name}": _operations(asked, answer)
        for asked, answer in zip(routes, answers, strict=True)
    }
    health = _object({"ok": {"type": "boolean"}})
    paths["/api/health"] = {
        "get": {
            "summary": "Whether the index can be read. It needs no token.",
            "responses": {"200": _reply("It can.", health), "503": _reply("It cannot.", health)},
        }
    }
    paths["/api/openapi.json"] = {
        "get": {"summary": "This description.", "responses": {"200": _reply("OpenAPI", {"type": "object"})}}
    }
    named = {"name": "project", "in": "query", "schema": {"type": "array", "items": {"type": "string"}}}
    accepted = _object({"projects": named["schema"], "all": {"type": "boolean"}})
    paths["/api/sync"] = {
        "post": {
            "summary": "Fetch these mirrored projects, those of a forge's message, or all.",
            "parameters": [named],
            "responses": {"202": _reply("They are fetched next.", accepted)},
        }
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "xref", "version": version("xref")},
        "paths": paths,
        "security": [{}, {"bearer": []}, {"basic": []}],
        "components": {
            "schemas": {**schemas, "Error": _object({"error": {"type": "string"}})},
            "securitySchemes": {name: {"type": "http", "scheme": name} for name in ("bearer", "basic")},
        },
    }


def _operations(asked: Route, answer: Json) -> Json:
    arguments = [part for a in asked.arguments for part in (_TARGET_PARTS if a.name == TARGET else (a,))]
    arguments += [] if asked.takes_any_revision else [Argument(REV, str, None)]
    failure = {"$ref": "#/components/schemas/Error"}
    common = {
        "description": asked.description,
        "responses": {
            "200": _reply("The answer.", answer),
            **{status: _reply(meaning, failure) for status, meaning in _STATUS_MEANINGS.items()},
        },
    }
    parameters = [
        {"name": a.spelling, "in": "query", "required": a.default is REQUIRED, "schema": _schema(a)}
        for a in arguments
        if a.name != "text" or a.default is REQUIRED
    ]
    operations = {"get": {"operationId": asked.name, "parameters": parameters, **common}}
    if asked.takes_buffer:
        body = {
            "type": "object",
            "properties": {argument.spelling: _schema(argument) for argument in arguments},
        }
        posted = _reply("The same arguments, with a text too long for an address.", body)
        operations["post"] = {"operationId": f"{asked.name}_in_buffer", "requestBody": posted, **common}
    return operations


def _schema(argument: Argument) -> Json:
    schema: Json = {"type": _JSON_TYPES[argument.type]}
    if argument.takes_all:
        schema = {"oneOf": [schema, {"const": ALL}], "default": ALL}
    if argument.default not in (REQUIRED, None):
        schema["default"] = argument.default
    if argument.spelling in _MEANINGS:
        schema["description"] = _MEANINGS[argument.spelling]
    return schema


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _reply(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
