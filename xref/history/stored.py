"""The documents that hold commit messages. Their owners start with a slash, as no path does."""

from msgspec import Struct
from msgspec.msgpack import Decoder

from xref.store.filters import Field, Filter
from xref.store.snapshot import Snapshot
from xref.store.terms import has

COMMIT = "commit"
RENAMES = "renames"
REPOSITORY = "repository"


class StoredCommit(Struct, array_like=True, gc=False):
    repository: str
    """The folder of the index at which its repository starts."""
    revision: str
    author: str
    date: str
    message: str
    paths: list[str]


class StoredRepository(Struct, array_like=True):
    """How far a repository's commits are indexed. It is committed with each batch of them."""

    folder: str
    identity: str
    """All that its documents depend on, other than the head. When it changes, they are made anew."""
    tip: str = ""
    """The index holds this commit and its ancestors, once `frontier` is empty."""
    base: str = ""
    """The tip before, whose ancestors need not be read again."""
    frontier: list[str] = []
    """The commits at which reading goes on."""
    lack: str = ""
    """What a shallow or partial clone keeps `hist:` from knowing."""


class RevisionWithCommits(Snapshot):
    """A revision that also sees the messages, which are those of the head's history."""

    later: dict[str, set[str]]
    """For each of its repositories, the head's commits that it does not reach."""
    own: list[tuple[int, StoredCommit]]
    """Those that it reaches and the head does not, each with its key."""
    lack: str
    """Why some of those are missing, if so."""

    def reaches(self, commit: StoredCommit) -> bool:
        return commit.repository in self.later and commit.revision not in self.later[commit.repository]


decode_commit = Decoder(StoredCommit).decode
decode_renames = Decoder(dict[str, str]).decode
decode_repository = Decoder(StoredRepository).decode


def commit_owner(folder: str, revision: str) -> str:
    return f"/commit/{revision}/{folder}"


def repository_owner(folder: str) -> str:
    return f"/repository/{folder}"


# Neither of these terms can be a word of a message.
def repository_term(folder: str) -> str:
    return f"@{folder}"


def old_path_term(path: str) -> str:
    return f"/{path}"


def in_repository(folder: str) -> Filter:
    return has(Field.MESSAGE, repository_term(folder))
