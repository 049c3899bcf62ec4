"""Questions that explain C, C++, CUDA and HIP: types, macros and specialisations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xref.facade.base import question
from xref.facade.navigation import NavigationQuestions
from xref.facade.pager import Pager
from xref.model.explanations import Expansion, Explanation, Specialisation, Specialisations, TypeChain
from xref.model.facts import Located
from xref.model.symbols import Target
from xref.navigate.present import Presenter

if TYPE_CHECKING:
    from xref.navigate.explain import Explainer


class ExplainingQuestions(NavigationQuestions):
    @question
    def type_of(self, target: Target, *, prefer: str | None = None) -> TypeChain:
        """The type that a name names or has, through each alias. For a function or an operator, it is the
        type returned. Where there is none, `reason` says why."""
        return self._explainer(target, prefer).type_chain()

    @question
    def expand(self, target: Target, *, prefer: str | None = None) -> Expansion:
        """The use of a macro, expanded. A name may come with arguments, as in `MIN(a, 2)`. Where there is
        nothing to expand, `reason` says why."""
        return self._explainer(target, prefer).expansion()

    @question
    def explain(self, target: Target, *, prefer: str | None = None) -> Explanation:
        """What a hover adds to a definition: the token meant, and its type or expansion if that is news."""
        return self._explainer(target, prefer).explanation()

    @question
    def specialisations(
        self, target: Target, *, prefer: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Specialisations:
        """A template and its specialisations. Those that the target's arguments rule out come last."""
        from xref.navigate.explain import Explainer

        navigator, page = self._navigator(prefer), Pager(limit, offset)
        presenter = Presenter(navigator.workspace)

        def present(found: tuple[Located, str | None]) -> Specialisation:
            return Specialisation(presenter.symbol(found[0]), found[0].decl.pattern, found[1])

        return Specialisations(
            page.cut(Explainer(navigator, target).specialisations(), present), **page.flags
        )

    def _explainer(self, target: Target, prefer: str | None) -> Explainer:
        from xref.navigate.explain import Explainer

        return Explainer(self._navigator(prefer), target)
