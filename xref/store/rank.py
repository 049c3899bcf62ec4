"""A file's key: its identity and its static rank in one number, so that the engine can order files alone.

From the highest bits down: the penalty, the depth of the folder, a hash of the folder, a hash of the path.
So ordinary files come first, shallow ones before deep ones, and the files of one folder stay together.
"""

import functools
import re

from xref.store.records import stamp_of

ORDINARY, PROSE, TEST, VENDORED, GENERATED = range(5)

_PATH_BITS, _FOLDER_BITS, _DEPTH_BITS = 44, 13, 3
_PENALTY_SHIFT = _PATH_BITS + _FOLDER_BITS + _DEPTH_BITS


@functools.cache
def _penalised_paths() -> list[tuple[int, re.Pattern[str]]]:
    vendored = r"(?i)(^|/)(third[-_]?party|3rd[-_]?party|vendor(ed)?|externals?|extern|_?deps|node_modules)/"
    test = (
        r"(?i:(^|/)(\w*_)?((unit|self)?tests?|testing|testdata|__tests__|benchmarks?|examples?|samples?)/)"
        r"|(^|/)test_[^/]*$|[-_.](unit)?(tests?|spec)\.\w+$|[a-z]Tests?\.\w+$"
    )
    return [(VENDORED, re.compile(vendored)), (TEST, re.compile(test))]


def file_key(path: str, *, is_code: bool, generated: bool) -> int:
    by_path = next((level for level, pattern in _penalised_paths() if pattern.search(path)), None)
    level = GENERATED if generated else by_path or (ORDINARY if is_code else PROSE)
    depth = min(path.count("/"), (1 << _DEPTH_BITS) - 1)
    folder = stamp_of(path.rpartition("/")[0].encode()) % (1 << _FOLDER_BITS)
    name = stamp_of(path.encode()) % (1 << _PATH_BITS)
    return level << _PENALTY_SHIFT | (depth << _FOLDER_BITS | folder) << _PATH_BITS | name


def penalty(key: int) -> int:
    """One of `ORDINARY`, `PROSE`, `TEST`, `VENDORED` and `GENERATED`, which rank in that order."""
    return key >> _PENALTY_SHIFT
