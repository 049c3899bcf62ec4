"""What `->`, `*`, `[]`, `()` and a range-for give for a type: built in, overloaded, or by convention."""

from collections.abc import Callable
from dataclasses import replace

from xref.facts import FUNCTION_KINDS
from xref.navigate.cfamily import standard
from xref.navigate.cfamily.overloads import CallSite
from xref.navigate.cfamily.scopes import Scopes
from xref.navigate.cfamily.types import Type
from xref.store.records import Located

_MOST_ARROWS = 4


class Operators:
    def __init__(
        self, scopes: Scopes, result: Callable[[Located, Type | None, CallSite], Type | None]
    ) -> None:
        """`result` gives what a method of a class returns."""
        self._scopes = scopes
        self._result = result

    def behind_arrow(self, pointer: Type) -> Type | None:
        """The object whose members `->` reaches."""
        for _ in range(_MOST_ARROWS):
            if pointer.pointers:
                return pointer.pointing(-1)
            overloaded = self._operator(pointer, "operator->")
            if overloaded is None:
                return self._by_convention(pointer, standard.pointee_of)
            pointer = overloaded
        return None

    def dereferenced(self, pointer: Type) -> Type | None:
        if pointer.pointers or pointer.callable:
            return pointer if pointer.callable else pointer.pointing(-1)
        return self._operator(pointer, "operator*") or self._by_convention(pointer, standard.pointee_of)

    def subscripted(self, container: Type) -> Type | None:
        if container.pointers or (container.decl and "anonymous" in container.decl.decl.specifiers):
            return container.pointing(-1)
        return self._operator(container, "operator[]") or self._by_convention(container, standard.subscripted)

    def element(self, container: Type) -> Type | None:
        if container.pointers:
            return container.pointing(-1)
        iterator = self._operator(container, "begin")
        element = iterator and self.dereferenced(iterator)
        return element or self._by_convention(container, standard.element_of)

    def called(self, callee: Type) -> Type | None:
        if callee.decl is None and "function" in callee.name and (signature := callee.argument(0)):
            callee = signature
        if callee.callable:
            return None if callee.name == "function" else replace(callee, callable=False)
        return self._operator(callee, "operator()")

    def _operator(self, operand: Type, name: str) -> Type | None:
        hits = self._scopes.members(operand, name, lambda decl: decl.kind in FUNCTION_KINDS, "")
        if not hits:
            return None
        fitting = min(hits.found, key=lambda one: ("const" in one.decl.specifiers) != operand.const)
        found = self._result(fitting, hits.owner, CallSite(None, None))
        return found and replace(found, guessed=operand.guessed)

    def _by_convention(self, holder: Type, rule: Callable[[Type], Type | None]) -> Type | None:
        """A template whose operators cannot be read is taken to behave like the standard library's."""
        template = next((one for one in self._scopes.lineage(holder) if one.arguments), holder)
        found = rule(replace(template, const=holder.const))
        return found and replace(found, guessed=found.guessed or holder.guessed)
