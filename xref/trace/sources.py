"""The files and declarations that one trace is read against."""

import functools
from collections.abc import Callable, Collection
from typing import NamedTuple

from xref.model.facts import Located, ScopeRange, scope_at
from xref.store.filters import Field
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has

_FILES_KEPT = 64


class Spot(NamedTuple):
    path: str
    line: int
    is_sure: bool
    column: int = 1
    tier: int = 0
    """Spots of one tier fit equally well."""


class Finding(NamedTuple):
    spots: list[Spot]
    note: str = ""

    def in_doubt(self, note: str) -> "Finding":
        return Finding([spot._replace(is_sure=False) for spot in self.spots], note)


NOTHING = Finding([])


class FileText:
    """One file's text."""

    def __init__(
        self, path: str, language: str, text: bytes, scopes_near: Callable[[int], list[ScopeRange]]
    ) -> None:
        self.path, self.language, self.text = path, language, text
        self._scopes_near = scopes_near

    @functools.cached_property
    def lines(self) -> list[bytes]:
        return self.text.removesuffix(b"\n").split(b"\n")

    def line_at(self, offset: int) -> int:
        return self.text.count(b"\n", 0, offset) + 1

    def scopes_of(self, line: int) -> list[ScopeRange]:
        """The functions and types that have a part of this line, outer before inner."""
        if not 0 < line <= len(self.lines):
            return []
        start = sum(map(len, self.lines[: line - 1])) + line - 1
        end = start + len(self.lines[line - 1])
        return [scope for scope in self._scopes_near(start) if scope.start <= end and start < scope.end]

    def function_of(self, line: int) -> str:
        scopes = self.scopes_of(line)
        scope = scope_at(scopes, scopes[-1].start) if scopes else None
        return scope.qualified_name if scope else ""


class Sources:
    """What the index holds. It serves one question, and looks nothing up twice."""

    blind_spot = ""
    """Why a frame without a place may yet be of this tree."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.source = functools.lru_cache(_FILES_KEPT)(self._read)
        self.declared = functools.cache(self._declared)
        self.named = functools.cache(self._named)
        self._records: dict[str, FileRecord] = {}

    def current(self, today: list[Located], name: str) -> list[Located]:
        """What some of `declared` come to in the revision that is read. They may bring neighbours along."""
        return today

    def declared_within(self, name: str, containers: Collection[str]) -> list[Located]:
        return self.snapshot.symbols(name, containers=containers)

    def declared_in(self, path: str, name: str) -> list[Located]:
        return self.snapshot.symbols(name, key_in([self.record(path).key]))

    def source_of(self, record: FileRecord) -> FileText:
        self._records[record.path] = record
        return self.source(record.path)

    def record(self, path: str) -> FileRecord:
        if path not in self._records:
            self._records[path] = self.snapshot.file(path)
        return self._records[path]

    def _declared(self, name: str) -> list[Located]:
        return self.snapshot.symbols(name)

    def _named(self, file_name: str) -> list[str]:
        """The paths of the files of this name, in any case."""
        ending = f"/{file_name.casefold()}"
        found = self.snapshot.files(has(Field.FILENAME, file_name))
        self._records.update((record.path, record) for record in found)
        return [record.path for record in found if f"/{record.path.casefold()}".endswith(ending)]

    def _read(self, path: str) -> FileText:
        record = self.record(path)
        chunks = self.snapshot.chunks([record.key])[record.key]

        def scopes_near(offset: int) -> list[ScopeRange]:
            return next((chunk.scopes for chunk in chunks if offset < chunk.end), [])

        return FileText(path, record.language, b"".join(chunk.text for chunk in chunks), scopes_near)
