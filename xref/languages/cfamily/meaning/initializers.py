"""Constructors, and the types that braced lists take from where they stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.calls import Resolution
from xref.languages.cfamily.meaning.conversions import EXACT, NEVER, USER
from xref.languages.cfamily.meaning.overloads import CallSite, Candidate, Chosen, takes
from xref.languages.cfamily.meaning.part import WAITING, Part, once
from xref.languages.cfamily.meaning.symbols import is_constructor, is_definition, signature_of, symbols_among
from xref.languages.cfamily.meaning.templates import Deduction
from xref.languages.cfamily.meaning.types import (
    NAMED,
    RVALUE,
    Body,
    Core,
    Found,
    Frame,
    Kind,
    Lazy,
    Type,
    Wanted,
    known,
)
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Braces, Call, Construct, Designated, Node, Word
from xref.model.facts import Located


class Initializers(Part):
    # Constructors

    def constructors(self, body: Body) -> list[Candidate]:
        """A class's own, and those that it inherits with `using Base::Base`."""
        if body.constructors is None:
            body.constructors = WAITING
            body.constructors = [(one.symbol, one.body) for one in self._constructors(body)]
        elif body.constructors is WAITING:
            self.circular()
            return []
        return [Candidate(*one) for one in body.constructors]

    def _constructors(self, body: Body) -> list[Candidate]:
        classes = self.session.classes
        own = [
            one
            for one in classes.written_in(body, body.home.decl.name)
            if is_constructor(one.decl) and one.decl.is_symbol
        ]
        candidates = [Candidate(symbol, body) for symbol in symbols_among(own)]
        hidden = set(map(signature_of, own))
        for alias, *_ in self.catalog.inside(body.home).values():
            if alias.decl.role == "alias" and classes.inherits_constructors(alias, body):
                target = type_tree(alias.decl.target)
                base = (
                    self.session.names.scope_of(target.words[-2], body.frame)
                    if isinstance(target, nodes.Name)
                    else None
                )
                with self.session as allowed:
                    bodies = classes.bodies(base.core)[:1] if allowed and isinstance(base, Type) else []
                    inherited = [one for each in bodies for one in self.constructors(each)]
                candidates += [one for one in inherited if signature_of(one.function) not in hidden]
        return candidates

    def constructor(self, made: Type, arguments: Sequence[Lazy], implicit: bool = False) -> Chosen | None:
        """With `implicit`, the constructor is itself a conversion, and may need no other."""
        bodies = self.session.classes.bodies(made.core) if made.is_object_of(Kind.CLASS) else []
        if not bodies:
            return None
        candidates = [
            one
            for one in self.constructors(bodies[0])
            if not implicit or "explicit" not in one.function.decl.specifiers
        ]
        return self.session.overloads.choose(
            candidates, CallSite(arguments, by_user=not implicit), implicit or len(arguments) == 1
        )

    def may_run(self, made: Type | None, name: str) -> bool:
        """Whether a type has a constructor of this name; of any, if that is empty."""
        bodies = self.session.classes.bodies(made.core)[:1] if made and made.is_object_of(Kind.CLASS) else []
        return any(
            name in ("", body.home.decl.name) or name in self.catalog.inside(body.home) for body in bodies
        )

    def may_take(self, made: Type, items: Sequence[Lazy]) -> bool:
        """Whether a class could be made of a braced list of this length."""
        candidates = [
            one for body in self.session.classes.bodies(made.core)[:1] for one in self.constructors(body)
        ]
        takes_list = any(
            "initializer_list" in text for one in candidates for text in one.function.decl.params or ()
        )
        return (
            not candidates
            or takes_list
            or len(items) == 1
            or any(takes(one.symbol, items) for one in candidates)
        )

    def construction(
        self,
        made: Type | None,
        given: Sequence[Node],
        braces: Braces | None,
        frame: Frame,
        implicit: bool = False,
    ) -> Resolution | None:
        """The constructor that makes an object. None where the compiler supplies it, or none runs."""
        if made is None or not made.is_object_of(Kind.CLASS) or frame.is_c:
            return None
        if not any(self.constructors(body) for body in self.session.classes.bodies(made.core)[:1]):
            return None
        if len(given) == 1 and isinstance(given[0], Braces) and implicit:
            return None  # The braces themselves are the construction.
        arguments = self.session.calls.arguments(given, frame)
        only = arguments[0].get() if len(arguments) == 1 else None
        is_copy = (
            only is not None
            and not only.pointers
            and self.session.conversions.rank(Type(made.core), only, by_user=False).most < USER
        )
        if (
            is_copy
            and only is not None
            and (
                made.reference
                or (only.category == RVALUE and only.core.name == made.core.name and not _is_moved(given[0]))
            )
        ):
            return None
        if implicit and len(arguments) == 1 and only is None:
            return None
        chosen = self._from_list(made, braces, frame) or self.constructor(
            made, arguments, implicit and not is_copy
        )
        if chosen is None or not chosen.ranked or chosen.is_viable is False:
            return None
        if is_copy and not all(rank.most < USER for rank in chosen.ranked[0].ranks):
            return None
        bodies = self.session.classes.bodies(made.core)
        may_be_copy = (
            len(arguments) == 1
            and not chosen.is_viable
            and (only is None or only.core.kind == Kind.PARAMETER)
        )
        sure = made.sure and bodies[0].sure and not may_be_copy and (only is None or only.sure)
        rivals = [
            one.function
            for body in bodies[1:]
            for one in self.constructors(body)
            if takes(one.symbol, arguments)
        ]
        return Resolution(chosen, CallSite(arguments), sure, rivals)

    def _from_list(self, made: Type, braces: Braces | None, frame: Frame) -> Chosen | None:
        """A constructor that takes an `initializer_list` goes before all others."""
        if braces is None or not braces.items:
            return None
        candidates = [
            one for body in self.session.classes.bodies(made.core)[:1] for one in self.constructors(body)
        ]
        lists = [
            one for one in candidates if "initializer_list" in "".join((one.function.decl.params or ())[:1])
        ]
        whole = CallSite([known(self.session.expressions.type_of(braces, frame))])
        chosen = self.session.overloads.choose(lists, whole, verify=True) if lists else None
        return chosen if chosen and chosen.is_viable is not False else None

    @once
    def made_by(self, construct: Construct, frame: Frame) -> Type | None:
        made = self.session.expressions.type_of(construct.type, frame)
        if made is None or (made.category != NAMED and construct.form != "initializer"):
            return None
        if construct.form == "initializer":
            found = (
                self.session.names.found(construct.type.words[-1], frame)
                if isinstance(construct.type, nodes.Name)
                else None
            )
            is_reference = bool(found and found.decls and found.decls[0].decl.type.endswith("&"))
            return Type(made.core, made.pointers, made.const, "&" * is_reference, NAMED, made.sure)
        return self.with_deduced_arguments(made, construct.arguments, frame)

    def with_deduced_arguments(self, made: Type, given: Sequence[Node], frame: Frame) -> Type:
        """A class template that is named without arguments takes them from its constructor's."""
        core = made.core
        if (
            core.decl is None
            or core.arguments is not None
            or not core.decl.decl.template_params
            or made.pointers
        ):
            return made
        parameters, home = core.decl.decl.template_params, core.decl
        variables = self.session.templates.variables(
            parameters, home.path, self.session.frames.around(home, core.outer), "constructor"
        )
        arguments = self.session.calls.arguments(given, frame)
        deduction = Deduction(variables)
        own = [one for one in self.catalog.inside(home).get(home.decl.name, ()) if is_constructor(one.decl)]
        for constructor in [one for one in own if takes([one], arguments)][:1]:
            for text, lazy in zip(constructor.decl.params or (), arguments, strict=False):
                if pattern := self.session.expressions.type_of(type_tree(text), variables):
                    self.session.conversions.deduce(pattern, lazy.get(), deduction)
        bound = [
            deduction.bound.get(one.name) or known(None)
            for one in parameters
            if one.name in deduction.bound or not one.default
        ]
        return Type(
            Core(core.kind, core.name, bound, home, core.family, core.outer),
            0,
            made.const,
            made.reference,
            sure=made.sure,
        )

    def of_call(self, call: Call, frame: Frame) -> Resolution | None:
        """The constructor that `Box(1)`, `make_unique<Box>(1)` or `boxes.emplace_back(1)` runs."""
        word = nodes.last_word(call.callee)
        found = self.session.names.found(word, frame) if word else None
        if (
            word is not None
            and word.text in standard.MAKERS
            and word.arguments
            and not (found and found.local)
        ):
            return self.construction(
                self.session.expressions.type_of(word.arguments[0], frame), call.arguments, None, frame
            )
        if word is not None and found is not None and found.owner is not None:
            return self.construction(standard.emplaced(found.owner, word.text), call.arguments, None, frame)
        if (
            word is None
            or self.session.calls.is_macro(call, frame)
            or self.session.calls.resolution(call, frame)
        ):
            return None
        callee = self.session.expressions.type_of(call.callee, frame)
        is_type = callee is not None and callee.category == NAMED
        return (
            self.construction(self.session.expressions.type_of(call, frame), call.arguments, None, frame)
            if is_type
            else None
        )

    def conversions_in(
        self, resolution: Resolution, given: Sequence[Node], frame: Frame, name: str
    ) -> Iterator[tuple[Node, Resolution]]:
        """The constructors that turn arguments into what the parameters are."""
        best = resolution.chosen.ranked[0]
        function = best.function
        home = None
        for argument, text in zip(given[best.skips_first :], function.decl.params or (), strict=False):
            value = self.session.expressions.value_of(argument, frame)
            if (
                value is None
                or text.endswith("...")
                or (text.endswith("*") and not value.is_object_of(Kind.CLASS))
            ):
                continue
            if home is None and function.decl.template_params:
                home = self.session.overloads.try_out(best, resolution.site)
            home = home or self.session.frames.around(function, best.body)
            wanted = self.session.expressions.type_of(type_tree(text), home)
            if wanted is None or (wanted.core is value.core and wanted.reference and not value.pointers):
                continue
            made = (
                self.construction(wanted, [argument], None, frame, implicit=True)
                if self.may_run(wanted, name)
                else None
            )
            if made := made or self.conversion(wanted, argument, frame, is_explicit=False):
                yield argument, made._replace(sure=made.sure and resolution.is_sure)

    def is_object(self, value: Node, frame: Frame) -> bool:
        given = self.session.expressions.value_of(value, frame)
        return given is not None and given.is_object_of(Kind.CLASS)

    def conversion(
        self, wanted: Type | None, operand: Node, frame: Frame, is_explicit: bool
    ) -> Resolution | None:
        """The conversion function that turns a value into a type."""
        given = self.session.expressions.value_of(operand, frame) if wanted else None
        if wanted is None or given is None or given.pointers or given.core.kind != Kind.CLASS:
            return None
        if wanted.core.kind == Kind.PARAMETER or wanted.core.name == given.core.name:
            return None
        found = self.session.conversions.functions_to(wanted, given, is_explicit)
        if not found:
            return None
        is_known = found[0][0].most < NEVER
        ranked = [
            Candidate([function], body)
            for rank, body, function in found
            if rank.most >= NEVER or function is found[0][2]
        ]
        ranked = ranked[:1] if is_known and found[0][0].most == EXACT else ranked
        is_sure = (
            is_known and given.sure and wanted.sure and all(one.body and one.body.sure for one in ranked)
        )
        return Resolution(Chosen(ranked, [], is_known or None), CallSite((), None, given), is_sure)

    # Braced lists

    @once
    def expected(self, node: Node, frame: Frame) -> Type | None:
        """The type that a braced list, or an item of one, is to initialise."""
        holder, session = node.parent, self.session
        if isinstance(holder, Construct):
            made = self.made_by(holder, frame)
            if node is holder.braces or holder.form == "copy":
                return made
            return self._parameter(
                self.construction(made, holder.arguments, None, frame), holder.arguments, node
            )
        if isinstance(holder, Call):
            word = nodes.last_word(holder.callee)
            found = session.names.found(word, frame) if word else None
            if word is not None and found is not None and found.owner is not None:
                return standard.inserted(found.owner, word.text)
            resolution = (
                session.calls.resolution(holder, frame)
                or self.of_call(holder, frame)
                or session.calls.of_object(holder, frame)
            )
            return self._parameter(resolution, holder.arguments, node)
        if isinstance(holder, nodes.Operation) and holder.symbol == "=":
            return session.expressions.value_of(holder.operands[0], frame)
        if isinstance(holder, Designated):
            return self._along(holder, len(holder.path), frame)
        if not isinstance(holder, Braces) or (whole := self.expected(holder, frame)) is None:
            return None
        if whole.pointers:
            return whole.pointing(-1)
        if whole.core.kind == Kind.OUTSIDE:
            position = nodes.position_in(holder.items, node) or 0
            is_record = whole.core.last_name in ("pair", "tuple")
            return whole.core.argument(position) if is_record else standard.element_of(whole)
        if resolution := self.construction(whole, holder.items, holder, frame):
            is_list = len(resolution.site.arguments) and "initializer_list" in "".join(
                resolution.chosen.ranked[0].function.decl.params or ()
            )
            wanted = self._parameter(resolution, [node] if is_list else holder.items, node)
            return wanted.core.argument(0) if wanted and is_list else wanted
        field = self.slot(node, frame)
        return session.items.declared_type(field, None, frame) if field else None

    def _parameter(self, resolution: Resolution | None, given: Sequence[Node], node: Node) -> Type | None:
        position = nodes.position_in(given, node)
        if resolution is None or position is None:
            return None
        best = resolution.chosen.ranked[0]
        self.session.overloads.try_out(best, resolution.site)
        wanted = self.session.overloads.parameter_type(best, position)
        return wanted and wanted.provided(resolution.is_sure)

    def slot(self, item: Node, frame: Frame) -> Found | None:
        """The field that an item of a list fills by its position."""
        braces = item.parent
        whole = self.expected(braces, frame) if isinstance(braces, Braces) else None
        if whole is None or not isinstance(braces, Braces) or not whole.is_object_of(Kind.CLASS):
            return None
        position = nodes.position_in(braces.items, item) or 0
        source = frame.source
        if any(isinstance(one, Designated) for one in braces.items[:position]) or source is None:
            return None
        start = getattr(item, "at", None) or getattr(item, "offset", braces.offset)
        if source.masked.find(b"#", braces.offset, start) >= 0:
            return None  # After a directive, a position no longer tells the field.
        return self._field_at(whole, position)

    def _field_at(self, whole: Type, position: int) -> Found | None:
        for body in self.session.classes.bodies(whole.core)[:1]:
            members = (one for named in self.catalog.inside(body.home).values() for one in named)
            fields = sorted((one for one in members if _is_plain_field(one)), key=lambda one: one.decl.offset)
            if position < len(fields) and not body.home.decl.bases:
                return Found([fields[position]], body, whole.sure and body.sure)
        return None

    def part_of(self, whole: Type, position: int) -> Type | None:
        """What a structured binding names."""
        if whole.core.kind == Kind.OUTSIDE or whole.pointers:
            part = (
                whole.pointing(-1)
                if whole.pointers
                else whole.core.argument(0 if whole.core.last_name == "array" else position)
            )
        else:
            field = self._field_at(whole, position)
            part = self.session.items.item_type(field.decls[0], field.body) if field else None
        return part and part.with_const(whole.const or part.const).provided(whole.sure)

    def designated(self, word: Word, frame: Frame) -> Found | None:
        holder = word.parent
        if not isinstance(holder, Designated):
            return None
        owner = self._along(holder, holder.path.index(word), frame)
        return self.session.names.within(owner, word.text, frame, Wanted.MEMBER)

    def _along(self, designated: Designated, steps: int, frame: Frame) -> Type | None:
        """The type that the first steps of a designator lead to."""
        current = self.expected(designated.parent, frame) if designated.parent else None
        if steps and (step := designated.path[steps - 1]) is not None:
            found = self.session.names.found(step, frame)
            return self.session.names.type_found(found, step, frame) if found and found.decls else None
        if steps:
            current = self._along(designated, steps - 1, frame)
            return current.pointing(-1) if current and current.pointers else None
        return current


def _is_plain_field(member: Located) -> bool:
    return member.decl.kind == "field" and is_definition(member) and "static" not in member.decl.specifiers


def _is_moved(node: Node) -> bool:
    word = nodes.last_word(node.callee) if isinstance(node, Call) else None
    return word is not None and word.text in ("move", "forward")
