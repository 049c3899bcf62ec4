"""Times xref beside the parse floor, Universal Ctags, codesearch and ripgrep, in one run.

It prints each figure as a ratio to a peer, because times alone vary from run to run.
"""

import argparse
import contextlib
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import xref
from benchmarks.floor import parse_tree
from benchmarks.freshness import save_seconds
from benchmarks.harness import (
    XREF,
    Client,
    Server,
    median_seconds,
    percentile,
    process_family,
    resident_bytes,
    ripgrep,
    ripgrep_seconds,
    run,
    seconds,
    serving,
    side_by_side,
    unchanged_run_and_walk,
)
from xref.languages.lexical import mask
from xref.text import column_at

_JUMPS = 200
_CLIENTS = 16
_START_SECONDS = 0.3


@dataclass(frozen=True)
class Mix:
    """The queries that differ from tree to tree."""

    rare_word: str
    regex: str
    common_names: tuple[str, ...]


_MIXES = {
    "pytorch": Mix(
        "searchsorted_maybe_trim_input_tensors", r"cudaMemcpy\w*\(.*HostToDevice", ("size", "Tensor")
    ),
    "linux": Mix("tcp_v4_syn_recv_sock", r"kmalloc_array\(.*GFP_ATOMIC", ("size", "init")),
    "redis": Mix("activeExpireCycleTryExpire", r"zmalloc\(.*sizeof", ("size", "len")),
}


def row(what: str, figure: str, peer: str = "", ratio: float | None = None) -> None:
    print(f"| {what} | {figure} | {peer} | {'' if ratio is None else f'{ratio:.3g}'} |", flush=True)


def shown(duration: float) -> str:
    return f"{duration:.2f} s" if duration >= 1 else f"{duration * 1000:.1f} ms"


def timed_row(what: str, duration: float, peer: str, peer_duration: float) -> None:
    row(what, shown(duration), f"{peer}, {shown(peer_duration)}", duration / peer_duration)


def _cpu_seconds(pid: int) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in process_family(pid))


def measure_indexing(root: Path, index: Path, scratch: Path, with_peers: bool) -> None:
    floor = seconds(partial(parse_tree, root))
    started, peak, peak_own = time.perf_counter(), 0, 0
    with subprocess.Popen(
        [XREF, "index", root, "--index", index, "--rebuild", "--no-link"], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid, with_mapped_files=True))
            peak_own = max(peak_own, resident_bytes(process.pid, with_mapped_files=False))
            time.sleep(0.2)
    if process.returncode:
        raise SystemExit("xref index failed")
    taken = time.perf_counter() - started
    # Taken before and after, because the machine's speed drifts.
    floor = (floor + seconds(partial(parse_tree, root))) / 2
    timed_row("Until search is ready", taken, "parse floor", floor)
    row("Peak memory while indexing", f"{peak / 1e6:.0f} MB ({peak_own / 1e6:.0f} MB without mapped files)")
    size, text = sum(path.stat().st_size for path in index.rglob("*")), xref.Index(index).status().text_bytes
    row("Index size", f"{size / 1e6:.0f} MB", f"text, {text / 1e6:.0f} MB", size / text)
    unchanged, walk = unchanged_run_and_walk(root, index)
    ratio = (unchanged - _START_SECONDS) / walk
    row(f"Nothing changed (less {_START_SECONDS} s)", shown(unchanged), f"walk, {shown(walk)}", ratio)
    if with_peers:
        tagging = seconds(partial(run, "ctags-universal", "-R", "--sort=no", "-f", scratch / "tags", root))
        timed_row("Universal Ctags, one thread", tagging, "parse floor", floor)
        indexing = seconds(partial(run, "cindex", root, env=_csearch(scratch)))
        timed_row("codesearch's index", indexing, "parse floor", floor)


def _csearch(scratch: Path) -> dict[str, str]:
    return {"CSEARCHINDEX": str(scratch / "csearchindex")}


def measure_searches(root: Path, client: Client, mix: Mix, scratch: Path) -> None:
    """xref keeps no cache of results, so a query can be repeated."""
    patterns = {word: rf"\b{word}\b" for word in ("contiguous", mix.rare_word, "const")}
    patterns[f"/{mix.regex}/"] = mix.regex
    patterns |= {f"*{text}*": text for text in ("ontiguou", "read_status", "no_such_text_here")}
    for query, pattern in patterns.items():
        plain = ("-w", query) if query.isidentifier() else ("-e", pattern)
        page, scan = side_by_side(
            partial(client.fetch, "/api/search", q=query), partial(ripgrep, root, *plain)
        )
        if client.get("search", q=query)["truncated"]:
            raise SystemExit(f"the first page for {query} was cut short")
        timed_row(f"First page: `{query}`", page, "ripgrep", scan)
        if (scratch / "csearchindex").exists() and query != "const":
            csearch = median_seconds(
                partial(run, "csearch", "-n", "-i", pattern, env=_csearch(scratch)), runs=3
            )
            timed_row("the same", page, "csearch, all hits", csearch)


def _places(index: xref.Index, root: Path) -> Iterator[xref.Place]:
    """One use of a name in each of many files, so that no cache of parsed files helps. The first are uses
    of `size`, of `init` and of a macro of the largest header."""
    rng = random.Random(1)
    paths = [
        path for path in index.find_files("", limit=None).paths if path.endswith((".c", ".cc", ".cpp", ".cu"))
    ]
    rng.shuffle(paths)
    largest = max(root.rglob("*.h"), key=lambda path: path.lstat().st_size)
    macros = re.findall(rb"#define (\w+)", largest.read_bytes())
    for name in ("size", "init"):
        # As a member, where the most definitions compete.
        users = index.search(rf"/(->|\.){name}\b/ case:yes in:code (lang:c OR lang:cpp)", limit=50).files
        for user in rng.sample(users, min(len(users), 2)):
            yield _place_of(index, user.path, rb"(?:->|\.)(%b)\b" % name.encode(), rng)
    header = largest.relative_to(root).as_posix()
    searches = (index.search(f"ref:{macro.decode()}", limit=3) for macro in rng.sample(macros, len(macros)))
    if other := next((file for found in searches for file in found.files if file.path != header), None):
        yield xref.Place(other.path, other.hits[0].line, other.hits[0].spans[0][0])
    for path in paths:
        with contextlib.suppress(IndexError):
            yield _place_of(index, path, rb"(?:->|\.|= |\(|, )([A-Za-z_]\w{2,})", rng)


def _place_of(index: xref.Index, path: str, pattern: bytes, rng: random.Random) -> xref.Place:
    text = "\n".join(index.read(path).lines).encode()
    language = index.file(path).language
    offset = rng.choice([found.start(1) for found in re.finditer(pattern, mask(text, language))])
    return xref.Place(path, text.count(b"\n", 0, offset) + 1, column_at(text, offset))


def measure_navigation(root: Path, index: Path, client: Client, mix: Mix) -> None:
    places = [place for place, _ in zip(_places(xref.Index(index), root), range(_JUMPS), strict=False)]
    scan = ripgrep_seconds(root)
    jumps = [
        seconds(partial(client.get, "definition", path=p.path, line=p.line, column=p.column)) for p in places
    ]
    timed_row("Jump, median", statistics.median(jumps), "ripgrep", scan)
    timed_row("Jump, 95th percentile", percentile(jumps, 95), "ripgrep", scan)
    timed_row("Jump, slowest", max(jumps), "ripgrep", scan)
    for name in mix.common_names:
        first_page = seconds(partial(client.get, "references", name=name))
        timed_row(f"First page of references to `{name}`", first_page, "ripgrep", scan)


def measure_load(server: Server, mix: Mix, duration: float = 10.0) -> None:
    queries = ["contiguous", mix.rare_word, f"/{mix.regex}/", "*read_status*", "const"]

    def ask_until(deadline: float) -> int:
        client, answered = Client(server.url), 0
        while time.perf_counter() < deadline:
            client.fetch("/api/search", q=queries[answered % len(queries)])
            answered += 1
        return answered

    before = _cpu_seconds(server.pid)
    with ThreadPoolExecutor(_CLIENTS) as pool:
        answered = sum(pool.map(ask_until, [time.perf_counter() + duration] * _CLIENTS))
    cores = (_cpu_seconds(server.pid) - before) / duration
    row(f"{_CLIENTS} clients", f"{answered / duration:.0f} pages/s, {cores:.2f} cores busy in the server")


def measure_serving(root: Path, index: Path, mix: Mix, scratch: Path, may_write: bool) -> None:
    with serving(root, index, "--no-link") as server:
        row("Server's first answer", shown(server.seconds_to_answer))
        _wait_until_idle(server)
        search = partial(run, XREF, "search", mix.rare_word, "--index", index)
        command, scan = side_by_side(search, partial(ripgrep, root, "-w", mix.rare_word), rounds=15)
        timed_row("`xref search RARE_WORD`, whole process", command, "ripgrep", scan)
        client = Client(server.url)
        measure_searches(root, client, mix, scratch)
        measure_navigation(root, index, client, mix)
        measure_load(server, mix)
        row(
            "Server memory, mapped files aside",
            f"{resident_bytes(server.pid, with_mapped_files=False) / 1e6:.0f} MB",
        )
        if may_write:
            saves = _time_saves(root, client)
            row(
                "A save is searchable",
                f"median {shown(statistics.median(saves))}, worst {shown(max(saves))}",
            )


def _time_saves(root: Path, client: Client) -> list[float]:
    scratch = root / "saved_by_the_benchmark.c"
    scratch.touch(exist_ok=False)
    try:
        return save_seconds(client, [scratch] * 10)
    finally:
        scratch.unlink()


def _wait_until_idle(server: Server) -> None:
    """After starting, the server compares the tree with the index."""
    while True:
        before = _cpu_seconds(server.pid)
        time.sleep(1)
        if _cpu_seconds(server.pid) - before < 0.05:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mix", choices=_MIXES, help="whose queries to use")
    parser.add_argument("root", type=Path)
    parser.add_argument("--index", type=Path, help="keep the index here")
    parser.add_argument("--only", choices=["indexing", "serving"])
    parser.add_argument("--no-peers", action="store_true", help="leave out Universal Ctags and codesearch")
    parser.add_argument(
        "--saves", action="store_true", help="time saves, by writing a scratch file into ROOT"
    )
    given = parser.parse_args()
    for program in ["rg"] + ([] if given.no_peers else ["ctags-universal", "cindex"]):
        if not shutil.which(program):
            parser.error(f"{program} is missing; install Debian's ripgrep, universal-ctags and codesearch")
    print("| Measure | xref | Peer | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="xref-speed-") as folder:
        root, index = given.root.resolve(), given.index or Path(folder, "index")
        ripgrep(root)  # Warms the file cache.
        if given.only != "serving":
            measure_indexing(root, index, Path(folder), not given.no_peers)
        if given.only != "indexing":
            measure_serving(root, index, _MIXES[given.mix], Path(folder), given.saves)


if __name__ == "__main__":
    main()
