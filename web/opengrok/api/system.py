"""What /api/v1 says about projects, repositories and the server."""

from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version as installed_version

from flask import Response, request

from web.api import json_response
from web.context import current_index
from web.opengrok.api.routing import plain_text, route
from web.opengrok.fields import EVERY_FILE
from web.opengrok.projects import current_projects
from xref.errors import NotFound, Unavailable


@route("/projects")
@route("/projects/indexed")
def projects() -> Response:
    return json_response(current_projects().names)


@route("/projects/<project>/files")
def project_files(project: str) -> Response:
    found = current_index().search(
        EVERY_FILE, limit=None, lines=0, sort="path", within=_folder(project) or None
    )
    outer_path = current_projects().outer_path
    return json_response([outer_path(file.path) for file in found.files])


@route("/projects/<project>/repositories")
def project_repositories(project: str) -> Response:
    return json_response(list(map(current_projects().outer_path, _repositories(project))))


@route("/projects/<project>/repositories/type")
def project_repository_types(project: str) -> Response:
    return json_response(["git"] if _repositories(project) else [])


@route("/projects/<project>/property/<name>")
def project_property(project: str, name: str) -> Response:
    has_history = bool(_repositories(project))
    properties = {
        "name": project,
        "path": f"/{project}",
        "indexed": current_index().summary().ready,
        "historyEnabled": has_history,
        "handleRenamedFiles": has_history,
    }
    return _property(properties, name)


@route("/repositories/property/<name>")
def repository_property(name: str) -> Response:
    index, given = current_index(), request.args.get("repository", "")
    folder = current_projects().index_path(given)
    if not given or folder not in index.repositories():
        raise NotFound(
            f"there is no repository {given[:100]!r}; /api/v1/projects/NAME/repositories lists them"
        )
    properties = {
        "type": "git",
        "working": True,
        "historyEnabled": True,
        "directoryNameRelative": current_projects().outer_path(folder),
        "currentVersion": index.head_revision(folder),
    }
    return _property(properties, name)


@route("/messages")
def messages() -> Response:
    """Empty, because xref has no banner messages."""
    return json_response([])


@route("/groups")
def groups() -> Response:
    return json_response(list(current_projects().groups))


@route("/groups/<group>/allprojects")
def group_projects(group: str) -> Response:
    if not (members := current_projects().groups.get(group)):
        raise NotFound(f"there is no group {group[:80]!r}; /api/v1/groups lists them")
    return json_response(members)


@route("/system/ping")
def ping() -> Response:
    return plain_text("")


@route("/system/indextime")
def index_time() -> Response:
    updated = current_index().summary().updated
    if updated is None:
        raise Unavailable("the first index is not complete yet; ask again later")
    return json_response(datetime.fromtimestamp(updated, UTC).isoformat(timespec="milliseconds"))


@route("/system/version")
def version() -> Response:
    return plain_text(f"{installed_version('xref')} (xref)")


def _folder(project: str) -> str:
    known = current_projects()
    if project not in known.names:
        raise NotFound(f"there is no project {project[:80]!r}; /api/v1/projects lists them")
    return "" if known.root_name else project


def _repositories(project: str) -> list[str]:
    folder = _folder(project)
    return [each for each in current_index().repositories() if not folder or each.partition("/")[0] == folder]


def _property(properties: Mapping[str, object], name: str) -> Response:
    if name not in properties:
        raise NotFound(f"the property {name[:80]!r} is not supported; ask for {', '.join(properties)}")
    return json_response(properties[name])
