"""What an operand in assembly says of the C name behind it."""

import re

from xref.languages.roles import BRANCH_INSTRUCTIONS

# The patterns are compiled on first use: every question imports this module.
# Only ELF has these, and it adds no underscore.
_ELF_SIGNS = rb"[@%](?:function|object|progbits)\b|\.size[ \t]|\.section[ \t]++\.note|\b(?:SYM_\w+|ENDPROC)\("
_CALL_BEFORE = rb"[^;#@!]*?(?:\A|:)[ \t]*+(?i:%b)[ \t]++" % b"|".join(sorted(BRANCH_INSTRUCTIONS))
_LONGEST_LINE = 200


def may_add_underscores(masked: bytes) -> bool:
    """Mach-O and 32-bit Windows write `_name` for C's `name`."""
    return re.search(_ELF_SIGNS, masked) is None


def is_call_operand(masked: bytes, start: int) -> bool:
    """Whether a name follows a call that starts its line, and so cannot be a word of a comment."""
    line = masked[max(start - _LONGEST_LINE, 0) : start].rpartition(b"\n")[2]
    return re.fullmatch(_CALL_BEFORE, line) is not None
