"""Compiles regexes that repeat a group possessively."""

import re
import sys
from typing import AnyStr

KEEPS_ITS_PLACE = sys.version_info >= (3, 11, 5)
"""In earlier ones, Debian 12's among them, `(?:...)*+` ends where its last, failed round stopped."""

_POSSESSIVE_GROUP_END = r"(?<!\\)(?<!\|\(\?!\))\)(?=[*+?]\+|\{\d*,\d*\}\+)"


def compile_possessive(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Where need be, each such group gets a last alternative that fails at once, which puts it back."""
    if KEEPS_ITS_PLACE:
        return re.compile(pattern, flags)
    if isinstance(pattern, str):
        return re.compile(re.sub(_POSSESSIVE_GROUP_END, "|(?!))", pattern), flags)
    return re.compile(re.sub(_POSSESSIVE_GROUP_END.encode(), b"|(?!))", pattern), flags)
