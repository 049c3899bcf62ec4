"""Keeps the record of what the index holds of each project."""

import time
from collections.abc import Mapping

from msgspec.structs import replace

from indexer.ledger import Ledger
from indexer.tree import Tree
from xref.store.records import ProjectState
from xref.store.views import OF_REVISION


def updated_states(
    tree: Tree, earlier: Mapping[str, ProjectState], seen: Mapping[str, ProjectState], ledger: Ledger
) -> dict[str, ProjectState]:
    """For the commit that ends an update. `seen` has the bare repositories that it looked at."""
    states, revisited = {}, set()
    for project in tree.projects:
        name, last = project.name, earlier.get(project.name)
        if last and project.identity and last.is_bare != project.is_bare:
            last = None
        state = seen.get(name) or last
        if state is None and (project.is_bare or not name):
            continue
        state = state or ProjectState()
        if last and last.commit and not state.commit:  # Its files stay as they were.
            state = replace(last, failure=state.failure)
        is_same = last and last.commit == state.commit and name not in ledger.changed_projects
        states[name] = replace(state, indexed=last.indexed if last and is_same else time.time())
        if last and last.revisit != state.revisit:
            revisited.add(name)
    ledger.changed_projects.clear()
    if revisited:
        _outdate_revisions(ledger, revisited)
    return states


def _outdate_revisions(ledger: Ledger, projects: set[str]) -> None:
    """Their commits are the same, but not the submodules that can be read. No rules hash to 0."""
    views = ledger.shelf.views()
    for revision in views.revisions().values():
        if not projects.isdisjoint(revision.commits):
            ledger.shelf.put_revision(replace(revision, rules=0), views.slots(OF_REVISION + revision.name))
