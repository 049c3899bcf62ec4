"""Reads macros and includes, and takes the directives out of the code.

Generated headers hold millions of one-line macros, so the loop in `scan_directives` does as little as it can.
"""

import re
from bisect import bisect_right

from msgspec import Struct

from xref.languages.brackets import WORD
from xref.languages.cfamily.items.shapes import any_run
from xref.model.facts import Decl, Include
from xref.text import column_at

_LONGEST_ALIAS = 160

_DIRECTIVE = re.compile(rb"\n[ \t\f]*+#[ \t]*+(?:define[ \t]++(" + WORD + rb")|(\w*+))[^\n]*+")
# Runs on the unmasked text, where a backslash or a line break inside a comment can still be seen.
_match_logical_line = re.compile(
    any_run(
        rb"[^\n\\/\"']++",
        rb"\\[ \t]*+\n",
        rb"/\*(?s:.*?)\*/",
        rb"//" + any_run(rb"[^\n\\]++", rb"\\\n?"),
        rb'"' + any_run(rb'[^\n\\"]++', rb"\\(?s:.)") + rb'"',
        rb"'(?:\\.|[^\n\\])'",
        rb"/(?!\*)|[\\\"']",
    )
).match
_match_target = re.compile(rb'\s*(?:<([^>\n]+)>|"([^"\n]+)")').match
_match_continued_name = re.compile(rb"[\s\\]*+(" + WORD + rb")[ \t]*+").match
_match_parameters = re.compile(rb"\(([^()]*)\)").match
_is_words = re.compile(rb"[\w\s:\\]+(?:\(\))?").fullmatch
_is_call_or_words = re.compile(rb"[\w\s:\\(),]+").fullmatch
_STARTS_WORD = frozenset(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz:\\ ")
_MAY_CONTINUE = frozenset(b"\\ \t")
_CONDITIONALS = frozenset(b"if ifdef ifndef elif elifdef elifndef else endif".split())
_INCLUDES = frozenset({b"include", b"include_next", b"import"})


class Conditional(Struct, gc=False):
    """One `#if`, `#elif`, `#else` or `#endif` line."""

    keyword: bytes
    start: int
    end: int
    is_never: bool
    """It is `#if 0`."""


class Directives(Struct, gc=False):
    macros: list[Decl]
    includes: list[Include]
    conditionals: list[Conditional]
    code_spans: list[tuple[int, int]]
    """The stretches between directives."""
    undefined_at: dict[int, int] = {}
    """Where `#undef` ends a macro, by the offset of the macro's name."""
    undefinitions: list[tuple[int, str]] = []


def scan_directives(text: bytes, masked: bytes) -> Directives:
    found = Directives([], [], [], [])
    add_macro, add_span = found.macros.append, found.code_spans.append
    count_lines, is_ascii = text.count, text.isascii()
    line, counted, resume = 1, 0, 0
    # The pattern starts at a line break, which is far quicker than `^`. The added one shifts offsets by one.
    for match in _DIRECTIVE.finditer(b"\n" + masked):
        start, end = match.span()
        if start < resume:
            continue
        end -= 1
        if start > resume + 1:
            add_span((resume, start))
        line += count_lines(b"\n", counted, start)
        counted = start
        end_line = line
        if masked[end - 1] in _MAY_CONTINUE and text[end - 2 : end] != b"*/":
            if logical_line := _match_logical_line(text, start):
                end = max(end, logical_line.end())
            end_line += count_lines(b"\n", start, end)
        resume = end

        name = match[1]
        if name is not None:
            offset = match.start(1) - 1
        elif match[2] == b"define" and (continued := _match_continued_name(masked, match.end(2) - 1, end)):
            name, offset = continued[1], continued.start(1)
            line += count_lines(b"\n", start, offset)
            counted = offset
        else:
            _add_other(found, text, masked, match[2], line, (start, match.end(2) - 1, end))
            continue
        name_end = offset + len(name)
        column = offset - start + 1 if is_ascii and counted == start else column_at(text, offset)
        body = masked[name_end:end].rstrip()
        end = name_end + len(body)
        macro = Decl(
            name.decode("utf-8", "replace"), "macro", line, column, end_line, offset, start, name_end, end
        )
        add_macro(macro)
        if body[:1] == b"(":
            _add_parameters(macro, masked)
            body = masked[macro.head_end : end]
        body = body.lstrip()
        if body and body[0] in _STARTS_WORD:
            macro.type = _short_run_of_words(body)
    add_span((resume, len(text)))
    if found.undefinitions:
        _mark_undefined(found)
    return found


def _add_other(
    found: Directives, text: bytes, masked: bytes, keyword: bytes, line: int, offsets: tuple[int, int, int]
) -> None:
    start, rest, end = offsets
    if keyword in _CONDITIONALS:
        found.conditionals.append(Conditional(keyword, start, end, masked[rest:end].strip() == b"0"))
    elif keyword == b"undef" and (word := _match_continued_name(masked, rest, end)):
        found.undefinitions.append((start, word[1].decode(errors="replace")))
    elif keyword in _INCLUDES and (target := _match_target(text, rest, end)):
        name = (target[1] or target[2]).decode(errors="replace")
        found.includes.append(Include(line, name, target[1] is not None))


def _mark_undefined(found: Directives) -> None:
    places: dict[str, list[int]] = {}
    for offset, name in found.undefinitions:
        places.setdefault(name, []).append(offset)
    for macro in found.macros:
        if (later := places.get(macro.name)) and later[-1] > macro.offset:
            found.undefined_at[macro.offset] = later[bisect_right(later, macro.offset)]
            macro.specifiers = ("undefined",)


def _add_parameters(macro: Decl, masked: bytes) -> None:
    if parameters := _match_parameters(masked, macro.head_end, macro.end):
        names = parameters[1].replace(b"\\", b" ").decode(errors="replace").split(",")
        macro.params = tuple("..." if "..." in name else name.strip() for name in names if name.strip())
        macro.required = len(macro.params) - macro.params.count("...")
        macro.head_end = parameters.end()


def _short_run_of_words(body: bytes) -> str:
    """The body of a macro that only stands for a name, a type or some attributes; else nothing."""
    if body.isalnum():
        return body.decode() if len(body) <= _LONGEST_ALIAS else ""
    if len(body) <= 4 * _LONGEST_ALIAS and (_is_words(body) or (b"__" in body and _is_call_or_words(body))):
        words = b" ".join(body.replace(b"\\", b" ").split())
        if len(words) <= _LONGEST_ALIAS:
            return words.decode()
    return ""


def without_directives(spliced: bytes, directives: Directives) -> bytes:
    """The text with each directive turned to spaces."""
    pieces = []
    copied = 0
    for start, end in directives.code_spans:
        pieces += [b" " * (start - copied), spliced[start:end]]
        copied = end
    return b"".join(pieces)
