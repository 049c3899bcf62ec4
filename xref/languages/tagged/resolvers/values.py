"""Follows declared types and initialisers along `a.b().c`."""

from itertools import pairwise, takewhile

from xref.languages.binding import OUTSIDE, UNKNOWN, Binding, site_of
from xref.languages.tagged.plain import ROOT, SIGIL
from xref.languages.tagged.resolvers.expressions import ANYTHING, CALL, ELEMENT, LITERAL, read_type, steps_of
from xref.languages.tagged.resolvers.files import NATIVE
from xref.languages.tagged.resolvers.names import Names, Spot, Value, if_found, merged, sure_of
from xref.languages.tagged.resolvers.views import MODULE_KINDS, OWNER_KINDS
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS, TYPE_KINDS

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


class Values(Names):
    """Adds expressions to names. The two need each other, since a base or an import may be an expression."""

    def select(self, spot: Spot, steps: list[str], name: str) -> Binding:
        """The member `name` of the expression with these steps."""
        dialect = self._of(spot.view.language)
        if steps[0] == dialect.super_name and steps[1:] in ([], [CALL]):
            return merged(self.inherited(own, name) for own in self.own_type(spot).found)
        found = self.member(self.evaluate(spot, steps).holder, name)
        if found.found or not self._may_be_path(spot, steps):
            return found
        return by_path if (by_path := self._by_path(spot, [*steps, name])).found else found

    def _may_be_path(self, spot: Spot, steps: list[str]) -> bool:
        """Whether the steps may start at a namespace, which is no symbol."""
        dialect = self._of(spot.view.language)
        if not dialect.scopes_span_files or dialect.variables_hold_members or steps[0] in dialect.self_names:
            return False
        return all(found.decl.kind in MODULE_KINDS for found in self.lookup(spot, steps[0]).found)

    def _first_name(self, spot: Spot, steps: list[str]) -> tuple[Binding, int]:
        """What an expression starts with, and how many of its steps name that."""
        dialect, first = self._of(spot.view.language), steps[0]
        if first.startswith(SIGIL) and dialect.scopes_span_files:
            is_field = dialect.sigil_marks_fields
            found = self.member(self.own_type(spot), first[1:]) if is_field else self.lookup(spot, first[1:])
            return if_found([one for one in found.found if one.decl.kind not in FUNCTION_KINDS]), 1
        names = list(takewhile(lambda step: step not in (CALL, ELEMENT, dialect.constructor), steps))
        for length in range(len(names), 1, -1) if len(names) > 1 and self._may_be_path(spot, names) else ():
            if (found := self._by_path(spot, names[:length])).found:
                return found, length
        return self.lookup(spot._replace(source=None) if dialect.variables_have_sigils else spot, first), 1

    def evaluate(self, spot: Spot, steps: list[str]) -> Value:
        if not steps or steps[0] == ANYTHING:
            return Value()
        dialect = self._of(spot.view.language)
        if dialect.is_native(spot.view, steps):
            return Value(sure_of([NATIVE]))
        first, *rest = steps
        if first == dialect.super_name and (names := [step for step in rest if step != CALL]):
            first, rest = names[0], rest[rest.index(names[0]) + 1 :]
            symbol = self.select(spot, steps[:1], first)
        elif first == LITERAL:
            symbol = OUTSIDE
        elif first in dialect.self_names and (own := self.own_type(spot)).found:
            symbol = own
        else:
            symbol, length = self._first_name(spot, steps)
            rest = steps[length:]
        value, outer, name = self._value_of(symbol, spot), Value(), first
        for step, following in pairwise([*rest, ""]):
            if step == ELEMENT:
                value, symbol = self._element_of(value), UNKNOWN
            elif step == dialect.constructor or (step == CALL and name == dialect.constructor):
                name = step
            elif step == CALL and not dialect.round_brackets_index:
                value, symbol = self._result_of(symbol, name, value, outer), UNKNOWN
            elif step != CALL:
                symbol, outer, name = self.member(value.holder, step), value, step
                is_called = following == CALL  # A field and a method may share a name.
                alike = [one for one in symbol.found if (one.decl.params is not None) == is_called]
                symbol = sure_of(alike) if alike else symbol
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
        if self._of(located.language).variables_hold_members:
            return Value(symbol if decl.kind == "variable" else UNKNOWN)
        if (
            len({one.decl.type for one in symbol.found}) > 1
            and self._of(located.language).namesakes_are_rivals
        ):
            return Value()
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
        if name.startswith((".", "::")) and self._of(spot.view.language).scopes_span_files:
            steps[0] = ROOT + steps[0]
        value = self.evaluate(spot, ["self"] if steps == ["Self"] else steps)
        return Value(value.holder, elements or value.element)


def _before_local(spot: Spot) -> Spot:
    """Where a local's initialiser is read: in `let a = a.next()`, the second `a` is an earlier one."""
    return spot._replace(offset=spot.offset - 1) if spot.source else spot
