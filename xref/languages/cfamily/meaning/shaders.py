"""A shader is a program of its own. It sees what it includes, and the host's code never sees it."""

from collections.abc import Collection
from typing import Any

from xref.languages.binding import OUTSIDE, Binding
from xref.languages.brackets import in_directive
from xref.languages.cfamily.meaning.catalog import Catalog
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located


class ShaderCatalog:
    """A `Catalog` as one shader sees the tree. Since a host may join shaders' texts, a name that nothing
    included defines may mean that of any shader of the same language."""

    def __init__(self, catalog: Catalog, origin: Source) -> None:
        self._catalog, self._origin = catalog, origin
        self._seen: dict[tuple[object, ...], list[Located]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._catalog, name)

    def declared(
        self, name: str, containers: Collection[str] | None = None, major: bool = False
    ) -> list[Located]:
        key = name, None if containers is None else frozenset(containers), major
        if key not in self._seen:
            found = [
                one
                for one in self._catalog.in_shaders(name)
                if containers is None or one.decl.container in containers
                if not major
                or (one.decl.kind in TYPE_KINDS | FUNCTION_KINDS and one.decl.role == "definition")
            ]
            found += self._catalog.declared(name, containers, major) if self._origin.facts.includes else ()
            included = self._included(found)
            if not any(one.decl.role == "definition" for one in included):
                paths = {one.path for one in included}
                included += (
                    one for one in found if one.language == self._origin.language and one.path not in paths
                )
            self._seen[key] = included
        return self._seen[key]

    def macros(self, name: str) -> list[Located]:
        key = "macros", name
        if key not in self._seen:
            self._seen[key] = [one for one in self.declared(name, [""]) if one.decl.kind == "macro"]
        return self._seen[key]

    def judged(self, binding: Binding, offset: int) -> Binding:
        """What is not included is a guess, and a word that the dialect has blanked is its own."""
        if binding.found:
            return binding if self._included(binding.found) else binding._replace(certain=False)
        is_blanked = all(view[offset : offset + 1] == b" " for view in self._origin.parsed.views)
        return OUTSIDE if is_blanked and not in_directive(self._origin.masked, offset) else binding

    def _included(self, found: Collection[Located]) -> list[Located]:
        """Those of the shader itself, and of all the files that it includes."""
        paths = {self._origin.path}
        while self._origin.facts.includes and (rest := [one for one in found if one.path not in paths]):
            if not (nearest := self._catalog.reached(self._origin.path, rest)):
                break
            paths |= nearest
        return [one for one in found if one.path in paths]
