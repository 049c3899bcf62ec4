"""Finds the smallest stretch of a file that can be parsed alone around a place, and parses it."""

from __future__ import annotations

import functools
import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakValueDictionary

from xref.languages.cfamily.items.shapes import Code, find_words, is_macro_word
from xref.languages.cfamily.keywords import word_set
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.nodes import Local, LocalScope, Tree
from xref.languages.cfamily.trees.parsing import IN_CLASS, IN_FILE, Reading
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, Decl
from xref.patterns import compile_possessive

_CONTAINER_KINDS = frozenset({"namespace", "class", "struct", "union", "enum"})
_HOLDER_KINDS = _CONTAINER_KINDS | FUNCTION_KINDS
_LONGEST_GAP = 60_000
_RECENT_TREES = 256
_LONGEST_COMPARED = 2000
_LANGUAGE_WORDS = word_set(
    """const volatile static extern inline constexpr consteval virtual explicit friend mutable noexcept
    override final typedef template default deleted pure qualified internal specialization scoped
    anonymous expanded exported & &&"""
)
_PASTED = compile_possessive(rb"\w*+(?:\s*+##\s*+\w++)++|#[ \t]*+\w++|\\")
# A deduction guide declares no item. Its arrow leads to a type, not to a member.
_GUIDE_ARROW = re.compile(rb"(\)\s*+)->(?=\s*+\w++\s*+<)")
_search_guide = _GUIDE_ARROW.search
_search_name = re.compile(rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff]|[\"']\w|\d_").search
_search_opening = re.compile(rb"[({]").search


@dataclass(slots=True, eq=False, weakref_slot=True)
class Unit:
    """A function, another declaration, the head of a class, a macro's body, or what lies between those."""

    start: int
    end: int
    decl: Decl | None
    around: tuple[Decl, ...]
    """The namespaces, classes and functions that hold it, outermost first."""
    tree: Tree
    reach: int
    """No local that is declared before this offset is seen in the unit."""
    is_macro: bool


_recent: deque[Unit] = deque(maxlen=_RECENT_TREES)
"""Trees are large, so a process keeps only the latest, and those that a question still holds."""


class Units:
    """The units of one file. Threads may share it: at worst two of them parse the same unit."""

    def __init__(self, source: Source) -> None:
        self._source = source
        decls = (decl for decl in source.facts.decls if decl.role not in ("assign", "register"))
        if source.language == "objc":  # What its classes hold is read as if it stood in the file.
            decls = (
                decl for decl in decls if not source.masked.startswith(b"@", decl.start) or decl.selector
            )
        self._decls = sorted(decls, key=lambda decl: (decl.start, -decl.end))
        self._starts = [decl.start for decl in self._decls]
        self._earlier: list[int] = []
        """For each declaration, the last one before it that reaches past its start."""
        for position, decl in enumerate(self._decls):
            at = position - 1
            while at >= 0 and self._decls[at].end <= decl.start:
                at = self._earlier[at]
            self._earlier.append(at)
        self._units: WeakValueDictionary[tuple[int, ...], Unit] = WeakValueDictionary()
        # A header may have been taken for C although it holds C++.
        self._is_c = source.language == "c" and not any(
            decl.kind in ("method", "class", "namespace") or decl.name.startswith('operator"')
            for decl in self._decls
        )

    def at(self, offset: int) -> Unit:
        return self.stretch_at(offset)[0]

    def stretch_at(self, offset: int) -> tuple[Unit, int]:
        """The unit at an offset, and a later offset up to which it is the same."""
        around = self._around(offset)
        following = bisect_right(self._starts, offset)
        bounds = [at for decl in around for at in (decl.head_end, decl.end) if at > offset]
        limit = min(bounds + self._starts[following : following + 1], default=len(self._source.text))
        views = self._source.parsed.views
        view = self._view_showing(offset) if len(views) > 1 else 0
        macro = around[-1] if around and around[-1].kind == "macro" else None
        if macro is None and around and self._source.masked.startswith(b"#", around[-1].start):
            around.pop()
        around = [decl for decl in around if decl.kind != "module"]
        holders = tuple([decl for decl in around if decl.kind in _HOLDER_KINDS])
        decl = macro or _innermost_item(around, offset)
        if decl is None:
            start, end, steady = self._gap(offset, holders)
            limit = min(limit, steady)
        elif decl.kind in _CONTAINER_KINDS:
            start, end = decl.start, decl.head_end
        else:
            start = decl.head_end if macro else decl.start
            end = max(other.end for other in around if other.start == decl.start)
            end = decl.end if decl.kind in FUNCTION_KINDS or macro else end
        holders = tuple([holder for holder in holders if holder is not decl])
        key = start, end, view, id(decl), *map(id, holders)
        if (unit := self._units.get(key)) is None:
            tree = self._read(start, end, view, decl, holders)
            reach = min([start, *(one.start for one in (*holders, decl) if one and one.kind != "namespace")])
            is_macro = decl is not None and decl.kind == "macro"
            unit = self._units[key] = Unit(start, end, decl, holders, tree, reach, is_macro)
            _recent.append(unit)
        if len(views) > 1:
            limit = min(limit, offset + _LONGEST_COMPARED)
            if not all(other.startswith(views[0][offset:limit], offset) for other in views[1:]):
                limit = offset + 1
        return unit, limit

    def covering(self, start: int, end: int) -> Iterator[Unit]:
        """Each unit that has code between two offsets."""
        seen: set[Unit] = set()
        first = bisect_right(self._starts, start)
        inside = self._decls[first : bisect_right(self._starts, end - 1)]
        places = {start, *(at for decl in inside for at in (decl.start, decl.head_end + 1, decl.end + 1))}
        limit = 0
        for at in sorted(places):
            if limit <= at < end:
                unit, limit = self.stretch_at(at)
                if unit not in seen:
                    seen.add(unit)
                    yield unit

    def _around(self, offset: int) -> list[Decl]:
        found, at = [], bisect_right(self._starts, offset) - 1
        while at >= 0:
            if offset < self._decls[at].end:
                found.append(self._decls[at])
            at = self._earlier[at]
        return found[::-1]

    def _view_showing(self, offset: int) -> int:
        views = self._source.parsed.views
        return next((n for n, view in enumerate(views) if view[offset : offset + 1].strip()), 0)

    @functools.cached_property
    def _code_bounds(self) -> tuple[list[int], list[int]]:
        """Where the declarations other than macros start, and where they end, each in order."""
        decls = [decl for decl in self._decls if decl.kind != "macro"]
        return [decl.start for decl in decls], sorted([decl.end for decl in decls])

    def _gap(self, offset: int, holders: tuple[Decl, ...]) -> tuple[int, int, int]:
        """Its bounds, and an offset up to which they hold if no declaration starts or ends."""
        start, end = (holders[-1].head_end + 1, holders[-1].end) if holders else (0, len(self._source.text))
        starts, ends = self._code_bounds
        if before := bisect_right(ends, offset):
            start = max(start, ends[before - 1])
        if (after := bisect_right(starts, offset)) < len(starts):
            end = min(end, starts[after])
        scope, steady = self._source.scope_until(offset)
        if scope is not None and scope.is_function:  # A macro with a body is a function of unknown name.
            return scope.start, scope.end, steady
        if end - start > _LONGEST_GAP:
            # Places near one another share a window, or else each would be parsed anew.
            text, first = self._source.masked, offset - offset % _LONGEST_GAP
            start, end = max(start, first - _LONGEST_GAP), min(end, first + 2 * _LONGEST_GAP)
            start = max(start, text.rfind(b";", start, offset) + 1)
            end = text.find(b";", offset, end) + 1 or end
            steady = min(steady, end, first + _LONGEST_GAP)
        return min(start, offset), end, steady if start <= offset else offset + 1

    def _read(self, start: int, end: int, view: int, decl: Decl | None, holders: tuple[Decl, ...]) -> Tree:
        source = self._source
        is_c = self._is_c
        if decl is not None and decl.kind == "macro":
            return _read_macro(source.masked, decl, start, end, is_c)
        if not source.parsed.views:
            return Tree(LocalScope(None))
        code = source.parsed.views[view]
        if decl is None and not _search_name(code[start:end].strip()):
            return Tree(LocalScope(None, None, start, end))
        if decl is not None and decl.selector and decl.kind == "method":  # Its head is blank.
            return _statements(code, start, end, is_c, True)
        if decl is None or decl.kind == "enumerator":
            around = source.scope_at(start)
            if (around is None or not around.is_function) and _search_guide(code, start, end):
                code = code[:start] + _GUIDE_ARROW.sub(rb"\1; ", code[start:end])
            return _statements(code, start, end, is_c, around is not None and around.is_function)
        reading = Reading(code, start, end, None, is_c)
        is_function = decl.kind in FUNCTION_KINDS
        if macros := _macros_among(decl.specifiers):
            reading.blank_words(macros, decl.head_end - start, decl.offset - start)
        has_body = is_function and decl.role == "definition" and decl.head_end < decl.end
        in_class = bool(holders) and holders[-1].kind in ("class", "struct", "union")
        wrapper = IN_CLASS if in_class else IN_FILE
        if decl.kind in _CONTAINER_KINDS:
            wrapper = wrapper[0], b"{}" + wrapper[1]
        head_end = _body_start(code, decl) if has_body else end
        reading.item(head_end - start, wrapper, is_function or decl.kind == "typedef", has_body)
        return reading.tree


def units_of(source: Source) -> Units:
    return source.memo("units", lambda: Units(source))


@functools.lru_cache(1024)
def _macros_among(specifiers: tuple[str, ...]) -> frozenset[bytes]:
    words = (word.encode() for word in specifiers if word not in _LANGUAGE_WORDS)
    return frozenset(word for word in words if word[:1].isalpha() or is_macro_word(word))


def _innermost_item(around: list[Decl], offset: int) -> Decl | None:
    for decl in reversed(around):
        if decl.kind in _CONTAINER_KINDS:
            is_in_head = offset < decl.head_end and decl.kind != "namespace"
            return decl if is_in_head or decl.role == "declaration" else None
        if decl.kind != "enumerator" or decl.start == decl.offset:
            return decl
    return None


def _statements(code: bytes, start: int, end: int, is_c: bool, has_locals: bool) -> Tree:
    reading = Reading(code, start, end, None, is_c)
    reading.tree.root.function = nodes.Function() if has_locals else None
    reading.statements(0, end - start, reading.tree.root)
    return reading.tree


def _read_macro(masked: bytes, macro: Decl, start: int, end: int, is_c: bool) -> Tree:
    parameters = LocalScope(None)
    for word in find_words(masked, macro.offset + len(macro.name.encode()), start):
        name = word[0].decode(errors="replace")
        parameters.locals[name] = [Local(name, "argument", word.start(), *word.span())]
    tree = Tree(LocalScope(parameters, None, start, end))
    if _search_name(masked, start, end):
        body = _PASTED.sub(_one_word, masked[start:end])
        code = masked[:start] + body if masked.find(b"#", start, end) >= 0 else masked
        reading = Reading(code, start, end, parameters, is_c, text=body)
        tree, reading.tree.root.function = reading.tree, nodes.Function()
        reading.statements(0, end - start, tree.root)
    tree.locals |= {local.offset: local for [local] in parameters.locals.values()}
    return tree


def _one_word(pasted: re.Match[bytes]) -> bytes:
    """In a macro's body, `a##b` is some name, `#a` some string, and a backslash only joins lines."""
    size = len(pasted[0])
    return b" " if size == 1 else b"$" * size if b"##" in pasted[0] else b'"'.ljust(size - 1) + b'"'


def _body_start(code: bytes, function: Decl) -> int:
    """The brace that opens a function's body, past the initialisers of a constructor."""
    at = function.head_end
    if code[at : at + 1] != b":":
        return at
    brackets = Code(code[at : function.end])
    position = 0
    while opening := _search_opening(brackets.text, position):
        before = brackets.text[: opening.start()].rstrip()[-1:]
        if opening[0] == b"{" and before in b")}.":
            return at + opening.start()
        position = brackets.after(opening.start()) or opening.end()
    return at
