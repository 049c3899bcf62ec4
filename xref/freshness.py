"""Whether an index is in line with its tree. The indexer leaves the evidence, and readers weigh it.

Every query command asks, so this module imports little.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import msgspec
from msgspec import Struct

from xref.languages import EXTRACTOR_VERSION
from xref.model.answer import Lag
from xref.store.compression import compress, decompress
from xref.store.embedded.folder import IndexFolder
from xref.store.engine import Damaged, Engine
from xref.store.records import FORMAT_VERSION, Meta

if sys.platform != "win32":
    import fcntl

_LAG, _SURVEY = "lag", "survey"
_NO_LAG = b" " * 4096  # The note is always as long, so that there is room for it when the disk is full.
_WATCHER_LOCK = "watcher.lock"
ABSENT = 0


def caveat_of(meta: Meta, lag: Lag | None) -> str:
    """Why answers from an index may be incomplete or out of date. Empty if there is no known reason."""
    progress = f" ({meta.done:,} of {meta.total:,} files)" if meta.done < meta.total else ""
    if lag and lag.failure:
        since = time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(lag.since))
        return f"the index is behind{progress}, because updates have failed since {since}: {lag.failure}"
    if not meta.complete:
        return f"the first index is not complete yet{progress}"
    if meta.format_version != FORMAT_VERSION:
        return "the index is of an earlier release, and knows less until `xref index` has converted it"
    if meta.unsettled and not (progress or lag):
        return "the names that macros of other files declare are still being added"
    return f"the index is behind until an update has ended{progress}" if progress or lag else ""


def read_lag(engine: Engine) -> Lag | None:
    if noted := engine.note(_LAG).strip():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(noted, type=Lag)
    return None


def note_lag(engine: Engine, failure: str = "") -> None:
    """Record that the index is behind. A failure stands, with the time of the first, until `clear_lag`."""
    earlier = read_lag(engine)
    if failure or not earlier:
        since = earlier.since if earlier and earlier.failure else time.time()
        lag = {"since": since, "failure": failure.encode(errors="replace").decode()[:600]}
        engine.write_note(_LAG, msgspec.json.encode(lag).ljust(len(_NO_LAG)))


def clear_lag(engine: Engine) -> None:
    if engine.note(_LAG) != _NO_LAG:
        engine.write_note(_LAG, _NO_LAG)


class _Survey(Struct, array_like=True):
    """Every place on disk that the last whole scan depended on. A folder's times change with its entries,
    so the tree can be found unchanged without listing a folder, asking git or opening the index."""

    made_for: tuple[bytes, int, int]
    parts: list[bytes]
    """From `pack_marks`. Only one is unpacked at a time."""


def mark_of(size: int, mtime_ns: int, ctime_ns: int) -> int:
    return hash((size, mtime_ns, ctime_ns))


def pack_marks(marks: dict[str, int]) -> bytes:
    """They are by place on disk."""
    return compress(msgspec.msgpack.encode((os.fsencode("\0".join(marks)), list(marks.values()))))


def note_survey(engine: Engine, parts: list[bytes]) -> None:
    """With no parts, nothing is vouched for."""
    encoded = msgspec.msgpack.encode(_Survey(_made_for(engine), parts)) if parts else b""
    if engine.note(_SURVEY) != encoded:
        engine.write_note(_SURVEY, encoded)


def is_current(engine: Engine) -> bool:
    """Whether an index in a folder needs no update from the asker."""
    return is_followed(engine.location) or (read_lag(engine) is None and _is_unchanged(engine))


def _is_unchanged(engine: Engine) -> bool:
    """True only if an update would find nothing to do."""
    try:
        survey = msgspec.msgpack.decode(engine.note(_SURVEY), type=_Survey)
        return survey.made_for == _made_for(engine) and all(map(_has_marks, survey.parts))
    except (msgspec.DecodeError, Damaged):
        return False


def _has_marks(part: bytes) -> bool:
    joined, marks = msgspec.msgpack.decode(decompress(part), type=tuple[bytes, list[int]])
    places = joined.split(b"\0")
    if len(places) != len(marks):
        return False
    for place, mark in zip(places, marks, strict=True):
        try:
            status = os.stat(place)
        except OSError:
            if mark != ABSENT:
                return False
        else:
            if mark != mark_of(status.st_size, status.st_mtime_ns, status.st_ctime_ns):
                return False
    return True


def _made_for(engine: Engine) -> tuple[bytes, int, int]:
    """An index that was copied with its tree must not vouch for the copy."""
    return os.fsencode(engine.location), FORMAT_VERSION, EXTRACTOR_VERSION


@contextmanager
def following(location: str) -> Iterator[None]:
    """A watcher holds this from the end of its first scan. The system lets go when the process ends."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            with suppress(OSError):
                lock = os.open(
                    IndexFolder(location).path / _WATCHER_LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600
                )
                stack.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_followed(location: str) -> bool:
    if sys.platform != "win32":
        try:
            with open(IndexFolder(location).path / _WATCHER_LOCK, "rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
