"""CMake, which has no grammar to install. Its syntax is a flat list of commands, so a scan is enough."""

import re
from dataclasses import dataclass, field

from xref.languages.parsing import ParsedFile
from xref.languages.tagged.positions import Positions
from xref.model.facts import Decl, Local, ScopeRange
from xref.patterns import compile_possessive

_COMMAND = compile_possessive(rb"(?m)^[ \t]*+(\w++)[ \t]*+\(((?:[^()]++|\([^()]*+\))*+)\)")
_ARGUMENT = re.compile(rb"\S+")
_PLAIN_NAME = re.compile(rb"[A-Za-z_][\w.+-]*")

_KIND_OF_COMMAND = {
    b"function": "function",
    b"macro": "macro",
    b"option": "option",
    b"cmake_dependent_option": "option",
    b"set": "variable",
    b"foreach": "local",
    b"add_library": "target",
    b"add_executable": "target",
    b"add_custom_target": "target",
}
_BLOCK_ENDS = {b"endfunction": "function", b"endmacro": "macro", b"endforeach": "local"}


@dataclass(slots=True)
class _Block:
    """A function, macro or loop that is still open."""

    decl: Decl
    locals: dict[str, Local] = field(default_factory=dict)


def collect(parsed: ParsedFile) -> None:
    _Reader(parsed).read()


class _Reader:
    def __init__(self, parsed: ParsedFile) -> None:
        self._parsed = parsed
        self._positions = Positions(parsed.text)
        self._open: list[_Block] = []
        self._variables: set[str] = set()

    def read(self) -> None:
        for command in _COMMAND.finditer(self._parsed.masked):
            word = command[1].lower()
            if word in _KIND_OF_COMMAND:
                self._define(_KIND_OF_COMMAND[word], command)
            elif self._open and _BLOCK_ENDS.get(word) == self._open[-1].decl.kind:
                self._close(command.end())
        while self._open:
            self._close(len(self._parsed.text))
        self._parsed.facts.scopes.sort(key=lambda scope: scope.start)
        self._parsed.facts.local_marks = [
            (local.decl.offset, local.decl.kind) for local in self._parsed.locals
        ]

    def _define(self, kind: str, command: re.Match[bytes]) -> None:
        arguments = list(_ARGUMENT.finditer(self._parsed.masked, *command.span(2)))
        if not arguments or not _PLAIN_NAME.fullmatch(arguments[0][0]):
            return
        decl = self._decl(kind, command, arguments[0])
        if kind == "variable":
            self._set(decl, escapes=any(word[0] in (b"CACHE", b"PARENT_SCOPE") for word in arguments))
        elif kind == "local":
            self._open.append(_Block(decl))
            self._add_local(decl, self._open[-1])
        else:
            self._parsed.facts.decls.append(decl)
            self._variables.add(decl.name)
        if kind in ("function", "macro"):
            self._open.append(_Block(decl))
            decl.required = len(arguments) - 1
            decl.params = ("",) * decl.required + ("...",)
            for argument in arguments[1:]:
                if _PLAIN_NAME.fullmatch(argument[0]):
                    self._add_local(self._decl("argument", command, argument), self._open[-1])

    def _set(self, decl: Decl, *, escapes: bool) -> None:
        """Only the first `set` of a name defines it. In a function, the name is local unless it escapes."""
        function = next((block for block in self._open[:-20:-1] if block.decl.kind == "function"), None)
        if function and not escapes:
            if decl.name not in function.locals:
                decl.kind = "local"
                self._add_local(decl, function)
        elif decl.name not in self._variables:
            self._variables.add(decl.name)
            self._parsed.facts.decls.append(decl)

    def _add_local(self, decl: Decl, block: _Block) -> None:
        block.locals[decl.name] = local = Local(decl, decl.offset, len(self._parsed.text))
        self._parsed.locals.append(local)

    def _close(self, end: int) -> None:
        block = self._open.pop()
        for local in block.locals.values():
            local.visible_to = end
        decl = block.decl
        if decl.kind != "local":
            decl.end, decl.end_line = end, self._positions.at(end - 1)[0]
            self._parsed.facts.scopes.append(
                ScopeRange(decl.start, end, decl.name, decl.name, decl.line, True)
            )

    def _decl(self, kind: str, command: re.Match[bytes], name: re.Match[bytes]) -> Decl:
        line, column = self._positions.at(name.start())
        start, end = command.start(1), command.end()
        end_line = line if kind == "argument" else line + self._parsed.text.count(b"\n", name.start(), end)
        return Decl(name[0].decode(), kind, line, column, end_line, name.start(), start, end, end)
