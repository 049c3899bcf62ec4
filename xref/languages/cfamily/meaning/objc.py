"""Objective-C's messages, properties, instance variables and protocols.

Classes and protocols have no namespaces, so their members are found by the name of their container. A message
means the method of its receiver's declared class, as a virtual call does in C++.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from xref.languages.binding import OUTSIDE, Binding, distinct
from xref.languages.cfamily.items.dialects import respelled
from xref.languages.cfamily.keywords import word_set
from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.symbols import is_definition
from xref.languages.cfamily.meaning.targets import definitions_first
from xref.languages.cfamily.meaning.types import LVALUE, NAMED, RVALUE, Frame, Kind, Type, outside
from xref.languages.cfamily.selectors import is_property, properties_behind, setter_of
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Node, Word
from xref.languages.cfamily.trees.parsing import Reading
from xref.languages.cfamily.trees.units import Unit
from xref.languages.roles import role_at
from xref.languages.source import Source
from xref.model.facts import Decl, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.items.dialects.objc_code import Message
    from xref.languages.cfamily.items.dialects.objc_items import ObjectiveC
    from xref.languages.cfamily.meaning.session import Session

_MOST_CONTAINERS = 64
_NEARBY = 300
_DIRECTIVES = word_set(
    """interface implementation protocol end property synthesize dynamic optional required selector encode
    available synchronized autoreleasepool finally import"""
)
_GIVES_RECEIVER = re.compile(r"(?:alloc|new|init|self|retain|autorelease)(?![a-z])").match
_NO_DEFINE = re.compile(rb"(?m)^[ \t]*+#[ \t]*+(?:define\b|.*+)|\\")
_search_protocol_start = re.compile(rb"(?:<[\w\s,]*|@protocol\s*\(\s*)\Z").search
_match_protocol_end = re.compile(rb"[\w\s,]*+>|\s*+\)").match


class Container(NamedTuple):
    name: str
    is_protocol: bool


class Receiver(NamedTuple):
    """What is known of the object that gets a message. With no container, it may be any."""

    containers: Sequence[Container] = ()
    is_class: bool = False
    sure: bool = True


def objc_of(source: Source) -> ObjectiveC:
    """The whole file, with the bodies of its macros and all its `#if` arms."""

    def read() -> ObjectiveC:
        return cast(
            "ObjectiveC", respelled(_NO_DEFINE.sub(lambda line: b" " * len(line[0]), source.masked), "objc")
        )

    return source.memo("objc", read)


def is_sent(source: Source, offset: int) -> bool | None:
    """Whether a word of Objective-C's own is a call. None for any other word."""
    if message := objc_of(source).messages.get(offset):
        return message.offset == offset and message.receiver is not None
    return False if offset in objc_of(source).later_words or source.masked.endswith(b"@", 0, offset) else None


class Objc(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._file = objc_of(session.origin)
        self._lineages: dict[Container, list[Container]] = {}
        self._variables = {variable: name for name, variable in self._file.synthesized.values()}

    # What a name means

    def bind(self, start: int, end: int, unit: Unit) -> Binding | None:
        """None for a name that C++ has to bind."""
        source, file = self.session.origin, self._file
        name = source.text[start:end].decode(errors="replace")
        start = file.later_words[start].offset if start in file.later_words else start
        for decl in source.decls_at(start):
            if decl.is_symbol and (declared := self._declared_by(source.locate(decl))):
                return declared
        if name in _DIRECTIVES and source.masked.endswith(b"@", 0, start):
            return OUTSIDE
        frame = self.session.frames.of_unit(source, unit)
        if message := file.messages.get(start):
            return self._of_message(message, frame)
        if start in file.synthesized and (around := source.scope_at(start)):
            found = self._members(
                Receiver([Container(around.name, False)]), self._properties(file.synthesized[start][0])
            )
            if found and name == file.synthesized[start][0]:
                return self._linked(found, True)
            return self._variable(name, around.name)
        if self._is_place_of_protocol(start, end) and (protocols := self._containers(name, "interface")):
            return self.catalog.link(source.path, protocols)
        word = unit.tree.words.get(start)
        return self._of_word(word, frame) if word is not None else None

    def _declared_by(self, own: Located) -> Binding | None:
        decl, path = own.decl, own.path
        if decl.selector:
            namesakes = self.catalog.declared(decl.name, [decl.container])
            same = [one for one in namesakes if _identity(one.decl) == _identity(decl)]
            return Binding(distinct([*self._linked(same or [own], True).found, own]), True)
        if decl.kind not in ("impl", "interface", "category"):
            return None
        found = self._containers(decl.name, "class" if decl.kind == "impl" else decl.kind)
        found = [one for one in found if one.decl.container == decl.container]
        linked = self.catalog.link(path, found) if found else Binding((), True)
        return Binding(distinct([*linked.found, own]), linked.certain)

    def _is_place_of_protocol(self, start: int, end: int) -> bool:
        code = self.session.origin.masked
        is_closed = _match_protocol_end(code, end, end + _NEARBY) is not None
        return is_closed and _search_protocol_start(code, max(start - _NEARBY, 0), start) is not None

    def _of_message(self, message: Message, frame: Frame) -> Binding:
        key = "message", message.offset
        if key not in frame.memo:
            word = message.selector.partition(":")[0]

            def answering(containers: Sequence[str] | None) -> list[Located]:
                methods = self._with_selector(word, message.selector, containers)
                return [*definitions_first(methods), *self._accessed(word, message.selector, containers)]

            frame.memo[key] = self._sought(self._receiver(message, frame), answering)
        binding: Binding = frame.memo[key]
        return binding

    @once
    def _of_word(self, word: Word, frame: Frame) -> Binding | None:
        """For a property after a dot, or an instance variable."""
        name = word.parent
        if not isinstance(name, nodes.Name) or nodes.plain_name(name) is None:
            return None
        if isinstance(member := name.parent, nodes.Member) and member.name is name:
            return self._of_member(member, word, frame)
        method = frame.function
        if method is None or not method.selector:
            return None
        binding = OUTSIDE if word.text in ("self", "super") else self._variable(word.text, method.container)
        found = self.session.names.found(word, frame) if binding else None
        return None if found is not None and found.local is not None else binding

    def _variable(self, name: str, owner: str) -> Binding | None:
        """One that is not declared is made for a property."""
        receiver = Receiver([Container(owner, False)])
        found = self._members(receiver, self._instance_variables(name))
        if not found and (name in self._variables or name.startswith("_")):
            found = self._members(receiver, self._properties(self._variables.get(name, name[1:])))
        return self._linked(found, True) if found else None

    def _of_member(self, member: nodes.Member, word: Word, frame: Frame) -> Binding | None:
        receiver, text = self._receiver_of(member.object, frame), word.text
        if not receiver.containers:
            return None
        if member.through_pointer:
            classes = (one for one in receiver.containers if self._is_objc_class(one.name))
            return next((self._variable(text, one.name) for one in classes), None)
        end = word.offset + len(text.encode())
        is_written = role_at(self.session.origin.masked, word.offset, end) == "write"
        accessor = setter_of(text) if is_written else text

        def answering(containers: Sequence[str] | None) -> list[Located]:
            found = self._properties(text)(containers) or self._accessed(text, text, containers)
            methods = self._with_selector(accessor, accessor + ":" * is_written, containers)
            return [*found, *definitions_first(methods)]

        return self._sought(receiver, answering)

    # Members

    def _with_selector(self, word: str, selector: str, containers: Sequence[str] | None) -> list[Located]:
        found = self.catalog.declared(word, containers)
        return [one for one in found if one.decl.selector == selector and one.decl.kind == "method"]

    def _accessed(self, word: str, selector: str, containers: Sequence[str] | None) -> list[Located]:
        """The properties that have this accessor."""
        return [
            one
            for name in (properties_behind(word) if selector.count(":") <= 1 else ())
            for one in self._properties(name)(containers)
            if selector in (one.decl.selector, setter_of(name) + ":")
        ]

    def _properties(self, name: str) -> Finder:
        return lambda containers: [
            one for one in self.catalog.declared(name, containers) if is_property(one.decl)
        ]

    def _instance_variables(self, name: str) -> Finder:
        return lambda containers: [
            one
            for one in self.catalog.declared(name, containers)
            if one.decl.kind == "field" and one.decl.is_symbol and not one.decl.selector
        ]

    def _sought(self, receiver: Receiver, find: Finder) -> Binding:
        if found := self._members(receiver, find):
            return self._linked(found, receiver.sure)
        found = find(None)
        if receiver.sure and any(not one.is_protocol for one in receiver.containers):
            # The class may have ancestors and protocols that the tree does not show.
            found = [one for one in found if self._may_be_inherited(one.decl)]
        origin = self.session.origin.path
        found.sort(key=lambda one: (not is_definition(one), self.catalog.distance(origin, one)))
        return Binding(found, not found)

    def _may_be_inherited(self, member: Decl) -> bool:
        return "protocol" in member.specifiers or not self._containers(member.container, "class")

    def _members(self, receiver: Receiver, find: Finder) -> list[Located]:
        """Those of the first container that has any."""
        lineage = [one for start in receiver.containers for one in self._lineage(start)]
        found = find([one.name for one in lineage]) if lineage else []
        found = [one for one in found if ("static" in one.decl.specifiers) == receiver.is_class] or found
        for container in lineage if found else ():
            if own := [one for one in found if _container_of(one.decl) == container]:
                return own
        return []

    def _linked(self, found: list[Located], sure: bool) -> Binding:
        """An extension repeats what a header declares. Only where several programs have a class of one name,
        or several files define a method, is there a choice."""
        name, is_protocol = _container_of(found[0].decl)
        homes = {one.path for one in self._containers(name, "interface" if is_protocol else "class")}
        bodies = {one.path for one in found if one.decl.kind == "method" and is_definition(one)}
        if len(homes) <= 1 and len(bodies) <= 1:
            return Binding(found, sure)
        linked = self.catalog.link(self.session.origin.path, found)
        return linked._replace(certain=linked.certain and sure)

    def _containers(self, name: str, kind: str) -> list[Located]:
        found = self.catalog.declared(name) if kind == "category" else self.catalog.declared(name, [""])
        return [
            one for one in found if one.decl.kind == kind and one.language == "objc" and is_definition(one)
        ]

    def _is_objc_class(self, name: str) -> bool:
        return bool(self._containers(name, "impl") or self._containers(name, "class"))

    def _lineage(self, start: Container) -> list[Container]:
        """A class, then its superclasses, then the protocols of all of them."""
        if start not in self._lineages:
            found = [start]
            for container in found:
                if len(found) < _MOST_CONTAINERS:
                    found += [one for one in dict.fromkeys(self._parents(container)) if one not in found]
            self._lineages[start] = sorted(found, key=lambda one: one.is_protocol)
        return self._lineages[start]

    def _parents(self, container: Container) -> Iterable[Container]:
        name = container.name
        heads = self._containers(name, "interface" if container.is_protocol else "class")
        heads = list(self.catalog.link(self.session.origin.path, heads).found) if len(heads) > 1 else heads
        for head in heads if container.is_protocol else (*heads, *self._containers(name, "impl")):
            for number, base in enumerate(head.decl.bases):
                yield Container(base, number > 0 or "derived" not in head.decl.specifiers)

    # Receivers and types

    def _receiver(self, message: Message, frame: Frame) -> Receiver:
        node = self._receiver_node(message, frame)
        return Receiver() if node is None else self._receiver_of(node, frame)

    def _receiver_node(self, message: Message, frame: Frame) -> Node | None:
        """It is parsed alone, since the grammar may have taken the message for the arguments of a call."""
        if message.receiver is None or frame.tree is None:
            return None
        key = "receiver", message.offset
        if key not in frame.memo:
            start, end = message.receiver
            end -= self._file.code[end - 1] == ord(",")
            reading = Reading(self._file.code, start, end, frame.tree.scope_at(start), False)
            frame.memo[key] = reading.value(0, end - start, reading.tree.root)
        node: Node = frame.memo[key]
        return node

    def _receiver_of(self, node: Node, frame: Frame) -> Receiver:
        meant = self.session.expressions.type_of(node, frame)
        if meant is None and (name := nodes.plain_name(node)) and name[0].isupper() and not name.isupper():
            return Receiver([Container(name, False)], True)  # A class outside the tree.
        if meant is None or meant.core.kind not in (Kind.CLASS, Kind.OUTSIDE):
            return Receiver()
        core = meant.core
        given = (lazy.get() for lazy in core.arguments or ())
        protocols = [Container(one.core.name, True) for one in given if one and not one.pointers]
        if core.name in ("id", "Class"):
            return Receiver(protocols, core.name == "Class", meant.sure)
        is_class = meant.category == NAMED
        if meant.pointers != (not is_class):
            return Receiver()
        return Receiver([Container(core.name, False), *protocols], is_class, meant.sure)

    def type_of(self, node: Node, frame: Frame) -> Type | None:
        """None where C++ has to tell."""
        name = nodes.plain_name(node)
        if (
            name
            and name[0].isupper()
            and self._containers(name, "impl")
            and not self._containers(name, "class")
        ):
            return outside(name)  # Its categories go by this name, even if a macro makes it another.
        if frame.source is not self.session.origin:
            return None
        if isinstance(node, nodes.Message):
            message = self._file.markers.get(node.offset)
            return message and self._result(message, frame)
        word = nodes.last_word(node)
        binding = self._of_word(word, frame) if word else None
        if word is None or binding is None:
            return None
        if isinstance(node, nodes.Member):
            return self._type_of_member(binding, node.object, frame, LVALUE)
        if word.text in ("self", "super"):
            return self._own_type(word.text == "super", frame)
        return self._type_of_member(binding, None, frame, LVALUE)

    def _own_type(self, is_super: bool, frame: Frame) -> Type | None:
        """In a class method it is the class itself."""
        assert frame.function is not None
        lineage = self._lineage(Container(frame.function.container, False))
        if len(lineage) <= is_super or lineage[is_super].is_protocol:
            return None
        own = self.session.expressions.type_of(type_tree(lineage[is_super].name), frame)
        return own if own is None or "static" in frame.function.specifiers else own.pointing(1, LVALUE)

    def _result(self, message: Message, frame: Frame) -> Type | None:
        node, binding = self._receiver_node(message, frame), self._of_message(message, frame)
        is_vague = not binding.certain or all(one.decl.type == "id" for one in binding.found)
        if node is not None and message.selector == "class":
            own = self._instance(node, frame)
            return own and own.pointing(-own.pointers, NAMED)
        if node is not None and is_vague and _GIVES_RECEIVER(message.selector):
            return self._instance(node, frame)
        return self._type_of_member(binding, node, frame, RVALUE)

    def _instance(self, receiver: Node, frame: Frame) -> Type | None:
        own = self.session.expressions.type_of(receiver, frame)
        if own is None and (containers := self._receiver_of(receiver, frame).containers):
            own = self.session.expressions.type_of(type_tree(containers[0].name), frame)
        return own.pointing(1, RVALUE) if own is not None and own.category == NAMED else own

    def _type_of_member(
        self, binding: Binding, receiver: Node | None, frame: Frame, category: int
    ) -> Type | None:
        if not binding.found:
            return None
        member = binding.found[0]
        if member.decl.type == "instancetype":
            meant = self._instance(receiver, frame) if receiver else None
        elif member.decl.kind == "field":
            meant = self.session.items.item_type(member, None)
        else:
            meant = self.session.expressions.type_of(
                type_tree(member.decl.type), self.session.frames.around(member, None)
            )
        return meant and meant.as_value(category).provided(binding.certain)


Finder = Callable[[Sequence[str] | None], list[Located]]
"""Gives the members that are sought, of some containers or of any."""


def _container_of(member: Decl) -> Container:
    return Container(member.container, "protocol" in member.specifiers)


def member_signature(member: Decl) -> tuple[str, bool]:
    return member.selector, "static" in member.specifiers


def _identity(member: Decl) -> tuple[object, ...]:
    return member.kind, member_signature(member), _container_of(member)
