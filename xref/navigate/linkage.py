"""Which of several like-named symbols a file means."""

import posixpath
from collections.abc import Iterable, Sequence

from xref.declarations.exposure import include_owner
from xref.languages.binding import LINKED_KINDS, Binding, is_header
from xref.languages.cfamily.meaning.symbols import TAG_KINDS, is_definition
from xref.model.facts import Located
from xref.navigate.includes import IncludeGraph
from xref.navigate.kept import Kept
from xref.navigate.nearness import distance, is_under, nearest_first, shared_folders
from xref.navigate.workspace import Workspace


class Linkage:
    def __init__(self, workspace: Workspace, includes: IncludeGraph, kept: Kept) -> None:
        self._workspace = workspace
        self._includes = includes
        self._kept = kept

    def reached(self, origin: str, found: Iterable[Located]) -> set[str]:
        """The files of those declarations that a file sees first: itself, or the nearest included."""
        paths = {located.path for located in found}
        if origin in paths:
            return {origin}
        return self._nearest_included(origin, paths)[0] if paths else set()

    def are_guesses(self, origin: str, reached: set[str]) -> bool:
        return origin not in reached and (not reached or self._nearest_included(origin, reached)[1])

    def _nearest_included(self, origin: str, paths: set[str]) -> tuple[set[str], bool]:
        """With whether they are guesses. Many files ask what the same header includes."""
        prefer = self._workspace.prefer
        key = "reached", origin, frozenset(paths), prefer
        found: tuple[set[str], bool] | None = self._kept.get(key)
        if found is None:
            reached = self._includes.nearest_included(origin, paths)
            found = reached, self._includes.are_guesses(origin, reached)
            self._kept.put(key, found, len(paths) // 8 + 1)
            self._kept.put(("reached", origin, frozenset(reached), prefer), found)
        return found

    def link(self, origin: str, symbol: Sequence[Located]) -> Binding:
        """Of declarations that look alike, those that the file `origin` means."""
        if len(symbol) == 1:
            return Binding(symbol, True)
        definitions = list(filter(is_definition, symbol))
        if symbol[0].decl.kind in TAG_KINDS and definitions:
            symbol = definitions  # A forward declaration tells a reader nothing.
        own = [located for located in symbol if located.path == origin]
        if any(is_definition(located) for located in own) and _is_self_contained(own):
            return Binding(self._ordered(origin, own), True)
        if len({located.path for located in definitions}) <= 1:
            return Binding(self._ordered(origin, symbol), True)
        reached = self.reached(origin, symbol)
        is_guessed = bool(reached) and self.are_guesses(origin, reached)
        reached = reached or self._reached_by_includer(origin, symbol)
        seen = [located for located in symbol if located.path in reached]
        if not seen:
            return self._nearest(origin, symbol)
        if is_guessed and any(map(is_definition, seen)):
            return self._past_a_guess(origin, symbol, reached)
        if reached == {origin} and any(map(is_definition, seen)):
            declarations = [located for located in symbol if not is_definition(located)]
            headers = self.reached(origin, (one for one in declarations if one.path != origin))
            seen += (located for located in declarations if located.path in headers)
        elif not all(map(is_definition, seen)):
            return self._with_definitions(origin, seen, definitions)
        return self._nearest(origin, seen)

    def _past_a_guess(self, origin: str, symbol: Sequence[Located], reached: set[str]) -> Binding:
        """The build chooses the header, as it does `<asm/io.h>`, so each header's definition may be meant."""

        def order(located: Located) -> tuple[bool, ...]:
            path, owner = located.path, include_owner(located.path)
            return (
                not is_definition(located),
                not is_under(path, self._workspace.prefer),
                owner is None or not is_under(origin, owner),
                path not in reached,
            )

        return Binding(sorted(self._ordered(origin, symbol), key=order), False)

    def _reached_by_includer(self, origin: str, found: Sequence[Located]) -> set[str]:
        """A header may rely on what the files that include it have included."""
        if not is_header(origin):
            return set()
        key = "includer", origin, self._workspace.prefer
        [includer] = self._kept.get(key) or self._kept.put(key, [self._includes.first_includer(origin)])
        return self.reached(includer, found) if includer else set()

    def _with_definitions(self, origin: str, seen: list[Located], definitions: list[Located]) -> Binding:
        """What a header declares is defined in some source file: at best, one that belongs with it."""
        linked = [one for one in definitions if not is_header(one.path)]
        linked = linked or [one for one in definitions if one not in seen]
        header = seen[0].path
        owner = include_owner(header) or ""

        def evidence(located: Located) -> tuple[int, ...]:
            path = located.path
            return (
                *distance(self._workspace, origin, located)[:3],
                not is_under(path, owner),
                _stem(path) != _stem(header),
                -_kinship(header, path),
                -_kinship(origin, path),
            )

        linked.sort(key=lambda one: (evidence(one), one.key))
        best = [one for one in linked if evidence(one) == evidence(linked[0])]
        is_sure = len({one.path for one in best}) <= 1
        return Binding([*(best if is_sure else linked), *self._ordered(origin, seen)], is_sure)

    def _nearest(self, origin: str, found: Sequence[Located]) -> Binding:
        """Certain only if one file defines it, or one is preferred or in the same project."""
        ordered = self._ordered(origin, found)
        definitions = list(filter(is_definition, ordered))
        other = next((one for one in definitions if one.path != definitions[0].path), None)
        if other is None:
            return Binding(ordered, True)
        first = definitions[0]
        if distance(self._workspace, origin, first)[:3] < distance(self._workspace, origin, other)[:3]:
            return Binding([one for one in ordered if one.path == first.path or not is_definition(one)], True)
        return Binding(ordered, False)

    def _ordered(self, origin: str, found: Sequence[Located]) -> list[Located]:
        return nearest_first(self._workspace, origin, found) if len(found) > 1 else list(found)


def _is_self_contained(own: list[Located]) -> bool:
    """No other file declares the same symbol."""
    return own[0].decl.kind not in LINKED_KINDS or any("internal" in one.decl.specifiers for one in own)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _kinship(one: str, other: str) -> int:
    """How many folders two files share. A top folder alone, such as `drivers`, says nothing."""
    shared, is_beside = shared_folders(one, other), posixpath.dirname(one) == posixpath.dirname(other)
    return shared + is_beside if is_beside or shared > 1 else 0
