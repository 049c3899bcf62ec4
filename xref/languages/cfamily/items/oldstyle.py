"""Reads what C wrote before it had prototypes."""

import re

from msgspec import Struct

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.declarators import Declarator
from xref.languages.cfamily.items.objects import read_declarators
from xref.languages.cfamily.items.parameters import Parameter
from xref.languages.cfamily.items.shapes import MACRO_WORD, PARENS, Code, find_words, tidy
from xref.languages.cfamily.items.sharing import read_declarator

# `int add(a, b) int a; int b; {`, from the opening parenthesis on.
_match_definition = re.compile(
    rb"(\(\s*+"
    + WORD
    + rb"(?:\s*+,\s*+"
    + WORD
    + rb")*\s*+\))(?:\s*+[A-Za-z_][^;{}=]{1,200}+;){1,32}\s*+(?=\{)"
).match
_search_wrapper = re.compile(
    rb"(?<=[\w)])\s++(?!__attribute|__declspec)(" + MACRO_WORD + rb"\s*+\()\s*+(" + PARENS + rb")\s*+(\))"
).search
_match_prototype = re.compile(
    rb"\(\s*+(?:(?:void|int|long|char|short|unsigned|double|float)\b|\)|\w++[\s*]++[\w)*,]|\w+_t\b|\w++\s*+,)"
).match


class OldStyleHead(Struct, gc=False):
    function: Declarator
    parameters: tuple[Parameter, ...]
    """Their offsets count from the start of the file."""
    brace: int


def read_old_style(code: Code, at: int, stop: int, attribute_macros: frozenset[bytes]) -> OldStyleHead | None:
    """The head that starts at `at` and opens its list before `stop`, if its parameters are declared after."""
    text = code.text
    opening = text.find(b"(", at, stop)
    match = _match_definition(text, opening) if opening >= 0 else None
    function = match and read_declarator(text[at : match.end(1)], attribute_macros)
    if match is None or function is None or not function.is_function or not function.name:
        return None
    types: dict[str, str] = {}
    start = match.end(1)
    while (start := skip_space(text, start)) < match.end():
        end = code.head_end(start)
        if first := read_declarator(text[start:end].rstrip(), attribute_macros):
            declared, _ = read_declarators(code, first, start, end, attribute_macros)
            types |= {each.declarator.name: each.declarator.type for each in declared}
        start = text.index(b";", start) + 1
    parameters = tuple(
        Parameter(name := tidy(word[0]), word.start(), word.start(), word.end(), types.get(name, "int"))
        for word in find_words(text, *match.span(1))
    )
    is_declared = any(parameter.name in types for parameter in parameters)
    return OldStyleHead(function, parameters, match.end()) if is_declared else None


def without_prototype_wrapper(head: bytes) -> bytes:
    """Blanks the macro in `int pack OF((int level))`, which hid the parameters from old compilers."""
    wrapper = _search_wrapper(head)
    if wrapper is None or not _match_prototype(wrapper[2]):
        return head
    before = head[: wrapper.start()]
    if b"(" in before and not re.search(rb"\(\s*+\*\s*+\w++\s*+\)\Z", before):
        return head
    return (
        before.ljust(wrapper.start(2))
        + wrapper[2].ljust(wrapper.end() - wrapper.start(2))
        + head[wrapper.end() :]
    )
