"""Whole commits on an engine that has none.

Each document has a serial number, whose high bits are the number of the commit that added it. One control
document gives the last commit's number and the owners that recent commits replaced. Readers filter by both,
so writing that one document publishes a commit. Replaced documents are deleted some time later.

A point in time would also hold a view still, but it does not make a commit atomic, and it is lost
with the node that holds it.
"""

import base64
from collections.abc import Iterable

import msgspec
from msgspec import Struct
from pyroaring import FrozenBitMap

from xref.store.filters import Field
from xref.store.opensearch.connection import Connection, Json, sequence_of

_SERIAL_BITS = 32
_MOST_TERMS = 65_536  # The engine's limit for one `terms` query.


class Replaced(Struct):
    """Documents of these owners and slots from before a commit no longer count."""

    commit: int
    owners: list[str]
    kind: str | None
    time: float
    slots: list[int] = []


class Commit(Struct):
    generation: str
    number: int = 0
    replaced: list[Replaced] = []
    sequence: dict[str, int] = {}
    """What a write must quote to succeed, so that two writers cannot both commit."""


def first_serial(commit: int) -> int:
    return commit << _SERIAL_BITS


def any_of(field: str, values: list[str] | list[int]) -> Json:
    groups = [{"terms": {field: values[at : at + _MOST_TERMS]}} for at in range(0, len(values), _MOST_TERMS)]
    return _either(groups)


def _either(options: list[Json]) -> Json:
    if not options:
        return {"match_none": {}}
    return options[0] if len(options) == 1 else {"bool": {"should": options}}


def in_slots(slots: Iterable[int]) -> Json:
    """Each shard parses each query anew, and a bitmap is read far sooner than a list."""
    packed = base64.b64encode(FrozenBitMap(slots).serialize()).decode()
    return {"terms": {"slot": [packed], "value_type": "bitmap"}}


def documents_of(replaced: Replaced) -> Json:
    named = [any_of(Field.OWNER, replaced.owners)] if replaced.owners else []
    slots = [in_slots(replaced.slots)] if replaced.slots else []
    tests = [_either(named + slots), {"range": {"serial": {"lt": first_serial(replaced.commit)}}}]
    return {"bool": {"filter": [*tests, *([{"term": {Field.KIND: replaced.kind}}] if replaced.kind else [])]}}


def visible(commit: Commit) -> Json:
    """The documents that count."""
    committed = {"range": {"serial": {"lt": first_serial(commit.number + 1)}}}
    return {"bool": {"filter": [committed], "must_not": list(map(documents_of, commit.replaced))}}


def read_commit(connection: Connection, index: str) -> Commit | None:
    reply = connection.ask("GET", f"/{index}/_doc/commit", tolerate=(404,))
    if reply is None:
        return None
    try:
        state = reply["_source"]["state"]
        replaced = msgspec.convert(state["replaced"], list[Replaced])
        return Commit(reply["_index"], state["number"], replaced, sequence_of(reply))
    except (KeyError, TypeError, msgspec.ValidationError):
        raise connection.failure(f"holds no xref index called {connection.alias}; check --index") from None


def write_commit(connection: Connection, commit: Commit, author: str) -> Commit:
    state = {"number": commit.number, "replaced": msgspec.to_builtins(commit.replaced)}
    condition: Json = commit.sequence or {"op_type": "create"}
    sequence = connection.put_if(f"/{commit.generation}/_doc/commit", {"state": state}, condition, author)
    if sequence is None:
        raise connection.failure("has been written by another indexer meanwhile; run `xref index` again")
    return msgspec.structs.replace(commit, sequence=sequence)
