"""Tells which stored links the changes to some files have outdated."""

from collections.abc import Sequence

from xref.navigate.links.offers import Change, Offer, offer_of, touched_by
from xref.store import links
from xref.store.engine import Document
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, contents_of, key_in

_FEWEST_FOR_ALL = 200


class Outdating:
    """Each file is compared with what it was when the first of these changes came."""

    def __init__(self, files: int) -> None:
        self._changes: dict[str, Change] = {}
        self._most = max(files // 4, _FEWEST_FOR_ALL)

    @property
    def is_all(self) -> bool:
        """So many files have changed that the links of few would stand."""
        return len(self._changes) > self._most

    def note(self, snapshot: Snapshot, path: str, old: FileRecord | None, new: Sequence[Document]) -> None:
        """`old` is the file's record in the snapshot. `new` are its documents, or none if it has gone."""
        if not self.is_all:
            if path not in self._changes:
                self._changes[path] = _stored_offer(snapshot, old) if old else None, None
            self._changes[path] = self._changes[path][0], offer_of(*contents_of(new)) if new else None

    def terms(self, snapshot: Snapshot) -> set[str]:
        return links.asked_terms(touched_by(snapshot, self._changes))


def _stored_offer(snapshot: Snapshot, record: FileRecord) -> Offer:
    key = record.key
    includes = snapshot.includes(key_in([key])).get(record.path, [])
    return offer_of(record, snapshot.chunks([key])[key], snapshot.decls(key), includes)
