"""Which function a call runs, and what it gives."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from xref.languages.binding import Site, is_header, site_of
from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.items import deduced
from xref.languages.cfamily.meaning.overloads import CallSite, Candidate, Chosen
from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.symbols import (
    Symbol,
    is_constructor,
    is_definition,
    is_special,
    runs_on_device,
    symbols_among,
)
from xref.languages.cfamily.meaning.types import NAMED, REST, Core, Found, Frame, Kind, Lazy, Type, Wanted
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Call, Name, Node, Word
from xref.languages.cfamily.trees.units import units_of
from xref.model.facts import FUNCTION_KINDS, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_MOST_ASSOCIATED = 24
DEEPEST_DEDUCED_RESULT = 2
"""Functions that return `auto`, whose bodies are read one for another."""


class Resolution(NamedTuple):
    chosen: Chosen
    site: CallSite
    sure: bool
    """The candidates were all that there are."""
    rivals: Sequence[Located] = ()

    @property
    def is_sure(self) -> bool:
        """Code that compiles calls no deleted function, so if that is chosen, a better one was missed."""
        chosen = self.chosen
        return self.sure and chosen.sure and not self.rivals and not chosen.ranked[0].is_deleted


def call_of(word: Word) -> Call | None:
    """The call whose function a word names."""
    holder = word.parent and word.parent.parent
    holder = holder.parent if isinstance(holder, nodes.Member) else holder
    return holder if isinstance(holder, Call) and nodes.last_word(holder.callee) is word else None


class Calls(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._friends: dict[int, Symbol] = {}
        self._elsewhere: dict[tuple[str, frozenset[str]], bool] = {}
        self._deduced: dict[tuple[Site, Frame, int], Type | None] = {}
        self._symbols: dict[tuple[int, ...], tuple[Sequence[Located], list[Symbol]]] = {}

    def candidates_in(self, found: Found, skips_first: bool = False) -> list[Candidate]:
        """Explicit specialisations take no part in the choice: they follow their template."""
        parts = (found, *found.more)
        return [
            Candidate(symbol, part.body, skips_first)
            for part in parts
            for symbol in self._functions(part.decls)
        ]

    def _functions(self, decls: Sequence[Located]) -> list[Symbol]:
        key = tuple(map(id, decls))
        if key not in self._symbols:
            symbols = symbols_among(one for one in decls if one.decl.kind in FUNCTION_KINDS)
            # The declarations are kept, so that their ids stay theirs.
            self._symbols[key] = decls, [symbol for symbol in symbols if not is_special(symbol[0].decl)]
        return self._symbols[key][1]

    def _alone(self, function: Located) -> Symbol:
        """Always the same list, by which a choice is remembered."""
        return self._friends.setdefault(id(function), [function])

    def is_macro(self, call: Call, frame: Frame) -> bool:
        word = nodes.last_word(call.callee)
        found = self.session.names.found(word, frame) if word else None
        return bool(
            found
            and found.decls
            and found.decls[0].decl.kind == "macro"
            and found.decls[0].decl.params is not None
        )

    def arguments(self, given: Sequence[Node], frame: Frame) -> list[Lazy]:
        type_of = self.session.expressions.value_of
        return [REST if isinstance(one, nodes.PackExpansion) else Lazy(type_of, one, frame) for one in given]

    def site(self, call: Call, word: Word | None, frame: Frame) -> CallSite:
        explicit = (
            self.session.templates.arguments(word.arguments, frame)
            if word and word.arguments is not None
            else None
        )
        if isinstance(call.callee, nodes.Member):
            receiver = self.session.operators.receiver(call.callee, frame)
        else:
            receiver = self.session.expressions.own_object(frame)
        on_device = _side_of(frame.function.specifiers) if frame.function else None
        return CallSite(self.arguments(call.arguments, frame), explicit, receiver, on_device)

    @once
    def resolution(self, call: Call, frame: Frame) -> Resolution | None:
        """None unless the call names functions of the tree."""
        word = nodes.last_word(call.callee)
        if word is None:
            return None
        found = self.session.names.found(word, frame)
        if (
            found is not None
            and found.decls
            and found.decls[0].decl.kind not in FUNCTION_KINDS
            and not any(one.decl.kind in FUNCTION_KINDS for one in found.decls)
        ):
            return None
        name = call.callee
        is_free = isinstance(name, Name) and len(name.words) == 1 and not name.rooted and not frame.is_c
        is_free = is_free and (found is None or not (found.body or found.local or found.parameter))
        if not is_free and (found is None or not found.decls):
            return None
        site = self.site(call, word, frame)
        if found is not None and found.body is not None:
            candidates = self.candidates_in(found)
        else:
            candidates = self.free_candidates(
                word.text, found, site.arguments if is_free else (), frame, call.offset
            )
        if not candidates:
            return None
        # Where the lookup led outside the tree, that function competes with those that arguments bring.
        is_foreign = (
            found is not None
            and found.is_outside
            or word.text in standard.FUNCTION_NAMES
            and not (found and found.body)
        )
        chosen = self.session.overloads.choose(
            candidates, site, verify=is_foreign and is_free or found is None
        )
        if (found is None or found.is_outside) and chosen.is_viable is False:
            return None
        sure = (found is None or found.sure) and not (
            is_free and is_foreign and chosen.is_viable is None and self._is_unsettled(chosen, frame, found)
        )
        if (
            is_free
            and is_foreign
            and chosen.ranked[0].function.decl.template_params
            and word.text not in ("move", "forward")
        ):
            # For numbers the compiler has plain functions of that name, which would beat a template.
            sure = sure and (
                any(given and given.core.decl for given in (lazy.get() for lazy in site.arguments))
                or chosen.ranked[0].function.decl.container == frame.namespace
            )
        return Resolution(
            self._seen_first(chosen, frame), site, sure, found.rivals if found and found.decls else ()
        )

    def _is_unsettled(self, chosen: Chosen, frame: Frame, found: Found | None) -> bool:
        return (
            found is None or found.is_outside or not self.catalog.reached(frame.path, chosen.ranked[0].symbol)
        )

    def free_candidates(
        self, text: str, found: Found | None, arguments: Sequence[Lazy], frame: Frame, offset: int | None
    ) -> list[Candidate]:
        """The functions that a lookup found, and those that belong with the types of the arguments.
        With `offset`, not those that the file declares only further down."""
        decls = [one for one in found.decls if one.decl.kind in FUNCTION_KINDS] if found else []
        friends: list[Candidate] = []
        if arguments and self._is_declared_elsewhere(text, decls):
            cores = list(self._associated(arguments))
            namespaces = {namespace for core in cores if (namespace := self._namespace_of(core)) is not None}
            near = self.catalog.declared(text, namespaces) if namespaces else []
            near = [one for one in near if one.decl.kind in FUNCTION_KINDS and one.decl.is_symbol]
            sites, sees = set(map(site_of, decls)), self.session.lookup.sees
            decls += [one for one in near if site_of(one) not in sites and sees(one, frame)]
            for body in (body for core in cores for body in self.session.classes.bodies(core)[:1]):
                inside = self.catalog.inside(body.home).get(text, ())
                friends += [Candidate(self._alone(one), body) for one in inside if _is_hidden_friend(one)]
            if all(lazy.get() for lazy in arguments):
                decls = [one for one in decls if not _is_hidden_friend(one)]
        own = {site_of(one.symbol[0]): one for one in friends}
        candidates = self.candidates_in(
            Found([one for one in decls if site_of(one) not in own] if own else decls)
        )
        if len(candidates) > 1:
            candidates = [one for one in candidates if _is_declared_before(one, frame, offset)] or candidates
        return candidates + list(own.values())

    def _is_declared_elsewhere(self, text: str, found: list[Located]) -> bool:
        """Spares working out the arguments' types where they could bring no further function."""
        if text.startswith("operator") or not found:
            return True
        containers = frozenset([one.decl.container for one in found])
        key = text, containers
        if key not in self._elsewhere:
            self._elsewhere[key] = not self.catalog.is_rare(text) or any(
                one.decl.container not in containers or "friend" in one.decl.specifiers
                for one in self.catalog.declared(text)
                if one.decl.kind == "function"
            )
        return self._elsewhere[key]

    def _associated(self, arguments: Sequence[Lazy]) -> Iterator[Core]:
        cores = [given.core for lazy in arguments if (given := lazy.get())]
        direct = len(cores)
        for position, core in enumerate(cores):
            if position >= _MOST_ASSOCIATED:
                return
            yield core
            if position < direct:
                cores += (
                    [base.core for base in self.session.classes.lineage(core) if base]
                    if core.kind == Kind.CLASS
                    else []
                )
                cores += [core.outer.core] if core.outer else []
                cores += [given.core for lazy in (core.arguments or ())[:4] if (given := lazy.get())]

    def _namespace_of(self, core: Core) -> str | None:
        while core.outer is not None:
            core = core.outer.core
        return core.decl.decl.container if core.decl else "std" if core.name.startswith("std::") else None

    def _seen_first(self, chosen: Chosen, frame: Frame) -> Chosen:
        """Of overloads that fit equally well, only those that the file is known to see can be meant."""
        ranked = chosen.ranked
        if len(ranked) < 2 or ranked[0].body is not None or len({one.function.path for one in ranked}) < 2:
            return chosen
        seen = [one for one in ranked if self.catalog.reached(frame.path, one.symbol)]
        return (
            chosen._replace(ranked=seen, beaten=[*(one for one in ranked if one not in seen), *chosen.beaten])
            if seen
            else chosen
        )

    # Results

    def result(self, call: Call, frame: Frame) -> Type | None:
        word = nodes.last_word(call.callee)
        found = self.session.names.found(word, frame) if word else None
        if word is not None and found is not None and found.decls and found.decls[0].decl.kind == "macro":
            if found.decls[0].decl.params is not None:
                return self.session.names.type_found(found, word, frame)
        elif resolution := self.resolution(call, frame):
            return self.returned(resolution, frame)
        elif word is not None and (found is None or found.is_outside):
            site = self.site(call, word, frame)
            if found is not None and found.owner is not None:
                const = (
                    site.receiver is not None
                    and site.receiver.const
                    and isinstance(call.callee, nodes.Member)
                )
                return standard.method_result(found.owner.with_const(const), word.text)
            is_standard = (
                found.outside_name.startswith("std::") if found else word.text in standard.FUNCTION_NAMES
            )
            if is_standard and not isinstance(call.callee, nodes.Member):
                if result := standard.function_result(word.text, site.explicit or (), site.arguments):
                    return result
                if word.text not in standard.TYPE_NAMES:
                    return None
        callee = self.session.expressions.type_of(call.callee, frame)
        if callee is None:
            return None
        if callee.category == NAMED:
            if callee.core.kind == Kind.OUTSIDE and not standard.is_class(callee.core) and found is None:
                return None  # It may as well be a function.
            made = self.session.initializers.with_deduced_arguments(callee, call.arguments, frame)
            return made.as_result()
        if callee.core.kind == Kind.FUNCTION or callee.core.last_name == "function":
            function = callee if callee.core.kind == Kind.FUNCTION else callee.core.argument(0)
            result = function and function.core.argument(0)
            return result and result.as_result().provided(callee.sure)
        resolution = self.of_object(call, frame)
        return self.returned(resolution, frame) if resolution else None

    @once
    def of_object(self, call: Call, frame: Frame) -> Resolution | None:
        """The `operator()` that a call of an object runs."""
        if self.is_macro(call, frame) or self.resolution(call, frame):
            return None
        callee = self.session.expressions.type_of(call.callee, frame)
        if callee is None or callee.category == NAMED:
            return None
        return self.method(callee, "operator()", self.arguments(call.arguments, frame))

    def method(self, receiver: Type, name: str, arguments: Sequence[Lazy] = ()) -> Resolution | None:
        found = (
            self.session.classes.member_of(receiver, name, Wanted.MEMBER)
            if receiver.is_object_of(Kind.CLASS)
            else None
        )
        if found is None or not (candidates := self.candidates_in(found)):
            return None
        site = CallSite(arguments, None, receiver)
        return Resolution(self.session.overloads.choose(candidates, site), site, found.sure, found.rivals)

    def returned(self, resolution: Resolution, caller: Frame) -> Type | None:
        ranked = resolution.chosen.ranked
        if len(ranked) > 1 and ranked[0].function.decl.type.endswith(("auto", ")")):
            return None  # Reading several bodies would seldom tell anything.
        result = self._returned_by(ranked[0], resolution.site, caller)
        if result is None or result.core.kind == Kind.INVALID:
            return None
        # Which overload it is does not matter if they all give the same.
        if len(ranked) == 1:
            return result.as_result().provided(resolution.sure and not resolution.rivals)
        others = (self._returned_by(one, resolution.site, caller) for one in ranked[1:])
        agree = len(ranked) < 12 and all(
            self.session.templates.same(result.decayed(), one and one.decayed()) for one in others
        )
        return result.as_result().provided(agree and resolution.sure and not resolution.rivals)

    def _returned_by(self, candidate: Candidate, site: CallSite, caller: Frame) -> Type | None:
        function = candidate.function
        decl = function.decl
        outer = self.session.frames.around(function, candidate.body)
        written = type_tree(
            decl.type or (decl.name.removeprefix("operator ") if not is_constructor(decl) else "void")
        )
        needs_code = isinstance(nodes.bare(written), nodes.Auto) or (
            decl.type.startswith("decltype") and bool(decl.params)
        )
        is_dependent = decl.template_params and (
            needs_code or nodes.mentions(written, [one.name for one in decl.template_params])
        )
        frame = self.session.overloads.try_out(candidate, site) if is_dependent else outer
        if not needs_code:
            result = self.session.expressions.type_of(written, frame)
            return result if result is None or result.category == NAMED else None
        definition = next(filter(is_definition, candidate.symbol), function)
        if caller.bodies_entered >= DEEPEST_DEDUCED_RESULT:
            return None
        key = site_of(definition), frame, caller.bodies_entered
        if key not in self._deduced:
            source = self.catalog.source_of(definition)
            unit = units_of(source).at(definition.decl.offset - source.base)
            code = self.session.frames.of_code(source, unit, outer, frame.parameters if is_dependent else {})
            code.bodies_entered = caller.bodies_entered + 1
            own = next((scope.function for scope in unit.tree.scopes if scope.function), None)
            self._deduced[key] = self.deduced_result(own, code) if own else None
        return self._deduced[key]

    def deduced_result(self, function: nodes.Function, frame: Frame) -> Type | None:
        written = function.result
        if written is not None and not isinstance(nodes.bare(written), nodes.Auto):
            return self.session.expressions.type_of(written, frame)
        values = [self.session.expressions.value_of(one, frame) for one in function.returned[:3]]
        value = deduced(written or nodes.Auto(), next(filter(None, values), None))
        # Under `if constexpr`, each `return` may give another type.
        agree = all(
            self.session.templates.same(value and value.decayed(), one and one.decayed())
            for one in values[1:]
        )
        return value and value.provided(agree or function.is_lambda)


@functools.lru_cache(1024)
def _side_of(specifiers: tuple[str, ...]) -> bool | None:
    """Whether a function runs on the device. Without any mark or macro it runs on the host."""
    is_plain = not any(word[:1] == "_" or word.isupper() for word in specifiers)
    return False if is_plain else runs_on_device(specifiers)


def _is_hidden_friend(located: Located) -> bool:
    return "friend" in located.decl.specifiers and is_definition(located)


def _is_declared_before(candidate: Candidate, frame: Frame, offset: int | None) -> bool:
    """False for an overload that is declared only further down, or only in other source files."""
    in_template = frame.source is None or any(one.parameters or one.body for one in frame.outwards())
    return any(
        (in_template or offset is None or one.decl.offset < offset)
        if one.path == frame.path
        else is_header(one.path)
        for one in candidate.symbol
    )
