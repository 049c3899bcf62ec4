"""Operators, dispatch stubs and bound functions: which name is one, and what a GPU runs for it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xref.languages.binding import is_visible
from xref.languages.qualifiers import is_named, split_name
from xref.languages.rules.chain import Table, first_group
from xref.languages.rules.patterns import path_globs
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.languages import family_of, has_grammar
from xref.navigate.chain.steps import (
    OTHER_DATA_DEPTH,
    PROLOGUE_COST,
    UNDEFINED,
    UNREGISTERED,
    Slot,
    Step,
    lost,
    step_to,
)
from xref.navigate.nearness import shared_folders
from xref.navigate.present import position_of
from xref.navigate.rules import rules_of
from xref.navigate.workspace import Workspace
from xref.store.filesets import records_of, select
from xref.store.filters import AllOf, AnyOf, Field, Filter
from xref.store.paths import END, holding
from xref.store.rank import TEST, penalty
from xref.store.snapshot import key_in
from xref.store.terms import has

_IMPLEMENTING_KINDS = FUNCTION_KINDS | (TYPE_KINDS - {"enum"})
_RULED_NAME = re.compile(r"(\w+)\((\w+)(?:, (.+))?\)")
_WRITTEN_NAMESPACE = re.compile(rb"[\"'](\w+)::")
_KEY = re.compile(r"\w+")


class Entry(NamedTuple):
    """One overload in a table."""

    located: Located
    text: bytes
    lines: list[tuple[list[str], Located]]
    """Each registration in it, after its keys."""


class Setting(NamedTuple):
    """What surrounds a registration in code."""

    holder: Located | None
    """The function that it stands in."""
    namespace: str
    """Of an operator."""
    backend: str
    module: str
    """Of a bound function."""
    text: str


def _fitting(glob: str) -> Filter:
    """At least the files whose path fits one of the `path_globs`."""
    *pieces, last = re.split(r"\[.*\]|[*?]", glob)
    return AllOf(tuple(holding(Field.PATH_TEXT, one) for one in (*pieces, last and last + END) if one))


class Registry:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.rules = rules_of(workspace)

    # Tables

    @cached_property
    def _tables(self) -> dict[str, dict[str, list[Entry]]]:
        """By path and name, the entries of the tables that a rule describes."""

        def read() -> dict[str, dict[str, list[Entry]]]:
            globs = [glob for table in self.rules.tables for glob in path_globs(table.rule.path)]
            snapshot = self._workspace.snapshot
            named = select(snapshot, AnyOf(tuple(map(_fitting, globs))))
            records = sorted(
                (one for one in records_of(snapshot, named) if self.rules.table_of(one.path)),
                key=lambda one: one.key,
            )
            return {
                one.path: _entries(snapshot.symbols_where(key_in([one.key])), snapshot.text(one.key))
                for one in records
            }

        return self._workspace.snapshot.memo("operator tables", read)

    def lacks(self, table: Table) -> bool:
        """Whether the tree only uses a framework, and does not hold it."""
        return not any(map(table.holds, self._tables))

    def operator(self, name: str, origin: str = "", with_suffixes: bool = False) -> tuple[Slot, Table] | None:
        """The operator that a name may call from a file."""
        for path in sorted(self._tables, key=lambda path: -shared_folders(origin, path)):
            entries, table = self._tables[path], self.rules.table_of(path)
            assert table is not None
            for suffix in ("", *table.rule.suffixes) if with_suffixes else ("",):
                bare = dict(table.rule.aliases).get(name) or name.removesuffix(suffix)
                if bare in entries:
                    # It is a function if any of its overloads is.
                    names = (table.python_name(bare, entry.text) for entry in entries[bare])
                    return Slot(bare, min(names, key=len), path), table
        return None

    def entries(self, slot: Slot) -> list[Entry]:
        if slot.table in self._tables:
            return self._tables[slot.table][slot.name]
        found = [one for one in self._workspace.symbols(slot.name) if one.path == slot.table]
        return (
            _entries(found, self._workspace.snapshot.text(found[0].key)).get(slot.name, []) if found else []
        )

    def slot_at(self, located: Located) -> Slot:
        """The slot of a table's entry, or of a registration."""
        name = located.decl.name
        if self.rules.table_of(located.path) and (operator := self.operator(name, located.path)):
            return operator[0]
        if not has_grammar(family_of(located.language)):
            return Slot(name, name, located.path)
        setting = self.setting(located) if located.decl.role == "register" else None
        if setting and setting.namespace:
            return self.in_namespace(setting.namespace, name, located.path)
        return Slot(name, f"{setting.module}.{name}" if setting and setting.module else name)

    def in_namespace(self, namespace: str, name: str, origin: str) -> Slot:
        operator = self.operator(name, origin)
        if operator and operator[1].rule.namespace == namespace:
            return operator[0]
        root = next(iter(self.rules.rules.operator_roots), "")
        return Slot(name, f"{root}.{namespace}.{name}".lstrip("."), namespace=namespace)

    def named(self, name: str, origin: str, from_python: bool = True) -> Slot | None:
        """The slot that a name may mean where nothing defines it: a registered name, or an entry in a table
        of which no rule says how it is called."""
        found = [
            one
            for one in self._workspace.symbols(name)
            if not self.rules.table_of(one.path)
            and (one.decl.role == "register") == has_grammar(family_of(one.language))
            and one.decl.kind == "function"
        ]
        if not from_python:
            found = [one for one in found if not self._is_quoted(one)]
        nearest = max(found, key=lambda one: shared_folders(origin, one.path), default=None)
        return None if nearest is None else self.slot_at(nearest)

    # Registrations in code

    def registrations(self, name: str) -> list[Located]:
        found = self._workspace.symbols(name)
        return [one for one in found if one.decl.role == "register" and has_grammar(family_of(one.language))]

    def is_for_python(self, registration: Located) -> bool:
        """Whether it stands in a table, or gives its name in quotes, as bindings do."""
        return not has_grammar(family_of(registration.language)) or self._is_quoted(registration)

    def _is_quoted(self, located: Located) -> bool:
        before = self._workspace.excerpt(located, located.decl.start, located.decl.offset)
        return b'"' in before or b"'" in before

    def setting(self, registration: Located) -> Setting:
        decl = registration.decl
        around = (
            one
            for one in self._workspace.symbols_in(registration, has(Field.SYMBOL_KIND, *FUNCTION_KINDS))
            if one.decl.start < decl.start < one.decl.end and one.decl.kind in FUNCTION_KINDS
        )
        holder = next((one for one in around if one.decl.role == "definition"), None)
        text = self._workspace.excerpt(registration, decl.start, decl.end)
        ruled = _RULED_NAME.fullmatch(holder.decl.name) if holder else None
        namespace = backend = module = ""
        if ruled and self.rules.is_operator_library(ruled[1]):
            namespace, backend = ruled[2], ruled[3] or ""
        elif ruled and ruled[0] in self.rules.module_symbols(ruled[2]) and not ruled[2].isupper():
            module = ruled[2]
        if written := _WRITTEN_NAMESPACE.search(text):
            namespace = written[1].decode()
        return Setting(holder, namespace, backend, module, text.decode(errors="replace"))

    def defined(self, written: str, origin: Located, home: str = "") -> list[Located]:
        """The functions or classes that a registration or an entry may mean by a name."""
        qualifier, name = split_name(written)
        found = [
            one
            for one in self._workspace.symbols(name)
            if one.decl.role == "definition"
            and one.decl.kind in _IMPLEMENTING_KINDS
            and family_of(one.language) == ("python" if origin.language == "python" else "c")
            and is_visible(one, origin.path)
        ]
        if home:
            return [one for one in found if is_named(one, f"::{home}::{qualifier}".rstrip(":"))]
        found = [one for one in found if is_named(one, qualifier)] or found
        found = [one for one in found if one.decl.kind != "method"] or found
        nearness = [(one.path == origin.path, shared_folders(origin.path, one.path)) for one in found]
        return [one for one, near in zip(found, nearness, strict=True) if near == max(nearness)]

    # Steps

    def steps(self, slot: Slot) -> list[Step]:
        table = self.rules.table_of(slot.table)
        if table is not None:
            return self._steps_of_operator(slot, table)
        lines = [line for entry in self.entries(slot) for line in entry.lines] if slot.table else []
        steps = [
            step
            for keys, line in lines
            if self.rules.is_for_gpu(" ".join(keys), line.decl.target) is not False
            for step in self._implemented(line, line.decl.target)
        ]
        registrations = self.registrations(slot.name)
        for registration, setting in self._for_gpu(registrations, slot.namespace):
            steps += self._registered(registration, setting)
        return steps if lines or registrations else list(self._generated_stub(slot))

    def _for_gpu(self, registrations: list[Located], namespace: str) -> Iterator[tuple[Located, Setting]]:
        """Those that are not for another device. A test's count only where there are no others."""
        for one in [one for one in registrations if penalty(one.key) != TEST] or registrations:
            setting = self.setting(one)
            name_removed = setting.text.replace(one.decl.name, "", 1)
            labels = setting.backend, name_removed, *reversed(one.path.split("/"))
            if namespace == setting.namespace and self.rules.is_for_gpu(*labels) is not False:
                yield one, setting

    def _registered(self, registration: Located, setting: Setting) -> Iterator[Step]:
        if registration.decl.target:
            yield from self._implemented(registration, registration.decl.target)
        elif setting.holder:  # A lambda, or a function in a cast: its arguments are read like a body.
            yield step_to(position_of(registration), registration, True)

    def _implemented(self, origin: Located, written: str, home: str = "") -> Iterator[Step]:
        found = self.defined(written, origin, home)
        yield from (step_to(position_of(origin), one, len(found) == 1) for one in found)
        if not found and not self._is_data(written):
            yield lost(position_of(origin), written, UNDEFINED)

    def _is_data(self, written: str) -> bool:
        found = self._workspace.symbols(split_name(written)[1])
        return any(one.decl.kind in ("field", "enum", "enumerator") for one in found)

    def _steps_of_operator(self, slot: Slot, table: Table) -> list[Step]:
        ordinary = [step for entry in self.entries(slot) for step in self._ordinary(slot, entry, table)]
        ordinary += self._prologues(slot, table)
        for one in self.registrations(slot.name):
            if penalty(one.key) != TEST and self.rules.is_for_gpu(one.path):
                setting = self.setting(one)
                if setting.namespace == table.rule.namespace and setting.backend in table.rule.backends:
                    ordinary += self._registered(one, setting)
        others = [
            step._replace(depth=OTHER_DATA_DEPTH if ordinary else 0, is_sure=False)
            for entry in self.entries(slot)
            for keys, line in entry.lines
            if set(keys).isdisjoint(table.rule.backends) and self.rules.is_for_gpu(" ".join(keys))
            for step in self._implemented(line, line.decl.target, table.rule.home)
            if step.target
        ]
        return ordinary + others

    def _ordinary(self, slot: Slot, entry: Entry, table: Table) -> Iterator[Step]:
        rule, position = table.rule, position_of(entry.located)
        lines = [line for backend in rule.backends for keys, line in entry.lines if backend in keys]
        generated = [one for one in rule.generated if first_group(one.when, entry.text) is not None]
        if lines:
            yield from self._implemented(lines[0], lines[0].decl.target, rule.home)
        elif delegate := first_group(rule.delegate, entry.text):
            if delegate != slot.name and (operator := self.operator(delegate, slot.table)):
                yield step_to(position, operator[0], True)
        elif generated:
            yield from self._implemented(entry.located, generated[0].calls)
        elif not entry.lines or first_group(rule.implicit, entry.text) is not None:
            names = (slot.name + suffix for suffix in ("", *rule.suffixes))
            found = [one for name in names for one in self.defined(name, entry.located, rule.home)]
            yield from (step_to(position, one, len(found) == 1) for one in found)
            if not found:
                yield lost(position, f"{rule.home}::{slot.name}".lstrip(":"), UNDEFINED)

    def _prologues(self, slot: Slot, table: Table) -> Iterator[Step]:
        """The functions that check the arguments of an entry that has a delegate, and may convert them."""
        for entry in self.entries(slot) if table.rule.prologue_home else ():
            name = first_group(table.rule.prologue_name, entry.text)
            if name and first_group(table.rule.delegate, entry.text):
                for one in self.defined(name.replace(".", "_"), entry.located, table.rule.prologue_home):
                    yield step_to(position_of(entry.located), one, True)._replace(cost=PROLOGUE_COST)

    def _generated_stub(self, slot: Slot) -> Iterator[Step]:
        for table in self.rules.tables:
            for rule in table.rule.generated:
                name = slot.name.removesuffix(rule.stub_suffix)
                operator = self.operator(name) if name != slot.name else None
                for entry in self.entries(operator[0]) if operator else ():
                    if first_group(rule.when, entry.text) is not None:
                        yield from self._implemented(entry.located, rule.calls)

    def unregistered(self, slot: Slot) -> str:
        """Why a slot leads nowhere, unless that is because it has no GPU code."""
        known = [
            one for one in self.registrations(slot.name) if slot.namespace == self.setting(one).namespace
        ]
        return "" if slot.table or known or any(self._generated_stub(slot)) else UNREGISTERED


def _entries(decls: Sequence[Located], text: bytes) -> dict[str, list[Entry]]:
    """Groups a table's declarations, which are in file order."""
    by_name: dict[str, list[Entry]] = {}
    for located in decls:
        decl = located.decl
        if decl.role == "definition":
            by_name.setdefault(decl.name, []).append(Entry(located, text[decl.start : decl.end], []))
        elif decl.target and decl.name in by_name:
            keys = _KEY.findall(text[decl.start : decl.offset].decode(errors="replace"))
            by_name[decl.name][-1].lines.append((keys, located))
    return by_name
