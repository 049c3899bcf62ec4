"""Where extraction and linking run: the one seam between the indexer and its workers."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

import msgspec

from indexer.cluster import DaskExecutor
from indexer.linking import LinkWorker
from indexer.workers import Job, WorkerPool, run
from xref.cores import usable_cores


class Executor(Protocol):
    def submit(self, batch: Job) -> Future[bytes]:
        """The batch's encoded result. The future fails with WorkerFailed if trying again may help."""

    def capacity(self) -> int:
        """How many batches can run at once. Raises Unavailable if there is no hope of any."""

    def rest(self) -> bool:
        """Give up all workers but one. True if not even one is running, so that the next batch would wait."""

    def close(self) -> None: ...


def open_executor(jobs: int | None, scheduler: str | None, gives_way: bool = False) -> Executor:
    if scheduler:
        return DaskExecutor(scheduler)
    return InProcessExecutor() if jobs == 0 else LocalExecutor(jobs or usable_cores(), gives_way)


class LocalExecutor:
    """Each thread feeds one worker process."""

    def __init__(self, jobs: int, gives_way: bool = False) -> None:
        self._jobs = jobs
        self._workers = WorkerPool(gives_way)
        self._threads = ThreadPoolExecutor(jobs, "extract")

    def submit(self, batch: Job) -> Future[bytes]:
        return self._threads.submit(self._run, batch)

    def _run(self, batch: Job) -> bytes:
        return self._workers.run(msgspec.msgpack.encode(batch), batch.seconds_allowed)

    def capacity(self) -> int:
        return self._jobs

    def rest(self) -> bool:
        return self._workers.keep_idle(1) == 0

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.close()
        self._threads.shutdown()


class InProcessExecutor:
    """Starts at once and lets exceptions through, which suits tests and profilers."""

    def __init__(self) -> None:
        self._linker = LinkWorker()

    def submit(self, batch: Job) -> Future[bytes]:
        future: Future[bytes] = Future()
        future.set_result(run(batch, self._linker))
        return future

    def capacity(self) -> int:
        return 1

    def rest(self) -> bool:
        return False

    def close(self) -> None:
        pass
