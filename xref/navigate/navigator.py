"""From what a user points at to the symbol meant, whatever the language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from xref.budget import PAGE_SECONDS, Budget
from xref.errors import BadInput
from xref.languages.binding import UNKNOWN, Binding, distinct, qualified_name
from xref.languages.joined.generated import is_stand_in
from xref.languages.source import Source
from xref.languages.table import LANGUAGES
from xref.model.facts import LOCAL_KINDS, Decl, Located
from xref.model.symbols import Place, Target
from xref.navigate.binder import Binder
from xref.navigate.counterparts import known_to_c_as
from xref.navigate.links.lookup import Links
from xref.navigate.nearness import likeliest_first
from xref.navigate.usage import Usage
from xref.navigate.workspace import family_of, has_grammar, separator_of

MAX_NAME_LENGTH = 2000
_FUNCTION_WIDE_KINDS = LOCAL_KINDS | {"label"}
_OPERATOR = re.compile(r"\boperator\b")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_SPELLED_SPECIAL = re.compile(rb"operator\s*(?:\(\)|\[\]|[-+*/%^&|~!=<>]+)|(?:(?<=\.)|(?<=->)|(?<=::))~\w+")
_SELECTOR = re.compile(
    r"(?:(?P<side>[-+])?\[(?P<class>\w+)(?:\(\w*\))? |(?P<owner>\w+)::)?(?P<selector>\w[\w:]*)\]?"
)
_CROSSINGS = {("python", "c"), ("rust", "c"), ("swift", "c"), ("python", "protobuf")}
_SEPARATOR = re.compile(r"::|[.\\]|(?<=\w)#")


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

    def subject(self, target: Target) -> Subject | None:
        """None where a place holds no name."""
        return self._named(target) if isinstance(target, str) else self._pointed_at(target)

    def subject_of(self, located: Located) -> Subject:
        """The symbol that a declaration declares."""
        binding = self.links.declared_by(located)
        return Subject(
            located.decl.name, binding if binding.found else Binding([located], True), located.language
        )

    def _pointed_at(self, place: Place) -> Subject | None:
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
            if _is_offered(located.decl) and (not in_code or may_cross(own, family_of(located.language)))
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

    def _named(self, written: str) -> Subject:
        written = written.strip()
        if not written:
            raise BadInput("the name is empty; give one such as `resize` or `Tensor::resize`")
        if len(written) > MAX_NAME_LENGTH:
            raise BadInput(f"the name is longer than {MAX_NAME_LENGTH} characters; give one symbol's name")
        if written.endswith((":", "]")) and (selected := self._selected(written)):
            return selected
        if "." in written:
            from xref.navigate.chain.entries import python_name

            if meant := python_name(self.workspace, written):
                return meant
        qualifier, name = split_name(written)
        # Some names hold a separator, as the overloads in a YAML table do.
        if name != written and self.workspace.symbols(written):
            qualifier, name = "", written
        offered = [located for located in self.workspace.symbols(name) if _is_offered(located.decl)]
        if not offered and name != name.lower():
            offered = [
                one for one in self.workspace.symbols(name.lower()) if LANGUAGES[one.language].ignores_case
            ]
            offered = [one for one in offered if one.decl.is_symbol]
            qualifier, name = (qualifier.lower(), name.lower()) if offered else (qualifier, name)
        if not any(one.decl.role == "definition" for one in offered):
            offered += [one for one in self.workspace.joined(name) if one.decl.name != name]
        found = [located for located in offered if is_named(located, qualifier)]
        if "<" in _OPERATOR.split(written)[0] and (special := self._specialised(written, found)):
            return Subject(name, special, qualifier=qualifier or found[0].decl.container)
        found = found or self._inherited(qualifier, name, offered)
        if not found and qualifier != "std":
            # A table's entry has no container: the code that is generated from it has.
            entries = [located for located in offered if not has_grammar(family_of(located.language))]
            return Subject(name, Binding(likeliest_first(self.workspace, "", entries)), qualifier=qualifier)
        # `a.b` rather means Python's, and `a::b` rather C++'s.
        found = [located for located in found if separator_of(located.language) in written] or found
        found = [located for located in found if located.decl.kind != "impl"] or found
        spots = {(one.path, one.decl.offset) for one in found if not is_stand_in(one)}
        found = [one for one in found if not is_stand_in(one) or (one.path, one.decl.offset) not in spots]
        found = likeliest_first(self.workspace, "", found)
        found = self._most_used_first(found)
        return Subject(name, Binding(found, _is_one_symbol(found)), qualifier=qualifier)

    def _selected(self, written: str) -> Subject | None:
        """Objective-C's `scale:by:`, `Box::scale:by:` or `-[Box scale:by:]`."""
        if (parts := _SELECTOR.fullmatch(written)) is None:
            return None
        owner, name = parts["class"] or parts["owner"] or "", parts["selector"].partition(":")[0]
        found = [
            one
            for one in self.workspace.symbols(name)
            if one.decl.selector == parts["selector"] and is_named(one, owner)
            if not parts["side"] or (parts["side"] == "+") == ("static" in one.decl.specifiers)
        ]
        if not found:
            return None
        found = likeliest_first(self.workspace, "", found)
        # With a language, it is not taken for every method whose selector starts with that word.
        is_one = len({one.decl.container for one in found}) == 1
        return Subject(name, Binding(found, is_one), "objc" if is_one else "")

    def _most_used_first(self, found: list[Located]) -> list[Located]:
        """Declarations still follow definitions, and constructors their class."""
        usage = Usage(self.workspace.snapshot, found if len(found) > 1 else ())

        def order(located: Located) -> tuple[float, ...]:
            decl = located.decl
            return (
                not decl.is_symbol,
                is_constructor(located),
                decl.role != "definition",
                -usage.weight(located),
            )

        return sorted(found, key=order)

    def _specialised(self, written: str, namesakes: list[Located]) -> Binding | None:
        """What a name with template arguments means, where those choose among specialisations."""
        from xref.languages.cfamily.meaning.explaining import specialisations_named

        family = [one for one in namesakes if family_of(one.language) == "c" and one.decl.is_symbol]
        if not any(one.decl.pattern or one.decl.shown_container for one in family):
            return None
        return specialisations_named(self.cfamily, written, likeliest_first(self.workspace, "", family))

    def _inherited(self, qualifier: str, name: str, namesakes: list[Located]) -> list[Located]:
        """The member that each class called `qualifier` gets from the nearest base that has one."""
        from xref.navigate.hierarchy import Hierarchy

        if not qualifier.strip(":") or not any(located.decl.container for located in namesakes):
            return []
        outer, owner = split_name(qualifier)
        classes = [one for one in self.workspace.symbols(owner, major=True) if one.decl.bases]
        hierarchy = Hierarchy(self, Budget(PAGE_SECONDS))
        return distinct(
            member for one in classes if is_named(one, outer) for member in hierarchy.inherited(one, name)
        )


def may_cross(user: str, owner: str) -> bool:
    """Whether code of one family may use, by name, what another family defines."""
    if user == owner:
        return not has_grammar(user)  # With one, its own resolver has had its say.
    return not has_grammar(user) or not has_grammar(owner) or (user, owner) in _CROSSINGS


def split_name(written: str) -> tuple[str, str]:
    """Qualifier, with `::` between its parts, and last name. Template arguments are dropped."""
    operator = _OPERATOR.search(written)
    head, tail = (written[: operator.start()], written[operator.start() :]) if operator else (written, "")
    head = head.removesuffix("()")
    while (shorter := _TEMPLATE_ARGUMENTS.sub("", head)) != head:
        head = shorter
    *qualifier, name = _SEPARATOR.split(head)
    if qualifier == [""]:
        return "::", name + tail
    return "::".join(qualifier), (name + tail) or written


def is_named(located: Located, qualifier: str) -> bool:
    """Whether a qualifier, as `split_name` gives it, is the end of a declaration's container."""
    if not qualifier:
        return True
    container = "::" + located.decl.container.replace(".", "::")
    if qualifier.startswith("::"):
        return container == qualifier
    if located.decl.kind == "enumerator" and f"{container}::{located.decl.type}".endswith("::" + qualifier):
        return True
    if family_of(located.language) != "c":
        module = located.path.rpartition(".")[0].removesuffix("/__init__").replace("/", "::")
        asked, inside = f"::{qualifier}", container.removesuffix("::")
        if asked.endswith(inside) and f"{asked.removesuffix(inside)}::" in f"::{module}":
            return True  # A package may export what a module inside it defines.
        container = f"::{module}{container}".removesuffix("::")
    return container.endswith("::" + qualifier)


def _is_offered(decl: Decl) -> bool:
    return decl.is_symbol or decl.role == "register"


def is_constructor(located: Located) -> bool:
    return located.decl.container.rpartition("::")[2] == located.decl.name and located.decl.params is not None


def _is_one_symbol(found: list[Located]) -> bool:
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
