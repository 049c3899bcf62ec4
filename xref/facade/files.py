"""Questions about files, folders and the index itself."""

import dataclasses
import time
from fnmatch import fnmatchcase
from typing import Any

from pyroaring import FrozenBitMap

from xref.errors import BadInput, Unavailable
from xref.facade.base import check_paging, project_of_path, question, question_about
from xref.facade.projects import ProjectQuestions
from xref.freshness import caveat_of
from xref.model.answer import Lag
from xref.model.files import (
    ConditionalLines,
    Excerpt,
    FileInfo,
    Folder,
    Paths,
    Problem,
    Progress,
    Revision,
    Revisions,
    Status,
)
from xref.query.places import read_place
from xref.query.revisions import as_ranges
from xref.store import folders, links
from xref.store.engine import Damaged
from xref.store.filters import AnyOf, Field
from xref.store.finder import MAX_QUERY_LENGTH, find_paths
from xref.store.listings import list_folder
from xref.store.paths import under
from xref.store.records import FILE, READABLE_FORMATS, Chunk, Meta
from xref.store.snapshot import Snapshot, of_kind
from xref.store.terms import has
from xref.store.views import StoredRevision, View

_LONGEST_PLACE = 1000


class FileQuestions(ProjectQuestions):
    @question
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

    @question_about(project_of_path)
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

    @question_about(project_of_path)
    def folder(self, path: str = "") -> Folder:
        """What a folder holds: subfolders first, then files, each by name."""
        return list_folder(self._snapshot(), path.strip("/"))

    @question
    def find_files(self, query: str, *, limit: int | None = 50) -> Paths:
        """The paths that hold the query's letters in order, the closest match first. The query may also be
        a pasted place, such as `/home/me/ops/norm.cu:45:3:`."""
        check_paging(limit, 0)
        snapshot, place = self._snapshot(), read_place(query[:_LONGEST_PLACE])
        is_a_name = ":" in query and snapshot.files(has(Field.FILENAME, query.rpartition("/")[2]), 1)
        if is_a_name or len(place.path) > MAX_QUERY_LENGTH:
            place = place._replace(path=query, line=None, last_line=None)
        found = find_paths(snapshot, place.path, limit and limit + 1)
        if place.is_absolute or not found:
            meant = place.meant_among(
                record.path for record in snapshot.files(has(Field.FILENAME, place.name))
            )
            # Of `ops/a.c` and `lib/ops/a.c`, only the first can be all of what `/home/me/ops/a.c` ends with.
            meant.sort(key=lambda path: not f"/{place.path}".endswith(f"/{path}"))
            found = list(dict.fromkeys([*meant, *found]))
        return Paths(found[:limit], limit is not None and len(found) > limit, place.line, place.last_line)

    @question
    def revisions(self) -> Revisions:
        """The branches and tags that are indexed, versions in their natural order and then the others."""
        snapshot = self._snapshot()
        missing = snapshot.views.missing_revisions(self._view.hidden)
        some = ", ".join(list(missing)[:3]) + (", ..." if len(missing) > 3 else "")
        found = Revisions(_revisions(snapshot))
        return found.with_caveat(f"some revisions are not current yet ({some})" if missing else "")

    def revision(self) -> Revision | None:
        """The one that this index is asked `at`."""
        stored = self._snapshot().revision
        return _revision(stored) if stored else None

    def awaits_revision(self, name: str) -> bool:
        """Whether the settings ask for a revision of this name, that is neither indexed nor has failed."""
        snapshot = self._snapshot()
        globs = (glob for each in snapshot.meta.revisions.values() for glob in each)
        has_failed = snapshot.views.missing_revisions(snapshot.view.hidden).get(name)
        return any(fnmatchcase(name, glob) for glob in globs) and not (has_failed or self.has_revision(name))

    def revisions_with(self, path: str) -> tuple[list[str], str]:
        """The revisions that have a file or a folder of this path; and the same as ranges, in words."""
        views, hidden = self._snapshot().views, self._view.hidden
        places = {name: place for place, name in enumerate(views.revisions(hidden))}
        owners = AnyOf((has(Field.OWNER, path), under(path)))
        stored = FrozenBitMap(views.reader.numbers(of_kind(FILE, owners), "slot") if places else ())
        names = [
            name
            for name in places
            if stored and stored & (views.slots_of(View(name, hidden)) or FrozenBitMap())
        ]
        return names, as_ranges(names, places)

    def status(self) -> Status:
        """The state of the index. It answers before and while the first index is built."""
        lag, snapshot = self._state()
        summary = self._summary_of(lag, snapshot)
        if snapshot is None or summary.format_version not in READABLE_FORMATS:
            return summary
        missing = snapshot.views.missing_revisions(self._view.hidden)
        waiting = [Problem(name, failure or "it is being indexed") for name, failure in missing.items()]
        summary = dataclasses.replace(summary, missing_revisions=waiting)
        counts = snapshot.memo("status", lambda: _counts(snapshot))
        return dataclasses.replace(summary, project_statuses=self.project_statuses(), **counts)

    def summary(self) -> Status:
        """`status` without its counts and lists, which the engine adds up anew after each commit."""
        return self._summary_of(*self._state())

    def caveat_for(self, path: str) -> str:
        """Why the text or history at a path may be incomplete or out of date, if so."""
        with self.one_commit():
            snapshot = self._snapshot()
            return self._caveat_of(snapshot, self._state()[0], lambda: project_of_path(snapshot, path))

    def is_readable(self) -> bool:
        """Whether questions can be answered now, if only from part of the tree."""
        try:
            self._snapshot()
        except Unavailable:
            return False
        return True

    def check(self) -> list[str]:
        """Verify the checksums, and that each file of any revision is whole. Gives a line for each fault."""
        try:
            return self._engine.check() or self._snapshot().incomplete_files()
        except Damaged as error:
            return [error.cause]

    def _summary_of(self, lag: Lag | None, snapshot: Snapshot | None) -> Status:
        if snapshot is None:
            return Status(ready=False, lag=lag, caveat=caveat_of(Meta(), lag))
        meta = snapshot.meta
        linked, files = links.progress_of_linker(snapshot)
        return Status(
            ready=meta.complete and meta.format_version in READABLE_FORMATS,
            linked=meta.complete and linked == files,
            linking=Progress(linked, files) if linked < files and not snapshot.revision else None,
            progress=Progress(meta.done, meta.total) if meta.done < meta.total else None,
            name=self._root_of(meta).name if meta.root else "",
            projects=sorted(meta.projects),
            groups=meta.members,
            updated=meta.updated or None,
            format_version=meta.format_version,
            lag=lag,
            caveat=self._caveat_of(snapshot, lag),
            warnings=meta.warnings,
            revision=snapshot.view.revision,
            revisions=len(_revisions(snapshot)),
        )


def _revisions(snapshot: Snapshot) -> list[Revision]:
    hidden = snapshot.view.hidden
    return snapshot.memo("revisions", lambda: list(map(_revision, snapshot.views.revisions(hidden).values())))


def _revision(stored: StoredRevision) -> Revision:
    newest = max(stored.dates, key=stored.dates.__getitem__)
    date = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(stored.date))
    by_project = {project: commit for project, commit in stored.commits.items() if project}
    return Revision(stored.name, stored.commits[newest], date, by_project)


def _counts(snapshot: Snapshot) -> dict[str, Any]:
    whole = folders.whole_tree(snapshot)
    return dict(
        guessed=[Problem(*each) for each in folders.guessed_encodings(snapshot).items()],
        files=whole.files,
        skipped=[Problem(skipped.path, skipped.reason) for skipped in snapshot.skipped()],
        partial=[Problem(*each) for each in folders.partial_files(snapshot).items()],
        languages=folders.languages_of_tree(snapshot),
        text_bytes=whole.size,
        lines=whole.lines,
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
