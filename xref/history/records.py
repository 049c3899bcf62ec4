"""Running `git log` and reading what it prints, in the repository's own paths."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec import Struct

from xref.history.git import DEFAULT_SECONDS, ObjectMissing, stream_git
from xref.history.repository import Blob, Repository

T = TypeVar("T")

RENAMES = ("-l1000", "-M")
# A partial clone lacks old contents. Only a file that moved unchanged can be told without them.
EXACT_RENAMES = ("-l1000", "-M100%")

# Each of these overrides a config key that would change the output or run a program.
_FIXED_FLAGS = (
    "--decorate=short",
    "--decorate-refs=refs/tags/",
    "--diff-merges=off",
    "--encoding=UTF-8",
    "--ignore-submodules=none",
    "--no-abbrev",
    "--no-color",
    "--no-ext-diff",
    "--no-notes",
    "--no-relative",
    "--no-show-signature",
    "--no-textconv",
    "--root",
    "--format=tformat:%H%x00%P%x00%aN%x00%aE%x00%aI%x00%ct%x00%D%x00%B",
    "-z",
)
_HEADER_FIELDS = 8
_SUBMODULE_MODE = "160000"
_STATUSES = {"A": "added", "C": "copied", "D": "deleted", "R": "renamed"}


class LoggedChange(Struct, frozen=True):
    status: str
    path: str
    old_path: str | None
    blob: Blob
    old_blobs: tuple[Blob, ...]
    """One for each parent that it is compared with."""


@dataclass(slots=True)
class LoggedCommit:
    revision: str
    parents: list[str]
    author: str
    email: str
    date: str
    committed: int
    tags: list[str]
    message: str
    changes: list[LoggedChange] = field(default_factory=list)


def git_log(
    repository: Repository,
    revisions: Iterable[str],
    *flags: str,
    paths: Iterable[str] = (),
    seconds: float = DEFAULT_SECONDS,
) -> Generator[LoggedCommit, None, None]:
    """Commits as git finds them. `revisions` are full hashes, each with `^` before it to leave out what it
    reaches. Closing the generator stops git."""
    stdin = "".join(f"{revision}\n" for revision in revisions).encode()
    if not stdin:
        return
    arguments = ("log", *_FIXED_FLAGS, *flags, "--stdin", "--", *filter(None, paths))
    with closing(stream_git(repository.top, *arguments, stdin=stdin, seconds=seconds)) as pieces:
        yield from _commits(_fields(pieces))


def describe_commits(
    repository: Repository,
    revisions: Sequence[str],
    *,
    merges: str = "first-parent",
    path: str = "",
    seconds: float = DEFAULT_SECONDS,
) -> list[LoggedCommit]:
    """These commits in this order, each with what it changed. `merges` is git's `--diff-merges`."""
    flags = ("--no-walk=unsorted", "--raw", f"--diff-merges={merges}")
    return with_renames(
        lambda *renames: list(git_log(repository, revisions, *flags, *renames, paths=[path], seconds=seconds))
    )


def with_renames(ask: Callable[..., T]) -> T:
    """Calls `ask` with the flags that make git find renames."""
    try:
        return ask(*RENAMES)
    except ObjectMissing:
        return ask(*EXACT_RENAMES)


def raw_changes(output: bytes) -> list[LoggedChange]:
    """What `--raw -z` prints for two trees."""
    fields = _fields([output])
    return [_change(summary, fields) for summary in fields if summary]


def _fields(pieces: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        *whole, rest = (rest + piece).split(b"\0")
        yield from whole


def _commits(fields: Iterator[bytes]) -> Iterator[LoggedCommit]:
    # Fields are taken by position, so no message or file name can pass for the start of a record.
    commit = None
    for first in fields:
        first = first.lstrip(b"\n")
        if first.startswith(b":") and commit:
            commit.changes.append(_change(first, fields))
        elif first:
            if commit:
                yield commit
            commit = _header([first, *(next(fields, b"") for _ in range(_HEADER_FIELDS - 1))])
    if commit:
        yield commit


def _header(fields: list[bytes]) -> LoggedCommit:
    revision, parents, author, email, date, committed, refs, message = (
        value.decode(errors="replace") for value in fields
    )
    return LoggedCommit(
        revision,
        parents.split(),
        author,
        email,
        date if date[:1].isdigit() else "1970-01-01T00:00:00+00:00",
        int(committed) if committed.isdigit() else 0,
        [ref.removeprefix("tag: ") for ref in refs.split(", ") if ref.startswith("tag: ")],
        message.replace("\r\n", "\n").strip(),
    )


def _change(summary: bytes, fields: Iterator[bytes]) -> LoggedChange:
    """A colon for each parent, a mode and then a hash for each side, and letters for what happened."""
    *values, letters = summary.decode().lstrip(":").split()
    sides = len(values) // 2
    *old_blobs, blob = map(Blob, values[:sides], values[sides:])
    is_merge = sides > 2
    status = _STATUSES.get(letters[0], "modified")
    if is_merge and (status == "renamed" or len(set(letters)) > 1):
        status = "modified"
    old_path = os.fsdecode(next(fields, b"")) if status in ("renamed", "copied") else None
    path = os.fsdecode(next(fields, b""))
    if _SUBMODULE_MODE in values[:sides]:
        status, old_path = "submodule", None
    return LoggedChange(status, path, old_path, blob, tuple(old_blobs))
