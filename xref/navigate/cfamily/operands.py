"""Takes an expression apart at its outermost operators, and types its number literals."""

import re

from xref.navigate.cfamily.types import Type
from xref.syntax import brackets
from xref.syntax.brackets import Span, skip_space

_NUMBER = re.compile(rb"[-+]?\.?\d(?:[\w.']|(?<=[eE])[-+])*")
_OPERATOR = re.compile(rb"->|\+\+|--|[(\[{]|&&|\|\||<<|>>|[<>=!]=|[-+*/%&|^<>=?,]")
_CAST_OPERAND = re.compile(rb"[\s\\]*(?:[\w(\"']|[&*~-][\w(])")


def is_number(code: bytes) -> bool:
    return _NUMBER.fullmatch(code) is not None


def number_type(literal: bytes) -> Type:
    literal = literal.lower()
    if not literal.startswith(b"0x") and (b"." in literal or b"e" in literal):
        return Type("float" if literal.endswith(b"f") else "double")
    suffix = literal[len(literal.rstrip(b"ul")) :]
    words = ["unsigned"] * (b"u" in suffix) + ["long"] * suffix.count(b"l")
    return Type(" ".join(words) or "int", temporary=True)


def after_cast(masked: bytes, start: int, end: int) -> int | None:
    """If a cast in brackets opens the expression, where its operand starts."""
    closed = brackets.after_brackets(masked, start)
    if closed is None or closed >= end or not _CAST_OPERAND.match(masked, closed):
        return None
    inside = masked[start + 1 : closed - 1].strip()
    if masked[skip_space(masked, closed)] in b"&*-" and not inside.endswith(b"*"):
        return None
    return closed if inside[:1].isalpha() or inside[:1] in (b"_", b":") else None


def binary_operators(masked: bytes, start: int, end: int) -> list[Span]:
    """The operators between two operands, outside all brackets."""
    found: list[Span] = []
    at = operand = start
    while mark := _OPERATOR.search(masked, at, end):
        token, at = mark[0], mark.end()
        is_prefix = skip_space(masked, operand) == mark.start()
        if token in b"([{":
            if is_prefix and token == b"(" and (closed := after_cast(masked, mark.start(), end)):
                operand = closed
            at = brackets.after_brackets(masked, mark.start()) or end
        elif token == b"<" and not masked[mark.start() - 1 : mark.start()].isspace():
            closed = brackets.after_template_arguments(masked, mark.start())
            if closed is not None and closed <= end:
                at = closed
            else:
                found.append(mark.span())
        elif is_prefix:
            operand = at
        elif token not in (b"->", b"++", b"--"):
            found.append(mark.span())
            operand = at
    return found
