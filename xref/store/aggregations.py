"""The request for `Reader.totals`, and its reply. Both engines take the same."""

from typing import Any

from xref.store.engine import Totals
from xref.store.filters import SUMMED_NUMBERS, Field


def totals_request(field: Field, prefix: str, limit: int, with_sums: bool) -> dict[str, Any]:
    terms = {"field": str(field), "include": f"{prefix}[!-~]*", "size": limit, "shard_size": limit}
    sums = {name: {"max" if name == "modified" else "sum": {"field": name}} for name in SUMMED_NUMBERS}
    return {"found": {"terms": terms, "aggs": sums if with_sums else {}}}


def read_totals(reply: dict[str, Any]) -> dict[str, Totals]:
    def of_bucket(bucket: dict[str, Any]) -> Totals:
        *sums, modified = (bucket.get(name, {}).get("value") or 0 for name in SUMMED_NUMBERS)
        size, text_size, lines = map(int, sums)
        return Totals(bucket["doc_count"], size, text_size, lines, float(modified))

    return {bucket["key"]: of_bucket(bucket) for bucket in reply["found"]["buckets"]}
