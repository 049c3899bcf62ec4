"""The index folder: generations, and pointer files that name the one answering and the one being built."""

import os
from collections.abc import Callable
from pathlib import Path

from xref.errors import BadInput, Unavailable
from xref.store.engine import Damaged

MARKER = "xref-index"
_PUBLISHED, _PENDING = "current", "pending"
_PREFIX = "generation-"

Create = Callable[[Path], None]


def _is_generation(name: str) -> bool:
    return name.startswith(_PREFIX) and name.isascii() and name.removeprefix(_PREFIX).isalnum()


class IndexFolder:
    """Methods that change anything need the write lock."""

    def __init__(self, location: str) -> None:
        self.path = Path(os.path.abspath(location))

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
            self.path.mkdir(parents=True, exist_ok=True)
            if set(os.listdir(self.path)) - {MARKER, ".gitignore", "lost+found"}:
                raise BadInput(f"{self.path} is not empty and not an xref index; give --index a new folder")
            (self.path / MARKER).touch()
        if not os.path.lexists(self.path / ".gitignore"):
            (self.path / ".gitignore").write_text("*\n")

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
        (self.path / generation).mkdir()
        create(self.path / generation)
        return generation

    def _remove_all_but(self, kept: str | None) -> None:
        import shutil

        for name in os.listdir(self.path):
            if _is_generation(name) and name != kept:
                # Where open files cannot be deleted, a reader may hold these. The next rebuild tries again.
                shutil.rmtree(self.path / name, ignore_errors=True)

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
