"""Tells what part a written name plays, asks for its meaning, and guesses by name where that fails."""

import re

from xref.languages.binding import OUTSIDE, UNKNOWN, Binding
from xref.languages.rules.chain import Rulebook
from xref.languages.source import Source
from xref.languages.tagged.resolvers import expressions
from xref.languages.tagged.resolvers.catalog import Catalog
from xref.languages.tagged.resolvers.dialects import DIALECTS
from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.languages.tagged.resolvers.files import NATIVE, Files
from xref.languages.tagged.resolvers.names import Names, Spot
from xref.languages.tagged.resolvers.views import MODULE_KINDS, FileView
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, Located

_IMPORT_WINDOW = 4000
_CALLED = re.compile(rb"[ \t]*\(")
_HYPHENATED_TAIL = re.compile(rb"(?:-\w+)*")
_HYPHENATED_HEAD = re.compile(rb"(?<![\w$-])(?:\w+-)+\Z")


class ScriptingResolver:
    """Remembers only within one file, so that the catalog sees all that each file's answers depend on."""

    def __init__(self, catalog: Catalog, family: str, rules: Rulebook) -> None:
        self._rules = rules
        self._catalog = catalog
        self._dialect = DIALECTS.get(family, Dialect)
        self._current: tuple[Source, _FileResolver] | None = None

    def bind(self, source: Source, start: int, end: int) -> Binding:
        if self._current is None or self._current[0] is not source:
            decls = [source.locate(decl).decl for decl in source.facts.decls]
            files = Files(self._catalog, FileView(source.path, source.key, source.language, decls))
            self._current = source, _FileResolver(self._dialect(files, self._rules))
        return self._current[1].bind(source, start, end)


def imported(catalog: Catalog, family: str, rules: Rulebook, target: str) -> Binding:
    """What an import means to a file at the root of the tree."""
    view = FileView("", 0, family, [])
    binding = Names(DIALECTS[family](Files(catalog, view), rules)).imported(Spot(view, 0), target)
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
        self._names = Names(dialect)
        self._guesses: dict[tuple[str, str, bool], Binding] = {}

    def bind(self, source: Source, start: int, end: int) -> Binding:
        start, end = self._whole_name(source, start, end)
        name = source.text[start:end].decode(errors="replace")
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
        before = source.masked[max(start - _IMPORT_WINDOW, 0) : start]
        imported = declared[0].type if declared else self._dialect.import_at(view, before, name, spot.offset)
        if imported:
            return self._or_guess(self._names.imported(spot, imported), source, _last_name(imported))
        if (labelled := self._labelled(source, spot, name, before, end)) is not None:
            return labelled
        if steps := expressions.receiver(source.masked, start) if self._dialect.has_members else []:
            found = self._names.select(spot, steps, name)
        elif name in self._dialect.self_names and not local:
            return self._names.own_type(spot) if name[0].isupper() else OUTSIDE
        else:
            found = self._names.lookup(spot, name)
        if found.certain and not found.found:
            return OUTSIDE
        if (narrowed := self._narrowed(found, source, start, end)).found:
            return narrowed
        if steps and self._dialect.has_native_modules and self._is_module(spot, steps):
            # What a module does not define, it more likely has from native code than from a namesake.
            return Binding(runners_up=self._or_guess(UNKNOWN, source, name).found)
        guess = self._or_guess(UNKNOWN, source, name, is_member=bool(steps))
        fitting = self._dialect.fitting(guess.found, source.masked, start, end)
        if _CALLED.match(source.masked, end):
            fitting = sorted(fitting, key=lambda one: one.decl.kind in ("field", "variable"))
        return Binding(
            fitting, len(fitting) == 1 and not steps and self._dialect.is_shared(fitting[0], source)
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
        return self._names.declared(view, same)

    def _labelled(self, source: Source, spot: Spot, name: str, before: bytes, end: int) -> Binding | None:
        """The meaning of `size` in `Pool(size=4)` or `Pool { size: 4 }`. None if it is no such label."""
        label = self._dialect.label
        if (
            not label
            or not label.match(source.masked, end)
            or not before.rstrip().endswith((b"(", b"{", b","))
        ):
            return None
        bracket, steps = expressions.enclosing_bracket(source.masked, spot.offset - source.base)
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
        if arguments:
            return Binding(arguments, True)
        field = self._names.member(callee, name) if is_class else UNKNOWN
        return field if field.found else OUTSIDE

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
        found = self._dialect.fitting(binding.found, source.masked, start, end)
        if not self._dialect.has_overloads or len(found) < 2 or all(one.decl.params is None for one in found):
            return Binding(found, True)
        count = expressions.argument_count(source.masked, end)
        found = [located for located in found if _accepts(located.decl, count)] or found
        return Binding(found, len(found) == 1)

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
        found = self._files.catalog.nearest_first(origin, found)
        found.sort(key=lambda one: not one.decl.container)
        return Binding(found)


def _holds(outer: Decl, decl: Decl) -> bool:
    """Whether a declaration belongs to this scope. A field that a method sets belongs to the class."""
    return outer.offset != decl.offset and (decl.kind != "field" or outer.kind not in FUNCTION_KINDS)


def _accepts(decl: Decl, count: int | None) -> bool:
    if decl.params is None or count is None:
        return decl.params is None and count is None
    return decl.required <= count and (count <= len(decl.params) or decl.params[-1:] == ("...",))


def _last_name(target: str) -> str:
    return re.split(r"\.|::", target.rstrip("."))[-1]
