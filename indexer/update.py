"""Brings an index in line with its tree."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING

from msgspec.msgpack import encode
from msgspec.structs import replace

from indexer.ledger import Ledger
from indexer.marks import settled_moment, take_marks
from indexer.scan import Listing
from indexer.sources import UNSETTLED, Skip, Source, read_source
from indexer.summary import Progress, Summary
from indexer.survey import StalePaths, Surveyor
from indexer.tree import (
    SPARE_META,
    PathLike,
    Request,
    Tree,
    entries_of,
    fingerprint,
    origin,
    published,
)
from xref.errors import Unavailable
from xref.freshness import clear_lag, is_current, note_lag, note_survey
from xref.languages.decoding import guess_note
from xref.settings import Settings
from xref.store import is_url, links
from xref.store.engine import Locked, Writer
from xref.store.records import FORMAT_VERSION, DiskState
from xref.store.snapshot import Snapshot

if TYPE_CHECKING:
    from indexer.executors import Executor
    from indexer.linkpass import LinkPass

# The first results come soon. Later commits are rarer, since each leaves a segment to be merged.
_FIRST_COMMIT_SECONDS = 1.0
_LONGEST_COMMIT_SECONDS = 15.0
# An update of so many files takes long enough for answers to have to say that it is under way.
_MANY_FILES = 100
_LOOK_SECONDS = 2.0
_NEVER_OPENED = DiskState(0, 0, UNSETTLED)
_COMMON_ENDINGS = ("c", "cpp", "cu", "py")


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
    forget_settings: bool = False,
    link: bool = True,
    on_searchable: Callable[[Summary], Progress | None] | None = None,
) -> Summary:
    """Build the index of a tree, or bring it up to date.

    `root` and `index` have the defaults of `xref index`. The settings are `settings`, else those in the file
    `config`, else those that the index was last given, else those in the root's xref.toml; `forget_settings`
    drops what the index remembers. `jobs` counts worker processes: None is one for each core, and 0 extracts
    in this process. `projects` makes each top-level folder a project; None leaves that as it was. `scheduler`
    is the address of a Dask cluster to work on. With `link` false, it ends when search is ready. Otherwise
    `on_searchable` is told then, and may return where the progress of linking goes, in bytes.
    Expected failures raise `XrefError`.
    """
    started = time.monotonic()
    request = Request(root, index, config, settings, projects, rebuild, forget_settings)
    tree = request.resolve()
    with closing(Updater(tree, jobs=jobs, rebuild=rebuild, scheduler=scheduler)) as updater:
        summary = updater.update(progress=progress)
        summary.commits = updater.update_history(lambda: False)
        updater.describe_index(summary)
        summary.seconds = summary.search_seconds = time.monotonic() - started
        if link and summary.unlinked:
            _link_between_edits(request, tree, updater, on_searchable(summary) if on_searchable else None)
            updater.describe_links(summary)
    summary.seconds = time.monotonic() - started
    return summary


def _link_between_edits(request: Request, tree: Tree, updater: "Updater", progress: Progress | None) -> None:
    """Linking holds the lock for minutes, so it must take in the edits that a query command would."""
    engine, pause = tree.open_engine(), _LOOK_SECONDS
    while not updater.link(partial(_has_come, time.monotonic() + pause), progress):
        started = time.monotonic()
        if not is_url(tree.location) and not is_current(engine):
            if request.pinned_to(tree).resolve_again(tree) != tree:
                raise Unavailable("the settings changed while references were linked; run again to go on")
            updater.update()
        pause = max(_LOOK_SECONDS, 10 * (time.monotonic() - started))


def _has_come(moment: float) -> bool:
    return time.monotonic() > moment


class Updater:
    """Holds the write lock from its making until `close`. After a method has raised, only `close` is left."""

    def __init__(
        self,
        tree: Tree,
        *,
        jobs: int | None = None,
        rebuild: bool = False,
        scheduler: str | None = None,
        retry_lost: bool = True,
    ) -> None:
        """`retry_lost` parses once more the files that an earlier run's workers crashed or hung on."""
        self._tree = tree
        self._jobs, self._scheduler = jobs, scheduler
        self._executor: Executor | None = None
        self._link_pass: LinkPass | None = None
        self._engine = tree.open_engine()
        self._surveyor = Surveyor(tree)
        self._old: Snapshot | None = None
        self._is_published = self._holds_closed = False
        self._warnings: list[str] = []
        self._writing = ExitStack()
        old = published(self._engine, ignore_damage=rebuild)
        purpose = fingerprint(tree.meta)
        is_rebuild = rebuild or (old is not None and fingerprint(old.meta) != purpose)
        if old and not is_rebuild and old.meta.total and not any(p.identity for p in tree.projects):
            mend = "mount it, or delete the index if it is no longer wanted"
            raise Unavailable(f"{tree.root} is empty or missing, so its index is left as it is; {mend}")
        if old and not rebuild and origin(old.meta) not in (tree.earlier_origin, origin(tree.meta)):
            raise Locked("another xref has just given the index other settings; run again")
        with ExitStack() as stack:
            stack.enter_context(self._writing)
            if scheduler:  # A wrong address should be found before anything is written.
                self._executor = stack.enter_context(closing(self._open_executor()))
            if is_rebuild:
                if old and self._has_our_paths(old):
                    with suppress(Unavailable):  # Damage is one reason for a rebuild.
                        self._withdraw_closed()
                self._start_rebuild(old, purpose, resume=not rebuild)
            else:
                self._write_with(self._engine.writer)
            if self._ledger.meta.root and fingerprint(self._ledger.meta) != purpose:
                raise Locked("another xref has just rebuilt the index with other settings; run again")
            self._to_retry = self._ledger.provisional() if retry_lost else set()
            self._resources = stack.pop_all()

    def close(self) -> None:
        self._resources.close()

    def update(self, changes: StalePaths | None = None, progress: Progress | None = None) -> Summary:
        """Look at the whole tree, or only where it has changed, and commit what differs."""
        with self._noting_failure():
            summary = self._update(changes, progress)
            # Engines only mark a document as deleted, so only a new generation is free of a file's bytes.
            while self._holds_closed:
                self._start_rebuild(
                    self._ledger.snapshot(), f"{fingerprint(self._tree.meta)}-erasing", resume=True
                )
                self._update(None, progress)
        clear_lag(self._engine)
        return summary

    def update_history(self, should_stop: Callable[[], bool]) -> int:
        """Index new commit messages. It follows `update`, so that text search never waits for history."""
        from indexer.commits import has_failed, index_commits

        folders = {project.name: project.folder for project in self._tree.projects}
        with self._noting_failure():
            added = index_commits(self._writer, self._ledger.snapshot(), folders, should_stop)
            lacks_commits = has_failed(self._ledger.snapshot(), folders)
            if self._ledger.meta.lacks_commits != lacks_commits and (lacks_commits or not should_stop()):
                self._ledger.commit(replace(self._ledger.meta, lacks_commits=lacks_commits))
        return added

    def link(self, should_stop: Callable[[], bool], progress: Progress | None = None) -> bool:
        """Store the references of the files that lack them. True if none is left. It follows `update`."""
        if self._link_pass is None:
            if not links.unlinked(self._ledger.snapshot()):
                return True
            from indexer.linkpass import LinkPass

            if self._executor:
                self._executor.rest()
            link_pass = LinkPass(self._tree.location, self._jobs, self._executor if self._scheduler else None)
            self._link_pass = self._resources.enter_context(closing(link_pass))
        with self._noting_failure():
            return self._link_pass.run(self._ledger, should_stop, progress)

    @property
    def lacks_few_links(self) -> bool:
        """As after some edits, and unlike after `--no-link`."""
        linked, files = links.progress(self._ledger.snapshot())
        return linked > 0 and files - linked <= _MANY_FILES

    def describe_links(self, summary: Summary) -> None:
        linked, files = links.progress(self._ledger.snapshot())
        summary.unlinked = files - linked
        summary.warnings += self._link_pass.warnings() if self._link_pass else ()

    def describe_index(self, summary: Summary) -> None:
        self.describe_links(summary)
        records = self._ledger.files.values()
        summary.files = len(records)
        summary.text_bytes = sum(record.text_size for record in records)
        summary.partial = dict(sorted((record.path, record.note) for record in records if record.note))
        fallback = self._tree.meta.syntax.fallback_encoding
        summary.guessed = dict(
            sorted((r.path, note) for r in records if (note := guess_note(r.encoding, fallback)))
        )
        summary.skipped = {path: skipped.reason for path, skipped in sorted(self._ledger.skipped.items())}

    def stand_by(self) -> None:
        """Leave one worker running with the common grammars loaded, so that the next save need not wait."""
        from indexer.pipeline import extract_all

        executor = self._started_executor()
        if executor.rest():
            samples = [Source(f"a.{ending}", "", b"int f();\n", _NEVER_OPENED) for ending in _COMMON_ENDINGS]
            for _ in extract_all(samples, self._tree.meta.syntax, executor):
                pass

    def _update(self, changes: StalePaths | None, progress: Progress | None) -> Summary:
        summary = Summary(str(self._tree.root), self._engine.location, rebuilt=self._old is not None)
        started = settled_moment(self._tree) if changes is None else 0
        ledger, surveyor = self._ledger, self._surveyor
        listing, gone = surveyor.all(ledger, self._old) if changes is None else surveyor.only(ledger, changes)
        marks = take_marks(self._tree, listing, started) if changes is None else None
        summary.warnings = list(dict.fromkeys([*self._tree.warnings, *listing.warnings]))
        if changes is None:
            self._warnings = summary.warnings
        stale = {
            path: disk
            for path, disk in listing.files.items()
            if not ledger.is_current(path, disk) or path in self._to_retry
        }
        self._take_out(listing, gone, summary)
        if stale:
            self._extract(
                stale, len(listing.files) if changes is None else len(ledger.files), summary, progress
            )
        self._commit(len(ledger.files), len(ledger.files), is_complete=True)
        if ledger.unsettled:  # Search is ready by now.
            from indexer.macros import settle

            settle(ledger, self._started_executor)
        if not self._is_published:
            self._writer.publish()
            self._is_published, self._old = True, None
        if marks is not None:
            note_survey(self._engine, {} if self._holds_closed else marks)
        self._to_retry = set()
        return summary

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not isinstance(error, Locked):
                note_lag(self._engine, str(error) or type(error).__name__)
            raise

    # Generations

    def _write_with(self, open_writer: Callable[[], Writer]) -> None:
        self._writing.close()
        self._writer = self._writing.enter_context(closing(open_writer()))
        self._ledger, self._is_published = Ledger(self._writer), False
        self._holds_closed = self._ledger.meta.holds_closed
        self._engine.write_note(SPARE_META, encode(self._tree.meta))
        note_survey(self._engine, {})

    def _start_rebuild(self, old: Snapshot | None, purpose: str, resume: bool) -> None:
        self._write_with(lambda: self._engine.rebuilder(purpose, resume=resume))
        self._old = old
        note_lag(self._engine)

    def _has_our_paths(self, old: Snapshot) -> bool:
        ours, theirs = self._tree.meta, old.meta
        return (theirs.format_version, theirs.root, bool(theirs.projects)) == (
            FORMAT_VERSION,
            ours.root,
            bool(ours.projects),
        )

    def _withdraw_closed(self) -> None:
        """The old generation answers until a rebuild ends, so it must follow the new rules at once."""
        self._write_with(self._engine.writer)
        ours, theirs = self._tree.meta, self._ledger.meta
        self._take_out(*self._surveyor.all(self._ledger, None), Summary("", ""))
        kept = "extractor_version", "syntax", "complete", "done", "total", "lacks_commits"
        self._ledger.commit(
            replace(ours, holds_closed=self._holds_closed, **{name: getattr(theirs, name) for name in kept})
        )

    # Making it so

    def _take_out(self, listing: Listing, gone: list[str], summary: Summary) -> None:
        ledger = self._ledger
        leaving = (path for path in (*gone, *listing.skipped) if path in ledger.files)
        self._holds_closed |= any(self._surveyor.is_closed(ledger, listing, path) for path in leaving)
        for path, reason in listing.skipped.items():
            self._skip(Skip(path, reason, _NEVER_OPENED), summary)
        for path in gone:
            self._remove(path, summary)

    def _extract(
        self, stale: dict[str, DiskState], total: int, summary: Summary, progress: Progress | None
    ) -> None:
        from indexer.extraction import Extracted
        from indexer.pipeline import extract_all

        ledger, left = self._ledger, set(stale)
        total = max(total, len(stale))
        if not ledger.meta.root or self._holds_closed or len(stale) >= _MANY_FILES:
            self._commit(total - len(stale), total)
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
            elif self._has_facts_of(found):
                self._ledger.touch(found)
            else:
                yield found
                continue
            left.remove(path)

    def _has_facts_of(self, source: Source) -> bool:
        known = self._ledger.files.get(source.path)
        return (
            known is not None
            and known.sha256 == sha256(source.raw).hexdigest()
            and source.path not in self._to_retry
        )

    def _read(self, path: str, disk: DiskState, absent: Collection[str]) -> Source | Skip | None:
        project = self._tree.project_of(path)
        if self._old and project in absent:
            return Source(path, project, self._old.original(self._old.catalogue()[path]), disk)
        folder = self._tree.folders[project]
        found = read_source(self._tree.disk_path(path, disk), path, project, disk)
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
        last = self._ledger.meta
        progress = replace(self._tree.meta, done=done, total=total, complete=is_complete or last.complete)
        lacks_commits = last.lacks_commits or not last.complete
        self._ledger.commit(
            replace(
                progress,
                holds_closed=self._holds_closed,
                lacks_commits=lacks_commits,
                warnings=self._warnings,
            )
        )

    def _started_executor(self) -> "Executor":
        if self._executor is None:
            self._executor = self._resources.enter_context(closing(self._open_executor()))
        return self._executor

    def _open_executor(self) -> "Executor":
        from indexer.executors import open_executor

        return open_executor(self._jobs, self._scheduler)
