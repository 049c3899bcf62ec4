"""Overwrites what a grammar cannot take, since one error may cost the rest of a file. Every offset stays."""

import re
from collections.abc import Callable

from xref.languages.lexical import is_fixed_form, regions
from xref.languages.tagged import python
from xref.languages.tagged.nodes import bracketed
from xref.patterns import compile_possessive

_DIRECTIVE = compile_possessive(rb"(?m)^[ \t]*+#(?:[^\n\\]++|\\\n?)*+")
_SEQUENCE_NUMBER = re.compile(rb"(?m)(?<=^.{72})[\w ]{7}\d$")
_BLANK_LINES = compile_possessive(rb"\n(?: *+\n)++")
_CONTINUATION = re.compile(rb"\n(?: {5}[^\s0]|\t[1-9])")

_VERILOG_DIRECTIVE = compile_possessive(
    rb"`(?:(?:ifn?def|elsif|undef)[ \t]++\w++|else\b|endif\b|include[^\n]*+)"
)
_VERILOG_MACRO_BODY = compile_possessive(rb"(`define[ \t]++\w++)((?:[^\n\\]++|\\\n?)*+)")
_VERILOG_MACRO_STATEMENT = compile_possessive(
    rb"(?m)^[ \t]*+`(?!define\b)\w++(?:[ \t]*+(?=\()" + bracketed(8) + rb")?[ \t]*+;?[ \t]*+$"
)

_BEFORE_CLOSING_BRACE = re.compile(rb" (?<=[\w)}>?] )\}")
_KOTLIN_MISREAD = compile_possessive(
    rb"\bannotation(?= class\b)|@\w++(?:\([^()\n]{0,200}+\))?(?=\s++[gs]et\()"
)
_KOTLIN_CONSTRUCTOR = compile_possessive(
    rb"(\bclass \w++(?:<[^\n{}]{0,200}>)?)([\s\w@]{0,400}?\bconstructor\b)"
)
_KOTLIN_SOFT_KEYWORD = compile_possessive(
    rb"\b(?:abstract|annotation|by|const|enum|external|final|infix|inline|inner|internal|open|operator|out"
    rb"|override|private|protected|public|sealed|suspend|where)(?=[.,):\[?!]| [=!&|+*/<>-][= &|])"
)


def _blank(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])


def _fortran(text: bytes, masked: bytes) -> bytes:
    """The grammar knows only the free form, so each statement of the fixed form is put on one line."""
    code = bytearray(_DIRECTIVE.sub(_blank, masked))
    for start, end, _ in regions(text, "fortran"):
        code[start:end] = code[start:end].replace(b"\n", b" ")
    if not is_fixed_form(text):
        return bytes(code)
    lines = _BLANK_LINES.sub(lambda run: _blank(run)[1:] + b"\n", _SEQUENCE_NUMBER.sub(_blank, code))
    return _CONTINUATION.sub(_blank, lines)


def _systemverilog(text: bytes, masked: bytes) -> bytes:
    """A macro's arguments and text need not be expressions."""
    code = bytearray(text)
    for directive in _VERILOG_DIRECTIVE.finditer(masked):
        code[directive.start() : directive.end()] = _blank(directive)
    for statement in _VERILOG_MACRO_STATEMENT.finditer(masked):
        is_listed = (
            masked[max(statement.start() - 400, 0) : statement.start()]
            .rstrip()
            .endswith((b",", b"(", b"{", b"="))
        )
        if not is_listed and not _VERILOG_DIRECTIVE.match(statement[0].lstrip()):
            code[statement.start() : statement.end()] = b";".ljust(len(statement[0]))
    for macro in _VERILOG_MACRO_BODY.finditer(text):
        if masked.startswith(b"`", macro.start()):
            code[macro.start(2) : macro.end(2)] = b" 1"[: len(macro[2])].ljust(len(macro[2]))
    return bytes(code)


def _kotlin(text: bytes, masked: bytes) -> bytes:
    """The grammar wants a line break after a class's last member, and none before its primary constructor.
    It takes the words that are only sometimes keywords for such even where they name a value, and
    misreads annotation classes and the annotations of accessors."""
    code = bytearray(text)
    for word in _KOTLIN_SOFT_KEYWORD.finditer(masked):
        code[word.start()] = ord("_")
    for space in _BEFORE_CLOSING_BRACE.finditer(masked):
        code[space.start()] = ord("\n")
    for modifier in _KOTLIN_MISREAD.finditer(masked):
        code[modifier.start() : modifier.end()] = _blank(modifier)
    for head in _KOTLIN_CONSTRUCTOR.finditer(masked):
        code[head.start(2) : head.end(2)] = head[2].replace(b"\n", b" ")
    return bytes(code)


SIMPLIFIERS: dict[str, Callable[[bytes, bytes], bytes]] = {
    "fortran": _fortran,
    "kotlin": _kotlin,
    "python": python.simplified,
    "systemverilog": _systemverilog,
}
"""By language. Each takes the text, and the same with its comments and strings masked."""
