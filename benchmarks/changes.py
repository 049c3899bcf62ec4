"""Holds `xref changes` against an independent comparison, on seeded commits of a repository.

python -m benchmarks.changes TREE INDEX [--commits 100] [--seed 1] [--misses] [--affected]

Universal Ctags gives the extent of each C, C++, CUDA and Python function on both sides of a commit, and a
lexer of this script its tokens. A function differs if no namesake in the file's other version has the same.
"""

import argparse
import io
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
import tokenize
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import xref
from benchmarks.harness import percentile
from benchmarks.history import git
from xref.model.changes import ChangedSymbol, Changes

_SOURCE = re.compile(r".*\.(c|cc|cpp|cxx|cu|h|hh|hpp|cuh|py)")
_C_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\\\n|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|\w+|\S)""", re.DOTALL
)
_CTAGS = ("ctags", "-f-", "--output-format=json", "--fields=+ne", "--extras=-{anonymous}", "--sort=no")

Token = tuple[int, str]
"""With its line."""


class Function(NamedTuple):
    side: str
    path: str
    name: str
    line: int
    end: int
    tokens: tuple[str, ...]


class Truth(NamedTuple):
    functions: dict[Function, bool]
    """Whether each differs."""
    other_path: dict[tuple[str, str], str]
    tokens: dict[tuple[str, str], list[Token]]
    is_layout: bool
    """Source files changed, and only in white space and comments."""


def tokens_of(path: str, text: str) -> list[Token]:
    if path.endswith(".py"):
        return _python_tokens(text)
    tokens: list[Token] = []
    line, position = 1, 0
    for token in _C_TOKEN.finditer(text):
        line, position = line + text.count("\n", position, token.start()), token.start()
        if token[1] and token[1][0] == '"' and tokens and tokens[-1][1][0] == '"':
            tokens[-1] = tokens[-1][0], tokens[-1][1][:-1] + token[1][1:]  # As the compiler joins them.
        elif token[1]:
            tokens.append((line, token[1]))
    return tokens


def _python_tokens(text: str) -> list[Token]:
    """Doc strings count as comments."""
    try:
        found = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (SyntaxError, tokenize.TokenError):
        return []
    found = [token for token in found if token.type not in (tokenize.COMMENT, tokenize.NL)]
    breaks = (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)
    return [
        (token.start[0], token.string)
        for before, token, after in zip([found[-1], *found], found, found[1:], strict=False)
        if token.string.strip()
        and not (token.type == tokenize.STRING and not before.string.strip() and after.type in breaks)
    ]


def _extent(tokens: list[Token], name: str, line: int, end: int, is_python: bool) -> tuple[str, ...]:
    """Ctags gives the line of the name. A return type or a template head before it belongs there too."""
    start, stop = (bisect_left(tokens, (edge, "")) for edge in (line, end + 1))
    word = re.split(r"\W", name.lstrip("~"))[0]
    start = next((at for at in range(start, stop) if tokens[at][1] == word), start)
    while start and not is_python:
        before_line, before = tokens[start - 1]
        is_label = before == ":" and tokens[start - 2][1] in ("public", "protected", "private")
        if before in ";{}" or is_label or tokens[bisect_left(tokens, (before_line, ""))][1] == "#":
            break
        start -= 1
    return tuple(text for _, text in tokens[start:stop])


def changed_pairs(tree: Path, commit: str) -> Iterator[tuple[str, str]]:
    """The old and the new path of each changed source file. One is empty where it is absent."""
    fields = iter(git(tree, "diff", "--raw", "-z", "-M", f"{commit}^", commit).decode().split("\0")[:-1])
    for summary in fields:
        old_mode, new_mode, _, _, status = summary[1:].split()
        old = next(fields)
        new = next(fields) if status[0] == "R" else old
        if _SOURCE.fullmatch(new) or _SOURCE.fullmatch(old):
            yield old if old_mode.startswith("100") else "", new if new_mode.startswith("100") else ""


def truth_of(tree: Path, commit: str) -> Truth:
    pairs = list(changed_pairs(tree, commit))
    tokens: dict[tuple[str, str], list[Token]] = {}
    functions: dict[tuple[str, str], list[Function]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for at, (side, revision) in enumerate((("old", f"{commit}^"), ("new", commit))):
            for path in filter(None, (pair[at] for pair in pairs)):
                content, copy = git(tree, "show", f"{revision}:{path}"), Path(scratch, side, path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
                tokens[side, path] = tokens_of(path, content.decode(errors="replace"))
        command = [
            *_CTAGS,
            "--map-C++=+.cu",
            "--map-C++=+.cuh",
            "--languages=-CUDA",
            "-I__launch_bounds__+",
            "-R",
            ".",
        ]
        tags = subprocess.run(command, cwd=scratch, check=True, capture_output=True).stdout
    for tag in map(json.loads, tags.decode(errors="replace").splitlines()):
        side, _, path = tag["path"].removeprefix("./").partition("/")
        is_function = tag.get("kind") == "function" or (tag.get("kind") == "member" and path.endswith(".py"))
        if is_function and "end" in tag:
            name = tag["name"].rpartition("::")[2]
            own = _extent(tokens[side, path], name, tag["line"], tag["end"], path.endswith(".py"))
            functions.setdefault((side, path), []).append(
                Function(side, path, name, tag["line"], tag["end"], own)
            )
    differs: dict[Function, bool] = {}
    for old, new in pairs:
        sides = functions.get(("old", old), []), functions.get(("new", new), [])
        for own_side, other_side in (sides, sides[::-1]):
            others = Counter((one.name, one.tokens) for one in other_side)
            own_count = Counter((one.name, one.tokens) for one in own_side)
            differs |= {
                one: own_count[one.name, one.tokens] > others[one.name, one.tokens] for one in own_side
            }
    texts = [
        [[text for _, text in tokens.get(key, [])] for key in (("old", o), ("new", n))] for o, n in pairs
    ]
    is_layout = bool(pairs) and all(old == new for old, new in (*pairs, *texts))
    return Truth(
        differs,
        {("old", old): new for old, new in pairs} | {("new", new): old for old, new in pairs},
        tokens,
        is_layout,
    )


def places_of(symbol: ChangedSymbol) -> list[tuple[str, str, int]]:
    own = ("old" if symbol.change == "removed" else "new", symbol.path, symbol.line)
    return [own, ("old", symbol.old_path, symbol.old_line)] if symbol.old_path and symbol.old_line else [own]


def is_in_other_version(truth: Truth, symbol: ChangedSymbol) -> bool:
    """For what Ctags does not know, such as `= default`: whether the tokens of its lines are unchanged."""
    side, path, _ = places_of(symbol)[0]
    other = "old" if side == "new" else "new", truth.other_path.get((side, path), "")
    own = _extent(truth.tokens[side, path], symbol.name, symbol.line, symbol.end_line, path.endswith(".py"))
    texts = (" ".join(text for _, text in truth.tokens.get(key, [])) for key in ((side, path), other))
    here, there = (text.count(" ".join(own)) for text in texts)
    return here == there


def score(commit: str, truth: Truth, changes: Changes, counts: Counter[str], tell: bool) -> None:
    def note(what: str, path: str, line: int, name: str) -> None:
        counts[what] += 1
        if tell:
            print(f"{what}: {commit[:10]} {path}:{line} {name}")

    at = {(one.side, one.path, one.line): one for one in truth.functions}
    listed = {place for symbol in changes.symbols for place in places_of(symbol)}
    # A function that differs on both sides counts once.
    edited = {
        (one.path, one.name) for one, differs in truth.functions.items() if differs and one.side == "new"
    }
    for one, differs in truth.functions.items():
        if differs and (one.side == "new" or (truth.other_path["old", one.path], one.name) not in edited):
            counts["differ"] += 1
            if (one.side, one.path, one.line) not in listed:
                note("missed", one.path, one.line, one.name)
    for symbol in changes.symbols:
        is_function = symbol.kind in ("function", "method") and symbol.role == "definition"
        if not is_function or symbol.change == "moved" or not _SOURCE.fullmatch(symbol.path):
            continue
        counts["listed"] += 1
        known = [at[place] for place in places_of(symbol) if place in at]
        counts["known to Ctags"] += bool(known)
        if known and not any(truth.functions[one] for one in known):
            note("the same", symbol.path, symbol.line, f"{symbol.change} {symbol.name}")
        elif not known and is_in_other_version(truth, symbol):
            note("the same by its lines", symbol.path, symbol.line, f"{symbol.change} {symbol.name}")
    counts["layout commits"] += truth.is_layout
    if truth.is_layout and any(_SOURCE.fullmatch(symbol.path) for symbol in changes.symbols):
        note("layout commits with symbols", "", 0, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("index")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="list each disagreement")
    parser.add_argument("--affected", action="store_true", help="time the search for what is affected too")
    options = parser.parse_args()
    index, counts = xref.Index(options.index), Counter[str]()
    patterns = [f"*.{ending}" for ending in ("c", "cc", "cpp", "cu", "h", "hpp", "cuh", "py")]
    with_source = git(options.tree, "rev-list", "--min-parents=1", "--max-parents=1", "HEAD", "--", *patterns)
    walls, cpus = [], []
    for commit in random.Random(options.seed).sample(with_source.decode().split(), options.commits):
        started, used = time.perf_counter(), sum(os.times()[:4])
        changes = index.changes(new=commit, depth=2 if options.affected else 0)
        walls.append(time.perf_counter() - started)
        cpus.append(sum(os.times()[:4]) - used)
        counts["incomplete answers"] += changes.truncated
        score(commit, truth_of(options.tree, commit), changes, counts, options.misses)
    differ, listed, known = counts["differ"], counts["listed"], counts["known to Ctags"]
    wrong = counts["the same"] + counts["the same by its lines"]
    print(dict(counts))
    print(f"of {differ} functions that differ, listed: {1 - counts['missed'] / differ:.1%}")
    print(f"of {known} listed that Ctags knows, differing: {1 - counts['the same'] / known:.1%}")
    print(f"of all {listed} listed, differing: {1 - wrong / listed:.1%}")
    for name, times in (("wall", walls), ("CPU", cpus)):
        print(
            f"{name} time: median {statistics.median(times):.2f} s, 90 % within {percentile(times, 90):.2f} s"
        )


if __name__ == "__main__":
    main()
