"""The steps that lead on from the text of a function, a macro, an initialiser or a bound lambda."""

from collections.abc import Iterator, Sequence

from xref.languages.binding import qualified_name
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.symbols import Position
from xref.navigate.chain.callees import MOST_GUESSES, Callees, has_body, has_initialiser
from xref.navigate.chain.passage import Passage
from xref.navigate.chain.registry import Registry
from xref.navigate.chain.steps import (
    AMBIGUOUS,
    Kind,
    Step,
    lost,
    step_to,
)
from xref.navigate.chain.uses import UseInBody
from xref.navigate.workspace import Workspace

_DATA_KINDS = ("variable", "field")
_CLASS_KINDS = TYPE_KINDS - {"enum", "typedef"}


def _is_constant(function: Located) -> bool:
    """One that is `constexpr` launches nothing, but may return a kernel."""
    decl = function.decl
    return "constexpr" in decl.specifiers and not any(sign in decl.type for sign in ("auto", "decltype", "*"))


class Body:
    """Reads one definition. Subclasses know a language."""

    def __init__(self, workspace: Workspace, registry: Registry, callees: Callees, passage: Passage) -> None:
        self._workspace = workspace
        self._registry = registry
        self._rules = registry.rules
        self._callees = callees
        self._passage = passage
        self._origin = passage.located
        # Whoever asks about quiet code wants it read.
        self._heeds_quiet = not callees.is_quiet(self._origin)

    def steps(self, uses: Sequence[UseInBody]) -> Iterator[Step]:
        for use in uses:
            yield from self._steps_of(use, use.offset - self._passage.base)

    def _steps_of(self, use: UseInBody, at: int) -> Iterator[Step]:
        raise NotImplementedError

    def _is_quiet(self, located: Located) -> bool:
        return self._heeds_quiet and self._callees.is_quiet(located)

    def _meant(self, use: UseInBody, at: int, found: Sequence[Located]) -> Iterator[Step]:
        """The steps to what a use means, or most likely does."""
        if not use.is_certain:
            is_far = self._passage.is_member(at) and all(one.path != self._origin.path for one in found)
            if is_far and any(map(self._is_quiet, found)):
                return  # Such as `size`, which the classes of any framework's core have.
            found = self._callees.likeliest(self._origin, found)
            if use.role not in ("call", "launch"):  # Most such names are variables that a macro's user has.
                found = [one for one in found if one.path == self._origin.path or self._is_runnable(one)]
        found = [one for one in found if not self._is_quiet(one)]
        if not found:
            return
        position, is_called = self._passage.position(at), use.role in ("call", "launch")
        if len(set(map(qualified_name, found))) > MOST_GUESSES:
            if is_called and any(self._may_launch(one) for one in found):
                yield lost(position, use.name, AMBIGUOUS)
            return
        functions = [one for one in found if one.decl.kind in FUNCTION_KINDS or one.decl.kind == "macro"]
        if functions:
            yield from self._to_functions(position, functions, use.is_certain, is_called)
        for one in found:
            if one.decl.kind in _CLASS_KINDS and one.decl.role == "definition":
                yield from self._to_class(position, one, is_called)
        if data := [one for one in found if one.decl.kind in _DATA_KINDS]:
            yield from self._to_data(position, data, use)

    def _is_runnable(self, located: Located) -> bool:
        is_stub = located.decl.kind == "variable" and not located.decl.type
        return is_stub or self._may_launch(located)

    def _may_launch(self, located: Located) -> bool:
        is_gpu_code = located.language in ("cuda", "hip")
        return is_gpu_code and has_body(located) and self._callees.space(located) in (None, "host", "global")

    def _enter(self, position: Position, bodies: Sequence[Located], is_sure: bool) -> Iterator[Step]:
        for body in bodies:
            space = self._callees.space(body)
            if space == "global":
                yield step_to(position, body, False, Kind.HANDOVER)
            elif space != "device" and not _is_constant(body) and not self._is_quiet(body):
                yield step_to(position, body, is_sure)

    def _to_functions(
        self, position: Position, found: list[Located], is_certain: bool, is_called: bool
    ) -> Iterator[Step]:
        bodies = self._callees.bodies(self._origin, found)
        is_sure = is_certain and len(bodies) == 1 and (is_called or found[0].decl.kind == "macro")
        yield from self._enter(position, bodies, is_sure)

    def _to_class(self, position: Position, owner: Located, is_called: bool) -> Iterator[Step]:
        is_made = is_called and self._origin.decl.kind not in _DATA_KINDS
        yield from self._enter(position, self._callees.run_by(owner, is_made), False)

    def _to_data(self, position: Position, found: list[Located], use: UseInBody) -> Iterator[Step]:
        for one in found:
            if has_initialiser(one) and (one.decl.kind == "variable" or use.role == "call"):
                yield step_to(position, one, use.is_certain and use.role == "call")
