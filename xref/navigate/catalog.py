"""Answers the C-family resolver's questions about the tree from the index."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterator, Sequence

from xref.languages.binding import Binding, Site, qualified_name, site_of
from xref.languages.cfamily.macros import Macro, read_macro
from xref.languages.source import Source
from xref.model.facts import Located
from xref.navigate.includes import IncludeGraph
from xref.navigate.linkage import Linker
from xref.navigate.nearness import distance, shared_folders
from xref.navigate.workspace import Workspace, family_of
from xref.store.filters import AllOf, Field
from xref.store.records import SYMBOLS, TOP_LEVEL
from xref.store.snapshot import key_in, of_kind
from xref.store.terms import has

_RARE_BLOCKS = 24
_MOST_SPELLING = 300
_LONGEST_MACRO = 16 * 1024


class IndexCatalog:
    """Serves one question. What it reads is also kept for the commit, in the workspace."""

    def __init__(self, workspace: Workspace, includes: IncludeGraph) -> None:
        self._workspace = workspace
        self._snapshot = workspace.snapshot
        self._includes = includes
        self._linker = Linker(workspace, includes)
        self._declared: dict[tuple[str, frozenset[str] | None, bool], list[Located]] = {}
        self._inside: dict[Site, dict[str, list[Located]]] = {}
        self._rare: dict[str, bool] = {}
        self._macros: dict[Site, Macro | None] = {}
        self.namespace = functools.cache(workspace.namespace)
        self.macros = functools.cache(self._macros_named)

    def declared(
        self, name: str, containers: Collection[str] | None = None, major: bool = False
    ) -> list[Located]:
        key = name, None if containers is None else frozenset(containers), major
        if key not in self._declared:
            if self.is_rare(name) and (containers is not None or major):
                found = [
                    one
                    for one in self.declared(name)
                    if containers is None or one.decl.container in containers
                ]
            else:
                found = [
                    one
                    for one in self._workspace.symbols(name, key[1], major)
                    if family_of(one.language) == "c"
                ]
            self._declared[key] = found
        return self._declared[key]

    def is_rare(self, name: str) -> bool:
        if name not in self._rare:
            count = functools.partial(self._snapshot.reader.count, of_kind(SYMBOLS, has(Field.NAME, name)))
            self._rare[name] = self._workspace.counted(name, count) <= _RARE_BLOCKS
        return self._rare[name]

    def inside(self, home: Located) -> dict[str, list[Located]]:
        site, decl = site_of(home), home.decl
        if site not in self._inside:
            own = qualified_name(home)
            # The enumerators of a plain enum are filed under what holds it.
            may_be_enum = decl.kind == "enum" or "anonymous" in decl.specifiers
            containers = (own, decl.container or TOP_LEVEL) if may_be_enum else (own,)
            by_name = self._inside[site] = {}
            for one in self._workspace.symbols_in(home, has(Field.CONTAINER, *containers)):
                member = one.decl
                is_listed = may_be_enum and member.kind == "enumerator" and member.type == decl.name
                if decl.start <= member.offset < decl.end or is_listed:
                    is_own = member.container == own and member.role != "assign"
                    is_friend = "friend" in member.specifiers and decl.start <= member.offset < decl.end
                    if is_own or is_friend or (is_listed and member.container == decl.container):
                        by_name.setdefault(member.name, []).append(one)
            if decl.kind == "enum":  # An included file may list the enumerators.
                self._add_listed_elsewhere(home, own, by_name)
        return self._inside[site]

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

    def _macros_named(self, name: str) -> list[Located]:
        buffer = self._workspace.buffer
        if self.is_rare(name) or buffer is not None:
            return [one for one in self.declared(name, [""]) if one.decl.kind == "macro"]
        return self._workspace.macros(name)

    def macro(self, located: Located) -> Macro | None:
        site, decl = site_of(located), located.decl
        if site not in self._macros:
            is_short = decl.end - decl.offset <= _LONGEST_MACRO
            self._macros[site] = (
                read_macro(self._workspace.excerpt(located, decl.offset, decl.end)) if is_short else None
            )
        return self._macros[site]

    def source_of(self, located: Located) -> Source:
        return self._workspace.source(located.path, located.decl.line)

    def spelling(self, name: str, origin: str) -> Iterator[tuple[str, Callable[[], Source]]]:
        keys = self._snapshot.keys(has(Field.CODE, name))[:_MOST_SPELLING]
        records = (
            [one for one in self._snapshot.files(key_in(keys)) if family_of(one.language) == "c"]
            if keys
            else []
        )
        count = self._snapshot.reader.count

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
        return self._includes.are_guesses(origin, reached)

    def distance(self, origin: str, located: Located) -> tuple[int, ...]:
        return distance(self._workspace, origin, located)
