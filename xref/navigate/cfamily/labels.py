"""The labels that `goto` leads to. They have a name space of their own, and are not among a file's facts."""

import re

from xref.facts import Decl
from xref.navigate.binding import OUTSIDE, Binding
from xref.navigate.source import Source
from xref.syntax.brackets import in_directive, skip_space_back, word_before

_COLON = re.compile(rb"[ \t]*:(?!:|[ \t]*\d)")  # Not that of a qualifier, or of an unnamed bit-field.
_OTHER_LABELS = frozenset({"default", "public", "protected", "private"})


def label_meant(source: Source, name: str, start: int, end: int) -> Binding | None:
    """None unless the name follows `goto`, or is a label in a function."""
    masked = source.masked
    is_jump = word_before(masked, start) == b"goto"
    if not is_jump and (name in _OTHER_LABELS or not _is_label(masked, start, end)):
        return None
    function = source.scope_at(start)
    if function is None or not function.is_function:
        return OUTSIDE if is_jump else None
    labels = [
        source.locate(_declaration(source, name, at, at + end - start))
        for at in source.occurrences(name)
        if function.start <= at < function.end and _is_label(masked, at, at + end - start)
    ]
    return Binding(labels, True)


def _is_label(masked: bytes, start: int, end: int) -> bool:
    """A name and a colon where a statement starts, unlike `case a:`, `b ? a : c` and `int a : 1`."""
    if not _COLON.match(masked, end):
        return False
    before = skip_space_back(masked, start)
    if masked.endswith(b":", 0, before):
        return not masked.endswith(b"::", 0, before) and b"\n" in masked[before:start]
    if masked.endswith((b";", b"{", b"}"), 0, before):
        return True
    return (
        b"\n" in masked[before:start] and in_directive(masked, before - 1) and not in_directive(masked, start)
    )


def _declaration(source: Source, name: str, start: int, end: int) -> Decl:
    line = source.line_at(start) - source.first_line + 1
    return Decl(name, "label", line, source.column_at(start), line, start, start, end, end)
