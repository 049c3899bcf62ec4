"""Looks names up in scopes, modules and types."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from posixpath import dirname
from typing import NamedTuple, TypeVar

from xref.languages.binding import OUTSIDE, UNKNOWN, Binding, distinct, site_of
from xref.languages.source import Source
from xref.languages.tagged.plain import ROOT
from xref.languages.tagged.resolvers.dialects import dialect_of
from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.languages.tagged.resolvers.expressions import read_type, steps_of
from xref.languages.tagged.resolvers.files import NATIVE
from xref.languages.tagged.resolvers.views import MODULE_KINDS, OWNER_KINDS, FileView, is_file
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, Located

T = TypeVar("T")

_DEEPEST_LOOKUP = 40


class Spot(NamedTuple):
    """Where a name is written. Without the parsed source, locals are not known."""

    view: FileView
    offset: int
    source: Source | None = None


class Value(NamedTuple):
    """What is known of an expression: the type or module that holds its members, and its elements' type."""

    holder: Binding = UNKNOWN
    element: tuple[Spot, str] | None = None


def sure_of(found: Iterable[Located]) -> Binding:
    return Binding(distinct(found), True)


def if_found(found: list[Located]) -> Binding:
    return sure_of(found) if found else UNKNOWN


def _is_open(decl: Decl) -> bool:
    return "open" in decl.specifiers


def _are_functions(binding: Binding) -> bool:
    return bool(binding.found) and all(one.decl.params is not None for one in binding.found)


def _may_override(method: Decl, inherited: Decl) -> bool:
    """Types are compared as they are written, and one that names a type variable may be any."""
    if inherited.params is None or len(method.params or ()) != len(inherited.params):
        return inherited.params is None
    pairs = zip(method.params or (), inherited.params, strict=True)
    return all(
        read_type(ours).name.rpartition(".")[2] == read_type(theirs).name.rpartition(".")[2]
        or re.search(r"\b(?:[A-Z]\d?|[A-Z]\w*T|T[A-Z]\w*|Self)\b", theirs)
        for ours, theirs in pairs
    )


def _is_decided(binding: Binding) -> bool:
    return binding.certain or bool(binding.found)


def merged(bindings: Iterable[Binding]) -> Binding:
    """Alternative bindings of one name in one scope, as under `try` and `except`, are one symbol."""
    every = list(bindings)
    found = [located for binding in every for located in binding.found]
    return sure_of(found) if any(binding.certain for binding in every) else UNKNOWN


class Names(ABC):
    """Gives a certain Binding, or UNKNOWN: guessing by name is left to the caller."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialects = {dialect.files.language: dialect}
        self._files, self._rules = dialect.files, dialect.rules
        self._in_progress: set[Hashable] = set()
        self._cycles = 0
        self._members: dict[Hashable, Binding] = {}
        self._followed: dict[Hashable, Binding] = {}

    def _of(self, language: str) -> Dialect:
        """A name is looked up by the rules of its own file, which may be of another language."""
        if language not in self._dialects:
            self._dialects[language] = dialect_of(language)(self._files.of(language), self._rules)
        return self._dialects[language]

    def _guarded(self, key: Hashable, compute: Callable[[], T], fallback: T) -> T:
        """Imports, bases and initialisers may all run in circles."""
        if key in self._in_progress or len(self._in_progress) > _DEEPEST_LOOKUP:
            self._cycles += 1
            return fallback
        self._in_progress.add(key)
        try:
            return compute()
        finally:
            self._in_progress.discard(key)

    # Scopes

    def lookup(self, spot: Spot, name: str) -> Binding:
        """What a bare name means."""
        view, offset, source = spot
        dialect = self._of(view.language)
        if name.startswith(ROOT) and dialect.scopes_span_files:
            return sure_of(dialect.containers.along([], [name]))
        local = source.local_at(name, offset - source.base) if source else None
        for depth, owner in enumerate(view.around(offset)):
            if source and local and owner.start <= source.base + local.decl.offset < owner.end:
                break
            if owner.kind not in OWNER_KINDS:
                found = self._in_scope(view, owner, name)
            else:
                found = self._in_enclosing_type(spot, owner, name, depth)
            if not _is_decided(found):
                found = self._beyond(spot, owner, name)
            if _is_decided(found):
                return found
            if owner.kind == "module" and dialect.modules_are_closed:
                return self._undeclared(spot, name)
            is_last = dialect.methods_are_not_nested and not name[:1].isupper()
            if is_last and owner.kind not in FUNCTION_KINDS:
                return UNKNOWN
        if source and local:
            return sure_of([source.locate(local.decl)])
        found = self._in_scope(view, None, name)
        return found if _is_decided(found) else self._undeclared(spot, name)

    def _beyond(self, spot: Spot, owner: Decl, name: str) -> Binding:
        """A name in what a declaration only spells: the type that it extends, or `a` in `namespace a.b`."""
        dialect = self._of(spot.view.language)
        if owner.target and dialect.implicit_self and spot.offset >= owner.head_end:
            return self._implicit_member(self._extended(spot, owner), name)
        if owner.kind == "method" and dialect.implicit_self and (around := spot.view.owner_of(owner)):
            # The members of a class without a name are filed under the function around it.
            beside = spot.view.inside(around, name) if around.kind in FUNCTION_KINDS else []
            return self.declared(spot.view, beside)
        outer = dialect.containers.outwards(owner.container) if owner.kind == "namespace" else []
        return if_found(dialect.containers.along(outer, [name])) if dialect.sees_outer_namespaces else UNKNOWN

    def _implicit_member(self, holder: Binding, name: str) -> Binding:
        found = self.member(holder, name)
        # A constructor bears the name of its class.
        is_member = any(one.decl.container.rpartition(".")[2] != name for one in found.found)
        return found if is_member else UNKNOWN

    def _in_enclosing_type(self, spot: Spot, owner: Decl, name: str, depth: int) -> Binding:
        view, offset, _ = spot
        dialect = self._of(view.language)
        if offset < owner.head_end:
            return UNKNOWN
        if dialect.implicit_self:
            return self._implicit_member(self._type_of(view, owner), name)
        in_method_head = depth == 1 and offset < next(view.around(offset)).head_end
        if dialect.class_body_is_scope and (depth == 0 or in_method_head):
            # The body runs from top to bottom, so `size = size` reads the outer name.
            decls = [decl for decl in view.inside(owner, name) if decl.end <= offset]
            return self.declared(view, [decl for decl in decls if view.owner_of(decl) is owner])
        return UNKNOWN

    def _in_scope(self, view: FileView, owner: Decl | None, name: str) -> Binding:
        """A name among the declarations and imports of a function, a module or the file."""
        dialect, is_module = self._of(view.language), owner is not None and owner.kind in MODULE_KINDS
        hidden: tuple[str, ...] = ("impl",) if is_module else ("impl", "method")
        hidden += ("namespace",) if dialect.scopes_span_files else ()
        found = self.declared(view, [decl for decl in view.inside(owner, name) if decl.kind not in hidden])
        is_overloaded = dialect.has_overloads and dialect.namesakes_are_rivals and _are_functions(found)
        if _is_decided(found) and not is_overloaded:
            return found
        every = list(found.found)
        if dialect.scopes_span_files and (owner is None or owner.kind == "namespace" or _is_open(owner)):
            every += dialect.containers.inside(dialect.containers.name_of(owner) if owner else "", name)
        for star in reversed(view.inside(owner, "*")):
            if dialect.namesakes_are_rivals or not every:
                every += self.member(self._follow(view, star), name).found
        return if_found(every)

    def _undeclared(self, spot: Spot, name: str) -> Binding:
        dialect = self._of(spot.view.language)
        if (
            dialect.folder_is_package
            and (found := self._in_package(dialect, dirname(spot.view.path), name)).found
        ):
            return found
        if (found := self.member(sure_of(dialect.implicit_modules(spot.view)), name)).found:
            return found
        if (module := dialect.module_named(spot.view, spot.offset, name)) is not None:
            return sure_of(module)
        return OUTSIDE if name in dialect.builtins else UNKNOWN

    def _in_package(self, dialect: Dialect, folder: str, name: str) -> Binding:
        package_of, named = dialect.package_of, dialect.catalog.declared(name, [""])
        found = [one for one in named if dirname(one.path) == folder]
        found = found or [one for one in named if package_of(dirname(one.path)) == package_of(folder)]
        return if_found(found)

    def _by_path(self, spot: Spot, names: list[str], is_rooted: bool = False) -> Binding:
        """A qualified name, whose first parts need not be declared."""
        dialect = self._of(spot.view.language)
        starts = dialect.containers.around(spot.view, spot.offset, with_outer=dialect.sees_outer_namespaces)
        return if_found(dialect.containers.along([""] if is_rooted else starts, names))

    # Imports

    def declared(self, view: FileView, decls: list[Decl]) -> Binding:
        """The symbol that declarations of one name in one scope stand for."""
        dialect = self._of(view.language)
        return merged(
            self._follow(view, decl)
            if decl.role == "alias"
            else sure_of([*(dialect.body_of(view, decl) if decl.kind == "module" else ()), view.locate(decl)])
            for decl in decls
        )

    def _follow(self, view: FileView, alias: Decl) -> Binding:
        key, spot, cycles = (view.path, alias.offset, alias.type), Spot(view, alias.offset), self._cycles
        if (found := self._followed.get(key)) is None:
            found = self._guarded(key[:2], lambda: self.imported(spot, alias.type), UNKNOWN)
            if cycles == self._cycles:
                self._followed[key] = found
        return found

    def imported(self, spot: Spot, target: str) -> Binding:
        if not target:
            return UNKNOWN
        dialect = self._of(spot.view.language)
        if route := dialect.route(spot.view, target):
            found, names = sure_of(route[0]), route[1]
        elif dialect.scopes_span_files and not dialect.variables_hold_members:
            first, *names = steps_of(target) or [""]
            if (found := self._by_path(spot, [first, *names], dialect.imports_are_rooted)).found:
                return found
            start = self._by_path(spot, [first], dialect.imports_are_rooted)
            found = (
                self.member(start, names[0]) if len(names) == 1 else UNKNOWN
            )  # It may import the name too.
            return found if found.found else sure_of([dialect.files.namespace(target.lstrip(":"))])
        else:
            first, *names = steps_of(target) or [""]
            found = self.lookup(spot, first)
            found = found if _is_decided(found) else OUTSIDE
        for name in names:
            found = self.member(found, name)
        return found

    # Members

    def member(self, holder: Binding, name: str) -> Binding:
        """A name within a module or a type."""
        if not holder.found:
            return holder
        # Any one of the openings of a type stands for all.
        holders = {
            (one.decl.container, one.decl.name) if _is_open(one.decl) else site_of(one): one
            for one in holder.found
        }
        return merged(self._member_of(located, name) for located in holders.values())

    def _member_of(self, holder: Located, name: str) -> Binding:
        if holder is NATIVE:
            return sure_of([NATIVE])
        key = site_of(holder), name
        if key in self._members:
            return self._members[key]
        cycles = self._cycles
        found = self._guarded(key, lambda: self._find_member(holder, name), UNKNOWN)
        if not _is_decided(found) and (submodule := self._of(holder.language).submodule(holder, name)):
            found = sure_of(submodule)
        # What was cut short by a circle may be found from another start, but must not be searched for ever.
        if cycles == self._cycles or found.found or self._cycles > 1000:
            self._members[key] = found
        return found

    def _find_member(self, holder: Located, name: str) -> Binding:
        decl, dialect = holder.decl, self._of(holder.language)
        if decl.kind == "package" and decl.role == "alias":
            return if_found(dialect.in_namespace(decl.name, name))
        if decl.kind == "package":
            return self._in_package(dialect, holder.path, name) if dialect.folder_is_package else UNKNOWN
        own = self._own_member(holder, name)
        if _is_decided(own) or (decl.kind in MODULE_KINDS and not dialect.modules_are_types):
            return self._with_inherited_overloads(holder, own, name) if dialect.has_overloads else own
        view = self._files.view(holder)
        if decl.kind == "typedef":
            return self.member(self._typed(Spot(view, decl.offset), decl.type).holder, name)
        for rule in self._rules.rules.forwards if dialect.has_native_modules else ():
            is_forwarded = rule.member == name and self._derives_from(holder, rule.base)
            if is_forwarded and (runs := self.member(sure_of([holder]), rule.runs)).found:
                return runs
        return self.inherited(holder, name)

    def _own_member(self, holder: Located, name: str) -> Binding:
        decl, dialect = holder.decl, self._of(holder.language)
        if _is_open(decl) or decl.kind == "variable":
            found = dialect.containers.inside(dialect.containers.name_of(decl), name)
            return if_found(
                [one for one in found if one.path == holder.path or "internal" not in decl.specifiers]
            )
        view = self._files.view(holder)
        if decl.kind in MODULE_KINDS:
            own = self._in_scope(view, None if is_file(holder) else decl, name)
        else:
            own = self.declared(view, view.inside(decl, name))
        apart = self._written_apart(holder, name) if dialect.methods_stand_apart else []
        return sure_of([*own.found, *apart]) if apart else own

    def _with_inherited_overloads(self, holder: Located, own: Binding, name: str) -> Binding:
        """Those that no method of the type itself overrides."""
        if not _are_functions(own) or name in (holder.decl.name, "init"):
            return own
        inherited = [
            one
            for one in self.inherited(holder, name).found
            if not any(_may_override(other.decl, one.decl) for other in own.found)
        ]
        return sure_of([*own.found, *inherited])

    def _derives_from(self, holder: Located, base: str) -> bool:
        """By name, since the base may lie outside the tree."""

        def search() -> bool:
            return any(self._derives_from(one, base) for each in self._bases(holder) for one in each.found)

        is_direct = any(written.rpartition(".")[2] == base for written in holder.decl.bases)
        return is_direct or self._guarded(("derives", site_of(holder)), search, False)

    def inherited(self, holder: Located, name: str) -> Binding:
        """A member of the first base that has it. Bases that share an ancestor come before that ancestor."""
        found = [binding for base in self._bases(holder) if (binding := self.member(base, name)).found]
        for binding in found:
            owners = {one.decl.container for one in binding.found}
            if not any(other is not binding and self._overrides(other, owners) for other in found):
                return binding
        return found[0] if found else UNKNOWN

    def _overrides(self, member: Binding, owners: set[str]) -> bool:
        located = member.found[0]
        view = self._files.view(located)
        owner = next((decl for decl in view.around(located.decl.offset) if decl.kind in TYPE_KINDS), None)
        if owner is None or located.decl.container in owners:
            return False
        return any(one.decl.container in owners for one in self._first_inherited(view.locate(owner), located))

    def _first_inherited(self, owner: Located, member: Located) -> list[Located]:
        return [one for base in self._bases(owner) for one in self.member(base, member.decl.name).found]

    def _bases(self, holder: Located) -> list[Binding]:
        dialect, decl = self._of(holder.language), holder.decl
        blocks = dialect.containers.inside(decl.container, decl.name) if _is_open(decl) else [holder]
        blocks = [block for block in blocks if block.decl.bases]
        if dialect.methods_stand_apart:
            impls = [one for one in dialect.catalog.declared(decl.name) if one.decl.kind == "impl"]
            blocks += [impl for impl in impls if impl.decl.bases and self._names_type(impl, holder)]
        return [
            self._typed(Spot(self._files.view(block), block.decl.offset), base).holder
            for block in blocks
            for base in block.decl.bases
        ]

    def _written_apart(self, holder: Located, name: str) -> list[Located]:
        return [
            one
            for one in self._of(holder.language).catalog.declared(name)
            if steps_of(one.decl.container)[-1:] == [holder.decl.name] and self._names_type(one, holder)
        ]

    def _names_type(self, located: Located, holder: Located) -> bool:
        """Whether a type's name, where a method or an impl block uses it, means that very type."""
        meant = self.lookup(Spot(self._files.view(located), located.decl.offset), holder.decl.name)
        if self._of(holder.language).namesakes_are_rivals and not _is_decided(meant):
            return located.path == holder.path
        return not _is_decided(meant) or site_of(holder) in map(site_of, meant.found)

    def own_type(self, spot: Spot) -> Binding:
        """The type whose method an offset lies in."""
        modules_count = self._of(spot.view.language).modules_are_types
        for owner in spot.view.around(spot.offset):
            if owner.target:
                return self._extended(spot, owner)
            if owner.kind in OWNER_KINDS or (modules_count and owner.kind == "module"):
                return self._type_of(spot.view, owner)
        return UNKNOWN

    def _type_of(self, view: FileView, owner: Decl) -> Binding:
        meant = self.lookup(Spot(view, owner.offset), owner.name) if owner.kind == "impl" else UNKNOWN
        return meant if meant.found else sure_of([view.locate(owner)])

    def _extended(self, spot: Spot, function: Decl) -> Binding:
        """The type for which a function is written."""
        head = Spot(spot.view, function.offset)
        key = "extended", spot.view.path, function.offset
        return self._guarded(key, lambda: self.evaluate(head, [function.target]).holder, UNKNOWN)

    # Bases and receivers are written as expressions are. See `values.py`.

    @abstractmethod
    def evaluate(self, spot: Spot, steps: list[str]) -> Value: ...

    @abstractmethod
    def _typed(self, spot: Spot, written: str) -> Value: ...
