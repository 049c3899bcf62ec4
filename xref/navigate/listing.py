"""Plain lists: the symbols of one file, those that a query names, and the includers of a file."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from xref.budget import Budget
from xref.declarations.usage import Usage, most_spelled
from xref.languages.qualifiers import is_named, split_name
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.symbols import Includer
from xref.navigate.includes import IncludeGraph
from xref.navigate.workspace import Workspace
from xref.store.filters import Field
from xref.store.rank import penalty
from xref.store.terms import has, term

# The first page is made from this much. The rest is read only for those who ask for more.
_FIRST_COMPLETIONS = 200
_FIRST_BLOCKS = 500
_COMPLETIONS_PER_FETCH = 10


def symbols_of_file(workspace: Workspace, path: str, with_locals: bool, text: str | None) -> list[Located]:
    snapshot = workspace.snapshot
    if text is None:
        record = snapshot.file(path)
        if not with_locals or record.text_size > snapshot.meta.syntax.parse_bytes:
            decls = (decl for decl in snapshot.decls(record.key) if decl.is_symbol)
            return [Located(path, record.key, record.language, decl) for decl in decls]
    source = workspace.source(path) if text is None else workspace.open_buffer(path, text)
    found = source.facts.decls + ([local.decl for local in source.locals] if with_locals else [])
    return [source.locate(decl) for decl in sorted(found, key=lambda decl: decl.offset) if decl.is_symbol]


def includers_of(includes: IncludeGraph, budget: Budget, path: str, depth: int) -> Iterator[Includer]:
    seen, waiting = {path}, deque([(path, 1)])
    while waiting and not budget.spent():
        included, level = waiting.popleft()
        for includer in includes.includers(included):
            yield replace(includer, depth=level, included=included)
            if level < depth and includer.path not in seen:
                seen.add(includer.path)
                waiting.append((includer.path, level + 1))


def symbols_named(workspace: Workspace, query: str) -> Iterator[Located]:
    """The name itself, then in other cases, then longer names that start so. The most used come first."""
    qualifier, name = split_name(query.strip())
    if not name:
        return
    folded = name.casefold()
    yield from _spelled(workspace, [folded], name, qualifier)
    seen, most = {folded}, _FIRST_COMPLETIONS
    while True:
        terms = workspace.snapshot.terms(Field.NAME, term(Field.NAME, name), most)
        places = {word: place for place, word in enumerate(most_spelled(workspace.snapshot, name, most))}
        longer = sorted({*places, *terms} - seen, key=lambda word: (places.get(word, most), len(word), word))
        for first in range(0, len(longer), _COMPLETIONS_PER_FETCH):
            yield from _spelled(workspace, longer[first : first + _COMPLETIONS_PER_FETCH], name, qualifier)
        if len(terms) < most:
            return
        seen.update(longer)
        most *= 8


def _spelled(workspace: Workspace, spellings: list[str], asked: str, qualifier: str) -> Iterator[Located]:
    def read(most_blocks: int | None) -> list[Located]:
        return workspace.snapshot.symbols_where(
            has(Field.NAME, *spellings), lambda name: name.casefold() in spellings, most_blocks
        )

    def ranked(found: list[Located]) -> list[Located]:
        found = [one for one in found if one.decl.is_symbol and is_named(one, qualifier)]
        usage = Usage(workspace.snapshot, found)

        def order(located: Located) -> tuple[float, ...]:
            decl = located.decl
            weight = 0 if decl.kind in TYPE_KINDS else 1 if decl.kind in FUNCTION_KINDS else 2
            is_other_case = not decl.name.startswith(asked)
            rank = decl.role != "definition", -usage.weight(located)
            return is_other_case, *rank, len(decl.name), penalty(located.key), weight

        return sorted(found, key=order)

    first = read(None if qualifier else _FIRST_BLOCKS)
    yield from ranked(first)
    if not qualifier and len(first) >= _FIRST_BLOCKS:
        shown = {(one.key, one.decl.offset, one.decl.name) for one in first}
        rest = [one for one in read(None) if (one.key, one.decl.offset, one.decl.name) not in shown]
        yield from ranked(rest)
