"""Which commit wrote each line.

Git only ever blames a commit. Blaming the work tree would run the repository's clean filters, and could
disagree with the text that the index holds; so that text is matched to the head's by a diff.
"""

import codecs
import functools
import os
import threading
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone

from xref.errors import NotFound, TooLarge, Unavailable
from xref.history.diff import matching_lines, split_lines
from xref.history.git import DEFAULT_SECONDS, run_git
from xref.history.repository import Repository
from xref.history.revisions import require_version
from xref.history.tree import Place
from xref.model.history import Blame, BlameRange, Commit

MAX_BLAME_LINES = 200_000
_CACHED_FILES = 64
_running = threading.BoundedSemaphore(2)

# The run of lines that a line belongs to, and its number in that run's commit. None: not committed.
_Origin = tuple[BlameRange, int] | None


@dataclass(frozen=True, slots=True)
class _GitBlame:
    """In the repository's own paths, and in lines as git counts them."""

    ranges: list[BlameRange]
    commits: dict[str, Commit]


def blame(place: Place, revision: str | None) -> Blame:
    commit = place.repository.resolve(revision)
    version = require_version(place, commit)
    text = place.tree.decode(version.content)
    if text is None:
        raise NotFound(f"{place.path} is a binary file, which has no lines to annotate")
    indexed = place.tree.indexed_text(place.path) if revision is None else None
    if max(text.count(b"\n"), (indexed or b"").count(b"\n")) > MAX_BLAME_LINES:
        raise TooLarge(f"{place.path} has more than {MAX_BLAME_LINES:,} lines; annotate it with git itself")
    found = _cached_blame(place.repository, commit, version.place.inside, place.repository.shallow_boundary())
    lines = split_lines(text)
    origins = _origins(found.ranges, version.content, len(lines))
    if indexed is not None and indexed != text:
        indexed_lines = split_lines(indexed)
        committed = {new: origins[old] for old, new in matching_lines(lines, indexed_lines)}
        origins = [committed.get(at) for at in range(len(indexed_lines))]
    ranges = _ranges(place, origins)
    commits = {r.revision: replace(found.commits[r.revision], path=r.path) for r in ranges if r.revision}
    return Blame(place.path, commit, ranges, commits)


def _origins(ranges: list[BlameRange], content: bytes, line_count: int) -> list[_Origin]:
    """One for each decoded line. Git breaks lines only at the byte LF, so its count may differ."""
    origins: list[_Origin] = [
        (run, run.original_line + step)
        for run in ranges
        for step in range(run.last_line - run.first_line + 1)
    ]
    if len(origins) < line_count:
        pieces = (len((line + b"\n").splitlines()) for line in content.split(b"\n"))
        origins = [origin for origin, count in zip(origins, pieces, strict=False) for _ in range(count)]
    return (origins + [origins[-1] if origins else None] * (line_count - len(origins)))[:line_count]


def _ranges(place: Place, origins: list[_Origin]) -> list[BlameRange]:
    def continues(before: _Origin, origin: _Origin) -> bool:
        if before is None or origin is None:
            return before is origin
        return before[0] is origin[0] and origin[1] - before[1] in (0, 1)

    shown_path = functools.cache(place.shown_path)
    starts = [at for at, origin in enumerate(origins) if at == 0 or not continues(origins[at - 1], origin)]
    ranges = []
    for start, end in zip(starts, [*starts[1:], len(origins)], strict=False):
        origin = origins[start]
        if origin is None:
            ranges.append(BlameRange(start + 1, end, None, place.path, start + 1))
            continue
        run, line = origin
        previous_path = shown_path(run.previous_path) if run.previous_path else None
        previous = run.previous_revision if previous_path else None
        path = shown_path(run.path) or place.path
        ranges.append(BlameRange(start + 1, end, run.revision, path, line, previous, previous_path))
    return ranges


@functools.lru_cache(maxsize=_CACHED_FILES)
def _cached_blame(repository: Repository, commit: str, path: str, _shallow_boundary: str) -> _GitBlame:
    if not _running.acquire(timeout=DEFAULT_SECONDS):
        raise Unavailable("too many files are being annotated at once; try again shortly")
    try:
        flags = ("--incremental", "--no-textconv", "--no-ignore-revs-file", "--encoding=UTF-8")
        return _parse(run_git(repository.top, "blame", *flags, commit, "--", path))
    finally:
        _running.release()


def _parse(output: bytes) -> _GitBlame:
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
        before = previous.decode() or None, _unquote(previous_path) or None
        ranges.append(
            BlameRange(first, first + count - 1, revision, _unquote(values[name]), original, *before)
        )
        numbers, values = [], {}
    return _GitBlame(sorted(ranges, key=lambda run: run.first_line), commits)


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
    return Commit(revision, author, email.strip("<>"), date.isoformat(), summary)


def _unquote(path: bytes) -> str:
    """Git puts a name with quotes, backslashes or control characters in C's notation."""
    if path.startswith(b'"'):
        path = codecs.decode(path[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(path)
