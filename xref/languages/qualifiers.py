"""Qualified names as people write them, in any language."""

from __future__ import annotations

import re

from xref.model.facts import Located
from xref.model.languages import family_of

OPERATOR_WORD = re.compile(r"\boperator\b")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_SEPARATOR = re.compile(r"::|[.\\]|(?<=\w)#")


def split_name(written: str) -> tuple[str, str]:
    """Qualifier, with `::` between its parts, and last name. Template arguments are dropped."""
    operator = OPERATOR_WORD.search(written)
    head, tail = (written[: operator.start()], written[operator.start() :]) if operator else (written, "")
    head = head.removesuffix("()")
    while (shorter := _TEMPLATE_ARGUMENTS.sub("", head)) != head:
        head = shorter
    *qualifier, name = _SEPARATOR.split(head)
    if qualifier == [""]:
        return "::", name + tail
    return "::".join(qualifier), (name + tail) or written


def is_named(located: Located, qualifier: str) -> bool:
    """Whether a qualifier, as `split_name` gives it, is the end of a declaration's container."""
    if not qualifier:
        return True
    container = "::" + located.decl.container.replace(".", "::")
    if qualifier.startswith("::"):
        return container == qualifier
    if located.decl.kind == "enumerator" and f"{container}::{located.decl.type}".endswith("::" + qualifier):
        return True
    if family_of(located.language) != "c":
        module = located.path.rpartition(".")[0].removesuffix("/__init__").replace("/", "::")
        asked, inside = f"::{qualifier}", container.removesuffix("::")
        if asked.endswith(inside) and f"{asked.removesuffix(inside)}::" in f"::{module}":
            return True  # A package may export what a module inside it defines.
        container = f"::{module}{container}".removesuffix("::")
    return container.endswith("::" + qualifier)
