"""The document that tells what a file needs of others, what it was given, and what that rests on."""

from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct

from xref.model.facts import NO_SURROUNDINGS, FileFacts, Inclusion, Needs, Surroundings
from xref.store import records
from xref.store.compression import compress, decompress
from xref.store.engine import Document
from xref.store.filters import Above, Field, Filter
from xref.store.snapshot import Snapshot, key_in, of_kind
from xref.store.terms import has, joined

NEEDS = "needs"

# Its terms share the field `RELATED` with those of symbols, which never start with one of these marks.
_NAME, _PATH, _FILE_NAME, _LENT = "#", "/", "@", ">"
_TERMS_AT_ONCE = 10_000


class Entry(Struct, array_like=True):
    path: str
    key: int
    language: str
    includes: tuple[str, ...]
    needs: Needs
    surroundings: Surroundings = NO_SURROUNDINGS
    """Those with which the file's stored facts were extracted."""
    names: list[str] = []
    """All that were looked up for it, found or not."""
    paths: list[str] = []
    """The files that answered."""
    lenders: list[str] = []
    """The other projects among those, if it has surroundings."""


_decode = records.decoder(Entry)


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def lent_names(inclusion: Inclusion) -> list[str]:
    """Those of its macros that have parameters."""
    heads = [definition.partition(b" ")[0] for definition in inclusion.macros]
    return [head.partition(b"(")[0].decode(errors="replace") for head in heads if b"(" in head]


def entry_of(path: str, key: int, language: str, facts: FileFacts) -> Entry:
    return Entry(
        path, key, language, tuple(include.target for include in facts.includes), facts.needs or Needs()
    )


def carried_on(first: Needs, later: Needs | None) -> Needs:
    """A file's needs after it was extracted again. The macros stay those that it asked for unaided, so that
    the answer does not depend on an earlier one."""
    return msgspec.structs.replace(later or Needs(), uses=first.uses, own_calls=first.own_calls)


def resting_on_both(entry: Entry, other: Entry) -> Entry:
    names, paths = sorted({*entry.names, *other.names}), sorted({*entry.paths, *other.paths})
    return msgspec.structs.replace(entry, names=names, paths=paths)


def stamp_of(surroundings: Surroundings) -> int:
    return 0 if surroundings == NO_SURROUNDINGS else records.stamp_of(msgspec.msgpack.encode(surroundings))


def document_of(entry: Entry) -> Document:
    terms = [_FILE_NAME + file_name(entry.path)]
    terms += [_NAME + name for name in entry.names] + [_PATH + path for path in entry.paths]
    terms += {_LENT + name for inclusion in entry.needs.inclusions for name in lent_names(inclusion)}
    terms += [records.BORROWED + project for project in entry.lenders]
    payload = compress(msgspec.msgpack.encode(entry))
    return Document(NEEDS, entry.path, entry.key, payload, {Field.RELATED: joined(Field.RELATED, terms)})


def read_entry(payload: bytes) -> Entry:
    return _decode(decompress(payload))


def _entries(snapshot: Snapshot, where: Filter) -> list[Entry]:
    return list(map(read_entry, snapshot.reader.fetch(of_kind(NEEDS, where))))


def of_keys(snapshot: Snapshot, keys: Collection[int]) -> list[Entry]:
    return _entries(snapshot, key_in(keys)) if keys else []


def of_paths(snapshot: Snapshot, paths: Collection[str]) -> list[Entry]:
    return _entries(snapshot, has(Field.OWNER, *paths)) if paths else []


def keys_after(snapshot: Snapshot, key: int, limit: int) -> list[int]:
    """Those of the next files that have needs."""
    return snapshot.keys(of_kind(NEEDS, Above("key", key)), limit)


def lending(snapshot: Snapshot, names: Iterable[str]) -> list[Entry]:
    """The files that define one of these macros for a file that they include."""
    return of_keys(snapshot, _keys_with(snapshot, [_LENT + name for name in names]))


def resting_on(
    snapshot: Snapshot, names: Iterable[str], paths: Iterable[str], file_names: Iterable[str]
) -> list[int]:
    """The keys of the files that looked up such a name, got an answer from such a path, or are called so."""
    terms = [_NAME + name for name in names] + [_PATH + path for path in paths]
    return _keys_with(snapshot, terms + [_FILE_NAME + name for name in file_names])


def _keys_with(snapshot: Snapshot, terms: list[str]) -> list[int]:
    keys: set[int] = set()
    for first in range(0, len(terms), _TERMS_AT_ONCE):
        keys.update(snapshot.keys(of_kind(NEEDS, has(Field.RELATED, *terms[first : first + _TERMS_AT_ONCE]))))
    return sorted(keys)
