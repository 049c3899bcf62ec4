"""Expands a file's macro calls, and notes what it has to ask of other files."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from xref.languages import rules
from xref.languages.cfamily.items.collector import Collector, Enclosure, Invocation
from xref.languages.cfamily.items.directives import Directives
from xref.languages.cfamily.items.expansion import CallReader, Expander
from xref.languages.cfamily.items.known import KnownMacros, by_name, definition_of
from xref.languages.cfamily.items.shapes import MACRO_WORD, Code, find_words, is_macro_word
from xref.languages.cfamily.macros import Macro
from xref.model.facts import Decl, Inclusion, MacroUse, Needs, Surroundings, SyntaxSettings

SPENT_NOTE = "its macros expand to too much text, so some of the names that they declare are missing"
_MOST_USES = 1000
_MOST_VARIANTS = 8
_MOST_INCLUSIONS = 32
_MOST_LENT_MACROS = 64

_match_type_macro = re.compile(r"(?:const )?(" + MACRO_WORD.decode() + r")\(").match


class MacroPass:
    """What follows the cut of one file."""

    def __init__(
        self, found: Collector, views: list[bytes], known: KnownMacros, is_c: bool, settings: SyntaxSettings
    ) -> None:
        self._found = found
        self._views = [Code(view) for view in views]
        self._code = self._views[0]
        self._known = known
        self._settings = settings
        self._reader = CallReader(is_c, settings)
        self._expander = Expander(found, known, self._reader)
        self._uses: dict[MacroUse, None] = {}
        self._variants: Counter[str] = Counter()

    def run(self, directives: Directives, surroundings: Surroundings) -> tuple[Needs | None, str]:
        """What the file needs, if anything, and a note if a limit was reached."""
        found = self._found
        calls = sorted(found.invocations.values(), key=lambda call: call.start)
        own_calls: set[str] = set()
        for call in calls:
            if self._known.own(call.name, call.start) is None:
                self._note_call(call, self._view_of(call))
            elif call.scope == Enclosure() and call.opening >= 0:
                own_calls.add(call.name)
            self._expander.expand(call, self._view_of(call), self._known.finder(call.start))
        for inclusion in surroundings.inclusions:
            self._expand_as_included(calls, inclusion)
        if superseded := self._expander.superseded:
            found.decls = [decl for decl in found.decls if (decl.offset, decl.name) not in superseded]
        found.decls += self._expander.decls
        for call, code in self._expander.leftovers:
            self._note_call(call, code)
        for decl in found.decls:
            if "(" in decl.type:
                self._reveal_type(decl)
        inclusions = tuple(self._inclusions(directives))
        needs = Needs(tuple(self._uses), tuple(sorted(own_calls)), tuple(found.homes.asked), inclusions)
        return needs if needs != Needs() else None, SPENT_NOTE * self._expander.is_spent

    def _view_of(self, call: Invocation) -> Code:
        return next((view for view in self._views if view.byte(call.start) != b" "), self._code)

    def _note_call(self, call: Invocation, code: Code) -> None:
        place = "enum" if call.enum_name is not None else "file" if call.scope.type_name is None else "class"
        self._note(call.name, place, code, call.opening)

    def _note(self, name: str, place: str, code: Code, opening: int) -> None:
        if len(self._uses) >= _MOST_USES or rules.describes(name, self._settings):
            return
        arguments = None
        if opening >= 0:
            written = _arguments(code, opening)
            # Only an argument that could be a macro may change what the call declares.
            keeps = self._variants[name] < _MOST_VARIANTS
            arguments = tuple(each.decode() if keeps and is_macro_word(each) else "" for each in written)
        use = MacroUse(name, place, arguments)
        if use not in self._uses:
            self._uses[use] = None
            self._variants[name] += 1

    def _reveal_type(self, decl: Decl) -> None:
        macro = _match_type_macro(decl.type)
        if macro is None or not decl.type.isascii():
            return
        find = self._known.finder(decl.offset)
        if self._known.own(macro[1], decl.offset) is None:
            self._note(macro[1], "type", Code(decl.type.encode()), macro.end() - 1)
        if find(macro[1]) is not None:
            self._found.check_time()
            decl.type = self._reader.type_of(decl.type, find) or decl.type

    # Files that are lists of calls, included with a macro that gives the calls their meaning

    def _expand_as_included(self, calls: list[Invocation], inclusion: Inclusion) -> None:
        lent = by_name(inclusion.macros)
        is_enum = inclusion.place == "enum"
        type_name = inclusion.type_name if inclusion.place == "class" else None
        scope = Enclosure(
            inclusion.container, inclusion.namespace, type_name, shown=inclusion.shown_container
        )
        for call in calls:
            own = self._known.own(call.name, call.start)
            if call.scope == Enclosure() and (call.name in lent or own is not None):
                enum_name = inclusion.type_name if is_enum else None
                there = Invocation(call.name, call.start, call.opening, scope, call.start, enum_name)
                self._expander.expand(there, self._view_of(call), self._known.finder(call.start, lent))

    def _inclusions(self, directives: Directives) -> Iterator[Inclusion]:
        """The `#include` lines that stand where declarations may, right after macros are defined."""
        if not directives.macros:
            return
        tried = 0
        for include in directives.includes:
            at = self._found.line_start(include.line)
            lent = self._defined_for(at, directives)
            tried += bool(lent)
            if tried > _MOST_INCLUSIONS:
                return
            place = self._place_at(at) if lent else None
            if place is not None:
                kind, scope, name = place
                macros = tuple(map(definition_of, lent))
                yield Inclusion(
                    include.target, kind, scope.container, scope.shown, scope.namespace, name, macros
                )

    def _defined_for(self, at: int, directives: Directives) -> list[Macro]:
        """The macros in capitals and with parameters just before an offset, and those that they use."""
        index = bisect_left(directives.macros, at, key=lambda macro: macro.offset)
        names: list[str] = []
        end = at
        for decl in reversed(directives.macros[max(index - _MOST_LENT_MACROS, 0) : index]):
            # No statement may lie between, but the head of the enum or class may.
            if self._code.text.find(b";", decl.end, end) >= 0:
                break
            end = decl.end
            names += [decl.name] * bool(decl.params and decl.name.isupper())
        lent: dict[str, Macro] = {}
        while names and len(lent) < _MOST_LENT_MACROS:
            name = names.pop()
            if name not in lent and (macro := self._known.own(name, at)):
                lent[name] = macro
                names += [word[0].decode(errors="replace") for word in find_words(macro.body)]
        return list(lent.values())

    def _place_at(self, at: int) -> tuple[str, Enclosure, str] | None:
        for start, end, scope, name in self._found.enums:
            if start < at < end:
                return "enum", scope, name
        holders = ("function", "method", "variable", "field")
        if any(decl.start < at < decl.end and decl.kind in holders for decl in self._found.decls) or any(
            scope.start < at < scope.end and scope.is_function for scope in self._found.scopes
        ):
            return None
        scope = self._found.scope_at(at)
        return "file" if scope.type_name is None else "class", scope, scope.type_name or ""


def _arguments(code: Code, opening: int) -> list[bytes]:
    """As the preprocessor splits them: only round brackets hide a comma."""
    inner = code.text[opening + 1 : (code.after(opening) or opening + 2) - 1]
    arguments, depth = [b""], 0
    for piece in inner.split(b","):
        if depth == 0:
            arguments[-1:] = [piece.strip(), b""]
        depth += piece.count(b"(") - piece.count(b")")
    return arguments[:-1]
