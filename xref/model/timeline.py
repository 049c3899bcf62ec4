"""In which releases a symbol came, changed and went."""

from dataclasses import dataclass, field

from xref.model.changes import ChangedSymbol
from xref.model.history import Hunk
from xref.model.symbols import Listing, Symbol

WITHOUT_TIMELINE = frozenset({"local", "argument", "template_parameter", "file", "namespace", "module"})
"""Kinds of symbol that are not stored, or are opened in many places."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Event(ChangedSymbol):
    """A symbol as a revision has it; if it was removed, as the one before had it."""

    revision: str
    """Empty for the working tree."""
    previous: str | None
    """The revision that it is compared with. None for the first: the symbol may be older than that."""
    symbol: int
    """Whose event it is: a place in the timeline's `symbols`."""
    hunks: list[Hunk] = field(default_factory=list)
    """How its lines differ. Their numbers count in the files."""

    @property
    def found_in(self) -> str:
        """The revision that has the place."""
        return self.previous or "" if self.change == "removed" else self.revision

    @property
    def note(self) -> str:
        """What else there is to say of it."""
        if self.previous is None:
            return "or earlier"
        has_new_name = self.old_qualified_name not in (None, self.qualified_name)
        origins = [self.old_path] * (self.old_path not in (None, self.path)) + [
            self.old_qualified_name
        ] * has_new_name
        return f"from {', '.join(filter(None, origins))}" if origins else ""


@dataclass(frozen=True, slots=True)
class Timeline(Listing):
    events: list[Event]
    """Oldest first."""
    symbols: list[Symbol]
    """The overloads and namesakes that the name stands for, each as it was last."""
    total: int = 0
    revisions: list[str] = field(default_factory=list)
    """Those that were compared, in that order."""
    unreleased: list[Event] = field(default_factory=list)
    """How the working tree differs from the last of them. Only on the last page, and not with a glob."""

    def by_symbol(self) -> list[tuple[Symbol, list[Event]]]:
        """The symbols that have events on this page, each with those."""
        events: dict[int, list[Event]] = {}
        for event in (*self.events, *self.unreleased):
            events.setdefault(event.symbol, []).append(event)
        return [(self.symbols[number], events[number]) for number in sorted(events)]
