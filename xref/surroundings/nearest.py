"""Which of several files another one most likely sees.

Only the asking file's own `#include` lines and the paths count. The answer then changes only when the asking
file or one of the candidates does, which keeps an update small.
"""

import functools
import posixpath
from collections import Counter
from itertools import takewhile

from xref.store.rank import penalty

_SOURCE_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".m", ".mm", ".cppm", ".ixx")


def spelled(target: str) -> str:
    return posixpath.normpath(target.replace("\\", "/"))


def beside(origin: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), spelled(target)))


def may_mean(origin: str, target: str, path: str) -> bool:
    """Whether an `#include` of `target` in the file `origin` may lead to `path`."""
    return f"/{path}".endswith("/" + spelled(target)) or beside(origin, target) == path


class Viewpoint:
    def __init__(self, path: str, includes: tuple[str, ...] = ()) -> None:
        self.path = path
        self._folders = path.split("/")[:-1]
        self._includes = includes

    def includes(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return any(target.endswith(name) and may_mean(self.path, target, path) for target in self._includes)

    def sees_macros_of(self, path: str) -> bool:
        return not path.lower().endswith(_SOURCE_ENDINGS) or self.includes(path)

    def distance(self, path: str, key: int) -> tuple[tuple[int, ...], str]:
        """Lower is nearer: a file that is included, one in this folder or above, one in a folder from which
        others are included, and then by the folders that the two share."""
        folders = path.split("/")[:-1]
        shared = len(list(takewhile(bool, map(str.__eq__, self._folders, folders))))
        is_above = shared == len(folders)
        is_on_path = f"/{posixpath.dirname(path)}".endswith(self._included_folders)
        nearness = 0 if is_above else 1 if is_on_path else 2 if "include" in folders[shared:] else 3
        order = path != self.path, not self.includes(path), nearness, -shared, penalty(key), len(folders)
        return order, path

    @functools.cached_property
    def _included_folders(self) -> tuple[str, ...]:
        """The folder that most of its `#include` lines name, such as `/linux`, or those that tie."""
        counts = Counter(filter(None, map(posixpath.dirname, self._includes)))
        return tuple(f"/{folder}" for folder, count in counts.items() if count == max(counts.values()))
