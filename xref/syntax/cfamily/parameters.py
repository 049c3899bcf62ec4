"""Reads the parameter lists of functions, lambdas and templates."""

import re

from msgspec import Struct

from xref.syntax.cfamily.grammar import remembered
from xref.syntax.cfamily.shapes import WORD, Code, match_angles, skip_space, tidy
from xref.syntax.cfamily.sharing import read_declarator

_match_type_parameter = re.compile(
    rb"(?:typename|class)\b\s*(?:\.\.\.\s*)?(" + WORD + rb")?\s*(?:=|\Z)",
).match
_match_template = re.compile(rb"template\s*").match
_is_value = re.compile(r"true|false|nullptr|NULL|this|(?:\w+::)*k[A-Z]\w*").fullmatch


class Parameter(Struct, frozen=True, gc=False):
    name: str
    offset: int
    """Like `start` and `end`, from the opening bracket of the list."""
    start: int
    end: int
    type: str


class Parameters(Struct, frozen=True, gc=False):
    types: tuple[str, ...]
    required: int
    named: tuple[Parameter, ...]
    could_be_values: bool = False
    """Something here is no parameter, so `Timer t(5)` is a variable."""


@remembered
def read_parameters(written: bytes, attribute_macros: frozenset[bytes]) -> Parameters:
    """Reads a parameter list, given with its parentheses."""
    code = Code(written)
    types: list[str] = []
    named = []
    required = 0
    could_be_values = variadic = False
    for start, item in code.items(1, len(written) - 1):
        if item == b"...":
            variadic = True
            continue
        head = item if b"=" not in item else written[start : code.head_end(start)].rstrip()
        found = read_declarator(head, attribute_macros)
        if found is None or not found.type or (not found.name and _is_value(found.type)):
            could_be_values = True
            types.append(tidy(head))
        else:
            could_be_values = could_be_values or (found.is_function and not found.name)
            types.append(found.type)
            if found.name:
                named.append(
                    Parameter(found.name, start + found.offset, start, start + len(item), found.type)
                )
        if types[-1].endswith("..."):
            variadic = True
            types.pop()
        elif len(head) == len(item):
            required = len(types)
    if types == ["void"]:
        types, required = [], 0
    return Parameters((*types, "...") if variadic else tuple(types), required, tuple(named), could_be_values)


@remembered
def read_template_parameters(written: bytes, attribute_macros: frozenset[bytes]) -> tuple[Parameter, ...]:
    """The named parameters of a template, given with its angle brackets."""
    code = Code(written[:-1])
    named = []
    for start, item in code.items(1, len(code.text)):
        at = 0
        if (nested := _match_template(item)) and (inner := match_angles(item, nested.end())):
            at = skip_space(item, inner.end())
        end = start + len(item)
        if match := _match_type_parameter(item, at):
            if match[1]:
                named.append(Parameter(tidy(match[1]), start + match.start(1), start, end, "typename"))
        else:
            found = read_declarator(written[start : code.head_end(start)].rstrip(), attribute_macros)
            if found and found.name and found.type:
                named.append(Parameter(found.name, start + found.offset, start, end, found.type))
    return tuple(named)
