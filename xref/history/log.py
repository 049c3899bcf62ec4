"""The history of a file or folder, and single commits."""

import sys
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from itertools import islice

from xref.budget import EVERYTHING_SECONDS
from xref.errors import NotFound
from xref.history.git import DEFAULT_SECONDS, GitTimedOut, ObjectMissing, run_git
from xref.history.lineage import NO_OLD_FOLDERS, OUT_OF_TIME, Step, Walk, file_walk
from xref.history.records import LoggedChange, LoggedCommit, describe_commits, git_log
from xref.history.repository import SHALLOW, Repository
from xref.history.tree import VersionedPath
from xref.model.history import Change, Commit, History

MAX_LISTED_CHANGES = 3000
TOO_MANY_CHANGES = f"only the first {MAX_LISTED_CHANGES:,} changed files are listed"


def read_history(
    place: VersionedPath, revisions: list[str], limit: int | None, offset: int, with_changes: bool
) -> History:
    """`revisions` is the commit to start from, and perhaps one with `^` before it, at which to stop."""
    seconds = EVERYTHING_SECONDS if limit is None else DEFAULT_SECONDS
    end = None if limit is None else min(offset + limit + 1, sys.maxsize)
    place = as_it_was(place, revisions[0])
    walk = _walk(place, revisions, end, seconds)
    if not (walk.steps or walk.caveat or revisions[1:]):
        lacking = "; or it is in one that this shallow clone lacks" * bool(
            place.repository.shallow_boundary()
        )
        raise NotFound(f"{place.path or 'the tree'} has no history; it is in no commit{lacking}")
    steps = walk.steps[offset:]
    page = steps[:limit]
    if with_changes:
        whole = _described(place.repository, [commit.revision for commit, _ in page])
        commits = [public_commit(place, *one, name) for one, (_, name) in zip(whole, page, strict=True)]
    else:
        commits = [public_commit(place, commit, "", name) for commit, name in page]
    history = History(place.path, place.is_folder, commits, len(steps) > len(page))
    return with_boundary(history).with_caveat(walk.caveat)


def with_boundary(history: History) -> History:
    boundary = next((commit for commit in history.commits if commit.is_boundary), None)
    return history.with_caveat(SHALLOW.format(boundary.revision[:8])) if boundary else history


def count_commits(place: VersionedPath) -> int:
    head = place.repository.resolve(None)
    place = as_it_was(place, head)
    if place.is_folder:
        return int(
            run_git(place.repository.top, "rev-list", "--count", head, "--", *filter(None, [place.inside]))
        )
    return len(_walk(place, [head], None, DEFAULT_SECONDS).steps)


def read_commit(place: VersionedPath, revision: str) -> Commit:
    (described,) = _described(place.repository, [place.commit_of(revision)])
    commit = public_commit(place, *described, place.inside)
    # The rest of the repository may be a hidden project, and this commit its own. Links still lead to it.
    if place.mount.inside and place.tree.snapshot.view.hidden and not _touches_project(place, described[0]):
        return replace(commit, author="", email="", message=f"(No change in {place.mount.folder})")
    return commit


def _touches_project(place: VersionedPath, commit: LoggedCommit) -> bool:
    paths = (path for change in commit.changes for path in (change.path, change.old_path) if path)
    return any(map(place.mount.index_path, paths))


def one_commit(repository: Repository, revision: str) -> LoggedCommit:
    (commit,) = git_log(repository, [revision], "--no-walk")
    return commit


def last_change(place: VersionedPath, start: str) -> LoggedCommit | None:
    """The newest commit that changed anything at or below a path."""
    flags = ("-1", "--raw", "--no-renames", "--diff-merges=first-parent")
    return next(iter(list(git_log(place.repository, [start], *flags, paths=[place.inside]))), None)


def as_it_was(place: VersionedPath, start: str) -> VersionedPath:
    """The index cannot tell whether a path that it lacks was a folder."""
    if place.is_folder or place.tree.is_indexed(place.path):
        return place
    if entry := place.repository.find_entry(start, place.inside):
        return replace(place, is_folder=entry[0] == "tree")
    try:
        last = last_change(place, start)
    except ObjectMissing:
        return place
    return replace(place, is_folder=last is not None and all(c.path != place.inside for c in last.changes))


def public_changes(place: VersionedPath, changes: Iterable[LoggedChange]) -> list[Change]:
    """One more than may be listed, if there are so many."""
    shown = filter(None, (public_change(place, change) for change in changes))
    return list(islice(shown, MAX_LISTED_CHANGES + 1))


def public_change(place: VersionedPath, change: LoggedChange) -> Change | None:
    """A rename across the edge of what may be shown looks like an addition or a deletion."""
    path = place.shown_path(change.path)
    if change.old_path is None:
        return Change(path, change.status) if path else None
    old_path = place.shown_path(change.old_path)
    if path:
        return Change(path, change.status if old_path else "added", old_path)
    return Change(old_path, "deleted") if old_path else None


def public_commit(place: VersionedPath, commit: LoggedCommit, caveat: str, name: str) -> Commit:
    is_boundary = place.repository.is_cut_at(commit.revision)
    changes = [] if is_boundary else public_changes(place, commit.changes)
    if is_boundary:
        caveat = SHALLOW.format(commit.revision[:8])
    elif len(changes) > MAX_LISTED_CHANGES:
        caveat = TOO_MANY_CHANGES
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
        bool(caveat),
        caveat,
        is_boundary,
    )


def _described(repository: Repository, revisions: list[str]) -> list[tuple[LoggedCommit, str]]:
    """Each commit with its changes, or with the reason why those are not known."""
    try:
        return [(commit, "") for commit in describe_commits(repository, revisions)]
    except ObjectMissing:
        reason = str(ObjectMissing("the old folders that tell what this commit changed"))
        return [(commit, reason) for commit in git_log(repository, revisions, "--no-walk=unsorted")]


def _walk(place: VersionedPath, revisions: list[str], wanted: int | None, seconds: float) -> Walk:
    repository = place.repository
    if not place.is_folder:
        return file_walk(repository, revisions, place.inside, place.shown_path, wanted, seconds)
    walk = Walk()
    try:
        with closing(git_log(repository, revisions, paths=[place.inside], seconds=seconds)) as log:
            walk.steps.extend(Step(commit, place.inside) for commit in islice(log, wanted))
    except GitTimedOut:
        walk.caveat = OUT_OF_TIME
    except ObjectMissing:
        walk.caveat = NO_OLD_FOLDERS
    return walk
