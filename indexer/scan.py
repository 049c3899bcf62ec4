"""Finds the files of a project, without reading any. Symlinks are listed, and never followed."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from indexer.tree import Project, Tree, entries_of
from xref.history.ignores import IgnoreRules, find_marked
from xref.selection import NEVER_INDEXED, PathFilter, Verdict, printable
from xref.store.records import LEADS_NOWHERE, LEADS_OUT, LEADS_TO, DiskState

_CREDENTIALS = "may hold credentials; name it in `include` to index it"


_FILES_AT_ONCE = 10_000


@dataclass
class ScanResult:
    """By path in the index. Files are handed on in parts, so that no list of them all is held."""

    take: Callable[[dict[str, DiskState]], None]
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason for each thing that is left out without being opened."""
    warnings: list[str] = field(default_factory=list)
    closed: set[str] = field(default_factory=set)
    """The files, and with a final slash the folders, that were seen and that a rule keeps out."""
    consulted: list[str] = field(default_factory=list)
    """The places on disk, besides the files, at which a change can change the listing."""
    repositories: set[str] = field(default_factory=set)
    """The folders below a project's own that have a `.git`."""
    _files: dict[str, DiskState] = field(default_factory=dict)

    def add(self, path: str, disk: DiskState) -> None:
        self._files[path] = disk
        if len(self._files) >= _FILES_AT_ONCE:
            self.hand_on()

    def hand_on(self) -> None:
        if self._files:
            self.take(self._files)
            self._files = {}


_NO_LISTING = ScanResult(lambda files: None)


class _Folder(NamedTuple):
    path: str
    """Relative to the project, with a final slash; empty for the project's own folder."""
    rules: IgnoreRules | None = None
    is_ignored: bool = False


class Scanner:
    """Finds one project's files. What git tracks is remembered from one whole scan to the next."""

    def __init__(self, tree: Tree, project: Project) -> None:
        self._project = project
        self._projects = tree.projects
        self._prefix = project.prefix
        self._base = os.path.join(project.folder, "")
        self._index_folder = tree.location
        self._limits = tree.settings.limits
        self._most_bytes = self._limits.text_bytes
        self._filter = PathFilter(project.selection)
        self._rules: dict[str, IgnoreRules] = {}
        self._listing = _NO_LISTING
        self._undecodable: dict[str, DiskState] = {}

    def scan_all(self, listing: ScanResult) -> None:
        self._rules.clear()
        self._walk(listing, {})

    def scan_only(self, listing: ScanResult, paths: Collection[str]) -> None:
        """Walk down to these files and folders alone. None may lie inside another."""
        routes: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            folder = ""
            for name in path.split("/"):
                routes[folder].add(name)
                folder += name + "/"
        self._walk(listing, routes)

    def _walk(self, listing: ScanResult, routes: Mapping[str, set[str]]) -> None:
        """Goes a level at a time, so that git is asked once about all that is untracked at that depth."""
        self._listing = listing
        level = [_Folder("")]
        while level:
            below: list[_Folder] = []
            untracked: dict[IgnoreRules, dict[str, os.DirEntry[str]]] = defaultdict(dict)
            for folder in level:
                entries = self._entries(folder.path)
                if ".git" in entries and folder.path:
                    listing.repositories.add(printable(self._prefix + folder.path[:-1]))
                if not folder.is_ignored and (".git" in entries or not folder.path):
                    folder = self._with_own_rules(folder)
                inside, rules, is_ignored = folder
                for name in routes[inside] & entries.keys() if inside in routes else entries:
                    if name in NEVER_INDEXED:
                        continue
                    path = inside + name
                    if rules is None or path in rules.tracked:
                        self._take(path, entries[name], rules, is_ignored, below)
                    else:
                        untracked[rules][path] = entries[name]
            for rules, asked in untracked.items():
                ignored = rules.ignored_among(asked)
                for path, entry in asked.items():
                    self._take(path, entry, None if path in ignored else rules, path in ignored, below)
            level = below
        self._name_undecodable()
        for rules in self._rules.values():
            if rules.failure:
                effect = "so what its ignore files match is left out, tracked or not"
                listing.warnings.append(
                    f"git cannot answer in {self._project.folder} ({rules.failure}), {effect}"
                )
        self._listing = _NO_LISTING  # A watcher keeps its scanners, and should not keep the listing.

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        self._listing.consulted.append(self._base + folder)
        try:
            with os.scandir(self._base + folder) as found:
                entries = {entry.name: entry for entry in found}
            if ".gitignore" in entries:  # It may be ignored itself.
                self._listing.consulted.append(entries[".gitignore"].path)
            return entries
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self._skip(folder.rstrip("/"), f"unreadable folder: {error.strerror}")
        return {}

    def _take(
        self,
        path: str,
        entry: os.DirEntry[str],
        rules: IgnoreRules | None,
        is_ignored: bool,
        below: list[_Folder],
    ) -> None:
        """List a file or put a folder on the next level, unless git or the settings keep it out."""
        try:
            if not entry.is_dir(follow_symlinks=False):
                is_tracked = rules is not None and path in rules.tracked
                verdict = self._filter.verdict(path, is_tracked=is_tracked, is_ignored=is_ignored)
                if verdict is Verdict.OPEN:
                    self._add(path, entry.stat(follow_symlinks=False))
                    return
                if verdict is Verdict.CREDENTIALS:
                    self._skip(path, _CREDENTIALS)
            elif entry.path != self._index_folder:
                path += "/"
                if self._filter.may_enter(path, is_ignored=is_ignored):
                    below.append(_Folder(path, rules, is_ignored))
                    return
            self._listing.closed.add(printable(self._prefix + path))
        except FileNotFoundError:
            pass
        except OSError as error:
            self._skip(path, f"unreadable: {error.strerror}")

    def _add(self, path: str, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            self._skip(path, why_not_a_file(self._project.folder / path, self._projects))
        elif status.st_size > self._most_bytes:
            self._listing.consulted.append(self._base + path)
            self._skip(path, self._limits.too_large)
        else:
            # Programs can set a file's mtime back, but not its ctime.
            state = DiskState(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if path.isascii() or printable(path) == path:
                self._listing.add(self._prefix + path, state)
            else:
                self._undecodable[path] = state

    def _name_undecodable(self) -> None:
        taken = set()
        for path, state in sorted(self._undecodable.items()):
            name = printable(path)
            while name in taken or os.path.lexists(self._base + name):  # Another file is really called so.
                name += "~"
            taken.add(name)
            raw_path = os.fsencode(self._prefix + path)
            self._listing.add(self._prefix + name, msgspec.structs.replace(state, raw_path=raw_path))
        self._undecodable.clear()

    def _skip(self, path: str, reason: str) -> None:
        self._listing.skipped[printable(self._prefix + path) or "."] = reason

    def _with_own_rules(self, folder: _Folder) -> _Folder:
        """The project's folder follows the work tree that it lies in, and a nested repository its own."""
        if not find_marked(self._project.folder / folder.path):
            return folder
        if folder.path not in self._rules:
            rules = IgnoreRules(self._project.folder, folder.path, self._project.selection.git_exclude)
            self._rules[folder.path] = rules
            self._listing.consulted += map(str, rules.sources())
        return _Folder(folder.path, self._rules[folder.path])


def list_strays(tree: Tree, listing: ScanResult) -> None:
    """Where each top-level folder is a project, list what else lies in the root."""
    common = PathFilter(tree.settings.selection(""))
    for entry in entries_of(tree.root):
        is_left_out = common.excludes(entry.name) or common.excludes(entry.name + "/")
        if entry.name not in tree.meta.projects and entry.path != tree.location and not is_left_out:
            reason = (
                why_not_a_file(Path(entry.path), tree.projects) if entry.is_symlink() else "in no project"
            )
            listing.skipped[printable(entry.name)] = reason


def why_not_a_file(path: Path, projects: Collection[Project]) -> str:
    if not path.is_symlink():
        return "not a regular file"
    if not os.path.exists(path):
        return LEADS_NOWHERE
    target = Path(os.path.realpath(path))
    holders = [project for project in projects if target.is_relative_to(project.folder)]
    if not holders:
        return LEADS_OUT
    # Projects may lie inside one another. The link's own goes first, and then the innermost.
    home = max(holders, key=lambda project: (path.is_relative_to(project.folder), len(project.folder.parts)))
    return LEADS_TO + printable(Path(home.name, target.relative_to(home.folder)).as_posix())
