"""How long one question may take, and who waits for its answer."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from xref.errors import Unavailable

PAGE_SECONDS = 3.0
EVERYTHING_SECONDS = 120.0


class Listener(NamedTuple):
    is_gone: Callable[[], bool] | None = None
    take: Callable[[Any], None] | None = None
    """If set, it gets each item of a list as it is found, and the answer holds none. Nothing piles up then,
    and whoever has seen enough can stop it, so a whole list has no limit of time or size."""


_listener: ContextVar[Listener] = ContextVar("listener", default=Listener())  # noqa: B039  (It is immutable.)


def listener() -> Listener:
    return _listener.get()


@contextmanager
def listening(who: Listener) -> Iterator[None]:
    """For the questions that this thread asks within the block."""
    token = _listener.set(who)
    try:
        yield
    finally:
        _listener.reset(token)


_cuts: ContextVar[set[str] | None] = ContextVar("cuts", default=None)


@contextmanager
def noting_cuts() -> Iterator[None]:
    """Within the block, `cuts_so_far` tells for which causes this thread's answers were incomplete."""
    token = _cuts.set(set())
    try:
        yield
    finally:
        _cuts.reset(token)


def note_cut(cause: str) -> None:
    if (cuts := _cuts.get()) is not None:
        cuts.add(cause)


def cuts_so_far() -> frozenset[str]:
    return frozenset(_cuts.get() or ())


def check_wanted() -> None:
    is_gone = _listener.get().is_gone
    if is_gone and is_gone():
        raise Unavailable("the question was dropped, because its client has gone or the server is stopping")


class Budget:
    """A deadline that remembers whether it was ever found spent, so the answer can say it was cut short."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds
        self.ran_out = False
        self.skipped = ""
        """What the search left unread in order to keep to such a time."""

    @classmethod
    def for_limit(cls, limit: int | None) -> "Budget":
        """The budget for a page, or the far larger one for a whole list (`limit` None)."""
        if limit is not None:
            return cls(PAGE_SECONDS)
        return cls(math.inf if listener().take else EVERYTHING_SECONDS)

    @property
    def caveat(self) -> str:
        return f"the time limit of {self.seconds:g} s ran out" if self.ran_out else self.skipped

    def spent(self) -> bool:
        """Raises if nobody waits for the answer any more."""
        check_wanted()
        self.ran_out = self.ran_out or time.monotonic() > self._deadline
        return self.ran_out
