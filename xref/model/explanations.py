"""Answers that explain C++: what a type comes to, what a macro expands to, which specialisation is meant."""

from dataclasses import dataclass, field

from xref.model.answer import Answer
from xref.model.symbols import Listing, Symbol


@dataclass(frozen=True, slots=True)
class TypeStep:
    """One way to write a type, and the declaration that writes it so."""

    text: str
    name: str = ""
    """That of the variable, function or alias which is declared with `text`. Empty for the type itself."""
    kind: str = ""
    path: str | None = None
    """None for a type that the tree does not define, such as `int`."""
    line: int | None = None
    column: int | None = None


@dataclass(frozen=True, slots=True)
class TypeChain(Answer):
    steps: list[TypeStep] = field(default_factory=list)
    """From the type as written, through each alias, as far as it is known."""
    type: str | None = None
    """What it comes to, which is the last step's text. None if that is not known."""
    definition: Symbol | None = None
    """The class or enum that it comes to, or else the last alias."""
    confidence: str = "possible"
    """`resolved` or `possible`."""
    reason: str = ""
    """Why there is no type, or why it is only `possible`."""


@dataclass(frozen=True, slots=True)
class Expansion(Answer):
    use: str = ""
    """The macro's name with its arguments, on one line."""
    text: str | None = None
    """With a line for each statement. Empty if the macro expands to nothing, and None if it is no macro."""
    macro: Symbol | None = None
    """The definition that was used."""
    confidence: str = "possible"
    """`resolved` or `possible`."""
    reason: str = ""
    """Why there is no text, or why it is only `possible`."""


@dataclass(frozen=True, slots=True)
class Token:
    """A name or an operator, as it is written in a file."""

    text: str
    line: int
    column: int

    @property
    def end_column(self) -> int:
        return self.column + len(self.text)


@dataclass(frozen=True, slots=True)
class Explanation(Answer):
    """What a hover adds to a definition."""

    token: Token | None = None
    """The name or overloaded operator that a place stands for. It may end just before the place."""
    type: TypeChain | None = None
    """Only where it says more than the declaration does."""
    expansion: Expansion | None = None
    """Only for the use of a macro, and no longer than a hover can show."""
    is_template: bool = False
    """The name is that of a template which has specialisations."""


@dataclass(frozen=True, slots=True)
class Specialisation:
    symbol: Symbol
    arguments: str
    """Such as `<T*, 1>`. Empty for the primary template."""
    fit: str | None
    """`chosen`, `possible` or `ruled_out`, by the arguments at the place. None where it has none."""


@dataclass(frozen=True, slots=True)
class Specialisations(Listing):
    specialisations: list[Specialisation]
