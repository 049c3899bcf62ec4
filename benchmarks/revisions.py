"""What it costs to index all tags of a repository, and to ask at one.

    python -m benchmarks.revisions BARE_REPOSITORY SCRATCH [--only indexing questions one-more]

The tags are held against a tree that has each distinct file of theirs once, and against one tag's checkout.
"""

import argparse
import random
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import xref
from benchmarks.harness import XREF, percentile, run, seconds, side_by_side
from benchmarks.speed import row, shown, timed_row

_JUMPS = 100


def git(repository: Path, *arguments: str) -> str:
    return subprocess.run(
        ["git", *arguments], cwd=repository, check=True, capture_output=True, text=True
    ).stdout


def tags_of(repository: Path) -> list[str]:
    return git(repository, "tag", "--sort=creatordate").split()


def write_distinct_files(repository: Path, tree: Path) -> None:
    """Each goes below the first tag that has it."""
    seen, found = set(), []
    for tag in tags_of(repository):
        for entry in git(repository, "ls-tree", "-r", "-z", tag).split("\0")[:-1]:
            summary, _, path = entry.partition("\t")
            if summary.startswith("100") and (path, blob := summary.split()[2]) not in seen:
                seen.add((path, blob))
                found.append((tree / tag / path, blob))
    reading = ["git", "cat-file", "--batch=%(objectsize)"]
    with subprocess.Popen(reading, cwd=repository, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for file, blob in found:
            process.stdin.write(f"{blob}\n".encode())
            process.stdin.flush()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(process.stdout.read(int(process.stdout.readline()) + 1)[:-1])


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def index_anew(root: Path, index: Path, *flags: str) -> float:
    shutil.rmtree(index, ignore_errors=True)
    return seconds(partial(run, XREF, "index", root, "--index", index, "--no-link", *flags))


def measure_indexing(repository: Path, scratch: Path) -> None:
    tree, flat, tags = scratch / "distinct", scratch / "distinct.xref", scratch / "tags.xref"
    if not tree.exists():
        write_distinct_files(repository, tree)
    patterns = [part for tag in tags_of(repository) for part in ("--revisions", tag)]
    rounds = [(index_anew(repository, tags, *patterns), index_anew(tree, flat)) for _ in range(2)]
    ours, peer = (min(times) for times in zip(*rounds, strict=True))
    row("Tags; their distinct files", f"{len(patterns) // 2}; {size_of(tree) / 1e6:.0f} MB")
    timed_row("Indexing HEAD and all tags", ours, "a tree of the distinct files", peer)
    row("Index size", f"{size_of(tags) / 1e6:.0f} MB", "that tree's index", size_of(tags) / size_of(flat))


def measure_questions(repository: Path, scratch: Path, tag: str, words: list[str]) -> None:
    checkout, index = scratch / tag, scratch / f"{tag}.xref"
    if not checkout.exists():
        checkout.mkdir()
        git(repository, "archive", "--output", str(scratch / "tag.tar"), tag)
        shutil.unpack_archive(scratch / "tag.tar", checkout)
    index_anew(checkout, index)
    among_all, alone = xref.Index(scratch / "tags.xref").at(tag), xref.Index(index)
    for word in words:
        ours, peer = side_by_side(partial(among_all.search, word), partial(alone.search, word), rounds=21)
        timed_row(f"First page at {tag}: {word}", ours, "that tag alone", peer)
    places = _places(checkout, alone)
    if [among_all.definition(place) for place in places] != [alone.definition(place) for place in places]:
        raise SystemExit("the jumps differ")
    # A new Index has read nothing yet. Parsed files are kept by content, so both find them alike.
    openers: list[Callable[[], xref.Index]] = [
        lambda: xref.Index(scratch / "tags.xref").at(tag),
        lambda: xref.Index(index),
    ]
    indexes = [open_index() for open_index in openers]
    times = [[seconds(partial(each.definition, place)) for each in indexes] for place in places]
    first, second = zip(*times, strict=True)
    timed_row(f"Jump at {tag}, median", statistics.median(first), "that tag alone", statistics.median(second))
    timed_row("The same, 95th percentile", percentile(first, 95), "that tag alone", percentile(second, 95))


def _places(checkout: Path, index: xref.Index) -> list[xref.Place]:
    """A seeded call in each of some files."""
    rng, places = random.Random(1), []
    paths = [
        path for path in index.find_files("", limit=None).paths if path.endswith((".cu", ".cuh", ".hpp"))
    ]
    for path in rng.sample(paths, min(_JUMPS, len(paths))):
        lines = (checkout / path).read_text(errors="replace").split("\n")
        calls = [(n, found) for n, line in enumerate(lines, 1) if (found := re.search(r"\w{4,}\(.*;$", line))]
        if calls:
            line, found = rng.choice(calls)
            places.append(xref.Place(path, line, found.start() + 1))
    return places


def measure_one_more(repository: Path, scratch: Path, tag: str) -> None:
    index, others = scratch / "tags.xref", [each for each in tags_of(repository) if each != tag]

    def update(tags: list[str]) -> float:
        patterns = (part for each in tags for part in ("--revisions", each))
        return seconds(partial(run, XREF, "index", repository, "--index", index, "--no-link", *patterns))

    update(others)
    idle, before = update(others), xref.Index(index).revisions()
    taken = update([*others, tag])
    if len(xref.Index(index).revisions().revisions) != len(before.revisions) + 1:
        raise SystemExit("the tag was not added")
    previous = tags_of(repository)[tags_of(repository).index(tag) - 1]
    changed = len(git(repository, "diff", "--name-only", "--no-renames", previous, tag).splitlines())
    row(f"Adding {tag}: {changed} files differ from {previous}", shown(taken))
    row("A run with nothing new", shown(idle))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--tag", help="Where to ask. Default: the newest.")
    parser.add_argument("--words", nargs="+", default=["const", "stream", "pairwise_distance", "*ontiguou*"])
    parser.add_argument("--only", nargs="+", default=["indexing", "questions", "one-more"])
    options = parser.parse_args()
    repository, scratch = options.repository.resolve(), options.scratch.resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    tag = options.tag or tags_of(repository)[-1]
    if "indexing" in options.only:
        measure_indexing(repository, scratch)
    if "questions" in options.only:
        measure_questions(repository, scratch, tag, options.words)
    if "one-more" in options.only:
        measure_one_more(repository, scratch, tag)


if __name__ == "__main__":
    main()
