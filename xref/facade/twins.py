"""A CUDA file and its HIP twin, compared."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from xref.errors import NotFound, TooLarge
from xref.facade.base import question
from xref.facade.files import FileQuestions
from xref.facade.navigation import NavigationQuestions
from xref.history.diff import diff_lines
from xref.languages.hipify import is_added_by_hipify, without_renames
from xref.model.history import DiffLine, Hunk, TwinDiff

_LARGEST_TWIN = 2_000_000


class TwinQuestions(FileQuestions, NavigationQuestions):
    @question
    def twin_diff(self, path: str, other: str | None = None, *, context: int | None = 3) -> TwinDiff:
        """How a file and one of its twins differ, apart from the names that hipify changes.
        With `context` None, one hunk holds every line."""
        twins = [one.path for one in self.twin(path).twins if one.exists]
        other = other or next(iter(twins), None)
        if other is None or other not in twins:
            raise NotFound(
                f"the index holds no such CUDA or HIP twin of {path}; `xref twin` tells where one would be"
            )
        infos = sorted(
            (self.file(path), self.file(other)), key=lambda info: (info.generated, info.language == "hip")
        )
        if max(info.size for info in infos) > _LARGEST_TWIN:
            raise TooLarge(
                f"twins of more than {_LARGEST_TWIN:,} bytes are not compared; download them instead"
            )
        old, new = (self.read(info.path).lines for info in infos)
        hunks = _compared(old, new, context)
        return TwinDiff(infos[0].path, infos[1].path, old, hunks, sum(map(_lines_changed, hunks)))


def _compared(old: Sequence[str], new: Sequence[str], context: int | None) -> list[Hunk]:
    def as_written(line: DiffLine) -> DiffLine:
        return replace(line, text=new[line.new_line - 1] if line.new_line else old[(line.old_line or 0) - 1])

    hunks = diff_lines(without_renames(old), without_renames(new), context=context)
    return [replace(hunk, lines=list(map(as_written, hunk.lines))) for hunk in hunks]


def _lines_changed(hunk: Hunk) -> int:
    """A line that takes the place of another counts once, and hipify's own additions not at all."""
    total = 0
    for _, run in groupby(hunk.lines, key=lambda line: line.kind == "same"):
        kinds = [line.kind for line in run if not is_added_by_hipify(line.text)]
        total += max(kinds.count("removed"), kinds.count("added"))
    return total
