"""Answers about projects: how current each is, and where it comes from."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class ProjectStatus:
    """Times are seconds since the epoch."""

    name: str
    commit: str = ""
    """The one that is indexed; for a checkout, the one that is checked out."""
    indexed: float | None = None
    """When the index last took in a change of it."""
    url: str = ""
    """Of a mirrored project, without credentials. The rest is only for those."""
    branch: str = ""
    """Empty for the remote's default."""
    fetched: float | None = None
    """When a fetch last succeeded, whether or not it found anything new."""
    current_at: float | None = None
    """When the remote was last seen to be as the index has it."""
    error: str = ""
    """Why the last fetch failed, or what it brought could not be read."""
    failures: int = 0
    """How many fetches in a row have failed."""
    failing_since: float | None = None
    missing_submodules: dict[str, str] = field(default_factory=dict)
    """Why, by path in the project."""


@dataclass(frozen=True, slots=True)
class SyncRequest:
    projects: list[str]
    """Those that are fetched next. Empty if `all` are."""
    all: bool = False


@dataclass(frozen=True, slots=True)
class ForgeLink:
    """A file on the forge that it was mirrored from."""

    host: str
    address: str
    lines: str
    """What follows `#` to choose lines, with `{first}` and `{last}` for their numbers."""
