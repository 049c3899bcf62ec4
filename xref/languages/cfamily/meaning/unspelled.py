"""The functions that run where no name is spelled: operators, constructors and destructors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from xref.languages.cfamily.meaning.calls import Resolution
from xref.languages.cfamily.meaning.operators import REWRITTEN
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.types import BOOL, Frame, Kind, Type
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.nodes import (
    Action,
    Call,
    Construct,
    Conversion,
    Member,
    Node,
    Operation,
)


def may_run(action: Action, name: str) -> bool:
    """A quick test of whether an action could run a function. Any may convert its arguments."""
    if _is_conversion(name):
        return not isinstance(action, Member)
    if name.startswith(("operator", "~")):
        symbol = "delete" if name[0] == "~" else name.removeprefix("operator").strip()
        if isinstance(action, Operation):
            return symbol in (action.symbol, REWRITTEN.get(action.symbol))
        return symbol == "()" if isinstance(action, Call) else symbol == "->" and isinstance(action, Member)
    return True


def _is_conversion(name: str) -> bool:
    return name.startswith("operator ") and not name.startswith(
        ("operator new", "operator delete", "operator co_await")
    )


class Unspelled(Part):
    def run_by(self, action: Action, frame: Frame, name: str = "") -> Iterator[tuple[int, Resolution]]:
        """Each function that an action runs without naming it, with the place that stands for it.
        With `name`, others may be left out."""
        session = self.session
        initializers = session.initializers
        name = "" if _is_conversion(name) else name
        if isinstance(action, Conversion):
            if initializers.is_object(action.operand, frame):
                wanted = session.expressions.type_of(action.type, frame)
                yield from self._converted(wanted, [action.operand], action, frame, True)
            return
        offset, given = action.offset, []
        named = None
        if isinstance(action, Member):
            resolution = session.operators.arrow(action, frame)
        elif isinstance(action, Operation):
            resolution, given = session.operators.resolution(action, frame), action.operands
            if resolution is None and action.symbol in ("!", "&&", "||"):
                yield from self._converted(BOOL, given, action, frame, True)
            elif resolution is None and action.symbol == "=" and not name.startswith("operator"):
                # The compiler's own assignment takes an object of the class, which may have to be made.
                target = session.expressions.value_of(given[0], frame)
                if target is not None and initializers.may_run(target, name):
                    conversion = initializers.construction(
                        replace(target, reference="&"), given[1:], None, frame, True
                    )
                    yield from [(_start_of(given[-1], offset), conversion)] if conversion else ()
                elif not name:
                    yield from self._converted(target, given[1:], action, frame, False)
        elif isinstance(action, Call):
            named, given = session.calls.resolution(action, frame), action.arguments
            if isinstance(action.callee, nodes.Builtin) and len(given) == 1:
                yield from self._converted(
                    session.expressions.type_of(action.callee, frame), given, action, frame, True
                )
            resolution = None if named else session.calls.of_object(action, frame)
            if not named and not resolution and (word := nodes.last_word(action.callee)):
                resolution, offset = initializers.of_call(action, frame), word.offset
        elif isinstance(action, Construct):
            given, made = action.arguments, initializers.made_by(action, frame)
            is_direct = action.form != "copy"
            if len(given) == 1 and not name and made and (not is_direct or not made.is_object_of(Kind.CLASS)):
                yield from self._converted(made, given, action, frame, is_direct)
            if not is_direct and not initializers.may_run(made, name):
                return
            is_reference = made is not None and made.reference and action.form != "copy"
            resolution = (
                None
                if is_reference
                else initializers.construction(made, given, action.braces, frame, action.form == "copy")
            )
        elif isinstance(action.parent, Construct) and action.parent.braces is action:
            return
        else:
            given = action.items
            resolution = initializers.construction(initializers.expected(action, frame), given, action, frame)
        if resolution is not None:
            yield offset, resolution
        if (
            (taker := named or resolution)
            and not name.startswith(("operator", "~"))
            and not (isinstance(action, Construct) and action.form == "copy")
        ):
            for argument, converted in initializers.conversions_in(taker, given, frame, name):
                yield _start_of(argument, offset), converted

    def _converted(
        self, wanted: Type | None, operands: Sequence[Node], action: Action, frame: Frame, is_explicit: bool
    ) -> list[tuple[int, Resolution]]:
        conversion = self.session.initializers.conversion
        return [
            (_start_of(operand, action.offset), run)
            for operand in operands
            if (run := conversion(wanted, operand, frame, is_explicit))
        ]


def _start_of(node: Node, otherwise: int) -> int:
    while isinstance(node, Call | Member):
        node = node.callee if isinstance(node, Call) else node.name
    if isinstance(node, nodes.Name):
        return node.words[-1].offset
    return (
        node.offset if isinstance(node, Operation | Construct | nodes.Literal) and node.offset else otherwise
    )
