"""The executable form of a query, and its operators.

A search goes through a clause in three steps. `narrow` asks the index which files can match. For each batch
of those, `chunks_wanted` says which text to load. Then `match` decides each file, and gives its hits.
The first two may select too much, but never too little.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from operator import and_

from xref.query.haystack import Haystack, Span
from xref.query.keys import NOTHING, Candidates, Domain, any_of, every_file, united
from xref.store.filesets import NO_FILES, FileSet, Listed
from xref.store.filters import Filter
from xref.store.snapshot import Snapshot

Lines = dict[int, list[Span]]
"""The matches of one term, by the position at which their line starts."""

Hits = list[Lines]
"""The lines of each term that matched. Empty where a file matches by filters alone."""

_MOST_SPANS_A_LINE = 64
_LINES_BETWEEN_CLOCK_READINGS = 4096

# The order in which an `And` narrows: what is cheap, or gains from a small domain, in its turn.
BY_TERM, BY_TRIGRAM, BY_RECORD, BY_EXCLUSION, BY_TEXT = range(5)


class Clause:
    cost = BY_TERM
    depends_on_domain = False
    """Whether a file matches depends on the others that are in question, as for `msg:`."""
    candidates: Candidates
    """Set by `narrow`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def narrow(self, domain: Domain) -> Candidates:
        self.candidates = (
            Candidates(NO_FILES, NO_FILES) if isinstance(domain, Listed) and not domain else self._ask(domain)
        )
        return self.candidates

    def _ask(self, domain: Domain) -> Candidates:
        raise NotImplementedError

    def chunks_wanted(self, keys: Collection[int]) -> Filter:
        """The chunks of these files that `match` must see. Asking about them all here spares it a
        question to the engine for each."""
        self.candidates.certain.among(keys)
        return NOTHING

    def match(self, file: Haystack) -> Hits | None:
        """None if the file does not match."""
        return [] if file.record.key in self.candidates.certain else None


class Compound(Clause):
    def __init__(self, snapshot: Snapshot, parts: Sequence[Clause]) -> None:
        super().__init__(snapshot)
        self.parts = parts
        self.cost = max((part.cost for part in parts), default=BY_TERM)
        self.depends_on_domain = any(part.depends_on_domain for part in parts)

    def chunks_wanted(self, keys: Collection[int]) -> Filter:
        if not self.candidates.possible.among(keys):
            return NOTHING
        return any_of([part.chunks_wanted(keys) for part in self.parts])


class AllClauses(Compound):
    def _ask(self, domain: Domain) -> Candidates:
        certain = []
        for part in sorted(self.parts, key=lambda part: part.cost):
            domain, sure = found = part.narrow(domain)
            if not found.is_exact:
                certain.append(sure)
        possible = every_file(self.snapshot, domain)
        return Candidates(possible, reduce(and_, certain, possible))

    def match(self, file: Haystack) -> Hits | None:
        if file.record.key not in self.candidates.possible:
            return None
        hits: Hits = []
        for part in self.parts:
            if (found := part.match(file)) is None:
                return None
            hits += found
        return hits


class AnyClause(Compound):
    def _ask(self, domain: Domain) -> Candidates:
        inner = _for_parts(self, domain)
        found = [part.narrow(inner) for part in self.parts]
        possible = certain = united(each.possible for each in found)
        if not all(each.is_exact for each in found):
            certain = united(each.certain for each in found)
        return Candidates(possible, certain) if inner is domain else _within(domain, possible, certain)

    def match(self, file: Haystack) -> Hits | None:
        if file.record.key not in self.candidates.possible:
            return None
        found = [hits for part in self.parts if (hits := part.match(file)) is not None]
        return [lines for hits in found for lines in hits] if found else None


class Without(Clause):
    cost = BY_EXCLUSION

    def __init__(self, snapshot: Snapshot, part: Clause) -> None:
        super().__init__(snapshot)
        self._part = part
        self.depends_on_domain = part.depends_on_domain

    def _ask(self, domain: Domain) -> Candidates:
        files, excluded = every_file(self.snapshot, domain), self._part.narrow(_for_parts(self._part, domain))
        possible = files - excluded.certain
        return Candidates(possible, possible if excluded.is_exact else files - excluded.possible)

    def chunks_wanted(self, keys: Collection[int]) -> Filter:
        possible, certain = self.candidates
        in_doubt = possible.among(keys) - certain.among(keys)
        return self._part.chunks_wanted(in_doubt) if in_doubt else NOTHING

    def match(self, file: Haystack) -> Hits | None:
        key, (possible, certain) = file.record.key, self.candidates
        return [] if key in certain or (key in possible and self._part.match(file) is None) else None


def _for_parts(clause: Clause, domain: Domain) -> Domain:
    """A large domain is applied once, afterwards; inside each part, nested groups would multiply it."""
    return domain if isinstance(domain, Listed) or clause.depends_on_domain else None


def _within(domain: Domain, possible: FileSet, certain: FileSet) -> Candidates:
    assert domain is not None
    narrowed = domain & possible
    return Candidates(narrowed, narrowed if certain is possible else domain & certain)


def by_line(file: Haystack, spans_from: Callable[[int], Iterator[Span]]) -> Lines:
    """Group matches by line. A line with very many gives up the rest, so that one huge line stays cheap."""
    text = file.text
    lines: Lines = {}
    position: int | None = 0
    while position is not None:
        spans, position, line_end = spans_from(position), None, -1
        for span in spans:
            start = span[0]
            if start > line_end:
                on_line = lines[text.rfind(b"\n", 0, start) + 1] = [span]
                if not file.wants_hits:
                    return lines
                if (line_end := text.find(b"\n", start)) < 0:
                    line_end = len(text)
                if len(lines) % _LINES_BETWEEN_CLOCK_READINGS == 0:
                    file.check_time()
            elif len(on_line) < _MOST_SPANS_A_LINE:
                on_line.append(span)
            else:
                position = line_end + 1 if line_end < len(text) else None
                break
    return lines
