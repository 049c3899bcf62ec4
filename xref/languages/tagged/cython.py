"""Cython has no grammar to install, so its C declarations are put into Python, which has one.

`cdef int count(self, Mesh mesh)` becomes `def count(self, mesh: Mesh) -> int: ...`. The facts of that text
are then moved back to where their names are written.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from xref.languages.joined.natives import native_name
from xref.languages.parsing import ParsedFile
from xref.languages.tagged.nodes import bracketed
from xref.languages.tagged.positions import Positions
from xref.model.facts import Decl
from xref.patterns import compile_possessive

_STRING = rb""""{3}[^"]*+"{0,3}|'{3}[^']*+'{0,3}"""
_LINE = compile_possessive(
    rb"([ \t]*+)((?:[^\n\\()\[\]{}\"']++|" + bracketed(6) + b"|" + _STRING + rb"|\\\n|[^\n])*+)\n?"
)
_MODIFIERS = compile_possessive(
    rb"(?:(?:cp?def|ctypedef|public|api|inline|readonly|packed|extern|static)\b\s*+)*+"
)
_EXTERN = compile_possessive(rb"""from\s*+(?:\*|["'][^"']*+["'])(?:\s*+namespace\s*+["']([^"']*+))?""")
_TYPE_HEAD = compile_possessive(
    rb"(class|cppclass|struct|union|enum|fused)\b\s*+(?:class\s++)?(?:\w++\.)*+(\w*+)\s*+(?:[\"']([^\"']*+).)?"
    rb"\s*+(?:\[[^\]]*+\])?\s*+(\([\w\s.,]*+\))?"
)
_PYTHON_FUNCTION = compile_possessive(rb"(?:async\s++)?def\s")
_TOKEN = compile_possessive(rb"[A-Za-z_][\w.]*+|" + bracketed(6) + rb"""|"[^"]*+"|'[^']*+'|==|[,=:]""")
_OLD_LOOP = compile_possessive(rb"(for \w++ )from\b.*:\Z")
_POINTER = compile_possessive(rb"\(\s*+\*++\s*+(\w++)")
# Casts and addresses, which stand where no value ends; and words that Python lacks.
_C_SYNTAX = compile_possessive(
    rb"(?:(?<![\w)\]\"'<])(?<![\w)\]\"'] )|(?<=\breturn )|(?<=\b(?:if|in|or) )|(?<=\b(?:and|not) ))"
    rb"(?:<[\w .*\[\](),:]{1,80}+\??> *+(?=[\w(&<\"'-])|&(?=[\w(])|new (?=\w))++"
    rb"|\bc(?=import\b|')|(?<=\bsizeof\()[\w ]{0,80}[ *]|\binclude(?= [\"'])"
)
_NOT_TYPES = frozenset((b"const", b"volatile", b"unsigned", b"signed", b"struct", b"enum"))
_KINDS = {b"struct": "struct", b"union": "union", b"enum": "enum", b"fused": "typedef"}


class _Block(NamedTuple):
    """What is indented below a line. In one of C, declarations need no keyword."""

    indent: int
    is_c: bool = False
    is_enum: bool = False
    container: str | None = None
    """In C or C++, for what is declared elsewhere."""


class _Declarator(NamedTuple):
    name: re.Match[bytes]
    type: bytes
    parameters: tuple[int, int] | None = None
    value: tuple[int, int] | None = None
    c_name: bytes = b""


class _Note(NamedTuple):
    """What Python cannot say of a declaration."""

    kind: str
    is_declaration: bool
    container: str | None
    c_name: bytes
    statement: tuple[int, int] | None = None


class Translation:
    def __init__(self, text: bytes, masked: bytes) -> None:
        self._text = text
        self._code = _C_SYNTAX.sub(lambda found: re.sub(rb"[^\n]", b" ", found[0]), masked)
        self._pieces: list[bytes] = []
        self._starts: list[int] = []
        self._origins: list[tuple[int, int]] = []
        self._size = 0
        self._notes: dict[int, _Note] = {}
        self._blocks = [_Block(-1)]
        self._statement = 0, 0
        for line in _LINE.finditer(self._code):
            self._translate(line)
        self.python = b"".join(self._pieces)

    # Writing

    def _copy(self, start: int, end: int) -> None:
        self._put(self._code[start:end], start, end)

    def _put(self, piece: bytes, start: int, end: int | None = None) -> None:
        if piece:
            self._pieces.append(piece)
            self._starts.append(self._size)
            self._origins.append((start, start if end is None else end))
            self._size += len(piece)

    def _translate(self, line: re.Match[bytes]) -> None:
        start, indent = line.start(2), len(line[1].expandtabs())
        end = start + len(line[2].rstrip())
        self._statement = start, end
        while start < end and self._blocks[-1].indent >= indent:
            self._blocks.pop()
        block, modifiers = self._blocks[-1], _MODIFIERS.match(self._code, start, end)
        assert modifiers is not None
        self._copy(line.start(), start)
        is_python = line[2].startswith((b"@", b'"', b"'", b"from ", b"pass", b"IF ", b"ELIF ", b"ELSE"))
        if modifiers[0].startswith(b"c") or (block.is_c and start < end and not is_python):
            self._declare(modifiers, end, block._replace(indent=indent))
        elif keyword := _PYTHON_FUNCTION.match(self._code, start, end):
            self._copy(start, keyword.end())
            found = self._declarators(keyword.end(), end)
            if found and found[0].parameters:
                self._put_signature(found[0].name, *found[0].parameters)
            self._copy(found[0].parameters[1] + 1 if found and found[0].parameters else keyword.end(), end)
        elif loop := _OLD_LOOP.match(self._code, start, end):
            self._copy(*loop.span(1))
            self._put(b"in ():", loop.end(1), end)
        elif word := re.match(rb"DEF\s+|(?:IF|ELIF|ELSE)\b", line[2]):
            self._put(b"" if word[0].startswith(b"DEF") else word[0].lower(), start)
            self._copy(start + word.end(), end)
        elif line[2].startswith(b"property ") and line[2].rstrip().endswith(b":"):
            self._put(b"def", start)
            self._copy(start + len("property"), end - 1)
            self._put(b"():", end)
        else:
            self._copy(start, end)
        self._put(b"\n", end, end + 1)

    def _declare(self, modifiers: re.Match[bytes], end: int, block: _Block) -> None:
        code, (first, start) = self._code, modifiers.span()
        opens, words = code.endswith(b":", start, end), modifiers[0].split()
        is_shared = b"extern" in words or b"api" in words or (b"public" in words and block.indent == 0)
        container = "" if is_shared and block.container is None else block.container
        if extern := _EXTERN.match(self._text, start, end):
            namespace = (extern[1] or b"").decode(errors="replace").strip(":")
            self._blocks.append(_Block(block.indent, True, False, namespace))
            self._put(b"if 1:" if opens else b"pass", first, end)
        elif opens and code[start:end].strip() in (b":", b"nogil:"):
            self._blocks.append(_Block(block.indent, True, False, container))
            self._put(b"if 1:", first, end)
        elif (head := _TYPE_HEAD.match(code, start, end)) and (opens or head[1] != b"enum" or head[2]):
            self._declare_type(head, first, end, block._replace(container=container))
        elif block.is_enum:
            for value in self._declarators(start, end):
                self._put_variable(value._replace(type=b"int"), "enumerator", block.container)
        else:
            self._declare_names(first, start, end, b"ctypedef" in words, container)

    def _declare_type(self, head: re.Match[bytes], first: int, end: int, block: _Block) -> None:
        word, opens = head[1], self._code.endswith(b":", first, end)
        c_name = self._text[slice(*head.span(3))] if head[3] else head[2]
        outer = None if word in (b"class", b"fused") else block.container
        if word == b"enum":  # Its values belong to what holds it.
            self._blocks.append(_Block(block.indent, True, True, outer))
        elif word != b"fused":
            inner = None if outer is None else f"{outer}::{c_name.decode(errors='replace')}".strip(":")
            self._blocks.append(_Block(block.indent, word != b"class", False, inner))
        if head[2]:
            self._notes[head.start(2)] = _Note(_KINDS.get(word, "class"), outer is not None, outer, c_name)
            self._put(b"class ", first)
            self._copy(*head.span(2))
            self._copy(*head.span(4) if head[4] else (0, 0))
            self._put(b":" if opens and word != b"enum" else b": pass", end)
        if word == b"enum" and opens:
            line = self._code.rfind(b"\n", 0, first) + 1
            self._put(b"\n" + self._code[line:first] + b"if 1:" if head[2] else b"if 1:", end)

    def _declare_names(
        self, first: int, start: int, end: int, is_typedef: bool, container: str | None
    ) -> None:
        found = self._declarators(start, end)
        if found and (parameters := found[0].parameters) and not is_typedef:
            function, colon = found[0], self._code.find(b":", parameters[1], end)
            self._notes[function.name.start()] = _Note("", colon < 0, container, function.c_name)
            self._put(b"def ", first)
            self._put_signature(function.name, *parameters)
            self._put(b" -> " + function.type if function.type else b"", parameters[1] + 1)
            if colon < 0:
                self._put(b": pass", end)
            else:
                self._copy(colon, end)
            return
        self._put(b"" if found else b"if 1:" if self._code.endswith(b":", start, end) else b"pass", first)
        for variable in found:
            self._put_variable(variable, "typedef" if is_typedef else "", container)

    def _put_signature(self, name: re.Match[bytes], start: int, end: int) -> None:
        self._copy(*name.span())
        self._put(b"(", start)
        for first, last in self._between_commas(start, end):
            found = self._declarators(first, last)
            if found and found[0].type and not self._is_annotated(first, last):
                self._copy(*found[0].name.span())
                self._put(b": " + found[0].type + b" = 0" * bool(found[0].value), last)
            elif self._code[first:last].lstrip().startswith((b"*", b"/")) or self._is_annotated(first, last):
                self._copy(first, last)
            elif found:
                self._copy(*found[0].name.span())
                self._put(b" = 0" * bool(found[0].value), last)
            else:
                continue
            self._put(b", ", last)
        self._put(b")", end, end + 1)

    def _put_variable(self, variable: _Declarator, kind: str, container: str | None) -> None:
        start, end = variable.name.span()
        is_declared = container is not None and self._blocks[-1].container is not None
        self._notes[start] = _Note(kind, is_declared, container, variable.c_name, self._statement)
        self._copy(start, end)
        self._put(b": " + (variable.type or b"object"), end)
        if variable.value and not kind:
            self._put(b" = ", end)
            self._copy(*variable.value)
        self._put(b"; ", end)

    # Reading

    def _between_commas(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        for token in _TOKEN.finditer(self._code, start, end):
            if token[0] == b",":
                yield start, token.start()
                start = token.end()
        yield start, end

    def _is_annotated(self, start: int, end: int) -> bool:
        signs = (token[0] for token in _TOKEN.finditer(self._code, start, end) if token[0] in (b":", b"="))
        return next(signs, b"") == b":"

    def _declarators(self, start: int, end: int) -> list[_Declarator]:
        """Of `vector[int] *a = b, c`, or of `int f "c_f"(int a) except -1`."""
        found: list[_Declarator] = []
        for first, last in self._between_commas(start, end):
            words: list[re.Match[bytes]] = []
            parameters = value = None
            c_name = b""
            for token in _TOKEN.finditer(self._code, first, last):
                sign = token[0][:1]
                if token[0] in (b"not", b"or", b":"):
                    break
                if token[0] == b"=":
                    value = token.end(), last
                    break
                if pointer := _POINTER.match(self._code, token.start(), token.end()):
                    words += filter(None, [_TOKEN.match(self._code, *pointer.span(1))])
                    break
                if sign == b"(" and words:
                    parameters = token.start() + 1, token.end() - 1
                    break
                if sign in (b'"', b"'"):
                    c_name = self._text[token.start() + 1 : token.end() - 1]
                elif (sign.isalpha() or sign == b"_") and token[0] not in _NOT_TYPES:
                    words.append(token)
            if words and b"." not in words[-1][0]:
                written = words[-2][0] if len(words) > 1 else found[0].type if found else b""
                found.append(_Declarator(words[-1], written, parameters, value, c_name))
            if parameters:
                break
        return found

    # Moving back

    def _origin(self, offset: int, is_end: bool = False) -> int:
        at = max(bisect_right(self._starts, offset - is_end) - 1, 0)
        start, end = self._origins[at] if self._origins else (0, 0)
        return min(start + offset - self._starts[at], end, len(self._text)) if self._origins else 0

    def move_back(self, translated: ParsedFile, parsed: ParsedFile) -> None:
        facts, positions = parsed.facts, Positions(self._text)
        parsed.locals, facts.scopes = translated.locals, translated.facts.scopes
        facts.local_marks = [(self._origin(at), kind) for at, kind in translated.facts.local_marks]
        for local in parsed.locals:
            local.visible_from, local.visible_to = map(self._origin, (local.visible_from, local.visible_to))
            self._move(local.decl, positions)
        lines = {}
        for decl in translated.facts.decls:
            start = decl.start
            self._move(decl, positions)
            lines[start] = decl.line
            facts.decls += self._completed(decl)
        for scope in facts.scopes:
            scope.line = lines[scope.start]
            scope.start, scope.end = self._origin(scope.start), self._origin(scope.end, True)

    def _move(self, decl: Decl, positions: Positions) -> None:
        decl.offset, decl.start = self._origin(decl.offset), self._origin(decl.start)
        least = decl.offset + len(decl.name.encode())
        decl.head_end, decl.end = (max(self._origin(at, True), least) for at in (decl.head_end, decl.end))
        decl.line, decl.column = positions.at(decl.offset)
        decl.end_line = decl.line + self._text.count(b"\n", decl.offset, decl.end - 1)

    def _completed(self, decl: Decl) -> Iterator[Decl]:
        yield decl
        if note := self._notes.get(decl.offset):
            decl.kind = note.kind or decl.kind
            if note.statement:
                decl.start, decl.end = note.statement
                decl.head_end = decl.end
            decl.role = "declaration" if note.is_declaration else decl.role
            if note.container is not None:
                outer, _, name = (note.c_name.decode(errors="replace") or decl.name).rpartition("::")
                yield native_name(decl, name, outer.strip(":") or note.container)
