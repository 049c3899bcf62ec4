"""Looks names up in scopes, modules and types, and follows declared types along `a.b().c`."""

from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from posixpath import dirname
from typing import NamedTuple, TypeVar

from xref.languages.binding import OUTSIDE, UNKNOWN, Binding, distinct, site_of
from xref.languages.source import Source
from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.languages.tagged.resolvers.expressions import ANYTHING, CALL, ELEMENT, LITERAL, read_type, steps_of
from xref.languages.tagged.resolvers.files import NATIVE
from xref.languages.tagged.resolvers.views import MODULE_KINDS, OWNER_KINDS, FileView, is_file
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS, TYPE_KINDS, Decl, Located

T = TypeVar("T")

_DEEPEST_LOOKUP = 40
_UNINFORMATIVE_TYPES = frozenset({"Any", "any", "object", "Object", "unknown", "Callable"})
# Methods of standard wrappers and containers that give what they were called on, or one element of it.
_GIVE_ITSELF = frozenset(
    [
        "unwrap",
        "expect",
        "clone",
        "copy",
        "borrow",
        "borrow_mut",
        "lock",
        "as_ref",
        "as_mut",
        "iter",
        "iter_mut",
        "into_iter",
        "values",
    ]
)
_GIVE_ELEMENT = frozenset(["get", "get_mut", "pop", "first", "last", "next"])


class Spot(NamedTuple):
    """Where a name is written. Without the parsed source, locals are not known."""

    view: FileView
    offset: int
    source: Source | None = None


class Value(NamedTuple):
    """What is known of an expression: the type or module that holds its members, and its elements' type."""

    holder: Binding = UNKNOWN
    element: tuple[Spot, str] | None = None


def _sure(found: Iterable[Located]) -> Binding:
    return Binding(distinct(found), True)


def _is_decided(binding: Binding) -> bool:
    return binding.certain or bool(binding.found)


def _merged(bindings: Iterable[Binding]) -> Binding:
    """Alternative bindings of one name in one scope, as under `try` and `except`, are one symbol."""
    every = list(bindings)
    found = [located for binding in every for located in binding.found]
    return _sure(found) if any(binding.certain for binding in every) else UNKNOWN


class Names:
    """Gives a certain Binding, or UNKNOWN: guessing by name is left to the caller."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._files = dialect.files
        self._in_progress: set[Hashable] = set()
        self._cycles = 0
        self._members: dict[Hashable, Binding] = {}
        self._followed: dict[Hashable, Binding] = {}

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
        dialect = self._dialect
        local = source.local_at(name, offset - source.base) if source else None
        for depth, owner in enumerate(view.around(offset)):
            if source and local and owner.start <= source.base + local.decl.offset < owner.end:
                break
            if owner.kind not in OWNER_KINDS:
                found = self._in_scope(view, owner, name)
            else:
                found = self._in_enclosing_type(spot, owner, name, depth)
            if _is_decided(found):
                return found
            if owner.kind == "module" and dialect.modules_are_closed:
                return self._undeclared(spot, name)
        if source and local:
            return _sure([source.locate(local.decl)])
        found = self._in_scope(view, None, name)
        return found if _is_decided(found) else self._undeclared(spot, name)

    def _in_enclosing_type(self, spot: Spot, owner: Decl, name: str, depth: int) -> Binding:
        view, offset, _ = spot
        if offset < owner.head_end:
            return UNKNOWN
        if self._dialect.implicit_self:
            found = self.member(_sure([view.locate(owner)]), name)
            # A constructor bears the name of its class.
            return (
                found
                if any(one.decl.container.rpartition(".")[2] != name for one in found.found)
                else UNKNOWN
            )
        in_method_head = depth == 1 and offset < next(view.around(offset)).head_end
        if self._dialect.class_body_is_scope and (depth == 0 or in_method_head):
            # The body runs from top to bottom, so `size = size` reads the outer name.
            decls = [decl for decl in view.inside(owner, name) if decl.end <= offset]
            return self.declared(view, [decl for decl in decls if view.owner_of(decl) is owner])
        return UNKNOWN

    def _in_scope(self, view: FileView, owner: Decl | None, name: str) -> Binding:
        """A name among the declarations and imports of a function, a module or the file."""
        decls = [decl for decl in view.inside(owner, name) if decl.kind not in ("impl", "method")]
        if _is_decided(found := self.declared(view, decls)):
            return found
        for star in reversed(view.inside(owner, "*")):
            if (found := self.member(self._follow(view, star), name)).found:
                return found
        return UNKNOWN

    def _undeclared(self, spot: Spot, name: str) -> Binding:
        dialect = self._dialect
        if dialect.folder_is_package and (found := self._in_package(dirname(spot.view.path), name)).found:
            return found
        if (module := dialect.module_named(spot.view, spot.offset, name)) is not None:
            return _sure(module)
        return OUTSIDE if name in dialect.builtins else UNKNOWN

    def _in_package(self, folder: str, name: str) -> Binding:
        package_of = self._dialect.package_of
        named = self._files.catalog.declared(name, [""])
        found = [one for one in named if dirname(one.path) == folder]
        found = found or [one for one in named if package_of(dirname(one.path)) == package_of(folder)]
        return _sure(found) if found else UNKNOWN

    # Imports

    def declared(self, view: FileView, decls: list[Decl]) -> Binding:
        """The symbol that declarations of one name in one scope stand for."""
        return _merged(
            self._follow(view, decl)
            if decl.role == "alias"
            else _sure(
                [*(self._dialect.body_of(view, decl) if decl.kind == "module" else ()), view.locate(decl)]
            )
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
        if route := self._dialect.route(spot.view, target):
            found, names = _sure(route[0]), route[1]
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
        return _merged(self._member_of(located, name) for located in holder.found)

    def _member_of(self, holder: Located, name: str) -> Binding:
        if holder is NATIVE:
            return _sure([NATIVE])
        key = site_of(holder), name
        if key in self._members:
            return self._members[key]
        cycles = self._cycles
        found = self._guarded(key, lambda: self._find_member(holder, name), UNKNOWN)
        if not _is_decided(found) and (submodule := self._dialect.submodule(holder, name)):
            found = _sure(submodule)
        # What was cut short by a circle may be found from another start, but must not be searched for ever.
        if cycles == self._cycles or found.found or self._cycles > 1000:
            self._members[key] = found
        return found

    def _find_member(self, holder: Located, name: str) -> Binding:
        decl = holder.decl
        if decl.kind == "package":
            return self._in_package(holder.path, name) if self._dialect.folder_is_package else UNKNOWN
        view = self._files.view(holder)
        if decl.kind in MODULE_KINDS:
            return self._in_scope(view, None if is_file(holder) else decl, name)
        own = self.declared(view, view.inside(decl, name))
        if self._dialect.methods_stand_apart and (apart := self._written_apart(holder, name)):
            return _sure([*own.found, *apart])
        if _is_decided(own):
            return own
        if decl.kind == "typedef":
            return self.member(self._typed(Spot(view, decl.offset), decl.type).holder, name)
        for rule in self._dialect.rules.rules.forwards if self._dialect.has_native_modules else ():
            is_forwarded = rule.member == name and self._derives_from(holder, rule.base)
            if is_forwarded and (runs := self.member(_sure([holder]), rule.runs)).found:
                return runs
        return self.inherited(holder, name)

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
        blocks = [holder]
        if self._dialect.methods_stand_apart:
            impls = [one for one in self._files.catalog.declared(holder.decl.name) if one.decl.kind == "impl"]
            blocks += [impl for impl in impls if impl.decl.bases and self._names_type(impl, holder)]
        return [
            self._typed(Spot(self._files.view(block), block.decl.offset), base).holder
            for block in blocks
            for base in block.decl.bases
        ]

    def _written_apart(self, holder: Located, name: str) -> list[Located]:
        return [
            one
            for one in self._files.catalog.declared(name)
            if one.decl.container.rpartition("::")[2] == holder.decl.name and self._names_type(one, holder)
        ]

    def _names_type(self, located: Located, holder: Located) -> bool:
        """Whether a type's name, where a method or an impl block uses it, means that very type."""
        meant = self.lookup(Spot(self._files.view(located), located.decl.offset), holder.decl.name)
        return not _is_decided(meant) or site_of(holder) in map(site_of, meant.found)

    def own_type(self, spot: Spot) -> Binding:
        """The type whose method an offset lies in."""
        owner = next((decl for decl in spot.view.around(spot.offset) if decl.kind in OWNER_KINDS), None)
        if owner is None:
            return UNKNOWN
        meant = self.lookup(Spot(spot.view, owner.offset), owner.name) if owner.kind == "impl" else UNKNOWN
        return meant if meant.found else _sure([spot.view.locate(owner)])

    # Expressions

    def select(self, spot: Spot, steps: list[str], name: str) -> Binding:
        """The member `name` of the expression with these steps."""
        if steps[0] == self._dialect.super_name and steps[1:] in ([], [CALL]):
            return _merged(self.inherited(own, name) for own in self.own_type(spot).found)
        return self.member(self.evaluate(spot, steps).holder, name)

    def evaluate(self, spot: Spot, steps: list[str]) -> Value:
        if not steps or steps[0] == ANYTHING:
            return Value()
        if self._dialect.is_native(spot.view, steps):
            return Value(_sure([NATIVE]))
        first, *rest = steps
        if first == self._dialect.super_name and (names := [step for step in rest if step != CALL]):
            first, rest = names[0], rest[rest.index(names[0]) + 1 :]
            symbol = self.select(spot, steps[:1], first)
        elif first == LITERAL:
            symbol = OUTSIDE
        elif first in self._dialect.self_names and (own := self.own_type(spot)).found:
            symbol = own
        else:
            symbol = self.lookup(spot, first)
        value, outer, name = self._value_of(symbol, spot), Value(), first
        for step, following in pairwise([*rest, ""]):
            if step == ELEMENT:
                value, symbol = self._element_of(value), UNKNOWN
            elif step == CALL:
                value, symbol = self._result_of(symbol, name, value, outer), UNKNOWN
            else:
                symbol, outer, name = self.member(value.holder, step), value, step
                is_called = following == CALL  # A field and a method may share a name.
                alike = [one for one in symbol.found if (one.decl.params is not None) == is_called]
                symbol = _sure(alike) if alike else symbol
                value = self._value_of(symbol, spot)
        return value

    def _result_of(self, callee: Binding, name: str, value: Value, receiver: Value) -> Value:
        if callee.found:  # A function's value is what it returns, and a type's value is an instance.
            return value if callee.found[0].decl.kind in FUNCTION_KINDS | TYPE_KINDS else Value()
        if name in _GIVE_ITSELF:
            return receiver if receiver.holder.found or receiver.element else Value()
        if name in _GIVE_ELEMENT:
            return self._element_of(receiver)
        return (
            Value(OUTSIDE)
            if callee.certain and name[:1].isupper() and name not in ("Some", "Ok")
            else Value()
        )

    def _element_of(self, value: Value) -> Value:
        return self._typed(*value.element) if value.element else Value()

    def _value_of(self, symbol: Binding, spot: Spot) -> Value:
        if not symbol.found or symbol.found[0].decl.kind in OWNER_KINDS | MODULE_KINDS | {
            "package",
            "enumerator",
        }:
            return Value(symbol)
        located = next((one for one in symbol.found if one.decl.type), symbol.found[0])
        decl = located.decl
        if decl.kind in LOCAL_KINDS:
            where = Spot(spot.view, decl.offset, spot.source)
        else:
            where = Spot(self._files.view(located), decl.offset)
        if decl.kind == "template_parameter":
            return Value()
        return self._guarded(("value", site_of(located)), lambda: self._typed(where, decl.type), Value())

    def _typed(self, spot: Spot, written: str) -> Value:
        """The value of something with this declared type, or this initialiser."""
        if written.startswith("="):
            return self.evaluate(_before_local(spot), steps_of(written))
        name, element = read_type(written)
        elements = (spot, element) if element else None
        steps = steps_of(name)
        if not steps:
            return Value(OUTSIDE if element else UNKNOWN, elements)
        if steps[-1] in _UNINFORMATIVE_TYPES:
            return Value()
        value = self.evaluate(spot, ["self"] if steps == ["Self"] else steps)
        return Value(value.holder, elements or value.element)


def _before_local(spot: Spot) -> Spot:
    """Where a local's initialiser is read: in `let a = a.next()`, the second `a` is an earlier one."""
    return spot._replace(offset=spot.offset - 1) if spot.source else spot
