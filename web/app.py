"""Puts the web application together."""

import logging
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from web import api, guard, hooks, metrics, opengrok, pages
from web.context import current_index, is_in_tree
from web.prefix import without_prefix
from web.revision import choose_revision
from web.seen import check_seen
from xref import Index, XrefError
from xref.budget import noting_cuts
from xref.model.access import NOBODY

MAX_BODY_BYTES = 16 * 2**20

request_log = logging.getLogger("xref.requests")


def create_app(
    index: Index,
    *,
    prefix: str = "",
    token: str | None = None,
    allowed_hosts: Collection[str] = (),
    owner_only: bool = False,
    trust_proxy: bool = False,
    hook_secret: str | None = None,
) -> Flask:
    """The WSGI application. It answers to `localhost`, to bare addresses and to `allowed_hosts`.

    `owner_only` admits only this process's user and root, and needs `web.workers` to say who asks.
    With `trust_proxy`, a request that carries `token` may name its user in headers.
    `hook_secret` admits a forge to `POST /api/sync`, and to nothing else.
    """
    app = Flask("web")
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.before_request(_start_clock)
    app.after_request(_log_request)
    metrics.install(app)
    app.after_request(_mark_incomplete)
    guard.install(app, index, guard.Admission(token, allowed_hosts, owner_only, trust_proxy, hook_secret))
    app.before_request(choose_revision)
    app.before_request(check_seen)
    for blueprint in (api.blueprint, hooks.blueprint, pages.blueprint, opengrok.blueprint):
        app.register_blueprint(blueprint)
    app.register_error_handler(XrefError, lambda error: _failure(str(error), error.status))
    app.register_error_handler(HTTPException, _http_failure)
    unsigned = index if owner_only else index.for_user()  # The prefix is read before anyone has signed in.
    app.wsgi_app = _adapted(app, unsigned, f"/{prefix.strip('/')}".rstrip("/"))  # type: ignore[method-assign,assignment]
    return app


def _adapted(app: Flask, index: Index, prefix: str) -> WSGIApplication:
    """A request is answered from one commit, and its links get the prefix and the proxy's scheme."""
    application = app.wsgi_app

    def adapted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with index.one_commit(), noting_cuts():
            if environ.get("HTTP_X_FORWARDED_PROTO") == "https":
                environ["wsgi.url_scheme"] = "https"
            if prefix:
                environ["PATH_INFO"] = without_prefix(
                    environ, prefix, app.url_map, partial(is_in_tree, index)
                )
                environ["SCRIPT_NAME"] = prefix
            return application(environ, start_response)

    return adapted


def _failure(message: str, status: int) -> ResponseReturnValue:
    if request.path.startswith("/api/"):
        return api.json_response({"error": message}, status)
    if not g.get("is_admitted"):  # A page's frame would tell a stranger what is indexed.
        return Response(message + "\n", status, mimetype="text/plain")
    return pages.error_page(message, status)


def _http_failure(error: HTTPException) -> ResponseReturnValue:
    messages = {
        404: "there is nothing at this address; /api/openapi.json lists the API's routes",
        405: f"this address does not take {request.method} requests",
        500: "xref failed on this request; the server's log has the details",
        RequestEntityTooLarge.code: f"the body is over the limit of {MAX_BODY_BYTES // 2**20} MB",
    }
    status = error.code or 500
    return _failure(messages.get(status) or error.description or error.name, status)


def _mark_incomplete(response: Response) -> Response:
    """For replies with no place for a caveat: raw text, and the shapes of OpenGrok's API. Its search goes by
    its own answer."""
    is_bare = request.path.startswith(("/api/v1/", "/raw/", "/download/"))
    if g.get("is_admitted") and is_bare and request.endpoint != "opengrok.v1.search":
        with suppress(XrefError):
            if current_index().caveat_for((request.view_args or {}).get("path", "")):
                response.headers[api.TRUNCATED_HEADER] = "true"
    return response


def _start_clock() -> None:
    g.started = time.perf_counter()


def _log_request(response: Response) -> Response:
    if request_log.isEnabledFor(logging.INFO):
        # Quoted again, so that a request cannot write line breaks or terminal codes into the log.
        address = quote(request.path) + quote(b"?" + request.query_string, safe="%?&=+:/,*").rstrip("?")
        milliseconds = (time.perf_counter() - g.get("started", time.perf_counter())) * 1000
        user = quote(g.get("user", NOBODY).name, safe="@+")[:200] or "-"
        line = (request.remote_addr, request.method, address[:2000], response.status_code, milliseconds, user)
        request_log.info("%s %s %s %d %.1f ms %s", *line)
    return response
