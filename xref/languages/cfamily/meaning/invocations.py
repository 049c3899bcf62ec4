"""The functions that a macro's own text runs where it is used. What its arguments do is in the code itself.

Expanding and parsing each use would cost more than all other work on a file. So where the arguments are plain
values, the macro is read once with stand-ins for them, and that is worked out once for each list of types.
"""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from xref.languages.cfamily.meaning.calls import Resolution
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.preprocessor import statements_in
from xref.languages.cfamily.meaning.types import NAMED, Frame, Kind, Type, known
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.nodes import Action, Call, Name, Node, Word
from xref.languages.lexical import mask

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_STAND_IN = "stand_in_"
_search_code = re.compile(rb"[A-Za-z_]\w*+\s*+[^\w\s]|[^\w\s]\s*+[A-Za-z_]|\w\s++\w").search
_find_spelled = re.compile(
    rb"(?:[\w.]|->|::|(?<!\breturn)(?<=\w) )stand_in_(\d+)|stand_in_(\d+)(?!\d)(?:\w|\s*+(?:::|[<({]))"
).findall
_find_exposed = re.compile(rb"[^(,;{\s]\s*+stand_in_(\d+)|stand_in_(\d++)\s*+[^),;}]").findall
_VALUES = (
    Call,
    nodes.Member,
    nodes.Literal,
    nodes.Cast,
    nodes.Construct,
    nodes.This,
    nodes.Sizeof,
    nodes.Function,
)


class _Pattern(NamedTuple):
    """A macro's use, with stand-ins for its arguments."""

    actions: list[Action]
    words: frozenset[str]
    spelled: frozenset[int]
    """The positions of the arguments whose spelling may matter, if they are names."""
    exposed: frozenset[int]
    """Those of the arguments that stand beside an operator, with no brackets around them."""
    returns: bool = False
    """It returns a value, which is turned into the type of the function around it."""


class Invocations(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._patterns: dict[bytes, _Pattern] = {}
        self._runs: dict[Hashable, list[Resolution]] = {}

    def run_by(self, word: Word, frame: Frame) -> list[Resolution]:
        if word.offset in self.session.unusual_places and not self.catalog.macros(word.text):
            return []  # A name that is declared here has not been looked up, and need not be.
        name, found = word.parent, self.session.names.found(word, frame)
        if not isinstance(name, Name) or not found or not found.decls or found.decls[0].decl.kind != "macro":
            return []
        if self.session.origin.language == "c" and all(one.language == "c" for one in found.decls):
            return []
        call = name.parent
        given = (
            call.arguments
            if isinstance(call, Call) and call.callee is name and word is name.words[-1]
            else None
        )
        is_steady = sum(one.path == frame.path for one in found.decls) < 2
        if is_steady and (runs := self._with_stand_ins(name, word, given, frame)) is not None:
            return runs
        return self._run(self.session.preprocessor.actions_of(name, word, frame), frame)

    def _with_stand_ins(
        self, name: Name, word: Word, given: list[Node] | None, frame: Frame
    ) -> list[Resolution] | None:
        """None unless the arguments and the place are such that stand-ins tell all."""
        stand_ins = _stand_ins(len(given or ()))
        pattern = self._pattern(word.text, None if given is None else stand_ins, frame)
        if pattern.returns:
            return None
        if not pattern.actions and not pattern.spelled:
            return []
        types: dict[str, Type | None] = {}
        written = list(stand_ins)
        for position, argument in enumerate(given or ()):
            is_used = stand_ins[position] in pattern.words
            meant = self.session.expressions.type_of(argument, frame) if is_used else None
            if isinstance(argument, Name | nodes.Builtin):
                is_plain = position not in pattern.spelled and (meant is None or meant.category != NAMED)
            elif isinstance(argument, nodes.Operation | nodes.Choice):
                is_plain = position not in pattern.exposed
            else:
                is_plain = isinstance(argument, _VALUES) or not is_used
            if is_plain:
                is_value = meant is not None and meant.category != NAMED and meant.core.kind != Kind.INVALID
                types[stand_ins[position]] = meant if is_value else None
            elif spelling := _spelling(argument):
                written[position] = spelling
            else:
                return None
        pattern = pattern if written == stand_ins else self._pattern(word.text, written, frame)
        scopes = name.scope.outwards() if name.scope else ()
        sees_locals = any(not pattern.words.isdisjoint(scope.locals) for scope in scopes)
        return (
            None
            if sees_locals or frame.tree is None or frame.tree.has_directives
            else self._run_with(pattern, types, frame)
        )

    def _pattern(self, macro: str, arguments: list[str] | None, frame: Frame) -> _Pattern:
        code = (macro if arguments is None else f"{macro}({', '.join(arguments)})").encode()
        if code not in self._patterns:
            text = self.session.preprocessor.text_of(code, frame.path)
            self._patterns[code] = _read_pattern(b"" if text == code else text)
        return self._patterns[code]

    def _run_with(self, pattern: _Pattern, types: dict[str, Type | None], frame: Frame) -> list[Resolution]:
        function, outer = frame.function, frame if frame.parameters else frame.outer or frame
        key = (
            id(pattern),
            outer,
            function and function.specifiers,
            *types,
            *[one and one.key() for one in types.values()],
        )
        if key not in self._runs:
            inner = outer.nested(frame.path, {name: known(one) for name, one in types.items()})
            inner.source, inner.reach = frame.source, sys.maxsize
            inner.function = function and replace(function, start=0, end=0, offset=0, template_params=())
            self._runs[key] = self._run(pattern.actions, inner)
        return self._runs[key]

    def _run(self, actions: list[Action], frame: Frame) -> list[Resolution]:
        return [run for action in actions for _, run in self.session.unspelled.run_by(action, frame)]


def _stand_ins(count: int) -> list[str]:
    return [f"{_STAND_IN}{position}" for position in range(count)]


def _spelling(argument: Node) -> str:
    """Empty for anything but a name without template arguments."""
    if isinstance(argument, nodes.Builtin):
        return argument.name
    if not isinstance(argument, Name) or argument.base or argument.tagged:
        return ""
    is_simple = all(word.arguments is None for word in argument.words)
    return "::" * argument.rooted + "::".join(word.text for word in argument.words) if is_simple else ""


@functools.lru_cache(512)
def _read_pattern(code: bytes) -> _Pattern:
    masked = mask(code, "cpp")
    if not _search_code(masked):
        return _Pattern([], frozenset(), frozenset(), frozenset())
    tree = statements_in(code, None, sys.maxsize - 1, is_c=False)
    spelled, exposed = (
        frozenset(int(b"".join(one)) for one in find(masked)) for find in (_find_spelled, _find_exposed)
    )
    words = {word.text for word in tree.free_words()}
    returns = tree.root.function is not None and bool(tree.root.function.returned)
    return _Pattern(tree.actions, frozenset(words), spelled, exposed, returns)
