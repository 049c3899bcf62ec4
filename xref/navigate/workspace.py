"""What one question sees: a commit of the index, perhaps with an unsaved buffer laid over one file."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xref import surroundings
from xref.cache import BoundedCache
from xref.errors import TooLarge
from xref.languages import reading
from xref.languages.detection import detect
from xref.languages.joined.generated import is_stand_in, with_stand_ins
from xref.languages.joined.spellings import other_declared_names, spellings_in_c
from xref.languages.lexical import mask
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, JOINED, TYPE_KINDS, Located
from xref.model.languages import C_FAMILY, LANGUAGES
from xref.store.filters import AllOf, AnyOf, Field, Filter
from xref.store.grams import has_text
from xref.store.records import JOINED_KIND, WORKER_LOST, Chunk, FileRecord
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has

if TYPE_CHECKING:
    from xref.languages.parsing import ParsedFile
from xref.model.languages import family_of

MAX_BUFFER_BYTES = 4 * 2**20
_CACHED_TEXT_BYTES = 6 * 2**20  # A parsed file takes about ten times its text.
_CACHED_DECLS, _DECLS_CACHED_FOR_LINKING = 60_000, 200_000
_NAMESPACE_BLOCKS = 24
_LONG_TABLE_BYTES, _LONG_TABLE_BLOCKS = 2 * 2**20, 50
_WINDOW_LINES = 300
_HAS_JOINS = has(Field.SYMBOL_KIND, JOINED_KIND)

# Keyed by content, so that a commit which changes one file does not cost the others their parse.
_sources: BoundedCache[Source] = BoundedCache(_CACHED_TEXT_BYTES, lambda source: len(source.text) + 1000)


class Workspace:
    def __init__(self, snapshot: Snapshot, prefer: str | None = None, is_linking: bool = False) -> None:
        room = _DECLS_CACHED_FOR_LINKING if is_linking else _CACHED_DECLS
        self.snapshot = snapshot
        self.prefer = (prefer or "").strip("/")
        self.buffer: Source | None = None
        self._is_linking = is_linking
        self._symbols: BoundedCache[list[Located]] = snapshot.memo(
            "symbols by name", lambda: BoundedCache(room, lambda found: len(found) + 2)
        )
        self._counts: BoundedCache[int] = snapshot.memo(
            "blocks by name", lambda: BoundedCache(room, lambda _: 1)
        )

    # Files

    def open_buffer(self, path: str, content: str) -> Source:
        """Let unsaved text stand for a file, which need not be in the index."""
        text = content.removeprefix("\ufeff").encode(errors="replace")
        if len(text) > MAX_BUFFER_BYTES:
            raise TooLarge(f"the text is larger than {MAX_BUFFER_BYTES:,} bytes; save it and ask by path")
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        record = self.snapshot.find_file(path)
        language = record.language if record else detect(path, text, self.snapshot.meta.syntax.languages)
        parsed = surroundings.parse_unsaved(self.snapshot, text, language, path)
        self.buffer = Source(path, record.key if record else 0, language, parsed)
        return self.buffer

    def source(self, path: str, line: int = 1) -> Source:
        """A file, parsed. Of one past the parse limit, the part around `line`."""
        if self.buffer is not None and self.buffer.path == path:
            return self.buffer
        record = self.snapshot.file(path)
        if not self._is_huge(record):
            return self._whole(record)
        line = min(max(line, 1), record.lines)
        chunks = self.snapshot.chunks_of_lines(record.key, max(line - _WINDOW_LINES, 1), line + _WINDOW_LINES)
        return self._window(record, chunks)

    def source_around(self, path: str, offset: int) -> Source:
        """The same, for a place that is known by its offset."""
        is_buffer = self.buffer is not None and self.buffer.path == path
        if is_buffer or not self._is_huge(record := self.snapshot.file(path)):
            return self.source(path)
        return self._window(record, self.snapshot.chunks_between(record.key, offset, offset))

    def sources_with(
        self, record: FileRecord, name: str, shape: re.Pattern[bytes] | None = None
    ) -> Iterator[Source]:
        """A file, parsed. Of one past the parse limit, each part that may hold a name.
        With `shape`, a file in whose text that is not found is not worth a parse."""
        if self.buffer is not None and self.buffer.path == record.path:
            yield self.buffer
        elif record.text_size > self.snapshot.meta.syntax.parse_bytes:
            yield from self._unread_parts(record, name)
        elif self._is_huge(record):
            narrowing = [has_text(name.encode())] if name else []
            for chunk in self.snapshot.chunks([record.key], *narrowing)[record.key]:
                if name.encode() in chunk.text:
                    yield self._window(record, [chunk])
        elif (
            shape is None
            or LANGUAGES[record.language].bare_calls
            or shape.search(self.snapshot.text(record.key))
        ):
            yield self._whole(record)

    def _unread_parts(self, record: FileRecord, name: str) -> Iterator[Source]:
        """The file is masked as a whole, since a part may start inside a comment or a string."""
        chunks, word = self.snapshot.chunks([record.key])[record.key], name.encode()
        masked = mask(b"".join(chunk.text for chunk in chunks), record.language)
        settings = replace(self.snapshot.meta.syntax, parse_bytes=0)
        for chunk in chunks:
            if word in chunk.text:
                parsed = reading.parse(chunk.text, record.language, record.path, settings)
                parsed.masked = masked[chunk.start : chunk.end]
                yield Source(record.path, record.key, record.language, parsed, chunk.start, chunk.first_line)

    def excerpt(self, located: Located, start: int, end: int) -> bytes:
        """Some text of a declaration's file, which is not parsed for it."""
        if self.buffer is not None and self.buffer.path == located.path:
            return self.buffer.text[start:end]
        chunks = self.snapshot.chunks_between(located.key, start, end)
        base = chunks[0].start if chunks else 0
        return b"".join(chunk.text for chunk in chunks)[start - base : end - base]

    def _is_huge(self, record: FileRecord) -> bool:
        """Past the parse limit, or a long table of macros, each part of which can be read alone."""
        if record.text_size > self.snapshot.meta.syntax.parse_bytes:
            return True

        def blocks_with(*kinds: str) -> int:
            return self.snapshot.count(AllOf((key_in([record.key]), has(Field.SYMBOL_KIND, *kinds))))

        return (
            record.text_size > _LONG_TABLE_BYTES
            and blocks_with("macro") > _LONG_TABLE_BLOCKS
            and not blocks_with("namespace", *FUNCTION_KINDS, *TYPE_KINDS)
        )

    def _whole(self, record: FileRecord) -> Source:
        def read() -> Source:
            if record.note.startswith(WORKER_LOST):  # The parser would take this process with it.
                parsed = reading.words_only(self.snapshot.text(record.key), record.language)
                return Source(record.path, record.key, record.language, parsed, is_unread=True)
            if family_of(record.language) == "c" and not record.note:
                parsed, read_locals = surroundings.restore_saved(self.snapshot, record)
                return Source(record.path, record.key, record.language, parsed, read_locals=read_locals)
            parsed = surroundings.parse_saved(self.snapshot, record)
            return Source(record.path, record.key, record.language, parsed)

        settings = self.snapshot.memo("syntax settings", lambda: repr(self.snapshot.meta.syntax))
        content = record.sha256, record.surroundings, record.note
        return _sources.get((record.path, record.key, content, record.language, settings), read)

    def _window(self, record: FileRecord, chunks: list[Chunk]) -> Source:
        parsed = self._parse(b"".join(chunk.text for chunk in chunks), record.language, record.path)
        first, is_unread = chunks[0], record.text_size > self.snapshot.meta.syntax.parse_bytes
        return Source(
            record.path, record.key, record.language, parsed, first.start, first.first_line, None, is_unread
        )

    def _parse(self, text: bytes, language: str, path: str) -> ParsedFile:
        return reading.parse(text, language, path, self.snapshot.meta.syntax)

    # Symbols

    def symbols(
        self, name: str, containers: Collection[str] | None = None, major: bool = False
    ) -> list[Located]:
        """Declarations of a name, of every role and language; with `containers`, those directly inside one.
        `major` may leave out all but the definitions of types and functions. The list is shared."""
        found = self._saved(name, containers, major)
        buffer = self.buffer
        if buffer is None:
            return found
        unsaved = [
            buffer.locate(decl)
            for decl in buffer.decls_by_name.get(name, ())
            if containers is None or decl.container in containers
        ]
        return with_stand_ins(unsaved) + [located for located in found if located.path != buffer.path]

    def _saved(self, name: str, containers: Collection[str] | None, major: bool) -> list[Located]:
        key = name, None if containers is None else frozenset(containers), major
        narrowing = [AnyOf((has(Field.MAJOR, name), _HAS_JOINS))] if major else []
        return self._symbols.get(
            key, lambda: with_stand_ins(self.snapshot.symbols(name, *narrowing, containers=containers))
        )

    def symbols_matching(self, where: Filter) -> list[Located]:
        """At least those declarations that match a filter."""
        saved = self._symbols.get(("matching", where), lambda: self.snapshot.symbols_where(where))
        if (buffer := self.buffer) is None:
            return saved
        return [*map(buffer.locate, buffer.facts.decls), *(one for one in saved if one.path != buffer.path)]

    def natives(self, where: Filter) -> list[Located]:
        """At least those native names that match a filter."""
        found = self.symbols_matching(AllOf((_HAS_JOINS, where))) if self._has_joins or self.buffer else []
        return [one for one in found if one.decl.role == "native"]

    def macros(self, name: str) -> list[Located]:
        """The saved macros of a name, without reading the other declarations that may share it."""

        def read() -> list[Located]:
            found = self.snapshot.symbols(name, has(Field.SYMBOL_KIND, "macro"))
            return [one for one in found if one.decl.kind == "macro" and family_of(one.language) == "c"]

        return self._symbols.get(("macro", name), read)

    def joined(self, spelling: str) -> list[Located]:
        """What other languages define for C, that C may spell so. A name as it is declared goes first."""
        if found := self._joined(spelling):
            return found
        return [
            one
            for name in other_declared_names(spelling)
            for one in self._joined(name)
            if spelling in spellings_in_c(one.language, one.decl)
        ]

    @property
    def _has_joins(self) -> bool:
        return self.snapshot.memo("has joins", lambda: self.snapshot.count(_HAS_JOINS)) > 0

    def _joined(self, name: str) -> list[Located]:
        where, buffer, exists = _HAS_JOINS, self.buffer, self._has_joins
        if exists and self._is_linking:  # It asks about every function and macro, and few are joined.
            exists = name in self.snapshot.memo("joined names", lambda: self.snapshot.names_where(where))
        found = (
            self._symbols.get((JOINED, name), lambda: self.snapshot.symbols(name, where)) if exists else []
        )
        if buffer is not None:
            saved = (one for one in found if one.path != buffer.path)
            found = [*map(buffer.locate, buffer.decls_by_name.get(name, ())), *saved]
        return found and [one for one in found if JOINED in one.decl.specifiers]

    def namespace(self, qualified_name: str) -> Located | None:
        """One opening of a namespace, always the same. There may be thousands, and it reads only a few."""
        outer, _, name = qualified_name.rpartition("::")

        def openings(found: Iterable[Located]) -> list[Located]:
            return [
                one
                for one in with_stand_ins([one for one in found if one.decl.kind == "namespace"])
                if one.decl.is_symbol and one.decl.container == outer and one.language in C_FAMILY
            ]

        def read() -> list[Located]:
            opens_one = has(Field.SYMBOL_KIND, "namespace")
            for limit in (_NAMESPACE_BLOCKS, None):  # The first blocks may all be of other languages.
                found = openings(self.snapshot.symbols(name, opens_one, containers=[outer], limit=limit))
                if written := [one for one in found if not is_stand_in(one)]:
                    return written[:1]
            return found[:1]

        found = self._symbols.get(("namespace", qualified_name), read)
        if not found and self.buffer is not None:
            found = openings(map(self.buffer.locate, self.buffer.decls_by_name.get(name, ())))
        return found[0] if found else None

    def symbols_in(self, home: Located, where: Filter) -> list[Located]:
        """At least those declarations of one file that match a filter."""
        if self.buffer is not None and self.buffer.path == home.path:
            return with_stand_ins(list(map(self.buffer.locate, self.buffer.facts.decls)))
        narrowed = AllOf((key_in([home.key]), where))
        return self._symbols.get(narrowed, lambda: with_stand_ins(self.snapshot.symbols_where(narrowed)))

    def directives(self, path: str) -> list[Located]:
        """The `using namespace` lines of a file."""
        if self.buffer is not None and self.buffer.path == path:
            return list(map(self.buffer.locate, self.buffer.decls_by_name.get("*", ())))
        return self._symbols.get(("*", path), lambda: self.snapshot.symbols("*", has(Field.OWNER, path)))

    def counted(self, name: str, count: Callable[[], int]) -> int:
        return self._counts.get(name, count)
