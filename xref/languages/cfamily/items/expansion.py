"""Finds the names that a file defines through its own macros.

Given `#define GETTER(field) int get_##field() {...}`, the statement `GETTER(size)` defines `get_size`.
The body is read once, with a placeholder for each parameter, and each invocation fills in the names. Only
macros of the same file take part, since a file's facts may depend on no other file.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from msgspec import structs

from xref.facts import FUNCTION_KINDS, Decl
from xref.languages.cfamily.items.collector import Collector, Invocation, Scope, qualify
from xref.languages.cfamily.items.shapes import WORD, Code, tidy

_LONGEST_BODY = 8192
_MOST_NAMES = 20_000
_DEEPEST_NESTING = 3

_WORDS = re.compile(WORD)
_PASTE = re.compile(rb"\s*##\s*")
_STRINGIFIED = re.compile(rb"#\s*\$\d+\$")
_PLACEHOLDER = re.compile(r"\$(\d+)\$")
_find_calls = re.compile(rb"(?<![\w$])(" + WORD + rb")\s*+\(").finditer

Argument = tuple[int, bytes]
ScanSource = Callable[[bytes, Scope], Collector]
"""Reads a piece of source as the statements of a scope."""


class Expander:
    def __init__(self, found: Collector, masked: bytes, macros: list[Decl], scan_source: ScanSource) -> None:
        self._found = found
        self._code = Code(masked)
        self._scan_source = scan_source
        self._macros: dict[str, list[Decl]] = {}
        for macro in macros:
            if macro.params:
                self._macros.setdefault(macro.name, []).append(macro)
        self._templates: dict[tuple[int, bool, bool], list[Decl]] = {}
        self._names_left = _MOST_NAMES

    def expand(self, invocation: Invocation) -> list[Decl]:
        """What one invocation defines, each name standing at the argument that it is made from."""
        macro = self._macro_before(invocation.name, invocation.start)
        if macro is None:
            return []
        decls = []
        for inner, start, end, arguments in self._calls(macro, invocation):
            self._found.check_time()
            for template in self._template(inner, invocation, 0):
                if self._names_left and (filled := _fill(template, arguments)):
                    self._names_left -= 1
                    decls.append(self._place(filled, start, end, invocation))
        return decls

    def _macro_before(self, name: str, offset: int) -> Decl | None:
        candidates = self._macros.get(name, [])
        index = bisect_right(candidates, offset, key=lambda macro: macro.offset)
        return candidates[index - 1] if index else None

    def _calls(self, macro: Decl, invocation: Invocation) -> Iterator[tuple[Decl, int, int, list[Argument]]]:
        """The invocation itself; and, for a list such as `FOR_ALL(DEFINE_ONE)`, each entry in that list."""
        arguments, end = _arguments(self._code, invocation.opening)
        yield macro, invocation.start, end, arguments
        passed = {
            parameter.encode(): entry_macro
            for parameter, (_, argument) in zip(macro.params or (), arguments, strict=False)
            if (entry_macro := self._macro_before(tidy(argument), invocation.start))
        }
        if passed:
            for call in _find_calls(self._code.text, macro.head_end, macro.end):
                if call[1] in passed:
                    arguments, end = _arguments(self._code, call.end() - 1)
                    yield passed[call[1]], call.start(), end, arguments

    def _template(self, macro: Decl, invocation: Invocation, depth: int) -> list[Decl]:
        """What the body declares under names that hold placeholders."""
        in_class = invocation.scope.type_name is not None
        key = (macro.offset, in_class, invocation.enum_name is not None)
        if key not in self._templates:
            self._templates[key] = []
            if macro.end - macro.head_end <= _LONGEST_BODY and depth < _DEEPEST_NESTING:
                self._templates[key] = self._read_body(macro, invocation, depth)
        return self._templates[key]

    def _read_body(self, macro: Decl, invocation: Invocation, depth: int) -> list[Decl]:
        placeholders = {name.encode(): b"$%d$" % index for index, name in enumerate(macro.params or ())}
        body = self._code.text[macro.head_end : macro.end]
        body = _WORDS.sub(lambda word: placeholders.get(word[0], word[0]), body)
        body = _STRINGIFIED.sub(b'""', _PASTE.sub(b"", body))
        source = body + b";" if invocation.enum_name is None else b"enum{" + body + b"};"
        inside = self._scan_source(source, Scope(type_name=invocation.scope.type_name))
        decls = inside.decls
        for call in inside.invocations:
            if inner := self._macro_before(call.name, invocation.start):
                arguments, _ = _arguments(Code(source), call.opening)
                templates = self._template(inner, invocation, depth + 1)
                decls += filter(None, (_fill(template, arguments) for template in templates))
        return [decl for decl in decls if decl.is_symbol and "$" in decl.name][:100]

    def _place(self, filled: Decl, start: int, end: int, invocation: Invocation) -> Decl:
        at = self._found.make(filled.name, filled.kind, filled.offset, start, end, end)
        is_internal = invocation.scope.internal and "internal" not in filled.specifiers
        return structs.replace(
            filled,
            line=at.line,
            column=at.column,
            end_line=at.end_line,
            start=start,
            head_end=end,
            end=end,
            container=qualify(invocation.scope.container, filled.container),
            shown_container=invocation.scope.shown and qualify(invocation.scope.shown, filled.container),
            type=filled.type if invocation.enum_name is None else invocation.enum_name,
            specifiers=(*filled.specifiers, "expanded") + ("internal",) * is_internal,
        )


def adopt_body(decls: list[Decl], found: Collector, invocation: Invocation) -> None:
    """If a body follows the invocation, the function head that the macro ends with is defined by it."""
    if invocation.body and decls and decls[-1].kind in FUNCTION_KINDS and decls[-1].role == "declaration":
        function, scope = decls[-1], invocation.body
        function.role, function.end, function.end_line = "definition", scope.end, found.line_at(scope.end - 1)
        scope.name, scope.qualified_name = function.name, qualify(function.container, function.name)


def _arguments(code: Code, opening: int) -> tuple[list[Argument], int]:
    end = code.after(opening) or opening + 1
    return code.items(opening + 1, end - 1), end


def _fill(template: Decl, arguments: list[Argument]) -> Decl | None:
    """The template with the arguments put in, and the offset of the first one in its name."""

    def substitute(text: str) -> str:
        return _PLACEHOLDER.sub(argument_text, text) if "$" in text else text

    def argument_text(placeholder: re.Match[str]) -> str:
        index = int(placeholder[1][:9])
        return tidy(arguments[index][1][:200]) if index < len(arguments) else ""

    first = _PLACEHOLDER.search(template.name)
    name = substitute(template.name)
    if first is None or not argument_text(first) or not _WORDS.fullmatch(name.encode()):
        return None
    return structs.replace(
        template,
        name=name,
        offset=arguments[int(first[1][:9])][0],
        container=substitute(template.container),
        type=substitute(template.type),
        value=substitute(template.value),
        params=template.params and tuple(map(substitute, template.params)),
        bases=tuple(map(substitute, template.bases)),
    )
