"""A file's commits through its renames, as git tells them, and what the file was called in each."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import NamedTuple

from xref.history.git import DEFAULT_SECONDS, GitTimedOut, ObjectMissing, stream_git
from xref.history.porcelain import blamed_commits
from xref.history.records import EXACT_RENAMES, RENAMES, LoggedCommit, git_log, with_renames
from xref.history.repository import Repository

OUT_OF_TIME = "git ran out of time, so commits may be missing"
NO_OLD_FOLDERS = "this partial clone lacks old folders, so git cannot tell which older commits changed this"
_NO_OLD_CONTENTS = "this partial clone lacks old contents, so a rename that came with edits is not followed"


class Step(NamedTuple):
    commit: LoggedCommit
    name: str
    """What the file or folder was called in it."""


@dataclass(slots=True)
class Walk:
    steps: list[Step] = field(default_factory=list)
    caveat: str = ""


class OldName(NamedTuple):
    name: str
    is_step: bool
    """The commit itself changed the file."""
    is_original: bool
    """The file was copied from this one later."""


def file_walk(
    repository: Repository,
    revisions: list[str],
    path: str,
    is_shown: Callable[[str], object],
    wanted: int | None,
    seconds: float,
) -> Walk:
    """The first `wanted` commits of `git log --follow`, and those among them that it passes over.

    It shows no merge. And it knows one name at a time, so it misses what a branch did under another.
    """
    walk = Walk()
    for renames, caveat in ((RENAMES, _NO_OLD_CONTENTS), (EXACT_RENAMES, NO_OLD_FOLDERS)):
        walk.steps = []
        try:
            with closing(_follow(repository, revisions, path, renames, seconds)) as steps:
                # The walk ends where the file came from an excluded one, or from outside the tree.
                walk.steps.extend(islice(takewhile(lambda step: is_shown(step.name), steps), wanted))
            break
        except ObjectMissing:
            walk.caveat = caveat
        except GitTimedOut:
            return Walk(walk.steps, OUT_OF_TIME)
    if walk.steps and walk.caveat != NO_OLD_FOLDERS:
        is_whole = len(walk.steps) != wanted
        try:
            missed = _missed(repository, revisions, path, walk.steps, is_shown, is_whole, seconds)
            walk.steps = _in_gits_order(repository, revisions, walk.steps, missed, is_whole)
        except GitTimedOut:
            walk.caveat = OUT_OF_TIME
        except ObjectMissing:
            walk.caveat = NO_OLD_FOLDERS
    return walk


def name_in(repository: Repository, tip: str, path: str, commit: LoggedCommit) -> OldName:
    """What the file that `tip` has at a path was called in an earlier commit."""

    def follow(*renames: str) -> OldName:
        found = OldName(path, False, False)
        revisions = [tip, *(f"^{parent}" for parent in commit.parents)]
        with closing(_follow(repository, revisions, path, renames, DEFAULT_SECONDS)) as steps:
            for step in steps:
                if step.commit.revision == commit.revision:
                    return found._replace(name=step.name, is_step=True)
                for change in step.commit.changes:
                    if change.old_path:
                        found = OldName(
                            change.old_path, False, found.is_original or change.status == "copied"
                        )
        return found

    return with_renames(follow)


def _follow(
    repository: Repository, revisions: list[str], path: str, renames: Iterable[str], seconds: float
) -> Generator[Step, None, None]:
    with closing(
        git_log(repository, revisions, "--follow", "--raw", *renames, paths=[path], seconds=seconds)
    ) as log:
        for commit in log:
            step = _step(commit, path)
            yield step
            path = next((change.old_path for change in commit.changes if change.old_path), path)


def _step(commit: LoggedCommit, name: str) -> Step:
    commit.changes = [
        change for change in commit.changes if change.path == name
    ]  # It may have been a folder.
    return Step(commit, name)


def _missed(
    repository: Repository,
    revisions: list[str],
    path: str,
    followed: list[Step],
    is_shown: Callable[[str], object],
    is_whole: bool,
    seconds: float,
) -> list[Step]:
    """The commits that blame names, and those of a plain log of each name that the file has had."""
    start, *stops = revisions
    since = None if is_whole else min(step.commit.committed for step in followed)
    blamed: dict[str, str] = {}
    with suppress(ObjectMissing):  # Blame then names none.
        blamed = blamed_commits(repository, start, path, since)
    tips: dict[str, list[str]] = {path: [start]}
    for revision, name in blamed.items():
        tips.setdefault(name, []).append(revision)
    for commit, name in followed:
        for change in commit.changes:
            if change.old_path:
                tips.setdefault(name, []).append(
                    f"^{commit.revision}"
                )  # Before, the name was another file's.
                tips.setdefault(change.old_path, []).append(commit.parents[0])
    flags = ["--raw", "--no-renames", "--diff-merges=combined", *([f"--max-age={since}"] if since else [])]
    found = {step.commit.revision: step for step in followed}
    for name in filter(is_shown, tips):
        for commit in git_log(repository, [*tips[name], *stops], *flags, paths=[name], seconds=seconds):
            found.setdefault(commit.revision, _step(commit, name))
    rest = [revision for revision, name in blamed.items() if revision not in found and is_shown(name)]
    for commit in git_log(repository, rest, "--no-walk"):
        found[commit.revision] = Step(commit, blamed[commit.revision])
    return list(found.values())[len(followed) :]


def _in_gits_order(
    repository: Repository, revisions: list[str], followed: list[Step], missed: list[Step], is_whole: bool
) -> list[Step]:
    """Unless the walk is whole, it ends with the last that was followed, so that pages join up."""
    if not missed:
        return followed
    waiting = {step.commit.revision.encode(): step for step in (*followed, *missed)}
    ordered: list[Step] = []
    with closing(stream_git(repository.top, "rev-list", *revisions, "--")) as pieces:
        rest = b""
        for piece in pieces:
            *listed, rest = (rest + piece).split(b"\n")
            for revision in filter(waiting.__contains__, listed):
                ordered.append(waiting.pop(revision))
                if not waiting or (ordered[-1] is followed[-1] and not is_whole):
                    return ordered
    return ordered
