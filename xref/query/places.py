"""A place as people paste it, from a compiler, a traceback, a shell or a web page, and the files it means."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

_NUMBER = r"[1-9]\d{0,8}"
# Compiled on first use, since most searches hold no place.
_PLACE = rf"""(?xs)
    (?P<path>.+?)
    (?: : | \( | (?:\?[^\s\#]*)?\#L? | ["']?,[ ]line[ ] )
    (?P<line>{_NUMBER})
    (?: [:,C][ ]?(?P<column>\d{{1,9}}) | -L?(?P<last_line>{_NUMBER}) )?
    (?: [\])"':,;\s].* | \. )?
"""


class WrittenPlace(NamedTuple):
    path: str
    """With `/`, and without `.` and `..`. It may have more folders than the index's path, or fewer."""
    is_absolute: bool
    line: int | None = None
    last_line: int | None = None
    column: int | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def meant_among(self, paths: Iterable[str]) -> list[str]:
        """The paths that share the longest ending with this one, if that is at least the name."""
        shared = {path: self._shared_ending(path) for path in paths}
        most = max(shared.values(), default=0)
        return [path for path in shared if 0 < shared[path] == most]

    def _shared_ending(self, path: str) -> int:
        ours, theirs = (reversed(each.casefold().split("/")) for each in (self.path, path))
        pairs = list(zip(ours, theirs, strict=False))
        return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def read_place(text: str) -> WrittenPlace:
    """Any text is a place: what gives no line is all path."""
    text = text.strip().removeprefix('File "')
    found = re.fullmatch(_PLACE, text) if any(map(str.isdigit, text)) else None
    path = (found["path"] if found else text.rstrip(":")).strip("\"'`")
    if found and path[:1] in "[(" and not set(path) & set("])"):
        path = path[1:]
    path = _path_of_url(path) if "://" in path else path.replace("\\", "/")
    is_absolute = path.startswith(("/", "~/")) or path[1:3] == ":/"
    numbers = (
        (int(each) if each else None for each in found.group("line", "last_line", "column")) if found else ()
    )
    return WrittenPlace(_without_dots(path), is_absolute, *numbers)


def _path_of_url(url: str) -> str:
    return unquote(url.partition(":")[2])


def _without_dots(path: str) -> str:
    parts: list[str] = []
    for part in path.split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts) + "/" * bool(parts and path.endswith("/"))
