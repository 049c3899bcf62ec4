"""The last pass: has workers link the files that are not linked, and commits what they give.

All of its state is in the index, where a file either has its links or not. So it can stop at any moment.
"""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from msgspec.msgpack import Decoder

from indexer.executors import Executor
from indexer.ledger import Ledger
from indexer.linking import LinkBatch
from indexer.summary import Progress
from indexer.workers import WorkerFailed
from xref.store import links
from xref.store.engine import Document
from xref.store.records import FileRecord

_BATCH_BYTES = 128 * 1024
_BATCH_FILES = 32
_TICK_SECONDS = 0.05
_FIRST_COMMIT_SECONDS = 2.0
_LONGEST_COMMIT_SECONDS = 15.0

_decode = Decoder(list[Document] | None).decode


class Unreachable(Exception):
    """The workers cannot read the index."""


class Linker:
    """Batches stay in flight between two runs, and count if no facts have changed meanwhile."""

    def __init__(self, location: str, executor: Executor) -> None:
        self._location, self._executor = location, executor
        self._stamp: int | None = None
        self._waiting: deque[list[FileRecord]] = deque()
        self._running: dict[Future[bytes], list[FileRecord]] = {}
        self._done = self._total = 0
        self._interval = self._next_commit = 0.0
        self.failures: dict[str, tuple[str, str]] = {}
        """By path, the hash and the cause for each file that a worker failed on. It is bound on demand."""

    def run(self, ledger: Ledger, should_stop: Callable[[], bool], progress: Progress | None) -> bool:
        """True if nothing is left to link. What is not committed yet goes with the ledger's next commit."""
        if self._stamp != ledger.meta.facts_stamp:
            self._plan(ledger)
        while (self._waiting or self._running) and not should_stop():
            self._submit()
            for future in wait(self._running, _TICK_SECONDS, FIRST_COMPLETED).done:
                self._take(ledger, future, self._running.pop(future))
            if time.monotonic() >= self._next_commit:
                ledger.commit(ledger.meta)
                self._interval = min(2 * self._interval, _LONGEST_COMMIT_SECONDS)
                self._next_commit = time.monotonic() + self._interval
            if progress:
                progress(self._done, self._total)
        if is_done := not (self._waiting or self._running):
            ledger.commit(ledger.meta)
        return is_done

    def _plan(self, ledger: Ledger) -> None:
        for future in self._running:
            future.cancel()
        self._stamp, self._running = ledger.meta.facts_stamp, {}
        self._interval = _FIRST_COMMIT_SECONDS
        self._next_commit = time.monotonic() + self._interval
        ledger.commit(ledger.meta)
        unlinked = links.unlinked(ledger.snapshot())
        self.failures = {
            path: failure
            for path, failure in self.failures.items()
            if path in ledger.files and ledger.files[path].sha256 == failure[0]
        }
        records = [
            one for one in ledger.files.values() if one.key in unlinked and one.path not in self.failures
        ]
        records.sort(key=lambda record: record.path)  # Neighbours ask about the same names.
        self._done, self._total = 0, sum(record.text_size for record in records)
        most_bytes = min(_BATCH_BYTES, self._total // (4 * self._executor.capacity())) if records else 0
        self._waiting, size = deque(), 0
        for record in records:
            if not self._waiting or size > most_bytes or len(self._waiting[-1]) == _BATCH_FILES:
                self._waiting.append([])
                size = 0
            self._waiting[-1].append(record)
            size += record.text_size

    def _submit(self) -> None:
        while self._waiting and len(self._running) <= self._executor.capacity():
            records = self._waiting.popleft()
            keys, size = [record.key for record in records], sum(record.text_size for record in records)
            self._running[self._executor.submit(LinkBatch(self._location, self._stamp or 0, keys, size))] = (
                records
            )

    def _take(self, ledger: Ledger, future: Future[bytes], records: list[FileRecord]) -> None:
        try:
            documents = _decode(future.result())
        except WorkerFailed as failure:
            if len(records) > 1:
                self._waiting.extend([record] for record in records)
                return
            self.failures[records[0].path] = records[0].sha256, str(failure)
            documents = []
        if documents is None:
            raise Unreachable
        ledger.add_links(documents)
        self._done += sum(record.text_size for record in records)
