"""The two sides of a comparison, and the files that differ between them."""

import hashlib
import os
from dataclasses import dataclass, replace

from xref.errors import BadInput, NotFound
from xref.history.git import run_git, without_filters
from xref.history.log import one_commit
from xref.history.records import LoggedChange, raw_changes, with_renames
from xref.history.repository import LONGEST_LFS_POINTER, SHALLOW, Blob, PinnedRepository, Repository, lfs_hash
from xref.history.tree import VersionedPath

ABSENT = Blob("000000", "")
_UNTRACKED = Blob("100644", "")
_SHA1_DIGITS = 40


@dataclass(frozen=True, slots=True)
class Sides:
    old: str | None
    """None for the parent of a first commit."""
    new: str | None
    """None for what is not committed."""


def resolve_sides(repository: Repository, old: str | None, new: str | None, merge_base: bool) -> Sides:
    """Without `old`: the first parent of `new`, or without both the head. A revision has nothing that is not
    committed, so it stands for a missing `new`."""
    if new is None and repository is not repository.today:
        new = repository.head()
    if merge_base and old is None:
        raise BadInput("a merge base needs the revision to compare with; give it as the old side")
    if new is None and isinstance(repository, PinnedRepository):  # The index holds just its head.
        old, new = old or "HEAD", "HEAD"
    newer = None if new is None else repository.resolve(new)
    if old is None and newer is not None:
        if repository.is_cut_at(newer):
            raise NotFound(f"what {newer[:8]} changed is not known: {SHALLOW.format('it')}")
        return Sides(next(iter(one_commit(repository, newer).parents), None), newer)
    if old is None:
        return Sides(repository.head(), None)
    older = repository.resolve(old)
    if not merge_base:
        return Sides(older, newer)
    if base := repository.merge_base(older, newer or repository.resolve(None)):
        return Sides(base, newer)
    why = f": {SHALLOW.format('these')}" if repository.shallow_boundary() else "; compare them directly"
    raise NotFound(f"{old} and {new or 'HEAD'} have no commit in common{why}")


def git_diff(
    repository: Repository, sides: Sides, paths: list[str], *flags: str, max_bytes: int | None = None
) -> bytes:
    """Git's plumbing, which heeds none of the settings that change how a diff looks."""
    top = repository.top
    old = sides.old or run_git(top, "hash-object", "-t", "tree", "--stdin").decode().strip()
    fixed = ("-z", "--no-abbrev", "--no-ext-diff", "--no-textconv", *flags)
    ending = ("--", *filter(None, paths))
    if sides.new:
        trees = ("diff-tree", "-r", "--ignore-submodules=none", *fixed, old, sides.new, *ending)
        return run_git(top, *trees, max_bytes=max_bytes)
    # To look into a submodule, git would run there with that repository's filters.
    arguments = ("diff-index", "--ignore-submodules=all", *fixed, old, *ending)
    return run_git(top, *arguments, max_bytes=max_bytes, config=without_filters(top))


def changed_files(place: VersionedPath, sides: Sides) -> list[LoggedChange]:
    """At or below a place. On a side that is not committed, a file is what the index holds of it."""
    changes = with_renames(
        lambda *flags: raw_changes(git_diff(place.repository, sides, [place.inside], "--raw", *flags))
    )
    return changes if sides.new else _as_indexed(place, sides, changes)


def _as_indexed(place: VersionedPath, sides: Sides, listed: list[LoggedChange]) -> list[LoggedChange]:
    """Git also lists a file whose time alone has changed, and none that it does not track."""
    repository, indexed = place.repository, place.tree.indexed_files(place)
    changes: dict[str, LoggedChange] = {}
    has_others = any(change.blob.exists and change.path not in indexed for change in listed)
    edited = _edited_on_disk(place, sides) if has_others else set()
    for change in listed:
        if change.status == "deleted" and change.path in indexed:
            change = replace(change, status="modified", blob=change.old_blobs[0]._replace(id=""))
        if change.path in indexed or change.path in edited or change.status == "deleted":
            changes[change.path] = change
        elif change.old_path:
            changes[change.old_path] = LoggedChange(
                "deleted", change.old_path, None, ABSENT, change.old_blobs
            )
    doubtful = [c for c in changes.values() if c.status == "modified" and c.blob.mode == c.old_blobs[0].mode]
    for change in doubtful:
        if change.path in indexed and _is_as_committed(place, indexed[change.path], change.old_blobs[0]):
            del changes[change.path]
    names = run_git(repository.top, "ls-tree", "-r", "-z", "--name-only", sides.old) if sides.old else b""
    committed = set(os.fsdecode(names).split("\0"))
    for name in indexed.keys() - committed - changes.keys():
        changes[name] = LoggedChange("added", name, None, _UNTRACKED, (ABSENT,))
    return [changes[name] for name in sorted(changes)]


def _edited_on_disk(place: VersionedPath, sides: Sides) -> set[str]:
    """Only git can tell of a file that the index skips, such as a picture. To count lines, it reads them."""
    rows = git_diff(place.repository, sides, [place.inside], "--numstat", "--no-renames").split(b"\0")[:-1]
    return {os.fsdecode(row.split(b"\t", 2)[2]) for row in rows}


def _is_as_committed(place: VersionedPath, path: str, blob: Blob) -> bool:
    """But for the line ends, which git may convert as it checks files out."""
    snapshot, repository = place.tree.snapshot, place.repository
    content = snapshot.original(snapshot.file(path))
    forms = {content, content.replace(b"\r\n", b"\n")}
    digest = hashlib.sha1 if len(blob.id) == _SHA1_DIGITS else hashlib.sha256
    if any(digest(b"blob %d\0%b" % (len(form), form)).hexdigest() == blob.id for form in forms):
        return True
    is_small = repository.sizes([blob.id])[blob.id] <= LONGEST_LFS_POINTER
    return is_small and lfs_hash(repository.read_blob(blob.id)) == hashlib.sha256(content).hexdigest()
