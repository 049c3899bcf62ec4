"""Binds names between C and the languages that define things for it: see `xref.languages.joined`."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING

from xref.languages.binding import UNKNOWN, Binding, distinct, is_header
from xref.languages.brackets import skip_space_back
from xref.languages.joined import operands
from xref.languages.joined.spellings import OPTION_PREFIX
from xref.languages.source import Source
from xref.model.facts import JOINED, Located
from xref.navigate.nearness import is_under, nearest_first, shared_folders
from xref.navigate.workspace import Workspace

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.catalog import Catalog

BOUND = frozenset({"asm", "kconfig", "make"})
"""The languages without a grammar whose names `Joins.bind` knows."""
_LINKED_KINDS = ("function", "variable")
_FOLDERS_OF_A_PORT = 2
"""As in `arch/x86`."""


class Joins:
    """All that it learns of other files passes through the catalog."""

    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self._workspace, self._catalog = workspace, catalog

    # From C

    def completed(self, source: Source, start: int, end: int, binding: Binding) -> Binding:
        """What a name in C means, given what C alone makes of it."""
        first = binding.found[0].decl if binding.found else None
        if binding.certain and (first is None or not (first.kind == "macro" or _is_linked(binding.found[0]))):
            return binding
        joined = self._catalog.joined(source.text[start:end].decode(errors="replace"))
        if not joined or source.masked.endswith((b".", b"->"), 0, skip_space_back(source.masked, start)):
            return binding
        macros = [one for one in joined if one.decl.kind == "macro"]
        if macros and (first is None or first.kind == "macro" or not binding.certain):
            return self._with_macros(source.path, binding, macros)
        definitions = [one for one in joined if one.decl.kind != "macro"]
        return self._with_definitions(source.path, binding, definitions) if definitions else binding

    def _with_macros(self, origin: str, binding: Binding, macros: list[Located]) -> Binding:
        built = self._macro(origin, macros)
        if not binding.found:
            return built
        if binding.found[0].decl.kind != "macro" or not self._catalog.reached(origin, binding.found):
            return Binding([*built.found, *binding.found], False, binding.runners_up)
        # The code's own definition is a default for what the build may give.
        applying = [one for one in built.found if _applies_to(one, origin)]
        return binding._replace(found=[*binding.found, *(applying or built.found)])

    def _macro(self, origin: str, macros: list[Located]) -> Binding:
        """Within a project, all the places that give one switch are one symbol."""
        project_of = self._workspace.snapshot.project_of
        own = [one for one in macros if project_of(one.path) == project_of(origin)]
        found = nearest_first(self._workspace, origin, own or macros)
        found.sort(key=lambda one: (one.path != origin, not _applies_to(one, origin)))
        is_sure = bool(own) and (_applies_to(found[0], origin) or len({one.path for one in found}) == 1)
        return Binding(found, is_sure)

    def _with_definitions(self, origin: str, binding: Binding, joined: list[Located]) -> Binding:
        exported = [one for one in joined if "internal" not in one.decl.specifiers]
        found = binding.found
        if not found or not all(map(_is_linked, found)):
            return Binding([*found, *self._nearest_first(origin, exported)], False) if exported else binding
        defined = [one for one in found if one.decl.role == "definition"]
        if any(one.path == origin for one in defined):
            return binding
        if defined:  # Then an underscore is more likely part of another name.
            exported = [one for one in exported if one.decl.name == found[0].decl.name]
        if not exported:
            return binding if defined else Binding([*self._nearest_first(origin, joined), *found], False)
        if found[0].decl.container:  # Only if it is `extern "C"`, which items do not tell.
            return binding if defined else Binding([*self._nearest_first(origin, exported), *found], False)
        chosen = self._chosen(origin, [*found, *exported])
        return Binding(chosen.found, chosen.certain, binding.runners_up)

    def _chosen(self, origin: str, symbol: list[Located]) -> Binding:
        """The build chooses among a generic definition and those of each port. Only a port's own files, or
        the preferred folder, tell which."""
        linked = self._catalog.link(origin, symbol)
        if len({len(one.decl.params) for one in symbol if one.decl.params is not None}) > 1:
            return Binding(distinct([*linked.found, *symbol]), False)
        if len({one.path for one in symbol if one.decl.role == "definition"}) <= 1:
            return linked
        ordered, prefer = self._nearest_first(origin, symbol), self._workspace.prefer
        near = [
            one
            for one in ordered
            if one.decl.role == "definition"
            if (
                is_under(one.path, prefer)
                if prefer
                else shared_folders(origin, one.path) >= _FOLDERS_OF_A_PORT
            )
        ]
        if len({one.path for one in near}) == 1:
            return Binding([*near, *(one for one in linked.found if one.decl.role != "definition")], True)
        return Binding(distinct([*near, *linked.found[:1], *ordered]), False)

    def _nearest_first(self, origin: str, found: Sequence[Located]) -> list[Located]:
        return nearest_first(self._workspace, origin, found)

    # From the other languages

    def declared_at(self, source: Source, start: int) -> Binding:
        """The symbol of the joined declaration that stands here."""
        decl = next(decl for decl in source.decls_at(start) if JOINED in decl.specifiers)
        if decl.kind == "macro":
            others = [one for one in self._catalog.joined(decl.name) if one.decl.kind == "macro"]
            others = list(self._macro(source.path, others).found) if others else []
        else:
            others = [source.locate(one) for one in source.decls_by_name[decl.name] if one.kind == decl.kind]
        return Binding(distinct([source.locate(decl), *others]), True)

    def bind(self, source: Source, start: int, end: int) -> Binding:
        """For a use in assembly, Kconfig or a makefile."""
        name = source.text[start:end].decode(errors="replace")
        if source.language == "asm":
            return self._in_assembly(source, name, start)
        name = OPTION_PREFIX + name if source.language == "kconfig" else name
        joined = self._catalog.joined(name) if name.startswith(OPTION_PREFIX) else ()
        options = [one for one in joined if one.language == "kconfig"]
        return self._macro(source.path, options) if options else UNKNOWN

    def _in_assembly(self, source: Source, name: str, start: int) -> Binding:
        """Instructions and registers are words too, so only options and calls are sure of another file."""
        if own := [source.locate(decl) for decl in source.decls_by_name.get(name, ()) if decl.is_symbol]:
            return Binding(own, True)
        is_called = operands.is_call_operand(source.masked, start)
        if not is_called and not name.startswith((OPTION_PREFIX, "_")):
            return UNKNOWN
        if macros := [one for one in self._catalog.joined(name) if one.decl.kind == "macro"]:
            return self._macro(source.path, macros)
        if any(is_header(one.path) for one in self._catalog.macros(name)):
            return UNKNOWN
        if found := self._linked_as(name):
            return self._chosen(source.path, found) if is_called else UNKNOWN
        may_be_added = source.memo("underscores", lambda: operands.may_add_underscores(source.masked))
        if name.startswith("_") and may_be_added and (found := self._linked_as(name[1:])):
            chosen = self._chosen(source.path, found)
            return chosen._replace(certain=chosen.certain and is_called)
        return UNKNOWN

    def _linked_as(self, name: str) -> list[Located]:
        labels = (one for one in self._catalog.joined(name) if one.decl.name == name)
        return list(filter(_is_linked, (*self._catalog.declared(name, [""]), *labels)))


def _is_linked(located: Located) -> bool:
    decl = located.decl
    return decl.kind in _LINKED_KINDS and decl.is_symbol and "internal" not in decl.specifiers


def _applies_to(macro: Located, path: str) -> bool:
    """An option holds everywhere, and a flag of a build file for its folder."""
    return macro.language == "kconfig" or is_under(path, posixpath.dirname(macro.path))
