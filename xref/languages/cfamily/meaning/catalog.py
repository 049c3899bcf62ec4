"""What the resolver asks of the tree around a file. `xref.navigate.catalog` answers from the index."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Protocol

from xref.languages.binding import Binding
from xref.languages.cfamily.macros import Macro
from xref.languages.source import Source
from xref.model.facts import Located


class Catalog(Protocol):
    """Only declarations of the C family are given. The lists are shared, and must not be changed."""

    def declared(
        self, name: str, containers: Collection[str] | None = None, major: bool = False
    ) -> list[Located]:
        """Declarations of a name, directly inside one of `containers` if those are given.
        `major` leaves out all but the definitions of types and functions, and is far cheaper."""

    def in_shaders(self, name: str) -> list[Located]:
        """The declarations of a name in shaders, which `declared` and `macros` leave out."""

    def is_rare(self, name: str) -> bool:
        """Whether all the declarations of a name are cheap to read. No answer depends on it."""

    def inside(self, home: Located) -> Mapping[str, list[Located]]:
        """By name, the members and friends that are written within a class."""

    def directives(self, path: str) -> list[Located]:
        """The `using namespace` lines of a file."""

    def module_of(self, path: str) -> str:
        """The C++ module that a file belongs to, without its partition; empty if none."""

    def macros(self, name: str) -> list[Located]: ...

    def joined(self, name: str) -> list[Located]:
        """What other languages define, that C spells so. Only here are they given."""

    def macro(self, located: Located) -> Macro | None: ...

    def namespace(self, qualified_name: str) -> Located | None:
        """One opening of a namespace, always the same."""

    def source_of(self, located: Located) -> Source: ...

    def spelling(self, name: str, origin: str) -> Iterator[tuple[str, Callable[[], Source]]]:
        """The files whose code holds a name, each with a way to read it: `origin`, then the most included."""

    def link(self, origin: str, symbol: Sequence[Located]) -> Binding:
        """Of declarations that look alike, those that the file `origin` means, definitions first."""

    def reached(self, origin: str, found: Collection[Located]) -> set[str]:
        """The files of those declarations that a file sees first: itself, or the nearest included."""

    def are_guesses(self, origin: str, reached: set[str]) -> bool:
        """Whether those files were reached only through a line that may mean another file."""

    def distance(self, origin: str, located: Located) -> tuple[int, ...]: ...
