"""From the declarations that a lookup found to the one symbol meant, or else to a ranked list."""

from collections.abc import Sequence

from msgspec.structs import replace

from xref.facts import FUNCTION_KINDS, Decl
from xref.navigate.binding import OUTSIDE, UNKNOWN, Binding, distinct, qualified_name, site_of
from xref.navigate.cfamily.linkage import Linker, Symbol, is_constructor, is_definition, is_tag, symbols_among
from xref.navigate.cfamily.overloads import CallSite, Overloads, is_viable
from xref.navigate.cfamily.scopes import Hits, Scopes
from xref.navigate.cfamily.typefinder import specialised_for
from xref.navigate.cfamily.types import Context, Type, read_type
from xref.navigate.exposure import is_header, is_visible
from xref.navigate.nearness import distance
from xref.navigate.source import Source
from xref.navigate.workspace import Workspace
from xref.store.records import Located
from xref.text import words

_MOST_SCORED = 64
_CLEARLY_WORSE = 9.0
_NEARBY_BYTES = 3000
_WIDEST_GAP = 40


class Chooser:
    def __init__(self, workspace: Workspace, scopes: Scopes, linker: Linker) -> None:
        self._workspace = workspace
        self._scopes = scopes
        self._linker = linker
        self._overloads = Overloads(scopes)
        self._members: dict[tuple[str, bool], list[Located]] = {}

    def choose(self, hits: Hits, context: Context, call: CallSite) -> Binding:
        """The symbol meant, of those that one scope holds under a name."""
        symbols = _unhidden(symbols_among(self._with_stray_definitions(hits.found)), call)
        symbols = [symbol for symbol in symbols if is_viable(symbol, call)] or symbols
        special = [symbol[0] for symbol in symbols if _is_special_function(symbol[0])]
        general = [symbol for symbol in symbols if not _is_special_function(symbol[0])]
        binding = self._best(general or symbols, hits.owner, context, call)
        if not general or not special or not binding.found[0].decl.template_params:
            return binding
        # A specialisation holds the code that runs, but the call still names the template.
        exact = [one for one in special[:_MOST_SCORED] if self._is_called_with(one, hits.owner, call)][:1]
        others = [one for one in special if one not in exact]
        return Binding([*exact, *binding.found], binding.certain, [*others, *binding.runners_up])

    def _best(self, symbols: list[Symbol], owner: Type | None, context: Context, call: CallSite) -> Binding:
        source = context.parsed
        if len(symbols) == 1:
            return self._linked(source, self._completed(symbols[0]), context.offset)
        if owner is None:
            symbols = _declared_first(symbols, source, context.offset)
        ranked = self._overloads.ranked(symbols[:_MOST_SCORED], call, owner)
        top = ranked[0][0]
        best = self._seen_first(source, [symbol for score, symbol in ranked if score == top])
        rest = [one for score, symbol in ranked if top - score < _CLEARLY_WORSE for one in _heads(symbol)]
        linked = [self._linked(source, symbol, context.offset) for symbol in best]
        if len(best) == 1:
            return linked[0]._replace(runners_up=[one for one in rest if one not in best[0]])
        unscored = [one for symbol in symbols[_MOST_SCORED:] for one in symbol]
        found = distinct([one for binding in linked for one in binding.found] + rest + unscored)
        return Binding(sorted(found, key=lambda one: not is_definition(one)), False)

    def _is_called_with(self, special: Located, owner: Type | None, call: CallSite) -> bool:
        """Whether a call gives the template arguments, or else the types, that a specialisation is for."""
        if call.explicit is None:
            return self._overloads.fits_exactly(special, call, owner)
        decl = special.decl
        head = self._workspace.excerpt(special, decl.offset, decl.head_end).decode(errors="replace")
        parts = read_type(head.partition("(")[0]).parts
        written = parts[-1].arguments if parts else None
        return written is not None and list(written) == [argument.text for argument in call.explicit]

    def declared_by(self, source: Source, decl: Decl) -> Binding:
        """The symbol that a declaration declares."""
        own = source.locate(decl)
        others = self._repeats(source, own)
        if others is not None:
            first = [one for one in others if one.decl.kind != decl.kind]
            return Binding(distinct([*first, own, *others]), True)
        if "qualified" in decl.specifiers:
            context = Context(source.path, source.language, decl.container, decl.offset, source)
            owner = self._scopes.class_named(decl.container, context)
            own = _filed_under(own, owner.name) if owner else own
        if source.language == "c" and "static" in decl.specifiers and decl.role == "definition":
            found = list(map(source.locate, source.decls_by_name[decl.name]))
        else:
            found = self._scopes.declared(decl.name, [own.decl.container], major=is_tag(decl))
        found = [one for one in found if one.decl.is_symbol and is_visible(one, source.path)]
        found = distinct(self._with_stray_definitions(distinct([*found, own])))
        symbol = next(one for one in symbols_among(found) if site_of(own) in map(site_of, one))
        binding = self._linker.link(source, self._completed(symbol))
        return Binding(distinct([*binding.found, own]), binding.certain or is_definition(own))

    def _repeats(self, source: Source, own: Located) -> Sequence[Located] | None:
        """The other declarations of a symbol that has no linkage. None for one that has."""
        decl = own.decl
        if decl.kind == "namespace":
            return self.namespace(source, qualified_name(own)).found
        if decl.kind == "macro":
            return [source.locate(one) for one in source.decls_by_name[decl.name] if one.kind == "macro"]
        if decl.kind == "typedef" and is_header(source.path) and self._workspace.namespace(decl.container):
            # Headers often repeat a namespace's typedef rather than include one another.
            again = (one for one in self._scopes.declared(decl.name, [decl.container]) if is_definition(one))
            return [one for one in again if one.decl.kind == "typedef" and is_header(one.path)]
        if decl.kind == "field":
            return None if {"static", "qualified"} & set(decl.specifiers) else ()
        return () if decl.kind in ("enumerator", "typedef") or (is_tag(decl) and is_definition(own)) else None

    def namespace(self, source: Source, name: str) -> Binding:
        """Every use of a namespace shares one opening. A jump goes to the file's own, if there is one."""
        shared = self._workspace.namespace(name)
        if shared is None or name == "std":
            return OUTSIDE
        here = map(source.locate, source.decls_by_name.get(shared.decl.name, ()))
        own = [one for one in here if one.decl.kind == "namespace" and qualified_name(one) == name]
        # A library may let the build choose its namespace, through a macro of that name.
        named = self._workspace.macros(shared.decl.name) if shared.decl.name.isupper() else []
        macros = [one for one in named if is_visible(one, source.path)]
        return Binding(distinct([*macros[:1], *own[:1], shared]), True)

    def macros(
        self, name: str, context: Context, levels: Sequence[Hits] | None, is_called: bool
    ) -> Binding | None:
        """The macro that a name means, if the preprocessor gets to it before the compiler does."""
        source = context.parsed
        found = [one for hits in levels or () for one in hits.found]
        rivals = [one for one in found if one.decl.kind != "macro"]
        if levels is None or (levels and levels[0].owner is not None):
            found = list(map(source.locate, source.decls_by_name.get(name, ())))
            found = found if levels else self._scopes.declared(name, [""])
        macros = [
            one
            for one in found
            if one.decl.kind == "macro" and (is_called or one.decl.params is None)
            if is_visible(one, source.path)
        ]
        if rivals and macros:
            earlier = [one for one in macros if one.path != source.path or one.decl.end < context.offset]
            earlier = [one for one in earlier if not self._expands_to_itself(one)]
            reached = self._linker.reached(source.path, earlier + rivals)
            macros = [one for one in earlier if one.path in reached]
            if macros and self._linker.are_guesses(source.path, reached):
                macros = earlier
        return self._linked(source, macros, context.offset) if macros else None

    def _expands_to_itself(self, macro: Located) -> bool:
        """`#define get get` only lets `#ifdef` see that the function exists."""
        decl = macro.decl
        if decl.params is not None or not 0 <= decl.end - decl.offset - 2 * len(decl.name) < _WIDEST_GAP:
            return False
        return self._workspace.excerpt(macro, decl.offset, decl.end).split() == [decl.name.encode()] * 2

    def members_named(self, name: str, context: Context, call: CallSite) -> list[Located]:
        """The members of any class that an access to an object of unknown type may mean."""
        is_called = call.arguments is not None
        if (name, is_called) not in self._members:
            members = [one for one in self._scopes.declared(name) if one.decl.kind in ("field", "method")]
            members = [one for one in members if one.decl.is_symbol]
            fitting = [one for one in members if is_called or one.decl.kind == "field"]
            self._members[name, is_called] = fitting or members
        members = self._members[name, is_called]
        return [one for one in members if is_visible(one, context.path) or is_header(context.path)]

    def guess(self, found: Sequence[Located], context: Context, call: CallSite, may_be_sure: bool) -> Binding:
        """Ranks declarations of several scopes: by what the code nearby mentions, includes and distance."""
        source = context.parsed
        by_container: dict[str, list[Located]] = {}
        for one in found:
            by_container.setdefault(one.decl.container, []).append(one)
        if call.arguments is not None and len(by_container) > 1:
            viable = {name: same for name, same in by_container.items() if _takes(same, call)}
            by_container = viable or by_container
        if len(by_container) <= 1:
            only = next(iter(by_container.values()), None)
            binding = self.choose(Hits(only), context, call) if only else UNKNOWN
            return binding._replace(certain=binding.certain and may_be_sure)
        reached = self._linker.reached(source.path, found)
        nearby = words(source.masked[max(context.offset - _NEARBY_BYTES, 0) : context.offset])

        def order(same: list[Located]) -> tuple[bool | int, ...]:
            owner = same[0].decl.container.rpartition("::")[2].encode()
            return (
                owner not in nearby,
                all(one.path not in reached for one in same),
                owner not in source.facts.code_names,
                *distance(self._workspace, source.path, same[0]),
            )

        first, *others = sorted(by_container.values(), key=order)
        likeliest = self.choose(Hits(first), context, call).found
        ordered = distinct([*likeliest, *(one for same in others for one in same), *first])
        return Binding(sorted(ordered, key=lambda one: not is_definition(one)), False)

    def _linked(self, source: Source, symbol: Symbol, offset: int) -> Binding:
        binding = self._linker.link(source, symbol)
        found = binding.found
        if len(found) > 1 and found[0].decl.kind == "macro" and found[0].path == source.path:
            # A macro may be defined again further down: the last definition before the use is in force.
            found = sorted(found, key=lambda one: (one.decl.offset > offset, abs(offset - one.decl.offset)))
        return binding._replace(found=found)

    def _completed(self, symbol: Symbol) -> Symbol:
        """A struct that headers only declare is opaque: some source file defines it."""
        decl = symbol[0].decl
        if not is_tag(decl) or any(map(is_definition, symbol)):
            return symbol
        found = [one for one in self._scopes.declared(decl.name, major=True) if is_tag(one.decl)]
        exact = [one for one in found if is_definition(one) and one.decl.container == decl.container]
        return exact or [one for one in found if self._is_stray(one, decl.container)] or symbol

    def _seen_first(self, source: Source, symbols: list[Symbol]) -> list[Symbol]:
        """Of overloads that fit equally well, those that the source is known to see; the nearest first."""
        if len({symbol[0].path for symbol in symbols}) == 1:
            return symbols
        reached = self._linker.reached(source.path, (one for symbol in symbols for one in symbol))
        seen = [symbol for symbol in symbols if any(one.path in reached for one in symbol)]
        return seen or sorted(symbols, key=lambda symbol: distance(self._workspace, source.path, symbol[0]))

    def _with_stray_definitions(self, found: list[Located]) -> list[Located]:
        first = found[0].decl
        declarations = sum(not is_definition(one) and "pure" not in one.decl.specifiers for one in found)
        if first.kind not in FUNCTION_KINDS or not first.container or 2 * declarations <= len(found):
            return found
        defined = self._scopes.declared(first.name, major=True)
        strays = (one for one in defined if self._is_stray(one, first.container))
        return found + [_filed_under(one, first.container) for one in strays]

    def _is_stray(self, located: Located, home: str) -> bool:
        """Whether a definition names its class through a `using`, and so was given another container."""
        container = located.decl.container
        if container == home or not is_definition(located) or not home:
            return False
        outer, _, name = container.rpartition("::")
        if name != home.rpartition("::")[2] or not (
            "qualified" in located.decl.specifiers or is_tag(located.decl)
        ):
            return False
        is_class = any(is_tag(one.decl) for one in self._scopes.declared(name, [outer], major=True))
        return not is_class and not self._workspace.namespace(container)


def _filed_under(located: Located, container: str) -> Located:
    return replace(located, decl=replace(located.decl, container=container))


def _takes(same: list[Located], call: CallSite) -> bool:
    return any(is_viable([one], call) for one in same)


def _heads(symbol: Symbol) -> list[Located]:
    return list(filter(is_definition, symbol))[:1] or symbol[:1]


def _unhidden(symbols: list[Symbol], call: CallSite) -> list[Symbol]:
    """Anything else hides a struct of its name; a class template stands for its specialisations."""
    if len(symbols) == 1:
        return symbols
    others = [
        symbol for symbol in symbols if not is_tag(symbol[0].decl) and not is_constructor(symbol[0].decl)
    ]
    # What looks like a function with the name of a class template is a deduction guide.
    if others and not any(is_tag(one.decl) and one.decl.template_params for s in symbols for one in s):
        return others
    symbols = [symbol for symbol in symbols if symbol not in others]
    arguments = None if call.explicit is None else [argument.text for argument in call.explicit]
    chosen = specialised_for([symbol[0] for symbol in symbols], arguments)
    return [symbol for symbol in symbols if symbol[0] in chosen]


def _declared_first(symbols: list[Symbol], source: Source, offset: int) -> list[Symbol]:
    """Leaves out overloads that are declared only further down, or only in other source files."""

    def is_known(symbol: Symbol) -> bool:
        return any(
            one.decl.offset < offset if one.path == source.path else is_header(one.path) for one in symbol
        )

    return list(filter(is_known, symbols)) or symbols


def _is_special_function(located: Located) -> bool:
    decl = located.decl
    return decl.kind == "function" and "specialization" in decl.specifiers
