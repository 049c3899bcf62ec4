"""How current the index stays: a run with nothing changed, the time from a save to its first hit, and a
server under load while files change.

    python -m benchmarks.freshness TREE

It works on a copy of the tree, and exits 1 if a target is missed.
"""

import argparse
import itertools
import random
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

from benchmarks.harness import (
    XREF,
    Client,
    Server,
    percentile,
    resident_bytes,
    run,
    serving,
    unchanged_run_and_walk,
)

SAVES = 20
SAVE_SECONDS = 1.0
# Caches fill in the first half of the load. After that, memory may grow by this much and still count as flat.
MEMORY_GROWTH = 1.15
QUERIES = ["const", "size", "def:init", "ref:free", '"return 0"', "*alloc*", r"/mem\w+\(/", "path:*.h error"]

Result = tuple[bool, str]


def unchanged_run(root: Path, index: Path) -> Result:
    taken, walk = unchanged_run_and_walk(root, index)
    allowed = 0.3 + 3 * walk
    return (
        taken <= allowed,
        f"nothing changed: {taken:.2f} s (at most {allowed:.2f}; a walk takes {walk:.2f})",
    )


def save(file: Path, word: str, by_rename: bool) -> None:
    target = file.with_name(file.name + ".saving") if by_rename else file
    target.write_bytes(file.read_bytes() + f"\nint {word};\n".encode())
    target.replace(file)


def seconds_until_found(client: Client, file: Path, word: str, by_rename: bool) -> float:
    started = time.perf_counter()
    save(file, word, by_rename)
    while not client.get("search", q=f"def:{word}")["files"]:
        if time.perf_counter() - started > 60:
            raise RuntimeError(f"the save of {file} never became searchable")
        time.sleep(0.01)
    return time.perf_counter() - started


def save_seconds(client: Client, files: list[Path]) -> list[float]:
    """Adds a definition to each file in turn, and times its first hit."""
    seconds_until_found(client, files[0], "first_save", False)  # It waits for the scan at the start.
    times = []
    for number, file in enumerate(files):
        time.sleep(0.3)
        times.append(seconds_until_found(client, file, f"saved_{number}", by_rename=number % 2 == 1))
    return times


def save_latency(server: Server, files: list[Path]) -> Result:
    times = save_seconds(Client(server.url), files[:SAVES])
    figures = f"median {statistics.median(times):.2f} s, slowest of {len(times)} {max(times):.2f} s"
    return max(times) <= SAVE_SECONDS, f"save to first hit: {figures} (at most {SAVE_SECONDS:g})"


def ask_until(stop: threading.Event, url: str, paths: list[str], seed: int) -> list[tuple[int, float]]:
    """The status and time of each request. A broken connection counts as 599."""
    client, chance, replies = Client(url), random.Random(seed), []
    while not stop.is_set():
        query, path = chance.choice(QUERIES), chance.choice(paths)
        requests: list[tuple[str, dict[str, str]]] = [
            ("/api/search", {"q": query}),
            ("/search", {"q": query}),
            ("/api/outline", {"path": path}),
            ("/api/definition", {"name": chance.choice(["size", "init", "main"])}),
            (f"/xref/{path}", {}),
        ]
        address, arguments = chance.choice(requests)
        started = time.perf_counter()
        try:
            status = client.fetch(address, **arguments)[0]
        except (OSError, HTTPException):
            client, status = Client(url), 599
        replies.append((status, time.perf_counter() - started))
    return replies


def under_load(
    server: Server, root: Path, files: list[Path], clients: int, seconds: float
) -> Iterator[Result]:
    paths = [file.relative_to(root).as_posix() for file in files]
    stop, memory = threading.Event(), []
    with ThreadPoolExecutor(clients) as pool:
        asking = [pool.submit(ask_until, stop, server.url, paths, seed) for seed in range(clients)]
        try:
            deadline = time.monotonic() + seconds
            for number, file in enumerate(itertools.cycle(files)):
                save(file, f"under_load_{number}", by_rename=number % 2 == 1)
                memory.append(resident_bytes(server.pid, with_mapped_files=False) / 2**20)
                time.sleep(0.25)
                if time.monotonic() > deadline and len(memory) >= 4:
                    break
        finally:
            stop.set()
    replies = [reply for client in asking for reply in client.result()]
    statuses, times = Counter(status for status, _ in replies), [taken for _, taken in replies]
    yield (
        max(statuses) < 500,
        f"{clients} clients for {seconds:g} s, {len(memory)} saves: statuses {dict(statuses)},"
        f" median {statistics.median(times):.2f} s, 95th percentile {percentile(times, 95):.2f} s",
    )
    quarters = [
        statistics.median(memory[len(memory) * n // 4 : len(memory) * (n + 1) // 4]) for n in range(4)
    ]
    shown = ", ".join(f"{megabytes:.0f}" for megabytes in quarters)
    yield quarters[3] <= MEMORY_GROWTH * quarters[1], f"memory of all processes, by quarter: {shown} MB"


def measure(tree: Path, scratch: Path, clients: int, seconds: float) -> Iterator[Result]:
    root, index = scratch / "tree", scratch / "index"
    shutil.copytree(tree, root, symlinks=True, ignore=shutil.ignore_patterns(".xref"))
    run(XREF, "index", root, "--index", index, "--no-link")
    yield unchanged_run(root, index)
    with serving(root, index, "--no-link") as server:
        listed = Client(server.url).get("search", q=r"path:/\.(c|cc|cpp|cu)$/", sort="path", limit=5000)[
            "files"
        ]
        files = [root / file["path"] for file in random.Random(0).sample(listed, min(len(listed), 100))]
        yield save_latency(server, files)
        yield from under_load(server, root, files, clients, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    has_missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for is_met, line in measure(arguments.tree, Path(scratch), arguments.clients, arguments.seconds):
            print("met   " if is_met else "MISSED", line, flush=True)
            has_missed |= not is_met
    sys.exit(has_missed)


if __name__ == "__main__":
    main()
