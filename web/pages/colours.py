"""Finds the stretches of a text that have one colour and hold no names: comments, strings, directives.

A colour is a CSS class: `c` comment, `s` string, `k` keyword, `n` number or constant, `t` tag or heading.
"""

import re
import time
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import _TokenType
from pygments.util import ClassNotFound

from xref.facade.texts import comments_and_strings
from xref.model.languages import LANGUAGES

Stretch = tuple[int, int, str]
"""Start and end in code points, and the colour."""

INCLUDE = "include"
"""In place of a colour: the file that an `#include` line names."""

_DIRECTIVE = re.compile(r'^[ \t]*+(#[ \t]*+\w++)(?:[ \t]*+(<[^>\n]++>|"[^"\n]++"))?', re.MULTILINE)
_INCLUDING = ("include", "include_next", "import")

# Pygments is some thirty times slower than our own lexer, and cannot be interrupted within a token.
_PYGMENTS_CHARACTERS = 150_000
_PYGMENTS_LINE = 1_000
_PYGMENTS_SECONDS = 0.3
_PYGMENTS_COLOURS = (
    ("Token.Comment.Preproc", "k"),
    ("Token.Comment", "c"),
    ("Token.Literal.String", "s"),
    ("Token.Literal.Number", "n"),
    ("Token.Keyword", "k"),
    ("Token.Operator.Word", "k"),
    ("Token.Name.Tag", "t"),
    ("Token.Generic.Heading", "t"),
    ("Token.Generic.Subheading", "t"),
    ("Token.Generic.Inserted", "t"),
    ("Token.Generic.Deleted", "k"),
)


def stretches(text: str, language: str) -> list[Stretch]:
    """In order of start. One that starts inside an earlier one is to be ignored."""
    row = LANGUAGES.get(language, LANGUAGES["text"])
    if not row.family and row.lexer != "text" and (found := _by_pygments(text, row.lexer)) is not None:
        return found
    found = [(start, end, kind[0]) for start, end, kind in comments_and_strings(text, language)]
    if row.style == "c":
        found = sorted(_directives(text) + found, key=lambda stretch: stretch[0])
    return found


def _directives(text: str) -> list[Stretch]:
    found: list[Stretch] = []
    for directive in _DIRECTIVE.finditer(text):
        found.append((*directive.span(1), "k"))
        if directive[2] and directive[1].endswith(_INCLUDING):
            found.append((*directive.span(2), INCLUDE))
    return found


def included_file(line: str) -> str | None:
    """The path between the quotes or angle brackets of an `#include` line."""
    return next(
        (line[start + 1 : end - 1] for start, end, colour in _directives(line) if colour == INCLUDE), None
    )


def _by_pygments(text: str, lexer_name: str) -> list[Stretch] | None:
    """None where Pygments does not know the language or would take too long."""
    if len(text) > _PYGMENTS_CHARACTERS or max(map(len, text.split("\n"))) > _PYGMENTS_LINE:
        return None
    lexer = _lexer(lexer_name)
    if lexer is None:
        return None
    found: list[Stretch] = []
    deadline = time.thread_time() + _PYGMENTS_SECONDS
    # Lexers that delegate report positions within the delegated piece, so the lengths are summed instead.
    end = 0
    for _, token, piece in lexer.get_tokens_unprocessed(text + "\n"):
        start, end = end, min(end + len(piece), len(text))
        if (colour := _colour_of(token)) and start < end:
            if found and found[-1][1:] == (start, colour):
                start = found.pop()[0]
            found.append((start, end, colour))
        if time.thread_time() > deadline:
            return None
    return found


@cache
def _lexer(name: str) -> "Lexer | None":
    try:
        return get_lexer_by_name(name)
    except ClassNotFound:
        return None


@cache
def _colour_of(token: "_TokenType") -> str:
    return next((colour for prefix, colour in _PYGMENTS_COLOURS if str(token).startswith(prefix)), "")
