"""What a front end must know of text that is not in the index, such as an old version or a line of a diff."""

from collections.abc import Sequence

from xref.history.diff import matching_lines
from xref.languages.detection import detect
from xref.languages.lexical import regions

Stretch = tuple[int, int, str]
"""Start and end in code points, and `comment` or `string`."""


def language_of(path: str, text: bytes) -> str:
    """As the index would tell it without settings."""
    return detect(path, text, {})


def language_to_colour(path: str) -> str:
    """Good enough to colour a few lines by, and costs no look-up. C++ has C's keywords too."""
    language = language_of(path, b"")
    return "cpp" if language == "c" else language


def unchanged_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each line that is kept, its old number and its new, in ascending order."""
    return {before + 1: after + 1 for before, after in matching_lines(old, new)}


def comments_and_strings(text: str, language: str) -> list[Stretch]:
    encoded = text.encode(errors="replace")
    found: list[Stretch] = list(regions(encoded, language))
    return found if len(encoded) == len(text) else _in_code_points(found, encoded)


def _in_code_points(found: list[Stretch], encoded: bytes) -> list[Stretch]:
    converted, byte, point = [], 0, 0
    for start, end, kind in found:
        first = point + len(encoded[byte:start].decode(errors="ignore"))
        byte, point = end, first + len(encoded[start:end].decode(errors="ignore"))
        converted.append((first, point, kind))
    return converted
