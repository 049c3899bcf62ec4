"""How often a type's or function's name, searched as a bare word, puts a file that defines it first.

    python -m benchmarks.ranking benchmarks/truth/TREE.jsonl.gz --index DIR [--seed 1] [--count 200]

Names are drawn from the definitions of the truth set. That is only a sample, so where
another file comes first, Universal Ctags is asked whether that one defines the name too. xref's own symbols
are never the judge. It exits 1 below the target.
"""

import argparse
import gzip
import json
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import xref

TARGET = 0.95
_CATEGORIES = ("type", "function", "method")
_DEFINING_KINDS = frozenset({"class", "struct", "union", "enum", "typedef", "alias", "function", "member"})


def defining_files(truth: Path) -> dict[str, set[str]]:
    files = defaultdict(set)
    for row in map(json.loads, gzip.decompress(truth.read_bytes()).splitlines()):
        if row["check"] == "definition" and row["category"] in _CATEGORIES and row["name"].isidentifier():
            files[row["name"]].add(row["path"])
    return files


def ctags_finds(name: str, file: Path) -> bool:
    """A `member` is a method in Python, but a field in C, which does not count."""
    command = ["ctags", "--options=NONE", "--map-C++=+.cuh", "-x", "--_xformat=%N\t%K\t%l", str(file)]
    rows = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout.splitlines()
    return any(
        kind in _DEFINING_KINDS and (kind != "member" or language == "Python")
        for _, kind, language in (row.split("\t") for row in rows if row.startswith(f"{name}\t"))
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--index", required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200)
    args = parser.parse_args()
    if not shutil.which("ctags"):
        sys.exit("ctags is missing; install Universal Ctags")
    index, truth = xref.Index(args.index), defining_files(args.truth)
    names = random.Random(args.seed).sample(sorted(truth), min(args.count, len(truth)))
    by_truth = by_ctags = 0
    for name in names:
        first = next((file.path for file in index.search(name, limit=1, lines=0).files), None)
        if first in truth[name]:
            by_truth += 1
        elif first and ctags_finds(name, index.disk_path(first)):
            by_ctags += 1
        else:
            print(f"{name}: {first} is first, and not {min(truth[name])}")
    share = (by_truth + by_ctags) / len(names)
    print(f"a defining file is first for {share:.1%} of {len(names)} names", end=" ")
    print(f"({by_truth} by the truth set, {by_ctags} by ctags)")
    return 0 if share >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
