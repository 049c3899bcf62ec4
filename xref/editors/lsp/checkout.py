"""Maps the editor's files to the index's paths, and back."""

import os
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Protocol
from urllib.parse import quote

from platformdirs import user_cache_path

from xref.errors import NotFound, Unavailable
from xref.facade.index import Index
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
        self._copies = _Copies(index, "remote")

    def index_path(self, on_disk: Path) -> str | None:
        place = Path(os.path.realpath(on_disk))
        root = self._unplaced_root
        if root and place.is_relative_to(root):
            prefix = self._prefix_of(root, place.relative_to(root).as_posix())
            if prefix is not None:
                self._folders, self._unplaced_root = {prefix: root}, None
        folders = [("", self._copies.folder.resolve()), *self._known_folders().items()]
        for prefix, folder in sorted(folders, key=lambda pair: -len(pair[1].parts)):
            if place.is_relative_to(folder):
                return PurePosixPath(prefix, *place.relative_to(folder).parts).as_posix()
        return None

    def disk_path(self, path: str) -> Path:
        self._copies.check(path)
        for prefix, folder in sorted(self._known_folders().items(), key=lambda pair: -len(pair[0])):
            if not prefix or path.startswith(prefix + "/"):
                local = folder / path.removeprefix(prefix).lstrip("/")
                if local.is_file():
                    return local
        return self._copies.of(path)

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


class RevisionCheckout:
    """A revision is not on disk, so each of its places lies in a copy. A file of the working tree may be
    asked about too, and is then laid over the revision as an unsaved buffer is."""

    def __init__(self, index: Index | RemoteIndex, revision: str, working_tree: Checkout) -> None:
        self._index, self._working_tree = index, working_tree
        self._copies = _Copies(index, "revisions", quote(revision, safe=""))

    def has_copied(self, place: Path) -> bool:
        return place.is_relative_to(self._copies.folder.resolve())

    def index_path(self, on_disk: Path) -> str | None:
        if self.has_copied(place := Path(os.path.realpath(on_disk))):
            return place.relative_to(self._copies.folder.resolve()).as_posix()
        return self._working_tree.index_path(on_disk)

    def disk_path(self, path: str) -> Path:
        self._copies.check(path)
        return self._copies.of(path, self._index.file(path).sha256)  # A branch moves.


class _Copies:
    """Read-only files in the user's cache, with the text that an index holds."""

    def __init__(self, index: Index | RemoteIndex, kind: str, *below: str) -> None:
        self._index = index
        self._source = index.url if isinstance(index, RemoteIndex) else index.location
        self._private = user_cache_path("xref") / kind / sha256(os.fsencode(self._source)).hexdigest()[:16]
        self.folder = self._private.joinpath(*below)
        self._versions: dict[str, str] = {}

    def check(self, path: str) -> None:
        if any(part in ("", ".", "..") or Path(part).name != part for part in path.split("/")):
            raise Unavailable(f"{self._source} named a path outside its tree; check --server")

    def of(self, path: str, version: str = "") -> Path:
        copy = self.folder / path
        if self._versions.get(path) != version or not copy.exists():
            text = "".join(f"{line}\n" for line in self._index.read(path).lines)
            try:
                self._private.mkdir(parents=True, exist_ok=True)
                self._private.chmod(0o700)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
                copy.write_bytes(text.encode())
                copy.chmod(0o444)
            except OSError as error:
                raise Unavailable(
                    f"cannot keep a copy of {path} ({error}); check it out, or use --map"
                ) from error
            self._versions[path] = version
        return copy
