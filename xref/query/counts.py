"""How many files match. A count is true or a lower bound, and never an estimate."""

from collections import Counter

from xref.query import tree
from xref.query.keys import FEW_RECORDS, records_of
from xref.query.plan import Plan
from xref.query.terms import is_word
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

# With no more files than this left in doubt after a page, they are read too, for an exact total.
_FEW_IN_DOUBT = 32
_MOST_IN_DOUBT_FOR_WORDS = 3000  # Only `case:yes` leaves a word in doubt.
_MOST_IN_DOUBT_FOR_FILTERS = 300  # Whoever asks `kind:kernel` alone wants to know how many.


def matching_keys(plan: Plan, *, at_any_cost: bool) -> tuple[set[int], bool]:
    """The files that are known to match, and whether those are all. The plan's time limit holds."""
    possible, certain = plan.root.candidates
    if len(certain) == len(possible):
        return certain, True
    unread = (possible - certain).difference(plan.verdicts)
    if at_any_cost or len(unread) <= _cheap_to_read(plan.node):
        unread.difference_update([key for key, _ in plan.decide(sorted(unread))])
    return certain.union(key for key, matched in plan.verdicts.items() if matched), not unread


def _cheap_to_read(node: tree.Node) -> int:
    leaves = [leaf for leaf in tree.leaves(node) if not isinstance(leaf, tree.Case | tree.FileFilter)]
    if all(isinstance(leaf, tree.Text) and is_word(leaf.text) for leaf in leaves):
        return _MOST_IN_DOUBT_FOR_WORDS
    are_filters = all(isinstance(leaf, tree.HitFilter) for leaf in leaves)
    return _MOST_IN_DOUBT_FOR_FILTERS if are_filters else _FEW_IN_DOUBT


def content_of(record: FileRecord) -> str:
    """Equal for files that are folded into one result. Empty files are no copies of each other."""
    return record.sha256 if record.text_size else f"/{record.path}"


def count_copies(snapshot: Snapshot, keys: set[int]) -> int:
    """How many of these files are folded into another of them."""
    if len(keys) <= FEW_RECORDS:
        return len(keys) - len(set(map(content_of, records_of(snapshot, keys))))
    repeated = snapshot.memo("repeated contents", lambda: _repeated_contents(snapshot))
    contents = [content for key, content in repeated.items() if key in keys]
    return len(contents) - len(set(contents))


def _repeated_contents(snapshot: Snapshot) -> dict[int, str]:
    contents = {record.key: content_of(record) for record in records_of(snapshot, None)}
    files = Counter(contents.values())
    return {key: content for key, content in contents.items() if files[content] > 1}
