"""Makes the default view what a survey has found."""

import time
from collections.abc import Callable, Collection, Iterator
from hashlib import sha256
from itertools import groupby, islice

from indexer.executors import Executor
from indexer.extracted import Extracted
from indexer.ledger import Ledger, Stored
from indexer.objects import Objects
from indexer.pipeline import extract_all
from indexer.shelf import Content
from indexer.sources import RawFile, Skip, read_source
from indexer.summary import Progress, Summary
from indexer.survey import Survey
from indexer.tree import Tree, entries_of
from xref.errors import Unavailable
from xref.store.records import DiskState, FileRecord
from xref.store.snapshot import Snapshot

# The first results come soon. Later commits are rarer, since each leaves a segment to be merged.
_FIRST_COMMIT_SECONDS = 1.0
_LONGEST_COMMIT_SECONDS = 15.0
_LOOKED_UP_AT_ONCE = 64


class Intake:
    """Reads and extracts the stale files of one survey."""

    def __init__(
        self,
        tree: Tree,
        ledger: Ledger,
        survey: Survey,
        summary: Summary,
        objects: dict[str, Objects],
        old: Snapshot | None,
        to_retry: Collection[str],
    ) -> None:
        """`objects` read the bare projects. In a rebuild, `old` stands in for those that are absent."""
        self._tree, self._ledger, self._survey, self._summary = tree, ledger, survey, summary
        self._objects, self._old, self._to_retry = objects, old, to_retry
        self._in_flight: dict[str, Stored | None] = {}
        self._left = survey.stale_files

    def run(self, executor: Executor, commit: Callable[[int], None], progress: Progress | None) -> None:
        """`commit` is told how many files are left."""
        interval = _FIRST_COMMIT_SECONDS
        next_commit = time.monotonic() + interval
        for outcomes in extract_all(self._changed_sources(), self._tree.meta.syntax, executor):
            for outcome in outcomes:
                if isinstance(outcome, Extracted):
                    self._ledger.add(outcome, self._count_new(self._in_flight.pop(outcome.path)))
                else:
                    self._skip(outcome.skip, self._in_flight.pop(outcome.skip.path))
                self._left -= 1
            self._ledger.flush()
            if self._left and time.monotonic() >= next_commit:
                commit(self._left)
                interval = min(4 * interval, _LONGEST_COMMIT_SECONDS)
                next_commit = time.monotonic() + interval
            if progress:
                progress(self._survey.stale_files - self._left, self._survey.stale_files)

    def _changed_sources(self) -> Iterator[RawFile]:
        """Settles at once the files that need no worker."""
        shelf = self._ledger.shelf
        for part in self._survey.stale():
            known, read = self._ledger.find(part), self._read_all(part)
            may_be_stored = shelf.has_other_slots
            while batch := list(islice(read, _LOOKED_UP_AT_ONCE if may_be_stored else 1)):
                contents = {
                    path: Content(path, sha256(found.raw).hexdigest())
                    for path, found in batch
                    if isinstance(found, RawFile)
                    and (may_be_stored or path in known)
                    and path not in self._to_retry
                }
                copies = shelf.copies_of(contents.values()) if may_be_stored else {}
                for path, found in batch:
                    old, content = known.get(path), contents.get(path)
                    if found is None:
                        self._remove(old)
                    elif isinstance(found, Skip):
                        self._skip(found, old)
                    elif content and isinstance(old, FileRecord) and old.sha256 == content.sha256:
                        self._ledger.touch(old, found.disk)
                    elif content in copies:
                        self._ledger.adopt(copies[content][-1], self._count_new(old))
                        self._ledger.touch(copies[content][-1], found.disk)
                    else:
                        self._in_flight[path] = old
                        yield found
                        continue
                    self._left -= 1

    def _read_all(self, part: dict[str, DiskState]) -> Iterator[tuple[str, RawFile | Skip | None]]:
        for project, own in groupby(sorted(part.items()), lambda file: self._tree.project_of(file[0])):
            if self._old and (project and project + "/") in self._survey.kept:
                old = self._old
                yield from (
                    (path, RawFile(path, project, old.original(old.file(path)), disk)) for path, disk in own
                )
            elif project in self._objects:
                yield from ((found.path, found) for found in self._objects[project].read(own))
            else:
                yield from ((path, self._read(project, path, disk)) for path, disk in own)

    def _read(self, project: str, path: str, disk: DiskState) -> RawFile | Skip | None:
        folder = self._tree.folders[project]
        found = read_source(self._tree.disk_path(path, disk), path, project, disk)
        if found is None and not entries_of(folder):
            raise Unavailable(f"{folder} went away during the run; run again when it is back")
        return found

    def _count_new(self, old: Stored | None) -> Stored | None:
        self._summary.changed += isinstance(old, FileRecord)
        self._summary.added += not isinstance(old, FileRecord)
        return old

    def _skip(self, skip: Skip, old: Stored | None) -> None:
        self._summary.removed += isinstance(old, FileRecord)
        self._ledger.skip(skip, old)

    def _remove(self, old: Stored | None) -> None:
        if old:
            self._summary.removed += isinstance(old, FileRecord)
            self._ledger.remove(old)
