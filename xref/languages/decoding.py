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
_WIDE_CODECS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# In GBK and the like, a short line is now and then valid UTF-8 by chance, but not one line in so many.
_LEGACY_LINES_FOR_CHANCE = 10
_LEAST_CONFIDENCE = 0.02  # Below it there is no evidence of any language, as with a lone copyright sign.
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


def guess_note(encoding: str, fallback_encoding: str) -> str:
    """What to tell the user about a file that `decode` found to be in this encoding, if that was a guess."""
    if encoding.startswith("utf-") or encoding == codecs.lookup(fallback_encoding or "utf-8").name:
        return ""
    return f"read as {encoding}; if that is wrong, set fallback_encoding"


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
    if codec := _marked_codec(start)[1] or _unmarked_wide_codec(start):
        start = start.decode(codec, "ignore").encode()
    return b"\0" in start or len(start.translate(None, _NOT_CONTROL)) > max(8, len(start) // 10)


def _marked_codec(raw: bytes) -> tuple[int, str]:
    return next(((len(mark), codec) for mark, codec in _BYTE_ORDER_MARKS if raw.startswith(mark)), (0, ""))


def _unmarked_wide_codec(raw: bytes) -> str | None:
    start = raw[:SNIFF_BYTES]
    if b"\0" not in start:
        return None
    import chardet

    found = chardet.detect(start, compat_names=False, include_encodings=_WIDE_CODECS, no_match_encoding=None)
    return found["encoding"]


def _to_utf8(raw: bytes, fallback_encoding: str) -> tuple[bytes, str]:
    mark_length, codec = _marked_codec(raw)
    if codec:
        return raw[mark_length:].decode(codec, "replace").encode(), codec + _WITH_BOM
    if wide := _unmarked_wide_codec(raw):
        return raw.decode(wide, "replace").encode(), wide
    if raw.isascii() or _fits(raw, "utf-8"):
        return raw, "utf-8"
    return _from_legacy(raw, fallback_encoding)


def _from_legacy(raw: bytes, fallback_encoding: str) -> tuple[bytes, str]:
    """Lines that are UTF-8 stay so: a file that several people have edited can hold both kinds."""
    lines = raw.splitlines(keepends=True)
    unusual = [at for at, line in enumerate(lines) if not line.isascii()]
    legacy = [at for at in unusual if not _fits(lines[at], "utf-8")]
    sample = b"".join(lines[at] for at in legacy)
    codec = fallback_encoding if fallback_encoding and _fits(sample, fallback_encoding) else _guess(sample)
    is_all_legacy = len(legacy) >= _LEGACY_LINES_FOR_CHANCE * (len(unusual) - len(legacy))
    for at in unusual if is_all_legacy else legacy:
        lines[at] = lines[at].decode(codec, "replace").encode()
    return b"".join(lines), codecs.lookup(codec).name


def _guess(sample: bytes) -> str:
    import chardet

    # Among the encodings of DOS, old Macs and mainframes, a lone accent or sign often finds a better fit.
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(sample, encoding_era=eras, compat_names=False)
    return found["encoding"] if found["encoding"] and found["confidence"] >= _LEAST_CONFIDENCE else "cp1252"


def _fits(raw: bytes, codec: str) -> bool:
    try:
        raw.decode(codec)
    except UnicodeError:
        return False
    return True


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
