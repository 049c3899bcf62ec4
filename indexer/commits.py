"""Keeping the index of commit messages equal to the history of each repository's head."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.msgpack import encode
from msgspec.structs import replace

from xref.history import stored
from xref.history.git import GitFailed, ObjectMissing, is_installed, run_git
from xref.history.messages import as_stored
from xref.history.mounts import Mount, all_mounts
from xref.history.records import LoggedCommit, describe_commits, git_log
from xref.history.stored import StoredRepository
from xref.selection import printable
from xref.store.engine import Document, Writer
from xref.store.filters import Field
from xref.store.records import stamp_of
from xref.store.snapshot import Snapshot, of_kind
from xref.store.terms import joined
from xref.text import words

# An edit waits for at most one batch.
BATCH_COMMITS = 1000
_BATCH_SECONDS = 600.0
_DOCUMENTS_VERSION = 2  # Raise it when a commit gives other documents: all are then made anew.
_SHALLOW = "a shallow clone lacks its older commits; `git fetch --unshallow` brings them"
_TREELESS = "a partial clone lacks the old folders that tell which files its commits touched"

_log = logging.getLogger(__name__)
# The head at which each repository last failed, so that a watcher does not retry and warn on every round.
_failed_at: dict[Mount, str | None] = {}


class _Home(NamedTuple):
    """Where a project's commits are written, so that a view which hides the project hides them."""

    writer: Writer
    slot: int


def index_commits(
    writer: Writer, snapshot: Snapshot, folders: dict[str, Path], should_stop: Callable[[], bool]
) -> int:
    """Add and remove commits until the index agrees with git, and return how many were added.

    `folders` holds each project's folder, under "" for a single root. Newer commits go first, and each
    batch is committed, so a run that `should_stop` ends is taken up by the next. The writer must have
    nothing uncommitted. With no new commit anywhere, no program is run and nothing is written.
    """
    if not is_installed():
        return 0
    mounts = all_mounts(snapshot, folders)
    records = writer.reader().fetch(of_kind(stored.REPOSITORY))
    states = {state.folder: state for state in map(stored.decode_repository, records)}
    for folder in states.keys() - mounts.keys():
        _forget(writer, folder)
    added, slots = 0, snapshot.views.slots_by_project()
    for mount in mounts.values():
        head = mount.repository.head()
        if should_stop() or (mount in _failed_at and _failed_at[mount] == head):
            continue
        try:
            at_home = _Home(writer, slots[snapshot.project_of(mount.folder)].min())
            for count in _update(at_home, mount, head, states.get(mount.folder)):
                added += count
                if should_stop():
                    break
        except GitFailed as error:
            _failed_at[mount] = head
            _log.warning("commits of %r are not all indexed: %s", mount.folder or ".", error)
    return added


def has_failed(snapshot: Snapshot, folders: dict[str, Path]) -> bool:
    """Whether git could not give the commits of some repository to `index_commits`."""
    mounts = all_mounts(snapshot, folders).values()
    return any(not is_installed() or _failed_at.get(mount, "") == mount.repository.head() for mount in mounts)


def _update(home: _Home, mount: Mount, head: str | None, state: StoredRepository | None) -> Iterator[int]:
    """Bring one repository up to its head, giving the number of commits added after each batch."""
    repository = mount.repository
    boundary = stamp_of(repository.shallow_boundary().encode(errors="replace"))
    identity = f"{_DOCUMENTS_VERSION} {boundary} {printable(mount.inside)}"
    if state and (state.identity, state.tip, state.frontier) == (identity, head, []):
        return
    if head and mount.inside and not repository.tracks(mount.inside):
        head = None  # The tree merely lies in another's folder, such as a home folder under git.
    if state and not (head and state.identity == identity and _can_continue(mount, state)):
        _forget(home.writer, mount.folder)
        state = None
    if head is None:
        return
    state = state or StoredRepository(mount.folder, identity)
    # An unfinished walk is finished first, so that there is only ever one to remember.
    while state.frontier or state.tip != head:
        if not state.frontier:
            state = _move_tip(home, mount, state, head)
        state, added = _add_batch(home, mount, state)
        yield added


def _can_continue(mount: Mount, state: StoredRepository) -> bool:
    """After a rewrite, git may have thrown away the commits that the index was built from."""
    return all(mount.repository.find_commit(commit) for commit in (state.tip, state.base) if commit)


def _move_tip(home: _Home, mount: Mount, state: StoredRepository, head: str) -> StoredRepository:
    """Drop the commits that the new head does not reach, and start a walk from it."""
    moved = replace(state, base=state.tip, tip=head, frontier=[head])
    if state.tip:
        left = run_git(mount.repository.top, "rev-list", state.tip, f"^{head}", "--", seconds=_BATCH_SECONDS)
        if owners := [stored.commit_owner(mount.folder, revision) for revision in left.decode().split()]:
            _save(home, moved, owners, [])
    return moved


def _add_batch(home: _Home, mount: Mount, state: StoredRepository) -> tuple[StoredRepository, int]:
    revisions, frontier = _next_revisions(mount, state)
    repository = mount.repository
    try:
        # A merge touches the files in which it differs from all of its parents.
        commits = describe_commits(
            repository, revisions, merges="combined", path=mount.inside, seconds=_BATCH_SECONDS
        )
        # Where the tree is only a part of its repository, commits to other parts are not its history.
        kept = [commit for commit in commits if commit.changes or not mount.inside]
    except ObjectMissing:
        kept = list(git_log(repository, revisions, "--no-walk=unsorted", seconds=_BATCH_SECONDS))
        state = replace(state, lack=_TREELESS)
    for commit in kept:
        if not commit.parents and repository.is_cut_at(commit.revision):
            commit.changes, state = [], replace(state, lack=state.lack or _SHALLOW)
    documents = [document for commit in kept for document in _documents(mount, commit)]
    state = replace(state, frontier=frontier, base=state.base if frontier else "")
    _save(home, state, [stored.commit_owner(mount.folder, commit.revision) for commit in kept], documents)
    return state, len(kept)


def _next_revisions(mount: Mount, state: StoredRepository) -> tuple[list[str], list[str]]:
    """A batch of commits, and the frontier behind it. Where clocks were wrong, a commit can come up in
    two batches; it then replaces itself."""
    wanted = [*state.frontier, *([f"^{state.base}"] if state.base else [])]
    arguments = ("rev-list", "--parents", f"--max-count={BATCH_COMMITS}", "--stdin", "--")
    stdin = "".join(f"{revision}\n" for revision in wanted).encode()
    output = run_git(mount.repository.top, *arguments, stdin=stdin, seconds=_BATCH_SECONDS)
    rows = [line.split() for line in output.decode().splitlines()]
    revisions = [row[0] for row in rows]
    if len(rows) < BATCH_COMMITS:
        return revisions, []
    return revisions, sorted({*state.frontier, *(name for row in rows for name in row)} - set(revisions))


def _documents(mount: Mount, commit: LoggedCommit) -> Iterator[Document]:
    def index_path(path: str) -> str:
        return printable(mount.index_path(path) or "")

    owner = stored.commit_owner(mount.folder, commit.revision)
    key, kept = as_stored(mount, commit)
    message, payload = kept.message, encode(kept)
    terms = [stored.repository_term(mount.folder), *(w.decode() for w in words(message.casefold().encode()))]
    yield Document(stored.COMMIT, owner, key, payload, {Field.MESSAGE: joined(Field.MESSAGE, terms)})
    if renames := {index_path(c.old_path): index_path(c.path) for c in commit.changes if c.old_path}:
        old_paths = joined(Field.MESSAGE, [stored.old_path_term(path) for path in renames])
        yield Document(stored.RENAMES, owner, key, encode(renames), {Field.MESSAGE: old_paths})


def _save(home: _Home, state: StoredRepository, owners: list[str], documents: list[Document]) -> None:
    record = Document(stored.REPOSITORY, stored.repository_owner(state.folder), 0, encode(state))
    at_home = [replace(document, slot=home.slot) for document in (*documents, record)]
    home.writer.replace([*owners, record.owner], at_home)
    home.writer.commit()


def _forget(writer: Writer, folder: str) -> None:
    payloads = writer.reader().fetch(of_kind(stored.COMMIT, stored.in_repository(folder)))
    commits = (commit for commit in map(stored.decode_commit, payloads) if commit.repository == folder)
    owners = [stored.commit_owner(folder, commit.revision) for commit in commits]
    writer.replace([*owners, stored.repository_owner(folder)], [])
    writer.commit()
