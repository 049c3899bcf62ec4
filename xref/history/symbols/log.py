"""The commits that changed one function, type or macro.

`git log -L` follows lines, and so loses a function that is moved. This follows the symbol through the
versions of its file, and where it first appears, asks the rest of that commit where it came from.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from xref.budget import Budget
from xref.errors import BadInput, NotFound
from xref.history.closed import readable_names
from xref.history.git import GitTimedOut, ObjectMissing
from xref.history.lineage import OUT_OF_TIME, name_in
from xref.history.log import one_commit, public_commit, with_boundary
from xref.history.records import LoggedChange, LoggedCommit, git_log
from xref.history.repository import Blob
from xref.history.sides import Sides, changed_files
from xref.history.symbols.items import FileVersion, Item, language_of
from xref.history.symbols.pairing import Pair, Pairing, renamed_from
from xref.history.symbols.texts import ChangedTexts
from xref.history.tree import VersionedPath
from xref.model.changes import COMPARED_KINDS
from xref.model.history import Commit, History
from xref.model.symbols import Symbol

_COMMITS_AT_ONCE = 16


class _Trail(NamedTuple):
    """The symbol as one commit has it."""

    revision: str
    name: str
    item: Item


class _Sighting(NamedTuple):
    """The symbol in one version of its file. `item` may be of a later version, where it reads the same."""

    item: Item
    line: int


def symbol_history(
    place: VersionedPath, symbol: Symbol, limit: int | None, offset: int, budget: Budget
) -> History:
    if symbol.kind not in COMPARED_KINDS:
        raise BadInput(f"{symbol.qualified_name} is no function, type or macro; ask for its file's history")
    tracer, commits, caveat = _Tracer(place, budget), list[Commit](), ""
    try:
        commits.extend(islice(tracer.commits(symbol), offset, None if limit is None else offset + limit + 1))
    except GitTimedOut:
        caveat = OUT_OF_TIME
    except ObjectMissing as error:
        caveat = str(error)
    history = History(place.path, False, commits[:limit], limit is not None and len(commits) > limit, symbol)
    return with_boundary(history).with_caveat(caveat or budget.caveat)


class _Tracer:
    def __init__(self, place: VersionedPath, budget: Budget) -> None:
        self._place, self._repository, self._budget = place, place.repository, budget
        self._snapshot = place.tree.snapshot

    def commits(self, symbol: Symbol) -> Iterator[Commit]:
        trails, seen = [self._at_head(symbol)], set()
        while trails:
            for commit in self._in_one_file(trails.pop(0), trails):
                if commit.revision not in seen:
                    seen.add(commit.revision)
                    yield commit

    def _at_head(self, symbol: Symbol) -> _Trail:
        place, head = self._place, self._repository.resolve(None)
        today = self._version(place.path, place.tree.indexed_text(place.path) or b"")
        spot = symbol.line, symbol.column, symbol.name
        item = next(
            (one for one in today.items() if (one.decl.line, one.decl.column, one.decl.name) == spot), None
        )
        if item is None:
            raise NotFound(f"{symbol.qualified_name} is only declared here; ask where it is defined")
        blob = self._repository.find_blob(head, place.inside)
        if blob and (committed := self._counterpart(item, self._texts([blob])[blob.id])):
            return _Trail(head, place.inside, committed)
        if origin := self._origin(item, Sides(head, None)):
            return origin
        raise NotFound(f"{symbol.qualified_name} is in no commit yet, so it has no history")

    def _in_one_file(self, trail: _Trail, further: list[_Trail]) -> Iterator[Commit]:
        """Children come before their parents, so each version is known by the time its commit comes."""
        start = self._repository.find_blob(trail.revision, trail.name)
        known = {start.id: _Sighting(trail.item, trail.item.decl.line)} if start else {}
        waiting = set(known)
        for commit, change, texts in self._steps(trail):
            if self._budget.spent() or not waiting:
                return
            sighting = known.get(change.blob.id)
            if sighting is None:
                continue
            waiting.discard(change.blob.id)
            if self._repository.is_cut_at(commit.revision):
                yield self._entry(commit, trail.name, "", sighting.line)
                continue
            before = {
                blob.id: self._sighting(sighting.item, texts[blob.id])
                for blob in change.old_blobs
                if blob.is_file
            }
            earlier = {blob: one for blob, one in before.items() if one}
            same = [blob for blob, one in earlier.items() if _reads_same(one.item, sighting.item)]
            for blob in same[:1] or earlier:  # As git does, it follows only a parent that explains it all.
                known.setdefault(blob, earlier[blob])
                waiting.add(blob)
            if same:
                continue
            if earlier:
                kind = _edit(next(iter(earlier.values())).item, sighting.item)
                yield self._entry(commit, trail.name, kind, sighting.line)
                continue
            sides = [Sides(parent, commit.revision) for parent in commit.parents]
            origin = next(filter(None, (self._origin(sighting.item, each) for each in sides)), None)
            kind = _arrival(origin, sighting.item)
            if not (origin or before) and (origin := self._original(sighting.item, commit, trail.name)):
                kind = "copied"
            yield self._entry(commit, trail.name, kind, sighting.line)
            further += [origin] if origin else []

    def _steps(self, trail: _Trail) -> Iterator[tuple[LoggedCommit, LoggedChange, dict[str, bytes]]]:
        flags = ("--date-order", "--raw", "--no-renames", "--diff-merges=combined")
        with closing(git_log(self._repository, [trail.revision], *flags, paths=[trail.name])) as log:
            steps = ((commit, c) for commit in log for c in commit.changes if c.path == trail.name)
            while batch := list(islice(steps, _COMMITS_AT_ONCE)):
                texts = self._texts(
                    [blob for _, change in batch for blob in change.old_blobs if blob.is_file]
                )
                yield from ((commit, change, texts) for commit, change in batch)

    def _texts(self, blobs: list[Blob]) -> dict[str, bytes]:
        most, repository = self._snapshot.meta.syntax.parse_bytes, self._repository
        sizes = repository.sizes(blob.id for blob in blobs)
        contents = repository.read_blobs([blob for blob, size in sizes.items() if size <= most])
        decode = self._place.tree.decode
        return {blob: decode(repository.through_lfs(contents.get(blob, b""))) or b"" for blob in sizes}

    def _version(self, path: str, text: bytes) -> FileVersion:
        return FileVersion(self._snapshot, path, text, path, language_of(self._snapshot, path, text))

    def _sighting(self, item: Item, text: bytes) -> _Sighting | None:
        """Most commits leave the symbol's lines as they are, which takes no parse to see."""
        lines = item.surrounded
        is_last = item.file.text.endswith(lines)
        if text.count(lines) == 1 == item.file.text.count(lines) and (text.endswith(lines) or not is_last):
            shift = text.count(b"\n", 0, text.find(lines)) - item.file.text.count(
                b"\n", 0, item.file.text.find(lines)
            )
            return _Sighting(item, item.decl.line + shift)
        found = self._counterpart(item, text)
        return _Sighting(found, found.decl.line) if found else None

    def _counterpart(self, item: Item, text: bytes, path: str | None = None) -> Item | None:
        def namesakes(file: FileVersion) -> list[Item]:
            return [one for one in file.items() if one.decl.name == item.decl.name]

        pairing = Pairing()
        same = pairing.add_file(namesakes(self._version(path or item.file.path, text)), namesakes(item.file))
        return next((old for old, new in (*same, *pairing.pairs()) if new and _is_at(new, item)), None)

    def _origin(self, item: Item, sides: Sides) -> _Trail | None:
        """Where a symbol was, if it was moved or renamed between two sides."""
        assert sides.old
        whole = self._place.whole_repository()
        changes = changed_files(whole, sides)
        name, pairing = item.decl.name.encode(), Pairing()
        is_spelled = name in item.written
        arrived: Item | None = None
        for old, new in ChangedTexts(whole, is_committed=sides.new is not None).versions(changes):
            if self._budget.spent():
                return None
            is_own = new.path == item.file.path
            if is_own or (name in old.text if is_spelled else item.written in old.text):
                items = new.items()
                pairing.add_file(old.items(), items)
                if is_own:
                    arrived = next((one for one in items if _is_like(one, item)), None)
        pairs = pairing.pairs()
        found = next((old for old, new in pairs if new and new is arrived), None)
        found = found or renamed_from(item, (old for old, new in pairs if old and not new))
        if found is None:
            return None
        names = (change.old_path or change.path for change in changes)
        return _Trail(sides.old, next(n for n in names if whole.shown_path(n) == found.file.path), found)

    def _original(self, item: Item, commit: LoggedCommit, name: str) -> _Trail | None:
        """The symbol in the file that git says a new file was copied from."""
        if len(commit.parents) != 1:
            return None
        parent = one_commit(self._repository, commit.parents[0])
        source = name_in(self._repository, commit.revision, name, parent).name
        path = readable_names(self._place, [source]).get(source)
        blob = self._repository.find_blob(parent.revision, source)
        found = self._counterpart(item, self._texts([blob])[blob.id], path) if path and blob else None
        return _Trail(parent.revision, source, found) if found else None

    def _entry(self, commit: LoggedCommit, name: str, change: str, line: int) -> Commit:
        return replace(
            public_commit(self._place, replace(commit, changes=[]), "", name), change=change, line=line
        )


def _is_at(one: Item, other: Item) -> bool:
    return (one.decl.offset, one.family) == (other.decl.offset, other.family)


def _is_like(one: Item, other: Item) -> bool:
    return (one.decl.name, one.head, one.body) == (other.decl.name, other.head, other.body)


def _reads_same(one: Item, other: Item) -> bool:
    is_same_name = one.qualified_name == other.qualified_name
    return one is other or (is_same_name and (one.written, one.head) == (other.written, other.head))


def _edit(old: Item, new: Item) -> str:
    """A type's history also holds the changes to its methods."""
    return Pair(old, new).change or ("layout" if old.all_tokens == new.all_tokens else "body")


def _arrival(origin: _Trail | None, item: Item) -> str:
    if origin is None:
        return "added"
    return "renamed" if origin.item.decl.name != item.decl.name else Pair(origin.item, item).change or "moved"
