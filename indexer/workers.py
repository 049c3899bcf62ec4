"""Runs extraction and linking in child processes, because a grammar can crash or hang on a hostile file.

A batch has one child to itself, so a failure costs no other batch.
"""

import faulthandler
import gc
import os
import struct
import sys
import threading
from typing import IO

import msgspec

from indexer.extraction import Batch, Outcome, extract_batch
from indexer.linking import LinkBatch, LinkWorker
from indexer.processes import cause_of_death, start_child, stop_child
from xref.errors import Unavailable

_LENGTH = struct.Struct("<Q")
_START_SECONDS = 120
_START_ATTEMPTS = 4
_NICENESS = 15
# Memory that a large file made a worker take is not given back to the system, so that worker is replaced.
_RETIRE_AFTER_BYTES = 4 * 2**20
_OK, _FAILED = b"+", b"-"

Job = Batch | LinkBatch

_decode_job = msgspec.msgpack.Decoder(Job).decode
decode_outcomes = msgspec.msgpack.Decoder(list[Outcome]).decode


class WorkerFailed(Exception):
    """A worker crashed, hung or raised. The message completes "the parser ..."."""


class _Worker:
    def __init__(self, gives_way: bool) -> None:
        self.bytes_read = 0
        for attempts_left in reversed(range(_START_ATTEMPTS)):
            try:
                self._child = start_child(__name__)
                self.ask(b"", _START_SECONDS)
                if gives_way and hasattr(os, "setpriority"):
                    os.setpriority(os.PRIO_PROCESS, self._child.pid, os.nice(0) + _NICENESS)
                return
            except (OSError, WorkerFailed) as error:
                if not attempts_left:
                    mend = "check the free memory, and xref's installation"
                    raise Unavailable(f"a worker process cannot start ({error}); {mend}") from error

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def ask(self, request: bytes, seconds: float) -> bytes:
        assert self._child.stdin and self._child.stdout
        deadline = threading.Timer(seconds, self._child.kill)
        deadline.daemon = True
        deadline.start()
        try:
            _send(self._child.stdin, request)
            status, answer = self._child.stdout.read(1), _receive(self._child.stdout)
        except (OSError, EOFError, ValueError):
            has_hung = deadline.finished.wait(0.05)
            self.stop()
            raise WorkerFailed("hung" if has_hung else f"crashed ({cause_of_death(self._child)})") from None
        finally:
            deadline.cancel()
        if status == _FAILED:
            raise WorkerFailed(f"failed ({answer.decode()})")
        return answer

    def kill(self) -> None:
        self._child.kill()

    def stop(self) -> None:
        stop_child(self._child)


class WorkerPool:
    """Starts workers as they are needed, and keeps them warm. Threads may share it."""

    def __init__(self, gives_way: bool = False) -> None:
        """`gives_way` leaves the processor to all else that wants it."""
        self._gives_way = gives_way
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_closed = False

    def run(self, request: bytes, seconds: float) -> bytes:
        """From an encoded job to its encoded result."""
        worker = self._borrow()
        try:
            return worker.ask(request, seconds)
        finally:
            worker.bytes_read += len(request)
            self._give_back(worker, is_worn=len(request) > _RETIRE_AFTER_BYTES)

    def keep_idle(self, count: int) -> int:
        """Stop the idle workers beyond a count, and those that have grown. Returns how many are left."""
        with self._lock:
            self._idle.sort(key=lambda worker: worker.bytes_read)
            while len(self._idle) > count or (self._idle and self._idle[-1].bytes_read > _RETIRE_AFTER_BYTES):
                self._idle.pop().stop()
            return len(self._idle)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.kill()
        self.keep_idle(0)

    def _borrow(self) -> _Worker:
        with self._lock:
            worker = self._idle.pop() if self._idle else None
        if worker and not worker.is_alive:
            worker.stop()
            worker = None
        worker = worker or _Worker(self._gives_way)
        with self._lock:
            self._busy.add(worker)
            if self._is_closed:
                worker.kill()
        return worker

    def _give_back(self, worker: _Worker, is_worn: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            if is_worn or self._is_closed or not worker.is_alive:
                worker.stop()
            else:
                self._idle.append(worker)


def main() -> None:
    """A worker's life: answer batches until the input ends."""
    gc.set_threshold(100_000)  # Extraction makes many objects and few cycles.
    requests, answers = sys.stdin.buffer, open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)  # Nothing that a library prints may get among the answers.
    linker, nowhere = LinkWorker(), os.open(os.devnull, os.O_WRONLY)
    try:
        while True:
            request = _receive(requests)
            status, answer = _answer(request, linker, nowhere) if request else (_OK, b"")
            answers.write(status)
            _send(answers, answer)
    except (EOFError, BrokenPipeError):
        os._exit(0)


def run(job: Job, linker: LinkWorker) -> bytes:
    return msgspec.msgpack.encode(extract_batch(job) if isinstance(job, Batch) else linker.link(job))


def _answer(request: bytes, linker: LinkWorker, nowhere: int) -> tuple[bytes, bytes]:
    batch = _decode_job(request)
    # This timer needs no interpreter lock, so it ends a hung worker whose parent is no longer there to do so.
    faulthandler.dump_traceback_later(batch.seconds_allowed + 5, exit=True, file=nowhere)
    try:
        return _OK, run(batch, linker)
    except Exception as error:
        return _FAILED, " ".join(f"{type(error).__name__}: {error}".split())[:200].encode(errors="replace")
    finally:
        faulthandler.cancel_dump_traceback_later()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    return _read_exactly(pipe, _LENGTH.unpack(_read_exactly(pipe, _LENGTH.size))[0])


def _read_exactly(pipe: IO[bytes], size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data
