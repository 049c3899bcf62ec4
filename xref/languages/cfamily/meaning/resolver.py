"""Binds the names and operators of the C family."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from xref.languages.binding import OUTSIDE, UNKNOWN, Binding, distinct, is_header, site_of
from xref.languages.brackets import in_directive
from xref.languages.cfamily.keywords import C_KEYWORDS, KEYWORDS
from xref.languages.cfamily.meaning.calls import call_of
from xref.languages.cfamily.meaning.catalog import Catalog
from xref.languages.cfamily.meaning.guesses import Guesser, likeliest_owners
from xref.languages.cfamily.meaning.lookup import accepts, is_undeclared_variable
from xref.languages.cfamily.meaning.names import marked_local
from xref.languages.cfamily.meaning.objc import is_sent, member_signature
from xref.languages.cfamily.meaning.overloads import Candidate
from xref.languages.cfamily.meaning.part import MOST_STEPS
from xref.languages.cfamily.meaning.session import Session
from xref.languages.cfamily.meaning.symbols import symbols_among
from xref.languages.cfamily.meaning.targets import definitions_first
from xref.languages.cfamily.meaning.types import Found, Frame, Wanted
from xref.languages.cfamily.meaning.unspelled import may_run
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Action, Name, Word
from xref.languages.cfamily.trees.units import Unit, units_of
from xref.languages.cfamily.trees.words import is_as_written, word_at
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, Decl, Located

A = TypeVar("A")
B = TypeVar("B")
R = TypeVar("R")

_ATTEMPTS = 3
_MAY_BE_CALLEE = nodes.Member, nodes.Choice, nodes.Operation
_search_macro_test = re.compile(rb"(?:#\s*(?:el)?ifn?def|#\s*undef|\bdefined\s*\(?)\s*\Z").search
_search_import = re.compile(rb"(?:\A|[;\n])\s*(?:export\s+)?(?:import|module)\s+\Z").search


class CFamilyResolver:
    """Serves one question."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._session: Session | None = None
        self._stretch: tuple[Source | None, int, int, Unit | None] = None, 0, 0, None
        self._units: set[Unit] = set()
        """Those of the file at hand, which are held so that none is parsed twice."""

    def session(self, source: Source) -> Session:
        """A new one, for a question of several parts."""
        return Session(self.catalog, source)

    def _unit_at(self, source: Source, offset: int) -> Unit:
        """Names are mostly asked for in order, so the last unit is tried first."""
        last, start, end, unit = self._stretch
        if last is not source or not start <= offset < end or unit is None:
            if last is not source:
                self._units = set()
            unit, end = units_of(source).stretch_at(offset)
            self._stretch = source, offset, end, unit
            self._units.add(unit)
        return unit

    def _ask(self, source: Source, question: Callable[[Session, A, B], R], first: A, second: B) -> R:
        """Gives what a new session would answer. The last one is used again for as long as that holds."""
        session, self._session = self._session, None  # An exception would leave it in pieces.
        if session is not None and session.origin is source:
            session.is_reused = True
            answer = question(session, first, second)
            if not session.is_cut and session.steps <= MOST_STEPS:
                self._session = session
                return answer
        session = Session(self.catalog, source)
        answer = question(session, first, second)
        self._session = None if session.is_cut or session.is_exhausted else session
        return answer

    def bind(self, source: Source, start: int, end: int) -> Binding:
        return self._ask(source, self._bind_within_limits, start, end)

    def _bind_within_limits(self, session: Session, start: int, end: int) -> Binding:
        binding = self._bind(session, start, end)
        if session.shaders:
            binding = session.shaders.judged(binding, start)
        return binding._replace(certain=False) if session.steps > MOST_STEPS else binding

    def _bind(self, session: Session, start: int, end: int) -> Binding:
        source = session.origin
        if session.objc and (binding := session.objc.bind(start, end, self._unit_at(source, start))):
            return binding
        if start not in session.unusual_places:
            unit = self._unit_at(source, start)
            word = unit.tree.words.get(start)
            is_plain = not unit.is_macro and start not in unit.tree.locals
            if is_plain and word is not None and is_as_written(word, source, unit, end):
                return self._bind_word(session, word, unit, session.frames.of_unit(source, unit))
        name = source.text[start:end].decode(errors="replace")
        here = source.decls_at(start)
        if here and (declared := [decl for decl in here if decl.is_symbol and _is_declared_here(decl, name)]):
            return session.targets.declared_by(
                source, next((one for one in declared if one.name == name), declared[0])
            )
        unit = self._unit_at(source, start)
        if (special := self._outside_code(session, unit, name, start)) is not None:
            return special
        word = word_at(source, unit, start, end)
        return self._bind_word(session, word, unit, session.frames.of_unit(source, unit))

    def _outside_code(self, session: Session, unit: Unit, name: str, start: int) -> Binding | None:
        """For a name that is declared here, a keyword, a module, or one that a directive tests."""
        source = session.origin
        parameters = unit.tree.root.outer if unit.is_macro else None
        if parameters is not None and name in parameters.locals and start >= unit.start:
            return session.targets.of_local(parameters.locals[name][0])
        if local := unit.tree.locals.get(start):
            return session.targets.of_local(local)
        is_read = start in unit.tree.words and not unit.is_macro
        if start in source.local_marks(name):
            marked = marked_local(source, name, start, unit.reach)
            if marked and marked.decl.offset == start and marked.decl.is_symbol:
                return Binding([source.locate(marked.decl)], True)
        before = max(start - 40, 0)
        if start in session.unusual_places and _search_import(source.masked, before, start):
            modules = [one for one in self.catalog.declared(name) if one.decl.kind == "module"]
            return Binding(definitions_first(modules), True) if modules else None
        if is_read:
            return None
        is_tested = not unit.is_macro or _search_macro_test(source.masked, before, start)
        if (
            is_tested
            and in_directive(source.masked, start)
            and not marked_local(source, name, start, unit.reach)
        ):
            frame = session.frames.of_unit(source, unit)
            if found := session.preprocessor.macro_meant(name, frame, None, start, True):
                return session.preprocessor.in_force(found.decls, source.path, start)
            if b"pragma" not in source.masked[slice(*source.line_bounds(start))]:
                return UNKNOWN
        is_keyword = name in (C_KEYWORDS if source.language == "c" else KEYWORDS)
        return OUTSIDE if is_keyword and not marked_local(source, name, start, unit.reach) else None

    def _bind_word(self, session: Session, word: Word, unit: Unit, frame: Frame) -> Binding:
        source = session.origin
        if isinstance(word.parent, nodes.Label):
            labels = [
                one
                for one in unit.tree.words.values()
                if isinstance(one.parent, nodes.Label) and one.parent.is_target
            ]
            spots = [one.offset for one in labels if one.text == word.text]
            decls = [source.declaration(word.text, "label", at, at, at + len(word.text)) for at in spots]
            return Binding(list(map(source.locate, decls)), True)
        found = session.names.found(word, frame)
        if found is not None and found.local is not None:
            return session.targets.of_local(found.local)
        call = call_of(word)
        if call is not None and (resolution := session.calls.resolution(call, frame)):
            return session.targets.of_call(resolution)
        if found is not None and found.namespace is not None and self.catalog.namespace(found.namespace):
            return session.targets.namespace(found.namespace)
        if found is None or not found.decls:
            scope = session.names.scope_of(word, frame) if _may_name_namespace(word, source) else None
            if isinstance(scope, str) and self.catalog.namespace(scope):
                return session.targets.namespace(scope)
        if found is not None and found.parameter is not None:
            marked = source.local_at(word.text, word.offset)
            return Binding([source.locate(marked.decl)], True) if marked else OUTSIDE
        if found is not None and found.decls and not is_undeclared_variable(found, source.path):
            return session.targets.of_lookup(found, word, frame)
        if found is not None and not found.decls and _is_surely_outside(found):
            return OUTSIDE._replace(runners_up=found.rivals)
        if isinstance(word.parent, Name) and (
            local := session.preprocessor.declared_by_macro(word.parent, frame)
        ):
            return session.targets.of_local_at(*local)
        if found is not None and found.decls:
            return session.targets.of_lookup(found, word, frame)
        return self._by_name_alone(session, word, frame)

    def _by_name_alone(self, session: Session, word: Word, frame: Frame) -> Binding:
        """No scope is known to hold the name, so its namesakes are offered."""
        source, name = session.origin, word.parent
        is_member = not isinstance(name, Name) or (
            isinstance(name.parent, nodes.Member) and name.parent.name is name and word is name.words[-1]
        )
        call = call_of(word)
        found = session.targets.namesakes(word.text, source.path, True if is_member else None)
        if isinstance(name, Name) and not is_member:
            found = self._fitting_its_place(session, name, word, frame, found)
        elif call is None:
            found = [one for one in found if one.decl.kind == "field"] or found
        if call is not None:
            found = session.targets.taking(found, session.calls.arguments(call.arguments, frame))
        if not found:
            macro = session.preprocessor.macro_meant(word.text, frame, None, word.offset, True)
            return (
                session.targets.of_lookup(macro, word, frame)._replace(certain=is_member)
                if macro
                else UNKNOWN
            )
        if not session.ranks_guesses and (is_member or any(one.decl.container for one in found)):
            return Binding(found, False)
        first, *others = likeliest_owners(self.catalog, source, word.offset, found)
        symbols = symbols_among(first)
        if call is not None and len(symbols) > 1 and first[0].decl.kind in FUNCTION_KINDS:
            body = session.frames.owner_of(first[0])
            candidates = [Candidate(symbol, body) for symbol in symbols]
            site = session.calls.site(call, word, frame)._replace(receiver=None)
            symbols = [one.symbol for one in session.overloads.choose(candidates, site).ranked]
        best = self.catalog.link(source.path, symbols[0])
        # A source file may be included, and `struct a` declares its type wherever that is defined.
        is_only = (
            not others
            and len(symbols) == 1
            and not is_member
            and not first[0].decl.container
            and best.certain
        )
        is_seen = is_only and (
            (isinstance(name, Name) and name.tagged) or bool(self.catalog.reached(source.path, first))
        )
        if is_seen and isinstance(name, Name) and len(name.words) == 1:
            return best
        rest = definitions_first([*best.found[1:], *(one for same in others for one in same), *first])
        return Binding(distinct([best.found[0], *rest]), False)

    def _fitting_its_place(
        self, session: Session, name: Name, word: Word, frame: Frame, found: list[Located]
    ) -> list[Located]:
        wanted = (
            Wanted.SCOPE
            if word is not name.words[-1] or name.is_type
            else Wanted.TAG
            if name.tagged
            else Wanted.ANYTHING
        )
        found = [one for one in found if accepts(wanted, one.decl)]
        before = (
            session.names.scope_of(name.words[name.words.index(word) - 1], frame)
            if word is not name.words[0]
            else ""
        )
        if not isinstance(before, str) or name.base is not None:
            return [one for one in found if one.decl.container and one.decl.kind != "function"]
        free = [one for one in found if one.decl.kind not in ("field", "method")]
        if before and self.catalog.namespace(before):
            # What a generated header would declare is not found, but is more likely nested than foreign.
            free = [one for one in free if f"{one.decl.container}::".startswith(f"{before}::")] or free
        is_qualified = bool(before) or name.rooted
        if is_qualified or frame.is_c:
            return [one for one in free if before or not name.rooted or not one.decl.container] or (
                [] if is_qualified or call_of(word) else found
            )
        return free if free and not frame.in_macro and not frame.own_class else found

    # What a jump adds

    def likeliest_first(self, source: Source, start: int, end: int, binding: Binding) -> Binding:
        """Puts first what an undecided name means with the arguments that its templates are given."""
        unit = units_of(source).at(start)
        binding, strict, frame = self._ask(source, self._ranked, start, end)
        if len(binding.found) < 2 or binding.found[0].decl.selector:
            return binding
        if strict is not None and strict.rivals and strict.body and not strict.body.home.decl.pattern:
            return binding  # The general case of a known template says more than any one use of it.
        read: set[str] = set()
        for attempt in range(_ATTEMPTS if any(level.parameters for level in frame.outwards()) else 0):
            guessing = Guesser(self.catalog, source, start, attempt, read).session
            word, frame = word_at(source, unit, start, end), guessing.frames.of_unit(source, unit)
            found = guessing.names.found(word, frame)
            call = call_of(word)
            if (found is not None and found.decls) or (call and guessing.calls.resolution(call, frame)):
                likely = self._bind_word(guessing, word, unit, frame).found[:1]
                return binding._replace(found=distinct([*likely, *binding.found]))
        return binding

    def _ranked(self, session: Session, start: int, end: int) -> tuple[Binding, Found | None, Frame]:
        source = session.origin
        unit = self._unit_at(source, start)
        frame = session.frames.of_unit(source, unit)
        session.ranks_guesses = True
        binding = self._bind_within_limits(session, start, end)
        session.ranks_guesses = False
        return binding, session.names.found(word_at(source, unit, start, end), frame), frame

    # Uses that spell no name

    def implied(self, source: Source, unit: Unit, name: str = "") -> Iterator[tuple[int, Binding]]:
        """The functions that a unit runs without naming them: all, or at least those called `name`.
        What a macro's text runs stands at the macro's name."""
        if source.language == "c" and not is_header(source.path):
            return
        for action in unit.tree.actions:
            if not name or may_run(action, name):
                yield from self._ask(source, _run_by, unit, (action, name))
        for word in () if unit.is_macro else unit.tree.free_words():
            if not name or self.catalog.macros(word.text):
                yield from self._ask(source, _run_by_macro, unit, word)

    def implied_at(self, source: Source, offset: int) -> Binding | None:
        unit = units_of(source).at(offset)
        for action in reversed(unit.tree.actions):
            if isinstance(action, nodes.Conversion):
                continue  # It stands at a name, which has a meaning of its own.
            width = (
                len(action.symbol.lstrip('"'))
                if isinstance(action, nodes.Operation) and action.symbol != "[]"
                else 1 + isinstance(action, nodes.Member)
            )
            spots = [action.offset]
            if isinstance(action, nodes.Construct):
                spots += [action.braces.offset] if action.braces else []
            elif isinstance(action, nodes.Call) and (word := nodes.last_word(action.callee)):
                spots.append(word.offset)
            if any(spot <= offset < spot + width for spot in spots):
                for at, binding in self._ask(source, _run_by, unit, (action, "")):
                    if at in spots:
                        return binding
        return None

    # What else navigation asks

    def is_called(self, source: Source, offset: int) -> bool | None:
        """None where the grammar did not read the name."""
        if source.language == "objc" and (sent := is_sent(source, offset)) is not None:
            return sent
        word = self._unit_at(source, offset).tree.words.get(offset)
        if word is None:
            return False if source.masked[offset - 1 : offset] == b"~" else None
        if call_of(word):
            return True
        holder = word.parent and word.parent.parent
        while isinstance(holder, _MAY_BE_CALLEE) and not (
            isinstance(holder, nodes.Operation) and holder.symbol != "*"
        ):
            if isinstance(holder.parent, nodes.Call) and holder.parent.callee is holder:
                return None if not isinstance(holder, nodes.Choice) else True
            holder = holder.parent
        return False

    def slot_of(self, source: Source, offset: int) -> Located | None:
        """The field that the name at an offset fills by its position in a braced list."""
        unit = units_of(source).at(offset)
        word = unit.tree.words.get(offset)
        item = word and word.parent
        if item is not None and isinstance(item.parent, nodes.Operation) and item.parent.symbol == "&":
            item = item.parent
        if item is None or not isinstance(item.parent, nodes.Braces):
            return None
        field = self._ask(source, _slot, unit, item)
        return field.decls[0] if field else None

    def take_the_same(self, one: Located, other: Located) -> bool:
        """False where two methods are known to differ in their parameters."""
        if one.decl.selector or other.decl.selector:
            return member_signature(one.decl) == member_signature(other.decl)
        ours, theirs = one.decl.params or (), other.decl.params or ()
        if len(ours) != len(theirs) or ("const" in one.decl.specifiers) != ("const" in other.decl.specifiers):
            return False
        if ours == theirs:
            return True
        session = self.session(self._session.origin if self._session else self.catalog.source_of(one))
        frames = [session.frames.around(each, session.frames.owner_of(each)) for each in (one, other)]
        for texts in zip(ours, theirs, strict=True):
            types = [
                session.expressions.type_of(type_tree(text), frame)
                for text, frame in zip(texts, frames, strict=True)
            ]
            if (
                session.templates.same(
                    *(each and (each if each.reference else each.decayed()) for each in types)
                )
                is False
            ):
                return False
        return True


def _run_by(session: Session, unit: Unit, sought: tuple[Action, str]) -> list[tuple[int, Binding]]:
    frame = session.frames.of_unit(session.origin, unit)
    found = []
    for at, resolution in session.unspelled.run_by(sought[0], frame, sought[1]):
        found.append((at, session.targets.of_call(resolution)))
    return (
        [(at, one._replace(certain=False)) for at, one in found] if found and session.is_exhausted else found
    )


def _run_by_macro(session: Session, unit: Unit, word: Word) -> list[tuple[int, Binding]]:
    runs = session.invocations.run_by(word, session.frames.of_unit(session.origin, unit))
    if not runs:
        return []
    bindings = {
        (tuple(map(site_of, one.found)), one.certain): one for one in map(session.targets.of_call, runs)
    }
    return [
        (word.offset, one._replace(certain=False) if session.is_exhausted else one)
        for one in bindings.values()
    ]


def _slot(session: Session, unit: Unit, item: nodes.Node) -> Found | None:
    return session.initializers.slot(item, session.frames.of_unit(session.origin, unit))


def _is_declared_here(decl: Decl, name: str) -> bool:
    """False at the name of a macro whose expansion declares something else."""
    return decl.kind != "module" and (decl.name == name or decl.offset != decl.start)


def _may_name_namespace(word: Word, source: Source) -> bool:
    name = word.parent
    if not isinstance(name, Name) or word.arguments is not None:
        return False
    line_start = source.line_bounds(word.offset)[0]
    return word is not name.words[-1] or b"namespace" in source.masked[line_start : word.offset]


def _is_surely_outside(found: Found) -> bool:
    """Of a type that is only not known, as a generated class is, a member may yet be the tree's."""
    return found.sure and (found.owner is None or found.owner.core.name.startswith("std::"))
