"""Brings the punctuation of expressions to one spelling, so that one reader serves all languages.

In plain code a dot or `::` selects a member, `SIGIL` marks a variable, and `ROOT` a name that is looked up
from the top. Every offset stays.
"""

import re

SIGIL, ROOT = "#", "$"

_ARROWS = ((rb"\.", b"+"), (rb"->", b" ."))
_REWRITES: dict[str, tuple[tuple[bytes, bytes], ...]] = {
    "fortran": ((rb"[.:&]", b" "), (rb"%", b".")),
    "lua": ((rb"#", b" "), (rb"(?<!:):(?!:)", b".")),
    "perl": (*_ARROWS, (rb"\$#(?=\w)", b" #"), (rb"[$@%](?=\w)", b"#")),
    "php": (
        *_ARROWS,
        (rb"::\$", b"  ."),
        (rb"\$", b"#"),
        (rb"(?<=\w)\\", b"."),
        (rb"\\", b"$"),
    ),
    "protobuf": ((rb"(?<![\w)])\.", b"$"),),
    "ruby": ((rb"&\.", b" ."), (rb"@@", b" #"), (rb"@", b"#"), (rb"(?<![\w)])::", b" $")),
    "systemverilog": ((rb"#", b" "),),
}


def plain_code(masked: bytes, language: str) -> bytes:
    for pattern, replacement in _REWRITES.get(language, ()):
        masked = re.sub(pattern, replacement, masked)
    return masked
