"""One git work tree: its head, the paths it tracks, and its objects."""

import functools
import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

from xref.errors import BadInput, NotFound, TooLarge
from xref.history.git import GitFailed, git_folders, read_git_file, run_git

MAX_BLOB_BYTES = 64 * 1024 * 1024
_MAX_REVISION_CHARS = 256
_TIPS_AT_ONCE = 2000
_HASH = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
# No leading dash, colon or brace: so never an option, a path, a message search or a reflog entry.
_REVISION = re.compile(r"\w[\w./+@-]*(?:[~^][0-9]{0,6})*")


class Repository:
    """Get one from `repository_at`, so that its caches are shared. Paths count from its top."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._head: tuple[object, str | None] = (None, None)
        self._tracked: tuple[str, list[bytes]] = ("", [])

    def head(self) -> str | None:
        """The commit that is checked out, or None before the first. It seldom has to run git."""
        own, shared = git_folders(self.top)
        target = read_git_file(own, "HEAD")
        if target.startswith("ref: refs/"):
            target = read_git_file(shared, target.removeprefix("ref: ")) or target
        if _HASH.fullmatch(target):
            return target
        lists = ((shared, "packed-refs"), (shared, "reftable/tables.list"), (own, "reftable/tables.list"))
        mark = (target, *(_change_mark(folder, name) for folder, name in lists))
        known_mark, head = self._head
        if mark != known_mark:
            try:
                head = self.find_commit("HEAD")
            except GitFailed:
                return None
            self._head = mark, head
        return head

    def shallow_boundary(self) -> str:
        """Where a shallow clone's history ends. It moves when more is fetched, though the head stays."""
        return read_git_file(git_folders(self.top)[1], "shallow")

    def tracks(self, path: str) -> bool:
        """Whether the head has this file, or any file in this folder."""
        return bool(self.tracked_among([path]))

    def tracked_among(self, paths: Iterable[str]) -> list[str]:
        tracked = self._tracked_paths()
        return [path for path in paths if _holds(tracked, os.fsencode(path))]

    def find_commit(self, revision: str) -> str | None:
        if len(revision) > _MAX_REVISION_CHARS or ".." in revision or not _REVISION.fullmatch(revision):
            raise BadInput(f"{revision[:80]!r} is not a revision; give a commit's hash, a branch or a tag")
        output = run_git(self.top, "rev-parse", "--verify", "-q", f"{revision}^{{commit}}", success=(0, 1))
        return output.decode().strip() or None

    def resolve(self, revision: str | None) -> str:
        """The full hash of a revision that came from a user. None stands for the head.

        Only what the head, a branch or a tag reaches is found. A stash can hold ignored files, and a
        commit that was dropped is often one that should never have been made.
        """
        found = self.head() if revision is None else self.find_commit(revision)
        if found is None or not (found == self.head() or self._is_reached(found)):
            raise NotFound(f"the repository has no commit {revision or 'yet'}; pick one from the history")
        return found

    def find_blob(self, commit: str, path: str) -> tuple[str, int] | None:
        """The hash and size of a file in a commit, if it is there."""
        if not path:
            return None
        entry = run_git(self.top, "ls-tree", "-l", "-z", commit, "--", path).partition(b"\t")[0].split()
        if not entry or entry[1] != b"blob":
            return None
        if not entry[3].isdigit():
            raise NotFound(f"this partial clone lacks {path} in {commit[:8]}; fetch it with git first")
        return entry[2].decode(), int(entry[3])

    def read_file(self, commit: str, path: str) -> bytes | None:
        blob = self.find_blob(commit, path)
        if blob is None:
            return None
        if blob[1] > MAX_BLOB_BYTES:
            raise TooLarge(f"{path} has more than {MAX_BLOB_BYTES >> 20} MB in {commit[:8]}; use git itself")
        return run_git(self.top, "cat-file", "blob", blob[0])

    def _is_reached(self, commit: str) -> bool:
        head = filter(None, [self.head()])
        tips = run_git(self.top, "rev-list", "--no-walk", "--branches", "--remotes", "--tags", *head, "--")
        return _is_ancestor(self.top, commit, tips.decode())

    def _tracked_paths(self) -> list[bytes]:
        head = self.head()
        if head is None:
            return []
        known_head, paths = self._tracked
        if head != known_head:
            try:
                paths = sorted(
                    run_git(self.top, "ls-tree", "-r", "-z", "--name-only", head).split(b"\0")[:-1]
                )
            except GitFailed:
                paths = []  # Remembered too: a broken repository must not cost a process for every result.
            self._tracked = head, paths
        return paths


@functools.lru_cache(maxsize=2048)
def repository_at(top: Path) -> Repository:
    return Repository(top)


@functools.lru_cache(maxsize=128)
def _is_ancestor(top: Path, commit: str, tips: str) -> bool:
    """`rev-list COMMIT --not TIPS` would be shorter, but it errs where commits' dates are out of order."""
    hashes = tips.split()
    groups = (hashes[at : at + _TIPS_AT_ONCE] for at in range(0, len(hashes), _TIPS_AT_ONCE))
    return any(
        commit.encode() in run_git(top, "merge-base", "--all", commit, *group, success=(0, 1))
        for group in groups
    )


def _holds(paths: list[bytes], name: bytes) -> bool:
    at = bisect_left(paths, name)
    if paths[at : at + 1] == [name]:
        return True
    folder = name + b"/" if name else b""
    at = bisect_left(paths, folder)
    return at < len(paths) and paths[at].startswith(folder)


def _change_mark(folder: str, name: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(os.path.join(folder, name))
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
