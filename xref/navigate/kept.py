"""What the questions of one commit learn from the index, kept for the next ones."""

from collections.abc import Hashable
from typing import Any


class Kept:
    """Two generations of values: when the younger is full, the older is dropped. A value that is used moves
    to the younger. It takes no lock, since threads that race only lose entries."""

    def __init__(self, capacity: int) -> None:
        self._capacity = self._room = capacity
        self._younger: dict[Hashable, tuple[Any, int]] = {}
        self._older: dict[Hashable, tuple[Any, int]] = {}

    def get(self, key: Hashable) -> Any:
        """None if nothing is kept."""
        if entry := self._younger.get(key):
            return entry[0]
        entry = self._older.get(key)
        return entry and self.put(key, *entry)

    def put(self, key: Hashable, value: Any, weight: int = 1) -> Any:
        if self._room < 0:
            self._older, self._younger, self._room = self._younger, {}, self._capacity
        self._younger[key] = value, weight
        self._room -= weight
        return value
