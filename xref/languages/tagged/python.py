"""Prepares Python source for its grammar, which is slow and can crash."""

import re

from xref.languages.regexes import compile_possessive
from xref.languages.tagged.nodes import bracketed

# The grammar corrupts memory at some 500 levels of indentation, and every level needs a width of its own.
_DEEP_INDENT = re.compile(rb"\n[ \t\f]{24,}")
_MOST_DEEP_INDENTS = 150

_GROUP = bracketed(8) + rb"""|"{3}[^"]*+(?:"(?!"")[^"]*+)*+"{3}|'{3}[^']*+(?:'(?!'')[^']*+)*+'{3}"""
_EXPRESSION = rb"(?:[\w. ]++|" + _GROUP + rb"""|"[^"\n]*+"|'[^'\n]*+'|[=!<>]=|[^\n\\()\[\]{}=:;"'])++"""
_REST_OF_STATEMENT = rb"(?:[^\n\\()\[\]{}\"']++|" + _GROUP + rb"""|\\\n|"[^"]*+"|'[^']*+')*+"""
_KEYWORDS = rb"(?:def|class|import|from|for|with|async|global|nonlocal|else|try|except|finally|match|case)\b"

# Takes one logical line. It may mark the expression of a head, an assigned value or the whole statement.
_STATEMENT = compile_possessive(
    rb"\n\s*+(?:(?:if|elif|while|with|for [\w, ]{1,80}? in) (?P<head>" + _EXPRESSION + rb"):(?!=)"
    rb"|(?!" + _KEYWORDS + rb")(?:(?:[\w., ]++= |@)(?P<value>" + _EXPRESSION + rb")"
    rb"|(?P<whole>"
    + _EXPRESSION
    + rb"(?:(?<=[-+*/|&])= "
    + _EXPRESSION
    + rb")?))(?=\n))?"
    + _REST_OF_STATEMENT
)
_BINDS_NAMES = re.compile(rb"for\b|lambda|:=|as\s")


def is_too_deep(text: bytes) -> bool:
    return len(set(_DEEP_INDENT.findall(text))) > _MOST_DEEP_INDENTS


def simplified(text: bytes, masked: bytes) -> bytes:
    """The text with one long number in place of each expression that declares nothing.

    Most tokens go, and every offset stays. Lines do not: the tree's own rows and columns are of no use.
    """
    source = bytearray(text)
    run_indent, run_end = b"", -1
    for statement in _STATEMENT.finditer(b"\n" + masked):
        group = statement.lastgroup
        expression = statement[group].rstrip() if group else b""
        # Past brackets that nest too deeply to follow, a line may be an item of a list.
        if not group or _BINDS_NAMES.search(expression) or expression.endswith(b","):
            run_end = -1
            continue
        start = statement.start(group) - 1
        end = start + len(expression)
        if group == "whole":  # Such statements in a row, in one block, become one.
            indent = masked[masked.rfind(b"\n", 0, start) + 1 : start]
            start = run_end if run_end >= 0 and indent == run_indent else start
            run_indent = indent
        run_end = end if group == "whole" else -1
        source[start:end] = b"1" * (end - start)
    return bytes(source)
