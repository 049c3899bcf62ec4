"""Answers filters from one commit on OpenSearch."""

import base64
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from pyroaring import FrozenBitMap

from xref.errors import TooLarge
from xref.store import paths
from xref.store.aggregations import read_totals, totals_request
from xref.store.engine import Totals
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
from xref.store.opensearch.commits import Commit, any_of, in_slots, visible
from xref.store.opensearch.connection import Connection, Json

_RESULT_WINDOW = 10_000  # The most that the engine gives at once.
_PAYLOADS_AT_ONCE = 1000
_KEYS_ON_TRIAL = 1500  # So many are sent in vain if there are too many.
_MOST_CLAUSES = 800  # The engine allows 1,024 in all, and the commit's own filter takes some.
_TERMS_AT_ONCE = 500
_SPARE_SPELLINGS = 5000
_MOST_BUCKETS = 65_000
_WANTED = "_shards,timed_out,aggregations,suggest,hits.total,hits.hits.sort,hits.hits._source"
_PREFIXES_AT_ONCE = 40  # The engine takes a regex of up to 1,000 characters.


def _escaped(text: str) -> str:
    return "".join(char if char.isalnum() else f"\\{char}" for char in text)


class _Compiler:
    """Compiles one filter within the engine's limit on clauses."""

    def __init__(self) -> None:
        self._clauses = 0

    def compile(self, where: Filter) -> Json:
        if isinstance(where, AllOf):
            needed = [part for part in map(self.compile, where.parts) if "match_all" not in part]
            return {"bool": {"filter": needed}} if needed else {"match_all": {}}
        if isinstance(where, AnyOf):
            options = list(map(self.compile, where.parts))
            if any("match_all" in option for option in options):
                return {"match_all": {}}
            return {"bool": {"should": options}} if options else {"match_none": {}}
        if isinstance(where, NoneOf):
            return {"bool": {"must_not": list(map(self.compile, where.parts))}}
        # Trigrams only narrow the search, so leaving some out loses no match.
        if isinstance(where, Has) and where.field is Field.GRAM and self._clauses >= _MOST_CLAUSES // 2:
            return {"match_all": {}}
        self._clauses += 1
        if self._clauses > _MOST_CLAUSES:
            raise TooLarge(
                f"the query needs over {_MOST_CLAUSES} clauses, too many for OpenSearch; shorten it"
            )
        match where:
            case HasPrefix(field, prefix):
                return {"prefix": {field: prefix}}
            case HasText(field, text):
                return {"match_phrase": {field: " ".join(paths.runs(text))}}
            case HasPattern(field, pattern):
                return {"regexp": {field: pattern}}
            case Above(number, least):
                return {"range": {number: {"gt": least}}}
            case Has(field, (value,)) | NumberIn(field, (value,)):
                return {"term": {field: value}}
            case Has(field, terms):
                return any_of(field, list(terms))
            case NumberIn(number, values):
                return any_of(number, list(values))


class OpenSearchReader:
    def __init__(self, connection: Connection, commit: Commit, slots: FrozenBitMap | None = None) -> None:
        self._connection = connection
        self._commit = commit
        self._slots = slots
        self.version = f"{commit.generation}/{commit.sequence}"

    def within(self, slots: FrozenBitMap) -> "OpenSearchReader":
        both = slots if self._slots is None else slots & self._slots
        return OpenSearchReader(self._connection, self._commit, both)

    def numbers(self, where: Filter, number: str = "key", limit: int | None = None) -> list[int]:
        hits = self._hits(where, (number,), limit, _RESULT_WINDOW, {"stored_fields": "_none_"})
        return [hit["sort"][0] for hit in hits]

    def few_keys(self, where: Filter, most: int) -> list[int] | None:
        size = min(most, _KEYS_ON_TRIAL)
        body = {"stored_fields": "_none_", "sort": ["key"], "size": size, "track_total_hits": most + 1}
        found = self._search(where, body)["hits"]
        if found["total"]["value"] > most:
            return None
        is_whole = found["total"]["value"] <= size
        return [hit["sort"][0] for hit in found.get("hits", ())] if is_whole else self.numbers(where)

    def among(self, filters: Sequence[Filter], keys: Collection[int]) -> list[set[int]]:
        found, waiting = [set[int]() for _ in filters], list(keys)
        step = _MOST_BUCKETS // (len(filters) + 1)
        for first in range(0, len(waiting) if filters else 0, step):
            some = tuple(waiting[first : first + step])
            listing = {"keys": {"terms": {"field": "key", "size": len(some)}}}
            each = {
                str(number): {"filter": _Compiler().compile(where), "aggs": listing}
                for number, where in enumerate(filters)
            }
            reply = self._search(NumberIn("key", some), {"size": 0, "aggs": each})["aggregations"]
            for number, own in enumerate(found):
                own.update(bucket["key"] for bucket in reply[str(number)]["keys"]["buckets"])
        return found

    def first_by_path(self, where: Filter, limit: int) -> list[int]:
        hits = self._hits(where, (Field.PATH, "key"), limit, _RESULT_WINDOW, {"stored_fields": "_none_"})
        return [hit["sort"][1] for hit in hits]

    def totals(
        self, where: Filter, field: Field, prefix: str, limit: int, *, with_sums: bool = False
    ) -> dict[str, Totals]:
        request = totals_request(field, prefix, limit, with_sums)
        return read_totals(self._search(where, {"size": 0, "aggs": request})["aggregations"])

    def count(self, where: Filter) -> int:
        return int(self._search(where, {"size": 0, "track_total_hits": True})["hits"]["total"]["value"])

    def known_terms(self, field: Field, terms: Collection[str]) -> set[str]:
        return {term for term, count in self._counts(field, terms).items() if count}

    def _counts(self, field: Field, terms: Collection[str]) -> dict[str, int]:
        counts, waiting = dict[str, int](), sorted(terms)
        for first in range(0, len(waiting), _TERMS_AT_ONCE):
            some = waiting[first : first + _TERMS_AT_ONCE]
            each = {"filters": {"filters": [{"term": {field: term}} for term in some]}}
            reply = self._search(Has(field, tuple(some)), {"size": 0, "aggs": {"each": each}})
            buckets = reply["aggregations"]["each"]["buckets"]
            counts.update((term, bucket["doc_count"]) for term, bucket in zip(some, buckets, strict=True))
        return counts

    def fetch(self, where: Filter, limit: int | None = None) -> list[bytes]:
        hits = self._hits(where, ("key",), limit, _PAYLOADS_AT_ONCE, {})
        return [base64.b64decode(hit["_source"]["payload"]) for hit in hits]

    def terms(self, field: Field, prefix: str, limit: int) -> list[str]:
        counting = {
            "field": field,
            "include": f"{_escaped(prefix)}.*",
            "size": limit,
            "execution_hint": "map",
        }
        reply = self._search(HasPrefix(field, prefix), {"size": 0, "aggs": {"found": {"terms": counting}}})
        return [bucket["key"] for bucket in reply["aggregations"]["found"]["buckets"]]

    def term_counts(self, field: Field, prefixes: Collection[str], where: Filter) -> dict[str, int]:
        counts, waiting = {}, sorted(prefixes)
        while some := waiting[:_PREFIXES_AT_ONCE]:
            waiting = waiting[_PREFIXES_AT_ONCE:]
            having = AllOf((where, AnyOf(tuple(HasPrefix(field, prefix) for prefix in some))))
            include = f"({'|'.join(map(_escaped, some))}).*"
            # Each shard gives all of its terms, so the counts are exact.
            counting = {"field": field, "include": include, "size": _MOST_BUCKETS, "execution_hint": "map"}
            found = self._search(having, {"size": 0, "aggs": {"found": {"terms": counting}}})["aggregations"][
                "found"
            ]
            if found["sum_other_doc_count"]:
                raise TooLarge("the name has too many meanings for OpenSearch to count; qualify it")
            counts.update({bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]})
        return counts

    def near_terms(self, field: Field, text: str, limit: int) -> list[str]:
        from xref.store import spelling

        # The suggester knows no view, so it gives far more than are wanted, and the view's counts decide.
        size, slips = limit + _SPARE_SPELLINGS, spelling.most_slips(text)
        options = {"field": field, "size": size, "max_edits": slips, "prefix_length": 0, "min_word_length": 2}
        asking = {"near": {"text": text, "term": {**options, "suggest_mode": "always"}}}
        reply = self._search(AnyOf(()), {"size": 0, "suggest": asking})
        known = [option["text"] for entry in reply["suggest"]["near"] for option in entry["options"]]
        return spelling.nearest(text, known, self._counts(field, known).__getitem__, limit)

    def _hits(
        self, where: Filter, order: Sequence[str], limit: int | None, page: int, options: Json
    ) -> Iterator[Json]:
        # The serial number is unique, so that paging neither repeats nor skips a document.
        body = {**options, "sort": [*order, "serial"], "track_total_hits": False}
        while size := page if limit is None else min(page, limit):
            hits = self._search(where, {**body, "size": size}).get("hits", {}).get("hits", [])
            yield from hits
            if len(hits) < size:
                return
            body["search_after"] = hits[-1]["sort"]
            limit = limit and limit - size

    @cached_property
    def _view(self) -> list[Json]:
        return [visible(self._commit), *([] if self._slots is None else [in_slots(self._slots)])]

    def _search(self, where: Filter, body: Json) -> Json:
        query = {"bool": {"filter": [_Compiler().compile(where), *self._view]}}
        address = f"/{self._commit.generation}/_search"
        reply = self._connection.ask(
            "POST",
            address,
            {**body, "query": query},
            patient=False,
            allow_partial_search_results="false",
            filter_path=_WANTED,
        )
        return self._connection.require_whole(reply)
