"""Folder listings, summed from the files' records."""

from bisect import bisect_left
from collections import Counter
from operator import attrgetter

from xref.errors import NotFound
from xref.model.files import Folder, FolderEntry
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

_path_of = attrgetter("path")


def list_folder(snapshot: Snapshot, path: str) -> Folder:
    # Only folders that exist are remembered, which bounds the memory.
    return snapshot.memo(f"folder {path}", lambda: _list(snapshot, path))


def _list(snapshot: Snapshot, path: str) -> Folder:
    records = snapshot.memo("records by path", lambda: list(snapshot.catalogue().values()))
    prefix = f"{path}/" if path else ""
    at, end = _range_below(records, path) if path else (0, len(records))
    if path and at == end:
        raise NotFound(f"the index has no folder {path}; give its path from the root of the tree")
    entries = []
    while at < end:
        name, slash, _ = records[at].path[len(prefix) :].partition("/")
        after = _range_below(records, prefix + name)[1] if slash else at + 1
        entries.append(_entry(name, prefix + name, records[at:after]))
        at = after
    return Folder(path, sorted(entries, key=lambda entry: (not entry.is_folder, entry.name.casefold())))


def _range_below(records: list[FileRecord], folder: str) -> tuple[int, int]:
    # "0" is the character after "/".
    return bisect_left(records, f"{folder}/", key=_path_of), bisect_left(records, f"{folder}0", key=_path_of)


def _entry(name: str, path: str, records: list[FileRecord]) -> FolderEntry:
    return FolderEntry(
        name=name,
        path=path,
        is_folder=records[0].path != path,
        files=len(records),
        size=sum([record.disk.size for record in records]),
        lines=sum([record.lines for record in records]),
        modified=max([record.disk.mtime_ns for record in records]) / 1e9,
        languages=[
            language for language, _ in Counter([record.language for record in records]).most_common()
        ],
    )
