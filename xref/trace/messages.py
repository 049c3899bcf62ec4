"""The statement that printed a message.

`msg:` lists all that could have. Here only the best is wanted, with those as good, so files are read by how
many of the message's letters their words could cover, until none of the rest can match the best so far.
"""

import functools
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from xref.budget import Budget
from xref.languages.lexical import regions
from xref.query.literals import PrintedLine, Statement
from xref.store.filters import Field
from xref.store.grams import has_text
from xref.store.rank import ORDINARY, penalty
from xref.store.snapshot import key_in
from xref.store.terms import has
from xref.text import column_at, fold
from xref.trace.sources import NOTHING, FileText, Finding, Sources, Spot

MOST_FILES = 400
_LONGEST_MESSAGE = 600
_BATCH = 8
_MOST_RANKED = 100
_NEARBY = 600  # How far apart the literals of one statement may lie.

# In letters of the message's words, and as a share of them.
_FEWEST_LETTERS, _LEAST_SHARE = 10, 0.35
_SURE_LETTERS, _SURE_SHARE = 14, 0.6
_AS_GOOD = 0.95
_SHARE_IN_PAIRS = 0.6  # The other words of a statement may stand alone between its values.

_WORD = re.compile(rb"\b[0-9]*+[a-z_][\w\x80-\xff]*+|[\x80-\xff][\w\x80-\xff]*+")
_VALUE = re.compile(rb"0x|[0-9a-f]{8,}+$")
_DOCSTRING = re.compile(rb"""[ \t]*+[rR]?(?:\"{3}|'{3})""")


class _Printer(NamedTuple):
    letters: int
    flaws: tuple[bool, int, int]
    """What speaks against it among those that cover as much."""
    spot: Spot


class Message:
    def __init__(self, text: str, label: str = "") -> None:
        self._line = PrintedLine(text[:_LONGEST_MESSAGE])
        self._label = label.rpartition(".")[2].encode()
        self.is_exception = bool(label)
        self._words = [word for word in _WORD.finditer(self._line.text) if not _VALUE.match(word[0])]
        self._offsets = {at for word in self._words for at in range(*word.span())}
        self.letters = len(self._offsets)
        self.weights = Counter[bytes]()
        for word in self._words:
            self.weights[word[0]] += len(word[0])
        # Two neighbouring words, or one that is as telling.
        spans = [(one.start(), other.end()) for one, other in pairwise(self._words)]
        spans += [word.span() for word in self._words if len(word[0]) >= _FEWEST_LETTERS]
        self._pairs = [(self._line.text[a:b], self._offsets.intersection(range(a, b))) for a, b in spans]

    def printers(self, source: FileText, fewest_letters: float) -> list[_Printer]:
        stretches = self._stretches(source.text, fewest_letters * _SHARE_IN_PAIRS)
        if not stretches:
            return []
        everything = regions(source.text[: stretches[-1][1] + 4 * _NEARBY], source.language)
        starts = [region[0] for region in everything]
        near = {at for a, b in stretches for at in range(max(bisect(starts, a) - 1, 0), bisect(starts, b))}
        found = self._line.statements(source.text, source.language, (everything[at] for at in sorted(near)))
        printers = (self._printer(source, statement) for statement in _joined(found))
        return [printer for printer in printers if printer and printer.letters >= fewest_letters]

    def _stretches(self, text: bytes, fewest_letters: float) -> list[tuple[int, int]]:
        """Where enough neighbouring words of the message stand together. It spares most files the lexer."""
        folded = fold(text) if not self._line.text.isascii() else text.lower()
        present = [(pair, offsets) for pair, offsets in self._pairs if pair in folded]
        if not present or len(set[int]().union(*(offsets for _, offsets in present))) < fewest_letters:
            return []
        if len(folded) != len(text):
            return [(0, len(text))]
        windows: dict[int, set[int]] = {}
        for pair, offsets in present:
            at = 0
            while (at := folded.find(pair, at)) >= 0:
                window = at // _NEARBY
                for number in (window - 1, window):
                    windows.setdefault(number, set()).update(offsets)
                at = (window + 1) * _NEARBY
        full = sorted(number for number, offsets in windows.items() if len(offsets) >= fewest_letters)
        return [(max(number - 1, 0) * _NEARBY, (number + 3) * _NEARBY) for number in full]

    def _printer(self, source: FileText, statement: Statement) -> _Printer | None:
        letters, text, start = len(statement.covered & self._offsets), source.text, statement.spans[0][0]
        is_python = source.language == "python"
        if letters < min(_FEWEST_LETTERS, self.letters):
            return None
        if is_python and _DOCSTRING.match(text, text.rfind(b"\n", 0, start) + 1):
            return None
        # Python code that raises an exception names it. Native code leaves that to its binding.
        is_misnamed = is_python and bool(self._label) and not self._is_named_near(text, start)
        if is_misnamed and letters < self.letters * _SURE_SHARE:
            return None
        flaws = (is_misnamed, -len(statement.covered), statement.unprinted)
        is_whole = statement.unprinted <= len(statement.covered) // 4
        return _Printer(
            letters, flaws, Spot(source.path, source.line_at(start), is_whole, column_at(text, start))
        )

    def _is_named_near(self, text: bytes, offset: int) -> bool:
        return self._label in text[max(offset - _NEARBY // 4, 0) : offset + _NEARBY // 2]


class MessageFinder:
    def __init__(self, sources: Sources, budget: Budget) -> None:
        self._sources, self._budget = sources, budget
        self._holders = functools.cache(self._files_with)

    def in_file(self, text: str, source: FileText) -> list[Spot]:
        message = Message(text)
        found = message.printers(source, max(message.letters * _LEAST_SHARE, 1))
        return [printer.spot for printer in _as_good_as_the_best(found)]

    def anywhere(self, text: str, label: str = "") -> Finding:
        message = Message(text, label)
        if message.letters < _FEWEST_LETTERS:
            return NOTHING
        reach = Counter[int]()
        for word, weight in message.weights.items():
            for key in self._holders(word):
                reach[key] += weight
        needed = max(message.letters * _LEAST_SHARE, _FEWEST_LETTERS)
        ranked = sorted((-letters, key) for key, letters in reach.items() if letters >= needed)
        found, is_cut = self._best_of(message, [one for one in ranked if penalty(one[1]) == ORDINARY], needed)
        # A test quotes a message with its values, and so covers more of it than the code that prints it.
        if not found or found[0].letters < message.letters / 2:
            needed = max(needed, found[0].letters * 1.5 if found else 0)
            quoted, _ = self._best_of(message, [one for one in ranked if penalty(one[1]) != ORDINARY], needed)
            if quoted and found:
                return self._finding(message, found + quoted, is_cut).in_doubt(
                    "a test or a vendored file has it too"
                )
            if quoted:
                return self._finding(message, quoted, is_cut).in_doubt(
                    "only a test or a vendored file has it"
                )
        return self._finding(message, found, is_cut)

    def _best_of(
        self, message: Message, ranked: list[tuple[int, int]], needed: float
    ) -> tuple[list[_Printer], bool]:
        """With whether files were left unread that could do as well."""
        found: list[_Printer] = []
        for count, ((reach, _), source) in enumerate(zip(ranked, self._read(ranked), strict=True)):
            if -reach < needed:
                break
            if count == MOST_FILES or self._budget.spent():
                return found, True
            found = _as_good_as_the_best(found + message.printers(source, needed))
            needed = max(needed, found[0].letters * _AS_GOOD) if found else needed
        return found, False

    def _finding(self, message: Message, found: list[_Printer], is_cut: bool) -> Finding:
        if len(found) > 1:
            merits = [
                (-one.letters, one.flaws, self._unlikeliness(message, one.spot))
                for one in found[:_MOST_RANKED]
            ]
            tiers = sorted(set(merits))
            spots = [
                one.spot._replace(tier=tiers.index(merit)) for one, merit in zip(found, merits, strict=False)
            ]
            finding = Finding(sorted(spots, key=lambda spot: spot.tier))
        else:
            finding = Finding([one.spot for one in found])
        if is_cut:
            return finding.in_doubt(f"only the {MOST_FILES} likeliest files were read; `msg:` can read all")
        if len(found) > 1:
            return finding.in_doubt(f"{len(found)} statements could have printed it")
        if found and not (
            found[0].spot.is_sure and found[0].letters >= max(_SURE_LETTERS, message.letters * _SURE_SHARE)
        ):
            return finding.in_doubt("only a part of the message is written there")
        return finding

    def _unlikeliness(self, message: Message, spot: Spot) -> tuple[bool, bool, int, int]:
        """Orders statements that print the same: a function that the message names comes first, then general
        code before that of a special case in a folder below, then the function that more files use."""
        source = self._sources.source(spot.path)
        name = next((scope.name for scope in reversed(source.scopes_of(spot.line)) if scope.is_function), "")
        # An exception from Python code comes with a frame that shows the place, and needs no search.
        is_framed = message.is_exception and source.language == "python"
        uses = self._sources.snapshot.count(has(Field.CODE, name)) if name else 0
        return is_framed, name.lower().encode() not in message.weights, spot.path.count("/"), -uses

    def _read(self, ranked: list[tuple[int, int]]) -> Iterator[FileText]:
        snapshot = self._sources.snapshot
        for first in range(0, len(ranked), _BATCH):
            keys = [key for _, key in ranked[first : first + _BATCH]]
            records = {record.key: record for record in snapshot.files(key_in(keys))}
            for key in keys:
                yield self._sources.source_of(records[key])

    def _files_with(self, word: bytes) -> list[int]:
        """Scripts without spaces have no words in the index."""
        where = has(Field.WORD, word.decode()) if word.isascii() else has_text(word)
        return self._sources.snapshot.keys(where)


def _joined(statements: list[Statement]) -> list[Statement]:
    """Neighbours that go on where the one before left off, as when a message is streamed in several steps.
    The place is the last step, which is the nearest to where the message is thrown or printed."""
    joined: list[Statement] = []
    for one in statements:
        last = joined[-1] if joined else None
        is_near = last is not None and one.spans[0][0] - last.spans[-1][1] < _NEARBY // 2
        if last and is_near and min(one.covered) > max(last.covered):
            joined[-1] = Statement(one.spans, last.covered | one.covered, last.unprinted + one.unprinted)
        else:
            joined.append(one)
    return joined


def _as_good_as_the_best(found: list[_Printer]) -> list[_Printer]:
    most = max((printer.letters for printer in found), default=0)
    kept = [printer for printer in found if printer.letters >= most * _AS_GOOD]
    return sorted(kept, key=lambda printer: (-printer.letters, printer.flaws))
