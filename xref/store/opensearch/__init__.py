"""The store on an OpenSearch cluster.

An alias names the generation that answers. OpenSearch has no commit that spans documents, so each
generation holds one small document that says which of the others count: see `commits`.
"""

import base64
import os
from contextlib import suppress
from typing import Any

from xref.errors import BadInput, Unavailable
from xref.store.engine import Reader, Writer
from xref.store.opensearch.commits import read_commit
from xref.store.opensearch.connection import Connection
from xref.store.opensearch.lease import LOCKS_INDEX, Lease
from xref.store.opensearch.reader import OpenSearchReader
from xref.store.opensearch.writer import OpenSearchWriter, create_generation, generations

_NOTES_AT_ONCE = 1000


class OpenSearchEngine:
    def __init__(self, url: str, shards: int, replicas: int) -> None:
        self._connection = Connection(url)
        self._layout = {"number_of_shards": shards, "number_of_replicas": replicas}
        self.location = url

    def reader(self) -> Reader | None:
        commit = read_commit(self._connection, self._connection.alias)
        return OpenSearchReader(self._connection, commit) if commit else None

    def writer(self) -> Writer:
        with Lease(self._connection).released_on_error() as lease:
            if published := self._published():
                return OpenSearchWriter(self._connection, lease, published)
            writer = OpenSearchWriter(self._connection, lease, self._create(""))
            writer.publish()
            return writer

    def rebuilder(self, purpose: str, *, resume: bool = True) -> Writer:
        with Lease(self._connection).released_on_error() as lease:
            published = self._published()
            for generation, earlier_purpose in generations(self._connection).items():
                if generation == published:
                    continue
                if resume and earlier_purpose == purpose:
                    return OpenSearchWriter(self._connection, lease, generation)
                self._connection.ask("DELETE", f"/{generation}", tolerate=(404,))
            return OpenSearchWriter(self._connection, lease, self._create(purpose))

    def check(self) -> list[str]:
        """The engine verifies checksums itself, and takes a shard that fails them out of service."""
        if not self._published():
            return []
        shards: list[dict[str, Any]] = self._connection.ask(
            "GET", f"/_cat/shards/{self._connection.alias}", format="json"
        )
        served = {shard["shard"] for shard in shards if shard["state"] in ("STARTED", "RELOCATING")}
        return [
            f"shard {n} has no working copy" for n in sorted({shard["shard"] for shard in shards} - served)
        ]

    def note(self, name: str) -> bytes:
        found = self._connection.ask("GET", self._note_address(name), tolerate=(403, 404))
        return base64.b64decode(found["_source"]["value"]) if found else b""

    def note_names(self, prefix: str) -> list[str]:
        """Nothing of a note is indexed, so this goes through all of them. They lie in one shard, where no
        two have the same sequence number."""
        own, ids = f"{self._connection.alias}:", set[str]()
        self._connection.ask("POST", f"/{LOCKS_INDEX}/_refresh")
        page: dict[str, Any] = {"size": _NOTES_AT_ONCE, "_source": False, "sort": ["_seq_no"]}
        while hits := self._connection.ask("POST", f"/{LOCKS_INDEX}/_search", page)["hits"]["hits"]:
            ids.update(hit["_id"] for hit in hits)
            page["search_after"] = hits[-1]["sort"]
        return sorted(id_.removeprefix(own) for id_ in ids if id_.startswith(own + prefix))

    def write_note(self, name: str, value: bytes) -> None:
        with suppress(Unavailable):
            note = {"value": base64.b64encode(value).decode()}
            self._connection.ask("PUT", self._note_address(name), note, patient=False)

    def _note_address(self, name: str) -> str:
        return f"/{LOCKS_INDEX}/_doc/{self._connection.alias}:{name}"

    def _published(self) -> str | None:
        alias = self._connection.alias
        behind_name = self._connection.ask("GET", f"/{alias}/_alias", tolerate=(404,))
        if not behind_name:
            return None
        if len(behind_name) > 1 or not behind_name.keys() <= generations(self._connection).keys():
            raise BadInput(f"{self.location} exists and is not an xref index; give --index another name")
        return str(next(iter(behind_name)))

    def _create(self, purpose: str) -> str:
        generation = f"{self._connection.alias}-generation-{os.urandom(6).hex()}"
        create_generation(self._connection, generation, purpose, self._layout)
        return generation
