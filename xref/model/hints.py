"""Answers that help to write or narrow a query."""

from dataclasses import dataclass

from xref.model.answer import Answer


@dataclass(frozen=True, slots=True)
class Facets(Answer):
    """How the files that match a query spread over languages and folders, largest first."""

    languages: list[tuple[str, int]]
    folders: list[tuple[str, int]]
    is_exact: bool
    """If not, each count is a lower bound."""
    total_files: int = 0
    total_copies: int = 0


@dataclass(frozen=True, slots=True)
class Suggestion:
    text: str
    """The completed term."""
    kind: str
    """A symbol's kind, `path` or `filter`."""
    query: str
    """The whole query with the term completed."""
    cursor: int = 0
    """How many characters of `query` lie before the end of the term."""
    needs_more: bool = False
    """The query cannot be searched until more is typed, as after `path:`."""


@dataclass(frozen=True, slots=True)
class Suggestions(Answer):
    suggestions: list[Suggestion]
