"""Which stored files an answer may see.

A **slot** is a small number that stands for one stored file: one path, with one content and one set of
surroundings. All of that file's documents carry it. A **view** is a set of slots with one file for each path,
such as the working tree, a revision, or either of them less some projects.
"""

import functools
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct
from msgspec.msgpack import encode
from msgspec.structs import replace

from xref.errors import BadInput, Forbidden, NotFound, Unavailable, XrefError
from xref.store import format1, records
from xref.store.engine import Document, Reader
from xref.store.filters import AllOf, Field, Filter, Has
from xref.store.records import Meta, decoder
from xref.store.terms import has, has_prefix

if TYPE_CHECKING:
    from pyroaring import AbstractBitMap, FrozenBitMap

# Kinds of document.
SLOTS = "slots"
REVISION = "revision"

# The names of stored sets of slots, which are also their documents' owners.
DEFAULT = "/slots/default"
HELD = "/slots/held"
"""Those of any revision."""
UNLINKED = "/slots/unlinked"
"""The files, of any view, that have no links."""
OF_REVISION = "/slots/revision/"
OF_PROJECT = "/slots/project/"
"""A project's, in any view. The lowest is its **home**, which has no file, but its commit messages."""

_SHORTEST_HASH = 7
# What every reader may know of `Meta`. A field that is not listed has its default in a narrowed one.
_OF_NO_PROJECT = (
    *("format_version", "extractor_version", "root", "syntax", "folder_projects", "named_revisions"),
    *("lacks_commits", "complete", "updated", "facts_stamp", "outdated"),
)

V = TypeVar("V")


class View(Struct, frozen=True):
    revision: str = ""
    """Empty for the default: the working tree, or the head of a bare repository."""
    hidden: frozenset[str] = frozenset()
    """Projects."""


DEFAULT_VIEW = View()


class StoredRevision(Struct, frozen=True, array_like=True):
    name: str
    commits: dict[str, str]
    """By project. It holds no files of the projects that have no revision of this name."""
    dates: dict[str, int]
    """Of those commits."""
    rules: int = 0
    """A hash of the settings that chose its files."""
    listing: int = 0
    """A hash of the files that were chosen."""

    @property
    def date(self) -> int:
        return max(self.dates.values())


_decode_slots = decoder(tuple[str, bytes])
_decode_revision = decoder(StoredRevision)


def meta_document(meta: Meta) -> Document:
    return Document(records.META, records.META_OWNER, 0, encode(meta))


def slots_document(name: str, slots: "AbstractBitMap") -> Document:
    return Document(SLOTS, name, 0, encode((name, slots.serialize())))


def revision_document(revision: StoredRevision) -> Document:
    return Document(REVISION, OF_REVISION + revision.name, 0, encode(revision))


class Views:
    """One commit, with all that it holds. Questions go to a `Snapshot`, which is one view of it."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        found = reader.fetch(Has(Field.KIND, (records.META,)), 1)
        self.meta = decoder(Meta)(found[0]) if found else Meta()
        if self.meta.format_version == 1:
            self.reader = format1.Format1Reader(reader, self.meta)

    def slots(self, *names: str) -> "FrozenBitMap":
        """The union of these stored sets."""
        from pyroaring import FrozenBitMap  # A question to an index without revisions has no use for it.

        return FrozenBitMap.union(FrozenBitMap(), *self._sets(has(Field.OWNER, *names)).values())

    def slots_by_project(self) -> dict[str, "FrozenBitMap"]:
        found = self._sets(has_prefix(Field.OWNER, OF_PROJECT))
        return {name.removeprefix(OF_PROJECT): slots for name, slots in found.items()}

    def slots_of(self, view: View) -> "FrozenBitMap | None":
        """None if the view has all that is stored."""
        if view == DEFAULT_VIEW and not self.meta.has_other_slots:
            return None
        shown = self.slots(OF_REVISION + view.revision if view.revision else DEFAULT)
        return shown - self.slots_of_projects(view.hidden) if view.hidden else shown

    def slots_of_projects(self, projects: Iterable[str]) -> "FrozenBitMap":
        from pyroaring import FrozenBitMap

        known = self._by_project
        return FrozenBitMap.union(FrozenBitMap(), *(known[name] for name in projects if name in known))

    def borrowing(self, projects: frozenset[str]) -> "FrozenBitMap":
        """The files whose facts were made with these projects' macros. Those of other projects are among
        them only until the indexer has caught up with new `readers`."""
        from pyroaring import FrozenBitMap

        having = has(Field.RELATED, *(records.BORROWED + name for name in projects))
        return FrozenBitMap(self.reader.numbers(having, "slot"))

    def meta_of(self, view: View) -> Meta:
        """It tells nothing of the hidden projects. Warnings are free text, so none is left."""
        meta, hidden = self.meta, view.hidden
        if view.revision:  # A revision appears whole, however far the default view has got.
            meta = replace(meta, complete=True, done=0, total=0, unsettled=(), outdated=())
        if not hidden:
            return meta
        if not meta.projects or meta.format_version == 1:
            raise Unavailable("the settings name readers, and the index has yet to be made with them")
        if hidden.issuperset(meta.projects):  # No projects would mean a single root.
            raise Forbidden("no project here is open to you; sign in, or ask the server's administrator")

        def shown(by_project: dict[str, V]) -> dict[str, V]:
            return {project: value for project, value in by_project.items() if project not in hidden}

        return Meta(
            **{name: getattr(meta, name) for name in _OF_NO_PROJECT},
            projects=shown(meta.projects),
            selections=shown(meta.selections),
            revisions=shown(meta.revisions),
            readers=shown(meta.readers),
            mirrors=shown(meta.mirrors),
            groups=shown(meta.groups),
            states=shown(meta.states),
            unsettled=tuple(path for path in meta.unsettled if path.partition("/")[0] not in hidden),
        )

    def revisions(self, hidden: frozenset[str] = frozenset()) -> dict[str, StoredRevision]:
        """By name, in their natural order. It is as if the hidden projects had none."""
        if not hidden:
            return self._revisions
        shown = (_without(revision, hidden) for revision in self._revisions.values())
        return _in_natural_order(revision for revision in shown if revision.commits)

    def missing_revisions(self, hidden: frozenset[str] = frozenset()) -> dict[str, str]:
        """Those that are wanted and not current, each with its failure, if there was one."""
        return {
            name: max(shown)
            for name, failures in self.meta.missing_revisions.items()
            if (shown := [failure for project, failure in failures.items() if project not in hidden])
        }

    def find_revision(self, wanted: str, hidden: frozenset[str] = frozenset()) -> StoredRevision:
        """By its name, or by the hash of its commit."""
        revisions = self.revisions(hidden)
        if wanted in revisions:
            return revisions[wanted]
        if len(wanted) >= _SHORTEST_HASH:
            for revision in revisions.values():
                if any(commit.startswith(wanted) for commit in revision.commits.values()):
                    return revision
        raise self._not_indexed(wanted, hidden)

    def _not_indexed(self, name: str, hidden: frozenset[str]) -> XrefError:
        import shlex

        if any(sign in name for sign in "*?["):
            return BadInput(f"{name[:80]!r} may be several revisions, and only a search takes that; name one")
        failure = self.missing_revisions(hidden).get(name)
        if failure is not None:
            why = f"could not be indexed: {failure}" if failure else "is still being indexed; ask again later"
            return NotFound(f"revision {name} {why}")
        options = (f"--revisions {shlex.quote(glob)}" for glob in (*self.meta.named_revisions, name[:80]))
        mend = f"add it to `revisions` in the settings, or run `xref index {' '.join(options)}`"
        return NotFound(f"revision {name[:80]} is not indexed; if it is a branch or a tag, {mend}")

    @functools.cached_property
    def _by_project(self) -> dict[str, "FrozenBitMap"]:
        return self.slots_by_project()

    @functools.cached_property
    def _revisions(self) -> dict[str, StoredRevision]:
        return _in_natural_order(map(_decode_revision, self.reader.fetch(Has(Field.KIND, (REVISION,)))))

    def _sets(self, where: Filter) -> dict[str, "FrozenBitMap"]:
        from pyroaring import FrozenBitMap

        found = map(_decode_slots, self.reader.fetch(AllOf((Has(Field.KIND, (SLOTS,)), where))))
        return {name: FrozenBitMap.deserialize(slots) for name, slots in found}


def _without(revision: StoredRevision, hidden: frozenset[str]) -> StoredRevision:
    shown = [project for project in revision.commits if project not in hidden]
    commits = {project: revision.commits[project] for project in shown}
    return StoredRevision(revision.name, commits, {project: revision.dates[project] for project in shown})


def _in_natural_order(revisions: Iterable[StoredRevision]) -> dict[str, StoredRevision]:
    return {revision.name: revision for revision in sorted(revisions, key=_natural_place)}


def _natural_place(revision: StoredRevision) -> tuple[object, ...]:
    """Versions by their numbers, and then the other names. Only the date tells whether a suffix, as in
    `1.2a`, marks what came before a release or after it."""
    name = revision.name
    words = [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]+)", name))]
    version = re.search(r"[0-9]+(?:[._][0-9]+)+|(?:^|(?<=\bv))[0-9]+", name)
    if version is None:
        return 1, words
    numbers = [int(number) for number in re.split("[._]", version[0])]
    return 0, numbers, revision.date, version.end() == len(name), words
