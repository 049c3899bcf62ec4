"""Requests to the cluster, and its failures as errors for users."""

import logging
import os
import re
import time
from collections.abc import Collection, Iterator
from typing import Any

from xref.errors import BadInput, Unavailable

try:
    import opensearchpy
    import urllib3
except ImportError:
    raise BadInput("an index on OpenSearch needs an extra: install xref[opensearch]") from None

Json = dict[str, Any]

TOO_MANY_REQUESTS = 429
_PASSING_FAILURES = (502, 503, 504)
_PASSING_SECONDS = 20.0
_MOST_OWN_CONFLICTS = 5
_CONNECT_SECONDS, _READ_SECONDS, _WRITE_SECONDS = 1.0, 10.0, 300.0
_NODE = r"(?:[\w.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?"
_URL = re.compile(rf"((?i:https?))://({_NODE}(?:,{_NODE})*)/([a-z0-9][a-z0-9_.-]{{0,199}})/?", re.ASCII)

# The client would log each failed request with its traceback and body.
logging.getLogger("opensearch").disabled = True


def pauses(total_seconds: float) -> Iterator[None]:
    """One step for each attempt, with a doubling pause between them."""
    pause, waited = 0.05, 0.0
    yield
    while waited < total_seconds:
        time.sleep(pause)
        waited, pause = waited + pause, min(pause * 2, 10.0)
        yield


def sequence_of(reply: Json) -> dict[str, int]:
    return {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}


class Connection:
    def __init__(self, url: str) -> None:
        # The messages do not repeat the URL, which may hold a password.
        if "@" in url:
            raise BadInput("take the credentials out of the URL; set $XREF_OPENSEARCH_USER and _PASSWORD")
        if not (parts := _URL.fullmatch(url)):
            raise BadInput("give an OpenSearch index as http(s)://HOST:PORT[,HOST:PORT...]/lower-case-name")
        scheme, nodes, self.alias = parts.groups()
        self._shown = f"OpenSearch at {nodes}"
        user, password = (os.environ.get(f"XREF_OPENSEARCH_{name}", "") for name in ("USER", "PASSWORD"))
        authority = os.environ.get("XREF_OPENSEARCH_CA")
        if authority and not os.path.isfile(authority):
            raise BadInput(f"$XREF_OPENSEARCH_CA names {authority}, which is not a file")
        hosts = [f"{scheme.lower()}://{node}" for node in nodes.split(",")]
        try:
            self._client = opensearchpy.OpenSearch(
                hosts,
                http_auth=(user, password) if user else None,
                ca_certs=authority,
                max_retries=max(len(hosts) - 1, 1),
                retry_on_timeout=True,
                pool_maxsize=16,
            )
        except ValueError:
            raise BadInput("a port in the OpenSearch URL is out of range") from None

    def ask(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        tolerate: Collection[int] = (),
        patient: bool | None = None,
        **parameters: object,
    ) -> Any:
        """The decoded reply, or None for a status in `tolerate`.

        A busy or briefly failing cluster is asked again, though it may have applied the request, so each
        must be safe to repeat. A `patient` request, by default any but GET, may wait for minutes; the
        others have a user waiting.
        """
        patient = method != "GET" if patient is None else patient
        timeout = urllib3.Timeout(connect=_CONNECT_SECONDS, read=_WRITE_SECONDS if patient else _READ_SECONDS)
        give_up = time.monotonic() + (_PASSING_SECONDS if patient else 0.5)
        for _ in pauses(_WRITE_SECONDS if patient else 1.0):
            try:
                sent = {**parameters, "request_timeout": timeout}
                return self._client.transport.perform_request(method, path, params=sent, body=body)
            except opensearchpy.TransportError as error:
                if error.status_code in tolerate:
                    return None
                may_pass = error.status_code in _PASSING_FAILURES and time.monotonic() < give_up
                if error.status_code != TOO_MANY_REQUESTS and not may_pass:
                    raise self._explained(error) from None
            except opensearchpy.SerializationError:
                raise self.failure("answers like something else; check --index") from None
        raise self.failure("is too busy; try again later")

    def put_if(self, address: str, document: Json, condition: Json, author: str) -> Json | None:
        """Write a document on a condition, and give the next write's. None if another writer was first.

        A write whose reply was lost makes the condition fail from then on, so `author`, a random name, is
        kept in the document's `state` to recognise it by.
        """
        signed = {**document, "state": {**document.get("state", {}), "author": author}}
        for _ in range(_MOST_OWN_CONFLICTS):
            if reply := self.ask("PUT", address, signed, tolerate=(409,), **condition):
                return sequence_of(reply)
            held = self.ask("GET", address, tolerate=(404,))
            if held is None or held["_source"].get("state", {}).get("author") != author:
                return None
            condition = sequence_of(held)
        raise self.failure("keeps losing its replies; check its health and any proxy before it")

    def failure(self, what: str) -> Unavailable:
        return Unavailable(f"{self._shown} {what}")

    def require_whole(self, reply: Json) -> Json:
        """The engine answers 200 even when some shards did not take part."""
        shards = reply["_shards"]
        if reply.get("timed_out") or shards["failed"] or shards["successful"] < shards["total"]:
            raise self.failure("could answer from only some of its shards; check the cluster's health")
        return reply

    def _explained(self, error: "opensearchpy.TransportError") -> Unavailable:
        if isinstance(error, opensearchpy.SSLError):
            return self.failure("has a certificate that cannot be verified; set $XREF_OPENSEARCH_CA")
        if isinstance(error, opensearchpy.ConnectionError):
            return self.failure("does not answer; check that it runs, then try again")
        if error.status_code in (401, 403):
            return self.failure(
                "refused access; check $XREF_OPENSEARCH_USER and _PASSWORD, and free disk space"
            )
        cause = " ".join(str(error.error).split())[:200]
        return self.failure(
            f"failed ({error.status_code} {cause}); check the cluster's health, then try again"
        )
