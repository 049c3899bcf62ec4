"""Git's ignore files, applied without git."""

import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xref.history.git import git_folders
from xref.history.repository import Repository
from xref.selection import printable

if TYPE_CHECKING:
    from pathspec import PathSpec

# A glob of pathspec also matches all that lies in a folder, and one of git's only the entry itself.
# So each path and each pattern gets a last part, which also tells files from folders.
_FILE, _FOLDER, _EITHER = "/\x01f", "/\x01d", "/\x01?"
_SETTING = re.compile(r'(?i)\s*(?:\[\w+\])?\s*(excludesfile|ignorecase|path)\s*=\s*("[^"]*"|[^#;]*)')
_MOST_CONFIG_FILES = 32


class IgnoreFiles:
    """Those of one work tree. One that cannot be read ignores all that it could apply to."""

    def __init__(self, top: Path, git_exclude: Sequence[str]) -> None:
        self._top, self._git_exclude = top, git_exclude
        home = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
        shared = Path(git_folders(top)[1])
        named = os.environ.get("GIT_CONFIG_GLOBAL")
        personal = [Path(named)] if named else [home / "config", Path(os.path.expanduser("~/.gitconfig"))]
        configs = [Path("/etc/gitconfig"), *personal, shared / "config"]
        settings = _read_configs(configs)
        self._ignores_case = settings.get("ignorecase", "").lower() in ("true", "yes", "on", "1")
        self._personal = top / settings.get("excludesfile", home / "ignore")
        self.outer_sources = [*configs, self._personal, shared / "info/exclude"]
        """The files outside the work tree that bear on it."""
        self._patterns_in = functools.cache(self._read_patterns)
        self._ignore_folder = functools.cache(lambda folder: self._decide(folder, _FOLDER))

    @staticmethod
    def exclude_lines(top: Path) -> tuple[str, ...]:
        return _lines(Path(git_folders(top)[1], "info/exclude"))

    def ignore(self, place: Path) -> bool:
        return self._decide(place, _FOLDER if os.path.isdir(place) and not os.path.islink(place) else _FILE)

    def _decide(self, place: Path, kind: str) -> bool:
        if place == self._top:
            return False
        if self._ignore_folder(place.parent):
            return True
        for folder in place.parents:
            name = printable(place.relative_to(folder).as_posix())
            verdict = self._patterns_in(folder).check_file(self._folded(name) + kind).include
            if verdict is not None or folder == self._top:
                return bool(verdict)
        return False

    def _read_patterns(self, folder: Path) -> "PathSpec[Any]":
        from pathspec import PathSpec

        try:
            outer = self._outer_lines() if folder == self._top else ()
            lines = [self._folded(line) for line in (*outer, *self._lines_in(folder))]
            return PathSpec.from_lines("gitignore", map(_exact, lines), backend="re2")
        except Exception:  # pathspec, re and re2 each have their own.
            return PathSpec.from_lines("gitignore", ["*"])

    def _lines_in(self, folder: Path) -> tuple[str, ...]:
        return _lines(folder / ".gitignore")

    def _outer_lines(self) -> tuple[str, ...]:
        personal = _lines(self._personal) if os.access(self._personal, os.R_OK) else ()
        return (*personal, *(self.exclude_lines(self._top) or self._git_exclude))

    def _folded(self, text: str) -> str:
        return text.lower() if self._ignores_case else text


class CommittedIgnoreFiles(IgnoreFiles):
    """Those in the head of a bare repository."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.top, ())
        self._repository = repository

    def ignore_file(self, path: str) -> bool:
        return self._decide(self._top / path, _FILE)

    def _lines_in(self, folder: Path) -> tuple[str, ...]:
        repository, path = self._repository, (folder / ".gitignore").relative_to(self._top).as_posix()
        blob = repository.find_blob(repository.resolve(None), path) if repository.tracks(path) else None
        return _lines_of(repository.read_blob(blob.id)) if blob else ()

    def _outer_lines(self) -> tuple[str, ...]:
        return ()


def _exact(line: str) -> str:
    negation, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    last = _FOLDER if pattern.endswith("/") else _EITHER
    pattern = pattern.removesuffix("/")
    if not pattern or pattern.endswith("\\"):
        return ""  # For git, these match nothing.
    pattern = pattern if "/" in pattern else f"**/{pattern}"
    return negation + pattern + "/*" * pattern.endswith("/**") + last


def _lines(file: Path) -> tuple[str, ...]:
    """Without comments and blank lines. Raises OSError for a file that is there but cannot be read."""
    return _lines_of(file.read_bytes()) if file.is_file() else ()


def _lines_of(content: bytes) -> tuple[str, ...]:
    lines = re.split(r"\r?\n", content.decode("utf-8-sig", "backslashreplace"))
    trimmed = (line if line.endswith("\\ ") else line.rstrip(" ") for line in lines)
    return tuple(line for line in trimmed if line and not line.startswith("#"))


def _read_configs(files: list[Path]) -> dict[str, str]:
    """The settings that bear on ignoring. Files that these include join the list, whatever the condition."""
    settings = {}
    for at, file in enumerate(files):
        lines = _lines(file) if os.access(file, os.R_OK) else ()
        for found in filter(None, map(_SETTING.match, lines)):
            key, value = found[1].lower(), os.path.expanduser(found[2].strip().strip('"'))
            settings[key] = value
            if key == "path" and len(files) < _MOST_CONFIG_FILES:
                files.insert(at + 1, file.parent / value)
    return settings
