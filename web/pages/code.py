"""The HTML of a file's lines and outline. A template would take several times as long over thousands."""

import re
from collections import Counter
from dataclasses import dataclass, field
from html import escape

from markupsafe import Markup

from web.context import current_revision
from web.pages.highlight import highlight
from web.pages.paging import FilePage
from web.pages.routing import query_string
from xref.model.files import ConditionalLines, FileInfo
from xref.model.symbols import Symbol

_DEEPEST_INDENT = 4
_BLOCK_LINES = 100
"""The browser lays out only the blocks in view. code.css reserves the height of this many lines for each."""
_ARM_OPENER = re.compile(r"\s*+#\s*+el(?:se|if)")
_OUTLINE_DETAIL = 48


@dataclass(frozen=True, slots=True)
class PageOfText:
    """One page of a file's text."""

    language: str
    size: int
    page: FilePage
    lines: list[str]
    lead_in: list[str]
    info: FileInfo | None = None
    """Set where the text is the one that the index holds, so that its names can be resolved."""
    conditions: list[ConditionalLines] = field(default_factory=list)
    is_binary: bool = False


def code_html(source: PageOfText, symbols: list[Symbol], gutter: dict[int, str]) -> Markup:
    """`gutter` holds the HTML that goes before each line's number."""
    first_line = source.page.first_line
    html = highlight(
        source.lines,
        source.language,
        first_line=first_line,
        lead_in=source.lead_in,
        linked=source.info is not None,
        arguments=_kept_arguments(),
        definitions={(symbol.line, symbol.column): symbol.name for symbol in symbols},
    )
    marks, notes = _condition_attributes(source), _condition_notes(source)
    rows = [
        f'<span id="{number}"{marks.get(number, "")}>{gutter.get(number, "")}'
        f'<a class="l" name="{number}" href="#{number}" tabindex="-1">{number}</a>'
        f"{line}{notes.get(number, '')}\n</span>"
        for number, line in enumerate(html, first_line)
    ]
    blocks = ("".join(rows[start : start + _BLOCK_LINES]) for start in range(0, len(rows), _BLOCK_LINES))
    return Markup("".join(f'<span class="block">{block}</span>' for block in blocks))


def _kept_arguments() -> str:
    """As HTML, to follow a link's first argument."""
    return query_string({"r": current_revision()}).replace("?", "&amp;", 1)


def _condition_attributes(source: PageOfText) -> dict[int, str]:
    """Marks the lines under an `#if`. The first of each stretch carries the condition, for the script."""
    attributes: dict[int, str] = {}
    for arm in source.conditions:
        first, last = max(arm.first_line, source.page.first_line), arm.last_line
        if first <= last:
            attributes.update(dict.fromkeys(range(first, last + 1), ' class="if"'))
            attributes[first] += f' data-condition="{escape(arm.condition)}" data-until="{last}"'
    return attributes


def _condition_notes(source: PageOfText) -> dict[int, str]:
    """What is in force after each `#else` and `#elif`, which the source does not spell out."""
    notes = {}
    for arm in source.conditions:
        before = arm.first_line - 1 - source.page.first_line
        if before >= 0 and _ARM_OPENER.match(source.lines[before]):
            notes[arm.first_line - 1] = f'<span data-note="{escape(arm.condition)}"></span>'
    return notes


def outline_html(symbols: list[Symbol], page: FilePage) -> Markup:
    rows, open_until, kept = [], list[int](), _kept_arguments()
    namesakes = Counter(symbol.qualified_name for symbol in symbols)
    for symbol in symbols:
        while open_until and open_until[-1] < symbol.line:
            open_until.pop()
        is_here = page.first_line <= symbol.line <= page.last_line
        target = f"#{symbol.line}" if is_here else f"?line={symbol.line}{kept}#{symbol.line}"
        kind = "kernel" if symbol.space == "global" else escape(symbol.kind)
        is_overloaded = symbol.name and namesakes[symbol.qualified_name] > 1
        detail = symbol.signature.partition(symbol.name)[2] if is_overloaded else ""
        depth = min(len(open_until), _DEEPEST_INDENT)
        rows.append(
            f'<a class="depth-{depth} {symbol.role}" href="{target}" data-kind="{kind}"'
            f' data-line="{symbol.line}" data-end="{symbol.end_line}"'
            f' data-name="{escape(symbol.qualified_name)}" data-detail="{escape(detail[:_OUTLINE_DETAIL])}"'
            f' title="{escape(symbol.signature)}">{escape(symbol.shown_name or "(anonymous)")}</a>'
        )
        if symbol.end_line > symbol.line and symbol.kind != "namespace":
            open_until.append(symbol.end_line)
    return Markup("".join(rows))
