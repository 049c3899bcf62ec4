"""Expands one invocation of a macro, far enough to tell its type or a local that it declares."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xref.facts import Decl
from xref.navigate.cfamily import tokens
from xref.navigate.source import NAME, Source
from xref.navigate.workspace import Workspace
from xref.store.records import Located
from xref.syntax import brackets
from xref.syntax.brackets import Span
from xref.syntax.lexical import mask

_LONGEST_MACRO = 2048
_LONGEST_EXPANSION = 8192
_REACH_BACK = 4000
_MOST_STATEMENTS = 12
_PASTE = re.compile(rb"\s*##\s*")
_STATEMENT = re.compile(rb"[;{}:]\s*(?:static\s+)?([A-Z_][A-Z0-9_]+)\s*\(")
_STATEMENT_EXPRESSION = re.compile(rb"\s*\(\s*\{(?:.*[;}])?([^;]+);\s*\}\s*\)\s*", re.DOTALL)
_TYPE_BEFORE = re.compile(
    rb"(\A|[;{}(,])\s*((?:(?:static|const|struct|union|enum|unsigned)\s+)*([\w:]+)(?:<[^;{}]*>)?[\s*&]+)\Z"
)
_NO_TYPES = frozenset(b"return else goto do delete case throw new sizeof".split())
_LONGEST_TYPE = 160


class _Template(NamedTuple):
    parameters: list[bytes]
    body: bytes


class Macros:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._templates: dict[tuple[str, int], _Template | None] = {}

    def value(self, macro: Located, source: Source, call: int | None) -> bytes:
        """The expression that gives an invocation its value; of `({ a; b; })` that is `b`."""
        code = self._expand(macro, source, call)
        last = _STATEMENT_EXPRESSION.fullmatch(code)
        return last[1] if last else code

    def declared_local(self, source: Source, name: str, offset: int) -> Located | None:
        """A variable of this name that the grammar did not see: one in the body of the macro around an
        offset, or one that an earlier statement such as `DECLARE_QUEUE(name);` declares."""
        function = source.scope_at(offset)
        if brackets.in_directive(source.masked, offset):
            decl = _declared_in_body(source, name, offset)
        elif function is not None and function.is_function:
            decl = self._declared_by_statement(
                source, name, max(function.start, offset - _REACH_BACK), offset
            )
        else:
            return None
        return source.locate(decl) if decl else None

    def _declared_by_statement(self, source: Source, name: str, start: int, end: int) -> Decl | None:
        for statement in reversed(list(_STATEMENT.finditer(source.masked, start, end))[-_MOST_STATEMENTS:]):
            opening = statement.end() - 1
            found = self._workspace.symbols(statement[1].decode(), [""])
            macro = next((one for one in found if one.decl.kind == "macro"), None)
            code = self._expand(macro, source, opening) + b";" if macro else b""
            for written, _ in _declarations(code, name, b";{}"):
                extent = statement.start(1), brackets.after_brackets(source.masked, opening) or opening
                return _local(source, name, written, extent)
        return None

    def _expand(self, macro: Located, source: Source, call: int | None) -> bytes:
        key = macro.path, macro.decl.offset
        if key not in self._templates:
            self._templates[key] = self._read(macro)
        template = self._templates[key]
        if template is None:
            return b""
        spans = tokens.arguments_at(source.masked, call) if call and template.parameters else None
        written = (source.masked[start:end].strip() for start, end in spans or ())
        given = dict(zip(template.parameters, written, strict=False))
        code = _PASTE.sub(b"", NAME.sub(lambda word: given.get(word[0], word[0]), template.body))
        return code if len(code) <= _LONGEST_EXPANSION else b""

    def _read(self, macro: Located) -> _Template | None:
        decl = macro.decl
        if decl.end - decl.offset > _LONGEST_MACRO:
            return None
        text = self._workspace.excerpt(macro, decl.offset + len(decl.name.encode()), decl.end)
        code = mask(text, "cpp").replace(b"\\\n", b"  ")
        if decl.params is None:
            return _Template([], code)
        parameters, _, body = code[1:].partition(b")")
        return _Template([parameter.strip() for parameter in parameters.split(b",")], body)


def _local(source: Source, name: str, written: str, extent: Span) -> Decl:
    """It stands at the argument that names it, or else at the macro."""
    start, end = extent
    named = (word.start() for word in NAME.finditer(source.masked, start, end) if word[0] == name.encode())
    offset = next(named, start)
    line = source.line_at(offset) - source.first_line + 1
    return Decl(name, "local", line, source.column_at(offset), line, offset, start, end, end, type=written)


def _declarations(code: bytes, name: str, after: bytes) -> Iterator[tuple[str, int]]:
    """Type and offset wherever code has the shape `type name` right after one of some characters."""
    for word in re.finditer(rb"\b%b(?=\s*[=;,)\[({:])" % re.escape(name.encode()), code):
        before = code[max(word.start() - _LONGEST_TYPE, 0) : word.start()]
        typed = _TYPE_BEFORE.search(before)
        if typed is None or typed[1] not in after or typed[3] in _NO_TYPES or typed[2].endswith(b"&& "):
            continue
        is_product = typed[2].endswith((b" * ", b" & ")) and typed[1] in b"(,"
        if not is_product and not typed[3].endswith(b":") and not typed[3][:1].isdigit():
            yield typed[2].decode(errors="replace"), word.start()


def _declared_in_body(source: Source, name: str, offset: int) -> Decl | None:
    macros = (decl for decl in source.facts.decls if decl.kind == "macro" and decl.offset < offset < decl.end)
    if (macro := next(macros, None)) is None:
        return None
    start = macro.offset + len(macro.name)
    body = source.masked[start : min(offset + _LONGEST_TYPE, macro.end)].replace(b"\\\n", b"  ")
    earlier = [
        (written, start + at) for written, at in _declarations(body, name, b";{}(,") if start + at <= offset
    ]
    if not earlier or source.masked.startswith(b"(", earlier[-1][1] + len(name)):
        return None
    written, at = earlier[-1]
    return _local(source, name, written, (at, max(source.masked.find(b";", at, macro.end), at + len(name))))
