"""Questions about names: where they are defined, used, called and launched."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from xref.budget import Budget
from xref.declarations.usage import Usage
from xref.errors import BadInput, NotFound
from xref.facade.base import IndexBase, question
from xref.facade.pager import Pager
from xref.model.links import ROLES
from xref.model.symbols import (
    Bases,
    CallPaths,
    Calls,
    Definitions,
    Derivations,
    Implementations,
    Includers,
    Launches,
    Outline,
    References,
    Target,
    Twins,
    target_of,
)
from xref.navigate.jump import destinations
from xref.navigate.listing import includers_of, symbols_named, symbols_of_file
from xref.navigate.navigator import Navigator
from xref.navigate.present import Presenter
from xref.navigate.targets import find_subject
from xref.navigate.twins import find_twins
from xref.navigate.workspace import Workspace

if TYPE_CHECKING:
    from xref.navigate.links.search import Use
    from xref.navigate.references import Narrowing

MAX_DEPTH = 20
_SEARCH_SECONDS = 15.0


class NavigationQuestions(IndexBase):
    """A target is a `Place`, or a name such as `resize` or `Tensor::resize`. `prefer` is a folder that wins
    ties, such as `arch/x86`. A place that holds no name gives an empty answer."""

    @question
    def outline(
        self,
        path: str,
        *,
        locals: bool = False,
        uses: bool = False,
        text: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Outline:
        """A file's symbols in file order; with `text`, those of that unsaved buffer. `uses` counts theirs."""
        navigator, page = self._navigator(), Pager(limit, offset)
        found = symbols_of_file(navigator.workspace, path, locals, text)
        if not uses:
            return Outline(page.symbols(navigator, found), **page.flags)
        presenter = Presenter(navigator.workspace)
        usage = Usage(
            navigator.workspace.snapshot, page.window(found), are_current=not navigator.links.outdated
        )
        return Outline(page.cut(found, lambda one: presenter.symbol(one, usage.shown(one))), **page.flags)

    @question
    def symbols(self, query: str, *, limit: int | None = 100, offset: int = 0) -> Outline:
        """Symbols by name, best first: the name itself, then in any case, then names that start with it."""
        navigator, page = self._navigator(), Pager(limit, offset)
        return Outline(page.symbols(navigator, symbols_named(navigator.workspace, query)), **page.flags)

    @question
    def definition(
        self, target: Target, *, prefer: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Definitions:
        """Where a name is defined, best first, and then where it is declared and registered.

        On a definition, its declarations come first. On an `#include` line, the answer is the file.
        """
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        presenter, places = Presenter(navigator.workspace), destinations(navigator, target)
        shown = [located for located, _ in page.window(places)]
        # Telling what unsaved text changes would take longer than the jump.
        usage = Usage(navigator.workspace.snapshot, shown, are_current=navigator.workspace.buffer is None)
        found = page.cut(places, lambda place: presenter.definition(*place, usage.shown(place[0])))
        return Definitions(found, **page.flags)

    @question
    def references(
        self,
        target: Target,
        *,
        within: str | None = None,
        role: str | None = None,
        confidence: str | None = None,
        overrides: bool = False,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> References:
        """The places that mean a symbol, or may: all of them, those `within` a file or folder, or those of
        one `role` or `confidence`. `overrides` adds those of the methods that override it. The symbol need
        not be defined in the tree."""
        from xref.navigate.references import UseFinder

        narrowing = _narrowing(within, confidence, role, overrides)
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        if (subject := find_subject(navigator, target)) is None:
            return References([], possible=0)
        finder = UseFinder(navigator, page.budget, subject, narrowing)
        listed: Counter[tuple[str, bool]] = Counter()

        def uses() -> Iterator[Use]:
            for use in finder.uses():
                listed[use.link.role, use.certain] += 1
                yield use

        found = page.cut(rest := uses(), finder.reference)
        counts = finder.count() if page.more else None
        page.find_total(navigator, rest, counts.total() if counts else None)
        if not page.is_counted:
            return References(found, **page.counted_flags)
        counts = counts or listed
        roles = {role: total for role in ROLES if (total := counts[role, True] + counts[role, False])}
        possible = sum(counts[role, False] for role in ROLES)
        return References(found, roles, possible, **page.counted_flags)

    @question
    def callers(
        self,
        target: Target,
        *,
        depth: int = 1,
        within: str | None = None,
        confidence: str | None = None,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Calls:
        """The calls and launches of a function, then those of its callers, down to `depth`. They can be
        narrowed as references are."""
        from xref.navigate.calls import CallFinder

        _check_depth(depth)
        narrowing = _narrowing(within, confidence)
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        if (subject := find_subject(navigator, target)) is None:
            return Calls([])
        finder = CallFinder(navigator, page.budget)
        found = page.cut(edges := finder.edges_to(subject, depth, narrowing), finder.call)
        page.find_total(
            navigator, edges, finder.count(subject, narrowing) if page.more and depth == 1 else None
        )
        return Calls(found, **page.counted_flags)

    @question
    def callees(
        self,
        target: Target,
        *,
        depth: int = 1,
        to_kernel: bool = False,
        within: str | None = None,
        confidence: str | None = None,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Calls:
        """What a function calls, down to `depth`. `to_kernel` keeps only the chains that end in a kernel
        launch, however long they are. `within` keeps calls of what is declared there."""
        from xref.navigate.calls import CallFinder

        _check_depth(depth)
        narrowing = _narrowing(within, confidence)
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        if to_kernel and limit is not None:
            page.budget = Budget(_SEARCH_SECONDS)  # No chain is known until the search has ended.
        if (subject := find_subject(navigator, target)) is None:
            return Calls([])
        if to_kernel:
            from xref.navigate.chain.search import calls_to_kernels

            calls = calls_to_kernels(navigator, page.budget, subject, narrowing)
            shown = page.cut(calls)
            page.count_rest(calls)
            return Calls(shown, **page.counted_flags)
        finder = CallFinder(navigator, page.budget)
        edges = (
            edge
            for edge in finder.edges_from(subject, depth)
            if narrowing.keeps(edge.found[:1], edge.certain)
        )
        found = page.cut(edges, finder.call)
        page.find_total(navigator, edges)
        return Calls(found, **page.counted_flags)

    @question
    def paths(
        self,
        from_: str,
        to: str,
        *,
        depth: int = 12,
        sure: bool = False,
        limit: int | None = 10,
        offset: int = 0,
    ) -> CallPaths:
        """The chains of at most `depth` calls from one function to another, shortest first, up to three calls
        longer than the shortest. `sure` follows no call that is only possible. Each end is a name, or
        PATH:LINE:COLUMN."""
        from xref.navigate.calls import CallFinder
        from xref.navigate.paths import PathFinder

        _check_depth(depth)
        navigator, page = self._navigator(), Pager(limit, offset)
        if limit is not None:
            page.budget = Budget(_SEARCH_SECONDS)
        calls = CallFinder(navigator, page.budget)
        start, goal = (find_subject(navigator, target_of(end)) for end in (from_, to))
        if start is None or not calls.bodies_of(start):
            raise NotFound(f"{from_} is no function or macro that this tree defines")
        if goal is None:
            raise NotFound(f"there is no name at {to}")
        if (
            not goal.binding.found
            and next(calls.calls_of(goal).uses(), None) is None
            and not page.budget.ran_out
        ):
            raise NotFound(f"this tree neither declares nor calls {to}")
        found = PathFinder(navigator, page.budget, calls, start, goal, sure).paths(depth)
        return CallPaths(page.cut(found, lambda path: list(map(calls.call, path))), **page.flags)

    @question
    def implementations(
        self,
        target: Target,
        *,
        within: str | None = None,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Implementations:
        """A type's subclasses, a method's overrides, or the functions assigned to a field or registered
        under a name."""
        from xref.navigate.hierarchy import Hierarchy

        navigator, page, narrowing = self._navigator(prefer), Pager(limit, offset), _narrowing(within)
        subject = find_subject(navigator, target)
        every = Hierarchy(navigator, page.budget).implementations(subject) if subject else ()
        found = page.symbols(navigator, rest := (one for one in every if narrowing.keeps([one], True)))
        page.find_total(navigator, rest)
        return Implementations(found, **page.counted_flags)

    @question
    def hierarchy(
        self,
        target: Target,
        *,
        depth: int = MAX_DEPTH,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Derivations:
        """Which type derives from which, up to `depth` steps from a type: its bases, then its subclasses."""
        from xref.navigate.hierarchy import Hierarchy

        _check_depth(depth)
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject = find_subject(navigator, target)
        steps = Hierarchy(navigator, page.budget).derivations(subject, depth) if subject else iter(())
        found = page.cut(steps)
        page.find_total(navigator, steps)
        return Derivations(found, **page.counted_flags)

    @question
    def bases(
        self, target: Target, *, prefer: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Bases:
        """What a type derives from, nearest first; or the methods that a method overrides."""
        from xref.navigate.hierarchy import Hierarchy

        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject = find_subject(navigator, target)
        found = Hierarchy(navigator, page.budget).bases(subject) if subject else ()
        return Bases(page.symbols(navigator, found), **page.flags)

    @question
    def launches(
        self,
        target: Target,
        *,
        within: str | None = None,
        confidence: str | None = None,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Launches:
        """Where a kernel is launched, and with what configuration."""
        from xref.navigate.launches import launches_of

        narrowing = _narrowing(within, confidence)
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject = find_subject(navigator, target)
        launches = launches_of(navigator, page.budget, subject, narrowing) if subject else iter(())
        found = page.cut(launches)
        page.find_total(navigator, launches)
        return Launches(found, **page.counted_flags)

    @question
    def includers(self, path: str, *, depth: int = 1, limit: int | None = 100, offset: int = 0) -> Includers:
        """The `#include` lines that mean a file, then those that mean its includers, up to `depth`."""
        _check_depth(depth)
        navigator, page = self._navigator(), Pager(limit, offset)
        navigator.workspace.snapshot.file(path)
        found = page.cut(lines := includers_of(navigator.includes, page.budget, path, depth))
        page.count_rest(lines)
        return Includers(found, **page.counted_flags)

    @question
    def twin(self, path: str, *, limit: int | None = 100, offset: int = 0) -> Twins:
        """The HIP file that hipify makes of a CUDA file, or the CUDA file that a HIP file was made of."""
        snapshot, page = self._snapshot(), Pager(limit, offset)
        snapshot.file(path)
        return Twins(page.cut(find_twins(snapshot, path)), **page.flags)

    def _navigator(self, prefer: str | None = None) -> Navigator:
        return Navigator(Workspace(self._snapshot(), prefer))


def _narrowing(
    within: str | None, confidence: str | None = None, role: str | None = None, overrides: bool = False
) -> Narrowing:
    from xref.navigate.references import Narrowing

    if role and role not in ROLES:
        raise BadInput(f"there is no role {role!r}; give one of {', '.join(ROLES)}")
    if confidence and confidence not in ("resolved", "possible"):
        raise BadInput(f"there is no confidence {confidence!r}; give resolved or possible")
    certain = confidence == "resolved" if confidence else None
    return Narrowing(
        posixpath.normpath(f"/{within or ''}").strip("/"), [role] if role else ROLES, certain, overrides
    )


def _check_depth(depth: int) -> None:
    if not 1 <= depth <= MAX_DEPTH:
        raise BadInput(f"depth must be from 1 to {MAX_DEPTH}, not {depth}")
