"""A commit as `hist:` keeps it."""

from xref.history.mounts import Mount
from xref.history.records import LoggedCommit
from xref.history.stored import StoredCommit, commit_owner
from xref.selection import printable
from xref.store.records import stamp_of

_LATEST_TIME = 2**35 - 1
_TIE_BREAK_BITS = 28


def as_stored(mount: Mount, commit: LoggedCommit) -> tuple[int, StoredCommit]:
    """With its key, which is lower for a newer commit."""
    age, owner = (
        _LATEST_TIME - min(commit.committed, _LATEST_TIME),
        commit_owner(mount.folder, commit.revision),
    )
    key = age << _TIE_BREAK_BITS | stamp_of(owner.encode()) % (1 << _TIE_BREAK_BITS)
    paths = [printable(mount.index_path(change.path) or "") for change in commit.changes]
    return key, StoredCommit(mount.folder, commit.revision, commit.author, commit.date, commit.message, paths)
