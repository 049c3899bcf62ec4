"""One parsed file, and quick answers about offsets in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from xref.errors import BadInput
from xref.languages.brackets import WORD, WORD_BYTES
from xref.languages.launches import find_launches
from xref.model.facts import Decl, Local, Located, ScopeRange, scope_at
from xref.model.languages import LANGUAGES
from xref.patterns import compile_possessive
from xref.text import column_at

if TYPE_CHECKING:
    from xref.languages.parsing import ParsedFile

NAME = re.compile(rb"(?<![\w\x80-\xff])[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_C_NAME = re.compile(WORD)
NAME_BYTES = frozenset(WORD_BYTES) - {ord("$")}
T = TypeVar("T")


@cache
def names_of(language: str) -> re.Pattern[bytes]:
    """Finds the names in the code of a language outside the C family."""
    own = LANGUAGES[language].names if language in LANGUAGES else ""
    return compile_possessive(own.encode()) if own else NAME


class Source:
    """A file's text and facts. Questions share it, so it never changes.

    Of a file that is too large to parse, it is only a run of lines. Offsets then count from the start of that
    run, until `locate` makes them the file's.
    """

    def __init__(
        self,
        path: str,
        key: int,
        language: str,
        parsed: ParsedFile,
        base: int = 0,
        first_line: int = 1,
        read_locals: Callable[[], list[Local]] | None = None,
        is_unread: bool = False,
    ) -> None:
        self.path = path
        self.key = key
        self.language = language
        self.parsed = parsed
        self.text = parsed.text
        self.masked = parsed.masked
        self.facts = parsed.facts
        self.ignores_case = language in LANGUAGES and LANGUAGES[language].ignores_case
        """Then `masked` and the names of the facts are in lower case."""
        self.base = base
        self.first_line = first_line
        self.is_unread = is_unread or (bool(parsed.facts.note) and not parsed.views)
        """The file as a whole could not be parsed, so none of its uses is sure."""
        self._memos: dict[str, Any] = {}
        self._read_locals = read_locals

    def locate(self, decl: Decl) -> Located:
        """One of this file's declarations or locals, as the index would give it."""
        if self.base:
            lines, base = self.first_line - 1, self.base
            decl = replace(
                decl,
                line=decl.line + lines,
                end_line=decl.end_line + lines,
                offset=decl.offset + base,
                start=decl.start + base,
                head_end=decl.head_end + base,
                end=decl.end + base,
            )
        return Located(self.path, self.key, self.language, decl)

    def declaration(self, name: str, kind: str, offset: int, start: int, end: int) -> Decl:
        """One that is not among the facts, as a label is not."""
        line, last = (self.line_at(at) - self.first_line + 1 for at in (offset, max(end - 1, offset)))
        return Decl(name, kind, line, self.column_at(offset), last, offset, start, end, end)

    def memo(self, name: str, compute: Callable[[], T]) -> T:
        """Something that depends on this file alone, computed on first use."""
        if name not in self._memos:
            self._memos.setdefault(name, compute())
        value: T = self._memos[name]
        return value

    # Positions

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.text.split(b"\n")), initial=0))

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) + self.first_line - 1

    def column_at(self, offset: int) -> int:
        return column_at(self.text, offset)

    def line_bounds(self, offset: int) -> tuple[int, int]:
        end = self.text.find(b"\n", offset)
        return self.text.rfind(b"\n", 0, offset) + 1, len(self.text) if end < 0 else end

    def offset_of(self, line: int, column: int) -> int:
        """The offset of a position, which may be just past the end of its line."""
        starts, at = self._line_starts, line - self.first_line
        if not 0 <= at < len(starts) - 1:
            last = self.line_at(max(len(self.text) - 1, 0))
            raise BadInput(f"{self.path} has no line {line}; give one from 1 to {last}")
        written = self.text[starts[at] : starts[at + 1] - 1].decode(errors="replace")
        if not 1 <= column <= len(written) + 1:
            raise BadInput(
                f"line {line} of {self.path} has no column {column}; give one from 1 to {len(written) + 1}"
            )
        return starts[at] + len(written[: column - 1].encode())

    # Names

    def name_at(self, offset: int) -> tuple[int, int] | None:
        """The bounds of the word that holds an offset or ends at it, also in a comment or string."""
        start = offset
        if (names := names_of(self.language)) is not NAME:
            nearby = names.finditer(self.masked, max(offset - 200, 0), offset + 200)
            if span := next((one.span() for one in nearby if one.start() <= offset < one.end()), None):
                return span
        takes_dollar = bool(self.parsed.views)  # C compilers allow it in names.
        while start and (self.text[start - 1] in NAME_BYTES or (takes_dollar and self.text[start - 1] == 36)):
            start -= 1
        if self.text.endswith((b"-", b"/"), 0, start) and (flags := self.decls_at(start + 1)):
            return start + 1, start + 1 + len(flags[0].name)  # `-DNAME`
        found = (_C_NAME if takes_dollar else NAME).match(self.text, start)
        return found.span() if found else None

    def occurrences(self, name: str) -> Iterator[int]:
        """Where a name is written as a whole word, outside comments and strings."""
        code, word = self.masked, name.encode()
        ends_in_word = word[-1] in NAME_BYTES
        at = code.find(word)
        while at >= 0:
            end = at + len(word)
            joined_before = at > 0 and code[at - 1] in NAME_BYTES
            joined_after = ends_in_word and end < len(code) and code[end] in NAME_BYTES
            if not joined_before and not joined_after:
                yield at
            at = code.find(word, end)

    @cached_property
    def decls_by_name(self) -> dict[str, list[Decl]]:
        by_name: dict[str, list[Decl]] = {}
        for decl in self.facts.decls:
            by_name.setdefault(decl.name, []).append(decl)
        return by_name

    @cached_property
    def locals(self) -> list[Local]:
        return self._read_locals() if self._read_locals else self.parsed.locals

    @cached_property
    def _marks_by_name(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        text = self.masked if self.ignores_case else self.text
        for offset, _ in self.facts.local_marks:
            if word := _C_NAME.match(text, offset):
                by_name.setdefault(word[0].decode(errors="replace"), []).append(offset)
        return by_name

    def local_marks(self, name: str) -> list[int]:
        """Where locals of a name are declared, in file order. Unlike `locals`, it takes no parse."""
        return self._marks_by_name.get(name, [])

    @cached_property
    def locals_by_name(self) -> dict[str, list[Local]]:
        by_name: dict[str, list[Local]] = {}
        for local in self.locals:
            by_name.setdefault(local.decl.name, []).append(local)
        return by_name

    @cached_property
    def _decls_by_offset(self) -> dict[int, list[Decl]]:
        by_offset: dict[int, list[Decl]] = {}
        for decl in self.facts.decls:
            if decl.role != "native":
                by_offset.setdefault(decl.offset, []).append(decl)
        return by_offset

    def decls_at(self, offset: int) -> list[Decl]:
        """The declarations, of any role, whose name stands at an offset. Locals and native names are not."""
        return self._decls_by_offset.get(offset, [])

    @cached_property
    def registrations(self) -> list[Decl]:
        return [decl for decl in self.facts.decls if decl.role == "register"]

    @cached_property
    def launches(self) -> dict[int, str]:
        """The configuration of each kernel launch, by the offset of the kernel's name."""
        return {site.offset: site.config for site in find_launches(self.text, self.masked)}

    def local_at(self, name: str, offset: int) -> Local | None:
        """The innermost local of this name that is visible at an offset, or declared there."""
        innermost = None
        for local in self.locals_by_name.get(name, ()):
            if local.decl.offset == offset:
                return local
            if local.visible_from <= offset < local.visible_to and (
                innermost is None or local.visible_from >= innermost.visible_from
            ):
                innermost = local
        return innermost

    def scope_at(self, offset: int) -> ScopeRange | None:
        """The innermost function around an offset, or else the innermost type."""
        return self.scope_until(offset)[0]

    def scope_until(self, offset: int) -> tuple[ScopeRange | None, int]:
        """With a later offset up to which the scope is the same."""
        bounds, scopes = self._scopes_by_stretch
        at = bisect_right(bounds, offset)
        return scopes[at], bounds[at] if at < len(bounds) else len(self.text) + 1

    @cached_property
    def _scopes_by_stretch(self) -> tuple[list[int], list[ScopeRange | None]]:
        """The offsets at which scopes start or end, and the innermost scope before each and after all."""
        waiting = self.facts.scopes[::-1]
        bounds = sorted({at for scope in waiting for at in (scope.start, scope.end)})
        around: list[ScopeRange] = []
        innermost: list[ScopeRange | None] = [None]
        for at in bounds:
            while waiting and waiting[-1].start <= at:
                around.append(waiting.pop())
            around = [scope for scope in around if at < scope.end]
            innermost.append(scope_at(around, at))
        return bounds, innermost
