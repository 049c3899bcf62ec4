"""Answers from version control. Paths are the index's own; revisions are full hashes."""

from dataclasses import dataclass, field

from xref.model.answer import Answer
from xref.model.search import CommitHit
from xref.model.symbols import Listing, Symbol


@dataclass(frozen=True, slots=True)
class Change:
    """What a commit did to one file."""

    path: str
    status: str
    """`added`, `modified`, `deleted` or `renamed`; or `submodule`, which has no text to open or compare.
    In a file's history also `copied`."""
    old_path: str | None = None
    """The path before a rename, or that of a copy's original."""


@dataclass(frozen=True, slots=True)
class Commit:
    revision: str
    author: str
    email: str
    date: str
    """When it was authored: ISO 8601, with the author's offset."""
    message: str
    parents: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    path: str = ""
    """What the file or folder that was asked about was called in this commit. Open it by this path."""
    changes: list[Change] = field(default_factory=list)
    """Against the first parent. In a file's history, the change to that file alone."""
    truncated: bool = False
    """It changed more files than are listed, or may have."""
    caveat: str = ""
    """Why, if it is `truncated`."""
    is_boundary: bool = False
    """A shallow clone ends here: what seems to be this commit's work may be that of earlier ones."""
    change: str = ""
    """In a symbol's history: `added`, `moved`, `copied`, `renamed`, `signature` or `body`; or
    `layout`, for only white space and comments. Empty at a boundary."""
    line: int | None = None
    """In a symbol's history: its line in `path`."""

    @property
    def summary(self) -> str:
        return self.message.partition("\n")[0]


@dataclass(frozen=True, slots=True)
class History(Answer):
    path: str
    is_folder: bool
    commits: list[Commit]
    """Newest first."""
    more: bool
    """A higher `offset` gives further commits."""
    symbol: Symbol | None = None
    """Whose history it is, if not a file's or a folder's."""


@dataclass(frozen=True, slots=True)
class FoundCommits(Listing):
    commits: list[CommitHit]
    """Newest first."""
    total: int


@dataclass(frozen=True, slots=True)
class OldEntry:
    name: str
    path: str
    kind: str
    """`folder`, `file` or `submodule`."""
    files: int


@dataclass(frozen=True, slots=True)
class OldFolder(Answer):
    """A folder as it was in one commit."""

    path: str
    revision: str
    entries: list[OldEntry]


@dataclass(frozen=True, slots=True)
class OldPlace:
    path: str
    revision: str
    line: int


@dataclass(frozen=True, slots=True)
class BlameRange:
    """Neighbouring lines that one commit wrote."""

    first_line: int
    last_line: int
    revision: str | None
    """None for lines that are not committed."""
    path: str
    original_line: int
    """The file's path, and the number of the first line, in that commit."""
    previous_revision: str | None = None
    previous_path: str | None = None
    """Where to look for the file as it was before that commit."""


@dataclass(frozen=True, slots=True)
class Blame(Answer):
    path: str
    revision: str
    ranges: list[BlameRange]
    """In order, covering every line."""
    commits: dict[str, Commit]
    """By revision. Each `message` is its first line only."""
    listed_as_ignored: int = 0
    """How many commits the repository's `.git-blame-ignore-revs` names."""
    lines: list[str] = field(default_factory=list)
    """The text that is annotated."""


@dataclass(frozen=True, slots=True)
class DiffLine:
    kind: str
    """`same`, `removed` or `added`."""
    old_line: int | None
    new_line: int | None
    text: str
    """For `same`, the new side's text: under a `key` the old side's may differ."""

    @property
    def sign(self) -> str:
        """As in a patch."""
        return {"same": " ", "removed": "-", "added": "+"}[self.kind]


@dataclass(frozen=True, slots=True)
class Hunk:
    """Changed lines with those around them. In each change, the removed lines come before the added."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int
    lines: list[DiffLine]

    @property
    def header(self) -> str:
        return f"@@ -{self.old_start},{self.old_count} +{self.new_start},{self.new_count} @@"


@dataclass(frozen=True, slots=True)
class Diff(Answer):
    """How a file differs between two revisions; for a folder, which of its files do."""

    path: str
    old_path: str
    old_revision: str | None
    """None where the old side is the parent of a first commit."""
    new_revision: str | None
    """None for what is not committed."""
    hunks: list[Hunk]
    added: int
    removed: int
    is_binary: bool = False
    notes: list[str] = field(default_factory=list)
    """What changed that no line shows, such as the line ends, the encoding or the mode."""
    is_folder: bool = False
    changes: list[Change] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Patch(Answer):
    content: bytes
    """As git writes it, with the repository's own paths. JSON holds it in Base64."""


@dataclass(frozen=True, slots=True)
class TwinDiff(Answer):
    old_path: str
    """The file that the other is made from."""
    new_path: str
    old_lines: list[str]
    """Lines that count as the same may differ in their names. A hunk shows those of the new file."""
    hunks: list[Hunk]
    lines_changed: int
