"""Finds the files of a project, without reading any. Links are never followed."""

import os
import stat
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from indexer import ignores
from indexer.tree import NEVER_INDEXED, Project, Tree, entries_of
from xref.history.git import GitFailed, GitTimedOut, is_work_tree_top
from xref.selection import PathFilter, printable
from xref.store.records import DiskState


@dataclass
class Listing:
    """By path in the index."""

    files: dict[str, DiskState] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason for each thing that is left out without being opened."""
    warnings: list[str] = field(default_factory=list)


class _Folder(NamedTuple):
    path: str
    """Relative to the project, with a final slash; empty for the project's own folder."""
    ignored: Collection[str] | None
    """What git ignores here, relative to the project. None if it ignores the whole folder."""


class Scanner:
    """Adds what it finds in one project to a listing."""

    def __init__(self, tree: Tree, project: Project, listing: Listing) -> None:
        self._project = project
        self._listing = listing
        self._base = os.path.join(project.folder, "")
        self._index_folder = tree.location
        self._limits = tree.settings.limits
        self._filter = PathFilter(project.selection)
        self._undecodable: dict[str, DiskState] = {}

    def scan_all(self) -> None:
        try:
            follows_git = ignores.follows_git(self._project.folder)
        except GitFailed as error:
            self._go_on_without_git("", error)
            follows_git = False
        self._walk(_Folder("", self._ignored_inside("") if follows_git else ()))
        self._name_undecodable()

    def scan_only(self, paths: Collection[str]) -> None:
        """Look at these files and folders alone, as `scan_all` would. Raises GitFailed if git cannot tell."""
        top = self._project.folder
        found = {path: status for path in paths if (status := self._status_if_reachable(path))}
        if not found:
            return
        follows_git = ignores.follows_git(top)
        ignored = ignores.ignored_among([top / path for path in found], top, follows_git)
        for path, status in found.items():
            is_ignored = top / path in ignored
            if not stat.S_ISDIR(status.st_mode):
                if self._wants_file(path, is_ignored):
                    self._add(path, status)
            elif self._wants_folder(path + "/", is_ignored):
                above = (top / folder for folder in Path(path).parents[:-1])
                asks_git = not is_ignored and (follows_git or any(map(is_work_tree_top, above)))
                inside = self._ignored_inside(path + "/") if asks_git else ()
                self._walk(_Folder(path + "/", None if is_ignored else inside), is_asked=asks_git)
        self._name_undecodable()

    def _status_if_reachable(self, path: str) -> os.stat_result | None:
        place = self._project.folder / path
        if NEVER_INDEXED.intersection(path.split("/")) or place.is_relative_to(self._index_folder):
            return None
        try:
            return place.lstat() if os.path.realpath(place.parent) == str(place.parent) else None
        except OSError:
            return None

    def _walk(self, start: _Folder, is_asked: bool = True) -> None:
        waiting = [start]
        while waiting:
            folder = waiting.pop()
            try:
                with os.scandir(self._base + folder.path) as found:
                    entries = {entry.name: entry for entry in found}
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self._skip(folder.path.rstrip("/"), f"unreadable folder: {error.strerror}")
                continue
            is_new_repository = ".git" in entries and not (folder is start and is_asked and folder.ignored)
            if is_new_repository and folder.ignored is not None and self._is_nested_repository(folder.path):
                folder = _Folder(folder.path, self._ignored_inside(folder.path))
            for name in NEVER_INDEXED.intersection(entries):
                del entries[name]
            waiting += self._visit(folder, entries.values())

    def _is_nested_repository(self, folder: str) -> bool:
        return bool(folder) and is_work_tree_top(self._project.folder / folder)

    def _visit(self, folder: _Folder, entries: Iterable[os.DirEntry[str]]) -> list[_Folder]:
        """Take a folder's files, and return the folders in it that are to be entered."""
        inside, ignored = folder
        if ignored and inside in ignored:
            ignored = None
        takes_all = ignored is not None and not self._project.selection.exclude
        folders = []
        for entry in entries:
            path = inside + entry.name
            try:
                if entry.is_dir(follow_symlinks=False):
                    is_ignored = ignored is None or path + "/" in ignored
                    if entry.path != self._index_folder and self._wants_folder(path + "/", is_ignored):
                        folders.append(_Folder(path + "/", None if is_ignored else ignored))
                    continue
                is_ignored = ignored is None or path in ignored
                if takes_all and not is_ignored or self._wants_file(path, is_ignored):
                    self._add(path, entry.stat(follow_symlinks=False))
            except FileNotFoundError:
                pass
            except OSError as error:
                self._skip(path, f"unreadable: {error.strerror}")
        return folders

    def _wants_file(self, path: str, is_ignored: bool) -> bool:
        return (not is_ignored or self._filter.includes(path)) and not self._filter.excludes(path)

    def _wants_folder(self, path: str, is_ignored: bool) -> bool:
        wanted = self._filter
        return (not is_ignored or wanted.may_include_in(path)) and not wanted.excludes_all_in(path)

    def _add(self, path: str, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            self._skip(path, why_not_a_file(self._project.folder / path, self._project.folder))
        elif status.st_size > self._limits.text_bytes:
            self._skip(path, f"larger than {self._limits.text_megabytes:g} MB (limits.text_megabytes)")
        else:
            # Programs can set a file's mtime back, but not its ctime.
            state = DiskState(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            is_utf8 = path.isascii() or printable(path) == path
            (self._listing.files if is_utf8 else self._undecodable)[self._project.prefix + path] = state

    def _name_undecodable(self) -> None:
        for path, state in sorted(self._undecodable.items()):
            name = printable(path)
            while name in self._listing.files:  # Another file is really called so.
                name += "~"
            self._listing.files[name] = msgspec.structs.replace(state, raw_path=os.fsencode(path))

    def _skip(self, path: str, reason: str) -> None:
        self._listing.skipped[printable(self._project.prefix + path) or "."] = reason

    def _ignored_inside(self, folder: str) -> Collection[str]:
        try:
            return {folder + name for name in ignores.ignored_inside(self._project.folder / folder)}
        except GitFailed as error:
            self._go_on_without_git(folder, error)
            return ()

    def _go_on_without_git(self, folder: str, error: GitFailed) -> None:
        if isinstance(error, GitTimedOut):
            raise error
        place = printable(self._base + folder)
        self._listing.warnings.append(f"ignore rules are not applied in {place}: {error}")


def list_strays(tree: Tree, listing: Listing) -> None:
    """Where each top-level folder is a project, list what else lies in the root."""
    common = PathFilter(tree.settings.selection(""))
    for entry in entries_of(tree.root):
        is_left_out = common.excludes(entry.name) or common.excludes(entry.name + "/")
        if entry.name not in tree.meta.projects and entry.path != tree.location and not is_left_out:
            reason = why_not_a_file(Path(entry.path), tree.root) if entry.is_symlink() else "in no project"
            listing.skipped[printable(entry.name)] = reason


def why_not_a_file(path: Path, root: Path) -> str:
    if not path.is_symlink():
        return "not a regular file"
    if not os.path.exists(path):
        return "symbolic link that leads nowhere"
    target = Path(os.path.realpath(path))
    if not target.is_relative_to(root):
        return "symbolic link out of the tree"
    return f"symbolic link to {printable(target.relative_to(root).as_posix())}"
