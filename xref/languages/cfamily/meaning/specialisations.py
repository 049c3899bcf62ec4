"""Which definition a template has, given its arguments."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from xref.languages.binding import Site, site_of
from xref.languages.cfamily.meaning.part import Part
from xref.languages.cfamily.meaning.symbols import is_definition, symbols_among
from xref.languages.cfamily.meaning.templates import Deduction, both
from xref.languages.cfamily.meaning.types import (
    Body,
    Core,
    Frame,
    Kind,
    Lazy,
    keys_of,
    known,
)
from xref.languages.cfamily.trees.fragments import arguments_tree
from xref.languages.cfamily.trees.nodes import Derived, Node
from xref.model.facts import Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_MOST_ORDERED = 24
_SETTLED = Kind.BUILTIN, Kind.CLASS, Kind.ENUM
_FEW_SPECIALISATIONS = 3
_match_first_name = re.compile(r"<(?:\w*::)*(\w+)").match


class Fit(NamedTuple):
    home: Located
    frame: Frame
    fits: bool | None
    matched: int


class Specialisations(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._patterns: dict[tuple[Site, Frame], tuple[Frame, list[Lazy]]] = {}
        self._specialisations: dict[int, tuple[Sequence[Located], list[Located]]] = {}
        self._full: dict[int, dict[str, list[Located]]] = {}
        self._bodies: dict[Hashable, list[Body]] = {}

    def bodies(self, core: Core) -> list[Body]:
        """The definitions of a class template that its arguments may choose, the likeliest first."""
        assert core.decl is not None
        if self.session.is_exhausted:
            return []
        key: Hashable = None
        if len(self._listed(core.decl, core.family)) > _FEW_SPECIALISATIONS:
            # Each is tried in turn, so uses with the same arguments share the outcome.
            keys = keys_of(core.arguments or ())
            key = id(core.decl), id(core.family), core.outer, core.is_repeat, *keys
            if key in self._bodies:
                return self._bodies[key]
        fitting = self.choose(core.decl, core.family, core.outer, self.session.templates.all_arguments(core))
        sure = len(fitting) == 1
        bodies = [self.session.classes.body(core, one.home, one.frame, sure) for one in fitting]
        if key is not None and bodies and (not sure or None not in keys):
            self._bodies[key] = bodies
        return bodies

    def choose(
        self, primary: Located, family: Sequence[Located], owner: Body | None, given: Sequence[Lazy]
    ) -> list[Fit]:
        outer = self.session.frames.around(primary, owner)
        specialisations = self._listed(primary, family)
        if (
            len(specialisations) > _FEW_SPECIALISATIONS
            and given
            and (first := given[0].get())
            and first.core.decl
        ):
            # Nothing is more special than a full specialisation, and there may be thousands to try.
            for one in self._by_first_word(specialisations).get(first.core.last_name, ()):
                if (fit := self.fit(one, primary, family, owner, given)).fits:
                    return [fit]
        fits = [self.fit(one, primary, family, owner, given) for one in specialisations]
        fitting = sorted(
            (one for one in fits if one.fits is not False), key=lambda one: (not one.fits, -one.matched)
        )
        if len(fitting) > 1:
            winners = [one for one in fitting[:_MOST_ORDERED] if one.fits]
            fitting = [
                one
                for one in fitting
                if not any(
                    other is not one and self._is_more_special(other.home, one.home, primary, family, owner)
                    for other in winners
                )
            ]
        if (
            not any(one.fits for one in fitting)
            and not primary.decl.pattern
            and (is_definition(primary) or not fitting)
        ):
            general = Fit(primary, self.session.templates.bound_frame(primary, outer, given, family), True, 0)
            # Where little speaks for a specialisation, the general case is the likeliest.
            ahead = [one for one in fitting if one.matched > 1]
            fitting = [*ahead, general, *(one for one in fitting if one.matched <= 1)]
        return fitting

    def _listed(self, primary: Located, family: Sequence[Located]) -> list[Located]:
        key = id(family)
        if key not in self._specialisations:
            symbols = symbols_among(one for one in family if one.decl.pattern)
            origin = self.session.origin.path
            self._specialisations[key] = (
                family,
                [one[0] if len(one) == 1 else self.catalog.link(origin, one).found[0] for one in symbols],
            )
        return self._specialisations[key][1]

    def _by_first_word(self, specialisations: list[Located]) -> dict[str, list[Located]]:
        """The full specialisations, by the name of their first argument."""
        if id(specialisations) not in self._full:
            by_word = self._full[id(specialisations)] = {}
            for one in specialisations:
                if not one.decl.template_params and (word := _match_first_name(one.decl.pattern)):
                    by_word.setdefault(word[1], []).append(one)
        return self._full[id(specialisations)]

    def _pattern(
        self, home: Located, primary: Located, family: Sequence[Located], owner: Body | None
    ) -> tuple[Frame, list[Lazy]]:
        outer = self.session.frames.around(home, owner)
        key = site_of(home), outer
        if key not in self._patterns:
            frame = self.session.templates.variables(home.decl.template_params, home.path, outer, key)
            self._patterns[key] = frame, self._written_pattern(home, primary, family, frame)
        return self._patterns[key]

    def _written_pattern(
        self, home: Located, primary: Located, family: Sequence[Located], frame: Frame
    ) -> list[Lazy]:
        written = self.session.templates.arguments(arguments_tree(home.decl.pattern), frame)
        if (
            primary.decl.pattern
            or len(written) >= len(primary.decl.template_params)
            or "..." in home.decl.pattern
        ):
            return written
        return self.session.templates.bind_all(
            primary, (frame.outer or frame).nested(primary.path, {}), written, family
        )

    def fit(
        self,
        home: Located,
        primary: Located,
        family: Sequence[Located],
        owner: Body | None,
        given: Sequence[Lazy],
    ) -> Fit:
        variables, pattern = self._pattern(home, primary, family, owner)
        self.session.steps += 1
        deduction = Deduction(variables)
        fits = self.session.templates.unify_lists(pattern, given, deduction)
        if "volatile" in home.decl.pattern:
            fits = both(fits, _may_be_volatile(arguments_tree(home.decl.pattern), given))
        if fits is False:
            return Fit(home, variables, False, 0)
        bound = {one.name: deduction.bound.get(one.name) or known(None) for one in home.decl.template_params}
        outer = variables.outer or variables
        if deduction.postponed:
            written = self._written_pattern(home, primary, family, outer.nested(home.path, bound))
            fits = both(fits, self.session.templates.unify_lists(written, given, Deduction(None)))
        return Fit(home, outer.nested(home.path, bound), fits, deduction.matched)

    def _is_more_special(
        self, one: Located, other: Located, primary: Located, family: Sequence[Located], owner: Body | None
    ) -> bool:
        ours, theirs = (self._pattern(home, primary, family, owner) for home in (one, other))
        return self.session.templates.covers(theirs, ours[1]) and not self.session.templates.covers(
            ours, theirs[1]
        )


def _may_be_volatile(pattern: Sequence[Node], given: Sequence[Lazy]) -> bool | None:
    """A `Type` does not keep `volatile`, but an argument that is written with it is never sure."""
    for tree, lazy in zip(pattern, given, strict=False):
        while isinstance(tree, Derived) and not tree.is_volatile:
            tree = tree.base
        if isinstance(tree, Derived) and (one := lazy.get()) and one.sure and one.core.kind in _SETTLED:
            return False
    return None
