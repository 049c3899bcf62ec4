"""How closely a file holds the query as it was typed: its terms as a phrase, or a wildcard as plain text."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from xref.query import finders, tree
from xref.query.clauses import Hits
from xref.query.keys import needed_text, select_across_chunks
from xref.query.plan import Match, Plan

APART, ON_ONE_LINE, AS_TYPED = range(3)

# How far a search reads ahead for closer files. Neither depends on the page, so that the order is stable.
_MOST_FILES = 2000
_MOST_BYTES = 32 * 2**20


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
        """The grade of each matching line that is better than APART."""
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

    def hopeful(self, keys: set[int]) -> set[int]:
        """The files that may be graded better than APART."""
        if self._terms > 1:
            return keys
        if not self._finder:
            return set()
        return select_across_chunks(self._plan.snapshot, needed_text(self._typed), keys)

    def closest_first(self, ranked: Iterator[int], hopeful: set[int], batch: int) -> Iterator[Match]:
        """The matches in ranked order, but that closer files among the first hopeful ones move up."""
        order = list(ranked)
        best = AS_TYPED if self._finder else ON_ONE_LINE
        done: set[int] = set()
        second_best: list[int] = []
        bytes_read = 0
        for key, match in self._plan.read(islice(filter(hopeful.__contains__, order), _MOST_FILES), batch):
            grade = max(self.grades(match).values(), default=APART) if match else APART
            if match is None or grade > APART:
                done.add(key)
            if match and grade == best:
                yield match
            elif grade > APART:
                second_best.append(key)
            bytes_read += len(match.file.text) if match else 0
            if bytes_read > _MOST_BYTES:
                break
        rest = [*second_best, *(key for key in order if key not in done)]
        yield from (match for _, match in self._plan.read(rest, batch) if match)


def _is_hit(line: int, hits: Hits) -> bool:
    return any(line in lines for lines in hits)
