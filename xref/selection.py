"""Which paths the settings' globs keep out or bring in, and how a path on disk is named in the index."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

from xref.store.records import Selection


def printable(on_disk: str) -> str:
    r"""A name fit for the index: bytes that are not UTF-8 are spelled out, as in `caf\xe9.c`."""
    return on_disk if on_disk.isascii() else os.fsencode(on_disk).decode(errors="backslashreplace")


class Globs:
    """Patterns in the syntax of .gitignore. The last that matches decides. A folder's path ends in `/`."""

    def __init__(self, patterns: Sequence[str]) -> None:
        """Raises ValueError for a pattern that is not valid."""
        from pathspec import PathSpec

        try:
            # RE2 takes linear time, whatever an untrusted settings file holds.
            self._spec = PathSpec.from_lines("gitignore", patterns, backend="re2")
        except Exception as error:  # pathspec, re and re2 each have their own.
            raise ValueError(error) from error
        self._matches_folder = lru_cache(1024)(self.matches)

    def matches(self, path: str) -> bool:
        verdict = self._spec.check_file(printable(path)).include
        if verdict is not None:
            return verdict
        folder = path[: path.rfind("/", 0, -1) + 1]
        return bool(folder) and self._matches_folder(folder)


class PathFilter:
    """Answers from the patterns alone. Paths are relative to the project's folder."""

    def __init__(self, selection: Selection) -> None:
        self._include = Globs(selection.include) if selection.include else None
        self._exclude = Globs(selection.exclude) if selection.exclude else None
        self._included_starts = [_fixed_start(glob) for glob in selection.include if glob[:1] != "!"]
        self._spared_starts = [_fixed_start(glob[1:]) for glob in selection.exclude if glob[:1] == "!"]

    def admits(self, path: str) -> bool:
        """Whether the settings let a file be shown at all."""
        return not self.excludes(path)

    def excludes(self, path: str) -> bool:
        return self._exclude is not None and self._exclude.matches(path)

    def includes(self, path: str) -> bool:
        """Whether the file is wanted although git ignores it."""
        return self._include is not None and self._include.matches(path)

    def excludes_all_in(self, folder: str) -> bool:
        return self.excludes(folder) and not _may_reach(self._spared_starts, folder)

    def may_include_in(self, folder: str) -> bool:
        return _may_reach(self._included_starts, folder)


def _fixed_start(glob: str) -> str:
    """What every path that a glob matches starts with. A glob without an inner slash matches anywhere."""
    glob = glob.strip()
    return re.split(r"[*?[\\]", glob.lstrip("/"))[0] if "/" in glob[:-1] else ""


def _may_reach(starts: list[str], folder: str) -> bool:
    return any(start.startswith(folder) or folder.startswith(start) for start in starts)
