"""Which file an `#include` line means, and what that makes of the tree: a graph.

No include path is known, so a target means the file whose path ends so and that lies nearest.
"""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from xref.facts import Include
from xref.model.symbols import Includer
from xref.navigate.cache import BoundedCache
from xref.navigate.nearness import is_under, shared_folders
from xref.navigate.workspace import Workspace
from xref.store.filters import Field
from xref.store.snapshot import key_in
from xref.store.terms import has

_MAX_WALKED_FILES = 600
_SAMPLED_INCLUDERS = 16
_FILES_PER_FETCH = 256
_CACHED_PATHS = 200_000


def _spelled(include: Include) -> str:
    return posixpath.normpath(include.target.replace("\\", "/"))


class IncludeGraph:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._snapshot = workspace.snapshot
        self._paths: BoundedCache[list[str]] = self._snapshot.memo(
            "include graph", lambda: BoundedCache(_CACHED_PATHS, lambda paths: len(paths) + 2)
        )
        self._walks: dict[str, tuple[list[set[str]], Iterator[set[str]]]] = {}

    def files_meant(self, path: str, include: Include) -> tuple[list[str], bool]:
        """The files that an include line in `path` may mean, best first, and whether the first is sure."""
        target = _spelled(include)
        named = self._named(target.rpartition("/")[2])
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        if beside in named and beside != path and not include.angled:
            return [beside], True
        while target.startswith("../"):
            target = target[3:]
        ending = "/" + target
        fitting = [other for other in named if other != path and (other.endswith(ending) or other == target)]
        if len(fitting) < 2:
            return fitting, True
        prefer, project_of = self._workspace.prefer, self._snapshot.project_of

        def distance(other: str) -> tuple[int, ...]:
            # The folder that would have to be on the include path: best an ancestor, or its `include`.
            folder = other[: -len(target)].rstrip("/")
            owner = posixpath.dirname(folder) if posixpath.basename(folder) == "include" else folder
            return (
                not is_under(other, prefer),
                project_of(other) != project_of(path),
                not is_under(path, owner),
                -shared_folders(path, other),
                other.count("/"),
            )

        fitting.sort(key=distance)
        return fitting, distance(fitting[0])[:3] < distance(fitting[1])[:3]

    def nearest_included(self, path: str, paths: Collection[str]) -> set[str]:
        """Those of `paths` that a file includes in the fewest steps. The walk is bounded."""
        if path not in self._walks:
            self._walks[path] = [], self._levels(path)
        walked, rest = self._walks[path]
        for level in walked:
            if reached := level.intersection(paths):
                return reached
        for level in rest:
            walked.append(level)
            if reached := level.intersection(paths):
                return reached
        return set()

    def includers(self, path: str) -> Iterator[Includer]:
        """The lines that include a file, in the order of the files' rank."""
        return self._includers(path, None)

    def first_includer(self, path: str) -> str | None:
        found = self._includers(path, _SAMPLED_INCLUDERS)
        return max((one.path for one in found), key=lambda other: shared_folders(path, other), default=None)

    def _includers(self, path: str, most_files: int | None) -> Iterator[Includer]:
        name = path.rpartition("/")[2]
        keys = self._snapshot.keys(has(Field.INCLUDED, name))[:most_files]
        for first in range(0, len(keys), _FILES_PER_FETCH):
            for other, includes in self._snapshot.includes(
                key_in(keys[first : first + _FILES_PER_FETCH])
            ).items():
                for include in includes:
                    if include.target.endswith(name) and self.files_meant(other, include)[0][:1] == [path]:
                        yield Includer(other, include.line)

    def _levels(self, origin: str) -> Iterator[set[str]]:
        seen, buffer = {origin}, self._workspace.buffer
        is_unsaved = buffer is not None and buffer.path == origin
        direct = (
            self._targets(origin, buffer.facts.includes)
            if buffer and is_unsaved
            else self._included_by(origin)
        )
        level = set(direct) - seen
        while level:
            yield level
            seen |= level
            if len(seen) > _MAX_WALKED_FILES:
                return
            level = {target for path in level for target in self._included_by(path)} - seen

    def _targets(self, path: str, includes: Iterable[Include]) -> list[str]:
        return [meant for include in includes for meant in self.files_meant(path, include)[0][:1]]

    def _included_by(self, path: str) -> list[str]:
        def read() -> list[str]:
            return self._targets(path, self._snapshot.includes(has(Field.OWNER, path)).get(path, ()))

        return self._paths.get(("included by", path, self._workspace.prefer), read)

    def _named(self, name: str) -> list[str]:
        def read() -> list[str]:
            paths = (record.path for record in self._snapshot.files(has(Field.FILENAME, name)))
            return [path for path in paths if path.rpartition("/")[2] == name]

        return self._paths.get(name, read)
