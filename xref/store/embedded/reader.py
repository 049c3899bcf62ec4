"""Answers filters from one tantivy commit."""

import copy
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import compress
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

import tantivy
from tantivy import DocAddress, FieldType, Occur, Order, Query

from xref.errors import Unavailable
from xref.store import paths, records
from xref.store.aggregations import read_totals, totals_request
from xref.store.engine import Damaged, Totals
from xref.store.filters import (
    Above,
    AllOf,
    AnyOf,
    Field,
    Filter,
    Has,
    HasPattern,
    HasPrefix,
    HasText,
    NoneOf,
    NumberIn,
)

if TYPE_CHECKING:
    from pyroaring import FrozenBitMap

# tantivy reserves memory for as many hits as the limit allows, in every segment.
_FIRST_GUESS = 1024
# A term set takes a third of a millisecond to prepare, which a union of few terms does not.
_LARGEST_UNION = 48
# So many times the hits that are wanted are asked for, since a view drops some.
_OVERSHOOT, _MOST_SPARE_HITS = 16, 2048
_HITS_AT_ONCE = 50_000
# Naming a key to the engine costs as much as listing so many documents.
_DOCUMENTS_A_KEY = 20

RACK, SLOTS_A_RACK = "rack", 32
"""A rack is a run of slots. A view that lies in few of them can be named to the engine, roughly."""
_MOST_RACKS = 2000

Hit = tuple[int, DocAddress]


def is_engine_failure(error: BaseException | None) -> bool:
    """tantivy raises ValueError, or a panic, which is no `Exception` and cannot be imported."""
    return isinstance(error, ValueError) or type(error).__name__ == "PanicException"


class _Reading:
    """Turns tantivy's failures into an error that names the mend."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if not is_engine_failure(error):
            return
        cause = " ".join(str(error).split())[:200]
        if "PermissionDenied" in cause or "ReadOnlyFilesystem" in cause:
            message = "some of the index's files are closed to this user; run xref as its owner"
            raise Unavailable(message) from error
        raise Damaged(cause) from error


reading = _Reading()


def open_generation(path: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(path))
    index.config_reader(reload_policy="manual")
    return index


def read_without_writing(generation: Path, version: str) -> "TantivyReader":
    """tantivy takes a lock in the folder that it opens, so it gets one of links. It maps them at once."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as links:
        for file in generation.iterdir():
            if file.suffix != ".lock":
                Path(links, file.name).symlink_to(file)
        return TantivyReader(open_generation(Path(links)), version)


def compile_filter(schema: tantivy.Schema, where: Filter) -> Query:
    match where:
        case Has(field, values) | NumberIn(field, values):
            return _any_term(schema, field, values, _LARGEST_UNION)
        case HasPrefix(field, prefix):
            return Query.fuzzy_term_query(schema, field, prefix, distance=0, prefix=True)
        case HasText(field, text):
            runs = list(enumerate(paths.runs(text)))
            if len(runs) == 1:
                return Query.term_query(schema, field, runs[0][1], "basic")
            return Query.phrase_query(schema, field, [*runs[:-1:3], runs[-1]])  # These cover every byte.
        case HasPattern(field, pattern):
            return Query.regex_query(schema, field, pattern)
        case Above(number, value):
            return Query.range_query(schema, number, FieldType.Integer, value, None, include_lower=False)
        case NoneOf():
            return compile_filter(schema, AllOf((where,)))
        case AllOf(parts):
            needed = [compile_filter(schema, part) for part in parts if not isinstance(part, NoneOf)]
            barred = [compile_filter(schema, one) for p in parts if isinstance(p, NoneOf) for one in p.parts]
            query = _combine(Occur.Must, needed)
            return query.and_must_not_match(*barred) if barred else query
        case AnyOf(parts):
            return _combine(Occur.Should, [compile_filter(schema, part) for part in parts])


def _any_term(schema: tantivy.Schema, field: str, values: Sequence[str | int], largest_union: int) -> Query:
    if len(values) > largest_union:
        return Query.term_set_query(schema, field, values)
    return _combine(Occur.Should, [Query.term_query(schema, field, value, "basic") for value in values])


def _combine(occur: Occur, queries: list[Query]) -> Query:
    if not queries:
        return Query.all_query() if occur == Occur.Must else Query.empty_query()
    return queries[0] if len(queries) == 1 else Query.boolean_query([(occur, query) for query in queries])


class TantivyReader:
    """tantivy has no query for a bitmap, and one for its members would cost as much as the view has files.
    So a view is applied to the hits, and only a broad query is first narrowed to the view's racks."""

    def __init__(self, index: tantivy.Index, version: str) -> None:
        self._schema = index.schema
        self._searcher = index.searcher()
        self._slots: FrozenBitMap | None = None
        self._racks: Callable[[], Query | None] = lambda: None
        self.version = version

    def within(self, slots: "FrozenBitMap") -> "TantivyReader":
        narrowed = copy.copy(self)
        narrowed._slots = slots if self._slots is None else slots & self._slots
        narrowed._racks = cache(partial(self._racks_of, narrowed._slots))
        return narrowed

    def _racks_of(self, slots: "FrozenBitMap") -> Query | None:
        """None if they would narrow too little to pay."""
        with reading:
            stored = self._searcher.doc_freq(Field.KIND, records.WORDS)
        most_slots = min(_MOST_RACKS * SLOTS_A_RACK, stored // 2)
        if len(slots) > most_slots:
            return None
        racks = tuple({slot // SLOTS_A_RACK for slot in slots})
        is_narrow = len(racks) * SLOTS_A_RACK <= most_slots
        # It is built once and asked often, so a union pays for longer.
        return _any_term(self._schema, RACK, racks, 4 * _LARGEST_UNION) if is_narrow else None

    def _query(self, where: Filter) -> Query:
        """It matches all that the filter does in the view, and may match more outside it."""
        query = compile_filter(self._schema, where)
        if (racks := self._racks()) is None or self._at_most(where) <= _FIRST_GUESS:
            return query
        return _combine(Occur.Must, [query, racks])

    def numbers(self, where: Filter, number: str = "key", limit: int | None = None) -> list[int]:
        with reading:
            return [hit[0] for hit in self._hits(where, number, limit)]

    def few_keys(self, where: Filter, most: int) -> list[int] | None:
        with reading:
            is_one_term = isinstance(where, Has) and len(where.terms) == 1
            if is_one_term and self._slots is None and self._at_most(where) > most:
                return None
            query = self._query(where)
            found: Any = self._searcher.search(query, _FIRST_GUESS, True, "key", order=Order.Asc)
            if found.count > most:
                return None
            if found.count > _FIRST_GUESS:
                found = self._searcher.search(query, found.count, False, "key", order=Order.Asc)
            return [hit[0] for hit in self._shown(found.hits, "key")]

    def among(self, filters: Sequence[Filter], keys: Collection[int]) -> list[set[int]]:
        if not keys:
            return [set() for _ in filters]
        wanted = keys if isinstance(keys, set) else set(keys)
        with reading:
            return [wanted.intersection(self.numbers(self._cheapest(where, keys))) for where in filters]

    def _cheapest(self, where: Filter, keys: Collection[int]) -> Filter:
        is_rare = len(keys) > 8 and self._at_most(where) <= len(keys) * _DOCUMENTS_A_KEY
        return where if is_rare else AllOf((where, NumberIn("key", tuple(keys))))

    def _at_most(self, where: Filter) -> int:
        """A bound on the matching documents, from the dictionary alone."""
        match where:
            case Has(field, values) if len(values) <= _LARGEST_UNION:
                return sum([self._searcher.doc_freq(field, value) for value in values])
            case NumberIn(_, values):
                return len(values)  # Not a bound, but near enough to choose by.
            case HasText(field, text):
                return min([self._searcher.doc_freq(field, run) for run in paths.runs(text)[::3]])
            case AllOf(parts) if parts:
                return min(map(self._at_most, parts))
            case AnyOf(parts):
                return sum(map(self._at_most, parts))
        return self._searcher.num_docs

    def first_by_path(self, where: Filter, limit: int) -> list[int]:
        with reading:
            hits = self._hits(where, Field.PATH, limit)
            keys: Any = self._searcher.fast_field_values("key", [hit[1] for hit in hits])
            return list(keys)

    def totals(
        self, where: Filter, field: Field, prefix: str, limit: int, *, with_sums: bool = False
    ) -> dict[str, Totals]:
        with reading:
            query = self._in_view(where, AllOf(()))
            return read_totals(
                self._searcher.aggregate(query, totals_request(field, prefix, limit, with_sums))
            )

    def count(self, where: Filter) -> int:
        with reading:
            if self._slots is None:
                return self._count(compile_filter(self._schema, where))
            return sum(sum(map(self._slots.__contains__, slots)) for slots in self._slots_of(where))

    def known_terms(self, field: Field, terms: Collection[str]) -> set[str]:
        return {term for term in terms if self.numbers(Has(field, (term,)), limit=1)}

    def _count(self, query: Query) -> int:
        found: Any = self._searcher.search(query, 1, order_by_field="key")
        return int(found.count)

    def _slots_of(self, where: Filter) -> Iterator[list[int]]:
        """The slot of each document that `_query` matches, in parts."""
        rest = where
        while True:
            slots = [hit[0] for hit in self._all_hits(self._query(rest), "slot", _HITS_AT_ONCE)]
            if len(slots) < _HITS_AT_ONCE:
                yield slots
                return
            last = slots[-1]  # It may have further documents.
            own = self._count(compile_filter(self._schema, AllOf((where, NumberIn("slot", (last,))))))
            yield slots[: slots.index(last)] + [last] * own
            rest = AllOf((where, Above("slot", last)))

    def fetch(self, where: Filter, limit: int | None = None) -> list[bytes]:
        with reading:
            addresses = [hit[1] for hit in self._first_hits(where, limit)]
            payloads = [b""] * len(addresses)
            # In stored order, neighbours share one decompressed block.
            places = [address.segment_ord << 32 | address.doc for address in addresses]
            load = self._searcher.doc
            for at in sorted(range(len(places)), key=places.__getitem__):
                payloads[at] = load(addresses[at]).get_first("payload") or b""
            return payloads

    def _first_hits(self, where: Filter, limit: int | None) -> list[Hit]:
        """Threads write a file's documents to any segment, so a cut among them goes by their stamps."""
        hits = self._hits(where, "key", limit and limit + 1)
        if limit and len(hits) > limit and (key := hits[limit][0]) == hits[limit - 1][0]:
            own = self._hits(AllOf((where, NumberIn("key", (key,)))), "stamp", None)
            hits = [*(hit for hit in hits if hit[0] != key), *own]
        return hits[:limit]

    def terms(self, field: Field, prefix: str, limit: int) -> list[str]:
        with reading:
            # The filter keeps deleted documents out of the counts.
            counted = self._in_view(AllOf(()), HasPrefix(field, prefix))
            found = self._searcher.terms_with_prefix(field, prefix, counted, limit)
        return [term for term, documents in found if documents]

    def term_counts(self, field: Field, prefixes: Collection[str], where: Filter) -> dict[str, int]:
        with reading:
            having = AnyOf(tuple(HasPrefix(field, prefix) for prefix in prefixes))
            query, count = self._in_view(where, having), self._searcher.terms_with_prefix
            return {
                term: found for prefix in prefixes for term, found in count(field, prefix, query) if found
            }

    def near_terms(self, field: Field, text: str, limit: int) -> list[str]:
        from xref.store import spelling

        with reading:
            # A fuzzy query gives documents and not terms, so look the likely spellings up instead.
            known = {term for term in spelling.single_edits(text) if self._searcher.doc_freq(field, term)}
            known.update(term for term, _ in self._searcher.terms_with_prefix(field, spelling.stem(text)))
        return spelling.nearest(text, known, lambda term: self.count(Has(field, (term,))), limit)

    def _in_view(self, where: Filter, having: Filter) -> Query:
        """A query for `where` that keeps to the view, as far as the documents that match `having` go."""
        if self._slots is None:
            return compile_filter(self._schema, where)
        # What `_slots_of` leaves unseen lies in other racks.
        query = _combine(Occur.Must, [compile_filter(self._schema, where), *filter(None, [self._racks()])])
        found = type(self._slots)().union(*map(type(self._slots), self._slots_of(AllOf((where, having)))))
        shown, hidden = found & self._slots, found - self._slots
        occur, slots = (Occur.Must, shown) if len(shown) < len(hidden) else (Occur.MustNot, hidden)
        listed = compile_filter(self._schema, NumberIn("slot", tuple(slots)))
        return Query.boolean_query([(Occur.Must, query), (occur, listed)])

    def _hits(self, where: Filter, number: str, limit: int | None) -> list[Hit]:
        query = self._query(where)
        if self._slots is None:
            return self._all_hits(query, number, limit)
        wanted = limit and min(limit * _OVERSHOOT, limit + _MOST_SPARE_HITS)
        while True:
            hits = self._all_hits(query, number, wanted)
            shown = self._shown(hits, number)
            if limit is None or wanted is None or len(shown) >= limit or len(hits) < wanted:
                return shown[:limit]
            wanted *= 4

    def _shown(self, hits: list[Hit], number: str) -> list[Hit]:
        if self._slots is None:
            return hits
        slots: Any = [hit[0] for hit in hits]
        if number != "slot":
            slots = self._searcher.fast_field_values("slot", [hit[1] for hit in hits])
        return list(compress(hits, map(self._slots.__contains__, slots)))

    def _all_hits(self, query: Query, number: str, limit: int | None) -> list[Hit]:
        wanted = self._searcher.num_docs if limit is None else min(limit, self._searcher.num_docs)
        if wanted < 1:
            return []
        guess = min(wanted, _FIRST_GUESS)
        found: Any = self._searcher.search(query, guess, guess < wanted, number, order=Order.Asc)
        if guess < wanted and found.count > guess:
            found = self._searcher.search(query, min(wanted, found.count), False, number, order=Order.Asc)
        hits: list[Hit] = found.hits
        return hits
