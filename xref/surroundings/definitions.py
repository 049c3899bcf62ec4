"""Finds the macros that a file uses in the index, with all that their expansion takes."""

import re
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from xref.languages import rules
from xref.languages.cfamily.items.known import (
    LONGEST_DEFINITION,
    MOST_ARMS,
    choose_arm,
    definition_of,
    for_declarations,
)
from xref.languages.cfamily.items.probe import try_macro
from xref.languages.cfamily.items.shapes import is_macro_word
from xref.languages.cfamily.items.tokens import KEYWORDS, STATEMENT_WORDS
from xref.languages.cfamily.macros import Macro
from xref.model.facts import Located, MacroUse
from xref.model.languages import C_FAMILY, SHADERS
from xref.store.filters import AllOf, Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has
from xref.surroundings.lending import may_lend
from xref.surroundings.nearest import Viewpoint

_NAMES_AT_ONCE = 500
_MOST_RIVALS = 4
_MOST_REMEMBERED = 100_000
_MOST_MACROS_PER_USE = 400

_find_called = re.compile(rb"([A-Za-z_]\w*+)\s*+\(").findall

Offer = list[Located]
"""The definitions of one macro in one file."""


class Supply(Struct):
    """What one use of a macro takes."""

    definitions: dict[str, bytes] = {}
    """By name. Empty if knowing them would change nothing."""
    names: set[str] = set()
    """All that were looked up, found or not."""
    paths: set[str] = set()
    """The files that answered."""
    called: frozenset[int] = frozenset()


class MacroDefinitions:
    """Remembers what it reads. Extracting a file again does not change its macros, so that stays true."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._offers: dict[str, list[Offer]] = {}
        self._offered = 0
        self._macros: dict[tuple[str, str], Macro] = {}
        self._supplies: dict[tuple[MacroUse, str, bool], Supply] = {}

    def move_to(self, snapshot: Snapshot) -> None:
        """Reads from a later commit, which must have the same macros."""
        self._snapshot = snapshot

    def make_room(self) -> None:
        """Call it between files. Otherwise a pass over a large tree would hold all of its macros."""
        if self._offered + len(self._macros) + len(self._supplies) > _MOST_REMEMBERED:
            self._offers, self._macros, self._supplies, self._offered = {}, {}, {}, 0

    def preload(self, names: Iterable[str]) -> None:
        missing = sorted(set(names) - self._offers.keys())
        for first in range(0, len(missing), _NAMES_AT_ONCE):
            group: dict[str, list[Offer]] = {name: [] for name in missing[first : first + _NAMES_AT_ONCE]}
            where = AllOf((has(Field.NAME, *group), has(Field.SYMBOL_KIND, "macro")))
            found = filter(_is_offered, self._snapshot.symbols_where(where, group.__contains__))
            ordered = sorted(found, key=lambda one: (one.decl.name, one.path, one.decl.offset))
            for (name, _), offer in groupby(ordered, key=lambda one: (one.decl.name, one.path)):
                group[name].append(list(offer)[-MOST_ARMS:])
            self._offers |= group
            self._offered += len(group) + len(ordered)

    def supplies(self, use: MacroUse, viewpoint: Viewpoint, is_c: bool) -> list[Supply]:
        """For the macro itself; and if it is a list, for the macro that is called with each entry."""
        offers = self._nearest(use.name, viewpoint, is_own_excluded=True)
        asked = Supply(names={use.name}, paths={offer[0].path for offer in offers})
        # Where equally near definitions differ, a guess could declare names that do not exist.
        if not offers or (len(offers) > 1 and len({definition_of(self._macro(each)) for each in offers}) > 1):
            return [asked]
        offer = offers[0]
        blank = replace(use, arguments=use.arguments and ("",) * len(use.arguments))
        supply = self._supply(blank, offer, is_c)
        entries = [word * (number in supply.called) for number, word in enumerate(use.arguments or ())]
        if not any(entries):
            return [asked, supply]
        return [asked, supply, self._try(replace(use, arguments=tuple(entries)), offer, is_c, viewpoint)]

    def _supply(self, use: MacroUse, offer: Offer, is_c: bool) -> Supply:
        key = use, offer[0].path, is_c
        if key not in self._supplies:
            self._supplies[key] = self._try(use, offer, is_c, None)
        return self._supplies[key]

    def _try(self, use: MacroUse, offer: Offer, is_c: bool, user: Viewpoint | None) -> Supply:
        """The macros within a macro are those nearest to its own file, so that its users share a trial."""
        settings, definer = self._snapshot.meta.syntax, Viewpoint(offer[0].path)
        supply = Supply()
        macros: dict[str, Macro | None] = {}
        called: set[bytes] = set()

        def look_up(name: str) -> Offer | None:
            word = name.encode()
            if word in KEYWORDS or word in STATEMENT_WORDS or rules.describes(name, settings):
                return None
            # A plain word is far more often a namesake of some macro than a use of it.
            if name != use.name and not (is_macro_word(word) or word in called):
                return None
            supply.names.add(name)
            if user is not None and name in (use.arguments or ()):
                return next(iter(self._nearest(name, user, is_own_excluded=True)), None)
            return offer if name == use.name else next(iter(self._nearest(name, definer)), None)

        def find(name: str) -> Macro | None:
            if name not in macros:
                chosen = look_up(name) if len(supply.names) < _MOST_MACROS_PER_USE else None
                macro = macros[name] = self._macro(chosen) if chosen else None
                if chosen and macro:
                    supply.paths.add(chosen[0].path)
                    called.update(_find_called(macro.body))
            return macros[name]

        verdict = try_macro(use, find, is_c, settings)
        if verdict.matters:
            supply.definitions = {name: definition_of(macro) for name, macro in macros.items() if macro}
        supply.called = verdict.called
        return supply

    def _nearest(self, name: str, viewpoint: Viewpoint, is_own_excluded: bool = False) -> list[Offer]:
        """The nearest definition, and a few that only their paths put behind it."""
        if name not in self._offers:
            self.preload([name])
        seen = [
            offer
            for offer in self._offers[name]
            if (
                not is_own_excluded
                if offer[0].path == viewpoint.path
                else viewpoint.sees_macros_of(offer[0].path)
            )
            and may_lend(self._snapshot, offer[0].path, viewpoint.path)
        ]
        if len(seen) < 2:
            return seen
        ranked = sorted((viewpoint.distance(offer[0].path, offer[0].key), offer) for offer in seen)
        return [offer for distance, offer in ranked[:_MOST_RIVALS] if distance[0] == ranked[0][0][0]]

    def _macro(self, offer: Offer) -> Macro:
        key = offer[0].path, offer[0].decl.name
        if key not in self._macros:
            self._macros[key] = choose_arm([for_declarations(self._text(one)) for one in offer])
        return self._macros[key]

    def _text(self, macro: Located) -> bytes:
        start, end = macro.decl.offset, macro.decl.end
        chunks = self._snapshot.chunks_between(macro.key, start, end)
        base = chunks[0].start if chunks else 0
        return b"".join(chunk.text for chunk in chunks)[start - base : end - base]


def _is_offered(located: Located) -> bool:
    """Whether this is a `#define` that is still in force at the end of its file."""
    decl = located.decl
    return (
        decl.kind == "macro"
        and located.language in C_FAMILY
        and located.language not in SHADERS
        and "undefined" not in decl.specifiers
        and decl.end - decl.offset <= LONGEST_DEFINITION
    )
