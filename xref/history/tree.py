"""From the index's paths to git's, and which of git's may be shown.

A repository holds more than the index: excluded files, and whatever lies outside the indexed root.
Every path that goes to git or comes from it passes through here.
"""

import functools
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from xref.errors import BadInput, NotFound
from xref.history.admitted import AdmittedPaths
from xref.history.ignorefiles import CommittedIgnoreFiles
from xref.history.ignores import IgnoreRules
from xref.history.mounts import (
    Mount,
    all_mounts,
    bare_mounts,
    below,
    is_bare_project,
    join,
    nested_mount,
    root_mount,
)
from xref.history.repository import Repository, RepositoryAsOf
from xref.languages.decoding import Decoded, decode
from xref.selection import Verdict, printable
from xref.store.filters import AnyOf, Field
from xref.store.paths import under
from xref.store.snapshot import Snapshot
from xref.store.terms import has

_MAX_PATH_CHARS = 4096
_CACHED_FOLDERS = 8192


class VersionedTree(AdmittedPaths):
    """One snapshot's view of the repositories under its root."""

    def __init__(self, snapshot: Snapshot, root: Path) -> None:
        super().__init__(snapshot)
        self._folders = {name: root / at for name, at in snapshot.meta.projects.items()} or {"": root}
        self._mount_of = functools.lru_cache(_CACHED_FOLDERS)(self._find_mount)
        self._as_of = functools.cache(RepositoryAsOf)
        self._bare_mounts = functools.cache(
            lambda name: bare_mounts(snapshot.meta, name, self._folders[name])
        )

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
        return self.snapshot.find_file(path) is not None

    def head(self, path: str) -> str | None:
        return self._locate(_tidy(path))[0].repository.head() if self.is_tracked(path) else None

    def repository_of(self, path: str) -> str:
        return self._locate(_tidy(path))[0].folder

    def repositories(self) -> list[str]:
        return sorted(filter(self.is_tracked, all_mounts(self.snapshot, self._folders)))

    def place(self, path: str) -> "VersionedPath":
        """A file or folder that may be shown, whether or not it still exists."""
        path = _tidy(path)
        is_file = self.is_indexed(path)
        is_folder = not is_file and (not path or path in self._folders or self._has_folder(path))
        if not (is_file or is_folder or (self.admits(f"{path}/") and self.is_open(path))):
            raise hidden(path)
        return VersionedPath(self, path, *self._locate(path), is_folder, is_known_open=not is_folder)

    def places(self, path: str, old_path: str | None) -> tuple["VersionedPath", "VersionedPath | None"]:
        place = self.place(path)
        return place, place if old_path == path else self.place(old_path) if old_path else None

    def indexed_files(self, place: "VersionedPath") -> dict[str, str]:
        """The indexed files at or below a place that lie in its repository: their paths by git's names."""
        inside = AnyOf((has(Field.OWNER, place.path), under(place.path)))
        paths = sorted(record.path for record in self.snapshot.each_file(inside))
        own = [path for path in paths if self._mount_of(path.rpartition("/")[0]) == place.mount]
        return {self._locate(path)[1]: path for path in own}

    def is_open(self, path: str) -> bool:
        return bool(self.open_among([path]))

    def open_among(self, paths: Collection[str]) -> set[str]:
        """Those of these paths whose files today's rules would let the indexer read, were they on disk."""
        found = set(filter(self.is_indexed, paths))
        by_work_tree: dict[tuple[str, str], dict[str, str]] = {}
        for path in paths:
            if path not in found and self.admits(path):
                project, rest = self._split(path)
                inside = below(project, self._locate(path)[0].folder)
                by_work_tree.setdefault((project, f"{inside}/" if inside else ""), {})[rest] = path
        for (project, inside), asked in by_work_tree.items():
            tracked, ignored = self._tracked_and_ignored(project, inside, asked)
            verdict = self._filter_of(project).verdict
            found.update(
                path
                for rest, path in asked.items()
                if verdict(rest, is_tracked=rest in tracked, is_ignored=rest in ignored) is Verdict.OPEN
            )
        return found

    def _tracked_and_ignored(
        self, project: str, inside: str, asked: dict[str, str]
    ) -> tuple[set[str], set[str]]:
        """Among paths of a project that all lie in the repository at `inside`."""
        if not is_bare_project(self.snapshot.meta, project):
            rules = IgnoreRules(self._folders[project], inside, self._selection(project).git_exclude)
            return rules.tracked, rules.ignored_among([rest for rest in asked if rest not in rules.tracked])
        repository = self._locate(next(iter(asked.values())))[0].repository.today
        names = {rest.removeprefix(inside): rest for rest in asked}
        tracked = {names[name] for name in repository.tracked_among(names)}
        files = CommittedIgnoreFiles(repository)
        return tracked, {
            rest for name, rest in names.items() if rest not in tracked and files.ignore_file(name)
        }

    def readable_among(self, paths: Collection[str]) -> set[str]:
        return set(filter(self.is_vetted, self.open_among(paths)))

    def is_vetted(self, path: str) -> bool:
        """False for a file on disk that the indexer has not reached, or may not open."""
        project, rest = self._split(path)
        on_disk = self._folders[project] / rest
        if self.is_indexed(path) or not os.path.isfile(on_disk):
            return True
        return bool(self.snapshot.skipped(has(Field.OWNER, path))) and os.access(on_disk, os.R_OK)

    def indexed_text(self, path: str) -> bytes | None:
        record = self.snapshot.find_file(path)
        return self.snapshot.text(record.key) if record else None

    def decode(self, content: bytes) -> bytes | None:
        decoded = self.decoded(content)
        return decoded.text if decoded else None

    def decoded(self, content: bytes) -> Decoded | None:
        return decode(content, self.snapshot.meta.syntax.fallback_encoding)

    def _has_folder(self, path: str) -> bool:
        return self.snapshot.has_folder(path)

    def _locate(self, path: str) -> tuple[Mount, str]:
        """The nearest repository, and its name for the path."""
        mount = self._mount_of(path)
        if mount is None:
            mend = "; name one of its projects" if not path and "" not in self._folders else ""
            if (revision := self.snapshot.revision) and self._split(path)[0] in self._folders:
                raise NotFound(f"{path or 'the root'} has no history at {revision.name}")
            raise NotFound(f"{path or 'the root'} is not in a git repository, so it has no history{mend}")
        rest = below(mount.folder, path) or ""
        record = self.snapshot.find_file(path) if "\\" in path else None
        if record and record.disk.raw_path:
            rest = "/".join(os.fsdecode(record.disk.raw_path).split("/")[-rest.count("/") - 1 :])
        return mount, join(mount.inside, rest)

    def _find_mount(self, path: str) -> Mount | None:
        project, rest = self._split(path)
        if project not in self._folders:
            return None
        own, revision = self._mount_starting_at(path, project, rest), self.snapshot.revision
        if not rest:
            return self._pinned(own, revision.commits.get(project)) if revision else own
        if own is None:
            return self._mount_of(path.rpartition("/")[0])
        return self._submodule_then(own) if revision else own

    def _mount_starting_at(self, path: str, project: str, rest: str) -> Mount | None:
        if is_bare_project(self.snapshot.meta, project):
            return self._bare_mounts(project).get(path)
        if not rest:
            return root_mount(project, self._folders[project])
        nested = nested_mount(path, f"{self._folders[project]}/{rest}")
        # A repository of which nothing is indexed, being ignored or behind a link, stays closed.
        return nested if nested and self._has_folder(path) else None

    def _submodule_then(self, nested: Mount) -> Mount | None:
        """At the commit that the revision names. It may have been an ordinary folder then."""
        outer = self._mount_of(nested.folder.rpartition("/")[0])
        if outer is None:
            return None
        inside = join(outer.inside, below(outer.folder, nested.folder) or "")
        entry = outer.repository.find_entry(outer.repository.resolve(None), inside)
        return self._pinned(nested, entry[1].id) if entry and entry[0] == "commit" else outer

    def _pinned(self, mount: Mount | None, commit: str | None) -> Mount | None:
        return replace(mount, repository=self._as_of(mount.repository, commit)) if mount and commit else None


@dataclass(frozen=True, slots=True)
class VersionedPath:
    """A path of the index, and what its repository calls it."""

    tree: VersionedTree
    path: str
    mount: Mount
    inside: str
    is_folder: bool = False
    is_known_open: bool = False
    """Today's rules have just been asked, which takes two runs of git."""

    @property
    def repository(self) -> Repository:
        return self.mount.repository

    def shown_path(self, inside: str) -> str | None:
        """The index's name for a path of the same repository, or None if it may not be shown."""
        if inside == self.inside:
            return self.path
        path = self.mount.index_path(inside)
        return printable(path) if path and self.tree.admits(path) else None

    def whole_repository(self) -> "VersionedPath":
        """As far as it lies in the tree."""
        return VersionedPath(self.tree, self.mount.folder, self.mount, self.mount.inside, is_folder=True)

    def commit_of(self, revision: str | None) -> str:
        """Git's reading of a name, or else the index's, which knows a remote's branch by its short name."""
        try:
            return self.repository.resolve(revision)
        except NotFound:
            snapshot = self.tree.snapshot
            indexed = snapshot.views.revisions(snapshot.view.hidden).get(revision or "")
            if indexed is None or (project := snapshot.project_of(self.path)) not in indexed.commits:
                raise
            return self.repository.resolve(indexed.commits[project])

    def sibling(self, inside: str) -> "VersionedPath | None":
        """Another file of the same repository, if it may be shown."""
        path = self.shown_path(inside)
        return VersionedPath(self.tree, path, self.mount, inside) if path else None


def _tidy(path: str) -> str:
    parts = [part for part in path.split("/") if part]
    if len(path) > _MAX_PATH_CHARS or len(parts) > 200 or "\0" in path or {".", ".."} & set(parts):
        raise BadInput(f"{path[:80]!r} is not a path of the index; give one from the root of the tree")
    return "/".join(parts)


def hidden(path: str) -> NotFound:
    return NotFound(
        f"{path} is not in the index, so its history is not shown; see `exclude` and git's ignore files"
    )
