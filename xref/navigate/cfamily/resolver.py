"""Binds a name in C, C++, CUDA or HIP, by the rule that fits the way it is written."""

from __future__ import annotations

import re
from dataclasses import replace

from xref.facts import FUNCTION_KINDS, Decl
from xref.navigate.binding import OUTSIDE, UNKNOWN, Binding, distinct
from xref.navigate.cfamily import standard, tokens
from xref.navigate.cfamily.choice import Chooser
from xref.navigate.cfamily.expressions import Expressions, Meaning
from xref.navigate.cfamily.labels import label_meant
from xref.navigate.cfamily.linkage import Linker, is_constructor, is_tag, is_type, symbols_among
from xref.navigate.cfamily.macros import Macros
from xref.navigate.cfamily.overloads import CallSite, is_viable
from xref.navigate.cfamily.receivers import Receivers
from xref.navigate.cfamily.scopes import Accept, Hits
from xref.navigate.cfamily.tokens import Suffix, text_of
from xref.navigate.cfamily.typefinder import TypeFinder
from xref.navigate.cfamily.types import Context, Type, context_at, read_type
from xref.navigate.exposure import is_header, is_visible
from xref.navigate.includes import IncludeGraph
from xref.navigate.source import Source
from xref.navigate.workspace import Workspace
from xref.syntax import brackets
from xref.syntax.brackets import skip_space, skip_space_back, word_before

_DECLARATOR = re.compile(rb"[ \t*&]+")
_LONG_GUESS = 200
_MEMBER_KINDS = frozenset({"field", "method"})
_MACRO_DIRECTIVES = (b"ifdef", b"ifndef", b"undef", b"defined", b"elifdef", b"elifndef")


def _is_value(decl: Decl) -> bool:
    return not is_type(decl) and decl.kind not in ("namespace", "macro")


def _is_member(decl: Decl) -> bool:
    return decl.kind in _MEMBER_KINDS


def _is_scope(decl: Decl) -> bool:
    return is_type(decl) or decl.kind == "namespace"


def _is_not_macro(decl: Decl) -> bool:
    return decl.kind != "macro"


class CFamilyResolver:
    def __init__(self, workspace: Workspace, includes: IncludeGraph) -> None:
        self._linker = Linker(workspace, includes)
        self._macros = Macros(workspace)
        self._scopes = TypeFinder(workspace, self._linker, self._type_of_operand)
        self._expressions = Expressions(workspace, self._scopes, self._macros, self._meaning)
        self._receivers = Receivers(self._scopes, self._expressions, self._meaning)
        self._chooser = Chooser(workspace, self._scopes, self._linker)
        self._long_guesses: dict[tuple[str, str, int | None], Binding] = {}
        self._meanings: dict[tuple[Source, int], Meaning] = {}

    def bind(self, source: Source, start: int, end: int) -> Binding:
        self._meanings.clear()  # What was cut short for one name must not colour the answer for the next.
        with self._scopes.effort:
            return self._meaning(source, start, end).binding

    def _type_of_operand(self, text: str, context: Context) -> Type | None:
        return self._expressions.operand(text, context)

    def _meaning(self, source: Source, start: int, end: int) -> Meaning:
        key = source, start
        if key not in self._meanings:
            self._meanings[key] = Meaning(UNKNOWN)  # For a name whose type depends on itself.
            self._meanings[key] = self._read(source, start, end)
        return self._meanings[key]

    def _read(self, source: Source, start: int, end: int) -> Meaning:
        masked, name = source.masked, text_of(source.masked, start, end)
        declared = [decl for decl in source.decls_at(start) if decl.is_symbol]
        if declared:
            spelled = [decl for decl in declared if decl.name == name]
            return Meaning(self._chooser.declared_by(source, (spelled or declared)[0]))
        local = source.local_at(name, start)
        is_macro_parameter = local is not None and local.decl.kind == "argument" and not local.decl.type
        if not is_macro_parameter and (label := label_meant(source, name, start, end)):
            return Meaning(label)
        if local is not None and local.decl.offset == start and local.decl.is_symbol:
            return Meaning(Binding([source.locate(local.decl)], True))
        context, suffix = context_at(source, start), tokens.suffix_after(masked, end)
        may_be_namespace = suffix.is_qualifier or _ends_using_directive(masked, start)
        if may_be_namespace and (namespace := self._namespace(source, start, end)):
            return Meaning(namespace)
        call = self._expressions.call_at(source, suffix, context)
        accessor, before = tokens.accessor_before(masked, start)
        if accessor == b"::" and not is_macro_parameter:
            may_be_macro = suffix.is_qualifier and name.isupper()
            if may_be_macro and (macro := self._chooser.macros(name, context, None, is_called=False)):
                return Meaning(macro)
            return self._qualified(name, context, before, suffix, call)
        if accessor and not is_macro_parameter and not _starts_trailing_type(masked, accessor, before):
            return self._member(name, context, accessor, before, call)
        accept = _wanted(source, start, end, suffix)
        if local is not None and not self._passes_over(local.decl, context, accept, end):
            if local.decl.role == "alias":
                hits = self._scopes.follow(local.decl.type, replace(context, offset=local.decl.start), accept)
                return self._chosen(hits, context, call) if hits else Meaning(UNKNOWN)
            return Meaning(Binding([source.locate(local.decl)], True))
        return self._unqualified(name, context, accept, suffix, call)

    def _passes_over(self, local: Decl, context: Context, accept: Accept, end: int) -> bool:
        """Whether a name means something else although a local of that name is visible."""
        masked = context.parsed.masked
        if accept is not _is_anything:
            return local.kind in ("local", "argument") and bool(local.type)
        opens = masked.startswith((b"(", b"{"), skip_space(masked, end))
        if opens and local.kind == "argument" and tokens.starts_member_initialiser(masked, context.offset):
            return True
        return self._member_named_in_macro(local.name, context, by_type_only=True) is not None

    # The three ways to write a name

    def _unqualified(
        self, name: str, context: Context, accept: Accept, suffix: Suffix, call: CallSite
    ) -> Meaning:
        source = context.parsed
        if name in (tokens.C_KEYWORDS if source.language == "c" else tokens.KEYWORDS):
            return Meaning(OUTSIDE)
        if member := self._member_named_in_macro(name, context, by_type_only=True):
            return member
        is_tested = _is_tested_by_directive(source.masked, context.offset)
        levels = self._lookup(name, context, accept)
        macros = self._chooser.macros(name, context, levels, is_called=suffix.call is not None or is_tested)
        if macros or is_tested:
            return Meaning(macros or UNKNOWN)
        if levels and not levels[0].found:
            return Meaning(OUTSIDE)
        levels = [
            hits._replace(found=[one for one in hits.found if one.decl.kind != "macro"]) for hits in levels
        ]
        levels = [hits for hits in levels if hits.found]
        if levels and not _is_undeclared_variable(levels, source):
            return self._first_fitting(name, levels, context, call)
        if local := self._macros.declared_local(source, name, source.site_of(context.offset)):
            return Meaning(Binding([local], True))
        if member := self._member_named_in_macro(name, context, by_type_only=False):
            return member
        if levels:
            return self._first_fitting(name, levels, context, call)
        return self._loose(name, context, accept, call)

    def _lookup(self, name: str, context: Context, accept: Accept) -> list[Hits]:
        source = context.parsed
        if source.language == "c" and not is_header(source.path):
            # A name such as `init` is in thousands of files, but a static one hides them all.
            own = [decl for decl in source.decls_by_name.get(name, ()) if decl.is_symbol and accept(decl)]
            own = [decl for decl in own if not decl.container]
            if any("static" in decl.specifiers and decl.role == "definition" for decl in own):
                return [Hits(list(map(source.locate, own)))]
        # A common struct is declared ahead in thousands of files, none of which need be read.
        defined = self._scopes.lookup(name, context, is_tag, major=True) if accept is _is_tag_or_macro else []
        return defined or self._scopes.lookup(name, context, accept)

    def _first_fitting(self, name: str, levels: list[Hits], context: Context, call: CallSite) -> Meaning:
        if levels[0].owner is not None:
            own = self._expressions.own_class(context)
            owner = replace(levels[0].owner, const=bool(own and own.const))
            return self._chosen(Hits(levels[0].found, owner), context, call._replace(receiver=own))
        viable = [hits for hits in levels if any(is_viable(one, call) for one in symbols_among(hits.found))]
        hits = self._scopes.first_seen(viable or levels, context)
        is_open = not viable or len(hits.found) > 2
        if is_open and hits.found[0].decl.kind in FUNCTION_KINDS and context.language != "c":
            hits = Hits(distinct([*hits.found, *self._by_argument(name, context, call).found]))
        return self._chosen(hits, context, call)

    def _by_argument(self, name: str, context: Context, call: CallSite) -> Hits:
        """Functions in the namespaces of the arguments' types."""
        types = [given for argument in call.arguments or () if (given := argument.get()) and given.decl]
        namespaces = {given.name.rpartition("::")[0] for given in types}
        found = self._scopes.declared(name, namespaces) if namespaces else []
        functions = (one for one in found if one.decl.kind in FUNCTION_KINDS and one.decl.is_symbol)
        return Hits(
            [one for one in functions if is_visible(one, context.path) and not is_constructor(one.decl)]
        )

    def _loose(self, name: str, context: Context, accept: Accept, call: CallSite) -> Meaning:
        """No scope is known to hold the name, as in a macro's body or under an unknown base class."""
        if context.language != "c" and (hits := self._by_argument(name, context, call)).found:
            return self._chosen(hits, context, call)
        found = [
            one for one in self._scopes.lookup_loosely(name, context, accept) if one.decl.kind != "macro"
        ]
        if free := [one for one in found if not _is_member(one.decl)]:
            is_open = brackets.in_directive(context.parsed.masked, context.offset) and len(free) < len(found)
            return Meaning(self._chooser.guess(free, context, call, may_be_sure=not is_open))
        # A source file may be included, or a macro be named without its arguments.
        hidden = self._scopes.declared(name, [context.container, ""])
        hidden = [one for one in hidden if one.decl.is_symbol and accept(one.decl)]
        reached = self._linker.reached(context.path, hidden)
        if seen := [one for one in hidden if one.path in reached]:
            return Meaning(self._chooser.guess(seen, context, call, may_be_sure=True))
        hidden = [one for one in hidden if is_header(context.path) or is_header(one.path)]
        if accept is _is_tag_or_macro and hidden:  # `struct a` declares it too, wherever it is defined.
            return Meaning(self._chooser.choose(Hits(hidden), context, call))
        members = found if context.language != "c" or call.arguments is None else []
        return Meaning(self._chooser.guess(hidden or members, context, call, may_be_sure=False))

    def _qualified(self, name: str, context: Context, before: int, suffix: Suffix, call: CallSite) -> Meaning:
        source = context.parsed
        masked = source.masked
        scope: str | Type | None = ""
        if qualifier := tokens.qualifier_ending_at(masked, before):
            start = tokens.qualified_start(masked, qualifier[0])
            written = read_type(text_of(masked, start, before))
            scope = self._scopes.scope_named(written.parts, written.rooted, replace(context, offset=start))
        elif masked.endswith(b")", 0, before) and b"decltype" in masked[max(before - 200, 0) : before]:
            scope = None
        accept = _is_scope if suffix.is_qualifier else _is_not_macro
        hits = None if scope is None else self._scopes.inside(scope, name, context, accept)
        if hits is not None:
            return self._chosen(hits, context, call._replace(receiver=self._expressions.own_class(context)))
        found = self._scopes.lookup_loosely(name, replace(context, container=""), accept)
        if isinstance(scope, str):
            found = [one for one in found if not _is_member(one.decl) and (scope or not one.decl.container)]
        return Meaning(self._chooser.guess(found, context, call, may_be_sure=isinstance(scope, str)))

    def _member(self, name: str, context: Context, accessor: bytes, before: int, call: CallSite) -> Meaning:
        source = context.parsed
        receiver = self._receivers.before(source, accessor, before)
        if receiver is not None:
            hits = self._scopes.members(receiver, name, _is_value, source.path)
            if hits and not receiver.guessed:
                return self._chosen(hits, context, call._replace(receiver=receiver))
            if hits:
                likely = self._chosen(hits, context, call._replace(receiver=receiver))
                others = self._any_member(name, context, call)
                found = distinct([*likely.binding.found, *others.found])
                return Meaning(Binding(found, others.certain), likely.owner)
            outside = [one for one in self._scopes.lineage(receiver) if one.decl is None]
            if outside and outside[0].name.startswith("std::") and not receiver.guessed:
                return Meaning(OUTSIDE, outside[0])
            if outside and receiver.decl is None and not receiver.number_kind and not receiver.pointers:
                return Meaning(self._any_member(name, context, call)._replace(certain=False), outside[0])
        found_anywhere = self._any_member(name, context, call)
        if not found_anywhere.found:
            return Meaning(self._chooser.macros(name, context, None, call.arguments is not None) or UNKNOWN)
        return Meaning(found_anywhere)

    def _any_member(self, name: str, context: Context, call: CallSite) -> Binding:
        key = context.path, name, None if call.arguments is None else len(call.arguments)
        if key in self._long_guesses:
            return self._long_guesses[key]
        found = self._chooser.members_named(name, context, call)
        guess = self._chooser.guess(found, context, call, may_be_sure=name not in standard.MEMBER_NAMES)
        if len(guess.found) > _LONG_GUESS:  # Ranking it anew for each use in a file would gain little.
            self._long_guesses = {key: guess}
        return guess

    def _chosen(self, hits: Hits, context: Context, call: CallSite) -> Meaning:
        if not hits.found:
            return Meaning(OUTSIDE)
        return Meaning(self._chooser.choose(hits, context, call), hits.owner)

    def _member_named_in_macro(self, name: str, context: Context, by_type_only: bool) -> Meaning | None:
        for owner in self._receivers.in_earlier_arguments(context, by_type_only):
            if hits := self._scopes.members(owner, name, _is_member, context.path):
                return self._chosen(hits, context, CallSite(None, None))
        return None

    def _namespace(self, source: Source, start: int, end: int) -> Binding | None:
        first = tokens.qualified_start(source.masked, start)
        written = read_type(text_of(source.masked, first, end))
        scope = self._scopes.scope_named(written.parts, written.rooted, context_at(source, first))
        if not isinstance(scope, str) or self._scopes.stands_for(written.name) is not None:
            return None
        return self._chooser.namespace(source, scope)


def _wanted(source: Source, start: int, end: int, suffix: Suffix) -> Accept:
    if suffix.is_qualifier:
        return _is_scope_or_macro
    if word_before(source.masked, start).decode(errors="replace") in tokens.TAG_WORDS:
        return _is_tag_or_macro
    declarator = _DECLARATOR.match(source.masked, end)
    return _is_scope_or_macro if declarator and source.decls_at(declarator.end()) else _is_anything


def _is_undeclared_variable(levels: list[Hits], source: Source) -> bool:
    """Whether all that was found are other source files' variables, which no header lets this file see."""
    return all(
        one.decl.kind == "variable" and one.path != source.path and not is_header(one.path)
        for hits in levels
        for one in hits.found
    )


def _is_anything(_: Decl) -> bool:
    return True


def _is_tested_by_directive(masked: bytes, start: int) -> bool:
    before = skip_space_back(masked, start)
    word = word_before(masked, before - masked.endswith(b"(", 0, before))
    return word in _MACRO_DIRECTIVES and brackets.in_directive(masked, start)


def _starts_trailing_type(masked: bytes, accessor: bytes, before: int) -> bool:
    """Whether an arrow leads to a function's result type. Around a member's arrow nobody leaves spaces."""
    if accessor != b"->":
        return False
    arrow = masked.index(b"->", before)
    is_spaced = masked[arrow + 2 : arrow + 3] == b" " and arrow > before
    return is_spaced and masked.endswith((b")", b"const", b"noexcept", b"mutable", b"]"), 0, before)


def _ends_using_directive(masked: bytes, start: int) -> bool:
    return word_before(masked, tokens.qualified_start(masked, start)) == b"namespace"


def _is_tag_or_macro(decl: Decl) -> bool:
    return is_tag(decl) or decl.kind == "macro"


def _is_scope_or_macro(decl: Decl) -> bool:
    return _is_scope(decl) or decl.kind == "macro"
