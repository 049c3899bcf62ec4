"""Base classes, subclasses, overrides, and the functions that stand behind a field or a registered name."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

from xref.budget import Budget
from xref.languages.binding import Binding, Site, distinct, is_header, qualified_name, shown_name, site_of
from xref.languages.source import NAME, Source
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.nearness import nearest_first
from xref.navigate.workspace import family_of, separator_of
from xref.store.filters import Field
from xref.store.snapshot import key_in
from xref.store.terms import has, last_name

_CALLED_THROUGH = ("assign", "register")
_MOST_NAMESAKES = 8
_VIRTUAL = frozenset({"virtual", "override", "final", "pure"})


class Hierarchy:
    def __init__(self, navigator: Navigator, budget: Budget) -> None:
        self._navigator = navigator
        self._workspace = navigator.workspace
        self._budget = budget

    def bases(self, subject: Subject) -> Iterator[Located]:
        """What a type derives from, nearest first; for a method, the methods that it overrides."""
        found = subject.binding.found
        yield from self._ancestors([located for located in found if located.decl.kind in TYPE_KINDS])
        yield from _first_of_each(self.overridden(subject))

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

    def registered(self, name: str) -> Iterator[tuple[Located, bool]]:
        """The functions and classes registered under a name, and whether each is sure."""
        for registration in self._workspace.symbols(name):
            if registration.decl.role == "register" and not self._budget.spent():
                yield from self._stored_by(registration)

    def reached_through(self, subject: Subject) -> Iterator[Subject]:
        """The fields in which a function is stored, and the names under which it is registered."""
        if not any(located.decl.kind in FUNCTION_KINDS for located in subject.binding.found):
            return
        seen: set[tuple[str, Site | None]] = set()
        for slot in chain(self._named_slots(subject), self._positional_slots(subject)):
            found = slot.binding.found
            identity = slot.name, site_of(found[0]) if found else None
            if identity not in seen:
                seen.add(identity)
                yield slot

    def _named_slots(self, subject: Subject) -> Iterator[Subject]:
        sites = set(map(site_of, subject.binding.found))
        for store in self._mentioning(subject.name):
            decl = store.decl
            if decl.role not in _CALLED_THROUGH or last_name(decl.target) != subject.name:
                continue
            if self._budget.spent():
                return
            is_alias = decl.role == "register" and decl.name == subject.name
            if not is_alias and any(site_of(one) in sites for one, _ in self._stored_by(store)):
                slot = self._navigator.subject(decl.name) if decl.role == "register" else self._slot(store)
                yield from [slot] if slot else ()

    def _positional_slots(self, subject: Subject) -> Iterator[Subject]:
        """The fields that braced lists fill with a function by position, as in `{ my_read, my_write }`."""
        functions = [
            one
            for one in subject.binding.found
            if one.decl.kind == "function" and family_of(one.language) == "c"
        ]
        if not functions:
            return
        name, sites = subject.name.encode(), set(map(site_of, functions))
        listed = re.compile(rb"[{,]\s*+&?%b\s*+[,}]" % re.escape(name))
        is_private = all("internal" in one.decl.specifiers and not is_header(one.path) for one in functions)
        keys = (
            [one.key for one in functions]
            if is_private
            else self._workspace.snapshot.keys(has(Field.CODE, subject.name))
        )
        for source in self._sources(keys, subject.name, listed):
            for offset in source.occurrences(subject.name):
                field = self._navigator.cfamily.slot_of(source, offset)
                meant = self._navigator.bind(source, offset, offset + len(name)).found if field else ()
                if field and not sites.isdisjoint(map(site_of, meant)):
                    yield self._navigator.subject_of(field)

    def _placed_in(self, field: Located) -> Iterator[Located]:
        """The functions that braced lists store at the position of a field."""
        owners = self._holders(field)
        names = "|".join(map(re.escape, sorted(owners))).encode()
        positional = re.compile(rb"(?:%b)\s+\w+[^=;{()]*=\s*\{[\s{]*[^\s.{]" % names)
        for source in self._sources(
            self._workspace.snapshot.keys(has(Field.CODE, *owners)), min(owners), positional
        ):
            tables = (
                decl
                for decl in source.facts.decls
                if decl.kind == "variable" and last_name(decl.type) in owners
            )
            for word in (
                word for decl in tables for word in NAME.finditer(source.masked, decl.offset, decl.end)
            ):
                slot = self._navigator.cfamily.slot_of(source, word.start())
                if slot is not None and site_of(slot) == site_of(field):
                    found = self._navigator.bind(source, *word.span()).found
                    yield from (one for one in found[:1] if one.decl.kind in FUNCTION_KINDS)

    def _holders(self, field: Located) -> set[str]:
        """How the struct of a field may be written, and the structs beside it that hold one."""
        names = {last_name(field.decl.container)}
        for decl in self._workspace.source(field.path, field.decl.line).facts.decls:
            if last_name(decl.type) in names and "*" not in decl.type and decl.kind in ("typedef", "field"):
                names.add(decl.name if decl.kind == "typedef" else last_name(decl.container))
        return names

    def _sources(self, keys: list[int], name: str, shape: re.Pattern[bytes]) -> Iterator[Source]:
        for key in dict.fromkeys(keys):
            if self._budget.spent():
                return
            for record in self._workspace.snapshot.files(key_in([key])):
                if family_of(record.language) == "c":
                    yield from self._workspace.sources_with(record, name, shape)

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
        for method in _methods(subject):
            owners = self._owners(method)
            if _may_be_overridden(method) or self._is_virtual(method, owners):
                for subclass in self._descendants(owners):
                    yield from self._same_method_in(subclass, method)
        yield from self._assigned(subject)
        for field in found[:_MOST_NAMESAKES]:
            if field.decl.kind == "field" and family_of(field.language) == "c":
                yield from self._placed_in(field)
        yield from (function for function, _ in self.registered(subject.name))

    def _is_virtual(self, method: Located, owners: list[Located]) -> bool:
        types = [*owners, *self._ancestors(owners)]
        return any(_may_be_overridden(same) for one in types for same in self._same_method_in(one, method))

    def _assigned(self, subject: Subject) -> Iterator[Located]:
        fields = [located for located in subject.binding.found if located.decl.kind in ("field", "variable")]
        sites = set(map(site_of, fields))
        owners = {field.decl.container.rpartition("::")[2] for field in fields}
        stores = [one for one in self._workspace.symbols(subject.name) if one.decl.role == "assign"]
        for store in sorted(stores if fields else (), key=lambda one: one.decl.container not in owners):
            if self._budget.spent():
                return
            slot = self._slot(store).binding
            if not sites.isdisjoint(map(site_of, slot.found)):
                yield from (function for function, _ in self._stored_by(store))

    def _slot(self, store: Located) -> Subject:
        return self._navigator.subject_of(store)

    def _stored_by(self, store: Located) -> Iterator[tuple[Located, bool]]:
        name = last_name(store.decl.target)
        if not name:
            return
        binding = self._navigator.bind_in(store, name)
        if not binding.found and not binding.certain:
            symbols = (one for one in self._workspace.symbols(name) if family_of(one.language) == "c")
            found = nearest_first(self._workspace, store.path, (one for one in symbols if one.decl.is_symbol))
            binding = Binding(found, sum(one.decl.role == "definition" for one in found) == 1)
        kinds = FUNCTION_KINDS | TYPE_KINDS if store.decl.role == "register" else FUNCTION_KINDS
        functions = [one for one in binding.found if one.decl.kind in kinds]
        definitions = [one for one in functions if one.decl.role == "definition"]
        yield from ((function, binding.certain) for function in definitions or functions)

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

    def _direct_bases(self, derived: Located, only: str = "") -> Iterator[Located]:
        for written in derived.decl.bases:
            name = last_name(written)
            if name and only in ("", name):
                binding = self._navigator.bind_in(derived, name)
                types = [one for one in binding.found if one.decl.kind in TYPE_KINDS]
                yield from types if only else types[:1]

    def _impl_blocks(self, of: Located) -> Iterator[Located]:
        """In Rust it is not the type that names its traits, but each `impl`."""
        for block in self._workspace.symbols(of.decl.name) if of.language == "rust" else ():
            if block.decl.kind == "impl" and block.decl.bases:
                implemented = self._navigator.subject_of(block).binding.found
                if site_of(of) in map(site_of, implemented):
                    yield block

    def _ancestors(self, types: Sequence[Located]) -> Iterator[Located]:
        seen, waiting = set(map(site_of, types)), deque(types)
        while waiting and not self._budget.spent():
            derived = waiting.popleft()
            heads = [derived, *self._impl_blocks(derived)]
            for base in (base for head in heads for base in self._direct_bases(head)):
                if site_of(base) not in seen:
                    seen.add(site_of(base))
                    waiting.append(base)
                    yield base

    def _descendants(self, types: Sequence[Located]) -> Iterator[Located]:
        seen, waiting = set(map(site_of, types)), deque(types)
        while waiting:
            base = waiting.popleft()
            for derived in self._mentioning(base.decl.name) if base.decl.role == "definition" else ():
                is_kin = family_of(derived.language) == family_of(base.language)
                if not is_kin or not derived.decl.bases or site_of(derived) in seen:
                    continue
                if self._budget.spent():
                    return
                if site_of(base) in map(site_of, self._direct_bases(derived, only=base.decl.name)):
                    seen.add(site_of(derived))
                    waiting.append(derived)
                    yield derived


def _methods(subject: Subject) -> list[Located]:
    """One declaration of each method, if possible that in its class, which says whether it is virtual."""
    methods = [located for located in subject.binding.found if located.decl.kind == "method"]
    methods.sort(key=lambda method: "qualified" not in method.decl.specifiers)
    return distinct({(one.decl.container, len(one.decl.params or ())): one for one in methods}.values())


def _may_be_overridden(method: Located) -> bool:
    return family_of(method.language) != "c" or not _VIRTUAL.isdisjoint(method.decl.specifiers)


def _first_of_each(found: Iterator[Located]) -> Iterator[Located]:
    """Leaves out repeats, and a declaration that follows its definition."""
    sites: set[Site] = set()
    defined: set[str] = set()
    for located in found:
        name = shown_name(located)
        if site_of(located) not in sites and (located.decl.role == "definition" or name not in defined):
            sites.add(site_of(located))
            defined.add(name)
            yield located
