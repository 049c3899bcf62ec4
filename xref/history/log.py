"""The history of a file or folder, and single commits."""

import sys
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from itertools import islice

from xref.budget import EVERYTHING_SECONDS
from xref.errors import NotFound
from xref.history.git import DEFAULT_SECONDS, GitTimedOut, run_git
from xref.history.records import LoggedChange, LoggedCommit, describe_commits, git_log
from xref.history.repository import Repository
from xref.history.tree import Place
from xref.model.history import Change, Commit, History

MAX_LISTED_CHANGES = 3000

# A commit, and what the file or folder was called in it.
Step = tuple[LoggedCommit, str]


def read_history(
    place: Place, revision: str | None, limit: int | None, offset: int, with_changes: bool
) -> History:
    start = place.repository.resolve(revision)
    seconds = EVERYTHING_SECONDS if limit is None else DEFAULT_SECONDS
    end = None if limit is None else min(offset + limit + 1, sys.maxsize)
    steps: list[Step] = []
    timed_out = False
    with closing(_walk(place, start, seconds)) as walk:
        try:
            steps.extend(islice(walk, min(offset, sys.maxsize), end))
        except GitTimedOut:
            timed_out = True
    if not (steps or offset or timed_out):
        raise NotFound(f"{place.path or 'the tree'} has no history; it is in no commit")
    page = steps[:limit]
    if with_changes:
        whole = describe_commits(place.repository, [commit.revision for commit, _ in page])
        page = [(commit, name) for commit, (_, name) in zip(whole, page, strict=True)]
    commits = [_public_commit(place, commit, name) for commit, name in page]
    return History(place.path, place.is_folder, commits, len(steps) > len(page), timed_out)


def count_commits(place: Place) -> int:
    repository = place.repository
    head = repository.resolve(None)
    if place.is_folder:
        return int(run_git(repository.top, "rev-list", "--count", head, "--", *filter(None, [place.inside])))
    return sum(1 for _ in follow(repository, head, place.inside))


def read_commit(place: Place, revision: str) -> Commit:
    (commit,) = describe_commits(place.repository, [place.repository.resolve(revision)])
    return _public_commit(place, commit, place.inside)


def follow(
    repository: Repository, start: str, path: str, seconds: float = DEFAULT_SECONDS
) -> Generator[Step, None, None]:
    """A file's commits, newest first, through its renames.

    Git's own `--follow` compares every commit, drops merges and strays into files that were only copied.
    So each name gets a plain log, and the commit that added the name is asked whether it was a rename.
    """
    starts = [start]
    while starts:
        merged: list[str] = []
        with closing(git_log(repository, starts, "--raw", "--no-renames", path=path, seconds=seconds)) as log:
            starts = []
            for commit in log:
                rename = find_rename(repository, commit, path) if _adds(commit) else None
                yield replace(commit, changes=[rename]) if rename else commit, path
                if rename and rename.old_path:
                    # Branches that were merged after the rename may have changed the file by its old name.
                    behind = [tip for tip in merged if not repository.find_blob(tip, path)]
                    path = rename.old_path
                    starts = [commit.parents[0], *(tip for tip in behind if repository.find_blob(tip, path))]
                    break
                if len(commit.parents) > 1:
                    merged += commit.parents


def find_rename(repository: Repository, commit: LoggedCommit, path: str) -> LoggedChange | None:
    """The rename by which a commit made this path, if that is how it came about."""
    if not commit.parents:
        return None
    (whole,) = describe_commits(repository, [commit.revision])
    return next((change for change in whole.changes if change.path == path and change.old_path), None)


def _adds(commit: LoggedCommit) -> bool:
    return any(change.status == "added" for change in commit.changes)


def _walk(place: Place, start: str, seconds: float) -> Generator[Step, None, None]:
    if place.is_folder:
        with closing(git_log(place.repository, [start], path=place.inside, seconds=seconds)) as log:
            yield from ((commit, place.inside) for commit in log)
        return
    with closing(follow(place.repository, start, place.inside, seconds)) as steps:
        for commit, name in steps:
            if name != place.inside and place.shown_path(name) is None:
                return  # It came from an excluded file, or from outside the tree.
            yield commit, name


def _public_commit(place: Place, commit: LoggedCommit, name: str) -> Commit:
    shown = filter(None, (_public_change(place, change) for change in commit.changes))
    changes = list(islice(shown, MAX_LISTED_CHANGES + 1))
    return Commit(
        commit.revision,
        commit.author,
        commit.email,
        commit.date,
        commit.message,
        commit.parents,
        commit.tags,
        place.shown_path(name) or place.path,
        changes[:MAX_LISTED_CHANGES],
        len(changes) > MAX_LISTED_CHANGES,
    )


def _public_change(place: Place, change: LoggedChange) -> Change | None:
    """A rename across the edge of what may be shown looks like an addition or a deletion."""
    path = place.shown_path(change.path)
    if change.old_path is None:
        return Change(path, change.status) if path else None
    old_path = place.shown_path(change.old_path)
    if path:
        return Change(path, "renamed" if old_path else "added", old_path)
    return Change(old_path, "deleted") if old_path else None
