"""Decides which mirror is fetched when: a few at a time, those that were asked for first."""

import logging
import math
import os
import queue
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from indexer.mirror.fetching import Mirror, read_record
from indexer.mirror.site import Site
from indexer.mirror.transport import Transport
from indexer.summary import for_terminal
from xref.errors import XrefError
from xref.mirrors.notes import Fetch, Requests, write_fetches
from xref.store import open_engine

_TICK_SECONDS = 0.25
_NOTE_SECONDS = 1.0
_SETTINGS_SECONDS = 2.0
# A remote that is silent for so long gives up its place, so that a few dead ones hold up no other.
_SILENT_SECONDS = 2.0
# So does one that has answered, and then stalls. Only a first clone is expected to take as long.
_SLOW_SECONDS = 60.0
_MOST_SILENT = 32
_FIRST_RETRY_SECONDS = 15.0
_LONGEST_RETRY_SECONDS = 3600.0
# For each project, between two rounds that a hook without a project's name calls for.
_ROUND_SECONDS = 0.3

_log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    project: str
    fetch: Fetch
    has_changed: bool
    is_put_off: bool = False

    def problems(self) -> list[str]:
        """Fit for a terminal."""
        fetch, missing = self.fetch, self.fetch.missing_submodules.items()
        lines = [f"{self.project} cannot be fetched: {fetch.error}"] if fetch.error else []
        lines += [f"the submodule {self.project}/{path} is not fetched: {why}" for path, why in missing]
        return list(map(for_terminal, lines))


class _Pool:
    """The fetches that are running, and what has come of the others."""

    def __init__(self, site: Site) -> None:
        self.site, self._engine = site, open_engine(site.location)
        self.running: dict[str, Transport] = {}
        self._slow_at: dict[str, float] = {}
        self._ended: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
        self._unnoted: dict[str, Fetch] = {}
        self._next_note = 0.0

    def close(self) -> None:
        for transport in self.running.values():
            transport.close()
        self._note()

    @property
    def has_room(self) -> bool:
        now, at_once = time.monotonic(), self.site.settings.mirrors.at_once
        silent = sum(
            now - (transport.waiting_since or now) > _SILENT_SECONDS or now > self._slow_at[project]
            for project, transport in self.running.items()
        )
        return len(self.running) - min(silent, _MOST_SILENT) < at_once

    def start(self, project: str) -> None:
        is_cloned = os.path.exists(self.site.folder_of(project))
        self._slow_at[project] = time.monotonic() + _SLOW_SECONDS if is_cloned else math.inf
        transport = self.running[project] = Transport(self.site.settings.mirrors)
        threading.Thread(target=self._fetch, args=(self.site, project, transport), daemon=True).start()

    def wait(self) -> Outcome | None:
        """For a fetch to end, but at most a tick."""
        outcome = None
        with suppress(queue.Empty):
            outcome = self._ended.get(timeout=_TICK_SECONDS)
            del self.running[outcome.project]
            self._unnoted[outcome.project] = outcome.fetch
        if time.monotonic() >= self._next_note:
            self._note()
        return outcome

    def fetch_each(self, projects: Collection[str]) -> Iterator[Outcome]:
        waiting = list(reversed(dict.fromkeys(projects)))
        while waiting or self.running:
            while waiting and self.has_room:
                self.start(waiting.pop())
            if outcome := self.wait():
                yield outcome

    def _fetch(self, site: Site, project: str, transport: Transport) -> None:
        try:
            mirror = Mirror(site, project, transport)
            self._ended.put(Outcome(project, mirror.update(), mirror.has_changed, mirror.is_put_off))
        except Exception:  # Whatever one remote provokes, the others go on.
            _log.exception("fetching %r failed", project)
            failure = Fetch(error="xref failed on it; the log has the details", failures=1)
            self._ended.put(Outcome(project, failure, False))

    def _note(self) -> None:
        """From the records on disk, which another xref may have written too."""
        if self._unnoted:
            site, unnoted = self.site, self._unnoted
            fetches = {name: unnoted.get(name) or read_record(site, name).fetch for name in site.remotes}
            write_fetches(self._engine, fetches)
            self._unnoted, self._next_note = {}, time.monotonic() + _NOTE_SECONDS


def fetch_once(site: Site, projects: Collection[str] | None = None) -> Iterator[Outcome]:
    """Fetch these projects, or all, giving each outcome as it comes."""
    put_off = {}
    with closing(_Pool(site)) as pool:
        for outcome in pool.fetch_each(site.remotes if projects is None else projects):
            if outcome.is_put_off:
                put_off[outcome.project] = outcome
            else:
                yield outcome
        for outcome in pool.fetch_each(put_off):
            yield outcome._replace(has_changed=outcome.has_changed or put_off[outcome.project].has_changed)


def pause_after(failures: int, interval: float) -> float:
    """A first failure is tried again soon. One that lasts is tried ever more seldom."""
    if not failures:
        return interval
    retry = min(_FIRST_RETRY_SECONDS, interval) * 2.0 ** min(failures - 1, 30)
    return min(retry, max(interval, _LONGEST_RETRY_SECONDS))


@contextmanager
def fetching(site: Site, read_site: Callable[[], Site]) -> Iterator[None]:
    """Keeps the mirrors current while the block lasts. `read_site` gives the settings as they are now."""
    stop = threading.Event()
    thread = threading.Thread(target=_Schedule(site, read_site).run, args=(stop,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class _Schedule:
    def __init__(self, site: Site, read_site: Callable[[], Site]) -> None:
        self._pool, self._read_site = _Pool(site), read_site
        self._requests = Requests(open_engine(site.location))
        self._due = dict.fromkeys(site.remotes, 0.0)
        """When, by project. One that is asked for while it is being fetched is due again."""
        self._said: dict[str, list[str]] = {}
        self._next_settings = self._next_requests = self._next_round = 0.0
        self._owes_round = False

    def run(self, stop: threading.Event) -> None:
        with closing(self._pool) as pool:
            while not stop.is_set():
                with suppress(XrefError):  # The watcher reports wrong settings and a store out of reach.
                    self._take_requests()
                with suppress(XrefError):
                    self._take_settings()
                now = time.monotonic()
                for project in sorted(self._due, key=self._due.__getitem__):
                    if self._due[project] > now or not pool.has_room:
                        break
                    if project not in pool.running:
                        self._due[project] = math.inf
                        pool.start(project)
                if outcome := pool.wait():
                    self._end(outcome)

    def _take_requests(self) -> None:
        now = time.monotonic()
        if not self._due or now < self._next_requests:
            return
        self._next_requests = now + _TICK_SECONDS
        asked, is_all = self._requests.take(self._due)
        self._owes_round |= is_all
        if self._owes_round and now >= self._next_round:
            self._owes_round, self._next_round = False, now + _ROUND_SECONDS * len(self._due)
            self._due = {project: min(due, now) for project, due in self._due.items()}
        self._due |= dict.fromkeys(asked, -math.inf)

    def _take_settings(self) -> None:
        if time.monotonic() < self._next_settings:
            return
        self._next_settings = time.monotonic() + _SETTINGS_SECONDS
        site = self._read_site()
        is_deleted = self._said and not site.folder.exists()  # As with the index, to start afresh.
        if site != self._pool.site or is_deleted:
            self._pool.site = site
            # A new project goes first, and any other may have a new branch or new rules.
            self._due = {name: time.monotonic() if name in self._due else 0.0 for name in site.remotes}

    def _end(self, outcome: Outcome) -> None:
        project, fetch = outcome.project, outcome.fetch
        if project in self._due:
            interval = 60 * self._pool.site.settings.mirrors.interval_minutes
            pause = pause_after(fetch.failures or outcome.is_put_off, interval)
            self._due[project] = min(self._due[project], time.monotonic() + pause)
        log_outcome(outcome, outcome.problems() if outcome.is_put_off else self._said.get(project, ()))
        self._said[project] = [] if outcome.is_put_off else outcome.problems()


def log_outcome(outcome: Outcome, said: Collection[str] = ()) -> None:
    if outcome.has_changed:
        _log.info("fetched %s at %s", outcome.project, outcome.fetch.commit[:8] or "no commit")
    for problem in outcome.problems():
        if problem not in said:
            _log.warning("warning: %s", problem)
