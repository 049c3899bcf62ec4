"""Which of several files another one most likely sees.

Only the asking file's own `#include` lines and the paths count. The answer then changes only when the asking
file or one of the candidates does, which keeps an update small.
"""

import posixpath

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

    def distance(self, path: str, key: int) -> tuple[bool, bool, int, bool, int, int, str]:
        """Lower is nearer. Past the folder that they share, one called `include` is likely on the path."""
        folders = path.split("/")[:-1]
        pairs = zip(self._folders, folders, strict=False)
        shared = next((n for n, (ours, theirs) in enumerate(pairs) if ours != theirs), None)
        if shared is None:
            shared = min(len(folders), len(self._folders))
        is_aside = shared < len(folders) and "include" not in folders[shared:]
        return path != self.path, not self.includes(path), -shared, is_aside, penalty(key), len(folders), path
