"""Collects file system events into batches of paths, and says when they cannot be relied on."""

import logging
import os
import threading
import time
from collections.abc import Collection
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

# Opening a file is left out, or the indexer would wake itself. Overflow is only reported if it is asked for.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
_QUIET_SECONDS = 0.03
_LONGEST_WAIT_SECONDS = 0.25
_MOST_PATHS = 100_000


class EventQueue(events.FileSystemEventHandler):
    """Watches folders from its making until `close`."""

    def __init__(self, folders: Collection[Path], index_folder: str) -> None:
        self.failure = ""
        """Why some changes go unseen, if so."""
        self._folders = [str(folder) for folder in folders if not any(up in folders for up in folder.parents)]
        self._index_folder = os.path.join(index_folder, "")
        self._paths: set[str] = set()
        self._changed = threading.Condition()
        self._limit_alarm = _LimitAlarm(self)
        logging.getLogger("watchdog").addHandler(self._limit_alarm)
        self._observer = Observer()
        self._observer.start()
        try:
            for folder in self._folders:
                self._observer.schedule(self, folder, recursive=True, event_filter=_WANTED)
        except OSError as error:
            self.failure = error.strerror or str(error)

    @property
    def is_alive(self) -> bool:
        """The observer outlives an emitter whose folder was deleted."""
        return self._observer.is_alive() and all(emitter.is_alive() for emitter in self._observer.emitters)

    def has_paths(self) -> bool:
        return bool(self._paths)

    def take(self, seconds: float) -> set[str]:
        """The absolute paths at which something happened. It waits so long for the first, and then until a
        burst has ended."""
        with self._changed:
            if self._changed.wait_for(self.has_paths, seconds):
                deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
                while self._changed.wait(_QUIET_SECONDS) and time.monotonic() < deadline:
                    pass
            paths, self._paths = self._paths, set()
        return paths

    def dispatch(self, event: events.FileSystemEvent) -> None:
        named = map(os.fsdecode, filter(None, (event.src_path, event.dest_path)))
        paths = [path for path in named if not path.startswith(self._index_folder)]
        with self._changed:
            if isinstance(event, events.EventsLostEvent) or len(self._paths) > _MOST_PATHS:
                self._paths = set(self._folders)
            elif paths:
                self._paths.update(paths)
            else:
                return
            self._changed.notify()

    def close(self) -> None:
        """Give the watches back to the system. `take` then only waits."""
        logging.getLogger("watchdog").removeHandler(self._limit_alarm)
        self._observer.stop()
        self._observer.join()


class _LimitAlarm(logging.Handler):
    """Once it is running, watchdog reports the system's limit on watches only in its log."""

    def __init__(self, queue: EventQueue) -> None:
        super().__init__(logging.WARNING)
        self._queue = queue

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            if isinstance(argument, OSError):
                self._queue.failure = argument.strerror or str(argument)
