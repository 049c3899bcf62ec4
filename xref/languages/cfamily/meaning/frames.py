"""Builds the frame around a piece of code, or around an item."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xref.languages.binding import Site, is_header, qualified_name, site_of
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.symbols import is_definition, is_tag, is_type
from xref.languages.cfamily.meaning.types import REST, Body, Core, Frame, Kind, Lazy, Type, known
from xref.languages.cfamily.trees.fragments import arguments_tree, type_tree
from xref.languages.cfamily.trees.units import Unit
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, Decl, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session


class Frames(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._namespaces: dict[tuple[str, str], Frame] = {}
        self._units: dict[Unit, Frame] = {}
        self._functions: dict[tuple[int, Frame], Frame] = {}
        self._own_bodies: dict[tuple[Site, Frame], Body] = {}

    def around(self, located: Located, body: Body | None) -> Frame:
        """Where an item stands, given the class of which it is a member."""
        if body is not None:
            return body.frame
        container = located.decl.container
        return self._namespaces.get((located.path, container)) or self._namespace(located, container)

    def _namespace(self, file: Located | Source, name: str) -> Frame:
        key = file.path, name
        if key not in self._namespaces:
            self._namespaces[key] = Frame(file.path, file.language == "c" and not is_header(file.path), name)
        return self._namespaces[key]

    def beyond(self, frame: Frame, item: Located, body: Body | None) -> Frame:
        """A frame with the same template parameters, which does not see the scope that holds an item."""
        levels = list(frame.outwards())
        parameters = {name: lazy for level in reversed(levels) for name, lazy in level.parameters.items()}
        if body is None:
            return Frame(
                frame.path, frame.is_c, item.decl.container.rpartition("::")[0], parameters=parameters
            )
        holder = next((level for level in levels if level.body is body), None) or next(
            level for level in levels if level.body
        )
        return (holder.outer or holder).nested(frame.path, parameters)

    def of_unit(self, source: Source, unit: Unit) -> Frame:
        frame = self._units.get(unit)
        if frame is None:
            frame = self._units[unit] = self.of_code(source, unit, self._holder(source, unit), None)
            frame.is_written = source is self.session.origin
        return frame

    def of_code(self, source: Source, unit: Unit, outer: Frame, parameters: dict[str, Lazy] | None) -> Frame:
        decl = unit.decl
        if parameters is None:
            parameters = self.open_parameters(source.locate(decl)) if decl and decl.template_params else {}
        frame = outer.nested(source.path, parameters)
        frame.source, frame.tree, frame.offset, frame.in_macro = source, unit.tree, unit.start, unit.is_macro
        frame.reach = unit.reach
        if decl is not None and decl.kind in FUNCTION_KINDS:
            frame.function = decl
        return frame

    def _holder(self, source: Source, unit: Unit) -> Frame:
        frame = self._namespace(source, "")
        is_c = frame.is_c
        for decl in unit.around:
            frame = self._qualified(source, decl, frame)
            if decl.kind == "namespace":
                name = decl.container if "inline" in decl.specifiers else qualified_name(source.locate(decl))
                frame = self._namespace(source, name)
            elif decl.kind in FUNCTION_KINDS:
                key = decl.offset, frame
                if key not in self._functions:
                    self._functions[key] = frame.nested(
                        source.path, self.open_parameters(source.locate(decl))
                    )
                    self._functions[key].function = decl
                frame = self._functions[key]
            elif not is_c:
                frame = self.own_body(source.locate(decl), frame).frame
        return self._qualified(source, unit.decl, frame) if unit.decl and not unit.is_macro else frame

    def _qualified(self, source: Source, decl: Decl, frame: Frame) -> Frame:
        """The frame of a declaration that may name another scope than the one it is written in."""
        body = frame.body
        written_in = body.core.name if body else frame.namespace
        is_elsewhere = "qualified" in decl.specifiers or (is_tag(decl) and decl.container != written_in)
        if not is_elsewhere or frame.function or frame.is_c or "friend" in decl.specifiers:
            return frame
        owner = self.owner_of(source.locate(decl), frame)
        return owner.frame if owner else Frame(source.path, False, decl.container)

    def owner_of(self, member: Located, written_in: Frame | None = None) -> Body | None:
        """The class that an item is a member of, seen from inside. None for an item of a namespace."""
        decl = member.decl
        outer, _, name = decl.container.rpartition("::")
        found = self.catalog.declared(name, [outer], major=True) if name else []
        found = [one for one in found if is_type(one.decl) and is_definition(one)]
        homes = [
            one for one in found if one.path == member.path and one.decl.start <= decl.offset < one.decl.end
        ]
        found = [one for one in found if is_tag(one.decl)]
        if not homes and found:
            shown = decl.shown_container
            homes = [one for one in found if one.decl.pattern and shown.endswith(name + one.decl.pattern)]
            homes = homes or [one for one in found if not one.decl.pattern] or found
            homes = list(self.catalog.link(member.path, homes).found)
        if homes:
            with self.session as allowed:
                holder = self.owner_of(homes[0]) if allowed and not self.catalog.namespace(outer) else None
            return self.own_body(homes[0], self.around(homes[0], holder))
        if written_in is None or not name or self.catalog.namespace(decl.container):
            return None
        # It names its class through a typedef or a `using`.
        written = decl.container.removeprefix(written_in.namespace).removeprefix("::")
        meant = self.session.expressions.type_of(type_tree(written), written_in)
        return next(iter(self.session.classes.bodies(meant.core)), None) if meant else None

    def own_body(self, home: Located, outer: Frame) -> Body:
        """A class as its own members see it: with its parameters for arguments."""
        key, decl = (site_of(home), outer), home.decl
        if key not in self._own_bodies:
            frame = outer.nested(home.path, self.open_parameters(home))
            core = Core(
                Kind.ENUM if decl.kind == "enum" else Kind.CLASS, qualified_name(home), None, home, [home]
            )
            body = self._own_bodies[key] = frame.body = Body(core, home, frame)
            core.outer, core.bodies, core.is_own = outer.body, [body], True
            if decl.template_params or decl.pattern:
                core.family = self.session.classes.family_of(home)
                core.decl = next((one for one in core.family if not one.decl.pattern), home)
                given = [frame.parameters.get(one.name) or known(None) for one in decl.template_params]
                given = [
                    REST if one.is_pack else lazy
                    for one, lazy in zip(decl.template_params, given, strict=True)
                ]
                if decl.pattern:
                    given = self.session.templates.arguments(arguments_tree(decl.pattern), frame)
                core.arguments = given
        return self._own_bodies[key]

    def open_parameters(self, template: Located) -> dict[str, Lazy]:
        """A template's parameters, while nothing is known of its arguments."""
        names = [one.name for one in template.decl.template_params if one.name]
        opaque = {name: known(Type(Core(Kind.PARAMETER, name))) for name in names}
        if names and (guess := self.session.guess):
            guessed = guess(template)
            return {name: Lazy(_either, guessed[name], opaque[name]) for name in names}
        return opaque


def _either(first: Lazy, second: Lazy) -> Type | None:
    return first.get() or second.get()
