"""OpenGrok's projects and paths. A single root appears as one project, named after its folder."""

from dataclasses import dataclass, field
from functools import partial

from flask import request

from web.context import current_index, is_in_tree

_PROJECT_ARGUMENTS = ("project", "projects", "projects[]")


@dataclass(frozen=True, slots=True)
class Projects:
    names: tuple[str, ...]
    root_name: str = ""
    """For a single root: the name that OpenGrok's paths start with, and the index's paths lack."""
    groups: dict[str, list[str]] = field(default_factory=dict)

    def outer_path(self, path: str) -> str:
        """OpenGrok's spelling of a path of the index."""
        return "/" + "/".join(filter(None, (self.root_name, path)))

    def index_path(self, given: str, *, prefer_as_given: bool = False) -> str:
        """The index's spelling of a path that may have extra slashes, and may start with the root's name.

        If the root holds a folder of its own name, the reading that exists wins. If both do, it is
        OpenGrok's, unless `prefer_as_given`: xref's own links must keep their meaning.
        """
        path = "/".join(filter(None, given.split("/")))
        first, _, rest = path.partition("/")
        exists = partial(is_in_tree, current_index())
        if not self.root_name or first != self.root_name or not exists(first):
            return rest if first == self.root_name else path
        readings = (path, rest) if prefer_as_given else (rest, path)
        return next(filter(exists, readings), readings[0])

    def requested(self) -> list[str]:
        """The project names in the request, known or not. Empty means all."""
        if request.args.get("searchall") == "true":
            return []
        values = [value for name in _PROJECT_ARGUMENTS for value in request.args.getlist(name)]
        names = [name for value in values for name in ([value] if value in self.names else value.split(","))]
        names += [name for group in request.args.getlist("group") for name in self.groups.get(group, ())]
        return list(dict.fromkeys(filter(None, (name.strip().strip("/") for name in names))))

    def chosen(self) -> list[str]:
        return [name for name in self.requested() if name in self.names]

    def chosen_folders(self) -> list[str]:
        """Where a search for the chosen projects looks. Empty means everywhere."""
        return [] if self.root_name else self.chosen()


def current_projects() -> Projects:
    summary = current_index().summary()
    if summary.projects:
        return Projects(tuple(summary.projects), groups=summary.groups)
    name = summary.name or "root"
    return Projects((name,), name)
