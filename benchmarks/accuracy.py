"""Score xref against what clang knows about the same tree.

    python -m benchmarks.accuracy INDEX_OR_URL benchmarks/truth/redis.jsonl.gz [--misses] [--only CHECK ...]

It prints one figure a line. benchmarks/truth/README.md says where the truth sets come from.
"""

import argparse
import gzip
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple, TypeVar

import msgspec

import xref
from xref.model.facts import LOCAL_KINDS
from xref.model.symbols import Place

T = TypeVar("T")
AnyIndex = xref.Index | xref.RemoteIndex


class Case(msgspec.Struct, omit_defaults=True):
    """One line of a truth set: a name at a place, and what clang says about it."""

    check: str
    path: str
    line: int
    column: int
    name: str
    category: str = ""
    function: str = ""
    target: str = ""
    target_lines: list[int] = []
    within: str = ""
    yes: list[int] = []
    """The lines of the file `within` that use this very symbol."""
    no: list[int] = []
    """Those that use another of the same name."""

    @property
    def place(self) -> Place:
        return Place(self.path, self.line, self.column)


class Mark(NamedTuple):
    figure: str
    score: float
    answer: object = None
    """What to print for a miss. None where another mark prints it."""


class Judge:
    def __init__(self, index: AnyIndex) -> None:
        self._index = index
        self._defined: dict[str, set[tuple[int, str]]] = {}
        self.checks: dict[str, Callable[[Case], Iterator[Mark]]] = {
            "definition": self._definition,
            "not_definition": self._not_definition,
            "scope": self._scope,
            "jump": self._jump,
            "references": self._references,
        }

    def _is_defined(self, case: Case) -> bool:
        if case.path not in self._defined:
            self._defined[case.path] = {
                (symbol.line, symbol.name)
                for symbol in self._index.outline(case.path).symbols
                if symbol.role == "definition" and symbol.kind not in LOCAL_KINDS
            }
        return (case.line, case.name) in self._defined[case.path]

    def _definition(self, case: Case) -> Iterator[Mark]:
        yield Mark("definitions found", self._is_defined(case), "not in the outline")

    def _not_definition(self, case: Case) -> Iterator[Mark]:
        yield Mark("uses not taken for definitions", not self._is_defined(case), "in the outline")

    def _scope(self, case: Case) -> Iterator[Mark]:
        found = self._index.search(f'"{case.name}"', within=case.path, lines=None, limit=None)
        hits = [hit for file in found.files for hit in file.hits if hit.line == case.line]
        name = hits[0].scope.name if hits and hits[0].scope else ""
        yield Mark("enclosing function", name == case.function, name)

    def _jump(self, case: Case) -> Iterator[Mark]:
        found = self._index.definition(case.place, limit=3).definitions
        right = [one.path == case.target and one.line in case.target_lines for one in found]
        answers = [f"{one.path}:{one.line} {one.confidence}" for one in found]
        yield Mark(f"jump first: {case.category}", any(right[:1]), answers)
        if case.category != "local":
            yield Mark("jump first, locals aside", any(right[:1]))
            yield Mark("jump in first three, locals aside", any(right))
        if found and found[0].confidence == "resolved":
            yield Mark("jumps marked resolved that are right", right[0])

    def _references(self, case: Case) -> Iterator[Mark]:
        found = self._index.references(case.place, within=case.within, limit=None).references
        listed = {one.line for one in found}
        resolved = {one.line for one in found if one.confidence == "resolved"}
        yes, no = set(case.yes), set(case.no)
        yield Mark("references listed", len(listed & yes) / len(yes), {"missing": sorted(yes - listed)})
        f1 = 2 * len(resolved & yes) / (len(yes) + len(resolved & (yes | no)))
        answer = {"undecided": sorted(yes - resolved), "wrong": sorted(resolved & no)}
        yield Mark("homonyms told apart (F1)", f1, answer)


def read_truth(path: Path, kind: type[T]) -> list[T]:
    data = path.read_bytes()
    return msgspec.json.Decoder(kind).decode_lines(gzip.decompress(data) if path.suffix == ".gz" else data)


def read_cases(path: Path) -> list[Case]:
    return read_truth(path, Case)


def open_index(location: str) -> AnyIndex:
    is_url = location.startswith(("http://", "https://"))
    return xref.RemoteIndex(location) if is_url else xref.Index(location)


def print_miss(mark: Mark, case: msgspec.Struct) -> None:
    if mark.score < 1 and mark.answer is not None:
        print(mark.figure, msgspec.json.encode(case).decode(), mark.answer, sep="\t", file=sys.stderr)


def scoring_parser(description: str | None, checks: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", help="an index's folder, or the URL of a running server")
    parser.add_argument("truth", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each wrong answer on standard error")
    parser.add_argument("--only", nargs="+", choices=checks, default=())
    return parser


def score(judge: Judge, cases: list[Case], only: Collection[str], misses: bool) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: case.within or case.path):
        for mark in judge.checks[case.check](case) if not only or case.check in only else ():
            scores[mark.figure].append(float(mark.score))
            if misses:
                print_miss(mark, case)
    return scores


def main(arguments: list[str] | None = None) -> None:
    checks = ("definition", "not_definition", "scope", "jump", "references")
    given = scoring_parser(__doc__, checks).parse_args(arguments)
    judge, cases = Judge(open_index(given.index)), read_cases(given.truth)
    for figure, scores in sorted(score(judge, cases, given.only, given.misses).items()):
        print(f"{figure:38}{100 * mean(scores):6.1f} %  of {len(scores)}")


if __name__ == "__main__":
    main()
