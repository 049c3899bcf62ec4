"""Draw a seeded truth set for benchmarks/deep.py from a whole project, with clang as the judge.

    python -m benchmarks.truth.deep_truth ROOT compile_commands.json | gzip > TRUTH.deep.jsonl.gz
    python -m benchmarks.truth.deep_truth ROOT UNIT ... -- FLAG ... | gzip > TRUTH.deep.jsonl.gz

Unlike sample.py it walks template instantiations, draws uses as often as they occur, and follows a symbol
through every unit. Units with errors are left out, and so are locals and macros.
It needs a C compiler and Debian's libclang-19-dev.
"""

import argparse
import functools
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from benchmarks.deep import Case
from benchmarks.truth.facts import Position
from benchmarks.truth.sample import draw

T = TypeVar("T")

_LLVM = "/usr/lib/llvm-19"
_CATEGORIES = {  # By CXIdxEntityKind, and clang_index.c's VIRTUAL.
    **dict.fromkeys((1, 13, 14, 15, 16, 25), "type"),
    **dict.fromkeys((3, 19), "variable"),
    **dict.fromkeys((20, 21), "method"),
    2: "function",
    4: "field",
    5: "enumerator",
    22: "constructor",
    100: "virtual",
}
_OPERATOR = re.compile(r"operator(\+\+|--|<<|>>|[-+*/%^&|<>=!]=|[-+*/%^&|<>])$")
_BRACKETS = {"operator()": "(", "operator[]": "["}
_USING = re.compile(rb"\busing\s[^;=]*::\s*$")
_UNNAMED = ("operator", "bracket")
_MOST_MEANINGS = 3


class Unit(msgspec.Struct):
    """An entry of compile_commands.json."""

    directory: str
    file: str
    arguments: list[str] = []
    command: str = ""


class Site(NamedTuple):
    """One token can be two uses: `Box` in `Box(1)` names a class and calls a constructor."""

    at: Position
    constructs: bool


class Use(msgspec.Struct):
    site: Site
    name: str = ""
    category: str = ""
    meanings: set[Position] = set()
    """The definitions in the tree that it comes to mean."""
    means_outside: bool = False
    is_plain: bool = False
    """clang binds it without instantiating a template."""


def index_units(root: Path, units: list[Unit], jobs: int | None) -> list[list[str]]:
    """The rows that clang_index.c prints for these units, each once."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        tool, source = Path(scratch, "clang_index"), Path(__file__).with_name("clang_index.c")
        flags = [f"-I{_LLVM}/include", f"-L{_LLVM}/lib", "-lclang"]
        subprocess.run(["cc", "-O2", source, *flags, "-o", tool], check=True)
        rows: set[str] = set()
        for found in pool.map(functools.partial(_index_unit, tool, root), units):
            rows |= found
    return [row.split("\t") for row in sorted(rows)]


def _index_unit(tool: Path, root: Path, unit: Unit) -> set[str]:
    _, *flags = unit.arguments or shlex.split(unit.command)
    done = subprocess.run(
        [tool, root, *flags, "-w"], cwd=root / unit.directory, capture_output=True, errors="replace"
    )
    print(unit.file, f"left out: {done.stderr.strip()[-160:]}" if done.returncode else "ok", file=sys.stderr)
    return set() if done.returncode else set(done.stdout.splitlines())


def _position(words: list[str]) -> Position:
    return words[0], int(words[1]), int(words[2])


class Reader:
    """Keeps the uses that the tree spells out, of things that it spells out or that lie outside it."""

    def __init__(self, root: Path, rows: list[list[str]]) -> None:
        self._lines: Callable[[str], list[bytes]] = functools.cache(
            lambda path: (root / path).read_bytes().split(b"\n")
        )
        self._declarations: set[Position] = set()
        self._definitions: dict[str, set[Position]] = defaultdict(set)
        self.uses: dict[Site, Use] = {}
        for _, usr, *at, is_definition in (row for row in rows if row[0] == "D"):
            self._declarations.add(_position(at))
            if is_definition == "1":
                self._definitions[usr].add(_position(at))
        for row in rows:
            if row[0] == "R" and int(row[5]) in _CATEGORIES:
                self._add(row)

    def _add(self, row: list[str]) -> None:
        at, (name, kind, is_inside, is_instantiated, usr, *there) = _position(row[1:]), row[4:]
        known = self._definitions[usr]
        target = _position(there) if there else next(iter(known)) if len(known) == 1 else None
        name, category = self._token(at, name, _CATEGORIES[int(kind)])
        site = Site(at, category == "constructor")
        if target and not self._spells(target, "operator" if category in _UNNAMED else name):
            return  # Implicit, or made by a macro.
        if not site.constructs and not self._is_written_use(at, name):
            return
        if site.constructs and _USING.search(self._before(at)):
            return  # `using Base::Base` inherits constructors, and calls none.
        if not target and (is_inside == "1" or site.constructs):
            return  # Declared in the tree, but no unit defines it.
        use = self.uses.setdefault(site, Use(site))
        use.name, use.category = name, category
        use.is_plain |= is_instantiated == "0"
        if target:
            use.meanings.add(target)
        else:
            use.means_outside = True

    def _token(self, at: Position, name: str, category: str) -> tuple[str, str]:
        if sign := _OPERATOR.match(name):
            return sign[1], "operator"
        if name in _BRACKETS and self._spells(at, _BRACKETS[name]):
            return _BRACKETS[name], "bracket"
        return name.split("<")[0], category

    def _is_written_use(self, at: Position, name: str) -> bool:
        """clang takes the name of a constructor or destructor for a use of its class."""
        return self._spells(at, name) and at not in self._declarations and not self._before(at).endswith(b"~")

    def _before(self, at: Position) -> bytes:
        path, line, column = at
        return self._lines(path)[line - 1][: column - 1]

    def _spells(self, at: Position, text: str) -> bool:
        path, line, column = at
        written = self._lines(path)[line - 1]
        after = written[column - 1 + len(text) :][:1]
        goes_on = text.isidentifier() and (after.isalnum() or after == b"_")
        return written.isascii() and written.startswith(text.encode(), column - 1) and not goes_on


class Sampler:
    def __init__(self, uses: dict[Site, Use], takes_all: bool = False) -> None:
        self._uses = uses
        self._takes_all = takes_all
        self._random = random.Random(1)
        self._uses_of: dict[Position, list[Use]] = defaultdict(list)
        self._named: dict[str, list[Use]] = defaultdict(list)
        for use in uses.values():
            self._named[use.name].append(use)
            for target in use.meanings:
                self._uses_of[target].append(use)

    def cases(self) -> Iterator[Case]:
        yield from self._jumps("plain", 1200)
        yield from self._jumps("dependent", 500)
        yield from self._jumps("operator", 150)
        yield from self._outside(200)
        # Virtual methods are not drawn: listing the calls of what they override is right too.
        yield from self._lists("references", ("function", "method", "field", "type"), 120)
        yield from self._lists("constructed", ("constructor",), 40)
        yield from self._jumps("bracket", 100)

    def _draw(self, rows: list[T], count: int, key: Callable[[T], Hashable], most_per_key: int) -> list[T]:
        return rows if self._takes_all else draw(self._random, rows, count, key, most_per_key)

    def _jumps(self, group: str, count: int) -> Iterator[Case]:
        members = [use for use in self._uses.values() if _group(use) == group]
        for use in self._draw(members, count, lambda use: min(use.meanings), 3):
            # In `Box(1)`, the class and the constructor are both right.
            constructor = self._uses.get(Site(use.site.at, constructs=True), use)
            targets = sorted(target[:2] for target in use.meanings | constructor.meanings)
            yield Case("jump", *use.site.at, use.name, group, use.category, targets)

    def _outside(self, count: int) -> Iterator[Case]:
        """Uses of things outside the tree, which has a namesake of each."""
        inside = {use.name for use in self._uses.values() if not use.means_outside}
        members = [use for use in self._uses.values() if use.is_plain and not use.meanings]
        members = [use for use in members if use.name in inside and use.category not in _UNNAMED]
        for use in self._draw(members, count, lambda use: use.name, 12):
            yield Case("outside", *use.site.at, use.name)

    def _lists(self, check: str, categories: tuple[str, ...], count: int) -> Iterator[Case]:
        """Symbols are drawn by their uses, so they come up as often as people would ask for them."""
        uses = [use for use in self._uses.values() if use.is_plain and not use.means_outside]
        drawn = sorted(min(use.meanings) for use in uses if use.category in categories)
        for target in dict.fromkeys(self._draw(drawn, count, lambda target: target, 1)):
            own = self._uses_of[target]
            name, constructs = own[0].name, check == "constructed"
            namesakes = (use for use in self._named[name] if use.site.constructs == constructs)
            yes = _lines_of(use for use in own if use.is_plain)
            no = _lines_of(use for use in namesakes if use.is_plain) - _lines_of(own) - {target[:2]}
            yield Case(check, *target, name, yes=sorted(yes), no=sorted(no))


def _group(use: Use) -> str | None:
    """The kind of jump that a use puts to the test, if any."""
    if use.site.constructs or use.means_outside or any(one[:2] == use.site.at[:2] for one in use.meanings):
        return None
    if use.category in _UNNAMED:
        return use.category if use.is_plain else None
    if use.is_plain:
        return "plain"
    return "dependent" if len(use.meanings) <= _MOST_MEANINGS else None


def _lines_of(uses: Iterable[Use]) -> set[tuple[str, int]]:
    return {use.site.at[:2] for use in uses}


def _units(names: list[str], flags: list[str]) -> Iterator[Unit]:
    for name in names:
        if name.endswith(".json"):
            yield from msgspec.json.decode(Path(name).read_bytes(), type=list[Unit])
        else:
            yield Unit(".", name, ["clang", *flags, name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("units", nargs="+", help="a compile_commands.json, or paths from the root")
    parser.add_argument("--all", action="store_true", help="keep every use, not a sample")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth unit")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    given, flags = parser.parse_args(sys.argv[1:end]), sys.argv[end + 1 :]
    root = given.root.resolve()
    rows = index_units(root, list(_units(given.units, flags))[:: given.every], given.jobs)
    if not rows:
        sys.exit("no unit compiled")
    for case in Sampler(Reader(root, rows).uses, given.all).cases():
        print(msgspec.json.encode(case).decode())


if __name__ == "__main__":
    main()
