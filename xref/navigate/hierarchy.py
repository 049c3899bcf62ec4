"""Base classes, subclasses, overrides, and the functions that stand behind a field or a registered name."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from xref.budget import Budget
from xref.declarations.marks import ids_standing_for, prefix_of
from xref.languages.binding import Binding, Site, distinct, qualified_name, shown_name, site_of
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.languages import family_of, separator_of
from xref.model.links import FILLED, STORED, Meaning, Store
from xref.model.symbols import Derivation
from xref.navigate.links.search import LinkSearch
from xref.navigate.links.wanted import LinkClause, Wanted
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.nearness import nearest_first
from xref.navigate.present import confidence, name_of, position_of
from xref.store.filters import Field
from xref.store.terms import has, last_name

_MOST_NAMESAKES = 8
_VIRTUAL = frozenset({"virtual", "override", "final", "pure"})


class Step(NamedTuple):
    derived: Located
    base: Located
    certain: bool
    depth: int
    is_first: bool
    """No earlier step has led to the same type."""


class Hierarchy:
    def __init__(self, navigator: Navigator, budget: Budget) -> None:
        self._navigator = navigator
        self._workspace = navigator.workspace
        self._links = navigator.links
        self._budget = budget

    def bases(self, subject: Subject) -> Iterator[Located]:
        """What a type derives from, nearest first; for a method, the methods that it overrides."""
        found = subject.binding.found
        yield from self._ancestors([located for located in found if located.decl.kind in TYPE_KINDS])
        yield from _first_of_each(self.overridden(subject))

    def derivations(self, subject: Subject, depth: int) -> Iterator[Derivation]:
        types = [located for located in subject.binding.found if located.decl.kind in TYPE_KINDS]
        for direction, steps in ((-1, self.steps_up(types)), (1, self.steps_down(types))):
            for step in takewhile(lambda step: step.depth <= depth, steps):
                names = name_of(step.derived), name_of(step.base)
                places = position_of(step.derived), position_of(step.base)
                yield Derivation(*names, *places, direction * step.depth, confidence(step.certain))

    def implementations(self, subject: Subject) -> Iterator[Located]:
        return _first_of_each(self._implementations(subject))

    def overridden(self, subject: Subject) -> Iterator[Located]:
        """Every declaration of the methods that a method overrides."""
        for method in _methods(subject):
            for base in self._ancestors(self._owners(method)):
                yield from filter(_may_be_overridden, self._same_method_in(base, method))

    def inherited(self, derived: Located, name: str) -> list[Located]:
        """The members of a name in the nearest base class that has any."""
        for base in self._ancestors([derived]):
            family = family_of(base.language)
            members = [
                one
                for one in self._workspace.symbols(name, [qualified_name(base, separator_of(base.language))])
                if one.decl.is_symbol
                and family_of(one.language) == family
                and (family == "c" or one.path == base.path)
            ]
            if members:
                return members
        return []

    def overrides(self, subject: Subject) -> Iterator[Located]:
        """The methods that override a method."""
        for method in _methods(subject):
            owners = self._owners(method)
            if _may_be_overridden(method) or self._is_virtual(method, owners):
                for subclass in self._descendants(owners):
                    yield from self._same_method_in(subclass, method)

    def registered(self, name: str) -> Iterator[tuple[Located, bool]]:
        """The functions and classes registered under a name, and whether each is sure."""
        for registration in self._workspace.symbols(name):
            if registration.decl.role == "register" and not self._budget.spent():
                for store in self._links.stores_at(registration):
                    if store.function_name == last_name(registration.decl.target):
                        yield from ((function, store.function.is_certain) for function in self._stored(store))

    def reached_through(self, subject: Subject) -> Iterator[Subject]:
        """The fields in which a function is stored, and the names under which it is registered."""
        functions = [one for one in subject.binding.found if one.decl.kind in FUNCTION_KINDS]
        seen: set[tuple[str, Meaning | None]] = {(subject.name, None)}
        for store in self._stores(functions, STORED):
            if (store.slot_name, store.slot) not in seen:
                seen.add((store.slot_name, store.slot))
                if store.slot is None:
                    yield self._navigator.subject_called(store.slot_name)
                else:
                    found = self._links.found(store.slot_name, store.slot)
                    yield Subject(
                        store.slot_name, Binding(found, store.slot.is_certain), functions[0].language
                    )

    def _stores(self, found: Sequence[Located], role: str) -> Iterator[Store]:
        if not found:
            return iter(())
        first = found[0].decl
        own = frozenset(prefix_of(first.name) + each for one in found for each in ids_standing_for(one))
        owner = last_name(first.container) if role == FILLED else ""
        by_position = role == FILLED and any(one.decl.kind == "field" for one in found)
        roles, families = frozenset({role}), frozenset({"c"})
        clause = LinkClause(
            first.name, own, roles, families=families, family="c", owner=owner, by_position=by_position
        )
        return LinkSearch(self._workspace, self._links, self._budget, Wanted([clause])).stores()

    def _stored(self, store: Store) -> list[Located]:
        functions = self._links.found(store.function_name, store.function)
        return [one for one in functions if one.decl.role == "definition"] or functions

    def _specialisations(self, template: Located) -> Iterator[Located]:
        decl = template.decl
        if decl.template_params and not decl.pattern:
            for one in self._workspace.symbols(decl.name, [decl.container]):
                is_special = one.decl.pattern or "specialization" in one.decl.specifiers
                if (
                    is_special
                    and one.decl.role == "definition"
                    and len(one.decl.params or ()) == len(decl.params or ())
                ):
                    yield one

    def _implementations(self, subject: Subject) -> Iterator[Located]:
        found = subject.binding.found
        for template in found[:_MOST_NAMESAKES]:
            yield from self._specialisations(template)
        yield from self._descendants([located for located in found if located.decl.kind in TYPE_KINDS])
        yield from self.standing_behind(subject)
        yield from (function for function, _ in self.registered(subject.name))

    def standing_behind(self, subject: Subject) -> Iterator[Located]:
        """What a call may run in the place of a method, or through a field."""
        yield from self.overrides(subject)
        slots = [
            one
            for one in subject.binding.found
            if one.decl.kind in ("field", "variable") and family_of(one.language) == "c"
        ]
        yield from (function for store in self._stores(slots, FILLED) for function in self._stored(store))

    def _is_virtual(self, method: Located, owners: list[Located]) -> bool:
        types = [*owners, *self._ancestors(owners)]
        return any(_may_be_overridden(same) for one in types for same in self._same_method_in(one, method))

    def _mentioning(self, name: str) -> list[Located]:
        return self._workspace.snapshot.symbols_where(has(Field.RELATED, name))

    def _owners(self, method: Located) -> list[Located]:
        """The definition of a method's class."""
        separator = separator_of(method.language)
        outer, _, name = method.decl.container.rpartition(separator)
        found = [
            one
            for one in self._workspace.symbols(name, [outer]) or self._workspace.symbols(name)
            if one.decl.kind in TYPE_KINDS
            and one.decl.role == "definition"
            and family_of(one.language) == family_of(method.language)
        ]
        found = [one for one in found if _may_hold(one, method)]
        around = [
            one
            for one in found
            if one.path == method.path and one.decl.start <= method.decl.offset < one.decl.end
        ]
        alike = [
            one for one in found if shown_name(one) == (method.decl.shown_container or method.decl.container)
        ]
        return nearest_first(self._workspace, method.path, around or alike or found)[:1]

    def _same_method_in(self, owner: Located, method: Located) -> list[Located]:
        container = qualified_name(owner, separator_of(owner.language))
        is_c = family_of(owner.language) == "c"
        name = f"~{owner.decl.name}" if method.decl.name.startswith("~") else method.decl.name
        found = [
            one
            for one in self._workspace.symbols(name, [container])
            if one.decl.is_symbol and family_of(one.language) == family_of(owner.language)
        ]
        if not is_c or "internal" in owner.decl.specifiers:
            found = [one for one in found if one.path == owner.path]
        if is_c:
            found = [one for one in found if _may_hold(owner, one)]
            own = (
                one
                for one in found
                if (one.decl.shown_container or container) == shown_name(owner)
                or not one.decl.shown_container
                and not owner.decl.pattern
            )
            found = [one for one in own if self._navigator.cfamily.take_the_same(one, method)]
        alike = [one for one in found if one.decl.params == method.decl.params]
        overloaded = len({one.decl.params for one in found}) > 1
        return nearest_first(self._workspace, owner.path, alike if alike and overloaded else found)

    def _direct_bases(self, derived: Located, only: str = "") -> Iterator[tuple[Located, bool]]:
        for written in derived.decl.bases:
            name = last_name(written)
            if name and only in ("", name):
                binding = self._links.mentioned_by(derived, name)
                types = [one for one in binding.found if one.decl.kind in TYPE_KINDS]
                yield from ((one, binding.certain) for one in (types if only else types[:1]))

    def _impl_blocks(self, of: Located) -> Iterator[Located]:
        """In Rust it is not the type that names its traits, but each `impl`. So does a category."""
        for block in self._workspace.symbols(of.decl.name) if of.language in ("rust", "objc") else ():
            if block.decl.kind == "impl" and block.decl.bases:
                implemented = self._navigator.subject_of(block).binding.found
                if site_of(of) in map(site_of, implemented):
                    yield block

    def _ancestors(self, types: Sequence[Located]) -> Iterator[Located]:
        return (step.base for step in self.steps_up(types) if step.is_first)

    def _descendants(self, types: Sequence[Located]) -> Iterator[Located]:
        return (step.derived for step in self.steps_down(types) if step.is_first)

    def steps_up(self, types: Sequence[Located]) -> Iterator[Step]:
        seen, waiting = set(map(site_of, types)), deque((one, 1) for one in types)
        while waiting and not self._budget.spent():
            derived, depth = waiting.popleft()
            for head in (derived, *self._impl_blocks(derived)):
                for base, certain in self._direct_bases(head):
                    yield Step(derived, base, certain, depth, site_of(base) not in seen)
                    if site_of(base) not in seen:
                        seen.add(site_of(base))
                        waiting.append((base, depth + 1))

    def steps_down(self, types: Sequence[Located]) -> Iterator[Step]:
        seen, waiting = set(map(site_of, types)), deque((one, 1) for one in types)
        while waiting:
            base, depth = waiting.popleft()
            for derived in self._mentioning(base.decl.name) if base.decl.role == "definition" else ():
                if family_of(derived.language) != family_of(base.language) or not derived.decl.bases:
                    continue
                if self._budget.spent():
                    return
                meant = {
                    site_of(one): certain for one, certain in self._direct_bases(derived, base.decl.name)
                }
                if site_of(base) in meant and site_of(derived) != site_of(base):
                    yield Step(derived, base, meant[site_of(base)], depth, site_of(derived) not in seen)
                    if site_of(derived) not in seen:
                        seen.add(site_of(derived))
                        waiting.append((derived, depth + 1))


def _methods(subject: Subject) -> list[Located]:
    """One declaration of each method, if possible that in its class, which says whether it is virtual."""
    methods = [located for located in subject.binding.found if located.decl.kind == "method"]
    methods.sort(key=lambda method: "qualified" not in method.decl.specifiers)
    return distinct({(one.decl.container, _signature(one)): one for one in methods}.values())


def _signature(located: Located) -> tuple[object, ...]:
    """It tells overloads apart, however their types are qualified."""
    types = (
        last_name(each.rstrip("&* ")) + each[len(each.rstrip("&* ")) :] for each in located.decl.params or ()
    )
    return (located.decl.selector,) if located.decl.selector else (*types, "const" in located.decl.specifiers)


def _may_hold(owner: Located, method: Located) -> bool:
    """In Objective-C, a protocol and a class may have one name."""
    return not method.decl.selector or (owner.decl.kind == "interface") == (
        "protocol" in method.decl.specifiers
    )


def _may_be_overridden(method: Located) -> bool:
    return family_of(method.language) != "c" or not _VIRTUAL.isdisjoint(method.decl.specifiers)


def _first_of_each(found: Iterator[Located]) -> Iterator[Located]:
    """Leaves out repeats, and a declaration that follows its definition."""
    sites: set[Site] = set()
    defined: set[tuple[str, tuple[object, ...]]] = set()
    for located in found:
        name = shown_name(located), _signature(located)
        if site_of(located) not in sites and (located.decl.role == "definition" or name not in defined):
            sites.add(site_of(located))
            defined.add(name)
            yield located
