"""Keeps the indexed revisions equal to the branches and tags that the settings name.

A revision is made as an edit of a neighbour, so it costs only the files in which they differ. It appears
whole, in one commit. Files that a stopped run has stored are found again by their content.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby, islice
from typing import Protocol

from msgspec.msgpack import encode
from msgspec.structs import replace
from pyroaring import AbstractBitMap, FrozenBitMap

from indexer.executors import Executor
from indexer.extracted import Extracted
from indexer.ledger import EVERY_FILE, Draft, Ledger
from indexer.macros import settle
from indexer.objects import Contents, Objects
from indexer.pipeline import extract_all
from indexer.shelf import Content
from indexer.sources import NEVER_OPENED, RawFile, Skip
from indexer.tree import Project, Tree
from xref.history.git import GitFailed
from xref.history.mounts import Mount
from xref.history.refs import commit_dates, matching_refs
from xref.model.access import audiences
from xref.selection import PathFilter
from xref.store.filters import AllOf, Field
from xref.store.records import DiskState, FileRecord, stamp_of
from xref.store.snapshot import Snapshot
from xref.store.terms import has, has_prefix
from xref.store.views import OF_REVISION, StoredRevision, Views

MOST_REVISIONS = 5000
# The new files of several revisions are extracted together, so that no worker waits for the next one.
_FILES_IN_GROUP = 20_000
_LOOKED_UP_AT_ONCE = 200
_COMMIT_SECONDS = 15.0

_File = tuple[str, DiskState]


@dataclass
class _Edit:
    """How a revision differs from its base."""

    revision: StoredRevision
    base: FrozenBitMap | None
    """None for the revision that is made just before."""
    changed: Contents
    removed: list[str]
    has_new_rules: bool


class _Origin(Protocol):
    """Where one project's files come from."""

    def contents(self, revision: StoredRevision) -> Contents: ...

    def read(self, wanted: Iterable[_File]) -> Iterator[RawFile | Skip]: ...


class _Repository:
    def __init__(self, tree: Tree, project: Project, mount: Mount) -> None:
        self._project, self._objects = project.name, Objects(tree, project, mount)

    def contents(self, revision: StoredRevision) -> Contents:
        return self._objects.contents(revision.commits[self._project])

    def read(self, wanted: Iterable[_File]) -> Iterator[RawFile | Skip]:
        return self._objects.read(wanted)


class _Kept:
    """The index's own copy, for a project whose repository is out of reach."""

    def __init__(self, project: Project, views: Callable[[], Views]) -> None:
        self._project, self._views = project, views
        self._filter = PathFilter(project.selection)

    def contents(self, revision: StoredRevision) -> Contents:
        snapshot, prefix = Snapshot(self._views()).at(revision.name), self._project.prefix
        own = has_prefix(Field.OWNER, prefix) if prefix else AllOf(())
        found: Contents = {skipped.path: skipped.reason for skipped in snapshot.skipped(own)}
        for record in snapshot.each_file(own):
            found[record.path] = DiskState(record.disk.size, 0, blob=record.sha256)
        return {path: each for path, each in found.items() if not self._filter.excludes(path[len(prefix) :])}

    def read(self, wanted: Iterable[_File]) -> Iterator[RawFile | Skip]:
        for path, disk in wanted:
            views = self._views()
            where = AllOf((has(Field.OWNER, path), has(Field.SHA256, disk.blob)))
            snapshot = Snapshot(views, slots=FrozenBitMap(views.reader.numbers(where, "slot", 1)))
            yield RawFile(path, self._project.name, snapshot.original(snapshot.file(path)), disk)


class RevisionPass:
    def __init__(
        self,
        tree: Tree,
        mounts: dict[str, Mount],
        ledger: Ledger,
        executor: Callable[[], Executor],
        old: Snapshot | None,
    ) -> None:
        """`mounts` are the repositories that can be reached, by project. `old` is what a rebuild replaces."""
        self._tree, self._mounts, self._ledger, self._executor = tree, mounts, ledger, executor
        self._shelf, self._audiences = ledger.shelf, audiences(tree.meta.readers)
        self._earlier: Callable[[], Views] = (lambda: old.views) if old else self._shelf.views
        self._origins: dict[str, _Origin] = {}
        self._unmatched: set[str] = set()
        """The projects that are known to have no revision."""
        self._next_commit = 0.0
        self.warnings: list[str] = []
        self.indexed = self.dropped = self.files_done = self.files_found = 0

    def steps(self) -> Iterator[None]:
        """Between two steps the default view may be updated."""
        shelf, wanted = self._shelf, self._wanted()
        stored = shelf.views().revisions()
        due = [one for one in wanted.values() if _differs(one, stored.get(one.name))]
        due.sort(key=lambda revision: (revision.date, revision.name))
        shelf.missing_revisions = {one.name: dict.fromkeys(one.commits, "") for one in due}
        shelf.drop_revisions(stored.keys() - wanted.keys())
        self.dropped = len(stored.keys() - wanted.keys())
        self._commit()
        # A revision that is due may be replaced before another could be made from it.
        steady = [
            one for name, one in stored.items() if name in wanted and name not in shelf.missing_revisions
        ]
        shelf.is_drafting = True
        yield from self._index(due, steady, stored)
        shelf.is_drafting = False
        if shelf.has_other_slots or shelf.held:
            shelf.recount_held()
            shelf.sweep()
        self._commit()

    def _wanted(self) -> dict[str, StoredRevision]:
        found: dict[str, StoredRevision] = {}
        for project in self._tree.projects:
            if globs := self._tree.meta.revisions.get(project.name):
                for name, (commit, date) in self._refs_of(project, globs).items():
                    revision = found.setdefault(name, StoredRevision(name, {}, {}))
                    revision.commits[project.name], revision.dates[project.name] = commit, date
        self._warn_of_unmatched()
        if len(found) > MOST_REVISIONS:
            self.warnings.append(f"over {MOST_REVISIONS:,} revisions match, so only the newest are indexed")
        newest = sorted(found.values(), key=lambda revision: -revision.date)[:MOST_REVISIONS]
        return {one.name: replace(one, rules=self._rules_of(one)) for one in newest}

    def _warn_of_unmatched(self) -> None:
        """Globs that projects share need not match in each."""
        wanted = self._tree.meta.revisions
        useful = {glob for name, globs in wanted.items() if name not in self._unmatched for glob in globs}
        if idle := dict.fromkeys(glob for globs in wanted.values() for glob in globs if glob not in useful):
            self.warnings.append(f"no branch or tag matches {', '.join(idle)}")

    def _rules_of(self, revision: StoredRevision) -> int:
        selections = [self._tree.meta.selections[project] for project in revision.commits]
        excluded = [(selection.exclude, selection.own_exclude) for selection in selections]
        unseen = self._audiences.get("", frozenset())
        lending = [
            sorted(self._audiences.get(one, unseen) & revision.commits.keys()) for one in revision.commits
        ]
        return stamp_of(encode((excluded, self._tree.settings.limits.text_bytes, lending)))

    def _refs_of(self, project: Project, globs: tuple[str, ...]) -> dict[str, tuple[str, int]]:
        """The commit and date of each name. What cannot be asked now stays as it was."""
        name, mount = project.name, self._mounts.get(project.name)
        stored = [one for one in self._earlier().revisions().values() if name in one.commits]
        try:
            if mount:
                commits = matching_refs(mount.repository, globs)
                dates = {one.commits[name]: one.dates[name] for one in stored}
                dates |= commit_dates(mount.repository, set(commits.values()) - dates.keys())
                self._origins[name] = _Repository(self._tree, project, mount)
                if not commits:
                    self._unmatched.add(name)
                return {ref: (commit, dates[commit]) for ref, commit in commits.items()}
            cause = "it is not in a git repository"
        except GitFailed as error:
            cause = str(error)
        if stored or not self._tree.meta.projects or mount:
            self.warnings.append(f"the revisions of {project.folder} are not followed: {cause}")
        elif name not in self._tree.meta.mirrors:  # One that is not cloned yet may have some.
            self._unmatched.add(name)
        self._origins[name] = _Kept(project, self._earlier)
        return {one.name: (one.commits[name], one.dates[name]) for one in stored}

    # Planning

    def _index(
        self, due: list[StoredRevision], steady: list[StoredRevision], stored: dict[str, StoredRevision]
    ) -> Iterator[None]:
        group: list[_Edit] = []
        last: Contents | None = None
        made = FrozenBitMap()
        for revision in due:
            yield
            if (contents := self._contents(revision)) is None:
                continue
            neighbour = _nearest(revision, steady) if last is None else None
            base, before = self._base(stored.get(revision.name) or neighbour)
            if not base and last is not None:
                base, before = None, last
            changed = {path: found for path, found in contents.items() if before.get(path) != found}
            stamped = replace(revision, listing=stamp_of(encode(contents)))
            has_new_rules = stored.get(revision.name, revision).rules != revision.rules
            group.append(_Edit(stamped, base, changed, list(before.keys() - contents.keys()), has_new_rules))
            last = contents
            if sum(len(edit.changed) for edit in group) > _FILES_IN_GROUP:
                made, group = (yield from self._make(group, made)), []
        yield from self._make(group, made)

    def _contents(self, revision: StoredRevision) -> Contents | None:
        found: Contents = {}
        for project in revision.commits:
            try:
                found |= self._origins[project].contents(revision)
            except GitFailed as error:
                self._shelf.missing_revisions[revision.name] = dict.fromkeys(revision.commits, "") | {
                    project: str(error)
                }
                self.warnings.append(
                    f"revision {revision.name} of {self._tree.folders[project]} is not indexed: {error}"
                )
                return None
        return found

    def _base(self, revision: StoredRevision | None) -> tuple[FrozenBitMap | None, Contents]:
        """Its slots and contents; or none, unless git still lists just what they were made from."""
        if revision and revision.commits.keys() <= self._origins.keys():
            with suppress(GitFailed):
                found: Contents = {}
                for project in revision.commits:
                    found |= self._origins[project].contents(revision)
                slots = self._shelf.views().slots(OF_REVISION + revision.name)
                if stamp_of(encode(found)) == revision.listing and slots <= self._shelf.stored:
                    return slots, found
        return FrozenBitMap(), {}

    # Making

    def _make(self, group: list[_Edit], made: FrozenBitMap) -> Generator[None, None, FrozenBitMap]:
        """`made` are the slots of the last revision before the group. It returns those of its own last."""
        files: dict[_File, FileRecord | Skip] = {}
        wanted = _by_lifetime(group)
        self.files_found += len(wanted)
        if wanted:
            yield from self._store(dict(zip(wanted, self._shelf.reserve(len(wanted)), strict=True)), files)
        self._commit()
        for edit in group:
            made = self._apply(edit, made if edit.base is None else edit.base, files)
            yield
        if group:
            self._shelf.sweep()
        return made

    def _store(self, slots: dict[_File, int], files: dict[_File, FileRecord | Skip]) -> Iterator[None]:
        done = self.files_done
        # The versions of a file go to one worker, which parses only once the heads that they share.
        wanted = sorted(slots, key=lambda file: (file[0], file[1].blob))
        for outcomes in extract_all(self._unstored(wanted, files), self._tree.meta.syntax, self._executor()):
            for outcome in outcomes:
                if isinstance(outcome, Extracted):
                    file = outcome.path, outcome.record.disk
                    files[file] = self._shelf.put(outcome, slots[file])
                else:
                    files[outcome.skip.path, replace(outcome.skip.disk, change_mark=0)] = outcome.skip
            self._shelf.flush()
            if time.monotonic() > self._next_commit:
                self._commit()
            self.files_done = done + len(files)
            yield

    def _unstored(self, wanted: list[_File], files: dict[_File, FileRecord | Skip]) -> Iterator[RawFile]:
        """Reads each file, and settles at once those that need no worker."""
        for project, own in groupby(wanted, lambda file: self._tree.project_of(file[0])):
            read = self._origins[project].read(own)
            while batch := list(islice(read, _LOOKED_UP_AT_ONCE)):
                files |= {(one.path, one.disk): one for one in batch if isinstance(one, Skip)}
                sources = [one for one in batch if isinstance(one, RawFile)]
                contents = [Content(source.path, sha256(source.raw).hexdigest()) for source in sources]
                copies = self._shelf.copies_of(contents)
                for source, content in zip(sources, contents, strict=True):
                    if content in copies:
                        files[source.path, source.disk] = copies[content][-1]
                    else:
                        yield source

    def _apply(
        self, edit: _Edit, base: AbstractBitMap, files: dict[_File, FileRecord | Skip]
    ) -> FrozenBitMap:
        draft = Draft(self._ledger, base)
        old = draft.find([*edit.changed, *edit.removed]) if base else {}
        for path in edit.removed:
            draft.remove(old[path])
        for path, found in edit.changed.items():
            new = Skip(path, found, NEVER_OPENED) if isinstance(found, str) else files[path, found]
            if isinstance(new, Skip):
                draft.skip(new, old.get(path))
            else:
                draft.adopt(new, old.get(path))
        if edit.has_new_rules:
            draft.unsettled = {EVERY_FILE}
        if draft.unsettled:
            draft.commit(draft.meta)
            settle(draft, self._executor)
        self._shelf.put_revision(edit.revision, draft.slots)
        del self._shelf.missing_revisions[edit.revision.name]
        self.indexed += 1
        self._commit()
        return FrozenBitMap(draft.slots)

    def _commit(self) -> None:
        self._ledger.commit(self._ledger.meta)
        self._next_commit = time.monotonic() + _COMMIT_SECONDS


def _by_lifetime(group: list[_Edit]) -> list[_File]:
    """The new files in the order of their slots: by how long they last, roughly, and then by when they came.
    A revision's slots so lie in few racks, by which the engine can narrow a search."""
    places: dict[_File, tuple[int, int]] = {}
    ends: dict[str, int] = {}
    for start, edit in reversed(list(enumerate(group))):
        for path, found in edit.changed.items():
            if not isinstance(found, str):
                places[path, found] = (ends.get(path, len(group)) - start).bit_length(), start
        ends |= dict.fromkeys([*edit.changed, *edit.removed], start)
    return sorted(places, key=places.__getitem__)


def _nearest(revision: StoredRevision, others: list[StoredRevision]) -> StoredRevision | None:
    return min(others, key=lambda other: abs(other.date - revision.date), default=None)


def _differs(wanted: StoredRevision, stored: StoredRevision | None) -> bool:
    return stored is None or (wanted.commits, wanted.rules) != (stored.commits, stored.rules)
