"""Where the index of a tree is. Every command starts here, so this module imports little."""

import os
from pathlib import Path

from xref.store import is_url

__all__ = ["INDEX_FOLDER", "find_index", "is_url"]

INDEX_FOLDER = ".xref"


def find_index(root: Path | None, index: str | None, *, to_read: bool = False) -> str:
    """The absolute folder or the URL of the index, which need not exist yet.

    It is `index`, else `$XREF_INDEX`, else the root's own. Without a root it is the nearest one at or above
    the working folder, or else a new one there. One that cannot be written is found only `to_read`.
    """
    if given := index or os.environ.get("XREF_INDEX"):
        return given if is_url(given) else os.path.realpath(os.path.expanduser(given))
    start = Path(os.path.realpath(root or os.curdir))
    for folder in (start,) if root else (start, *start.parents):
        if found := _existing_index(folder, to_read):
            return str(found)
    inside = start / INDEX_FOLDER
    usable = os.access(start, os.W_OK) and not os.path.lexists(inside)
    return str(inside if usable else _in_cache(start))


def _existing_index(root: Path, to_read: bool) -> Path | None:
    inside = root / INDEX_FOLDER
    # A tree may come from anyone, so a link in it must not choose where xref writes.
    is_there = inside.is_dir() and not inside.is_symlink()
    if is_there and os.access(inside, os.W_OK):
        return inside
    cached = _in_cache(root)
    return cached if cached.is_dir() else inside if is_there and to_read else None


def _in_cache(root: Path) -> Path:
    """The place for the index of a root that cannot hold it."""
    from hashlib import sha256

    from platformdirs import user_cache_path

    return user_cache_path("xref") / f"{root.name[:40]}-{sha256(os.fsencode(root)).hexdigest()[:16]}"
