"""Which of the indexed commit messages belong to a revision."""

from pathlib import Path

from xref.errors import NotFound, Unavailable
from xref.history import stored
from xref.history.git import run_git
from xref.history.stored import RevisionWithCommits
from xref.history.tree import VersionedTree
from xref.store.snapshot import Snapshot, of_kind


def with_commits(revision: Snapshot, root: Path) -> Snapshot:
    return revision.memo("with commits", lambda: _with_commits(revision, root))


def _with_commits(revision: Snapshot, root: Path) -> Snapshot:
    assert revision.revision and revision.slots is not None
    projects, name = revision.views.slots_by_project(), revision.revision.name
    homes = type(revision.slots)([projects[project].min() for project in revision.revision.commits])
    found = RevisionWithCommits(revision.views, revision.view, revision.slots | homes)
    tree, own = VersionedTree(revision, root), 0
    found.later = {}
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
            own += len(rows) - len(found.later[state.folder])
    lack = f"hist: knows the messages of the head's history, which lacks {own:,} of the commits of {name}"
    found.lack = lack if own else ""
    return found
