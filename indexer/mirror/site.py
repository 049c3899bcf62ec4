"""What is to be mirrored, as the settings have it."""

import os
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from xref.mirrors.remotes import Remote, parse_remote
from xref.model.access import hidden_from_some
from xref.settings import Settings
from xref.store import is_url
from xref.store.embedded.folder import IndexFolder
from xref.store.records import stamp_of

ENDING, RECORD, DRAFT, LOCK = ".git", ".json", ".draft", ".lock"
_TICK_NS = 2 * 10**9  # Of the coarsest file systems.


@dataclass(frozen=True)
class Site:
    root: Path
    location: str
    settings: Settings
    named_revisions: tuple[str, ...] = ()
    is_new: bool = field(default=False, compare=False)
    """The index has not been told of this settings file yet."""

    @cached_property
    def remotes(self) -> dict[str, Remote]:
        """By project."""
        return {name: parse_remote(own.url) for name, own in self.settings.projects.items() if own.url}

    @cached_property
    def folder(self) -> Path:
        """The one that holds the mirrors."""
        if self.settings.mirrors.folder:
            return Path(os.path.realpath(self.settings.mirrors.folder))
        if not is_url(self.location):
            return Path(self.location, "mirrors")
        from platformdirs import user_cache_path

        name = f"mirrors-{stamp_of(self.location.encode()):x}"
        return Path(os.path.realpath(user_cache_path("xref") / name))

    def folder_of(self, project: str) -> Path:
        own = self.settings.projects[project]
        if own.url:
            return self.beside(project, ENDING)
        return Path(os.path.realpath(self.root / (own.root or project)))

    def beside(self, project: str, ending: str) -> Path:
        """What belongs to a mirror lies beside it, so that a fetch of nothing new leaves it untouched."""
        return self.folder / (project + ending)

    def mark(self) -> object:
        """Equal for two looks only if no fetch has ended between them, since each rewrites a record in the
        folder. So a watcher of many mirrors has one place to look at."""
        try:
            changed = self.folder.stat().st_ctime_ns
        except OSError:
            return 0
        return object() if abs(time.time_ns() - changed) < _TICK_NS else changed

    def prepare(self) -> None:
        """The index's folder comes first, since one that holds anything else is not taken for an index."""
        if not is_url(self.location):
            IndexFolder(self.location).claim()
        self.folder.mkdir(0o700, parents=True, exist_ok=True)

    def closed_to(self, project: str) -> list[str]:
        """The projects that some reader of this one may not read."""
        return sorted(hidden_from_some(project, self.settings.readers))
