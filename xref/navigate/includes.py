"""Which file an `#include` line means, and what that makes of the tree: a graph.

No include path is known, so a target means the file whose path ends so and that lies nearest.
"""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from xref.cache import BoundedCache
from xref.declarations.exposure import include_owner
from xref.languages.joined import generated
from xref.model.facts import Include
from xref.model.symbols import Includer
from xref.navigate.nearness import is_under, shared_folders
from xref.navigate.workspace import Workspace
from xref.store.filters import Field
from xref.store.snapshot import key_in
from xref.store.terms import has
from xref.symlinks import Symlinks

_MAX_WALKED_FILES = 600
_MAX_GUESSED_FILES = 300
_SAMPLED_INCLUDERS = 16
_FILES_PER_FETCH = 256
_CACHED_PATHS = 200_000


class _Choice(NamedTuple):
    """What an include line spells, and the paths that end so. A path may lead through a symbolic link."""

    target: str
    files: tuple[str, ...]
    may_be_system: bool = False
    """As `<stdio.h>` is, even if the tree holds a file of that name."""


class _Distance(NamedTuple):
    not_preferred: bool
    other_project: bool
    off_path: bool
    unshared: int
    depth: int


def _spelled(include: Include) -> str:
    return posixpath.normpath(include.target.replace("\\", "/"))


class IncludeGraph:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._snapshot = workspace.snapshot
        self._paths: BoundedCache[list[str]] = self._snapshot.memo(
            "files by name", lambda: BoundedCache(_CACHED_PATHS, lambda paths: len(paths) + 2)
        )
        self._edges: BoundedCache[list[_Choice]] = self._snapshot.memo(
            "include graph", lambda: BoundedCache(_CACHED_PATHS, lambda edges: len(edges) + 2)
        )
        self._symlinks = Symlinks.of(self._snapshot)
        self._walks: dict[str, tuple[list[set[str]], Iterator[set[str]]]] = {}
        self._guessed: dict[str, set[str]] = {}

    def files_meant(self, path: str, include: Include) -> tuple[list[str], bool]:
        """The files that an include line in `path` may mean, best first, and whether the first is sure."""
        ranked = self._ranked(path, self._choice(path, include))
        return [other for _, other in ranked], len(ranked) < 2 or ranked[0][0][:3] < ranked[1][0][:3]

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

    def are_guesses(self, path: str, reached: set[str]) -> bool:
        """Whether `nearest_included` came to these files only through a line that may mean another file."""
        return reached <= self._guessed.get(path, set())

    def includers(self, path: str) -> Iterator[Includer]:
        """The lines that include a file, in the order of the files' rank."""
        return self._includers(path, None)

    def first_includer(self, path: str) -> str | None:
        found = self._includers(path, _SAMPLED_INCLUDERS)
        return max((one.path for one in found), key=lambda other: shared_folders(path, other), default=None)

    def met_from(self, path: str) -> set[str]:
        """Every file that the walk from this one may have to choose among."""
        walked = {path}.union(*self._levels(path))
        return {file for one in walked for choice in self._included_by(one) for file in choice.files}

    def met_for_includer(self, path: str) -> set[str]:
        """The same for `first_includer`."""
        names = self._symlinks.names_of(path)
        keys = self._snapshot.keys(has(Field.INCLUDED, *names))[:_SAMPLED_INCLUDERS]
        sampled = self._snapshot.includes(key_in(keys))
        return {*sampled, *(file for name in names for file in self._named(name))}

    def _includers(self, path: str, most_files: int | None) -> Iterator[Includer]:
        names = tuple(self._symlinks.names_of(path))
        keys = self._snapshot.keys(has(Field.INCLUDED, *names), most_files)
        for first in range(0, len(keys), _FILES_PER_FETCH):
            for other, includes in self._snapshot.includes(
                key_in(keys[first : first + _FILES_PER_FETCH])
            ).items():
                for include in includes:
                    if include.target.endswith(names) and self.files_meant(other, include)[0][:1] == [path]:
                        yield Includer(other, include.line)

    def _choice(self, path: str, include: Include) -> _Choice:
        target = _spelled(include)
        named = self._named(target.rpartition("/")[2])
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        if beside in named and beside != path and not include.angled:
            return _Choice(target, (beside,))
        if self._symlinks and not include.angled:
            written = posixpath.join(posixpath.dirname(path), include.target.replace("\\", "/"))
            if self._leads_to_other_file(written, path):
                return _Choice(target, (written,))
        while target.startswith("../"):
            target = target[3:]
        ending = "/" + target
        fitting = [other for other in named if other != path and (other.endswith(ending) or other == target)]
        if self._symlinks:
            fitting += (
                each
                for each in self._symlinks.paths_ending_in(target)
                if self._leads_to_other_file(each, path)
            )
        if not fitting and (source := generated.source_of(include.target)):
            return self._choice(path, Include(include.line, source, False))
        return _Choice(target, tuple(fitting), include.angled and "/" not in target)

    def _leads_to_other_file(self, written: str, path: str) -> bool:
        file = self._symlinks.followed(written)
        return file != path and file in self._named(file.rpartition("/")[2])

    def _ranked(self, path: str, choice: _Choice) -> list[tuple[_Distance, str]]:
        prefer, project_of = self._workspace.prefer, self._snapshot.project_of

        def distance(other: str) -> _Distance:
            # The folder that would have to be on the include path: best an ancestor, or in its `include`.
            folder = other[: -len(choice.target)].rstrip("/")
            is_nested = choice.may_be_system and posixpath.basename(folder) != "include"
            owner = None if is_nested else include_owner(folder)
            return _Distance(
                not is_under(other, prefer),
                project_of(other) != project_of(path),
                not is_under(path, folder if owner is None else owner),
                -shared_folders(path, other),
                other.count("/"),
            )

        ranked = sorted(((distance(other), other) for other in choice.files), key=itemgetter(0))
        if not self._symlinks:
            return ranked
        nearest: dict[str, _Distance] = {}
        for far, other in ranked:
            nearest.setdefault(self._symlinks.followed(other), far)
        return [(far, file) for file, far in nearest.items()]

    def _decided(self, path: str, choice: _Choice) -> str | None:
        """The file that anything speaks for, as seen from `path`."""
        if len(choice.files) == 1 and not choice.may_be_system:
            return self._symlinks.followed(choice.files[0]) if self._symlinks else choice.files[0]
        (best, file), *others = self._ranked(path, choice)
        if not best.off_path or (self._workspace.prefer and not best.not_preferred):
            return file
        return file if not choice.may_be_system and (not others or best[:4] < others[0][0][:4]) else None

    def _levels(self, origin: str) -> Iterator[set[str]]:
        """Included files, by steps. Those behind a line that nothing decides come after all others."""
        seen, decided = {origin}, dict[_Choice, str | None]()
        undecided: list[tuple[str, _Choice]] = []

        def step(level: set[str]) -> set[str]:
            following = set()
            for path in level:
                for choice in self._included_by(path):
                    # The include path is that of the file being compiled, and not each header's own.
                    if choice not in decided:
                        decided[choice] = self._decided(origin, choice)
                    if meant := decided[choice]:
                        following.add(meant)
                    else:
                        undecided.append((path, choice))
            return following - seen

        level = {origin}
        while len(seen) <= _MAX_WALKED_FILES and (level := step(level)):
            yield level
            seen |= level
        guessed, level = self._guessed.setdefault(origin, set()), set()
        while len(guessed) <= _MAX_GUESSED_FILES:
            level = step(level)
            level |= {self._ranked(path, choice)[0][1] for path, choice in undecided} - seen
            if not level:
                return
            undecided.clear()
            guessed |= level
            yield level
            seen |= level

    def _included_by(self, path: str) -> list[_Choice]:
        def choices(includes: Iterable[Include]) -> list[_Choice]:
            return [choice for include in includes if (choice := self._choice(path, include)).files]

        buffer = self._workspace.buffer
        if buffer is not None and buffer.path == path:
            return choices(buffer.facts.includes)
        where = has(Field.OWNER, path)
        return self._edges.get(path, lambda: choices(self._snapshot.includes(where).get(path, ())))

    def _named(self, name: str) -> list[str]:
        def read() -> list[str]:
            paths = (record.path for record in self._snapshot.files(has(Field.FILENAME, name)))
            return [path for path in paths if path.rpartition("/")[2] == name]

        return self._paths.get(name, read)
