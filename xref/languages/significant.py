"""The tokens that give a text its meaning. Two texts with the same differ only in layout and comments."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from xref.languages.lexical import regions
from xref.model.languages import LANGUAGES

# Only operators that would be others if written apart are kept whole, so `> >` equals `>>`. A bracket that
# touches the name in a `#define` starts parameters, and one that does not starts the value.
_TOKEN = re.compile(rb"(?<=\bdefine)[ \t]++\w++\(|[\w$\x80-\xff]++|\+\+|--|&&|\|\||\\(?!\n)|[^\s\\]")
_OPEN_ESCAPE = re.compile(rb'\\(?:x[0-9a-fA-F]*|[0-7]{1,2})"\Z')
_STRING_PREFIX = re.compile(rb"[rRuU]")
NEW_LINE, INDENT, DEDENT = b"\n", b"\n>", b"\n<"
LAYOUT = frozenset({NEW_LINE, INDENT, DEDENT})
"""Python's. Each stands just before the first token of a statement."""

_Token = tuple[int, bytes]


class Tokens(NamedTuple):
    offsets: list[int]
    texts: list[bytes]

    def at(self, offset: int) -> int:
        """The number of the first token that does not start before an offset."""
        return bisect_left(self.offsets, offset)


def significant_tokens(text: bytes, language: str) -> Tokens:
    found = list(_without_comments(text, language))
    if language in LANGUAGES and LANGUAGES[language].family == "c":
        found = _with_strings_joined(found)
    elif language == "python":
        found = list(_with_indentation(text, found))
    return Tokens([offset for offset, _ in found], [token for _, token in found])


def with_decorators(tokens: Tokens, first: int) -> int:
    """The first token of a Python definition, moved back over its decorators."""
    texts = tokens.texts
    while first > 0 and texts[first - 1] == NEW_LINE:
        start = first - 1
        while start > 0 and texts[start - 1] not in LAYOUT:
            start -= 1
        if texts[start] != b"@":
            break
        first = start
    return first


def _without_comments(text: bytes, language: str) -> Iterator[_Token]:
    position = 0
    for start, end, kind in [*regions(text, language), (len(text), len(text), "comment")]:
        for token in _TOKEN.finditer(text, position, start):
            yield token.start(), token[0].lstrip()
        if kind == "string":
            yield start, text[start:end]
        position = end


def _with_strings_joined(tokens: list[_Token]) -> list[_Token]:
    """A formatter breaks a long literal in two. Where the first ends in an open escape, the break matters."""
    joined: list[_Token] = []
    for is_string, group in groupby(tokens, key=lambda token: token[1][0] == ord('"')):
        run = list(group)
        if is_string and len(run) > 1 and not any(_OPEN_ESCAPE.search(text[-12:]) for _, text in run[:-1]):
            run = [(run[0][0], b'"%b"' % b"".join(text[1:-1] for _, text in run))]
        joined += run
    return joined


def _with_indentation(text: bytes, tokens: list[_Token]) -> Iterator[_Token]:
    """A string that is a whole statement is a doc string, and so a comment."""
    levels = [0]
    for statement in _statements(text, tokens):
        (offset, first), last = statement[0], statement[-1][1]
        is_one_string = len(statement) == 1 or (len(statement) == 2 and _STRING_PREFIX.fullmatch(first))
        if is_one_string and last.startswith((b'"', b"'")):
            continue
        indent = offset - text.rfind(b"\n", 0, offset) - 1
        marks = []
        while indent < levels[-1]:
            levels.pop()
            marks.append(DEDENT)
        if indent > levels[-1]:
            levels.append(indent)
            marks.append(INDENT)
        yield from ((offset - 1, mark) for mark in marks or [NEW_LINE])
        yield from statement


def _statements(text: bytes, tokens: list[_Token]) -> Iterator[list[_Token]]:
    start = depth = end = 0
    for at, (offset, token) in enumerate(tokens):
        gap = text[end:offset]
        if at and depth <= 0 and b"\n" in gap and not gap.lstrip(b" \t").startswith(b"\\\n"):
            yield tokens[start:at]
            start, depth = at, 0
        depth += (token in (b"(", b"[", b"{")) - (token in (b")", b"]", b"}"))
        end = offset + len(token)
    if tokens:
        yield tokens[start:]
