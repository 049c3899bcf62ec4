"""The second pass: extracts again the files whose facts depend on others, through macros or `using`.

Each commit names the files that have changed since the last whole pass, in `Meta.unsettled`. So a pass that
is killed is taken up by the next run, and a run that changes nothing has nothing to read.
"""

import time
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from indexer.executors import Executor
from indexer.extracted import Extracted
from indexer.ledger import EVERY_FILE, ViewLedger
from indexer.pipeline import extract_all
from indexer.shelf import Content
from indexer.sources import RawFile
from xref.store import needs
from xref.store.filters import Field
from xref.store.needs import Entry
from xref.store.records import FILE, FileRecord
from xref.store.snapshot import key_in, of_kind
from xref.store.terms import has
from xref.surroundings import MOST_ROUNDS
from xref.surroundings.answers import Answers, offered_names
from xref.surroundings.definitions import MacroDefinitions

_ENTRIES_AT_ONCE = 1000
_MOST_WAITING = 20_000
_COMMIT_SECONDS = 15.0


def settle(ledger: ViewLedger, executor: Callable[[], Executor]) -> None:
    """Brings the surroundings of every file in line with the last commit. Workers start only if needed.
    The caller commits at the end."""
    changed = set(ledger.unsettled)
    macros = MacroDefinitions(ledger.snapshot())
    for _ in range(MOST_ROUNDS):
        changed = _Round(ledger, macros).run(changed, executor)
        if not changed:
            break
        ledger.commit(ledger.meta)
    ledger.unsettled.clear()


def _concerned(ledger: ViewLedger, changed: set[str]) -> Iterator[list[int]]:
    """The keys of the files whose answers may differ now, in batches."""
    if EVERY_FILE in changed or len(changed) > len(ledger.slots) // 4 + 100:
        last = -1
        while keys := needs.keys_after(ledger.snapshot(), last, _ENTRIES_AT_ONCE):
            yield keys
            last = keys[-1]
        return
    snapshot = ledger.snapshot()
    names = offered_names(snapshot, snapshot.keys(of_kind(FILE, has(Field.OWNER, *changed))))
    keys = needs.resting_on(snapshot, names, changed, map(needs.file_name, changed))
    yield from (keys[first : first + _ENTRIES_AT_ONCE] for first in range(0, len(keys), _ENTRIES_AT_ONCE))


class _Round:
    """Names that it moves into a namespace may change the answers of the next."""

    def __init__(self, ledger: ViewLedger, macros: MacroDefinitions) -> None:
        self._ledger = ledger
        self._macros = macros
        self._waiting: dict[str, tuple[FileRecord, Entry]] = {}
        self._changed: set[str] = set()

    def run(self, changed: set[str], executor: Callable[[], Executor]) -> set[str]:
        """Returns the paths whose surroundings changed."""
        answers = self._new_answers()
        for keys in _concerned(self._ledger, changed):
            self._answer(answers, keys)
            if len(self._waiting) > _MOST_WAITING:
                self._extract(executor())
                answers = self._new_answers()
        if self._waiting:
            self._extract(executor())
        return self._changed

    def _new_answers(self) -> Answers:
        snapshot = self._ledger.snapshot()
        self._macros.move_to(snapshot)
        return Answers(snapshot, self._macros)

    def _answer(self, answers: Answers, keys: list[int]) -> None:
        snapshot, shelf = self._ledger.snapshot(), self._ledger.shelf
        entries = needs.of_keys(snapshot, keys)
        answers.preload(entries)
        differing = {}
        for entry in entries:
            answered = answers.settle(entry)
            if (shelf.held or shelf.is_drafting) and answered.surroundings == entry.surroundings:
                answered = needs.resting_on_both(answered, entry)  # Other views may rest on other files.
            if answered != entry:
                differing[entry.key] = answered, answered.surroundings != entry.surroundings
        notes, moved = [], []
        for record in snapshot.files(key_in(differing)) if differing else ():
            entry, has_moved = differing[record.key]
            if has_moved:
                moved.append((record, entry))
            else:
                notes.append(replace(needs.document_of(entry), slot=record.slot))
        shelf.replace_kind(needs.NEEDS, [note.slot for note in notes], notes)
        self._take_or_queue(moved)

    def _take_or_queue(self, moved: list[tuple[FileRecord, Entry]]) -> None:
        """Another view may have a file with just these surroundings."""
        shelf = self._ledger.shelf
        contents = [Content(record.path, record.sha256) for record, _ in moved]
        copies = shelf.copies_of(contents) if shelf.has_other_slots else {}
        for content, (record, entry) in zip(contents, moved, strict=True):
            stamp = needs.stamp_of(entry.surroundings)
            if copy := next((one for one in copies.get(content, ()) if one.surroundings == stamp), None):
                self._ledger.adopt(copy, record)
            else:
                self._waiting[record.path] = record, entry
            self._changed.add(record.path)

    def _extract(self, executor: Executor) -> None:
        ledger, next_commit = self._ledger, time.monotonic() + _COMMIT_SECONDS
        for outcomes in extract_all(self._sources(), ledger.meta.syntax, executor):
            for outcome in outcomes:
                if isinstance(outcome, Extracted):
                    record, entry = self._waiting.pop(outcome.path)
                    ledger.add(_with_entry(outcome, entry), record)
                else:
                    ledger.skip(outcome.skip, self._waiting.pop(outcome.skip.path)[0])
            ledger.flush()
            if time.monotonic() >= next_commit:
                ledger.commit(ledger.meta)
                next_commit = time.monotonic() + _COMMIT_SECONDS

    def _sources(self) -> Iterator[RawFile]:
        """From the index, since the disk may have moved on."""
        for path in sorted(self._waiting):
            snapshot, (record, entry) = self._ledger.snapshot(), self._waiting[path]
            raw = snapshot.original(record)
            yield RawFile(path, snapshot.project_of(path), raw, record.disk, entry.surroundings)


def _with_entry(extracted: Extracted, entry: Entry) -> Extracted:
    made = [needs.read_entry(each.payload) for each in extracted.documents if each.kind == needs.NEEDS]
    entry = replace(entry, needs=needs.carried_on(entry.needs, made[0].needs if made else None))
    others = [each for each in extracted.documents if each.kind != needs.NEEDS]
    return Extracted(extracted.path, [needs.document_of(entry), *others])
