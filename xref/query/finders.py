"""Finding literal text and wildcards in a file. Regexes are in `regexes`."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice, pairwise
from typing import Protocol

from xref.patterns import compile_possessive
from xref.query.haystack import (
    MAY_BE_IN_WORD,
    ComparedText,
    Haystack,
    Span,
    whole_word,
    word_char_at,
    word_char_before,
)
from xref.text import fold, is_word_char, word_pattern

# Where one string literal ends and the next starts at once, perhaps on the next line of a macro.
_LITERAL_JOINT = rb"""(?:"[\s\\]*+(?:u8|[LuUfFrb])?"|'[\s\\]*+[fFrb]?')"""
_SPACE_OR_JOINT = rb"((?:\s|%b)++)" % _LITERAL_JOINT
_LONGEST_LINE_OF_CODE = 2000
_QUOTES = (b'"', b"'")


class Finder(Protocol):
    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        """The matches that start at a position or later, in order."""


def _comparable(text: str, case_sensitive: bool) -> bytes:
    return text.encode() if case_sensitive else fold(text.encode())


class Literal:
    """Text without white space. Those of its ends that are word characters stand at word boundaries."""

    def __init__(self, text: str, case_sensitive: bool) -> None:
        self._needle = _comparable(text, case_sensitive)
        self._case_sensitive = case_sensitive
        self._bounded = is_word_char(text[0]), is_word_char(text[-1])
        # A word cannot start inside another, which keeps the search linear in a long run of one letter.
        self._step_after_miss = len(self._needle) if text.isascii() and text.isidentifier() else 1
        self.longer_word = ""
        """The first word seen that holds the text as a part."""

    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        view, text, needle = file.view(self._case_sensitive), file.text, self._needle
        find, size, is_resized, length = view.data.find, len(needle), view.is_resized, len(text)
        left, right = self._bounded
        at = find(needle, view.position_in_view(position))
        while at >= 0:
            span = view.span_in_source(at, at + size) if is_resized else (at, at + size)
            if span is None:
                at = find(needle, at + 1)
                continue
            start, end = span
            if (left and text[start - 1] in MAY_BE_IN_WORD and word_char_before(text, start)) or (
                right and end < length and text[end] in MAY_BE_IN_WORD and word_char_at(text, end)
            ):
                if not self.longer_word:
                    self.longer_word = text[slice(*whole_word(text, start, end))].decode(errors="replace")
                file.check_time()
                at = find(needle, at + self._step_after_miss)
            else:
                yield span
                at = find(needle, at + size)


class Phrase:
    """Pieces of text with white space between them, or the joint of two adjacent string literals."""

    def __init__(self, text: str, case_sensitive: bool) -> None:
        pieces = _comparable(text, case_sensitive).split()
        pattern = [re.escape(pieces[0])]
        for piece in pieces[1:]:
            # No gap gives back what it took, so matching is linear. Hence it must leave a wanted quote.
            pattern += [rb"\s++" if piece.startswith(_QUOTES) else _SPACE_OR_JOINT, re.escape(piece)]
        self._search = compile_possessive(b"".join(pattern)).search
        self._case_sensitive = case_sensitive
        self._bounded = is_word_char(text[0]), is_word_char(text[-1])
        self._spaced = text[0].encode().isspace(), text[-1].encode().isspace()

    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        view = file.view(self._case_sensitive)
        at = view.position_in_view(position)
        while found := self._search(view.data, at):
            span = view.span_in_source(*found.span())
            if span and self._ends_fit(file.text, *span) and _joints_are_real(found):
                yield span
                at = found.end()
            else:
                file.check_time()
                at = found.start() + 1

    def _ends_fit(self, text: bytes, start: int, end: int) -> bool:
        return not (
            (self._bounded[0] and word_char_before(text, start))
            or (self._bounded[1] and word_char_at(text, end))
            or (self._spaced[0] and text[max(start - 1, 0) : start].strip())
            or (self._spaced[1] and text[end : end + 1].strip())
        )


def _joints_are_real(found: re.Match[bytes]) -> bool:
    """A joint starts with a quote that closes a literal. The `" "` of `a = " " + b` is none."""
    for number, gap in enumerate(found.groups(), 1):
        if quote := gap.lstrip()[:1]:
            at = found.end(number) - len(gap.lstrip())
            before = found.string[max(at - _LONGEST_LINE_OF_CODE, 0) : at].rpartition(b"\n")[2]
            if before.replace(b"\\\\", b"").replace(b"\\" + quote, b"").count(quote) % 2 == 0:
                return False
    return True


def text_finder(text: str, case_sensitive: bool) -> Literal | Phrase:
    return (Literal if text.encode().split() == [text.encode()] else Phrase)(text, case_sensitive)


def fixed_parts(pattern: str) -> list[str]:
    """What lies between the wildcards of a pattern."""
    return [part for part in pattern.replace("?", "*").split("*") if part]


def glob_matcher(pattern: str) -> re.Pattern[str]:
    """`match` it against a whole name. Only `*` and `?` are special, and it does not backtrack."""
    return re.compile(fnmatch.translate(pattern.replace("[", "[[]")))


class WordGlob:
    """Whole words that fit a pattern of word characters and wildcards, not all of them wildcards."""

    def __init__(self, pattern: str, case_sensitive: bool) -> None:
        parts = fixed_parts(pattern)
        longest = max(parts, key=len)
        self._needle = _comparable(longest, case_sensitive)
        self._starts_word = pattern.startswith(longest)
        self._case_sensitive = case_sensitive
        spelled = pattern if case_sensitive else pattern.casefold()
        self._glob = None if pattern in (f"*{longest}*", f"{longest}*") else glob_matcher(spelled)

    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        view, text = file.view(self._case_sensitive), file.text
        at = view.position_in_view(position)
        while (at := view.data.find(self._needle, at)) >= 0:
            inside = _letter_around(view, at) if view.is_resized else at
            start, end = whole_word(text, inside, inside)
            if start < end and (start == inside or not self._starts_word) and self._fits(text[start:end]):
                yield start, end
            else:
                file.check_time()
            at = max(view.position_in_view(end), at + 1)

    def _fits(self, word: bytes) -> bool:
        if self._glob is None and word.isascii():
            return True
        spelled = word.decode(errors="replace")
        spelled = spelled if self._case_sensitive else spelled.casefold()
        if self._glob is None:
            return not self._starts_word or spelled.encode().startswith(self._needle)
        return self._glob.match(spelled) is not None


def _letter_around(view: ComparedText, position: int) -> int:
    while (span := view.span_in_source(position, position)) is None:
        position -= 1
    return span[0]


class AnyFinder:
    def __init__(self, finders: Sequence[Finder]) -> None:
        self._finders = finders

    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        return merge(*(finder.spans(file, position) for finder in self._finders))


class NearWords:
    """Each of some words, where all of them stand with at most `distance` other words among them."""

    def __init__(self, words: Sequence[str], distance: int, case_sensitive: bool) -> None:
        self._finders = [Literal(word, case_sensitive) for word in words]
        self._distance = distance

    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        found = sorted(
            (span, number) for number, finder in enumerate(self._finders) for span in finder.spans(file)
        )
        latest: dict[int, Span] = {}
        near: set[Span] = set()
        for span, number in found:
            file.check_time()
            latest[number] = span
            if len(latest) == len(self._finders) and self._are_near(file.text, sorted(latest.values())):
                near.update(latest.values())
        return (span for span in sorted(near) if span[0] >= position)

    def _are_near(self, text: bytes, spans: list[Span]) -> bool:
        reach = 256 * (self._distance + 1)  # Words further apart than this are not worth counting.
        if any(after[0] - before[1] > reach for before, after in pairwise(spans)):
            return False
        between = b" ".join(text[before[1] : after[0]] for before, after in pairwise(spans))
        others = word_pattern().finditer(between.decode(errors="replace"))
        return next(islice(others, self._distance, None), None) is None
