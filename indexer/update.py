"""Brings an index in line with its tree."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec.msgpack import encode
from msgspec.structs import replace
from pyroaring import BitMap

from indexer.commits import has_failed, index_commits
from indexer.following import Follower
from indexer.ledger import Ledger, Stored, stored_in
from indexer.marks import Marks
from indexer.sources import NEVER_OPENED, RawFile, Skip
from indexer.states import updated_states
from indexer.summary import Progress, Summary
from indexer.survey import StalePaths, Survey, Surveyor
from indexer.tree import (
    SPARE_META,
    PathLike,
    Request,
    Tree,
    fingerprint,
    origin,
    published,
)
from xref.errors import Unavailable
from xref.freshness import clear_lag, is_current, note_lag, note_survey
from xref.settings import Settings
from xref.store import folders, is_url, links
from xref.store.engine import Damaged, Locked, Writer
from xref.store.records import FORMAT_VERSION, FileRecord
from xref.store.snapshot import Snapshot
from xref.store.views import Views

if TYPE_CHECKING:
    from indexer.executors import Executor
    from indexer.linkpass import LinkPass

# An update of so many files takes long enough for answers to have to say that it is under way.
_MANY_FILES = 100
_LOOK_SECONDS = 2.0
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
    revisions: Sequence[str] | None = None,
    link: bool = True,
    on_searchable: Callable[[Summary], Progress | None] | None = None,
    clone: bool = True,
) -> Summary:
    """Build the index of a tree, or bring it up to date.

    `root` and `index` have the defaults of `xref index`. The settings are `settings`, else those in the file
    `config`, else those that the index was last given, else those in the root's xref.toml; `forget_settings`
    drops what the index remembers. `jobs` counts worker processes: None is one for each core, and 0 extracts
    in this process. `projects` makes each top-level folder a project; None leaves that as it was. `scheduler`
    is the address of a Dask cluster to work on. `revisions` are globs of branches and tags to index too; None
    leaves them as they were. With `link` false, it ends when search is ready. Otherwise `on_searchable` is
    told then, and may return where the progress of linking goes. With `clone`, the projects that have a `url`
    and no mirror yet are cloned first; none is ever fetched again.
    Expected failures raise `XrefError`.
    """
    started = time.monotonic()
    globs = None if revisions is None else (revisions,) if isinstance(revisions, str) else tuple(revisions)
    request = Request(root, index, config, settings, projects, rebuild, forget_settings, globs)
    tree, problems = request.resolve(), []
    if clone and (
        absent := [p.name for p in tree.projects if p.name in tree.meta.mirrors and not p.folder.exists()]
    ):
        from indexer.mirror.schedule import fetch_once  # Most trees have no use for it.

        problems = [problem for outcome in fetch_once(tree.site, absent) for problem in outcome.problems()]
        tree = request.resolve()
    with closing(Updater(tree, jobs=jobs, rebuild=rebuild, scheduler=scheduler)) as updater:
        summary = updater.update(progress=progress)
        summary.warnings = [*problems, *summary.warnings]
        updater.update_revisions(summary, lambda: False, progress)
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
            updater.update_revisions(updater.update(), lambda: False)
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
        self._repositories: tuple[str, ...] = ()
        self._marks: list[bytes] | None = None
        """Those of the last whole scan, until the revisions are current too."""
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
            if old and old.meta.projects and not tree.meta.readers.items() <= old.meta.readers.items():
                with suppress(Damaged):
                    self._close_at_once()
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

    def update_revisions(
        self, summary: Summary, should_stop: Callable[[], bool], progress: Progress | None = None
    ) -> bool:
        """Follow the branches and tags. True if they are current. It follows `update`, and costs next to
        nothing unless a ref has changed."""
        with self._noting_failure():
            is_done = self._follower.follow(summary, should_stop, progress)
            warnings = [*self._warnings, *self._follower.warnings]
            if warnings != self._ledger.meta.warnings:
                self._ledger.commit(replace(self._ledger.meta, warnings=warnings))
        if is_done and self._marks is not None:
            note_survey(self._engine, [] if self._ledger.meta.missing_revisions else self._marks)
            self._marks = None
        return is_done

    def moved_heads(self) -> dict[str, set[str]]:
        """The bare projects whose head is no longer the one that is indexed, fit for `update`."""
        return self._surveyor.moved_heads()

    def update_history(self, should_stop: Callable[[], bool]) -> int:
        """Index new commit messages. It follows `update`, so that text search never waits for history."""
        places = {project.name: project.folder for project in self._tree.projects}
        with self._noting_failure():
            added = index_commits(self._writer, self._ledger.snapshot(), places, should_stop)
            lacks_commits = has_failed(self._ledger.snapshot(), places)
            if self._ledger.meta.lacks_commits != lacks_commits and (lacks_commits or not should_stop()):
                self._ledger.commit(replace(self._ledger.meta, lacks_commits=lacks_commits))
        return added

    def link(self, should_stop: Callable[[], bool], progress: Progress | None = None) -> bool:
        """Store the references of the files that lack them. True if none is left. It follows `update`."""
        if self._link_pass is None:
            linked, files = links.progress(self._ledger.snapshot())
            if linked == files:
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
        snapshot = self._ledger.snapshot()
        whole = folders.whole_tree(snapshot)
        summary.files, summary.text_bytes = whole.files, whole.text_size
        summary.partial, summary.guessed = (
            folders.partial_files(snapshot),
            folders.guessed_encodings(snapshot),
        )
        summary.skipped = {skipped.path: skipped.reason for skipped in snapshot.skipped()}
        summary.revisions = len(snapshot.views.revisions())

    def stand_by(self) -> None:
        """Leave one worker running with the common grammars loaded, so that the next save need not wait."""
        from indexer.pipeline import extract_all

        executor = self._started_executor()
        if executor.rest():
            samples = [RawFile(f"a.{ending}", "", b"int f();\n", NEVER_OPENED) for ending in _COMMON_ENDINGS]
            for _ in extract_all(samples, self._tree.meta.syntax, executor):
                pass

    def _update(self, changes: StalePaths | None, progress: Progress | None) -> Summary:
        summary = Summary(str(self._tree.root), self._engine.location, rebuilt=self._old is not None)
        ledger = self._ledger
        ledger.commit_links()
        survey = self._survey(changes)
        summary.warnings = list(dict.fromkeys([*self._tree.warnings, *survey.listing.warnings]))
        if changes is None:
            self._warnings = summary.warnings
        known = ledger.meta.repositories or ()
        unseen = known if changes is not None else (one for one in known if f"{one}/".startswith(survey.kept))
        self._repositories = tuple(sorted(survey.listing.repositories.union(unseen)))
        total = survey.files if changes is None else max(ledger.count_files(), survey.stale_files)
        self._take_out(survey, summary)
        if survey.stale_files:
            self._extract(survey, total, summary, progress)
        self._commit(total, total, ended=survey)
        if ledger.unsettled:  # Search is ready by now.
            from indexer.macros import settle

            settle(ledger, self._started_executor)
            ledger.commit(ledger.meta)
        if self._old:  # The old generation answers for its revisions until the new one can.
            self._follower.follow(summary, lambda: False, progress, self._old)
        if not self._is_published:
            self._writer.publish()
            self._is_published, self._old = True, None
        if survey.marks:
            self._marks = [] if self._holds_closed else survey.marks.parts
        self._to_retry = set()
        return summary

    def _survey(self, changes: StalePaths | None) -> Survey:
        is_vouched_for = changes is None and not is_url(self._tree.location)
        survey = Survey(self._ledger, self._to_retry, Marks(self._tree) if is_vouched_for else None)
        if changes is None:
            self._surveyor.all(survey, self._ledger, self._old)
        else:
            self._surveyor.only(survey, changes)
        if survey.marks:
            survey.marks.add_places([*survey.listing.consulted, *self._follower.places()])
        return survey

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
        self._ledger, self._is_published = Ledger(self._writer, self._tree.meta.projects), False
        self._follower = Follower(self._tree, self._ledger, self._started_executor)
        self._holds_closed = self._ledger.meta.holds_closed
        self._engine.write_note(SPARE_META, encode(self._tree.meta))
        note_survey(self._engine, [])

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

    def _close_at_once(self) -> None:
        """New `readers` go before any scan, and into a generation that a rebuild is about to replace."""
        with closing(self._engine.writer()) as writer:
            meta = Views(writer.reader()).meta
            if meta.format_version == FORMAT_VERSION:
                ledger = Ledger(writer, meta.projects)
                ledger.commit(replace(meta, readers=meta.readers | self._tree.meta.readers))

    def _withdraw_closed(self) -> None:
        """The old generation answers until a rebuild ends, so it must follow the new rules at once."""
        self._write_with(self._engine.writer)
        ours, theirs = self._tree.meta, self._ledger.meta
        survey = Survey(self._ledger)
        self._surveyor.all(survey, self._ledger, None)
        self._take_out(survey, Summary("", ""))
        kept = (
            "extractor_version",
            "syntax",
            "complete",
            "done",
            "total",
            "lacks_commits",
            "states",
            "repositories",
        )
        self._ledger.commit(
            replace(ours, holds_closed=self._holds_closed, **{name: getattr(theirs, name) for name in kept})
        )

    # Making it so

    def _take_out(self, survey: Survey, summary: Summary) -> None:
        ledger, listing = self._ledger, survey.listing

        def note_leaving(old: Stored | None) -> None:
            if isinstance(old, FileRecord):
                summary.removed += 1
                self._holds_closed = self._holds_closed or self._surveyor.is_closed(ledger, listing, old)

        known = ledger.find(listing.skipped)
        for path, reason in listing.skipped.items():
            note_leaving(known.get(path))
            ledger.skip(Skip(path, reason, NEVER_OPENED), known.get(path))
        for gone in self._surveyor.gone(survey, ledger):
            note_leaving(gone)
            ledger.remove(gone)
        if ledger.meta.selections != self._tree.meta.selections:
            self._close_in_revisions()

    def _close_in_revisions(self) -> None:
        """New excludes hold there from the next commit on, long before the revisions are made again."""
        shelf, projects = self._ledger.shelf, self._tree.meta.selections
        others = shelf.stored - shelf.default
        for stored in stored_in(shelf.seen_through(others), others):
            is_excluded = self._surveyor.is_excluded(stored.path)
            if is_excluded or self._tree.project_of(stored.path) not in projects:
                shelf.free(BitMap([stored.slot]))
                self._holds_closed |= is_excluded and isinstance(stored, FileRecord)

    def _extract(self, survey: Survey, total: int, summary: Summary, progress: Progress | None) -> None:
        from indexer.intake import Intake

        def commit(left: int) -> None:
            self._commit(total - left, total)

        if not self._ledger.meta.root or self._holds_closed or survey.stale_files >= _MANY_FILES:
            commit(survey.stale_files)
        objects = self._surveyor.objects
        intake = Intake(self._tree, self._ledger, survey, summary, objects, self._old, self._to_retry)
        intake.run(self._started_executor(), commit, progress)

    def _commit(self, done: int, total: int, ended: Survey | None = None) -> None:
        last = self._ledger.meta
        states = {name: state for name, state in last.states.items() if name in self._tree.folders}
        if ended:
            earlier = self._old.meta.states if self._old else states
            states = updated_states(self._tree, earlier, ended.states, self._ledger)
        is_complete = ended is not None or last.complete
        progress = replace(self._tree.meta, done=done, total=total, complete=is_complete, states=states)
        heads = [
            {name: state.commit for name, state in each.items() if state.commit}
            for each in (states, last.states)
        ]
        lacks_commits = last.lacks_commits or not last.complete or heads[0] != heads[1]
        self._ledger.commit(
            replace(
                progress,
                holds_closed=self._holds_closed,
                lacks_commits=lacks_commits,
                repositories=self._repositories,
                warnings=[*self._warnings, *self._follower.warnings],
            )
        )

    def _started_executor(self) -> "Executor":
        if self._executor is None:
            self._executor = self._resources.enter_context(closing(self._open_executor()))
        return self._executor

    def _open_executor(self) -> "Executor":
        from indexer.executors import open_executor

        return open_executor(self._jobs, self._scheduler)
