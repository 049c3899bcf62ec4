"""Which repository holds which part of the tree."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from xref.history.git import find_top, is_bare, is_work_tree_top
from xref.history.repository import Repository, repository_at
from xref.store.records import Meta
from xref.store.snapshot import Snapshot


def join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and path else folder or path


def below(folder: str, path: str) -> str | None:
    """A path counted from a folder, or None if it lies elsewhere."""
    if not folder:
        return path
    return path[len(folder) + 1 :] if f"{path}/".startswith(f"{folder}/") else None


@dataclass(frozen=True, slots=True)
class Mount:
    """A folder of the index that is a folder of a repository."""

    folder: str
    repository: Repository
    inside: str = ""
    """Not empty where the indexed root is a sub-folder of its repository."""

    def index_path(self, path: str) -> str | None:
        """The index's name for one of the repository's paths, or None if that lies outside the tree."""
        rest = below(self.inside, path)
        return None if rest is None else join(self.folder, rest)


def root_mount(project: str, on_disk: Path) -> Mount | None:
    """The repository at or above a project's folder."""
    top = find_top(on_disk)
    if top is None:
        return None
    return Mount(
        project, repository_at(top), "/".join(Path(os.path.realpath(on_disk)).relative_to(top).parts)
    )


def nested_mount(folder: str, on_disk: str) -> Mount | None:
    """The repository or submodule that starts at exactly this folder."""
    # Asked of every folder and search result, so the common answer takes one system call.
    if not (os.access(f"{on_disk}/.git", os.F_OK) and is_work_tree_top(Path(on_disk))):
        return None
    return Mount(folder, repository_at(Path(os.path.realpath(on_disk))))


def is_bare_project(meta: Meta, project: str) -> bool:
    return project in meta.mirrors or (project in meta.states and meta.states[project].is_bare)


def bare_mounts(meta: Meta, project: str, on_disk: Path) -> dict[str, Mount]:
    """A bare project's repository and its submodules, by their folders, at the commits that are indexed."""
    state = meta.states.get(project)
    if not (state and state.commit):
        return {}
    homes = {project: (on_disk, state.commit)}
    homes |= {folder: (on_disk / inner.home, inner.commit) for folder, inner in state.submodules.items()}
    return {
        folder: Mount(folder, repository_at(Path(os.path.realpath(top))).pinned_at(commit))
        for folder, (top, commit) in homes.items()
        if is_bare(top)
    }


def all_mounts(snapshot: Snapshot, projects: Mapping[str, Path]) -> dict[str, Mount]:
    """Every repository that holds indexed files, by its folder. A single root is the project ""."""
    bare = {name: folder for name, folder in projects.items() if is_bare_project(snapshot.meta, name)}
    pinned = (one for name, at in bare.items() for one in bare_mounts(snapshot.meta, name, at).values())
    projects = {name: folder for name, folder in projects.items() if name not in bare}
    if not projects:
        return {mount.folder: mount for mount in pinned}
    roots = filter(None, (root_mount(project, folder) for project, folder in projects.items()))
    nested = snapshot.memo("nested mounts", lambda: list(_nested_mounts(snapshot, projects)))
    return {mount.folder: mount for mount in (*pinned, *roots, *nested)}


def _nested_mounts(snapshot: Snapshot, projects: Mapping[str, Path]) -> Iterator[Mount]:
    """The repositories below the projects' folders that hold indexed files."""
    folders: Iterable[str] | None = snapshot.views.meta.repositories
    if folders is None:
        paths = (record.path for record in snapshot.each_file())
        folders = {path[:at] for path in paths for at, char in enumerate(path) if char == "/"}
    for folder in sorted(folders):
        project, _, rest = ("", "", folder) if "" in projects else folder.partition("/")
        mount = rest and project in projects and nested_mount(folder, f"{projects[project]}/{rest}")
        if mount and snapshot.has_folder(folder):
            yield mount
