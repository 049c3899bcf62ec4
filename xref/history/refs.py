"""A repository's branches and tags, by the names that users give them."""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from xref.history.git import git_folders, run_git
from xref.history.repository import Repository
from xref.selection import printable

REVISIT_FILE = "xref-submodules"
"""In a mirror. It changes when a submodule comes late or is withdrawn, for which no ref moves."""

_TICK_NS = 50_000_000


def matching_refs(repository: Repository, globs: Sequence[str]) -> dict[str, str]:
    """The commit of each name that a glob matches. As in `git checkout`, a tag goes before a branch, and
    `release/1` is also a remote's branch. `origin/release/1` and `HEAD` count where a glob spells them."""
    listed = run_git(repository.top, "show-ref", success=(0, 1))
    rows = [row.partition(" ") for row in printable(os.fsdecode(listed)).split("\n")[:-1]]
    objects = {ref: target for target, _, ref in rows if not ref.endswith("/HEAD")}
    chosen = {"HEAD": head} if "HEAD" in globs and (head := repository.head()) else {}
    for kind in "refs/tags/", "refs/heads/", "refs/remotes/":
        for ref in (ref for ref in objects if ref.startswith(kind)):
            name = ref.removeprefix(kind)
            readings = [(name, globs)]
            if kind == "refs/remotes/":
                remote, _, branch = name.partition("/")
                readings = [
                    (branch, globs),
                    (name, [glob for glob in globs if glob.startswith(f"{remote}/")]),
                ]
            for reading, wanted in readings:
                if any(fnmatchcase(reading, glob) for glob in wanted):
                    chosen.setdefault(reading, objects[ref])
    asked = "".join(f"{each}^{{commit}}\n" for each in chosen.values()).encode()
    peeled = run_git(repository.top, "cat-file", "--batch-check=%(objectname)", stdin=asked).decode()
    # A tag may be of a tree or a blob, and git then says `missing`.
    return {name: row for name, row in zip(chosen, peeled.splitlines(), strict=True) if " " not in row}


def commit_dates(repository: Repository, commits: Collection[str]) -> dict[str, int]:
    if not commits:
        return {}
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    rows = run_git(repository.top, "rev-list", "--no-walk", "--timestamp", "--stdin", "--", stdin=asked)
    return {commit: int(date) for date, commit in map(str.split, rows.decode().splitlines())}


def places_of_refs(repository: Repository) -> Iterator[str]:
    """Git renames each ref into its folder, so one of these changes whenever a ref does."""
    own, shared = git_folders(repository.top)
    yield from (
        os.path.join(own, "HEAD"),
        os.path.join(shared, "packed-refs"),
        os.path.join(shared, "reftable"),
        os.path.join(shared, REVISIT_FILE),
    )
    yield from (folder for folder, _, _ in os.walk(os.path.join(shared, "refs")))


def mark_of_refs(repository: Repository) -> object:
    """Equal for two looks only if no ref has changed between them. It runs no program."""
    times = []
    for place in places_of_refs(repository):
        with suppress(OSError):
            times.append(os.stat(place).st_ctime_ns)
    # A second change within one tick of the file system's clock would leave no trace.
    return object() if any(abs(time.time_ns() - changed) < _TICK_NS for changed in times) else times
