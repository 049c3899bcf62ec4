"""`msg:`: from a line of output back to the string literals that could have printed it.

Parts of the line were filled in at run time, so no word of it is sure to be in the source. The files that
hold the most of its rare words are read first, and their literals are laid over the line. The places that
cover the most of it are the hits, and the best of them tells which other files are worth reading.
"""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from xref.budget import Budget
from xref.query.clauses import BY_TEXT
from xref.query.cuts import Cuts
from xref.query.haystack import Haystack, Span
from xref.query.keys import EVERYTHING, Candidates, Domain, Signal, needed_text, select
from xref.query.ranking import COVERS_MESSAGE, tiers
from xref.query.terms import Term, words_of
from xref.store.filters import Field, Filter
from xref.store.records import FILE
from xref.store.snapshot import Snapshot, of_kind
from xref.store.terms import has
from xref.text import fold

_MOST_FILES = 300
_MANY_REGIONS = 300
_MOST_FILES_LEXED = 40
_MOST_OTHERS_ON_A_PAGE = 500
_FEWEST_BYTES = 6  # A literal that covers less than this fits by chance.
_SHARE_OF_BEST = 0.5
_ONE_STATEMENT = 300  # Literals with no more bytes between them may print one line together.
_NEARBY = 1000  # How far from two neighbouring words of the line a literal of the same statement may lie.

# The holes of a template cut it into pieces, which start or end with a part of a hole.
_DELIMITERS = re.compile(rb"""^(?:R"\w*\(|\w{0,3}(?:"{3}|'{3}|["'`])|[^{}]*\})|(?:"{3}|'{3}|["'`{$])\Z""")
_BETWEEN_ADJACENT = re.compile(rb"[\s\\]*\w{0,2}")
_FIELD = re.compile(
    rb"%(?:\(\w+\)|\d+\$)?[-+#0]*[\d*]*(?:\.[\d*]+)?(?:p[A-Za-z0-9]*|(?:hh|ll|[hlLqjzt])?[a-zA-Z])|%$"
    rb"|\$?\{[^{}]*\}|\$\w+|\\(?:x[0-9a-fA-F]+|u[0-9a-fA-F]{4}|[0-7]+)"
)
_ONLY_LETTERS = bytes(byte if bytes([byte]).isalpha() else 32 for byte in range(256))
_ESCAPE = re.compile(rb"(?s)\\(.)")


class _Fit(NamedTuple):
    span: Span
    covered: frozenset[int]
    """The bytes of the line that the literal accounts for."""


class MessageTerm(Term):
    cost = BY_TEXT

    def __init__(
        self,
        snapshot: Snapshot,
        line: str,
        load: Callable[[Iterable[int]], Iterator[Haystack]],
        budget: Budget,
        cuts: Cuts,
    ) -> None:
        super().__init__(snapshot)
        self._line = _normal(line.encode())
        self._letters = set(self._line.translate(_ONLY_LETTERS).split())
        self._pairs = {b"%b %b" % pair for pair in pairwise(self._line.split())}
        self._load, self._budget, self._cuts = load, budget, cuts
        self._places: dict[int, list[tuple[int, Span]]] = {}
        """For each file, the literals that fit, each with how much its statement covers."""

    def _select(self, domain: Domain) -> Candidates:
        holders = self._holders(domain)
        likeliest = self._likeliest_files(self._likeliest_keys(holders))
        places = {file.record.key: self._places_in(file) for file in likeliest}
        enough = self._enough(places)
        rest = [
            key for key, size in self._reach(holders).most_common() if size >= enough and key not in places
        ]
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
        return Candidates(set(self._places), set(self._places))

    def _enough(self, places: dict[int, list[tuple[int, Span]]]) -> float:
        best = max((size for found in places.values() for size, _ in found), default=0)
        return max(best * _SHARE_OF_BEST, min(_FEWEST_BYTES, len(self._line)), len(self._line) / 8)

    def _holders(self, domain: Domain) -> dict[str, set[int]]:
        """For each word of the line, the files that hold it."""
        line = self._line.decode()
        filters: dict[str, Filter] = {
            piece: needed_text(piece) for piece in line.split() if not piece.isascii()
        }
        filters |= {word: has(Field.WORD, word) for word in words_of(line) if word not in filters}
        filters = filters or {piece: needed_text(line) for piece in line.split()}
        return {text: select(self.snapshot, where, domain) for text, where in filters.items()}

    def _reach(self, holders: dict[str, set[int]]) -> Counter[int]:
        """How much of the line each file could cover, were all its words in one literal."""
        reach, everyone = Counter[int](), set[int]().union(*holders.values())
        for piece in self._line.decode().split():
            known = [holders[text] for text in (piece, *words_of(piece)) if text in holders]
            reach.update(dict.fromkeys(set().union(*known) if known else everyone, len(piece.encode()) + 1))
        return reach

    def _likeliest_keys(self, holders: dict[str, set[int]]) -> Iterator[int]:
        files = self.snapshot.reader.count(of_kind(FILE))
        having = [keys for keys in holders.values() if keys]
        signals = [Signal(round(math.log2(1 + files / len(keys))) * 100, keys) for keys in having]
        return islice(chain.from_iterable(tiers(set().union(*having), signals)), _MOST_FILES)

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
        fits = [
            _Fit(span, covered)
            for span, literal in _literals(file, self._regions_of_interest(file))
            if self._shares_a_word(literal) and (covered := _covered(_fragments(literal), self._line))
        ]
        statements: list[list[_Fit]] = []
        for fit in fits:
            last = statements[-1][-1].span[1] if statements else -_ONE_STATEMENT - 1
            if fit.span[0] - last > _ONE_STATEMENT or b";" in file.masked[last : fit.span[0]]:
                statements.append([])
            statements[-1].append(fit)
        sizes = [len(frozenset().union(*(fit.covered for fit in statement))) for statement in statements]
        return [
            (size, fit.span) for size, statement in zip(sizes, statements, strict=True) for fit in statement
        ]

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

    def _shares_a_word(self, literal: bytes) -> bool:
        """A quick test that spares most literals the comparison."""
        plain = literal.replace(b"\\n", b" ").replace(b"\\t", b" ").lower()
        return not plain.isascii() or not self._letters.isdisjoint(plain.translate(_ONLY_LETTERS).split())

    def signals(self) -> list[Signal]:
        sizes = {key: max(found)[0] for key, found in self._places.items()}
        best = max(sizes.values(), default=1)
        return [Signal(COVERS_MESSAGE * size // best, {key}) for key, size in sizes.items()]

    def _chunks(self, keys: Collection[int]) -> Filter:
        return EVERYTHING

    def _spans(self, file: Haystack, position: int) -> Iterator[Span]:
        return (span for _, span in self._places[file.record.key] if span[0] >= position)


def _normal(text: bytes) -> bytes:
    return b" ".join(fold(text).split())


def _literals(file: Haystack, regions: list[tuple[int, int, str]]) -> Iterator[tuple[Span, bytes]]:
    """Each string literal without its quotes. Adjacent ones are joined, as the compiler joins them."""
    first, last, joined = 0, -1, b""
    for start, end, place in regions:
        if place != "string":
            continue
        if last < 0 or not _BETWEEN_ADJACENT.fullmatch(file.text, last, start):
            if joined:
                yield (first, last), joined
            first, joined = start, b""
        last, joined = end, joined + _DELIMITERS.sub(b"", file.text[start:end])
    if joined:
        yield (first, last), joined


def _fragments(literal: bytes) -> list[bytes]:
    """What a literal prints between its format fields."""
    if b"%" in literal or b"{" in literal or b"\\" in literal or b"$" in literal:
        pieces = [_ESCAPE.sub(_unescaped, piece) for piece in _FIELD.split(literal.replace(b"%%", b"\0"))]
        return [fragment for piece in pieces if (fragment := _normal(piece.replace(b"\0", b"%")))]
    return [fragment] if (fragment := _normal(literal)) else []


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return b" " if escape[1] in b"nrt" else b"" if escape[1] == b"\n" else escape[1]


def _covered(fragments: list[bytes], line: bytes) -> frozenset[int]:
    """The bytes of the line that the fragments account for, in their order. The line may be only a part
    of what was printed, so either most of the literal must fit, or much of the line."""
    covered: list[int] = []
    at = 0
    for fragment in fragments:
        if line in fragment:
            return frozenset(range(len(line)))
        start, end = _place_of(fragment, line, at)
        if end > start:
            covered += range(start, end)
            at = end
    if len(covered) < 3:
        return frozenset()
    is_enough = len(covered) >= 0.8 * sum(map(len, fragments)) or len(covered) >= 0.4 * len(line)
    return frozenset(covered if is_enough else ())


def _place_of(fragment: bytes, line: bytes, at: int) -> Span:
    """Where a fragment stands in the line: whole, or cut by one of the line's ends."""
    if (start := line.find(fragment, at)) >= 0 and _stands_alone(line, start, start + len(fragment)):
        return start, start + len(fragment)
    if len(fragment) > _FEWEST_BYTES:
        start = fragment.find(line[:_FEWEST_BYTES]) if at == 0 else -1
        while start >= 0:
            if line.startswith(fragment[start:]):
                return 0, len(fragment) - start
            start = fragment.find(line[:_FEWEST_BYTES], start + 1)
        start = line.find(fragment[:_FEWEST_BYTES], at)
        while start >= 0:
            if fragment.startswith(line[start:]):
                return start, len(line)
            start = line.find(fragment[:_FEWEST_BYTES], start + 1)
    return 0, 0


def _stands_alone(line: bytes, start: int, end: int) -> bool:
    """A short fragment in the middle of a word is there by chance. A number may follow it, as in `eth0`."""
    splits_word = any(at > 0 and line[at - 1 : at + 1].isalpha() and at < len(line) for at in (start, end))
    return end - start > 2 * _FEWEST_BYTES or not splits_word
