"""Which declarations are one symbol, and which of several like-named symbols a file means."""

import functools
import posixpath
import re
from collections.abc import Hashable, Iterable, Sequence

from xref.facts import FUNCTION_KINDS, Decl
from xref.languages.binding import Binding, site_of
from xref.navigate.cfamily.types import read_type
from xref.navigate.exposure import LINKED_KINDS, include_owner, is_header
from xref.navigate.includes import IncludeGraph
from xref.navigate.nearness import distance, is_under, nearest_first, shared_folders
from xref.languages.source import Source
from xref.navigate.workspace import Workspace
from xref.store.records import Located

TAG_KINDS = frozenset({"class", "struct", "union", "enum"})
_QUALIFIER_OR_SPACE = re.compile(r"(\w*::)+|\s+")

Symbol = list[Located]
"""The declarations and definitions of one symbol."""


def is_type(decl: Decl) -> bool:
    return decl.kind in TAG_KINDS or decl.kind == "typedef"


def is_tag(decl: Decl) -> bool:
    return decl.kind in TAG_KINDS


def is_constructor(decl: Decl) -> bool:
    return decl.kind in FUNCTION_KINDS and decl.container.rpartition("::")[2] == decl.name and not decl.type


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


def signature_of(located: Located) -> tuple[Hashable, ...]:
    """The qualifiers come first: unlike the rest, they are written alike in declaration and definition."""
    decl = located.decl
    qualifiers = frozenset(decl.specifiers) & {"const", "&", "&&"} if decl.container else frozenset()
    return qualifiers, bool(decl.template_params), *map(_parameter_shape, decl.params or ())


def symbols_among(found: Iterable[Located]) -> list[Symbol]:
    """Groups declarations of one name. Like-named symbols of different files stay together: see `Linker`."""
    groups: dict[Hashable, Symbol] = {}
    for located in found:
        decl = located.decl
        key: Hashable
        if decl.kind in FUNCTION_KINDS:
            # Specialisations may differ in nothing but their template arguments.
            key = (
                decl.container,
                signature_of(located),
                "specialization" in decl.specifiers and site_of(located),
            )
        elif decl.kind in TAG_KINDS:
            key = decl.container, "tag", decl.type if "specialization" in decl.specifiers else ""
        else:
            key = decl.container, "value" if decl.kind in LINKED_KINDS else decl.kind
        groups.setdefault(key, []).append(located)
    symbols = list(groups.values())
    return _paired(symbols) if len(symbols) > 1 else symbols


def _paired(symbols: list[Symbol]) -> list[Symbol]:
    """Joins functions whose declaration and definition spell their parameters differently."""
    families: dict[str, list[Symbol]] = {}
    kept: list[Symbol] = []
    for symbol in symbols:
        decl = symbol[0].decl
        if decl.kind in FUNCTION_KINDS and "specialization" not in decl.specifiers:
            families.setdefault(decl.container, []).append(symbol)
        else:
            kept.append(symbol)
    for family in families.values():
        together = [located for symbol in family for located in symbol]
        is_c = all(one.language == "c" or is_header(one.path) for one in together)
        has_no_overloads = is_c and not all(is_header(one.path) for one in together)
        kept += [together] if has_no_overloads else _paired_overloads(family)
    return kept


def _paired_overloads(family: list[Symbol]) -> list[Symbol]:
    undeclared = [symbol for symbol in family if all(map(_may_be_declared_elsewhere, symbol))]
    paired = []
    for symbol in [symbol for symbol in family if symbol not in undeclared]:
        is_open = not any(is_definition(one) or "pure" in one.decl.specifiers for one in symbol)
        partner = _likest(symbol[0], undeclared) if is_open else None
        if partner is not None:
            undeclared.remove(partner)
        paired.append(symbol + (partner or []))
    return sorted(paired + undeclared, key=lambda symbol: (symbol[0].key, symbol[0].decl.offset))


def _may_be_declared_elsewhere(located: Located) -> bool:
    decl = located.decl
    is_free_template = decl.kind == "function" and bool(decl.template_params)
    return is_definition(located) and (
        "qualified" in decl.specifiers or is_free_template or not is_header(located.path)
    )


def _likest(declaration: Located, candidates: list[Symbol]) -> Symbol | None:
    wanted = signature_of(declaration)

    def likeness(symbol: Symbol) -> int:
        signature = signature_of(symbol[0])
        if len(signature) != len(wanted) or signature[0] != wanted[0]:
            return 0
        decl, is_beside = symbol[0].decl, symbol[0].path == declaration.path
        if "internal" in decl.specifiers and not is_beside:
            return 0
        if "qualified" not in decl.specifiers and decl.template_params != declaration.decl.template_params:
            return 0
        return sum(ours == theirs for ours, theirs in zip(wanted, signature, strict=True))

    best = max(candidates, key=likeness, default=None)
    return best if best and likeness(best) else None


class Linker:
    def __init__(self, workspace: Workspace, includes: IncludeGraph) -> None:
        self._workspace = workspace
        self._includes = includes

    def reached(self, origin: str, found: Iterable[Located]) -> set[str]:
        """The files of those declarations that a file sees first: itself, or the nearest included."""
        paths = {located.path for located in found}
        if origin in paths:
            return {origin}
        return self._includes.nearest_included(origin, paths) if paths else set()

    def are_guesses(self, origin: str, reached: set[str]) -> bool:
        return self._includes.are_guesses(origin, reached)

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
        reached = self.reached(source.path, symbol) or self._reached_by_includer(source.path, symbol)
        seen = [located for located in symbol if located.path in reached]
        if not seen:
            return self._nearest(source.path, symbol)
        if self.are_guesses(source.path, reached) and any(map(is_definition, seen)):
            return self._past_a_guess(source.path, symbol, reached)
        if reached == {source.path} and any(map(is_definition, seen)):
            declarations = [located for located in symbol if not is_definition(located)]
            headers = self.reached(source.path, (one for one in declarations if one.path != source.path))
            seen += (located for located in declarations if located.path in headers)
        elif not all(map(is_definition, seen)):
            return self._with_definitions(source.path, seen, definitions)
        return self._nearest(source.path, seen)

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
        includer = self._includes.first_includer(origin) if is_header(origin) else None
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
