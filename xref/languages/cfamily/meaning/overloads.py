"""Chooses among overloads. A choice is sure only if it beats every rival on what is known."""

from __future__ import annotations

import functools
import sys
from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from xref.languages.cfamily.meaning import conversions
from xref.languages.cfamily.meaning.conversions import ELLIPSIS, EXACT, MISFIT, NEVER, UNKNOWN, Rank, exactly
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.symbols import Symbol, constraints_of, runs_on_device
from xref.languages.cfamily.meaning.templates import Deduction
from xref.languages.cfamily.meaning.types import (
    REST,
    RVALUE,
    Body,
    Core,
    Frame,
    Kind,
    Lazy,
    Type,
    keys_of,
    known,
)
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.model.facts import Decl, Located, TemplateParameter

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_FEW = 2
_DOUBT = 0.45
"""How far towards its worst an unknown conversion is counted, when candidates are put in order."""


class CallSite(NamedTuple):
    arguments: Sequence[Lazy]
    explicit: Sequence[Lazy] | None = None
    receiver: Type | None = None
    on_device: bool | None = None
    by_user: bool = True
    """Whether an argument may be converted by a constructor or a conversion function."""


class Candidate(Struct, eq=False):
    symbol: Symbol
    body: Body | None
    skips_first: bool = False
    """It is a member operator, whose left operand is the receiver."""
    ranks: list[Rank] = []
    frame: Frame | None = None
    """Where its types are read, once its template's arguments have been deduced."""
    is_open: bool = False
    """A constraint on it could not be decided."""

    @property
    def function(self) -> Located:
        """A declaration whose types can be read from the frame at hand."""
        first = self.symbol[0]
        if "friend" not in first.decl.specifiers:
            return first
        return next((one for one in self.symbol if "friend" not in one.decl.specifiers), first)

    @property
    def is_deleted(self) -> bool:
        return "deleted" in self.function.decl.specifiers

    @property
    def is_viable(self) -> bool | None:
        viable = None if self.is_open else True
        for least, most, _ in self.ranks:
            if least >= NEVER:
                return False
            viable = None if most >= NEVER else viable
        return viable

    @property
    def cost(self) -> float:
        doubt = sum(rank.least + _DOUBT * (min(rank.most, ELLIPSIS) - rank.least) for rank in self.ranks)
        bindings = sum(rank.binding or 0 for rank in self.ranks if rank.least == rank.most)
        return doubt + 1e-3 * bindings + 1e-4 * bool(self.function.decl.template_params) + 1e-5 * self.is_open


class Chosen(NamedTuple):
    ranked: list[Candidate]
    """The best first, and then all that it does not surely beat."""
    beaten: list[Candidate]
    is_viable: bool | None

    @property
    def sure(self) -> bool:
        return len(self.ranked) == 1 and self.is_viable is not False


def takes(symbol: Symbol, arguments: Sequence[Lazy]) -> bool:
    """Whether a function takes as many arguments as a call gives."""
    arity = arity_of(symbol)
    return len(arguments) - 1 < arity.stop if REST in arguments else len(arguments) in arity


def arity_of(symbol: Symbol) -> range:
    params = symbol[0].decl.params
    if params is None:
        return range(sys.maxsize)
    packs = _count_packs(params)
    required = min([len(params) - packs, *[one.decl.required for one in symbol]])
    return range(required, sys.maxsize if packs else len(params) + 1)


@functools.lru_cache(16384)
def _count_packs(params: tuple[str, ...]) -> int:
    return sum(text.endswith("...") for text in params)


class Overloads(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._chosen: dict[Hashable, tuple[list[Candidate], Chosen]] = {}
        """The candidates are kept, so that the ids of their symbols stay theirs."""
        self._arities: dict[int, tuple[range, Symbol]] = {}
        self._misfits: dict[Hashable, bool] = {}

    def choose(self, candidates: list[Candidate], call: CallSite, verify: bool = False) -> Chosen:
        """Without `verify`, a lone candidate is taken on trust, since the code is taken to compile."""
        if call.explicit is None and REST not in call.arguments:
            count = len(call.arguments)
            fitting = [one for one in candidates if count - one.skips_first in self._arity(one.symbol)]
        else:
            fitting = [one for one in candidates if self._has_room(one, call)]
        if not fitting:
            return Chosen(candidates, [], False)
        if len(fitting) == 1 and not verify:
            return Chosen(fitting, [], None)
        if call.explicit is not None:
            return self._best_of(fitting, call, verify)
        receiver = call.receiver and (call.receiver.const, call.receiver.category)
        key = (
            tuple([(id(one.symbol), one.body, one.skips_first) for one in fitting]),
            *(receiver, call.on_device, call.by_user, verify),
            *keys_of(call.arguments),
        )
        if key not in self._chosen:
            self._chosen[key] = fitting, self._best_of(fitting, call, verify)
        return self._chosen[key][1]

    def _best_of(self, fitting: list[Candidate], call: CallSite, verify: bool) -> Chosen:
        hopeful = fitting
        if len(fitting) > _FEW and call.explicit is None and REST not in call.arguments:
            keys = keys_of(call.arguments)
            hopeful = [one for one in fitting if not self._is_hopeless(one, call, keys)]
        for candidate in hopeful:
            self.try_out(candidate, call)
        viable = sorted((one for one in hopeful if one.is_viable is not False), key=lambda one: one.cost)
        if not viable and verify:
            return Chosen(fitting, [], False)
        if not viable:
            for candidate in fitting:
                self.try_out(candidate, call)
            return Chosen(sorted(fitting, key=lambda one: one.cost), [], False)
        best = viable[0]
        for rival in viable[1:]:
            best = rival if self._beats(rival, best, call) else best
        if len(viable) > 1 and best.is_deleted:
            # Code that compiles calls no deleted function, so a constraint that is not understood decides.
            return Chosen(sorted(viable, key=lambda one: one.is_deleted), [], None)
        beaten = [one for one in viable if one is not best and self._beats(best, one, call)]
        lost = set(beaten)
        ranked = [best, *(one for one in viable if one is not best and one not in lost)]
        if len(fitting) > 1 and not self.session.guess and not self._rests_on_sure_types(call):
            ahead = set(ranked)
            return Chosen(ranked + [one for one in fitting if one not in ahead], [], None)
        return Chosen(ranked, beaten, best.is_viable)

    def _is_hopeless(self, candidate: Candidate, call: CallSite, keys: list[Hashable]) -> bool:
        """Whether some argument, taken alone, defeats deduction. Most operators fail so, and fail alike."""
        function = candidate.function
        decl = function.decl
        if not decl.template_params:
            return False
        outer = self.session.frames.around(function, candidate.body)
        frame = self.session.templates.variables(decl.template_params, function.path, outer, "call")
        for position, text in enumerate((decl.params or ())[: len(keys) - candidate.skips_first]):
            at = position + candidate.skips_first
            key = frame, text, keys[at]
            if key not in self._misfits:
                rank = self._first_pass([text], 0, [call.arguments[at]], frame.parameters, Deduction(frame))
                self._misfits[key] = rank is MISFIT
            if self._misfits[key]:
                return True
        return False

    def _rests_on_sure_types(self, call: CallSite) -> bool:
        return all(given is None or given.sure for given in (lazy.get() for lazy in call.arguments))

    def _arity(self, symbol: Symbol) -> range:
        kept = self._arities.get(id(symbol))
        if kept is None:
            kept = self._arities[id(symbol)] = arity_of(symbol), symbol
        return kept[0]

    def _has_room(self, candidate: Candidate, call: CallSite) -> bool:
        explicit = call.explicit
        if explicit is not None and candidate.function.decl.params is not None:
            parameters = candidate.function.decl.template_params
            has_pack = any(one.is_pack for one in parameters)
            if not parameters or (len(explicit) > len(parameters) and not has_pack and REST not in explicit):
                return False
        return takes(candidate.symbol, call.arguments[candidate.skips_first :])

    def try_out(self, candidate: Candidate, call: CallSite) -> Frame:
        """Ranks each argument, and deduces a template's arguments on the way."""
        if candidate.frame is not None:
            return candidate.frame
        self.session.steps += 1
        function, templates = candidate.function, self.session.templates
        decl = function.decl
        frame = candidate.frame = self.session.frames.around(function, candidate.body)
        arguments = call.arguments[candidate.skips_first :]
        receiver = call.arguments[0].get() if candidate.skips_first else call.receiver
        ranks = candidate.ranks = [_receiver_rank(decl, receiver)] if candidate.skips_first else []
        if not decl.template_params and REST not in arguments and not _count_packs(decl.params or ()):
            self._rank_plain(decl.params or (), arguments, frame, call.by_user, ranks)
            if not candidate.skips_first and candidate.body is not None and receiver is not None:
                ranks.append(_receiver_rank(decl, receiver))
            return frame
        explicit = call.explicit or ()
        open_parameters = [
            one for n, one in enumerate(decl.template_params) if n >= len(explicit) or one.is_pack
        ]
        deduction = Deduction(None)
        if decl.template_params:
            given = templates.bound_frame(function, frame, explicit, candidate.symbol).parameters
            outer = frame.nested(function.path, given) if explicit else frame
            deduction = Deduction(templates.variables(open_parameters, function.path, outer, "call"))
            frame = candidate.frame = frame.nested(function.path, {})
            for one in decl.template_params:
                is_open = one in open_parameters and not (
                    one.is_pack and len(explicit) >= len(decl.template_params)
                )
                unbound = given[one.name]
                frame.parameters[one.name] = (
                    Lazy(self._deduced, one, (deduction, frame, unbound)) if is_open else unbound
                )
        names = {one.name for one in open_parameters}
        waiting = []
        for position, lazy_argument in enumerate(arguments):
            rank = self._first_pass(decl.params or (), position, arguments, names, deduction)
            waiting += [(len(ranks), position, lazy_argument)] if rank is None else []
            ranks.append(rank or UNKNOWN)
        for slot, position, lazy_argument in waiting if MISFIT not in ranks else ():
            wanted = self.parameter_type(candidate, position)
            is_invalid = (
                wanted is not None and wanted.core.kind == Kind.INVALID and bool(decl.template_params)
            )
            ranks[slot] = (
                MISFIT
                if is_invalid
                else self.session.conversions.rank(wanted, lazy_argument.get(), call.by_user)
            )
            if ranks[slot] is MISFIT:
                break
        ranks += (
            []
            if candidate.skips_first or candidate.body is None or call.receiver is None
            else [_receiver_rank(decl, receiver)]
        )
        if (
            names
            and MISFIT not in ranks
            and not self._is_complete(candidate, open_parameters, arguments, explicit)
        ):
            ranks.append(MISFIT)
        if decl.template_params and MISFIT not in ranks:
            self._check_constraints(candidate, explicit, arguments, frame)
        return frame

    def _rank_plain(
        self, params: Sequence[str], arguments: Sequence[Lazy], frame: Frame, by_user: bool, ranks: list[Rank]
    ) -> None:
        """The short way, for a function with nothing to deduce."""
        type_of, rank = self.session.expressions.type_of, self.session.conversions.rank
        for text, argument in zip(params, arguments, strict=False):
            is_lost = MISFIT in ranks
            ranks.append(
                UNKNOWN if is_lost else rank(type_of(type_tree(text), frame), argument.get(), by_user)
            )

    def _deduced(self, parameter: TemplateParameter, state: tuple[Deduction, Frame, Lazy]) -> Type | None:
        deduction, frame, unbound = state
        if parameter.name in deduction.bound:
            return deduction.bound[parameter.name].get()
        return (
            self.session.templates.argument(type_tree(parameter.default), frame)
            if parameter.default
            else unbound.get()
        )

    def _first_pass(
        self,
        params: Sequence[str],
        position: int,
        arguments: Sequence[Lazy],
        names: Collection[str],
        deduction: Deduction,
    ) -> Rank | None:
        """None where the parameter's type is to be read once deduction is over."""
        text = params[min(position, len(params) - 1)] if params else "..."
        if REST in arguments[: position + 1]:
            return UNKNOWN
        if text == "...":
            return exactly(ELLIPSIS)
        tree = type_tree(text)
        if isinstance(tree, nodes.PackExpansion):
            if (pack := nodes.plain_name(nodes.bare(tree.pattern))) not in names:
                return UNKNOWN
            each = [Lazy(_decayed, one) if one is not REST else one for one in arguments[position:]]
            deduction.bound.setdefault(pack or "", known(Type(Core(Kind.PACK, arguments=each))))
            return exactly(EXACT)
        if deduction.frame is None or not names or not nodes.mentions(tree, names):
            return None
        pattern = self.session.expressions.type_of(tree, deduction.frame)
        if pattern is None or not (deduction.owns(pattern.core) or pattern.core.arguments):
            return None
        return self.session.conversions.deduce(pattern, arguments[position].get(), deduction)

    def parameter_type(self, candidate: Candidate, position: int) -> Type | None:
        params = candidate.function.decl.params or ()
        if candidate.frame is None or position >= len(params) or params[position].endswith("..."):
            return None
        return self.session.expressions.type_of(type_tree(params[position]), candidate.frame)

    def _is_complete(
        self,
        candidate: Candidate,
        parameters: list[TemplateParameter],
        arguments: Sequence[Lazy],
        explicit: Sequence[Lazy],
    ) -> bool:
        """False where some template parameter is neither given, nor has a default, nor could be deduced."""
        trees = [type_tree(text) for text in candidate.function.decl.params or () if text != "..."]
        defaults = {
            n for one in candidate.symbol for n, each in enumerate(one.decl.template_params) if each.default
        }
        all_parameters = candidate.function.decl.template_params
        needed = (
            one
            for one in parameters
            if one.name and not one.is_pack and all_parameters.index(one) not in defaults
        )
        return REST in explicit or all(
            any(nodes.mentions(tree, [one.name]) for tree in trees) for one in needed
        )

    def _check_constraints(
        self, candidate: Candidate, explicit: Sequence[Lazy], arguments: Sequence[Lazy], frame: Frame
    ) -> None:
        decl = candidate.function.decl
        for parameter, lazy in zip(decl.template_params, explicit, strict=False):
            given = lazy.get()
            if (
                given is not None
                and given.core.kind in (Kind.VALUE, Kind.CLASS, Kind.BUILTIN)
                and not parameter.is_pack
            ) and (given.core.kind == Kind.VALUE) == (parameter.type in ("typename", "template")):
                candidate.ranks.append(MISFIT)
        for text in constraints_of(decl):
            if text.startswith("decltype") and not all(lazy.get() for lazy in arguments):
                candidate.is_open = True  # It may call the function again, and no type would end that.
                continue
            result = self.session.expressions.type_of(
                self.session.preprocessor.constraint(text, frame), frame
            )
            if result is not None and result.core.kind == Kind.INVALID and result.sure:
                candidate.ranks.append(MISFIT)
            candidate.is_open |= result is None or not result.sure or result.core.kind == Kind.OUTSIDE

    def _beats(self, one: Candidate, other: Candidate, call: CallSite) -> bool:
        if one.is_open:
            return False
        is_better = False
        for position, (ours, theirs) in enumerate(zip(one.ranks, other.ranks, strict=False)):
            order = conversions.compare(ours, theirs)
            if order is None and self._takes_alike(one, other, position):
                order = 0 if ours.binding is None or theirs.binding is None else ours.binding - theirs.binding
            if order is None or order > 0:
                return False
            is_better = is_better or order < 0
        if is_better:
            return True
        ours_decl, theirs_decl = one.function.decl, other.function.decl
        if (
            call.on_device is not None
            and runs_on_device(theirs_decl.specifiers) is (not call.on_device)
            and runs_on_device(ours_decl.specifiers) is not runs_on_device(theirs_decl.specifiers)
        ):
            return True
        if not theirs_decl.template_params:
            return False
        return not ours_decl.template_params or self._is_more_special(one, other, len(call.arguments))

    def _takes_alike(self, one: Candidate, other: Candidate, position: int) -> bool:
        """An argument of unknown type fits two parameters of one type equally well."""
        if position < one.skips_first or position < other.skips_first:
            return False
        ours, theirs = (self.parameter_type(each, position - each.skips_first) for each in (one, other))
        texts = [
            (each.function.decl.params or ())[position - each.skips_first :][:1] for each in (one, other)
        ]
        return (texts[0] == texts[1] and one.body is other.body) or bool(
            self.session.templates.same(ours, theirs)
        )

    def _is_more_special(self, one: Candidate, other: Candidate, count: int) -> bool:
        ours, theirs = self._patterns(one, count), self._patterns(other, count)
        covers = self.session.templates.covers
        has_pack = [
            any(text.endswith("...") for text in each.function.decl.params or ()) for each in (one, other)
        ]
        shared = min(len(ours[1]), len(theirs[1]))
        ours, theirs = (ours[0], ours[1][:shared]), (theirs[0], theirs[1][:shared])
        if one.skips_first != other.skips_first or not covers(theirs, ours[1]):
            return False
        return not covers(ours, theirs[1]) or has_pack == [False, True]

    def _patterns(self, candidate: Candidate, count: int) -> tuple[Frame, list[Lazy]]:
        function = candidate.function
        outer = self.session.frames.around(function, candidate.body)
        frame = self.session.templates.variables(
            function.decl.template_params, function.path, outer, id(function)
        )
        texts = [text for text in (function.decl.params or ())[:count] if not text.endswith("...")]
        types = (self.session.expressions.type_of(type_tree(text), frame) for text in texts)
        return frame, [known(one and one.decayed()) for one in types]


def _decayed(argument: Lazy, _: None) -> Type | None:
    given = argument.get()
    return given and given.decayed()


def _receiver_rank(method: Decl, receiver: Type | None) -> Rank:
    specifiers = method.specifiers
    if receiver is None or "static" in specifiers:
        return exactly(EXACT)
    is_const, is_rvalue = "const" in specifiers, receiver.category == RVALUE
    if (receiver.const and not is_const) or ("&&" in specifiers and not is_rvalue):
        return MISFIT
    if "&" in specifiers and is_rvalue and not is_const:
        return MISFIT
    return Rank(EXACT, EXACT, (is_const and not receiver.const) + ("&" in specifiers and is_rvalue))
