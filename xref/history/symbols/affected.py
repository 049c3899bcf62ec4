"""What depends on changed symbols, in the tree as it is indexed.

Every symbol gets its near neighbours before any gets the far ones, so a budget that runs out costs the least.
"""

import functools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple, Protocol

from xref.budget import Budget
from xref.declarations.space import execution_space
from xref.history import tree
from xref.history.symbols.items import language_of
from xref.languages.qualifiers import split_name
from xref.model.changes import RELATION_TITLES, Affected, AffectedGroup, ChangedSymbol, Changes
from xref.model.facts import FUNCTION_KINDS
from xref.model.languages import family_of, has_grammar
from xref.model.symbols import (
    Call,
    Calls,
    Definitions,
    Implementations,
    Listing,
    Place,
    Reference,
    References,
    Symbol,
    Target,
)
from xref.navigate.navigator import may_cross
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has

REACH = 8
"""Kernels, Python names and tests are sought this many calls up, whatever the depth asked for."""
_FOUND_FOR_EACH = 200
_FAR_RELATIONS = ("kernel", "python", "test")
_TEST_PATH = re.compile(
    r"(?i:(^|/)(\w*[_-])?((unit|self|g)?tests?|testing|__tests__)/)"
    r"|(^|/)test_[^/]*$|[-_.](unit)?(tests?|spec)\.\w+$|[a-z]Tests?\.\w+$"
)


class Lookups(Protocol):
    def definition(self, target: Target) -> Definitions: ...
    def references(self, target: Target, *, limit: int | None) -> References: ...
    def callers(self, target: Target, *, depth: int, limit: int | None) -> Calls: ...
    def implementations(self, target: Target, *, limit: int | None) -> Implementations: ...


class _Cause(NamedTuple):
    """A changed symbol, and where it or one that stands for it is today."""

    name: str
    place: Place
    is_sure: bool


def with_affected(
    changes: Changes,
    lookups: Lookups,
    place: tree.VersionedPath,
    depth: int,
    budget: Budget,
    most: int | None,
) -> Changes:
    impact = _Impact(lookups, place.tree.snapshot, depth, budget)
    impact.add(changes.symbols)
    affected, groups = impact.listed(changes.symbols, most)
    notes = []
    if changes.symbols and (new := changes.new_revision) and new != place.repository.head():
        name = place.tree.snapshot.view.revision
        sought = f"the tree of {name}" if name else "today's tree"
        notes.append(f"What is affected was sought in {sought}, not in that of {new[:8]}")
    if impact.is_cut:
        notes.append(f"The search above a symbol stops at {_FOUND_FOR_EACH} places, so there may be more")
    found = replace(changes, affected=affected, groups=groups, note=" ".join(f"{note}." for note in notes))
    return functools.reduce(Changes.with_caveat, impact.caveats, found)


class _Impact:
    def __init__(self, lookups: Lookups, snapshot: Snapshot, depth: int, budget: Budget) -> None:
        self._lookups, self._snapshot, self._depth, self._budget = lookups, snapshot, depth, budget
        self._found: dict[Hashable, Affected] = {}
        self._unfinished: set[str] = set()
        self._to_climb: list[_Cause] = []
        self._relation_of = functools.cache(self._relation)
        self.caveats: list[str] = []
        self.is_cut = False

    def add(self, symbols: list[ChangedSymbol]) -> None:
        wanted = sorted((one for one in symbols if one.change != "moved"), key=lambda one: one.urgency)
        for done, symbol in enumerate(wanted):
            if self._budget.spent():
                self._give_up(f"what depends on {len(wanted) - done:,} of the symbols", *RELATION_TITLES)
                return
            if symbol.change == "removed":
                self._add_remaining(symbol)
            else:
                self._add_near(symbol)
        for cause in self._to_climb:
            if self._budget.spent():
                self._give_up("all kernels, Python names and tests further up", *_FAR_RELATIONS)
                return
            self._add_calls(cause, REACH)

    def listed(
        self, symbols: list[ChangedSymbol], most: int | None
    ) -> tuple[list[Affected], list[AffectedGroup]]:
        """The surest and nearest of each group. What has changed itself is in the diff, so it comes late."""
        changed = {(symbol.path, symbol.qualified_name) for symbol in symbols}
        rows = sorted(
            self._found.values(),
            key=lambda a: (a.confidence != "resolved", (a.path, a.name) in changed, a.depth, a.path, a.line),
        )
        totals = Counter(row.relation for row in rows)
        relations = [relation for relation in RELATION_TITLES if totals[relation]]
        affected = [row for each in relations for row in [a for a in rows if a.relation == each][:most]]
        return affected, [
            AffectedGroup(each, totals[each], each not in self._unfinished) for each in relations
        ]

    def _add_remaining(self, symbol: ChangedSymbol) -> None:
        """A use that is bound to a namesake which is still defined is none of the removed symbol."""
        left = self._namesakes(symbol)
        if symbol.role != "definition" and left:
            return
        defined = [one for one in left if one.role == "definition"]
        # Its prototype may have been left behind, and then the uses are bound to that.
        orphans = [] if defined else left
        target = _place_of(orphans[0]) if orphans else symbol.name
        found = self._lookups.references(target, limit=_FOUND_FOR_EACH)
        self._note(found, "remaining")
        may_mean_it = self._file_test(symbol)
        for use in found.references:
            is_unbound = use.confidence != "resolved" and use.role not in ("definition", "declaration")
            if orphans or (is_unbound and may_mean_it(use.path)):
                self._add_use("remaining", use, symbol.qualified_name, is_sure=len(orphans) == 1)

    def _file_test(self, removed: ChangedSymbol) -> Callable[[str], bool]:
        """Where other classes have a method of that name too, a file must name this one's class."""
        family = family_of(language_of(self._snapshot, removed.path, b""))
        has_rivals = removed.kind == "method" and self._snapshot.symbols(removed.name, limit=1)
        owner = split_name(removed.container)[1].encode() if has_rivals else b""

        @functools.cache
        def may_mean_it(path: str) -> bool:
            record = self._snapshot.file(path)
            user = family_of(record.language)
            is_near = not owner or owner in self._snapshot.text(record.key)
            return is_near and (user == family or may_cross(user, family))

        return may_mean_it

    def _add_near(self, symbol: ChangedSymbol) -> None:
        for cause in self._today(symbol):
            if symbol.kind in FUNCTION_KINDS:
                self._add_calls(cause, self._depth)
            elif symbol.change != "added":
                uses = self._lookups.references(cause.place, limit=_FOUND_FOR_EACH)
                self._note(uses, "use", *_FAR_RELATIONS)
                for use in uses.references:
                    if use.role not in ("definition", "declaration"):
                        relation = self._group(cause, use.scope.qualified_name if use.scope else "", use)
                        self._add_use(relation or "use", use, cause.name, is_sure=cause.is_sure)
            if symbol.kind in ("method", "class", "struct", "interface", "trait"):
                self._add_overrides(cause)

    def _add_overrides(self, cause: _Cause) -> None:
        found = self._lookups.implementations(cause.place, limit=_FOUND_FOR_EACH)
        self._note(found, "override")
        for one in found.implementations:
            self._keep("override", one.qualified_name, one, 1, cause.is_sure, cause.name)

    def _add_calls(self, cause: _Cause, depth: int) -> None:
        found = self._lookups.callers(cause.place, depth=depth, limit=_FOUND_FOR_EACH)
        is_near = depth == self._depth
        self._note(found, *_FAR_RELATIONS, *(["caller"] if is_near else []))
        for call in found.calls:
            name = "" if call.caller == call.path else call.caller
            relation = self._group(cause, name, call)
            if relation or call.depth <= self._depth:
                is_sure = cause.is_sure and call.confidence == "resolved"
                self._keep(relation or "caller", name, call, call.depth, is_sure, cause.name)
        if depth < REACH and not found.more and any(call.depth == depth for call in found.calls):
            self._to_climb.append(cause)

    def _add_use(self, relation: str, use: Reference, cause: str, *, is_sure: bool) -> None:
        name = use.scope.qualified_name if use.scope else ""
        self._keep(relation, name, use, 1, is_sure and use.confidence == "resolved", cause)

    def _keep(
        self, relation: str, name: str, at: Call | Reference | Symbol, depth: int, is_sure: bool, cause: str
    ) -> None:
        """One row for each function; but each remaining use has to be mended."""
        key = relation, name, at.path, (at.line, at.column) if relation == "remaining" else None
        confidence = "resolved" if is_sure else "possible"
        row, known = (
            Affected(relation, name, at.path, at.line, at.column, depth, confidence, [cause]),
            self._found.get(key),
        )
        if known is None or (is_sure and known.confidence != confidence):
            self._found[key] = row
        elif known.confidence == confidence:
            nearest_first = sorted((known, row), key=lambda each: each.depth)
            causes = dict.fromkeys(each for one in nearest_first for each in one.causes)
            self._found[key] = replace(nearest_first[0], causes=list(causes))

    def _group(self, cause: _Cause, name: str, at: Call | Reference) -> str:
        """Python that calls Python is a plain caller."""
        relation = self._relation_of(name, at.path, at.line)
        is_plain = relation == "python" and self._snapshot.file(cause.place.path).language == "python"
        return "" if is_plain else relation

    def _relation(self, name: str, path: str, line: int) -> str:
        """The group of a place that is more than a plain caller or user."""
        if _TEST_PATH.search(path):
            return "test"
        language = self._snapshot.file(path).language
        if language in ("python", "cython"):
            return "python"
        declared = self._snapshot.symbols(split_name(name)[1], has(Field.OWNER, path)) if name else []
        # A name for Python stands where it is registered: in a binding, or in a table.
        is_registered = any(one.decl.role == "register" and one.decl.line == line for one in declared)
        is_dotted = "." in name.partition("(")[0].partition("<")[0]
        if is_registered or (
            is_dotted and (family_of(language) == "c" or not has_grammar(family_of(language)))
        ):
            return "python"
        return "kernel" if any(execution_space(self._snapshot, one) == "global" for one in declared) else ""

    def _namesakes(self, symbol: Symbol) -> list[Symbol]:
        found = self._lookups.definition(symbol.qualified_name).definitions
        return [one for one in found if one.qualified_name == symbol.qualified_name]

    def _today(self, symbol: ChangedSymbol) -> Iterator[_Cause]:
        """Since an older commit, it may have moved or changed again."""
        if (record := self._snapshot.find_file(symbol.path)) and any(
            (one.decl.line, one.decl.column, one.decl.end_line)
            == (symbol.line, symbol.column, symbol.end_line)
            for one in self._snapshot.symbols(symbol.name, has(Field.OWNER, record.path))
        ):
            yield _Cause(symbol.qualified_name, _place_of(symbol), True)
            return
        found = [one for one in self._namesakes(symbol) if one.role == symbol.role]
        in_file = [one for one in found if one.path == symbol.path]
        same = [one for one in in_file or found if symbol.signature.endswith(one.signature)]
        if best := same or in_file or found:
            yield _Cause(symbol.qualified_name, _place_of(best[0]), len(best) == 1 and bool(same or in_file))

    def _note(self, answer: Listing, *relations: str) -> None:
        self.is_cut |= answer.more
        if answer.more or answer.truncated:
            self._unfinished.update(relations)
        if answer.truncated and answer.caveat not in self.caveats:
            self.caveats.append(answer.caveat)

    def _give_up(self, what: str, *relations: str) -> None:
        self._unfinished.update(relations)
        self.caveats.append(f"{self._budget.caveat} before {what} could be found")


def _place_of(symbol: Symbol) -> Place:
    return Place(symbol.path, symbol.line, symbol.column)
