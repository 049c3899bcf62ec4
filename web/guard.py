"""Who may ask, and what a browser may do with the answer."""

import base64
import contextlib
import hmac
import ipaddress
import os
from collections.abc import Collection
from typing import NamedTuple

from flask import Flask, Response, g, request

from web.hooks import is_signed
from web.peers import PEER_USER
from xref import Index
from xref.errors import BadInput, Forbidden, Unauthorized
from xref.model.access import NOBODY, TOKEN_PREFIX, User

_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_OPEN_ENDPOINTS = ("api.health", "opengrok.v1.ping")


class Admission(NamedTuple):
    """As `create_app` describes them."""

    token: str | None
    allowed_hosts: Collection[str]
    owner_only: bool
    trust_proxy: bool
    hook_secret: str | None


def install(app: Flask, index: Index, admission: Admission) -> None:
    """Call before registering blueprints, so that these checks come before any hook of theirs.
    Only they hand out the index, as the asker may see it."""
    names = {"localhost", *(name.lower().rstrip(".") for name in admission.allowed_hosts)}

    @app.before_request
    def check_request() -> None:
        _check_host(names)
        if request.endpoint in _OPEN_ENDPOINTS or is_signed(admission.hook_secret):
            g.widest_index = index  # For that route alone: nobody is admitted to read.
            return
        user, has_token = _sign_in(index, admission.token, admission.trust_proxy)
        if admission.owner_only:
            _check_user()
        is_owner, is_operator = admission.owner_only and user == NOBODY, has_token and user == NOBODY
        g.index = index if is_owner else index.for_user(user.name, user.groups)
        g.widest_index = index if is_operator else g.index
        g.user, g.is_admitted = user, True

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if not response.cache_control.public:  # Each user may get another answer.
            response.cache_control.private = True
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


def _sign_in(index: Index, token: str | None, trust_proxy: bool) -> tuple[User, bool]:
    """Who asks, and whether with the server's own token."""
    offered = _offered_token()
    if token and hmac.compare_digest(offered, token.encode()):
        return _forwarded_user() if trust_proxy else NOBODY, True
    if offered.startswith(TOKEN_PREFIX.encode()):
        return index.user_of_token(offered.decode(errors="replace")), False
    if token:
        raise Unauthorized(
            "this server needs its token: as the password, as a Bearer token, or in $XREF_TOKEN"
        )
    return NOBODY, False


def _forwarded_user() -> User:
    name, groups = _header_text("X-Forwarded-User"), _header_text("X-Forwarded-Groups")
    if groups and not name:
        raise BadInput("the proxy has sent X-Forwarded-Groups without X-Forwarded-User; check its settings")
    return User(name, frozenset(filter(None, map(str.strip, groups.split(",")))))


def _header_text(name: str) -> str:
    """Proxies send UTF-8, which WSGI reads as Latin-1."""
    text = request.headers.get(name, "")
    with contextlib.suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return text.strip()
