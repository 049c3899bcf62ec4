"""A CUDA file and its HIP twin, compared."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from flask import render_template, request

from web.context import current_index
from web.pages.diffs import diff_view
from web.pages.routing import blueprint, choice, count, is_on
from xref.errors import NotFound, TooLarge
from xref.history.diff import diff_lines
from xref.languages.hipify import is_added_by_hipify, without_renames
from xref.model.history import DiffLine, Hunk

_LARGEST_TWIN = 2_000_000


@blueprint.get("/twin/<tree:path>")
def twin(path: str) -> str:
    index = current_index()
    twins = [one.path for one in index.twin(path).twins if one.exists]
    other = request.args.get("with") or next(iter(twins), None)
    if other is None or other not in twins:
        raise NotFound(
            f"the index holds no such CUDA or HIP twin of {path}; `xref twin` tells where one would be"
        )
    infos = sorted(
        (index.file(path), index.file(other)), key=lambda info: (info.generated, info.language == "hip")
    )
    if max(info.size for info in infos) > _LARGEST_TWIN:
        raise TooLarge(f"twins of more than {_LARGEST_TWIN:,} bytes are not compared; download them instead")
    old, new = (index.read(info.path).lines for info in infos)
    hunks = _compared(old, new, context=None if is_on("full") else 3)
    layout = choice("view", "split", "unified")
    return render_template(
        "twin.html",
        path=path,
        old_path=infos[0].path,
        new_path=infos[1].path,
        view=diff_view(
            hunks, infos[0].path, split=layout == "split", offset=count("offset", 0), old_lines=old
        ),
        changed=sum(map(_lines_changed, hunks)),
        layout=layout,
    )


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
