"""Files with the same bytes. Only those flagged as a copy are read: see `attributes.COPY`."""

from collections.abc import Iterator

from xref.store import attributes, records
from xref.store.filesets import FileSet, Listed, filter_of, having
from xref.store.filters import AllOf, Field, NoneOf, NumberIn
from xref.store.snapshot import Snapshot, key_in, of_kind
from xref.store.terms import has

_IS_COPY = has(Field.FLAG, attributes.COPY)
_CONTENTS_AT_ONCE = 20_000


def _flagged(snapshot: Snapshot, files: FileSet) -> FileSet:
    return files & having(snapshot.reader, _IS_COPY)


def repeated_contents(snapshot: Snapshot, files: FileSet) -> list[int]:
    """The `content` number of each flagged file. Any content that two of the files share is among them."""
    flagged = _flagged(snapshot, files)
    if isinstance(flagged, Listed) and not flagged:
        return []
    where = filter_of(flagged) or of_kind(records.WORDS, key_in(flagged))
    return snapshot.reader.numbers(where, "content")


def _firsts(snapshot: Snapshot, files: FileSet, contents: list[int]) -> Iterator[FileSet]:
    distinct = tuple(dict.fromkeys(contents))
    for at in range(0, len(distinct), _CONTENTS_AT_ONCE):
        same = NumberIn("content", distinct[at : at + _CONTENTS_AT_ONCE])
        yield files & having(snapshot.reader, AllOf((same, NoneOf((_IS_COPY,)))))


def count_copies(snapshot: Snapshot, files: FileSet) -> int:
    """How many of these files are folded into another of them."""
    contents = repeated_contents(snapshot, files)
    firsts = sum(some.count() for some in _firsts(snapshot, files, contents))
    return len(contents) + firsts - len(set(contents))


def keys_of_copies(snapshot: Snapshot, files: FileSet) -> Iterator[int]:
    """At least those of the files that have the same bytes as another of them."""
    yield from _flagged(snapshot, files)
    for some in _firsts(snapshot, files, repeated_contents(snapshot, files)):
        yield from some
