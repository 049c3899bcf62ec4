"""Score xref on what accuracy.py leaves out: templates, operators, constructors, whole lists, certainty.

    python -m benchmarks.deep INDEX_OR_URL benchmarks/truth/cutlass.deep.jsonl.gz
        [--misses] [--only CHECK ...] [--every N]

It prints one figure a line. benchmarks/truth/README.md says what each means.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from statistics import mean, median
from typing import NamedTuple, TypeVar

import msgspec

import xref
from benchmarks.accuracy import AnyIndex, Mark, open_index, print_miss, read_truth, scoring_parser

T = TypeVar("T")
Line = tuple[str, int]
"""Path and line."""

_LINES_SHOWN = 5


class Case(msgspec.Struct, omit_defaults=True):
    """One line of a deep truth set: a token at a place, and what clang says about it."""

    check: str
    path: str
    line: int
    column: int
    name: str
    group: str = ""
    category: str = ""
    targets: list[Line] = []
    """Where a jump may lead. A dependent name has a target for each thing that it comes to mean."""
    yes: list[Line] = []
    """The lines of the tree that use this very symbol."""
    no: list[Line] = []
    """Those that use only others of the same name."""

    @property
    def place(self) -> xref.Place:
        return xref.Place(self.path, self.line, self.column)


class Figure(NamedTuple):
    value: float
    cases: int


class Judge:
    def __init__(self, index: AnyIndex) -> None:
        self._index = index
        self.seconds: list[float] = []
        """How long each whole list took."""
        self.checks: dict[str, Callable[[Case], Iterator[Mark]]] = {
            "jump": self._jump,
            "outside": self._jump,
            "references": self._references,
            "constructed": self._constructed,
        }

    def _jump(self, case: Case) -> Iterator[Mark]:
        found = _answer(lambda: self._index.definition(case.place, limit=3).definitions)
        answers = [f"{one.path}:{one.line} {one.confidence}" for one in found]
        is_sure = bool(found) and found[0].confidence == "resolved"
        is_right = bool(found) and (found[0].path, found[0].line) in case.targets
        if case.check == "jump":
            yield Mark(f"jump first: {case.group}", is_right, answers)
        else:
            yield Mark("outside names not claimed", not is_sure, answers)
        if is_sure:
            yield Mark("right when marked resolved", is_right)

    def _references(self, case: Case) -> Iterator[Mark]:
        return self._list(
            "references", case, lambda: self._index.references(case.place, limit=None).references
        )

    def _constructed(self, case: Case) -> Iterator[Mark]:
        return self._list(
            "constructor calls", case, lambda: self._index.callers(case.place, limit=None).calls
        )

    def _list(
        self, what: str, case: Case, ask: Callable[[], Sequence[xref.Reference | xref.Call]]
    ) -> Iterator[Mark]:
        start = time.perf_counter()
        found = _answer(ask)
        self.seconds.append(time.perf_counter() - start)
        listed = {(one.path, one.line) for one in found}
        resolved = {(one.path, one.line) for one in found if one.confidence == "resolved"}
        yes, no = set(case.yes), set(case.no)
        yield Mark(f"{what} listed", len(listed & yes) / len(yes), _some(yes - listed))
        yield Mark(f"{what} marked resolved", len(resolved & yes) / len(yes), _some(yes & listed - resolved))
        if judged := listed & (yes | no):
            yield Mark(f"{what} free of namesakes", len(listed & yes) / len(judged), _some(listed & no))
        yield Mark(f"{what} exactly right", yes <= resolved and not listed & no)


def _answer(ask: Callable[[], Sequence[T]]) -> Sequence[T]:
    """A refusal, as of a file that was not indexed, is an empty answer. An index out of reach is an error."""
    try:
        return ask()
    except (xref.BadInput, xref.NotFound, xref.TooLarge):
        return ()


def _some(lines: set[Line]) -> list[str] | None:
    return [f"{path}:{line}" for path, line in sorted(lines)[:_LINES_SHOWN]] or None


def score(
    judge: Judge, cases: Iterable[Case], only: Collection[str] = (), misses: bool = False
) -> dict[str, Figure]:
    """Each figure in per cent, by its name."""
    scores: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        for mark in judge.checks[case.check](case) if not only or case.check in only else ():
            scores[mark.figure].append(float(mark.score))
            if misses:
                print_miss(mark, msgspec.structs.replace(case, yes=[], no=[]))
    return {name: Figure(100 * mean(marks), len(marks)) for name, marks in sorted(scores.items())}


def _times(seconds: list[float]) -> dict[str, Figure]:
    if not seconds:
        return {}
    slow = sorted(seconds)[int(0.95 * (len(seconds) - 1))]
    return {
        "ms for a whole list, median": Figure(1000 * median(seconds), len(seconds)),
        "ms for a whole list, 95th": Figure(1000 * slow, len(seconds)),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = scoring_parser(__doc__, ("jump", "outside", "references", "constructed"))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth case")
    given = parser.parse_args(arguments)
    if given.every < 1:
        parser.error("--every must be 1 or more")
    judge, cases = Judge(open_index(given.index)), read_truth(given.truth, Case)
    figures = score(judge, cases[:: given.every], given.only, given.misses)
    for name, figure in (figures | _times(judge.seconds)).items():
        print(f"{name:40}{figure.value:8.1f}  of {figure.cases}")


if __name__ == "__main__":
    main()
