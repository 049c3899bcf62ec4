"""The type of each node: that which it names, or that of its value."""

from __future__ import annotations

from msgspec.structs import replace

from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.symbols import is_tag
from xref.languages.cfamily.meaning.types import (
    LVALUE,
    NAMED,
    RVALUE,
    SIZE,
    Core,
    Frame,
    Kind,
    Lazy,
    Type,
    builtin,
)
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.nodes import Node
from xref.model.facts import Located

_STRING = Type(builtin("char").core, 1, True, "", LVALUE)
_ZERO = Type(Core(Kind.BUILTIN, "int", value=0), category=RVALUE)
"""It is an `int`, and also a null pointer."""


class Expressions(Part):
    def value_of(self, node: Node, frame: Frame) -> Type | None:
        """The type of an expression; None for a node that names a type."""
        meant = self.type_of(node, frame)
        return (
            meant
            if meant is not None and meant.category != NAMED and meant.core.kind != Kind.INVALID
            else None
        )

    @once
    def type_of(self, node: Node, frame: Frame) -> Type | None:
        session = self.session
        if session.objc and (meant := session.objc.type_of(node, frame)):
            return meant
        if isinstance(node, nodes.Name):
            word = node.words[-1]
            found = session.names.found(word, frame)
            meant = session.names.type_found(found, word, frame)
            if found and found.body and found.decls and meant and found.decls[0].decl.kind == "field":
                return _member_of(self.own_object(frame), found.decls[0], meant)
            return meant
        if isinstance(node, nodes.Derived):
            return _derived(node, self.type_of(node.base, frame))
        if isinstance(node, nodes.Builtin):
            return builtin(standard.ALIASES.get(node.name, node.name))
        if isinstance(node, nodes.Member):
            return self._member(node, frame)
        if isinstance(node, nodes.Call):
            return session.calls.result(node, frame)
        if isinstance(node, nodes.Operation):
            return session.operators.result(node, frame)
        if isinstance(node, nodes.Literal):
            if node.type == "int" and node.value == 0:
                return _ZERO
            return _STRING if node.type == "string" else builtin(node.type).as_value(RVALUE)
        return self._rarer(node, frame)

    def _rarer(self, node: Node, frame: Frame) -> Type | None:
        session = self.session
        if isinstance(node, nodes.This):
            own = self.own_object(frame)
            return own and own.pointing(1, RVALUE)
        if isinstance(node, nodes.Cast):
            target = self.type_of(node.type, frame)
            return target.as_result() if target and target.category == NAMED else None
        if isinstance(node, nodes.Construct):
            made = session.initializers.made_by(node, frame)
            return made and (made.pointing(1, RVALUE) if node.form == "new" else made.as_value(RVALUE))
        if isinstance(node, nodes.Choice):
            return self._either([self.value_of(option, frame) for option in node.options])
        if isinstance(node, nodes.Decltype):
            inside = self.type_of(node.operand, frame)
            is_plain = isinstance(node.operand, nodes.Name | nodes.Member) or frame.is_c
            reference = "&" if inside and inside.category == LVALUE and not is_plain else ""
            return inside and replace(inside, category=NAMED, reference=reference)
        if isinstance(node, nodes.Signature):
            return _function(Lazy(self.type_of, node.result, frame), NAMED)
        if isinstance(node, nodes.Function):
            return _function(Lazy(session.calls.deduced_result, node, frame), RVALUE)
        if isinstance(node, nodes.Braces):
            return Type(
                Core(Kind.BRACES, arguments=session.calls.arguments(node.items, frame)), category=RVALUE
            )
        if isinstance(node, nodes.Record):
            return self._record(node, frame)
        return SIZE.as_value(RVALUE) if isinstance(node, nodes.Sizeof) else None

    def own_object(self, frame: Frame) -> Type | None:
        """`*this`"""
        body = frame.own_class
        const = frame.function is not None and "const" in frame.function.specifiers
        return Type(body.core, 0, const, "", LVALUE) if body else None

    def _member(self, member: nodes.Member, frame: Frame) -> Type | None:
        word = member.name.words[-1]
        found = self.session.names.found(word, frame)
        receiver = self.session.operators.receiver(member, frame)
        if found is None or receiver is None:
            return None
        if found.owner is not None:
            part = standard.field_type(found.owner.with_const(receiver.const), word.text)
            return part and part.as_value(LVALUE).provided(found.sure)
        meant = self.session.names.type_found(found, word, frame)
        return _member_of(receiver, found.decls[0], meant) if meant and found.decls else None

    def _either(self, options: list[Type | None]) -> Type | None:
        known = [one for one in options if one is not None]
        telling = [one for one in known if one.core.name != "nullptr" and one is not _ZERO] or known
        if not telling:
            return None
        classes = [one for one in telling if one.is_object_of(Kind.CLASS, Kind.OUTSIDE)]
        chosen = (classes or telling)[0]
        agree = all(one.core.name == chosen.core.name for one in classes or telling)
        is_arithmetic = chosen.is_object_of(Kind.BUILTIN) and len(known) == len(options)
        return (builtin("int").as_value(RVALUE) if chosen is _ZERO else chosen).provided(
            agree or is_arithmetic
        )

    def _record(self, record: nodes.Record, frame: Frame) -> Type | None:
        source = frame.source
        if source is None:
            return None
        named = [decl for decl in source.decls_at(record.name_offset or -1) if is_tag(decl)]
        if not named:  # The first name after an anonymous type is the container of its members.
            inside = [
                decl
                for decl in source.facts.decls
                if record.start < decl.offset < record.end and decl.is_symbol
            ]
            if not inside or inside[0].kind == "enumerator":
                return None
            container, _, name = min((decl.container for decl in inside), key=len).rpartition("::")
            home = replace(
                inside[0], name=name, kind="struct", container=container, type="", specifiers=(), params=None
            )
            named = [
                replace(home, offset=record.start, start=record.start, end=record.end, role="definition")
            ]
        return Type(self.session.frames.own_body(source.locate(named[0]), frame).core)


def _function(result: Lazy, category: int) -> Type:
    return Type(Core(Kind.FUNCTION, arguments=[result]), category=category)


def _derived(node: nodes.Derived, base: Type | None) -> Type | None:
    if base is None or base.core.kind == Kind.INVALID:
        return base
    if base.category != NAMED:
        return None
    const = base.const or (node.const and not base.pointers and not base.reference)
    reference = "" if node.pointers else "&" if base.reference == "&" else node.reference or base.reference
    pointers = base.pointers + node.pointers * (base.core.kind != Kind.FUNCTION or node.is_array)
    return Type(base.core, pointers, const, reference, NAMED, base.sure)


def _member_of(owner: Type | None, field: Located, meant: Type) -> Type:
    """A part of a constant object is constant."""
    if owner is None or not owner.const:
        return meant
    decl = field.decl
    is_own = not {"mutable", "static"} & set(decl.specifiers) and not decl.type.endswith("&")
    return meant.with_const(True) if is_own else meant
