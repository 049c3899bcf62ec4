"""Answers about files, folders and the index itself."""

from dataclasses import dataclass, field

from xref.model.answer import Answer, Lag
from xref.model.projects import ProjectStatus


@dataclass(frozen=True, slots=True)
class FileInfo(Answer):
    path: str
    language: str
    size: int
    lines: int
    sha256: str
    encoding: str
    copies: list[str]
    modified: float = 0.0
    """Seconds since the epoch."""
    generated: bool = False
    note: str = ""
    """Why the file is only partly understood, if so."""


@dataclass(frozen=True, slots=True)
class ConditionalLines:
    first_line: int
    last_line: int
    condition: str


@dataclass(frozen=True, slots=True)
class Excerpt(Answer):
    """A range of a file's lines, as the index holds them."""

    path: str
    first_line: int
    total_lines: int
    lines: list[str]
    conditions: list[ConditionalLines] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class FolderEntry:
    """A file, or a folder with the sums of all below it."""

    name: str
    path: str
    is_folder: bool
    files: int
    size: int
    lines: int
    modified: float
    languages: list[str]
    """The commonest first."""


@dataclass(frozen=True, slots=True)
class Folder(Answer):
    path: str
    entries: list[FolderEntry]


@dataclass(frozen=True, slots=True)
class Paths(Answer):
    paths: list[str]
    more: bool = False
    """A higher `limit` gives further paths."""
    line: int | None = None
    """The line that a query such as `norm.cu:45` points at."""
    last_line: int | None = None


@dataclass(frozen=True, slots=True)
class Revision:
    name: str
    commit: str
    """Where several projects have a revision of this name, the newest of their commits."""
    date: str
    """Of that commit, in ISO 8601."""
    projects: dict[str, str] = field(default_factory=dict)
    """The commit of each project that has it. Empty for a single root."""


@dataclass(frozen=True, slots=True)
class Revisions(Answer):
    revisions: list[Revision]


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class Status:
    ready: bool
    """False until the first index is complete."""
    files: int = 0
    skipped: list[Problem] = field(default_factory=list)
    partial: list[Problem] = field(default_factory=list)
    """Files that are searchable as text, but whose symbols may be missing."""
    progress: Progress | None = None
    name: str = ""
    """The name of the root folder."""
    projects: list[str] = field(default_factory=list)
    languages: dict[str, int] = field(default_factory=dict)
    text_bytes: int = 0
    lines: int = 0
    updated: float | None = None
    format_version: int = 0
    guessed: list[Problem] = field(default_factory=list)
    """Files that are not UTF-8, and whose encoding was guessed."""
    lag: Lag | None = None
    caveat: str = ""
    """Why every answer is `truncated` now, if so."""
    warnings: list[str] = field(default_factory=list)
    """What the indexer works around, such as a settings file that is gone."""
    linked: bool = False
    """The references of every file are stored. Until then the others' are worked out for each question."""
    linking: Progress | None = None
    """How many files are linked, unless all are."""
    revision: str = ""
    """The one that the counts and lists are of. Empty for the working tree."""
    revisions: int = 0
    """How many branches and tags are indexed."""
    missing_revisions: list[Problem] = field(default_factory=list)
    """Those that are wanted and not current, each with its name as `path`."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    """The projects of each group."""
    project_statuses: list[ProjectStatus] = field(default_factory=list)
