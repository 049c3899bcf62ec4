"""The settings of mirrors and of groups of projects."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta, Struct

_WEEK_MINUTES = 7 * 24 * 60


class MirrorSettings(Struct, frozen=True, forbid_unknown_fields=True):
    folder: str = ""
    """Empty means one in the index's folder."""
    interval_minutes: Annotated[float, Meta(gt=0, le=_WEEK_MINUTES)] = 10
    stale_minutes: Annotated[float, Meta(ge=0, le=52 * _WEEK_MINUTES)] = 60
    at_once: Annotated[int, Meta(ge=1, le=64)] = 4
    answer_seconds: Annotated[float, Meta(gt=0, le=3600)] = 30
    fetch_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 3600
    submodules: bool | tuple[str, ...] = True
    forge: str = ""


def groups_by_project(
    groups: Mapping[str, Sequence[str]], projects: Collection[str], warnings: list[str]
) -> dict[str, tuple[str, ...]]:
    """The groups of each project that is in any. A member is a glob of projects, or another group."""
    members: dict[str, set[str]] = {group: set() for group in groups}
    for group, globs in groups.items():
        for glob in (glob for glob in globs if glob not in groups):
            found = {glob} if glob in projects else {name for name in projects if fnmatchcase(name, glob)}
            members[group] |= found
            if not found:
                warnings.append(f"project_groups.{group}: no project matches {glob!r}")
    found_in: dict[str, list[str]] = {}
    for group in sorted(groups):
        reached, newest = set[str](), {group}
        while newest:
            reached |= newest
            newest = {inner for each in newest for inner in groups[each] if inner in groups} - reached
        for project in set().union(*(members[each] for each in reached)):
            found_in.setdefault(project, []).append(group)
    return {project: tuple(found_in[project]) for project in sorted(found_in)}
