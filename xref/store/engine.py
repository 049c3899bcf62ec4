"""What xref needs of a search engine. Scores and addresses stay inside the engine."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from msgspec import Struct

from xref.errors import Unavailable
from xref.store.filters import Field, Filter

if TYPE_CHECKING:
    from pyroaring import FrozenBitMap

Owner = str | int
"""What documents are replaced and deleted by: their `owner`, or their `slot`."""


class Locked(Unavailable):
    """Another process is writing to the index."""


class Damaged(Unavailable):
    def __init__(self, cause: object) -> None:
        self.cause = str(cause)
        super().__init__(f"the index is damaged ({cause}); run `xref index --rebuild`")


class Document(Struct, array_like=True, gc=False):
    kind: str
    owner: str
    key: int
    """Orders the answers, and joins the documents of one file. From 0 to 2**63 - 1."""
    payload: bytes
    terms: dict[Field, str] = {}
    """For each field, its terms joined by spaces."""
    stamp: int = 0
    """For a file's record: see `disk_stamp`. For a block of symbols, its place in the file."""
    slot: int = 0
    """The identity of a stored file, of which views are sets. Below 2**31."""
    numbers: dict[str, int] = {}
    """Those of the other `SOUGHT_NUMBERS` and of the `SUMMED_NUMBERS` that it has."""


class Totals(NamedTuple):
    files: int
    size: int = 0
    text_size: int = 0
    lines: int = 0
    modified: float = 0.0
    """The greatest, where the others are sums."""


class Reader(Protocol):
    """One commit, unchanging for as long as it is held."""

    @property
    def version(self) -> str:
        """Differs between any two commits."""

    def within(self, slots: "FrozenBitMap") -> "Reader":
        """The same commit, as if it held only the documents of these slots."""

    def numbers(self, where: Filter, number: str = "key", limit: int | None = None) -> list[int]:
        """One of the `SOUGHT_NUMBERS` of each matching document, ascending. All of them must have it."""

    def few_keys(self, where: Filter, most: int) -> list[int] | None:
        """`numbers`, or None if there seem to be more than `most`. Finding that out costs little."""

    def among(self, filters: Sequence[Filter], keys: Collection[int]) -> list[set[int]]:
        """For each filter, those of the keys that a matching document has. It takes one round trip."""

    def first_by_path(self, where: Filter, limit: int) -> list[int]:
        """The keys of the first matching documents in the order of `PATH`. All of them must have it."""

    def totals(
        self, where: Filter, field: Field, prefix: str, limit: int, *, with_sums: bool = False
    ) -> dict[str, Totals]:
        """Of the matching documents, for each term that starts so. The prefix has only letters, digits and
        slashes. If it gives `limit` terms there may be more, and the figures may be too low."""

    def count(self, where: Filter) -> int: ...

    def known_terms(self, field: Field, terms: Collection[str]) -> set[str]:
        """Those that some document has. It takes one round trip."""

    def fetch(self, where: Filter, limit: int | None = None) -> list[bytes]:
        """The payload of each matching document, by ascending key. `limit` keeps a file's first blocks."""

    def terms(self, field: Field, prefix: str, limit: int) -> list[str]:
        """Terms that start so, those in the most documents first."""

    def term_counts(self, field: Field, prefixes: Collection[str], where: Filter) -> dict[str, int]:
        """Every term that starts with one of these, and how many of the matching documents have it."""

    def near_terms(self, field: Field, text: str, limit: int) -> list[str]:
        """Terms that are spelled nearly so, the nearest first."""


class Writer(Protocol):
    """The one writer of an index; asking for a second raises `Locked`.

    After any of its methods has raised, only `close` may be called.
    """

    def replace(
        self, owners: Collection[Owner], documents: Sequence[Document], kind: str | None = None
    ) -> None:
        """Delete all that these owners have, or all of one kind, then add the documents.
        Readers see it after `commit`."""

    def commit(self) -> None: ...

    def reader(self) -> Reader:
        """The last commit of the generation being written."""

    def publish(self) -> None:
        """Make the generation being written the one that answers, and remove the others."""

    def close(self) -> None:
        """Drop what is not committed, and let the next writer in."""


class Engine(Protocol):
    @property
    def location(self) -> str:
        """The folder or URL, fit to be shown."""

    def reader(self) -> Reader | None:
        """The newest commit of the published generation, or None if there is none."""

    def writer(self) -> Writer:
        """Take the write lock and open the published generation. Where there is none, an empty one is made
        and published at once, so that the first index answers while it grows."""

    def rebuilder(self, purpose: str, *, resume: bool = True) -> Writer:
        """Take the write lock and open a generation that does not answer until it is published.
        With `resume`, an unfinished one made for the same purpose is continued."""

    def check(self) -> list[str]:
        """What is damaged."""

    def note(self, name: str) -> bytes:
        """A value that is kept beside the commits. Empty if there is none."""

    def note_names(self, prefix: str) -> list[str]:
        """Those that start so."""

    def write_note(self, name: str, value: bytes) -> None:
        """It needs no lock. It does nothing where it cannot write, since it often reports just that."""
