"""Which declarations are one symbol, and which of several like-named symbols a file means."""

import functools
import posixpath
import re
from collections.abc import Hashable, Iterable, Sequence

from xref.facts import FUNCTION_KINDS
from xref.navigate.binding import Binding
from xref.navigate.cfamily.types import read_type
from xref.navigate.includes import IncludeGraph
from xref.navigate.nearness import distance, nearest_first
from xref.navigate.source import Source
from xref.navigate.workspace import Workspace
from xref.store.records import Located

TAG_KINDS = frozenset({"class", "struct", "union", "enum"})
_UNIT_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cp", ".cu", ".hip", ".m", ".mm")
_QUALIFIER_OR_SPACE = re.compile(r"(\w*::)+|\s+")
_LINKED_KINDS = FUNCTION_KINDS | {"variable", "field"}

Symbol = list[Located]
"""The declarations and definitions of one symbol."""


def is_header(path: str) -> bool:
    return not path.lower().endswith(_UNIT_EXTENSIONS)


def is_visible(located: Located, path: str) -> bool:
    """Whether a file can name a declaration, short of including a source file."""
    if located.path == path or is_header(located.path):
        return True
    decl = located.decl
    is_linked = decl.kind in _LINKED_KINDS and decl.role == "definition"
    return is_linked and "internal" not in decl.specifiers


def is_definition(located: Located) -> bool:
    return located.decl.role == "definition"


@functools.lru_cache(maxsize=8192)
def _parameter_shape(text: str) -> Hashable:
    """What is the same in every spelling of a parameter's type, typedefs aside."""
    written = read_type(text)
    arguments = written.parts[-1].arguments if written.parts else None
    inside = _QUALIFIER_OR_SPACE.sub("", ",".join(arguments or ()))
    const = written.const and bool(written.pointers or written.reference)
    return written.name, inside, written.pointers, written.reference, const


def _signature(located: Located) -> tuple[Hashable, ...]:
    decl = located.decl
    qualifiers = frozenset(decl.specifiers) & {"const", "&", "&&", "specialization"}
    return qualifiers if decl.container else frozenset(), *map(_parameter_shape, decl.params or ())


def symbols_among(found: Iterable[Located]) -> list[Symbol]:
    """Groups declarations of one name. Like-named symbols of different files stay together: see `Linker`."""
    groups: dict[Hashable, Symbol] = {}
    for located in found:
        decl = located.decl
        key: Hashable
        if decl.kind in FUNCTION_KINDS:
            key = decl.container, _signature(located)
        elif decl.kind in TAG_KINDS:
            key = decl.container, "tag", decl.type if "specialization" in decl.specifiers else ""
        else:
            key = decl.container, "value" if decl.kind in _LINKED_KINDS else decl.kind
        groups.setdefault(key, []).append(located)
    symbols = list(groups.values())
    return _paired(symbols) if len(symbols) > 1 else symbols


def _paired(symbols: list[Symbol]) -> list[Symbol]:
    """Joins functions whose declaration and definition spell their parameters differently."""
    families: dict[Hashable, list[Symbol]] = {}
    kept: list[Symbol] = []
    for symbol in symbols:
        decl = symbol[0].decl
        if decl.kind in FUNCTION_KINDS:
            families.setdefault(decl.container, []).append(symbol)
        else:
            kept.append(symbol)
    for family in families.values():
        if any(located.language == "c" and not is_header(located.path) for one in family for located in one):
            kept.append([located for symbol in family for located in symbol])  # C has no overloads.
            continue
        undeclared = [symbol for symbol in family if all(map(_needs_declaration, symbol))]
        for symbol in family:
            is_open = not any(is_definition(one) or "pure" in one.decl.specifiers for one in symbol)
            if is_open and (partner := _likest(symbol[0], undeclared)):
                undeclared.remove(partner)
                symbol += partner
                partner.clear()
        kept += filter(None, family)
    return kept


def _needs_declaration(located: Located) -> bool:
    return is_definition(located) and ("qualified" in located.decl.specifiers or not is_header(located.path))


def _likest(declaration: Located, candidates: list[Symbol]) -> Symbol | None:
    wanted = _signature(declaration)

    def likeness(symbol: Symbol) -> int:
        signature = _signature(symbol[0])
        if len(signature) != len(wanted) or signature[0] != wanted[0]:
            return 0
        if "internal" in symbol[0].decl.specifiers and symbol[0].path != declaration.path:
            return 0
        return sum(ours == theirs for ours, theirs in zip(wanted, signature, strict=True))

    best = max(candidates, key=likeness, default=None)
    return best if best and likeness(best) else None


class Linker:
    def __init__(self, workspace: Workspace, includes: IncludeGraph) -> None:
        self._workspace = workspace
        self._includes = includes

    def reached(self, origin: str, found: Iterable[Located]) -> set[str]:
        """The files of those declarations that the source sees first: itself, or else the nearest included."""
        paths = {located.path for located in found}
        if origin in paths:
            return {origin}
        return self._includes.nearest_included(origin, paths) if paths else set()

    def link(self, source: Source, symbol: Sequence[Located]) -> Binding:
        """Of declarations that look alike, those that the source means."""
        definitions = list(filter(is_definition, symbol))
        if symbol[0].decl.kind in TAG_KINDS and definitions:
            symbol = definitions  # A forward declaration tells a reader nothing.
        own = [located for located in symbol if located.path == source.path]
        if any(is_definition(located) for located in own) and _is_self_contained(own):
            return Binding(self._ordered(source.path, own), True)
        if len({located.path for located in definitions}) <= 1:
            return Binding(self._ordered(source.path, symbol), True)
        reached = self.reached(source.path, symbol)
        seen = [located for located in symbol if located.path in reached]
        if not seen:
            return self._nearest(source.path, symbol)
        if reached == {source.path} and any(map(is_definition, seen)):
            declarations = [located for located in symbol if not is_definition(located)]
            headers = self.reached(source.path, (one for one in declarations if one.path != source.path))
            seen += (located for located in declarations if located.path in headers)
        elif not all(map(is_definition, seen)):
            return self._with_definitions(source.path, seen, definitions)
        return self._nearest(source.path, seen)

    def _with_definitions(self, origin: str, seen: list[Located], definitions: list[Located]) -> Binding:
        """What a header declares is defined in some source file: at best, the one named after it."""
        linked = [one for one in definitions if not is_header(one.path)] or [
            one for one in definitions if one not in seen
        ]
        header = seen[0].path
        named_alike = [one for one in linked if _stem(one.path) == _stem(header)]
        linked = self._ordered(header if not self._workspace.prefer else origin, named_alike or linked)
        if named_alike:
            linked = [one for one in linked if one.path == linked[0].path]
        nearest = self._nearest(origin, linked) if linked else Binding((), True)
        stubs = self._ordered(origin, seen)
        return Binding([*nearest.found, *stubs], nearest.certain)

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
    return own[0].decl.kind not in _LINKED_KINDS or any("internal" in one.decl.specifiers for one in own)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
