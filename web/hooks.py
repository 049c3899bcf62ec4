"""`POST /api/sync`, which a forge calls after a push."""

import hmac
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from flask import Blueprint, Response, request

from web.api import json_response
from web.context import widest_index
from xref import BadInput

_URL_KEYS = ("clone_url", "ssh_url", "html_url", "git_http_url", "git_ssh_url", "web_url")

blueprint = Blueprint("hooks", __name__)


def is_signed(secret: str | None) -> bool:
    """Whether this is a hook that knows the secret, which opens nothing else. GitHub can only sign its body,
    as Gitea, Forgejo and Bitbucket do too, and GitLab sends the secret in a header of its own."""
    if not secret or request.endpoint != "hooks.sync":
        return False
    headers = request.headers
    if signed := headers.get("X-Hub-Signature-256") or headers.get("X-Hub-Signature"):
        expected = "sha256=" + hmac.new(secret.encode(), request.get_data(), "sha256").hexdigest()
        return hmac.compare_digest(signed.encode(errors="replace"), expected.encode())
    offered = headers.get("X-Gitlab-Token") or headers.get("Authorization", "").removeprefix("Bearer ")
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


@blueprint.post("/api/sync")
def sync() -> Response:
    """Fetch the projects that are named, else those of the repository in a forge's message, else all."""
    index, message = widest_index(), _message()
    named = message.get("project", [])
    # GitLab's message has a table of this name.
    named = [named] if isinstance(named, str) else named if isinstance(named, list) else []
    if not all(isinstance(name, str) for name in named):
        raise BadInput("`project` must be a name, or a list of names")
    projects = [*request.args.getlist("project"), *named] or index.projects_mirroring(_urls_in(message))
    return json_response(index.request_sync(projects), 202)


def _message() -> dict[str, object]:
    """A forge sends JSON, as the body or in a form. Any other body says only that something has changed."""
    body = request.get_data()
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(request.form.get("payload") or body, type=dict[str, object])
    return {}


def _urls_in(message: dict[str, object]) -> Iterator[str]:
    for table in message.get("repository"), message.get("project"):
        if isinstance(table, dict):
            yield from (url[:2000] for key in _URL_KEYS if isinstance(url := table.get(key), str))
