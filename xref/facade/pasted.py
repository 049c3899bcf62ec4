"""Pasted text as lines, and the first guess of whether a query is such text. Every search loads this."""

import re

from xref.errors import BadInput, TooLarge
from xref.model.querytree import MAX_LENGTH
from xref.query.parser import FILTER_NAMES

MAX_BYTES = 2 * 2**20

_COLOUR = r"\x1b\[[0-9;?]{0,40}[A-Za-z]|\x1b\]8;[^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
# Every line in a format that is not `loose` has one of these.
_SIGN_OF_A_FORMAT = r'\n|#\d|0x[0-9a-f]|[\w)"] ?: |File |:\d{1,9}[\]:,!) ]|:\d{1,9}$|, referenced| at line '
_WORDS_OF_A_SENTENCE = 4
_SIGNS_OF_A_SYMBOL = ("_Z", "_R", "@", "::", "aten.", "torch.ops.", "*", "+0x")
_SYMBOL = (
    r"^\s*+(?:_?_Z[A-Z\d]|_R[A-Z]|\?[\w?$]++@|aten\.|torch\.ops\.|\w++::\w++\.\w|void .*[)>]$)"
    r"|\+0x|[\w>][*&]{1,2}[,)]|::[~\w]++\([\w: ]{1,200}+[,<)]"
)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"the text is over the limit of {MAX_BYTES // 2**20} MB; give the part that matters")


def pasted_lines(text: str) -> list[str]:
    """The lines as a terminal showed them: without colour codes, however they end."""
    check_size(len(text) // 2)
    data = text.encode(errors="replace").replace(b"\r\n", b"\n")
    check_size(len(data))
    text = data.decode().removeprefix("\ufeff").replace("\r", "\n").replace("\xa0", " ")
    if "\x1b" in text:
        text = re.sub(_COLOUR, "", text)
    if not text.strip():
        raise BadInput("the text is empty; give a trace, a log, or one line of either")
    return text.removesuffix("\n").split("\n")


def is_output(query: str) -> bool:
    """Whether a line of it has a format that no ordinary query has."""
    if (
        (" " not in query and "0x" not in query)
        or not re.search(_SIGN_OF_A_FORMAT, query)
        or _uses_syntax(query)
    ):
        return False
    from xref.trace.clues import has_frame  # Loading the formats takes longer than a search.

    return has_frame(pasted_lines(query))


def may_be_output(query: str) -> bool:
    """Whether a query could be a message or a symbol as well as terms to search for."""
    words = len(query.split(maxsplit=_WORDS_OF_A_SENTENCE))
    if words < _WORDS_OF_A_SENTENCE and not any(sign in query for sign in _SIGNS_OF_A_SYMBOL):
        return False
    is_candidate = words >= _WORDS_OF_A_SENTENCE or re.search(_SYMBOL, query)
    return bool(is_candidate) and not query.rstrip().endswith((";", "{")) and not _uses_syntax(query)


def _uses_syntax(query: str) -> bool:
    syntax = rf'(?:^|[\s(])-?(?:{"|".join(FILTER_NAMES)}):[^\s:]|^(?:"[^"]*+"|/.*/)$'
    return len(query) <= MAX_LENGTH and "\n" not in query and re.search(syntax, query.strip()) is not None
