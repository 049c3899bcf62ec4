"""What one folder holds, as a user is shown it."""

from collections import defaultdict

from xref.cache import BoundedCache
from xref.errors import NotFound
from xref.model.files import Folder, FolderEntry
from xref.store import paths
from xref.store.engine import Totals
from xref.store.folders import commonest_first, summed, total_of
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

_ENTRIES_KEPT = 30_000


def list_folder(snapshot: Snapshot, path: str) -> Folder:
    kept: BoundedCache[Folder] = snapshot.memo(
        "folders", lambda: BoundedCache(_ENTRIES_KEPT, lambda folder: len(folder.entries) + 1)
    )
    return kept.get(path, lambda: _list(snapshot, path))


def _list(snapshot: Snapshot, path: str) -> Folder:
    contents = summed(snapshot, path)
    if path and not contents:
        raise NotFound(f"the index has no folder {path}; give its path from the root of the tree")
    below: dict[str, dict[str, Totals]] = defaultdict(dict)
    for name, language, totals in contents:
        if name:
            below[f"{path}/{name}" if path else name][language] = totals
    counts = {folder: {name: one.files for name, one in own.items()} for folder, own in below.items()}
    languages = commonest_first(snapshot, counts)
    entries = [
        _folder_entry(snapshot, at, total_of(own.values()), languages[at]) for at, own in below.items()
    ]
    entries += map(_file_entry, snapshot.files(paths.directly_in(path)))
    entries.sort(key=lambda one: (not one.is_folder, one.name.casefold(), one.name + "/" * one.is_folder))
    return Folder(path, entries)


def _folder_entry(snapshot: Snapshot, path: str, totals: Totals, languages: list[str]) -> FolderEntry:
    revision = snapshot.revision
    modified = (
        float(revision.dates.get(snapshot.project_of(path), 0) * 10**9) if revision else totals.modified
    )
    name = path.rpartition("/")[2]
    return FolderEntry(name, path, True, totals.files, totals.size, totals.lines, modified / 1e9, languages)


def _file_entry(record: FileRecord) -> FolderEntry:
    name, disk = record.path.rpartition("/")[2], record.disk
    return FolderEntry(
        name, record.path, False, 1, disk.size, record.lines, disk.mtime_ns / 1e9, [record.language]
    )
