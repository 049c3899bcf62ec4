"""The last pass: has workers link the files that are not linked, and commits what they give.

All of its state is in the index, where a file either has its links or not. So it can stop at any moment.
"""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from msgspec.msgpack import Decoder

from indexer.executors import Executor
from indexer.ledger import Ledger
from indexer.linking import LinkBatch, Linked
from indexer.outdating import Journal
from indexer.summary import Progress
from indexer.workers import WorkerFailed
from xref.store import links
from xref.store.records import FileRecord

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
        self._running: dict[Future[bytes], tuple[list[FileRecord], int]] = {}
        """With the `facts_stamp` at which each was sent."""
        self._done = self._total = 0
        self._interval = self._next_commit = 0.0
        self.failures: dict[str, tuple[str, str]] = {}
        """By path, the hash and the cause for each file that a worker failed on. It is bound on demand."""

    def run(self, ledger: Ledger, should_stop: Callable[[], bool], progress: Progress | None) -> bool:
        """True if nothing is left to link. What is not committed yet goes with the ledger's next commit."""
        journal = ledger.journal = ledger.journal or Journal(ledger.meta.facts_stamp)
        if self._stamp != ledger.meta.facts_stamp:
            self._plan(ledger)
        while self._waiting or self._running:
            self._submit(ledger, journal)
            for future in wait(self._running, _TICK_SECONDS, FIRST_COMPLETED).done:
                self._take(ledger, journal, future)
            if time.monotonic() >= self._next_commit:
                ledger.commit(ledger.meta)
                self._interval = min(2 * self._interval, _LONGEST_COMMIT_SECONDS)
                self._next_commit = time.monotonic() + self._interval
            if progress:
                progress(self._done, self._total)
            if (self._waiting or self._running) and should_stop():
                return False
        ledger.commit(ledger.meta)
        ledger.journal = None
        return True

    def _plan(self, ledger: Ledger) -> None:
        self._stamp, self._interval = ledger.meta.facts_stamp, _FIRST_COMMIT_SECONDS
        self._next_commit = time.monotonic() + self._interval
        ledger.commit(ledger.meta)
        self.failures = {
            path: failure
            for path, failure in self.failures.items()
            if path in ledger.files and ledger.files[path].sha256 == failure[0]
        }
        unlinked = links.unlinked(ledger.snapshot())
        taken = self.failures.keys() | {one.path for records, _ in self._running.values() for one in records}
        records = [one for one in ledger.files.values() if one.key in unlinked and one.path not in taken]
        records.sort(key=lambda record: record.path)  # Neighbours ask about the same names.
        left = _size(records)
        self._done = self._done if self._running else 0
        self._total = self._done + left + sum(_size(records) for records, _ in self._running.values())
        most_bytes = min(_BATCH_BYTES, left // (4 * self._executor.capacity())) if records else 0
        self._waiting, size = deque(), 0
        for record in records:
            if not self._waiting or size > most_bytes or len(self._waiting[-1].records) == _BATCH_FILES:
                self._waiting.append(_Batch([]))
                size = 0
            self._waiting[-1].records.append(record)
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
            if len(records) == 1 and ledger.files.get(records[0].path) == records[0]:
                self.failures[records[0].path] = records[0].sha256, str(failure)
            else:
                self._waiting.extend(_Batch([one]) for one in _current(ledger, records))
            return
        documents = journal.still_true(linked.facts_stamp, linked.documents) if linked else None
        if linked is None or (documents is None and sent_at == ledger.meta.facts_stamp):
            raise Unreachable
        ledger.add_links(documents or [])
        owners = {document.owner for document in documents or ()}
        self._done += _size([record for record in records if record.path in owners])
        if again := _current(ledger, [record for record in records if record.path not in owners]):
            self._waiting.append(_Batch(again, needs_newest=True))


def _size(records: list[FileRecord]) -> int:
    return sum(record.text_size for record in records)


def _current(ledger: Ledger, records: list[FileRecord]) -> list[FileRecord]:
    return [ledger.files[record.path] for record in records if record.path in ledger.files]
