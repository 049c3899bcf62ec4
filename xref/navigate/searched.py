"""The uses of qualified names, for a text search such as `call:Ring::push`."""

from collections.abc import Iterable

from xref.budget import Budget
from xref.navigate.links.search import LinkSearch
from xref.navigate.navigator import Navigator
from xref.navigate.references import spellings_of
from xref.navigate.targets import find_subject
from xref.navigate.workspace import Workspace
from xref.store.snapshot import Snapshot


def spelled_uses(
    snapshot: Snapshot, qualified_names: Iterable[str], roles: frozenset[str], budget: Budget
) -> list[LinkSearch]:
    """For each of these names that the tree declares."""
    navigator = Navigator(Workspace(snapshot))
    subjects = filter(None, (find_subject(navigator, name) for name in qualified_names))
    return [spellings_of(navigator, budget, subject, roles) for subject in subjects]
