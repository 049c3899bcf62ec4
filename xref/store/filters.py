"""The filters that every engine can answer, and the fields they name."""

from enum import StrEnum

from msgspec import Struct


class Field(StrEnum):
    """The searchable fields. Each but the first two belongs to one kind of document, named in its comment."""

    KIND = "kind"  # the kind of document
    OWNER = "owner"  # a file's path; for other documents, a name that starts with a slash
    WORD = "word"  # words: every word of a file, folded
    CODE = "code"  # words: those outside comments and strings, in their own case, less its own macros
    LOCAL = "local"  # words: the names of its locals and arguments
    FILENAME = "filename"  # file: its name, its name up to the first dot, and the words of that; folded
    LANGUAGE = "language"  # file
    PROJECT = "project"  # file
    SHA256 = "sha256"  # file
    FLAG = "flag"  # file: `partial`, `generated`
    GRAM = "gram"  # chunk: see `grams`
    STRETCH = "stretch"  # chunk: the number of each stretch of CHUNK_BYTES that it overlaps
    LINE_RUN = "line_run"  # chunk: the number of each run of LINES_PER_RUN lines that it overlaps
    NAME = "name"  # symbols: every name, folded
    MAJOR = "major"  # symbols: names of the types and functions defined, in their own case
    CONTAINER = "container"  # symbols: qualified names of containers
    RELATED = "related"  # symbols: the last name of each base class, and of what is assigned or registered
    SYMBOL_KIND = "symbol_kind"  # symbols
    INCLUDED = "included"  # includes: the file name of each target, folded
    USED = "used"  # links: see `links`
    ASKED = "asked"  # links: a hash of each thing that was asked about other files, found or not
    MESSAGE = "message"  # commit: every word, folded


class Has(Struct, frozen=True):
    """Documents with any of these terms. Build it with `has`, which spells terms as the index does."""

    field: Field
    terms: tuple[str, ...]


class HasPrefix(Struct, frozen=True):
    field: Field
    prefix: str


class NumberIn(Struct, frozen=True):
    """Documents whose `key`, `stamp` or `slot` is one of these."""

    number: str
    values: tuple[int, ...]


class AllOf(Struct, frozen=True):
    """With no parts, every document."""

    parts: tuple["Filter", ...]


class AnyOf(Struct, frozen=True):
    """With no parts, no document."""

    parts: tuple["Filter", ...]


Filter = Has | HasPrefix | NumberIn | AllOf | AnyOf
