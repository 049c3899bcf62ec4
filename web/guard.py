"""Who may ask, and what a browser may do with the answer."""

import base64
import contextlib
import hmac
import ipaddress
import os
from collections.abc import Collection

from flask import Flask, Response, g, request

from web.hooks import is_signed
from web.peers import PEER_USER
from xref.errors import BadInput, Forbidden, Unauthorized

_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_OPEN_ENDPOINTS = ("api.health", "opengrok.v1.ping")


def install(
    app: Flask, token: str | None, allowed_hosts: Collection[str], owner_only: bool, hook_secret: str | None
) -> None:
    """Call before registering blueprints, so that these checks come before any hook of theirs."""
    names = {"localhost", *(name.lower().rstrip(".") for name in allowed_hosts)}

    @app.before_request
    def check_request() -> None:
        _check_host(names)
        if request.endpoint not in _OPEN_ENDPOINTS and not is_signed(hook_secret):
            if token:
                _check_token(token)
            if owner_only:
                _check_user()
        g.is_admitted = True

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if response.status_code == Unauthorized.status:
            response.headers["WWW-Authenticate"] = 'Basic realm="xref", charset="UTF-8"'
        return response


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _check_host(names: Collection[str]) -> None:
    """A web site can point its own name at this server and read it (DNS rebinding), but it cannot make a
    browser send another name or a bare address."""
    header = request.headers.get("Host", "localhost").lower()
    host = header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0].rstrip(".")
    if not request.host or (host not in names and not _is_address(host)):
        raise BadInput(
            f"this server does not answer to the name {header[:100]!r}; start it with --allow-host"
        )


def _check_user() -> None:
    find_user = request.environ.get(PEER_USER)
    if find_user is None or find_user() not in (0, os.geteuid()):
        raise Forbidden(
            "this server answers only the user who runs it; to share it, give it a token or --public"
        )


def _offered_token() -> bytes:
    """A Bearer token, or the password of Basic authentication. The user's name does not matter."""
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    offered = credentials.strip().encode(errors="replace")
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            return base64.b64decode(offered).partition(b":")[2]
    return offered if scheme.lower() == "bearer" else b""


def _check_token(token: str) -> None:
    if not hmac.compare_digest(_offered_token(), token.encode()):
        raise Unauthorized(
            "this server needs its token: as the password, as a Bearer token, or in $XREF_TOKEN"
        )
