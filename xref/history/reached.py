"""The commit messages of a revision. The index has those of the head, and git tells how the two differ."""

from pathlib import Path

from xref.errors import NotFound, Unavailable
from xref.history import stored
from xref.history.git import run_git
from xref.history.messages import as_stored
from xref.history.mounts import Mount
from xref.history.records import describe_commits
from xref.history.stored import RevisionWithCommits, StoredCommit
from xref.history.tree import VersionedTree
from xref.store.snapshot import Snapshot, of_kind

_MOST_OWN_COMMITS = 2000


def with_commits(revision: Snapshot, root: Path) -> Snapshot:
    return revision.memo("with commits", lambda: _with_commits(revision, root))


def _with_commits(revision: Snapshot, root: Path) -> Snapshot:
    assert revision.revision and revision.slots is not None
    projects, name = revision.views.slots_by_project(), revision.revision.name
    homes = type(revision.slots)([projects[project].min() for project in revision.revision.commits])
    found = RevisionWithCommits(revision.views, revision.view, revision.slots | homes)
    tree = VersionedTree(revision, root)
    found.later, found.own, found.lack = {}, [], ""
    for state in map(stored.decode_repository, found.reader.fetch(of_kind(stored.REPOSITORY))):
        try:
            place = tree.place(state.folder)
        except NotFound as error:
            if state.folder in revision.revision.commits:
                raise Unavailable(f"hist: needs git to tell which commits {name} has, and {error}") from None
            continue
        if place.mount.folder == state.folder:  # Else the revision does not have this submodule.
            ends = f"{state.tip}...{place.repository.resolve(None)}"
            rows = run_git(place.repository.top, "rev-list", "--left-right", ends, "--").decode().split()
            found.later[state.folder] = {row[1:] for row in rows if row.startswith("<")}
            own = [row[1:] for row in rows if row.startswith(">")]
            if len(own) > _MOST_OWN_COMMITS:
                some = f"the newest {_MOST_OWN_COMMITS:,} of the {len(own):,} commits"
                found.lack = f"hist: reads only {some} that {name} has and the head lacks"
            found.own += _described(place.mount, own[:_MOST_OWN_COMMITS]) if own else []
    return found


def _described(mount: Mount, revisions: list[str]) -> list[tuple[int, StoredCommit]]:
    commits = describe_commits(mount.repository, revisions, merges="combined", path=mount.inside)
    return [as_stored(mount, commit) for commit in commits if commit.changes or not mount.inside]
