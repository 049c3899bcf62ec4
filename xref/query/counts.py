"""How many files match. A count is true or a lower bound, and never an estimate."""

from collections.abc import Iterable
from itertools import islice

from xref.model import querytree as tree
from xref.query.plan import Plan
from xref.query.terms import is_word
from xref.store.filesets import FileSet, Listed
from xref.store.records import FileRecord

# With no more files than this left in doubt after a page, they are read too, for an exact total.
_FEW_IN_DOUBT = 32
_MOST_IN_DOUBT_FOR_WORDS = 3000  # Only `case:yes` leaves a word in doubt.
_MOST_IN_DOUBT_FOR_FILTERS = 300  # Whoever asks `kind:kernel` alone wants to know how many.


def matching_files(plan: Plan, *, at_any_cost: bool) -> tuple[FileSet, bool]:
    """The files that are known to match, and whether those are all. The plan's time limit holds."""
    possible, certain = plan.root.candidates
    if plan.root.candidates.is_exact:
        return certain, True
    in_doubt, verdicts = possible - certain, plan.verdicts
    unread: Iterable[int] = (key for key in in_doubt if key not in verdicts)
    if not at_any_cost:
        most = _cheap_to_read(plan.node)
        if len(few := list(islice(unread, most + 1))) > most:
            return _known(plan), False
        unread = few
    for _ in plan.decide(unread):
        pass
    return _known(plan), not plan.budget.ran_out or all(key in verdicts for key in in_doubt)


def _known(plan: Plan) -> FileSet:
    certain = plan.root.candidates.certain
    return certain | (Listed(key for key, matched in plan.verdicts.items() if matched) - certain)


def _cheap_to_read(node: tree.Node) -> int:
    leaves = [leaf for leaf in tree.leaves(node) if not isinstance(leaf, tree.Case | tree.FileFilter)]
    if all(isinstance(leaf, tree.Text) and is_word(leaf.text) for leaf in leaves):
        return _MOST_IN_DOUBT_FOR_WORDS
    are_filters = all(isinstance(leaf, tree.HitFilter) for leaf in leaves)
    return _MOST_IN_DOUBT_FOR_FILTERS if are_filters else _FEW_IN_DOUBT


def content_of(record: FileRecord) -> str:
    """Equal for files that are folded into one result. Empty files are no copies of each other."""
    return record.sha256 if record.text_size else f"/{record.path}"
