"""What may be read, and how a path on disk is named in the index.

`PathFilter.verdict` decides for the indexer and for history alike. `history.ignores` tells it what git says.
"""

import os
import re
from collections.abc import Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import lru_cache

from xref.location import INDEX_FOLDER
from xref.store.records import Selection

NEVER_INDEXED = frozenset(
    {".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".repo", "_darcs", "CVS", INDEX_FOLDER}
)

_CREDENTIAL_NAMES = (
    r"\.env[._-](?!(?:.*[._-])?(?:example|sample|template|dist)$).*|\.envrc"
    r"|.*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?"
    r"|[._]netrc|\.(?:pgpass|pypirc|npmrc|git-credentials|htpasswd|vault-token)|credentials\.(?:json|toml)"
    r"|\.(?:s3cfg|boto|my\.cnf|dockercfg)"
)
_CREDENTIAL_PATHS = ("/.docker/config.json", "/gh/hosts.yml")
_BACKUP_ENDINGS = r"(?:[~#]|\.(?:bak|backup|old|orig|save|~\d+~))*"
CREDENTIAL_FOLDERS = frozenset({".aws", ".gnupg", ".kube", ".ssh"})


class Verdict(Enum):
    OPEN = auto()
    CLOSED = auto()
    """By a rule that the user wrote, so it is not even listed."""
    CREDENTIALS = auto()
    """Closed by xref's own rule, so it is listed as skipped."""


def printable(on_disk: str) -> str:
    r"""A name fit for the index: bytes that are not UTF-8 are spelled out, as in `caf\xe9.c`."""
    return on_disk if on_disk.isascii() else os.fsencode(on_disk).decode(errors="backslashreplace")


def _composed(text: str) -> str:
    """macOS spells an accent apart from its letter, and keyboards as one character."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


class Globs:
    """Patterns in the syntax of .gitignore. The last that matches decides. A folder's path ends in `/`."""

    def __init__(self, patterns: Sequence[str]) -> None:
        """Raises ValueError for a pattern that is not valid."""
        from pathspec import PathSpec

        try:
            # RE2 takes linear time, whatever an untrusted settings file holds.
            self._spec = PathSpec.from_lines("gitignore", map(_composed, patterns), backend="re2")
        except Exception as error:  # pathspec, re and re2 each have their own.
            raise ValueError(error) from error
        self._matches_folder = lru_cache(1024)(self.matches)

    def matches(self, path: str) -> bool:
        verdict = self._spec.check_file(_composed(printable(path))).include
        if verdict is not None:
            return verdict
        folder = path[: path.rfind("/", 0, -1) + 1]
        return bool(folder) and self._matches_folder(folder)


class PathFilter:
    """Answers from the patterns alone. Paths are relative to the project's folder."""

    def __init__(self, selection: Selection) -> None:
        self._include = Globs(selection.include) if selection.include else None
        self._included_names = [glob.strip().rpartition("/")[2] for glob in selection.include]
        self._included_starts = [_fixed_start(glob) for glob in selection.include if glob[:1] != "!"]
        self._excludes = [
            (Globs(globs), [_fixed_start(glob[1:]) for glob in globs if glob[:1] == "!"])
            for globs in (selection.exclude, selection.own_exclude)
            if globs
        ]

    def verdict(self, path: str, *, is_tracked: bool, is_ignored: bool) -> Verdict:
        """Whether a file may be read. What git tracks is meant for all who can clone, whatever its name."""
        if (is_ignored and not self._includes(path)) or self.excludes(path):
            return Verdict.CLOSED
        if is_tracked or not _holds_credentials(path) or self._includes_by_name(path):
            return Verdict.OPEN
        return Verdict.CREDENTIALS

    def may_enter(self, folder: str, *, is_ignored: bool = False) -> bool:
        """False if no file in the folder can be open."""
        if is_ignored and not _may_reach(self._included_starts, folder):
            return False
        return all(_may_reach(spared, folder) for globs, spared in self._excludes if globs.matches(folder))

    def excludes(self, path: str) -> bool:
        """Whether the settings hide even the name."""
        return bool(self._excludes) and any(globs.matches(path) for globs, _ in self._excludes)

    def _includes(self, path: str) -> bool:
        return self._include is not None and self._include.matches(path)

    def _includes_by_name(self, path: str) -> bool:
        """Whoever includes `build/` or `build/**` has not thought of the keys in it."""
        name = path.rpartition("/")[2]
        return self._includes(path) and any(
            fnmatchcase(name, glob) for glob in self._included_names if glob.strip("*")
        )


def _holds_credentials(path: str) -> bool:
    *folders, name = path.split("/")
    return (
        bool(_credential_names().fullmatch(name))
        or not CREDENTIAL_FOLDERS.isdisjoint(folders)
        or f"/{path}".endswith(_CREDENTIAL_PATHS)
    )


@lru_cache(1)
def _credential_names() -> re.Pattern[str]:
    return re.compile(f"#?(?:{_CREDENTIAL_NAMES}){_BACKUP_ENDINGS}", re.IGNORECASE | re.DOTALL)


def _fixed_start(glob: str) -> str:
    """What every path that a glob matches starts with. A glob without an inner slash matches anywhere."""
    glob = glob.strip()
    return re.split(r"[*?[\\]", glob.lstrip("/"))[0] if "/" in glob[:-1] else ""


def _may_reach(starts: list[str], folder: str) -> bool:
    return any(start.startswith(folder) or folder.startswith(start) for start in starts)
