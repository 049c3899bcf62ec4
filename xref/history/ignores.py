"""What git tracks and what it ignores. Where git cannot say, its ignore files are read without it.

`git ls-files --others --ignored --directory` would answer in one call, but it leaves out ignored files in
untracked folders, and it walks the whole tree a second time.
"""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from xref.history.git import GitFailed, GitTimedOut, find_top, git_folders, run_git
from xref.history.ignorefiles import IgnoreFiles
from xref.history.repository import repository_at

_SECONDS = 600.0  # A cold network file system is slow.


def find_marked(folder: Path) -> Path | None:
    """The nearest folder at or above this one that has a `.git`, whether or not git can use that."""
    return next((place for place in (folder, *folder.parents) if os.path.lexists(place / ".git")), None)


class IgnoreRules:
    """Those of one work tree, below one folder of a project. Paths are relative to the project.

    A failure only narrows: without git nothing counts as tracked, so every pattern applies.
    """

    def __init__(self, project_folder: Path, inside: str, git_exclude: Sequence[str]) -> None:
        """`inside` is empty or ends in a slash. `git_exclude` stands in for an info/exclude out of reach."""
        self._folder, self._inside = Path(os.path.realpath(project_folder / inside)), inside
        self._top = find_top(self._folder)
        self._marked = find_marked(self._folder)
        self._git_exclude = () if inside else git_exclude
        self._files: list[IgnoreFiles] = []
        self.failure = ""
        """Why git cannot answer, if so."""
        self.tracked: set[str] = set()
        """Tracked files and the folders that hold them, which no rule can ignore."""
        if self._marked and self._marked != self._top:
            self.failure = f"{self._marked / '.git'} leads to no repository"
            self._files.append(IgnoreFiles(self._marked, self._git_exclude))
        try:
            self._ask_what_is_tracked()
        except GitFailed as error:
            self._go_on_without_git(error)

    def ignored_among(self, untracked: Collection[str]) -> set[str]:
        names = [path.removeprefix(self._inside) for path in untracked]
        ignored = set()
        if self._top:
            try:
                ignored = _check_ignore(self._folder, names)
            except GitFailed as error:
                self._go_on_without_git(error)
        for files in self._files:
            ignored.update(name for name in names if files.ignore(self._folder / name))
        return {self._inside + name for name in ignored}

    def sources(self) -> list[Path]:
        """The files that the answers depend on, besides the ignore files below the folder."""
        if self._marked is None:
            return []
        own = Path(git_folders(self._marked)[0])
        return [own / "index", own / "HEAD", own / "logs/HEAD", *outer_ignore_files(self._folder)]

    def _ask_what_is_tracked(self) -> None:
        if self._top is None:
            return
        names = _names(run_git(self._folder, "ls-files", "-z", "--cached", seconds=_SECONDS))
        own_name = self._folder.relative_to(self._top).as_posix()
        if not names and own_name != "." and _check_ignore(self._top, [own_name]):
            self._top = None  # An ignored folder that is named as the root is wanted all the same.
        self.tracked = folders = {self._inside + name for name in names} if self._inside else names
        while folders := {path.rpartition("/")[0] for path in folders} - {""}:
            self.tracked |= folders

    def _go_on_without_git(self, error: GitFailed) -> None:
        if isinstance(error, GitTimedOut):  # What is indexed must not depend on the clock.
            raise error
        assert self._top
        self._files.append(IgnoreFiles(self._top, self._git_exclude))
        self._top, self.failure = None, str(error)


def outer_ignore_files(folder: Path) -> list[Path]:
    """The files outside a folder that say what git ignores in it."""
    marked = find_marked(folder)
    if marked is None:
        return []
    top = find_top(folder) or marked
    above = [place / ".gitignore" for place in folder.parents if place.is_relative_to(top)]
    return [*IgnoreFiles(marked, ()).outer_sources, *above]


def ignored_folders(root: Path, names: Collection[str]) -> set[str]:
    """The folders in a root that its repository ignores whole, other than repositories of their own.

    A watcher asks every second, so git runs only when the head has moved.
    """
    marked = find_marked(root)
    if marked is None or (files := IgnoreFiles(marked, ())).ignore(root):
        return set()
    return {
        name
        for name in names
        if files.ignore(root / name)
        and not os.path.lexists(root / name / ".git")
        and not repository_at(marked).tracks((root / name).relative_to(marked).as_posix())
    }


def read_git_exclude(folder: Path) -> tuple[str, ...] | None:
    """The patterns in info/exclude of the repository around a folder. None if they are out of reach."""
    marked = find_marked(folder)
    if marked is None:
        return ()
    with suppress(OSError):
        return IgnoreFiles.exclude_lines(marked) if marked == find_top(folder) else None
    return None


def _check_ignore(folder: Path, names: Collection[str]) -> set[str]:
    # The leading dot keeps a name that starts with a colon from being read as a pathspec's magic.
    given = os.fsencode("".join(f"./{name}\0" for name in names))
    command = "check-ignore", "--no-index", "-z", "--stdin"
    output = run_git(folder, *command, stdin=given, seconds=_SECONDS, success=(0, 1))
    return {name.removeprefix("./") for name in _names(output)}


def _names(output: bytes) -> set[str]:
    return set(os.fsdecode(output).split("\0")[:-1])
