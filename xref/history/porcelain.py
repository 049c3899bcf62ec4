"""Running `git blame` and reading what it prints, in the repository's own paths."""

import codecs
import functools
import os
import re
import tempfile
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

from xref.errors import Unavailable
from xref.history.git import DEFAULT_SECONDS, read_git_file, run_git
from xref.history.repository import Repository
from xref.model.history import BlameRange, Commit

IGNORE_LIST = ".git-blame-ignore-revs"
_CACHED_FILES = 64
_LARGEST_BLAMED_FOR_LOG = 16 * 2**20
_running = threading.BoundedSemaphore(2)


@dataclass(frozen=True, slots=True)
class GitBlame:
    """In lines as git counts them."""

    ranges: list[BlameRange]
    commits: dict[str, Commit]


def git_blame(
    repository: Repository, commit: str, path: str, ignored: tuple[str, ...], since: int | None = None
) -> GitBlame:
    return _cached_blame(repository, commit, path, ignored, since, repository.shallow_boundary())


def ignored_revisions(repository: Repository, commit: str) -> tuple[str, ...]:
    """Today's list, which holds for old revisions too. One bad line would make git refuse it all."""
    on_disk = repository.top / IGNORE_LIST
    if on_disk.is_file():
        text = read_git_file(str(repository.top), IGNORE_LIST)
    else:  # A sparse checkout may leave it out.
        blob = repository.find_blob(repository.today.head() or commit, IGNORE_LIST)
        text = repository.read_blob(blob.id).decode(errors="replace") if blob else ""
    hashes = re.findall(rf"(?m)^[\ufeff \t]*([0-9a-fA-F]{{{len(commit)}}})\s*?(?:#.*)?$", text)
    return tuple(dict.fromkeys(hashes))


def blamed_commits(repository: Repository, commit: str, path: str, since: int | None) -> dict[str, str]:
    """Each commit that blame names, with or without the ignore list, and the file's name in it."""
    blob = repository.find_blob(commit, path)
    if blob is None or repository.sizes([blob.id])[blob.id] > _LARGEST_BLAMED_FOR_LOG:
        return {}
    lists = dict.fromkeys([(), ignored_revisions(repository, commit)])
    blames = (git_blame(repository, commit, path, ignored, since) for ignored in lists)
    return {
        run.revision: run.path
        for blame in blames
        for run in blame.ranges
        if run.revision and not (since and blame.commits[run.revision].is_boundary)
    }


@functools.lru_cache(maxsize=_CACHED_FILES)
def _cached_blame(
    repository: Repository, commit: str, path: str, ignored: tuple[str, ...], since: int | None, _shallow: str
) -> GitBlame:
    if not _running.acquire(timeout=DEFAULT_SECONDS):
        raise Unavailable("too many files are being annotated at once; try again shortly")
    try:
        with tempfile.NamedTemporaryFile("w") as ignore_file:
            print(*ignored, sep="\n", file=ignore_file, flush=True)
            flags = ["--incremental", "--root", "--no-textconv", "--encoding=UTF-8", "--no-ignore-revs-file"]
            flags += [f"--ignore-revs-file={ignore_file.name}", *([f"--max-age={since}"] if since else [])]
            return _parse(run_git(repository.top, "blame", *flags, commit, "--", path))
    finally:
        _running.release()


def _parse(output: bytes) -> GitBlame:
    """Each entry is a line of numbers, then `name value` lines, of which `filename` is the last."""
    ranges, commits = [], {}
    numbers: list[bytes] = []
    values: dict[bytes, bytes] = {}
    for line in output.split(b"\n")[:-1]:
        if not numbers:
            numbers = line.split()
            continue
        name, _, values[name] = line.partition(b" ")
        if name != b"filename":
            continue
        revision = numbers[0].decode()
        if revision not in commits:
            commits[revision] = _commit(revision, values)
        original, first, count = map(int, numbers[1:])
        previous, _, previous_path = values.get(b"previous", b"").partition(b" ")
        before = previous.decode() or None, unquote(previous_path) or None
        ranges.append(
            BlameRange(first, first + count - 1, revision, unquote(values[name]), original, *before)
        )
        numbers, values = [], {}
    return GitBlame(sorted(ranges, key=lambda run: run.first_line), commits)


def _commit(revision: str, values: dict[bytes, bytes]) -> Commit:
    author, email, time, zone, summary = (
        values.get(name, b"").decode(errors="replace")
        for name in (b"author", b"author-mail", b"author-time", b"author-tz", b"summary")
    )
    try:
        offset = timedelta(hours=int(zone[:-2]), minutes=int(zone[0] + zone[-2:]))
        date = datetime.fromtimestamp(int(time), timezone(offset))
    except (ValueError, OverflowError, OSError):  # Old imports hold impossible dates.
        date = datetime.fromtimestamp(0, UTC)
    return Commit(
        revision, author, email.strip("<>"), date.isoformat(), summary, is_boundary=b"boundary" in values
    )


def unquote(path: bytes) -> str:
    """Git puts a name with quotes, backslashes or control characters in C's notation."""
    if path.startswith(b'"'):
        path = codecs.decode(path[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(path)
