"""Lays a file's string literals over a line of output, to see how much of it each statement could print."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xref.languages.lexical import mask
from xref.text import fold

Span = tuple[int, int]

FEWEST_BYTES = 6  # A literal that covers less than this fits by chance.
_ONE_STATEMENT = 300  # Literals with no more bytes between them may print one line together.

# The holes of a template cut it into pieces, which start or end with a part of a hole.
_DELIMITERS = re.compile(rb"""^(?:R"\w*\(|\w{0,3}(?:"{3}|'{3}|["'`])|[^{}]*\})|(?:"{3}|'{3}|["'`{$])\Z""")
_BETWEEN_ADJACENT = re.compile(rb"[\s\\]*\w{0,2}")
_FIELD = re.compile(
    rb"%(?:\(\w+\)|\d+\$)?[-+#0]*[\d*]*(?:\.[\d*]+)?(?:p[A-Za-z0-9]*|(?:hh|ll|[hlLqjzt])?[a-zA-Z])|%$"
    rb"|\$?\{[^{}]*\}|\$\w+|\\(?:x[0-9a-fA-F]+|u[0-9a-fA-F]{4}|[0-7]+)"
)
_ONLY_LETTERS = bytes(byte if bytes([byte]).isalpha() else 32 for byte in range(256))
_MARKS = b" -+*#=.!:"
_ESCAPE = re.compile(rb"(?s)\\(.)")


class Statement(NamedTuple):
    spans: list[Span]
    """Its literals that fit."""
    covered: set[int]
    """The bytes of the line that they account for."""
    unprinted: int
    """How many of their own bytes the line lacks."""


class PrintedLine:
    def __init__(self, line: str) -> None:
        self.text = _normal(line.encode())
        """Without case, and with single spaces."""
        self._letters = set(self.text.translate(_ONLY_LETTERS).split())

    def statements(
        self, text: bytes, language: str, regions: Iterable[tuple[int, int, str]]
    ) -> list[Statement]:
        """Those that have a literal which fits, among some of a file's comments and strings."""
        found: list[Statement] = []
        for span, literal in _literals(text, regions):
            fragments = _fragments(literal) if self._shares_a_word(literal) else []
            if covered := _covered(fragments, self.text):
                last = found[-1].spans[-1][1] if found else -_ONE_STATEMENT - 1
                if span[0] - last > _ONE_STATEMENT or b";" in mask(text[last : span[0]], language):
                    found.append(Statement([], set(), 0))
                spans, before, unprinted = found[-1]
                unprinted += max(sum(map(len, fragments)) - len(covered), 0)
                found[-1] = Statement([*spans, span], before | covered, unprinted)
        return found

    def _shares_a_word(self, literal: bytes) -> bool:
        """A quick test that spares most literals the comparison."""
        plain = literal.replace(b"\\n", b" ").replace(b"\\t", b" ").lower()
        return not plain.isascii() or not self._letters.isdisjoint(plain.translate(_ONLY_LETTERS).split())


def _normal(text: bytes) -> bytes:
    return b" ".join(fold(text).split())


def _literals(text: bytes, regions: Iterable[tuple[int, int, str]]) -> Iterator[tuple[Span, bytes]]:
    """Each string literal without its quotes. Adjacent ones are joined, as the compiler joins them."""
    first, last, joined = 0, -1, b""
    for start, end, place in regions:
        if place != "string":
            continue
        if last < 0 or not _BETWEEN_ADJACENT.fullmatch(text, last, start):
            if joined:
                yield (first, last), joined
            first, joined = start, b""
        last, joined = end, joined + _DELIMITERS.sub(b"", text[start:end])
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
    # A protocol's mark or a full stop may not have been copied.
    if len(core := fragment.strip(_MARKS)) > 2 * FEWEST_BYTES and (start := line.find(core, at)) >= 0:
        return start, start + len(core)
    if len(fragment) > FEWEST_BYTES:
        start = fragment.find(line[:FEWEST_BYTES]) if at == 0 else -1
        while start >= 0:
            if line.startswith(fragment[start:]):
                return 0, len(fragment) - start
            start = fragment.find(line[:FEWEST_BYTES], start + 1)
        start = line.find(fragment[:FEWEST_BYTES], at)
        while start >= 0:
            if fragment.startswith(line[start:]):
                return start, len(line)
            start = line.find(fragment[:FEWEST_BYTES], start + 1)
    return 0, 0


def _stands_alone(line: bytes, start: int, end: int) -> bool:
    """A short fragment in the middle of a word is there by chance. A number may follow it, as in `eth0`."""
    splits_word = any(at > 0 and line[at - 1 : at + 1].isalpha() and at < len(line) for at in (start, end))
    return end - start > 2 * FEWEST_BYTES or not splits_word
