"""Measure what it costs to bind every name in a tree's C, C++, CUDA and HIP files.

    python -m benchmarks.walk INDEX [--every N] [--within FOLDER]

Each file gets a new resolver. The time covers parsing its code, binding each name and each use that spells
none, and the lookups in the index. Reading the file's items comes on top, and is printed apart.
"""

import argparse
import gc
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import xref
from xref.languages.binding import Binding
from xref.languages.cfamily.keywords import C_KEYWORDS, KEYWORDS
from xref.languages.cfamily.meaning.resolver import CFamilyResolver
from xref.languages.cfamily.trees.units import units_of
from xref.languages.source import NAME, Source
from xref.model.languages import family_of

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # As in the indexer's workers.
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:include.*|\w*)")


def names_in(source: Source) -> list[tuple[int, int]]:
    """The bounds of each name in a file's code, but for keywords and the declarations of locals."""
    code = _DIRECTIVE.sub(lambda line: b" " * len(line[0]), source.masked)
    keywords = {word.encode() for word in (C_KEYWORDS if source.language == "c" else KEYWORDS)}
    declared = {offset for offset, _ in source.facts.local_marks}
    return [
        name.span()
        for name in NAME.finditer(code)
        if name[0] not in keywords and name.start() not in declared
    ]


def walk(
    resolver: CFamilyResolver, source: Source, names: list[tuple[int, int]]
) -> Iterator[tuple[int, Binding]]:
    for start, end in names:
        resolver.is_called(source, start)
        yield start, resolver.bind(source, start, end)
    for unit in units_of(source).covering(0, len(source.text)):
        yield from resolver.implied(source, unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    parser.add_argument("--within", default="", help="take only the files whose path starts so")
    given = parser.parse_args()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    index = xref.Index(given.index)
    records = index._navigator().workspace.snapshot.each_file()
    paths = [
        one.path for one in records if family_of(one.language) == "c" and one.path.startswith(given.within)
    ]
    paths = paths[:: given.every]
    counts: Counter[bool] = Counter()
    reading = walking = 0.0
    for path in paths:
        start = time.process_time()
        navigator = index._navigator()
        source = navigator.workspace.source(path)
        names = names_in(source)
        read = time.process_time()
        counts.update(binding.certain for _, binding in walk(navigator.cfamily, source, names))
        reading, walking = reading + read - start, walking + time.process_time() - read
    uses = counts.total()
    print(f"{len(paths)} files, {uses} uses, {100 * counts[True] / uses:.1f} % of them decided")
    print(f"{1e6 * walking / uses:.0f} µs a name, and {1e6 * reading / uses:.0f} µs for the items")


if __name__ == "__main__":
    main()
