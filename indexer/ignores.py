"""Asks git what it tracks and what it ignores.

`git ls-files --others --ignored --directory` would answer in one call, but it leaves out ignored files in
untracked folders, and it walks the whole tree a second time.
"""

import os
from collections.abc import Collection
from pathlib import Path

from xref.history.git import find_top, run_git

_SECONDS = 600.0  # A cold network file system is slow, and there is no safe answer without git's.


class IgnoreRules:
    """Those of one work tree, below one folder of a project. Paths are relative to the project."""

    def __init__(self, project_folder: Path, inside: str) -> None:
        """`inside` is empty or ends in a slash. Like the methods, this raises GitFailed."""
        self._folder, self._inside = project_folder / inside, inside
        names = _names(run_git(self._folder, "ls-files", "-z", "--cached", seconds=_SECONDS))
        self.tracked = {inside + name for name in names} if inside else names
        """Tracked files and the folders that hold them, which no rule can ignore."""
        folders = self.tracked
        while folders := {path.rpartition("/")[0] for path in folders} - {""}:
            self.tracked |= folders

    def ignored_among(self, untracked: Collection[str]) -> set[str]:
        names = [path.removeprefix(self._inside) for path in untracked]
        return {self._inside + name for name in _check_ignore(self._folder, names)}

    def ignore_everything(self) -> bool:
        """Whether the folder is itself ignored, as a build folder is."""
        top = find_top(self._folder)
        if self.tracked or top is None or top == self._folder:
            return False
        return bool(_check_ignore(top, [self._folder.relative_to(top).as_posix()]))


def _check_ignore(folder: Path, names: Collection[str]) -> set[str]:
    # The leading dot keeps a name that starts with a colon from being read as a pathspec's magic.
    given = os.fsencode("".join(f"./{name}\0" for name in names))
    command = "check-ignore", "--no-index", "-z", "--stdin"
    output = run_git(folder, *command, stdin=given, seconds=_SECONDS, success=(0, 1))
    return {name.removeprefix("./") for name in _names(output)}


def _names(output: bytes) -> set[str]:
    return set(os.fsdecode(output).split("\0")[:-1])
