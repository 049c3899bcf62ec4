"""Reads a whole pasted text: its frames, then its messages, then each in the light of the others."""

import os
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator

from xref.budget import Budget
from xref.model.traces import Frame, FramePlace
from xref.trace.clues import PROSE, Clue, Entry, read_entries
from xref.trace.formats import is_runtime
from xref.trace.locator import Locator
from xref.trace.mangling import demangle, is_mangled
from xref.trace.sources import NOTHING, Finding, Sources, Spot

_MOST_PLACES = 10
_NEIGHBOURS = 3
_ONE_STATEMENT = 2  # In lines, from a frame to the text of its exception.
_CODE_WIDTH = 240
_NUMBER = re.compile(r"\b(?:0x[0-9a-f]++|\d++)")


class Tracer:
    def __init__(self, sources: Sources, root_name: str, budget: Budget, lines: list[str]) -> None:
        self._sources, self._budget, self._lines = sources, budget, lines
        self._locator = Locator(sources, root_name, budget)
        self._findings: dict[int, Finding] = {}
        """By the number of the line."""
        self._demangled: dict[str, str] = {}
        self._entries = read_entries(lines)
        self._find_frames()
        self._find_messages()
        self._drop_namesakes_of_runtimes()
        self._sure = [(n, one.spots[0]) for n, one in sorted(self._findings.items()) if _is_sure(one)]
        self._places: dict[tuple[Spot, int], FramePlace] = {}

    def entries(self) -> list[Entry]:
        """A line that may be mere prose is left out unless there is something to say of it."""
        return [
            entry
            for entry in self._entries
            if entry.number in self._findings
            and (not entry.is_loose or self._findings[entry.number] != NOTHING or _is_symbol(entry.clue))
        ]

    def frame(self, entry: Entry, context: int) -> Frame:
        spots, note = self._findings[entry.number]
        if len(spots) > 1 and not spots[0].is_sure:
            around = self._sure_around(entry)
            spots = sorted(spots, key=lambda spot: _distance(spot, around, bool(entry.clue.message)))
            framed = [spot for spot in spots if _lines_from(spot, around) <= _ONE_STATEMENT]
            if entry.clue.label and len(framed) == 1:  # A frame shows which of them raised the exception.
                spots, note = [framed[0]._replace(is_sure=True)], ""
        if len(spots) > _MOST_PLACES:
            note += f"; the first {_MOST_PLACES} are listed"
        return Frame(
            line=entry.number,
            text=self._lines[entry.number - 1],
            places=[self._place(spot, context) for spot in spots[:_MOST_PLACES]],
            format=entry.format,
            span=(entry.span[0] + 1, entry.span[1] + 1),
            demangled=self._demangled.get(entry.clue.function, ""),
            note=note if spots else self._sources.blind_spot or note,
        )

    def _find_frames(self) -> None:
        known: dict[Clue, Finding] = {}
        for entry in self._entries:
            if entry.format == PROSE:
                continue
            if entry.clue not in known:
                if self._budget.spent():
                    continue
                known[entry.clue] = self._locator.locate(entry.clue, entry.is_loose)
                name = entry.clue.function
                if is_mangled(name) and (demangled := demangle(name)) and demangled.is_exact:
                    self._demangled[name] = demangled.text
            self._findings[entry.number] = known[entry.clue]

    def _find_messages(self) -> None:
        """A log repeats a few messages with other numbers, and each is looked for once."""
        known: dict[tuple[str, str], Finding] = {}
        for entry, text in self._messages():
            key = (_NUMBER.sub("0", text), entry.clue.label)
            if key not in known:
                if self._budget.spent():
                    continue
                known[key] = self._locator.messages.anywhere(text, entry.clue.label)
            if known[key] != NOTHING or entry.format == PROSE:
                self._findings[entry.number] = known[key]

    def _messages(self) -> Iterator[tuple[Entry, str]]:
        """Errors come before other lines, and a log's last lines before its first, in case time runs out."""
        for entry in sorted(self._entries, key=lambda entry: (entry.is_loose, -entry.number)):
            if self._findings.get(entry.number, NOTHING).spots or _is_symbol(entry.clue):
                continue
            if entry.is_loose:
                yield entry, self._lines[entry.number - 1][entry.start :]
            elif entry.clue.message:
                yield entry, entry.clue.message

    def _drop_namesakes_of_runtimes(self) -> None:
        """`main` in `python3` is not one of this tree's, unless most of that program's frames are here."""
        by_binary = defaultdict(list)
        for entry in self._entries:
            if entry.number in self._findings and entry.clue.function and not entry.clue.path:
                by_binary[entry.clue.binary].append(entry)
        for entries in (entries for binary, entries in by_binary.items() if is_runtime(binary)):
            counts = {entry.clue.function: len(self._findings[entry.number].spots) for entry in entries}
            if 2 * sum(count == 1 for count in counts.values()) <= len(counts):
                unsure = [entry.number for entry in entries if not _is_sure(self._findings[entry.number])]
                self._findings.update(dict.fromkeys(unsure, NOTHING))

    def _sure_around(self, entry: Entry) -> list[Spot]:
        at = bisect(self._sure, entry.number, key=lambda sure: sure[0])
        return [spot for _, spot in self._sure[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]]

    def _place(self, spot: Spot, context: int) -> FramePlace:
        if (spot, context) not in self._places:
            source, first = self._sources.source(spot.path), max(spot.line - context, 1)
            code = source.lines[first - 1 : spot.line + context]
            self._places[spot, context] = FramePlace(
                path=spot.path,
                line=spot.line,
                confidence="resolved" if spot.is_sure else "possible",
                column=spot.column,
                function=source.function_of(spot.line),
                language=source.language,
                first_line=first,
                code=[line[: 4 * _CODE_WIDTH].decode(errors="ignore")[:_CODE_WIDTH] for line in code],
            )
        return self._places[spot, context]


def _distance(spot: Spot, around: list[Spot], is_message: bool) -> tuple[int, int, int]:
    """Among equals, the one in the files or folders of the frames around it is the likeliest. For a message,
    the frames say more than anything else."""
    shared = (os.path.commonprefix([spot.path, other.path]).count("/") for other in around)
    in_file, in_folder = _lines_from(spot, around), -max(shared, default=0)
    return (in_file, spot.tier, in_folder) if is_message else (spot.tier, in_file, in_folder)


def _lines_from(spot: Spot, around: list[Spot]) -> int:
    return min((abs(spot.line - other.line) for other in around if other.path == spot.path), default=10**9)


def _is_sure(finding: Finding) -> bool:
    return bool(finding.spots) and finding.spots[0].is_sure


def _is_symbol(clue: Clue) -> bool:
    """Whether a line in a loose format is surely no sentence."""
    is_one_word = bool(clue.function) and " " not in clue.function
    return is_one_word or bool(clue.operator) or clue.function.startswith("void ")
