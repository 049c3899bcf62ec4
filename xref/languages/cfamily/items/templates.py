"""Reads template heads, and tells which is a declaration's own and which classes are specialised."""

import re

from msgspec import Struct
from msgspec.structs import replace

from xref.languages.brackets import WORD
from xref.languages.cfamily.items.parameters import Parameter, read_template_parameters
from xref.languages.cfamily.items.shapes import (
    MACRO_WORD,
    PARENS,
    any_run,
    match_angles,
    match_parens,
    words_in,
)
from xref.model.facts import TemplateParameter

_LONGEST_MENDED_HEAD = 2000
_COMPARISON = "@"
"""Stands in for a `<` that is no bracket."""

# A macro that is given template parameters, as in `LIB_TEMPLATE(class T) LIB_REQUIRES(Big<T>) void f(T)`.
HEAD_MACRO = (
    rb"(?:" + MACRO_WORD + rb"|(?:\w+_)?template(?:_\w++)?) ?"
    rb"(?=\((?:[^;{}()]{0,300}?,)??\s*+(?:class|typename)\b[\s.]*+\w*+\s*+[,=)])"
    rb"(?=" + PARENS + rb"[ \t]*+\n?[ \t]*+[\w\[(])"
)
_match_macro_constraints = re.compile(
    any_run(rb"\s*+" + PARENS, rb"\s*+" + MACRO_WORD + PARENS + rb"(?=[ \t]*+\n\s*+[\w\[])")
).match
_CONSTRAINT = rb"!?(?:requires\s*+\([^{]*+\{[^{}]*+\}|" + PARENS + rb"|[\w:]++)"
_match_constraint = re.compile(rb"\s*+(?:requires\b|&&|\|\|)\s*+" + _CONSTRAINT).match
_find_values = re.compile(rb"\w\s++(" + WORD + rb")\s*+[,=]").findall

TemplateHead = tuple[int, tuple[Parameter, ...]]
"""The offset and the parameters of one `template <...>`."""


class Templated(Struct, gc=False):
    parameters: tuple[TemplateParameter, ...]
    shown_qualifier: str
    """The qualifier, with the arguments of those classes in it that are specialisations."""


def read_head(
    text: bytes, at: int, attribute_macros: frozenset[bytes]
) -> tuple[tuple[Parameter, ...], int] | None:
    """The parameters in the brackets that open at `at`, and the offset past any constraint on them."""
    if group := match_parens(text, at):
        constraints = _match_macro_constraints(text, group.end())
        return read_template_parameters(group[0], attribute_macros), (constraints or group).end()
    angles = match_angles(text, at) or match_angles(
        _without_comparisons(text[at : at + _LONGEST_MENDED_HEAD])
    )
    if angles is None:
        return None
    parameters = read_template_parameters(angles[0], attribute_macros)
    if _COMPARISON.encode() in angles[0]:
        parameters = tuple(
            replace(
                one,
                type=one.type.replace(_COMPARISON, " < "),
                default=one.default.replace(_COMPARISON, " < "),
            )
            for one in parameters
        )
    at += len(angles[0])
    while constraint := _match_constraint(text, at):
        at = constraint.end()
        while arguments := match_angles(text, at):
            at = arguments.end()
            at = text.find(b" ", at) if text.startswith(b"::", at) else at
            at = max(at, arguments.end())
    return parameters, at


def _without_comparisons(head: bytes) -> bytes:
    """In `<int N, enable_if_t<N<2, int> = 0>`, the parameter `N` is no template, so its `<` opens nothing."""
    if not head.startswith(b"<"):
        return b""
    names = set(_find_values(head.partition(b"{")[0]))
    return re.sub(
        rb"(\w++)<", lambda word: word[1] + _COMPARISON.encode() if word[1] in names else word[0], head
    )


def match_heads(heads: tuple[TemplateHead, ...], qualifier: str, arguments: tuple[str, ...]) -> Templated:
    """Gives each class template in a qualifier its head. `arguments` has an entry for each part, or none."""
    waiting = list(heads)
    parts = qualifier.split("::")
    for index, written in enumerate(arguments[: len(parts)]):
        parameters = waiting[0][1] if waiting else ()
        # A member of a full specialisation has no head for its class.
        if written and waiting and (not parameters or _mentions(written, parameters)):
            del waiting[0]
            if parameters and written.replace(" ", "") == _as_arguments(parameters):
                continue
        parts[index] += written
    base, own = waiting[-1] if waiting else (0, ())
    return Templated(
        tuple(
            TemplateParameter(each.name, base + each.offset, each.type, each.default, each.is_pack)
            for each in own
        ),
        "::".join(parts),
    )


def _mentions(written: str, parameters: tuple[Parameter, ...]) -> bool:
    return not {parameter.name for parameter in parameters}.isdisjoint(words_in(written))


def _as_arguments(parameters: tuple[Parameter, ...]) -> str:
    return f"<{','.join(each.name + '...' * each.is_pack for each in parameters)}>"
