"""Finds the names that macros declare.

Given `#define GETTER(field) int get_##field() {...}`, the statement `GETTER(size)` defines `get_size`. Each
such statement is expanded and cut like a little file, and what it declares is moved to where it is spelled.
"""

import functools
import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct, structs

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.collector import (
    Collector,
    Enclosure,
    Invocation,
    OutOfSteps,
    qualify,
    shown_name,
)
from xref.languages.cfamily.items.known import KnownMacros, brace_surplus
from xref.languages.cfamily.items.shapes import PARENS, Code, match_parens, words_in
from xref.languages.cfamily.items.sharing import read_declarator
from xref.languages.cfamily.items.statements import StatementScanner
from xref.languages.cfamily.macros import Expansion, FindMacro, Macro, expand
from xref.languages.lexical import mask
from xref.languages.parsing import Allowance
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, ScopeRange, SyntaxSettings

MOST_EXPANDED_BYTES = 2 * 2**20
"""For one file."""
_COST_OF_CUT_EXPANSION = MOST_EXPANDED_BYTES // 4
_LONGEST_CALL = 32 * 1024

_find_calls = re.compile(rb"(?<![\w$])(" + WORD + rb")\s*+" + PARENS).finditer
_is_numbered = re.compile(r"__(?:LINE|COUNTER)__").search


class Declared(Struct):
    """A declaration whose offsets count in an expansion, and where its name comes from."""

    decl: Decl
    origin: int | None
    """The offset in the call, if an argument gives the name."""
    entry: tuple[Macro, int] | None
    """The place in a macro such as `FOR_ALL(_) _(Red) _(Blue)`, if an entry of that list gives the name."""


class Expanded(Struct):
    expansion: Expansion
    declared: list[Declared]
    inside: Collector
    code: Code
    ends_in_head: bool
    """The last declaration is that of a function, whose body may follow the call."""


class CallReader:
    """Expands calls and cuts them into declarations."""

    def __init__(self, is_c: bool, settings: SyntaxSettings) -> None:
        self._allowance = Allowance(
            b"", settings
        )  # Its own, so that using it up costs the file nothing else.
        self._is_c = is_c
        self._attributes = frozenset(name.encode() for name in settings.attribute_macros)

    def read(self, call: bytes, find: FindMacro, scope: Enclosure, enum_name: str | None) -> Expanded:
        """`call` ends in `;` if it is known to be a whole statement."""
        before, after = (b"", b"") if enum_name is None else (b"enum{", b"};")
        expansion = expand(before + call + after, find)
        masked = mask(expansion.text, "cpp")
        masked += b"};" * min(brace_surplus(masked), 8)
        inside, code = Collector(expansion.text.ljust(len(masked)), False, self._allowance), Code(masked)
        StatementScanner(code, inside, self._attributes, [], self._is_c, []).scan_file(scope)
        given = set(words_in(call.partition(b"(")[2].decode(errors="replace")))
        in_type = scope.type_name is not None or enum_name is not None
        declared = []
        kept_types: dict[str, bool] = {}
        # `namespace _ { int name; } using namespace _;` declares a name that is used without the `_`.
        opened_and_used = {qualify(one.container, one.target) for one in inside.decls if one.name == "*"}
        opened_and_used &= {one.container for one in inside.decls if one.name in given}
        for decl in inside.decls:
            if enum_name is not None:
                decl.container, decl.shown_container, decl.type = scope.container, scope.shown, enum_name
            origin = expansion.origin(decl.offset)
            entry = _list_entry(expansion.origin_in_body(decl.offset), find)
            is_given = origin is not None or entry is not None
            is_kept = kept_types.get(decl.container, in_type or is_given or _is_about(decl, given))
            is_kept = is_kept and not self._is_bookkeeping(decl, is_given, given, in_type)
            if decl.kind == "namespace":
                is_kept = is_kept or qualify(decl.container, decl.target or decl.name) in opened_and_used
            if decl.kind in TYPE_KINDS:
                kept_types[qualify(decl.container, decl.name)] = is_kept
            if is_kept:
                declared.append(Declared(decl, None if origin is None else origin - len(before), entry))
        last = declared[-1].decl if declared else None
        ends_in_head = last is not None and last.kind in FUNCTION_KINDS and last.end >= len(masked) - 1
        return Expanded(expansion, declared, inside, code, ends_in_head)

    def type_of(self, written: str, find: FindMacro) -> str:
        """What a type such as `API(struct server*)` stands for; nothing if that is no type."""
        expanded = expand(written.encode(), find, 2000).text
        found = read_declarator(mask(expanded, "cpp").strip() + b" x", self._attributes)
        return found.type if found and found.name == "x" and not found.is_function else ""

    def _is_bookkeeping(self, decl: Decl, is_given: bool, given: set[str], in_type: bool) -> bool:
        """Whether this is a name that no code is meant to spell, or no new name at all."""
        if not decl.is_symbol:
            return decl.role != "alias" or not in_type
        return bool(
            _is_numbered(decl.name)
            or (decl.kind == "namespace" and not is_given)
            or (self._is_c and not in_type and decl.name.startswith("__") and decl.name not in given)
            or (decl.role == "declaration" and decl.type.endswith(f"({decl.name})"))  # `extern typeof(f) f;`
        )


def _is_about(decl: Decl, given: set[str]) -> bool:
    """Whether a name that every call repeats is an overload, a specialisation or a member for an argument."""
    qualifier = decl.shown_container or decl.container if "qualified" in decl.specifiers else ""
    params = decl.params or () if "static" not in decl.specifiers or decl.name.startswith("operator") else ()
    is_pasted = any(f"_{word}" in decl.pattern + qualifier for word in given)  # as in `Codec<TYPE_##kind>`
    return is_pasted or not given.isdisjoint(words_in(" ".join([decl.pattern, qualifier, *params])))


@functools.lru_cache(256)
def _calls_in(macro: Macro) -> list[tuple[int, int, str]]:
    return [(*call.span(), call[1].decode(errors="replace")) for call in _find_calls(macro.body)]


def _call_around(macro: Macro, offset: int) -> tuple[int, int, str] | None:
    calls = _calls_in(macro)
    index = bisect_right(calls, offset, key=lambda call: call[0]) - 1
    return calls[index] if index >= 0 and calls[index][0] < offset < calls[index][1] else None


def _list_entry(place: tuple[Macro, int] | None, find: FindMacro) -> tuple[Macro, int] | None:
    call = _call_around(*place) if place else None
    if place is None or call is None:
        return None
    params = place[0].params
    return place if (call[2] in params if params else find(call[2]) is not None) else None


class Expander:
    """Gathers the declarations that a file's macro calls make."""

    def __init__(self, found: Collector, known: KnownMacros, reader: CallReader) -> None:
        self.is_spent = False
        """The file has had its share of expansion, and some calls were left out."""
        self.leftovers: list[tuple[Invocation, Code]] = []
        """The calls that remain in expansions, since their macros are not known."""
        self.decls: list[Decl] = []
        self.superseded: set[tuple[int, str]] = set()
        """Offset and name of what the cut took for a declaration, not knowing the macro."""
        self._found = found
        self._known = known
        self._reader = reader
        self._bytes_left = MOST_EXPANDED_BYTES

    @functools.cached_property
    def _seen(self) -> set[tuple[object, ...]]:
        return set(map(_identity, self._found.decls))

    @functools.cached_property
    def _bodies(self) -> dict[int, ScopeRange]:
        return {scope.start: scope for scope in self._found.scopes if scope.is_function}

    def expand(self, invocation: Invocation, code: Code, find: FindMacro) -> None:
        """Records what one call declares."""
        macro = find(invocation.name)
        if macro is None or not macro.body or (macro.params is not None and invocation.opening < 0):
            return
        if self._bytes_left <= 0:
            self.is_spent = True
            return
        start, end = invocation.statement_start, _end_of(invocation, code)
        if end - start > _LONGEST_CALL:
            return
        # The text has the literals, but may also have directives.
        written = self._found.text[start:end]
        call = code.text[start:end] if b"#" in written else written
        following = skip_space(code.text, end)
        ends_line = macro.params is not None and b"\n" in code.text[end:following]
        is_whole = ends_line or code.byte(following) in b";={[}"
        call += b";" * (is_whole and invocation.enum_name is None)
        try:
            expanded = self._reader.read(call, find, invocation.scope, invocation.enum_name)
        except OutOfSteps:
            self._bytes_left, self.is_spent = 0, True
            return
        self._bytes_left -= len(expanded.expansion.text) + _COST_OF_CUT_EXPANSION * expanded.expansion.cut
        self.leftovers += [(inner, expanded.code) for inner in expanded.inside.invocations.values()]
        decls = [] if expanded.expansion.cut else list(self._placed(expanded, invocation, end))
        if decls and expanded.ends_in_head and decls[-1].start == start:
            self._adopt_body(decls[-1], invocation)
        for decl in decls:
            is_new = _identity(decl) not in self._seen or (decl.offset, decl.name) in self.superseded
            if is_new and decl.name != invocation.name:
                self._seen.add(_identity(decl))
                self.decls.append(decl)
                self.superseded.add((invocation.start, invocation.name))

    def _placed(self, expanded: Expanded, invocation: Invocation, call_end: int) -> Iterator[Decl]:
        for number, each in enumerate(expanded.declared):
            decl, start, end = each.decl, invocation.statement_start, call_end
            body = self._known.body_offset(each.entry[0]) if each.entry else None
            if each.origin is not None and not _names_what_exists(decl):
                offset = start + each.origin
            elif each.entry and body is not None and (entry := _call_around(*each.entry)):
                offset, start, end = body + each.entry[1], body + entry[0], body + entry[1]
            else:
                # Past the macro's first letter, so that a jump from there still leads to the macro.
                letters = len(invocation.name) - 1 if invocation.name.isascii() else 0
                offset = invocation.start + (1 + number % letters if letters else 0)
            if not start <= offset < end:
                continue
            at = self._found.make(decl.name, decl.kind, offset, start, end, end)
            yield structs.replace(
                decl,
                line=at.line,
                column=at.column,
                end_line=at.end_line,
                offset=offset,
                start=start,
                head_end=end,
                end=end,
                specifiers=(*decl.specifiers, "expanded"),
                template_params=tuple(structs.replace(one, offset=offset) for one in decl.template_params),
            )

    def _adopt_body(self, function: Decl, invocation: Invocation) -> None:
        """The cut has found the body that follows the call, under the name of the macro or its argument."""
        if scope := invocation.body or self._bodies.get(invocation.statement_start):
            self.superseded.add((function.offset, scope.name))
            function.role, function.end = "definition", scope.end
            function.end_line = self._found.line_at(scope.end - 1)
            scope.name, scope.qualified_name = function.name, shown_name(function)


def _end_of(invocation: Invocation, code: Code) -> int:
    """Past the call, and past the parameters in `DEFINE(name)(int a)`."""
    if invocation.opening < 0:
        return invocation.start + len(invocation.name.encode())
    end = code.after(invocation.opening) or invocation.opening
    more = match_parens(code.text, skip_space(code.text, end))
    return more.end() if more else end


def _names_what_exists(decl: Decl) -> bool:
    """In `NO_COPY(Ring)` the argument is a use of the class, though a constructor is named after it."""
    is_constructor = decl.kind == "method" and not decl.type and not decl.name.startswith("operator")
    return is_constructor or bool(decl.pattern) or decl.kind == "namespace"


def _identity(decl: Decl) -> tuple[object, ...]:
    if decl.kind == "namespace":
        return decl.name, decl.container
    return decl.offset, decl.name, decl.kind, decl.container, decl.params, decl.pattern, decl.role
