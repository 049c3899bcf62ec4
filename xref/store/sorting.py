"""Files in the order of their paths, or of their times."""

from collections.abc import Callable, Iterator
from heapq import nsmallest
from itertools import islice

from xref.store.filesets import FileSet, filter_of, records_of
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

# The engine takes longer to give a file by its path than a record takes to read.
_FIRST_FROM_ENGINE = (64, 512)
_FIRST_FROM_RECORDS = 5000

_Place = tuple[int, str, int]


def by_path(snapshot: Snapshot, files: FileSet) -> Iterator[int]:
    where, given = filter_of(files), 0
    if where is not None and not files.at_most(_FIRST_FROM_ENGINE[-1]):
        for count in _FIRST_FROM_ENGINE:
            yield from snapshot.reader.first_by_path(where, count)[given:]
            given = count
    yield from islice(_sorted(snapshot, files, lambda record: (0, record.path, record.key)), given, None)


def newest_first(snapshot: Snapshot, files: FileSet) -> Iterator[int]:
    return _sorted(snapshot, files, lambda record: (-record.disk.mtime_ns, record.path, record.key))


def _sorted(snapshot: Snapshot, files: FileSet, place_of: Callable[[FileRecord], _Place]) -> Iterator[int]:
    """It reads every record, but holds them all only for whoever reads far."""
    first = nsmallest(_FIRST_FROM_RECORDS, map(place_of, records_of(snapshot, files)))
    yield from (key for _, _, key in first)
    if len(first) == _FIRST_FROM_RECORDS:
        rest = sorted(map(place_of, records_of(snapshot, files)))[len(first) :]
        yield from (key for _, _, key in rest)
