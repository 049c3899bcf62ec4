"""The bare repositories that xref makes. Whoever calls these holds the mirror's lock."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from xref.history.git import read_git_file, run_git

_MARKER = "xref-mirror"
"""It holds the URL, and sets a clone of xref's own apart from any other repository."""
_SHA256_DIGITS = 64


def is_ours(folder: Path) -> bool:
    return os.path.isfile(folder / _MARKER)


def url_of(folder: Path) -> str:
    """Empty for a repository that is not xref's."""
    return read_git_file(str(folder), _MARKER)


def create(folder: Path, url: str, hash_digits: int) -> None:
    """An empty repository, in the place of whatever a stopped run has left there. Rename it once it is fit
    to be seen. It is laid out here, so that no template or default of the user's git has a say in it."""
    remove(folder)
    for name in "objects", "refs":
        (folder / name).mkdir(parents=True)
    is_sha256 = hash_digits == _SHA256_DIGITS
    config = f"[core]\nrepositoryFormatVersion = {int(is_sha256)}\nbare = true\n"
    config += "logAllRefUpdates = true\n"  # What a forced push drops stays in the reflog for a month.
    (folder / "config").write_text(config + "[extensions]\nobjectFormat = sha256\n" * is_sha256)
    (folder / "HEAD").write_text("ref: refs/heads/main\n")
    note_url(folder, url)


def note_url(folder: Path, url: str) -> None:
    write_whole(folder / _MARKER, url.encode())


def remove(folder: Path) -> None:
    if os.path.lexists(folder):
        shutil.rmtree(folder)


def write_whole(file: Path, content: bytes) -> None:
    """If it differs. A reader, or a kill, finds the old content or the new."""
    if not file.is_file() or file.read_bytes() != content:
        draft = file.with_name(f"{file.name}.new")
        draft.write_bytes(content)
        draft.replace(file)


def clear_leftovers(folder: Path) -> None:
    """Git's locks outlive a kill, and would stop every later fetch."""
    for pattern in "*.lock", "gc.pid", "refs/**/*.lock", "objects/pack/tmp_*", "objects/pack/*.keep":
        for file in folder.glob(pattern):
            file.unlink(missing_ok=True)


def refs_below(folder: Path, *prefixes: str) -> dict[str, str]:
    listed = run_git(folder, "for-each-ref", "--format=%(refname) %(objectname)", *prefixes)
    return dict(row.split(" ") for row in os.fsdecode(listed).split("\n")[:-1])


def move_refs(folder: Path, old: Mapping[str, str], new: Mapping[str, str], seconds: float) -> None:
    """Deleting goes first, since a branch `a` may have made way for `a/b`."""
    deleted = [f"delete {ref}\n" for ref in old if ref not in new]
    moved = [f"update {ref} {target}\n" for ref, target in new.items() if old.get(ref) != target]
    for commands in filter(None, (deleted, moved)):
        run_git(folder, "update-ref", "--stdin", stdin=os.fsencode("".join(commands)), seconds=seconds)


def point_head(folder: Path, target: str) -> None:
    """At a branch, or at a commit."""
    text = f"ref: {target}\n" if target.startswith("refs/") else f"{target}\n"
    write_whole(folder / "HEAD", os.fsencode(text))


def head_branch(folder: Path) -> str:
    return read_git_file(str(folder), "HEAD").removeprefix("ref: ")
