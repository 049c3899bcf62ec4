"""Tells which template head of a statement is a declaration's own, and which classes are specialised."""

import re

from msgspec import Struct

from xref.facts import TemplateParameter
from xref.languages.cfamily.items.parameters import Parameter

_find_words = re.compile(r"[\w$]+").findall

TemplateHead = tuple[int, tuple[Parameter, ...]]
"""The offset and the parameters of one `template <...>`."""


class Templated(Struct, gc=False):
    parameters: tuple[TemplateParameter, ...]
    shown_qualifier: str
    """The qualifier, with the arguments of those classes in it that are specialisations."""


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
    return not {parameter.name for parameter in parameters}.isdisjoint(_find_words(written))


def _as_arguments(parameters: tuple[Parameter, ...]) -> str:
    return f"<{','.join(each.name + '...' * each.is_pack for each in parameters)}>"
