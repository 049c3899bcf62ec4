"""Compares what is on disk with what the index holds, a part at a time."""

import os
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace
from pyroaring import BitMap

from indexer.ledger import Ledger, Stored, stored_in
from indexer.marks import Marks
from indexer.objects import Objects
from indexer.scan import Scanner, ScanResult, list_strays
from indexer.tree import Project, Tree, entries_of
from xref.errors import BadInput
from xref.history.git import GitFailed, is_bare, read_git_file
from xref.history.mounts import Mount
from xref.history.refs import REVISIT_FILE, commit_dates, places_of_refs
from xref.history.repository import repository_at
from xref.selection import PathFilter, printable
from xref.store.compression import compress, decompress
from xref.store.engine import Damaged
from xref.store.filters import AllOf, AnyOf, Field, Filter, NumberIn
from xref.store.records import FILE, SKIPPED, DiskState, FileRecord, ProjectState, disk_stamp
from xref.store.snapshot import Snapshot
from xref.store.terms import has, has_prefix

StalePaths = Mapping[str, Collection[str]]
"""By project, the files and folders to look at again, relative to the project. "" is the whole project."""

_decode_part = Decoder(dict[str, DiskState]).decode
_IS_ENTRY = has(Field.KIND, FILE, SKIPPED)


class _Head(NamedTuple):
    commit: str | None
    revisit: str


def _head_of(project: Project) -> _Head | None:
    """None for a mirror that is not cloned."""
    folder = project.folder
    if not is_bare(folder):
        return None
    return _Head(repository_at(folder).head(), read_git_file(str(folder), REVISIT_FILE))


class Survey:
    """What one look found to differ."""

    def __init__(self, ledger: Ledger, to_retry: Collection[str] = (), marks: Marks | None = None) -> None:
        self._ledger, self._to_retry, self.marks = ledger, to_retry, marks
        self.listing = ScanResult(self._compare)
        self.files = self.stale_files = 0
        self._stale: list[bytes] = []
        self._seen = BitMap()
        self.kept: tuple[str, ...] = ()
        """The prefixes of the projects that are absent, and whose files stay."""
        self.within: tuple[str, ...] = ("",)
        """The prefixes of all that was looked at."""
        self.gone = BitMap()
        """The slots of what was looked for and not listed."""
        self.states: dict[str, ProjectState] = {}
        """Of the bare repositories that were looked at."""

    def stale(self) -> Iterator[dict[str, DiskState]]:
        """The files that are new or may have changed, in parts."""
        return map(_decode_part, map(decompress, self._stale))

    def end(self, looked_for: BitMap) -> None:
        self.listing.hand_on()
        self._seen.update(stored.slot for stored in self._ledger.find(self.listing.skipped).values())
        self.gone = looked_for - self._seen

    def slots_where(self, where: Filter) -> BitMap:
        return BitMap(self._ledger.snapshot().reader.numbers(AllOf((_IS_ENTRY, where)), "slot"))

    def _compare(self, files: dict[str, DiskState]) -> None:
        self.files += len(files)
        if self.marks:
            self.marks.add_files(files)
        if self._ledger.meta.root:  # Otherwise the index is empty.
            stamps = {
                disk_stamp(path, disk): path for path, disk in files.items() if path not in self._to_retry
            }
            is_current = NumberIn("stamp", tuple(stamps))
            unchanged = self.slots_where(is_current)
            self._seen |= unchanged
            if len(unchanged) == len(files):  # A path has one entry, so there is no need to ask which.
                return
            current = {stamps[stamp] for stamp in self._ledger.snapshot().reader.numbers(is_current, "stamp")}
            files = {path: disk for path, disk in files.items() if path not in current}
            self._seen |= self.slots_where(has(Field.OWNER, *files))
        if files:
            self.stale_files += len(files)
            self._stale.append(compress(encode(files)))


class Surveyor:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._scanners = {project.name: Scanner(tree, project) for project in tree.projects}
        self._filters = {project.name: PathFilter(project.selection) for project in tree.projects}
        self.objects = {
            project.name: Objects(tree, project, Mount(project.name, repository_at(project.folder)))
            for project in tree.projects
            if project.is_bare
        }
        self._heads: dict[str, _Head | None] = {}
        self._seen_mirrors: object = None

    def all(self, survey: Survey, ledger: Ledger, old: Snapshot | None) -> None:
        """In a rebuild, `old` stands in for the projects that are absent."""
        for project in self._tree.projects:
            is_there = project.identity and entries_of(project.folder) and self._scan_all(project, survey)
            if not is_there and self._keep_absent(project, survey.listing, ledger, old):
                survey.kept += (project.prefix,)
                if project.name not in self._tree.meta.mirrors:
                    survey.listing.warnings.append(
                        f"{project.folder} is empty or missing; its files stay in the index"
                    )
        if self._tree.meta.folder_projects:
            list_strays(self._tree, survey.listing)
        survey.end(ledger.slots - BitMap(ledger.shelf.homes.values()))

    def only(self, survey: Survey, changes: StalePaths) -> None:
        looked_at: set[str] = set()
        for project in self._tree.projects:
            paths = changes.get(project.name)
            if not paths or not (project.is_bare or entries_of(project.folder)):
                continue
            if "" not in paths:
                self._scanners[project.name].scan_only(survey.listing, paths)
                looked_at.update(printable(project.prefix + path) for path in paths)
            elif self._scan_all(project, survey):
                looked_at.add(project.name)
        below = (has_prefix(Field.OWNER, f"{path}/") if path else AllOf(()) for path in looked_at)
        survey.end(survey.slots_where(AnyOf((has(Field.OWNER, *looked_at), *below))))
        survey.within = tuple(path and path + "/" for path in looked_at)

    def gone(self, survey: Survey, ledger: Ledger) -> Iterator[Stored]:
        for stored in stored_in(ledger.snapshot(), survey.gone):
            # A very long prefix selects more than was looked at.
            if f"{stored.path}/".startswith(survey.within) and (
                not stored.path.startswith(survey.kept) or self.is_excluded(stored.path)
            ):
                yield stored

    def moved_heads(self) -> dict[str, set[str]]:
        """The bare projects that need another look, as `StalePaths`. It seldom runs a program."""
        mirrors = self._tree.meta.mirrors
        mark = self._tree.site.mark() if mirrors else None
        bare = (
            p
            for p in self._tree.projects
            if p.is_bare and (p.name not in mirrors or mark != self._seen_mirrors)
        )
        moved = {p.name: {""} for p in bare if _head_of(p) != self._heads.get(p.name)}
        self._seen_mirrors = None if moved else mark
        return moved

    def is_closed(self, ledger: Ledger, listing: ScanResult, record: FileRecord) -> bool:
        """Whether a file that a survey did not list is kept out by a rule, rather than deleted."""
        path, project = record.path, self._tree.project_of(record.path)
        if project not in self._scanners:
            folder = self._tree.root / ledger.meta.projects.get(project, project)
            return project not in ledger.meta.mirrors and os.path.isdir(folder)
        folders = (path[: at + 1] for at, char in enumerate(path) if char == "/")
        was_passed_over = not listing.closed.isdisjoint((path, *folders))
        on_disk = self._tree.disk_path(path, record.disk)
        return self.is_excluded(path) or (was_passed_over and os.path.lexists(on_disk))

    def is_excluded(self, path: str) -> bool:
        project = self._tree.project_of(path)
        inside = path[len(project) + 1 :] if project else path
        return project in self._filters and self._filters[project].excludes(inside)

    def _scan_all(self, project: Project, survey: Survey) -> bool:
        """False for a bare repository that has no head to read."""
        listing = survey.listing
        if not project.is_bare:
            self._scanners[project.name].scan_all(listing)
            return True
        repository = repository_at(project.folder)
        listing.consulted += places_of_refs(repository)
        head = self._heads[project.name] = _head_of(project)
        if head is None:
            return False
        try:
            if head.commit is None:
                if project.name not in self._tree.meta.mirrors:  # Whose remote may be new and empty.
                    listing.warnings.append(f"the HEAD of {project.folder} names no commit")
                survey.states[project.name] = ProjectState(is_bare=True)
                return False
            date = commit_dates(repository, [head.commit])[head.commit] * 10**9
            objects = self.objects[project.name]
            contents = objects.contents(head.commit)
        except GitFailed as error:
            listing.warnings.append(f"{project.folder} cannot be read: {error}")
            survey.states[project.name] = ProjectState(is_bare=True, failure=str(error))
            return False
        survey.states[project.name] = ProjectState(0, True, head.commit, objects.submodules, head.revisit)
        for path, found in contents.items():
            if isinstance(found, str):
                listing.skipped[path] = found
            else:
                listing.add(path, replace(found, mtime_ns=date))
        return True

    def _keep_absent(
        self, project: Project, listing: ScanResult, ledger: Ledger, old: Snapshot | None
    ) -> bool:
        """Whether the index has files of a project that is not there. A rebuild takes the stored text."""
        own = has_prefix(Field.OWNER, project.prefix) if project.prefix else AllOf(())
        if old is None:
            return bool(ledger.snapshot().files(own, 1))
        has_files = False
        try:
            for record in old.each_file(own):
                if not self.is_excluded(record.path):
                    listing.add(record.path, record.disk)
                    has_files = True
            listing.skipped |= {skipped.path: skipped.reason for skipped in old.skipped(own)}
        except Damaged as error:
            raise BadInput(
                f"the old index cannot be converted without {project.folder}; restore it"
            ) from error
        return has_files
