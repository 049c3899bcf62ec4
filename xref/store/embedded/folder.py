"""The index folder: generations, and pointer files that name the one answering and the one being built."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from xref.errors import BadInput, Unavailable
from xref.store.engine import Damaged

MARKER = "xref-index"
_PUBLISHED, _PENDING = "current", "pending"
_PREFIX = "generation-"
_ASIDE = "aside-"
_OWN_FILES = (MARKER, _PUBLISHED, _PENDING, ".gitignore", "writer.lock", "watcher.lock")
_OWNER_ONLY = 0o700
_NOTE_FLAGS = os.O_WRONLY | os.O_CREAT | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_BINARY"))

Create = Callable[[Path], None]


def _is_generation(name: str) -> bool:
    return name.startswith(_PREFIX) and name.isascii() and name.removeprefix(_PREFIX).isalnum()


def _is_aside(name: str) -> bool:
    return name.startswith(_ASIDE) and len(name) == len(_ASIDE) + 16


def _remove(entry: Path) -> None:
    import shutil

    if entry.is_dir() and not entry.is_symlink():
        shutil.rmtree(entry, ignore_errors=True)
    else:
        entry.unlink(missing_ok=True)


class IndexFolder:
    """Methods that change anything need the write lock."""

    def __init__(self, location: str) -> None:
        self.location = Path(os.path.abspath(location))

    @property
    def path(self) -> Path:
        """Where the index's files are."""
        try:
            names = os.listdir(self.location)
        except OSError:
            return self.location
        aside = self.location / max(filter(_is_aside, names), default="")
        return self.location if aside.is_symlink() else aside

    def step_aside(self) -> None:
        """Have a new index made in a subfolder, so that an older one can be put back beside it."""
        with suppress(OSError):
            self.location.mkdir(_OWNER_ONLY, parents=True)
            (self.location / f"{_ASIDE}{time.time_ns():016x}").mkdir(_OWNER_ONLY)

    def close_to_others(self) -> None:
        """The index holds the text of files that others may not read."""
        path = self.path
        if not os.path.exists(path / MARKER):
            return
        # The generations too, because the folder itself can be another user's, as a volume is.
        for folder in (self.location, *path.glob(f"{_PREFIX}*")):
            with suppress(OSError):
                mode = folder.lstat().st_mode
                if stat.S_ISDIR(mode) and mode & 0o077:
                    folder.chmod(mode & _OWNER_ONLY)

    def note(self, name: str) -> bytes:
        try:
            return (self.path / f"{name}.note").read_bytes()
        except OSError:
            return b""

    def write_note(self, name: str, value: bytes) -> None:
        """In place, so that a note no longer than the last can be written to a full disk."""
        path = self.path
        if os.path.exists(path / MARKER):
            with suppress(OSError), open(os.open(path / f"{name}.note", _NOTE_FLAGS, 0o600), "wb") as file:
                file.write(value)
                file.truncate()

    def published(self) -> str | None:
        name = self._read(_PUBLISHED)
        if name is not None and not _is_generation(name):
            raise Damaged(f"{self.path / _PUBLISHED} names no generation")
        return name

    def unreadable(self, error: OSError) -> Unavailable:
        return Unavailable(f"cannot read {error.filename} ({error.strerror}); run xref as the index's owner")

    def claim(self) -> None:
        """Make the folder, or refuse one that holds something other than an index."""
        if not (self.path / MARKER).exists():
            self.path.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
            others = set(os.listdir(self.path)) - {MARKER, ".gitignore", "lost+found"}
            if others and not (self.path / MARKER).exists():  # Another fetch may have claimed it meanwhile.
                raise BadInput(f"{self.path} is not empty and not an xref index; give --index a new folder")
            (self.path / MARKER).touch()
        if not os.path.lexists(self.path / ".gitignore"):
            (self.path / ".gitignore").write_text("*\n")
        self.close_to_others()

    def remove_put_back(self) -> None:
        """Remove the older indexes that have come back beside this one."""
        path = self.path
        if path != self.location:
            for entry in self.location.iterdir():
                is_ours = entry.name in _OWN_FILES or entry.suffix == ".note"
                if entry != path and (is_ours or _is_generation(entry.name) or _is_aside(entry.name)):
                    _remove(entry)

    def published_or_new(self, create: Create) -> str:
        generation = self.published()
        if generation is None:
            generation = self._new_generation(create)
            self.publish(generation)
        return generation

    def pending_or_new(self, create: Create, purpose: str, resume: bool) -> str:
        generation, _, earlier_purpose = (self._read(_PENDING) or "").partition(" ")
        published = self._read(_PUBLISHED)
        is_unfinished = _is_generation(generation) and generation != published
        if resume and is_unfinished and earlier_purpose == purpose and (self.path / generation).is_dir():
            return generation
        self._remove_all_but(published)
        generation = self._new_generation(create)
        self._write(_PENDING, f"{generation} {purpose}")
        return generation

    def publish(self, generation: str) -> None:
        self._write(_PUBLISHED, generation)
        (self.path / _PENDING).unlink(missing_ok=True)
        self._remove_all_but(generation)

    def _new_generation(self, create: Create) -> str:
        generation = _PREFIX + os.urandom(6).hex()
        (self.path / generation).mkdir(_OWNER_ONLY)
        create(self.path / generation)
        return generation

    def _remove_all_but(self, kept: str | None) -> None:
        for name in os.listdir(self.path):
            if _is_generation(name) and name != kept:
                # Where open files cannot be deleted, a reader may hold these. The next rebuild tries again.
                _remove(self.path / name)

    def _read(self, pointer: str) -> str | None:
        try:
            return (self.path / pointer).read_bytes().decode(errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise self.unreadable(error) from error

    def _write(self, pointer: str, value: str) -> None:
        draft = self.path / f"{pointer}.new"
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            file.write(value.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path / pointer)
