"""Expands one invocation of a macro, far enough to tell its type or a local that it declares."""

import re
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
_DECLARED_TYPE = rb"(?:\A|[;{}])\s*((?:(?:static|const|struct|union|enum|unsigned)\s+)*([\w:]+)[\s*&]+)"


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
        """The variable of this name that an earlier statement such as `DECLARE_QUEUE(name);` declares."""
        function, masked = source.scope_at(offset), source.masked
        if function is None or not function.is_function:
            return None
        start = max(function.start, offset - _REACH_BACK)
        declaration = re.compile(_DECLARED_TYPE + re.escape(name.encode()) + rb"\s*[=;\[({]")
        for statement in reversed(list(_STATEMENT.finditer(masked, start, offset))[-_MOST_STATEMENTS:]):
            opening = statement.end() - 1
            found = self._workspace.symbols(statement[1].decode(), [""])
            macro = next((one for one in found if one.decl.kind == "macro"), None)
            declared = macro and declaration.search(self._expand(macro, source, opening) + b";")
            if declared and declared[2] not in (b"return", b"else", b"goto", b"do", b"delete", b"case"):
                extent = statement.start(1), brackets.after_brackets(masked, opening) or opening
                return source.locate(_local(source, name, declared[1].decode(errors="replace"), extent))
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
