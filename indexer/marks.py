"""Takes the marks by which `xref.freshness` later finds a tree unchanged."""

import os
import time
from contextlib import suppress

from indexer.scan import Listing
from indexer.sources import tick_ns
from indexer.tree import Tree
from xref.freshness import ABSENT, mark_of
from xref.store import is_url

_LONGEST_WAIT_SECONDS = 0.03


def settled_moment(tree: Tree) -> int:
    """The time at which to start a scan. Making `.xref` has just changed the root, so wait out that tick."""
    with suppress(OSError):
        changed = tree.root.stat().st_ctime_ns
        if 0 < (wait := (changed + tick_ns(changed) - time.time_ns()) / 1e9) < _LONGEST_WAIT_SECONDS:
            time.sleep(wait)
    return time.time_ns()


def take_marks(tree: Tree, listing: Listing, scan_started: int) -> dict[str, int]:
    """By place on disk. Empty if something may have changed after it was read, or if no query would look."""
    files = listing.files
    if is_url(tree.location):
        return {}
    if files and not _is_settled(max(disk.change_mark for disk in files.values()), scan_started):
        return {}
    marks = {}
    read_at = dict.fromkeys(
        [str(tree.root), *(str(p.folder) for p in tree.projects), *listing.consulted], scan_started
    )
    for place, moment in (read_at | dict.fromkeys(tree.settings_files, tree.resolved_ns)).items():
        try:
            status = os.stat(place)
        except OSError:
            marks[place] = ABSENT
            continue
        if not _is_settled(status.st_ctime_ns, moment):
            return {}
        marks[place] = mark_of(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    for path, disk in files.items():
        marks[tree.disk_path(path, disk)] = mark_of(disk.size, disk.mtime_ns, disk.change_mark)
    return marks


def _is_settled(changed: int, moment: int) -> bool:
    return changed + tick_ns(changed) <= moment
