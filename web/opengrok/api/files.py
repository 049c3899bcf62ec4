"""/api/v1/file and /api/v1/list."""

import mimetypes

from flask import Response, g, request

from web.api import json_response
from web.context import current_index
from web.opengrok.api.routing import failure, path_argument, plain_text, route
from web.opengrok.projects import current_projects
from xref.model.files import FolderEntry
from xref.model.languages import LANGUAGES
from xref.model.symbols import Symbol

_BYTES = "application/octet-stream"
# Where ctags, and so OpenGrok, has another word for a kind.
_CTAGS_KINDS = {
    "c": {"method": "function", "field": "member", "kernel": "function", "template_parameter": "tparam"},
    "python": {"method": "member", "field": "variable"},
}


def ctags_kind(kind: str, language: str) -> str:
    is_c_family = language in LANGUAGES and LANGUAGES[language].family == "c"
    return _CTAGS_KINDS.get("c" if is_c_family else language, {}).get(kind, kind)


@route("/file/content")
def content() -> Response:
    index, path = current_index(), path_argument()
    revision = request.args.get("revision")
    if revision and index.has_revision(revision) and index.at(revision).holds(path):
        g.revision, index, revision = revision, index.at(revision), None
    revision = revision if index.has_history(path) else None
    if request.accept_mimetypes.best_match(["text/plain", _BYTES]) == _BYTES:
        data = index.revision_bytes(path, revision) if revision else index.original(path)
        return Response(data, mimetype=_BYTES)
    text = index.revision_text(path, revision) if revision else _indexed_text(path)
    if text is None:
        return failure(f"{path} is not text, so it cannot be given as text/plain", 406)
    return Response(text, mimetype="text/plain")


def _indexed_text(path: str) -> bytes | None:
    return None if _is_binary(path) else original_text(path).encode(errors="replace")


def original_text(path: str) -> str:
    """A file as OpenGrok reads it: decoded, but with its own line ends."""
    index = current_index()
    encoding = index.file(path).encoding.removesuffix("-bom")
    return index.original(path).decode(encoding, errors="replace").removeprefix("\ufeff")


def _is_binary(path: str) -> bool:
    return any(p.path == path and "binary" in p.reason for p in current_index().status().skipped)


@route("/file/genre")
def genre() -> Response:
    path = path_argument()
    if _is_binary(path):
        is_image = (mimetypes.guess_type(path)[0] or "").startswith("image/")
        return plain_text("IMAGE" if is_image else "DATA")
    current_index().file(path)
    return plain_text("PLAIN")


@route("/file/defs")
def definitions() -> Response:
    index, path = current_index(), path_argument()
    language, lines = index.file(path).language, index.read(path).lines
    symbols = [s for s in index.outline(path, locals=True).symbols if s.role == "definition"]
    return json_response([_definition(s, language, "".join(lines[s.line - 1 : s.line])) for s in symbols])


def _definition(symbol: Symbol, language: str, line: str) -> dict[str, object]:
    return {
        "type": ctags_kind(symbol.kind, language),
        "signature": _parameters(symbol),
        "text": " ".join(line[:2000].split()),
        "symbol": symbol.name,
        "lineStart": symbol.column - 1,
        "lineEnd": symbol.column - 1 + len(symbol.name),
        "line": symbol.line,
        "namespace": symbol.container or None,
    }


def _parameters(symbol: Symbol) -> str:
    """A function's bracketed parameter list. Empty for other kinds, since strict clients refuse null."""
    name = f"{symbol.name}("
    signature = symbol.signature.replace(f"{symbol.name} (", name)
    if symbol.kind not in ("function", "method", "macro") or name not in signature:
        return ""
    start, depth = signature.index(name) + len(symbol.name), 0
    for at in range(start, len(signature)):
        depth += (signature[at] == "(") - (signature[at] == ")")
        if depth == 0:
            return signature[start : at + 1]
    return signature[start:]


@route("/list")
def list_folder() -> Response:
    projects, path = current_projects(), path_argument()
    entries = current_index().folder(path).entries
    if projects.root_name and not request.args["path"].strip("/"):
        lines, modified = sum(e.lines for e in entries), max((e.modified for e in entries), default=0)
        entries = [FolderEntry(projects.root_name, "", True, 0, 0, lines, modified, [])]
    return json_response([_list_entry(entry, projects.outer_path(entry.path)) for entry in entries])


def _list_entry(entry: FolderEntry, path: str) -> dict[str, object]:
    return {
        "path": path,
        "numLines": entry.lines,
        "loc": entry.lines,
        "date": int(entry.modified * 1000),
        "description": None,
        "pathDescription": "",
        "isDirectory": entry.is_folder,
        "size": None if entry.is_folder else entry.size,
    }
