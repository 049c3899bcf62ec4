"""Finds comments and strings without parsing. This runs on every file, so each style is one regex.

A style is a list of alternatives. Each starts with a literal character, which lets `re` skip the code in
between at its fastest. One with no group is a comment. In the others a group marks the inside of a `string`,
the inside of a `template` (a string with holes of code in it), or a piece of `code` that must not be misread.

Time stays linear because an alternative that has looked far ahead always matches: what is never closed runs
to the end of its line or of the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Literal, NamedTuple

from xref.model.languages import LANGUAGES
from xref.patterns import compile_possessive

Region = tuple[int, int, Literal["comment", "string"]]


class Style(NamedTuple):
    alternatives: tuple[str, ...]
    hole: str = ""
    """Finds the holes of a template. Group 1 is the code; a match without it is an escape."""


def _quoted(quote: str, *, lines: bool = False, group: str = "string", after: str = "") -> str:
    """A literal with backslash escapes. `after` is a test made just past the first quote."""
    first, rest = quote[0], quote[1:]
    stops = first + r"\\" + ("" if lines else r"\n")
    lone_quote = f"|{first}(?!{rest})" if rest else ""
    return rf"{first}{after}{rest}(?P<{group}>(?:[^{stops}]++|\\.{lone_quote})*+)(?:{quote})?"


def _nesting_comment(depth: int) -> str:
    inner = f"{_nesting_comment(depth - 1)}|" if depth else ""
    return rf"/\*(?:[^*/]++|{inner}\*(?!/)|/)*+(?:\*/)?"


_LINE_COMMENT = r"//[^\n]*+"
_BLOCK_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_WORD_HASH_COMMENT = r"#(?<![^\s;(]#)[^\n]*+"
_CHARACTER = r"'(?P<string>(?:[^'\\\n]|\\.){1,12}+)'"

_C_RAW_STRING = (
    r'"(?<=R")(?:(?<=\bR")|(?<=\b[LuU]R")|(?<=\bu8R"))'
    r'(?P<string>(?P<fence>[^\s()\\"]{0,16}+)\((?:[^)]++|\)(?!(?P=fence)"))*+(?:\)(?P=fence))?)"?'
)
# An apostrophe that follows a word separates digits or is prose, as in `#error don't`.
_C_CHARACTER = (
    r"'(?:(?<!\w')|(?<=\b[LuU]')|(?<=\bu8')|(?<=\bcase')|(?<=\breturn'))"
    r"(?P<string>\\N\{[\w -]{1,90}+\}|(?:[^'\\\n]|\\.){1,12}+)'"
)
_BRACED = r"(?:[^{}]|\{[^{}]{0,400}+\}){0,400}+"
_JAVASCRIPT_REGEX = (
    r"/(?:(?<=[=(,:;!&|?\[]/)|(?<=[=(,:;!&|?\[{ ] /)|(?<=\breturn /))(?![ >])"
    r"(?P<string>(?:[^/\\\[\n]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,60}+\]){1,200}+)/"
)
_HERE_DOCUMENT = (
    r"""<(?<!<<)<-?[ \t]{0,8}+['"\\]?(?P<fence>[A-Za-z_]\w{0,60}+)(?![^\n]{0,200}\)\))[^\n]{0,400}+"""
    r"(?P<template>(?:\n(?!\t*+(?P=fence)(?:\n|\Z))[^\n]*+)*+)"
)
# Help runs on through the lines that are as far indented as its first, and others that start with no keyword.
_KCONFIG_HELP = (
    r"\n[ \t]*+(?:---)?help(?:---)?[ \t]*+(?P<string>(?:\n[ \t]*+(?=\n))*+(?=\n(?P<fence>[ \t]++))"
    r"(?:\n(?:[ \t]*+(?=\n)|(?P=fence)[^\n]*+|[ \t]++(?!(?:config|menuconfig|depends|select|imply|default"
    r"|def_\w+|range|visible|if|endif|choice|endchoice|menu|endmenu|comment|source)\b)[^\n]*+))*+)"
)


_TRIPLE_QUOTED = r'"""(?P<%s>(?:[^"]++|"(?!""(?!")))*+)(?:""")?'
_DOLLAR_HOLE = rf"\\.|\$\$|\$([A-Za-z_]\w*+|\{{{_BRACED}\}})"
_PERL_MARKS = "/|!#@"
_BRACKETED = r"(?:[^()\n]|\((?:[^()\n]|\([^()\n]{0,200}+\)){0,200}+\)){0,400}+"
_FORTRAN = (
    r"![^\n]*+",
    *(rf"{mark}(?P<string>(?:[^{mark}&\n]++|&[ \t]*+\n[ \t]*+&|&)*+){mark}?" for mark in "\"'"),
)
# In fixed form the first five columns hold only labels and the marks of comments, and no line ends in `&`.
_FREE_FORM = rb"(?im)^(?:[abe-z]| {1,4}[a-z]|(?! {5}&)[^c*!\n][^!\n]{0,70}& *$)"
_FIXED_FORM = rb"(?im)^(?:[c*](?![\w(]| *=)| {5}[^\s0a-z!])"


def _with_holes(opener: str, hole: str, *, lines: bool = False, after: str = "", quote: str = '"') -> str:
    """A template whose holes may hold quotes. `opener` is the character with which a hole starts."""
    stops = quote + r"\\" + opener + ("" if lines else r"\n")
    lone = f"|[{opener}]" if opener else ""
    return rf"{quote}{after}(?P<template>(?:[^{stops}]++|{hole}|\\.{lone})*+){quote}?"


def _here_document(opener: str, name: str) -> str:
    """Its last line may be indented. `name` tells its fence from those of other alternatives."""
    return (
        rf"""{opener}['"]?(?P<{name}>[A-Z_]\w{{0,60}}+)[^\n]{{0,400}}+"""
        rf"(?P<template>(?:\n(?![ \t]*+(?P={name})\b)[^\n]*+)*+)"
    )


def _delimited(prefix: str, group: str = "string", marks: str = "/|!") -> Iterator[str]:
    """Literals such as `%w(a b)` and `qq{a}`. Brackets nest once."""
    for left, right in ("()", "[]", "{}", "<>"):
        plain = rf"[^\\\{left}\{right}]++|\\."
        yield rf"{prefix}\{left}(?P<{group}>(?:{plain}|\{left}(?:{plain})*+\{right}?)*+)\{right}?"
    for mark in marks:
        yield rf"{prefix}\{mark}(?P<{group}>(?:[^\\\n\{mark}]++|\\.)*+)\{mark}?"


# Where no value ends before a slash, it starts a regex.
_SLASHED = (
    r"/(?:(?<=[=(,~!&|{\[]/)|(?<=[=(,~!&|{\[:?>] /)|(?<=\bif /)|(?<=\b(?:when|grep) /)|(?<=\bsplit /)"
    r"|(?<=\bunless /)|(?<=  /)(?! ))(?P<template>(?:[^/\\\n]|\\[^\n]){1,400}+)/"
)


def _python_strings() -> Iterator[str]:
    for quote in ('"""', "'''", '"', "'"):
        first = quote[0]
        formatted = rf"(?:(?<=\b[fFt]{first})|(?<=\b[rR][fF]{first})|(?<=\b[fF][rR]{first}))"
        yield _quoted(quote, lines=len(quote) == 3, group="template", after=f"(?<=\\w{first}){formatted}")
        yield _quoted(quote, lines=len(quote) == 3)


STYLES: dict[str, Style] = {
    "c": Style(
        (r"//[^\n]*+(?:(?<=\\)\n[^\n]*+)*+", _BLOCK_COMMENT, _C_RAW_STRING, _quoted('"'), _C_CHARACTER)
    ),
    "python": Style(
        (r"#[^\n]*+", *_python_strings()), hole=r"\{\{|\\N\{|\{([^{}]*?)(?:![rsa])?(?:\}|:[^{}\])]*+(?=[{}]))"
    ),
    "rust": Style(
        (
            _LINE_COMMENT,
            _nesting_comment(6),
            r'r(?=[#"])(?:(?<!\wr)|(?<=\b[bc]r))(?P<fence>\#{0,255}+)"'
            r'(?P<string>(?:[^"]++|"(?!(?P=fence)))*+)(?:"(?P=fence))?',
            _quoted('"', lines=True),
            # Exactly one character, or else the apostrophe starts a lifetime.
            r"'(?P<string>[^'\\\n][\x80-\xbf]{0,3}|\\.[\w{}]{0,10}+)'",
        )
    ),
    "go": Style((_LINE_COMMENT, _BLOCK_COMMENT, _quoted('"'), _CHARACTER, r"`(?P<string>[^`]*+)`?")),
    "java": Style((_LINE_COMMENT, _BLOCK_COMMENT, _quoted('"""', lines=True), _quoted('"'), _quoted("'"))),
    "javascript": Style(
        (
            _LINE_COMMENT,
            _BLOCK_COMMENT,
            _JAVASCRIPT_REGEX,
            _quoted('"'),
            _quoted("'", after=r"(?<!\w')"),
            rf"`(?P<template>(?:[^`\\$]++|\\.|\$\{{{_BRACED}\}}|\$)*+)`?",
        ),
        hole=rf"\\.|\$(\{{{_BRACED}\}})",
    ),
    "shell": Style(
        (
            _WORD_HASH_COMMENT,
            r"\\(?P<code>.)",
            _HERE_DOCUMENT,
            _quoted("'", lines=True, after=r"(?<=\$')"),
            r"'(?P<string>[^']*+)'?",
            r'"(?P<template>(?:[^"\\$]++|\\.|\$\([^()]{0,400}+\)|\$)*+)"?',
        ),
        hole=r"\\.|(\$(?:\w++|\{[#!]?\w++\}?|\([^()]{0,400}+\)))",
    ),
    "cmake": Style(
        (
            r"#\[(?:\[(?:[^\]]++|\](?!\]))*+(?:\]\])?|={1,9}+\[(?:[^\]]++|\](?!={1,9}+\]))*+(?:\]=++\])?)",
            r"#[^\n]*+",
            r"\\(?P<code>.)",
            r"\[(?<![^\s(]\[)(?P<fence>={0,9}+)\[(?P<string>(?:[^\]]++|\](?!(?P=fence)\]))*+)(?:\](?P=fence)\])?",
            _quoted('"', lines=True, group="template"),
        ),
        hole=r"\\.|(\$\{\w++\}?)",
    ),
    # For files that mix prose and code, where a quote counts only if it closes on its line.
    "hash": Style(
        (
            _WORD_HASH_COMMENT,
            r'"(?<!\\")(?P<string>(?:[^"\\\n]++|\\.){0,100}+)"',
            r"'(?<!\w')(?P<string>[^'\n]{0,400}+)'",
        )
    ),
    # Each assembler has its own mark for comments, which is an operator to another. Only plain cases count.
    "asm": Style(
        (
            _LINE_COMMENT,
            _BLOCK_COMMENT,
            r"\n[ \t]*+;[^\n]*+",
            r"\#(?<![^\s]\#)(?=[\s\#])(?![ \t]*+(?:if|el|endif|define|undef|include))(?<!\#\#)(?!\# )[^\n]*+",
            r"@(?<![^\s]@)(?=\s)[^\n]*+",
            _quoted('"'),
        )
    ),
    "kconfig": Style((_KCONFIG_HELP, r"#[^\n]*+", _quoted('"'), _quoted("'"))),
    # Quotes mean nothing to make, which expands the variables between them.
    "make": Style(
        (r"\\(?P<code>.)", _WORD_HASH_COMMENT, r'"(?P<template>(?:[^"\\\n]++|\\.){0,100}+)"'),
        hole=r"(\$[({]\w++)",
    ),
    "dashes": Style((r"--[^\n]*+", r"\{-(?:[^-]++|-(?!\}))*+(?:-\})?", _quoted('"', after=r"(?<!'\")"))),
    "lisp": Style((r"\\(?P<code>.)", r";[^\n]*+", _quoted('"', lines=True))),
    "ml": Style((r"\(\*(?!\))(?:[^*]++|\*(?!\)))*+(?:\*\))?", _quoted('"', after=r"(?<!'\")"))),
    "percent": Style((r"%[^\n]*+", _quoted('"'), r"'(?<![\w)\]}.']')(?P<string>[^'\n]*+)'?")),
    "css": Style((_BLOCK_COMMENT, _quoted('"'), _quoted("'"))),
    "fortran": Style(_FORTRAN),
    "fixed_fortran": Style((*(rf"{mark}(?<![^\n].)[^\n]*+" for mark in ("c", "C", r"\*")), *_FORTRAN)),
    "lua": Style(
        (
            r"--(?:\[(?:\[(?:[^\]]++|\](?!\]))*+(?:\]\])?|={1,9}+\[(?:[^\]]++|\](?!={1,9}+\]))*+(?:\]=++\])?)|[^\n]*+)",
            r"\[(?P<fence>={0,9}+)\[(?P<string>(?:[^\]]++|\](?!(?P=fence)\]))*+)(?:\](?P=fence)\])?",
            _quoted('"'),
            _quoted("'"),
        )
    ),
    "kotlin": Style(
        (
            _LINE_COMMENT,
            _nesting_comment(6),
            _TRIPLE_QUOTED % "template",
            _with_holes("$", rf"\$\{{{_BRACED}\}}"),
            _CHARACTER,
        ),
        hole=_DOLLAR_HOLE,
    ),
    "scala": Style(
        (
            _LINE_COMMENT,
            _nesting_comment(6),
            (_TRIPLE_QUOTED % "template").replace('"', r'"(?<=\w")', 1),
            _TRIPLE_QUOTED % "string",
            _with_holes("$", rf"\$\{{{_BRACED}\}}", after=r'(?<=\w")'),
            _quoted('"'),
            r"'(?P<string>[^'\\\n][\x80-\xbf]{0,3}|\\.\w{0,4}+)'",
        ),
        hole=_DOLLAR_HOLE,
    ),
    "csharp": Style(
        (
            _LINE_COMMENT,
            _BLOCK_COMMENT,
            r"\#(?:region|endregion|error|warning|pragma)\b[^\n]*+",
            (_TRIPLE_QUOTED % "template").replace('"', r'"(?<=\$")', 1),
            (_TRIPLE_QUOTED % "string").replace('"', r'"(?<!@")', 1),
            r'"(?:(?<=\$@")|(?<=@\$"))(?P<template>(?:[^"]++|"")*+)"?',
            r'"(?<=@")(?P<string>(?:[^"]++|"")*+)"?',
            _with_holes("{", r"\{\{|\{[^{}\n]{0,400}+\}", after=r'(?<=\$")'),
            _quoted('"'),
            _CHARACTER,
        ),
        hole=r"\{\{|(\{[^{}\n]{0,400}+\})",
    ),
    "swift": Style(
        (
            _LINE_COMMENT,
            _nesting_comment(6),
            r'\#(?<!\#\#)(?P<fence>\#{0,9}+)"(?P<string>(?:[^"]++|"(?!\#(?P=fence)))*+)(?:"\#(?P=fence))?',
            _TRIPLE_QUOTED % "template",
            _with_holes("", rf"\\\({_BRACKETED}\)"),
        ),
        hole=rf"\\(\({_BRACKETED}\))|\\.",
    ),
    "ruby": Style(
        (
            r"\#[^\n]*+",
            r"=(?<![^\n]=)begin\b(?:[^\n]++|\n(?!=end))*+(?:\n=end)?",
            r"_(?<![^\n]_)_END__\n.*+",
            r"""\$(?P<code>['"`/])""",
            r"""\?(?<![\w)\]]\?)(?P<string>['"`\#])(?=[\s,)])""",
            _here_document(r"<(?<![\w<]<)<[-~]?", "fence"),
            *_delimited(r"%(?<![\w)\]]%)[qwi]"),
            *_delimited(r"%(?<![\w)\]]%)[QWIrx]?", "template"),
            _SLASHED,
            _with_holes(r"\#", rf"\#\{{{_BRACED}\}}", lines=True),
            _with_holes(r"\#", rf"\#\{{{_BRACED}\}}", quote="`", after="(?<!def `)"),
            _quoted("'", lines=True),
        ),
        hole=rf"\\.|\#(\{{{_BRACED}\}})",
    ),
    "perl": Style(
        (
            r"\#[^\n]*+",
            r"=(?<![^\n]=)[a-z](?:[^\n]++|\n(?!=cut))*+(?:\n=cut)?",
            r"_(?<![^\n]_)_(?:END|DATA)__\n.*+",
            r"""\$(?P<code>['"`/\#])""",
            _here_document(r"<(?<!<<)<~?", "fence"),
            # With the flag `e`, what replaces the pattern is code.
            r"s(?<![\w$@%&>\\]s)/(?P<template>(?:[^/\\\n]|\\.){0,200}+)/(?=(?:[^/\\\n]|\\.){0,200}+/[a-z]{0,4}e)",
            *(
                rf"s(?<![\w$@%&>\\]s)\{mark}(?P<template>(?:[^\{mark}\\\n]++|\\.)*+\{mark}?"
                rf"(?:[^\{mark}\\\n]++|\\.)*+)\{mark}?"
                for mark in _PERL_MARKS
            ),
            *_delimited(r"q(?<![\w$@%&>]q)", "string", _PERL_MARKS),
            *_delimited(r"q(?<![\w$@%&>]q)[qrx]", "template", _PERL_MARKS),
            *_delimited(r"m(?<![\w$@%&>]m)", "template", _PERL_MARKS),
            r"s(?<![\w$@%&>\\]s)\{(?P<template>(?:[^{}\\]++|\\.|\{[^{}]{0,99}+\}?)*+)\}?",
            _SLASHED,
            # Some regexes go unnoticed, so a quote counts only if it closes soon.
            r'"(?P<template>(?:[^"\\\n]++|\\.){0,200}+(?:\n(?:[^"\\\n;]++|\\.){0,200}+){0,20}+)"',
            r"'(?<!\w')(?P<string>(?:[^'\\\n]++|\\.){0,200}+(?:\n[^'\n;]*+){0,20}+)'",
        ),
        hole=r"\\.|([$@]\#?[A-Za-z_][\w]*+(?:::\w++)*+|[$@]\{[^{}\n]{1,200}+\})",
    ),
    "php": Style(
        (
            r"\?>(?P<string>(?:[^<]++|<(?!\?))*+)",
            r"<(?<!.<)(?!\?)(?P<string>(?:[^<]++|<(?!\?))*+)",
            r"//(?:[^\n?]++|\?(?!>))*+",
            r"\#(?!\[)(?:[^\n?]++|\?(?!>))*+",
            _BLOCK_COMMENT,
            _here_document(r"<(?<!<<)<<[ \t]?", "fence").replace("[A-Z_]", "[A-Za-z_]"),
            _with_holes("{", r"\{\$[^{}\n]{0,400}+\}", lines=True),
            _quoted("'", lines=True),
        ),
        hole=r"\\.|(\$[A-Za-z_]\w*+(?:->\w++)?|\{\$[^{}\n]{0,400}+\})",
    ),
    "systemverilog": Style((_LINE_COMMENT, _BLOCK_COMMENT, _quoted('"', after='(?<!`")'))),
    "sql": Style((r"--[^\n]*+", _BLOCK_COMMENT, r"'(?P<string>[^']*+)'?")),
    "xml": Style((r"<!--(?:[^-]++|-(?!->))*+(?:-->)?",)),
}

_SNIFFED_BYTES = 32 * 1024
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class _Scanner(NamedTuple):
    tokens: re.Pattern[bytes]
    holes: re.Pattern[bytes]
    groups: dict[int, str]
    """Whether each group is a string, a template or code."""


@cache
def _scanner(style_name: str) -> _Scanner:
    style = STYLES[style_name]
    serial = count()
    pattern = "|".join(
        re.sub(r"\(\?P<(string|template|code)>", lambda group: f"(?P<{group[1]}_{next(serial)}>", alternative)
        for alternative in style.alternatives
    )
    tokens = compile_possessive(pattern.encode(), re.DOTALL)
    groups = {number: name.partition("_")[0] for name, number in tokens.groupindex.items()}
    return _Scanner(tokens, compile_possessive(style.hole.encode(), re.DOTALL), groups)


def is_fixed_form(text: bytes) -> bool:
    """Of Fortran. The text tells, since names such as `.F` and `.inc` are used for both forms."""
    free, fixed = (len(re.findall(signs, text[:_SNIFFED_BYTES])) for signs in (_FREE_FORM, _FIXED_FORM))
    return not free or fixed > 4 * free


def _style_of(language: str, text: bytes) -> str:
    if language == "fortran" and is_fixed_form(text):
        return "fixed_fortran"
    return LANGUAGES[language].style if language in LANGUAGES else ""


def regions(text: bytes, language: str) -> list[Region]:
    """The comments and string literals, in order, with their delimiters. Holes of code split a template."""
    style = _style_of(language, text)
    if not style:
        return []
    scanner = _scanner(style)
    found: list[Region] = []
    for token in scanner.tokens.finditer(text):
        group = token.lastindex
        if group is None:
            found.append((*token.span(), "comment"))
        elif scanner.groups[group] == "string":
            found.append((*token.span(), "string"))
        elif scanner.groups[group] == "template":
            pieces = _between_holes(scanner, text, *token.span(group))
            if text[token.start()] != ord("<"):  # The line that opens a here-document is code.
                pieces[0] = (token.start(), pieces[0][1])
                pieces[-1] = (pieces[-1][0], token.end())
            found.extend((start, end, "string") for start, end in pieces if start < end)
    return found


def mask(text: bytes, language: str) -> bytes:
    """The text with comments and the insides of literals turned to spaces. Quotes and newlines stay.

    In the C family a backslash that ends a line stays too, so that a directive keeps its length in lines.
    """
    style = _style_of(language, text)
    if not style:
        return text
    scanner = _scanner(style)
    masked = bytearray(text)
    if style == "c" and b"\\\n" in text:
        blank = bytearray(b"\\\n").join([part.translate(_BLANKS) for part in text.split(b"\\\n")])
    else:
        blank = masked.translate(_BLANKS)
    groups = scanner.groups
    for token in scanner.tokens.finditer(text):
        group = token.lastindex or 0
        start, end = token.span(group)
        if not group or groups[group] == "string":
            masked[start:end] = blank[start:end]
        elif groups[group] == "template":
            for piece_start, piece_end in _between_holes(scanner, text, start, end):
                masked[piece_start:piece_end] = blank[piece_start:piece_end]
    return bytes(masked)


def _between_holes(
    scanner: _Scanner, text: bytes, start: int, end: int, depth: int = 3
) -> list[tuple[int, int]]:
    """The literal stretches of a template and of strings in its holes. The first and last may be empty."""
    pieces = []
    for hole in scanner.holes.finditer(text, start, end):
        if hole.lastindex:
            pieces.append((start, hole.start(1)))
            for inner in scanner.tokens.finditer(text, *hole.span(1)):
                if inner.lastindex and scanner.groups[inner.lastindex] == "string":
                    pieces.append(inner.span(inner.lastindex))
                elif inner.lastindex and scanner.groups[inner.lastindex] == "template" and depth:
                    pieces += _between_holes(scanner, text, *inner.span(inner.lastindex), depth - 1)
            start = hole.end(1)
    pieces.append((start, end))
    return pieces
