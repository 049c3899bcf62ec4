"""A file as it was in a commit, and how two such versions differ."""

import functools
from contextlib import closing
from dataclasses import dataclass

from xref.errors import NotFound, TooLarge
from xref.history.diff import diff_lines, split_lines
from xref.history.log import find_rename, follow
from xref.history.records import describe_commits, git_log
from xref.history.repository import Repository
from xref.history.tree import Place
from xref.model.history import Diff

MAX_DIFF_LINES = 400_000


@dataclass(frozen=True, slots=True)
class Version:
    """A file in one commit, under the name it had there."""

    place: Place
    content: bytes


def find_version(place: Place, commit: str, *, by_old_names: bool = True) -> Version | None:
    place.check_readable()
    content = place.repository.read_file(commit, place.inside)
    if content is not None:
        _check_later_names(place)
        return Version(place, content)
    for name in _old_names(place) if by_old_names else ():
        earlier = place.sibling(name)
        if earlier is None:
            break
        if found := find_version(earlier, commit, by_old_names=False):
            return found
    return None


def require_version(place: Place, commit: str) -> Version:
    if found := find_version(place, commit):
        return found
    raise NotFound(f"{place.path} is not a file in {commit[:8]}; pick a revision from its history")


def revision_bytes(place: Place, revision: str) -> bytes:
    return require_version(place, place.repository.resolve(revision)).content


def diff_revisions(
    old_place: Place, old: str | None, new_place: Place, new: str, context: int | None
) -> Diff:
    new = new_place.repository.resolve(new)
    after = find_version(new_place, new)
    if old is None:
        old, before = _before_commit(after.place if after else new_place, new)
    else:
        old = old_place.repository.resolve(old)
        before = find_version(old_place, old)
    if before is None and after is None:
        raise NotFound(f"{new_place.path} is a file in neither revision; pick two from its history")
    path = after.place.path if after else new_place.path
    old_path = before.place.path if before else path
    old_text, new_text = (new_place.tree.decode(side.content) if side else b"" for side in (before, after))
    if old_text is None or new_text is None:
        return Diff(path, old_path, old, new, [], 0, 0, is_binary=True)
    if old_text.count(b"\n") + new_text.count(b"\n") > MAX_DIFF_LINES:
        raise TooLarge(f"the two versions have more than {MAX_DIFF_LINES:,} lines; compare them with git")
    hunks = diff_lines(split_lines(old_text), split_lines(new_text), context=context)
    kinds = [line.kind for hunk in hunks for line in hunk.lines]
    return Diff(path, old_path, old, new, hunks, kinds.count("added"), kinds.count("removed"))


def _before_commit(place: Place, revision: str) -> tuple[str | None, Version | None]:
    """A commit's first parent, and the file as it was there."""
    (commit,) = git_log(place.repository, [revision], "--no-walk")
    if not commit.parents:
        return None, None
    parent = commit.parents[0]
    found = find_version(place, parent, by_old_names=False)
    if found is None:
        rename = find_rename(place.repository, commit, place.inside)
        if rename and rename.old_path and (earlier := place.sibling(rename.old_path)):
            found = find_version(earlier, parent, by_old_names=False)
    return parent, found


def _check_later_names(place: Place) -> None:
    """A file that was moved to where the settings exclude it stays closed under its old names too."""
    head = place.repository.head()
    if head is None or place.tree.is_indexed(place.path):
        return
    last = place.mount.index_path(_last_name(place.repository, head, place.inside))
    if last and not place.tree.is_open(last):
        raise NotFound(f"{place.path} has since moved to an excluded path, so its text is not shown")


@functools.lru_cache(maxsize=1024)
def _last_name(repository: Repository, head: str, path: str) -> str:
    """Where renames have taken a file that is no longer at this path."""
    seen = set()
    while path not in seen and not repository.tracks(path):
        seen.add(path)
        removal = [commit.revision for commit in git_log(repository, [head], "-1", path=path)]
        changes = [change for commit in describe_commits(repository, removal) for change in commit.changes]
        path = next((change.path for change in changes if change.old_path == path), path)
    return path


def _old_names(place: Place) -> list[str]:
    """What a file was called before, latest first."""
    head = place.repository.head()
    if head is None or place.is_folder:
        return []
    with closing(follow(place.repository, head, place.inside)) as steps:
        names = dict.fromkeys(name for _, name in steps)
    return [name for name in names if name != place.inside]
