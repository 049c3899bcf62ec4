"""Reads text that is not valid UTF-8 and has no byte order mark.

Source code often has only a comment or a name outside ASCII, which is too little for a statistical detector.
So the common encodings are tried first, by how much of that text comes out as everyday characters.
"""

import codecs
import re
from itertools import islice

_SAMPLE_LINES = 200
_FROM_FIRST_HIGH_BYTE = re.compile(rb"[A-Za-z]?[\x80-\xff][^\r\n]*")
_STRAY_BYTES = "xref-stray-bytes"
_CONVINCING_SHARE = 0.8

# The standards for Chinese, Japanese and Korean keep the everyday characters in blocks of their own. The
# narrower blocks come first, because of equally good readings the first wins.
_EVERYDAY = {
    "cp1252": rb"(?<![\x80-\xff])[\x80\x85\x91-\x97\x99\xa0-\xff](?![\x80-\xff])|(?<=[a-z])[\xdf-\xfc]{2}",
    "cp932": rb"[\x81-\x83\x88-\x98][\x40-\xfc]",
    "euc_kr": rb"[\xa1\xb0-\xc8][\xa1-\xfe]",
    "koi8_r": rb"(?<![A-Za-z])[\xe0-\xff]?[\xc0-\xdf\xa3]+(?![A-Za-z])",
    "euc_jp": rb"[\xa1\xa4\xa5\xb0-\xcf][\xa1-\xfe]",
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "big5": rb"[\xa1\xa4-\xc6][\x40-\x7e\xa1-\xfe]",
    "cp1251": rb"(?<![A-Za-z])[\xc0-\xdf]?[\xe0-\xff\xb8]+(?![A-Za-z])",
}
# Those blocks overlap, so a reading also needs the marks of its language: kana, or spaces between words.
_TELLTALE = {
    "koi8_r": rb"[\xc0-\xdf]{3} [\xc0-\xdf]{3}",
    "euc_jp": rb"(?:[\xa4\xa5][\xa1-\xf6]){2}",
    "euc_kr": rb"[\xb0-\xc8][\xa1-\xfe] [\xb0-\xc8][\xa1-\xfe]",
}
_ASCII = bytes(range(128))


def _stray_as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.start + 1]
    return stray.decode("cp1252", "ignore") or stray.decode("latin-1"), error.start + 1


codecs.register_error(_STRAY_BYTES, _stray_as_western)


def decode_legacy(raw: bytes, fallback_encoding: str) -> tuple[str, str]:
    """The text and the name of its codec. It never fails: at worst some letters come out wrong."""
    lines = islice(_FROM_FIRST_HIGH_BYTE.finditer(raw), _SAMPLE_LINES)
    sample = b"\n".join(line[0] for line in lines)[: 2**16]
    if _is_mostly_utf8(sample):
        codec = "utf-8"
    elif fallback_encoding and _fits(raw, fallback_encoding):
        codec = codecs.lookup(fallback_encoding).name
    else:
        codec = _guess(sample)
    return raw.decode(codec, _STRAY_BYTES), codec


def _is_mostly_utf8(sample: bytes) -> bool:
    """As when a line in another encoding was pasted in. Far less of a legacy text is UTF-8 by chance."""
    return _count_high(sample.decode(errors="ignore").encode()) >= 0.75 * _count_high(sample) > 3


def _guess(sample: bytes) -> str:
    shares = {codec: _everyday_share(sample, codec) for codec in _EVERYDAY}
    best = max(shares, key=shares.__getitem__)
    if shares[best] >= _CONVINCING_SHARE:
        return best
    from charset_normalizer import from_bytes

    detected = from_bytes(sample, cp_exclusion=["utf_16", "utf_16_be", "utf_16_le"]).best()
    return detected.encoding if detected and detected.coherence and _keeps_ascii(detected.encoding) else best


def _everyday_share(sample: bytes, codec: str) -> float:
    if not re.search(_TELLTALE.get(codec, b""), sample):
        return 0.0
    everyday = b"".join(re.findall(_EVERYDAY[codec], sample))
    return _count_high(everyday) / _count_high(sample) * (1.0 if _fits(sample, codec) else 0.9)


def _count_high(data: bytes) -> int:
    return len(data.translate(None, _ASCII))


def _keeps_ascii(codec: str) -> bool:
    return _ASCII[32:].decode(codec, "replace") == _ASCII[32:].decode()


def _fits(raw: bytes, codec: str) -> bool:
    try:
        raw.decode(codec)
    except UnicodeError:
        return False
    return True
