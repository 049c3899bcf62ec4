"""From a file's bytes to clean text (UTF-8, LF, no byte order mark), and back."""

import codecs
import re
from typing import NamedTuple

# As in git, a NUL among the first bytes marks a binary file.
SNIFF_BYTES = 8000

_WITH_BOM = "-bom"
_BYTE_ORDER_MARKS = (  # UTF-32LE's mark starts with UTF-16LE's, so it goes first.
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NOT_CONTROL = bytes(range(32, 256)) + b"\t\n\v\f\r\x1a\x1b"


class Decoded(NamedTuple):
    text: bytes
    encoding: str
    """A Python codec, followed by `-bom` if the file starts with a byte order mark."""
    newline: str
    restorable: bool
    """Whether `restore` gives back the file's bytes. If not, they have to be kept."""


def decode(raw: bytes, fallback_encoding: str = "") -> Decoded | None:
    """The clean text of a file, or None if it is binary.

    A byte order mark decides, then UTF-8, then the fallback encoding if the bytes fit it, then a guess.
    """
    if is_binary(raw):
        return None
    text, encoding = _to_utf8(raw, fallback_encoding)
    text, newline = _to_line_feeds(text)
    try:
        restorable = text is raw or restore(text, encoding, newline) == raw
    except UnicodeError:
        restorable = False
    return Decoded(text, encoding, newline, restorable)


def restore(text: bytes, encoding: str, newline: str) -> bytes:
    """Clean text as it would be saved with this encoding and line ending."""
    if newline != "\n":
        text = text.replace(b"\n", newline.encode())
    codec = encoding.removesuffix(_WITH_BOM)
    if codec != encoding:
        text = codecs.BOM_UTF8 + text
    return text if codec == "utf-8" else text.decode().encode(codec)


def is_binary(start: bytes) -> bool:
    """Decides from the first `SNIFF_BYTES` alone, so that a large binary file need not be read."""
    start = start[:SNIFF_BYTES]
    if codec := _marked_codec(start)[1] or _unmarked_utf16(start):
        start = start.decode(codec, "ignore").encode()
    return b"\0" in start or len(start.translate(None, _NOT_CONTROL)) > max(8, len(start) // 10)


def _marked_codec(raw: bytes) -> tuple[int, str]:
    return next(((len(mark), codec) for mark, codec in _BYTE_ORDER_MARKS if raw.startswith(mark)), (0, ""))


def _unmarked_utf16(raw: bytes) -> str:
    """Source code in UTF-16 is lines of mostly ASCII, so every other byte is mostly NUL."""
    start = raw[:SNIFF_BYTES]
    if b"\0" not in start or len(start) % 2:
        return ""
    for codec, low, high in ("utf-16-le", start[::2], start[1::2]), ("utf-16-be", start[1::2], start[::2]):
        if high.count(0) > 0.7 * len(high) and low.count(0) < 0.05 * len(low) and b" " in low:
            return codec
    return ""


def _to_utf8(raw: bytes, fallback_encoding: str) -> tuple[bytes, str]:
    mark_length, codec = _marked_codec(raw)
    if codec:
        return raw[mark_length:].decode(codec, "replace").encode(), codec + _WITH_BOM
    if codec := _unmarked_utf16(raw):
        return raw.decode(codec, "replace").encode(), codec
    if raw.isascii():
        return raw, "utf-8"
    try:
        raw.decode()
    except UnicodeDecodeError:
        from xref.syntax.encodings import decode_legacy

        text, codec = decode_legacy(raw, fallback_encoding)
        return text.encode(errors="replace"), codec
    return raw, "utf-8"


def _to_line_feeds(text: bytes) -> tuple[bytes, str]:
    """A stray CR in a file of LF lines ends no line, so that line numbers agree with git's and grep's."""
    if b"\r" not in text:
        return text, "\n"
    line_feeds, pairs = text.count(b"\n"), text.count(b"\r\n")
    text = text.replace(b"\r\n", b"\n")
    if b"\r\n" in text:  # Converted twice.
        text = re.sub(rb"(?<!\r)\r+\n", b"\n", text)
    if text.count(b"\r") > line_feeds:
        return text.replace(b"\r", b"\n"), "\r"
    return text, "\r\n" if 2 * pairs > line_feeds else "\n"
