"""Whose old text may be read. All that reads a blob for a reader asks here first."""

from collections.abc import Collection, Iterable
from contextlib import closing

from xref.cache import BoundedCache
from xref.errors import NotFound
from xref.history.records import describe_commits, git_log
from xref.history.repository import Repository
from xref.history.tree import VersionedPath, hidden

_PATHS_AT_ONCE = 400

# For a repository and its head: the new names of each path that was asked about.
_known_moves: BoundedCache[dict[str, set[str]]] = BoundedCache(16, lambda _: 1)


def check_readable(place: VersionedPath) -> None:
    if not ((place.is_known_open or place.tree.is_open(place.path)) and place.tree.is_vetted(place.path)):
        raise hidden(place.path)


def check_later_names(place: VersionedPath) -> None:
    if _moved_out_of_sight(place, {place.inside: place.path}):
        raise NotFound(f"{place.path} has since moved to an excluded path, so its text is not shown")


def readable_names(place: VersionedPath, names: Iterable[str]) -> dict[str, str]:
    """Those of a repository's paths whose old text may be read, each with the index's name for it."""
    shown = {name: path for name in names if (path := place.shown_path(name))}
    readable = place.tree.readable_among(set(shown.values()))
    found = {name: path for name, path in shown.items() if path in readable}
    moved = _moved_out_of_sight(place, found)
    return {name: path for name, path in found.items() if name not in moved}


def last_names(repository: Repository, names: Collection[str]) -> dict[str, set[str]]:
    """Where renames have taken files that are no longer at these paths."""
    head = repository.head()
    if head is None:
        return {name: {name} for name in names}
    moves = _known_moves.get((repository, head, repository.shallow_boundary()), dict)
    reached, newest = set[str](), set(names)
    while newest:
        reached |= newest
        gone = newest.difference(repository.tracked_among(newest))
        unknown = sorted(name for name in gone if name not in moves)
        for at in range(0, len(unknown), _PATHS_AT_ONCE):
            moves.update(_moves(repository, head, unknown[at : at + _PATHS_AT_ONCE]))
        newest = {new for name in gone for new in moves[name]} - reached
    return {name: _ends(name, moves) for name in names}


def _moved_out_of_sight(place: VersionedPath, paths: dict[str, str]) -> set[str]:
    """A file that was moved to where the settings exclude it stays closed under its old names too."""
    tree = place.tree
    absent = [name for name, path in paths.items() if not tree.is_indexed(path)]
    ends = last_names(place.repository.today, absent)
    later = {
        name: set(filter(None, map(place.mount.index_path, last - {name}))) for name, last in ends.items()
    }
    still_open = tree.open_among(set().union(*later.values()))
    return {name for name, paths in later.items() if not paths <= still_open}


def _moves(repository: Repository, head: str, names: list[str]) -> dict[str, set[str]]:
    """What the last commit that removed each path, and any merge that brought that in, renamed it to."""
    waiting, removals = set(names), {}
    flags = ("--raw", "--no-renames", "--diff-filter=D", "--diff-merges=first-parent")
    with closing(git_log(repository, [head], *flags, paths=names)) as log:
        for commit in log:
            if removed := waiting.intersection(change.path for change in commit.changes):
                removals[commit.revision] = removed
            waiting -= removed if len(commit.parents) < 2 else set()
            if not waiting:
                break
    moves: dict[str, set[str]] = {name: set() for name in names}
    for commit in describe_commits(repository, list(removals)):
        for change in commit.changes:
            if change.old_path and change.old_path in removals[commit.revision]:
                moves[change.old_path].add(change.path)
    return moves


def _ends(name: str, moves: dict[str, set[str]]) -> set[str]:
    reached, newest = set[str](), {name}
    while newest:
        reached |= newest
        newest = {new for each in newest for new in moves.get(each, ())} - reached
    return {each for each in reached if not moves.get(each)} or reached
