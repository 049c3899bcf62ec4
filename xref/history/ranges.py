"""Revisions to compare, as people write them."""

import re
from typing import NamedTuple


class Range(NamedTuple):
    old: str | None = None
    new: str | None = None
    merge_base: bool = False


def parse_range(written: str | None) -> Range:
    """Nothing, `REV`, `OLD..NEW` or `OLD...NEW`. As in git, an end that is left out is the head."""
    if written is None:
        return Range()
    ends = re.fullmatch(r"(?s)(.*?)(\.\.\.?)(.*)", written)
    return Range(ends[1] or "HEAD", ends[3] or "HEAD", ends[2] == "...") if ends else Range(new=written)
