"""Compares what is on disk with what the index holds."""

import os
from collections.abc import Collection, Mapping
from itertools import filterfalse

from indexer.ledger import Ledger
from indexer.scan import Listing, Scanner, list_strays
from indexer.tree import Project, Tree, entries_of
from xref.errors import BadInput
from xref.selection import printable
from xref.store.engine import Damaged
from xref.store.snapshot import Snapshot

StalePaths = Mapping[str, Collection[str]]
"""By project, the files and folders to look at again, relative to the project. "" is the whole project."""


class Surveyor:
    """A survey gives what is there, and the ledger's paths that are no longer among that."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._scanners = {project.name: Scanner(tree, project) for project in tree.projects}

    def all(self, ledger: Ledger, old: Snapshot | None) -> tuple[Listing, list[str]]:
        """In a rebuild, `old` stands in for the projects that are absent."""
        listing, kept = Listing(), []
        for project in self._tree.projects:
            if project.identity and entries_of(project.folder):
                self._scanners[project.name].scan_all(listing)
            elif self._keep_absent(project, listing, ledger, old):
                kept.append(project.prefix)
                listing.warnings.append(f"{project.folder} is empty or missing; its files stay in the index")
        if self._tree.meta.folder_projects:
            list_strays(self._tree, listing)
        unlisted = filterfalse(listing.files.__contains__, ledger.paths())
        unlisted = filterfalse(listing.skipped.__contains__, unlisted)
        return listing, [
            path for path in unlisted if not path.startswith(tuple(kept)) or self._is_excluded(path)
        ]

    def only(self, ledger: Ledger, changes: StalePaths) -> tuple[Listing, list[str]]:
        listing, looked_at = Listing(), set()
        for project in self._tree.projects:
            paths = changes.get(project.name)
            if not paths or not entries_of(project.folder):
                continue
            if "" in paths:
                self._scanners[project.name].scan_all(listing)
                looked_at.add(project.name)
            else:
                self._scanners[project.name].scan_only(listing, paths)
                looked_at.update(printable(project.prefix + path) for path in paths)
        folders = tuple(path and path + "/" for path in looked_at)
        known = {path for path in ledger.paths() if path.startswith(folders) or path in looked_at}
        return listing, list(known.difference(listing.files, listing.skipped))

    def is_closed(self, ledger: Ledger, listing: Listing, path: str) -> bool:
        """Whether a file that a survey did not list is kept out by a rule, rather than deleted."""
        project = self._tree.project_of(path)
        if project not in self._scanners:
            return os.path.isdir(self._tree.root / ledger.meta.projects.get(project, project))
        folders = (path[: at + 1] for at, char in enumerate(path) if char == "/")
        was_passed_over = not listing.closed.isdisjoint((path, *folders))
        on_disk = self._tree.disk_path(path, ledger.files[path].disk)
        return self._is_excluded(path) or (was_passed_over and os.path.lexists(on_disk))

    def _keep_absent(self, project: Project, listing: Listing, ledger: Ledger, old: Snapshot | None) -> bool:
        """Whether the index has files of a project that is not there. A rebuild takes the stored text."""
        if old is None:
            return any(path.startswith(project.prefix) for path in ledger.files)
        try:
            stored = {path: record.disk for path, record in old.catalogue().items()}
            skipped = {skipped.path: skipped.reason for skipped in old.skipped()}
        except Damaged as error:
            raise BadInput(
                f"the old index cannot be converted without {project.folder}; restore it"
            ) from error
        prefix = project.prefix
        paths = [path for path in stored if path.startswith(prefix) and not self._is_excluded(path)]
        listing.files |= {path: stored[path] for path in paths}
        listing.skipped |= {path: reason for path, reason in skipped.items() if path.startswith(prefix)}
        return bool(paths)

    def _is_excluded(self, path: str) -> bool:
        scanner = self._scanners.get(self._tree.project_of(path))
        return scanner is not None and scanner.excludes(path)
