"""Prepares Python source for its grammar, which is slow and can crash; and finds its GPU kernels."""

import re
from bisect import bisect_left
from collections.abc import Collection

from xref.languages.parsing import ParsedFile
from xref.languages.tagged.nodes import bracketed
from xref.model.facts import FUNCTION_KINDS
from xref.patterns import compile_possessive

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
_DECORATOR = re.compile(rb"\n[ \t]*@(\w+)([\w.]*)")
_ON_DEVICE = re.compile(rb"\bdevice\s*=\s*True")
_GIVES_VALUE = re.compile(rb"\breturn[ \t]+(?!None\b)\S")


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


def mark_kernels(parsed: ParsedFile, decorators: Collection[str]) -> None:
    """Gives the functions that these decorators compile for a GPU the specifier that CUDA would."""
    masked, decls = parsed.masked, parsed.facts.decls
    if not any(name.rpartition(".")[2].encode() in masked for name in decorators):
        return
    imports = {decl.name: decl.type for decl in decls if decl.role == "alias"}
    for found in _DECORATOR.finditer(masked):
        first, rest = found[1].decode(), found[2].decode()
        if first + rest not in decorators and imports.get(first, first) + rest not in decorators:
            continue
        at = bisect_left(decls, found.end(), key=lambda decl: decl.offset)
        if at < len(decls) and (decl := decls[at]).kind in FUNCTION_KINDS:
            # A kernel returns nothing.
            is_helper = _ON_DEVICE.search(masked, found.end(), decl.start) or _GIVES_VALUE.search(
                masked, decl.head_end, decl.end
            )
            decl.specifiers += ("__device__" if is_helper else "__global__",)
