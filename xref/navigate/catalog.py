"""Answers the C-family resolver's questions about the tree from the index."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain

from xref.languages.binding import Binding, qualified_name
from xref.languages.cfamily.macros import Macro, read_macro
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.languages import C_FAMILY, SHADERS, family_of
from xref.navigate.includes import IncludeGraph
from xref.navigate.kept import Kept
from xref.navigate.linkage import Linkage
from xref.navigate.nearness import distance, shared_folders
from xref.navigate.workspace import Workspace
from xref.store.filters import AllOf, Field
from xref.store.records import TOP_LEVEL
from xref.store.snapshot import key_in
from xref.store.terms import has

_RARE_BLOCKS = 24
_MOST_SPELLING = 300
_LONGEST_MACRO = 16 * 1024
_KEPT_DECLS = 60_000
_MAJOR_KINDS = TYPE_KINDS | FUNCTION_KINDS
_LANGUAGES = C_FAMILY - SHADERS


class IndexCatalog:
    """Serves one question. What it reads is kept for the commit, unless a buffer has a part in it."""

    def __init__(self, workspace: Workspace, includes: IncludeGraph) -> None:
        self._workspace = workspace
        self._snapshot = workspace.snapshot
        new = functools.partial(Kept, _KEPT_DECLS)
        self._kept = new() if workspace.buffer else self._snapshot.memo("catalog", new)
        self._linker = Linkage(workspace, includes, self._kept)

    def declared(
        self, name: str, containers: Collection[str] | None = None, major: bool = False
    ) -> list[Located]:
        if not self.is_rare(name):
            return self._all(name, major) if containers is None else self._within(name, containers, major)
        found = _major(self._all(name, False)) if major else self._all(name, False)
        return found if containers is None else [one for one in found if one.decl.container in containers]

    def _all(self, name: str, major: bool) -> list[Located]:
        key = "all", name, major
        found: list[Located] | None = self._kept.get(key)
        if found is None:
            may_exist = self._blocks(name) or self._workspace.buffer
            found = self._read(name, None, major) if may_exist else []
            self._kept.put(key, found, len(found) + 1)
        return found

    def _within(self, name: str, containers: Collection[str], major: bool) -> list[Located]:
        """Each file asks for another set of containers, so they are kept one by one."""
        parts = {container: self._kept.get((name, container, major, "in")) for container in containers}
        missing: dict[str, list[Located]] = {container: [] for container in parts if parts[container] is None}
        if missing:
            for one in self._read(name, frozenset(missing), major):
                missing[one.decl.container].append(one)
            for container, part in missing.items():
                parts[container] = self._kept.put((name, container, major, "in"), part, len(part) + 1)
        filled: list[list[Located]] = [part for part in parts.values() if part]
        if len(filled) == 1:
            return filled[0]
        buffer = self._workspace.buffer
        unsaved = buffer and buffer.path
        return sorted(chain(*filled), key=lambda one: (one.path != unsaved, one.key, one.decl.offset))

    def _read(self, name: str, containers: Collection[str] | None, major: bool) -> list[Located]:
        found = [
            one for one in self._workspace.symbols(name, containers, major) if one.language in _LANGUAGES
        ]
        return _major(found) if major else found

    def in_shaders(self, name: str) -> list[Located]:
        return [one for one in self._workspace.symbols(name) if one.language in SHADERS]

    def is_rare(self, name: str) -> bool:
        return self._blocks(name) <= _RARE_BLOCKS

    def _blocks(self, name: str) -> int:
        count: int | None = self._kept.get(name)
        if count is None:
            count = self._workspace.counted(name, lambda: self._snapshot.count(has(Field.NAME, name)))
            self._kept.put(name, count)
        return count

    def namespace(self, qualified_name: str) -> Located | None:
        key = "namespace", qualified_name
        found: Located | None = (self._kept.get(key) or self._kept.put(key, [self._opening(qualified_name)]))[
            0
        ]
        return found

    def _opening(self, qualified_name: str) -> Located | None:
        may_exist = self._blocks(qualified_name.rpartition("::")[2]) or self._workspace.buffer
        return self._workspace.namespace(qualified_name) if may_exist else None

    def inside(self, home: Located) -> dict[str, list[Located]]:
        decl = home.decl
        key = "inside", home.path, decl.offset, decl.name, decl.container, decl.kind
        by_name: dict[str, list[Located]] | None = self._kept.get(key)
        if by_name is None:
            by_name = self._members(home)
            self._kept.put(key, by_name, sum(map(len, by_name.values())) + 1)
        return by_name

    def _members(self, home: Located) -> dict[str, list[Located]]:
        decl, own = home.decl, qualified_name(home)
        # The enumerators of a plain enum are filed under what holds it.
        may_be_enum = decl.kind == "enum" or "anonymous" in decl.specifiers
        containers = (own, decl.container or TOP_LEVEL) if may_be_enum else (own,)
        by_name: dict[str, list[Located]] = {}
        for one in self._workspace.symbols_in(home, has(Field.CONTAINER, *containers)):
            member = one.decl
            is_listed = may_be_enum and member.kind == "enumerator" and member.type == decl.name
            if (decl.start <= member.offset < decl.end or is_listed) and one.language in C_FAMILY:
                is_own = member.container == own and member.role != "assign"
                is_friend = "friend" in member.specifiers and decl.start <= member.offset < decl.end
                if is_own or is_friend or (is_listed and member.container == decl.container):
                    by_name.setdefault(member.name, []).append(one)
        if decl.kind == "enum":  # An included file may list the enumerators.
            self._add_listed_elsewhere(home, own, by_name)
        return by_name

    def _add_listed_elsewhere(self, home: Located, container: str, by_name: dict[str, list[Located]]) -> None:
        if "scoped" in home.decl.specifiers and not by_name:
            for one in self._snapshot.symbols_where(has(Field.CONTAINER, container)):
                if one.decl.container == container and one.decl.kind == "enumerator":
                    by_name.setdefault(one.decl.name, []).append(one)

    def directives(self, path: str) -> list[Located]:
        return self._workspace.directives(path)

    def module_of(self, path: str) -> str:
        found = self._snapshot.symbols_where(
            AllOf((has(Field.OWNER, path), has(Field.SYMBOL_KIND, "module")))
        )
        return next((one.decl.name.partition(":")[0] for one in found if one.decl.kind == "module"), "")

    def macros(self, name: str) -> list[Located]:
        key = "macros", name
        found: list[Located] | None = self._kept.get(key)
        if found is None:
            if self.is_rare(name) or self._workspace.buffer:
                found = [one for one in self.declared(name, [""]) if one.decl.kind == "macro"]
            else:
                found = [one for one in self._workspace.macros(name) if one.language in _LANGUAGES]
            self._kept.put(key, found, len(found) + 1)
        return found

    def joined(self, name: str) -> list[Located]:
        key = "joined", name
        found: list[Located] | None = self._kept.get(key)
        return self._kept.put(key, self._workspace.joined(name)) if found is None else found

    def macro(self, located: Located) -> Macro | None:
        decl = located.decl
        if decl.end - decl.offset > _LONGEST_MACRO:
            return None
        key = "macro", located.path, decl.offset
        macro: Macro | None = self._kept.get(key)
        if macro is None:
            macro = read_macro(self._workspace.excerpt(located, decl.offset, decl.end))
            self._kept.put(key, macro, len(macro.body) // 500 + 1)
        return macro

    def source_of(self, located: Located) -> Source:
        return self._workspace.source(located.path, located.decl.line)

    def spelling(self, name: str, origin: str) -> Iterator[tuple[str, Callable[[], Source]]]:
        keys = self._snapshot.keys(has(Field.CODE, name), _MOST_SPELLING)
        records = (
            [one for one in self._snapshot.files(key_in(keys)) if family_of(one.language) == "c"]
            if keys
            else []
        )
        count = self._snapshot.count

        def order(path: str) -> tuple[int, ...]:
            includers = functools.partial(count, has(Field.INCLUDED, path.rpartition("/")[2]))
            shared = min(shared_folders(origin, path), 1)
            return path != origin, -shared, -self._workspace.counted(path, includers)

        for path in sorted((record.path for record in records), key=order):
            yield path, functools.partial(self._workspace.source, path)

    def link(self, origin: str, symbol: Sequence[Located]) -> Binding:
        return self._linker.link(origin, symbol)

    def reached(self, origin: str, found: Collection[Located]) -> set[str]:
        return self._linker.reached(origin, found)

    def are_guesses(self, origin: str, reached: set[str]) -> bool:
        return self._linker.are_guesses(origin, reached)

    def distance(self, origin: str, located: Located) -> tuple[int, ...]:
        return distance(self._workspace, origin, located)


def _major(found: list[Located]) -> list[Located]:
    return [one for one in found if one.decl.kind in _MAJOR_KINDS and one.decl.role == "definition"]
