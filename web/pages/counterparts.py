"""Where a line or a name of one revision is in another, so that switching keeps the reader's place."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from xref import Index
from xref.errors import XrefError
from xref.facade.texts import unchanged_lines
from xref.model.facts import FUNCTION_KINDS
from xref.model.symbols import Place, Symbol
from xref.text import word_pattern

_LARGEST_COMPARED = 2_000_000
_MOST_TRIED = 5


class Crossing:
    def __init__(self, index: Index, start: str, to: str) -> None:
        self._here, self._there, self.to = index.at(start), index.at(to), to

    def starting_at(self, start: str) -> "Crossing":
        return Crossing(self._here, start, self.to)

    def line(self, path: str, line: int) -> tuple[str, int]:
        """The same line; else the symbol around it, wherever that went; else the nearest line. 0 is none."""
        if not self._here.holds(path):
            return path, 0
        there = self._path(path)
        same = self._lines(path, there) if line else {}
        if line in same:
            return there, same[line]
        around = [
            one
            for one in (self._here.outline(path).symbols if line else ())
            if one.line <= line <= one.end_line and one.kind != "namespace"
        ]
        above = max((each for each in same if each < line), default=0)
        if around and (symbol := self._symbol(around[-1])):
            is_inside = symbol.path == there and symbol.line <= same.get(above, 0) < symbol.end_line
            return symbol.path, same[above] + 1 if is_inside else symbol.line
        return there, same.get(above, 0)

    def place(self, place: Place) -> Place | str:
        """The name instead, if it is not there, or if it is not sure which of several it became."""
        text = "".join(self._here.read(place.path, first_line=place.line, last_line=place.line).lines)
        words = (
            word[0] for word in word_pattern().finditer(text) if word.start() < place.column <= word.end()
        )
        found = [one for one in self._here.definition(place).definitions if one.confidence == "resolved"]
        here = [one for one in found if Place(one.path, one.line, one.column) == place]
        for symbol in (*here, *found):
            if other := self._symbol(symbol):
                return Place(other.path, other.line, other.column)
        there = self._path(place.path)
        is_local = not found or found[0].kind in ("local", "argument", "template_parameter")
        if is_local and (line := self._lines(place.path, there).get(place.line)):
            return Place(there, line, place.column)
        return found[0].qualified_name if found else next(words, text.strip())

    def _symbol(self, symbol: Symbol) -> Symbol | None:
        with suppress(XrefError):
            return self._here.counterpart(Place(symbol.path, symbol.line, symbol.column), self.to)
        return None

    def _path(self, path: str) -> str:
        """A file that has moved is a new one that is much like it."""
        if self._there.holds(path):
            return path
        came = (each for each in self._candidates(path) if not self._here.holds(each))
        return next((each for each in islice(came, _MOST_TRIED) if self._is_alike(path, each)), path)

    def _candidates(self, path: str) -> Iterator[str]:
        """Those with its bytes, with one of its first definitions, or with its name."""
        same = self._there.search(f"sha256:{self._here.file(path).sha256}", lines=0).files
        yield from (file.path for file in same)
        defined = [one for one in self._here.outline(path).symbols if one.kind in FUNCTION_KINDS]
        yield from (other.path for one in defined[:_MOST_TRIED] if (other := self._symbol(one)))
        name = path.rpartition("/")[2]
        yield from (each for each in self._there.find_files(name).paths if f"/{each}".endswith(f"/{name}"))

    def _is_alike(self, path: str, there: str) -> bool:
        return 3 * len(self._lines(path, there)) >= 2 * self._here.file(path).lines

    def _lines(self, path: str, there: str) -> dict[int, int]:
        """Those that are unchanged."""
        sides = (self._here, path), (self._there, there)
        if not self._there.holds(there) or any(
            index.file(at).size > _LARGEST_COMPARED for index, at in sides
        ):
            return {}
        old, new = (index.read(at).lines for index, at in sides)
        return unchanged_lines(old, new)
