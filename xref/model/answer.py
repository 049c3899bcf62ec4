"""What every answer says about itself."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    truncated: bool = False
    """The answer may be incomplete or out of date. Asking for one page of a list does not make it so."""
    caveat: str = ""
    """Why, if it is `truncated`."""
    total_is_exact: bool = True
    """False if a total is an estimate, and always if the answer is `truncated`."""

    def with_caveat(self, caveat: str) -> Self:
        caveat = "; and ".join(part for part in caveat.split("; and ") if part not in self.caveat)
        if not caveat:
            return self
        both = f"{self.caveat}; and {caveat}" if self.caveat else caveat
        return replace(self, truncated=True, caveat=both, total_is_exact=False)


@dataclass(frozen=True, slots=True)
class Lag:
    """The index is known to be behind its tree."""

    since: float
    """Seconds since the epoch."""
    failure: str = ""
    """Why updates fail. Empty if one is merely under way."""
