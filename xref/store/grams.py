"""The terms by which a piece of text is found inside a chunk, in any case.

They are trigrams, which are runs of three bytes, and joints: the two bytes on each side of an underscore.
Names in code are made of a few common words, so most chunks hold every trigram of a name that they lack.
A joint tells which words stand together. No term holds white space or a control character.
"""

from xref.store.filters import AllOf, Field, Filter, Has
from xref.text import fold

_UNDERSCORE = ord("_")
_STEP = 2**20  # Bounds the memory that one very long line takes.


def grams(literal: bytes) -> list[str]:
    """The terms of every chunk that holds this text. Joints come first, since they exclude the most."""
    text = fold(literal)
    underscores = (at for at in range(2, len(text) - 2) if text[at] == _UNDERSCORE)
    runs = [text[at - 2 : at] + text[at + 1 : at + 3] for at in underscores]
    runs += [text[at : at + 3] for at in range(len(text) - 2)]
    return [run.decode("latin-1") for run in dict.fromkeys(runs) if min(run) > 32]


def has_text(literal: bytes) -> Filter:
    """Chunks that may hold this text. With too little to filter on, `AllOf(())`: everything."""
    return AllOf(tuple(Has(Field.GRAM, (run,)) for run in grams(literal)))


def gram_terms(chunk: bytes) -> str:
    """`grams` for a whole chunk, as one string. Handing the engine each term once is several times faster
    than its own trigram tokenizer."""
    text = fold(chunk)
    windows = (text[start : start + _STEP + 4] for start in range(0, len(text) - 2, _STEP))
    return b"".join(map(_terms_of, windows)).decode("latin-1")


def _terms_of(window: bytes) -> bytes:
    import numpy as np

    def distinct(numbers: "np.ndarray") -> "np.ndarray":
        numbers.sort()
        return np.concatenate((numbers[:1], numbers[1:].compress(numbers[1:] != numbers[:-1])))

    letters = np.frombuffer(window, np.uint8)
    is_visible = letters > 32
    starts_trigram = is_visible[:-2] & is_visible[1:-1] & is_visible[2:]
    starts_joint = (letters[2:-2] == _UNDERSCORE) & starts_trigram[:-2] & starts_trigram[2:]
    # The four bytes at each offset make one number. A trigram gets a space for its fourth.
    fours = np.ndarray(len(window) - 2, "<u4", window + b" ", strides=(1,))
    trigrams = distinct(fours.compress(starts_trigram) & 0xFFFFFF | 0x20000000)
    at = np.flatnonzero(starts_joint)
    joints = distinct(fours[at] & 0xFFFF | fours[at + 1] & 0xFFFF0000)
    spaced = np.empty(len(joints), [("joint", "<u4"), ("space", "u1")])
    spaced["joint"], spaced["space"] = joints, ord(" ")
    return trigrams.astype("<u4", copy=False).tobytes() + spaced.tobytes()
