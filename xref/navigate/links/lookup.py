"""The links of single files, and the way back from a link to declarations."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

from xref.cache import BoundedCache
from xref.declarations.marks import id_of, ids_standing_for, is_broad
from xref.languages.binding import UNKNOWN, Binding
from xref.languages.source import Source
from xref.model.facts import Located
from xref.model.links import Link, Meaning, Store
from xref.navigate.binder import Binder
from xref.navigate.links.offers import offer_of_saved, offer_of_unsaved, touched_by
from xref.navigate.nearness import is_under
from xref.navigate.workspace import Workspace
from xref.store import links as stored_links
from xref.store.links import StoredLinks
from xref.store.records import FileRecord

if TYPE_CHECKING:
    from xref.navigate.links.reading import LinkReader

_CACHED_BYTES = 2 * 2**20  # Decoded, they take some fifty times as much.
_CACHED_MEANINGS = 50_000
_offset_of = attrgetter("offset")


class Links:
    """Links are made with no preferred folder. So a name is bound again if it is undecided, or declared
    both in that folder and elsewhere."""

    def __init__(self, binder: Binder) -> None:
        self._workspace = workspace = binder.workspace
        self._contested: dict[str, bool] = {}
        self._preferring = binder if workspace.prefer else None
        self._binder = Binder(Workspace(workspace.snapshot)) if workspace.prefer else binder
        self._stored: BoundedCache[StoredLinks | None] = workspace.snapshot.memo(
            "links", lambda: BoundedCache(_CACHED_BYTES, lambda links: 100 + (links.size if links else 0))
        )
        self._found: BoundedCache[list[Located]] = workspace.snapshot.memo(
            "meanings", lambda: BoundedCache(_CACHED_MEANINGS, lambda found: len(found) + 1)
        )

    @property
    def are_mostly_stored(self) -> bool:
        return stored_links.is_mostly_linked(self._workspace.snapshot)

    @cached_property
    def outdated(self) -> frozenset[int]:
        """The files whose stored links do not hold: an update is under way, or unsaved text changes them."""
        snapshot, buffer = self._workspace.snapshot, self._workspace.buffer
        if buffer is None or not stored_links.count(snapshot):
            return stored_links.outdated(snapshot)
        record = snapshot.find_file(buffer.path)
        change = offer_of_saved(snapshot, record) if record else None, offer_of_unsaved(buffer)
        touched = stored_links.asked_terms(touched_by(snapshot, {buffer.path: change}))
        return stored_links.outdated(snapshot) | stored_links.asking(snapshot, touched) - {buffer.key}

    def is_contested(self, name: str) -> bool:
        """Whether the preferred folder may overrule even what is sure of a name."""
        if self._preferring is not None and name not in self._contested:
            sides = {is_under(one.path, self._workspace.prefer) for one in self._workspace.symbols(name)}
            self._contested[name] = len(sides) > 1
        return self._contested.get(name, False)

    # From a declaration to the links in and around it

    def within(self, located: Located) -> list[Link]:
        """The uses in a definition, after its name. Keywords and locals are left out."""
        start, end = located.decl.offset + 1, located.decl.end
        if stored := self._stored_for(located):
            every = stored.all
            inside = every[
                bisect_left(every, start, key=_offset_of) : bisect_left(every, end, key=_offset_of)
            ]
        else:
            inside = list(self._reader_at(located).between(start, end))
        return [self.preferred(located.path, link) for link in inside]

    def declared_by(self, located: Located) -> Binding:
        """The symbol that a declaration declares; for a store, its slot."""
        name, offset = located.decl.name, located.decl.offset
        return self._binding_of(located, name, lambda offsets: offset if offset in offsets else None)

    def mentioned_by(self, located: Located, name: str) -> Binding:
        """What a name means where a declaration mentions it, as it does a base class."""
        own = located.decl.offset

        def following(offsets: list[int]) -> int | None:
            others = [offset for offset in offsets if offset != own]
            return next((offset for offset in others if offset > own), others[-1] if others else None)

        return self._binding_of(located, name, following)

    def stores_at(self, located: Located) -> list[Store]:
        """Those that an assignment or a registration makes."""
        decl, stored = located.decl, self._stored_for(located)
        if stored:
            stores = stored.stores
        else:
            reader = self._reader_at(located)
            stores = list(reader.declared_stores(reader.source.decls_at(decl.offset - reader.source.base)))
        return [one for one in stores if one.offset == decl.offset and one.slot_name == decl.name]

    def _binding_of(self, located: Located, name: str, choose: Callable[[list[int]], int | None]) -> Binding:
        link = None
        if stored := self._stored_for(located):
            spelled = {link.offset: link for link in stored.named(name) if not link.is_implied}
            offset = choose(sorted(spelled))
            link = None if offset is None else spelled[offset]
        else:
            reader = self._reader_at(located)
            offsets = reader.offsets(name)
            while link is None and (offset := choose(offsets)) is not None:
                link = reader.at(name, offset)  # None for a local.
                offsets.remove(offset)
        return self.binding(self.preferred(located.path, link)) if link else UNKNOWN

    # From a link to declarations

    def binding(self, link: Link) -> Binding:
        return Binding(self.found(link.name, link.meaning), link.meaning.is_certain)

    def found(self, name: str, meaning: Meaning) -> list[Located]:
        """What a name may mean, best first. The list is shared."""
        if not meaning.meant:
            return []
        if self._workspace.buffer is not None:
            return self._look_up(name, meaning)
        return self._found.get((name, meaning), lambda: self._look_up(name, meaning))

    def _look_up(self, name: str, meaning: Meaning) -> list[Located]:
        places = {each: place for place, each in enumerate(meaning.meant)}
        containers = None if meaning.scope is None else [meaning.scope]
        namesakes = self._workspace.symbols(meaning.declared or name, containers)
        ranked = [(places[each], one) for one in namesakes if (each := id_of(one)) in places]
        if any(map(is_broad, places)):
            ranked += [
                (len(places), one)
                for one in namesakes
                if one.decl.is_symbol and id_of(one) not in places
                if not places.keys().isdisjoint(ids_standing_for(one))
            ]
        return [one for _, one in sorted(ranked, key=lambda pair: pair[0])]

    def preferred(self, path: str, link: Link) -> Link:
        if self._preferring is None or link.is_implied or not link.meaning.meant:
            return link
        if link.meaning.is_certain and not self.is_contested(link.name):
            return link
        source = self._workspace.source_around(path, link.offset)
        return _reader(self._preferring, source).at(link.name, link.offset) or link

    # Files

    def readers(
        self, record: FileRecord, name: str, shape: re.Pattern[bytes] | None, is_late: Callable[[], bool]
    ) -> Iterator[LinkReader]:
        """For a file that is not linked: see `Workspace.sources_with`."""
        return (self.reader(source, is_late) for source in self._workspace.sources_with(record, name, shape))

    def reader(self, source: Source, is_late: Callable[[], bool] = lambda: False) -> LinkReader:
        self._binder.workspace.buffer = self._workspace.buffer
        return _reader(self._binder, source, is_late)

    def stored(self, keys: Collection[int]) -> dict[int, StoredLinks]:
        return stored_links.of_keys(self._workspace.snapshot, keys)

    def _reader_at(self, located: Located) -> LinkReader:
        return self.reader(self._workspace.source(located.path, located.decl.line))

    def _stored_for(self, located: Located) -> StoredLinks | None:
        snapshot, buffer, key = self._workspace.snapshot, self._workspace.buffer, located.key
        is_unsaved = buffer is not None and buffer.path == located.path
        if is_unsaved or not stored_links.count(snapshot) or key in self.outdated:
            return None
        return self._stored.get(key, lambda: self.stored([key]).get(key))


def _reader(binder: Binder, source: Source, is_late: Callable[[], bool] = lambda: False) -> LinkReader:
    from xref.navigate.links.reading import LinkReader  # It loads the grammars.

    return LinkReader(binder, source, is_late)
