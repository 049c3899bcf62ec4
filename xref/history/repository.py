"""One git repository: its head, the paths it tracks, and its objects."""

import functools
import hashlib
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from xref.errors import BadInput, NotFound, TooLarge
from xref.history.git import GitFailed, ObjectMissing, git_folders, is_partial_clone, read_git_file, run_git

MAX_BLOB_BYTES = 64 * 1024 * 1024
LONGEST_LFS_POINTER = 1024
_MAX_REVISION_CHARS = 256
_TIPS_AT_ONCE = 2000
_PINS_KEPT = 2
_HASH = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
# What git allows in the name of a ref. So it is never an option, a path, a message search or a reflog entry.
_REVISION = re.compile(r"(?![-/.])(?!.*(?:\.\.|@\{))[^\x00-\x20\x7f~^:?*\[\\]+(?:[~^][0-9]{0,6})*")
_LFS_POINTER = re.compile(rb"version https://\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize [0-9]+\n")
_FILE_MODES = ("100644", "100755")

SHALLOW = "this is a shallow clone, which lacks the commits before {}; `git fetch --unshallow` brings them"


class Blob(NamedTuple):
    """A file's entry in a commit."""

    mode: str
    id: str

    @property
    def exists(self) -> bool:
        return bool(self.mode.strip("0"))

    @property
    def is_file(self) -> bool:
        """False for a link or a submodule, and where there is nothing."""
        return self.mode in _FILE_MODES


class Repository:
    """Get one from `repository_at`, so that its caches are shared. Paths count from its top."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._head: tuple[object, str | None] = (None, None)
        self._tracked: tuple[str, list[bytes]] = ("", [])
        self.pinned_at = functools.lru_cache(_PINS_KEPT)(functools.partial(PinnedRepository, top))

    @property
    def today(self) -> "Repository":
        """With the head that it really has."""
        return self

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

    def is_cut_at(self, commit: str) -> bool:
        """Whether a commit has parents that this shallow clone lacks. Git passes it off as a first commit."""
        return commit in self.shallow_boundary() and _names_parents(self.top, commit)

    def tracks(self, path: str) -> bool:
        """Whether the head has this file, or any file in this folder."""
        return bool(self.tracked_among([path]))

    def tracked_among(self, paths: Iterable[str]) -> list[str]:
        tracked = self._tracked_paths()
        return [path for path in paths if _holds(tracked, os.fsencode(path))]

    def find_commit(self, revision: str) -> str | None:
        if len(revision) > _MAX_REVISION_CHARS or not _REVISION.fullmatch(revision):
            raise BadInput(f"{revision[:80]!r} is not a revision; give a commit's hash, a branch or a tag")
        output = run_git(self.top, "rev-parse", "--verify", "-q", f"{revision}^{{commit}}", success=(0, 1))
        return output.decode().strip() or None

    def resolve(self, revision: str | None) -> str:
        """The full hash of a revision that came from a user. None stands for the head.

        Only what the head, a branch or a tag reaches is found. A stash can hold ignored files, and a
        commit that was dropped is often one that should never have been made.
        """
        found = self.head() if revision is None or revision == self.head() else self.find_commit(revision)
        if found is None or not (found == self.head() or self._is_reached(found)):
            mend = "pick one that a branch or a tag reaches" if self.head() else "commit something first"
            if self.shallow_boundary():
                mend = "it is a shallow clone, so try `git fetch --unshallow --tags`"
            raise NotFound(f"the repository has no commit {revision or 'yet'}; {mend}")
        return found

    def merge_base(self, one: str, other: str) -> str | None:
        return run_git(self.top, "merge-base", one, other, success=(0, 1)).decode().strip() or None

    def find_entry(self, commit: str, path: str) -> tuple[str, Blob] | None:
        """What a commit has at a path: a `blob`, a `tree`, or the `commit` of a submodule."""
        listed = run_git(self.top, "ls-tree", "-z", commit, "--", path) if path else b""
        fields = listed.partition(b"\t")[0].decode().split()
        return (fields[1], Blob(fields[0], fields[2])) if fields else None

    def find_blob(self, commit: str, path: str) -> Blob | None:
        entry = self.find_entry(commit, path)
        return entry[1] if entry and entry[0] == "blob" else None

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """The size of each of these blobs. All must be on disk."""
        asked = list(dict.fromkeys(blobs))
        form = "--batch-check=%(objectsize)"
        rows = run_git(self.top, "cat-file", form, stdin=_lines(asked)).splitlines() if asked else []
        if not all(row.isdigit() for row in rows):
            damaged = GitFailed("the repository lacks a file that a commit names; run `git fsck`")
            raise ObjectMissing if is_partial_clone(self.top) else damaged
        return dict(zip(asked, map(int, rows), strict=True))

    def read_blobs(self, blobs: Sequence[str]) -> dict[str, bytes]:
        """The contents of blobs whose `sizes` have been checked."""
        output = run_git(self.top, "cat-file", "--batch=%(objectsize)", stdin=_lines(blobs)) if blobs else b""
        contents, start = {}, 0
        for blob in blobs:
            body = output.index(b"\n", start) + 1
            end = body + int(output[start:body])
            contents[blob], start = output[body:end], end + 1
        return contents

    def read_blob(self, blob: str) -> bytes:
        return run_git(self.top, "cat-file", "blob", blob, max_bytes=MAX_BLOB_BYTES)

    def through_lfs(self, content: bytes) -> bytes:
        """What a pointer of Git LFS stands for, if that has been fetched. Anything else stays as it is."""
        name = lfs_hash(content)
        if name is None:
            return content
        stored = Path(git_folders(self.top)[1], "lfs", "objects", name[:2], name[2:4], name)
        if not (os.path.isfile(stored) and os.access(stored, os.R_OK)):
            return content
        if stored.stat().st_size > MAX_BLOB_BYTES:
            raise TooLarge(f"Git LFS holds more than {MAX_BLOB_BYTES >> 20} MB for this file; use git itself")
        found = stored.read_bytes()
        return found if hashlib.sha256(found).hexdigest() == name else content

    def _is_reached(self, commit: str) -> bool:
        head = filter(None, [self.today.head()])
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


class PinnedRepository(Repository):
    """A bare one, whose head is the commit that the index holds. So history agrees with the indexed text,
    in a submodule too."""

    def __init__(self, top: Path, commit: str) -> None:
        super().__init__(top)
        self._commit = commit

    def head(self) -> str:
        return self._commit

    def find_commit(self, revision: str) -> str | None:
        return super().find_commit(re.sub(r"^(?:HEAD|@)(?=[~^]|$)", self._commit, revision))


class RepositoryAsOf(PinnedRepository):
    """As if an indexed revision were checked out, with nothing edited."""

    def __init__(self, today: Repository, commit: str) -> None:
        super().__init__(today.top, commit)
        self._today = today

    @property
    def today(self) -> Repository:
        return self._today


@functools.lru_cache(maxsize=2048)
def repository_at(top: Path) -> Repository:
    return Repository(top)


def lfs_hash(content: bytes) -> str | None:
    """The SHA-256 of the file that a pointer of Git LFS stands for. None for any other content."""
    pointer = _LFS_POINTER.fullmatch(content[: LONGEST_LFS_POINTER + 1])
    return pointer[1].decode() if pointer else None


@functools.lru_cache(maxsize=256)
def _names_parents(top: Path, commit: str) -> bool:
    return b"\nparent " in run_git(top, "cat-file", "commit", commit).partition(b"\n\n")[0]


@functools.lru_cache(maxsize=128)
def _is_ancestor(top: Path, commit: str, tips: str) -> bool:
    """`rev-list COMMIT --not TIPS` would be shorter, but it errs where commits' dates are out of order."""
    hashes = tips.split()
    groups = (hashes[at : at + _TIPS_AT_ONCE] for at in range(0, len(hashes), _TIPS_AT_ONCE))
    return any(
        commit.encode() in run_git(top, "merge-base", "--all", commit, *group, success=(0, 1))
        for group in groups
    )


def _lines(hashes: Iterable[str]) -> bytes:
    return "".join(f"{each}\n" for each in hashes).encode()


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
