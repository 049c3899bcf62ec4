"""Takes one page from a lazy list, and remembers what the answer must say about the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any, TypeVar

from xref.budget import Budget, listener
from xref.facade.base import check_paging
from xref.model.answer import Answer
from xref.model.facts import Located
from xref.model.symbols import Symbol
from xref.navigate.navigator import Navigator
from xref.navigate.present import Presenter

T = TypeVar("T")

_COUNTING_SECONDS = 1.0
"""So long, a page waits for its total."""


class Pager:
    def __init__(self, limit: int | None, offset: int) -> None:
        check_paging(limit, offset)
        self.budget = Budget.for_limit(limit)
        self.more = False
        self._limit, self._offset = limit, offset
        self._seen = 0
        self._has_seen_all = False
        self._caveat: str | None = None
        """That of the page. Time that runs out later only costs the total."""

    @property
    def is_counted(self) -> bool:
        return self._has_seen_all and not self.flags["truncated"]

    @property
    def flags(self) -> dict[str, Any]:
        caveat = self.budget.caveat if self._caveat is None else self._caveat
        return {"more": self.more, **asdict(Answer().with_caveat(caveat))}

    @property
    def counted_flags(self) -> dict[str, Any]:
        return self.flags | {"total": self._seen, "total_is_exact": self.is_counted}

    def window(self, items: list[T]) -> list[T]:
        """Those that `cut` will take."""
        return items[self._offset : None if self._limit is None else self._offset + self._limit]

    def cut(self, items: Iterable[T], present: Callable[[T], Any] = lambda item: item) -> list[Any]:
        page: list[Any] = []
        take = listener().take or page.append
        for self._seen, item in enumerate(items, 1):
            if self._limit is not None and self._seen > self._offset + self._limit:
                self.more = True
                break
            if self._seen > self._offset:
                take(present(item))
        self._has_seen_all, self._caveat = not self.more, self.budget.caveat
        return page

    def symbols(self, navigator: Navigator, found: Iterable[Located]) -> list[Symbol]:
        return self.cut(found, Presenter(navigator.workspace).symbol)

    def find_total(self, navigator: Navigator, rest: Iterator[object], known: int | None = None) -> None:
        """Takes a total that is known, or else counts what `cut` has left, if that is only lookups."""
        if self.more and known is not None:
            self._seen, self._has_seen_all = known, True
        elif navigator.links.are_mostly_stored:
            self.count_rest(rest)

    def count_rest(self, rest: Iterator[object]) -> None:
        if self.more:
            counting = Budget(_COUNTING_SECONDS)
            for _ in rest:
                self._seen += 1
                if counting.spent():
                    break
            self._has_seen_all = not (counting.ran_out or self.budget.ran_out)
