"""Which commit wrote each line.

Git only ever blames a commit. Blaming the work tree would run the repository's clean filters, and could
disagree with the text that the index holds; so that text is matched to the head's by a diff.
"""

import functools
import re
from dataclasses import replace

from rapidfuzz import fuzz, process

from xref.errors import NotFound, TooLarge
from xref.history.diff import matching_lines
from xref.history.git import run_git
from xref.history.porcelain import git_blame, ignored_revisions
from xref.history.repository import SHALLOW
from xref.history.revisions import find_version, require_version
from xref.history.tree import VersionedPath
from xref.model.history import Blame, BlameRange, OldPlace
from xref.text import split_lines

MAX_BLAME_LINES = 200_000
_LEAST_LIKENESS = 50
_HUNK = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")

# The run of lines that a line belongs to, and its number in that run's commit. None: not committed.
_Origin = tuple[BlameRange, int] | None


def blame(place: VersionedPath, revision: str | None, ignore_revs: bool) -> Blame:
    repository = place.repository
    commit = place.commit_of(revision)
    indexed = place.tree.indexed_text(place.path) if revision is None else None
    if indexed is not None and not repository.tracks(place.inside):
        raise NotFound(f"{place.path} is in no commit yet, so none of its lines has an author")
    version = require_version(place, commit)
    text = place.tree.decode(version.content)
    if text is None:
        raise NotFound(f"{place.path} is a binary file, which has no lines to annotate")
    if version.is_in_lfs:
        raise NotFound(f"{place.path} is kept in Git LFS, so git knows its commits but not its lines")
    if max(text.count(b"\n"), (indexed or b"").count(b"\n")) > MAX_BLAME_LINES:
        raise TooLarge(f"{place.path} has more than {MAX_BLAME_LINES:,} lines; annotate it with git itself")
    ignored = ignored_revisions(repository, commit)
    found = git_blame(repository, commit, version.place.inside, ignored if ignore_revs else ())
    lines = split_lines(text)
    origins = _origins(found.ranges, version.content, len(lines))
    if indexed is not None and indexed != text:
        committed_lines, lines = lines, split_lines(indexed)
        committed = {new: origins[old] for old, new in matching_lines(committed_lines, lines)}
        origins = [committed.get(at) for at in range(len(lines))]
    ranges = _ranges(place, origins)
    commits = {
        each: replace(found.commits[each], path=path, is_boundary=repository.is_cut_at(each))
        for each, path in {run.revision: run.path for run in ranges if run.revision}.items()
    }
    boundary = next((each for each, commit in commits.items() if commit.is_boundary), None)
    answer = Blame(place.path, commit, ranges, commits, len(ignored), lines)
    return answer.with_caveat(SHALLOW.format(boundary[:8]) if boundary else "")


def line_before(
    place: VersionedPath, revision: str, line: int, old_place: VersionedPath, old_revision: str
) -> OldPlace:
    """Where a line of one revision stood in an earlier one: the line that it replaced, or else the gap."""
    repository = place.repository
    old = repository.resolve(old_revision)
    after, before = require_version(place, repository.resolve(revision)), find_version(old_place, old)
    if before is None or old_place.repository.top != repository.top:
        raise NotFound(f"{old_place.path} is not a file in {old[:8]}; pick a revision from its history")
    flags = ("-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--text", "--no-color")
    output = run_git(
        repository.top, "diff", *flags, "--no-ext-diff", "--no-textconv", before.blob.id, after.blob.id
    )
    old_lines, new_lines = before.content.split(b"\n"), after.content.split(b"\n")
    found = line
    for hunk in _HUNK.finditer(output):
        old_start, old_count, new_start, new_count = (int(number or 1) for number in hunk.groups())
        # A side without lines is placed by the line before it.
        old_start, new_start = old_start + (not old_count), new_start + (not new_count)
        if line < new_start:
            break
        found = line - new_start - new_count + old_start + old_count
        if line < new_start + new_count:
            replaced = old_lines[old_start - 1 : old_start - 1 + old_count]
            in_step = (line - new_start) * old_count // new_count
            found = old_start + _likest(b"".join(new_lines[line - 1 : line]), replaced, in_step)
            break
    last = len(old_lines) - before.content.endswith(b"\n")
    return OldPlace(before.place.path, old, max(min(found, last), 1))


def _likest(line: bytes, choices: list[bytes], expected: int) -> int:
    """Of equally like lines, the one nearest to where it is expected."""
    nearest_first = sorted(range(len(choices)), key=lambda at: abs(at - expected))
    texts = {at: choices[at].strip()[:500] for at in nearest_first}
    best = process.extractOne(line.strip()[:500], texts, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)
    return best[2] if best else expected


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


def _ranges(place: VersionedPath, origins: list[_Origin]) -> list[BlameRange]:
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
