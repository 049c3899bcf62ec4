"""Refuses the settings under which a closed project could be read as a part of another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from xref.access import Rules, hidden_from_some
from xref.errors import BadInput
from xref.history.git import find_top, git_folders
from xref.selection import PathFilter
from xref.settings import Settings
from xref.store.records import Meta, Selection


class _Project(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def folder(self) -> Path: ...
    @property
    def selection(self) -> Selection: ...


def check_none_is_dropped(root: Path, recorded: Meta, settings: Settings, now: Sequence[_Project]) -> None:
    """A project is opened by taking `readers` out of its table, and never by losing the table."""
    for name in sorted(recorded.readers.keys() & recorded.projects.keys() - settings.projects.keys()):
        folder = root / recorded.projects[name]
        for project in now:
            if project.name not in settings.readers and folder.exists() and _takes_in(project, folder):
                raise BadInput(
                    f"project {name} has readers, and these settings would open its files to all; name a file"
                    f" with --config that keeps [projects.{name}], without `readers` if it is to be open"
                )


def check_apart(projects: Sequence[_Project], rules: Rules) -> None:
    """One repository's top reaches all of its branches, and its log tells of all of its folders."""
    if not rules:
        return
    places = {project.name: _place_in_repository(project.folder) for project in projects}
    for outer in projects:
        hidden, own = hidden_from_some(outer.name, rules), places[outer.name]
        for inner in (project for project in projects if project.name in hidden):
            mend = f"give {outer.name} no readers that {inner.name} lacks"
            other = places[inner.name]
            if own and other and own[0] == other[0] and _starts_with(other[1], own[1]):
                raise BadInput(
                    f"the history of project {outer.name} would show {inner.name}, which is in the same"
                    f" repository; make projects of folders that lie side by side, or {mend}"
                )
            if _takes_in(outer, inner.folder):
                raise BadInput(
                    f"project {outer.name} would show the files of {inner.name}, which lie inside it;"
                    f" exclude that folder from {outer.name}, or {mend}"
                )


def _takes_in(project: _Project, folder: Path) -> bool:
    if not _starts_with(folder.parts, project.folder.parts):
        return False
    inside = "".join(f"{part}/" for part in folder.parts[len(project.folder.parts) :])
    # The project's own settings file is anyone's to change, so it does not count.
    rules = PathFilter(Selection(exclude=project.selection.exclude))
    return not inside or rules.may_enter(inside)


def _starts_with(parts: tuple[str, ...], start: tuple[str, ...]) -> bool:
    return parts[: len(start)] == start


def _place_in_repository(folder: Path) -> tuple[Path, tuple[str, ...]] | None:
    """The folder of git's objects, which linked work trees share, and the way down from the top."""
    top = find_top(folder)
    return (Path(git_folders(top)[1]).resolve(), folder.parts[len(top.parts) :]) if top else None
