"""Lists and reads a project's files as they are in a commit, with no checkout."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from indexer.mirror.clones import url_of
from indexer.sources import BINARY, RawFile, Skip
from indexer.tree import Project, Tree
from xref.errors import TooLarge
from xref.history.git import git_folders, is_bare, is_work_tree_top, run_git
from xref.history.mounts import Mount, below
from xref.history.repository import Repository, repository_at
from xref.languages.decoding import SNIFF_BYTES, is_binary
from xref.selection import NEVER_INDEXED, PathFilter, printable
from xref.store.records import LEADS_NOWHERE, LEADS_OUT, LEADS_TO, DiskState, Submodule

NOT_FETCHED = "submodule whose commit is not fetched"

_SECONDS = 600.0
_BYTES_AT_ONCE = 8 * 2**20
_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS_FOLLOWED = 40  # As on Linux.
_LONGEST_LINK = 4096

Contents = dict[str, DiskState | str]
"""By path in the index: a file, or the reason to skip what is there."""


class _Entry(NamedTuple):
    mode: str
    disk: DiskState


class Objects:
    """The methods raise `GitFailed`."""

    def __init__(self, tree: Tree, project: Project, mount: Mount) -> None:
        self._project, self._mount = project, mount
        self._limits = tree.settings.limits
        self._filter = PathFilter(project.selection)
        self._is_open = functools.lru_cache(200_000)(self._may_be_read)
        self.submodules: dict[str, Submodule] = {}
        """Those that the last call of `contents` entered, by their folders in the index."""

    def contents(self, commit: str) -> Contents:
        """What git tracks is read whatever its name, as in a work tree. Today's `exclude` holds."""
        self.submodules = {}
        entries = dict(self._entries(self._mount.repository, commit, self._mount.inside, ""))
        found: Contents = {}
        links = _Links(entries, self._link_targets(entries))
        for path, (mode, disk) in entries.items():
            if not self._is_open(path):
                continue
            name = printable(self._project.prefix + path)
            if printable(path) != path:
                disk = replace(disk, raw_path=os.fsencode(self._project.prefix + path))
                while name in found or name.removeprefix(self._project.prefix) in entries:
                    name += "~"
            if mode == _LINK:
                found[name] = links.describe(path, self._project.name)
            elif mode == _SUBMODULE:
                found[name] = NOT_FETCHED
            else:
                found[name] = self._limits.too_large if disk.size > self._limits.text_bytes else disk
        return found

    def read(self, wanted: Iterable[tuple[str, DiskState]]) -> Iterator[RawFile | Skip]:
        """In the same order."""
        batch: list[tuple[str, DiskState]] = []
        size = 0
        for path, disk in wanted:
            batch.append((path, disk))
            if (size := size + disk.size) > _BYTES_AT_ONCE:
                yield from self._read_batch(batch)
                batch, size = [], 0
        yield from self._read_batch(batch)

    def _read_batch(self, batch: list[tuple[str, DiskState]]) -> Iterator[RawFile | Skip]:
        blobs = self._blobs(disk for _, disk in batch)
        for path, disk in batch:
            raw = None
            with suppress(TooLarge):
                raw = self._repository_of(disk).through_lfs(blobs[disk.blob])
            if raw is None or len(raw) > self._limits.text_bytes:
                yield Skip(path, self._limits.too_large, disk)
            elif is_binary(raw[:SNIFF_BYTES]):
                yield Skip(path, BINARY, disk)
            else:
                yield RawFile(path, self._project.name, raw, disk)

    def _blobs(self, files: Iterable[DiskState]) -> dict[str, bytes]:
        by_repository: dict[Repository, set[str]] = defaultdict(set)
        for disk in files:
            by_repository[self._repository_of(disk)].add(disk.blob)
        read = (repository.read_blobs(sorted(blobs)) for repository, blobs in by_repository.items())
        return {blob: content for contents in read for blob, content in contents.items()}

    def _repository_of(self, disk: DiskState) -> Repository:
        own = self._mount.repository
        return repository_at(Path(os.path.normpath(own.top / disk.submodule))) if disk.submodule else own

    def _may_be_read(self, path: str) -> bool:
        parts = path.split("/")
        # Git itself refuses to check out a tree with such parts.
        is_sound = NEVER_INDEXED.isdisjoint(parts) and {"", ".", ".."}.isdisjoint(parts)
        return is_sound and not self._filter.excludes(path)

    def _entries(
        self, repository: Repository, commit: str, inside: str, at: str
    ) -> Iterator[tuple[str, _Entry]]:
        """Those below `inside`, which is the folder `at` of the project."""
        home = (
            ""
            if repository is self._mount.repository
            else os.path.relpath(repository.top, self._mount.repository.top)
        )
        if at:
            folder = printable(self._project.prefix + at[:-1])
            self.submodules[folder] = Submodule(printable(home), commit, url_of(repository.top))
        arguments = "ls-tree", "-r", "-l", "-z", commit, "--", *filter(None, [inside])
        for row in os.fsdecode(run_git(repository.top, *arguments, seconds=_SECONDS)).split("\0")[:-1]:
            summary, _, full_path = row.partition("\t")
            mode, _, blob, size = summary.split()
            if not (path := below(inside, full_path)):
                continue
            if mode != _SUBMODULE:
                size = (
                    size if size.isdigit() else str(repository.sizes([blob])[blob])
                )  # It says what is amiss.
                yield at + path, _Entry(mode, DiskState(int(size), 0, blob=blob, submodule=home))
            elif self._filter.may_enter(f"{at}{path}/"):
                if inner := _submodule_with(repository, commit, full_path, blob):
                    yield from self._entries(inner, blob, "", f"{at}{path}/")
                else:
                    yield at + path, _Entry(mode, DiskState(0, 0))

    def _link_targets(self, entries: Mapping[str, _Entry]) -> dict[str, str]:
        links = {path: disk for path, (mode, disk) in entries.items() if mode == _LINK}
        blobs = self._blobs(disk for disk in links.values() if disk.size <= _LONGEST_LINK)
        return {path: os.fsdecode(blobs.get(disk.blob, b"")) for path, disk in links.items()}


def submodule_names(repository: Repository, commit: str) -> dict[str, str]:
    """By path. A name is also the submodule's folder below `modules`."""
    asked = "config", "-z", "--no-includes", "--blob", f"{commit}:.gitmodules", "--get-regexp", r"\.path$"
    rows = os.fsdecode(run_git(repository.top, *asked, success=(0, 1, 128))).split("\0")[:-1]
    keys = {path: key for key, _, path in (row.partition("\n") for row in rows)}
    names = {path: key.removeprefix("submodule.").removesuffix(".path") for path, key in keys.items()}
    return {
        path: name
        for path, name in names.items()
        if {"", ".."}.isdisjoint(name.replace("\\", "/").split("/"))
    }


def _submodule_with(outer: Repository, outer_commit: str, path: str, commit: str) -> Repository | None:
    places = [outer.top / path] if not is_bare(outer.top) and is_work_tree_top(outer.top / path) else []
    if name := submodule_names(outer, outer_commit).get(path):
        places += filter(is_bare, [Path(git_folders(outer.top)[0], "modules", name)])
    found = (repository_at(Path(os.path.realpath(place))) for place in places)
    return next((repository for repository in found if repository.find_commit(commit)), None)


class _Links:
    """Follows symbolic links as the system would in a checkout."""

    def __init__(self, entries: Mapping[str, object], targets: dict[str, str]) -> None:
        self._entries, self._targets = entries, targets

    @functools.cached_property
    def _folders(self) -> set[str]:
        found, newest = {""}, set(self._entries)
        while newest := {path.rpartition("/")[0] for path in newest} - found:
            found |= newest
        return found

    def describe(self, link: str, project: str) -> str:
        *reached, name = link.split("/")
        ahead, followed = [name], 0
        while ahead:
            part = ahead.pop()
            path = "/".join([*reached, part])
            if part in ("", "."):
                continue
            if part == "..":
                if not reached:
                    return LEADS_OUT
                reached.pop()
            elif target := self._targets.get(path):
                if target.startswith("/"):
                    return LEADS_OUT
                if (followed := followed + 1) > _MOST_LINKS_FOLLOWED:
                    return LEADS_NOWHERE
                ahead += reversed(target.split("/"))
            elif path in self._folders or (path in self._entries and not ahead):
                reached.append(part)
            else:
                return LEADS_NOWHERE
        return LEADS_TO + printable(Path(project, *reached).as_posix())
