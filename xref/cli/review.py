"""What `xref changes` prints: lines for a terminal or an editor, or Markdown for a review."""

import re
from collections.abc import Iterator
from typing import Any

from xref.cli.asking import Asker
from xref.cli.terminal import KIND, MATCH, NOTE, PATH, harmless
from xref.model.changes import Affected, ChangedSymbol, Changes

_CAUSES_NAMED = 3
_OTHER_FILES_NAMED = 10
_NO_CHANGE = "No function, type or macro changed."


def text_lines(asker: Asker[Any], changes: Changes, most: int | None) -> Iterator[str]:
    """Each symbol and each affected place starts with `path:line:column:`."""
    out = asker.out

    def line(at: ChangedSymbol | Affected, text: str, *notes: str) -> str:
        details = "".join(f"  {out.paint(note, NOTE)}" for note in notes if note)
        return f"{out.place(asker.shown(at.path), at.line, at.column)}: {text}{details}"

    files, left_out = _bounded(changes, most)
    for path, symbols, moved in files:
        for one in symbols:
            what = " ".join(map(out.paint, (one.change, _kind(one), one.qualified_name), (MATCH, KIND, "")))
            was = f"was {one.old_signature}" if one.change == "signature" else ""
            yield line(one, what, was, *(f"from {origin}" for origin in _origins([one])))
        if moved:
            origins = out.paint(f"from {_first(_origins(moved), _CAUSES_NAMED)}", NOTE)
            yield f"{out.paint(asker.shown(path), PATH)}: {len(moved)} symbols moved {origins}"
    if left_out or changes.more:
        out.remark("There are more symbols; --limit all shows them.")
    elif not (changes.total or changes.truncated):
        out.remark(_NO_CHANGE)
    if changes.other_files:
        out.remark(
            f"Changed elsewhere: {_first(list(map(asker.shown, changes.other_files)), _OTHER_FILES_NAMED)}"
        )
    for title, count, places in changes.by_relation():
        yield ""
        yield out.paint(f"{title} ({_count(count, places)})", "1")
        for place in places:
            doubt = "(possible)" * (place.confidence != "resolved")
            yield line(place, out.paint(place.name or "(file scope)"), _cause(place, place.causes), doubt)
    if changes.note:
        out.remark(changes.note)


def markdown_lines(changes: Changes, most: int | None) -> Iterator[str]:
    """All that comes from the tree stands in code spans, where it can be no markup, link or mention."""
    new = _code(changes.new_revision[:10]) if changes.new_revision else "the work tree"
    yield (
        f"## Changes from {_code(changes.old_revision[:10])} to {new}"
        if changes.old_revision
        else f"## Changes in {new}"
    )
    if changes.truncated:
        yield from ("", f"> **This may be incomplete:** {_code(changes.caveat)}")
    if not changes.total:
        yield from ("", _NO_CHANGE)
    files, left_out = _bounded(changes, most)
    for path, symbols, moved in files:
        yield from ("", f"**{_code(path)}**", "")
        for one in symbols:
            origin = "".join(f", from {_code(each)}" for each in _origins([one]))
            yield f"- **{one.change}** {_kind(one)} {_code(one.qualified_name)} (line {one.line}{origin})"
            if one.change == "signature":
                yield from (f"  - was {_code(one.old_signature or '')}", f"  - now {_code(one.signature)}")
        if moved:
            origins = _first(list(map(_code, _origins(moved))), _CAUSES_NAMED)
            yield f"- **moved** {len(moved)} symbols, from {origins}"
    if left_out := left_out + changes.total - len(changes.symbols):
        yield from ("", f"{left_out:,} more symbols are not listed.")
    if changes.other_files:
        yield from (
            "",
            f"Changed elsewhere: {_first(list(map(_code, changes.other_files)), _OTHER_FILES_NAMED)}",
        )
    for title, count, places in changes.by_relation():
        yield from ("", f"### {title} ({_count(count, places)})", "")
        for place in places:
            name = f"{_code(place.name)} at " if place.name else ""
            doubt = " *(possible)*" * (place.confidence != "resolved")
            cause = _cause(place, list(map(_code, place.causes)))
            yield f"- {name}{_code(f'{place.path}:{place.line}')}, {cause}{doubt}"
    if changes.note:
        yield from ("", changes.note)


def _bounded(
    changes: Changes, most: int | None
) -> tuple[list[tuple[str, list[ChangedSymbol], list[ChangedSymbol]]], int]:
    """The files to print, and how many symbols they leave out. Without a bound, each symbol has its line."""
    if most is None:
        return [(path, symbols + moved, []) for path, symbols, moved in changes.by_file()], 0
    files = changes.by_file()
    listed = [symbol for _, symbols, _ in files for symbol in symbols]
    urgent = set(sorted(listed, key=lambda symbol: symbol.urgency)[:most])
    kept = [(path, [one for one in symbols if one in urgent], moved) for path, symbols, moved in files]
    return [file for file in kept if file[1] or file[2]], max(len(listed) - most, 0)


def _kind(symbol: ChangedSymbol) -> str:
    kind = "kernel" if symbol.space == "global" else symbol.kind
    return kind if symbol.role == "definition" else f"{kind} declaration"


def _origins(symbols: list[ChangedSymbol]) -> list[str]:
    return list(dict.fromkeys(filter(None, (one.origin for one in symbols))))


def _count(count: str, places: list[Affected]) -> str:
    listed = f"{len(places):,}"
    return count if count.endswith(f" {listed}") or count == listed else f"{listed} of {count}"


def _cause(place: Affected, causes: list[str]) -> str:
    return f"{place.verb} {_first(causes, _CAUSES_NAMED)}"


def _first(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{harmless(text) or ' '}{padding}{fence}"
