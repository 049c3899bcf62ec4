"""What macro rules and pattern rules share."""

import re
from collections.abc import Mapping
from typing import Any

from xref.model.facts import Decl

LONGEST_NAME = 512
FIELD = re.compile(r"\{(\w*)\}")
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def compile_re2(pattern: str) -> Any:
    """A pattern for bytes that matches in linear time. Raises `re2.error`."""
    import re2

    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern.encode(errors="replace"), options)


def fill(template: str, fields: Mapping[str, str]) -> str:
    """A name from its template; empty if a field is missing. Unlike `str.format`, it only substitutes."""
    if not all(fields.get(name) for name in FIELD.findall(template)):
        return ""
    return FIELD.sub(lambda field: fields[field[1]], template)


def set_positions(decls: list[Decl], text: bytes) -> list[Decl]:
    """Sorts declarations and fills in their lines and columns from their offsets, in one pass."""
    decls.sort(key=lambda decl: decl.offset)
    line, column, at = 1, 1, 0
    for decl in decls:
        if breaks := text.count(b"\n", at, decl.offset):
            line, column, at = line + breaks, 1, text.rfind(b"\n", at, decl.offset) + 1
        column += len(text[at : decl.offset].translate(None, _CONTINUATION_BYTES))
        at = decl.offset
        decl.line, decl.column = line, column
        decl.end_line = line + text.count(b"\n", at, decl.end - 1)
    return decls
