"""Both versions of many changed files, read with few runs of git."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from xref.history.closed import readable_names
from xref.history.records import LoggedChange
from xref.history.repository import Blob, lfs_hash
from xref.history.sides import ABSENT
from xref.history.symbols.items import FileVersion, has_symbols, language_of
from xref.history.tree import VersionedPath

_BYTES_AT_ONCE = 16 * 2**20


@dataclass(slots=True)
class ChangedTexts:
    place: VersionedPath
    is_committed: bool
    """Whether the new side is. If not, it is what the index holds."""
    unread: list[str] = field(default_factory=list)
    """Files that have no text to compare, such as pictures and links."""
    withheld: list[str] = field(default_factory=list)
    """Source files that are closed, too large, or not fetched."""

    def versions(self, changes: list[LoggedChange]) -> Iterator[tuple[FileVersion, FileVersion]]:
        """A side on which a file is absent, or may not be named, is empty."""
        place, most = self.place, self.place.tree.snapshot.meta.syntax.parse_bytes
        readable = readable_names(place, {name for c in changes for name in (c.path, c.old_path) if name})
        wanted: list[tuple[str, Blob, str, Blob]] = []
        for change in changes:
            old_path, path = readable.get(change.old_path or change.path), readable.get(change.path)
            old = change.old_blobs[0] if old_path else ABSENT
            new = change.blob if path else ABSENT
            if old.is_file or new.is_file:
                wanted.append((old_path or path or "", old, path or old_path or "", new))
            elif shown := place.shown_path(change.path):
                self._pass_over(shown, is_withheld=path is None)
        sizes = place.repository.sizes(blob for _, old, _, new in wanted for blob in self._stored(old, new))
        batch, room = [], _BYTES_AT_ONCE
        for file in wanted:
            needed = [sizes[blob] for blob in self._stored(file[1], file[3])]
            if max(needed, default=0) > most:
                self._pass_over(file[2], is_withheld=True)
                continue
            batch.append(file)
            if (room := room - sum(needed)) < 0:
                yield from self._read(batch)
                batch, room = [], _BYTES_AT_ONCE
        yield from self._read(batch)

    def _stored(self, old: Blob, new: Blob) -> list[str]:
        return [blob.id for blob in ((old, new) if self.is_committed else (old,)) if blob.is_file]

    def _pass_over(self, path: str, *, is_withheld: bool) -> None:
        is_source = has_symbols(language_of(self.place.tree.snapshot, path, b""))
        (self.withheld if is_withheld and is_source else self.unread).append(path)

    def _read(self, files: list[tuple[str, Blob, str, Blob]]) -> Iterator[tuple[FileVersion, FileVersion]]:
        tree, repository = self.place.tree, self.place.repository
        stored = repository.read_blobs([blob for _, old, _, new in files for blob in self._stored(old, new)])
        for old_path, old, path, new in files:
            contents = [repository.through_lfs(stored.get(blob.id, b"")) for blob in (old, new)]
            before, after = map(tree.decode, contents)
            if new.is_file and not self.is_committed:
                after = tree.indexed_text(path)
            if before is None or after is None or any(map(lfs_hash, contents)):
                self._pass_over(path, is_withheld=before is not None and after is not None)
                continue
            language = language_of(tree.snapshot, path, after or before)
            yield (
                FileVersion(tree.snapshot, old_path, before, path, language),
                FileVersion(tree.snapshot, path, after, path, language),
            )
