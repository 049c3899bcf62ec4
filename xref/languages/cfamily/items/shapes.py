"""The shapes of C-family code that can be told without a grammar: words, macro names and bracket pairs.

Every pattern here runs on masked text, so no bracket in a comment or a literal can mislead it. Repeats are
possessive and nesting is bounded, which keeps matching linear on any input.
"""

import re
from bisect import bisect_right
from functools import cached_property

from xref.languages.brackets import WORD, skip_space


def any_run(*alternatives: bytes) -> bytes:
    """A pattern for the longest run of the alternatives, which is never given back."""
    # Before Python 3.11.5, a possessive repeat loses its place unless the last alternative fails at once.
    return b"(?:" + b"|".join(alternatives) + b"|(?!))*+"


def _nested(opening: bytes, closing: bytes, depth: int, *contents: bytes) -> bytes:
    pattern = opening + any_run(*contents) + closing
    for _ in range(depth - 1):
        pattern = opening + any_run(*contents, pattern) + closing
    return pattern


# Capitals, perhaps after a prefix such as `PyObject_`; or a name reserved for the compiler and its headers.
CAPITALS = rb"(?:[A-Z][A-Za-z0-9]*+_)?[A-Z][A-Z0-9_]++\b"
MACRO_WORD = rb"(?:" + CAPITALS + rb"|_[_A-Z]\w*+)"

PARENS = _nested(rb"\(", rb"\)", 8, rb"[^()]++")
BRACES = _nested(rb"\{", rb"\}", 10, rb"[^{}]++")
SQUARES = _nested(rb"\[", rb"\]", 3, rb"[^\[\]]++")
# In template arguments, `<` and `>` are operators if doubled, joined to `=` or `-`, or set between spaces.
# But where a closing bracket is set off by a space too, as in `enable_if < A<T>::value, int > = 0`, that is
# a style of layout.
_SPACED_CLOSER = rb"[^;{}]{0,600}?[\w>)*&] >(?: ?(?:::|[>,*&(]|= ?\w++\s*+[>,])|\s++\w++\s*+[(=]|\n)"
# Taken as brackets, a long chain of comparisons soon nests too deep, and is not scanned again from each.
_LONG_CHAIN = rb"(?:[^;{}<]{0,80}+<\s){6}"
ANGLES = rb"(?!<[<=])" + _nested(
    rb"<",
    rb">",
    10,
    rb"[^<>(){};]++",
    rb"<[<=]|(?<=-)>|(?<=\s)(?:(?<!template )<(?!"
    + _LONG_CHAIN
    + b"|"
    + _SPACED_CLOSER
    + rb")|>=)(?=\s)|\{[^{};]*+\}",
    _nested(rb"\(", rb"\)", 4, rb"[^()]++"),
)

find_words = re.compile(WORD).finditer
words_in = re.compile(r"[\w$]+").findall
"""Of a type or a pattern as an item holds it. Numbers count too."""
is_macro_word = re.compile(MACRO_WORD).fullmatch
match_parens = re.compile(PARENS).match
match_angles = re.compile(ANGLES).match
match_squares = re.compile(SQUARES).match
_match_braces = re.compile(BRACES).match

# What a declaration says before its initialiser, body, bases or next declarator.
_match_head = re.compile(
    any_run(rb"[^;{}()\[<,=:]++", rb"::", PARENS, ANGLES, rb"<<|<", SQUARES),
).match
# One initialiser or one item of a list. Brackets are left to `Code`, which keeps this pattern small.
_match_item = re.compile(
    any_run(rb"[^;{}()\[<,]++", PARENS, rb"(?:(?<=\w)|(?<=\w )(?=<\n))" + ANGLES, rb"<<|<", SQUARES)
).match
_ends_in_operator = re.compile(rb"\boperator\s*[-+*/%^&|!=<>]*\Z").search

_CLOSERS = {ord("("): ord(")"), ord("{"): ord("}")}
_SPACE_BY_MARK = re.compile(r" (?=[*&,>)\[\]<(]|(?<![:?] )::|\.\.\.)|(?:(?<=[*&<(\[])|(?<=::)) ")


def tidy(written: bytes) -> str:
    """A type or a name on one line, with spaces only where they are needed or follow a comma."""
    text = written.decode(errors="replace")
    if text.isidentifier():
        return text
    text = " ".join(text.split())
    if (" < " in text or " > " in text) and _compares(text):
        # Only its spaces tell such a comparison from a bracket.
        return "".join(
            piece if piece in (" < ", " > ") else _SPACE_BY_MARK.sub("", piece)
            for piece in re.split("( [<>] )", text)
        )
    return _SPACE_BY_MARK.sub("", text)


def _compares(text: str) -> bool:
    plain = re.sub("<=>|<<|<=|->| >=| >> ", "", text)
    return plain.count("<") != plain.count(">")


class Code:
    """Masked text without directives, and where its brackets and clauses end."""

    def __init__(self, text: bytes) -> None:
        self.text = text

    def byte(self, at: int) -> bytes:
        """The byte at an offset, or nothing past the end."""
        return self.text[at : at + 1]

    def after(self, opening: int) -> int | None:
        """The offset past the `)` or `}` that closes the bracket at `opening`, or None if none does."""
        matcher = match_parens if self.text[opening] == 40 else _match_braces
        match = matcher(self.text, opening)
        return match.end() if match else self._pairs.get(opening)

    def after_block(self, opening: int) -> int:
        """Like `after` for a brace, with a best guess where the file's braces do not balance."""
        end = self.after(opening)
        if end is None or self._lacks_closing_braces:
            at_margin = self._margin_closers
            index = bisect_right(at_margin, opening)
            if index < len(at_margin) and (end is None or at_margin[index] < end):
                return at_margin[index]
        return end or len(self.text)

    def head_end(self, at: int) -> int:
        """Where the head that starts here stops: at `;`, `,`, `=`, `:`, a brace or a stray bracket."""
        text = self.text
        while True:
            stop = match.end() if (match := _match_head(text, at)) else at
            mark = text[stop : stop + 1]
            if mark == b"(" and (end := self._pairs.get(stop)):
                at = end
            elif (
                (mark == b"=" or mark == b",")
                and b"operator" in (before := text[max(stop - 16, 0) : stop])
                and _ends_in_operator(before)
                and text[stop + 1 : stop + 4].lstrip(b"=> ").startswith(b"(")
            ):
                at = stop + 1
            else:
                return stop

    def item_end(self, at: int) -> int:
        """Where the initialiser or list item that starts here stops: at `,`, `;` or a closing bracket."""
        text = self.text
        while True:
            at = match.end() if (match := _match_item(text, at)) else at
            mark = text[at : at + 1]
            if mark == b"{":
                at = self.after_block(at)
            elif mark == b"(" or mark == b"[":
                at = self._pairs.get(at) or at + 1
            else:
                return at

    def items(self, start: int, end: int) -> list[tuple[int, bytes]]:
        """Offset and text of each item, without the space around it, in a list with commas."""
        found = []
        while (start := skip_space(self.text, start)) < end:
            stop = min(self.item_end(start), end)
            found.append((start, self.text[start:stop].rstrip()))
            start = stop + 1
        return found

    def block_end(self, at: int) -> int:
        """The offset past the innermost braces around `at`."""
        places, ends = self._blocks
        return ends[bisect_right(places, at) - 1]

    @cached_property
    def _pairs(self) -> dict[int, int]:
        """Every pair of parentheses and of braces, for nesting too deep or too broken for a pattern."""
        pairs: dict[int, int] = {}
        waiting: dict[int, list[int]] = {closer: [] for closer in _CLOSERS.values()}
        for match in re.finditer(rb"[(){}]", self.text):
            at = match.start()
            byte = self.text[at]
            if byte in _CLOSERS:
                waiting[_CLOSERS[byte]].append(at)
            elif waiting[byte]:
                pairs[waiting[byte].pop()] = at + 1
        return pairs

    @cached_property
    def _blocks(self) -> tuple[list[int], list[int]]:
        """The offset past each brace, and the end of the block that is innermost from there on."""
        places, owners, waiting = [0], [0], [0]
        ends = {0: len(self.text)}
        for match in re.finditer(rb"[{}]", self.text):
            if match[0] == b"{":
                waiting.append(match.end())
            elif len(waiting) > 1:
                ends[waiting.pop()] = match.end()
            places.append(match.end())
            owners.append(waiting[-1])
        return places, [ends.get(owner, len(self.text)) for owner in owners]

    @cached_property
    def _lacks_closing_braces(self) -> bool:
        return self.text.count(b"{") > self.text.count(b"}")

    @cached_property
    def _margin_closers(self) -> list[int]:
        return [match.end() for match in re.finditer(rb"\n\}", self.text)]
