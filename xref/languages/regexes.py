"""Compiles regexes that repeat a group possessively."""

import re
import sys
from typing import AnyStr

_POSSESSIVE_GROUP_END = r"(?<!\\)\)(?=[*+]\+|\{\d*,\d*\}\+)"


def compile_possessive(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Before Python 3.11.5, `(?:...)*+` ends where its last, failed round stopped. A last alternative that
    fails at once puts it back."""
    if sys.version_info >= (3, 11, 5):
        return re.compile(pattern, flags)
    if isinstance(pattern, str):
        return re.compile(re.sub(_POSSESSIVE_GROUP_END, "|(?!))", pattern), flags)
    return re.compile(re.sub(_POSSESSIVE_GROUP_END.encode(), b"|(?!))", pattern), flags)
