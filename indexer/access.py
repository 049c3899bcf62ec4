"""Refuses the settings under which a closed project could be read as a part of another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from indexer.mirror.site import Site
from xref.errors import BadInput
from xref.history.git import find_top, git_folders
from xref.model.access import hidden_from_some
from xref.selection import PathFilter
from xref.store.records import Meta

_Place = tuple[str, ...]
"""The steps that lead to a folder."""


def check_none_is_dropped(site: Site, recorded: Meta, folders: Mapping[str, Path]) -> None:
    """A project is opened by taking `readers` out of its table, and never by losing the table."""
    lost = (recorded.readers.keys() & recorded.projects.keys()) - site.settings.projects.keys()
    for name in sorted(lost - recorded.mirrors.keys()):
        folder = site.root / recorded.projects[name]
        for other in folders.keys() - site.settings.readers.keys() if folder.exists() else ():
            if folder.is_relative_to(folders[other]) and _takes_in(site, other, folders[other], folder):
                raise BadInput(
                    f"project {name} has readers, and these settings would open its files to all; name a file"
                    f" with --config that keeps [projects.{name}], without `readers` if it is to be open"
                )


def check_apart(site: Site, folders: Mapping[str, Path]) -> None:
    if not (rules := site.settings.readers):
        return
    on_disk = {name: folder.parts for name, folder in folders.items() if name not in site.remotes}
    in_git = {name: place for name in folders if (place := _place_in_repository(site, name, folders[name]))}
    # A repository's top reaches all of its branches, and its log tells of all of its folders.
    for outer, inner in _nested(in_git):
        if not _is_plain_copy(site, outer, inner) and inner in hidden_from_some(outer, rules):
            raise BadInput(
                f"the history of project {outer} would show {inner}, which is in the same repository;"
                f" give {outer} no readers that {inner} lacks, or take folders that lie side by side"
            )
    for outer, inner in _nested(on_disk):
        if inner in hidden_from_some(outer, rules) and _takes_in(site, outer, folders[outer], folders[inner]):
            raise BadInput(
                f"project {outer} would show the files of {inner}, which lie inside it;"
                f" exclude that folder from {outer}, or give {outer} no readers that {inner} lacks"
            )


def _is_plain_copy(site: Site, one: str, other: str) -> bool:
    """Whoever mirrors one branch twice cannot think that the two are kept apart."""
    tables = site.settings.projects
    return one in site.remotes and tables[one].branch == tables[other].branch


def _nested(places: Mapping[str, _Place]) -> Iterator[tuple[str, str]]:
    """Each project with each other one that lies at or below it."""
    at: dict[_Place, list[str]] = defaultdict(list)
    for name, place in places.items():
        at[place].append(name)
    for inner, place in places.items():
        above = (outer for depth in range(len(place)) for outer in at.get(place[: depth + 1], ()))
        yield from ((outer, inner) for outer in above if outer != inner)


def _takes_in(site: Site, project: str, own: Path, folder: Path) -> bool:
    """The project's own settings file is anyone's to change, so it does not count."""
    inside = "".join(f"{part}/" for part in folder.relative_to(own).parts)
    return not inside or PathFilter(site.settings.selection(project)).may_enter(inside)


def _place_in_repository(site: Site, project: str, folder: Path) -> _Place:
    """The remote, or the folder of git's objects, which linked work trees share; then the way down."""
    if remote := site.remotes.get(project):
        return (f"{remote.host}:{remote.repository}",)
    top = find_top(folder)
    return (str(Path(git_folders(top)[1]).resolve()), *folder.parts[len(top.parts) :]) if top else ()
