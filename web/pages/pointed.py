"""The name that a request points at, and where a click on it leads."""

import re
from dataclasses import dataclass, field

from flask import request

from web.context import current_index
from web.pages.chrome import index_summary, preferred_folder
from web.pages.colours import included_file
from xref.errors import BadInput
from xref.model.explanations import Explanation
from xref.model.symbols import Definition, Place
from xref.model.timeline import WITHOUT_TIMELINE
from xref.text import word_pattern

_TYPE_KINDS = frozenset({"class", "struct", "union", "trait", "interface"})
CALLABLE_KINDS = frozenset({"function", "method", "macro"})


@dataclass(frozen=True, slots=True)
class Pointed:
    """The name at a place, and what it may mean, best first."""

    place: Place
    name: str
    candidates: list[Definition]
    missing_include: str = ""
    """What an `#include` line at the place names, if that is not in the tree."""
    explanation: Explanation = field(default_factory=Explanation)

    @property
    def is_operator(self) -> bool:
        """It is pointed at by a token that is no name, such as `+`, `delete` or a literal's suffix."""
        names = {one.name for one in self.candidates}
        return bool(names) and (
            not self.name.isidentifier() or f'operator""{self.name}' in names or self.name == "delete"
        )

    @property
    def title(self) -> str:
        return self.candidates[0].name if self.is_operator else self.name

    @property
    def at(self) -> str:
        return f"{self.place.line}:{self.place.column}"

    @property
    def elsewhere(self) -> list[Definition]:
        here = (self.place.path, self.place.line, self.place.column)
        return [one for one in self.candidates if (one.path, one.line, one.column) != here]

    @property
    def defined_here(self) -> Definition | None:
        """The definition at the place, or a declaration there that leads nowhere else."""
        elsewhere = self.elsewhere
        here = (one for one in self.candidates if one not in elsewhere)
        return next((one for one in here if one.role == "definition" or not elsewhere), None)

    @property
    def destination(self) -> Definition | None:
        """Where a click leads without asking: the one definition, or else the one declaration."""
        if self.defined_here:
            return None
        elsewhere = self.elsewhere
        best = [one for one in elsewhere if one.confidence == "resolved"] or elsewhere
        best = [one for one in best if one.role == "definition"] or best
        return best[0] if len(best) == 1 and best[0].confidence == "resolved" else None

    @property
    def symbol(self) -> Definition | None:
        return self.defined_here or self.destination or next(iter(self.candidates), None)

    @property
    def tabs(self) -> list[str]:
        """The questions that make sense for this kind of symbol."""
        symbol, tabs = self.symbol, ["references", "definitions"]
        if symbol is None:
            return [] if self.name in ("auto", "decltype") else [*tabs, "callers"]
        if symbol.kind == "file":
            return ["definitions"]
        if self.explanation.expansion:
            tabs.append("expansion")
        if self.explanation.is_template:
            tabs.append("specialisations")
        if symbol.space == "global":
            tabs.append("launches")
        if symbol.kind in CALLABLE_KINDS:
            tabs += ["callers", "callees"]
        if symbol.kind in _TYPE_KINDS:
            tabs.append("hierarchy")
        if symbol.kind in ("method", "field"):
            tabs.append("implementations")
        if symbol.kind not in WITHOUT_TIMELINE and index_summary().revisions:
            tabs.append("timeline")
        return tabs


def pointed_at(path: str) -> Pointed:
    position = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", request.args.get("at", ""))
    if position is None:
        raise BadInput("at must be a line and a column, such as at=12:5")
    index, place = current_index(), Place(path, int(position[1]), int(position[2]))
    candidates = index.definition(place, prefer=preferred_folder()).definitions
    text = "".join(index.read(path, first_line=place.line, last_line=place.line).lines)
    if not candidates and (included := included_file(text)):
        return Pointed(place, "", [], included)
    words = word_pattern().finditer(text)
    name = next((word[0] for word in words if word.start() < place.column <= word.end()), "")
    explanation = index.explain(place, prefer=preferred_folder())
    if token := explanation.token:
        if token.end_column <= place.column:  # In `a+b` a built-in `+` is nothing, though it touches `a`.
            return Pointed(place, "", [])
        name = token.text
    return Pointed(place, name, candidates, explanation=explanation)
