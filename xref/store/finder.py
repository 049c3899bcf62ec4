"""The fuzzy file finder. It asks for the closest kind of match first, and stops when it has enough."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from xref.errors import TooLarge
from xref.store import paths, records
from xref.store.filesets import everything, records_of
from xref.store.filters import Above, AllOf, AnyOf, Field, Filter, NumberIn
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, of_kind
from xref.store.sorting import by_path

MAX_QUERY_LENGTH = 300
_FEW_PATHS = 300

_Grade = tuple[bool, ...]
"""Which of the tests of `_grader` a path passes. More is closer."""


def find_paths(snapshot: Snapshot, query: str, limit: int | None) -> list[str]:
    """The paths that hold the query's letters in order, in any case. Spaces in the query are ignored."""
    if len(query) > MAX_QUERY_LENGTH:
        raise TooLarge(f"a file name to find may have {MAX_QUERY_LENGTH} characters; shorten it")
    wanted = "".join(query.casefold().split())
    if not wanted:
        files = everything(snapshot.reader)
        keys = files if limit is None else islice(by_path(snapshot, files), limit)
        return sorted(record.path for record in records_of(snapshot, keys))
    found = _Found(snapshot, wanted)
    if limit is None:
        found.add_all(paths.spelling(wanted))
    else:
        found.add_closest(limit)
    return found.in_order()[:limit]


def _stem_of(wanted: str) -> str:
    return wanted.rpartition("/")[2].partition(".")[0]


def _grader(wanted: str) -> Callable[[str], _Grade | None]:
    # Possessive gaps take the first place for each letter, so matching never backtracks.
    in_order = re.compile("".join(f"[^{re.escape(letter)}]*+{re.escape(letter)}" for letter in wanted)).match
    stem = _stem_of(wanted)

    def grade(path: str) -> _Grade | None:
        if not in_order(path):
            return None
        name = path.rpartition("/")[2]
        is_named = f"/{path}".endswith(f"/{wanted}") or name.partition(".")[0] == wanted
        runs = (name.startswith(wanted), wanted in name, wanted in path, stem in name)
        return is_named, *runs, bool(in_order(name))

    return grade


def _tiers(wanted: str) -> Iterator[tuple[_Grade, Filter]]:
    """The least grade of each tier, the closest first, and a filter for at least its files. The last yields
    all that are left."""
    in_path, in_name = (paths.holding(field, wanted) for field in (Field.PATH_TEXT, Field.NAME_TEXT))
    stem, spelled = paths.holding(Field.NAME_TEXT, _stem_of(wanted)), paths.spelling(wanted, in_name=True)
    is_name = "/" not in wanted
    named = (
        paths.holding(Field.PATH_TEXT, f"/{wanted}{paths.END}"),
        paths.holding(Field.NAME_TEXT, f"/{wanted}."),
    )
    yield (True,), AnyOf(named)
    if is_name:
        yield (False, True), paths.holding(Field.NAME_TEXT, f"/{wanted}")
        yield (False, False, True), in_name
    for is_run, where in (True, in_path), (False, AllOf(())):
        for has_stem in True, False:
            for is_spelled in (True, False) if is_name else (False,):
                letters = [spelled] if is_spelled else [] if is_run else [paths.spelling(wanted)]
                parts = (where, *([stem] if has_stem and _stem_of(wanted) else []), *letters)
                yield (False, False, False, is_run, has_stem, is_spelled), AllOf(parts)


class _Found:
    def __init__(self, snapshot: Snapshot, wanted: str) -> None:
        self._snapshot, self._wanted, self._grade = snapshot, wanted, _grader(wanted)
        self._seen: set[int] = set()
        self._found: list[tuple[_Grade, int, str]] = []

    def in_order(self) -> list[str]:
        self._found.sort(key=lambda one: one[1:])
        return [path for _, _, path in sorted(self._found, key=lambda one: one[0], reverse=True)]

    def add_all(self, where: Filter, most: int | None = None) -> bool:
        """False, and nothing is added, if there are more than `most`."""
        keys = self._snapshot.reader.numbers(of_kind(records.WORDS, where), limit=most and most + 1)
        if most is not None and len(keys) > most:
            return False
        unseen = set(keys) - self._seen
        self._seen |= unseen
        for record in records_of(self._snapshot, unseen):
            self._add(record)
        return True

    def add_closest(self, limit: int) -> None:
        wanted, has_runs, has_others = self._wanted, None, None
        for least, where in _tiers(wanted):
            is_run = least[:4] != (False,) * 4
            # One question may settle several tiers, and a pattern is dear to ask twice.
            if is_run and has_runs is None:
                has_runs = not self.add_all(paths.holding(Field.PATH_TEXT, wanted), _FEW_PATHS)
            if not is_run and has_others is None:
                has_others = not self.add_all(paths.spelling(wanted), _FEW_PATHS)
            if has_runs if is_run else has_others:
                self._add_briefest(where, least, limit)
            if sum(grade >= least for grade, _, _ in self._found) >= limit:
                return

    def _add_briefest(self, where: Filter, least: _Grade, limit: int) -> None:
        """Until the tier's best are known. Every closer tier has been read whole."""
        reader, last, size = self._snapshot.reader, -1, limit
        own = of_kind(records.WORDS, where)
        while lengths := reader.numbers(
            AllOf((own, Above("brevity", last))) if last >= 0 else own, "brevity", size
        ):
            self.add_all(AllOf((where, NumberIn("brevity", tuple(set(lengths))))))
            last = lengths[-1]
            sure = sum(
                grade[: len(least)] > least or (grade >= least and brevity <= last)
                for grade, brevity, _ in self._found
            )
            if len(lengths) < size or sure >= limit:
                return
            size *= 4

    def _add(self, record: FileRecord) -> None:
        if grade := self._grade(record.path.casefold()):
            self._found.append((grade, paths.brevity(record.path, record.key), record.path))
