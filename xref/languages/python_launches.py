"""Launches as Triton and Numba write them: `kernel[grid](...)`."""

from xref.languages import brackets
from xref.languages.binding import Resolver
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS


def launch_config(text: bytes, masked: bytes, end: int) -> str | None:
    """For the name that ends at an offset, the `grid` of `name[grid](...)`.
    Only if the name is a function's is that a launch."""
    closed = brackets.after_brackets(masked, end) if masked.startswith(b"[", end) else None
    if closed is None or not masked.startswith(b"(", closed):
        return None
    return brackets.one_line(text, masked, end + 1, closed - 1)


def is_python_launch(resolver: Resolver, source: Source, start: int, end: int) -> bool:
    """Whether the name in `name[grid](...)` is a function's, and not that of a table of functions."""
    if launch_config(source.text, source.masked, end) is None:
        return False
    return any(one.decl.kind in FUNCTION_KINDS for one in resolver.bind(source, start, end).found[:1])
