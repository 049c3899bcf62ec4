"""A bounded cache that threads may share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class BoundedCache(Generic[V]):
    """Keeps the values used last, up to a total weight."""

    def __init__(self, capacity: int, weigh: Callable[[V], int]) -> None:
        self._room = capacity
        self._weigh = weigh
        self._entries: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], V]) -> V:
        with self._lock:
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                return entry[0]
        value = compute()  # Outside the lock: two threads may compute one value, but neither waits.
        weight = self._weigh(value)
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, weight
                self._room -= weight
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
        return value
