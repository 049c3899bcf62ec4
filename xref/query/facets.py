"""How the files that match a query spread over languages and folders."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from os.path import commonprefix

from xref.budget import Budget
from xref.cache import BoundedCache
from xref.languages.detection import may_be_cpp
from xref.model.hints import Facets
from xref.query.asked import Asked
from xref.query.counts import content_of, matching_files
from xref.query.readings import planned
from xref.store.attributes import MAY_BE_CPP
from xref.store.copies import keys_of_copies
from xref.store.filesets import FileSet, Listed, filter_of, records_of
from xref.store.filters import AllOf, Field, Filter
from xref.store.folders import contents_of
from xref.store.records import WORDS, FileRecord
from xref.store.snapshot import Snapshot, key_in, of_kind
from xref.store.terms import has

_FEW_RECORDS = 500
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
    files = matching_files(plan, at_any_cost=True)[0].settled()
    if not (isinstance(files, Listed) and files.at_most(_FEW_RECORDS)):
        return _counted_by_engine(snapshot, files, fold_copies, plan.caveat)

    def result_of(record: FileRecord) -> str:
        return content_of(record) if fold_copies else record.path

    return spread(snapshot, list(records_of(snapshot, files)), result_of, plan.caveat)


def spread(
    snapshot: Snapshot, records: list[FileRecord], result_of: Callable[[FileRecord], str], caveat: str
) -> Facets:
    """Files with the same `result_of` count once."""

    def largest(values: Iterable[tuple[str, FileRecord]]) -> list[tuple[str, int]]:
        results = defaultdict(set)
        for value, record in values:
            results[value].add(result_of(record))
        return _largest(Counter({value: len(each) for value, each in results.items()}))

    total = len(set(map(result_of, records)))
    languages, folders = largest(_languages(snapshot, records)), largest(_where_paths_part(records))
    return Facets(languages, folders, not caveat, total, len(records) - total).with_caveat(caveat)


def _largest(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:MOST_VALUES]


def _counted_by_engine(snapshot: Snapshot, files: FileSet, fold_copies: bool, caveat: str) -> Facets:
    """Only the records of copies are read, to take them off the counts."""
    where = filter_of(files) or of_kind(WORDS, key_in(files))
    shared, languages, folders = _spread_where_paths_part(snapshot, where)
    count, has_cpp = languages.total(), "cpp" in languages
    if has_cpp:
        languages["cpp"] += snapshot.count(AllOf((where, has(Field.FLAG, MAY_BE_CPP))))
    seen, folded = set[tuple[int, str, str]](), Counter[str]()
    for record in records_of(snapshot, keys_of_copies(snapshot, files)) if fold_copies else ():
        values = [(folded, ""), (languages, record.language)]
        if has_cpp and may_be_cpp(record.path, record.language, snapshot.meta.syntax.languages):
            values.append((languages, "cpp"))
        if (end := record.path.find("/", len(shared))) >= 0:
            values.append((folders, record.path[:end]))
        for counts, value in values:
            counts[value] -= (result := (id(counts), value, record.sha256)) in seen
            seen.add(result)
    copies = -folded[""]
    return Facets(_largest(languages), _largest(folders), not caveat, count - copies, copies).with_caveat(
        caveat
    )


def _spread_where_paths_part(snapshot: Snapshot, where: Filter) -> tuple[str, Counter[str], Counter[str]]:
    """The deepest folder that all share, with its slash; the languages; and the folders just below it."""
    shared = ""
    while True:
        languages, folders = Counter[str](), Counter[str]()
        for name, language, totals in contents_of(snapshot.reader, where, Field.FOLDER, shared[:-1]):
            languages[language] += totals.files
            folders[name and shared + name] += totals.files
        if len(folders) != 1 or "" in folders:
            del folders[""]
            return shared, languages, folders
        shared = next(iter(folders)) + "/"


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
