"""Questions about files, folders and the index itself."""

from collections import Counter
from collections.abc import Iterable

from xref.errors import BadInput, NotFound, Unavailable
from xref.facade.base import IndexBase, check_paging
from xref.model.files import (
    ConditionalLines,
    Excerpt,
    FileInfo,
    Folder,
    FolderEntry,
    Paths,
    Problem,
    Progress,
    Status,
)
from xref.store.engine import Damaged
from xref.store.filters import Field
from xref.store.records import FORMAT_VERSION, Chunk, FileRecord
from xref.store.snapshot import Snapshot
from xref.store.terms import has


class FileQuestions(IndexBase):
    def file(self, path: str) -> FileInfo:
        """What is known of one file, and which other files hold the same bytes."""
        snapshot = self._snapshot()
        record = snapshot.file(path)
        same_bytes = snapshot.files(has(Field.SHA256, record.sha256))
        return FileInfo(
            path=record.path,
            language=record.language,
            size=record.disk.size,
            lines=record.lines,
            sha256=record.sha256,
            encoding=record.encoding,
            copies=sorted(copy.path for copy in same_bytes if copy.path != record.path),
            modified=record.disk.mtime_ns / 1e9,
            generated=record.generated,
            note=record.note,
        )

    def read(self, path: str, *, first_line: int = 1, last_line: int | None = None) -> Excerpt:
        """A range of lines, both ends included, and the `#if` conditions in force there."""
        snapshot = self._snapshot()
        record = snapshot.file(path)
        if not 1 <= first_line <= max(record.lines, 1):
            raise BadInput(f"{path} has no line {first_line}; give one from 1 to {max(record.lines, 1)}")
        if last_line is not None and last_line < first_line:
            raise BadInput(f"the last line, {last_line}, lies before the first, {first_line}")
        last = record.lines if last_line is None else min(last_line, record.lines)
        chunks = snapshot.chunks_of_lines(record.key, first_line, last)
        skipped = first_line - chunks[0].first_line if chunks else 0
        lines = b"".join(chunk.text for chunk in chunks).decode().split("\n")
        conditions = _conditional_lines(chunks, first_line, last)
        return Excerpt(path, first_line, record.lines, lines[skipped:][: last - first_line + 1], conditions)

    def original(self, path: str) -> bytes:
        """A file's bytes, exactly as they were when it was indexed."""
        snapshot = self._snapshot()
        return snapshot.original(snapshot.file(path))

    def folder(self, path: str = "") -> Folder:
        """What a folder holds: subfolders first, then files, each by name."""
        path = path.strip("/")
        prefix = f"{path}/" if path else ""
        below: dict[str, list[FileRecord]] = {}
        for record in self._snapshot().catalogue().values():
            if record.path.startswith(prefix):
                below.setdefault(record.path[len(prefix) :].partition("/")[0], []).append(record)
        if path and not below:
            raise NotFound(f"the index has no folder {path}; give its path from the root of the tree")
        entries = [_entry(name, prefix + name, records) for name, records in below.items()]
        return Folder(path, sorted(entries, key=lambda entry: (not entry.is_folder, entry.name.casefold())))

    def find_files(self, query: str, *, limit: int | None = 50) -> Paths:
        """The paths that hold the query's letters in order, the closest match first."""
        from xref.store.finder import find_paths

        check_paging(limit, 0)
        return Paths(find_paths(self._snapshot(), query)[:limit])

    def status(self) -> Status:
        """The state of the index. It answers before and while the first index is built."""
        snapshot = self._find_snapshot()
        if snapshot is None:
            return Status(ready=False)
        if snapshot.meta.format_version != FORMAT_VERSION:
            return Status(ready=False, format_version=snapshot.meta.format_version)
        return snapshot.memo("status", lambda: self._status_of(snapshot))

    def is_readable(self) -> bool:
        """Whether questions can be answered now, if only from part of the tree."""
        try:
            self._snapshot()
        except Unavailable:
            return False
        return True

    def check(self) -> list[str]:
        """Verify the index's checksums and that each file is whole. Gives one line for each fault."""
        try:
            return self._engine.check() or self._snapshot().incomplete_files()
        except Damaged as error:
            return [error.cause]

    def _status_of(self, snapshot: Snapshot) -> Status:
        meta, records = snapshot.meta, snapshot.catalogue().values()
        return Status(
            ready=meta.complete,
            files=len(records),
            skipped=[Problem(skipped.path, skipped.reason) for skipped in snapshot.skipped()],
            partial=[Problem(record.path, record.note) for record in records if record.note],
            progress=Progress(meta.done, meta.total) if meta.done < meta.total else None,
            name=self.root.name if meta.root else "",
            projects=sorted(meta.projects),
            languages=_count_languages(records),
            text_bytes=sum(record.disk.size for record in records),
            lines=sum(record.lines for record in records),
            updated=meta.updated or None,
            format_version=meta.format_version,
        )


def _count_languages(records: Iterable[FileRecord]) -> dict[str, int]:
    return dict(Counter(record.language for record in records).most_common())


def _entry(name: str, path: str, records: list[FileRecord]) -> FolderEntry:
    return FolderEntry(
        name=name,
        path=path,
        is_folder=records[0].path != path,
        files=len(records),
        size=sum(record.disk.size for record in records),
        lines=sum(record.lines for record in records),
        modified=max(record.disk.mtime_ns for record in records) / 1e9,
        languages=list(_count_languages(records)),
    )


def _conditional_lines(chunks: list[Chunk], first_line: int, last_line: int) -> list[ConditionalLines]:
    found: dict[int, ConditionalLines] = {}
    for chunk in chunks:
        for arm in chunk.conditions:
            first = max(chunk.line_at(max(arm.start, chunk.start)), first_line)
            last = min(chunk.line_at(min(arm.end, chunk.end) - 1), last_line)
            if first <= last:
                first = found[arm.start].first_line if arm.start in found else first
                found[arm.start] = ConditionalLines(first, last, arm.condition)
    return list(found.values())
