"""How text is spelled as index terms. A term holds no white space, and is short enough for any engine."""

import zlib
from collections.abc import Collection, Sized

from xref.store.filters import Field, Has, HasPrefix

MAX_TERM_BYTES = 240
_KEPT_OF_LONG_TERM = 200
_FOLDED_FIELDS = frozenset({Field.WORD, Field.FILENAME, Field.NAME, Field.INCLUDED, Field.MESSAGE})
# Control pictures stand for white space. The escape character is escaped too, so no two texts share a term.
_ESCAPES = {code: f"\u241b{chr(0x2400 + code)}" for code in b" \t\n\r\x0b\x0c"} | {0x241B: "\u241b\u241b"}


def term(field: Field, text: str) -> str:
    spelled = (text.casefold() if field in _FOLDED_FIELDS else text).translate(_ESCAPES)
    # Stray bytes in a command's argument arrive as lone surrogates, which no engine takes.
    data = spelled.encode(errors="replace")
    if len(data) <= MAX_TERM_BYTES:
        return data.decode()
    checksum = f"{zlib.crc32(data):x}{zlib.adler32(data):x}"
    return f"{data[:_KEPT_OF_LONG_TERM].decode(errors='ignore')}\u2026{checksum}"


def has(field: Field, *texts: str) -> Has:
    """Documents that hold any of these texts in the field. Fields that ignore case do so here too."""
    return Has(field, tuple(term(field, text) for text in texts))


def has_prefix(field: Field, prefix: str) -> HasPrefix:
    """Documents with a term that starts so. A very long prefix is cut, and so may select more."""
    kept = term(field, prefix).encode(errors="replace")[:_KEPT_OF_LONG_TERM]
    return HasPrefix(field, kept.decode(errors="ignore"))


def joined(field: Field, texts: Collection[str]) -> str:
    """The terms of a document's field, as one string."""
    whole = "".join(texts)
    if whole.isascii() and whole.isprintable() and " " not in whole and _all_short(texts):
        return " ".join(texts).lower() if field in _FOLDED_FIELDS else " ".join(texts)
    return " ".join([term(field, text) for text in texts])


def joined_words(field: Field, words: Collection[bytes]) -> str:
    """`joined` for UTF-8 texts without white space."""
    data = b" ".join(words)
    if not data.isascii() or not _all_short(words):
        return joined(field, data.decode(errors="replace").split(" "))
    return (data.lower() if field in _FOLDED_FIELDS else data).decode()


def _all_short(texts: Collection[Sized]) -> bool:
    return max(map(len, texts), default=0) <= MAX_TERM_BYTES


def last_name(written: str) -> str:
    """The `RELATED` term of a base class or function as written: `Base` for `public ns::Base<a::T>`."""
    depth, outside = 0, []
    for char in written:
        depth += (char in "<[") - (char in ">]")
        outside.append(char if depth == 0 and (char.isalnum() or char == "_") else " ")
    return "".join(outside).rstrip().rpartition(" ")[2]
