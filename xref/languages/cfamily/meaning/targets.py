"""From what a lookup or a choice came to, to the declarations that a jump offers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from xref.languages.binding import OUTSIDE, Binding, distinct, is_header, is_visible, qualified_name, site_of
from xref.languages.cfamily.meaning.calls import Resolution
from xref.languages.cfamily.meaning.overloads import CallSite, Candidate, Chosen, takes
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.symbols import (
    Symbol,
    is_constructor,
    is_definition,
    is_special,
    is_tag,
    symbols_among,
)
from xref.languages.cfamily.meaning.templates import Deduction
from xref.languages.cfamily.meaning.types import REST, Body, Found, Frame, Kind, Lazy, known
from xref.languages.cfamily.trees.fragments import arguments_tree, type_tree
from xref.languages.cfamily.trees.nodes import Builtin, Local, Word, bare, last_word
from xref.languages.conditions import condition_at
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, Decl, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_MOST_LINKED = 64


def definitions_first(found: Sequence[Located]) -> list[Located]:
    return sorted(distinct(found), key=lambda one: not is_definition(one))


def _head(symbol: Symbol) -> Located:
    return next(filter(is_definition, symbol), symbol[0])


def _is_number(decl: Decl) -> bool:
    """Such a field or variable cannot be called."""
    is_object = decl.kind in ("field", "variable") and decl.params is None
    return is_object and bool(decl.type) and isinstance(bare(type_tree(decl.type)), Builtin)


class Targets(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # Whatever is known by its id is kept too, so that the id stays its own.
        self._links: dict[tuple[int, Body | None], tuple[Sequence[Located], Binding]] = {}
        self._heads: dict[tuple[int, Body | None], tuple[Binding, list[Located]]] = {}
        self._calls: dict[tuple[int, bool], tuple[Chosen, Binding]] = {}
        self._lookups: dict[tuple[Found, str], Binding] = {}
        self._alike: dict[tuple[str, str, bool | None], list[Located]] = {}
        self._taking: dict[tuple[int, int, bool], tuple[list[Located], list[Located]]] = {}
        self._locals: dict[Local, Binding] = {}
        self._namespaces: dict[str, Binding] = {}

    def linked(self, symbol: Sequence[Located], body: Body | None) -> Binding:
        key = id(symbol), body
        if key not in self._links:
            self._links[key] = symbol, self._linked(symbol, body)
        return self._links[key][1]

    def _linked(self, symbol: Sequence[Located], body: Body | None) -> Binding:
        whole = self.session.classes.with_definitions(symbol, body)
        whole = (
            [one for one in whole if not one.decl.pattern] or whole
            if is_tag(symbol[0].decl) and not symbol[0].decl.pattern
            else whole
        )
        return Binding(whole, True) if len(whole) == 1 else self.catalog.link(self.session.origin.path, whole)

    def of_call(self, resolution: Resolution) -> Binding:
        chosen = resolution.chosen
        first = chosen.ranked[0]
        head = id(first.symbol), first.body
        if head not in self._heads:
            best = self.linked(first.symbol, first.body)
            best = best._replace(certain=False) if self._holds_overloads(best.found) else best
            self._heads[head] = best, self._specialisations(first)
        best, special = self._heads[head]
        if not special and not chosen.beaten and resolution.is_sure:
            return best
        if special or resolution.rivals:
            return self._with_others(best, special, resolution)
        key = id(chosen), resolution.sure
        if key not in self._calls:
            self._calls[key] = chosen, self._with_others(best, special, resolution)
        return self._calls[key][1]

    def _with_others(self, best: Binding, specialisations: list[Located], resolution: Resolution) -> Binding:
        ranked, beaten = resolution.chosen.ranked, resolution.chosen.beaten
        special = [
            (one, self._fits(one, ranked[0], resolution.site) if n < _MOST_LINKED else None)
            for n, one in enumerate(specialisations)
        ]
        exact = [one for one, fits in special if fits]
        if len(exact) > 1:  # Each platform's header may have its own.
            linked = self.catalog.link(self.session.origin.path, exact)
            exact, best = list(linked.found), best._replace(certain=best.certain and linked.certain)
        open_ones = [one for one, fits in special if fits is None and not exact]
        runners_up = [one for one, _ in special if one not in exact and one not in open_ones]
        runners_up += (_head(one.symbol) for one in beaten)
        if resolution.is_sure and exact:
            return Binding(exact, best.certain, [*best.found, *runners_up])
        if resolution.is_sure and (not open_ones or is_definition(best.found[0])):
            return Binding(best.found, best.certain, [*open_ones, *runners_up])
        others = [one for each in ranked[1:_MOST_LINKED] for one in self.linked(each.symbol, each.body).found]
        others += [one for each in ranked[_MOST_LINKED:] for one in each.symbol]
        first = best.found[:1] if is_definition(best.found[0]) or not open_ones else []
        rest = definitions_first([*open_ones, *best.found, *others, *resolution.rivals])
        return Binding(distinct([*exact, *first, *rest]), False, runners_up)

    def _holds_overloads(self, symbol: Sequence[Located]) -> bool:
        """Two definitions in one arm of a file differ by something that is not read, such as `requires`."""
        defined = [one for one in symbol if is_definition(one) and one.decl.kind in FUNCTION_KINDS]
        if len(defined) < 2:
            return False
        counts = Counter(one.path for one in defined)
        arms = [
            (one.path, condition_at(self.catalog.source_of(one).facts.conditions, one.decl.offset))
            for one in defined
            if counts[one.path] > 1
        ]
        return len(set(arms)) < len(arms)

    def _specialisations(self, function: Candidate) -> list[Located]:
        """The explicit specialisations of a function, definitions first."""
        decl, body = function.function.decl, function.body
        in_template = body is not None and bool(body.core.arguments) and not body.home.decl.pattern
        if not decl.template_params and not in_template:
            return []
        family = self.catalog.declared(decl.name, [decl.container])
        alike = (
            one
            for one in family
            if one.decl.is_symbol and len(one.decl.params or ()) == len(decl.params or ())
        )
        special = definitions_first(
            [one for one in alike if is_special(one.decl) and one.decl.kind in FUNCTION_KINDS]
        )
        special = [
            one
            for one in special
            if self.session.lookup.sees(one, self.session.frames.around(function.function, body))
        ]
        special.sort(
            key=lambda one: (not is_definition(one), self.catalog.distance(self.session.origin.path, one))
        )
        return special

    def _fits(self, special: Located, template: Candidate, site: CallSite) -> bool | None:
        """Whether a specialisation holds the code that runs."""
        session, general, body = self.session, template.function.decl, template.body
        frame = session.overloads.try_out(template, site)
        own, decl = session.frames.around(special, body), special.decl
        written = session.templates.arguments(arguments_tree(decl.pattern), own) if decl.pattern else []
        given = [frame.parameters[each.name] for each in general.template_params][: len(written)]
        if len(written) < len(general.template_params):
            for ours, theirs in zip(
                (decl.type, *(decl.params or ())), (general.type, *(general.params or ())), strict=True
            ):
                written.append(known(session.expressions.type_of(type_tree(ours), own)))
                given.append(known(session.expressions.type_of(type_tree(theirs), frame)))
        if body is not None and decl.shown_container and not body.home.decl.pattern:
            owner = last_word(type_tree(decl.shown_container))
            pattern = session.templates.arguments(owner.arguments or (), own) if owner else []
            written, given = (
                written + pattern,
                given + list(session.templates.all_arguments(body.core))[: len(pattern)],
            )
        return session.templates.unify_lists(written, given, Deduction(None)) if written else None

    def of_lookup(self, found: Found, word: Word, frame: Frame) -> Binding:
        """For a name that is not called, or that names no function."""
        decls = found.decls
        if decls[0].decl.kind == "macro":
            return self.session.preprocessor.in_force(decls, frame.path, word.offset)
        if word.arguments is not None:
            return self._named(found, word, frame)
        key = found, frame.namespace
        if key not in self._lookups:
            self._lookups[key] = self._named(found, word, frame)
        return self._lookups[key]

    def _named(self, found: Found, word: Word, frame: Frame) -> Binding:
        symbols = [
            (symbol, part.body) for part in (found, *found.more) for symbol in symbols_among(part.decls)
        ]
        symbols = [
            one for one in symbols if not one[0][0].decl.pattern and not is_special(one[0][0].decl)
        ] or symbols
        # Anything else hides a struct of its name.
        symbols = [one for one in symbols if not is_tag(one[0][0].decl)] or symbols
        if word.arguments is not None:
            symbols = [one for one in symbols if one[0][0].decl.template_params] or symbols
        bindings = [self.linked(*one) for one in symbols[:_MOST_LINKED]]
        binding = bindings[0]
        if len(symbols) > 1 or found.rivals:
            rest = [
                *binding.found[1:],
                *(one for other in bindings[1:] for one in other.found),
                *found.rivals,
            ]
            return Binding(distinct([binding.found[0], *definitions_first(rest)]), False)
        if word.arguments is not None and is_tag(binding.found[0].decl):
            binding = self._with_specialisation(binding, found, word, frame)
        first = binding.found[0].decl
        # `using dim3 = ::dim3;` only repeats a name, and the compiler may as well mean the original.
        is_echo = (
            first.kind == "typedef"
            and first.type == f"::{first.name}"
            and not frame.namespace.startswith(first.container)
        )
        return binding._replace(certain=binding.certain and found.sure and not is_echo)

    def _with_specialisation(self, primary: Binding, found: Found, word: Word, frame: Frame) -> Binding:
        """`Slot<int*>` names the template, and the definition that its arguments choose."""
        meant = self.session.names.type_found(found, word, frame)
        if meant is None or meant.core.kind != Kind.CLASS or meant.core.decl is None:
            return primary
        general = self.linked([meant.core.decl], None) if primary.found[0].decl.pattern else primary
        bodies = (
            self.session.classes.bodies(meant.core)
            if any(one.decl.pattern for one in meant.core.family)
            else []
        )
        special = [body.home for body in bodies if body.home.decl.pattern]
        if special and bodies[0].sure and not any(level.parameters for level in frame.outwards()):
            return Binding(special, general.certain, general.found)
        if special and bodies[0].sure:  # In a template, it is the general one that is named.
            return Binding(distinct([*special, *general.found]), general.certain)
        if special and not is_definition(general.found[0]):
            return Binding([*special, *general.found], False)
        return general._replace(runners_up=special)

    def of_local(self, local: Local) -> Binding:
        binding = self._locals.get(local)
        if binding is None:
            binding = self._locals[local] = self.of_local_at(local, local.offset)
        return binding

    def of_local_at(self, local: Local, offset: int) -> Binding:
        source = self.session.origin
        own = [decl for decl in source.decls_at(offset) if decl.is_symbol and decl.name == local.name]
        if not own and b"__" in source.masked[local.start : max(offset, 0)]:  # It may be `__shared__`.
            own = [one.decl for one in source.locals_by_name.get(local.name, ()) if one.decl.offset == offset]
        if own or offset >= 0:
            start, end = (
                (local.start, local.end) if offset == local.offset else (offset, offset + len(local.name))
            )
            decl = own[0] if own else source.declaration(local.name, local.kind, offset, start, end)
            return Binding([source.locate(decl)], True)
        return OUTSIDE

    def namespace(self, name: str) -> Binding:
        """Every use of a namespace shares one opening. A jump goes to the file's own, if there is one."""
        if name not in self._namespaces:
            self._namespaces[name] = self._namespace(self.session.origin, name)
        return self._namespaces[name]

    def _namespace(self, source: Source, name: str) -> Binding:
        shared = self.catalog.namespace(name)
        if shared is None or name == "std":
            return OUTSIDE
        here = map(source.locate, source.decls_by_name.get(shared.decl.name, ()))
        own = [one for one in here if one.decl.kind == "namespace" and qualified_name(one) == name]
        # A library may let the build choose its namespace, through a macro of that name.
        named = self.catalog.macros(shared.decl.name) if shared.decl.name.isupper() else []
        macros = [one for one in named if is_visible(one, source.path)]
        return Binding(distinct([*macros[:1], *own[:1], shared]), True)

    def declared_by(self, source: Source, decl: Decl) -> Binding:
        """The symbol that a declaration declares."""
        own = source.locate(decl)
        if (others := self._repeats(source, own)) is not None:
            return Binding(
                distinct([*(one for one in others if one.decl.kind != decl.kind), own, *others]), True
            )
        if source.language == "c" and "static" in decl.specifiers and decl.role == "definition":
            found = list(map(source.locate, source.decls_by_name[decl.name]))
        elif is_tag(decl):
            found = self.session.classes.family_of(own)
        else:
            found = self.catalog.declared(decl.name, [decl.container])
        found = [
            one for one in found if one.decl.is_symbol and (is_tag(decl) or is_visible(one, source.path))
        ]
        if decl.kind in ("method", "field") and (owner := self.session.frames.owner_of(own)):
            written = {site_of(one) for one in self.session.classes.written_in(owner, decl.name)}
            found = [one for one in found if "qualified" in one.decl.specifiers or site_of(one) in written]
        symbols = symbols_among(sorted(distinct([*found, own]), key=lambda one: (one.key, one.decl.offset)))
        symbol = next(one for one in symbols if site_of(own) in map(site_of, one))
        binding = self.catalog.link(source.path, symbol)
        return Binding(distinct([*binding.found, own]), binding.certain or is_definition(own))

    def _repeats(self, source: Source, own: Located) -> Sequence[Located] | None:
        """The other declarations of a symbol that has no linkage. None for one that has."""
        decl = own.decl
        if decl.kind == "namespace":
            return self.namespace(qualified_name(own)).found
        if decl.kind == "macro":
            return [source.locate(one) for one in source.decls_by_name[decl.name] if one.kind == "macro"]
        if decl.kind == "typedef" and is_header(source.path) and self.catalog.namespace(decl.container):
            # Headers often repeat a namespace's typedef rather than include one another.
            again = (one for one in self.catalog.declared(decl.name, [decl.container]) if is_definition(one))
            return [one for one in again if one.decl.kind == "typedef" and is_header(one.path)]
        if decl.kind == "field":
            return None if {"static", "qualified"} & set(decl.specifiers) else ()
        return () if decl.kind in ("enumerator", "typedef") or (is_tag(decl) and is_definition(own)) else None

    def namesakes(self, name: str, path: str, members: bool | None) -> list[Located]:
        """Whatever has a name and may be seen from a file: members, or all else, or with None both."""
        key = name, path, members
        if key not in self._alike:
            self._alike[key] = self._namesakes(name, path, members)
        return self._alike[key]

    def taking(self, found: list[Located], arguments: Sequence[Lazy]) -> list[Located]:
        """Of some namesakes, those whose class or namespace has one that takes the arguments."""
        key = id(found), len(arguments), REST in arguments
        if key not in self._taking:
            usable = [one for one in found if not _is_number(one.decl)] or found
            owners = {
                one.decl.container
                for one in usable
                if one.decl.kind not in FUNCTION_KINDS or takes([one], arguments)
            }
            self._taking[key] = found, [one for one in usable if one.decl.container in owners] or usable
        return self._taking[key][1]

    def _namesakes(self, name: str, path: str, members: bool | None) -> list[Located]:
        found = [
            one for one in self.catalog.declared(name) if one.decl.is_symbol and not is_constructor(one.decl)
        ]
        found = [
            one for one in found if one.decl.kind != "macro" and (is_visible(one, path) or is_header(path))
        ]
        if not members:
            return [one for one in found if members is None or one.decl.kind not in ("field", "method")]
        # Only a member can be `const`, so a file with such a function is included inside some class.
        inserted = {
            one.path for one in found if one.decl.kind == "function" and "const" in one.decl.specifiers
        }
        return [one for one in found if one.decl.kind in ("field", "method") or one.path in inserted]
