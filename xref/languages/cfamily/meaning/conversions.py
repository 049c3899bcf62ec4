"""How well an argument fits a parameter."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import astuple

from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.symbols import is_definition
from xref.languages.cfamily.meaning.templates import Deduction
from xref.languages.cfamily.meaning.types import LVALUE, RVALUE, Body, Core, Kind, Type, known
from xref.languages.cfamily.trees.fragments import type_tree
from xref.model.facts import Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

EXACT, PROMOTION, CONVERSION, USER, ELLIPSIS, NEVER = 0.0, 1.0, 2.0, 3.0, 4.0, 9.0
_STEP = 0.01
_PROMOTED = frozenset({"bool", "char", "signed char", "unsigned char", "short", "unsigned short"})


class Rank(NamedTuple):
    """The cost of a conversion lies somewhere from `least` to `most`. Lower is better."""

    least: float
    most: float
    binding: int | None = None
    """Tells apart references and pointers that are otherwise as good."""


UNKNOWN = Rank(EXACT, NEVER)
MISFIT = Rank(NEVER, NEVER)
PERHAPS_BY_USER = Rank(USER, NEVER)


def exactly(cost: float) -> Rank:
    return Rank(cost, cost)


def compare(one: Rank, other: Rank) -> int | None:
    """Negative if the first is better, 0 if it is no worse, positive if it is worse; None if unknown."""
    if one.most < other.least:
        return -1
    if other.most < one.least:
        return 1
    if one.least == one.most == other.least == other.most:
        return 0 if one.binding is None or other.binding is None else one.binding - other.binding
    return 0 if one.most <= other.least else None


def binding_of(parameter: Type, given: Type) -> int | None:
    """-1 where a reference cannot bind."""
    if parameter.pointers:
        return (
            -1
            if given.pointers and given.const and not parameter.const
            else int(parameter.const and not given.const)
        )
    if parameter.reference == "&&":
        return 0 if given.category == RVALUE and not given.const else -1
    if not parameter.reference:
        return None
    if parameter.const:
        return 2 if given.category == RVALUE else int(not given.const)
    return 0 if given.category == LVALUE and not given.const else -1


class Conversions(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._ranks: dict[tuple[object, ...], Rank] = {}
        self._converters: dict[Core, list[tuple[Body, Located]]] = {}

    def rank(self, parameter: Type | None, given: Type | None, by_user: bool = True) -> Rank:
        if parameter is None or given is None:
            return UNKNOWN
        key = astuple(parameter), given.key(), by_user
        if (rank := self._ranks.get(key)) is None:
            rank = self._ranks[key] = self._rank(parameter, given, by_user)
        return rank

    def _rank(self, parameter: Type, given: Type, by_user: bool) -> Rank:
        if given.core.kind in (Kind.INVALID, Kind.REST, Kind.VALUE, Kind.PACK):
            return UNKNOWN
        if given.core.kind == Kind.BRACES:
            return self._braces(parameter, given.core)
        standard_rank = self._standard(parameter, given)
        if standard_rank.least < NEVER:
            binding = binding_of(parameter, given)
            is_converted = (
                standard_rank.least > EXACT and given.core.kind != Kind.CLASS and not given.pointers
            )
            if binding == -1 and not (is_converted and parameter.reference == "&&"):
                return MISFIT if standard_rank.most < NEVER else Rank(standard_rank.least, NEVER)
            if is_converted and parameter.reference == "&" and not parameter.const and not parameter.pointers:
                return MISFIT if standard_rank.most < NEVER else standard_rank
            return standard_rank._replace(binding=binding)
        if not by_user:
            return MISFIT
        rank = min(self._constructed(parameter, given), self._converted(parameter, given))
        if (
            parameter.reference == "&"
            and not parameter.const
            and not parameter.pointers
            and rank.least < NEVER
        ):
            return self._converted(parameter, given)
        return rank._replace(binding=2 * (parameter.reference == "&") if parameter.reference else None)

    def _standard(self, parameter: Type, given: Type) -> Rank:
        ours, theirs = parameter.core, given.core
        if parameter.pointers == given.pointers:
            same = self.session.templates.same(Type(ours), Type(theirs))
            if same:
                return exactly(EXACT)
            if same is None and (ours.kind == theirs.kind == Kind.CLASS or ours.name == theirs.name):
                return Rank(EXACT, NEVER)
        if Kind.PARAMETER in (ours.kind, theirs.kind):
            is_apart = given.pointers and parameter.is_object_of(Kind.CLASS, Kind.ENUM)
            is_apart = is_apart or (
                parameter.pointers
                and given.is_object_of(Kind.CLASS, Kind.ENUM, Kind.BUILTIN)
                and theirs.name != "nullptr"
            )
            return MISFIT if is_apart else UNKNOWN
        if theirs.name == "nullptr" and theirs.kind == Kind.BUILTIN:
            return (
                exactly(CONVERSION)
                if parameter.pointers
                else exactly(EXACT)
                if ours.last_name == "nullptr_t"
                else self._if_foreign(parameter)
            )
        if theirs.kind == Kind.FUNCTION or ours.kind == Kind.FUNCTION:
            return (
                Rank(EXACT, NEVER)
                if theirs.kind == ours.kind
                else max(Rank(CONVERSION, NEVER), self._if_foreign(parameter, given))
            )
        if parameter.pointers or given.pointers:
            return self._pointer(parameter, given)
        if ours.kind == Kind.BUILTIN and theirs.kind in (Kind.BUILTIN, Kind.ENUM):
            if (
                theirs.decl is not None
                and "scoped" in theirs.decl.decl.specifiers
                or "void" in (ours.name, theirs.name)
            ):
                return MISFIT
            is_small = theirs.kind == Kind.ENUM or theirs.name in _PROMOTED
            is_promoted = (ours.name == "int" and is_small) or (ours.name, theirs.name) == ("double", "float")
            return exactly(PROMOTION if is_promoted else CONVERSION)
        return min(self._to_base(ours, theirs), self._if_foreign(parameter, given))

    def _if_foreign(self, *types: Type) -> Rank:
        """A name from outside the tree may be a typedef of anything but the tree's own types."""
        kinds = [one.core.kind for one in types]
        is_foreign = any(one.core.kind == Kind.OUTSIDE and not standard.is_class(one.core) for one in types)
        return UNKNOWN if is_foreign and Kind.CLASS not in kinds and Kind.ENUM not in kinds else MISFIT

    def _pointer(self, parameter: Type, given: Type) -> Rank:
        ours, theirs = parameter.core, given.core
        if given.pointers and parameter.is_object_of(Kind.BUILTIN) and ours.name == "bool":
            return exactly(CONVERSION + 60 * _STEP)
        if given.pointers and parameter.pointers == 1 and ours.name == "void":
            return exactly(CONVERSION + 50 * _STEP)
        if not given.pointers and theirs.value == 0:
            return exactly(CONVERSION)
        derived = self._to_base(ours, theirs) if parameter.pointers == given.pointers == 1 else MISFIT
        return min(derived, self._if_foreign(parameter, given))

    def _to_base(self, base: Core, derived: Core) -> Rank:
        if derived.kind == Kind.OUTSIDE:
            is_stream = (
                all(one.last_name.endswith("stream") for one in (base, derived)) and base.kind == Kind.OUTSIDE
            )
            is_foreign_class = base.kind == Kind.CLASS and not standard.is_class(derived)
            return (
                exactly(CONVERSION) if is_stream else Rank(CONVERSION, NEVER) if is_foreign_class else MISFIT
            )
        if derived.kind != Kind.CLASS or base.kind not in (Kind.CLASS, Kind.OUTSIDE):
            return MISFIT
        best = (
            MISFIT
            if derived.decl and is_definition(derived.decl) or derived.arguments is not None
            else Rank(CONVERSION, NEVER)
        )
        for steps, ancestor in enumerate(self.session.classes.lineage(derived)):
            same = self.session.templates.same(Type(base), ancestor and Type(ancestor.core))
            if same:
                return exactly(CONVERSION + min(steps, 40) * _STEP)
            is_foreign = ancestor is not None and ancestor.core.kind == base.kind == Kind.OUTSIDE
            if is_foreign or (same is None and (ancestor is None or ancestor.core.kind != Kind.OUTSIDE)):
                best = Rank(CONVERSION, NEVER)
        return best

    def _braces(self, parameter: Type, braces: Core) -> Rank:
        items = braces.arguments or ()
        if parameter.core.last_name == "initializer_list":
            ranks = [self.rank(parameter.core.argument(0), item.get()) for item in items[:8]]
            return max(ranks, default=exactly(EXACT))._replace(binding=None)
        if parameter.pointers or parameter.core.kind in (Kind.BUILTIN, Kind.ENUM):
            return (
                Rank(EXACT, NEVER)
                if parameter.reference
                else MISFIT
                if len(items) > 1
                else self.rank(parameter, items[0].get())
                if items
                else exactly(EXACT)
            )
        if parameter.reference == "&" and not parameter.const:  # It binds to no temporary.
            return self.rank(parameter, items[0].get(), by_user=False) if len(items) == 1 else MISFIT
        if parameter.core.kind == Kind.CLASS and not self.session.initializers.may_take(parameter, items):
            return MISFIT
        return Rank(
            USER,
            USER if parameter.core.kind == Kind.CLASS else NEVER,
            2 * (parameter.reference == "&") if parameter.reference else None,
        )

    def _constructed(self, parameter: Type, given: Type) -> Rank:
        """Through a constructor of the parameter's class."""
        if parameter.pointers:
            return MISFIT
        if parameter.core.kind == Kind.OUTSIDE:
            fits = standard.converts(parameter.core, given)
            if fits is None and parameter.core.last_name == "optional":
                inner = self.rank(parameter.core.argument(0), given)
                fits = (
                    False
                    if inner.least == NEVER and given.core.kind != Kind.OUTSIDE
                    else inner.most < NEVER or None
                )
            return exactly(USER) if fits else MISFIT if fits is False else PERHAPS_BY_USER
        if parameter.core.kind != Kind.CLASS:
            return MISFIT
        with self.session as allowed:
            choice = (
                self.session.initializers.constructor(parameter, [known(given)], implicit=True)
                if allowed
                else None
            )
        if (
            choice is None
            or not self.session.classes.bodies(parameter.core)
            or not is_definition(self.session.classes.bodies(parameter.core)[0].home)
        ):
            return PERHAPS_BY_USER
        return exactly(USER) if choice.is_viable else MISFIT if choice.is_viable is False else PERHAPS_BY_USER

    def _converted(self, parameter: Type, given: Type) -> Rank:
        """Through a conversion function of the argument's class."""
        if not given.is_object_of(Kind.CLASS):
            return (
                PERHAPS_BY_USER
                if given.is_object_of(Kind.OUTSIDE) and standard.may_convert_itself(given.core)
                else MISFIT
            )
        best = MISFIT
        for body, function in self._conversion_functions(given.core):
            if "explicit" not in function.decl.specifiers:
                rank = self._rank_of_result(parameter, function, body)
                cost = USER + rank.least * _STEP
                best = min(
                    best,
                    MISFIT
                    if rank.least == NEVER
                    else exactly(cost)
                    if rank.most < NEVER
                    else PERHAPS_BY_USER,
                    key=sum_of,
                )
        return best

    def functions_to(self, wanted: Type, given: Type, is_explicit: bool) -> list[tuple[Rank, Body, Located]]:
        """The conversion functions that may turn an object into a type, the best first."""
        functions = self._conversion_functions(given.core) if given.is_object_of(Kind.CLASS) else []
        if (
            not functions
            or self._standard(wanted, given).most < NEVER
            or self._constructed(wanted, given).most < NEVER
        ):
            return []
        found = []
        for body, function in functions:
            rank, specifiers = self._rank_of_result(wanted, function, body), function.decl.specifiers
            is_usable = "explicit" not in specifiers or (is_explicit and rank.least == EXACT)
            if (
                is_usable
                and rank.least < NEVER
                and ("const" in specifiers or not given.const)
                and function.decl.is_symbol
            ):
                found.append((rank, body, function))
        return sorted(
            found, key=lambda one: (one[0].most >= NEVER, "const" in one[2].decl.specifiers, one[0].least)
        )

    def _rank_of_result(self, wanted: Type, function: Located, body: Body) -> Rank:
        if function.decl.template_params:
            return UNKNOWN
        result = self.session.expressions.type_of(
            type_tree(function.decl.name.removeprefix("operator ")), body.frame
        )
        return self.rank(wanted, result and result.as_result(), by_user=False)

    def converts(self, source: Type | None, target: Type | None, is_explicit: bool) -> bool | None:
        """What `is_convertible` gives or, with `is_explicit`, `is_constructible` of one argument."""
        if source is None or target is None or not (source.sure and target.sure):
            return None
        with self.session as allowed:
            rank = self.rank(target, source.as_result()) if allowed else UNKNOWN
        if rank.most < NEVER:
            return True
        return False if rank.least >= NEVER and not is_explicit else None

    def _conversion_functions(self, core: Core) -> list[tuple[Body, Located]]:
        if core not in self._converters:
            self._converters[core] = self._find_conversion_functions(core)
        return self._converters[core]

    def _find_conversion_functions(self, core: Core) -> list[tuple[Body, Located]]:
        classes = self.session.classes
        cores = [
            core,
            *(base.core for base in classes.lineage(core) if base and base.core.kind == Kind.CLASS),
        ]
        return [
            (body, function)
            for one in cores
            for body in classes.bodies(one)[:1]
            for name, functions in self.catalog.inside(body.home).items()
            if name.startswith("operator ") and not name.startswith(("operator new", "operator delete"))
            for function in functions
        ]

    def deduce(self, pattern: Type, given: Type | None, deduction: Deduction) -> Rank:
        """Ranks an argument for a parameter whose type holds variables, and deduces those."""
        templates = self.session.templates
        is_bare = deduction.owns(pattern.core) and not pattern.pointers and pattern.core.arguments is None
        if given is None or given.core.kind == Kind.BRACES:
            if given is not None and pattern.core.last_name == "initializer_list" and given.core.arguments:
                first = given.core.argument(0)
                templates.unify(pattern.core.argument(0), first and first.decayed(), deduction)
                return exactly(EXACT)
            return (exactly(EXACT) if given is None else MISFIT) if is_bare else UNKNOWN
        forwards = is_bare and pattern.reference == "&&" and not pattern.const
        keeps_const = pattern.pointers > 0 or bool(pattern.reference) or given.pointers > 0
        const = given.const and keeps_const and not (pattern.const and pattern.pointers == given.pointers)
        wanted = Type(pattern.core, pattern.pointers)
        offered = Type(
            given.core,
            given.pointers,
            const and deduction.owns(pattern.core),
            "&" * (forwards and given.category == LVALUE),
            sure=given.sure,
        )
        effective = Type(given.core, given.pointers, pattern.const or offered.const, pattern.reference)
        binding = (
            0 if forwards else None if is_bare and not pattern.reference else binding_of(effective, given)
        )
        if is_bare and given.pointers:
            binding = None
        before = dict(deduction.bound)
        fits, cost = templates.unify(wanted, offered, deduction), EXACT
        if fits is False and given.core.kind == Kind.CLASS and not deduction.owns(pattern.core):
            for base in self.session.classes.lineage(given.core):
                deduction.bound = dict(before)
                fits, cost = (
                    templates.unify(wanted, base and Type(base.core, given.pointers), deduction),
                    CONVERSION,
                )
                if fits is not False:
                    break
        if fits is False or binding == -1:
            return MISFIT
        return Rank(cost, cost if fits else NEVER, binding)


def sum_of(rank: Rank) -> float:
    return rank.least + rank.most
