"""The processes that answer requests. They share one listening socket, and one that dies is replaced."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import WSGITask

from web.peers import PEER_USER, user_at
from xref.budget import Listener, listening

Load = Callable[[], WSGIApplication]

# Threads take turns, so a slow query delays the others in its process but does not hold them up.
_THREADS = 16
_MOST_CONNECTIONS = 500
_MOST_BODY_BYTES = 64 * 2**20  # Above the application's own limit, which has the better message.
_RESTART_SECONDS = 0.5
_STOP_SECONDS = 3.0


def run_workers(load: Load, listener: socket.socket, count: int) -> None:
    """Until SIGTERM or Ctrl-C. `load` runs in each worker."""
    context = multiprocessing.get_context("spawn")  # tantivy's threads do not survive a fork.
    # glibc would keep freed memory for each thread apart, although only one runs at a time.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    counts = tempfile.TemporaryDirectory(prefix="xref-metrics-", ignore_cleanup_errors=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = counts.name
    workers: list[BaseProcess] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    try:
        while True:
            while len(workers) < count:
                worker = context.Process(target=_work, args=(load, listener), daemon=True)
                worker.start()
                workers.append(worker)
            wait([worker.sentinel for worker in workers])
            time.sleep(_RESTART_SECONDS)  # Meanwhile, new connections wait in the socket's queue.
            workers = [worker for worker in workers if worker.is_alive()]
            print("warning: a worker has ended; starting another", file=sys.stderr)
    finally:
        _stop(workers)
        counts.cleanup()


def _stop(workers: list[BaseProcess]) -> None:
    for worker in workers:
        worker.terminate()
    deadline = time.monotonic() + _STOP_SECONDS
    for worker in workers:
        worker.join(max(deadline - time.monotonic(), 0))
        worker.kill()


class _Task(WSGITask):
    channel: "_Channel"

    def get_environment(self) -> Any:
        environment: Any = super().get_environment()
        environment[PEER_USER] = lambda: self.channel.peer_user
        return environment


class _Channel(HTTPChannel):
    task_class = _Task

    def writable(self) -> bool:
        """While a thread sends its reply, waitress's loop would spin, and keep that thread from running."""
        if not self.outbuf_lock.acquire(blocking=False):
            return False
        self.outbuf_lock.release()
        return bool(super().writable())

    @cached_property
    def peer_user(self) -> int | None:
        """Once for a connection, because it takes a millisecond or more."""
        connection: Any = self.socket
        try:
            return user_at(connection.getpeername()[:2], connection.getsockname()[:2])
        except (OSError, AttributeError):  # It has been closed.
            return None


def _work(load: Load, listener: socket.socket) -> None:
    is_stopping = threading.Event()

    def stop(*_: object) -> None:
        is_stopping.set()
        sys.exit(0)  # waitress takes this as the sign to wait for its threads.

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        has_hung_up = environ["waitress.client_disconnected"]
        with listening(Listener(is_gone=lambda: is_stopping.is_set() or has_hung_up())):
            return application(environ, start_response)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too.
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    application = load()
    server: Any = create_server(
        answer,
        sockets=[listener],
        ident="xref",
        threads=_THREADS,
        connection_limit=_MOST_CONNECTIONS,
        max_request_body_size=_MOST_BODY_BYTES,
        asyncore_use_poll=True,
        channel_request_lookahead=1,  # Only by reading on does it notice that a client has hung up.
        clear_untrusted_proxy_headers=False,
        log_socket_errors=False,
    )
    server.channel_class = _Channel
    server.run()


def _end_with_parent() -> None:
    """Otherwise a killed server would leave its workers behind, holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
