"""Writes one generation on OpenSearch."""

import base64
import re
import time
from collections.abc import Collection, Sequence

import msgspec

from xref.errors import Unavailable
from xref.store.engine import Document, Owner, Reader
from xref.store.filters import SOUGHT_NUMBERS, SUMMED_NUMBERS, TEXT_FIELDS, Field
from xref.store.opensearch import commits
from xref.store.opensearch.commits import Commit, Replaced
from xref.store.opensearch.connection import TOO_MANY_REQUESTS, Connection, Json, pauses
from xref.store.opensearch.lease import Lease
from xref.store.opensearch.reader import OpenSearchReader
from xref.store.terms import term

_BULK_BYTES = 8 * 2**20
_BUSY_SECONDS = 300.0
_OWNERS_AT_ONCE = 10_000
# Replaced documents stay for the requests that still read an older commit. But every query has to
# filter them out, so only so many may wait.
_GRACE_SECONDS, _MOST_WAITING_OWNERS, _MOST_WAITING_LISTS = 150.0, 2000, 40

_UNCOUNTED_FIELDS = (Field.GRAM, Field.STRETCH, Field.LINE_RUN, Field.LOCAL, Field.ASKED, Field.LETTERS)


def create_generation(connection: Connection, name: str, purpose: str, layout: Json) -> None:
    properties: Json = {
        field: {"type": "keyword", "doc_values": field not in _UNCOUNTED_FIELDS} for field in Field
    }
    properties |= {field: {"type": "text", "analyzer": "whitespace", "norms": False} for field in TEXT_FIELDS}
    properties |= {number: {"type": "long"} for number in (*SOUGHT_NUMBERS, "serial")}
    properties |= {number: {"type": "long", "index": False} for number in SUMMED_NUMBERS}
    properties["slot"] = {"type": "integer"}  # A bitmap filters no wider type.
    properties |= {"payload": {"type": "binary"}, "state": {"type": "object", "enabled": False}}
    mappings = {
        "_meta": {"xref_purpose": purpose},
        "_source": {"includes": ["payload", "state"]},
        "dynamic": "strict",
        "properties": properties,
    }
    try:
        connection.ask(
            "PUT", f"/{name}", {"settings": {**layout, "refresh_interval": -1}, "mappings": mappings}
        )
    except Unavailable:
        if name not in generations(connection):  # Otherwise it was made, and only the reply was lost.
            raise


def generations(connection: Connection) -> dict[str, str]:
    """This index's generations, and the purpose for which each was made."""
    found = connection.ask("GET", f"/{connection.alias}-generation-*/_mapping")
    own_name = re.compile(rf"{re.escape(connection.alias)}-generation-[0-9a-f]{{12}}")
    marks = {
        name: index["mappings"].get("_meta", {}) for name, index in found.items() if own_name.fullmatch(name)
    }
    return {name: mark["xref_purpose"] for name, mark in marks.items() if "xref_purpose" in mark}


def _bulk_entry(document: Document, serial: int) -> bytes:
    fields: Json = {
        field: terms if field is Field.PATH or field in TEXT_FIELDS else terms.split(" ")
        for field, terms in document.terms.items()
        if terms
    }
    fields |= document.numbers
    fields |= {Field.KIND: document.kind, Field.OWNER: term(Field.OWNER, document.owner)}
    fields |= {"key": document.key, "stamp": document.stamp, "slot": document.slot, "serial": serial}
    fields["payload"] = base64.b64encode(document.payload).decode()
    # With an id of our own, a request that is sent twice adds nothing twice.
    return b'{"index":{"_id":"%d"}}\n%b\n' % (serial, msgspec.json.encode(fields))


class OpenSearchWriter:
    def __init__(self, connection: Connection, lease: Lease, generation: str) -> None:
        self._connection, self._lease = connection, lease
        last = commits.read_commit(connection, generation)
        # Writing the control document first stops any earlier writer from committing.
        self._last = commits.write_commit(connection, last or Commit(generation), lease.author)
        if last:
            self._refresh()
            self._delete({"range": {"serial": {"gte": commits.first_serial(last.number + 1)}}})
            self._delete_replaced()
        self._begin()

    def replace(
        self, owners: Collection[Owner], documents: Sequence[Document], kind: str | None = None
    ) -> None:
        spelled = {term(Field.OWNER, owner) if isinstance(owner, str) else owner for owner in owners}
        self._replacing.setdefault(kind, set()).update(spelled)
        for owner in spelled & self._added.keys():
            self._withdrawn += [serial for serial, its_kind in self._added[owner] if kind in (None, its_kind)]
        entries, size = [], 0
        for document in documents:
            entries.append(_bulk_entry(document, self._serial))
            for owner in term(Field.OWNER, document.owner), document.slot:
                self._added.setdefault(owner, []).append((self._serial, document.kind))
            self._serial += 1
            size += len(entries[-1])
            if size > _BULK_BYTES:
                self._send(entries)
                entries, size = [], 0
        self._send(entries)

    def commit(self) -> None:
        if not self._replacing:
            return
        self._send([b'{"delete":{"_id":"%d"}}\n' % serial for serial in self._withdrawn])
        self._refresh()
        number = self._last.number + 1
        replaced = []
        for kind, owners in self._replacing.items():
            named = self._present(sorted(owner for owner in owners if isinstance(owner, str)))
            slots = sorted(owner for owner in owners if isinstance(owner, int))
            if named or slots:
                replaced.append(Replaced(number, named, kind, time.time(), slots))
        self._write(number, self._last.replaced + replaced)
        self._begin()
        self._delete_replaced()

    def reader(self) -> Reader:
        return OpenSearchReader(self._connection, self._last)

    def publish(self) -> None:
        self._lease.renew()
        generation = self._last.generation
        others = [
            {"remove_index": {"index": name}} for name in generations(self._connection) if name != generation
        ]
        actions = [{"add": {"index": generation, "alias": self._connection.alias}}, *others]
        if self._connection.ask("POST", "/_aliases", {"actions": actions}, tolerate=(404,)) is None:
            # A first attempt has removed the others, and its reply was lost.
            self._connection.ask("POST", "/_aliases", {"actions": actions[:1]})

    def close(self) -> None:
        """What is not committed counts for no reader, and the next writer deletes it."""
        self._lease.release()

    def _begin(self) -> None:
        self._serial = commits.first_serial(self._last.number + 1)
        self._replacing: dict[str | None, set[Owner]] = {}
        self._added: dict[Owner, list[tuple[int, str]]] = {}
        self._withdrawn: list[int] = []  # Added, then replaced again within this commit.

    def _write(self, number: int, replaced: list[Replaced]) -> None:
        commit = msgspec.structs.replace(self._last, number=number, replaced=replaced)
        self._last = commits.write_commit(self._connection, commit, self._lease.author)

    def _send(self, entries: list[bytes]) -> None:
        """A bulk request answers 200 even if some of its items failed."""
        if not entries:
            return
        for _ in pauses(_BUSY_SECONDS):
            self._lease.renew()
            reply = self._connection.ask("POST", f"/{self._last.generation}/_bulk", b"".join(entries))
            results = [result for item in reply["items"] for result in item.values()]
            for result in results:
                if "error" in result and result["status"] != TOO_MANY_REQUESTS:
                    cause = f"{result['error'].get('type')}: {str(result['error'].get('reason'))[:200]}"
                    raise self._connection.failure(f"refused a document ({cause}); mend that and run again")
            entries = [entry for entry, result in zip(entries, results, strict=True) if "error" in result]
            if not entries:
                return
        raise self._connection.failure("stays too busy, or its disks are full; run again later")

    def _refresh(self) -> None:
        if self._connection.ask("POST", f"/{self._last.generation}/_refresh")["_shards"]["failed"]:
            raise self._connection.failure("could not refresh every shard; check its health and run again")

    def _present(self, owners: list[str]) -> list[str]:
        """Those of the owners that have documents in the last commit."""
        present = []
        for at in range(0, len(owners), _OWNERS_AT_ONCE):
            named = commits.any_of(Field.OWNER, owners[at : at + _OWNERS_AT_ONCE])
            query = {"bool": {"filter": [named, commits.visible(self._last)]}}
            counting = {"field": Field.OWNER, "size": _OWNERS_AT_ONCE, "execution_hint": "map"}
            body = {"size": 0, "query": query, "aggs": {"owners": {"terms": counting}}}
            reply = self._connection.ask("POST", f"/{self._last.generation}/_search", body)
            buckets = self._connection.require_whole(reply)["aggregations"]["owners"]["buckets"]
            present += [bucket["key"] for bucket in buckets]
        return present

    def _delete_replaced(self) -> None:
        waiting, due = list(self._last.replaced), []
        while waiting and (
            waiting[0].time + _GRACE_SECONDS < time.time()
            or len(waiting) > _MOST_WAITING_LISTS
            or sum(len(replaced.owners) + len(replaced.slots) for replaced in waiting) > _MOST_WAITING_OWNERS
        ):
            due.append(waiting.pop(0))
        if due:
            self._delete({"bool": {"should": list(map(commits.documents_of, due))}})
            self._write(self._last.number, waiting)

    def _delete(self, query: Json) -> None:
        address = f"/{self._last.generation}/_delete_by_query"
        reply = self._connection.ask("POST", address, {"query": query}, refresh="true")
        if reply["failures"] or reply["timed_out"]:
            raise self._connection.failure("could not delete old documents; check its health and run again")
