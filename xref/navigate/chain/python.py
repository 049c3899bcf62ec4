"""Reads a definition in Python for the steps that lead on from it, also into native code."""

from collections.abc import Iterator

from xref.languages.binding import is_visible
from xref.languages.python_launches import launch_config
from xref.model.facts import FUNCTION_KINDS
from xref.model.languages import family_of
from xref.navigate.chain.bodies import Body
from xref.navigate.chain.callees import MOST_GUESSES, has_body
from xref.navigate.chain.steps import (
    LIBRARY,
    UNKNOWN_KERNEL,
    Kind,
    Step,
    lost,
    step_to,
)
from xref.navigate.chain.uses import UseInBody


class PythonBody(Body):
    def _steps_of(self, use: UseInBody, at: int) -> Iterator[Step]:
        passage = self._passage
        found = [one for one in use.found if one.language == "python"]
        functions = [one for one in found if one.decl.kind in FUNCTION_KINDS]
        if launch_config(passage.text, passage.masked, at + len(use.name.encode())) is not None:
            if functions:
                kernels = functions if use.is_certain else self._callees.likeliest(self._origin, functions)
                yield from (
                    step_to(passage.position(at), one, use.is_certain, Kind.LAUNCH) for one in kernels
                )
                return
            if not found and not use.is_certain:
                yield lost(passage.position(at), use.name, UNKNOWN_KERNEL)
        is_defined = use.is_certain and any(not one.path.endswith((".pyi", ".pyi.in")) for one in found)
        if not is_defined and (steps := list(self._native(use, at, has_namesakes=bool(found)))):
            yield from steps
        elif found and (use.is_certain or use.role == "call"):
            yield from self._meant(use, at, found)

    def _native(self, use: UseInBody, at: int, has_namesakes: bool) -> Iterator[Step]:
        """Where a name leads that no Python code is sure to define."""
        passage, registry, name = self._passage, self._registry, use.name
        qualifier, is_called = passage.qualifier(at), use.role == "call"
        if namespace := self._rules.operator_namespace(qualifier):
            slot = registry.in_namespace(namespace, name, self._origin.path)
            reason = registry.unregistered(slot)
            position = passage.position(at)
            yield lost(position, slot.shown, reason) if reason else step_to(position, slot, True)
            return
        if self._rules.operator_namespace(qualifier.rpartition(".")[0]):
            return  # An overload of the operator before it.
        if use.is_certain and not use.found:
            tables = (table for table in self._rules.tables if table.is_module(qualifier))
            is_work = is_called and name.islower() and not self._rules.is_quiet(f"{qualifier}.{name}")
            if is_work and any(map(registry.lacks, tables)):
                yield lost(passage.position(at), f"{qualifier}.{name}", LIBRARY)
            return
        operator = registry.operator(name, self._origin.path)
        if operator and (operator[1].is_module(qualifier) or is_called):
            yield step_to(passage.position(at), operator[0], operator[1].is_module(qualifier))
        elif is_called or not has_namesakes:
            if named := registry.named(name, self._origin.path):
                yield step_to(passage.position(at), named, False)
            elif is_called and not has_namesakes:
                exported = [
                    one
                    for one in self._workspace.symbols(name, [""])
                    if has_body(one) and family_of(one.language) == "c" and is_visible(one, "")
                ]
                functions = [one for one in exported if one.decl.kind == "function"]
                yield from self._enter(passage.position(at), functions[:MOST_GUESSES], False)
