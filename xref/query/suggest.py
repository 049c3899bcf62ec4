"""Completes a term of a query as it is typed. Only what is seen to find something is suggested."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from xref.budget import Budget
from xref.declarations.usage import Usage, most_spelled
from xref.errors import BadInput, NotFound, TooLarge
from xref.model import querytree as tree
from xref.model.hints import Suggestion, Suggestions
from xref.query import parser, values
from xref.query.asked import Asked, UseLookup
from xref.query.names import NamePattern, name_parts
from xref.query.readings import planned
from xref.query.revisions import for_suggestions, names_starting, without_revisions
from xref.store.filters import AllOf, AnyOf, Field
from xref.store.listings import list_folder
from xref.store.paths import under
from xref.store.snapshot import Snapshot
from xref.store.terms import has, has_prefix

MOST_SUGGESTIONS = 100
_SHORTEST_NAME = 2  # Shorter prefixes start too many names to count them for each key press.
_TRIED_FOR_EACH = 3
_SECONDS_IN_ALL, _SECONDS_A_TRIAL = 1.0, 0.25
_MOST_TOP_ENTRIES = 500
_BLOCKS_READ = 3
_BLOCKS_READ_FOR_MEMBERS = 100
_TAKE_A_NAME = frozenset({*tree.SYMBOL_ROLES, "defs", "refs", "full", "scope", "only", "define", "undefine"})
_SELDOM_TYPED = frozenset({"defs", "refs", "full"})

Completion = tuple[str, str]
"""The text, and its kind."""


def suggest(
    snapshot: Snapshot,
    query: str,
    cursor: int | None,
    within: tuple[str, ...],
    find_uses: UseLookup,
    limit: int | None,
) -> Suggestions:
    if len(query) > tree.MAX_LENGTH:
        raise TooLarge(f"the query is over {tree.MAX_LENGTH} characters long; shorten it")
    query = query.encode(errors="replace").decode()
    typed = query[:cursor]
    if not typed or typed[-1].isspace() or typed.count('"') % 2:
        return Suggestions([])
    limit = min(limit or MOST_SUGGESTIONS + 1, MOST_SUGGESTIONS + 1)
    term = typed.split()[-1].lstrip("-(")
    before, after = typed[: len(typed) - len(term)], re.sub(r"^[^\s)]*", "", query[len(typed) :])
    found: dict[str, Suggestion] = {}
    budget = Budget(_SECONDS_IN_ALL)
    newest = for_suggestions(snapshot, before + after)
    for text, kind in _completions(newest, term, limit) if term else ():
        if len(found) == limit or budget.spent():
            break
        whole = before + text + after
        finds = (
            None if text.endswith(":") else _finds(for_suggestions(snapshot, whole), whole, within, find_uses)
        )
        if finds or (finds is None and kind == "filter"):
            found[text] = Suggestion(text, kind, whole, len(before + text), needs_more=not finds)
    is_cut = len(found) > MOST_SUGGESTIONS
    caveat = f"at most {MOST_SUGGESTIONS} suggestions are given; type more of the term" if is_cut else ""
    return Suggestions(list(found.values())[:MOST_SUGGESTIONS]).with_caveat(caveat or budget.caveat)


def _finds(snapshot: Snapshot, query: str, within: tuple[str, ...], find_uses: UseLookup) -> bool | None:
    """None for a query that cannot be searched yet, such as `in:code` alone."""
    unclosed = query.count("(") - query.count(")") if re.search(r"(?:^|\s)-?\(", query) else 0
    query += ")" * unclosed  # The user is still inside a group.
    try:
        asked = without_revisions(Asked(parser.parse(query), find_uses, within, query))
        return planned(snapshot, asked, Budget(_SECONDS_A_TRIAL)).finds_something()
    except (BadInput, TooLarge):
        return None
    except NotFound:
        if snapshot.revision is None:
            raise
        return False  # The revision has no such folder.


def _completions(snapshot: Snapshot, term: str, limit: int) -> Iterator[Completion]:
    """The best `limit` first, and then more, to stand in for those that find nothing."""
    name, colon, value = term.partition(":")
    most = limit * _TRIED_FOR_EACH
    if colon and name in parser.FILTER_NAMES and not value.startswith(":"):
        return (
            (f"{name}:{tree.filter_value(text)}", kind) for text, kind in _values(snapshot, name, value, most)
        )
    names = (each for each in parser.FILTER_NAMES if each not in _SELDOM_TYPED)
    filters = [(f"{each}:", "filter") for each in names if each.startswith(term)]
    filters = [each for each in filters if each[0] != "rev:" or names_starting(snapshot, "")]
    paths = [(f"path:{tree.filter_value(path)}", "path") for path in _paths(snapshot, term, limit)]
    symbols = _symbols(snapshot, term, most)
    room = max(limit - len(filters) - min(len(paths), limit // 3), 0)
    return chain(filters, islice(symbols, room), paths, symbols)


def _values(snapshot: Snapshot, name: str, value: str, limit: int) -> Iterable[Completion]:
    if name in _TAKE_A_NAME:
        return _symbols(snapshot, value, limit)
    if name == "rev":
        return ((each, "filter") for each in names_starting(snapshot, value)[:limit])
    if name == "path":
        return ((path, "path") for path in _paths(snapshot, value, limit))
    choices: dict[str, Iterable[str]] = {
        "in": values.PLACES,
        "kind": values.KINDS,
        "case": values.CASE_VALUES,
        "project": sorted({*snapshot.meta.projects, *snapshot.meta.members}),
        "lang": snapshot.terms(Field.LANGUAGE, value.lower(), limit) if name == "lang" else (),
    }
    return ((each, "filter") for each in choices.get(name, ()) if each.lower().startswith(value.lower()))


def _symbols(snapshot: Snapshot, typed: str, limit: int) -> Iterator[Completion]:
    """The names that start so, those that the most files use first."""
    if "::" in typed:
        yield from _members(snapshot, typed, limit)
    if "::" in typed or len(typed) < _SHORTEST_NAME:
        return
    declared = snapshot.terms(Field.NAME, typed.casefold(), limit)
    for folded in dict.fromkeys([*most_spelled(snapshot, typed, limit), *declared]):
        named = snapshot.symbols_where(has(Field.NAME, folded), _folds_to(folded), _BLOCKS_READ)
        if symbols := [each.decl for each in named if each.decl.is_symbol]:
            best = max(symbols, key=lambda decl: (decl.name.startswith(typed), decl.role == "definition"))
            yield best.name, best.kind


def _folds_to(folded: str) -> Callable[[str], bool]:
    return lambda name: name.casefold() == folded


def _members(snapshot: Snapshot, typed: str, limit: int) -> list[Completion]:
    qualifier, _, start = typed.rpartition("::")
    if not qualifier:
        return []
    inside, owner = NamePattern(tree.NameInRole("def", f"{qualifier}::*")), name_parts(qualifier)[-1]
    owners = snapshot.symbols(owner, limit=_BLOCKS_READ_FOR_MEMBERS)
    containers = {f"{each.decl.container}::{owner}".removeprefix("::") for each in owners} | {qualifier}
    where = has(Field.CONTAINER, *containers)
    blocks = AllOf((where, has_prefix(Field.NAME, start))) if start else where
    members = snapshot.symbols_where(
        blocks, lambda name: name.casefold().startswith(start.casefold()), _BLOCKS_READ_FOR_MEMBERS
    )
    members = [one for one in members if one.decl.is_symbol and inside.fits_container(one.decl.container)]
    kinds, usage = {one.decl.name: one.decl.kind for one in members}, Usage(snapshot, members)
    weights: dict[str, float] = {}
    for one in members:
        weights[one.decl.name] = max(usage.weight(one), weights.get(one.decl.name, 0))
    return [
        (f"{qualifier}::{name}", kinds[name])
        for name in sorted(kinds, key=lambda name: (-weights[name], name))[:limit]
    ]


def _paths(snapshot: Snapshot, typed: str, limit: int) -> list[str]:
    """Folders and files from the root, up to the next slash; then files anywhere whose name starts so."""
    folder, slash, start = typed.rpartition("/")
    entries = _entries(snapshot, folder + slash) if slash or not typed else []
    found = [entry for entry in entries if entry.casefold().startswith(typed.casefold())]
    if not slash and typed:
        tops = [entry for entry in _entries(snapshot, "") if entry.startswith(typed)][:_MOST_TOP_ENTRIES]
        below = (under(entry[:-1]) for entry in tops if entry.endswith("/"))
        top = snapshot.files(AnyOf((has(Field.OWNER, *tops), *below)), limit)
        found = sorted({"".join(record.path.partition("/")[:2]) for record in top})
    if len(start) >= _SHORTEST_NAME:
        named = snapshot.files(has_prefix(Field.FILENAME, start), limit * 5)
        found += [record.path for record in named if f"/{typed}".casefold() in f"/{record.path}".casefold()]
    return list(dict.fromkeys(found))[:limit]


def _entries(snapshot: Snapshot, folder: str) -> list[str]:
    try:
        entries = list_folder(snapshot, folder[:-1]).entries if folder != "/" else []
    except NotFound:
        return []
    return sorted(entry.path + "/" * entry.is_folder for entry in entries)
