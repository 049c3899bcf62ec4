"""The last pass: has workers link the files that are not linked, and commits what they give.

All of its state is in the index, where a file either has its links or not. So it can stop at any moment.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from msgspec.msgpack import Decoder
from pyroaring import BitMap

from indexer.executors import Executor
from indexer.ledger import Ledger, in_batches
from indexer.linking import LinkBatch, Linked
from indexer.outdating import Journal
from indexer.summary import Progress
from indexer.workers import WorkerFailed
from xref.store import links
from xref.store.records import FILE, FileRecord
from xref.store.snapshot import key_in, of_kind, slot_in

_BATCH_BYTES = 128 * 1024
_BATCH_FILES = 32
_TICK_SECONDS = 0.05
_FIRST_COMMIT_SECONDS = 2.0
_LONGEST_COMMIT_SECONDS = 15.0

_decode = Decoder(Linked | None).decode


class Unreachable(Exception):
    """The workers cannot read the index."""


class _Batch(NamedTuple):
    records: list[FileRecord]
    needs_newest: bool = False
    """Its links were made from an older commit, and were outdated when they came."""


class Linker:
    """Batches stay in flight between two runs, so that a file which is saved again and again starves none."""

    def __init__(self, location: str, executor: Executor) -> None:
        self._location, self._executor = location, executor
        self._stamp: int | None = None
        self._waiting: deque[_Batch] = deque()
        self._unread: Iterator[tuple[int, ...]] = iter(())
        """The slots of the files that follow those."""
        self._running: dict[Future[bytes], tuple[list[FileRecord], int]] = {}
        """With the `facts_stamp` at which each was sent."""
        self._done = self._total = 0
        self._interval = self._next_commit = 0.0
        self.failures: dict[int, tuple[str, str]] = {}
        """By slot, the path and the cause for each file that a worker failed on. It is bound on demand."""

    def run(self, ledger: Ledger, should_stop: Callable[[], bool], progress: Progress | None) -> bool:
        """True if nothing is left to link. What is not committed yet goes with the ledger's next commit."""
        journal = ledger.journal = ledger.journal or Journal(ledger.meta.facts_stamp)
        if self._stamp != ledger.meta.facts_stamp:
            self._plan(ledger)
        while self._has_work(ledger):
            self._submit(ledger, journal)
            for future in wait(self._running, _TICK_SECONDS, FIRST_COMPLETED).done:
                self._take(ledger, journal, future)
            if time.monotonic() >= self._next_commit:
                ledger.commit(ledger.meta)
                self._interval = min(2 * self._interval, _LONGEST_COMMIT_SECONDS)
                self._next_commit = time.monotonic() + self._interval
            if progress:
                progress(self._done, self._total)
            if self._has_work(ledger) and should_stop():
                return False
        ledger.commit(ledger.meta)
        ledger.journal = None
        return True

    def _plan(self, ledger: Ledger) -> None:
        self._stamp, self._interval = ledger.meta.facts_stamp, _FIRST_COMMIT_SECONDS
        self._next_commit = time.monotonic() + self._interval
        ledger.commit(ledger.meta)
        self.failures = {slot: failure for slot, failure in self.failures.items() if slot in ledger.slots}
        snapshot = ledger.snapshot()
        left = ledger.shelf.unlinked & ledger.slots
        left.update(snapshot.reader.numbers(of_kind(FILE, key_in(links.outdated(snapshot))), "slot"))
        running = [one.slot for records, _ in self._running.values() for one in records]
        left -= BitMap([*running, *self.failures])
        self._done = self._done if self._running else 0
        self._total = self._done + len(left) + len(running)
        self._waiting, self._unread = deque(), in_batches(left)

    def _has_work(self, ledger: Ledger) -> bool:
        while len(self._waiting) <= self._executor.capacity() and (slots := next(self._unread, None)):
            self._queue(ledger.snapshot().files(slot_in(slots)))
        return bool(self._waiting or self._running)

    def _queue(self, records: list[FileRecord]) -> None:
        records.sort(key=lambda record: record.path)  # Neighbours ask about the same names.
        most_bytes = min(_BATCH_BYTES, _size(records) // (4 * self._executor.capacity()))
        batch, size = None, 0
        for record in records:
            if batch is None or size > most_bytes or len(batch.records) == _BATCH_FILES:
                self._waiting.append(batch := _Batch([]))
                size = 0
            batch.records.append(record)
            size += record.text_size

    def _submit(self, ledger: Ledger, journal: Journal) -> None:
        while self._waiting and len(self._running) <= self._executor.capacity():
            records, needs_newest = self._waiting.popleft()
            stamps = journal.stamps_for([record.path for record in records])[: 1 if needs_newest else None]
            batch = LinkBatch(self._location, stamps, [record.key for record in records], _size(records))
            self._running[self._executor.submit(batch)] = records, ledger.meta.facts_stamp

    def _take(self, ledger: Ledger, journal: Journal, future: Future[bytes]) -> None:
        records, sent_at = self._running.pop(future)
        try:
            linked = _decode(future.result())
        except WorkerFailed as failure:
            if len(records) == 1 and records[0].slot in ledger.slots:
                self.failures[records[0].slot] = records[0].path, str(failure)
            else:
                self._waiting.extend(_Batch([one]) for one in _current(ledger, records))
            return
        documents = journal.still_true(linked.facts_stamp, linked.documents) if linked else None
        if linked is None or (documents is None and sent_at == ledger.meta.facts_stamp):
            raise Unreachable
        ledger.add_links(documents or [])
        owners = {document.owner for document in documents or ()}
        self._done += len(owners)
        if again := _current(ledger, [record for record in records if record.path not in owners]):
            self._waiting.append(_Batch(again, needs_newest=True))


def _size(records: list[FileRecord]) -> int:
    return sum(record.text_size for record in records)


def _current(ledger: Ledger, records: list[FileRecord]) -> list[FileRecord]:
    found = ledger.find([record.path for record in records]).values()
    return [record for record in found if isinstance(record, FileRecord)]
