"""Which macro a name means, and what its expansion stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from xref.facts import Located
from xref.languages.binding import Binding, is_visible
from xref.languages.cfamily.items.shapes import PARENS
from xref.languages.cfamily.macros import Expansion, Macro, expand
from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.types import Found, Frame
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import LONGEST, tree_in
from xref.languages.cfamily.trees.nodes import Local, Name, Node, Word
from xref.languages.cfamily.trees.parsing import Reading

_MOST_STATEMENTS = 16
_find_looser_than_shift = re.compile(
    PARENS + rb"|::|->|(;|\belse\b|[=&|?:]|\b(?:if|while|for)\s*" + PARENS + rb")"
).finditer


def _last_operand(code: bytes) -> bytes:
    """Expansion is textual: in `LOG() << x`, the shift takes only the end of `ok ? void() : Sink() = Line()`."""
    return code[max((found.end() for found in _find_looser_than_shift(code) if found[1]), default=0) :]


class Preprocessor(Part):
    def macro_meant(
        self, text: str, frame: Frame, rival: Found | None, at: int | None, is_called: bool
    ) -> Found | None:
        """The macro that a name means, if the preprocessor gets to it before the compiler does."""
        source = frame.source
        is_static = (
            rival is not None
            and frame.is_c
            and bool(rival.decls)
            and "static" in rival.decls[0].decl.specifiers
        )
        if rival is not None and (rival.body or is_static or (source is None and rival.decls)):
            own = source.decls_by_name.get(text, ()) if source else ()
            macros = [source.locate(one) for one in own if one.kind == "macro"] if source else []
        else:
            macros = self.catalog.macros(text)
        macros = [
            one for one in macros if (is_called or one.decl.params is None) and is_visible(one, frame.path)
        ]
        if macros and rival is not None:
            earlier = [one for one in macros if one.path != frame.path or one.decl.end < (at or 0)]
            earlier = [one for one in earlier if not self._expands_to_itself(one)]
            reached = self.catalog.reached(frame.path, [*earlier, *rival.decls])
            macros = [one for one in earlier if one.path in reached]
            if macros and self.catalog.are_guesses(frame.path, reached):
                macros = earlier
        return Found(macros) if macros else None

    def _expands_to_itself(self, located: Located) -> bool:
        """`#define get get` only lets `#ifdef` see that the function exists."""
        macro = self.catalog.macro(located) if located.decl.params is None else None
        return macro is not None and macro.body.strip() == macro.name.encode()

    def in_force(self, macros: Sequence[Located], path: str, offset: int) -> Binding:
        binding = self.catalog.link(path, macros)
        found = binding.found
        if len(found) > 1 and found[0].path == path:
            # A macro may be defined again further down: the last definition before the use is in force.
            found = sorted(found, key=lambda one: (one.decl.offset > offset, abs(offset - one.decl.offset)))
        return binding._replace(found=found)

    def expand(self, code: bytes, path: str, offset: int, first: Located | None = None) -> Expansion:
        """`first` is a macro whose definition is already chosen."""
        found: dict[str, Macro | None] = {first.decl.name: self.catalog.macro(first)} if first else {}

        def find(name: str) -> Macro | None:
            if name not in found:
                macros = [one for one in self.catalog.macros(name) if is_visible(one, path)]
                # A lower-case macro of some far header is more likely a namesake than meant.
                macros = macros if name.isupper() or self.catalog.reached(path, macros) else []
                found[name] = (
                    self.catalog.macro(self.in_force(macros, path, offset).found[0]) if macros else None
                )
            return found[name]

        return expand(code, find)

    def _code_of(self, name: Name, word: Word, frame: Frame) -> bytes:
        call = name.parent
        code = word.text.encode()
        if isinstance(call, nodes.Call) and call.callee is name and word is name.words[-1]:
            code += call.code[call.offset : call.end]
        return self.expand(code, frame.path, name.at if name.scope else frame.offset).text

    def expanded(self, name: Node, frame: Frame, word: Word) -> Node | None:
        """The tree of what a macro's use, with its arguments if it takes any, comes to."""
        key = self, word
        if key not in frame.memo and isinstance(name, Name):
            code = self._code_of(name, word, frame)
            is_stuck = (
                code.lstrip().startswith(word.text.encode() + b"(") or code.strip() == word.text.encode()
            )
            use = name.parent if isinstance(name.parent, nodes.Call) and name.parent.callee is name else name
            is_streamed = (
                isinstance(use.parent, nodes.Operation)
                and use.parent.symbol == "<<"
                and use.parent.operands[0] is use
            )
            code = _last_operand(code) if is_streamed else code
            frame.memo[key] = None if is_stuck else tree_in(code, name.scope, name.at, frame.is_c)
        tree: Node | None = frame.memo.get(key)
        return tree

    def declared_by_macro(self, name: Name, frame: Frame) -> tuple[Local, int] | None:
        """A local that an earlier statement such as `DECLARE_QUEUE(q);` declares, and where that is spelled."""
        scopes = name.scope.outwards() if name.scope is not None and frame.source is not None else ()
        uses = [use for scope in scopes for use in reversed(scope.bare_calls)]
        callees = (use.callee if isinstance(use, nodes.Call) else use for use in uses)
        earlier = [
            one
            for one in callees
            if isinstance(one, Name) and one.at < name.at and not one.words[0].text.islower()
        ]
        for callee in earlier[:_MOST_STATEMENTS]:
            if (declared := self._locals_of(callee, frame)) and name.words[0].text in declared:
                call, word = callee.parent, name.words[0].text
                named = (
                    (one for one in call.arguments if nodes.plain_name(one) == word)
                    if isinstance(call, nodes.Call)
                    else ()
                )
                return declared[word], next((one.at for one in named if isinstance(one, Name)), callee.at)
        return None

    @once
    def _locals_of(self, callee: Name, frame: Frame) -> dict[str, Local] | None:
        word = callee.words[0]
        if not self.catalog.macros(word.text):
            return None
        code = self._code_of(callee, word, frame) + b";"
        if len(code) > LONGEST or callee.scope is None:
            return None
        reading = Reading(code, 0, len(code), callee.scope, frame.is_c, callee.at)
        reading.tree.root.function = callee.scope.function or nodes.Function()
        reading.statements(0, len(code), reading.tree.root)
        return {local.name: local for local in reversed(reading.tree.locals.values())}
