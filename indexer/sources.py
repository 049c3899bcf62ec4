"""Reads the files that are to be extracted."""

import os
import stat
import time
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from xref.languages.decoding import SNIFF_BYTES, is_binary
from xref.model.facts import NO_SURROUNDINGS, Surroundings
from xref.store.records import DiskState

BINARY = "binary"
UNSETTLED = -1
"""A change mark that equals no file's, so that the next run reads the file again."""
NEVER_OPENED = DiskState(0, 0, UNSETTLED)

# The file may have become a link or a pipe since it was listed.
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_SECOND = 10**9


class RawFile(Struct, array_like=True, gc=False):
    path: str
    project: str
    raw: bytes
    disk: DiskState
    surroundings: Surroundings = NO_SURROUNDINGS


class Skip(Struct, array_like=True, gc=False):
    path: str
    reason: str
    disk: DiskState


def unsettled(disk: DiskState) -> DiskState:
    return replace(disk, change_mark=UNSETTLED)


def read_source(file: Path | str, path: str, project: str, listed: DiskState) -> RawFile | Skip | None:
    """The file as it is now, or the reason to skip it, or None if it is gone."""
    disk = unsettled(listed) if _is_too_recent(listed) else listed
    try:
        with open(os.open(file, _OPEN_FLAGS), "rb") as opened:
            status = os.fstat(opened.fileno())
            if not stat.S_ISREG(status.st_mode):
                return Skip(path, "not a regular file", unsettled(disk))
            is_as_listed = status.st_ctime_ns == disk.change_mark and status.st_size == disk.size
            if not is_as_listed and Path(file).resolve() != Path(file):
                return None  # A folder on the way has become a link, perhaps out of the tree.
            start = opened.read(SNIFF_BYTES)
            if is_binary(start):
                return Skip(path, BINARY, disk)
            raw = start + opened.read(max(listed.size - len(start), 0))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        return Skip(path, f"unreadable: {error.strerror}", unsettled(disk))
    if len(raw) != listed.size:
        disk = replace(disk, size=len(raw), change_mark=UNSETTLED)
    return RawFile(path, project, raw, disk)


def tick_ns(file_time: int) -> int:
    """File times advance in ticks, so a second write within the tick of the first would leave no trace."""
    return _SECOND // 50 if file_time % _SECOND else 2 * _SECOND


def _is_too_recent(disk: DiskState) -> bool:
    tick, now = min(tick_ns(disk.mtime_ns), tick_ns(disk.change_mark)), time.time_ns()
    return abs(now - disk.change_mark) < tick or abs(now - disk.mtime_ns) < tick
