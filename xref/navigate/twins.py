"""Pairs a CUDA file with the HIP file that hipify makes of it.

hipify's renaming loses information, so a HIP file's source is found by looking up the files of a fitting
name and mapping each of them forwards.
"""

import itertools
import posixpath
import re

from xref.languages.rules.shipped import HipifyTree, shipped_rules
from xref.model.symbols import Twin
from xref.store.filters import Field
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot
from xref.store.terms import has

_RENAMES = {"cuda": "hip", "CUDA": "HIP", "THC": "THH"}
_RENAMED = re.compile("|".join(_RENAMES))
_SOURCE_SPELLINGS = {new: (new, old) for old, new in _RENAMES.items()}
_RENAMED_PART = re.compile(f"({'|'.join(_SOURCE_SPELLINGS)})")
_MOST_SPELLINGS = 256


def find_twins(snapshot: Snapshot, path: str) -> list[Twin]:
    """A file's counterparts in the index; for a CUDA file that has none, the path that hipify would write."""
    record = snapshot.file(path)
    found = _sources(snapshot, path) + _hipified(snapshot, path)
    if found:
        return [Twin(twin, True) for twin in dict.fromkeys(found)]
    top, tree = _where_hipify_runs(snapshot, path)
    inside = path.removeprefix(top)
    if (tree and inside.startswith(tree.in_place)) or not _awaits_twin(record, inside):
        return []
    return [Twin(top + hip_path(inside, extension=tree is None), False)]


def _where_hipify_runs(snapshot: Snapshot, path: str) -> tuple[str, HipifyTree | None]:
    """That folder, with a final slash, and the project that it is. None stands for an extension."""
    tops = [path[: at + 1] for at in range(-1, len(path)) if at < 0 or path[at] == "/"]
    trees = shipped_rules().hipify_trees
    for tree in trees:
        if marks := snapshot.files(has(Field.OWNER, *(top + tree.mark for top in tops))):
            return max((mark.path.removesuffix(tree.mark) for mark in marks), key=len), tree
    top = tops[1] if snapshot.project_of(path) else ""
    inside = path.removeprefix(top)
    return top, next((tree for tree in trees if inside.startswith(tree.folders + tree.in_place)), None)


def hip_path(path: str, *, extension: bool = False) -> str:
    """The path that hipify gives a file, in a `HipifyTree` or else in an extension."""
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    new_folder, new_stem = _renamed(folder), _renamed(stem)
    new_suffix = ".hip" if suffix == ".cu" else suffix
    if new_folder == folder and not extension:
        new_folder = posixpath.join(folder, "hip")
    elif new_folder == folder and new_stem + new_suffix == name:
        new_stem += "_hip"
    return posixpath.join(new_folder, new_stem + new_suffix)


def _renamed(text: str) -> str:
    return _RENAMED.sub(lambda old: _RENAMES[old[0]], text)


def _hip_paths(path: str) -> list[str]:
    """Every path that hipify may have written. It renames nothing above the folder it was run in."""
    parts = path.split("/")
    paths = (
        "/".join([*parts[:depth], hip_path("/".join(parts[depth:]), extension=extension)])
        for depth in range(len(parts))
        for extension in (False, True)
    )
    return list(dict.fromkeys(paths))


def _hipified(snapshot: Snapshot, path: str) -> list[str]:
    candidates = _hip_paths(path)
    present = {record.path for record in snapshot.files(has(Field.OWNER, *candidates))}
    return [candidate for candidate in candidates if candidate in present]


def _sources(snapshot: Snapshot, path: str) -> list[str]:
    if not _RENAMED_PART.search(path):
        return []
    namesakes = snapshot.files(has(Field.FILENAME, *_source_names(posixpath.basename(path))))
    sources = [record.path for record in namesakes if path in _hip_paths(record.path)]
    return sorted(sources, key=lambda source: (hip_path(source) != path, source))


def _source_names(name: str) -> list[str]:
    stem, suffix = posixpath.splitext(name)
    choices = [_SOURCE_SPELLINGS.get(part, (part,)) for part in _RENAMED_PART.split(stem)]
    stems = ["".join(parts) for parts in itertools.islice(itertools.product(*choices), _MOST_SPELLINGS)]
    suffixes = (".cu", ".hip") if suffix == ".hip" else (suffix,)
    return [one + ending for one in (*stems, stem.removesuffix("_hip")) for ending in suffixes]


def _awaits_twin(record: FileRecord, path: str) -> bool:
    if "hip" in path.split("/") or record.language == "hip":
        return False
    return record.language == "cuda" or (record.language in ("c", "cpp") and bool(_RENAMED.search(path)))
