"""Protocol Buffers, which have no grammar to install. Each statement is one regex, and braces nest."""

import re
from operator import attrgetter

from xref.languages.joined import protoc
from xref.languages.parsing import ParsedFile
from xref.languages.tagged.positions import Positions
from xref.model.facts import Decl, Include, ScopeRange
from xref.patterns import compile_possessive

# Up to a brace or semicolon. Options in square brackets may hold both.
_STATEMENT = compile_possessive(
    rb"\s*+((?:[^;{}\[]++|\[[^\[\]]*+(?:\[[^\[\]]*+\]?[^\[\]]*+)*+\]?)*+)([;{}]|\Z)"
)
_PACKAGE = compile_possessive(rb"package\s++((?:\w++\.)*+)(\w++)")
_IMPORT = compile_possessive(rb"""import\s++(?:\w++\s++)?["']([^"'\n]++)""")
_BLOCK = compile_possessive(
    rb"(?:(?:export|local)\s++)?(message|enum|service|oneof|extend)\s++([\w.]++)\s*+\Z"
)
_METHOD = compile_possessive(
    rb"rpc\s++(\w++)\s*+\(\s*+(?:stream\s++)?([\w.]++)\s*+\)\s*+returns\s*+\(\s*+(?:stream\s++)?([\w.]++)"
)
_FIELD = compile_possessive(
    rb"(?:(optional|required|repeated)\s++)?(?!option\b)(map\s*+<[^<>]*+>|[\w.]++(?=\s))\s*+(\w++)\s*+=\s*+\d"
)
_VALUE = compile_possessive(rb"(\w++)\s*+=\s*+-?\d")
_KIND_OF_BLOCK = {b"message": "struct", b"enum": "enum", b"service": "interface", b"oneof": "field"}
_DEEPEST = 100


def collect(parsed: ParsedFile) -> None:
    reader = _Reader(parsed)
    reader.read()
    natives = protoc.generated_names(parsed.facts.decls, reader.oneofs)
    parsed.facts.decls = sorted([*parsed.facts.decls, *natives], key=attrgetter("offset"))


class _Reader:
    def __init__(self, parsed: ParsedFile) -> None:
        self._parsed, self._masked = parsed, parsed.masked
        self._positions = Positions(parsed.text)
        self._package = ""
        self._open: list[tuple[bytes, Decl | None, str]] = []
        """The keyword of each open brace, what it belongs to, and the container of what it holds."""
        self.oneofs: dict[int, Decl] = {}
        """By the offset of each field that lies in one."""

    def read(self) -> None:
        for statement in _STATEMENT.finditer(self._masked):
            is_readable = len(self._open) < _DEEPEST and (not self._open or self._open[-1][0])
            word, decl = self._declare(*statement.span(1), statement[2]) if is_readable else (b"", None)
            if statement[2] == b"{":
                is_type = decl is not None and decl.kind not in ("field", "method")
                self._open.append((word, decl, self._inside(decl) if decl and is_type else self._container))
            elif statement[2] == b"}" and self._open:
                self._close(statement.end())
        while self._open:
            self._close(len(self._masked))
        self._parsed.facts.scopes.sort(key=attrgetter("start"))

    @property
    def _container(self) -> str:
        return self._open[-1][2] if self._open else self._package

    @staticmethod
    def _inside(decl: Decl) -> str:
        return f"{decl.container}.{decl.name}" if decl.container else decl.name

    def _declare(self, start: int, end: int, ending: bytes) -> tuple[bytes, Decl | None]:
        """With the keyword that tells what its braces hold; none for those of options."""
        masked, around = self._masked, self._open[-1][0] if self._open else b""
        if ending == b"{" and (found := _BLOCK.match(masked, start, end)):
            kind = _KIND_OF_BLOCK.get(found[1])
            decl = self._add(kind, found, 2, end) if kind else None
            if decl and kind == "field":
                decl.specifiers = ("oneof",)
            return found[1], decl
        if not around:
            self._read_header(start, end)
        elif around == b"enum" and (found := _VALUE.match(masked, start, end)):
            self._add("enumerator", found, 1, end)
        elif around == b"service" and (found := _METHOD.match(masked, start, end)):
            method = self._add("method", found, 1, end)
            method.params, method.required, method.type = (found[2].decode(),), 1, found[3].decode()
        elif found := _FIELD.match(masked, start, end):
            if found[2] == b"group":
                return b"message", self._add("struct", found, 3, end)
            field = self._add("field", found, 3, end)
            field.type = " ".join(found[2].decode(errors="replace").split()) + "[]" * (
                found[1] == b"repeated"
            )
            field.specifiers = ("extension",) if around == b"extend" else ()
            if around == b"oneof" and (oneof := self._open[-1][1]):
                self.oneofs[field.offset] = oneof
        return b"", None

    def _read_header(self, start: int, end: int) -> None:
        if not self._package and (found := _PACKAGE.match(self._masked, start, end)):
            package = self._add("namespace", found, 2, end)
            package.container, package.end = found[1].decode().rstrip("."), len(self._masked)
            package.end_line += self._masked.count(b"\n", end, len(self._masked) - 1)
            self._package = self._inside(package)
        elif found := _IMPORT.match(self._parsed.text, start, end):
            include = Include(self._positions.at(start)[0], found[1].decode(errors="replace"), False)
            self._parsed.facts.includes.append(include)

    def _add(self, kind: str, statement: re.Match[bytes], group: int, end: int) -> Decl:
        offset = statement.start(group)
        line, column = self._positions.at(offset)
        end_line = line + self._masked.count(b"\n", offset, end)
        name, start = statement[group].decode(), statement.start()
        decl = Decl(name, kind, line, column, end_line, offset, start, end, end, self._container)
        self._parsed.facts.decls.append(decl)
        return decl

    def _close(self, end: int) -> None:
        _, decl, container = self._open.pop()
        if decl:
            decl.end, decl.end_line = end, self._positions.at(end - 1)[0]
            if decl.kind != "field":
                self._parsed.facts.scopes.append(
                    ScopeRange(decl.start, end, decl.name, container, decl.line, False)
                )
