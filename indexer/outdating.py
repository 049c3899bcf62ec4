"""Tells which stored links the changes to some files have outdated."""

from collections import deque
from collections.abc import Collection, Sequence
from itertools import islice

from pyroaring import BitMap

from indexer.shelf import Shelf
from xref.navigate.links.offers import Change, Offer, offer_of, offer_of_saved, touched_by
from xref.store import links
from xref.store.engine import Document
from xref.store.filters import Field
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, contents_of

_FEWEST_FOR_ALL = 200
_MOST_COMMITS, _MOST_BEHIND = 2000, 100


class Outdating:
    """Each file is compared with what it was when the first of these changes came."""

    def __init__(self, files: int) -> None:
        self._changes: dict[str, Change] = {}
        self._most = max(files // 4, _FEWEST_FOR_ALL)

    @property
    def is_all(self) -> bool:
        """So many files have changed that the links of few would stand."""
        return len(self._changes) > self._most

    def note(
        self, shelf: Shelf, path: str, old: FileRecord | None, new: Sequence[Document] | FileRecord | None
    ) -> None:
        """`old` is committed. `new` is another committed file, or the documents of one that is not yet."""

        def saved(record: FileRecord) -> Offer:
            return offer_of_saved(shelf.seen_through(BitMap([record.slot])), record)

        before = self._changes[path][0] if path in self._changes else saved(old) if old else None
        after = saved(new) if isinstance(new, FileRecord) else offer_of(*contents_of(new)) if new else None
        self._changes[path] = before, after

    @property
    def paths(self) -> set[str]:
        return set(self._changes)

    def terms(self, snapshot: Snapshot) -> set[str]:
        return links.asked_terms(touched_by(snapshot, self._changes))


class Journal:
    """What has changed since each recent commit, so that links which were made from one may still count."""

    def __init__(self, stamp: int) -> None:
        self._changes: deque[tuple[int, set[str], set[str]]] = deque([(stamp, set(), set())], _MOST_COMMITS)
        """A `facts_stamp`, with the terms and the paths that changed just before it."""

    def note(self, stamp: int, terms: set[str], paths: set[str]) -> None:
        self._changes.append((stamp, terms, paths))

    def stamps_for(self, paths: Collection[str]) -> list[int]:
        """The newest, and some before it at which these files were the same."""
        stamps = []
        for stamp, _, changed in islice(reversed(self._changes), _MOST_BEHIND):
            stamps.append(stamp)
            if not changed.isdisjoint(paths):
                break
        return stamps

    def still_true(self, stamp: int, documents: list[Document]) -> list[Document] | None:
        """None for a stamp that it does not know, such as one from the midst of an update."""
        terms, paths = set[str](), set[str]()
        for known, touched, changed in reversed(self._changes):
            if known == stamp:
                unchanged = (one for one in documents if one.owner not in paths)
                return [one for one in unchanged if terms.isdisjoint(one.terms[Field.ASKED].split())]
            terms |= touched
            paths |= changed
        return None
