"""Prepares Python source for its grammar, which is slow and can crash."""

import re

from xref.syntax.tags.nodes import bracketed

# The grammar corrupts memory at some 500 levels of indentation, and every level needs a width of its own.
_DEEP_INDENT = re.compile(rb"\n[ \t\f]{24,}")
_MOST_DEEP_INDENTS = 150

_GROUP = bracketed(8) + rb"""|"{3}[^"]*+(?:"(?!"")[^"]*+)*+"{3}|'{3}[^']*+(?:'(?!'')[^']*+)*+'{3}"""
_EXPRESSION = rb"(?:[\w. ]++|" + _GROUP + rb"""|"[^"\n]*+"|'[^'\n]*+'|[=!<>]=|[^\n\\()\[\]{}=:;"'])++"""
_REST_OF_STATEMENT = rb"(?:[^\n\\()\[\]{}\"']++|" + _GROUP + rb"""|\\\n|"[^"]*+"|'[^']*+')*+"""
_KEYWORDS = rb"(?:def|class|import|from|for|with|async|global|nonlocal|else|try|except|finally|match|case)\b"

# Takes one logical line. The group that matched, if any, is an expression or a statement that holds no `=`.
_STATEMENT = re.compile(
    rb"\n\s*+(?:(?:if|elif|while) (" + _EXPRESSION + rb"):(?!=)"
    rb"|(?!" + _KEYWORDS + rb")(?:[\w.]++ = |@)?(" + _EXPRESSION + rb")(?=\n))?" + _REST_OF_STATEMENT
)
_BINDS_NAMES = re.compile(rb"for\b|lambda|:=")


def is_too_deep(text: bytes) -> bool:
    return len(set(_DEEP_INDENT.findall(text))) > _MOST_DEEP_INDENTS


def simplified(text: bytes, masked: bytes) -> bytes:
    """The text with one long number in place of each expression that declares nothing.

    Most tokens go, and every offset stays. Lines do not: the tree's own rows and columns are of no use.
    """
    source = bytearray(text)
    for statement in _STATEMENT.finditer(b"\n" + masked):
        if group := statement.lastindex:
            expression = statement[group].rstrip()
            # Past brackets that nest too deeply to follow, a line may be an item of a list.
            if not _BINDS_NAMES.search(expression) and not expression.endswith(b","):
                start = statement.start(group) - 1
                source[start : start + len(expression)] = b"1" * len(expression)
    return bytes(source)
