"""What clang_facts.py writes and sample.py reads. Plain JSON: the first runs under the system's Python."""

from typing import TypedDict

Position = tuple[str, int, int]
"""Path, line and column."""


class Definition(TypedDict):
    at: Position
    name: str
    category: str
    end_line: int


class Use(TypedDict):
    at: Position
    name: str
    category: str
    function: str | None
    """The enclosing function: None outside any, and empty where it has no plain name."""
    target: Position | None


class Facts(TypedDict):
    units: list[str]
    definitions: list[Definition]
    uses: list[Use]
