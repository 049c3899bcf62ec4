"""Which macro a name means, and what its expansion stands for."""

from __future__ import annotations

import functools
import re
import sys
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from xref.languages.binding import Binding, is_visible
from xref.languages.cfamily.items.shapes import PARENS
from xref.languages.cfamily.macros import Expansion, Macro, expand, expanded_text
from xref.languages.cfamily.meaning.part import MISSING, Part, once
from xref.languages.cfamily.meaning.types import Found, Frame, Kind, Wanted
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import LONGEST, tree_in, type_tree
from xref.languages.cfamily.trees.nodes import Action, Local, Name, Node, Tree, Word
from xref.languages.cfamily.trees.parsing import Reading
from xref.model.facts import Located
from xref.patterns import compile_possessive

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_STEPS_TO_PARSE = 3 * LONGEST
"""An expansion that takes more is too long to be parsed."""
_MOST_STATEMENTS = 16
_MOST_ARGUMENTS = 8
_SHORT_BODY = 80
_MADE_UP = "made_up_"
_find_macro_arguments = re.compile(rb"[(,][\s\\]*+([A-Z_][A-Z0-9_]++)\b").findall
_find_looser_than_shift = compile_possessive(
    PARENS + rb'|"(?:[^"\\]|\\.)*+"' + rb"|::|->|(;|\belse\b|[=&|?:]|\b(?:if|while|for)\s*" + PARENS + rb")"
).finditer


def _last_operand(code: bytes) -> bytes:
    """Expansion is textual: in `LOG() << x`, the shift takes only `Line()` of `Sink() = Line()`."""
    return code[max((found.end() for found in _find_looser_than_shift(code) if found[1]), default=0) :]


class Preprocessor(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._visible: dict[tuple[str, str, bool], Found | None] = {}
        self._winners: dict[tuple[Found, Found, int], Found | None] = {}
        self._linked: dict[tuple[str, int], tuple[Sequence[Located], Binding]] = {}
        self._defined: dict[str, list[Macro]] = {}
        self._tried: dict[tuple[str, str, int], set[str]] = {}
        self._expandable: dict[tuple[str, str], list[Located]] = {}

    def macro_meant(
        self, text: str, frame: Frame, rival: Found | None, at: int | None, is_called: bool
    ) -> Found | None:
        """The macro that a name means, if the preprocessor gets to it before the compiler does."""
        source, path = frame.source, frame.path
        if rival is None:
            return self._visible_from(path, text, is_called)
        decls = rival.decls
        if rival.body or (
            decls and (source is None or (frame.is_c and "static" in decls[0].decl.specifiers))
        ):
            if source is None or text not in source.decls_by_name:
                return None
            own = [source.locate(one) for one in source.decls_by_name[text] if one.kind == "macro"]
            return self._unless_hidden(_usable(own, path, is_called), rival, path, at or 0) if own else None
        macros = self._visible_from(path, text, is_called)
        if macros is None:
            return None
        key = macros, rival, sum(one.path == path and one.decl.end < (at or 0) for one in macros.decls)
        if key not in self._winners:
            self._winners[key] = self._unless_hidden(macros.decls, rival, path, at or 0)
        return self._winners[key]

    def _visible_from(self, path: str, text: str, is_called: bool) -> Found | None:
        key = path, text, is_called
        found = self._visible.get(key, MISSING)
        if found is MISSING:
            macros = self.catalog.macros(text)
            macros = macros and _usable(macros, path, is_called)
            found = self._visible[key] = Found(macros) if macros else None
        return found

    def _unless_hidden(self, macros: Sequence[Located], rival: Found, path: str, at: int) -> Found | None:
        earlier = [one for one in macros if one.path != path or one.decl.end < at]
        earlier = [one for one in earlier if not self._expands_to_itself(one)]
        if not earlier:
            return None
        reached = self.catalog.reached(path, [*earlier, *rival.decls])
        seen = [one for one in earlier if one.path in reached]
        return Found(earlier if self.catalog.are_guesses(path, reached) else seen) if seen else None

    def _expands_to_itself(self, located: Located) -> bool:
        """`#define get get` only lets `#ifdef` see that the function exists."""
        macro = self.catalog.macro(located) if located.decl.params is None else None
        return macro is not None and macro.body.strip() == macro.name.encode()

    def in_force(self, macros: Sequence[Located], path: str, offset: int) -> Binding:
        key = path, id(macros)
        if key not in self._linked:  # The macros are kept, so that their id stays theirs.
            self._linked[key] = macros, self.catalog.link(path, macros)
        binding = self._linked[key][1]
        found = binding.found
        if len(found) > 1 and found[0].path == path:
            # A macro may be defined again further down: the last definition before the use is in force.
            found = sorted(found, key=lambda one: (one.decl.offset > offset, abs(offset - one.decl.offset)))
            return Binding(found, binding.certain)
        return binding

    def expand(self, code: bytes, path: str, offset: int, first: Located | None = None) -> Expansion:
        """`first` is a macro whose definition is already chosen."""
        found: dict[str, Macro | None] = {first.decl.name: self.catalog.macro(first)} if first else {}
        return expand(code, lambda name: found[name] if name in found else self._find(path, offset, name))

    def text_of(self, code: bytes, path: str, offset: int = sys.maxsize) -> bytes:
        """What some code expands to; nothing if that is too long to be parsed."""
        text = expanded_text(code, functools.partial(self._find, path, offset), _STEPS_TO_PARSE)
        return text if len(text) <= LONGEST else b""

    def _find(self, path: str, offset: int, name: str) -> Macro | None:
        macros = self._to_expand(name, path)
        return self.catalog.macro(self.in_force(macros, path, offset).found[0]) if macros else None

    def _to_expand(self, name: str, path: str) -> list[Located]:
        key = name, path
        if key not in self._expandable:
            macros = [one for one in self.catalog.macros(name) if is_visible(one, path)]
            # A lower-case macro of some far header is more likely a namesake than meant.
            is_meant = not macros or name.isupper() or self.catalog.reached(path, macros)
            self._expandable[key] = macros if is_meant else []
        return self._expandable[key]

    def _text_of_use(self, name: Name, word: Word, frame: Frame) -> bytes:
        return self.text_of(_use_of(name, word), frame.path, name.at if name.scope else frame.offset)

    def expanded(self, name: Node, frame: Frame, word: Word) -> Node | None:
        """The tree of what a macro's use, with its arguments if it takes any, comes to."""
        key = self, word
        if key not in frame.memo and isinstance(name, Name):
            code = self._text_of_use(name, word, frame)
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

    def constraint(self, text: str, frame: Frame) -> Node:
        """A macro in a template's head may stand for `enable_if_t<C, int> = 0` or the like."""
        if text.partition("(")[0].isupper():
            expanded = self.text_of(text.encode(), frame.path, 0).decode(errors="replace")
            pieces = (piece.strip() for piece in re.split(r"(?<![=!<>])=(?!=)", expanded))
            text = max(pieces, key=len)
        return type_tree(text)

    def member_named(self, name: Name, frame: Frame, is_last_resort: bool) -> Found | None:
        """In `container_of(p, struct a, b)` and its kin, a bare name is a member of an earlier argument.
        Unless it is the last resort, that argument must be a type written with its tag."""
        argument: Node = name
        while argument.parent is not None and _leads(argument, argument.parent):
            argument = argument.parent
        call = argument.parent
        if isinstance(call, nodes.Call) and call.callee is name:
            wrapper = call.parent
            if (
                not isinstance(wrapper, nodes.Call)
                or nodes.plain_name(wrapper.callee) not in nodes.QT_MEMBER_MACROS
            ):
                return None
            argument, call, is_last_resort = wrapper, wrapper.parent, True
        if not isinstance(call, nodes.Call) or len(name.words) > 1:
            return None
        for earlier in reversed(
            call.arguments[:_MOST_ARGUMENTS][
                : nodes.position_in(call.arguments[:_MOST_ARGUMENTS], argument) or 0
            ]
        ):
            if is_last_resort or (isinstance(earlier, Name) and earlier.tagged):
                owner = self.session.expressions.type_of(earlier, frame)
                if owner is not None and owner.pointers <= 1 and owner.core.kind == Kind.CLASS:
                    found = self.session.classes.member_of(
                        owner.pointing(-owner.pointers), name.words[0].text, Wanted.MEMBER
                    )
                    if found is not None and found.decls:
                        return found
        return None

    def _may_declare(self, callee: Name, text: str, frame: Frame) -> bool:
        """Spares expanding the macros that neither take a name, nor hold it, nor paste one together; and
        those which, with made-up arguments, declare nothing like it."""
        call, word = callee.parent, callee.words[0].text
        macros = self._definitions(word)
        if not macros:
            return False
        given = list(map(nodes.plain_name, call.arguments)) if isinstance(call, nodes.Call) else []
        if text not in given and not any(_may_hold(macro, text) for macro in macros):
            return False
        if not isinstance(call, nodes.Call) or call.callee is not callee:
            return True
        if any(
            self._definitions(one.decode()) for one in _find_macro_arguments(call.code, call.offset, call.end)
        ):
            return True
        key = word, frame.path, len(given)
        if key not in self._tried:
            is_steady = (
                len(self._to_expand(word, frame.path)) == 1 or word not in self.session.origin.decls_by_name
            )
            code = f"{word}({', '.join([_MADE_UP] * len(given))})".encode()
            tree = statements_in(self.text_of(code, frame.path), None, 0, frame.is_c)
            self._tried[key] = {local.name for local in tree.locals.values()} if is_steady else {_MADE_UP}
        return any(_MADE_UP in name or name == text for name in self._tried[key])

    def _definitions(self, name: str) -> list[Macro]:
        if name not in self._defined:
            macros = map(self.catalog.macro, self.catalog.macros(name)[:_MOST_STATEMENTS])
            self._defined[name] = [macro for macro in macros if macro]
        return self._defined[name]

    def declared_by_macro(self, name: Name, frame: Frame) -> tuple[Local, int] | None:
        """A local that a statement such as `DECLARE_QUEUE(q);` declares, and where it is spelled."""
        if name.scope is None or frame.source is None:
            return None
        earlier: list[Name] = []
        for scope in name.scope.outwards():
            calls = scope.bare_calls
            stop = bisect_left(calls, name.at, key=lambda callee: callee.at) if calls else 0
            earlier += reversed(calls[max(stop - _MOST_STATEMENTS, 0) : stop])
        for callee in earlier[:_MOST_STATEMENTS]:
            declared = (
                self._locals_of(callee, frame)
                if self._may_declare(callee, name.words[0].text, frame)
                else None
            )
            if declared and name.words[0].text in declared:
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
        code = self._text_of_use(callee, callee.words[0], frame)
        # It may stand for parameters.
        tree = statements_in(
            b"[](" + code + b"){}" if callee.is_type else code, callee.scope, callee.at, frame.is_c
        )
        return {local.name: local for local in reversed(tree.locals.values())}

    def actions_of(self, name: Name, word: Word, frame: Frame) -> list[Action]:
        """Those in the expansion of a macro's use that its arguments do not show by themselves."""
        find = functools.partial(self._find, frame.path, name.at)
        expansion, call = expand(_use_of(name, word), find, _STEPS_TO_PARSE), name.parent
        shift = call.offset - len(word.text.encode()) if isinstance(call, nodes.Call) else 0
        if "action offsets" not in frame.memo:
            frame.memo["action offsets"] = {one.offset for one in frame.tree.actions} if frame.tree else set()
        return [
            one
            for one in statements_in(expansion.text, name.scope, name.at, frame.is_c).actions
            if (origin := expansion.origin(one.offset)) is None
            or (isinstance(one, nodes.Construct) and origin + shift not in frame.memo["action offsets"])
        ]


def _use_of(name: Name, word: Word) -> bytes:
    """A macro's name, with its arguments if it is called."""
    call = name.parent
    if isinstance(call, nodes.Call) and call.callee is name and word is name.words[-1]:
        return word.text.encode() + call.code[call.offset : call.end]
    return word.text.encode()


def _may_hold(macro: Macro, name: str) -> bool:
    body = macro.body
    return name.encode() in body or b"##" in body or (len(body) < _SHORT_BODY and not macro.params)


def _usable(macros: Sequence[Located], path: str, is_called: bool) -> list[Located]:
    return [one for one in macros if (is_called or one.decl.params is None) and is_visible(one, path)]


def statements_in(code: bytes, scope: nodes.LocalScope | None, site: int, is_c: bool) -> Tree:
    """The tree of an expansion that stands at the offset `site`."""
    code = code + b";" if len(code) <= LONGEST else b""
    reading = Reading(code, 0, len(code), scope, is_c, site)
    reading.tree.root.function = (scope and scope.function) or nodes.Function()
    reading.statements(0, len(code), reading.tree.root)
    return reading.tree


def _leads(part: Node, path: Node) -> bool:
    """Whether `part` is the start of a path such as `a.b[0].c`."""
    if isinstance(path, nodes.Operation):
        return path.symbol == "[]" and path.operands[0] is part
    return isinstance(path, nodes.Member) and path.object is part
