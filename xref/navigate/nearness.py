"""Orders declarations that the rules of a language cannot tell apart."""

from collections.abc import Iterable

from xref.declarations.exposure import exposure_among
from xref.model.facts import Located
from xref.navigate.workspace import Workspace
from xref.store.rank import PROSE, penalty


def is_under(path: str, folder: str) -> bool:
    """Whether a path is this file, or lies in this folder. "" is the root."""
    return not folder or path == folder or path.startswith(folder + "/")


def shared_folders(one: str, other: str) -> int:
    count = 0
    for ours, theirs in zip(one.split("/")[:-1], other.split("/")[:-1], strict=False):
        if ours != theirs:
            break
        count += 1
    return count


def distance(workspace: Workspace, origin: str, located: Located) -> tuple[int, ...]:
    """Lower is nearer to the file `origin`: itself, the preferred folder, its project, then by folder."""
    path, project_of = located.path, workspace.snapshot.project_of
    return (
        path != origin,
        not is_under(path, workspace.prefer),
        project_of(path) != project_of(origin),
        penalty(located.key) > 0 and path.rpartition("/")[0] != origin.rpartition("/")[0],
        -shared_folders(origin, path),
        penalty(located.key),
    )


def nearest_first(workspace: Workspace, origin: str, found: Iterable[Located]) -> list[Located]:
    """Definitions before declarations, and each by distance from the file `origin`."""
    by_path: dict[str, tuple[int, ...]] = {}

    def order(located: Located) -> tuple[bool, tuple[int, ...]]:
        if located.path not in by_path:
            by_path[located.path] = distance(workspace, origin, located)
        return located.decl.role != "definition", by_path[located.path]

    return sorted(found, key=order)


def likeliest_first(workspace: Workspace, origin: str, found: Iterable[Located]) -> list[Located]:
    """For a name that no scope binds: like `nearest_first`, but fields and what is private come late."""
    nearest = nearest_first(workspace, origin, found)
    exposure = exposure_among(workspace.snapshot, nearest)

    def order(located: Located) -> tuple[int, ...]:
        decl, path = located.decl, located.path
        return (
            not decl.is_symbol,
            decl.role != "definition",
            path != origin,
            not is_under(path, workspace.prefer),
            bool(origin) and workspace.snapshot.project_of(path) != workspace.snapshot.project_of(origin),
            decl.kind == "field",
            penalty(located.key) > PROSE,
            exposure(located),
        )

    return sorted(nearest, key=order)
