"""Notices that branches and tags have changed, and runs the pass over revisions in steps."""

from collections.abc import Callable, Container, Iterator
from typing import TYPE_CHECKING

from indexer.ledger import Ledger
from indexer.summary import Progress, Summary
from indexer.tree import Tree
from xref.history.mounts import Mount, root_mount
from xref.history.refs import mark_of_refs, places_of_refs
from xref.store.snapshot import Snapshot

if TYPE_CHECKING:
    from indexer.executors import Executor
    from indexer.revisions import RevisionPass


class Follower:
    def __init__(self, tree: Tree, ledger: Ledger, executor: Callable[[], "Executor"]) -> None:
        self._tree, self._ledger, self._executor = tree, ledger, executor
        self._running: tuple[RevisionPass, Iterator[None]] | None = None
        self._marks: dict[str, object] | None = None
        self._seen_mirrors: object = None
        self.warnings: list[str] = []
        """Those of the last pass that ended."""

    def places(self) -> list[str]:
        """On disk. If none has changed, neither have the revisions."""
        return [place for mount in self._mounts().values() for place in places_of_refs(mount.repository)]

    def follow(
        self,
        summary: Summary,
        should_stop: Callable[[], bool],
        progress: Progress | None,
        old: Snapshot | None = None,
    ) -> bool:
        """True if the revisions are current. Otherwise the next call goes on."""
        self._running = self._running or self._start_if_due(old)
        if self._running is None:
            return True
        work, steps = self._running
        for _ in steps:
            if progress and work.files_found:
                progress(work.files_done, work.files_found)
            if should_stop():
                return False
        summary.revisions_indexed += work.indexed
        summary.revisions_dropped += work.dropped
        summary.warnings = [*summary.warnings, *work.warnings]
        self._running, self.warnings = None, work.warnings
        return True

    def _start_if_due(self, old: Snapshot | None) -> "tuple[RevisionPass, Iterator[None]] | None":
        shelf = self._ledger.shelf
        if not (self._tree.meta.revisions or shelf.has_other_slots or shelf.held or shelf.missing_revisions):
            return None
        mirrors = self._tree.meta.mirrors
        seen, self._seen_mirrors = self._seen_mirrors, self._tree.site.mark() if mirrors else None
        still = mirrors.keys() if seen == self._seen_mirrors else ()
        marks = {project: mark for project, mark in (self._marks or {}).items() if project in still}
        marks |= {project: mark_of_refs(mount.repository) for project, mount in self._mounts(still).items()}
        if marks == self._marks:
            return None
        from indexer.revisions import RevisionPass  # It loads the parsers' pipeline.

        self._marks = marks
        work = RevisionPass(self._tree, self._mounts(), self._ledger, self._executor, old)
        return work, work.steps()

    def _mounts(self, without: Container[str] = ()) -> dict[str, Mount]:
        """By project. One that merely lies in another's repository, such as a home folder's, has none."""
        wanted = (p for p in self._tree.projects if p.identity and p.name in self._tree.meta.revisions)
        mounts = filter(None, (root_mount(p.name, p.folder) for p in wanted if p.name not in without))
        return {one.folder: one for one in mounts if not one.inside or one.repository.tracks(one.inside)}
