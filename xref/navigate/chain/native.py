"""Reads a definition in C, C++, CUDA or HIP for the steps that lead on from it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from xref.languages.binding import is_visible, qualified_name
from xref.languages.rules.chain import Table
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.languages import family_of
from xref.model.symbols import Position
from xref.navigate.chain.bodies import Body
from xref.navigate.chain.callees import Callees, has_body
from xref.navigate.chain.passage import Passage
from xref.navigate.chain.pasting import Pasting
from xref.navigate.chain.registry import Registry
from xref.navigate.chain.steps import (
    LIBRARY,
    METHOD_COST,
    OPERATOR_COST,
    OTHER_DATA_DEPTH,
    POINTER,
    UNDEFINED,
    UNKNOWN_KERNEL,
    Kind,
    Slot,
    Step,
    lost,
    step_to,
)
from xref.navigate.chain.uses import UseInBody
from xref.navigate.workspace import Workspace

_SHORTEST_WORD = 3


def _any_within(offsets: list[int], start: int, end: int) -> bool:
    """The offsets are in order."""
    return bisect_left(offsets, start) < bisect_left(offsets, end)


def _needs_no_body(located: Located) -> bool:
    """The compiler or the system supplies it."""
    decl = located.decl
    is_constructor = decl.container.rpartition("::")[2] == decl.name
    return is_constructor or decl.name.startswith(("__", "~", "operator"))


def _words(name: str) -> set[str]:
    return {word for word in name.split("_") if len(word) >= _SHORTEST_WORD}


class NativeBody(Body):
    def __init__(
        self, workspace: Workspace, registry: Registry, callees: Callees, passage: Passage, pasting: Pasting
    ) -> None:
        super().__init__(workspace, registry, callees, passage)
        self._pasting = pasting

    def steps(self, uses: Sequence[UseInBody]) -> Iterator[Step]:
        passage = self._passage
        launches = dict(passage.launches())
        kernels_at: list[int] = []
        for use in uses:
            at = use.offset - passage.base
            if launches.get(at) == use.name and (kernels := self._kernels(use, at)):
                del launches[at]
                yield from kernels
                continue
            for step in self._steps_of(use, at):
                kernels_at += [at] if step.kind is Kind.HANDOVER else []
                yield self._by_kind_of_data(step)
        assignments = list(passage.assignments())
        # A pointer is known if each value that it is given here names a kernel.
        unknown = {name for name, *value in assignments if not _any_within(kernels_at, *value)}
        known = {name for name, *_ in assignments} - unknown
        for at, name in launches.items():
            if name not in known:
                step = lost(passage.position(at), name, UNKNOWN_KERNEL)
                yield step._replace(is_of_parameter=passage.is_parameter(name))
        yield from self._calls_of_locals(uses, assignments)

    def _calls_of_locals(
        self, uses: Sequence[UseInBody], assignments: list[tuple[str, int, int]]
    ) -> Iterator[Step]:
        """Where a local is called whose value names no function or class, as one from a registry does not."""
        passage = self._passage
        calls = passage.calls()
        called = [one for one in assignments if calls.get(one[0], 0) > one[2]]
        if not called:
            return
        taken = {use.offset - passage.base for use in uses}
        naming = [
            use.offset - passage.base
            for use in uses
            if use.found
            and use.found[0].decl.kind in (TYPE_KINDS if use.role == "call" else TYPE_KINDS | FUNCTION_KINDS)
        ]
        for name, start, end in called:
            at = calls[name]
            if taken.isdisjoint((at, at + len(name))) and not _any_within(naming, start, end):
                yield lost(passage.position(at), name, POINTER)

    def _by_kind_of_data(self, step: Step) -> Step:
        """A branch for sparse data, say, counts like the back end for it."""
        if step.target is None or step.kind is not Kind.CALL:
            return step
        origin = self._origin
        for table in self._rules.tables:
            path = step.target.path if isinstance(step.target, Located) else ""
            if (
                origin.decl.container.startswith(table.rule.home)
                and table.is_other_data(step.callee, path)
                and not table.is_other_data(origin.decl.name, origin.path)
            ):
                return step._replace(depth=OTHER_DATA_DEPTH)
        return step

    def _kernels(self, use: UseInBody, at: int) -> list[Step]:
        """None if the name is a pointer's, or that of a function which returns one."""
        found = [one for one in use.found if one.decl.kind in FUNCTION_KINDS]
        if not found or self._passage.masked.startswith(b"(", at + len(use.name.encode())):
            return []
        found = [one for one in found if self._callees.space(one) == "global"] or found
        found = found if use.is_certain else self._callees.likeliest(self._origin, found) or found
        kernels = self._callees.bodies(self._origin, found) or found[:1]
        position = self._passage.position(at)
        return [step_to(position, one, use.is_certain and len(kernels) == 1, Kind.LAUNCH) for one in kernels]

    def _steps_of(self, use: UseInBody, at: int) -> Iterator[Step]:
        found = use.found
        if use.is_implied:
            yield from self._meant(use, at, found)
            return
        if use.role == "call" and (step := self._to_operator(use, at)):
            yield step
            return
        is_member = self._passage.is_member(at)
        qualifier = "" if is_member else self._passage.qualifier(at)
        written = f"{qualifier}::{use.name}" if qualifier else use.name
        if self._heeds_quiet and self._rules.is_quiet(written):
            return
        if not use.is_certain and qualifier[:1].islower():  # A namesake in another namespace is not meant.
            last = qualifier.rpartition("::")[2]
            found = [one for one in found if last in one.decl.container.split("::")] or [
                one for one in found if one.decl.kind == "method"
            ]
        if not is_member and not any(
            has_body(one) or one.decl.kind in ("field", "variable") for one in found
        ):
            if self._is_outside(written, qualifier, use):
                yield lost(self._passage.position(at), written, LIBRARY)
                return
            if not found and use.role == "call" and not use.is_certain:
                slot = self._registry.named(use.name, self._origin.path, from_python=False)
                yield from [step_to(self._passage.position(at), slot, False)] if slot else ()
        if found:
            yield from self._meant(use, at, found)
            if use.role == "call" and not (use.is_certain or is_member or qualifier):
                yield from self._enter(
                    self._passage.position(at), self._callees.by_arguments(self._origin, found), False
                )
            if found[0].decl.kind == "macro" and use.role == "call" and not self._is_quiet(found[0]):
                yield from self._pasted(at, found[0])

    def _is_outside(self, written: str, qualifier: str, use: UseInBody) -> bool:
        """Whether this is work for a library's kernels, or for an operator of a framework."""
        if self._rules.is_library(written):
            return not written.endswith("_t") and (
                use.role == "call" or ("::" in qualifier or "kernel" in written)
            )
        tables = (table for table in self._rules.tables if table.is_qualifier(qualifier))
        is_function = use.role == "call" and use.name.islower() and not use.found
        return is_function and any(map(self._registry.lacks, tables))

    def _to_operator(self, use: UseInBody, at: int) -> Step | None:
        operator = self._registry.operator(use.name, self._origin.path, with_suffixes=True)
        if operator is None:
            return None
        is_member = self._passage.is_member(at)
        is_sure = self._calls_operator(use, at, operator[1], is_member)
        if is_sure is None:
            return None
        step = step_to(self._passage.position(at), operator[0], is_sure)
        # An operator that gives the caller's result, or shares a word with it, does the caller's own work.
        is_kin = not _words(operator[0].name).isdisjoint(_words(self._origin.decl.name))
        if (is_kin and not is_member) or self._passage.is_returned(at, at + len(use.name)):
            return step._replace(cost=step.cost + OPERATOR_COST * is_member)
        return step._replace(cost=step.cost + OPERATOR_COST + METHOD_COST * is_member, depth=1)

    def _calls_operator(self, use: UseInBody, at: int, table: Table, is_member: bool) -> bool | None:
        """True if a name that an operator has is sure to mean it, False if it may, None if it does not."""
        found = use.found
        if is_member:
            if not use.is_certain:
                return False
            return True if found and found[0].decl.container in table.rule.classes else None
        if qualifier := self._passage.qualifier(at):
            is_defined = use.is_certain and any(map(has_body, found))
            return True if table.is_qualifier(qualifier) and not is_defined else None
        is_near = any(one.path == self._origin.path or one.decl.container == table.rule.home for one in found)
        return None if use.is_certain or is_near else False

    def _to_functions(
        self, position: Position, found: list[Located], is_certain: bool, is_called: bool
    ) -> Iterator[Step]:
        steps = list(super()._to_functions(position, found, is_certain, is_called))
        overrides = self._callees.overrides(found) if is_called and is_certain else []
        yield from (step._replace(is_sure=False) for step in steps) if overrides else steps
        yield from self._enter(position, overrides, False)
        if not overrides and not self._callees.bodies(self._origin, found):
            if self._callees.space(found[0]) == "global":
                yield step_to(position, found[0], False, Kind.HANDOVER)
            elif is_called and self._callees.space(found[0]) != "device":
                slot = self._registry.named(found[0].decl.name, self._origin.path, from_python=False)
                if slot and found[0].decl.kind == "function":
                    yield step_to(position, slot, False)
                elif is_certain and not _needs_no_body(found[0]):
                    yield lost(position, qualified_name(found[0]), UNDEFINED)

    def _to_class(self, position: Position, owner: Located, is_called: bool) -> Iterator[Step]:
        if owner.path == self._origin.path or owner.language in ("cuda", "hip") or owner.decl.bases:
            yield from super()._to_class(position, owner, is_called)

    def _to_data(self, position: Position, found: list[Located], use: UseInBody) -> Iterator[Step]:
        first = found[0]
        # A stub is declared by a macro, and so has no type.
        is_stub = first.decl.kind == "variable" and not any(one.decl.type for one in found)
        if first.decl.kind == "variable" and (is_stub or use.role == "call"):
            slot = Slot(first.decl.name, first.decl.name)
            if self._registry.registrations(slot.name) or (is_stub and use.role == "call"):
                reason = self._registry.unregistered(slot)
                is_sure = use.is_certain and use.role == "call"
                yield lost(position, slot.name, reason) if reason else step_to(position, slot, is_sure)
                return
        steps = list(super()._to_data(position, found, use))
        yield from steps
        if use.role == "call" and use.is_certain and not steps:
            stored = self._callees.stored_in(first)
            yield from self._enter(position, stored, False)
            if not stored:
                yield lost(position, qualified_name(first), POINTER)

    def _pasted(self, at: int, macro: Located) -> Iterator[Step]:
        for name in self._pasting.names(self._passage, at, macro):
            found = [
                one
                for one in self._workspace.symbols(name)
                if one.decl.is_symbol
                and family_of(one.language) == "c"
                and is_visible(one, self._origin.path)
            ]
            yield from self._meant(
                UseInBody(at + self._passage.base, name, "call", False, False, found), at, found
            )
