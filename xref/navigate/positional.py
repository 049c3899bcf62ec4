"""Functions that a C initialiser stores by position, as in `struct ops o = { my_read, my_write };`.

Which field a position means depends on another file, so unlike `.read = my_read` it is not among the facts.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xref.facts import Decl
from xref.navigate.navigator import Navigator
from xref.navigate.source import Source
from xref.store.filters import AllOf, Field
from xref.store.records import Located
from xref.store.snapshot import key_in
from xref.store.terms import has, last_name
from xref.syntax import brackets
from xref.syntax.brackets import Span

_INITIALISER = re.compile(rb"[^=;{]*=\s*\{")
_PLAIN_NAME = re.compile(rb"\s*&?\s*([A-Za-z_]\w*)\s*")


class Slot(NamedTuple):
    field: Located
    value: Span
    """The name that is stored in the field."""


def names_of_owner(navigator: Navigator, field: Located) -> set[str]:
    """How the struct of a field may be written: by its own name, or by a typedef beside it."""
    name = last_name(field.decl.container)
    decls = navigator.workspace.source(field.path, field.decl.line).facts.decls
    return {name} | {decl.name for decl in decls if decl.kind == "typedef" and last_name(decl.type) == name}


def slots_in(navigator: Navigator, source: Source, variable: Decl) -> Iterator[Slot]:
    """The plain names in a variable's initialiser, or in those of an array's elements, with their fields."""
    masked = source.masked
    opening = (
        _INITIALISER.match(masked, variable.offset, variable.end) if variable.kind == "variable" else None
    )
    if opening is None:
        return
    rows = [brackets.arguments(masked, opening.end() - 1)]
    if variable.type.endswith("]"):
        starts = (brackets.skip_space(masked, start) for start, _ in rows[0])
        rows = [brackets.arguments(masked, start) for start in starts if masked.startswith(b"{", start)]
    # After a designator or a directive, a position no longer tells the field.
    rows = [row for row in rows if row and not re.search(rb"[=#]", masked[row[0][0] : row[-1][1]])]
    fields = _fields(navigator, source.locate(variable)) if rows else []
    for row in rows:
        for field, item in zip(fields, row, strict=False):
            if named := _PLAIN_NAME.fullmatch(masked, *item):
                yield Slot(field, named.span(1))


def _fields(navigator: Navigator, variable: Located) -> list[Located]:
    name = last_name(variable.decl.type)
    binding = navigator.bind_in(variable, name) if name else None
    if binding is None or not binding.found or not binding.certain:
        return []
    home = binding.found[0]
    if home.decl.kind == "typedef" and (tag := last_name(home.decl.type)):
        name = tag
    container = f"{home.decl.container}::{name}" if home.decl.container else name
    where = AllOf((key_in([home.key]), has(Field.CONTAINER, container)))
    members = navigator.workspace.snapshot.symbols_where(where)
    fields = [one for one in members if one.decl.container == container and one.decl.kind == "field"]
    return [one for one in fields if one.decl.is_symbol and "static" not in one.decl.specifiers]
