"""The functions, types and macros that differ between two sides."""

from dataclasses import asdict
from functools import reduce

from xref.budget import Budget
from xref.history.sides import Sides, changed_files
from xref.history.symbols.items import has_symbols
from xref.history.symbols.pairing import Pair, Pairing
from xref.history.symbols.texts import ChangedTexts
from xref.history.tree import VersionedPath
from xref.model.changes import ChangedSymbol, Changes

_PATHS_NAMED = 3


def list_changes(
    place: VersionedPath, sides: Sides, limit: int | None, offset: int, budget: Budget
) -> Changes:
    texts, pairing = ChangedTexts(place, is_committed=sides.new is not None), Pairing()
    other_files, partly_read = [], []
    for old, new in texts.versions(changed_files(place, sides)):
        if budget.spent():
            break
        if not has_symbols(new.language):
            if old.text != new.text or old.path != new.path:  # Here even white space may mean something.
                other_files.append(new.path)
        elif old.path != new.path or old.tokens.texts != new.tokens.texts:
            pairing.add_file(old.items(), new.items())
            other_files += [new.path] if old.rest() != new.rest() else []
            partly_read += [new.path] if old.facts.note or new.facts.note else []
    caveats = [
        f"{budget.caveat} before all files were compared" if budget.ran_out else "",
        f"{_some(texts.withheld)} may not or cannot be read" if texts.withheld else "",
        f"{_some(partly_read)} could be parsed only in part" if partly_read else "",
    ]
    pairs = _without_echoes([pair for pair in pairing.pairs() if pair.change])
    pairs.sort(key=lambda pair: (pair.item.file.path, pair.item.decl.line, pair.item.decl.column))
    page = [_changed_symbol(pair) for pair in pairs[offset:][:limit]]
    others, more = sorted({*other_files, *texts.unread}), offset + len(page) < len(pairs)
    return reduce(
        Changes.with_caveat, caveats, Changes(sides.old, sides.new, page, len(pairs), others, more=more)
    )


def _changed_symbol(pair: Pair) -> ChangedSymbol:
    fields = asdict(pair.item.symbol())
    if pair.old and pair.new:
        old = asdict(pair.old.symbol())
        fields |= {f"old_{name}": old[name] for name in ("path", "line", "qualified_name", "signature")}
    return ChangedSymbol(**fields, change=pair.change)


def _without_echoes(pairs: list[Pair]) -> list[Pair]:
    """A prototype is listed only where it says something that its definition does not."""
    defined = {
        item.qualified_name
        for pair in pairs
        if pair.item.decl.role == "definition" and pair.change != "body"
        for item in pair
        if item
    }
    return [
        pair
        for pair in pairs
        if pair.item.decl.role == "definition"
        or not (pair.change == "moved" or pair.item.qualified_name in defined)
    ]


def _some(paths: list[str]) -> str:
    more = len(paths) - _PATHS_NAMED
    return ", ".join(paths[:_PATHS_NAMED]) + (f" and {more:,} more files" if more > 0 else "")
