"""Gathers what the scanners find in one view of a file, and turns offsets into lines and columns."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from xref.languages.brackets import WORD
from xref.languages.cfamily.items.homes import Homes
from xref.languages.cfamily.items.parameters import Parameter
from xref.languages.cfamily.items.shapes import tidy
from xref.languages.cfamily.macros import Macro
from xref.languages.parsing import Allowance
from xref.model.facts import Decl, Local, ScopeRange
from xref.text import column_at

DEEPEST_SCOPE = 48
ANONYMOUS = "(anonymous)"
_LONGEST_VALUE = 400

_match_word = re.compile(WORD).match
_split_at_literals = re.compile(rb"(\"[^\"]*+\"|' ++')").split


class OutOfSteps(Exception):
    """The file has had its share of work."""


class Enclosure(Struct, frozen=True, gc=False):
    """Where a declaration stands."""

    container: str = ""
    namespace: str = ""
    """The innermost namespace, which is where friends belong."""
    type_name: str | None = None
    """The name of the class whose members are being read; empty if anonymous, None outside a class."""
    internal: bool = False
    depth: int = 0
    is_function: bool = False
    shown: str = ""
    """The container with the patterns of specialisations; empty if it has none."""

    def of_members(self, container: str, shown: str, type_name: str) -> "Enclosure":
        """The scope inside a type that is declared here."""
        shown = shown if shown != container else ""
        return Enclosure(container, self.namespace, type_name, self.internal, self.depth, False, shown)


class Invocation(Struct, gc=False):
    """A macro, or what may be one, where a declaration may stand."""

    name: str
    start: int
    opening: int
    """-1 if it has no brackets."""
    scope: Enclosure
    statement_start: int
    """Before any `static` or template head that goes with it."""
    enum_name: str | None = None
    """Set if it stands among the enumerators of this enum."""
    body: ScopeRange | None = None
    """The braces that follow it, if any."""


def qualify(container: str, name: str) -> str:
    return f"{container}::{name}" if container and name else container or name


def shown_name(decl: Decl) -> str:
    """The qualified name, with the patterns of specialisations."""
    pattern = "" if decl.name.startswith("operator") else decl.pattern
    return qualify(decl.shown_container or decl.container, decl.name + pattern)


class Collector:
    def __init__(self, text: bytes, describe_locals: bool, allowance: Allowance) -> None:
        self.text = text
        self.describes_locals = describe_locals
        """If not, only the place and kind of a local are kept, which is much less work."""
        self.allowance = allowance
        self.decls: list[Decl] = []
        self.scopes: list[ScopeRange] = []
        self.marks: list[tuple[int, str]] = []
        self.locals: list[Local] = []
        self.invocations: dict[int, Invocation] = {}
        """By their start."""
        self.containers: list[tuple[int, int, Enclosure]] = []
        """Start, end and scope of each namespace and class body."""
        self.macro_namespaces: dict[int, str] = {}
        """The names of the namespaces that macros open, by the offset of the brace that stands in.
        Empty for a brace that adds no name, and `ANONYMOUS` for a namespace without one."""
        self.enums: list[tuple[int, int, Enclosure, str]] = []
        """Start and end of each enum's body, the scope of its enumerators, and its name."""
        self.homes = Homes()
        self.own_macro: Callable[[str, int], Macro | None] = lambda name, offset: None
        """The file's own macro of a name, as it stands at an offset."""
        self._is_ascii = text.isascii()

    def check_time(self, steps: int = 10) -> None:
        if self.allowance.spend(steps):
            raise OutOfSteps

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.text.split(b"\n")])]

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def make(self, name: str, kind: str, offset: int, start: int, head_end: int, end: int) -> Decl:
        starts = self._line_starts
        line = bisect_right(starts, offset)
        column = offset - starts[line - 1] + 1
        if not self._is_ascii:
            self.check_time(column // 1000)  # Counting code points takes as long as the line is.
            column = column_at(self.text, offset)
        end_line = line if end <= starts[line] else bisect_right(starts, end - 1, line)
        return Decl(name, kind, line, column, end_line, offset, start, head_end, end)

    def add(self, name: str, kind: str, offset: int, start: int, head_end: int, end: int) -> Decl:
        """Records a declaration, and returns it for the caller to complete."""
        decl = self.make(name, kind, offset, start, head_end, end)
        self.decls.append(decl)
        return decl

    def add_scope(self, decl: Decl, is_function: bool) -> None:
        """Records the extent of a function or type."""
        shown = shown_name(decl)
        self.scopes.append(ScopeRange(decl.start, decl.end, decl.name, shown, decl.line, is_function))

    def value(self, code: bytes, start: int, end: int) -> str:
        """The initialiser between two offsets of a view, without its `=`; nothing for a braced list."""
        written = code[start:end].strip()
        if (
            not written.startswith(b"=")
            or len(b"".join(written[: 20 * _LONGEST_VALUE].split())) > _LONGEST_VALUE
        ):
            return ""
        at = code.index(b"=", start) + 1
        pieces = []
        for number, piece in enumerate(_split_at_literals(code[at:end])):
            # The view is masked, so what a literal holds comes from the text.
            literal = self.text[at : at + len(piece)]
            pieces.append(literal.decode(errors="replace") if number % 2 else tidy(piece))
            at += len(piece)
        value = "".join(pieces)
        return "" if value.startswith("{") or len(value) > _LONGEST_VALUE else value

    def add_parameters(
        self, parameters: tuple[Parameter, ...], kind: str, base: int, visible_to: int
    ) -> None:
        """Records the names in the list whose opening bracket is at `base`."""
        for parameter in parameters:
            if not parameter.name:
                continue
            offset = base + parameter.offset
            self.marks.append((offset, kind))
            if self.describes_locals:
                end = base + parameter.end
                decl = self.make(parameter.name, kind, offset, base + parameter.start, end, end)
                decl.type = parameter.type
                self.locals.append(Local(decl, offset, visible_to))

    def add_local(self, decl: Decl, visible_to: int, visible_from: int = 0) -> None:
        if decl.is_symbol:
            self.marks.append((decl.offset, "local"))
        if self.describes_locals:
            self.locals.append(Local(decl, visible_from or decl.offset, visible_to))

    def take_locals(self, other: "Collector", shift: int, left_out: set[str]) -> None:
        """Adds the locals found in a copy of the text that starts at offset `shift`, but for some names."""
        for offset, kind in other.marks:
            if (word := _match_word(other.text, offset)) and word[0].decode(errors="replace") not in left_out:
                self.marks.append((offset + shift, kind))
        for local in other.locals:
            old = local.decl
            if old.name not in left_out:
                end = min(old.end + shift, len(self.text))
                decl = self.make(old.name, old.kind, old.offset + shift, old.start + shift, end, end)
                decl.role, decl.type, decl.specifiers = old.role, old.type, old.specifiers
                decl.target, decl.value = old.target, old.value
                self.locals.append(Local(decl, local.visible_from + shift, local.visible_to + shift))

    def scope_at(self, offset: int) -> Enclosure:
        """The innermost namespace or class around an offset. `containers` must be ordered by start."""
        for index in reversed(range(bisect_right(self.containers, offset, key=lambda entry: entry[0]))):
            if offset < self.containers[index][1]:
                return self.containers[index][2]
        return Enclosure()
