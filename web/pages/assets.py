"""Static files, under an address that changes with their content, so that browsers keep them for good."""

import hashlib
from functools import cache
from pathlib import Path

from flask import Response, request, send_from_directory

from web.pages.routing import blueprint

_FOLDER = Path(__file__).parent.parent / "static"
_ONE_YEAR = 365 * 86_400
# Some systems' own tables call a script text/plain, and browsers then refuse to run it.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@cache
def _version() -> str:
    files = sorted(file for file in _FOLDER.rglob("*") if file.is_file())
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]


@blueprint.app_template_global()
def asset(name: str) -> str:
    """The version is a folder of the address, so the modules that a script imports get it too."""
    return f"{request.script_root}/assets/{_version()}/{name}"


@blueprint.get("/assets/<version>/<path:name>")
def static_file(version: str, name: str) -> Response:
    max_age = _ONE_YEAR if version == _version() else None
    return send_from_directory(_FOLDER, name, max_age=max_age, mimetype=_TYPES.get(Path(name).suffix))
