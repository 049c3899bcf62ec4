"""Which file of the tree a path of another machine means. Paths match by their ending."""

import posixpath
from enum import IntEnum
from typing import NamedTuple

from xref.trace.formats import is_python_library, rules
from xref.trace.sources import Sources

_TELLING_ENDING = 3


class Likeness(IntEnum):
    NAME = 0
    """Only the file's name agrees, and the folders differ."""
    FOLDER = 1
    """The folder's name agrees too; or the name does, and one of the paths has nothing else."""
    WHOLE = 2


class FileMatch(NamedTuple):
    paths: list[str]
    likeness: Likeness


def files_meant(sources: Sources, written: str, root_name: str) -> FileMatch:
    """The files that share the longest ending with a path."""
    parts = [part for part in posixpath.normpath(written.replace("\\", "/")).split("/") if part.strip(".")]
    parts, is_installed = _as_installed(parts)
    scored = {}
    for path in sources.named(parts[-1]) if parts else ():
        own = (path if sources.snapshot.meta.projects else f"{root_name}/{path}").split("/")
        shared = _shared_ending(parts, own)
        if not is_installed or shared == len(parts):  # Another package is never this one.
            is_same_case = parts[-1] == own[-1]
            scored[path] = (_likeness(parts, own, shared), shared, shared >= len(own) - 1, is_same_case)
    best = max(scored.values(), default=(Likeness.NAME,))
    return FileMatch([path for path, score in scored.items() if score == best], best[0])


def _as_installed(parts: list[str]) -> tuple[list[str], bool]:
    """The end of a path that is the same wherever a Python package is installed, if it has one."""
    for at in reversed(range(len(parts) - 1)):
        if parts[at] in rules().package_folders:
            return parts[at + 1 :], True
        if parts[-1].endswith(".py") and is_python_library(parts[at]):
            return ["Lib", *parts[at + 1 :]], True
    return parts, False


def _shared_ending(one: list[str], other: list[str]) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((at for at, (a, b) in enumerate(pairs) if a.casefold() != b.casefold()), len(pairs))


def _likeness(written: list[str], own: list[str], shared: int) -> Likeness:
    """`own` starts with the name of the root or the project, which another checkout need not have."""
    is_all_of_one = shared >= min(len(written), len(own) - 1)
    telling = shared - (own[-1] == "__init__.py")
    if telling >= _TELLING_ENDING or (is_all_of_one and (shared > 1 or len(written) == len(own) - 1)):
        return Likeness.WHOLE
    return Likeness.FOLDER if is_all_of_one or telling > 1 else Likeness.NAME
