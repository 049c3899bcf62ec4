"""From a place or a declaration to the symbol meant, whatever the language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from xref.languages.binding import UNKNOWN, Binding, qualified_name
from xref.languages.source import Source
from xref.model.facts import LOCAL_KINDS, Decl, Located
from xref.model.languages import family_of, has_grammar
from xref.model.symbols import Place
from xref.navigate.binder import Binder
from xref.navigate.counterparts import known_to_c_as
from xref.navigate.links.lookup import Links
from xref.navigate.nearness import likeliest_first

_FUNCTION_WIDE_KINDS = LOCAL_KINDS | {"label"}
_SPELLED_SPECIAL = re.compile(rb"operator\s*(?:\(\)|\[\]|[-+*/%^&|~!=<>]+)|(?:(?<=\.)|(?<=->)|(?<=::))~\w+")
_CROSSINGS = {("python", "c"), ("rust", "c"), ("swift", "c"), ("python", "protobuf")}


@dataclass(frozen=True, slots=True)
class Subject:
    """What a question is about."""

    name: str
    binding: Binding
    language: str = ""
    """The language in which it was pointed at. Empty if it was asked for by name."""
    source: Source | None = None
    qualifier: str = ""
    """What stood before a name that was asked for, such as `std` in `std::move`."""
    siblings: tuple[Subject, ...] = ()
    """Further names that a macro declares at the place pointed at."""
    span: tuple[int, int] | None = None
    """Where in `source` the name was pointed at."""

    @property
    def is_local(self) -> bool:
        found = self.binding.found
        return self.binding.certain and bool(found) and found[0].decl.kind in _FUNCTION_WIDE_KINDS


class Navigator(Binder):
    """Serves one question."""

    @cached_property
    def links(self) -> Links:
        return Links(self)

    def subject_called(self, name: str) -> Subject:
        """All that is declared or registered under exactly this name."""
        found = likeliest_first(
            self.workspace, "", [one for one in self.workspace.symbols(name) if is_offered(one.decl)]
        )
        return Subject(name, Binding(found, is_one_symbol(found)))

    def subject_of(self, located: Located) -> Subject:
        """The symbol that a declaration declares."""
        binding = self.links.declared_by(located)
        return Subject(
            located.decl.name, binding if binding.found else Binding([located], True), located.language
        )

    def pointed_at(self, place: Place) -> Subject | None:
        """None where the place holds no name."""
        if place.text is None:
            source = self.workspace.source(place.path, place.line)
        else:
            source = self.workspace.open_buffer(place.path, place.text)
        offset = source.offset_of(place.line, place.column)
        for include in source.facts.includes:
            if include.line + source.first_line - 1 == place.line:
                paths, certain = self.includes.files_meant(source.path, include)
                files = [self._file(path) for path in (paths[:1] if certain else paths)]
                return Subject(include.target, Binding(files, certain), source.language, source)
        span = _operator_at(source, offset) or source.name_at(offset)
        is_operator = family_of(source.language) == "c" and _may_be_operator(source, offset, span)
        if is_operator and (implied := self.cfamily.implied_at(source, offset)):
            return Subject(implied.found[0].decl.name, implied, source.language, source)
        if span is None:
            return None
        start, end = span
        name = source.text[start:end].decode(errors="replace")
        name = name.lower() if source.ignores_case else name
        declared = any(decl.is_symbol for decl in source.decls_at(start))
        in_code = source.masked[start] != ord(" ")
        binding = self.bind(source, start, end) if in_code or declared else UNKNOWN
        if binding.found and (declared or binding.certain):
            name = binding.found[0].decl.name  # A macro rule or an import may have changed it.
        if not binding.found and not binding.certain:
            # Another language may define it, as C++ does for a Python extension.
            binding = binding._replace(found=self._foreign(source, name, in_code))
        others = {decl.name: decl for decl in source.decls_at(start) if decl.is_symbol and decl.name != name}
        siblings = (
            Subject(other, Binding([source.locate(decl)], True), source.language, source)
            for other, decl in others.items()
        )
        return Subject(name, binding, source.language, source, siblings=tuple(siblings), span=span)

    def _foreign(self, source: Source, name: str, in_code: bool) -> list[Located]:
        own = family_of(source.language)
        found = [
            located
            for located in self.workspace.symbols(name)
            if is_offered(located.decl) and (not in_code or may_cross(own, family_of(located.language)))
        ]
        if own == "c" and not found:
            found = known_to_c_as(self.workspace, name)
        found = likeliest_first(self.workspace, source.path, found)
        if in_code and has_grammar(own):  # What a table defines is made to be called from other languages.
            found.sort(key=lambda one: one.decl.role != "definition" or has_grammar(family_of(one.language)))
        return found

    def _file(self, path: str) -> Located:
        record = self.workspace.snapshot.file(path)
        decl = Decl(path.rpartition("/")[2], "file", 1, 1, max(record.lines, 1), 0, 0, 0, 0)
        return Located(path, record.key, record.language, decl)


def may_cross(user: str, owner: str) -> bool:
    """Whether code of one family may use, by name, what another family defines."""
    if user == owner:
        return not has_grammar(user)  # With one, its own resolver has had its say.
    return not has_grammar(user) or not has_grammar(owner) or (user, owner) in _CROSSINGS


def is_offered(decl: Decl) -> bool:
    return decl.is_symbol or decl.role == "register"


def is_constructor(located: Located) -> bool:
    return located.decl.container.rpartition("::")[2] == located.decl.name and located.decl.params is not None


def is_one_symbol(found: list[Located]) -> bool:
    symbols = [located for located in found if located.decl.is_symbol and not is_constructor(located)]
    definitions = [
        one for one in symbols if one.decl.role == "definition" and "open" not in one.decl.specifiers
    ]
    overloads = {(len(one.decl.params), one.decl.selector) for one in symbols if one.decl.params is not None}
    return len(set(map(qualified_name, symbols))) == 1 and len(definitions) <= 1 and len(overloads) <= 1


def _may_be_operator(source: Source, offset: int, name: tuple[int, int] | None) -> bool:
    """Whether a place holds punctuation, `delete` or a literal's suffix, and not a name."""
    return name is None or offset >= name[1] or source.text[slice(*name)] in (b"delete", b"co_await")


def _operator_at(source: Source, offset: int) -> tuple[int, int] | None:
    """The bounds of a declared name that is more than a word, such as `operator<<` or `~Box`."""
    for start in _starts_before(source, offset):
        for decl in source.decls_at(start):
            end = start + len(decl.name.encode())
            # In `operator Half()` the type is a name of its own.
            last = (
                start + len("operator") if re.match(r"operator (?!new|delete|co_await)", decl.name) else end
            )
            if decl.is_symbol and decl.name.startswith(("operator", "~")) and offset < last:
                return start, end
        written = _SPELLED_SPECIAL.match(source.masked, start) if family_of(source.language) == "c" else None
        if written and offset < written.end():
            return written.span()
    return None


def _starts_before(source: Source, offset: int) -> Iterator[int]:
    line_start, line_end = source.line_bounds(offset)
    for mark in (b"operator", b"~"):
        start = source.masked.rfind(mark, line_start, min(offset + len(mark), line_end))
        if start >= 0:
            yield start
