"""Sums over the files of folders, which the engine adds up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from xref.languages.decoding import guess_note
from xref.store import attributes, paths, records
from xref.store.engine import Reader, Totals
from xref.store.filters import AnyOf, Field, Filter, Has
from xref.store.snapshot import Snapshot, key_in, of_kind
from xref.store.terms import has

_TERMS_AT_ONCE = 20_000
_TIES_AT_ONCE = 100
_FEW_TIED = 200


class Contents(NamedTuple):
    """Of one subfolder, or of the files beside the subfolders, in one language."""

    name: str
    language: str
    totals: Totals


def contents_of(
    reader: Reader, where: Filter, field: Field, text: str, *, with_sums: bool = False
) -> list[Contents]:
    """Of a folder, from `FOLDER`; or of all folders of one name, from `FOLDER_NAME`."""
    found, prefixes = [], [paths.prefix_for(text)]
    while prefixes:
        prefix = prefixes.pop()
        some = reader.totals(where, field, prefix, _TERMS_AT_ONCE, with_sums=with_sums)
        if len(some) < _TERMS_AT_ONCE:
            found += [Contents(*paths.read_term(term), totals) for term, totals in some.items()]
        else:
            prefixes += [prefix + sign for sign in "/0123456789abcdef"]
    return found


def summed(snapshot: Snapshot, folder: str) -> list[Contents]:
    def read() -> list[Contents]:
        where = of_kind(records.FILE, *([paths.under(folder)] if folder else []))
        return contents_of(snapshot.reader, where, Field.FOLDER, folder, with_sums=True)

    return read() if folder else snapshot.memo("contents of the root", read)


def whole_tree(snapshot: Snapshot) -> Totals:
    return total_of(one.totals for one in summed(snapshot, ""))


def languages_of_tree(snapshot: Snapshot) -> dict[str, int]:
    """Their numbers of files, the commonest first."""
    counts = Counter[str]()
    for one in summed(snapshot, ""):
        counts[one.language] += one.totals.files
    return {language: counts[language] for language in commonest_first(snapshot, {"": counts})[""]}


def partial_files(snapshot: Snapshot) -> dict[str, str]:
    """The note of each file that was not parsed whole, by path."""
    return dict(
        sorted((one.path, one.note) for one in snapshot.each_file(has(Field.FLAG, attributes.PARTIAL)))
    )


def guessed_encodings(snapshot: Snapshot) -> dict[str, str]:
    """The same for the files whose encoding is a guess."""
    fallback = snapshot.meta.syntax.fallback_encoding
    guessed = snapshot.each_file(attributes.has_guessed_encoding(fallback))
    return dict(sorted((one.path, guess_note(one.encoding, fallback)) for one in guessed))


def total_of(parts: Iterable[Totals]) -> Totals:
    *sums, times = zip(*(list(parts) or [Totals(0)]), strict=True)
    files, size, text_size, lines = map(sum, sums)
    return Totals(files, size, text_size, lines, max(times))


def commonest_first(snapshot: Snapshot, counts: Mapping[str, Mapping[str, int]]) -> dict[str, list[str]]:
    """The languages of folders, none of which lies in another. Of two with as many files, the one of the
    first path comes first."""
    tied = [
        (folder, language, count)
        for folder, own in counts.items()
        for language, count in own.items()
        if list(own.values()).count(count) > 1
    ]
    first: dict[tuple[str, str], str] = {}
    for start in range(0, len(tied), _TIES_AT_ONCE):
        batch = tied[start : start + _TIES_AT_ONCE]
        found = snapshot.files(AnyOf(tuple(_hopeful_for_first(snapshot, *one) for one in batch)))
        by_language: dict[str, list[str]] = defaultdict(list)
        for record in found:
            by_language[record.language].append(record.path)
        for folder, language, _ in batch:
            inside = (path for path in by_language[language] if not folder or path.startswith(f"{folder}/"))
            first[folder, language] = min(inside)
    return {
        folder: sorted(own, key=lambda language: (-own[language], first.get((folder, language), "")))  # noqa: B023
        for folder, own in counts.items()
    }


def _hopeful_for_first(snapshot: Snapshot, folder: str, language: str, count: int) -> Filter:
    parent, _, name = folder.rpartition("/")
    spelled = paths.folder_term(parent, name, language)
    own = Has(Field.FOLDER, (spelled,)) if folder else has(Field.LANGUAGE, language)
    if count <= _FEW_TIED:
        return own
    return key_in(snapshot.reader.first_by_path(of_kind(records.WORDS, own), 1))
