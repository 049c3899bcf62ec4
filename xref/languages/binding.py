"""The seam between navigation and the languages: what one written name stands for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from xref.model.facts import FUNCTION_KINDS, Located

if TYPE_CHECKING:
    from xref.languages.source import Source

LINKED_KINDS = FUNCTION_KINDS | {"variable", "field"}
_UNIT_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cp", ".cu", ".hip", ".m", ".mm", ".s", ".asm")

Site = tuple[str, int, str]
"""Identifies a declaration: its path, offset and name."""


class Binding(NamedTuple):
    """The declarations that a name stands for, best first.

    If `certain`, they are all one symbol: its definitions, then its declarations. Certain of none means that
    the symbol lies outside the tree. If not `certain`, they are every symbol that the name may mean.
    """

    found: Sequence[Located] = ()
    certain: bool = False
    runners_up: Sequence[Located] = ()
    """Less likely meanings, such as other overloads. A jump offers them last; references ignore them."""


UNKNOWN = Binding()
OUTSIDE = Binding(certain=True)


class Resolver(Protocol):
    """Binds the names of one family of languages. It serves one question, and may remember what it learns."""

    def bind(self, source: Source, start: int, end: int) -> Binding:
        """What the name at these offsets means. On a declaration, that is the symbol which it declares."""


@lru_cache(20_000)
def is_header(path: str) -> bool:
    return not path.lower().endswith(_UNIT_EXTENSIONS)


def is_visible(located: Located, path: str) -> bool:
    """Whether a file can name a declaration, short of including a source file."""
    if located.path == path or is_header(located.path):
        return True
    decl = located.decl
    is_linked = decl.kind in LINKED_KINDS and decl.role == "definition"
    return is_linked and "internal" not in decl.specifiers


def site_of(located: Located) -> Site:
    return located.path, located.decl.offset, located.decl.name


def distinct(found: Iterable[Located]) -> list[Located]:
    return list({site_of(located): located for located in found}.values())


def qualified_name(located: Located, separator: str = "::") -> str:
    decl = located.decl
    return f"{decl.container}{separator}{decl.name}" if decl.container else decl.name


def shown_name(located: Located, separator: str = "::") -> str:
    """The qualified name with the arguments of specialisations, such as `Op<T, 1>::run`."""
    decl = located.decl
    container = decl.shown_container or decl.container
    name = decl.selector if decl.selector and decl.kind == "method" else decl.name + decl.pattern
    return f"{container}{separator}{name}" if container else name
