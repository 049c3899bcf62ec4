"""Checks that xref finds exactly the lines that ripgrep finds, for queries drawn from a tree's own text.

    python -m benchmarks.parity ROOT --index DIR [--seeds 1 2 3] [--count 15] [--only FORM ...]

The index must be up to date, and ROOT no git work tree. Only plain ASCII files are compared, since the two
tools decode and split the others differently. It exits 1 on any difference.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import xref

_WORD = r"[A-Za-z_][A-Za-z0-9_]{4,30}"
_MOST_LINES = 20_000
_MOST_DRAWS = 10_000

Line = tuple[str, int]


class Form(NamedTuple):
    pick: str
    """What to take from the text. Its groups fill the two templates."""
    query: str
    ripgrep: str


FORMS = {
    "word": Form(rf"\b({_WORD})\b", "{0}", r"(?i)\b{0}\b"),
    "case": Form(rf"\b({_WORD})\b", "{0} case:yes", r"\b{0}\b"),
    "prefix": Form(r"\b([a-z_]{7})", "{0}*", r"(?i)\b{0}"),
    "suffix": Form(r"\B([a-z_]{7})\b", "*{0}", r"(?i){0}\b"),
    "infix": Form(r"\B([a-z_]{7})\B", "*{0}*", "(?i){0}"),
    "pasted": Form(rf"\b({_WORD}(?:::|->|\.){_WORD})\b", "{0}", r"(?i)\b{0}\b"),
    "regex": Form(rf"\b({_WORD})\(([A-Za-z_]\w{{3}})\w", r"/{0}\(.*{1}/", r"(?i){0}\(.*{1}"),
    "either": Form(r"\b([a-z]{5,})_([a-z]{5,})\b", "/({0}|xq)_?{1}s?/", "(?i)({0}|xq)_?{1}s?"),
}


class Outcome(NamedTuple):
    query: str
    missed: set[Line]
    made_up: set[Line]


def plain_files(root: Path) -> list[str]:
    """Taken from the disk, so that a file which the index lacks shows as missed lines."""
    found = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != ".xref"]
        files = [Path(folder, name) for name in names]
        found += [file for file in files if not file.is_symlink() and _is_plain(file.read_bytes())]
    return sorted(file.relative_to(root).as_posix() for file in found)


def _is_plain(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data and b"\r" not in data.replace(b"\r\n", b"")


def ripgrep(root: Path, pattern: str) -> set[Line]:
    flags = ["--no-config", "--hidden", "--no-ignore", "--null", "-n", "-o", "-r", ""]
    done = subprocess.run(["rg", *flags, "-e", pattern, "."], cwd=root, capture_output=True)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    rows = (row.split("\0") for row in done.stdout.decode(errors="replace").split("\n") if "\0" in row)
    return {(path.removeprefix("./"), int(rest.split(":")[0])) for path, rest in rows}


def compare(index: xref.Index, root: Path, files: Sequence[str], form: Form, seed: int) -> Iterator[Outcome]:
    rng, compared = random.Random(seed), set(files)
    for _ in range(_MOST_DRAWS):
        found = list(re.finditer(form.pick, (root / rng.choice(files)).read_text()))
        if not found:
            continue
        groups = rng.choice(found).groups()
        query, pattern = form.query.format(*groups), form.ripgrep.format(*map(re.escape, groups))
        expected = {line for line in ripgrep(root, pattern) if line[0] in compared}
        if len(expected) > _MOST_LINES:
            continue
        answer = index.search(query, limit=None, lines=None)
        if answer.truncated:
            sys.exit(f"{query}: the answer was cut short")
        got = {(file.path, hit.line) for file in answer.files if file.path in compared for hit in file.hits}
        yield Outcome(query, expected - got, got - expected)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--index", required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--count", type=int, default=15, help="queries of each form, for each seed")
    parser.add_argument("--only", nargs="+", choices=FORMS, default=list(FORMS))
    args = parser.parse_args()
    index = xref.Index(args.index)
    files = plain_files(args.root)
    outcomes = [
        outcome
        for seed in args.seeds
        for name in args.only
        for outcome in islice(compare(index, args.root, files, FORMS[name], seed), args.count)
    ]
    wrong = [outcome for outcome in outcomes if outcome.missed or outcome.made_up]
    for query, missed, made_up in wrong:
        print(f"{query}: missed {len(missed)} {sorted(missed)[:2]},", end=" ")
        print(f"made up {len(made_up)} {sorted(made_up)[:2]}")
    print(
        f"{len(outcomes) - len(wrong)} of {len(outcomes)} queries agree with ripgrep, in {len(files)} files"
    )
    return 1 if wrong or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
