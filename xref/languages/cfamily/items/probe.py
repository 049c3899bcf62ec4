"""Tries a macro with made-up arguments, to tell whether a file that uses it gains from knowing it.

Most macros at the start of a statement declare nothing that is kept. One trial settles that for all the
files that use the macro alike, and none of them has to be read.
"""

import re

from msgspec import Struct

from xref.languages.cfamily.items.collector import Enclosure, OutOfSteps
from xref.languages.cfamily.items.expansion import CallReader
from xref.languages.cfamily.items.openers import effect_of
from xref.languages.cfamily.macros import FindMacro
from xref.model.facts import Decl, MacroUse, SyntaxSettings

_STAND_IN = "given{}_"
_match_stand_in = re.compile(r"given(\d{1,6})_").fullmatch


class Verdict(Struct, frozen=True):
    matters: bool
    called: frozenset[int] = frozenset()
    """The arguments that are called, as the macro for each entry of a list is."""


def try_macro(use: MacroUse, find: FindMacro, is_c: bool, settings: SyntaxSettings) -> Verdict:
    """An argument that `use` does not spell is made up."""
    call = use.name
    if use.arguments is not None:
        arguments = [word or _STAND_IN.format(number) for number, word in enumerate(use.arguments)]
        macro = find(use.name)
        call += "()" if macro and macro.params == () else f"({', '.join(arguments)})"
    reader = CallReader(is_c, settings)
    if use.place == "type":
        return Verdict(reader.type_of(call, find) not in ("", call))
    scope = Enclosure("Owner", "", "Owner") if use.place == "class" else Enclosure()
    enum_name = "Owner" if use.place == "enum" else None
    try:
        expanded = reader.read(call.encode() + b";" * (enum_name is None), find, scope, enum_name)
    except OutOfSteps:
        return Verdict(False)
    if expanded.expansion.cut:
        return Verdict(False)
    effect = effect_of(expanded.expansion.text)
    lists = [inner.name for inner in expanded.inside.invocations.values() if inner.opening >= 0]
    called = frozenset(int(given[1]) for name in lists if (given := _match_stand_in(name)))
    declares = any(
        each.decl.name != use.name and not _is_helper(each.decl, expanded.code.text)
        for each in expanded.declared
    )
    nests = effect.closes > 0 or any(name is not None for name in effect.opens)
    return Verdict(declares or nests or bool(called), called)


def _is_helper(decl: Decl, code: bytes) -> bool:
    """Whether this is a static function that the macro makes for its own use, as one that registers does."""
    name = decl.name.encode()
    is_static_function = (
        decl.kind == "function" and "static" in decl.specifiers and "inline" not in decl.specifiers
    )
    return is_static_function and not _match_stand_in(decl.name) and code.find(name, decl.end) >= 0
