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
    if b"generated" not in text[:_HEAD_BYTES].lower():
        return False
    lines = text[:_HEAD_BYTES].split(b"\n")[:_HEAD_LINES]
    return any(
        _BANNER.match(line.lower()) and not _continues_sentence(previous, line)
        for previous, line in zip([b"", *lines], lines, strict=False)
        if b"generated" in line.lower()
    )


def _continues_sentence(previous: bytes, line: bytes) -> bool:
    return previous.rstrip().rpartition(b" ")[2].isalpha() and line.lstrip(b" \t/*#")[:1].islower()
