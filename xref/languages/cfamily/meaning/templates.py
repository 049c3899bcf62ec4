"""The unifier: deduces template arguments, and compares types.

Each comparison has three outcomes: it fits, it does not, or None for unknown.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.symbols import is_definition
from xref.languages.cfamily.meaning.types import (
    NAMED,
    REST,
    Core,
    Frame,
    Kind,
    Lazy,
    Type,
    known,
)
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Node
from xref.model.facts import Located, TemplateParameter

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_UNSETTLED = (Kind.PARAMETER, Kind.REST)


class Deduction:
    """The arguments deduced so far for the variables that `frame` holds."""

    __slots__ = ("bound", "frame", "is_ordering", "matched", "postponed")

    def __init__(self, frame: Frame | None, is_ordering: bool = False) -> None:
        self.frame = frame
        self.is_ordering = is_ordering
        """The arguments are another pattern, whose variables each stand for some one type."""
        self.bound: dict[str, Lazy] = {}
        self.postponed = False
        """Some part of the pattern can be told only once the variables are known."""
        self.matched = 0

    def owns(self, core: Core) -> bool:
        return core.kind == Kind.VARIABLE and self.frame is not None and core.value == id(self.frame)


def both(first: bool | None, second: bool | None) -> bool | None:
    return False if first is False or second is False else first and second


class Templates(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._variables: dict[tuple[object, ...], Frame] = {}
        """They are kept, so that their ids stay theirs."""

    # Arguments and parameters

    def arguments(self, trees: Sequence[Node], frame: Frame) -> list[Lazy]:
        found: list[Lazy] = []
        for tree in trees:
            name = nodes.plain_name(tree.pattern if isinstance(tree, nodes.PackExpansion) else tree)
            bound = frame.parameter(name) if name else None
            if not isinstance(tree, nodes.PackExpansion):
                is_direct = bound is not None and frame.source is None
                found.append(bound if bound and is_direct else Lazy(self.argument, tree, frame))
            elif (pack := bound and bound.get()) and pack.core.kind == Kind.PACK:
                found += pack.core.arguments or ()
            elif pack and pack.core.kind == Kind.VARIABLE:
                found.append(known(Type(Core(Kind.REST, arguments=[known(pack)]))))
            else:
                found.append(REST)
        return found

    @once
    def argument(self, tree: Node, frame: Frame) -> Type | None:
        """A type or a constant."""
        if isinstance(tree, nodes.Name):
            may_be_type = not self.session.constants.names_value(tree, frame)
        else:
            may_be_type = isinstance(tree, nodes.Derived | nodes.Builtin | nodes.Decltype | nodes.Signature)
        meant = self.session.expressions.type_of(tree, frame) if may_be_type else None
        if meant is not None and meant.category == NAMED:
            return meant.provided(not self._is_blurred(tree, frame))
        return self.session.constants.value_of(tree, frame)

    def _is_blurred(self, tree: Node, frame: Frame) -> bool:
        """A `Type` keeps neither `volatile` nor an array's bounds, by which specialisations may differ."""
        while isinstance(tree, nodes.Derived):
            if tree.is_array or tree.is_volatile:
                return True
            tree = tree.base
        found = self.session.names.found(tree.words[-1], frame) if isinstance(tree, nodes.Name) else None
        if found is not None and found.local is not None and found.local.kind == "typedef":
            return isinstance(aliased := found.local.type, nodes.Derived) and (
                aliased.is_array or aliased.is_volatile
            )
        written = found.decls[0].decl.type if found and found.decls else ""
        return written.endswith("]") or written.startswith("volatile ")

    def bound_frame(
        self, template: Located, outer: Frame, given: Sequence[Lazy], family: Sequence[Located] = ()
    ) -> Frame:
        frame = outer.nested(template.path, {})
        self.bind_all(template, frame, given, family)
        return frame

    def bind_all(
        self, template: Located, frame: Frame, given: Sequence[Lazy], family: Sequence[Located]
    ) -> list[Lazy]:
        """Gives a frame a template's parameters, and returns the arguments with their defaults."""
        completed: list[Lazy] = []
        is_open = REST in given
        if is_open:
            given = given[: list(given).index(REST)]
        for position, parameter in enumerate(template.decl.template_params):
            if parameter.is_pack:
                rest = [*given[position:], *[REST] * is_open]
                frame.parameters[parameter.name] = known(Type(Core(Kind.PACK, arguments=rest)))
                completed, given = completed + rest, ()
                continue
            if position < len(given):
                completed.append(given[position])
            else:
                state = template, frame, completed, family
                completed.append(known(None) if is_open else Lazy(self._default, position, state))
            frame.parameters[parameter.name] = completed[-1]
        return completed if template.decl.template_params else list(given)

    def _default(
        self, position: int, state: tuple[Located, Frame, list[Lazy], Sequence[Located]]
    ) -> Type | None:
        """Any declaration of a template may give the default, under its own names for the parameters."""
        template, frame, earlier, family = state
        for one in (template, *family):
            parameters = one.decl.template_params
            if not one.decl.pattern and position < len(parameters) and parameters[position].default:
                names = {
                    parameter.name: lazy
                    for parameter, lazy in zip(parameters[:position], earlier, strict=False)
                }
                outer = frame.outer or frame
                return self.argument(type_tree(parameters[position].default), outer.nested(one.path, names))
        return None

    def all_arguments(self, core: Core) -> Sequence[Lazy]:
        if core.completed is None:
            core.completed = core.arguments or ()
            if core.decl is not None and core.arguments is not None and not core.decl.decl.pattern:
                frame = self.session.frames.around(core.decl, core.outer).nested(core.decl.path, {})
                core.completed = self.bind_all(core.decl, frame, core.arguments, core.family)
        return core.completed

    def variables(
        self, parameters: Sequence[TemplateParameter], path: str, outer: Frame, owner: object
    ) -> Frame:
        """A frame in which these parameters are to be deduced. Those of two owners are never the same."""
        key = outer, path, owner, *[one.name for one in parameters]
        if key in self._variables:
            return self._variables[key]
        frame = self._variables[key] = outer.nested(path, {})
        for parameter in parameters:
            frame.parameters[parameter.name] = known(
                Type(Core(Kind.VARIABLE, parameter.name, value=id(frame)))
            )
        return frame

    # Comparing

    def same(self, one: Type | None, other: Type | None) -> bool | None:
        return self.unify(one, other, Deduction(None))

    def derives(self, derived: Type | None, base: Type | None) -> bool | None:
        if derived is None or base is None or not derived.is_object_of(Kind.CLASS, Kind.BUILTIN, Kind.ENUM):
            return None
        lineage = [derived, *self.session.classes.lineage(derived.core)]
        answers = [self.same(Type(base.core), one and Type(one.core)) for one in lineage]
        is_complete = derived.core.decl is None or is_definition(derived.core.decl)
        return True if any(answers) else None if None in answers or not is_complete else False

    def converts(self, source: Type | None, target: Type | None, is_explicit: bool) -> bool | None:
        return self.session.conversions.converts(source, target, is_explicit)

    def unify(self, pattern: Type | None, given: Type | None, deduction: Deduction) -> bool | None:
        if pattern is None:
            deduction.postponed = True
            return True if deduction.frame is not None else None
        if pattern.core.kind == Kind.INVALID:
            return False
        if not pattern.sure and deduction.frame is not None and pattern.core.arguments is None:
            deduction.postponed = True
            return True
        if deduction.owns(pattern.core) and pattern.core.arguments is None:
            return self._deduce(pattern, given, deduction)
        if given is None or given.core.kind == Kind.INVALID:
            return False if deduction.is_ordering else None
        with self.session as allowed:
            fits = self._unify_cores(pattern.core, given.core, deduction) if allowed else None
        if (pattern.pointers, pattern.const, pattern.reference) != (
            given.pointers,
            given.const,
            given.reference,
        ):
            is_open = given.core is not pattern.core and any(
                _may_be_anything(one.core) for one in (pattern, given)
            )
            fits = both(fits, None) if is_open and not deduction.is_ordering else False
        return fits if pattern.sure and given.sure or self.session.guess else None

    def _deduce(self, pattern: Type, given: Type | None, deduction: Deduction) -> bool | None:
        fits: bool | None = True
        if pattern.pointers or pattern.const or pattern.reference:
            if given is None:
                return None
            lacks = given.pointers < pattern.pointers or (pattern.const and not given.const)
            if (
                lacks
                or (pattern.reference and pattern.reference != given.reference)
                or (pattern.const and given.pointers > pattern.pointers)
            ):
                return None if _may_be_anything(given.core) and not deduction.is_ordering else False
            if given.reference and not pattern.reference:
                return False
            deduction.matched += 1
            given = Type(
                given.core,
                given.pointers - pattern.pointers,
                given.const and not pattern.const,
                sure=given.sure,
            )
        return both(fits, self.bind(pattern.core.name, known(given), deduction))

    def bind(self, name: str, given: Lazy, deduction: Deduction) -> bool | None:
        earlier = deduction.bound.setdefault(name, given)
        if earlier is given:
            return True
        if earlier.get() is None:
            deduction.bound[name] = given
        fits = self.unify(earlier.get(), given.get(), Deduction(None, deduction.is_ordering))
        deduction.matched += bool(fits)
        return fits

    def _unify_cores(self, pattern: Core, given: Core, deduction: Deduction) -> bool | None:
        if pattern is given:
            deduction.matched += 1
            return True
        if deduction.owns(pattern):  # a template template parameter
            if given.arguments is None or given.kind not in (Kind.CLASS, Kind.OUTSIDE):
                return None if _may_be_anything(given) and not deduction.is_ordering else False
            template = Core(given.kind, given.name, None, given.decl, given.family, given.outer)
            deduction.bound.setdefault(pattern.name, known(Type(template)))
            return self.unify_lists(pattern.arguments or (), self.all_arguments(given), deduction)
        if pattern.kind in _UNSETTLED or given.kind in _UNSETTLED:
            return False if deduction.is_ordering else None
        if pattern.kind == given.kind == Kind.VALUE:
            deduction.matched += pattern.value == given.value
            return pattern.value == given.value if type(pattern.value) is type(given.value) else None
        if pattern.kind != given.kind or pattern.kind == Kind.VARIABLE or not _is_same_name(pattern, given):
            is_open = _may_be_anything(pattern) or _may_be_anything(given)
            return None if is_open and not deduction.is_ordering else False
        deduction.matched += 1
        if pattern.kind == Kind.FUNCTION:
            return both(self.unify(pattern.argument(0), given.argument(0), deduction), None)
        if pattern.arguments is None or given.arguments is None:
            return True
        ours, theirs = pattern.arguments, given.arguments
        if len(ours) != len(theirs) or REST in ours or REST in theirs:  # Else the defaults follow suit.
            ours, theirs = self.all_arguments(pattern), self.all_arguments(given)
        if pattern.kind == Kind.OUTSIDE and pattern.last_name not in ("tuple", "variant"):
            shared = min(len(ours), len(theirs))  # Their defaults are not known.
            ours, theirs = ours[:shared], theirs[:shared]
        return self.unify_lists(ours, theirs, deduction)

    def unify_lists(
        self, patterns: Sequence[Lazy], given: Sequence[Lazy], deduction: Deduction
    ) -> bool | None:
        fits: bool | None = True
        for position, lazy in enumerate(patterns):
            if position < len(given) and lazy is given[position] and lazy is not REST:
                continue
            pattern = lazy.get()
            if pattern is not None and pattern.core.kind == Kind.REST:
                if (pack := pattern.core.argument(0)) is None or not deduction.owns(pack.core):
                    return both(fits, None)
                deduction.bound.setdefault(
                    pack.core.name, known(Type(Core(Kind.PACK, arguments=given[position:])))
                )
                return fits
            if position >= len(given):
                return False
            if given[position] is REST:
                return both(fits, None)
            is_bare = pattern is not None and not (pattern.pointers or pattern.const or pattern.reference)
            if (
                pattern is not None
                and is_bare
                and deduction.owns(pattern.core)
                and pattern.core.arguments is None
            ):
                fits = both(fits, self.bind(pattern.core.name, given[position], deduction))
            else:
                other = given[position].get()
                is_rest = other is not None and other.core.kind == Kind.REST
                fits = both(
                    fits,
                    self.unify(pattern, other, deduction)
                    if not is_rest
                    else False
                    if deduction.is_ordering
                    else None,
                )
            if fits is False:
                return False
        left = given[len(patterns) :]
        return fits if not left else both(fits, None) if left[0] is REST else False

    def covers(self, general: tuple[Frame, list[Lazy]], special: list[Lazy]) -> bool:
        """Whether all that fits one pattern fits another too."""
        return self.unify_lists(general[1], special, Deduction(general[0], is_ordering=True)) is True


def _may_be_anything(core: Core) -> bool:
    """A name from outside the tree may be a typedef, unless it is a class of the standard library."""
    return core.kind in (*_UNSETTLED, Kind.VARIABLE) or (
        core.kind == Kind.OUTSIDE and not core.name.startswith("std::")
    )


def _is_same_name(one: Core, other: Core) -> bool:
    if one.kind == Kind.OUTSIDE:
        return one.last_name == other.last_name
    if (
        one.decl is not None
        and other.decl is not None
        and one.decl.decl.shown_container != other.decl.decl.shown_container
    ):
        return False
    return one.name == other.name
