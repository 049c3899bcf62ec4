"""What the benchmarks share: a running server, ripgrep to compare with, clocks and memory."""

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import sys
import time
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

XREF = str(Path(sys.executable).with_name("xref"))


class Client:
    """One connection to a server, kept open as a browser or an editor would."""

    def __init__(self, url: str) -> None:
        parts = urllib.parse.urlsplit(url)
        self._prefix = parts.path.rstrip("/")
        self._connection = http.client.HTTPConnection(parts.netloc, timeout=300)

    def fetch(self, address: str, /, **arguments: object) -> tuple[int, bytes]:
        """The status and body for an address such as `/api/search`."""
        target = f"{self._prefix}{urllib.parse.quote(address)}?{urllib.parse.urlencode(arguments)}"
        try:
            return self._request(target)
        except ConnectionError:  # The server closes connections that stay idle.
            self._connection.close()
            return self._request(target)

    def get(self, route: str, /, **arguments: object) -> Any:
        """The JSON of an API route such as `search`."""
        status, body = self.fetch(f"/api/{route}", **arguments)
        if status != 200:
            raise RuntimeError(f"/api/{route} {arguments} gave {status}: {body.decode()}")
        return json.loads(body)

    def _request(self, target: str) -> tuple[int, bytes]:
        self._connection.request("GET", target)
        reply = self._connection.getresponse()
        return reply.status, reply.read()


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    seconds_to_answer: float
    """From starting the command to its first answer."""


@contextlib.contextmanager
def serving(root: Path | None, index: Path | str, *flags: str) -> Iterator[Server]:
    """Run `xref serve` on a free port, and wait until its index is up to date."""
    command = [XREF, "serve", *([str(root)] if root else []), "--index", str(index), "--port", "0", "--quiet"]
    started = time.perf_counter()
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            announcement = process.stdout.readline().split()
            if not announcement:
                raise RuntimeError("xref serve ended without serving")
            client = Client(announcement[-1])
            client.fetch("/api/search", q="main")
            server = Server(announcement[-1].rstrip("/"), process.pid, time.perf_counter() - started)
            while (state := client.get("status"))["caveat"]:
                if state["lag"] and state["lag"]["failure"]:
                    raise RuntimeError(state["caveat"])
                time.sleep(0.2)
            yield server
        finally:
            process.terminate()


def process_family(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def resident_bytes(pid: int, *, with_mapped_files: bool) -> int:
    """The resident bytes of a process and all below it."""
    total = 0
    for process in process_family(pid):
        with contextlib.suppress(psutil.Error):
            used = process.memory_info()
            total += used.rss - (0 if with_mapped_files else getattr(used, "shared", 0))
    return total


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action: Callable[[], object], runs: int = 7) -> float:
    """After one run that warms the file cache."""
    action()
    return statistics.median(seconds(action) for _ in range(runs))


def side_by_side(
    ours: Callable[[], object], peer: Callable[[], object], rounds: int = 9
) -> tuple[float, float]:
    """The median seconds of each. They take turns, so that a slow spell of the machine falls on both."""
    peer()
    times = [(median_seconds(ours, runs=1), seconds(peer)) for _ in range(rounds)]
    return statistics.median(pair[0] for pair in times), statistics.median(pair[1] for pair in times)


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[min(len(values) - 1, len(values) * percent // 100)]


def run(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> None:
    """Run a command and read its output. Exit status 1, nothing found, is no failure."""
    done = subprocess.run(command, cwd=cwd, env=env and os.environ | env, capture_output=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{command} failed: {done.stderr.decode(errors='replace')}")


def ripgrep(root: Path, *pattern: str) -> None:
    """One search of the tree; by default for a common word."""
    run("rg", "--no-config", "-n", "-i", *(pattern or ("-w", "contiguous")), root)


def ripgrep_seconds(root: Path, *pattern: str) -> float:
    return median_seconds(lambda: ripgrep(root, *pattern))


def walk(root: Path) -> None:
    """A plain Python walk that stats every file."""
    for folder, _, names in os.walk(root):
        for name in names:
            os.lstat(os.path.join(folder, name))


def unchanged_run_and_walk(root: Path, index: Path) -> tuple[float, float]:
    return side_by_side(
        lambda: run(XREF, "index", root, "--index", index, "--no-link"), lambda: walk(root), rounds=5
    )
