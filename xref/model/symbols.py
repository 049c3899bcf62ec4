"""Answers about names: where they are defined, used, called and launched."""

import re
from dataclasses import dataclass, field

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

_PLACE = re.compile(r"(?s)(.+?):([0-9]{1,9}):([0-9]{1,9}):?")


def target_of(written: str) -> Target:
    """For a name, or PATH:LINE:COLUMN."""
    place = _PLACE.fullmatch(written)
    return Place(place[1], int(place[2]), int(place[3])) if place else written


def written_as(target: Target) -> str:
    return target if isinstance(target, str) else f"{target.path}:{target.line}:{target.column}"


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
    uses: int | None = field(default=None, kw_only=True)
    """How many places are sure to use it. Only a definition, or an outline that is asked for them, has the
    number, and only while the whole tree is linked."""

    @property
    def shown_name(self) -> str:
        """The name with the arguments of a specialisation, such as `Op<T, 1>`; or a whole selector."""
        whole = self.qualified_name
        if whole.endswith(":") and whole.partition("::")[2].startswith(f"{self.name}:"):
            return whole.partition("::")[2]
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
class Position:
    path: str
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Call:
    caller: str
    callee: str
    path: str
    line: int
    depth: int
    confidence: str
    column: int = 1
    caller_at: Position | None = None
    """Where the caller's name is declared. None outside any declaration."""
    callee_at: Position | None = None
    """None where it is not known which symbol of the tree is called."""


@dataclass(frozen=True, slots=True)
class Derivation:
    """One type and one of its direct bases."""

    derived: str
    base: str
    derived_at: Position
    base_at: Position
    depth: int
    """Steps from the type asked about: positive towards subclasses, negative towards bases."""
    confidence: str


@dataclass(frozen=True, slots=True)
class Includer:
    path: str
    line: int
    depth: int = 1
    included: str = ""
    """The file that the line means."""


@dataclass(frozen=True, slots=True)
class Twin:
    path: str
    exists: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing(Answer):
    """One page of a list."""

    more: bool = False
    """A higher `offset` gives further items."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CountedListing(Listing):
    total: int = 0
    """The length of the whole list. Unless `total_is_exact`, it has at least so many items."""


@dataclass(frozen=True, slots=True)
class Outline(Listing):
    symbols: list[Symbol]


@dataclass(frozen=True, slots=True)
class Definitions(Listing):
    definitions: list[Definition]


@dataclass(frozen=True, slots=True)
class References(CountedListing):
    references: list[Reference]
    roles: dict[str, int] = field(default_factory=dict)
    """How `total` divides by role. Empty unless that is exact."""
    possible: int | None = None
    """How many of `total` are only possible. None unless that is exact."""


@dataclass(frozen=True, slots=True)
class Calls(CountedListing):
    calls: list[Call]


@dataclass(frozen=True, slots=True)
class Implementations(CountedListing):
    implementations: list[Symbol]


@dataclass(frozen=True, slots=True)
class CallPaths(Listing):
    paths: list[list[Call]]


@dataclass(frozen=True, slots=True)
class Derivations(CountedListing):
    derivations: list[Derivation]


@dataclass(frozen=True, slots=True)
class Bases(Listing):
    bases: list[Symbol]


@dataclass(frozen=True, slots=True)
class Includers(CountedListing):
    includers: list[Includer]


@dataclass(frozen=True, slots=True)
class Launches(CountedListing):
    launches: list[Launch]


@dataclass(frozen=True, slots=True)
class Twins(Listing):
    twins: list[Twin]
