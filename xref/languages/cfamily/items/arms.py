"""Chooses among `#if` arms that cannot all be read in a row.

Arms made of whole declarations are simply all kept. Where each arm holds a piece of one construct, such as
two heads for one body, the main view of the file keeps the first live arm. Further views put the others in
its place, so that what they define is found too.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from xref.languages.brackets import skip_space
from xref.languages.cfamily.items.directives import Conditional
from xref.languages.cfamily.items.shapes import MACRO_WORD

MOST_VIEWS = 6
_DEEPEST_NESTING = 32

Span = tuple[int, int]
_is_macro_line = re.compile(rb"\s*" + MACRO_WORD + rb"\s*\(.*\)").fullmatch


class Choice(Struct, gc=False):
    shown: Span
    hidden: list[tuple[Span, bytes]]


def main_view(code: bytes, conditionals: list[Conditional]) -> tuple[bytes, list[Choice]]:
    """The code with at most one arm left of each split construct, and the choices that were made."""
    view = bytearray(code)
    choices: list[Choice] = []
    for lines in _groups(conditionals):
        arms = [(line.end, following.start) for line, following in zip(lines, lines[1:], strict=False)]
        live = []
        for line, arm in zip(lines, arms, strict=False):
            if not line.is_never:
                live.append(arm)
            elif not _is_whole(view, arm, body_follows=True):
                _hide(view, arm, choices)  # Such an arm is often prose.
        if len(live) < 2:
            continue
        after = skip_space(code, lines[-1].end)
        body_follows = code[after : after + 1] in (b"{", b";", b":")
        if not all(_is_whole(view, arm, body_follows) for arm in live):
            hidden = [(arm, _hide(view, arm, choices)) for arm in live[1:]]
            choices.append(Choice(live[0], hidden))
    return bytes(view), choices


def other_views(main: bytes, choices: list[Choice]) -> Iterator[tuple[bytes, list[Span]]]:
    """Each further view, with the arms that only it shows."""
    count = max((len(choice.hidden) for choice in choices), default=0)
    for number in range(min(count, MOST_VIEWS - 1)):
        view = bytearray(main)
        revived = []
        for choice in choices:
            if number < len(choice.hidden) and choice.hidden[number][1].strip():
                (start, end), content = choice.hidden[number]
                _hide(view, choice.shown, [])
                view[start:end] = content
                revived.append((start, end))
        if revived:
            yield bytes(view), sorted(revived)


def _groups(conditionals: list[Conditional]) -> Iterator[list[Conditional]]:
    """The lines of each `#if` up to its `#endif`, inner groups first."""
    waiting: list[list[Conditional]] = []
    for line in conditionals:
        if line.keyword.startswith(b"if"):
            waiting.append([line])
        elif waiting:
            waiting[-1].append(line)
            if line.keyword == b"endif":
                group = waiting.pop()
                if len(waiting) < _DEEPEST_NESTING:
                    yield group


def _is_whole(view: bytearray, arm: Span, body_follows: bool) -> bool:
    content = view[arm[0] : arm[1]].rstrip()
    if content.count(b"{") != content.count(b"}") or content.count(b"(") != content.count(b")"):
        return False
    if content.endswith(b")") and not body_follows:
        return _is_macro_line(content, content.rfind(b"\n") + 1) is not None
    return not content or content[-1] in b";},"


def _hide(view: bytearray, arm: Span, choices: list[Choice]) -> bytes:
    """Blanks an arm and returns what it held. Choices made inside it no longer apply."""
    start, end = arm
    content = bytes(view[start:end])
    view[start:end] = b" " * (end - start)
    first = len(choices)
    while first and choices[first - 1].shown[0] >= start:
        first -= 1
    choices[first:] = [choice for choice in choices[first:] if choice.shown[0] >= end]
    return content
