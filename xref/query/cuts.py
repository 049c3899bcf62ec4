"""The caps that keep a page quick. Whoever reaches one says so here, and the answer passes it on."""


class Cuts:
    def __init__(self, *, wants_all: bool) -> None:
        self.wants_all = wants_all
        """A whole list was asked for, so a cap that only saves time does not apply."""
        self.causes: list[str] = []

    def note(self, cause: str) -> None:
        if cause not in self.causes:
            self.causes.append(cause)
