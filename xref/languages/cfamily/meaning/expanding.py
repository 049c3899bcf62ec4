"""Expands a macro for a reader, and keeps track of each definition that was a guess."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from xref.languages.binding import is_visible
from xref.languages.brackets import in_directive
from xref.languages.cfamily.items.shapes import Code
from xref.languages.cfamily.keywords import KEYWORDS
from xref.languages.cfamily.macros import Macro, expand
from xref.languages.cfamily.meaning.resolver import CFamilyResolver
from xref.languages.conditions import condition_at
from xref.languages.source import Source
from xref.model.facts import Located

_LONGEST_USE = 256 * 1024
_MOST_NAMED = 4
_match_opening = re.compile(rb"[\s\\]*+\(").match
_search_last_word = re.compile(rb"(?<!\w)\w++\s*+\Z").search
_search_directive = re.compile(rb"\n[ \t]*#[ \t]*(?:if|el|endif|define|undef|include)").search


class Expanded(NamedTuple):
    use: str
    text: str
    macro: Located
    doubt: str
    """Empty if it is sure."""
    is_cut: bool


def defines(source: Source, offset: int) -> Located | None:
    """The macro whose name is defined at an offset."""
    return next((source.locate(decl) for decl in source.decls_at(offset) if decl.kind == "macro"), None)


def of_use(
    resolver: CFamilyResolver, source: Source, span: tuple[int, int], macros: Sequence[Located]
) -> Expanded | None:
    """`macros` are the name's definitions, likeliest first. None if it lacks the arguments that it needs."""
    start, end = span
    definitions = _Definitions(resolver, source, start)
    macro = definitions.choose(macros)
    if macro.decl.params is not None:
        end = _after_arguments(source, end) or end
    expanded = definitions.expand(source.text[start:end], macro)
    # It may come to the name of another macro, which takes the arguments that follow.
    last = _search_last_word(expanded.text[-200:].encode()) if expanded else None
    if last and (further := _after_arguments(source, end)) and definitions.find(last[0].decode().strip()):
        expanded, end = definitions.expand(source.text[start:further], macro), further
    if expanded and _search_directive(source.masked, start, end):
        return expanded._replace(doubt="its arguments hold directives, which are not followed")
    return expanded


def of_definition(
    resolver: CFamilyResolver, macros: Sequence[Located], arguments: str = ""
) -> Expanded | None:
    """Without `arguments`, each parameter stands for itself."""
    source = resolver.catalog.source_of(macros[0])
    definitions = _Definitions(resolver, source, None)
    macro = definitions.choose(macros, is_named=True)
    read = resolver.catalog.macro(macro)
    if not arguments and read is not None and read.params is not None:
        names = (name.removesuffix("...") or "__VA_ARGS__" for name in read.params)
        arguments = f"({', '.join(names)})"
    return definitions.expand((macro.decl.name + arguments).encode(errors="replace"), macro)


def _after_arguments(source: Source, name_end: int) -> int | None:
    opening = _match_opening(source.masked, name_end)
    if opening is None:
        return None
    start = opening.end() - 1
    length = Code(source.masked[start : start + _LONGEST_USE]).after(0)
    return None if length is None else start + length


class _Definitions:
    """The macros in force at one place."""

    def __init__(self, resolver: CFamilyResolver, source: Source, offset: int | None) -> None:
        self._catalog = resolver.catalog
        self._source = source
        # A macro's body is expanded where that macro is used, so the order of lines says nothing there.
        is_in_body = (
            offset is None
            or any(one.kind == "macro" and one.start <= offset < one.end for one in source.facts.decls)
            and in_directive(source.masked, offset)
        )
        self._offset = None if is_in_body else offset
        self._found: dict[str, Macro | None] = {}
        self._guessed: list[str] = []

    def expand(self, code: bytes, macro: Located) -> Expanded | None:
        expansion = expand(code, self.find)
        is_stuck = expansion.text.split() == code.split() and macro.decl.params is not None
        read = self._found[macro.decl.name]
        if read is None or (is_stuck and not expansion.cut and read.name.encode() not in read.body):
            return None
        names = ", ".join(self._guessed[:_MOST_NAMED]) + " and others" * (len(self._guessed) > _MOST_NAMED)
        doubt = (
            names and f"the build decides how {names} {'is' if len(self._guessed) == 1 else 'are'} defined"
        )
        use, text = code.decode(errors="replace"), expansion.text.decode(errors="replace")
        return Expanded(use, text, macro, doubt, expansion.cut)

    def find(self, name: str) -> Macro | None:
        if name not in self._found:
            path = self._source.path
            macros = [
                one for one in self._catalog.macros(name) if is_visible(one, path) and self._is_live(one)
            ]
            if name in KEYWORDS:  # Under an `#if`, it stands in for the keyword in older compilers.
                macros = [one for one in macros if self._condition(one) is None]
            # A lower-case macro of some far header is more likely a namesake than meant.
            if macros and (name.isupper() or self._catalog.reached(path, macros)):
                self.choose(self._catalog.link(path, macros).found)
            else:
                self._found[name] = None
        return self._found[name]

    def choose(self, macros: Sequence[Located], is_named: bool = False) -> Located:
        """Settles on one of a name's definitions. `is_named` if the user chose them, and no file's text."""
        live = list(filter(self._is_live, macros))
        chosen = self._surely_in_force(live)
        if chosen is None:
            chosen = (live or macros)[0]
            path = self._source.path
            reached = self._catalog.reached(path, live)
            is_seen = is_named or (bool(reached) and not self._catalog.are_guesses(path, reached))
            is_kept = is_named or chosen.path == path or "undefined" not in chosen.decl.specifiers
            if not (is_seen and is_kept and self._is_settled(live)):
                self._guessed.append(chosen.decl.name)
        self._found[chosen.decl.name] = self._catalog.macro(chosen)
        return chosen

    def _is_settled(self, macros: list[Located]) -> bool:
        """Whether every build has one of these definitions, and they all say the same."""
        if len(macros) == 1:
            here = None if self._offset is None else condition_at(self._source.facts.conditions, self._offset)
            return self._condition(macros[0]) in (None, here)
        read = (self._catalog.macro(one) for one in macros)
        return len({one and (one.params, *one.body.split()) for one in read}) == 1

    def _condition(self, macro: Located) -> str | None:
        source = self._catalog.source_of(macro)
        return condition_at(source.facts.conditions, macro.decl.offset - source.base)

    def _is_live(self, macro: Located) -> bool:
        """False for one that this file defines only later, or has undefined by now."""
        source, offset = self._source, self._offset
        if offset is None or macro.path != source.path:
            return True
        end = macro.decl.end - source.base
        if end > offset or "undefined" not in macro.decl.specifiers:
            return end <= offset
        undefining = re.compile(rb"#[ \t]*undef[ \t]+%b\b" % re.escape(macro.decl.name.encode()))
        return not any(
            self._is_passed(one.start()) for one in undefining.finditer(source.masked, end, offset)
        )

    def _surely_in_force(self, macros: list[Located]) -> Located | None:
        """The file's own last definition, unless an `#if` may skip it."""
        own = [one for one in macros if one.path == self._source.path]
        last = max(own, key=lambda one: one.decl.offset, default=None)
        return last if last and self._is_passed(last.decl.offset - self._source.base) else None

    def _is_passed(self, earlier: int) -> bool:
        """Whether every build that reads the place has read an earlier offset."""
        conditions = self._source.facts.conditions
        if self._offset is None:
            return False
        return condition_at(conditions, earlier) in (None, condition_at(conditions, self._offset))
