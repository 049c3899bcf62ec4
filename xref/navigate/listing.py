"""Lists of symbols: those of one file, and those that a query names."""

from collections.abc import Iterator

from xref.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.navigate.navigator import is_named, split_name
from xref.navigate.workspace import Workspace
from xref.store.filters import Field
from xref.store.rank import penalty
from xref.store.terms import has, term

_MOST_COMPLETIONS = 200
_COMPLETIONS_PER_FETCH = 10
_MOST_BLOCKS = 500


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


def symbols_named(workspace: Workspace, query: str) -> Iterator[Located]:
    """The name itself, then in other cases, then longer names that start so, the shortest first."""
    qualifier, name = split_name(query.strip())
    if not name:
        return
    folded = name.casefold()
    yield from _spelled(workspace, [folded], name, qualifier)
    longer = workspace.snapshot.reader.terms(Field.NAME, term(Field.NAME, name), _MOST_COMPLETIONS)
    longer = sorted(set(longer) - {folded}, key=lambda spelling: (len(spelling), spelling))
    for first in range(0, len(longer), _COMPLETIONS_PER_FETCH):
        yield from _spelled(workspace, longer[first : first + _COMPLETIONS_PER_FETCH], name, qualifier)


def _spelled(workspace: Workspace, spellings: list[str], asked: str, qualifier: str) -> list[Located]:
    found = workspace.snapshot.symbols_where(
        has(Field.NAME, *spellings),
        lambda name: name.casefold() in spellings,
        None if qualifier else _MOST_BLOCKS,
    )

    def order(located: Located) -> tuple[int, ...]:
        decl = located.decl
        weight = 0 if decl.kind in TYPE_KINDS else 1 if decl.kind in FUNCTION_KINDS else 2
        is_other_case = not decl.name.startswith(asked)
        return len(decl.name), is_other_case, decl.role != "definition", penalty(located.key), weight

    return sorted((one for one in found if one.decl.is_symbol and is_named(one, qualifier)), key=order)
