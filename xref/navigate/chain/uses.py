"""The uses within one definition."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from xref.model.facts import Located
from xref.navigate.navigator import Navigator


class UseInBody(NamedTuple):
    offset: int
    name: str
    role: str
    is_implied: bool
    is_certain: bool
    found: Sequence[Located]


def uses_within(
    navigator: Navigator, located: Located, is_wanted: Callable[[int, str], bool]
) -> list[UseInBody]:
    links, decl = navigator.links, located.decl
    whole = replace(located, decl=replace(decl, offset=decl.start - 1))
    return [
        UseInBody(
            one.offset,
            one.name,
            one.role,
            one.is_implied,
            one.meaning.is_certain,
            links.found(one.name, one.meaning),
        )
        for one in links.within(whole)
        if one.role not in ("definition", "declaration") and is_wanted(one.offset, one.name)
    ]
