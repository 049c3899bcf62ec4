"""The text of one definition, and what can be told of a name from the tokens around it. Nothing is parsed."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from xref.languages import brackets
from xref.languages.launches import OPENING, find_launches
from xref.languages.lexical import mask
from xref.languages.rules.shipped import call_rules
from xref.languages.source import NAME
from xref.model.facts import Located
from xref.model.symbols import Position
from xref.navigate.workspace import Workspace

_NEARBY = 300
# These read reversed text.
_QUALIFIER = re.compile(rb"(?:\s*::\s*\w*)+|(?:\s*\.\s*\w+)+")
_RETURNED = re.compile(rb"(?:\s*\(\s*(?:>[^<>]*<)?\w+::dts)*\s*nruter\b")
_ASSIGNMENT = re.compile(rb"(?<![\w.>])(\w+) ?=(?!=)\s*+(?![\[&*+]?\[)")
_PLAIN_CALL = re.compile(rb"(?<![\w.>:])(\w+)(?:\(|(?<=\w)\)\()")
_LAUNCHER = re.compile(rb"\b(\w+Launch\w+)\s*\)?\s*\(")


class Passage:
    """Its offsets count from the start of the definition."""

    def __init__(self, workspace: Workspace, located: Located) -> None:
        self.located = located
        self.base = located.decl.start
        self.text = workspace.excerpt(located, self.base, located.decl.end)
        self.masked = mask(self.text, located.language)
        self._counted = located.decl.offset - self.base, located.decl.line

    def position(self, at: int) -> Position:
        decl, (known, line) = self.located.decl, self._counted
        line += self.text.count(b"\n", known, at) - self.text.count(b"\n", at, known)
        self._counted = at, line
        if start := self.text.rfind(b"\n", 0, at) + 1:
            return Position(self.located.path, line, self._width(start, at) + 1)
        name = decl.offset - self.base
        column = decl.column + self._width(name, at) - self._width(at, name) if line == decl.line else 1
        return Position(self.located.path, line, column)

    def _width(self, start: int, end: int) -> int:
        return len(self.text[start:end].decode(errors="replace"))

    def is_member(self, at: int) -> bool:
        return self.masked.endswith((b".", b"->"), 0, brackets.skip_space_back(self.masked, at))

    def qualifier(self, at: int) -> str:
        """`a::b` for the `c` of `a::b::c`, and `a.b` for that of `a.b.c`."""
        found = _QUALIFIER.match(self._backwards(at))
        return b"".join(found[0][::-1].split()).decode().strip(":.") if found else ""

    def is_returned(self, at: int, end: int) -> bool:
        """Whether the call of this name is all that a `return` gives, perhaps through a standard helper."""
        closed = brackets.after_brackets(self.masked, end) or end
        if self.masked.startswith(b".", brackets.skip_space(self.masked, closed)):
            return False
        before = self._backwards(at)
        qualifier = _QUALIFIER.match(before)
        return _RETURNED.match(before, qualifier.end() if qualifier else 0) is not None

    def _backwards(self, at: int) -> bytes:
        return self.masked[max(at - _NEARBY, 0) : at][::-1]

    def is_parameter(self, name: str) -> bool:
        decl = self.located.decl
        end = self.masked.find(b")") if decl.kind == "macro" else decl.head_end - self.base
        head = self.masked[: max(end, 0)]
        return any(part.strip().encode() in NAME.findall(head) for part in name.split("##"))

    def assignments(self) -> Iterator[tuple[str, int, int]]:
        """Each plain name that is given a value other than a lambda, and where that value stands."""
        for found in _ASSIGNMENT.finditer(self.masked):
            end = self.masked.find(b";", found.end(), found.end() + brackets.REACH)
            yield found[1].decode(), found.end(), max(end, found.end())

    def calls(self) -> dict[str, int]:
        """By name, the last place where one that is not qualified stands before a bracket."""
        return {found[1].decode(): found.start(1) for found in _PLAIN_CALL.finditer(self.masked)}

    def launches(self) -> Iterator[tuple[int, str]]:
        """Offset and kernel of each launch. The kernel is empty where it is no name, as in `table[i].run`."""
        masked = self.masked
        if b"<<" not in masked and b"Launch" not in masked:
            return
        sites = find_launches(self.text, masked)
        yield from ((site.offset, site.name) for site in sites)
        marks = [found.start() for found in OPENING.finditer(masked) if b">>" in masked[found.end() :]]
        launchers = call_rules().launchers
        marks += (found.start() for found in _LAUNCHER.finditer(masked) if found[1].decode() in launchers)
        statements = {masked.find(b";", site.offset) for site in sites}
        yield from ((mark, "") for mark in marks if masked.find(b";", mark) not in statements)


def with_arguments(workspace: Workspace, registration: Located, holder: Located) -> Located:
    """A registration in a function, made to reach to the end of its call."""
    decl = registration.decl
    text = workspace.excerpt(registration, decl.start, min(holder.decl.end, decl.start + brackets.REACH))
    masked = mask(text, registration.language)
    end = brackets.after_brackets(masked, max(masked.find(b"("), 0))
    return replace(registration, decl=replace(decl, end=decl.start + end)) if end else registration
