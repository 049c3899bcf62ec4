"""Holds histories and blame against git's own, on seeded files of a repository.

python -m benchmarks.history TREE INDEX [--files 150] [--seed 1]
"""

import argparse
import random
import re
import statistics
import subprocess
import time
from pathlib import Path

import xref


def git(tree: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=tree, check=True, capture_output=True).stdout


def blamed_by_git(tree: Path, path: str, *, ignore_revs: bool) -> list[str]:
    has_list = ignore_revs and (tree / ".git-blame-ignore-revs").exists()
    flags = ["--ignore-revs-file", ".git-blame-ignore-revs"] if has_list else []
    output = git(tree, "blame", "--porcelain", *flags, "HEAD", "--", path)
    return [found.decode() for found in re.findall(rb"(?m)^([0-9a-f]{40}) \d+ \d+", output)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("index")
    parser.add_argument("--files", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tree, index = options.tree, xref.Index(options.index)
    skipped = {problem.path for problem in index.status().skipped}
    tracked = [path for path in git(tree, "ls-files", "-z").decode().split("\0")[:-1] if path not in skipped]
    paths = random.Random(options.seed).sample(tracked, min(options.files, len(tracked)))
    whole = named = equal = paged = followed_count = extra_count = 0
    times = []
    for path in paths:
        started = time.perf_counter()
        history = [commit.revision for commit in index.history(path, limit=None).commits]
        times.append(time.perf_counter() - started)
        followed = git(tree, "log", "--follow", "--format=%H", "--", path).decode().split()
        blames = [blamed_by_git(tree, path, ignore_revs=ignores) for ignores in (True, False)]
        ours = [
            [
                run.revision
                for run in index.blame(path, ignore_revs=ignores).ranges
                for _ in range(run.first_line, run.last_line + 1)
            ]
            for ignores in (True, False)
        ]
        half = len(history) // 2 + 1
        pages = [index.history(path, limit=half, offset=offset).commits for offset in (0, half)]
        checks = (
            [revision for revision in history if revision in followed] == followed,
            set(history) >= {*blames[0], *blames[1]},
            ours == blames,
            [commit.revision for page in pages for commit in page] == history,
        )
        if not all(checks):
            print("differs:", path, checks)
        whole, named, equal, paged = map(sum, zip((whole, named, equal, paged), checks, strict=True))
        followed_count, extra_count = (
            followed_count + len(followed),
            extra_count + len(history) - len(followed),
        )
    print(f"{len(paths)} files, {followed_count} commits of git log --follow, and {extra_count} beside them")
    print(f"holds git log --follow, in its order: {whole}")
    print(f"holds every commit that blame names: {named}")
    print(f"blame equals git's, with and without the ignore list: {equal}")
    print(f"two pages join up to the whole: {paged}")
    print(f"a whole history: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")


if __name__ == "__main__":
    main()
