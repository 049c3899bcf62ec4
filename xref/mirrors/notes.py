"""How the process that fetches and those that answer tell each other, on any store: by the engine's notes."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from xref.errors import Unavailable
from xref.store.engine import Engine
from xref.store.records import Meta, stamp_of

_FETCHES, _BELL = "fetches", "sync"
_EVERY_PROJECT = ""
_KEPT_SECONDS = 1.0
_PROJECTS_NAMED = 3


class Fetch(Struct, frozen=True):
    """How the fetches of one project have gone. Times are seconds since the epoch."""

    succeeded: float = 0.0
    commit: str = ""
    """The head that was seen then."""
    earlier: tuple[str, float] = ("", 0.0)
    """The head before that, and when it was last seen."""
    error: str = ""
    failures: int = 0
    """In a row."""
    failing_since: float = 0.0
    stale_at: float = 0.0
    """While it fails: from when on answers say so."""
    missing_submodules: dict[str, str] = {}
    """Why, by path in the project."""


def write_fetches(engine: Engine, fetches: Mapping[str, Fetch]) -> None:
    engine.write_note(_FETCHES, msgspec.json.encode(fetches))


class Fetches:
    """Every answer depends on them, so they are read at most once a second."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._due = engine, 0.0
        self._known: dict[str, Fetch] = {}

    def read(self, *, anew: bool = False) -> dict[str, Fetch]:
        if anew or time.monotonic() >= self._due:
            # A note is written in place, so one that is caught half-way leaves the last in force.
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                self._known = msgspec.json.decode(self._engine.note(_FETCHES), type=dict[str, Fetch])
                self._due = time.monotonic() + _KEPT_SECONDS
        return self._known


def mirror_caveat(meta: Meta, fetches: Mapping[str, Fetch], projects: Iterable[str]) -> str:
    """Why answers lack some of these projects, or have them as they were long ago."""
    by_cause: dict[str, list[str]] = defaultdict(list)
    for name in filter(meta.mirrors.__contains__, projects):
        if name not in meta.states:
            by_cause["not cloned and indexed yet"].append(name)
        elif meta.states[name].failure:
            by_cause["behind, because a mirror cannot be read"].append(name)
        elif name in fetches and 0 < fetches[name].stale_at <= time.time():
            by_cause["behind, because fetching fails"].append(name)
    return ", and ".join(f"{_some(names)} {cause}" for cause, names in by_cause.items())


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _PROJECTS_NAMED} more" if len(names) > _PROJECTS_NAMED else ""
    listed = ", ".join(names[:_PROJECTS_NAMED]) + more
    return f"the projects {listed} are" if len(names) > 1 else f"the project {listed} is"


def request_fetch(engine: Engine, projects: Collection[str] | None) -> None:
    """None asks for all. Each project has a note of its own, so two who ask at once lose no request."""
    earlier, token = engine.note(_BELL), os.urandom(8).hex().encode()
    for project in [_EVERY_PROJECT] if projects is None else projects:
        engine.write_note(_request_note(project), token)
    engine.write_note(_BELL, token)
    if engine.note(_BELL) == earlier:
        raise Unavailable("the request cannot be passed on; let this server write to the index")


class Requests:
    """The fetcher's end of `request_fetch`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._bell: bytes | None = None
        self._seen: dict[str, bytes] = {}

    def take(self, projects: Iterable[str]) -> tuple[set[str], bool]:
        """Which of these were asked for since the last call, and whether all were."""
        bell = self._engine.note(_BELL)
        if bell == self._bell:
            return set(), False
        tokens = {
            name: self._engine.note(_request_note(name)) for name in (_EVERY_PROJECT, *projects) if bell
        }
        asked = {name for name, token in tokens.items() if token != self._seen.get(name, b"")}
        self._bell, self._seen = bell, tokens
        return asked - {_EVERY_PROJECT}, _EVERY_PROJECT in asked


def _request_note(project: str) -> str:
    return f"{_BELL}-{stamp_of(project.encode()):x}"
