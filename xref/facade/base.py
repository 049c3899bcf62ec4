"""What all of the facade's questions share: the engine, and the snapshot to answer from."""

import copy
import functools
import os
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

from xref.budget import note_cut
from xref.errors import BadInput, NotFound, Unavailable
from xref.freshness import caveat_of, read_lag
from xref.mirrors.notes import Fetches, mirror_caveat
from xref.model.access import User
from xref.model.answer import Answer, Lag
from xref.selection import printable
from xref.store import open_engine
from xref.store.engine import Engine
from xref.store.records import FORMAT_VERSION, READABLE_FORMATS, Meta
from xref.store.snapshot import Snapshot
from xref.store.views import View

if TYPE_CHECKING:
    from xref.facade.rules import CurrentRules

P = ParamSpec("P")
A = TypeVar("A", bound=Answer)
Asked = TypeVar("Asked", bound="IndexBase")

State = tuple[Lag | None, Snapshot | None]
Concerned = Callable[..., Collection[str]]
"""From a snapshot and a question's arguments to the projects that its answer rests on."""


class _Held(NamedTuple):
    commits: "_Commits"
    state: Callable[[], State]
    hidden_from: Callable[[User], frozenset[str]]


_held: ContextVar[_Held | None] = ContextVar("held", default=None)


def _every_project(snapshot: Snapshot, /, *_: object, **__: object) -> Collection[str]:
    return snapshot.meta.projects


def projects_holding(snapshot: Snapshot, paths: Iterable[str]) -> Collection[str]:
    """All of them for the root, for a path in no project, and for no path at all."""
    tops = {snapshot.project_of(path.lstrip("/")) for path in paths}
    return tops if tops and tops <= snapshot.meta.projects.keys() else snapshot.meta.projects


def project_of_path(
    snapshot: Snapshot, /, path: str = "", *_: object, old_path: str | None = None, **__: object
) -> Collection[str]:
    return projects_holding(snapshot, (path, old_path or path))


def question(
    method: Callable[Concatenate[Asked, P], A], concerned: Concerned = _every_project
) -> Callable[Concatenate[Asked, P], A]:
    """Holds one snapshot for a method of the facade, and adds to its answer what is amiss with that."""

    @functools.wraps(method)
    def ask(index: Asked, /, *arguments: P.args, **options: P.kwargs) -> A:
        with index.one_commit():
            snapshot = index._snapshot()
            projects = functools.partial(concerned, snapshot, *arguments, **options)
            caveat = index._caveat_of(snapshot, index._state()[0], projects)
            try:
                answer = method(index, *arguments, **options)
            except NotFound as error:
                raise NotFound(f"{error}; but {caveat}") if caveat else error from None
            if caveat or answer.truncated:
                note_cut("limit" if answer.caveat not in caveat else "index")
            return answer.with_caveat(caveat)

    return ask


def question_about(
    concerned: Concerned,
) -> Callable[[Callable[Concatenate[Asked, P], A]], Callable[Concatenate[Asked, P], A]]:
    """A `question` whose answer is whole while other projects' mirrors fail. None that binds names is such:
    any project may declare them, or lend a macro."""
    return lambda method: question(method, concerned)


def _how_moved(snapshot: Snapshot) -> str:
    """Why a revision's answers are out of date, if so."""
    name = snapshot.view.revision
    failure = snapshot.views.missing_revisions(snapshot.view.hidden).get(name) if name else None
    if failure is None:
        return ""
    return f"{name} is as it was before it last changed: {failure or 'it is being indexed again'}"


def _told_to_anyone(lag: Lag | None, seen: Snapshot | None) -> Lag | None:
    """Causes and counts may be those of a hidden project."""
    if lag:
        return Lag(lag.since, lag.failure and "the server's log has the cause")
    if seen is None:
        return None
    whole = seen.views.meta
    is_behind = seen.lacks_borrowers or (whole.done < whole.total and not seen.view.revision)
    return Lag(whole.updated) if is_behind else None


class _Commits:
    """The newest commit of an engine, or the one that this thread holds. All views of an index share one."""

    def __init__(self, engine: Engine, config: str) -> None:
        self._engine, self._config = engine, config
        self._latest: Snapshot | None = None

    @contextmanager
    def hold(self) -> Iterator[None]:
        cache = functools.cache
        token = _held.set(self._own() or _Held(self, cache(self._newest_state), cache(self._hidden_now)))
        try:
            yield
        finally:
            _held.reset(token)

    def state(self) -> State:
        held = self._own()
        return held.state() if held else self._newest_state()

    def snapshot(self) -> Snapshot | None:
        held = self._own()
        return held.state()[1] if held else self._newest()

    def hidden_from(self, user: User) -> frozenset[str]:
        held = self._own()
        return held.hidden_from(user) if held else self._hidden_now(user)

    @property
    def is_held(self) -> bool:
        return self._own() is not None

    def _own(self) -> _Held | None:
        held = _held.get()
        return held if held and held.commits is self else None

    def _hidden_now(self, user: User) -> frozenset[str]:
        snapshot = self.snapshot()
        return self._rules.hidden_from(user, snapshot.meta if snapshot else Meta())

    @functools.cached_property
    def _rules(self) -> "CurrentRules":
        from xref.facade.rules import CurrentRules  # The owner's commands have no use for it.

        return CurrentRules(self._engine, self._config)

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
    def __init__(
        self, location: str | os.PathLike[str], *, config: str | os.PathLike[str] | None = None
    ) -> None:
        """Open the index in a folder, or at the URL of an OpenSearch index. It need not exist yet.
        The `readers` of the settings file `config` hold for `for_user`, besides those of the index."""
        self._engine = open_engine(os.fspath(location))
        file = printable(os.path.abspath(os.path.expanduser(config))) if config else ""
        self._commits = _Commits(self._engine, file)
        self._fetches = Fetches(self._engine)
        self._revision = ""
        self._user: User | None = None

    def at(self, revision: str | None) -> Self:
        """The same index, answering for one of its `revisions`. None or "" is the default again."""
        other = copy.copy(self)
        other._revision = revision or ""
        return other

    def has_revision(self, name: str) -> bool:
        """Whether `at` can answer for this branch, tag or commit."""
        try:
            self.at(name)._snapshot()
        except (BadInput, NotFound):
            return False
        return True

    def for_user(self, name: str = "", groups: Iterable[str] = ()) -> Self:
        """The same index without the projects that `readers` close to this user, or with no name to anyone.
        Each question follows the rules of its moment."""
        other = copy.copy(self)
        other._user = User(name, frozenset([groups] if isinstance(groups, str) else groups))
        return other

    def user_of_token(self, token: str) -> User:
        """Whose personal token this is. Raises `Unauthorized` for one that does not hold now."""
        from xref.tokens import PersonalTokens  # It loads OpenSSL, which a search has no time for.

        return PersonalTokens(self._engine).user_of(token)

    @property
    def cache_key(self) -> Hashable:
        """Equal for two that get the same answers from one commit. Whoever keeps answers goes by it."""
        return self._commits, self._view

    @property
    def _view(self) -> View:
        hidden = frozenset() if self._user is None else self._commits.hidden_from(self._user)
        return View(self._revision, hidden)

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

    def is_on_disk(self, path: str) -> bool:
        """False in a bare repository, where `disk_path` leads to no file."""
        snapshot = self._snapshot()
        state = snapshot.meta.states.get(snapshot.project_of(path))
        return not (state and state.is_bare)

    def index_path(self, on_disk: str | os.PathLike[str]) -> str | None:
        """The index's name for a place on disk, or None if that lies outside the tree."""
        place = Path(os.path.realpath(on_disk))
        for project, folder in (self._snapshot().meta.projects or {"": "."}).items():
            top = os.path.realpath(self.root / folder)
            if place.is_relative_to(top):
                return printable("/".join(filter(None, (project, *place.relative_to(top).parts))))
        return None

    def _caveat_of(
        self, snapshot: Snapshot, lag: Lag | None, concerned: Callable[[], Collection[str]] | None = None
    ) -> str:
        """Why an answer may be incomplete or out of date. If a mirror bears on it, the words are those of the
        status, by which a page tells that its banner has said them."""
        meta = snapshot.meta
        caveat = caveat_of(meta, lag)
        if meta.mirrors and not caveat:
            fetches = self._fetches.read()
            caveat = mirror_caveat(meta, fetches, meta.mirrors)
            if caveat and concerned and not mirror_caveat(meta, fetches, concerned()):
                caveat = ""
        return caveat or _how_moved(snapshot)

    def _root_of(self, meta: Meta) -> Path:
        return Path(os.path.normpath(os.path.join(self._engine.location, meta.root)))

    def _state(self) -> State:
        with self.one_commit():
            (lag, snapshot), view = self._commits.state(), self._view
        seen = snapshot and snapshot.seen_as(view)
        is_narrowed = view.hidden or (self._user is not None and snapshot is None)
        return _told_to_anyone(lag, seen) if is_narrowed else lag, seen

    def _snapshot(self) -> Snapshot:
        """This view of the commit that is held, or else of the newest."""
        if self._user is not None and not self._commits.is_held:  # The rules must be that commit's.
            with self.one_commit():
                return self._snapshot()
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
