"""Which paths may be named at all. It goes by the settings alone, and needs neither git nor the disk."""

import functools

from xref.selection import NEVER_INDEXED, PathFilter
from xref.store.records import Selection
from xref.store.snapshot import Snapshot


class AdmittedPaths:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._filter_of = functools.cache(lambda project: PathFilter(self._selection(project)))

    def admits(self, path: str) -> bool:
        """Whether a path may be named, as among the files that a commit changed."""
        project, rest = self._split(path)
        is_source = project in (self.snapshot.meta.projects or [""]) and NEVER_INDEXED.isdisjoint(
            path.split("/")
        )
        return is_source and not self._filter_of(project).excludes(rest)

    def _selection(self, project: str) -> Selection:
        return self.snapshot.meta.selections.get(project, Selection())

    def _split(self, path: str) -> tuple[str, str]:
        project = self.snapshot.project_of(path)
        return project, path[len(project) + 1 :] if project else path
