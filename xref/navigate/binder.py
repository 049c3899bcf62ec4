"""Binds one written name, whatever its language."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from xref.languages.binding import UNKNOWN, Binding, Resolver
from xref.languages.source import Source
from xref.navigate.includes import IncludeGraph
from xref.navigate.workspace import Workspace, family_of, has_grammar

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.resolver import Resolver as CFamilyResolver


class Binder:
    """Serves one question. A resolver is loaded when it is first needed, which a lookup never does."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.includes = IncludeGraph(workspace)
        self._resolvers: dict[str, Resolver] = {}

    @cached_property
    def cfamily(self) -> CFamilyResolver:
        from xref.languages.cfamily.meaning.resolver import Resolver as CFamilyResolver
        from xref.navigate.catalog import IndexCatalog

        return CFamilyResolver(IndexCatalog(self.workspace, self.includes))

    def bind(self, source: Source, start: int, end: int) -> Binding:
        """What the name at these offsets means."""
        if (resolver := self._resolvers.get(source.language)) is None:
            family = family_of(source.language)
            resolver = (
                self.cfamily if family == "c" else self._tagged(family) if has_grammar(family) else _ByName()
            )
            self._resolvers[source.language] = resolver
        return resolver.bind(source, start, end)

    def _tagged(self, family: str) -> Resolver:
        from xref.navigate.scripting import resolver_for

        return resolver_for(self.workspace, family)


class _ByName:
    """For files without a grammar, in which rules may still have found names."""

    def bind(self, source: Source, start: int, end: int) -> Binding:
        declared = [decl for decl in source.decls_at(start) if decl.is_symbol]
        return Binding([source.locate(decl) for decl in declared], True) if declared else UNKNOWN
