"""Chooses among overloads, by the number of arguments and then by those of their types that are evident."""

from collections.abc import Sequence
from typing import NamedTuple

from xref.facts import FUNCTION_KINDS
from xref.navigate.cfamily.linkage import Symbol, is_constructor
from xref.navigate.cfamily.scopes import Scopes
from xref.navigate.cfamily.types import Context, Deferred, Type, bind_parameters, context_of, read_type
from xref.store.records import Located

BRACED_LIST, LAMBDA, NULL_POINTER = Type("{}"), Type("[]"), Type("nullptr")

# How well an argument fits a parameter. An argument of unknown type fits everything equally.
_EXACT, _DEDUCED, _DERIVED, _PROMOTED, _CONVERTED = 10.0, 9.0, 8.0, 7.0, 6.0
_CONSTRUCTED, _UNKNOWN, _DOUBTFUL, _MISFIT = 4.0, 3.0, 0.0, -20.0
_TIE_BREAK = 0.2


class CallSite(NamedTuple):
    arguments: Sequence[Deferred] | None
    """None if the name is not called, or its arguments cannot be counted."""
    explicit: tuple[Deferred, ...] | None
    """The template arguments."""
    receiver: Type | None = None


def is_viable(symbol: Symbol, call: CallSite) -> bool:
    """Whether a function takes as many arguments as the call gives."""
    decl = symbol[0].decl
    if decl.kind not in FUNCTION_KINDS or decl.params is None or call.arguments is None:
        return True
    given = len(call.arguments)
    packs = sum("..." in parameter for parameter in decl.params)
    required = min(min(one.decl.required for one in symbol), len(decl.params) - packs)
    return required <= given and (given <= len(decl.params) or packs > 0)


class Overloads:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    def ranked(self, symbols: list[Symbol], call: CallSite, owner: Type | None) -> list[tuple[float, Symbol]]:
        scored = [(self.score(symbol, call, owner), symbol) for symbol in symbols]
        return sorted(scored, key=lambda entry: -entry[0])

    def fits_exactly(self, function: Located, call: CallSite, owner: Type | None) -> bool:
        context = context_of(function, owner)
        pairs = list(zip(call.arguments or (), function.decl.params or (), strict=False))
        return bool(pairs) and all(self._fit(given.get(), text, context) > _DEDUCED for given, text in pairs)

    def score(self, symbol: Symbol, call: CallSite, owner: Type | None) -> float:
        function = symbol[-1]
        decl = function.decl
        if decl.kind not in FUNCTION_KINDS:
            return 0.0
        score = _fit_of_template(function, call) + _fit_of_receiver(function, call.receiver)
        context = context_of(function, owner, bind_parameters(function, call.explicit or ()))
        parameters = decl.params or ()
        for position, argument in enumerate(call.arguments or ()):
            parameter = parameters[min(position, len(parameters) - 1)] if parameters else "..."
            score += self._fit(argument.get(), parameter, context)
        return score - _TIE_BREAK * (bool(decl.template_params) + 2 * ("deleted" in decl.specifiers))

    def _fit(self, given: Type | None, parameter: str, context: Context) -> float:
        written = read_type(parameter)
        if given is None:
            return _UNKNOWN - _TIE_BREAK * (written.reference == "&&" or written.pack)
        if not written.parts:
            return _DOUBTFUL
        wanted = self._scopes.resolve(parameter, context)
        if wanted is None:
            if len(written.parts) > 1 or written.name not in context.bindings:
                return _UNKNOWN
            if given is BRACED_LIST or given.pointers < written.pointers:
                return _MISFIT
            return _DEDUCED + _TIE_BREAK * (written.pointers - written.pack)
        fit = self._conversion(given, wanted)
        if fit < _DERIVED:
            return fit
        if written.reference == "&&":
            return fit + _TIE_BREAK if given.temporary else _DOUBTFUL
        if written.reference == "&" and not written.const and given.temporary:
            return _DOUBTFUL
        if (written.reference or wanted.pointers) and given.const != wanted.const:
            return _DOUBTFUL if given.const else fit - _TIE_BREAK
        return fit

    def _conversion(self, given: Type, wanted: Type, may_construct: bool = True) -> float:
        if given is BRACED_LIST:
            if wanted.last_name == "initializer_list":
                return _EXACT
            return (
                _DOUBTFUL if wanted.pointers or wanted.number_kind else _CONSTRUCTED + bool(wanted.arguments)
            )
        if given is LAMBDA:
            return _CONVERTED if wanted.callable or "function" in wanted.name.lower() else _MISFIT
        if given is NULL_POINTER:
            return _PROMOTED if wanted.pointers else _MISFIT if wanted.number_kind else _UNKNOWN
        if given.pointers == wanted.pointers:
            if _same_name(given, wanted):
                return _EXACT + self._fit_of_arguments(given, wanted)
            if given.decl and any(base.name == wanted.name for base in self._scopes.lineage(given)):
                return _DERIVED
        if wanted.pointers:
            return _CONVERTED if given.pointers and wanted.name == "void" else _MISFIT
        if wanted.number_kind:
            return self._as_number(given, wanted)
        if wanted.is_enum or not may_construct:
            return _MISFIT
        return self._as_object(given, wanted)

    def _as_number(self, given: Type, wanted: Type) -> float:
        if given.pointers:
            return _CONSTRUCTED + 1 if wanted.number_kind == "bool" else _MISFIT
        if given.number_kind:
            return _PROMOTED if given.number_kind == wanted.number_kind else _CONVERTED
        if given.decl is None:
            return _MISFIT if given.name.startswith("std::") and "atomic" not in given.name else _UNKNOWN
        return _CONVERTED if given.is_enum and "scoped" not in given.decl.decl.specifiers else _MISFIT / 2

    def _as_object(self, given: Type, wanted: Type) -> float:
        """Whether a converting constructor may take the argument."""
        if wanted.decl is None:
            if wanted.last_name in ("string", "string_view"):
                return _CONSTRUCTED if given.name in ("char", "std::string") else _MISFIT / 2
            if wanted.last_name == "optional" and (held := wanted.argument(0)):
                return min(self._conversion(given, held), _CONSTRUCTED)
            is_known = wanted.name.startswith("std::") and bool(given.number_kind or given.decl)
            return _MISFIT / 2 if is_known else _DOUBTFUL
        best = _MISFIT / 2
        for constructor in self._scopes.declared(wanted.last_name, [wanted.name]):
            decl = constructor.decl
            if (
                is_constructor(decl)
                and decl.params
                and decl.required <= 1
                and "explicit" not in decl.specifiers
            ):
                taken = self._scopes.resolve(decl.params[0], context_of(constructor, wanted))
                if taken is None:
                    best = max(best, _DOUBTFUL + 1)
                elif self._conversion(given, taken, may_construct=False) >= _CONVERTED:
                    return _CONSTRUCTED
        # A wrapper's constructor that takes anything is meant for what it wraps.
        held = wanted.argument(0) if best > _DOUBTFUL else None
        return (
            _CONSTRUCTED
            if held and self._conversion(given, held, may_construct=False) >= _CONVERTED
            else best
        )

    def _fit_of_arguments(self, given: Type, wanted: Type) -> float:
        ours, theirs = given.argument(0), wanted.argument(0)
        if ours is None or theirs is None:
            return 0.0
        with self._scopes.effort as allowed:
            fit = self._conversion(ours, theirs, may_construct=False) if allowed else _EXACT
        return _TIE_BREAK if fit >= _EXACT else -2.0 if fit >= _CONVERTED else -_EXACT


def _same_name(one: Type, other: Type) -> bool:
    if one.decl is None or other.decl is None:
        spellings = {"long": "int64_t", "unsigned long": "size_t", "uint64_t": "size_t", "int32_t": "int"}
        return spellings.get(one.last_name, one.last_name) == spellings.get(other.last_name, other.last_name)
    return one.name == other.name


def _fit_of_template(function: Located, call: CallSite) -> float:
    decl = function.decl
    if "specialization" in decl.specifiers:
        return -1.0
    if call.explicit is not None and not decl.template_params:
        return _MISFIT
    given = len(call.explicit or ())
    if given > len(decl.template_params):
        return -2.0  # Only a pack could take them.
    # A template parameter that is neither given nor deducible needs a default, which is rare.
    pending = decl.template_params[given : given + 1]
    return -2.0 * any(name and all(name not in text for text in decl.params or ()) for name in pending)


def _fit_of_receiver(function: Located, receiver: Type | None) -> float:
    specifiers = function.decl.specifiers
    is_const, is_temporary = bool(receiver and receiver.const), bool(receiver and receiver.temporary)
    if "&&" in specifiers:
        return 2 * _TIE_BREAK if is_temporary and not is_const else _MISFIT
    if "const" in specifiers:
        return 0.0 if is_const else -_TIE_BREAK / 2
    if "static" in specifiers:
        return 0.0
    return _MISFIT if is_const or (is_temporary and "&" in specifiers) else 0.0
