"""Reads text that is not valid UTF-8 and has no byte order mark."""

import codecs
import re
from itertools import islice

_SAMPLE_LINES = 200
_HIGH_LINE = re.compile(rb"[\x80-\xff][^\r\n]{0,200}")
_STRAY_BYTES = "xref-stray-bytes"

# For each encoding, the byte sequences of the characters that everyday text in it is made of: the standards
# put these in blocks of their own. Of equally good readings the first wins.
_EVERYDAY = {
    "cp932": rb"[\x81-\x83\x88-\x98][\x40-\xfc]",
    "euc_kr": rb"[\xa1\xb0-\xc8][\xa1-\xfe]",
    "euc_jp": rb"[\xa1\xa4\xa5\xb0-\xcf][\xa1-\xfe]",
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "big5": rb"[\xa1\xa4-\xc6][\x40-\xfe]",
}


def _stray_as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.start + 1]
    return stray.decode("cp1252", "ignore") or stray.decode("latin-1"), error.start + 1


codecs.register_error(_STRAY_BYTES, _stray_as_western)


def decode_legacy(raw: bytes, fallback_encoding: str) -> tuple[str, str]:
    """The text and the name of its codec. It never fails: at worst some letters come out wrong."""
    if fallback_encoding and (text := _try(raw, fallback_encoding)) is not None:
        return text, codecs.lookup(fallback_encoding).name
    sample = b"\n".join(found[0] for found in islice(_HIGH_LINE.finditer(raw), _SAMPLE_LINES))
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=["cp1252", "cp1251", *_EVERYDAY]).best()
    codec = best.encoding if best else "cp1252"
    return raw.decode(codec, _STRAY_BYTES), codec


def _try(raw: bytes, codec: str) -> str | None:
    try:
        return raw.decode(codec)
    except UnicodeError:
        return None
