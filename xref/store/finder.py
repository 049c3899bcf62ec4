"""The fuzzy file finder."""

import re

from xref.errors import TooLarge
from xref.store.rank import penalty
from xref.store.snapshot import Snapshot

MAX_QUERY_LENGTH = 300


def find_paths(snapshot: Snapshot, query: str) -> list[str]:
    """The paths that hold the query's letters in order, in any case. Spaces in the query are ignored."""
    if len(query) > MAX_QUERY_LENGTH:
        raise TooLarge(f"a file name to find may have {MAX_QUERY_LENGTH} characters; shorten it")
    wanted = "".join(query.casefold().split())
    catalogue = snapshot.catalogue()
    if not wanted:
        return list(catalogue)
    # Possessive gaps take the first place for each letter, so matching never backtracks.
    in_order = re.compile("".join(f"[^{re.escape(letter)}]*+{re.escape(letter)}" for letter in wanted)).match
    stem = wanted.rpartition("/")[2].partition(".")[0]
    folded = snapshot.memo("folded paths", lambda: [(path.casefold(), path) for path in catalogue])

    def closeness(pair: tuple[str, str]) -> tuple[object, ...]:
        path = pair[0]
        name = path.rpartition("/")[2]
        is_named = f"/{path}".endswith(f"/{wanted}") or name.partition(".")[0] == wanted
        runs = (name.startswith(wanted), wanted in name, wanted in path, stem in name)
        tests = (is_named, *runs, in_order(name))
        return (*(not passed for passed in tests), penalty(catalogue[pair[1]].key), len(path))

    return [path for _, path in sorted((pair for pair in folded if in_order(pair[0])), key=closeness)]
