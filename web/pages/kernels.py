"""The page that draws the paths from an operator or a function to its kernels."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from flask import render_template, request

from web.context import current_index
from web.pages.chrome import preferred_folder
from web.pages.routing import blueprint, count
from xref.model.kernels import DEFAULT_DEPTH, Kernel, Kernels, LostTrail
from xref.model.symbols import Call, Place, Target

_PAGE = 100
_PLACE = re.compile(r"(?s)(.+):([0-9]{1,9}):([0-9]{1,9})")


@dataclass(slots=True)
class Branch:
    """A call, and all the paths that go on from it."""

    call: Call
    below: dict[Call, Branch] = field(default_factory=dict)
    kernel: Kernel | None = None
    rank: int = 0
    lost: LostTrail | None = None

    def run(self) -> list[Branch]:
        """This call and those that follow it, up to a fork. They are drawn as one line of stops."""
        run = [self]
        while len(run[-1].below) == 1:
            run += run[-1].below.values()
        return run


@blueprint.app_template_global()
def has_gpu_code() -> bool:
    return current_index().has_kernels()


@blueprint.get("/kernels")
def kernels() -> str:
    written, offset = request.args.get("target", "").strip(), count("offset", 0)
    depth = count("depth", DEFAULT_DEPTH, most=20)
    answer = None
    if written:
        answer = current_index().kernels(
            _target(written), depth=depth, prefer=preferred_folder(), limit=_PAGE, offset=offset
        )
    return render_template(
        "kernels.html",
        written=written,
        answer=answer,
        trees=_trees(answer, offset) if answer else {},
        depth=depth,
        offset=offset,
        limit=_PAGE,
    )


def _target(written: str) -> Target:
    place = _PLACE.fullmatch(written)
    return Place(place[1], int(place[2]), int(place[3])) if place else written


def _trees(answer: Kernels, offset: int) -> dict[str, dict[Call, Branch]]:
    """The paths, joined where they start alike, by the function that they start in."""
    trees: dict[str, dict[Call, Branch]] = {}

    def end_of(via: list[Call]) -> Branch:
        level = trees.setdefault(via[0].caller, {})
        for call in via:
            branch = level.setdefault(call, Branch(call))
            level = branch.below
        return branch

    for rank, kernel in enumerate(answer.kernels, offset + 1):
        if kernel.via:
            branch = end_of(kernel.via)
            branch.kernel, branch.rank = kernel, rank
    for lost in answer.lost:
        end_of(lost.via).lost = lost
    return trees
