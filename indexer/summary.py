"""What a run reports."""

from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[int, int], None]
"""Is told how many of how many are done."""


@dataclass
class Summary:
    root: str
    location: str
    files: int = 0
    """How many the index holds now."""
    text_bytes: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    commits: int = 0
    """How many commit messages were added."""
    revisions: int = 0
    """How many the index holds now."""
    revisions_indexed: int = 0
    """How many were new or had moved."""
    revisions_dropped: int = 0
    rebuilt: bool = False
    seconds: float = 0.0
    search_seconds: float = 0.0
    """Until search was ready."""
    unlinked: int = 0
    """How many files have no stored references."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, by path, for all that is left out of the index, in this run or an earlier one."""
    partial: dict[str, str] = field(default_factory=dict)
    """The same for files that are searchable but only partly understood."""
    guessed: dict[str, str] = field(default_factory=dict)
    """The same for files whose encoding was guessed."""
    warnings: list[str] = field(default_factory=list)

    @property
    def work(self) -> str:
        """Such as `2 added, 1 removed`. Empty if no file changed."""
        counts = {"added": self.added, "changed": self.changed, "removed": self.removed}
        return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def for_terminal(text: str) -> str:
    """A file's name must not be able to send commands to the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
