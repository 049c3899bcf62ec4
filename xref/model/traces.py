"""Answers about pasted output: where each of its lines points."""

from dataclasses import dataclass, field

from xref.model.symbols import Listing


@dataclass(frozen=True, slots=True)
class FramePlace:
    path: str
    line: int
    confidence: str
    """`resolved`, or `possible` where the text does not decide it."""
    column: int = 1
    function: str = ""
    """The qualified name of the function, or else the type, around the line."""
    language: str = ""
    first_line: int = 1
    code: list[str] = field(default_factory=list)
    """The line and its neighbours, from `first_line` on."""


@dataclass(frozen=True, slots=True)
class Frame:
    """A line of the pasted text that names a place, a symbol or a message."""

    line: int
    """Counted in the pasted text."""
    text: str
    places: list[FramePlace]
    """The likeliest first. There is none for what lies outside the tree."""
    format: str = ""
    """The name of the format that it was read in."""
    span: tuple[int, int] = (1, 1)
    """The columns of `text` that name the place, from 1, end exclusive."""
    demangled: str = ""
    note: str = ""
    """Why the place is another than the text says, is only possible, or is missing."""


@dataclass(frozen=True, slots=True)
class Trace(Listing):
    frames: list[Frame]
    rev: str | None = None
    """The revision that the places are in, if one was asked for."""

    @property
    def has_places(self) -> bool:
        return any(frame.places for frame in self.frames)
