"""/api/v1/history and /api/v1/annotation."""

from datetime import datetime

from flask import Response, request

from web.api import json_response
from web.context import current_index, number, parse_flag
from web.opengrok.api.routing import path_argument, route
from web.opengrok.projects import Projects, current_projects
from xref.errors import NotFound
from xref.model.history import Commit

_DEFAULT_ENTRIES = 1000
_NOT_COMMITTED = {"revision": "0" * 40, "author": "", "description": "not committed", "version": ""}


@route("/history")
def history() -> Response:
    index, path = current_index(), path_argument()
    start, limit = number("start", 0), number("max", _DEFAULT_ENTRIES)
    with_files = parse_flag("withFiles", request.args.get("withFiles") or "false")
    try:
        log = index.history(path, limit=limit or 1, offset=start, with_changes=with_files)
    except NotFound:
        return Response(status=204)
    reached_end = log.commits and not (log.more or log.truncated)
    projects = current_projects()
    return json_response(
        {
            "entries": [_entry(projects, commit, with_files) for commit in log.commits[:limit]],
            "start": start,
            "count": limit,
            "total": start + len(log.commits) if reached_end else index.count_commits(path),
        }
    )


def _entry(projects: Projects, commit: Commit, with_files: bool) -> dict[str, object]:
    return {
        "revision": commit.revision,
        "date": int(datetime.fromisoformat(commit.date).timestamp() * 1000),
        "author": f"{commit.author} <{commit.email}>",
        "tags": ", ".join(commit.tags) or None,
        "message": commit.message,
        "files": sorted(projects.outer_path(change.path) for change in commit.changes) if with_files else [],
    }


@route("/annotation")
def annotation() -> Response:
    index, path = current_index(), path_argument()
    blame = index.blame(path, revision=request.args.get("revision") or None)
    log = index.history(path, limit=None).commits
    versions = {commit.revision: len(log) - age for age, commit in enumerate(log)}
    notes = {
        revision: {
            "revision": revision,
            "author": commit.author,
            "description": f"changeset: {revision}\nsummary: {commit.summary}\n"
            f"user: {commit.author} <{commit.email}>\ndate: {commit.date}",
            "version": f"{versions.get(revision, 0)}/{len(log)}",
        }
        for revision, commit in blame.commits.items()
    }
    return json_response(
        [
            notes[run.revision] if run.revision else _NOT_COMMITTED
            for run in blame.ranges
            for _ in range(run.first_line, run.last_line + 1)
        ]
    )
