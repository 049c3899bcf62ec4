"""Measure what it costs to bind every name in the function bodies of a tree's C++, CUDA and HIP files.

    python -m benchmarks.walk INDEX [--every N]

The time covers parsing each body, binding its names and operators, and the lookups in the index. Reading a
file's items comes on top, and is printed apart.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import xref
from xref.languages.cfamily.trees.units import units_of
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS
from xref.navigate.navigator import Navigator


def walk(navigator: Navigator, source: Source) -> Counter[str]:
    counts: Counter[str] = Counter()
    for decl in source.facts.decls:
        if decl.kind in FUNCTION_KINDS and decl.role == "definition":
            for binding in navigator.cfamily.uses(source, units_of(source).at(decl.offset)).values():
                counts["resolved" if binding.certain else "possible"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    given = parser.parse_args()
    navigator = xref.Index(given.index)._navigator()
    records = navigator.workspace.snapshot.catalogue().values()
    paths = [record.path for record in records if record.language in ("cpp", "cuda", "hip")][:: given.every]
    counts: Counter[str] = Counter()
    reading = walking = 0.0
    for path in paths:
        start = time.process_time()
        source = navigator.workspace.source(path)
        read = time.process_time()
        counts += walk(navigator, source)
        reading, walking = reading + read - start, walking + time.process_time() - read
    names = counts.total()
    print(f"{len(paths)} files, {names} uses, {100 * counts['resolved'] / names:.1f} % of them decided")
    print(f"{1e6 * walking / names:.0f} µs a name, and {1e6 * reading / names:.0f} µs for the items")


if __name__ == "__main__":
    main()
