"""Extraction on a Dask cluster. Bytes go out and documents come back, so no disk is shared.

Linking runs there too if the workers can open the index, as they can one on OpenSearch.
"""

import logging
import time
from concurrent.futures import Future
from typing import Any

import msgspec

from indexer.extraction import VERSIONS
from indexer.workers import Job, WorkerFailed, WorkerPool
from xref.errors import Unavailable, XrefError

CONNECT_SECONDS = 10
NO_WORKERS_SECONDS = 120
# One process writes the index. More work in flight would only fill its memory.
_MOST_THREADS = 32
_COUNT_SECONDS = 2.0

# In a Dask worker. Parsing in children of its own, it outlives a grammar's crash and uses all its threads.
_workers = WorkerPool()


def extract_remotely(request: bytes, seconds: float, versions: tuple[int, int]) -> bytes:
    if tuple(versions) != VERSIONS:
        raise Unavailable("a Dask worker has another version of xref; install the same one everywhere")
    return _workers.run(request, seconds)


class DaskExecutor:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise Unavailable("--scheduler needs Dask; run `pip install 'xref[cluster]'`") from error
        # Failures are reported here in one line each. Dask would add its tracebacks.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        dask: Any = distributed
        self._address = address
        self._lost_worker: type[Exception] = dask.KilledWorker
        try:
            self._client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise self._failure(error) from error
        self._executor = self._client.get_executor(pure=False)
        self._threads = 0
        self._next_count = 0.0
        self._without_workers_since: float | None = None

    def submit(self, batch: Job) -> Future[bytes]:
        """Dask itself runs the tasks of a lost worker again elsewhere."""
        result: Future[bytes] = Future()
        request = msgspec.msgpack.encode(batch)
        try:
            task = self._executor.submit(extract_remotely, request, batch.seconds_allowed, VERSIONS)
        except Exception as error:
            raise self._failure(error) from error
        task.add_done_callback(lambda task: self._pass_on(task, result))
        return result

    def capacity(self) -> int:
        now = time.monotonic()
        if now >= self._next_count:
            self._threads, self._next_count = self._count_threads(), now + _COUNT_SECONDS
            self._without_workers_since = None if self._threads else self._without_workers_since or now
        if self._without_workers_since and now - self._without_workers_since > NO_WORKERS_SECONDS:
            mend = "start some with `dask worker`, and run again to go on"
            raise Unavailable(f"the Dask scheduler at {self._address} has no workers; {mend}")
        return min(max(self._threads, 1), _MOST_THREADS)

    def rest(self) -> bool:
        return False

    def close(self) -> None:
        self._client.close(timeout=CONNECT_SECONDS)

    def _count_threads(self) -> int:
        try:
            counts = self._client.sync(self._client.scheduler.ncores, callback_timeout=CONNECT_SECONDS)
        except Exception as error:
            raise self._failure(error) from error
        return int(sum(counts.values()))

    def _pass_on(self, task: Future[bytes], result: Future[bytes]) -> None:
        try:
            result.set_result(task.result())
        except (WorkerFailed, XrefError) as error:
            result.set_exception(error)
        except self._lost_worker:
            result.set_exception(WorkerFailed("was lost with its Dask worker"))
        except BaseException as error:  # A cancelled task included.
            result.set_exception(self._failure(error))

    def _failure(self, error: BaseException) -> Unavailable:
        cause = " ".join(str(error).split())[:200] or "the connection was lost"
        mend = "check the address, and that xref is installed on the scheduler and the workers"
        return Unavailable(f"cannot extract on the Dask cluster at {self._address} ({cause}); {mend}")
