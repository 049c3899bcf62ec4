"""Binds one written name, whatever its language."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from xref.languages.binding import UNKNOWN, Binding, Resolver
from xref.languages.source import Source
from xref.model.facts import JOINED
from xref.model.languages import C_FAMILY, family_of, has_grammar
from xref.navigate.includes import IncludeGraph
from xref.navigate.joins import BOUND, Joins
from xref.navigate.workspace import Workspace

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.resolver import CFamilyResolver


class Binder:
    """Serves one question. A resolver is loaded when it is first needed, which a lookup never does."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.includes = IncludeGraph(workspace)
        self._resolvers: dict[str, Resolver] = {}

    @cached_property
    def cfamily(self) -> CFamilyResolver:
        from xref.languages.cfamily.meaning.resolver import CFamilyResolver
        from xref.navigate.catalog import IndexCatalog

        return CFamilyResolver(IndexCatalog(self.workspace, self.includes))

    @cached_property
    def _joins(self) -> Joins:
        return Joins(self.workspace, self.cfamily.catalog)

    def bind(self, source: Source, start: int, end: int) -> Binding:
        """What the name at these offsets means."""
        if source.language in C_FAMILY:
            return self._joins.completed(source, start, end, self.cfamily.bind(source, start, end))
        if any(JOINED in decl.specifiers for decl in source.decls_at(start)):
            return self._joins.declared_at(source, start)
        family = family_of(source.language)
        if has_grammar(family):
            if family not in self._resolvers:
                self._resolvers[family] = self._tagged(family)
            return self._resolvers[family].bind(source, start, end)
        binding = bind_unread(source, start)
        return self._joins.bind(source, start, end) if not binding.found and family in BOUND else binding

    def _tagged(self, family: str) -> Resolver:
        from xref.navigate.scripting import resolver_for

        return resolver_for(self.workspace, family)


def bind_unread(source: Source, start: int) -> Binding:
    """For files that are not parsed, in which rules and directives may still declare names."""
    declared = [decl for decl in source.decls_at(start) if decl.is_symbol]
    return Binding([source.locate(decl) for decl in declared], True) if declared else UNKNOWN
