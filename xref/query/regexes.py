"""Users' regexes. They run on RE2, which takes linear time whatever the pattern."""

import re
from collections.abc import Iterator
from typing import Any

from xref.errors import BadInput
from xref.patterns import compile_possessive
from xref.query.haystack import Haystack, Span, whole_word

_SPANS_LINES = r"(?<!\\)(?:\\\\)*(?:\\n|\(\?[imU]*s)|\n"
_ANCHORS_TO_FILE = r"\\[Az]|\(\?[isU]*-[isU]*m"


def spans_lines(pattern: str) -> bool:
    return re.search(_SPANS_LINES, pattern) is not None


def needs_whole_file(pattern: str) -> bool:
    return spans_lines(pattern) or re.search(_ANCHORS_TO_FILE, pattern) is not None


def compile_regex(pattern: str, case_sensitive: bool = False, *, column: int | None = None) -> Any:
    """A pattern for UTF-8 bytes. `column` is where it starts in the query, for the message if it is bad."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.case_sensitive = case_sensitive
    options.never_nl = not spans_lines(pattern)
    try:
        return re2.compile(b"(?m)" + pattern.encode(errors="replace"), options)
    except re2.error as error:
        raise BadInput(_explained(error, pattern, column)) from None


def _explained(error: Exception, pattern: str, column: int | None) -> str:
    cause, _, culprit = error.args[0].decode(errors="replace").partition(": ")
    culprit = culprit.removeprefix("(?m)")
    at = max(pattern.find(culprit), 0)
    if cause in ("missing )", "unexpected )", "missing ]"):  # RE2 quotes the whole pattern for some of these.
        at = _unmatched_bracket(pattern)
        culprit = pattern[at:]
    place = "" if column is None else f"at column {column + at}, "
    shown = " ".join((culprit or pattern).split())[:60]
    lacks_feature = re.match(r"\\\d|\(\?<?[=!]", culprit)
    mend = "RE2 has no backreferences or lookaround" if lacks_feature else "escape it with \\, or use quotes"
    return f"{place}the regex is not valid at `{shown}`: {cause}; {mend}"


def _unmatched_bracket(pattern: str) -> int:
    unclosed = []
    for token in compile_possessive(
        r"(?s)\\Q.*?(?:\\E|\Z)|\\.|\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|[\[()]"
    ).finditer(pattern):
        if token[0] == "(":
            unclosed.append(token.start())
        elif token[0] == "[" or (token[0] == ")" and not unclosed):
            return token.start()
        elif token[0] == ")":
            unclosed.pop()
    return unclosed[-1] if unclosed else 0


class RegexFinder:
    def __init__(self, pattern: str, case_sensitive: bool) -> None:
        self._regex = compile_regex(pattern, case_sensitive)
        self._in_one_go = needs_whole_file(pattern)

    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        text = file.text
        # The end of a file's last line is a place to match at; what follows its line feed is none.
        last_start = len(text) - text.endswith(b"\n")
        while text and position <= last_start:
            # A linear search can still be slow, so the clock is read for every chunk and every match.
            file.check_time()
            end = len(text) if self._in_one_go else file.chunk_end(position)
            stop = -1
            for found in self._regex.finditer(text, position, end):
                start, previous_stop, stop = found.start(), stop, found.end()
                if start > last_start or start == end < len(text):
                    break
                is_new_place = start != previous_stop or text[start - 1 : start] == b"\n"
                if start < stop or (is_new_place and not _is_inside_letter(text, start)):
                    yield start, stop
                file.check_time()
            position = end + (end == len(text))


def _is_inside_letter(text: bytes, position: int) -> bool:
    return position < len(text) and text[position] & 0xC0 == 0x80


def _next_letter(text: bytes, position: int) -> int:
    position += 1
    while _is_inside_letter(text, position):
        position += 1
    return position


class WordRegexFinder:
    """Words that the pattern matches from end to end."""

    def __init__(self, pattern: str, case_sensitive: bool) -> None:
        self._regex = compile_regex(pattern, case_sensitive)
        self._anywhere = RegexFinder(pattern, case_sensitive)

    def spans(self, file: Haystack, position: int = 0) -> Iterator[Span]:
        # No word before the leftmost match can fit, so only the word in which that starts is tried.
        while found := next(self._anywhere.spans(file, position), None):
            start, end = whole_word(file.text, found[0], found[0])
            if position <= start < end and self._regex.fullmatch(file.text[start:end]):
                yield start, end
            position = end if end > found[0] else _next_letter(file.text, found[0])
