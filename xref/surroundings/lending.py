"""A file's facts are shown to all of its readers, so it borrows only what all of them may read."""

from xref.model.access import hidden_from_some
from xref.store.snapshot import Snapshot


def may_lend(snapshot: Snapshot, lender: str, borrower: str) -> bool:
    """Both are paths."""
    rules = snapshot.meta.readers
    if not rules:
        return True
    project = snapshot.project_of(borrower)
    unseen = snapshot.memo(
        f"unseen by {project if project in rules else ''}", lambda: hidden_from_some(project, rules)
    )
    return snapshot.project_of(lender) not in unseen
