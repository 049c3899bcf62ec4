"""What the parts of a session share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from xref.languages.cfamily.meaning.types import Frame

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

P = TypeVar("P", bound="Part")
N = TypeVar("N")
R = TypeVar("R")


class Part:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.catalog = session.catalog


def once(method: Callable[[P, N, Frame], R | None]) -> Callable[[P, N, Frame], R | None]:
    """Works a node out once in each frame, as one step. What needs itself, or lies too deep, is None."""

    @functools.wraps(method)
    def remembered(self: P, node: N, frame: Frame) -> R | None:
        key, memo = (method, node), frame.memo
        if key not in memo:
            with self.session as allowed:
                if not allowed:
                    return None
                memo[key] = None
                memo[key] = method(self, node, frame)
        result: R | None = memo[key]
        return result

    return remembered
