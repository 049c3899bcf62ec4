"""/api/v1/suggest and its settings."""

import re
import time

from flask import Response, request

from web.api import json_response
from web.context import current_index, number
from web.opengrok.api.routing import route
from web.opengrok.fields import SPELLINGS
from web.opengrok.projects import current_projects
from xref.budget import PAGE_SECONDS
from xref.errors import BadInput

_FIELDS = ("full", "defs", "refs", "path", "hist")
_MAX_RESULTS = 10
_MAX_PREFIX_CHARS = 200


@route("/suggest")
def suggest() -> Response:
    """`queryText` is the field's text with `identifier` in place of the word at the caret."""
    started = time.perf_counter()
    field = SPELLINGS.get(request.args.get("field", ""), "")
    if field not in _FIELDS:
        raise BadInput(f"field must be one of {', '.join(_FIELDS)}")
    text = next((value for name, value in request.args.items() if SPELLINGS.get(name) == field and value), "")
    caret = min(number("caret", len(text)), len(text))
    word = re.compile(r"(?:\w[\w-]*)?" if field == "path" else r"\w*")
    around = next(found for found in word.finditer(text) if found.end() >= caret)
    identifier = "xrefcaret"
    while identifier in text:
        identifier += "x" * len(identifier)
    prefix = text[around.start() : caret]
    phrases = _completions(field, prefix) if 0 < len(prefix) <= _MAX_PREFIX_CHARS else []
    projects = current_projects()
    names = projects.chosen() or list(projects.names)
    return json_response(
        {
            "time": round((time.perf_counter() - started) * 1000),
            "suggestions": [
                {"phrase": phrase, "projects": names, "score": len(phrases) - rank}
                for rank, phrase in enumerate(phrases)
            ],
            "identifier": identifier,
            "queryText": text[: around.start()] + identifier + text[around.end() :],
            "partialResult": False,
        }
    )


def _completions(field: str, prefix: str) -> list[str]:
    index = current_index()
    if field == "hist":
        return index.commit_words(prefix, limit=_MAX_RESULTS)
    if field == "path":
        paths = index.find_files(prefix, limit=20 * _MAX_RESULTS).paths
        found = [token for path in paths for token in re.split(r"[/. ]", path)]
    else:
        within = current_projects().chosen_folders()
        suggestions = index.suggest(f"{field}:{prefix}", limit=3 * _MAX_RESULTS, within=within).suggestions
        found = [each.text.removeprefix(f"{field}:") for each in suggestions]
    fitting = (phrase for phrase in found if phrase.lower().startswith(prefix.lower()))
    return list(dict.fromkeys(fitting))[:_MAX_RESULTS]


@route("/suggest/config")
def suggest_config() -> Response:
    return json_response(
        {
            "enabled": True,
            "maxResults": _MAX_RESULTS,
            "minChars": 1,
            "allowedProjects": None,
            "maxProjects": 2**15 - 1,
            "allowedFields": _FIELDS,
            "allowComplexQueries": True,
            "allowMostPopular": False,
            "showScores": False,
            "showProjects": False,
            "showTime": False,
            "rebuildCronConfig": None,
            "buildTerminationTime": 0,
            "timeThreshold": int(PAGE_SECONDS * 1000),
        }
    )


@route("/suggest/popularity/<project>")
def popularity(project: str) -> Response:
    """Empty, because xref keeps no record of what people search for."""
    return json_response([])
