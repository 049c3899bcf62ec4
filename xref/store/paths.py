"""The terms by which the engine selects, orders and sums up files by their paths.

Names are spelled in hexadecimal, so that a term is plain ASCII and gives its name back whole.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from xref.store.filters import Field, Filter, HasPattern, HasPrefix, HasText
from xref.store.rank import penalty
from xref.store.records import stamp_of

END = "\0"
"""Stands after the path in `PATH_TEXT`, and a slash stands before it. It cannot be sought alone."""
LONGEST_TEXT = 200
"""A longer text is sought by its start, which may select more."""

_LONGEST_PATH = 4096  # Keeps every term within the engines' limits. No file system has longer ones.
_MOST_LETTERS = 20
_ODD_LETTER = re.compile(r"[^/0-9a-z]")


def ordering_term(path: str) -> str:
    return path[:_LONGEST_PATH]


def brevity(path: str, key: int) -> int:
    """Lower for the file that the finder prefers among equally close ones."""
    return penalty(key) << 32 | len(path.casefold())


# Folders


def _steps(path: str) -> Iterator[tuple[str, str]]:
    """Each folder that holds a file, from the root, with the next one's name. The last has none."""
    folder = ""
    for name in path[:_LONGEST_PATH].split("/")[:-1]:
        yield folder, name
        folder = f"{folder}/{name}" if folder else name
    yield folder, ""


@lru_cache(1024)
def prefix_for(text: str) -> str:
    """Starts the `FOLDER` terms of a folder, and the `FOLDER_NAME` terms of a name."""
    return f"{stamp_of(text.encode(errors='surrogatepass')):016x}/"


def folder_term(folder: str, name: str, language: str) -> str:
    return f"{prefix_for(folder)}{name.encode().hex()}/{language}"


def folder_terms(path: str, language: str) -> str:
    return " ".join([folder_term(folder, name, language) for folder, name in _steps(path)])


def folder_name_terms(path: str, language: str) -> str:
    folders = (folder for folder, _ in _steps(path) if folder)
    return " ".join([folder_term(at.rpartition("/")[2], at, language) for at in folders])


def read_term(term: str) -> tuple[str, str]:
    """The subfolder's name in a `FOLDER` term, or the path in a `FOLDER_NAME` term; and the language."""
    _, spelled, language = term.split("/", 2)
    return bytes.fromhex(spelled).decode(), language


def under(folder: str) -> Filter:
    """The files at any depth below a folder."""
    return HasPrefix(Field.FOLDER, prefix_for(folder))


def directly_in(folder: str) -> Filter:
    return HasPrefix(Field.FOLDER, f"{prefix_for(folder)}/")


# Text


def runs(data: bytes) -> list[str]:
    """Each three bytes, in order. The engines find a text as a phrase of these."""
    spelled = data.hex()
    return [spelled[at : at + 6] for at in range(0, len(spelled) - 4, 2)]


def text_terms(text: str) -> str:
    return " ".join(runs(f"/{text.casefold()}{END * 2}".encode()))


def holding(field: Field, text: str) -> Filter:
    """The files whose `PATH_TEXT` or `NAME_TEXT` holds this, in any case."""
    return holding_bytes(field, text[:LONGEST_TEXT].casefold().encode(errors="surrogatepass"))


def holding_bytes(field: Field, data: bytes) -> Filter:
    return HasText(field, data) if len(data) >= 3 else HasPrefix(field, data.hex())


def letters_term(path: str) -> str:
    """Few letters keep a pattern quick to compile. All others share the capitals."""
    return _ODD_LETTER.sub(lambda odd: chr(ord("A") + ord(odd[0]) % 26), path.casefold()[:_LONGEST_PATH])


def spelling(letters: str, *, in_name: bool = False) -> Filter:
    """At least the files whose path, or name, has these letters in order. The engine tries each path."""
    gap = "[0-z]*" if in_name else "[/-z]*"
    return HasPattern(
        Field.LETTERS, "[/-z]*" + "".join(one + gap for one in letters_term(letters)[-_MOST_LETTERS:])
    )
