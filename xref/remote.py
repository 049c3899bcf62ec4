"""Asks a running server the questions that `Index` answers locally."""

import copy
import http.client
import os
import urllib.error
import urllib.parse
import urllib.request
from typing import Any, Self, TypeVar

import msgspec

from xref import errors
from xref.budget import EVERYTHING_SECONDS
from xref.model.changes import Changes
from xref.model.explanations import Expansion, Explanation, Specialisations, TypeChain
from xref.model.files import Excerpt, FileInfo, Folder, Paths, Revisions, Status
from xref.model.hints import Facets, Suggestions
from xref.model.history import Blame, Diff, FoundCommits, History, Patch
from xref.model.kernels import Kernels
from xref.model.search import SearchResult
from xref.model.symbols import (
    Bases,
    CallPaths,
    Calls,
    Definitions,
    Derivations,
    Implementations,
    Includers,
    Launches,
    Outline,
    Place,
    References,
    Target,
    Twins,
)
from xref.model.timeline import Timeline
from xref.model.traces import Trace
from xref.routes import ALL, REV, route, spelling_of

T = TypeVar("T")

_ERRORS = (
    errors.BadInput,
    errors.Unauthorized,
    errors.Forbidden,
    errors.NotFound,
    errors.TooLarge,
    errors.Unavailable,
)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TIMEOUT_SECONDS = EVERYTHING_SECONDS + 30


class _Failure(msgspec.Struct):
    error: str


class RemoteIndex:
    """Has the search, navigation and file methods of `Index`, with the same arguments, answers and errors."""

    def __init__(self, url: str, *, token: str | None = None) -> None:
        """`url` is the server's home page, prefix included. The token defaults to `$XREF_TOKEN`."""
        try:
            parts = urllib.parse.urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or parts.username or parts.password:
            raise errors.BadInput("give the server as http://HOST:PORT, and its token in $XREF_TOKEN")
        self.url = url.rstrip("/")
        self._token = token or os.environ.get("XREF_TOKEN")
        if self._token and not (self._token.isascii() and self._token.isprintable()):
            raise errors.BadInput("the token holds a line break or is not ASCII; check $XREF_TOKEN")
        proxies: dict[str, str] | None = {} if parts.hostname in _LOOPBACK else None
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))
        self._revision = ""

    def at(self, revision: str | None) -> Self:
        other = copy.copy(self)
        other._revision = revision or ""
        return other

    def has_revision(self, name: str) -> bool:
        try:
            self.at(name).revisions()
        except (errors.BadInput, errors.NotFound):
            return False
        return True

    def revisions(self) -> Revisions:
        return self._ask(Revisions, "revisions")

    def timeline(self, target: Target, **options: Any) -> Timeline:
        return self._ask(Timeline, "timeline", **_spread(target), **options)

    def search(self, query: str, **options: Any) -> SearchResult:
        return self._ask(SearchResult, "search", query=query, **options)

    def facets(self, query: str, **options: Any) -> Facets:
        return self._ask(Facets, "facets", query=query, **options)

    def suggest(self, query: str, **options: Any) -> Suggestions:
        return self._ask(Suggestions, "suggest", query=query, **options)

    def symbols(self, query: str, **options: Any) -> Outline:
        return self._ask(Outline, "symbols", query=query, **options)

    def outline(self, path: str, **options: Any) -> Outline:
        return self._ask(Outline, "outline", path=path, **options)

    def definition(self, target: Target, **options: Any) -> Definitions:
        return self._ask(Definitions, "definition", **_spread(target), **options)

    def references(self, target: Target, **options: Any) -> References:
        return self._ask(References, "references", **_spread(target), **options)

    def callers(self, target: Target, **options: Any) -> Calls:
        return self._ask(Calls, "callers", **_spread(target), **options)

    def callees(self, target: Target, **options: Any) -> Calls:
        return self._ask(Calls, "callees", **_spread(target), **options)

    def paths(self, from_: str, to: str, **options: Any) -> CallPaths:
        return self._ask(CallPaths, "paths", from_=from_, to=to, **options)

    def hierarchy(self, target: Target, **options: Any) -> Derivations:
        return self._ask(Derivations, "hierarchy", **_spread(target), **options)

    def implementations(self, target: Target, **options: Any) -> Implementations:
        return self._ask(Implementations, "implementations", **_spread(target), **options)

    def bases(self, target: Target, **options: Any) -> Bases:
        return self._ask(Bases, "bases", **_spread(target), **options)

    def launches(self, target: Target, **options: Any) -> Launches:
        return self._ask(Launches, "launches", **_spread(target), **options)

    def kernels(self, target: Target, **options: Any) -> Kernels:
        return self._ask(Kernels, "kernels", **_spread(target), **options)

    def type_of(self, target: Target, **options: Any) -> TypeChain:
        return self._ask(TypeChain, "type", **_spread(target), **options)

    def expand(self, target: Target, **options: Any) -> Expansion:
        return self._ask(Expansion, "expand", **_spread(target), **options)

    def explain(self, target: Target, **options: Any) -> Explanation:
        return self._ask(Explanation, "explain", **_spread(target), **options)

    def specialisations(self, target: Target, **options: Any) -> Specialisations:
        return self._ask(Specialisations, "specialisations", **_spread(target), **options)

    def includers(self, path: str, **options: Any) -> Includers:
        return self._ask(Includers, "includers", path=path, **options)

    def twin(self, path: str, **options: Any) -> Twins:
        return self._ask(Twins, "twin", path=path, **options)

    def file(self, path: str) -> FileInfo:
        return self._ask(FileInfo, "file", path=path)

    def read(self, path: str, **options: Any) -> Excerpt:
        return self._ask(Excerpt, "read", path=path, **options)

    def folder(self, path: str = "") -> Folder:
        return self._ask(Folder, "folder", path=path)

    def find_files(self, query: str, **options: Any) -> Paths:
        return self._ask(Paths, "files", query=query, **options)

    def trace(self, text: str, **options: Any) -> Trace:
        return self._ask(Trace, "trace", text=text, **options)

    def status(self) -> Status:
        return self._ask(Status, "status")

    def history(self, path: str = "", **options: Any) -> History:
        return self._ask(History, "history", path=path, **options)

    def commits(self, query: str, **options: Any) -> FoundCommits:
        return self._ask(FoundCommits, "commits", query=query, **options)

    def blame(self, path: str, **options: Any) -> Blame:
        return self._ask(Blame, "blame", path=path, **options)

    def diff(self, path: str = "", old: str | None = None, new: str | None = None, **options: Any) -> Diff:
        return self._ask(Diff, "diff", path=path, old=old, new=new, **options)

    def patch(self, path: str = "", old: str | None = None, new: str | None = None, **options: Any) -> Patch:
        return self._ask(Patch, "patch", path=path, old=old, new=new, **options)

    def changes(self, old: str | None = None, new: str | None = None, **options: Any) -> Changes:
        return self._ask(Changes, "changes", old=old, new=new, **options)

    def _ask(self, answer: type[T], route_name: str, /, **arguments: Any) -> T:
        unlimited = {argument.name for argument in route(route_name).arguments if argument.takes_all}
        sent = {
            spelling_of(name): ALL if value is None else value
            for name, value in arguments.items()
            if value is not None or name in unlimited
        }
        if self._revision and not sent.get(REV):
            sent[REV] = self._revision
        address = f"{self.url}/api/{route_name}"
        if "text" in sent:
            request = urllib.request.Request(address, msgspec.json.encode(sent))
            request.add_header("Content-Type", "application/json")
        else:
            request = urllib.request.Request(f"{address}?{urllib.parse.urlencode(sent, errors='replace')}")
        if self._token:  # Unredirected, so that the token never follows a redirect to another host.
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            return msgspec.json.decode(self._send(request), type=answer)
        except msgspec.DecodeError as error:
            raise errors.Unavailable(
                f"{self.url} does not answer like an xref server; check --server"
            ) from error

    def _send(self, request: urllib.request.Request) -> bytes:
        try:
            with self._opener.open(request, timeout=_TIMEOUT_SECONDS) as reply:
                body: bytes = reply.read()
                return body
        except urllib.error.HTTPError as reply:
            with reply:
                message = msgspec.json.decode(reply.read(), type=_Failure).error
            kind = next((kind for kind in _ERRORS if kind.status == reply.code), errors.Unavailable)
            raise kind(message) from None
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise errors.Unavailable(
                f"cannot reach {self.url} ({cause}); is `xref serve` running?"
            ) from error


def _spread(target: Target) -> dict[str, Any]:
    if isinstance(target, Place):
        return {"path": target.path, "line": target.line, "column": target.column, "text": target.text}
    return {"name": target}
