"""Namespaces that a pair of macros opens and closes, as in `LIB_NAMESPACE_BEGIN ... LIB_NAMESPACE_END`."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from xref.facts import NamespaceRule, SyntaxSettings
from xref.syntax.rules.common import compile_re2, fill
from xref.syntax.rules.shipped import shipped_rules

_KEYWORD = b"namespace"
SHORTEST_MACRO = len(_KEYWORD) + 1
"""The keyword and a brace take the macro's place."""
_match_argument = re.compile(rb"\([ \t]*+([\w:]{0,200}+)[ \t]*+\)").match


class _Invocation(NamedTuple):
    macro: str
    argument: str
    start: int
    end: int


class _Table:
    def __init__(self, own: tuple[NamespaceRule, ...]) -> None:
        self.by_opener = {rule.macro: rule for rule in (*shipped_rules().namespaces, *own)}
        names = {name for rule in self.by_opener.values() for name in (rule.macro, rule.end)}
        self._pattern = compile_re2(rf"\b(?:{'|'.join(sorted(names))})\b")

    def invocations(self, code: bytes) -> Iterator[_Invocation]:
        for found in self._pattern.finditer(code):
            given = _match_argument(code, found.end())
            argument, end = (given[1].decode(), given.end()) if given else ("", found.end())
            yield _Invocation(found[0].decode(), argument, found.start(), end)


_table = functools.lru_cache(maxsize=8)(_Table)


def spell_out_namespaces(code: bytes, settings: SyntaxSettings) -> tuple[bytes, dict[int, str]]:
    """The code with `namespace {` and `}` in the place of each pair of macros, and the names of those
    namespaces by the offset of their brace. A macro without its partner stays, so that braces balance."""
    table = _table(settings.namespaces)
    waiting: list[_Invocation] = []
    pairs: list[tuple[_Invocation, _Invocation]] = []
    for invocation in table.invocations(code):
        if waiting and table.by_opener[waiting[-1].macro].end == invocation.macro:
            pairs.append((waiting.pop(), invocation))
        elif invocation.macro in table.by_opener:
            waiting.append(invocation)
    if not pairs:
        return code, {}
    spelled, names = bytearray(code), {}
    for opener, closer in pairs:
        spelled[opener.start : opener.end] = _KEYWORD.ljust(opener.end - opener.start - 1) + b"{"
        spelled[closer.start : closer.end] = b"}".rjust(closer.end - closer.start)
        names[opener.end - 1] = fill(table.by_opener[opener.macro].name, {"0": opener.argument})
    return bytes(spelled), names
