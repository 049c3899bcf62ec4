"""The lines of one file on the results page. There are hundreds to a page, so they skip Jinja."""

from dataclasses import dataclass
from html import escape

from markupsafe import Markup

from web.pages.highlight import Span, snippet
from web.pages.routing import at_line, link
from xref.model.languages import LANGUAGES
from xref.model.search import ContextLine, FileHits, Hit, Scope

_WIDTH = 130
_LEAD = 40
"""In a line that is cut, how many columns are kept before the first match."""
_LOCAL_KINDS = ("local", "argument", "template_parameter")


@dataclass(frozen=True, slots=True)
class DefiningHit:
    file: FileHits
    hit: Hit
    name: str
    uses: int | None = None

    @property
    def qualified_name(self) -> str:
        scope = self.hit.scope
        if scope is None:
            return self.name
        if (scope.name, scope.line) == (self.name, self.hit.line):
            return scope.qualified_name
        return scope.qualified_name + LANGUAGES[self.file.language].separator + self.name

    @property
    def html(self) -> Markup:
        head = self.hit.text.strip().removesuffix("{")
        return snippet(head, self.file.language) + ("…" if head.count("(") > head.count(")") else "")


def definitions_among(files: list[FileHits], name: str) -> list[DefiningHit]:
    """The hits that define a name. Search ranks those first, so they are at hand and need no look-up."""
    found = []
    for file in files:
        for hit in file.hits:
            if hit.kind and hit.kind not in _LOCAL_KINDS and hit.spans:
                first, last = hit.spans[0]
                is_scope = hit.scope and hit.scope.line == hit.line and hit.scope.name.lower() == name.lower()
                spelling = hit.scope.name if hit.scope and is_scope else hit.text[first - 1 : last - 1]
                if spelling.lower() == name.lower():
                    found.append(DefiningHit(file, hit, spelling))
    return sorted(found, key=lambda one: one.name != name)


def hit_lines(file: FileHits) -> Markup:
    address = link("xref", file.path, r=file.revisions[-1] if file.revisions else None)
    lines: list[Hit | ContextLine] = [*file.hits, *file.context]
    lines.sort(key=lambda line: line.line)
    rows: list[str] = []
    for run in _runs(lines) if file.context else ([line] for line in lines):
        indent = min((_indent(line.text) for line in run if line.text.strip()), default=0)
        if file.context and rows:
            rows.append('<span class="gap"></span>')
        for line in run:
            place = escape(at_line(address, line.line))
            target = f'<a class="s" href="{place}"><span class="l">{line.line}</span>'
            if isinstance(line, Hit):
                text = _hit_text(line, indent, file.language)
                rows.append(
                    f'<span class="hit">{target}<span>{text}</span></a>{_notes(line, address)}</span>'
                )
            else:
                text = snippet(line.text[indent : indent + 2 * _WIDTH], file.language)
                rows.append(f'<span class="around">{target}<span>{text}</span></a></span>')
    return Markup("".join(rows))


def _runs(lines: list[Hit | ContextLine]) -> list[list[Hit | ContextLine]]:
    """Neighbouring lines lose the same indentation, so that they keep their shape."""
    runs: list[list[Hit | ContextLine]] = []
    for line in lines:
        if runs and runs[-1][-1].line + 1 == line.line:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" \t"))


def _hit_text(hit: Hit, indent: int, language: str) -> str:
    start, end = window(len(hit.text), indent, hit.spans)
    opening = "…" if start > indent or hit.text_column > 1 else ""
    closing = "…" if end < len(hit.text) or hit.is_cut else ""
    return f"{opening}{snippet(hit.text, language, hit.spans, start, end)}{closing}"


def window(length: int, indent: int, spans: list[Span]) -> tuple[int, int]:
    """The offsets of the part of a line to show. It holds the start of the first match."""
    first, last = (spans[0][0] - 1, spans[0][1] - 1) if spans else (indent, indent)
    start = min(indent, first)
    if last > start + _WIDTH:
        start = max(start, min(first - _LEAD, length - _WIDTH))
    return start, min(start + _WIDTH, length)


def _notes(hit: Hit, address: str) -> str:
    notes = ""
    if hit.condition:
        condition = escape(hit.condition)
        notes += f'<span class="condition" title="#if {condition}">#if {condition}</span>'
    if hit.scope:
        notes += _scope(hit.scope, address)
    if hit.kind:
        notes += f'<i class="kind">{escape(hit.kind.replace("_", " "))}</i>'
    return f'<span class="notes">{notes}</span>' if notes else ""


def _scope(scope: Scope, address: str) -> str:
    # A function that a macro defines may be named by the whole invocation, brackets and all.
    brackets = "()" if scope.is_function and not scope.name.endswith(")") else ""
    name = escape(scope.qualified_name) + brackets
    target = escape(at_line(address, scope.line))
    return f'<a class="scope" href="{target}" title="{name}">in <span><bdi>{name}</bdi></span></a>'
