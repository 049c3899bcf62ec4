"""How a file or a folder differs between two sides: as hunks to read, and as a patch to apply."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from xref.errors import NotFound, TooLarge
from xref.history.closed import readable_names
from xref.history.diff import diff_lines
from xref.history.lineage import name_in
from xref.history.log import MAX_LISTED_CHANGES, TOO_MANY_CHANGES, as_it_was, one_commit, public_changes
from xref.history.porcelain import unquote
from xref.history.records import LoggedChange, describe_commits, raw_changes, with_renames
from xref.history.repository import MAX_BLOB_BYTES, lfs_hash
from xref.history.revisions import Version, find_version, version_at
from xref.history.sides import Sides, changed_files, git_diff
from xref.history.tree import VersionedPath
from xref.languages.decoding import Decoded
from xref.model.history import Diff, Patch
from xref.text import split_lines

MAX_DIFF_LINES = 400_000
_LINE_ENDS = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
_MODES = {"100644": "a plain file", "100755": "an executable", "120000": "a symbolic link"}

Pair = tuple[Version | None, Version | None]


def compare(
    place: VersionedPath, sides: Sides, old_place: VersionedPath | None, is_range: bool, context: int | None
) -> Diff:
    if _is_folder(place, sides):
        changes = public_changes(place, changed_files(place, sides))
        listed = changes[:MAX_LISTED_CHANGES]
        found = Diff(place.path, place.path, sides.old, sides.new, [], 0, 0, is_folder=True, changes=listed)
        return found.with_caveat(TOO_MANY_CHANGES if len(changes) > len(listed) else "")
    before, after = _versions(place, sides, old_place, is_range)
    path = after.place.path if after else place.path
    old_path = before.place.path if before else path
    old, new = (place.tree.decoded(side.content if side else b"") for side in (before, after))
    notes = list(_file_notes(before, after))
    if old is None or new is None:
        notes += ["the bytes are the same"] if before and after and before.content == after.content else []
        return Diff(path, old_path, sides.old, sides.new, [], 0, 0, is_binary=True, notes=notes)
    if old.text.count(b"\n") + new.text.count(b"\n") > MAX_DIFF_LINES:
        raise TooLarge(f"the two versions have more than {MAX_DIFF_LINES:,} lines; compare them with git")
    hunks = diff_lines(split_lines(old.text), split_lines(new.text), context=context)
    kinds = [line.kind for hunk in hunks for line in hunk.lines]
    if before and after and old.text and new.text:
        notes += _text_notes(before.content, old, after.content, new)
    added, removed = kinds.count("added"), kinds.count("removed")
    return Diff(path, old_path, sides.old, sides.new, hunks, added, removed, notes=notes)


def patch(
    place: VersionedPath, sides: Sides, old_place: VersionedPath | None, is_range: bool, context: int
) -> Patch:
    """Git's own, less the files that may not be read."""
    is_folder = _is_folder(place, sides)
    versions = () if is_folder else _versions(place, sides, old_place, is_range)
    paths = [version.place.inside for version in versions if version] or [place.inside]
    parts = _patch_parts(place, sides, paths, context, renames=True)
    readable = readable_names(place, {name for change, _ in parts for name in _names(change)})
    if any(change.old_path and not _names(change) <= readable.keys() for change, _ in parts):
        parts = _patch_parts(place, sides, paths, context, renames=False)  # One of the two ends may be open.
    if sides.new is None:  # Git reads the disk, which may hold more than the index does.
        edited = {name for change in changed_files(place, sides) for name in _names(change)}
        parts = [part for part in parts if _names(part[0]) <= edited | set(paths)]
    if not is_folder:  # What becomes of a copy's original is not this file's change.
        parts = [
            (c, text) for c, text in parts if c.path == paths[-1] or (c.path in paths and not c.blob.exists)
        ]
    kept = [text for change, text in parts if _names(change) <= readable.keys()]
    closed = sum(bool(place.shown_path(change.path)) for change, _ in parts if change.path not in readable)
    return Patch(b"".join(kept)).with_caveat(closed_caveat(closed))


def closed_caveat(files: int) -> str:
    return f"the text of {files:,} of the changed files may not be shown" if files else ""


def _names(change: LoggedChange) -> set[str]:
    return {change.path, change.old_path or change.path}


def _patch_parts(
    place: VersionedPath, sides: Sides, paths: list[str], context: int, *, renames: bool
) -> list[tuple[LoggedChange, bytes]]:
    def ask(*flags: str) -> bytes:
        wanted = ("--raw", "--patch", "--binary", f"-U{context}", "--no-color", *flags)
        return git_diff(place.repository, sides, paths, *wanted, max_bytes=MAX_BLOB_BYTES)

    listed, _, text = (with_renames(ask) if renames else ask("--no-renames")).partition(b"\0\0")
    changes = {_header(change): change for change in raw_changes(listed + b"\0")}
    # Each line of a file's text has a sign before it. A file that becomes a link has two parts.
    parts = re.split(rb"(?m)^(?=diff --git )", text)[1:]
    return [
        (changes[header], b"".join(group))
        for header, group in groupby(parts, key=lambda part: _unquoted(part.partition(b"\n")[0]))
    ]


def _header(change: LoggedChange) -> bytes:
    return os.fsencode(f"diff --git a/{change.old_path or change.path} b/{change.path}")


def _unquoted(header: bytes) -> bytes:
    return re.sub(rb'"(?:[^"\\]|\\.)*"', lambda name: os.fsencode(unquote(name[0])), header)


def _is_folder(place: VersionedPath, sides: Sides) -> bool:
    start = sides.new or sides.old
    if place.is_folder or start is None or place.tree.is_indexed(place.path):
        return place.is_folder
    in_old = place.repository.find_entry(sides.old, place.inside) if sides.old else None
    return in_old[0] == "tree" if in_old else as_it_was(place, start).is_folder


def _versions(place: VersionedPath, sides: Sides, old_place: VersionedPath | None, is_range: bool) -> Pair:
    if old_place and old_place.repository.top != place.repository.top:
        raise NotFound(f"{old_place.path} and {place.path} are in different repositories")
    if sides.new is None:
        before = find_version(old_place or place, sides.old) if sides.old else None
        after = _indexed_version(place, sides, before)
    elif sides.old is None:
        before, after = None, find_version(place, sides.new)
    elif not is_range:
        before, after = _before_commit(old_place or place, sides.old, sides.new), version_at(place, sides.new)
        if not (before or after) and (after := find_version(place, sides.new)):
            before = _before_commit(after.place, sides.old, sides.new)
    elif old_place:
        before, after = version_at(old_place, sides.old), version_at(place, sides.new)
    elif place.repository.merge_base(sides.old, sides.new) == sides.new:
        after, before = _one_file_in(place, sides.new, sides.old)
    else:
        before, after = _one_file_in(place, sides.old, sides.new)
    if before is None and after is None:
        raise NotFound(f"{place.path} is a file in neither revision; pick two from its history")
    return before, after


def _one_file_in(place: VersionedPath, older: str, newer: str) -> Pair:
    """One file, followed through renames. Its path may have been another file's at the time."""
    repository, head = place.repository, place.repository.resolve(None)
    then = name_in(repository, head, place.inside, one_commit(repository, newer))
    late = place.sibling(then.name) if then.is_step else None
    after = (late and version_at(late, newer)) or find_version(place, newer)
    late = after.place if after else place
    early = place.sibling(name_in(repository, newer, late.inside, one_commit(repository, older)).name)
    if early is None:
        return None, after
    return version_at(early, older) or find_version(late, older), after


def _before_commit(place: VersionedPath, parent: str, commit: str) -> Version | None:
    if found := version_at(place, parent):
        return found
    (whole,) = describe_commits(place.repository, [commit])
    name = next((c.old_path for c in whole.changes if c.path == place.inside and c.old_path), None)
    with suppress(NotFound):  # From a closed file it comes as if it were new.
        if name and (earlier := place.sibling(name)):
            return version_at(earlier, parent)
    return None


def _indexed_version(place: VersionedPath, sides: Sides, committed: Version | None) -> Version | None:
    edits = [change for change in changed_files(place, sides) if change.path == place.inside]
    if edits and not edits[0].blob.exists:
        return None
    snapshot = place.tree.snapshot
    record = snapshot.file(place.path)
    return Version(place, edits[0].blob, snapshot.original(record)) if edits else committed


def _file_notes(before: Version | None, after: Version | None) -> Iterator[str]:
    if before and after and before.blob.mode != after.blob.mode:
        old, new = (_MODES.get(side.blob.mode, side.blob.mode) for side in (before, after))
        yield f"the mode changed from {old} to {new}"
    if not (before and after) and not any(side.content for side in (before, after) if side):
        yield "the file is empty"
    if any(lfs_hash(side.content) for side in (before, after) if side):
        yield "Git LFS has not fetched a version, so its pointer is shown; `git lfs fetch --all` brings it"


def _text_notes(old_bytes: bytes, old: Decoded, new_bytes: bytes, new: Decoded) -> list[str]:
    notes = []
    is_text_same = old.text == new.text
    if old.newline != new.newline and b"\n" in old.text and b"\n" in new.text:
        notes.append(f"the line ends changed from {_LINE_ENDS[old.newline]} to {_LINE_ENDS[new.newline]}")
    elif old.restorable != new.restorable and (b"\r" in old_bytes or b"\r" in new_bytes):
        notes.append("the line ends were mixed, or have become so")
    if old.encoding != new.encoding:
        notes.append(f"the encoding changed from {old.encoding} to {new.encoding}")
    if old.text.endswith(b"\n") != new.text.endswith(b"\n"):
        notes.append("the newline at the end was " + ("added" if new.text.endswith(b"\n") else "removed"))
    if is_text_same and old_bytes != new_bytes and not notes:
        notes.append("the ends of some lines changed, or bytes that are no text")
    return notes
