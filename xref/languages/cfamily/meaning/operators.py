"""Which function an operator runs, if any, and what it gives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.calls import Resolution
from xref.languages.cfamily.meaning.conversions import USER
from xref.languages.cfamily.meaning.overloads import CallSite, Candidate
from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.types import (
    BOOL,
    INT,
    LVALUE,
    RVALUE,
    Frame,
    Kind,
    Lazy,
    Type,
    Wanted,
    keys_of,
)
from xref.languages.cfamily.trees.nodes import TESTS, Member, Operation

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_ONLY_MEMBERS = frozenset({"=", "[]"})
REWRITTEN = {"!=": "==", "<": "<=>", ">": "<=>", "<=": "<=>", ">=": "<=>"}
"""The operator that stands in for one which a class does not declare."""
_ARITHMETIC = (
    "int",
    "unsigned",
    "long",
    "long long",
    "unsigned long",
    "unsigned long long",
    "float",
    "double",
    "long double",
)
_MOST_ARROWS = 4
_OVERLOADING_KINDS = Kind.CLASS, Kind.ENUM, Kind.OUTSIDE


class Operators(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._chosen: dict[tuple[object, ...], Resolution | None] = {}

    @once
    def resolution(self, operation: Operation, frame: Frame) -> Resolution | None:
        """None if the operator is the language's own, or nothing speaks for one of the tree."""
        if frame.is_c:
            return None
        symbol = operation.symbol
        if symbol != "delete" and symbol[0] != '"' and not self._may_be_overloaded(operation, frame):
            return None
        operands = self.session.calls.arguments(operation.operands, frame)
        first = operands[0].get() if operands else None
        if symbol == "delete":
            doomed = first.pointing(-1) if first and first.pointers == 1 else None
            method = self.session.calls.method
            return method(doomed.with_const(False), f"~{doomed.core.last_name}") if doomed else None
        if symbol.startswith('""'):
            return self._among(symbol, operands, operation, frame, verify=False)
        used = self.session.names.used_in(operation.scope, operation.offset, frame)
        key = symbol, frame.path, frame.namespace, used, *keys_of(operands)
        if key not in self._chosen:
            found = self._among(symbol, operands, operation, frame)
            if found is None and symbol in REWRITTEN:
                found = self._among(REWRITTEN[symbol], operands, operation, frame)
            self._chosen[key] = found
        return self._chosen[key]

    def _may_be_overloaded(self, operation: Operation, frame: Frame) -> bool:
        value_of = self.session.expressions.value_of
        for operand in operation.operands[:1] if operation.symbol in _ONLY_MEMBERS else operation.operands:
            given = value_of(operand, frame)
            if given is not None and not given.pointers and given.core.kind in _OVERLOADING_KINDS:
                return True
        return False

    def _among(
        self, symbol: str, operands: list[Lazy], operation: Operation, frame: Frame, verify: bool = True
    ) -> Resolution | None:
        name = f"operator {symbol}" if symbol[0].isalpha() else f"operator{symbol}"
        first = operands[0].get()
        member = (
            self.session.classes.member_of(first, name, Wanted.MEMBER)
            if first and first.is_object_of(Kind.CLASS)
            else None
        )
        candidates = self.session.calls.candidates_in(member, skips_first=True) if member else []
        if symbol not in _ONLY_MEMBERS:
            outside_classes = frame.nested(frame.path, {})
            outside_classes.outer = None
            found = self.session.lookup.unqualified(
                name,
                outside_classes,
                Wanted.ANYTHING,
                self.session.names.used_in(operation.scope, operation.offset, frame),
            )
            candidates += self.session.calls.free_candidates(name, found, operands, frame, None)
        site = CallSite(operands)
        chosen = self.session.overloads.choose(candidates, site, verify) if candidates else None
        if chosen is None or (chosen.is_viable is False and verify):
            return None
        best = chosen.ranked[0]
        given = [lazy.get() for lazy in operands]
        is_ours = [one is not None and one.is_object_of(Kind.CLASS) for one in given]
        # The language, the standard library and the compiler have operators too, which need no conversion.
        has_rival = not any(is_ours) or (symbol == "=" and self._is_copied(given))
        is_exact = all(rank.most < USER for rank in best.ranks)
        if verify and has_rival and not (is_exact if symbol != "=" else self._takes_own_class(best, given)):
            is_likely = (
                symbol != "="
                and all(rank.least < USER for rank in best.ranks)
                and any(rank.most == 0 for rank in best.ranks[1:])
            )
            return Resolution(chosen, site, False) if is_likely else None
        is_settled = (
            chosen.is_viable
            or not verify
            or (best.skips_first and symbol != "=")
            or (all(given) and any(is_ours))
        )
        sure = bool(is_settled) and (member is None or member.sure) and all(one.sure for one in given if one)
        return Resolution(chosen, site, sure, member.rivals if member else ())

    def _is_copied(self, given: list[Type | None]) -> bool:
        target, source = given
        return bool(target and source and not source.pointers and source.core.name == target.core.name)

    def _takes_own_class(self, best: Candidate, given: list[Type | None]) -> bool:
        wanted = self.session.overloads.parameter_type(best, 0)
        return bool(wanted and given[0] and wanted.core.name == given[0].core.name)

    def result(self, operation: Operation, frame: Frame) -> Type | None:
        symbol = operation.symbol
        if resolution := self.resolution(operation, frame) if symbol != "delete" else None:
            return (
                BOOL.as_value(RVALUE)
                if symbol in REWRITTEN
                else self.session.calls.returned(resolution, frame)
            )
        if symbol in TESTS:
            return BOOL.as_value(RVALUE)
        first = (
            self.session.expressions.value_of(operation.operands[0], frame) if operation.operands else None
        )
        is_unary = len(operation.operands) == 1
        if first is None:
            return None
        if symbol == "[]" or (symbol == "*" and is_unary):
            return self._pointee(first, symbol == "[]")
        if symbol == "&" and is_unary:
            return first.pointing(first.core.kind != Kind.FUNCTION, RVALUE)
        if symbol == "co_await":
            resume = self.session.calls.method(first, "await_resume")
            return self.session.calls.returned(resume, frame) if resume else None
        if symbol.endswith("=") or symbol in ("++", "--"):
            return first
        if symbol in ("<<", ">>") and not first.is_object_of(Kind.BUILTIN, Kind.ENUM):
            return first.provided(first.core.kind == Kind.OUTSIDE)
        second = (
            first
            if is_unary or symbol in ("<<", ">>")
            else self.session.expressions.value_of(operation.operands[-1], frame)
        )
        return _arithmetic(symbol, first, second)

    def _pointee(self, pointer: Type, is_subscript: bool) -> Type | None:
        if pointer.pointers:
            return pointer.pointing(-1, LVALUE)
        if pointer.core.kind == Kind.FUNCTION:
            return pointer
        foreign = self.foreign_base(pointer)
        inside = foreign and (standard.subscripted if is_subscript else standard.pointee_of)(foreign)
        return inside and inside.as_value(LVALUE).provided(pointer.sure)

    def foreign_base(self, meant: Type) -> Type | None:
        """The type itself if it is from outside the tree, or else such a base of it."""
        if meant.core.kind != Kind.CLASS:
            return meant if meant.core.kind == Kind.OUTSIDE else None
        bases = (
            base
            for base in self.session.classes.lineage(meant.core)
            if base and base.core.kind == Kind.OUTSIDE
        )
        return next((base.with_const(meant.const) for base in bases), None)

    @once
    def receiver(self, member: Member, frame: Frame) -> Type | None:
        """The object whose member is named."""
        target = self.session.expressions.value_of(member.object, frame)
        if not member.through_pointer:
            return target
        for _ in range(_MOST_ARROWS):
            if target is None or target.pointers:
                return target and target.pointing(-1, LVALUE)
            arrow = self.session.calls.method(target, "operator->")
            if arrow is None:
                return self._pointee(target, False)
            target = self.session.calls.returned(arrow, frame)
        return None

    def arrow(self, member: Member, frame: Frame) -> Resolution | None:
        target = self.session.expressions.value_of(member.object, frame)
        return self.session.calls.method(target, "operator->") if target and not target.pointers else None

    def element_of(self, elements: Type, frame: Frame) -> Type | None:
        """What a loop over something gives."""
        if elements.pointers:
            return elements.pointing(-1)
        if elements.core.kind == Kind.BRACES:
            return elements.core.argument(0)
        calls = self.session.calls
        if begin := calls.method(elements, "begin"):
            iterator = calls.returned(begin, frame)
            star = iterator and calls.method(iterator, "operator*")
            return calls.returned(star, frame) if star else iterator and self._pointee(iterator, False)
        foreign = self.foreign_base(elements)
        element = foreign and standard.element_of(foreign)
        return element and element.provided(elements.sure)


def _arithmetic(symbol: str, first: Type, second: Type | None) -> Type | None:
    if first.pointers and (second is None or not second.is_object_of(Kind.OUTSIDE)):
        if second is None and first.core.name == "char" and first.const:
            return None  # It may be joined to a string.
        return (
            INT.as_value(RVALUE)
            if second and second.pointers and symbol == "-" and second is not first
            else first.as_value(RVALUE)
        )
    for one in (first, second):
        if one is not None and (
            (one.pointers and not first.pointers)
            or (one.core.kind == Kind.OUTSIDE and standard.keeps_type_in_sums(one.core))
        ):
            is_distance = symbol == "-" and second is not None and first.core.name == second.core.name
            if not (one.pointers and first.core.kind == Kind.OUTSIDE):
                return INT.as_value(RVALUE) if is_distance else one.with_const(False).as_value(RVALUE)
    if second is None or not all(one.is_object_of(Kind.BUILTIN, Kind.ENUM) for one in (first, second)):
        return None
    widest = max(
        (first, second),
        key=lambda one: _ARITHMETIC.index(one.core.name) if one.core.name in _ARITHMETIC else -1,
    )
    return Type(
        widest.core if widest.core.name in _ARITHMETIC and widest.core.value is None else INT.core,
        category=RVALUE,
        sure=first.sure and second.sure,
    )
