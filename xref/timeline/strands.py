"""Follows all declarations of one name from each view to the next. Each symbol among them is a **strand**."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from pyroaring import FrozenBitMap

from xref.budget import Budget
from xref.history.symbols.items import Item
from xref.history.symbols.pairing import Pair, Pairing
from xref.model.facts import Located
from xref.store import records
from xref.store.filters import Field
from xref.store.snapshot import Snapshot, key_in, of_kind, slot_in
from xref.store.terms import has
from xref.store.views import View
from xref.timeline.versions import StoredVersion, has_timeline

# With more stored files than this that declare the name, a symbol is not followed out of the scope asked for.
_MOST_FILES_OF_NAMESAKES = 500


class Step(NamedTuple):
    view: int
    """A place in the list of views."""
    pair: Pair


@dataclass(eq=False, slots=True)
class Strand:
    last: Item
    steps: list[Step] = field(default_factory=list)
    """Those at which something changed."""
    is_named: bool = False
    """At some time it had the qualified name that was asked for."""

    def is_in(self, view: int) -> bool:
        before = [step for step in self.steps if step.view <= view]
        return bool(before) and before[-1].pair.new is not None


class StrandFinder:
    def __init__(self, base: Snapshot, name: str, fits: Callable[[Located], bool], budget: Budget) -> None:
        self._base, self._name, self._fits, self._budget = base, name, fits, budget
        named = of_kind(records.SYMBOLS, has(Field.NAME, name))
        hidden = base.views.slots_of_projects(base.view.hidden)
        self._declaring = FrozenBitMap(base.views.reader.numbers(named, "slot")) - hidden
        self._items: dict[int, list[Item]] = {}
        """Those of the view that was taken last, by slot."""
        self._strand_of: dict[Item, Strand] = {}
        self._ended: dict[object, Strand] = {}
        self._views = 0
        self.strands: list[Strand] = []

    def take(self, revision: str) -> bool:
        """Go on to one more view. False if the time ran out first."""
        view = View(revision, self._base.view.hidden)
        slots = self._base.views.slots_of(view)
        held = self._declaring if slots is None else self._declaring & slots
        if held != (before := FrozenBitMap(self._items)):
            came = self._read(Snapshot(self._base.views, view, slots), held - before)
            if came is None:
                return False
            self._compare([self._items.pop(slot) for slot in before - held], came.values())
            self._items |= came
        self._views += 1
        return True

    def at(self, path: str, line: int, column: int) -> Strand | None:
        """That of a declaration in the view that was taken last."""
        here = (one for one in self._strand_of if (one.file.path, one.decl.line) == (path, line))
        return next((self._strand_of[one] for one in here if one.decl.column == column), None)

    def _read(self, snapshot: Snapshot, slots: FrozenBitMap) -> dict[int, list[Item]] | None:
        items: dict[int, list[Item]] = {slot: [] for slot in slots}
        found = [one for one in snapshot.symbols(self._name, slot_in(slots)) if has_timeline(one.decl)]
        if len(self._declaring) > _MOST_FILES_OF_NAMESAKES:
            found = list(filter(self._fits, found))
        decls = {key: [one.decl for one in own] for key, own in groupby(found, key=lambda one: one.key)}
        for record in snapshot.files(key_in(decls)) if decls else ():
            if self._budget.spent():
                return None
            items[record.slot] = StoredVersion(snapshot, record, decls[record.key]).items()
        return items

    def _compare(self, gone: Iterable[list[Item]], came: Iterable[list[Item]]) -> None:
        old, new = ({items[0].file.path: items for items in side if items} for side in (gone, came))
        pairing, pairs = Pairing(), list[Pair]()
        for path in sorted(old.keys() | new.keys()):
            pairs += pairing.add_file(old.get(path, []), new.get(path, []))
        for pair in sorted([*pairs, *pairing.pairs()], key=_in_file_order):
            strand = self._strand_of.pop(pair.old) if pair.old else self._begin(pair.item)
            strand.last, strand.is_named = pair.item, strand.is_named or self._fits(pair.item.located)
            strand.steps += [Step(self._views, pair)] if pair.change else []
            if pair.new:
                self._strand_of[pair.new] = strand
            else:
                self._ended[_identity(pair.item)] = strand

    def _begin(self, item: Item) -> Strand:
        """What went and comes back as it was declared is still one symbol."""
        if (strand := self._ended.pop(_identity(item), None)) is None:
            self.strands.append(strand := Strand(item))
        return strand


def _identity(item: Item) -> object:
    return item.file.path, item.family, item.qualified_name, item.decl.params


def _in_file_order(pair: Pair) -> tuple[str, int]:
    return pair.item.file.path, pair.item.decl.offset
