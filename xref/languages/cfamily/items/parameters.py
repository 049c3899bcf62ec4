"""Reads the parameter lists of functions, lambdas and templates."""

import re

from msgspec import Struct

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.grammar import remembered
from xref.languages.cfamily.items.shapes import Code, match_angles, tidy
from xref.languages.cfamily.items.sharing import read_declarator

_match_type_parameter = re.compile(
    rb"(?:typename|class)\b\s*(\.\.\.\s*)?(" + WORD + rb")?\s*(?==|\Z)",
).match
_match_this = re.compile(rb"this\s++(?=[\w:])").match
_match_template = re.compile(rb"template\s*").match
_is_builtin = re.compile(
    r"(?:(?:const|unsigned|char|short|int|long|float|double|void)\b[ *&]*)+\.\.\."
).fullmatch
_is_value = re.compile(r"true|false|nullptr|NULL|this|(?:\w+::)*k[A-Z]\w*").fullmatch


class Parameter(Struct, frozen=True, gc=False):
    name: str
    offset: int
    """Like `start` and `end`, from the opening bracket of the list."""
    start: int
    end: int
    type: str
    default: str = ""
    """Like `is_pack`, only for the parameter of a template."""
    is_pack: bool = False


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
        if explicit_this := _match_this(item):
            at = start + explicit_this.end()
            if (own := read_declarator(item[explicit_this.end() :], attribute_macros)) and own.name:
                named.append(Parameter(own.name, at + own.offset, start, start + len(item), own.type))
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
        if types[-1].endswith("...") and _is_builtin(types[-1]) and not (found and found.name):
            variadic, types[-1] = True, types[-1].removesuffix("...")  # `int...` is `int, ...`
        if len(head) == len(item) and not types[-1].endswith("..."):
            required = len(types)
    if types == ["void"]:
        types, required = [], 0
    return Parameters((*types, "...") if variadic else tuple(types), required, tuple(named), could_be_values)


@remembered
def read_template_parameters(written: bytes, attribute_macros: frozenset[bytes]) -> tuple[Parameter, ...]:
    """The parameters of a template, given with its angle brackets. Those without a name are kept."""
    code = Code(written[:-1])
    parameters = []
    for start, item in code.items(1, len(code.text)):
        at = 0
        if (nested := _match_template(item)) and (inner := match_angles(item, nested.end())):
            at = skip_space(item, inner.end())
        end = start + len(item)
        if match := _match_type_parameter(item, at):
            name, offset = (tidy(match[2]), match.start(2)) if match[2] else ("", 0)
            kind, is_pack, stop = "template" if at else "typename", bool(match[1]), start + match.end()
        else:
            stop = code.head_end(start)
            head = written[start:stop].rstrip()
            found = read_declarator(head, attribute_macros)
            name, offset = (found.name, found.offset) if found and found.type else ("", 0)
            kind = found.type if found and found.type else tidy(head)
            kind, is_pack = kind.removesuffix("..."), kind.endswith("...")
        default = tidy(written[stop + 1 : end]) if code.byte(stop) == b"=" else ""
        parameters.append(Parameter(name, start + offset, start, end, kind, default, is_pack))
    return tuple(parameters)
