"""How often the first definition of a name is the one that clang's answers use most.

    python -m benchmarks.most_used INDEX benchmarks/truth/TREE.jsonl.gz [--misses]

It takes the names that have several definitions, and that the truth set's jumps use at least twice with one
target ahead. Those jumps are a sample of the translation units that clang could read, not of the whole tree.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from pathlib import Path

import xref

Target = tuple[str, tuple[int, ...]]


def uses_by_name(truth: Path) -> dict[str, Counter[Target]]:
    uses: dict[str, Counter[Target]] = defaultdict(Counter)
    for row in map(json.loads, gzip.decompress(truth.read_bytes()).splitlines()):
        if row["check"] == "jump" and row["category"] not in ("local", "argument", "template_parameter"):
            uses[row["name"]][row["target"], tuple(row["target_lines"])] += 1
    return uses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index")
    parser.add_argument("truth", type=Path)
    parser.add_argument("--least", type=int, default=2, help="uses that the leading target needs")
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    index, names, right = xref.Index(given.index), 0, 0
    for name, uses in sorted(uses_by_name(given.truth).items()):
        ((path, lines), most), *others = uses.most_common(2)
        found = [one for one in index.definition(name).definitions if one.role == "definition"]
        if most < given.least or (others and others[0][1] == most) or len(found) < 2:
            continue
        is_right = found[0].path == path and found[0].line in lines
        names, right = names + 1, right + is_right
        if given.misses and not is_right:
            meant = next((one.uses for one in found if one.path == path and one.line in lines), None)
            first = f"{found[0].path}:{found[0].line} ({found[0].uses} uses)"
            print(f"{name}: {first} is first, and not {path}:{lines[0]} ({meant} uses; {most} in the set)")
    print(f"the most used definition is first for {right} of {names} names: {right / names:.1%}")


if __name__ == "__main__":
    main()
