"""Feeds files to an executor in batches, bounds the work in flight, and finds files that kill workers."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from indexer.executors import Executor
from indexer.extraction import Batch, Outcome, Refused
from indexer.sources import RawFile, Skip, unsettled
from indexer.workers import WorkerFailed, decode_outcomes
from xref.model.facts import SyntaxSettings
from xref.store.records import WORKER_LOST

BATCH_BYTES = 2**20
BATCH_FILES = 128
# Enough to keep the workers busy while the writer commits.
_BATCHES_PER_WORKER = 6
_BYTES_PER_WORKER = 8 * 2**20
_TICK_SECONDS = 0.5


class _Attempt(NamedTuple):
    batch: Batch
    is_retry: bool = False


def extract_all(
    sources: Iterable[RawFile], settings: SyntaxSettings, executor: Executor
) -> Iterator[list[Outcome]]:
    """One outcome for each source, in no order. While it waits it yields empty lists, so that the caller
    can commit and show progress. Sources are taken no faster than they are extracted."""
    fresh = (_Attempt(Batch(group, settings)) for group in _grouped(sources))
    retries: deque[_Attempt] = deque()
    running: dict[Future[bytes], _Attempt] = {}
    sizes: dict[Future[bytes], int] = {}
    while True:
        while not running or _has_room(sizes, executor.capacity()):
            attempt = retries.popleft() if retries else next(fresh, None)
            if attempt is None:
                break
            future = executor.submit(attempt.batch)
            running[future], sizes[future] = attempt, attempt.batch.size
        if not running:
            return
        finished = wait(running, _TICK_SECONDS, FIRST_COMPLETED).done
        if not finished:
            yield []
        while finished:
            future = finished.pop()
            del sizes[future]
            yield _outcomes(future, running.pop(future), retries)


def _has_room(sizes: dict[Future[bytes], int], workers: int) -> bool:
    return len(sizes) < workers * _BATCHES_PER_WORKER and sum(sizes.values()) < workers * _BYTES_PER_WORKER


def _grouped(sources: Iterable[RawFile]) -> Iterator[list[RawFile]]:
    group: list[RawFile] = []
    size = 0
    for source in sources:
        if group and (size + len(source.raw) > BATCH_BYTES or len(group) == BATCH_FILES):
            yield group
            group, size = [], 0
        group.append(source)
        size += len(source.raw)
    if group:
        yield group


def _outcomes(future: Future[bytes], attempt: _Attempt, retries: deque[_Attempt]) -> list[Outcome]:
    """After a failure each file is tried alone, then without parsing, and only then given up."""
    try:
        return decode_outcomes(future.result())
    except WorkerFailed as failure:
        sources, settings = attempt.batch.sources, attempt.batch.settings
        if not attempt.is_retry:
            retries.extend(_Attempt(Batch([source], settings), True) for source in sources)
        elif not attempt.batch.text_only:
            retries.append(_Attempt(Batch(sources, settings, f"{WORKER_LOST}{failure}"), True))
        else:
            return [Refused(Skip(sources[0].path, f"the worker {failure}", unsettled(sources[0].disk)))]
        return []
