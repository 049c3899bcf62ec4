"""A file or a folder as it was in a commit."""

import os
from collections import Counter
from dataclasses import dataclass

from xref.errors import NotFound
from xref.history.closed import check_later_names, check_readable
from xref.history.git import run_git
from xref.history.lineage import name_in
from xref.history.log import last_change, one_commit
from xref.history.mounts import below, join
from xref.history.repository import Blob, lfs_hash
from xref.history.tree import VersionedPath
from xref.model.history import OldEntry, OldFolder


@dataclass(frozen=True, slots=True)
class Version:
    """A file in one commit, under the name it had there."""

    place: VersionedPath
    blob: Blob
    content: bytes
    is_in_lfs: bool = False


def version_at(place: VersionedPath, commit: str) -> Version | None:
    """The file at exactly this path."""
    check_readable(place)
    blob = place.repository.find_blob(commit, place.inside)
    if blob is None:
        return None
    check_later_names(place)
    stored = place.repository.read_blob(blob.id)
    return Version(place, blob, place.repository.through_lfs(stored), bool(lfs_hash(stored)))


def find_version(place: VersionedPath, commit: str) -> Version | None:
    """The file at this path, or else the one that was renamed to it since."""
    if found := version_at(place, commit):
        return found
    head = place.repository.head()
    if head is None or place.is_folder:
        return None
    old = name_in(place.repository, head, place.inside, one_commit(place.repository, commit))
    earlier = place.sibling(old.name) if old.is_step or not old.is_original else None
    return version_at(earlier, commit) if earlier and earlier.inside != place.inside else None


def require_version(place: VersionedPath, commit: str) -> Version:
    if found := find_version(place, commit):
        return found
    raise NotFound(f"{place.path} is not a file in {commit[:8]}; pick a revision from its history")


def old_folder(place: VersionedPath, revision: str | None) -> OldFolder:
    """Without a revision: the folder as it was last, before it went."""
    repository = place.repository
    commit = place.commit_of(revision)
    if revision is None and (last := last_change(place, commit)) and last.parents:
        commit = commit if repository.tracks(place.inside) else last.parents[0]
    listed = run_git(repository.top, "ls-tree", "-r", "-z", commit, "--", *filter(None, [place.inside]))
    counts: Counter[tuple[str, str]] = Counter()
    for entry in listed.split(b"\0")[:-1]:
        summary, _, name = entry.partition(b"\t")
        if rest := below(place.path, place.shown_path(os.fsdecode(name)) or place.path):
            first, is_deeper, _ = rest.partition("/")
            counts["folder" if is_deeper else "submodule" if b" commit " in summary else "file", first] += 1
    if not counts:
        where = f"in {commit[:8]}" if revision else "in the index or in any commit"
        raise NotFound(f"{place.path or 'the root'} is not a folder {where}")
    in_order = sorted(counts, key=lambda entry: (entry[0] == "file", entry[1].casefold()))
    entries = [OldEntry(name, join(place.path, name), kind, counts[kind, name]) for kind, name in in_order]
    return OldFolder(place.path, commit, entries)
