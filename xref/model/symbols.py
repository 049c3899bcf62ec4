"""Answers about names: where they are defined, used, called and launched."""

from dataclasses import dataclass

from xref.model.answer import Answer
from xref.model.search import Scope


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a file. With `text`, it is a position in that unsaved buffer."""

    path: str
    line: int
    column: int
    text: str | None = None


Target = Place | str
"""A place, or a name that may be qualified."""


@dataclass(frozen=True, slots=True)
class Symbol:
    path: str
    line: int
    column: int
    end_line: int
    name: str
    qualified_name: str
    kind: str
    role: str
    signature: str
    doc: str
    space: str | None
    condition: str | None

    @property
    def shown_name(self) -> str:
        """The name with the arguments of a specialisation, such as `Op<T, 1>`."""
        whole = self.qualified_name
        at = whole.find(f"{self.name}<") if whole.endswith(">") and self.name else -1
        while at >= 0:
            if (at == 0 or whole[at - 1] == ":") and whole.count("<", 0, at) <= whole.count(">", 0, at):
                return whole[at:]
            at = whole.find(f"{self.name}<", at + 1)
        return self.name

    @property
    def container(self) -> str:
        """The qualified name of what holds the symbol; empty if nothing does."""
        return self.qualified_name.removesuffix(self.shown_name).rstrip(":.")


@dataclass(frozen=True, slots=True)
class Definition(Symbol):
    confidence: str
    """`resolved`, or `possible` where the name could not be decided."""


@dataclass(frozen=True, slots=True)
class Reference:
    path: str
    line: int
    column: int
    text: str
    role: str
    scope: Scope | None
    confidence: str


@dataclass(frozen=True, slots=True)
class Launch(Reference):
    config: str


@dataclass(frozen=True, slots=True)
class Call:
    caller: str
    callee: str
    path: str
    line: int
    depth: int
    confidence: str
    column: int = 1


@dataclass(frozen=True, slots=True)
class Includer:
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Twin:
    path: str
    exists: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing(Answer):
    """One page of a list."""

    more: bool = False
    """A higher `offset` gives further items."""


@dataclass(frozen=True, slots=True)
class Outline(Listing):
    symbols: list[Symbol]


@dataclass(frozen=True, slots=True)
class Definitions(Listing):
    definitions: list[Definition]


@dataclass(frozen=True, slots=True)
class References(Listing):
    references: list[Reference]


@dataclass(frozen=True, slots=True)
class Calls(Listing):
    calls: list[Call]


@dataclass(frozen=True, slots=True)
class Implementations(Listing):
    implementations: list[Symbol]


@dataclass(frozen=True, slots=True)
class Bases(Listing):
    bases: list[Symbol]


@dataclass(frozen=True, slots=True)
class Includers(Listing):
    includers: list[Includer]


@dataclass(frozen=True, slots=True)
class Launches(Listing):
    launches: list[Launch]


@dataclass(frozen=True, slots=True)
class Twins(Listing):
    twins: list[Twin]
