"""The filters that every engine can answer, and the fields they name."""

from enum import StrEnum

from msgspec import Struct


class Field(StrEnum):
    """The searchable fields. The comment of each but the first two names the kinds that have it."""

    KIND = "kind"  # the kind of document
    OWNER = "owner"  # a file's path; for other documents, a name that starts with a slash
    WORD = "word"  # words: every word of a file, folded
    CODE = "code"  # words: those outside comments and strings, in their own case, less its own macros
    LOCAL = "local"  # words: the names of its locals and arguments
    FILENAME = "filename"  # file: its name, its name up to the first dot, and the words of that; folded
    LANGUAGE = "language"  # file, words
    PROJECT = "project"  # file, words
    SHA256 = "sha256"  # file
    FLAG = "flag"  # file, words, skipped: see `attributes`
    FOLDER = "folder"  # file, words: each folder above it, with the next one and its language; see `paths`
    FOLDER_NAME = "folder_name"  # file: the same folders by their names
    PATH = "path"  # words: its path as it stands, as one term, to order by
    PATH_TEXT = "path_text"  # words: its folded path, for `HasText`
    NAME_TEXT = "name_text"  # words: the same for its name
    LETTERS = "letters"  # words: its folded path in few letters, for `HasPattern`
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


TEXT_FIELDS = frozenset({Field.PATH_TEXT, Field.NAME_TEXT})
"""The order of their terms counts."""
SUMMED_FIELDS = frozenset({Field.FOLDER, Field.FOLDER_NAME})
"""Those that `Reader.totals` takes."""

SOUGHT_NUMBERS = ("key", "stamp", "slot", "content", "brevity")
SUMMED_NUMBERS = ("size", "text_size", "lines", "modified")

ONLY_ON_WORDS = frozenset({Field.WORD, Field.CODE, Field.LOCAL, Field.LETTERS, *TEXT_FIELDS, "content"})
ON_WORDS = ONLY_ON_WORDS | {Field.OWNER, Field.LANGUAGE, Field.PROJECT, Field.FLAG, Field.FOLDER}


class Has(Struct, frozen=True):
    """Documents with any of these terms. Build it with `has`, which spells terms as the index does."""

    field: Field
    terms: tuple[str, ...]


class HasPrefix(Struct, frozen=True):
    field: Field
    prefix: str


class HasText(Struct, frozen=True):
    """Documents in which the `paths.runs` of these three or more bytes follow one another."""

    field: Field
    text: bytes


class HasPattern(Struct, frozen=True):
    """Documents with a term that a regex matches whole. Engines agree on ASCII letters, ranges and `*`."""

    field: Field
    pattern: str


class Above(Struct, frozen=True):
    number: str
    value: int


class NumberIn(Struct, frozen=True):
    """Documents in which one of the `SOUGHT_NUMBERS` is one of these."""

    number: str
    values: tuple[int, ...]


class AllOf(Struct, frozen=True):
    """With no parts, every document."""

    parts: tuple["Filter", ...]


class AnyOf(Struct, frozen=True):
    """With no parts, no document."""

    parts: tuple["Filter", ...]


class NoneOf(Struct, frozen=True):
    """Documents of any kind that match no part."""

    parts: tuple["Filter", ...]


Filter = Has | HasPrefix | HasText | HasPattern | NumberIn | Above | AllOf | AnyOf | NoneOf
