"""Brings an index in line with its tree."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from hashlib import sha256
from itertools import filterfalse
from typing import TYPE_CHECKING

from msgspec.structs import replace

from indexer.ledger import Ledger
from indexer.scan import Listing, Scanner, list_strays
from indexer.sources import UNSETTLED, Skip, Source, read_source
from indexer.summary import Progress, Summary
from indexer.tree import PathLike, Project, Request, Tree, entries_of, fingerprint, published
from xref.errors import BadInput, Unavailable
from xref.selection import PathFilter, printable
from xref.settings import Settings
from xref.store.engine import Damaged
from xref.store.records import DiskState

if TYPE_CHECKING:
    from indexer.executors import Executor

# The first results come soon. Later commits are rarer, since each leaves a segment to be merged.
_FIRST_COMMIT_SECONDS = 1.0
_LONGEST_COMMIT_SECONDS = 15.0
_NEVER_OPENED = DiskState(0, 0, UNSETTLED)
_COMMON_ENDINGS = ("c", "cpp", "cu", "py")

StalePaths = Mapping[str, Collection[str]]
"""By project, the files and folders to look at again, relative to the project. "" is the whole project."""


def update_index(
    root: PathLike | None = None,
    index: PathLike | None = None,
    *,
    settings: Settings | None = None,
    config: PathLike | None = None,
    jobs: int | None = None,
    rebuild: bool = False,
    projects: bool | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Build the index of a tree, or bring it up to date.

    `root` and `index` have the defaults of `xref index`. The settings are `settings`, else those in the file
    `config`, else those in the root's xref.toml. `jobs` counts worker processes: None is one for each core,
    and 0 extracts in this process. `projects` makes each top-level folder a project; None leaves that as it
    was. `scheduler` is the address of a Dask cluster to extract on. Expected failures raise `XrefError`.
    """
    started = time.monotonic()
    tree = Request(root, index, config, settings, projects, rebuild).resolve()
    with closing(Updater(tree, jobs=jobs, rebuild=rebuild, scheduler=scheduler)) as updater:
        summary = updater.update(progress=progress)
        summary.commits = updater.update_history(lambda: False)
        updater.describe_index(summary)
    summary.seconds = time.monotonic() - started
    return summary


class Updater:
    """Holds the write lock from its making until `close`. After a method has raised, only `close` is left."""

    def __init__(
        self, tree: Tree, *, jobs: int | None = None, rebuild: bool = False, scheduler: str | None = None
    ) -> None:
        self._tree = tree
        self._jobs, self._scheduler = jobs, scheduler
        self._executor: Executor | None = None
        self._engine = tree.open_engine()
        self._folders = {project.name: os.path.join(project.folder, "") for project in tree.projects}
        self._scanners = {project.name: Scanner(tree, project) for project in tree.projects}
        self._is_published = False
        old = published(self._engine, ignore_damage=rebuild)
        purpose = fingerprint(tree.meta)
        is_rebuild = rebuild or (old is not None and fingerprint(old.meta) != purpose)
        self._old = old if is_rebuild else None
        if old and not is_rebuild and old.meta.total and not any(p.identity for p in tree.projects):
            mend = "mount it, or delete the index if it is no longer wanted"
            raise Unavailable(f"{tree.root} is empty or missing, so its index is left as it is; {mend}")
        with ExitStack() as stack:
            if scheduler:  # A wrong address should be found before anything is written.
                self._executor = stack.enter_context(closing(self._open_executor()))
            engine = self._engine
            self._writer = engine.rebuilder(purpose, resume=not rebuild) if is_rebuild else engine.writer()
            stack.callback(self._writer.close)
            self._ledger = Ledger(self._writer)
            if self._ledger.meta.root and fingerprint(self._ledger.meta) != purpose:
                raise Unavailable("another xref has just rebuilt the index with other settings; run again")
            self._resources = stack.pop_all()

    def close(self) -> None:
        self._resources.close()

    def update(self, changes: StalePaths | None = None, progress: Progress | None = None) -> Summary:
        """Look at the whole tree, or only where it has changed, and commit what differs."""
        summary = Summary(str(self._tree.root), self._engine.location, rebuilt=self._old is not None)
        listing, gone = self._survey_all() if changes is None else self._survey(changes)
        summary.warnings = listing.warnings
        ledger = self._ledger
        stale = {path: disk for path, disk in listing.files.items() if not ledger.is_current(path, disk)}
        for path, reason in listing.skipped.items():
            self._skip(Skip(path, reason, _NEVER_OPENED), summary)
        for path in gone:
            self._remove(path, summary)
        if stale:
            self._extract(
                stale, len(listing.files) if changes is None else len(ledger.files), summary, progress
            )
        self._commit(len(ledger.files), len(ledger.files), is_complete=True)
        if not self._is_published:
            self._writer.publish()
            self._is_published, self._old = True, None
        return summary

    def update_history(self, should_stop: Callable[[], bool]) -> int:
        """Index new commit messages. It follows `update`, so that text search never waits for history."""
        from indexer.commits import index_commits

        folders = {project.name: project.folder for project in self._tree.projects}
        return index_commits(self._writer, self._ledger.snapshot(), folders, should_stop)

    def describe_index(self, summary: Summary) -> None:
        records = self._ledger.files.values()
        summary.files = len(records)
        summary.text_bytes = sum(record.text_size for record in records)
        summary.partial = dict(sorted((record.path, record.note) for record in records if record.note))
        summary.skipped = {path: skipped.reason for path, skipped in sorted(self._ledger.skipped.items())}

    def stand_by(self) -> None:
        """Leave one worker running with the common grammars loaded, so that the next save need not wait."""
        from indexer.pipeline import extract_all

        executor = self._started_executor()
        if executor.rest():
            samples = [Source(f"a.{ending}", "", b"int f();\n", _NEVER_OPENED) for ending in _COMMON_ENDINGS]
            for _ in extract_all(samples, self._tree.meta.syntax, executor):
                pass

    # What is there

    def _survey_all(self) -> tuple[Listing, list[str]]:
        listing, kept = Listing(), []
        for project in self._tree.projects:
            if project.identity and entries_of(project.folder):
                self._scanners[project.name].scan_all(listing)
            elif self._keep_absent(project, listing):
                kept.append(project.prefix)
                listing.warnings.append(f"{project.folder} is empty or missing; its files stay in the index")
        if self._tree.meta.folder_projects:
            list_strays(self._tree, listing)
        unlisted = filterfalse(listing.files.__contains__, self._ledger.paths())
        unlisted = filterfalse(listing.skipped.__contains__, unlisted)
        return listing, [path for path in unlisted if not path.startswith(tuple(kept))]

    def _keep_absent(self, project: Project, listing: Listing) -> bool:
        """Whether the index has files of a project that is not there. A rebuild takes the stored text."""
        if self._old is None:
            return any(path.startswith(project.prefix) for path in self._ledger.files)
        try:
            stored = {path: record.disk for path, record in self._old.catalogue().items()}
            skipped = {skipped.path: skipped.reason for skipped in self._old.skipped()}
        except Damaged as error:
            raise BadInput(
                f"the old index cannot be converted without {project.folder}; restore it"
            ) from error
        excludes, prefix = PathFilter(project.selection).excludes, project.prefix
        paths = [path for path in stored if path.startswith(prefix) and not excludes(path[len(prefix) :])]
        listing.files |= {path: stored[path] for path in paths}
        listing.skipped |= {path: reason for path, reason in skipped.items() if path.startswith(prefix)}
        return bool(paths)

    def _survey(self, changes: StalePaths) -> tuple[Listing, list[str]]:
        listing, looked_at = Listing(), set()
        for project in self._tree.projects:
            paths = changes.get(project.name)
            if not paths or not entries_of(project.folder):
                continue
            if "" in paths:
                self._scanners[project.name].scan_all(listing)
                looked_at.add(project.name)
            else:
                self._scanners[project.name].scan_only(listing, paths)
                looked_at.update(printable(project.prefix + path) for path in paths)
        folders = tuple(path and path + "/" for path in looked_at)
        known = {path for path in self._ledger.paths() if path.startswith(folders) or path in looked_at}
        return listing, list(known.difference(listing.files, listing.skipped))

    # Making it so

    def _extract(
        self, stale: dict[str, DiskState], total: int, summary: Summary, progress: Progress | None
    ) -> None:
        from indexer.extraction import Extracted
        from indexer.pipeline import extract_all

        ledger, left = self._ledger, set(stale)
        total = max(total, len(stale))
        if not ledger.meta.root:
            self._commit(0, total)
        interval = _FIRST_COMMIT_SECONDS
        next_commit = time.monotonic() + interval
        sources = self._changed_sources(stale, left, summary)
        for outcomes in extract_all(sources, self._tree.meta.syntax, self._started_executor()):
            for outcome in outcomes:
                if isinstance(outcome, Extracted):
                    summary.changed += outcome.path in ledger.files
                    summary.added += outcome.path not in ledger.files
                    ledger.add(outcome)
                    left.remove(outcome.path)
                else:
                    self._skip(outcome.skip, summary)
                    left.remove(outcome.skip.path)
            ledger.flush()
            if left and time.monotonic() >= next_commit:
                self._commit(total - len(left), total)
                interval = min(4 * interval, _LONGEST_COMMIT_SECONDS)
                next_commit = time.monotonic() + interval
            if progress:
                progress(len(stale) - len(left), len(stale))

    def _changed_sources(
        self, stale: dict[str, DiskState], left: set[str], summary: Summary
    ) -> Iterator[Source]:
        """Reads each file, and settles at once those that need no worker."""
        absent = {project.name for project in self._tree.projects if not project.identity}
        for path in sorted(stale):
            found = self._read(path, stale[path], absent)
            if found is None:
                self._remove(path, summary)
            elif isinstance(found, Skip):
                self._skip(found, summary)
            elif (known := self._ledger.files.get(path)) and known.sha256 == sha256(found.raw).hexdigest():
                self._ledger.touch(found)
            else:
                yield found
                continue
            left.remove(path)

    def _read(self, path: str, disk: DiskState, absent: Collection[str]) -> Source | Skip | None:
        project = self._tree.project_of(path)
        if self._old and project in absent:
            return Source(path, project, self._old.original(self._old.catalogue()[path]), disk)
        on_disk = os.fsdecode(disk.raw_path) or path
        folder = self._folders[project]
        found = read_source(folder + (on_disk.partition("/")[2] if project else on_disk), path, project, disk)
        if found is None and not entries_of(folder):
            raise Unavailable(f"{folder} went away during the run; run again when it is back")
        return found

    def _skip(self, skip: Skip, summary: Summary) -> None:
        summary.removed += skip.path in self._ledger.files
        self._ledger.skip(skip)

    def _remove(self, path: str, summary: Summary) -> None:
        summary.removed += path in self._ledger.files
        self._ledger.remove(path)

    def _commit(self, done: int, total: int, is_complete: bool = False) -> None:
        is_complete = is_complete or self._ledger.meta.complete
        self._ledger.commit(replace(self._tree.meta, done=done, total=total, complete=is_complete))

    def _started_executor(self) -> "Executor":
        if self._executor is None:
            self._executor = self._resources.enter_context(closing(self._open_executor()))
        return self._executor

    def _open_executor(self) -> "Executor":
        from indexer.executors import open_executor

        return open_executor(self._jobs, self._scheduler)
