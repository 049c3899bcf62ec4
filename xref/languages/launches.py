"""Kernel launches: `kernel<<<...>>>(...)`, and calls of the launch functions in rules/calls.toml.

The scan is lexical, so it also finds those in macro bodies and in code that the grammar cannot read.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from xref.languages import brackets
from xref.languages.brackets import Span
from xref.languages.rules.shipped import call_rules

# Formatters that do not know CUDA split the chevrons, and nvcc accepts that.
OPENING = re.compile(rb"<<[ \t]?<(?!<)")
_CLOSING = re.compile(rb">>[ \t]?>(?=[\s\\]*(?:[(;#)\w]|\Z))|[;(\[{]")
_CONDITIONAL = re.compile(rb"[ \t]*#[ \t]*(if|el|endif)")
_MOST_ARMS = 16


class LaunchSite(NamedTuple):
    name: str
    """The kernel as written, without qualifier and template arguments."""
    offset: int
    """Where that name starts."""
    config: str
    """Grid, block, shared memory and stream, as far as they are given."""


def find_launches(text: bytes, masked: bytes) -> list[LaunchSite]:
    """Every launch in a file, in file order."""
    sites = [*_chevron_launches(text, masked), *_function_launches(text, masked)]
    return sorted(sites, key=lambda site: site.offset)


def is_launched(masked: bytes, start: int, end: int) -> bool:
    """Whether the name between these offsets is the kernel of a launch. It reads only the text nearby."""
    for chevrons in OPENING.finditer(masked, end, end + 2048):
        if masked.find(b";", end, chevrons.start()) >= 0:
            break
        if any(a <= start and end <= b for a, b in _kernels_before(masked, chevrons.start())):
            return _config_end(masked, chevrons.end()) is not None
    near = max(start - 400, 0)
    if masked.find(b"aunch", near, start) < 0:
        return False
    return any(name == (start, end) for name, _ in _launcher_calls(masked, near, start))


def _chevron_launches(text: bytes, masked: bytes) -> Iterator[LaunchSite]:
    for chevrons in OPENING.finditer(masked):
        kernels = _kernels_before(masked, chevrons.start())
        if kernels and (end := _config_end(masked, chevrons.end())) is not None:
            config = brackets.one_line(text, masked, chevrons.end(), end)
            for kernel in kernels:
                yield _site(masked, kernel, config)


def _config_end(masked: bytes, start: int) -> int | None:
    at: int | None = start
    while at is not None and (mark := _CLOSING.search(masked, at, start + brackets.REACH)):
        if mark[0].startswith(b">"):
            return mark.start()
        at = None if mark[0] == b";" else brackets.after_brackets(masked, mark.start())
    return None


def _kernels_before(masked: bytes, chevrons: int) -> list[Span]:
    """The kernel named before `<<<`; several where `#if` arms choose between them."""
    end = brackets.skip_space_back(masked, chevrons)
    ends = _arm_ends(masked, end) or [end]
    return [kernel for end in ends if (kernel := _kernel_ending_at(masked, end))]


def _arm_ends(masked: bytes, end: int) -> list[int]:
    """If a conditional directive ends at `end`, where the code that may precede it ends."""
    ends: list[int] = []
    for _ in range(_MOST_ARMS * 8):
        start = masked.rfind(b"\n", max(end - 400, 0), end) + 1
        directive = _CONDITIONAL.match(masked, start, end)
        if directive is None and not ends:
            break
        end = brackets.skip_space_back(masked, start)
        if directive and directive[1] == b"if":
            return ends or [end]
        if directive:
            ends.append(end)
    return ends[:_MOST_ARMS]


def _kernel_ending_at(masked: bytes, end: int) -> Span | None:
    last = masked[end - 1 : end]
    if last == b")":
        opening = brackets.before_brackets(masked, end)
        if opening is None:
            return None
        callee = brackets.word_start(masked, opening)
        wrapped = callee == opening or masked[callee:opening].isupper()
        if wrapped and (named := brackets.named_function(masked, opening, end)):
            return named[1]
        end = opening
    elif last in (b">", b"]"):
        before = brackets.before_template_arguments if last == b">" else brackets.before_brackets
        end = brackets.skip_space_back(masked, before(masked, end) or 0)
    start = brackets.word_start(masked, end)
    while start < end and masked.endswith(b"##", 0, pasted := brackets.skip_space_back(masked, start)):
        start = brackets.word_start(masked, brackets.skip_space_back(masked, pasted - 2))
    return None if masked[start:end] in (b"", b"operator") else (start, end)


def _function_launches(text: bytes, masked: bytes) -> Iterator[LaunchSite]:
    if b"aunch" in masked:
        for kernel, config in _launcher_calls(masked, 0, len(masked)):
            yield _site(masked, kernel, ", ".join(brackets.one_line(text, masked, *span) for span in config))


def _launcher_calls(masked: bytes, start: int, end: int) -> Iterator[tuple[Span, list[Span]]]:
    """Kernel and configuration arguments of each call of a launch function that opens in a range."""
    heads = (
        (call.start(), call.end() - 1)
        for call in _launcher_pattern().finditer(masked, start, end)
        if brackets.word_start(masked, call.start()) == call.start()
        and brackets.word_before(masked, call.start()) != b"define"
    )
    for _, opening, given in brackets.calls(masked, heads):
        rule = call_rules().launchers[brackets.word_before(masked, opening).decode()]
        if rule.kernel < len(given) and (named := brackets.named_function(masked, *given[rule.kernel])):
            yield named[1], [given[number] for number in rule.config if number < len(given)]


@functools.cache
def _launcher_pattern() -> re.Pattern[bytes]:
    return re.compile(rb"(?:%b)[ \t\n\\]*\(" % "|".join(call_rules().launchers).encode())


def _site(masked: bytes, kernel: Span, config: str) -> LaunchSite:
    name = b"".join(masked[kernel[0] : kernel[1]].split()).decode(errors="replace")
    return LaunchSite(name, kernel[0], config)
