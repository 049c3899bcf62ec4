"""Answers as an agent reads them: plain lines, bounded in number and length, that say how to go on."""

import re
from collections.abc import Sequence

from xref.model.answer import Answer
from xref.model.explanations import Expansion, TypeChain, TypeStep
from xref.model.kernels import Kernel, LostTrail
from xref.model.search import FileHits, Scope, SearchResult
from xref.model.symbols import (
    Call,
    Calls,
    CountedListing,
    Definition,
    Derivation,
    Launch,
    Listing,
    Reference,
    Symbol,
)

MOST_CHARACTERS = 12_000
_LONGEST_LINE = 240
_LONGEST_DOC = 600
_OUT_OF_TIME = re.compile(r"time limit of \S+ s ran out")


def page(
    items: Sequence[str],
    listing: Listing | SearchResult,
    offset: int,
    head: Sequence[str] = (),
    more_time: str = "",
    tail: Sequence[str] = (),
) -> str:
    shown = fitting(items, MOST_CHARACTERS - sum(map(len, [*head, *tail])))
    rows = [*head, *shown, *tail]
    if _OUT_OF_TIME.search(listing.caveat):
        rows.append(f"(out of time: go on with offset={offset + len(shown)}{more_time})")
    elif listing.more or len(shown) < len(items):
        is_counted = isinstance(listing, CountedListing) and listing.total_is_exact
        total = f"; there are {listing.total}" if isinstance(listing, CountedListing) and is_counted else ""
        rows.append(f"(more: go on with offset={offset + len(shown)}{total})")
    return with_caveat("\n".join(rows) or "nothing found", listing)


def explained(lines: Sequence[str], answer: TypeChain | Expansion) -> str:
    rows = fitting(lines)
    if len(rows) < len(lines):
        rows.append(f"({len(lines) - len(rows)} more lines are left out)")
    if answer.reason:
        rows.append(cut(f"(possible: {answer.reason})" if rows else answer.reason))
    return with_caveat("\n".join(rows), answer)


def type_line(step: TypeStep) -> str:
    declared = " ".join(filter(None, (step.kind, step.name)))
    return f"{step.path}:{step.line}:{step.column} {declared}: {step.text}" if step.path else step.text


def with_caveat(text: str, answer: Answer) -> str:
    return f"{text}\n(this may be incomplete: {cut(answer.caveat, 1000)})" if answer.truncated else text


def fitting(items: Sequence[str], room: int = MOST_CHARACTERS) -> list[str]:
    kept: list[str] = []
    for item in items:
        room -= len(item) + 1
        if room < 0 and kept:
            break
        kept.append(item)
    return kept


def cut(line: str, length: int = _LONGEST_LINE + 120) -> str:
    return line if len(line) <= length else line[:length] + "…"


def file_hits(file: FileHits) -> str:
    hits = f" ({file.total_hits} hits)" if file.total_hits > len(file.hits) else ""
    rows = [cut(file.path + (f" in {file.ranges}" if file.ranges else "") + hits)]
    for hit in file.hits:
        start = (
            max(hit.spans[0][0] - _LONGEST_LINE // 2, 0) if hit.spans and len(hit.text) > _LONGEST_LINE else 0
        )
        kind = f" {hit.kind}" if hit.kind else ""
        rows.append(cut(f"  {hit.line}{kind}{_scope(hit.scope)}: {hit.text[start:].strip()}"))
    return "\n".join(rows)


def symbol_line(symbol: Symbol) -> str:
    facts = [symbol.kind, symbol.qualified_name]
    facts += [symbol.role] if symbol.role != "definition" else []
    facts += [f"to line {symbol.end_line}"] if symbol.end_line > symbol.line else []
    facts += [f"#if {symbol.condition}"] if symbol.condition else []
    unsure = doubt(symbol.confidence) if isinstance(symbol, Definition) else ""
    return cut(f"{symbol.path}:{symbol.line}:{symbol.column}{unsure} {' '.join(facts)}: {symbol.signature}")


def doc_line(symbol: Symbol) -> str:
    return "\n  " + cut(" ".join(symbol.doc.split()), _LONGEST_DOC) if symbol.doc else ""


def calls_page(answer: Calls, offset: int) -> str:
    return page([cut(call_line(call)) for call in answer.calls], answer, offset)


def call_line(call: Call) -> str:
    place = f"{call.path}:{call.line}:{call.column}"
    return f"{place}{doubt(call.confidence)} {call.caller} -> {call.callee or '?'}"


def derivation_line(step: Derivation) -> str:
    at = step.derived_at
    return cut(
        f"{at.path}:{at.line}:{at.column}{doubt(step.confidence)} {step.derived} derives from {step.base}"
    )


def via_line(end: Kernel | LostTrail) -> str:
    stops = (f"{call.caller} ({call.path.rpartition('/')[2]}:{call.line})" for call in end.via)
    return "\n  " + cut(f"via {' -> '.join(stops)}", 1000) if end.via else ""


def reference_line(found: Reference) -> str:
    config = f" <<<{found.config}>>>" if isinstance(found, Launch) else ""
    return cut(
        f"{found.path}:{found.line}:{found.column} {found.role}{config}{doubt(found.confidence)}"
        f"{_scope(found.scope)}: {found.text.strip()}"
    )


def _scope(scope: Scope | None) -> str:
    return f" in {scope.qualified_name}" if scope else ""


def doubt(confidence: str) -> str:
    return " (possible)" if confidence == "possible" else ""
