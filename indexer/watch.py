"""Keeps an index current for as long as it runs."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from indexer.changes import sort_out
from indexer.events import EventQueue
from indexer.mirror.schedule import fetch_once, fetching, log_outcome
from indexer.mirror.site import Site
from indexer.processes import give_back_memory
from indexer.summary import Summary, for_terminal
from indexer.tree import PathLike, Request, Tree
from indexer.update import Updater
from xref.errors import XrefError
from xref.freshness import clear_lag, following, note_lag
from xref.history.ignores import outer_ignore_files
from xref.settings import SETTINGS_FILE
from xref.store import is_url, open_engine
from xref.store.engine import Locked

TICK_SECONDS = 1.0
# `git status` rewrites git's index too, so the rescan that this calls for waits until no save is likely.
GIT_QUIET_SECONDS = 2.0
# For what sends no event: edits from another machine, and a repository above the root.
_RESCAN_SECONDS = 600.0
_HISTORY_SECONDS = 30.0
_LINK_SECONDS = 2.0  # So long, new rules and refs that send no event may wait.
_LONGEST_PAUSE_SECONDS = 60.0
_SHARE_FOR_CHECKS = 0.01

_log = logging.getLogger(__name__)


def run_watcher(
    root: PathLike | None,
    index: PathLike | None,
    config: PathLike | None = None,
    *,
    watch: bool = True,
    poll: bool = False,
    projects: bool | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    stop: threading.Event | None = None,
    link: bool = True,
    revisions: Sequence[str] | None = None,
) -> None:
    """Bring the index up to date and, with `watch`, keep it and its mirrors so until `stop` is set.

    A request that is wrong from the start raises `XrefError`. Later failures are logged and tried again,
    and while another process holds the write lock this one waits to take over.
    """
    globs = None if revisions is None else tuple(revisions)
    request = Request(root, index, config, folder_projects=projects, revisions=globs)
    tree = request.resolve()
    watcher = _Watcher(request.pinned_to(tree), tree, stop or threading.Event(), jobs, scheduler)
    if watch:
        with fetching(tree.site, watcher.site):
            watcher.run(watch, poll, link)
    else:
        for outcome in fetch_once(tree.site):
            log_outcome(outcome)
        watcher.run(watch, poll, link)


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "[%H:%M:%S]"))
    logger = logging.getLogger("indexer")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)


def _change_mark(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, status.st_ctime_ns
    return None


class _Watcher:
    def __init__(
        self, request: Request, tree: Tree, stop: threading.Event, jobs: int | None, scheduler: str | None
    ) -> None:
        self._request, self._tree, self._stop = request, tree, stop
        self._jobs, self._scheduler = jobs, scheduler
        self._said: set[str] = set()
        self._engine = open_engine(tree.location)
        self._has_had_source = self._is_linking = self._is_drafting = False
        self._next_rescan = self._next_history = self._next_check = 0.0
        self._outer_rules: dict[Path, tuple[int, int] | None] = {}
        self._config_mark: tuple[int, int] | None = None

    def site(self) -> Site:
        """The settings as they are now, even while an update takes long. Another thread asks."""
        return self._request.site(self._tree)

    def run(self, watch: bool, poll: bool, link: bool) -> None:
        """Each round works with one writer and one set of settings, and starts with a full scan."""
        while not self._stop.is_set():
            started = time.monotonic()
            try:
                self._tree = self._reread_tree(ask_index=True)
                self._has_had_source |= any(project.identity for project in self._tree.projects)
                with closing(Updater(self._tree, jobs=self._jobs, scheduler=self._scheduler)) as updater:
                    if not watch:
                        self._report(updater.update())
                        self._follow_revisions(updater, self._stop.is_set)
                        updater.update_history(self._stop.is_set)
                        if link:
                            updater.link(self._stop.is_set)
                        return
                    self._follow(updater, poll, link)
            except Locked:
                self._say_once("another xref is writing to the index; this one takes over when it ends")
                self._stop.wait(TICK_SECONDS)
            except XrefError as error:
                self._say_once(f"the index is not being updated: {error}")
                if self._has_had_source:  # An index that is served without its source is not behind it.
                    with suppress(XrefError):
                        note_lag(self._engine, str(error))
                # On a full disk, say, the futile attempts take a small share of the time.
                self._stop.wait(min(TICK_SECONDS + 4 * (time.monotonic() - started), _LONGEST_PAUSE_SECONDS))

    def _follow(self, updater: Updater, poll: bool, link: bool) -> None:
        """Returns when the round has to start anew."""
        with ExitStack() as watching, ExitStack() as announced:
            # Watching starts before the scan, so that no edit falls between the two.
            queue = None if poll else watching.enter_context(closing(self._open_queue()))
            self._rescan(updater, queue)
            if not is_url(self._tree.location):
                announced.enter_context(following(self._tree.location))
            self._next_history = 0.0
            while not self._stop.is_set():
                if queue and queue.failure:
                    mend = "on Linux, raise fs.inotify.max_user_watches"
                    self._say_once(f"cannot watch the whole tree ({queue.failure}), so polling it; {mend}")
                    watching.close()
                    queue, self._next_rescan = None, 0.0
                pause = 0 if self._is_linking or self._is_drafting else TICK_SECONDS / 2
                if not queue:
                    self._stop.wait(pause)
                event_paths = queue.take(pause) if queue else set()
                moved = updater.moved_heads()
                # New settings can come together with the files that they exclude.
                at_once = not queue or bool(moved) or any(map(self._may_be_settings, event_paths))
                if self._is_round_over(queue, at_once):
                    return
                self._apply(updater, event_paths, moved)
                self._do_what_is_due(updater, queue)
                if link and not self._is_drafting:
                    self._link(updater, queue)

    def _may_be_settings(self, path: str) -> bool:
        return path.endswith(SETTINGS_FILE) or path == self._tree.meta.config

    def _open_queue(self) -> EventQueue:
        tree = self._tree
        folders = {p.folder for p in tree.projects if p.folder.is_dir() and not p.is_bare}
        return EventQueue(folders | ({tree.root} if tree.meta.folder_projects else set()), tree.location)

    def _apply(self, updater: Updater, event_paths: set[str], moved: dict[str, set[str]]) -> None:
        changes = sort_out(event_paths, self._tree)
        if stale := changes.paths | moved:
            self._update(updater, stale)
            changes.history_changed |= stale != changes.paths
        now = time.monotonic()
        is_in_no_project = self._tree.meta.folder_projects and any(
            os.path.dirname(path) == str(self._tree.root) for path in event_paths
        )
        if changes.tracking_changed or is_in_no_project:
            self._next_rescan = min(self._next_rescan, now + GIT_QUIET_SECONDS)
        if changes.history_changed:
            self._next_history = now

    def _do_what_is_due(self, updater: Updater, queue: EventQueue | None) -> None:
        def is_needed_elsewhere() -> bool:
            return self._stop.is_set() or (
                queue.has_paths() if queue else time.monotonic() > self._next_rescan
            )

        has_new_rules = any(_change_mark(file) != mark for file, mark in self._outer_rules.items())
        if has_new_rules or time.monotonic() >= self._next_rescan:
            self._rescan(updater, queue)
        due = time.monotonic() + TICK_SECONDS
        self._follow_revisions(updater, lambda: is_needed_elsewhere() or time.monotonic() > due)
        if time.monotonic() >= self._next_history and not is_needed_elsewhere():
            # A push to a bare repository sends no event, and must not wait for another's long history.
            has_bare = any(project.is_bare for project in self._tree.projects)
            enough = time.monotonic() + (_LINK_SECONDS if has_bare else math.inf)

            def should_stop() -> bool:
                return is_needed_elsewhere() or time.monotonic() > enough

            if added := updater.update_history(should_stop):
                _log.info("commit messages added: %d", added)
            self._next_history = time.monotonic() + (0 if should_stop() else _HISTORY_SECONDS)
            give_back_memory()  # Here, because the engine's merges go on after the update that caused them.

    def _follow_revisions(self, updater: Updater, should_stop: Callable[[], bool]) -> None:
        summary = Summary("", "")
        self._is_drafting = not updater.update_revisions(summary, should_stop)
        self._report(summary)
        if summary.revisions_indexed or summary.revisions_dropped:
            _log.info(
                "revisions indexed: %d, dropped: %d", summary.revisions_indexed, summary.revisions_dropped
            )
            updater.stand_by()

    def _link(self, updater: Updater, queue: EventQueue | None) -> None:
        """Until there is an edit or anything else to see to."""
        due = min(self._next_rescan, self._next_history, time.monotonic() + _LINK_SECONDS)

        def should_stop() -> bool:
            return self._stop.is_set() or time.monotonic() > due or (queue is not None and queue.has_paths())

        was_linking, self._is_linking = self._is_linking, not updater.link(should_stop)
        if was_linking and not self._is_linking:
            summary = Summary("", "")
            updater.describe_links(summary)
            for warning in summary.warnings:
                self._say_once(warning)
            _log.info("references are linked")

    def _rescan(self, updater: Updater, queue: EventQueue | None) -> None:
        started = time.monotonic()
        # These send no event, and a file that they close must not wait for the next rescan.
        work_trees = (project.folder for project in self._tree.projects if not project.is_bare)
        outer = (file for folder in work_trees for file in outer_ignore_files(folder))
        self._outer_rules = {file: _change_mark(file) for file in outer}
        has_changed = self._update(updater, None)
        # Polling takes at most a fifth of the time.
        polling_pause = max(TICK_SECONDS, 0 if has_changed else 4 * (time.monotonic() - started))
        self._next_rescan = time.monotonic() + (_RESCAN_SECONDS if queue else polling_pause)

    def _update(self, updater: Updater, paths: Mapping[str, Set[str]] | None) -> bool:
        has_changed = self._report(updater.update(paths))
        updater.stand_by()
        return has_changed

    def _is_round_over(self, queue: EventQueue | None, at_once: bool) -> bool:
        location = self._tree.location
        if not is_url(location) and not os.path.isdir(location):
            return True
        config = self._tree.meta.config
        earlier, self._config_mark = self._config_mark, _change_mark(Path(config)) if config else None
        if time.monotonic() < self._next_check and not at_once and earlier == self._config_mark:
            return False
        started = time.thread_time()
        clear_lag(self._engine)  # A second server, which waits to take over, may have noted one.
        is_over = (queue is not None and not queue.is_alive) or self._reread_tree() != self._tree
        # A mirror's settings change only with its head or with the named file, and both are seen at once.
        cost = time.thread_time() - started if self._tree.meta.mirrors else 0
        self._next_check = time.monotonic() + max(TICK_SECONDS, cost / _SHARE_FOR_CHECKS)
        return is_over

    def _reread_tree(self, ask_index: bool = False) -> Tree:
        try:
            return self._request.resolve_again(self._tree, ask_index=ask_index)
        except XrefError as error:
            self._say_once(warning := f"keeping the earlier settings: {error}")
            # With no time of resolving, no scan vouches that a query command has nothing to complain of.
            return replace(self._tree, warnings=(warning,), resolved_ns=0)

    def _report(self, summary: Summary) -> bool:
        for warning in summary.warnings:
            self._say_once(warning)
        if work := summary.work:
            _log.info("files indexed: %s", work)
            self._said.intersection_update(summary.warnings)
        return bool(work)

    def _say_once(self, warning: str) -> None:
        if warning not in self._said:
            self._said.add(warning)
            _log.warning("warning: %s", for_terminal(warning))
