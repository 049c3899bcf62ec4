"""Maps the editor's files to the index's paths, and back."""

import os
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Protocol

from platformdirs import user_cache_path

from xref.errors import NotFound, Unavailable
from xref.remote import RemoteIndex


class Checkout(Protocol):
    """A local `Index` is one."""

    def index_path(self, on_disk: Path, /) -> str | None:
        """None for a file outside the tree."""

    def disk_path(self, path: str, /) -> Path: ...


class RemoteCheckout:
    """The local folders that stand for a server's tree. What they lack is copied to the user's cache."""

    def __init__(self, index: RemoteIndex, root: Path | None, maps: dict[str, Path]) -> None:
        self._index = index
        self._unplaced_root = None if maps or root is None else root.resolve()
        self._folders = {prefix: ((root or Path()) / folder).resolve() for prefix, folder in maps.items()}
        self._copies = user_cache_path("xref") / "remote" / sha256(index.url.encode()).hexdigest()[:16]
        self._copied: set[str] = set()

    def index_path(self, on_disk: Path) -> str | None:
        place = Path(os.path.realpath(on_disk))
        root = self._unplaced_root
        if root and place.is_relative_to(root):
            prefix = self._prefix_of(root, place.relative_to(root).as_posix())
            if prefix is not None:
                self._folders, self._unplaced_root = {prefix: root}, None
        folders = [("", self._copies.resolve()), *self._known_folders().items()]
        for prefix, folder in sorted(folders, key=lambda pair: -len(pair[1].parts)):
            if place.is_relative_to(folder):
                return PurePosixPath(prefix, *place.relative_to(folder).parts).as_posix()
        return None

    def disk_path(self, path: str) -> Path:
        parts = path.split("/")
        if any(part in ("", ".", "..") or Path(part).name != part for part in parts):
            raise Unavailable(f"{self._index.url} named a path outside its tree; check --server")
        for prefix, folder in sorted(self._known_folders().items(), key=lambda pair: -len(pair[0])):
            if not prefix or path.startswith(prefix + "/"):
                local = folder / path.removeprefix(prefix).lstrip("/")
                if local.is_file():
                    return local
        return self._copy(path)

    def _known_folders(self) -> dict[str, Path]:
        """Until a file has shown where the checkout lies on the server, its name is the best guess."""
        root = self._unplaced_root
        if root is None:
            return self._folders
        return {root.name if root.name in self._index.status().projects else "": root}

    def _prefix_of(self, root: Path, relative: str) -> str | None:
        """The checkout may be the server's root, one of its projects, or a folder further down."""
        below = ["/".join(root.parts[-length:]) for length in range(1, min(len(root.parts), 5))]
        projects = self._index.status().projects
        for prefix in dict.fromkeys(["", *below, *projects]):
            try:
                self._index.file(PurePosixPath(prefix, relative).as_posix())
            except NotFound:
                continue
            return prefix
        return None

    def _copy(self, path: str) -> Path:
        copy = self._copies / path
        if path not in self._copied or not copy.exists():
            text = "".join(f"{line}\n" for line in self._index.read(path).lines)
            try:
                self._copies.mkdir(parents=True, exist_ok=True)
                self._copies.chmod(0o700)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
                copy.write_bytes(text.encode())
                copy.chmod(0o444)
            except OSError as error:
                raise Unavailable(
                    f"cannot keep a copy of {path} ({error}); check it out, or use --map"
                ) from error
            self._copied.add(path)
        return copy
