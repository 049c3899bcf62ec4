"""The type that an item declares, or that it has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xref.languages.cfamily.meaning.classes import unless_endless
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.symbols import is_tag, is_type
from xref.languages.cfamily.meaning.types import (
    INT,
    LVALUE,
    NAMED,
    RVALUE,
    Body,
    Core,
    Found,
    Frame,
    Kind,
    Lazy,
    Type,
    known,
)
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree, value_tree
from xref.languages.cfamily.trees.nodes import Name
from xref.model.facts import FUNCTION_KINDS, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session


class Items(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tags: dict[Found, tuple[list[Located], list[Located]]] = {}

    def declared_type(
        self, found: Found, given: list[Lazy] | None, frame: Frame, is_tagged: bool = False
    ) -> Type | None:
        decls, body = found.decls, found.body
        if body is not None and decls[0] is body.home:  # A class's own name.
            core = body.core
            if given is None:
                return Type(core)
            named = Type(Core(core.kind, core.name, given, core.decl, core.family, core.outer))
            return named if body.sure else unless_endless(named, core)
        if found not in self._tags:
            self._tags[found] = (
                [one for one in decls if is_tag(one.decl)],
                [one for one in decls if not is_tag(one.decl)],
            )
        tags, others = self._tags[found]
        if tags and (is_tagged or given is not None or all(is_type(one.decl) for one in others)):
            return self.session.classes.type_named(tags, body, given, frame)
        others = [one for one in others if not one.decl.pattern] or others
        alike = len({one.decl.type for one in others}) == 1
        if alike and others[0].decl.kind != "typedef":
            return self.item_type(others[0], body, given)
        if others[0].decl.kind in FUNCTION_KINDS:
            return None
        linked = self.session.classes.link(others, frame)
        meant = self.item_type(linked.found[0], body, given, frame.doubted_class if given else None)
        rivals = {one.decl.type for one in linked.found if one.decl.role == linked.found[0].decl.role}
        return meant and meant.provided(len(rivals) == 1)

    def item_type(
        self, item: Located, body: Body | None, given: list[Lazy] | None = None, doubted: Core | None = None
    ) -> Type | None:
        decl = item.decl
        frame = self.session.frames.around(item, body)
        if decl.template_params:
            if given is None and decl.kind == "typedef":
                return None
            frame = self.session.templates.bound_frame(item, frame, given or [])
            frame.doubted = doubted
        if "anonymous" in decl.specifiers:
            meant: Type | None = self.session.classes.type_named([item], body, None, frame)
            marks = type_tree("int" + decl.type)
            meant = meant and meant.pointing(marks.pointers if isinstance(marks, nodes.Derived) else 0)
        elif decl.kind == "enumerator":
            return self._enum_of(item, body, frame)
        elif not decl.type:
            return None
        else:
            meant = self._written_type(item, frame)
        if decl.kind in FUNCTION_KINDS or (
            decl.kind == "typedef" and decl.params is not None and "(" not in decl.type
        ):
            return Type(
                Core(Kind.FUNCTION, arguments=[known(meant)]),
                category=NAMED if decl.kind == "typedef" else LVALUE,
            )
        return meant if meant is None or decl.kind == "typedef" else meant.as_value(LVALUE)

    def _written_type(self, item: Located, frame: Frame) -> Type | None:
        decl = item.decl
        written = type_tree(decl.type)
        if isinstance(nodes.bare(written), nodes.Auto):
            value = self.session.expressions.type_of(value_tree(decl.value), frame) if decl.value else None
            return deduced(written, value)
        if nodes.plain_name(nodes.bare(written)) == decl.name and decl.kind == "typedef" and not frame.is_c:
            is_own_tag = isinstance(named := nodes.bare(written), Name) and named.tagged
            frame = frame if is_own_tag else self.session.frames.beyond(frame, item, frame.own_class)
        elif nodes.plain_name(nodes.bare(written)) == decl.name and frame.own_class:
            frame = self.session.frames.beyond(frame, item, frame.own_class)  # as in `Shape Shape;`
        meant = self.session.expressions.type_of(written, frame)
        return meant if meant is None or meant.category == NAMED else None

    def _enum_of(self, enumerator: Located, body: Body | None, frame: Frame) -> Type | None:
        if body is not None and body.core.kind == Kind.ENUM:
            return Type(body.core, category=RVALUE)
        written = enumerator.decl.type
        meant = self.session.expressions.type_of(type_tree(written), frame) if written else None
        return (meant if meant and meant.core.kind == Kind.ENUM else INT).as_value(RVALUE)


def deduced(written: nodes.Node, value: Type | None) -> Type | None:
    """What `auto` with its qualifiers and marks comes to."""
    const = is_reference = False
    while isinstance(written, nodes.Derived):
        const, is_reference, written = (
            const or written.const,
            is_reference or bool(written.reference),
            written.base,
        )
    if value is None or value.core.kind == Kind.BRACES:
        return None
    const = const or (value.const and (is_reference or value.pointers > 0))
    return Type(value.core, value.pointers, const, "", NAMED, value.sure)
