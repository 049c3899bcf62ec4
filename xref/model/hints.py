"""Answers that help to write or narrow a query."""

from dataclasses import dataclass

from xref.model.answer import Answer


@dataclass(frozen=True, slots=True)
class Facets(Answer):
    """How the files that may match a query spread over languages and folders, largest first."""

    languages: list[tuple[str, int]]
    folders: list[tuple[str, int]]
    is_exact: bool


@dataclass(frozen=True, slots=True)
class Suggestion:
    text: str
    """The completed term."""
    kind: str
    """A symbol's kind, `path` or `filter`."""
    query: str
    """The whole query with its last term completed."""


@dataclass(frozen=True, slots=True)
class Suggestions(Answer):
    suggestions: list[Suggestion]
