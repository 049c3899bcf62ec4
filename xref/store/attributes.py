"""The terms and numbers that follow from a file's record alone.

Engines cannot join documents. So what a query may combine with words is on the `words` document too.
"""

import codecs
from collections.abc import Mapping

from xref.languages.detection import may_be_cpp
from xref.store import paths
from xref.store.filters import AllOf, Field, Filter, NoneOf
from xref.store.records import LEADS_TO, FileRecord, SkippedFile
from xref.store.terms import has, has_prefix, term

# `FLAG` terms.
PARTIAL, GENERATED, SYMLINK = "partial", "generated", "symlink"
MAY_BE_CPP = "may_be_cpp"
COPY = "copy"
"""Of all stored files with the same bytes, at most one lacks it. So duplicates are counted from few files."""
_ENCODING = "encoding="

_LARGEST_NUMBER = 2**63 - 1


def _shared_terms(record: FileRecord, project: str, *flags: str) -> dict[Field, str]:
    own = [flag for flag, holds in ((PARTIAL, record.note), (GENERATED, record.generated)) if holds]
    return {
        Field.LANGUAGE: term(Field.LANGUAGE, record.language),
        Field.PROJECT: term(Field.PROJECT, project),
        Field.FLAG: " ".join([*own, *flags]),
        Field.FOLDER: paths.folder_terms(record.path, record.language),
    }


def record_terms(record: FileRecord, project: str) -> dict[Field, str]:
    flags = () if record.encoding.startswith("utf-") else (_ENCODING + record.encoding,)
    named = paths.folder_name_terms(record.path, record.language)
    return _shared_terms(record, project, *flags) | {Field.FOLDER_NAME: named}


def record_numbers(record: FileRecord) -> dict[str, int]:
    modified = max(min(record.disk.mtime_ns, _LARGEST_NUMBER), -_LARGEST_NUMBER)
    return {
        "size": record.disk.size,
        "text_size": record.text_size,
        "lines": record.lines,
        "modified": modified,
    }


def words_terms(record: FileRecord, project: str, languages: Mapping[str, str]) -> dict[Field, str]:
    """`languages` are those of the settings."""
    path = record.path
    flags = (MAY_BE_CPP,) if may_be_cpp(path, record.language, languages) else ()
    return _shared_terms(record, project, *flags) | {
        Field.PATH: paths.ordering_term(path),
        Field.PATH_TEXT: paths.text_terms(path),
        Field.NAME_TEXT: paths.text_terms(path.rpartition("/")[2]),
        Field.LETTERS: paths.letters_term(path),
    }


def words_numbers(record: FileRecord) -> dict[str, int]:
    numbers = {"brevity": paths.brevity(record.path, record.key)}
    # Empty files are no copies of each other.
    return numbers | {"content": content_number(record)} if record.text_size else numbers


def content_number(record: FileRecord) -> int:
    return int(record.sha256[:16], 16) >> 1


def skipped_terms(skipped: SkippedFile) -> dict[Field, str]:
    return {Field.FLAG: SYMLINK} if skipped.reason.startswith(LEADS_TO) else {}


def has_guessed_encoding(fallback_encoding: str) -> Filter:
    named = has(Field.FLAG, _ENCODING + codecs.lookup(fallback_encoding or "utf-8").name)
    return AllOf((has_prefix(Field.FLAG, _ENCODING), NoneOf((named,))))
