"""How the files that match a query spread over languages and folders."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from os.path import commonprefix

from xref.budget import Budget
from xref.cache import BoundedCache
from xref.languages.detection import may_be_cpp
from xref.model.hints import Facets
from xref.query.counts import content_of, matching_keys
from xref.query.keys import records_of
from xref.query.readings import planned
from xref.query.tree import Asked
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

MOST_VALUES = 20
_ANSWERS_KEPT = 200


def facets(snapshot: Snapshot, asked: Asked, fold_copies: bool, budget: Budget) -> Facets:
    """Counting may read many files, and each page of results asks again, so the answer is kept."""
    kept: BoundedCache[Facets] = snapshot.memo("facets", lambda: BoundedCache(_ANSWERS_KEPT, lambda _: 1))
    return kept.get(
        (asked, fold_copies, budget.seconds), lambda: _count(snapshot, asked, fold_copies, budget)
    )


def _count(snapshot: Snapshot, asked: Asked, fold_copies: bool, budget: Budget) -> Facets:
    plan = planned(snapshot, asked, budget)
    records = records_of(snapshot, matching_keys(plan, at_any_cost=True)[0])

    def result_of(record: FileRecord) -> str:
        return content_of(record) if fold_copies else record.path

    return spread(snapshot, records, result_of, plan.caveat)


def spread(
    snapshot: Snapshot, records: list[FileRecord], result_of: Callable[[FileRecord], str], caveat: str
) -> Facets:
    """Files with the same `result_of` count once."""

    def largest(values: Iterable[tuple[str, FileRecord]]) -> list[tuple[str, int]]:
        results = defaultdict(set)
        for value, record in values:
            results[value].add(result_of(record))
        counts = ((value, len(each)) for value, each in results.items())
        return sorted(counts, key=lambda item: (-item[1], item[0]))[:MOST_VALUES]

    total = len(set(map(result_of, records)))
    languages, folders = largest(_languages(snapshot, records)), largest(_where_paths_part(records))
    return Facets(languages, folders, not caveat, total, len(records) - total).with_caveat(caveat)


def _languages(snapshot: Snapshot, records: list[FileRecord]) -> Iterator[tuple[str, FileRecord]]:
    """Each count is what `lang:` then finds. C's headers alone do not make a row for C++."""
    yield from ((record.language, record) for record in records)
    if any(record.language == "cpp" for record in records):
        overrides = snapshot.meta.syntax.languages
        yield from (("cpp", each) for each in records if may_be_cpp(each.path, each.language, overrides))


def _where_paths_part(records: list[FileRecord]) -> Iterator[tuple[str, FileRecord]]:
    """The folders just below the deepest one that all paths share."""
    shared = commonprefix([record.path for record in records]).rfind("/") + 1
    return ((each.path[:end], each) for each in records if (end := each.path.find("/", shared)) >= 0)
