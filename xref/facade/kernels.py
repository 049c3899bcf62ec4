"""The question from a Python name, an operator or a function to the GPU kernels that it launches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xref.budget import Budget
from xref.errors import BadInput
from xref.facade.base import question
from xref.facade.navigation import MAX_DEPTH, NavigationQuestions
from xref.facade.pager import Pager
from xref.languages.rules.chain import rulebook
from xref.model.facts import Located
from xref.model.kernels import DEFAULT_DEPTH, Kernel, Kernels, LostTrail
from xref.model.symbols import Call, Symbol, Target
from xref.navigate.present import Presenter
from xref.navigate.targets import find_subject
from xref.store.filters import Field
from xref.store.terms import has

if TYPE_CHECKING:
    from xref.navigate.chain.search import Trail

_SEARCH_SECONDS = 15.0


class KernelQuestions(NavigationQuestions):
    @question
    def kernels(
        self,
        target: Target,
        *,
        depth: int = DEFAULT_DEPTH,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Kernels:
        """The GPU kernels that a function, an operator or a name such as `torch.lerp` may launch, likeliest
        first, each with the path to it; and where a trail was lost. Calls are followed to their end, and
        other operators down to `depth`."""
        from xref.navigate.chain.search import Reach, search
        from xref.navigate.chain.steps import name_of

        if not 0 <= depth <= MAX_DEPTH:
            raise BadInput(f"depth must be from 0 to {MAX_DEPTH}, not {depth}")
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        if limit is not None:
            page.budget = Budget(_SEARCH_SECONDS)  # The order is not known until the search has ended.
        subject, presenter = find_subject(navigator, target), Presenter(navigator.workspace)
        reach = search(navigator, page.budget, subject, depth) if subject else Reach([])

        def present(found: tuple[Located, Trail | None]) -> Kernel:
            symbol, via = presenter.symbol(found[0]), found[1].calls() if found[1] else []
            fields = {name: getattr(symbol, name) for name in Symbol.__dataclass_fields__}
            return Kernel(**fields, via=via, confidence=via[-1].confidence if via else "resolved")

        return Kernels(
            page.cut(reach.kernels, present),
            [_lost(trail) for trail in reach.lost],
            [trail.call(trail.length) for trail in reach.deeper],
            list(dict.fromkeys(map(name_of, reach.starts))),
            **page.flags,
        )

    def has_kernels(self) -> bool:
        """Whether the tree has CUDA or HIP files, or others that speak of a kernel decorator."""
        snapshot = self._snapshot()
        decorators = rulebook(snapshot.meta.syntax.chain).rules.kernel_decorators
        signs = (
            has(Field.LANGUAGE, "cuda", "hip"),
            has(Field.CODE, *(name.partition(".")[0] for name in decorators)),
        )
        return snapshot.memo("has kernels", lambda: any(map(snapshot.count, signs)))


def _lost(trail: Trail) -> LostTrail:
    via = trail.calls()
    return LostTrail(
        **{name: getattr(via[-1], name) for name in Call.__dataclass_fields__},
        reason=trail.step.reason,
        via=via,
    )
