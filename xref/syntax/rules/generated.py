"""Tells a generated file by the banner at its top."""

import re

_HEAD_BYTES = 2048
_HEAD_LINES = 30
# Only a comment that speaks of the file counts: a generator's source also holds these words.
_BANNER = re.compile(
    rb"""^[ \t]*(?://|/?\*|\#|;|--|<!--|\.\.|"{3})[^\w\n]*(?:(?:warning|note|notice|caution)\W+)?
    (?: (?<=@)generated\b
      | (?:auto-?|auto[ ]|automatically[ ]|machine[ -])generated
        (?:[ ](?:file|code|header|by|from|with|using)\b|[^\w\n]*(?:$|do[ ]not))
      | (?:code[ ]|file[ ])?generated[ ](?:automatically|by|file)\b
      | this[ ](?:is[ ])?(?:an?[ ])?(?:source[ ]|header[ ])?(?:file|code|header)[ ]
        (?:is[ ]|was[ ]|has[ ]been[ ])?
        (?:an?[ ])?(?:auto[- ]?|automatically[ ]|machine[- ]|@)?generated\b
      | this[ ]is[ ]an?[ ](?:auto[- ]?|automatically[ ])?generated[ ](?:file|header)
      | do[ ]not[ ](?:edit|modify)\b.*generated
      | .*generated.*\bdo[ ]not[ ](?:edit|modify)\b
    )""",
    re.MULTILINE | re.VERBOSE,
)


def is_generated(text: bytes) -> bool:
    head = text[:_HEAD_BYTES].lower()
    if b"generated" not in head:
        return False
    return any(b"generated" in line and _BANNER.match(line) for line in head.split(b"\n")[:_HEAD_LINES])
