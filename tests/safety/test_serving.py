"""The server goes on when workers die, ends cleanly, and stops work that nobody waits for."""

import contextlib
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest

from benchmarks.harness import Client
from tests.indexer.helpers import eventually, function, have_ended
from tests.support import make_index

# In this server, a search for all files says when it starts and ends, and never ends by itself.
ENDLESS_SERVER = """
import sys, time
from xref.query import search
real = search.search

def endless(snapshot, asked, paging, *rest):
    if paging.limit is None:
        print("started", flush=True)
        try:
            while not search.Budget(600).spent():
                time.sleep(0.01)
        finally:
            print("stopped", flush=True)
    return real(snapshot, asked, paging, *rest)

search.search = endless
if __name__ == "__main__":
    from xref.cli import main
    main(sys.argv[1:])
"""


@pytest.fixture
def server(tmp_path):
    make_index(tmp_path, {"a.c": function("first")})
    (tmp_path / "endless.py").write_text(ENDLESS_SERVER)
    flags = ["--index", tmp_path / "index", "--no-index", "--port", "0", "--workers", "1", "--quiet"]
    command = [sys.executable, tmp_path / "endless.py", "serve", *flags]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.url = process.stdout.readline().split()[-1]
            yield process
        finally:
            with contextlib.suppress(psutil.Error):
                process.kill()


def workers_of(server):
    with contextlib.suppress(psutil.Error):
        return [child for child in server.children() if "--multiprocessing-fork" in child.cmdline()]


def test_workers_that_die_one_after_another_are_replaced(server):
    assert Client(server.url).get("search", q="first")["files"]
    for _ in range(3):  # The later ones die as they start.
        (worker,) = eventually(lambda: workers_of(server))
        worker.kill()
        eventually(lambda: have_ended([worker]))  # noqa: B023
    assert Client(server.url).get("search", q="first")["files"]


def test_work_stops_when_its_client_hangs_up(server):
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as client:
        client.sendall(b"GET /api/search?q=first&limit=all HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert server.stdout.readline() == "started\n"
    with ThreadPoolExecutor() as pool:
        try:
            assert pool.submit(server.stdout.readline).result(60) == "stopped\n"
        finally:
            server.terminate()


def test_sigterm_during_a_slow_request_ends_cleanly(server):
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(Client(server.url).fetch, "/api/search", q="first", limit="all")
        assert server.stdout.readline() == "started\n"
        server.send_signal(signal.SIGTERM)
        status, body = reply.result(60)
    assert status == 503 and b"stopping" in body
    assert server.communicate(timeout=60) == ("stopped\n", "") and server.wait() == 0
