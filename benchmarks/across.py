"""What a search of all revisions costs, against one search of each; and what timelines cost.

    python -m benchmarks.across INDEX [QUERY ...]

Times are CPU times in this process, the least of several runs.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import xref
from xref.model.facts import FUNCTION_KINDS

_QUERIES = ("select_k", "include", "def:resources", "handle stream", "/cublas\\w+Batched/")
_RUNS, _TIMELINES = 3, 50


def milliseconds(ask: Callable[[], object], runs: int = _RUNS) -> float:
    times = []
    for _ in range(runs):
        started = time.process_time()
        ask()
        times.append(time.process_time() - started)
    return 1000 * min(times)


def search_each(index: xref.Index, names: list[str], query: str) -> None:
    for name in names:
        index.at(name).search(query, exact_total=True)


def function_names(index: xref.Index) -> list[str]:
    paths = [file.path for file in index.search("kind:function", limit=_TIMELINES, lines=0).files]
    symbols = (symbol for path in paths for symbol in index.outline(path).symbols)
    return sorted({symbol.qualified_name for symbol in symbols if symbol.kind in FUNCTION_KINDS})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("queries", nargs="*", default=_QUERIES)
    arguments = parser.parse_args()
    index = xref.Index(arguments.index)
    names = [revision.name for revision in index.revisions().revisions]
    print(f"| First page, {len(names)} revisions | Distinct files | `rev:*` | Each revision in turn |")
    print("|---|---|---|---|")
    for query in arguments.queries:
        search_all = partial(index.search, f"{query} rev:*", seconds=60)
        at_once, in_turn = milliseconds(search_all), milliseconds(partial(search_each, index, names, query))
        print(f"| `{query}` | {search_all().total_files:,} | {at_once:.0f} ms | {in_turn:.0f} ms |")
    functions = function_names(index.at(names[-1]))
    sample = random.Random(1).sample(functions, min(_TIMELINES, len(functions)))
    times = [milliseconds(partial(index.timeline, name), runs=1) for name in sample]
    print(f"{len(times)} timelines: median {statistics.median(times):.0f} ms, most {max(times):.0f} ms")


if __name__ == "__main__":
    main()
