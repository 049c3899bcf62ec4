"""Brings one mirror up to date. A failure or a kill at any moment leaves it as it was or as it should be."""

import time
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from indexer.mirror import clones
from indexer.mirror.site import DRAFT, ENDING, LOCK, RECORD, Site
from indexer.mirror.submodules import Submodules
from indexer.mirror.transport import Transport
from xref.errors import XrefError
from xref.history.git import GitFailed, is_bare, run_git
from xref.history.repository import repository_at
from xref.mirrors.notes import Fetch
from xref.selection import printable
from xref.store.records import stamp_of

_BRANCHES, _TAGS = "refs/heads/", "refs/tags/"
_INCOMING = "refs/incoming/"
"""Fetched refs wait here until their submodules are fetched too."""
_MOST_OTHER_REFS = 2000
_MOST_LOOSE_REFS = 100


class Record(Struct, frozen=True):
    """What is remembered beside a mirror."""

    fetch: Fetch = Fetch()
    offer: int = 0
    """A hash of the refs that it was last made equal to."""
    rules: int = 0
    lacks_submodules: bool = False
    default_branch: str = ""
    is_crowded: bool = False
    """The remote has so many other refs, such as pull requests, that they are not listed each time."""


class _Offer(NamedTuple):
    refs: dict[str, str]
    """The remote's branches and tags."""
    default_branch: str
    is_crowded: bool


def read_record(site: Site, project: str) -> Record:
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(site.beside(project, RECORD).read_bytes(), type=Record)
    return Record()


def lock_of(site: Site, project: str) -> FileLock:
    return FileLock(site.beside(project, LOCK), mode=0o600)


def unnamed_mirrors(site: Site) -> dict[str, Path]:
    """By project that the settings no longer name: its clone, whole or not, or else the record of its failed
    fetches. The folder may hold others' files too."""
    found = {
        place.stem: place
        for ending, is_ours in ((RECORD, _is_record), (DRAFT, clones.is_ours), (ENDING, clones.is_ours))
        for place in site.folder.glob(f"*{ending}")
        if place.stem not in site.remotes and is_ours(place)
    }
    return dict(sorted(found.items()))


def _is_record(file: Path) -> bool:
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(file.read_bytes(), type=dict).keys() == set(Record.__struct_fields__)
    return False


def forget(site: Site, project: str, place: Path) -> None:
    draft = site.beside(project, DRAFT)
    with lock_of(site, project):
        if place.suffix == ENDING:  # What a kill leaves must not pass for a mirror.
            clones.remove(draft)
            place.rename(draft)
        site.beside(project, RECORD).unlink(missing_ok=True)
        if place.suffix != RECORD:
            clones.remove(draft)
        with suppress(OSError):  # Windows deletes it on release, and not before.
            site.beside(project, LOCK).unlink()


class Mirror:
    def __init__(self, site: Site, project: str, transport: Transport) -> None:
        self._site, self._project, self._transport = site, project, transport
        self._remote, self._folder = site.remotes[project], site.folder_of(project)
        self._submodules = Submodules(site, project, transport)
        self._record = Record()
        self.has_changed = False

    @property
    def is_put_off(self) -> bool:
        """Some submodules wait for the first fetch of other projects."""
        return self._submodules.is_put_off

    def update(self) -> Fetch:
        """It waits for another xref that is at this mirror."""
        try:
            self._site.prepare()
            with lock_of(self._site, self._project):
                self._record = read_record(self._site, self._project)
                try:
                    self._update()
                except (XrefError, OSError) as error:
                    if not self._transport.is_closed:
                        self._note_failure(error)
                clones.write_whole(
                    self._site.beside(self._project, RECORD), msgspec.json.encode(self._record)
                )
        except (XrefError, OSError) as error:
            self._note_failure(error)
        return self._record.fetch

    def _update(self) -> None:
        folder, rules = self._folder, self._submodules.rules
        exists = clones.is_ours(folder) and is_bare(folder)
        if folder.exists() and not exists:
            raise GitFailed(
                f"{folder} is not a whole mirror of xref's own, so it is left alone; move it away"
            )
        head = repository_at(folder).head() if exists else None
        has_new_rules = rules != self._record.rules
        if head and has_new_rules:  # They hold even while the remote is down.
            self._follow_submodules(folder, head, clones.refs_below(folder, _BRANCHES, _TAGS), rules)
        offer = self._ask()
        if head and not offer.refs:
            raise GitFailed("the remote has no branches any more, so the mirror is kept as it was")
        branch = self._chosen_branch(offer)
        is_same = self._stamp(offer.refs, branch) == self._record.offer
        if not (exists and is_same and (head or not offer.refs)):
            self._take(offer, branch, rules, is_new=not head)
        elif head and self._record.lacks_submodules and not has_new_rules:
            self._follow_submodules(folder, head, offer.refs, rules)
        last, commit = self._record.fetch, repository_at(folder).head() or ""
        earlier = last.earlier if commit == last.commit else (last.commit, last.succeeded)
        fetch = Fetch(time.time(), commit, earlier, missing_submodules=last.missing_submodules)
        self._record = replace(
            self._record, fetch=fetch, default_branch=offer.default_branch, is_crowded=offer.is_crowded
        )

    def _ask(self) -> _Offer:
        """Git tells the default branch only together with all other refs."""
        record, named = self._record, self._site.settings.projects[self._project].branch
        if named or record.is_crowded:
            offer = self._list("--heads", "--tags")
            if named or self._stamp(offer.refs, record.default_branch) == record.offer:
                return _Offer(offer.refs, record.default_branch, record.is_crowded)
        return self._list("--symref")

    def _list(self, *flags: str) -> _Offer:
        listed = self._transport.list_refs(self._folder, self._remote, *flags)
        rows = [row.partition("\t")[::2] for row in listed.split("\n")]
        refs = {ref: at for at, ref in rows if ref.startswith((_BRANCHES, _TAGS)) and " " not in at}
        refs = {ref: at for ref, at in refs.items() if not ref.endswith("^{}")}
        default = next((at[5:] for at, ref in rows if ref == "HEAD" and at.startswith("ref: ")), "")
        return _Offer(refs, printable(default), len(rows) - 2 * len(refs) > _MOST_OTHER_REFS)

    def _chosen_branch(self, offer: _Offer) -> str:
        """A tag will do as well."""
        branches = [ref for ref in offer.refs if ref.startswith(_BRANCHES)]
        if named := self._site.settings.projects[self._project].branch:
            if found := next((kind + named for kind in (_BRANCHES, _TAGS) if kind + named in offer.refs), ""):
                return found
            raise GitFailed(f"the remote has no branch {named}; check projects.{self._project}.branch")
        if offer.default_branch in offer.refs or not offer.refs:
            return offer.default_branch
        if len(branches) == 1 and not self._record.fetch.commit:
            return branches[0]
        # As after a first push of `main` to a repository that was made for `master`.
        if (ours := clones.head_branch(self._folder)) in offer.refs:
            return ours
        raise GitFailed(f"the remote names no default branch; set projects.{self._project}.branch")

    def _take(self, offer: _Offer, branch: str, rules: int, is_new: bool) -> None:
        folder = self._site.beside(self._project, DRAFT) if not self._folder.exists() else self._folder
        if folder != self._folder:
            clones.create(folder, self._remote.url, len(next(iter(offer.refs.values()), "")))
        clones.clear_leftovers(folder)
        refs = {}
        if offer.refs:
            refspecs = [f"+refs/{kind}/*:{_INCOMING}{kind}/*" for kind in ("heads", "tags")]
            self._transport.fetch(folder, self._remote, refspecs)
            incoming = clones.refs_below(folder, _INCOMING)
            refs = {"refs/" + ref.removeprefix(_INCOMING): target for ref, target in incoming.items()}
            if branch not in refs or not (head := repository_at(folder).find_commit(refs[branch])):
                raise GitFailed(f"{branch} of the remote is gone, or names no commit")
            self._follow_submodules(folder, head, refs, rules)
            seconds = self._site.settings.mirrors.fetch_seconds
            clones.move_refs(folder, clones.refs_below(folder, _BRANCHES, _TAGS), refs, seconds)
            clones.point_head(folder, branch if branch.startswith(_BRANCHES) else head)
            if is_new and len(refs) > _MOST_LOOSE_REFS:
                run_git(folder, "pack-refs", "--all", seconds=seconds)
        clones.note_url(folder, self._remote.url)
        if folder != self._folder:
            folder.rename(self._folder)
        self._record, self.has_changed = replace(self._record, offer=self._stamp(refs, branch)), True
        if not is_new:
            self._transport.tidy(self._folder)

    def _follow_submodules(self, folder: Path, head: str, refs: dict[str, str], rules: int) -> None:
        globs = self._site.named_revisions + self._site.settings.revisions_of(self._project)
        wanted = (at for ref, at in refs.items() if any(fnmatchcase(ref.split("/", 2)[2], g) for g in globs))
        submodules = self._submodules
        submodules.follow(folder, [head, *wanted])
        fetch = replace(self._record.fetch, missing_submodules=submodules.missing)
        self._record = replace(
            self._record, fetch=fetch, rules=rules, lacks_submodules=submodules.may_come_later
        )

    def _stamp(self, refs: dict[str, str], branch: str) -> int:
        return stamp_of(ascii((self._remote.url, branch, sorted(refs.items()))).encode())

    def _note_failure(self, error: Exception) -> None:
        last = self._record.fetch
        since = last.failing_since or time.time()
        fetch = replace(
            last,
            error=printable(self._remote.without_secrets(str(error))),
            failures=last.failures + 1,
            failing_since=since,
            stale_at=since + 60 * self._site.settings.mirrors.stale_minutes,
        )
        self._record = replace(self._record, fetch=fetch)
