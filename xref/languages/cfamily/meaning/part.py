"""What the parts of a session share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from xref.languages.cfamily.meaning.types import Frame

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

DEEPEST = 600
"""Types, bases and constants that wait for one another. What lies deeper is unknown."""
LEVEL = 6
"""What one of them adds to the depth. An expression of the code asked about adds 1, since chains are long."""
MOST_STEPS = 20_000
"""A step works out one type, constant or member of an item, or tries one candidate."""
WAITING: Any = object()
"""Stands for an answer that is being worked out."""
MISSING: Any = object()

P = TypeVar("P", bound="Part")
N = TypeVar("N")
R = TypeVar("R")


class Part:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.catalog = session.catalog

    def circular(self) -> None:
        """Notes that something was asked for while it was being worked out."""
        self.session.cut()


def once(method: Callable[[P, N, Frame], R | None]) -> Callable[[P, N, Frame], R | None]:
    """Works a node out once in each frame, as one step. What needs itself, or lies too deep, is None."""

    @functools.wraps(method)
    def remembered(self: P, node: N, frame: Frame) -> R | None:
        key, memo = (method, node), frame.memo
        result: R | None = memo.get(key, MISSING)
        if result is not MISSING and result is not WAITING:
            return result
        session = self.session  # This is the hottest code of all, so `with session` is written out.
        depth = session.depth
        if frame.is_written:
            session.depth = depth + 1
        else:
            session.depth = depth + LEVEL
            session.steps += 1
        if result is WAITING or session.depth > DEEPEST or session.steps > MOST_STEPS:
            session.cut()
            result = None
        else:
            memo[key] = WAITING
            result = memo[key] = method(self, node, frame)
        session.depth = depth
        return result

    return remembered
