"""Works out from the paths of events what has to be looked at again."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from indexer.tree import Tree
from xref.selection import NEVER_INDEXED

# Asking git about a path costs time, so more than these are replaced by the folders that hold them.
MOST_PATHS = 256
_SELECTING_GIT_FILES = frozenset({"HEAD", "index", "config", "exclude"})


@dataclass
class PendingChanges:
    paths: dict[str, set[str]] = field(default_factory=dict)
    """By project, files and folders relative to it, none inside another. "" is the whole project."""
    tracking_changed: bool = False
    """Git may now track or ignore other files."""
    history_changed: bool = False


def sort_out(event_paths: Iterable[str], tree: Tree) -> PendingChanges:
    changes = PendingChanges()
    event_paths = [os.path.join(path, "") for path in event_paths]
    for project in (project for project in tree.projects if not project.is_bare):
        top = os.path.join(project.folder, "")
        stale = set()
        for path in event_paths:
            if top.startswith(path):
                stale.add("")
            elif path.startswith(top):
                parts = path[len(top) : -1].split(os.sep)
                if ".git" in parts:
                    _note_git_event(parts, changes)
                elif NEVER_INDEXED.isdisjoint(parts):
                    stale.add("/".join(parts[:-1] if parts[-1] == ".gitignore" else parts))
        if stale:
            changes.paths[project.name] = _coarsened(stale)
    return changes


def _note_git_event(parts: list[str], changes: PendingChanges) -> None:
    changes.tracking_changed |= parts[-1] == ".git" or parts[-1] in _SELECTING_GIT_FILES
    changes.history_changed |= not {"refs", "packed-refs", "reftable", "HEAD"}.isdisjoint(parts)


def _coarsened(paths: set[str]) -> set[str]:
    paths = {path for path in paths if paths.isdisjoint(_folders_above(path))}
    while len(paths) > MOST_PATHS:
        deepest = max(path.count("/") for path in paths)
        paths = {path.rpartition("/")[0] if path.count("/") == deepest else path for path in paths}
    return {""} if "" in paths else paths


def _folders_above(path: str) -> Iterable[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path
