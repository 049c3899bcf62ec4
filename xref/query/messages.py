"""`msg:`: from a line of output back to the string literals that could have printed it.

Parts of the line were filled in at run time, so no word of it is sure to be in the source. The files that
hold the most of its rare words are read first, and their literals are laid over the line. The places that
cover the most of it are the hits, and the best of them tells which other files are worth reading.
"""

import math
from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, pairwise

from xref.budget import Budget
from xref.query.clauses import BY_TEXT
from xref.query.cuts import Cuts
from xref.query.haystack import Haystack, Span
from xref.query.keys import EVERYTHING, Candidates, Domain, Signal, needed_text, united
from xref.query.literals import FEWEST_BYTES, PrintedLine
from xref.query.ranking import COVERS_MESSAGE
from xref.query.scores import by_score, reaching
from xref.query.terms import Term, words_of
from xref.store.filesets import FileSet, Listed, select
from xref.store.filters import Field, Filter
from xref.store.records import FILE
from xref.store.snapshot import Snapshot, of_kind
from xref.store.terms import has

_MOST_FILES = 300
_MANY_REGIONS = 300
_MOST_FILES_LEXED = 40
_MOST_OTHERS_ON_A_PAGE = 500
_SHARE_OF_BEST = 0.5
_NEARBY = 1000  # How far from two neighbouring words of the line a literal of the same statement may lie.


class MessageTerm(Term):
    cost = BY_TEXT
    depends_on_domain = True

    def __init__(
        self,
        snapshot: Snapshot,
        line: str,
        load: Callable[[Iterable[int]], Iterator[Haystack]],
        budget: Budget,
        cuts: Cuts,
    ) -> None:
        super().__init__(snapshot)
        self._printed = PrintedLine(line)
        self._line = self._printed.text
        self._pairs = {b"%b %b" % pair for pair in pairwise(self._line.split())}
        self._load, self._budget, self._cuts = load, budget, cuts
        self._places: dict[int, list[tuple[int, Span]]] = {}
        """For each file, the literals that fit, each with how much its statement covers."""

    def _select(self, domain: Domain) -> Candidates:
        holders = self._holders(domain)
        likeliest = self._likeliest_files(self._likeliest_keys(holders))
        places = {file.record.key: self._places_in(file) for file in likeliest}
        enough = self._enough(places)
        rest = sorted(key for key in self._reaching(holders, enough) if key not in places)
        if not self._cuts.wants_all and len(rest) > _MOST_OTHERS_ON_A_PAGE:
            mend = "narrow it with path:, or ask for all results"
            self._cuts.note(f"msg: left {len(rest):,} less likely files unread; {mend}")
        else:
            for file in self._load(rest):
                if self._budget.spent():
                    break
                places[file.record.key] = self._places_in(file)
            enough = self._enough(places)
        kept = {key: [place for place in found if place[0] >= enough] for key, found in places.items()}
        self._places = {key: found for key, found in kept.items() if found}
        return Candidates(Listed(self._places), Listed(self._places))

    def _enough(self, places: dict[int, list[tuple[int, Span]]]) -> float:
        best = max((size for found in places.values() for size, _ in found), default=0)
        return max(best * _SHARE_OF_BEST, min(FEWEST_BYTES, len(self._line)), len(self._line) / 8)

    def _holders(self, domain: Domain) -> dict[str, FileSet]:
        """For each word of the line, the files that hold it."""
        line = self._line.decode()
        filters: dict[str, Filter] = {
            piece: needed_text(piece) for piece in line.split() if not piece.isascii()
        }
        filters |= {word: has(Field.WORD, word) for word in words_of(line) if word not in filters}
        filters = filters or {piece: needed_text(line) for piece in line.split()}
        return {text: select(self.snapshot, where, domain) for text, where in filters.items()}

    def _reaching(self, holders: dict[str, FileSet], enough: float) -> Iterator[int]:
        """The files that could cover so much of the line, were all their words in one literal."""
        signals = []
        for piece in self._line.decode().split():
            size, known = (
                len(piece.encode()) + 1,
                [holders[t] for t in (piece, *words_of(piece)) if t in holders],
            )
            if known:
                signals.append(Signal(size, united(known)))
            else:
                enough -= size
        return reaching(united(holders.values()), sorted(signals, key=lambda one: -one.weight), enough)

    def _likeliest_keys(self, holders: dict[str, FileSet]) -> Iterator[int]:
        files = self.snapshot.count(of_kind(FILE))
        having = [some for some in holders.values() if some]
        signals = [Signal(round(math.log2(1 + files / some.count())) * 100, some) for some in having]
        return islice(by_score(united(having), signals), _MOST_FILES)

    def _likeliest_files(self, keys: Iterable[int]) -> Iterator[Haystack]:
        """Finding a file's literals costs far more than looking for neighbouring words of the line in it."""
        shared: dict[int, int] = {}
        for file in self._load(keys):
            text = file.view(False).data
            shared[file.record.key] = sum(len(pair) for pair in self._pairs if pair in text)
            if self._budget.spent():
                break
        return self._load(sorted(shared, key=lambda key: -shared[key])[:_MOST_FILES_LEXED])

    def _places_in(self, file: Haystack) -> list[tuple[int, Span]]:
        found = self._printed.statements(file.text, file.record.language, self._regions_of_interest(file))
        return [(len(statement.covered), span) for statement in found for span in statement.spans]

    def _regions_of_interest(self, file: Haystack) -> list[tuple[int, int, str]]:
        """In a long file, the comments and strings near neighbouring words of the line, if it has any."""
        regions, view = file.regions, file.view(False)
        if len(regions) < _MANY_REGIONS or view.is_resized:
            return regions
        starts, near = [region[0] for region in regions], set[int]()
        for pair in self._pairs:
            at = -_NEARBY // 2
            while (at := view.data.find(pair, at + _NEARBY // 2)) >= 0:
                near.update(range(max(bisect(starts, at - _NEARBY) - 1, 0), bisect(starts, at + _NEARBY)))
        return [regions[number] for number in sorted(near)] or regions

    def signals(self) -> list[Signal]:
        sizes = {key: max(found)[0] for key, found in self._places.items()}
        best = max(sizes.values(), default=1)
        return [Signal(COVERS_MESSAGE * size // best, Listed({key})) for key, size in sizes.items()]

    def _chunks(self, keys: Collection[int]) -> Filter:
        return EVERYTHING

    def _spans(self, file: Haystack, position: int) -> Iterator[Span]:
        return (span for _, span in self._places[file.record.key] if span[0] >= position)
