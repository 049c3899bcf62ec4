"""Turns source text into HTML. It escapes everything and resolves nothing: a name links to its place."""

import re
from collections.abc import Mapping, Sequence
from html import escape

from markupsafe import Markup

from web.pages.colours import INCLUDE, stretches
from web.pages.keywords import coloured_keywords
from xref.facade.texts import comments_and_strings
from xref.patterns import compile_possessive

Span = tuple[int, int]
"""Columns from 1, end exclusive."""

_LONGEST_LINE = 10_000
_COLOURED_CHARACTERS = 1_500_000
_LONGEST_PLAIN_LINE = 300
_PROSE = frozenset({"text", "markdown", "rst", "tex", "diff", "json", "html", "xml"})

_TOKEN = compile_possessive(r"([^\W\d]\w*+)(?=(\()?)|(\n)|(\d(?:[\w.]|'(?=\d)|(?<=[eEpP])[-+])*+)|[<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_WORD = re.compile(r"(?<![&\w])([^\W\d]\w*+)")
_CODE_PUNCTUATION = re.compile(r"[=(){};\[<]|:$|^\s*+(?:#|return|import|from \S+ import)")
_INSIDE_BLOCK_COMMENT = re.compile(r"\s*+\*(?:\s|$)")
_HASH_DIRECTIVE = re.compile(r"^(\s*+)(#\s*+\w++)")

# Characters that are invisible, or that reorder what is around them, are shown. Each stays one column wide.
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def _visible(text: str) -> str:
    return _HIDDEN.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def highlight(
    lines: Sequence[str],
    language: str,
    *,
    first_line: int = 1,
    lead_in: Sequence[str] = (),
    linked: bool = False,
    arguments: str = "",
    definitions: Mapping[tuple[int, int], str] | None = None,
) -> list[str]:
    """The HTML of each line.

    `lead_in` is the text before these lines, which tells whether they start inside a comment. With `linked`,
    each name links to `?at=LINE:COLUMN` and the `arguments`. Those at a place in `definitions` also become
    anchors of that name.
    """
    if not lines:
        return []
    if sum(min(len(line), _LONGEST_LINE) for line in lines) > _COLOURED_CHARACTERS:
        width = _LONGEST_PLAIN_LINE
        return [escape(_visible(line[:width])) + _cut_note(line, width) for line in lines]
    before = "".join(f"{line}\n" for line in lead_in)
    text = before + "\n".join(line[:_LONGEST_LINE] for line in lines)
    painter = _Painter(
        _visible(text), len(before), language, first_line, linked, arguments, definitions or {}
    )
    for start, end, colour in stretches(text, language):
        painter.paint_stretch(start, end, colour)
    return [html + _cut_note(line, _LONGEST_LINE) for html, line in zip(painter.finish(), lines, strict=True)]


def _cut_note(line: str, width: int) -> str:
    if len(line) <= width:
        return ""
    return f'<span class="cut">… {len(line) - width:,} more characters in the raw file</span>'


class _Painter:
    """Writes HTML from left to right. No element spans a line break."""

    def __init__(
        self,
        text: str,
        start: int,
        language: str,
        line: int,
        linked: bool,
        arguments: str,
        definitions: Mapping[tuple[int, int], str],
    ) -> None:
        self._text = text
        self._position = start
        self._line = line
        self._line_break = start - 1
        self._keywords = coloured_keywords(language)
        self._is_prose = language in _PROSE
        self._linked, self._arguments = linked, arguments
        self._definitions = definitions
        self._pieces: list[str] = []

    def paint_stretch(self, start: int, end: int, colour: str) -> None:
        if end <= self._position:
            return
        if start > self._position:
            self._paint_code(start)
        start, self._position = self._position, end
        html = escape(self._text[start:end], quote=False)
        if colour == INCLUDE and self._linked:
            column = start + 1 - self._line_break
            self._pieces.append(f'<a class="s" href="?at={self._line}:{column}{self._arguments}">{html}</a>')
            return
        opening = f'<span class="{"s" if colour == INCLUDE else colour}">'
        if breaks := html.count("\n"):
            self._line += breaks
            self._line_break = self._text.rfind("\n", start, end)
            html = html.replace("\n", f"</span>\n{opening}")
        self._pieces.append(f"{opening}{html}</span>")

    def finish(self) -> list[str]:
        self._paint_code(len(self._text))
        return "".join(self._pieces).split("\n")

    def _paint_code(self, end: int) -> None:
        text, position, write = self._text, self._position, self._pieces.append
        self._position = end
        if self._is_prose:
            write(escape(text[position:end], quote=False))
            return
        # This loop runs once for each token of the file, hence the locals.
        keywords, line, line_break = self._keywords, self._line, self._line_break
        for token in _TOKEN.finditer(text, position, end):
            start = token.start()
            write(text[position:start])
            position = token.end()
            word, bracket, newline, number = token.groups()
            if word:
                write(keywords.get(word) or self._name(word, line, start - line_break, bool(bracket)))
            elif newline:
                write(newline)
                line, line_break = line + 1, start
            else:
                write(f'<span class="n">{number}</span>' if number else _ENTITIES[token[0]])
        write(text[position:end])
        self._line, self._line_break = line, line_break

    def _name(self, word: str, line: int, column: int, is_called: bool) -> str:
        if not self._linked:
            return f'<span class="f">{word}</span>' if is_called else word
        if (anchor := self._definitions.get((line, column))) is not None:
            classes = "d f" if is_called else "d"
            address = f"?at={line}:{column}{self._arguments}"
            return f'<a class="{classes}" name="{escape(anchor)}" href="{address}">{word}</a>'
        if is_called:
            return f'<a class="f" href="?at={line}:{column}{self._arguments}">{word}</a>'
        return f'<a href="?at={line}:{column}{self._arguments}">{word}</a>'


def snippet(
    text: str, language: str, marks: Sequence[Span] = (), start: int = 0, end: int | None = None
) -> Markup:
    """One line away from its file, or its part between two offsets, with some columns marked.

    Whether it lies in a long comment or string is unknown, so a line that looks like prose is left plain.
    """
    runs = _runs(text, language)
    keywords = coloured_keywords(language) if _CODE_PUNCTUATION.search(text) else {}
    text = _visible(text)
    pieces, position, end = [], start, len(text) if end is None else end
    for first, last in sorted(marks):
        mark_start, mark_end = max(first - 1, position), min(last - 1, end)
        if mark_start < mark_end:
            pieces.append(_paint_runs(text, position, mark_start, runs, keywords))
            pieces.append(f"<mark>{escape(text[mark_start:mark_end], quote=False)}</mark>")
            position = mark_end
    pieces.append(_paint_runs(text, position, end, runs, keywords))
    return Markup("".join(pieces))


def _runs(text: str, language: str) -> list[tuple[int, int, str]]:
    """The whole line, cut into comments, strings and the code (no colour) between them."""
    if language in _PROSE:
        return [(0, len(text), "")]
    if _INSIDE_BLOCK_COMMENT.match(text):
        return [(0, len(text), "c")]
    runs, position = [], 0
    for start, end, kind in comments_and_strings(text, language):
        runs += [(position, start, ""), (start, end, kind[0])]
        position = end
    return [*runs, (position, len(text), "")]


def _paint_runs(
    text: str, start: int, end: int, runs: list[tuple[int, int, str]], keywords: dict[str, str]
) -> str:
    pieces = []
    for run_start, run_end, colour in runs:
        if run_end <= start or run_start >= end:
            continue
        html = escape(text[max(start, run_start) : min(end, run_end)], quote=False)
        if colour:
            html = f'<span class="{colour}">{html}</span>'
        elif keywords:
            html = _paint_keywords(html, keywords, starts_line=start == run_start == 0)
        pieces.append(html)
    return "".join(pieces)


def _paint_keywords(html: str, keywords: dict[str, str], *, starts_line: bool) -> str:
    head = ""
    if starts_line and (directive := _HASH_DIRECTIVE.match(html)):
        head, html = f'{directive[1]}<span class="k">{directive[2]}</span>', html[directive.end() :]
    parts = _WORD.split(html)
    return head + "".join(map(keywords.get, parts, parts))
