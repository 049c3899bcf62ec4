"""How many kernel launches xref finds in PyTorch, and how many of hipify's files it pairs with their source.

    python -m benchmarks.gpu PYTORCH [--index DIR] [--only launches|twins] [--misses]

Launches are compared with a count by this file's own tokenizer, which shares no code with xref. Twins are
compared with what the tree's tools/amd_build/build_amd.py says it wrote; it runs on a scratch copy.
The exit status is 1 if a target is missed.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import xref
from benchmarks.harness import XREF, run

LAUNCH_TARGET = 98.0
TWIN_TARGET = 99.0
SOURCE_SUFFIXES = {".cu", ".cuh", ".hip", ".h", ".hpp", ".c", ".cc", ".cpp", ".inl"}

TOKEN = re.compile(
    r"""//(?:\\\n|[^\n])* | /\*.*?\*/
    | R"(?P<fence>[^\s()]*)\(.*?\)(?P=fence)" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | (?P<code> \w+(?:\s*\#\#\s*\w+)* | <<< | << | -> | [^\s\\] )""",
    re.VERBOSE | re.DOTALL,
)
HIPIFY_REPORT = re.compile(r"^(/.+) -> (/.+) \[.*\]$", re.MULTILINE)


@dataclass(frozen=True)
class Figure:
    title: str
    total: int
    misses: list[str]
    target: float

    @property
    def percent(self) -> float:
        return 100 * (self.total - len(self.misses)) / self.total if self.total else 0.0


def lexical_launches(source: str) -> Iterator[tuple[str, int]]:
    """For each `<<<` in code, the last name before it outside angle brackets, and that name's line."""
    tokens = [token for token in TOKEN.finditer(source) if token["code"]]
    for at, token in enumerate(tokens):
        if token[0] != "<<<" or tokens[at - 1][0] == "operator":
            continue
        angles = rounds = 0
        for before in reversed(tokens[:at]):
            if angles:
                rounds += (before[0] == ")") - (before[0] == "(")
            if not rounds:
                angles += (before[0] == ">") - (before[0] == "<")
            if not angles and re.match(r"\w", before[0]):
                yield "".join(before[0].split()), source.count("\n", 0, before.start()) + 1
                break


def measure_launches(root: Path, index: xref.Index) -> Figure:
    expected: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for path in sorted(root.rglob("*")):
        if path.suffix in SOURCE_SUFFIXES and path.is_file() and not path.is_symlink():
            source = path.read_text(errors="replace")
            for name, line in lexical_launches(source) if "<<<" in source else ():
                expected[name].append((path.relative_to(root).as_posix(), line))
    misses = []
    for name, places in expected.items():
        try:
            found = {(launch.path, launch.line) for launch in index.launches(name, limit=None).launches}
        except xref.BadInput:
            found = set()
        misses += [f"{path}:{line}: {name}" for path, line in places if (path, line) not in found]
    return Figure("<<< launches found by name", sum(map(len, expected.values())), misses, LAUNCH_TARGET)


def hipify(root: Path, copy: Path) -> set[tuple[str, str]]:
    """Hipifies a copy of the tree. Gives each source and the file written for it under a new name."""
    shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", ".xref"))
    script = copy / "tools/amd_build/build_amd.py"
    report = subprocess.run([sys.executable, script], cwd=copy, capture_output=True, text=True, check=True)
    pairs = {
        (Path(source).relative_to(copy).as_posix(), Path(twin).relative_to(copy).as_posix())
        for source, twin in HIPIFY_REPORT.findall(report.stdout)
    }
    return {(source, twin) for source, twin in pairs if source != twin and (copy / twin).is_file()}


def measure_twins(root: Path, scratch: Path) -> Figure:
    pairs = hipify(root, scratch / "tree")
    index = build_index(scratch / "tree", scratch / "hipified")

    def is_paired(path: str, other: str) -> bool:
        try:
            return any(twin.path == other and twin.exists for twin in index.twin(path).twins)
        except xref.NotFound:
            return False

    misses = [f"{a} <-> {b}" for a, b in sorted(pairs) if not (is_paired(a, b) and is_paired(b, a))]
    return Figure("hipified files paired both ways", len(pairs), misses, TWIN_TARGET)


def build_index(root: Path, location: Path) -> xref.Index:
    run(XREF, "index", root, "--index", location, "--no-link")
    return xref.Index(location)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path, help="a PyTorch source tree; it is only read")
    parser.add_argument("--index", type=Path, help="an index of that tree, to save building one")
    parser.add_argument("--only", choices=("launches", "twins"))
    parser.add_argument("--misses", action="store_true", help="list what was not found")
    options = parser.parse_args()

    figures = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if options.only != "twins":
            index = (
                xref.Index(options.index) if options.index else build_index(options.root, scratch / "index")
            )
            figures.append(measure_launches(options.root, index))
        if options.only != "launches":
            figures.append(measure_twins(options.root, scratch))
    for figure in figures:
        found = f"{figure.total - len(figure.misses)} of {figure.total}"
        print(f"{figure.title:34}{figure.percent:6.1f} %  {found:>12}  (target {figure.target:g} %)")
        for miss in figure.misses if options.misses else ():
            print(f"  missed {miss}")
    return int(any(figure.percent < figure.target for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
