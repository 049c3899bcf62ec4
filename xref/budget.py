"""How long one question may take."""

import time

PAGE_SECONDS = 3.0
EVERYTHING_SECONDS = 120.0


class Budget:
    """A deadline that remembers whether it was ever found spent, so the answer can say it was cut short."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self.ran_out = False

    @classmethod
    def for_limit(cls, limit: int | None) -> "Budget":
        """The budget for a page, or the far larger one for a whole list (`limit` None)."""
        return cls(EVERYTHING_SECONDS if limit is None else PAGE_SECONDS)

    def spent(self) -> bool:
        self.ran_out = self.ran_out or time.monotonic() > self._deadline
        return self.ran_out
