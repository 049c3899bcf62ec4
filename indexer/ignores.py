"""Asks git what it ignores. Git never counts a tracked file as ignored."""

import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from xref.history.git import GitFailed, find_top, is_work_tree_top, run_git

_SECONDS = 600.0  # A cold network file system is slow, and there is no safe answer without git's.


def ignored_inside(folder: Path) -> set[str]:
    """The ignored files and folders under a folder of a work tree, relative to it. Folders end in `/`, and
    nested repositories are not entered."""
    top = find_top(folder)
    assert top is not None
    inside = folder.relative_to(top).as_posix()
    command = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    try:
        listed = _names(run_git(top, *command, "--", inside, seconds=_SECONDS))
    except GitFailed:  # Some versions fail if a folder further up holds nothing but ignored files.
        if folder == top:
            raise
        listed = _names(run_git(top, *command, seconds=_SECONDS))
    if folder == top:
        return listed
    inside += "/"
    if any(name.endswith("/") and inside.startswith(name) for name in listed):
        return {""}
    return {name.removeprefix(inside) for name in listed if name.startswith(inside)}


def follows_git(folder: Path) -> bool:
    """Whether git's rules hold in a root. They do not if the root itself is ignored, for it was asked for."""
    top = find_top(folder)
    return top is not None and (top == folder or not _check_ignore(top, [folder]))


def ignored_among(paths: Collection[Path], root: Path, root_follows_git: bool) -> set[Path]:
    """Those of these paths under a root that are ignored, or lie in a nested repository that is."""
    outermost = find_top(root) if root_follows_git else None
    questions: dict[Path, dict[Path, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        asked = path
        for folder in path.parents:
            top = outermost if folder == root else folder if is_work_tree_top(folder) else None
            if top:
                questions[top][asked].append(path)
                asked = top
            if folder == root:
                break
    return {
        path
        for top, dependents in questions.items()
        for asked in _check_ignore(top, dependents)
        for path in dependents[asked]
    }


def _check_ignore(top: Path, paths: Collection[Path]) -> list[Path]:
    # The leading dot keeps a name that starts with a colon from being read as a pathspec's magic.
    names = b"".join(b"./" + os.fsencode(path.relative_to(top).as_posix()) + b"\0" for path in paths)
    output = run_git(top, "check-ignore", "-z", "--stdin", stdin=names, seconds=_SECONDS, success=(0, 1))
    return [top / name for name in _names(output)]


def _names(output: bytes) -> set[str]:
    return set(os.fsdecode(output).split("\0")) - {""}
