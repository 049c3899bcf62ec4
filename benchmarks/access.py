"""What access rules cost a first page of results, among many small projects.

    python -m benchmarks.access TREE SCRATCH [--projects 200] [--no-link]

The tree's C and C++ files are dealt out among the projects, and every second project is closed to a group of
its own. Times are the server's CPU for the page `/search`, as a ratio to a user who is in all the groups.
"""

import argparse
import random
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from indexer import update_index
from web.app import create_app
from xref import Index

_FILES_PER_PROJECT = 10
_LARGEST_FILE = 30_000
_QUERIES = ("size", "return", "def:main", "*buffer*", '"const char"', r"/if \(\w+ == 0/", "path:test assert")
_ROUNDS = 15
_TOKEN = "a-benchmark-token"


def make_site(tree: Path, scratch: Path, projects: int) -> list[str]:
    """Gives the groups."""
    sources = (file for file in sorted(tree.rglob("*")) if file.suffix in (".c", ".cc", ".cpp", ".h"))
    files = [file for file in sources if file.is_file() and file.stat().st_size <= _LARGEST_FILE]
    for number, file in enumerate(files[: projects * _FILES_PER_PROJECT]):
        copy = scratch / f"site/p{number // _FILES_PER_PROJECT:03}" / file.relative_to(tree)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists():
            shutil.copy(file, copy)
    closed = sorted(folder.name for folder in (scratch / "site").iterdir())[1::2]
    rules = (f'projects.{name}.readers = ["group:{name}"]\n' for name in closed)
    (scratch / "site.toml").write_text("".join(rules))
    return closed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--projects", type=int, default=200)
    parser.add_argument("--no-link", action="store_true")
    given = parser.parse_args()
    groups, location = make_site(given.tree, given.scratch, given.projects), given.scratch / "index"
    config = given.scratch / "site.toml"
    update_index(given.scratch / "site", location, config=config, projects=True, link=not given.no_link)
    client = create_app(Index(location), token=_TOKEN, trust_proxy=True).test_client()
    chance = random.Random(0)
    half = chance.sample(groups, len(groups) // 2)
    users: dict[str, Callable[[], list[str]]] = {
        "everything": lambda: groups,
        "all but one": lambda: groups[1:],
        "half": lambda: half,
        "only open": list,
        "first request": lambda: chance.sample(groups, len(groups) // 2),
    }

    def page_seconds(query: str, member_of: list[str]) -> float:
        headers = {"Authorization": f"Bearer {_TOKEN}", "X-Forwarded-User": "someone"}
        headers["X-Forwarded-Groups"] = ",".join(member_of)
        started = time.process_time()
        reply = client.get("/search", query_string={"q": query}, headers=headers)
        if reply.status_code != 200:
            raise RuntimeError(f"{query} gave {reply.status_code}")
        return time.process_time() - started

    print(f"{'':22}" + "".join(f"{name:>15}" for name in users))
    sums = [0.0] * len(users)
    for query in _QUERIES:
        rounds = [[page_seconds(query, user()) for user in users.values()] for _ in range(_ROUNDS)]
        medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
        sums = [total + median for total, median in zip(sums, medians, strict=True)]
        _print_row(query, medians)
    _print_row("together", sums)


def _print_row(title: str, seconds: list[float]) -> None:
    ratios = "".join(f"{each / seconds[0]:14.2f}x" for each in seconds[1:])
    print(f"{title:22}{seconds[0] * 1000:12.1f} ms{ratios}")


if __name__ == "__main__":
    main()
