"""What all of the facade's questions share: the engine, and the snapshot to answer from."""

import copy
import functools
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from xref.errors import BadInput, NotFound, Unavailable
from xref.freshness import caveat_of, read_lag
from xref.model.answer import Answer
from xref.selection import printable
from xref.store import open_engine
from xref.store.engine import Engine
from xref.store.records import FORMAT_VERSION, READABLE_FORMATS, Meta
from xref.store.snapshot import Snapshot
from xref.store.views import DEFAULT_VIEW, View

if TYPE_CHECKING:
    from xref.model.files import Lag

P = ParamSpec("P")
A = TypeVar("A", bound=Answer)
Asked = TypeVar("Asked", bound="IndexBase")

State = tuple["Lag | None", Snapshot | None]

_held: ContextVar[tuple["_Commits", Callable[[], State]] | None] = ContextVar("held", default=None)


def question(method: Callable[Concatenate[Asked, P], A]) -> Callable[Concatenate[Asked, P], A]:
    """Holds one snapshot for a method of the facade, and adds to its answer what is amiss with that."""

    @functools.wraps(method)
    def ask(index: Asked, /, *arguments: P.args, **options: P.kwargs) -> A:
        with index.one_commit():
            caveat = caveat_of(index._snapshot().meta, index._state()[0]) or how_moved(index._snapshot())
            try:
                return method(index, *arguments, **options).with_caveat(caveat)
            except NotFound as error:
                raise NotFound(f"{error}; but {caveat}") if caveat else error from None

    return ask


def how_moved(snapshot: Snapshot) -> str:
    """Why a revision's answers are out of date, if so."""
    name = snapshot.view.revision
    failure = snapshot.views.missing_revisions(snapshot.view.hidden).get(name) if name else None
    if failure is None:
        return ""
    return f"{name} is as it was before it last changed: {failure or 'it is being indexed again'}"


class _Commits:
    """The newest commit of an engine, or the one that this thread holds. All views of an index share one."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._latest: Snapshot | None = None

    @contextmanager
    def hold(self) -> Iterator[None]:
        held = _held.get()
        token = _held.set(held if held and held[0] is self else (self, functools.cache(self._newest_state)))
        try:
            yield
        finally:
            _held.reset(token)

    def state(self) -> State:
        held = _held.get()
        return held[1]() if held and held[0] is self else self._newest_state()

    def snapshot(self) -> Snapshot | None:
        held = _held.get()
        return held[1]()[1] if held and held[0] is self else self._newest()

    def _newest_state(self) -> State:
        lag = read_lag(self._engine)  # First, because the indexer clears it after it has committed.
        return lag, self._newest()

    def _newest(self) -> Snapshot | None:
        reader, latest = self._engine.reader(), self._latest
        if reader is None:
            return None
        if latest is None or latest.reader.version != reader.version:
            latest = self._latest = Snapshot.of(reader)
        return latest


class IndexBase:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        """Open the index in a folder, or at the URL of an OpenSearch index. It need not exist yet."""
        self._engine = open_engine(os.fspath(location))
        self._commits = _Commits(self._engine)
        self._view = DEFAULT_VIEW

    def at(self, revision: str | None) -> Self:
        """The same index, answering for one of its `revisions`. None or "" is the default again."""
        other = copy.copy(self)
        other._view = View(revision or "", self._view.hidden)
        return other

    def __eq__(self, other: object) -> bool:
        """So that what is cached for one view is found again."""
        return isinstance(other, IndexBase) and (self._commits, self._view) == (other._commits, other._view)

    def __hash__(self) -> int:
        return hash((self._commits, self._view))

    def has_revision(self, name: str) -> bool:
        """Whether `at` can answer for this branch, tag or commit."""
        try:
            self.at(name)._snapshot()
        except (BadInput, NotFound):
            return False
        return True

    def one_commit(self) -> AbstractContextManager[None]:
        """What this thread asks within the block is all answered from one commit, as one question is."""
        return self._commits.hold()

    @property
    def location(self) -> str:
        """The index's folder or URL."""
        return self._engine.location

    @property
    def root(self) -> Path:
        """The folder that was indexed. It may be gone, or on another machine."""
        return self._root_of(self._snapshot().meta)

    def holds(self, path: str) -> bool:
        """Whether a file is indexed under this path."""
        return self._snapshot().find_file(path) is not None

    def disk_path(self, path: str) -> Path:
        """Where a path of the index lies on disk."""
        meta = self._snapshot().meta
        project, _, inside = path.partition("/")
        folder = meta.projects.get(project)
        return self._root_of(meta).joinpath(*([path] if folder is None else [folder, inside]))

    def index_path(self, on_disk: str | os.PathLike[str]) -> str | None:
        """The index's name for a place on disk, or None if that lies outside the tree."""
        place = Path(os.path.realpath(on_disk))
        for project, folder in (self._snapshot().meta.projects or {"": "."}).items():
            top = os.path.realpath(self.root / folder)
            if place.is_relative_to(top):
                return printable("/".join(filter(None, (project, *place.relative_to(top).parts))))
        return None

    def _root_of(self, meta: Meta) -> Path:
        return Path(os.path.normpath(os.path.join(self._engine.location, meta.root)))

    def _state(self) -> State:
        lag, snapshot = self._commits.state()
        return lag, snapshot and snapshot.seen_as(self._view)

    def _snapshot(self) -> Snapshot:
        """This view of the commit that is held, or else of the newest."""
        snapshot = self._commits.snapshot()
        if snapshot is None:
            raise Unavailable(f"there is no index at {self._engine.location}; run `xref index` in the tree")
        if snapshot.meta.format_version not in READABLE_FORMATS:
            raise Unavailable(
                f"the index at {self._engine.location} has format {snapshot.meta.format_version}, and this"
                f" xref reads format {FORMAT_VERSION}; run `xref index` to convert it"
            )
        return snapshot.seen_as(self._view)


def check_paging(limit: int | None, offset: int) -> None:
    if limit is not None and limit < 1:
        raise BadInput(f"limit must be 1 or more, or `all`, not {limit}")
    if offset < 0:
        raise BadInput(f"offset must be 0 or more, not {offset}")
