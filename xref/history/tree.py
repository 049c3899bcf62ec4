"""From the index's paths to git's, and which of git's may be shown.

A repository holds more than the index: excluded files, and whatever lies outside the indexed root.
Every path that goes to git or comes from it passes through here.
"""

import functools
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from xref.errors import BadInput, NotFound
from xref.history.mounts import Mount, all_mounts, below, join, nested_mount, root_mount
from xref.history.repository import Repository
from xref.ignores import IgnoreRules
from xref.selection import NEVER_INDEXED, PathFilter, Verdict, printable
from xref.store import records
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has, has_prefix

_MAX_PATH_CHARS = 4096
_CACHED_FOLDERS = 8192


class VersionedTree:
    """One snapshot's view of the repositories under its root."""

    def __init__(self, snapshot: Snapshot, root: Path) -> None:
        self._snapshot = snapshot
        self._folders = {name: root / at for name, at in snapshot.meta.projects.items()} or {"": root}
        self._filter_of = functools.cache(lambda project: PathFilter(self._selection(project)))
        self._mount_of = functools.lru_cache(_CACHED_FOLDERS)(self._find_mount)

    def is_tracked(self, path: str) -> bool:
        return bool(self.tracked_among([path]))

    def tracked_among(self, paths: Iterable[str]) -> set[str]:
        asked: dict[Repository, dict[str, str]] = {}
        for path in paths:
            with suppress(BadInput, NotFound):
                mount, inside = self._locate(_tidy(path))
                asked.setdefault(mount.repository, {})[inside] = path
        return {names[at] for repository, names in asked.items() for at in repository.tracked_among(names)}

    def is_indexed(self, path: str) -> bool:
        return self._snapshot.find_file(path) is not None

    def head(self, path: str) -> str | None:
        return self._locate(_tidy(path))[0].repository.head() if self.is_tracked(path) else None

    def repositories(self) -> list[str]:
        return sorted(filter(self.is_tracked, all_mounts(self._snapshot, self._folders)))

    def place(self, path: str) -> "Place":
        """A file or folder that may be shown, whether or not it still exists."""
        path = _tidy(path)
        is_file = self.is_indexed(path)
        is_folder = not is_file and (not path or path in self._folders or self._has_folder(path))
        if not (is_file or is_folder or (self.admits(f"{path}/") and self.is_open(path))):
            raise _hidden(path)
        return Place(self, path, *self._locate(path), is_folder)

    def admits(self, path: str) -> bool:
        """Whether a path may be named, as among the files that a commit changed."""
        project, rest = self._split(path)
        is_source = project in self._folders and NEVER_INDEXED.isdisjoint(path.split("/"))
        return is_source and not self._filter_of(project).excludes(rest)

    def is_open(self, path: str) -> bool:
        """Whether today's rules would let the indexer read a file of this path, were it on disk."""
        if self.is_indexed(path):
            return True
        if not self.admits(path):
            return False
        project, rest = self._split(path)
        inside = below(project, self._locate(path)[0].folder)
        rules = IgnoreRules(
            self._folders[project], f"{inside}/" if inside else "", self._selection(project).git_exclude
        )
        is_tracked = rest in rules.tracked
        is_ignored = not is_tracked and bool(rules.ignored_among([rest]))
        return (
            self._filter_of(project).verdict(rest, is_tracked=is_tracked, is_ignored=is_ignored)
            is Verdict.OPEN
        )

    def check_readable(self, path: str) -> None:
        """Refuse a closed file, and one on disk that the indexer has not reached or may not open."""
        if self.is_indexed(path):
            return
        if not self.is_open(path):
            raise _hidden(path)
        project, rest = self._split(path)
        on_disk = self._folders[project] / rest
        is_only_skipped = self._snapshot.skipped(has(Field.OWNER, path)) and os.access(on_disk, os.R_OK)
        if os.path.isfile(on_disk) and not is_only_skipped:
            raise _hidden(path)

    def indexed_text(self, path: str) -> bytes | None:
        record = self._snapshot.find_file(path)
        return self._snapshot.text(record.key) if record else None

    def decode(self, content: bytes) -> bytes | None:
        from xref.languages.decoding import decode

        decoded = decode(content, self._snapshot.meta.syntax.fallback_encoding)
        return decoded.text if decoded else None

    def _selection(self, project: str) -> records.Selection:
        return self._snapshot.meta.selections.get(project, records.Selection())

    def _split(self, path: str) -> tuple[str, str]:
        project = self._snapshot.project_of(path)
        return project, below(project, path) or ""

    def _has_folder(self, path: str) -> bool:
        return bool(self._snapshot.files(has_prefix(Field.OWNER, f"{path}/"), 1))

    def _locate(self, path: str) -> tuple[Mount, str]:
        """The nearest repository, and its name for the path."""
        mount = self._mount_of(path)
        if mount is None:
            raise NotFound(f"{path or 'the root'} is not in a git repository, so it has no history")
        rest = below(mount.folder, path) or ""
        record = self._snapshot.find_file(path) if "\\" in path else None
        if record and record.disk.raw_path:
            rest = "/".join(os.fsdecode(record.disk.raw_path).split("/")[-rest.count("/") - 1 :])
        return mount, join(mount.inside, rest)

    def _find_mount(self, path: str) -> Mount | None:
        project, rest = self._split(path)
        if project not in self._folders:
            return None
        if not rest:
            return root_mount(project, self._folders[project])
        nested = nested_mount(path, f"{self._folders[project]}/{rest}")
        # A repository of which nothing is indexed, being ignored or behind a link, stays closed.
        return nested if nested and self._has_folder(path) else self._mount_of(path.rpartition("/")[0])


@dataclass(frozen=True, slots=True)
class Place:
    """A path of the index, and what its repository calls it."""

    tree: VersionedTree
    path: str
    mount: Mount
    inside: str
    is_folder: bool = False

    @property
    def repository(self) -> Repository:
        return self.mount.repository

    def check_readable(self) -> None:
        self.tree.check_readable(self.path)

    def shown_path(self, inside: str) -> str | None:
        """The index's name for a path of the same repository, or None if it may not be shown."""
        if inside == self.inside:
            return self.path
        path = self.mount.index_path(inside)
        return printable(path) if path and self.tree.admits(path) else None

    def sibling(self, inside: str) -> "Place | None":
        """Another file of the same repository, if it may be shown."""
        path = self.shown_path(inside)
        return Place(self.tree, path, self.mount, inside) if path else None


def _tidy(path: str) -> str:
    parts = [part for part in path.split("/") if part]
    if len(path) > _MAX_PATH_CHARS or len(parts) > 200 or "\0" in path or {".", ".."} & set(parts):
        raise BadInput(f"{path[:80]!r} is not a path of the index; give one from the root of the tree")
    return "/".join(parts)


def _hidden(path: str) -> NotFound:
    return NotFound(
        f"{path} is not in the index, so its history is not shown; see `exclude` and git's ignore files"
    )
