"""Fetches the commits that a mirror's submodules stand at, into `modules/NAME`, where the indexer looks.

Their URLs come from whoever can push, and are fetched with the server's credentials. So a submodule gets
only the commits that are named, only over the network, and nothing that its project's readers may not read.
"""

import functools
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from msgspec.msgpack import encode

from indexer.mirror import clones
from indexer.mirror.site import RECORD, Site
from indexer.mirror.transport import Transport
from xref.history.git import GitFailed, find_top, run_git
from xref.history.refs import REVISIT_FILE
from xref.mirrors.remotes import Remote
from xref.selection import PathFilter, printable
from xref.store.records import stamp_of

_PINS = "refs/remotes/pinned/"
_OFFERED = "refs/offered/"
_DEEPEST = 8
_REFS_AT_ONCE = 100


class _Link(NamedTuple):
    name: str
    path: str
    url: str
    commit: str


class Submodules:
    def __init__(self, site: Site, project: str, transport: Transport) -> None:
        self._site, self._project, self._transport = site, project, transport
        own = site.settings.projects[project].submodules
        self._allowed = site.settings.mirrors.submodules if own is None else own
        self._closed = site.closed_to(project)
        self._refusals: set[str] = set()
        self._unfetched: set[str] = set()
        self.missing: dict[str, str] = {}
        """Why, by path in the project."""
        self.is_put_off = False
        # Until a closed project is cloned, nothing tells its commits from others.
        mirrored = (name for name in self._closed if name in site.remotes)
        self._must_wait = not all(site.beside(name, RECORD).exists() for name in mirrored)

    @property
    def rules(self) -> int:
        """Changes with all that decides which submodules are fetched."""
        site = self._site
        closed = [(name, self._url_of(name), site.folder_of(name).exists()) for name in self._closed]
        wanted = site.settings.selection(self._project), site.settings.revisions_of(self._project)
        others = [self._url_of(name) for name in site.remotes] if closed else []
        return stamp_of(encode((self._allowed, closed, others, wanted, site.named_revisions)))

    @property
    def may_come_later(self) -> bool:
        return bool(self._unfetched)

    def follow(self, folder: Path, commits: Collection[str]) -> None:
        """For these commits of the project, the head first. What fails is noted in `missing`."""
        self.missing, self._refusals, self._unfetched = {}, set(), set()
        if self._allowed is False:
            clones.remove(folder / "modules")
        else:
            self._follow(folder, self._site.remotes[self._project], commits, "", 0)
        lacking = sorted(self._refusals | self._unfetched) if self._allowed is not False else ["all"]
        mark = f"{stamp_of(encode(lacking)):x}" if lacking else ""
        if mark or (folder / REVISIT_FILE).exists():
            clones.write_whole(folder / REVISIT_FILE, mark.encode())

    @functools.cached_property
    def _filter(self) -> PathFilter:
        return PathFilter(self._site.settings.selection(self._project))

    def _follow(self, outer: Path, remote: Remote, commits: Collection[str], at: str, depth: int) -> None:
        by_name: dict[str, dict[_Link, None]] = defaultdict(dict)
        for link in _links(outer, commits):
            if self._filter.may_enter(f"{at}{link.path}/"):
                by_name[link.name][link._replace(path=at + link.path)] = None
        for name, links in by_name.items():
            try:
                if depth >= _DEEPEST:
                    raise ValueError(f"submodules are followed only {_DEEPEST} deep")
                self._follow_one(outer, _folder_for(outer, name), remote, list(links), depth)
            except (GitFailed, OSError, ValueError) as error:
                self._lack(links, error, self._refusals if isinstance(error, ValueError) else self._unfetched)

    def _follow_one(self, outer: Path, folder: Path, around: Remote, links: list[_Link], depth: int) -> None:
        wanted: dict[Remote, list[_Link]] = defaultdict(list)
        held = self._held_by_closed({link.commit for link in links})
        for link in links:
            try:
                wanted[self._admitted(around, link, held)].append(link)
            except ValueError as error:
                self._lack([link], error, self._refusals)
        admitted = {link.commit for each in wanted.values() for link in each}
        # It may have been fetched under earlier rules.
        if folder.exists() and _commits_in(folder, {link.commit for link in links} - admitted):
            clones.remove(folder)
        if not wanted:
            return
        first, (newest, *_) = next(iter(wanted.items()))
        if not folder.exists():
            clones.create(outer / "module.draft", first.url, len(newest.commit))
            folder.parent.mkdir(parents=True, exist_ok=True)
            (outer / "module.draft").rename(folder)
        clones.clear_leftovers(folder)
        clones.note_url(folder, first.url)
        pins = clones.refs_below(folder, _PINS)
        for remote, own in wanted.items():
            if lacking := [link for link in own if _PINS + link.commit not in pins]:
                self._fetch(folder, remote, lacking)
                pins = clones.refs_below(folder, _PINS)
        kept = {ref: commit for ref, commit in pins.items() if commit in admitted}
        clones.move_refs(folder, pins, kept, self._site.settings.mirrors.fetch_seconds)
        present = [link.commit for link in links if _PINS + link.commit in kept]
        if present:
            clones.point_head(folder, present[0])
            self._follow(folder, first, present, f"{newest.path}/", depth + 1)

    def _fetch(self, folder: Path, remote: Remote, links: list[_Link]) -> None:
        transport, commits = self._transport, sorted({link.commit for link in links})
        if self._must_wait:
            self.is_put_off = True
            self._lack(links, "its turn has not come yet", self._unfetched)
            return
        try:
            transport.list_refs(folder, remote, "--heads", is_foreign=True)  # It has the shorter time limit.
            try:
                for at in range(0, len(commits), _REFS_AT_ONCE):
                    refspecs = [f"+{commit}:{_PINS}{commit}" for commit in commits[at : at + _REFS_AT_ONCE]]
                    transport.fetch(folder, remote, refspecs, is_foreign=True)
            except GitFailed:  # One of them is gone, or the server gives only what a ref names.
                everything = [f"+refs/{kind}/*:{_OFFERED}{kind}/*" for kind in ("heads", "tags")]
                transport.fetch(folder, remote, everything, is_foreign=True)
                found = _commits_in(folder, commits)
                pins = {_PINS + commit: commit for commit in found}
                clones.move_refs(folder, {}, pins, self._site.settings.mirrors.fetch_seconds)
                for link in (link for link in links if link.commit not in found):
                    self._lack([link], f"its remote has no commit {link.commit[:8]}", self._unfetched)
            transport.tidy(folder)
        except GitFailed as error:
            self._lack(links, error, self._unfetched)

    def _admitted(self, around: Remote, link: _Link, held: set[str]) -> Remote:
        """Raises ValueError. Readers see the message, so it names no closed project."""
        try:
            remote = around.follow(link.url)
        except ValueError:
            raise ValueError("its URL is not one for https, http, ssh or git") from None
        if remote.scheme == "file":
            raise ValueError("its URL is a folder of the server, and those are never fetched for a submodule")
        listed = self._allowed if isinstance(self._allowed, tuple) else ("*",)
        if remote.url in listed:
            return remote
        by_project = self._site.remotes.items()
        is_open = any(remote.url == its.url and name not in self._closed for name, its in by_project)
        # A server has many names, so only the paths are compared.
        is_closed = link.commit in held or any(
            remote.repository == its.repository and name in self._closed for name, its in by_project
        )
        if (is_closed and not is_open) or not any(fnmatchcase(remote.url, glob) for glob in listed):
            raise ValueError(f"it is fetched only if the setting `submodules` lists {remote.url}")
        return remote

    def _held_by_closed(self, commits: set[str]) -> set[str]:
        """A forge redirects old names, and a closed project may be a checkout, so its commits count too."""
        tops = filter(None, (find_top(self._site.folder_of(name)) for name in self._closed_on_disk))
        return {commit for top in tops for commit in _commits_in(top, commits)}

    @property
    def _closed_on_disk(self) -> list[str]:
        return [name for name in self._closed if self._site.folder_of(name).exists()]

    def _url_of(self, project: str) -> str:
        return self._site.remotes[project].url if project in self._site.remotes else ""

    def _lack(self, links: Collection[_Link], cause: object, kind: set[str]) -> None:
        for link in links:
            self.missing.setdefault(printable(link.path), printable(str(cause)))
            kind.add(printable(f"{link.path} {link.commit}"))


def _folder_for(outer: Path, name: str) -> Path:
    """A name such as `other/objects` would write into another repository."""
    parts = name.split("/")
    folder = outer.joinpath("modules", *parts)
    is_plain = {"", ".", "..", ".git"}.isdisjoint(map(str.lower, parts)) and not set(name) & set("\\:")
    if (
        not is_plain
        or any(clones.is_ours(outer.joinpath("modules", *parts[:end])) for end in range(1, len(parts)))
        or (folder.exists() and not clones.is_ours(folder))
    ):
        raise ValueError("its name in .gitmodules cannot be that of a folder of its own")
    return folder


def _commits_in(top: Path, commits: Collection[str]) -> set[str]:
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    rows = run_git(top, "cat-file", "--batch-check", stdin=asked).decode().splitlines() if asked else []
    return {row.split()[0] for row in rows if row.split()[1] == "commit"}


def _links(top: Path, commits: Collection[str]) -> Iterator[_Link]:
    commits = list(dict.fromkeys(commits))
    asked = "".join(f"{commit}:.gitmodules\n" for commit in commits).encode()
    rows = run_git(top, "cat-file", "--batch-check", stdin=asked).decode().splitlines()
    for commit, row in zip(commits, rows, strict=True):
        blob, kind, *_ = row.split()
        if kind == "blob":
            yield from _links_in(top, commit, blob)


@functools.lru_cache(20_000)
def _links_in(top: Path, commit: str, blob: str) -> list[_Link]:
    declared = _declared(top, blob)
    paths = [path for path in declared if {"", ".", ".."}.isdisjoint(path.split("/"))]
    listed = run_git(top, "ls-tree", "-z", commit, "--", *paths) if paths else b""
    found = []
    for row in os.fsdecode(listed).split("\0")[:-1]:
        summary, _, path = row.partition("\t")
        _, kind, target = summary.split()
        if kind == "commit" and path in declared:
            found.append(_Link(declared[path][0], path, declared[path][1], target))
    return found


@functools.lru_cache(256)
def _declared(top: Path, blob: str) -> dict[str, tuple[str, str]]:
    """The name and URL of each path. A file that git cannot read declares none."""
    listed = run_git(top, "config", "-z", "--no-includes", "--blob", blob, "--list", success=(0, 1, 128))
    values = {
        key: value for key, _, value in (row.partition("\n") for row in os.fsdecode(listed).split("\0"))
    }
    declared = {}
    for key, path in values.items():
        if key.startswith("submodule.") and key.endswith(".path"):
            with suppress(KeyError):
                section = key.removesuffix(".path")
                declared[path] = section.removeprefix("submodule."), values[f"{section}.url"]
    return declared
