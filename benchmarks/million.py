"""Cuts a tree's files small, into 100,000 and 1,000,000 files, and measures what must not grow with them.

    python -m benchmarks.million LINUX FOLDER

The trees and their indexes stay in FOLDER, and a later run reuses them. It takes about 6 GB there.
"""

import argparse
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.harness import (
    XREF,
    Client,
    median_seconds,
    process_family,
    ripgrep,
    seconds,
    serving,
    side_by_side,
)
from benchmarks.speed import row, shown, timed_row

_PIECE_BYTES = 200
_MOST_PIECES = 24
"""Of a large file only so many pieces are taken, so that the pieces spread over the whole tree."""
_COMMON, _RARE, _RARE_FILES = "every_second_piece", "one_of_ten_pieces", 10
_JUMP = "jump/use.c"
_PLANTED = {
    "jump/target.h": b"static inline int planted_target(int value) { return value + 1; }\n",
    _JUMP: b'#include "target.h"\nint planted_use(void) { return planted_target(1); }\n',
}


def _pieces(source: Path) -> Iterator[tuple[str, bytes]]:
    """Whole lines. Those of `a/b.c` are `a/b-0.c`, `a/b-1.c` and so on."""
    for path in sorted(path for path in source.rglob("*") if path.is_file() and not path.is_symlink()):
        text, name, start = path.read_bytes(), path.relative_to(source), 0
        if b"\0" in text or any(part.startswith(".") for part in name.parts):
            continue
        for number in range(_MOST_PIECES):
            if not (end := text.find(b"\n", start + _PIECE_BYTES) + 1):
                break
            yield str(name.with_stem(f"{name.stem}-{number}")), text[start:end]
            start = end


def make_tree(source: Path, root: Path, files: int, step: int) -> None:
    """Takes every `step`th piece. A comment in every second, and another in ten, gives the words to seek."""
    made = len(_PLANTED)
    pieces = islice(_pieces(source), 0, (files - made) * step, step)
    for number, (name, text) in enumerate(pieces):
        text += f"// {_COMMON}\n".encode() * (number % 2)
        text += f"// {_RARE}\n".encode() * (number % (files // _RARE_FILES) == 0)
        _write(root / name, text)
        made += 1
    if made < files:
        raise SystemExit(f"{source} gives only {made:,} pieces")
    for name, text in _PLANTED.items():
        _write(root / name, text)


def _write(path: Path, text: bytes) -> None:
    try:
        path.write_bytes(text)
    except FileNotFoundError:
        path.parent.mkdir(parents=True)
        path.write_bytes(text)


def _own_bytes(pid: int) -> list[int]:
    """Of each process of a family, without mapped files."""
    found = []
    for process in process_family(pid):
        try:
            used = process.memory_info()
        except psutil.Error:
            continue
        found.append(used.rss - getattr(used, "shared", 0))
    return found


def build_index(root: Path, index: Path) -> dict[str, float]:
    started, peak, before = time.perf_counter(), 0, os.times()
    shutil.rmtree(index, ignore_errors=True)
    with subprocess.Popen(
        [XREF, "index", root, "--index", index, "--no-link"], stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            peak = max(peak, sum(_own_bytes(run.pid)))
            time.sleep(0.25)
    if run.returncode:
        raise SystemExit("xref index failed")
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    size = sum(path.stat().st_size for path in index.rglob("*"))
    return {"seconds": time.perf_counter() - started, "cpu": cpu, "peak": peak, "size": size}


def prepare(source: Path, folder: Path, files: int, step: int, rebuild: bool) -> dict[str, float]:
    """The figures of the run that built the index."""
    root, made, built = folder / "tree", folder / "tree-is-whole", folder / "built.json"
    if not made.exists():
        make_tree(source, root, files, step)
        made.touch()
    if rebuild or not built.exists():
        built.unlink(missing_ok=True)
        built.write_text(json.dumps(build_index(root, folder / "index")))
    figures: dict[str, float] = json.loads(built.read_text())
    return figures


def _questions(client: Client) -> dict[str, Callable[[], object]]:
    def page(address: str, **arguments: object) -> None:
        if (status := client.fetch(address, **arguments)[0]) != 200:
            raise SystemExit(f"{address} gave {status}")

    def search(query: str, **options: object) -> Callable[[], object]:
        return partial(client.get, "search", q=query, **options)

    return {
        "Rare word": search(_RARE),
        "Word in half of the files": search(_COMMON),
        "The same, copies folded": search(_COMMON, fold_copies="true"),
        "The same, by path": search(_COMMON, sort="path"),
        "The same, with `path:drivers/ -lang:c`": search(f"{_COMMON} path:drivers/ -lang:c"),
        "Its facets": partial(client.get, "facets", q=_COMMON),
        "`struct`": search("struct"),
        "`path:*.rst` alone": search("path:*.rst"),
        "Rare word with `path:drivers/`": search(f"{_RARE} path:drivers/"),
        "Status": partial(client.get, "status"),
        "Home page": partial(page, "/"),
        "Folder `drivers`": partial(client.get, "folder", path="drivers"),
        "Finder, `core`": partial(client.get, "files", q="core"),
        "Finder, `drvnete1000`": partial(client.get, "files", q="drvnete1000"),
        "Suggestions, `kmal`": partial(client.get, "suggest", q="kmal"),
        "Suggestions, `path:drivers/n`": partial(client.get, "suggest", q="path:drivers/n"),
        "Jump": partial(client.get, "definition", path=_JUMP, line=2, column=33),
    }


def measure(folder: Path, files: int) -> None:
    """Prints the first and the usual time of each question."""
    times = {}
    with serving(None, folder / "index", "--no-index") as server:
        row("From starting the server to its first answer", shown(server.seconds_to_answer))
        client, peak = Client(server.url), 0
        found = [client.get("search", q=word)["total_files"] for word in (_RARE, _COMMON)]
        if found != [_RARE_FILES, (files - len(_PLANTED)) // 2]:
            raise SystemExit(f"the words were found in {found} files")
        for what, ask in _questions(client).items():
            first, times[what] = seconds(ask), median_seconds(ask, runs=5)
            peak = max(peak, *_own_bytes(server.pid))
            row(what, shown(times[what]), f"first, {shown(first)}")
        row("Largest server process, without mapped files", f"{peak / 1e6:.0f} MB")
    scan = median_seconds(partial(ripgrep, folder / "tree", "-w", _COMMON), runs=1)
    common = times["Word in half of the files"]
    row("Word in half of the files", shown(common), f"ripgrep, {shown(scan)}", common / scan)


def compare_rare_word(folder: Path, few: int, many: int) -> None:
    with (
        serving(None, folder / str(few) / "index", "--no-index") as small,
        serving(None, folder / str(many) / "index", "--no-index") as large,
    ):
        on_many, on_few = (partial(Client(one.url).get, "search", q=_RARE) for one in (large, small))
        ours, peer = side_by_side(on_many, on_few, rounds=41)
    timed_row(f"Rare word on {many:,} files", ours, f"on {few:,}", peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, help="Linux, or another tree of as many files")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, nargs="+", default=[100_000, 1_000_000], metavar="N")
    parser.add_argument("--rebuild", action="store_true", help="index the trees again")
    parser.add_argument("--only-build", action="store_true")
    given = parser.parse_args()
    for files in given.files:
        folder = given.folder.resolve() / str(files)
        built = prepare(given.source, folder, files, max(1_000_000 // files, 1), given.rebuild)
        print(f"\n{files:,} files\n")
        row("Indexing, not linking", shown(built["seconds"]), f"{built['cpu']:.0f} CPU-seconds")
        row("Its peak memory, all processes, without mapped files", f"{built['peak'] / 1e6:.0f} MB")
        row("Index size", f"{built['size'] / 1e6:.0f} MB")
        if not given.only_build:
            measure(folder, files)
    if len(given.files) > 1 and not given.only_build:
        compare_rare_word(given.folder.resolve(), given.files[0], given.files[-1])


if __name__ == "__main__":
    main()
