"""Turns one file into documents. It is a pure function, and runs in the indexer's workers."""

import hashlib
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Raw

from xref.languages.decoding import Decoded
from xref.model.facts import (
    FUNCTION_KINDS,
    JOINED,
    SYMBOL_ROLES,
    TYPE_KINDS,
    Decl,
    FileFacts,
    Surroundings,
)
from xref.model.languages import C_FAMILY, LANGUAGES
from xref.store import attributes, needs, records
from xref.store.compression import compress
from xref.store.engine import Document
from xref.store.filters import Field
from xref.store.grams import gram_terms
from xref.store.rank import file_key
from xref.store.records import Chunk, DiskState, FileRecord, SkippedFile, SymbolBlock
from xref.store.terms import joined, joined_words, last_name
from xref.text import word_pattern, words

# A lookup decodes the names of a whole block, but every block costs the engine a document.
_DECLS_PER_BLOCK = 96
_MAJOR_KINDS = TYPE_KINDS | FUNCTION_KINDS
_WORD_BYTES = re.compile(rb"[\w\x80-\xff]+")

_encode = msgspec.msgpack.Encoder().encode


def skipped_document(skipped: SkippedFile) -> Document:
    path = skipped.path
    key, stamp = records.stamp_of(path.encode()), records.disk_stamp(path, skipped.disk)
    terms = attributes.skipped_terms(skipped)
    return Document(records.SKIPPED, path, key, _encode(skipped), terms, stamp, skipped.slot)


def file_documents(
    path: str,
    project: str,
    raw: bytes,
    decoded: Decoded,
    language: str,
    facts: FileFacts,
    disk: DiskState,
    surroundings: Surroundings,
    languages: Mapping[str, str],
) -> list[Document]:
    """All of a file's documents, its own record last. `languages` are those of the settings."""
    text = decoded.text
    key = file_key(path, is_code=bool(LANGUAGES[language].family), generated=facts.generated)
    documents = [_chunk_document(path, chunk) for chunk in _chunks(key, text, facts)]
    record = FileRecord(
        path=path,
        key=key,
        language=language,
        disk=disk,
        lines=text.count(b"\n") + (text[-1:] not in (b"", b"\n")),
        text_size=len(text),
        chunks=len(documents),
        sha256=hashlib.sha256(raw).hexdigest(),
        encoding=decoded.encoding,
        newline=decoded.newline,
        has_original=not decoded.restorable,
        generated=facts.generated,
        note=facts.note,
        surroundings=needs.stamp_of(surroundings),
    )
    for first in range(0, len(facts.decls), _DECLS_PER_BLOCK):
        documents.append(_symbols_document(record, text, facts.decls[first : first + _DECLS_PER_BLOCK]))
        documents[-1].stamp = first
    if facts.includes:
        names = {include.target.replace("\\", "/").rpartition("/")[2] for include in facts.includes}
        terms = {Field.INCLUDED: joined(Field.INCLUDED, names)}
        documents.append(Document(records.INCLUDES, path, key, _encode((path, facts.includes)), terms))
    if facts.needs:
        documents.append(needs.document_of(needs.entry_of(path, key, language, facts)))
    if record.has_original:
        documents.append(Document(records.ORIGINAL, path, key, compress(raw)))
    about = attributes.words_terms(record, project, languages)
    return [*documents, _words_document(record, text, facts, about), record_document(record, project)]


def record_document(record: FileRecord, project: str) -> Document:
    """It stands apart from the file's words, so that it alone is replaced when a file is only touched."""
    name = record.path.rpartition("/")[2]
    stem = name.lstrip(".").partition(".")[0]
    terms = {
        Field.FILENAME: joined(Field.FILENAME, {name, stem, *word_pattern().findall(stem), *stem.split("_")}),
        Field.SHA256: record.sha256,
        **attributes.record_terms(record, project),
    }
    stamp, numbers = records.disk_stamp(record.path, record.disk), attributes.record_numbers(record)
    return Document(
        records.FILE, record.path, record.key, _encode(record), terms, stamp, record.slot, numbers
    )


def _words_document(record: FileRecord, text: bytes, facts: FileFacts, about: dict[Field, str]) -> Document:
    # Most distinct names in a large C tree are macros that nothing uses, and symbol blocks list them already.
    macros = {decl.name.encode() for decl in facts.decls if decl.kind == "macro"}
    local_names = {_word_at(text, offset) for offset, _ in facts.local_marks}
    terms = {
        Field.WORD: joined_words(Field.WORD, words(text)),
        Field.CODE: joined_words(Field.CODE, facts.code_names - macros),
        Field.LOCAL: joined_words(Field.LOCAL, local_names),
    }
    return Document(
        records.WORDS, record.path, record.key, b"", terms | about, numbers=attributes.words_numbers(record)
    )


def _word_at(text: bytes, offset: int) -> bytes:
    found = _WORD_BYTES.match(text, offset)
    return found[0] if found else b""


def _chunk_bounds(text: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + records.CHUNK_BYTES) + 1 or len(text)
        yield start, end
        start = end


def _chunks(key: int, text: bytes, facts: FileFacts) -> Iterator[Chunk]:
    marks = [(decl.offset, decl.kind, decl.role) for decl in facts.decls if decl.role in SYMBOL_ROLES]
    marks += [(offset, kind, "definition") for offset, kind in facts.local_marks]
    marks.sort()
    first_line = 1
    for start, end in _chunk_bounds(text):
        own = marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))]
        labels: dict[tuple[str, str], int] = {}
        yield Chunk(
            key=key,
            start=start,
            first_line=first_line,
            text=text[start:end],
            packed_scopes=Raw(_encode([s for s in facts.scopes if s.start < end and start < s.end])),
            conditions=[arm for arm in facts.conditions if arm.start < end and start < arm.end],
            mark_offsets=array("I", [mark[0] - start for mark in own]).tobytes(),
            mark_codes=bytes([labels.setdefault(mark[1:], len(labels)) % 256 for mark in own]),
            mark_labels=list(labels),
        )
        first_line += text.count(b"\n", start, end)


def _chunk_document(path: str, chunk: Chunk) -> Document:
    terms = {
        Field.GRAM: gram_terms(chunk.text),
        Field.STRETCH: " ".join(records.stretches(chunk.start, chunk.end - 1)),
        Field.LINE_RUN: " ".join(records.line_runs(chunk.first_line, chunk.line_at(chunk.end - 1))),
    }
    return Document(records.CHUNK, path, chunk.key, compress(_encode(chunk)), terms)


def _symbols_document(record: FileRecord, text: bytes, decls: list[Decl]) -> Document:
    by_name: dict[str, list[Decl]] = {}
    for decl in decls:
        by_name.setdefault(decl.name, []).append(decl)
    major = {decl.name for decl in decls if decl.kind in _MAJOR_KINDS and decl.role == "definition"}
    related = {base for decl in decls for base in decl.bases}
    related.update(decl.target for decl in decls if decl.role in ("assign", "register", "native"))
    kinds = {decl.kind for decl in decls}
    if not all([text.startswith(decl.name.encode(), decl.offset) for decl in decls]):
        kinds.add(records.COMPOSED)
    if record.language not in C_FAMILY and any(
        JOINED in decl.specifiers or decl.role == "native" for decl in decls
    ):
        kinds.add(records.JOINED_KIND)
    terms = {
        Field.NAME: joined(Field.NAME, by_name),
        Field.MAJOR: joined(Field.MAJOR, major),
        Field.CONTAINER: joined(Field.CONTAINER, {decl.container or records.TOP_LEVEL for decl in decls}),
        Field.RELATED: joined(Field.RELATED, set(map(last_name, related))),
        Field.SYMBOL_KIND: joined(Field.SYMBOL_KIND, kinds),
    }
    encoded = {name: Raw(_encode(same_name)) for name, same_name in by_name.items()}
    block = SymbolBlock(record.path, record.key, record.language, encoded)
    return Document(records.SYMBOLS, record.path, record.key, compress(_encode(block)), terms)
