"""Line diffs of any two texts, in bounded time.

Lines that occur once on each side anchor the comparison, as in patience diff, which keeps functions
together. What lies between two anchors gets a longest common subsequence.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from xref.model.history import DiffLine, Hunk

# The subsequence takes a bit of memory for each pair of lines, so longer stretches are compared in parts.
_MAX_STRETCH_LINES = 8000


def diff_lines(
    old: Sequence[str],
    new: Sequence[str],
    key: Callable[[str], Hashable] | None = None,
    context: int | None = 3,
) -> list[Hunk]:
    """The changes from `old` to `new`. Lines with equal `key` count as the same.
    With `context` None, one hunk holds every line, changed or not."""
    pairs = matching_lines(list(map(key, old)), list(map(key, new))) if key else matching_lines(old, new)
    lines = list(_aligned(old, new, pairs))
    if context is None:
        return [_hunk(lines, 0, len(lines))] if lines else []
    spans: list[list[int]] = []
    for at, line in enumerate(lines):
        if line.kind == "same":
            continue
        if not spans or at - context > spans[-1][1]:
            spans.append([max(at - context, 0), at])
        spans[-1][1] = at + context + 1
    return [_hunk(lines, start, end) for start, end in spans]


def matching_lines(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The places, from 0 and ascending, of the lines that both sides share."""
    numbers: dict[Hashable, int] = {}
    left, right = ([numbers.setdefault(line, len(numbers)) for line in side] for side in (old, new))
    pairs: list[tuple[int, int]] = []
    i = j = 0
    for anchor_i, anchor_j in [*_anchors(left, right), (len(left), len(right))]:
        if i < anchor_i and j < anchor_j:
            pairs += [(i + a, j + b) for a, b in _common(left[i:anchor_i], right[j:anchor_j])]
        pairs.append((anchor_i, anchor_j))
        i, j = anchor_i + 1, anchor_j + 1
    return pairs[:-1]


def _anchors(left: list[int], right: list[int]) -> list[tuple[int, int]]:
    """The longest run, in order on both sides, of the lines that each side has once."""
    left_counts, right_counts = Counter(left), Counter(right)
    in_right = {line: j for j, line in enumerate(right) if right_counts[line] == 1 == left_counts[line]}
    unique = [(i, in_right[line]) for i, line in enumerate(left) if line in in_right]
    run_ends: list[int] = []
    lengths = []
    for _, j in unique:
        length = bisect_left(run_ends, j)
        run_ends[length : length + 1] = [j]
        lengths.append(length)
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(unique), reversed(lengths), strict=True):
        if length == len(run_ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]


def _common(left: list[int], right: list[int]) -> Iterator[tuple[int, int]]:
    from rapidfuzz.distance import Indel

    parts = max(len(left), len(right)) // _MAX_STRETCH_LINES + 1
    for part in range(parts):
        i, i_end = (len(left) * edge // parts for edge in (part, part + 1))
        j, j_end = (len(right) * edge // parts for edge in (part, part + 1))
        for block in Indel.editops(left[i:i_end], right[j:j_end]).as_matching_blocks():
            yield from ((i + block.a + step, j + block.b + step) for step in range(block.size))


def _aligned(old: Sequence[str], new: Sequence[str], pairs: list[tuple[int, int]]) -> Iterator[DiffLine]:
    i = j = 0
    for same_i, same_j in [*pairs, (len(old), len(new))]:
        for at in range(i, same_i):
            yield DiffLine("removed", at + 1, None, old[at])
        for at in range(j, same_j):
            yield DiffLine("added", None, at + 1, new[at])
        if same_j < len(new):
            yield DiffLine("same", same_i + 1, same_j + 1, new[same_j])
        i, j = same_i + 1, same_j + 1


def _hunk(lines: list[DiffLine], start: int, end: int) -> Hunk:
    shown = lines[start:end]
    old = [line.old_line for line in shown if line.old_line]
    new = [line.new_line for line in shown if line.new_line]
    # A side without lines is placed by the line before it, as in a patch. That line is unchanged.
    before = lines[start - 1] if start else DiffLine("same", None, None, "")
    old_start = old[0] if old else before.old_line or 0
    new_start = new[0] if new else before.new_line or 0
    return Hunk(old_start, len(old), new_start, len(new), shown)
