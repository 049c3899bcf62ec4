"""What a run is about: the root, its projects, the settings and the index, checked against each other."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from indexer.access import check_apart, check_none_is_dropped
from indexer.memory import ChosenSettings, named_settings, project_selection, remembered_settings
from indexer.mirror.site import Site
from xref.errors import BadInput
from xref.history.git import GitFailed, is_bare, run_git
from xref.history.ignores import find_marked, ignored_folders
from xref.languages import EXTRACTOR_VERSION
from xref.location import INDEX_FOLDER, find_index
from xref.mirrors.settings import groups_by_project
from xref.selection import CREDENTIAL_FOLDERS, NEVER_INDEXED, PathFilter, printable
from xref.settings import SETTINGS_FILE, Settings
from xref.store import is_url, open_engine
from xref.store.embedded.folder import IndexFolder
from xref.store.engine import Damaged, Engine, Locked
from xref.store.records import DiskState, Meta, Selection, Upstream, decoder
from xref.store.snapshot import Snapshot

PathLike = str | os.PathLike[str]

SPARE_META = "meta"
"""The note that keeps root and settings where no commit does: before the first, and through damage."""
_OF_A_MIRROR = (0, 0)
"""The identity of any mirror, cloned or not, so that a watcher takes one in as it does a head that moved."""


class Project(Struct, frozen=True):
    name: str
    """Empty for a single root."""
    folder: Path
    selection: Selection
    identity: tuple[int, int] | None
    """Device and inode of the folder. None if it is missing, unreadable or empty, as a lost mount is."""
    is_bare: bool = False
    """The folder is a repository without a work tree, and its head stands for one."""

    @property
    def prefix(self) -> str:
        return self.name and self.name + "/"


@dataclass(frozen=True)
class Tree:
    root: Path
    location: str
    settings: Settings
    projects: tuple[Project, ...]
    meta: Meta
    """What the index should say about itself, progress aside."""
    warnings: tuple[str, ...] = ()
    earlier_origin: tuple[str, bool] = field(default=("", False), compare=False)
    """Where the index had its settings from when this was resolved."""
    resolved_ns: int = field(default=0, compare=False)

    @property
    def settings_files(self) -> list[str]:
        own = [str(folder / SETTINGS_FILE) for folder in (self.root, *(p.folder for p in self.projects))]
        return [*own, *filter(None, [self.meta.config])]

    @cached_property
    def site(self) -> Site:
        return Site(self.root, self.location, self.settings, self.meta.named_revisions)

    def open_engine(self) -> Engine:
        if not (is_url(self.location) or os.path.lexists(self.location)) and _stashed(Path(self.location)):
            IndexFolder(self.location).step_aside()
        cluster = self.settings.opensearch
        return open_engine(self.location, shards=cluster.shards, replicas=cluster.replicas)

    def check_index_is_writable(self) -> None:
        """Raises now what would otherwise go wrong only in a background writer. A busy index passes."""
        with suppress(Locked):
            self.open_engine().writer().close()

    def project_of(self, path: str) -> str:
        return path.partition("/")[0] if self.meta.projects else ""

    def disk_path(self, path: str, disk: DiskState) -> str:
        name = os.fsdecode(disk.raw_path) if disk.raw_path else path
        project, _, inside = name.partition("/") if self.meta.projects else ("", "", name)
        return self.folders[project] + inside

    @cached_property
    def folders(self) -> dict[str, str]:
        """Each project's folder, with a final slash."""
        return {project.name: os.path.join(project.folder, "") for project in self.projects}


@dataclass(frozen=True)
class Request:
    """What the user asked for. Whatever is None comes from the index, or else has its default."""

    root: PathLike | None = None
    index: PathLike | None = None
    config: PathLike | None = None
    settings: Settings | None = None
    folder_projects: bool | None = None
    rebuild: bool = False
    forget_settings: bool = False
    revisions: tuple[str, ...] | None = None

    def resolve(self) -> Tree:
        """Reads the settings and the index's own record. It writes nothing."""
        return self._resolve_at(*self._find())

    def site(self, known: Tree | None = None) -> Site:
        """As much as fetching needs, with no look at any project. A `known` tree stands in for the index."""
        root, location, recorded = (known.root, known.location, known.meta) if known else self._find()
        remembered = recorded or Meta()
        chosen = self._choose_settings(root, remembered, _lies_inside(location, root))
        is_new = (chosen.config, chosen.were_passed) != origin(remembered)
        return Site(root, location, chosen.settings, self._named_revisions(remembered), is_new)

    def _find(self) -> tuple[Path, str, Meta | None]:
        given_root = _real(self.root) if self.root else None
        location = find_index(given_root, os.fspath(self.index) if self.index else None)
        recorded = self._recorded_meta(location)
        root = given_root or self._default_root(location, recorded)
        if recorded and _recorded_root(location, recorded) != root:
            self._check_other_root(root, location, recorded)
            recorded = None
        return root, location, recorded

    def pinned_to(self, tree: Tree) -> "Request":
        """The same request with the defaults filled in, so that it means the same if the index is deleted."""
        by_folder = tree.meta.folder_projects
        return replace(self, root=tree.root, index=tree.location, folder_projects=by_folder)

    def resolve_again(self, tree: Tree, *, ask_index: bool = False) -> Tree:
        """The tree as it is now. Without `ask_index` it is cheap enough to call every second."""
        recorded = self._recorded_meta(tree.location) if ask_index else None
        is_ours = recorded and _recorded_root(tree.location, recorded) == tree.root
        return self._resolve_at(tree.root, tree.location, recorded if is_ours else tree.meta)

    def _resolve_at(self, root: Path, location: str, recorded: Meta | None) -> Tree:
        started = time.time_ns()
        if recorded is None:
            _check_folder(root)
        if recorded and not (self.config or self.settings) and _is_all_absent(root, recorded):
            tree = _as_recorded(root, location, recorded)
        else:
            tree = self._describe(root, location, recorded)
        return replace(tree, earlier_origin=origin(recorded or Meta()), resolved_ns=started)

    def _recorded_meta(self, location: str) -> Meta | None:
        engine = open_engine(location)
        if snapshot := published(engine, ignore_damage=self.rebuild):
            return snapshot.meta
        noted = engine.note(SPARE_META) or (b"" if is_url(location) else _stashed_meta(Path(location)))
        with suppress(Damaged):
            return decoder(Meta)(noted)
        return None

    def _choose_settings(self, root: Path, remembered: Meta, lies_inside: bool) -> ChosenSettings:
        if self.config or self.settings:
            return named_settings(root, self.config, self.settings)
        return remembered_settings(root, remembered, lies_inside=lies_inside)

    def _named_revisions(self, remembered: Meta) -> tuple[str, ...]:
        return remembered.named_revisions if self.revisions is None else tuple(filter(None, self.revisions))

    def _default_root(self, location: str, recorded: Meta | None) -> Path:
        was_named = self.index or os.environ.get("XREF_INDEX")
        holder = None if was_named or Path(location).name != INDEX_FOLDER else Path(location).parent
        # An index that came with a tree must not point xref at other files.
        return holder or (_recorded_root(location, recorded) if recorded else _real(os.curdir))

    def _check_other_root(self, root: Path, location: str, recorded: Meta) -> None:
        _check_folder(root)
        other = _recorded_root(location, recorded)
        if not self.rebuild:
            mend = "give --index another place, or pass --rebuild to replace it"
            raise BadInput(f"the index at {open_engine(location).location} is of {other}, not {root}; {mend}")
        if recorded.readers and not (self.config or self.settings):
            raise BadInput(f"the index of {other} has readers; name their file with --config to replace it")
        if not _identity(root) and not self.config:
            raise BadInput(f"{root} is empty, so the index of {other} is left as it is; check the path")

    def _describe(self, root: Path, location: str, recorded: Meta | None) -> Tree:
        lies_inside = _lies_inside(location, root)
        remembered = Meta() if recorded is None or self.forget_settings else recorded
        chosen = self._choose_settings(root, remembered, lies_inside)
        settings, warnings = chosen.settings, [chosen.warning] if chosen.warning else []
        by_folder = self.folder_projects
        if by_folder is None:
            by_folder = recorded is not None and recorded.folder_projects
        folders = _top_folders(root, location, settings) if by_folder else {}
        if by_folder and recorded and not _identity(root):
            folders = {name: root / folder for name, folder in recorded.projects.items()}
        site = Site(root, location, settings)
        folders |= {name: site.folder_of(name) for name in settings.projects}
        if by_folder and not folders:
            raise BadInput(f"{root} has no folders to make projects of; pass --no-projects")
        for name in (
            settings.projects.keys() - site.remotes.keys() - set(recorded.projects if recorded else ())
        ):
            _check_folder(folders[name], f"the root of project {name}, ")
        projects = []
        for name, folder in sorted((folders or {"": root}).items()):
            earlier, is_mirror = remembered.selections.get(name, Selection()), name in site.remotes
            selection = project_selection(
                root, folder, settings.selection(name), earlier, warnings, is_mirror
            )
            kind = (_OF_A_MIRROR, True) if is_mirror else (_identity(folder), is_bare(folder))
            projects.append(Project(name, folder, selection, *kind))
        check_none_is_dropped(site, recorded or Meta(), folders or {"": root})
        check_apart(site, folders)
        named = self._named_revisions(remembered)
        globs = {project.name: named + settings.revisions_of(project.name) for project in projects}
        meta = Meta(
            extractor_version=EXTRACTOR_VERSION,
            root=os.path.relpath(root, location) if lies_inside else str(root),
            projects={name: _portable(folder, root) for name, folder in sorted(folders.items())},
            folder_projects=by_folder,
            syntax=settings.syntax,
            selections={project.name: project.selection for project in projects},
            revisions={name: wanted for name, wanted in globs.items() if wanted},
            named_revisions=named,
            readers=settings.readers,
            mirrors={name: _upstream(site, name) for name in sorted(site.remotes)},
            groups=groups_by_project(settings.project_groups, folders, warnings),
        )
        if printable(location + meta.root) != location + meta.root:
            raise BadInput(f"the path of {printable(str(root))} or of its index is not UTF-8; rename it")
        return Tree(root, location, settings, tuple(projects), chosen.noted_in(meta), tuple(warnings))


def published(engine: Engine, *, ignore_damage: bool = False) -> Snapshot | None:
    """The commit that answers now, if any run has got as far as recording its root."""
    try:
        reader = engine.reader()
        snapshot = reader and Snapshot.of(reader)
    except Damaged:
        if ignore_damage:
            return None
        raise
    return snapshot if snapshot and snapshot.meta.root else None


def fingerprint(meta: Meta) -> str:
    """Covers all that a file's documents depend on besides the file. If it changes, all are made again."""
    parts = meta.format_version, meta.extractor_version, meta.syntax, bool(meta.projects), meta.root
    return sha256(msgspec.msgpack.encode(parts)).hexdigest()[:16]


def origin(meta: Meta) -> tuple[str, bool]:
    """Where an index has its settings from."""
    return meta.config, meta.settings_were_passed


def _stashed(folder: Path) -> str | None:
    """Git's hash for a folder that `git stash --all` has taken, and `git stash pop` will want to put back."""
    with suppress(GitFailed):
        stashes = run_git(folder.parent, "rev-list", "--walk-reflogs", "refs/stash", "--").decode().split()
        untracked = os.fsencode("".join(f"{stash}^3:./{folder.name}\n" for stash in stashes))
        rows = run_git(folder.parent, "cat-file", "--batch-check", stdin=untracked).splitlines()
        return next((row.split()[0].decode() for row in rows if row.split()[1:2] == [b"tree"]), None)
    return None


def _stashed_meta(folder: Path) -> bytes:
    """What the index remembered goes into the stash with it, and must hold for the one made meanwhile."""
    with suppress(GitFailed):
        if find_marked(folder.parent) and (stashed := _stashed(folder)):
            listed = run_git(folder.parent, "ls-tree", "-r", "--full-tree", "--name-only", stashed)
            notes = [name for name in os.fsdecode(listed).splitlines() if name.endswith(f"{SPARE_META}.note")]
            if notes:  # An index that has stepped aside is the newer one.
                newest = max(notes, key=lambda name: ("/" in name, name))
                return run_git(folder.parent, "cat-file", "blob", f"{stashed}:{newest}")
    return b""


def _upstream(site: Site, project: str) -> Upstream:
    own = site.settings.projects[project]
    return Upstream(site.remotes[project].url, own.branch, own.forge or site.settings.mirrors.forge)


def _lies_inside(location: str, root: Path) -> bool:
    return not is_url(location) and Path(location).is_relative_to(root)


def _is_all_absent(root: Path, recorded: Meta) -> bool:
    folders = (".", *recorded.projects.values())
    return not recorded.mirrors and not any(_identity(root / folder) for folder in folders)


def _as_recorded(root: Path, location: str, recorded: Meta) -> Tree:
    """With the root gone its settings file is gone too, so the index's copy of the settings holds."""
    projects = tuple(
        Project(name, root / folder, recorded.selections.get(name, Selection()), None)
        for name, folder in (recorded.projects or {"": "."}).items()
    )
    meta = msgspec.structs.replace(
        recorded, format_version=Meta().format_version, extractor_version=EXTRACTOR_VERSION
    )
    return Tree(root, location, Settings(), projects, meta)


def _top_folders(root: Path, location: str, settings: Settings) -> dict[str, Path]:
    common = PathFilter(settings.selection(""))
    folders = {
        entry.name: Path(entry.path)
        for entry in entries_of(root)
        if entry.is_dir(follow_symlinks=False)
        and entry.path not in (location, settings.mirrors.folder)
        and entry.name == printable(entry.name)
        and entry.name not in CREDENTIAL_FOLDERS
        and common.may_enter(entry.name + "/")
    }
    # Once it is a project's root, a folder is read even if it is ignored. But nobody has named these.
    ignored = ignored_folders(root, folders)
    return {name: folder for name, folder in folders.items() if name not in ignored}


def entries_of(folder: PathLike) -> list[os.DirEntry[str]]:
    """What a folder holds besides version control; nothing if it cannot be read."""
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.name not in NEVER_INDEXED]
    except OSError:
        return []


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    is_empty = all(entry.name == "lost+found" for entry in entries_of(folder))
    return None if is_empty else (status.st_dev, status.st_ino)


def _check_folder(folder: Path, described: str = "") -> None:
    try:
        os.scandir(folder).close()
    except OSError as error:
        cause = {FileNotFoundError: "does not exist", NotADirectoryError: "is not a folder"}.get(type(error))
        cause = cause or f"cannot be read ({error.strerror})"
        raise BadInput(f"{described}{folder}{described and ','} {cause}; name a folder of sources") from error


def _recorded_root(location: str, recorded: Meta) -> Path:
    return _real(os.path.join(location, recorded.root))


def _portable(folder: Path, root: Path) -> str:
    return printable(folder.relative_to(root).as_posix() if folder.is_relative_to(root) else str(folder))


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))
