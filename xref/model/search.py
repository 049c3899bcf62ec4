"""Answers to a search."""

from dataclasses import dataclass, field

from xref.model.answer import Answer


@dataclass(frozen=True, slots=True)
class Scope:
    """The function around a line, or else the type."""

    name: str
    qualified_name: str
    line: int
    is_function: bool = True


@dataclass(frozen=True, slots=True)
class ContextLine:
    """A line near a hit."""

    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Hit:
    """A line that matches."""

    line: int
    text: str
    spans: list[tuple[int, int]]
    """Columns in `text`, from 1, end exclusive."""
    kind: str | None
    condition: str | None
    scope: Scope | None
    text_column: int = 1
    """The column of the line at which `text` starts: past 1 where a long line is cut to a window."""
    is_cut: bool = False
    """The line goes on after `text`."""


@dataclass(frozen=True, slots=True)
class FileHits:
    """A file that matches."""

    path: str
    language: str
    total_hits: int
    hits: list[Hit]
    sha256: str = ""
    context: list[ContextLine] = field(default_factory=list)
    """The lines around the hits that were asked for, in order, without the hits themselves."""
    copies: list[str] = field(default_factory=list)
    """With `fold_copies`: the other matching files that hold the same bytes."""
    revisions: list[str] = field(default_factory=list)
    """With `rev:` in the query: those that have the file as it is shown, in their natural order."""
    ranges: str = ""
    """The same in short, such as `v1.0 to v1.4, v2.0`."""


@dataclass(frozen=True, slots=True)
class CommitHit:
    """A commit whose message matches."""

    revision: str
    author: str
    date: str
    message: str
    repository: str = ""


@dataclass(frozen=True, slots=True)
class Alternative:
    """Another query that may be what the user meant."""

    query: str
    reason: str


@dataclass(frozen=True, slots=True)
class NamedPlace:
    """A line that the query itself points at."""

    path: str
    line: int
    last_line: int | None = None
    """The end of a range."""
    column: int = 1
    text: str = ""
    revisions: list[str] = field(default_factory=list)
    """As for a file."""


@dataclass(frozen=True, slots=True)
class SearchResult(Answer):
    """One page of the files that match."""

    total_files: int
    """The length of `files` over all pages. Unless `total_is_exact`, there are at least so many."""
    read_as: str
    named_files: list[str]
    commits: list[CommitHit]
    files: list[FileHits]
    more: bool = False
    """A higher `offset` gives further files."""
    places: list[NamedPlace] = field(default_factory=list)
    """The lines that a query such as `norm.cu:45` points at."""
    alternatives: list[Alternative] = field(default_factory=list)
    total_copies: int = 0
    """With `fold_copies` and an exact total: the files that are folded into others."""
    out_of_time: bool = False
    """The search stopped early, and more `seconds` would take it further."""
    total_commits: int = 0
    """A page of files lists only the newest of them in `commits`."""
    revisions: list[str] = field(default_factory=list)
    """With `rev:` in the query: those that were searched, in their natural order."""
