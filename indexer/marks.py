"""Takes the marks by which `xref.freshness` later finds a tree unchanged."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from indexer.sources import tick_ns
from indexer.tree import Tree
from xref.freshness import ABSENT, mark_of, pack_marks
from xref.store.records import DiskState

_LONGEST_WAIT_SECONDS = 0.03


def _settled_moment(tree: Tree) -> int:
    """The time at which to start a scan. Making `.xref` has just changed the root, so wait out that tick."""
    with suppress(OSError):
        changed = tree.root.stat().st_ctime_ns
        if 0 < (wait := (changed + tick_ns(changed) - time.time_ns()) / 1e9) < _LONGEST_WAIT_SECONDS:
            time.sleep(wait)
    return time.time_ns()


class Marks:
    """Those of one whole scan, which must start after this is made."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._started = tree, _settled_moment(tree)
        self.parts: list[bytes] = []
        """Empty if something may have changed after it was read."""
        self._is_void = False

    def add_files(self, files: dict[str, DiskState]) -> None:
        on_disk = {path: disk for path, disk in files.items() if not disk.blob}
        if on_disk and not _is_settled(max(disk.change_mark for disk in on_disk.values()), self._started):
            self._void()
        self._add(
            {
                self._tree.disk_path(path, disk): mark_of(disk.size, disk.mtime_ns, disk.change_mark)
                for path, disk in on_disk.items()
            }
        )

    def add_places(self, consulted: Iterable[str]) -> None:
        tree, marks = self._tree, {}
        folders = [str(tree.root), *(str(project.folder) for project in tree.projects)]
        read_at = dict.fromkeys([*folders, *consulted], self._started)
        for place, moment in (read_at | dict.fromkeys(tree.settings_files, tree.resolved_ns)).items():
            try:
                status = os.stat(place)
            except OSError:
                marks[place] = ABSENT
                continue
            if not _is_settled(status.st_ctime_ns, moment):
                self._void()
            marks[place] = mark_of(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        self._add(marks)

    def _add(self, marks: dict[str, int]) -> None:
        if marks and not self._is_void:
            self.parts.append(pack_marks(marks))

    def _void(self) -> None:
        self.parts, self._is_void = [], True


def _is_settled(changed: int, moment: int) -> bool:
    return changed + tick_ns(changed) <= moment
