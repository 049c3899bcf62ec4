"""Whether every suggestion of the search box finds something, and how long the box waits for them.

    python -m benchmarks.suggestions --index DIR [--seed 1] [--count 200]

The prefixes are cut from the tree's own names and paths: bare, qualified, after a filter, or beside another
term. Each suggestion is then searched as the page would. One that only starts a term, such as `path:`, is
not. It exits 1 if any finds nothing.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import islice

import xref

_FILTERS = ("def:", "ref:", "call:", "write:", "scope:")


def prefixes(index: xref.Index, chance: random.Random) -> Iterator[tuple[str, int]]:
    """What has been typed, and where the cursor stands."""
    paths = index.find_files("", limit=None).paths
    while True:
        path = chance.choice(paths)
        symbols = [each for each in index.outline(path).symbols if each.name.isidentifier()]
        if not symbols:
            continue
        symbol, other = chance.choice(symbols), chance.choice(symbols)
        start = symbol.name[: chance.randint(2, 6)]
        qualifier = f"{symbol.container}::" if symbol.container and " " not in symbol.container else ""
        typed, rest = chance.choice(
            [
                (start, ""),
                (start, ""),
                (qualifier + start, ""),
                (qualifier + start[:1], ""),
                (chance.choice(_FILTERS) + start, ""),
                (f"{other.name} {start}", ""),
                (start, f" {other.name}"),
                (f"path:{path[: chance.randint(2, len(path))]}", ""),
            ]
        )
        yield typed + rest, len(typed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--index", required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200)
    args = parser.parse_args()
    index = xref.Index(args.index)
    milliseconds, tried, empty, unanswered = [], 0, 0, 0
    for typed, cursor in islice(prefixes(index, random.Random(args.seed)), args.count):
        started = time.process_time()
        suggestions = [
            each for each in index.suggest(typed, cursor=cursor).suggestions if not each.needs_more
        ]
        milliseconds.append(1000 * (time.process_time() - started))
        tried += len(suggestions)
        if not suggestions:
            unanswered += 1
            print(f"{typed}: no suggestion")
        for suggestion in suggestions:
            if not index.search(suggestion.query, limit=1, lines=1).files:
                empty += 1
                print(f"{typed}: {suggestion.query} finds nothing")
    print(f"{tried - empty} of {tried} suggestions for {args.count} prefixes find something")
    print(f"{unanswered} prefixes had none")
    slow = statistics.quantiles(milliseconds, n=20)[-1]
    print(
        f"CPU time to suggest: median {statistics.median(milliseconds):.0f} ms, 95th percentile {slow:.0f} ms"
    )
    return 1 if empty or not tried else 0


if __name__ == "__main__":
    sys.exit(main())
