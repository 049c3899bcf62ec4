"""The payloads of the stored documents. They are stored by position, so a new field goes last."""

import functools
from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

from msgspec import DecodeError, Raw, Struct
from msgspec.msgpack import Decoder

from xref.model.facts import ConditionRange, ScopeRange, SyntaxSettings
from xref.store.engine import Damaged

T = TypeVar("T")

FORMAT_VERSION = 2
READABLE_FORMATS = (1, FORMAT_VERSION)
"""An index of an earlier one answers until the indexer has converted it."""

# Kinds of document.
META = "meta"
FILE = "file"
WORDS = "words"
SKIPPED = "skipped"
CHUNK = "chunk"
SYMBOLS = "symbols"
INCLUDES = "includes"
ORIGINAL = "original"

CHUNK_BYTES = 32 * 1024
LINES_PER_RUN = 1024
COMPOSED = "(composed)"  # The kind term of a name that a macro puts together, which the text does not hold.
JOINED_KIND = "(joined)"  # The kind term of what another language defines for C.
WORKER_LOST = "text only: the parser "  # Starts the note of a file on which a parser crashed or hung.
TOP_LEVEL = "::"  # The container term of names that have no container.
LEADS_TO = "symbolic link to "
"""The reason for skipping one. The index's path of its last target follows, or `.` for the root."""
LEADS_NOWHERE = "symbolic link that leads nowhere"
LEADS_OUT = "symbolic link out of the tree"
BORROWED = "&"  # Starts the `RELATED` term of each other project that a file's surroundings come from.
META_OWNER = "/meta"  # No path starts with a slash.


def stamp_of(data: bytes) -> int:
    """A hash that fits a signed 64-bit field."""
    from hashlib import blake2b  # It loads OpenSSL, which a search has no time for.

    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def stretches(first_offset: int, last_offset: int) -> list[str]:
    """The `STRETCH` terms of a range of text."""
    return [str(n) for n in range(max(first_offset, 0) // CHUNK_BYTES, last_offset // CHUNK_BYTES + 1)]


def line_runs(first_line: int, last_line: int) -> list[str]:
    """The `LINE_RUN` terms of a range of lines."""
    return [str(n) for n in range(first_line // LINES_PER_RUN, last_line // LINES_PER_RUN + 1)]


def decoder(shape: type[T]) -> Callable[[bytes | Raw], T]:
    """Reads payloads of one shape. The engine does not notice damage as it reads, so it often shows here."""
    decode = Decoder(shape).decode

    def checked(payload: bytes | Raw) -> T:
        try:
            return decode(payload)
        except (DecodeError, UnicodeDecodeError) as error:
            raise Damaged(error) from error

    return checked


_decode_scopes = decoder(list[ScopeRange])


class Selection(Struct, frozen=True):
    """The settings' globs that bring files in or keep them out."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    own_exclude: tuple[str, ...] = ()
    """From a project's own settings file. They stand apart, so that a `!` there takes back none of ours."""
    git_exclude: tuple[str, ...] = ()
    """The lines of the repository's info/exclude, for when its git folder cannot be reached."""


class Upstream(Struct, frozen=True, array_like=True):
    """Where a mirrored project comes from."""

    url: str
    """Without credentials."""
    branch: str = ""
    forge: str = ""


class Submodule(Struct, frozen=True, array_like=True):
    home: str
    """Its repository, from the project's folder."""
    commit: str
    url: str = ""


class ProjectState(Struct, frozen=True, array_like=True):
    """What the index holds of a project. Only one that is a bare repository has more than the time."""

    indexed: float = 0.0
    """When that last changed."""
    is_bare: bool = False
    commit: str = ""
    submodules: dict[str, Submodule] = {}
    """By their folders in the index."""
    revisit: str = ""
    """See `xref.history.refs.REVISIT_FILE`."""
    failure: str = ""
    """Why a later commit could not be read."""


class Meta(Struct):
    """What the index says about itself. It is stored by name, so that any version can read it."""

    format_version: int = FORMAT_VERSION
    extractor_version: int = 0
    root: str = ""
    """Relative to the index's folder if the index lies inside the root, so that the tree can be moved."""
    projects: dict[str, str] = {}
    """The folder of each project, absolute or relative to the root. Empty for a single root."""
    syntax: SyntaxSettings = SyntaxSettings()
    selections: dict[str, Selection] = {}
    """By project; "" for a single root. History needs them to keep excluded files hidden."""
    folder_projects: bool = False
    """Each top-level folder is a project."""
    config: str = ""
    """The settings file, if one was named."""
    settings: bytes = b""
    """The settings of the last run, encoded. Empty if it had none."""
    settings_were_passed: bool = False
    """They came as an object, and so from no file."""
    seal: int = 0
    """The root's inode when settings were last named. An index that came with a tree cannot know it."""
    holds_closed: bool = False
    """Files were taken out that may no longer be read, and the engine may still have their bytes."""
    lacks_commits: bool = False
    warnings: list[str] = []
    complete: bool = False
    """A run has reached its end."""
    done: int = 0
    total: int = 0
    updated: float = 0.0
    unsettled: tuple[str, ...] = ()
    """The C-family files that have changed since the indexer's second pass last ended; "" stands for all."""
    facts_stamp: int = 0
    """Differs between two commits unless only their links do."""
    outdated: tuple[str, ...] = ()
    """The `ASKED` terms whose answers have changed, while the links that rest on them are still there: the
    second pass often takes such a change back."""
    repositories: tuple[str, ...] | None = None
    """The folders below a project's own in which a scan saw a `.git`. Format 1 does not tell."""
    next_slot: int = 1
    has_other_slots: bool = False
    """Some lie outside the default view. Otherwise that view takes no filter."""
    revisions: dict[str, tuple[str, ...]] = {}
    """The globs of the revisions to index, for each project that has any."""
    named_revisions: tuple[str, ...] = ()
    """Those of them that came from `--revisions`."""
    missing_revisions: dict[str, dict[str, str]] = {}
    """Those that are wanted and not yet current, with the failure in each of their projects, if any."""
    readers: dict[str, tuple[str, ...]] = {}
    """Of each closed project. One that is dropped keeps them, as some of its documents may outlast it."""
    mirrors: dict[str, Upstream] = {}
    groups: dict[str, tuple[str, ...]] = {}
    """Those of each project that is in any."""
    states: dict[str, ProjectState] = {}
    """By project. A mirror has none until it has been cloned and indexed."""

    @property
    def members(self) -> dict[str, list[str]]:
        """The projects of each group."""
        found: dict[str, list[str]] = {}
        for project, groups in self.groups.items():
            for group in groups:
                found.setdefault(group, []).append(project)
        return dict(sorted(found.items()))


class DiskState(Struct, array_like=True, frozen=True, gc=False):
    """What the indexer saw of a file, by which it tells later that the file has changed."""

    size: int
    mtime_ns: int
    change_mark: int = 0
    raw_path: bytes = b""
    """The path on disk, where it is not valid UTF-8."""
    blob: str = ""
    """For a file that is read from git's objects."""
    submodule: str = ""
    """The repository that has the blob, from the project's folder, unless that is the project's own."""


def disk_stamp(path: str, disk: DiskState) -> int:
    """The same for as long as a file does not change, so that a scan is compared without loading records."""
    return stamp_of(f"{path}\0{disk.size} {disk.blob or (disk.mtime_ns, disk.change_mark)}".encode())


class FileRecord(Struct, array_like=True, frozen=True, gc=False):
    path: str
    key: int
    """Unique within a view. A lower key ranks higher: see `xref.store.rank`."""
    language: str
    disk: DiskState
    lines: int
    text_size: int
    chunks: int
    sha256: str
    encoding: str
    newline: str
    has_original: bool
    generated: bool
    note: str
    surroundings: int = 0
    """A hash of what other files added to its facts; 0 if they added nothing."""
    slot: int = 0


class SkippedFile(Struct, array_like=True, frozen=True, gc=False):
    path: str
    reason: str
    disk: DiskState
    slot: int = 0


class Chunk(Struct, array_like=True, dict=True):
    """Whole lines of a file, with all that a hit in them needs. Offsets count from the start of the file."""

    key: int
    start: int
    first_line: int
    text: bytes
    packed_scopes: Raw
    conditions: list[ConditionRange]
    mark_offsets: bytes
    """Where each name defined or declared here starts in `text`, ascending, as 32-bit numbers."""
    mark_codes: bytes
    """For each of those, its place in `mark_labels`."""
    mark_labels: list[tuple[str, str]]
    """Kind and role."""

    @functools.cached_property
    def scopes(self) -> list[ScopeRange]:
        """Those that overlap the chunk, outer before inner. Most chunks that are loaded never need them."""
        return _decode_scopes(self.packed_scopes)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count(b"\n", 0, offset - self.start)

    def marks(self, start: int, end: int) -> list[tuple[int, str, str]]:
        """Offset, kind and role of each name, locals included, that is introduced in this range."""
        offsets = memoryview(self.mark_offsets).cast("I")
        first, last = bisect_left(offsets, start - self.start), bisect_left(offsets, end - self.start)
        return [
            (self.start + offsets[at], *self.mark_labels[self.mark_codes[at]]) for at in range(first, last)
        ]


class SymbolBlock(Struct, array_like=True, gc=False):
    """Neighbouring declarations of one file. Each name's list is decoded only if that name is asked for."""

    path: str
    key: int
    language: str
    decls: dict[str, Raw]
