"""How closely a file holds the query as it was typed: its terms as a phrase, or a wildcard as plain text."""

from collections import Counter
from collections.abc import Iterator

from xref.model import querytree as tree
from xref.query import finders
from xref.query.clauses import Hits
from xref.query.keys import EVERYTHING, needed_text
from xref.query.plan import Match, Plan
from xref.query.ranking import Ranking
from xref.store.filesets import select

ON_ONE_LINE, AS_TYPED = 1, 2

# How far a search reads ahead for closer files. Neither depends on the page, so that the order is stable.
_BYTES_READ_FILTERED = 32 * 2**20
_BYTES_READ_UNFILTERED = 4 * 2**20
_BYTES_A_FILE = 4096  # What opening a file costs, besides its text.


class Closeness:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        parts = [part for part in tree.conjuncts(plan.node) if isinstance(part, tree.Term)]
        typed = [
            part.text if isinstance(part, tree.Text) else part.pattern
            for part in parts
            if isinstance(part, tree.Text | tree.Wildcard)
        ]
        self._terms = len(set(parts))
        reads_otherwise = len(parts) > 1 or any(isinstance(part, tree.Wildcard) for part in parts)
        self._typed = " ".join(typed) if reads_otherwise and len(typed) == len(parts) else ""
        self._finder = finders.text_finder(self._typed, plan.case_sensitive) if self._typed else None

    def grades(self, match: Match) -> dict[int, int]:
        """The grade of each matching line that has one."""
        grades: dict[int, int] = {}
        if self._terms > 1:
            counts = Counter(line for lines in match.hits for line in lines)
            grades = {line: ON_ONE_LINE for line, count in counts.items() if count >= self._terms}
        if self._finder:
            text = match.file.text
            line_end = -1
            for start, _ in self._finder.spans(match.file):
                if start > line_end and _is_hit(line := text.rfind(b"\n", 0, start) + 1, match.hits):
                    grades[line] = AS_TYPED
                line_end = line_end if start <= line_end else match.file.line_end(start)
        return grades

    @property
    def matters(self) -> bool:
        return self._terms > 1 or self._finder is not None

    def closest_first(self, ranking: Ranking, batch: int) -> Iterator[Match]:
        """The matches in ranked order, but that the closer ones among the first files move up."""
        done: set[int] = set()
        files = self._plan.root.candidates.possible
        for key, match in self._plan.read(self._as_typed(ranking, batch), batch):
            if match is None or AS_TYPED in self.grades(match).values():
                done.add(key)
                yield from [match] if match else []
        if self._terms > 1:
            yield from self._on_one_line((key for key in ranking.of(files) if key not in done), done, batch)
        rest = (key for key in ranking.of(files) if key not in done)
        yield from (match for _, match in self._plan.read(rest, batch) if match)

    def _as_typed(self, ranking: Ranking, batch: int) -> Iterator[int]:
        """Looking for one phrase in the chunks that hold all of it is far cheaper than finding every hit."""
        if self._finder is None:
            return
        plan, text = self._plan, needed_text(self._typed)
        hopeful = select(plan.snapshot, text, plan.root.candidates.possible)
        left = _BYTES_READ_UNFILTERED if text == EVERYTHING else _BYTES_READ_FILTERED
        for file in plan.load(ranking.of(hopeful), lambda _: text, batch):
            if next(self._finder.spans(file), None):
                yield file.record.key
            if (left := left - len(file.text) - _BYTES_A_FILE) < 0 or plan.look_ahead.spent():
                return

    def _on_one_line(self, ranked: Iterator[int], done: set[int], batch: int) -> Iterator[Match]:
        left = _BYTES_READ_UNFILTERED
        for key, match in self._plan.read(ranked, batch):
            if match is None or self.grades(match):
                done.add(key)
                yield from [match] if match else []
            left -= (len(match.file.text) if match else 0) + _BYTES_A_FILE
            if left < 0 or self._plan.look_ahead.spent():
                return


def _is_hit(line: int, hits: Hits) -> bool:
    return any(line in lines for lines in hits)
