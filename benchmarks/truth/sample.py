"""Draw a seeded, stratified truth set from the output of clang_facts.py.

python -m benchmarks.truth.sample ROOT FACTS.json | gzip > TRUTH.jsonl.gz
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from benchmarks.accuracy import Case
from benchmarks.truth.facts import Definition, Facts, Position, Use

T = TypeVar("T")

_CATEGORIES = ("function", "method", "field", "type", "macro", "enumerator", "variable", "local")


def draw(
    chance: random.Random, rows: list[T], count: int, key: Callable[[T], Hashable], most_per_key: int = 2
) -> list[T]:
    """Up to `count` rows, in which no popular name dominates."""
    seen: Counter[Hashable] = Counter()
    kept = []
    for row in chance.sample(rows, len(rows)):
        seen[key(row)] += 1
        if seen[key(row)] <= most_per_key:
            kept.append(row)
    return kept[:count]


class Sampler:
    def __init__(self, root: Path, facts: Facts) -> None:
        self._root = root
        self._facts = facts
        self._random = random.Random(1)
        self._resolved = [
            (use, target)
            for use in facts["uses"]
            if (target := use["target"]) and target[:2] != use["at"][:2]
        ]
        self._types: dict[tuple[str, str], list[Definition]] = defaultdict(list)
        for definition in facts["definitions"]:
            if definition["category"] == "type":
                self._types[definition["at"][0], definition["name"]].append(definition)

    def cases(self) -> Iterator[Case]:
        definitions, uses = self._facts["definitions"], self._facts["uses"]
        for one in draw(self._random, definitions, 1500, lambda one: (one["at"][0], one["category"]), 8):
            yield Case("definition", *one["at"], one["name"], one["category"])
        defined = {(one["at"][:2], one["name"]) for one in definitions}
        plain = [use for use in uses if use["category"] in ("function", "method", "type")]
        plain = [use for use in plain if (use["at"][:2], use["name"]) not in defined]
        for use in draw(self._random, plain, 1000, lambda use: use["name"]):
            yield Case("not_definition", *use["at"], use["name"])
        enclosed = [use for use in uses if use["function"]]
        for use in draw(self._random, enclosed, 600, lambda use: (use["at"][0], use["function"]), 1):
            yield Case("scope", *use["at"], use["name"], function=use["function"] or "")
        yield from self._jumps()
        yield from draw(self._random, list(self._homonyms()), 150, lambda case: case.name)

    def _jumps(self) -> Iterator[Case]:
        units = set(self._facts["units"])
        for category in _CATEGORIES:
            for is_unit, count in ((True, 150), (False, 75)):
                rows = [row for row in self._resolved if row[0]["category"] == category]
                rows = [row for row in rows if (row[0]["at"][0] in units) == is_unit]
                for use, target in draw(self._random, rows, count, lambda row: row[1]):
                    lines = self._right_lines(use, target)
                    yield Case(
                        "jump", *use["at"], use["name"], category, target=target[0], target_lines=lines
                    )

    def _right_lines(self, use: Use, target: Position) -> list[int]:
        """Right too are the tag of `typedef struct x {...} x`, and a macro's alternatives in one file."""
        path, line, _ = target
        lines = {line}
        if use["category"] == "macro":
            defines = re.compile(rb"\s*#\s*define\s+%s\b" % use["name"].encode())
            text = (self._root / path).read_bytes().split(b"\n")
            lines.update(number for number, row in enumerate(text, 1) if defines.match(row))
        elif use["category"] == "type":
            tags = self._types[path, use["name"]]
            lines.update(tag["at"][1] for tag in tags if tag["at"][1] <= line <= tag["end_line"])
        return sorted(lines)

    def _homonyms(self) -> Iterator[Case]:
        """Where one file uses one name for several things."""
        by_name: dict[tuple[str, str], dict[tuple[Position, str], set[int]]] = defaultdict(dict)
        for use, target in self._resolved:
            meanings = by_name[use["at"][0], use["name"]]
            meanings.setdefault((target, use["category"]), set()).add(use["at"][1])
        for (within, name), meanings in by_name.items():
            everywhere = {line for lines in meanings.values() for line in lines}
            for (target, category), lines in meanings.items():
                others = everywhere - lines - ({target[1]} if target[0] == within else set())
                if others and category not in ("local", "macro"):
                    yield Case(
                        "references", *target, name, within=within, yes=sorted(lines), no=sorted(others)
                    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("facts", type=Path)
    given = parser.parse_args()
    for case in Sampler(given.root, msgspec.json.decode(given.facts.read_bytes(), type=Facts)).cases():
        print(msgspec.json.encode(case).decode())


if __name__ == "__main__":
    main()
