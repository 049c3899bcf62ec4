"""Times the pages over HTTP, beside one ripgrep search of the tree.

    python -m benchmarks.pages ROOT --index DIR

It exits with 1 if a target is missed.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Client, median_seconds, ripgrep_seconds, seconds, serving
from xref import Index

FILE_LINES = 5_000
FILE_TARGET = 3.0
"""The time to render a file of that many lines, uncached, in ripgrep searches."""
FILES_TIMED = 5
HEADER_BYTES = 20_000_000
LARGEST_PAGE_BYTES = 4_000_000


def page(client: Client, address: str, **arguments: object) -> bytes:
    status, body = client.fetch(address, **arguments)
    if status != 200:
        raise RuntimeError(f"{address} gave {status}")
    return body


def long_files(index: Index) -> list[tuple[str, int]]:
    """The C family's files whose length is nearest to FILE_LINES, with their lengths."""
    found, folders = [], [""]
    while folders:
        for entry in index.folder(folders.pop()).entries:
            if entry.is_folder and entry.lines >= FILE_LINES // 2:
                folders.append(entry.path)
            elif not entry.is_folder and entry.languages[0] in ("c", "cpp", "cuda"):
                found.append((entry.path, entry.lines))
    return sorted(found, key=lambda file: abs(file[1] - FILE_LINES))[: FILES_TIMED + 1]


def time_files(client: Client, index: Index, ripgrep: float) -> bool:
    """Each file is asked for once, so no cache helps. One more, asked for first, loads the templates."""
    *files, (warm_up, _) = long_files(index)
    page(client, f"/xref/{warm_up}")
    ratios = []
    for path, lines in files:
        taken = seconds(lambda: page(client, f"/xref/{path}"))  # noqa: B023 - called at once
        ratios.append(taken * FILE_LINES / lines / ripgrep)
        print(f"  {taken * 1000:6.0f} ms  {lines:6,} lines  {path}")
    ratio = statistics.median(ratios)
    print(f"file page, per {FILE_LINES:,} lines: {ratio:.2f}x ripgrep (target {FILE_TARGET:g}x)")
    return ratio <= FILE_TARGET


def time_results(client: Client, word: str, ripgrep: float) -> None:
    html = median_seconds(lambda: page(client, "/search", q=word), runs=21)
    json = median_seconds(lambda: page(client, "/api/search", q=word), runs=21)
    print(f"results page for {word}: {html * 1000:.1f} ms, {html / ripgrep:.2f}x ripgrep")
    print(f"the same as JSON: {json * 1000:.1f} ms")


def time_huge_header() -> bool:
    line = "#define REGISTER_BLOCK_{0:07}__FIELD_MASK 0x{0:08X}L\n"
    count = HEADER_BYTES // len(line.format(0))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "tree")
        root.mkdir()
        (root / "huge.h").write_text("".join(map(line.format, range(count))))
        with serving(root, Path(scratch, "index"), "--no-watch", "--no-link") as server:
            client, sizes = Client(server.url), []
            for number in (1, count // 2, count):
                taken = seconds(lambda: page(client, "/xref/huge.h", line=number))  # noqa: B023
                body = page(client, "/xref/huge.h", line=number)
                if f'id="{number}"'.encode() not in body:
                    raise RuntimeError(f"the page for line {number} does not hold it")
                sizes.append(len(body))
                print(f"20 MB header at line {number:,}: {taken * 1000:.0f} ms, {len(body) / 1e6:.1f} MB")
    return max(sizes) <= LARGEST_PAGE_BYTES


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("root", type=Path)
    parser.add_argument("--index", type=Path, required=True, help="built or brought up to date first")
    parser.add_argument("--word", default="contiguous", help="a common word of the tree")
    parser.add_argument("--no-index", action="store_true", help="use the index as it is")
    options = parser.parse_args()
    with serving(
        options.root, options.index, "--no-index" if options.no_index else "--no-watch", "--no-link"
    ) as server:
        client, ripgrep = Client(server.url), ripgrep_seconds(options.root, "-w", options.word)
        print(f"ripgrep: {ripgrep * 1000:.0f} ms")
        time_results(client, options.word, ripgrep)
        files_are_quick = time_files(client, Index(options.index), ripgrep)
    return 0 if time_huge_header() and files_are_quick else 1


if __name__ == "__main__":
    sys.exit(main())
