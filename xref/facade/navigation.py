"""Questions about names: where they are defined, used, called and launched."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

from xref.budget import Budget, listener
from xref.errors import BadInput
from xref.facade.base import IndexBase, check_paging, question
from xref.model.answer import Answer
from xref.model.symbols import (
    Bases,
    Calls,
    Definitions,
    Implementations,
    Includers,
    Launches,
    Outline,
    References,
    Symbol,
    Target,
    Twins,
)

if TYPE_CHECKING:
    from xref.model.facts import Located
    from xref.navigate.navigator import Navigator

T = TypeVar("T")

MAX_DEPTH = 20
_KERNEL_SEARCH_SECONDS = 15.0


class NavigationQuestions(IndexBase):
    """A target is a `Place`, or a name such as `resize` or `Tensor::resize`. `prefer` is a folder that wins
    ties, such as `arch/x86`. A place that holds no name gives an empty answer."""

    @question
    def outline(
        self,
        path: str,
        *,
        locals: bool = False,
        text: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Outline:
        """A file's symbols in file order; with `text`, those of that unsaved buffer."""
        from xref.navigate.listing import symbols_of_file

        navigator, page = self._navigator(), Pager(limit, offset)
        found = symbols_of_file(navigator.workspace, path, locals, text)
        return Outline(page.symbols(navigator, found), **page.flags)

    @question
    def symbols(self, query: str, *, limit: int | None = 100, offset: int = 0) -> Outline:
        """Symbols by name, best first: the name itself, then in any case, then names that start with it."""
        from xref.navigate.listing import symbols_named

        navigator, page = self._navigator(), Pager(limit, offset)
        return Outline(page.symbols(navigator, symbols_named(navigator.workspace, query)), **page.flags)

    @question
    def definition(
        self, target: Target, *, prefer: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Definitions:
        """Where a name is defined, best first, and then where it is declared and registered.

        On a definition, its declarations come first. On an `#include` line, the answer is the file.
        """
        from xref.navigate.jump import destinations
        from xref.navigate.present import Presenter

        navigator, page = self._navigator(prefer), Pager(limit, offset)
        presenter = Presenter(navigator.workspace)
        found = page.cut(destinations(navigator, target), lambda place: presenter.definition(*place))
        return Definitions(found, **page.flags)

    @question
    def references(
        self,
        target: Target,
        *,
        within: str | None = None,
        role: str | None = None,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> References:
        """The places that mean a symbol, or may: all of them, those `within` a file or folder, or those of
        one `role`. The symbol need not be defined in the tree."""
        from xref.navigate.references import ROLES, UseFinder

        if role and role not in ROLES:
            raise BadInput(f"there is no role {role!r}; give one of {', '.join(ROLES)}")
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject, finder = navigator.subject(target), UseFinder(navigator, page.budget)
        uses = finder.uses(subject, (within or "").strip("/"), [role] if role else ROLES) if subject else ()
        return References(page.cut(use.reference() for use in uses), **page.flags)

    @question
    def callers(
        self,
        target: Target,
        *,
        depth: int = 1,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Calls:
        """The calls and launches of a function, then those of its callers, down to `depth`."""
        from xref.navigate.calls import CallFinder

        _check_depth(depth)
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject, finder = navigator.subject(target), CallFinder(navigator, page.budget)
        return Calls(page.cut(finder.callers(subject, depth) if subject else ()), **page.flags)

    @question
    def callees(
        self,
        target: Target,
        *,
        depth: int = 1,
        to_kernel: bool = False,
        prefer: str | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> Calls:
        """What a function calls, down to `depth`. `to_kernel` keeps only the chains that end in a kernel
        launch, and looks at least 8 calls deep for them."""
        from xref.navigate.calls import CallFinder

        _check_depth(depth)
        navigator, page = self._navigator(prefer), Pager(limit, offset)
        if to_kernel and limit is not None:
            page.budget = Budget(_KERNEL_SEARCH_SECONDS)  # No chain is known until the search has ended.
        subject, finder = navigator.subject(target), CallFinder(navigator, page.budget)
        walk = finder.chains_to_kernels if to_kernel else finder.callees
        return Calls(page.cut(walk(subject, depth) if subject else ()), **page.flags)

    @question
    def implementations(
        self, target: Target, *, prefer: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Implementations:
        """A type's subclasses, a method's overrides, or the functions assigned to a field or registered
        under a name."""
        from xref.navigate.hierarchy import Hierarchy

        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject = navigator.subject(target)
        found = Hierarchy(navigator, page.budget).implementations(subject) if subject else ()
        return Implementations(page.symbols(navigator, found), **page.flags)

    @question
    def bases(
        self, target: Target, *, prefer: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Bases:
        """What a type derives from, nearest first; or the methods that a method overrides."""
        from xref.navigate.hierarchy import Hierarchy

        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject = navigator.subject(target)
        found = Hierarchy(navigator, page.budget).bases(subject) if subject else ()
        return Bases(page.symbols(navigator, found), **page.flags)

    @question
    def launches(
        self, target: Target, *, prefer: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Launches:
        """Where a kernel is launched, and with what configuration."""
        from xref.navigate.launches import launches_of

        navigator, page = self._navigator(prefer), Pager(limit, offset)
        subject = navigator.subject(target)
        return Launches(
            page.cut(launches_of(navigator, page.budget, subject) if subject else ()), **page.flags
        )

    @question
    def includers(self, path: str, *, limit: int | None = 100, offset: int = 0) -> Includers:
        """The `#include` lines that mean a file."""
        navigator, page = self._navigator(), Pager(limit, offset)
        navigator.workspace.snapshot.file(path)
        return Includers(page.cut(navigator.includes.includers(path)), **page.flags)

    @question
    def twin(self, path: str, *, limit: int | None = 100, offset: int = 0) -> Twins:
        """The HIP file that hipify makes of a CUDA file, or the CUDA file that a HIP file was made of."""
        from xref.navigate.twins import find_twins

        snapshot, page = self._snapshot(), Pager(limit, offset)
        snapshot.file(path)
        return Twins(page.cut(find_twins(snapshot, path)), **page.flags)

    def _navigator(self, prefer: str | None = None) -> Navigator:
        from xref.navigate.navigator import Navigator
        from xref.navigate.workspace import Workspace

        return Navigator(Workspace(self._snapshot(), prefer))


class Pager:
    """Takes one page from a lazy list, and remembers what the answer must say about the rest."""

    def __init__(self, limit: int | None, offset: int) -> None:
        check_paging(limit, offset)
        self.budget = Budget.for_limit(limit)
        self._limit = limit
        self._offset = offset
        self._more = False

    @property
    def flags(self) -> dict[str, Any]:
        return {"more": self._more, **asdict(Answer().with_caveat(self.budget.caveat))}

    def cut(self, items: Iterable[T], present: Callable[[T], Any] = lambda item: item) -> list[Any]:
        page: list[Any] = []
        take = listener().take or page.append
        for position, item in enumerate(items):
            if position - self._offset == self._limit:
                self._more = True
                break
            if position >= self._offset:
                take(present(item))
        return page

    def symbols(self, navigator: Navigator, found: Iterable[Located]) -> list[Symbol]:
        from xref.navigate.present import Presenter

        return self.cut(found, Presenter(navigator.workspace).symbol)


def _check_depth(depth: int) -> None:
    if not 1 <= depth <= MAX_DEPTH:
        raise BadInput(f"depth must be from 1 to {MAX_DEPTH}, not {depth}")
