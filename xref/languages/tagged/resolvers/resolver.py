"""Tells what part a written name plays, asks for its meaning, and guesses by name where that fails."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from xref.languages.binding import OUTSIDE, UNKNOWN, Binding, distinct
from xref.languages.rules.chain import Rulebook
from xref.languages.source import Source
from xref.languages.tagged.plain import ROOT, SIGIL, plain_code
from xref.languages.tagged.resolvers import expressions
from xref.languages.tagged.resolvers.catalog import Catalog
from xref.languages.tagged.resolvers.dialects import dialect_of
from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.languages.tagged.resolvers.files import NATIVE, Files
from xref.languages.tagged.resolvers.names import Spot
from xref.languages.tagged.resolvers.values import Values
from xref.languages.tagged.resolvers.views import MODULE_KINDS, FileView
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS, TYPE_KINDS, Decl, Located

_IMPORT_WINDOW = 4000
_MEMBER_KINDS = ("field", "method")
_CALLED = re.compile(rb"[ \t]*\(")
_HYPHENATED_TAIL = re.compile(rb"(?:-\w+)*")
_HYPHENATED_HEAD = re.compile(rb"(?<![\w$-])(?:\w+-)+\Z")


class ScriptingResolver:
    """Remembers only within one file, so that the catalog sees all that each file's answers depend on."""

    def __init__(self, catalog: Catalog, rules: Rulebook) -> None:
        self._rules = rules
        self._catalog = catalog
        self._current: tuple[Source, _FileResolver] | None = None

    def bind(self, source: Source, start: int, end: int) -> Binding:
        if self._current is None or self._current[0] is not source:
            decls = [source.locate(decl).decl for decl in source.facts.decls]
            files = Files(self._catalog, FileView(source.path, source.key, source.language, decls))
            self._current = source, _FileResolver(dialect_of(source.language)(files, self._rules))
        return self._current[1].bind(source, start, end)


def imported(catalog: Catalog, family: str, rules: Rulebook, target: str) -> Binding:
    """What an import means to a file at the root of the tree."""
    view = FileView("", 0, family, [])
    binding = Values(dialect_of(family)(Files(catalog, view), rules)).imported(Spot(view, 0), target)
    return _without_packages(binding)


def _without_packages(binding: Binding) -> Binding:
    """What is native is left undecided, for another language to define."""
    found = [located for located in binding.found if located.decl.kind != "package"]
    if len(found) == len(binding.found):
        return binding
    return Binding(found, binding.certain and (bool(found) or NATIVE not in binding.found))


class _FileResolver:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._files = dialect.files
        self._names = Values(dialect)
        self._guesses: dict[tuple[str, str, bool], Binding] = {}

    def bind(self, source: Source, start: int, end: int) -> Binding:
        start, end = self._whole_name(source, start, end)
        name = source.text[start:end].decode(errors="replace")
        name = name.lower() if source.ignores_case else name
        spot = Spot(self._files.own, source.base + start, source)
        return _without_packages(self._meaning(source, spot, name, start, end))

    def _whole_name(self, source: Source, start: int, end: int) -> tuple[int, int]:
        """Some languages let names hold more than word characters."""
        if self._dialect.has_members:
            has_sigil = self._dialect.sigils and source.masked.endswith(self._dialect.sigils, 0, start)
            return start - 1 if has_sigil else start, end
        head = _HYPHENATED_HEAD.search(source.masked[max(start - 100, 0) : start])
        tail = _HYPHENATED_TAIL.match(source.masked, end)
        wide = start - len(head[0] if head else b""), tail.end() if tail else end
        is_defined = wide != (start, end) and self._files.catalog.declared(
            source.text[wide[0] : wide[1]].decode(errors="replace")
        )
        return wide if is_defined else (start, end)

    def _meaning(self, source: Source, spot: Spot, name: str, start: int, end: int) -> Binding:
        view, local = spot.view, source.local_at(name, start)
        if local and local.decl.offset == start:
            return Binding([source.locate(local.decl)], True)
        declared = [source.locate(decl).decl for decl in source.decls_at(start) if decl.kind != "impl"]
        if declared and declared[0].is_symbol:
            return self._declared_here(spot, declared[0])
        dialect, code = self._dialect, _code_of(source)
        if (quoted := dialect.in_string(source, start, name)) is not None:
            return Binding(*quoted)
        before = source.masked[max(start - _IMPORT_WINDOW, 0) : start]
        imported = declared[0].type if declared else dialect.import_at(view, before, name, spot.offset)
        if imported:
            return self._imported(source, spot, imported)
        if (labelled := self._labelled(source, spot, name, before, end)) is not None:
            return labelled
        if local and not dialect.means_local(source, code, start, end, local):
            spot, local = spot._replace(source=spot.source if dialect.receiver(code, start) else None), None
        if steps := dialect.receiver(code, start):
            found = self._names.select(spot, steps, name)
        elif name in dialect.self_names and not local:
            return self._names.own_type(spot) if name[0].isupper() else OUTSIDE
        elif name in dialect.keywords and not code.endswith((SIGIL.encode(), b"&"), 0, start):
            return OUTSIDE
        else:
            is_rooted = dialect.scopes_span_files and code.endswith(ROOT.encode(), 0, start)
            found = self._names.lookup(spot, ROOT * is_rooted + name)
        if found.certain and not _without_packages(found).found and dialect.has_extensions:
            found = UNKNOWN
        if found.certain and not found.found:
            return OUTSIDE
        narrowed = self._narrowed(found, source, start, end)
        if narrowed.found and not (narrowed.certain and self._may_be_hidden(narrowed, source, start, steps)):
            return narrowed
        if steps and dialect.has_native_modules and self._is_module(spot, steps):
            # What a module does not define, it more likely has from native code than from a namesake.
            return Binding(runners_up=self._or_guess(UNKNOWN, source, name).found)
        guess = self._guessed(source, name, start, end, is_member=bool(steps))
        if found.found and dialect.namesakes_are_rivals:
            return Binding(
                distinct([*narrowed.found, *guess, *dialect.fitting(found.found, code, start, end)])
            )
        is_only = len(guess) == 1 and not steps and not dialect.namesakes_are_rivals
        return Binding(guess, is_only and dialect.is_shared(guess[0], source))

    def _imported(self, source: Source, spot: Spot, target: str) -> Binding:
        dialect, found = self._dialect, self._names.imported(spot, target)
        if found.found and dialect.namesakes_are_rivals:
            return Binding(found.found, self._is_one_symbol(_without_packages(found).found, source))
        return self._or_guess(found, source, _last_name(target), is_member=dialect.namesakes_are_rivals)

    def _guessed(
        self, source: Source, name: str, start: int, end: int, *, is_member: bool
    ) -> Sequence[Located]:
        dialect, code = self._dialect, _code_of(source)
        guess = self._or_guess(UNKNOWN, source, name, is_member=is_member or dialect.namesakes_are_rivals)
        found = dialect.fitting(guess.found, code, start, end)
        if not (is_member or dialect.implicit_self):
            is_free = not dialect.variables_hold_members
            found = [
                one
                for one in found
                if not one.decl.container or (is_free and one.decl.kind not in _MEMBER_KINDS)
            ]
        if _CALLED.match(code, end):
            return sorted(found, key=lambda one: one.decl.kind in ("field", "variable"))
        # Where nothing is found, the name is left to all other languages.
        return [*found, *dialect.foreign_members(name)] if found and is_member else found

    def _may_be_hidden(self, binding: Binding, source: Source, start: int, steps: list[str]) -> bool:
        """In `sink.apply { close() }`, the member of another type may come first."""
        first = binding.found[0].decl
        if (
            not self._dialect.blocks_may_change_self
            or steps not in ([], ["this"])
            or first.kind in LOCAL_KINDS
        ):
            return False
        in_closure = source.memo("in closure", lambda: _coverage(source.parsed.closures))
        return bisect_right(in_closure, start) % 2 == 1 and any(
            one.decl.container not in ("", first.container) and one.decl.kind not in TYPE_KINDS
            for one in self._or_guess(UNKNOWN, source, first.name, is_member=True).found
            if (one.decl.params is None) == (first.params is None) and one not in binding.found
        )

    def _is_module(self, spot: Spot, steps: list[str]) -> bool:
        holders = self._names.evaluate(spot, steps).holder.found
        return bool(holders) and all(holder.decl.kind in MODULE_KINDS for holder in holders)

    def _declared_here(self, spot: Spot, decl: Decl) -> Binding:
        """A declaration, with its alternatives in the same scope."""
        view = spot.view
        owner = next((outer for outer in view.around(decl.offset) if _holds(outer, decl)), None)
        same = [other for other in view.inside(owner, decl.name) if other.kind == decl.kind]
        if self._dialect.has_overloads or not any(other.offset == decl.offset for other in same):
            same = [decl]
        if not self._dialect.namesakes_are_rivals:
            return self._names.declared(view, same)
        found = [view.locate(decl)]
        if self._dialect.scopes_span_files and not self._dialect.has_overloads or "open" in decl.specifiers:
            others = self._dialect.containers.inside(decl.container, decl.name)
            found += (one for one in others if _continues(one, found[0]))
        return Binding(distinct(found), True)

    def _labelled(self, source: Source, spot: Spot, name: str, before: bytes, end: int) -> Binding | None:
        """The meaning of `size` in `Pool(size=4)` or `Pool { size: 4 }`. None if it is no such label."""
        label = self._dialect.label
        if (
            not label
            or not label.match(source.masked, end)
            or not before.rstrip(b" \t\n&").endswith((b"(", b"{", b","))
        ):
            return None
        bracket, steps = expressions.enclosing_bracket(_code_of(source), spot.offset - source.base)
        if bracket != self._dialect.label_bracket:
            return None
        is_launch = self._dialect.has_subscript_launches and steps[1:][-1:] == [expressions.ELEMENT]
        *receiver, last = steps[:-1] if is_launch else steps
        if last in self._dialect.self_names and not receiver:
            callee = self._names.own_type(spot)
        else:
            callee = self._names.select(spot, receiver, last) if receiver else self._names.lookup(spot, last)
        if bracket == b"(":
            return self._keyword_argument(callee, source, name)
        if not callee.found and self._dialect.folder_is_package and source.local_at(name, end):
            return None  # In Go, the key of a map is an expression.
        return self._or_guess(self._names.member(callee, name), source, name, is_member=True)

    def _keyword_argument(self, callee: Binding, source: Source, name: str) -> Binding:
        is_class = bool(callee.found) and callee.found[0].decl.kind in TYPE_KINDS
        functions = self._names.member(callee, "__init__") if is_class else callee
        arguments = [argument for function in functions.found for argument in self._arguments(function, name)]
        has_rivals = self._dialect.namesakes_are_rivals
        if arguments:
            return Binding(arguments, not has_rivals or len(functions.found) == 1)
        field = self._names.member(callee, name) if is_class else UNKNOWN
        if field.found:
            return Binding(field.found, not has_rivals or self._is_one_symbol(field.found, source))
        # What is called may be a constructor, or make a changed copy.
        guess = (
            self._or_guess(UNKNOWN, source, name, is_member=True)
            if has_rivals and not callee.found
            else UNKNOWN
        )
        return (
            Binding(fields)
            if (fields := [one for one in guess.found if one.decl.kind == "field"])
            else OUTSIDE
        )

    def _arguments(self, function: Located, name: str) -> list[Located]:
        decl = function.decl
        if decl.kind not in FUNCTION_KINDS:
            return []
        source = self._files.catalog.source_of(function)
        return [
            source.locate(local.decl)
            for local in source.locals_by_name.get(name, ())
            if decl.offset < source.base + local.decl.offset < decl.head_end
        ]

    def _narrowed(self, binding: Binding, source: Source, start: int, end: int) -> Binding:
        """Tells apart what shares a name in one scope."""
        dialect, code = self._dialect, _code_of(source)
        found = dialect.fitting(binding.found, code, start, end)
        is_overloaded = dialect.has_overloads and any(one.decl.params is not None for one in found)
        counts = dialect.argument_counts(code, end) if is_overloaded else []
        taking = [one for one in found if any(_accepts(one.decl, count) for count in counts)]
        if not dialect.namesakes_are_rivals:
            return Binding(taking or found, not is_overloaded or len(taking or found) == 1)
        if counts and None not in counts:
            taking += (one for one in found if one.decl.kind in TYPE_KINDS)
            if not taking:  # Then an extension is meant, or what lies outside the tree.
                return UNKNOWN
        found = taking or found
        if len(found) > 1:
            found = dialect.catalog.nearest_first(source.path, found)
        return Binding(found, self._is_one_symbol(found, source))

    def _is_one_symbol(self, found: Sequence[Located], source: Source) -> bool:
        """Whether these are the declarations and the definition of one symbol, or its openings."""
        dialect = self._dialect
        foreign = (one for one in found if one.path != source.path)
        if dialect.scopes_span_files and not all(dialect.is_shared(one, source) for one in foreign):
            return False
        rivals = [one.decl for one in found if "open" not in one.decl.specifiers]
        functions = [decl for decl in rivals if decl.params is not None]
        if (
            len({decl.role for decl in functions}) < len(functions)
            or len({one.decl.container for one in found}) > 1
        ):
            return False
        if dialect.has_overloads and len({decl.params for decl in functions}) > 1:
            return False
        if sum(decl.kind in TYPE_KINDS for decl in rivals) > 1 + dialect.has_companions:
            return False
        defined = [
            one for one in found if one.decl.role == "definition" and "open" not in one.decl.specifiers
        ]
        return (
            len({one.path for one in defined}) <= 1
            or all(one.decl.kind == "field" for one in found)
            and dialect.sigil_marks_fields
        )

    def _or_guess(self, binding: Binding, source: Source, name: str, *, is_member: bool = False) -> Binding:
        if binding.certain or binding.found:
            return binding
        key = source.path, name, is_member
        if key not in self._guesses:
            self._guesses[key] = self._guess(*key)
        return self._guesses[key]

    def _guess(self, origin: str, name: str, is_member: bool) -> Binding:
        """Every symbol that the name may mean. After a dot, members are likelier than top-level names."""
        found = self._files.catalog.declared(name, None if is_member else [""])
        if not found and self._dialect.commands_ignore_case:
            found = [one for one in self._files.catalog.declared(name.lower()) if one.decl.params is not None]
        found = [one for one in found if one.decl.kind != "impl" and not self._dialect.is_nested(one.decl)]
        if self._dialect.namesakes_are_rivals:
            found = [one for one in found if one.path == origin or "internal" not in one.decl.specifiers]
            found = [one for one in found if one.decl.kind != "namespace"]
        found = self._files.catalog.nearest_first(origin, found)
        found.sort(key=lambda one: not one.decl.container)
        return Binding(found)


def _code_of(source: Source) -> bytes:
    return source.memo("plain code", lambda: plain_code(source.masked, source.language))


def _coverage(spans: list[tuple[int, int]]) -> list[int]:
    """The starts and ends of those spans that lie in no other. They are given in order."""
    bounds: list[int] = []
    for start, end in spans:
        bounds += (start, end) if not bounds or start >= bounds[-1] else ()
    return bounds


def _continues(other: Located, own: Located) -> bool:
    """Whether a namesake in the same container is another opening, or the body for a prototype."""
    if "open" in own.decl.specifiers:
        return "open" in other.decl.specifiers
    return other.decl.kind == own.decl.kind and other.decl.role != own.decl.role and bool(own.decl.container)


def _holds(outer: Decl, decl: Decl) -> bool:
    """Whether a declaration belongs to this scope. A field that a method sets belongs to the class."""
    return outer.offset != decl.offset and (decl.kind != "field" or outer.kind not in FUNCTION_KINDS)


def _accepts(decl: Decl, count: int | None) -> bool:
    if decl.params is None or count is None:
        return decl.params is None and count is None
    return decl.required <= count and (count <= len(decl.params) or decl.params[-1:] == ("...",))


def _last_name(target: str) -> str:
    return re.split(r"\.|::", target.rstrip("."))[-1]
