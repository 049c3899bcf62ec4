"""What a word is, and how case is ignored. Indexing and matching both use these, so they cannot disagree."""

import functools
import re

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han. A query matches inside a run
# of them, so they count as separators, and their text is found through trigrams.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_UNSPACED += "\uff66-\uff9f\U00020000-\U0003ffff"

_ASCII_WORD = frozenset(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz")
# Bytes past ASCII are kept, and the few pieces that hold them are split again as Unicode.
_SEPARATORS_TO_SPACE = bytes(b if b in _ASCII_WORD or b > 127 else 32 for b in range(256))


@functools.cache
def word_pattern() -> re.Pattern[str]:
    """Matches one whole word."""
    return re.compile(f"[^\\W{_UNSPACED}]+")


def is_word_char(char: str) -> bool:
    if char.isascii():
        return char.isalnum() or char == "_"
    return word_pattern().match(char) is not None


def words(text: bytes) -> set[bytes]:
    """The distinct words of UTF-8 text, in their own case."""
    found = set(text.translate(_SEPARATORS_TO_SPACE).split())
    if not text.isascii():
        mixed = [piece for piece in found if not piece.isascii()]
        found.difference_update(mixed)
        found.update(w.encode() for w in word_pattern().findall(b" ".join(mixed).decode(errors="replace")))
    return found


def fold(text: bytes) -> bytes:
    """UTF-8 text with case removed. It folds letter by letter, so a substring stays a substring."""
    return text.lower() if text.isascii() else text.decode(errors="replace").casefold().encode()


def column_at(text: bytes, offset: int) -> int:
    """The column, from 1 and in code points, of a byte offset."""
    before = text[text.rfind(b"\n", 0, offset) + 1 : offset]
    return (len(before) if before.isascii() else len(before.decode(errors="replace"))) + 1


def split_lines(text: bytes) -> list[str]:
    """The lines of clean text. Unlike `splitlines`, it does not break at a form feed."""
    return text.decode(errors="replace").removesuffix("\n").split("\n") if text else []
