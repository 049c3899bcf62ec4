"""The second pass: extracts again the files whose facts depend on others, through macros or `using`.

Each commit names the files that have changed since the last whole pass, in `Meta.unsettled`. So a pass that
is killed is taken up by the next run, and a run that changes nothing has nothing to read.
"""

import time
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from indexer.executors import Executor
from indexer.extraction import Extracted
from indexer.ledger import EVERY_FILE, Ledger
from indexer.pipeline import extract_all
from indexer.sources import Source
from xref.store import needs
from xref.store.needs import Entry
from xref.store.snapshot import Snapshot
from xref.surroundings import MOST_ROUNDS
from xref.surroundings.answers import Answers, offered_names
from xref.surroundings.definitions import MacroDefinitions

_ENTRIES_AT_ONCE = 1000
_COMMIT_SECONDS = 15.0


def settle(ledger: Ledger, executor: Callable[[], Executor]) -> None:
    """Brings the surroundings of every file in line with the last commit. Workers start only if needed."""
    changed = set(ledger.unsettled)
    macros = MacroDefinitions(ledger.snapshot())
    for _ in range(MOST_ROUNDS):
        changed = _Round(ledger, macros).run(changed, executor)
        if not changed:
            break
        ledger.commit(ledger.meta)
    ledger.unsettled.clear()
    ledger.commit(ledger.meta)


def _concerned(snapshot: Snapshot, ledger: Ledger, changed: set[str]) -> list[int]:
    """The keys of the files whose answers may differ now."""
    if EVERY_FILE in changed or len(changed) > len(ledger.files) // 8 + 100:
        return needs.all_keys(snapshot)
    names = offered_names(snapshot, [ledger.files[path] for path in changed if path in ledger.files])
    return needs.resting_on(snapshot, names, changed, map(needs.file_name, changed))


class _Round:
    """Answers from one commit. Names that it moves into a namespace may change the answers of the next."""

    def __init__(self, ledger: Ledger, macros: MacroDefinitions) -> None:
        self._ledger = ledger
        self._macros = macros
        self._waiting: dict[str, Entry] = {}

    def run(self, changed: set[str], executor: Callable[[], Executor]) -> set[str]:
        """Returns the paths that were extracted again."""
        ledger = self._ledger
        self._answer(_concerned(ledger.snapshot(), ledger, changed))
        paths = set(self._waiting)
        if not paths:
            return paths
        next_commit = time.monotonic() + _COMMIT_SECONDS
        for outcomes in extract_all(self._sources(), ledger.meta.syntax, executor()):
            for outcome in outcomes:
                if isinstance(outcome, Extracted):
                    ledger.add(self._with_entry(outcome))
                else:
                    ledger.skip(outcome.skip)
            ledger.flush()
            if time.monotonic() >= next_commit:
                ledger.commit(ledger.meta)
                next_commit = time.monotonic() + _COMMIT_SECONDS
        return paths

    def _answer(self, keys: list[int]) -> None:
        snapshot = self._ledger.snapshot()
        self._macros.move_to(snapshot)
        answers = Answers(snapshot, self._macros)
        for first in range(0, len(keys), _ENTRIES_AT_ONCE):
            entries = needs.of_keys(snapshot, keys[first : first + _ENTRIES_AT_ONCE])
            answers.preload(entries)
            notes = []
            for entry in entries:
                answered = answers.settle(entry)
                if answered.surroundings != entry.surroundings:
                    self._waiting[entry.path] = answered
                elif answered != entry:
                    notes.append(needs.document_of(answered))
            self._ledger.replace_kind(needs.NEEDS, notes)

    def _sources(self) -> Iterator[Source]:
        """From the index, since the disk may have moved on."""
        for path in sorted(self._waiting):
            snapshot, record = self._ledger.snapshot(), self._ledger.files[path]
            raw, surroundings = snapshot.original(record), self._waiting[path].surroundings
            yield Source(path, snapshot.project_of(path), raw, record.disk, surroundings)

    def _with_entry(self, extracted: Extracted) -> Extracted:
        entry = self._waiting.pop(extracted.path)
        made = [needs.read_entry(each.payload) for each in extracted.documents if each.kind == needs.NEEDS]
        entry = replace(entry, needs=needs.carried_on(entry.needs, made[0].needs if made else None))
        others = [each for each in extracted.documents if each.kind != needs.NEEDS]
        return Extracted(extracted.path, [needs.document_of(entry), *others])
