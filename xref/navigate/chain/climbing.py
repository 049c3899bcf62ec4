"""What callers need to climb from a kernel to Python, beyond the calls that spell a function's name."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from xref.declarations.space import execution_space
from xref.languages.binding import Binding, site_of
from xref.languages.qualifiers import split_name
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.languages import family_of, has_grammar
from xref.navigate.chain.callees import CALL_OPERATORS
from xref.navigate.chain.passage import with_arguments
from xref.navigate.chain.registry import Registry
from xref.navigate.chain.steps import identity
from xref.navigate.navigator import Subject
from xref.navigate.workspace import Workspace
from xref.store.filters import Field
from xref.store.terms import has, last_name

_PASSING = ("use", "address")


class Entrance(NamedTuple):
    """A name by which Python runs a function."""

    name: str
    place: Located
    """The registration, or the table's entry."""
    is_sure: bool

    @property
    def caller(self) -> Located:
        """The place, under that name."""
        return replace(self.place, decl=replace(self.place.decl, name=self.name, container=""))


def entrances(workspace: Workspace, subject: Subject) -> Iterator[Entrance]:
    registry = Registry(workspace)
    functions = _functions(subject)
    for registration, is_sure in _registrations(workspace, registry, subject):
        if registry.is_for_python(registration):
            yield Entrance(registry.slot_at(registration).shown, registration, is_sure)
    for entry in _implicit_entries(registry, functions):
        yield Entrance(registry.slot_at(entry).shown, entry, len(functions) == 1)


def bound_lambda(workspace: Workspace, holder: Located, offset: int) -> Entrance | None:
    """The registration whose lambda holds an offset, if the function around that registers any."""
    if not holder.decl.name.endswith(")") and "module" not in " ".join(holder.decl.params or ()).lower():
        return None  # Neither a macro's block nor given a module, as nearly all functions are not.
    before = [
        one
        for one in workspace.symbols_in(holder, has(Field.SYMBOL_KIND, *FUNCTION_KINDS))
        if one.decl.role == "register" and holder.decl.start < one.decl.start < offset
    ]
    if (
        before
        and not before[-1].decl.target
        and offset < with_arguments(workspace, before[-1], holder).decl.end
    ):
        return Entrance(Registry(workspace).slot_at(before[-1]).shown, before[-1], True)
    return None


def indirect_uses(workspace: Workspace, subject: Subject) -> Iterator[tuple[Subject, tuple[str, ...]]]:
    """Symbols, each with the roles in which a use of it may run the subject."""
    registry = Registry(workspace)
    functions = _functions(subject)
    if not functions:
        return
    space = execution_space(workspace.snapshot, functions[0])
    is_host_side = space in (None, "host") and any(one.language in ("cuda", "hip") for one in functions)
    if space == "global" or is_host_side:
        yield subject, _PASSING
    runs = {rule.runs for rule in registry.rules.rules.forwards}
    if subject.name in runs or (subject.name in CALL_OPERATORS.values() and is_host_side):
        yield from ((owner, (*_PASSING, "call")) for owner in _owners(workspace, functions[0]))
    registrations = {one.decl.name: one for one, _ in _registrations(workspace, registry, subject)}
    for name, registration in registrations.items():
        if has_grammar(family_of(registration.language)) and registry.setting(registration).namespace:
            yield Subject(name, Binding([registration])), ("use",)  # As in `torch.ops.lib.name.default(...)`.
        found = [
            one for one in workspace.symbols(name) if one.decl.is_symbol and family_of(one.language) == "c"
        ]
        if any(one.decl.kind == "variable" and not one.decl.type for one in found):
            yield Subject(name, Binding(found)), _PASSING
    if entries := _implicit_entries(registry, functions):
        yield Subject(entries[0].decl.name, Binding(entries)), ("call",)


def _functions(subject: Subject) -> list[Located]:
    found = subject.binding.found
    return [one for one in found if one.decl.kind in FUNCTION_KINDS and one.decl.role == "definition"]


def _registrations(
    workspace: Workspace, registry: Registry, subject: Subject
) -> Iterator[tuple[Located, bool]]:
    sites = set(map(site_of, _functions(subject)))
    for one in workspace.snapshot.symbols_where(has(Field.RELATED, subject.name)) if sites else ():
        if one.decl.role == "register" and last_name(one.decl.target) == subject.name:
            table = registry.rules.table_of(one.path)
            meant = registry.defined(one.decl.target, one, table.rule.home if table else "")
            if not sites.isdisjoint(map(site_of, meant)):
                yield one, len(meant) == 1


def _implicit_entries(registry: Registry, functions: list[Located]) -> list[Located]:
    """The first entry, if any, that has one of these namesakes as its implementation without naming it."""
    operator = functions and registry.operator(functions[0].decl.name, functions[0].path, with_suffixes=True)
    if not operator:
        return []
    sites, entries = set(map(site_of, functions)), registry.entries(operator[0])
    lines = {
        step.position.line
        for step in registry.steps(operator[0])
        if step.target and identity(step.target) in sites
    }
    return [entry.located for entry in entries if entry.located.decl.line in lines][:1]


def _owners(workspace: Workspace, method: Located) -> Iterator[Subject]:
    name = split_name(method.decl.container)[1]
    found = [
        one
        for one in (workspace.symbols(name) if name else ())
        if one.path == method.path and one.decl.kind in TYPE_KINDS and one.decl.is_symbol
    ]
    if found:
        yield Subject(name, Binding(found, True), method.language)
