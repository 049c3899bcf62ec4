"""Near spellings of a term."""

from collections.abc import Callable, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

_LETTERS = "abcdefghijklmnopqrstuvwxyz_0123456789"
_LONGEST_EDITED = 64


def stem(text: str) -> str:
    """The start that a term two slips away is taken to share."""
    return text[: max(4, len(text) // 2)]


def single_edits(text: str) -> set[str]:
    """The texts that are one slip away within the stem. Slips after it are found by the stem itself."""
    edits: set[str] = set()
    for at in range(min(len(stem(text)), _LONGEST_EDITED)):
        head, tail = text[:at], text[at:]
        edits.update((head + tail[1:], head + tail[1:2] + tail[0] + tail[2:]))
        edits.update(head + letter + rest for letter in _LETTERS for rest in (tail, tail[1:]))
    return edits - {""}


def most_slips(text: str) -> int:
    return 1 if len(text) < 6 else 2


def nearest(text: str, known: Iterable[str], count: Callable[[str], int], limit: int) -> list[str]:
    """The nearest known terms; of equally near ones, the commonest first."""
    slips = most_slips(text)
    close = process.extract(text, sorted(known), scorer=OSA.distance, score_cutoff=slips, limit=None)
    ranked = sorted((distance, -count(term), term) for term, distance, _ in close if distance)
    return [term for _, documents, term in ranked if documents][:limit]
