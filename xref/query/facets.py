"""How the files that match a query spread over languages and folders."""

from collections import Counter
from os.path import commonprefix

from xref.budget import PAGE_SECONDS, Budget
from xref.model.hints import Facets
from xref.query import tree
from xref.query.keys import records_of
from xref.query.plan import Plan
from xref.store.snapshot import Snapshot

MOST_VALUES = 20
# With more files in doubt than this, all that may match are counted.
_FEW_IN_DOUBT = 200


def facets(snapshot: Snapshot, node: tree.Node, within: str | None) -> Facets:
    plan = Plan(snapshot, node, within, Budget(PAGE_SECONDS))
    possible, certain = plan.root.narrow(None)
    is_exact = len(possible) - len(certain) <= _FEW_IN_DOUBT
    if is_exact:
        possible = possible - {key for key, match in plan.read(sorted(possible - certain)) if match is None}
    records = records_of(snapshot, possible)
    languages = Counter(record.language for record in records)
    folders = _where_paths_part([record.path for record in records])
    return Facets(
        _largest(languages), _largest(folders), is_exact and not plan.caveat, total_is_exact=is_exact
    ).with_caveat(plan.caveat)


def _where_paths_part(paths: list[str]) -> Counter[str]:
    """Count by the folders just below the deepest one that all paths share."""
    shared = commonprefix(paths).rfind("/") + 1
    return Counter(path[:end] for path in paths if (end := path.find("/", shared)) >= 0)


def _largest(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:MOST_VALUES]
