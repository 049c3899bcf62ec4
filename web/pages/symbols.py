"""Questions about the name at a place: the jump, the hover card, and the side panel or its page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from flask import redirect, render_template, request, url_for
from markupsafe import Markup
from werkzeug.wrappers import Response

from web.context import current_index
from web.pages.chrome import index_summary, preferred_folder
from web.pages.colours import included_file
from web.pages.formats import file_name
from web.pages.highlight import highlight, snippet
from web.pages.routing import blueprint, choice, count, is_on, line_link, link
from web.pages.timeline import timeline_of
from xref.errors import BadInput, NotFound
from xref.facade.texts import language_to_colour
from xref.model.explanations import Expansion, Explanation, Specialisation
from xref.model.symbols import Call, Definition, Launch, Listing, Place, Reference, Symbol
from xref.model.timeline import WITHOUT_TIMELINE, Timeline
from xref.spelling import token_end
from xref.text import word_pattern

_PAGE = 100
_CANDIDATES_ON_CARD = 8
_ROLE_TITLES = {
    "definition": "Definitions",
    "declaration": "Declarations",
    "register": "Registrations",
    "launch": "Launches",
    "write": "Writes",
    "address": "Address taken",
    "call": "Calls",
    "use": "Uses",
}
_FIT_TITLES = {
    None: "The template and its specialisations",
    "chosen": "Chosen by the arguments here",
    "possible": "May fit the arguments here",
    "ruled_out": "Ruled out by the arguments here",
}
_LAST_SURE_COLUMN = 200
"""Further right, the text of a reference may be a window that does not start where its line does."""
_TYPE_KINDS = frozenset({"class", "struct", "union", "trait", "interface"})
_CALLABLE_KINDS = frozenset({"function", "method", "macro"})


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a list in the panel."""

    path: str
    line: int
    html: Markup
    note: str = ""
    scope: str = ""
    is_possible: bool = False
    depth: int = 1


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    rows: list[Row]
    is_apart: bool = False

    @property
    def by_file(self) -> list[tuple[str, list[Row]]]:
        return [(path, list(rows)) for path, rows in groupby(self.rows, key=lambda row: row.path)]


@dataclass(frozen=True, slots=True)
class Answer:
    sections: list[Section]
    listing: Listing = field(default_factory=Listing)
    expansion: Expansion | None = None
    timeline: Timeline | None = None


@dataclass(frozen=True, slots=True)
class Subject:
    """The name at a place, and what it may mean, best first."""

    place: Place
    name: str
    candidates: list[Definition]
    missing_include: str = ""
    """What an `#include` line at the place names, if that is not in the tree."""
    explanation: Explanation = field(default_factory=Explanation)

    @property
    def is_operator(self) -> bool:
        """It is pointed at by a token that is no name, such as `+`, `delete` or a literal's suffix."""
        names = {one.name for one in self.candidates}
        return bool(names) and (
            not self.name.isidentifier() or f'operator""{self.name}' in names or self.name == "delete"
        )

    @property
    def title(self) -> str:
        return self.candidates[0].name if self.is_operator else self.name

    @property
    def at(self) -> str:
        return f"{self.place.line}:{self.place.column}"

    @property
    def elsewhere(self) -> list[Definition]:
        here = (self.place.path, self.place.line, self.place.column)
        return [one for one in self.candidates if (one.path, one.line, one.column) != here]

    @property
    def defined_here(self) -> Definition | None:
        """The definition at the place, or a declaration there that leads nowhere else."""
        elsewhere = self.elsewhere
        here = (one for one in self.candidates if one not in elsewhere)
        return next((one for one in here if one.role == "definition" or not elsewhere), None)

    @property
    def destination(self) -> Definition | None:
        """Where a click leads without asking: the one definition, or else the one declaration."""
        if self.defined_here:
            return None
        elsewhere = self.elsewhere
        best = [one for one in elsewhere if one.confidence == "resolved"] or elsewhere
        best = [one for one in best if one.role == "definition"] or best
        return best[0] if len(best) == 1 and best[0].confidence == "resolved" else None

    @property
    def symbol(self) -> Definition | None:
        return self.defined_here or self.destination or next(iter(self.candidates), None)

    @property
    def tabs(self) -> list[str]:
        """The questions that make sense for this kind of symbol."""
        symbol, tabs = self.symbol, ["references", "definitions"]
        if symbol is None:
            return [] if self.name in ("auto", "decltype") else [*tabs, "callers"]
        if symbol.kind == "file":
            return ["definitions"]
        if self.explanation.expansion:
            tabs.append("expansion")
        if self.explanation.is_template:
            tabs.append("specialisations")
        if symbol.space == "global":
            tabs.append("launches")
        if symbol.kind in _CALLABLE_KINDS:
            tabs += ["callers", "callees"]
        if symbol.kind in _TYPE_KINDS:
            tabs.append("hierarchy")
        if symbol.kind in ("method", "field"):
            tabs.append("implementations")
        if symbol.kind not in WITHOUT_TIMELINE and index_summary().revisions:
            tabs.append("timeline")
        return tabs


def _subject(path: str) -> Subject:
    position = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", request.args.get("at", ""))
    if position is None:
        raise BadInput("at must be a line and a column, such as at=12:5")
    index, place = current_index(), Place(path, int(position[1]), int(position[2]))
    candidates = index.definition(place, prefer=preferred_folder()).definitions
    text = "".join(index.read(path, first_line=place.line, last_line=place.line).lines)
    if not candidates and (included := included_file(text)):
        return Subject(place, "", [], included)
    words = word_pattern().finditer(text)
    name = next((word[0] for word in words if word.start() < place.column <= word.end()), "")
    explanation = index.explain(place, prefer=preferred_folder())
    if token := explanation.token:
        if token.end_column <= place.column:  # In `a+b` a built-in `+` is nothing, though it touches `a`.
            return Subject(place, "", [])
        name = token.text
    return Subject(place, name, candidates, explanation=explanation)


def jump(path: str) -> Response:
    """What a click on a name does without JavaScript, or into a new tab."""
    subject = _subject(path)
    if destination := subject.destination:
        return redirect(symbol_link(destination))
    if subject.missing_include:
        return redirect(url_for("pages.find", q=file_name(subject.missing_include), missing="true"))
    undecided = subject.candidates and not subject.defined_here
    return redirect(link("symbol", path, at=subject.at, tab="definitions" if undecided else None))


@blueprint.app_template_global()
def symbol_link(symbol: Symbol) -> str:
    return link("xref", symbol.path) if symbol.kind == "file" else line_link(symbol.path, symbol.line)


@blueprint.app_template_global()
def signature_of(symbol: Symbol) -> Markup:
    return snippet(symbol.signature or symbol.qualified_name, language_to_colour(symbol.path))


@blueprint.app_template_global()
def cpp_html(text: str) -> Markup:
    return Markup("\n".join(highlight(text.split("\n"), "cpp")))


@blueprint.get("/card/<tree:path>")
def card(path: str) -> str:
    subject = _subject(path)
    if is_on("if_known") and not subject.candidates and not subject.explanation.type:
        return ""
    return render_template("parts/card.html", subject=subject, shown=_CANDIDATES_ON_CARD)


@blueprint.get("/symbol/<tree:path>")
def symbol(path: str) -> str:
    subject = _subject(path)
    if not subject.name and not subject.candidates:
        raise NotFound(f"{path} has no name at {subject.at}; it may have changed since this link was made")
    tab = choice("tab", *_TABS)
    return _panel(path, tab, _TABS[tab](subject), subject)


@blueprint.get("/includers/<tree:path>")
def includers(path: str) -> str:
    found = current_index().includers(path, limit=_PAGE, offset=count("offset", 0))
    rows = [Row(one.path, one.line, Markup()) for one in found.includers]
    return _panel(path, "includers", Answer([Section("Included by", rows)], found), None)


def _panel(path: str, tab: str, answer: Answer, subject: Subject | None) -> str:
    return render_template(
        "parts/panel.html" if is_on("part") else "symbol.html",
        path=path,
        subject=subject,
        tab=tab,
        sections=[section for section in answer.sections if section.rows],
        listing=answer.listing,
        expansion=answer.expansion,
        timeline=answer.timeline,
        offset=count("offset", 0),
        limit=_PAGE,
        roles=_ROLE_TITLES,
        has_kernels=tab == "callees" and bool({"cuda", "hip"} & current_index().status().languages.keys()),
    )


def _definitions(subject: Subject) -> Answer:
    return Answer(
        [
            Section(_ROLE_TITLES[role], [_symbol_row(one) for one in subject.candidates if one.role == role])
            for role in ("definition", "declaration")
        ]
    )


def _references(subject: Subject) -> Answer:
    found = current_index().references(
        subject.place,
        role=choice("role", "", *_ROLE_TITLES) or None,
        overrides=is_on("overrides"),
        **_narrowing(),
        prefer=preferred_folder(),
        limit=_PAGE,
        offset=count("offset", 0),
    )
    rows: dict[str, list[Row]] = {role: [] for role in _ROLE_TITLES}
    for reference in found.references:
        rows.setdefault(reference.role, []).append(_reference_row(reference, subject.name))
    return Answer([Section(_ROLE_TITLES.get(role, role), rows[role]) for role in rows], found)


def _launches(subject: Subject) -> Answer:
    index = current_index()
    found = index.launches(subject.place, prefer=preferred_folder(), limit=_PAGE, offset=count("offset", 0))
    return Answer([Section("Launches", [_reference_row(one, subject.name) for one in found.launches])], found)


def _callers(subject: Subject) -> Answer:
    found = current_index().callers(
        subject.place,
        depth=_depth(),
        **_narrowing(),
        prefer=preferred_folder(),
        limit=_PAGE,
        offset=count("offset", 0),
    )
    return Answer(
        _call_sections(found.calls, "Called by", lambda call: (call.caller, f"calls {call.callee}")), found
    )


def _callees(subject: Subject) -> Answer:
    found = current_index().callees(
        subject.place,
        depth=_depth(),
        to_kernel=is_on("to_kernel"),
        prefer=preferred_folder(),
        limit=_PAGE,
        offset=count("offset", 0),
    )
    return Answer(
        _call_sections(found.calls, "Calls", lambda call: (call.callee, f"from {call.caller}")), found
    )


def _narrowing() -> dict[str, Any]:
    confidence = choice("confidence", "", "resolved", "possible")
    return {"within": request.args.get("within") or None, "confidence": confidence or None}


def _depth() -> int:
    return count("depth", 1, least=1, most=10)


def _call_sections(
    calls: Sequence[Call], title: str, describe: Callable[[Call], tuple[str, str]]
) -> list[Section]:
    rows: dict[int, list[Row]] = {}
    for call in calls:
        name, other_end = describe(call)
        html = Markup('<span class="f">{}</span>').format(name or "(file scope)")
        note = other_end if call.depth > 1 else ""
        row = Row(call.path, call.line, html, note, is_possible=call.confidence != "resolved")
        rows.setdefault(call.depth, []).append(row)
    return [Section(title if depth == 1 else f"{depth} calls away", rows[depth]) for depth in sorted(rows)]


def _implementations(subject: Subject, title: str = "Overrides and implementations") -> Answer:
    found = current_index().implementations(
        subject.place, prefer=preferred_folder(), limit=_PAGE, offset=count("offset", 0)
    )
    return Answer([Section(title, [_symbol_row(one) for one in found.implementations])], found)


def _hierarchy(subject: Subject) -> Answer:
    bases = current_index().bases(subject.place, prefer=preferred_folder()).bases
    below = _implementations(
        subject, "Subclasses and specialisations" if subject.explanation.is_template else "Subclasses"
    )
    return Answer(
        [Section("Base classes", [_symbol_row(base) for base in bases]), *below.sections], below.listing
    )


def _expansion(subject: Subject) -> Answer:
    return Answer([], expansion=current_index().expand(subject.place, prefer=preferred_folder()))


def _timeline(subject: Subject) -> Answer:
    sure = subject.defined_here or subject.destination
    found = timeline_of(Place(sure.path, sure.line, sure.column) if sure else subject.title)
    return Answer([], found, timeline=found)


def _specialisations(subject: Subject) -> Answer:
    found = current_index().specialisations(
        subject.place, prefer=preferred_folder(), limit=_PAGE, offset=count("offset", 0)
    )
    sections = [
        Section(
            title,
            [_specialisation_row(one) for one in found.specialisations if one.fit == fit],
            fit == "ruled_out",
        )
        for fit, title in _FIT_TITLES.items()
    ]
    return Answer(sections, found)


def _specialisation_row(found: Specialisation) -> Row:
    symbol = found.symbol
    is_primary = not found.arguments and not symbol.signature.replace(" ", "").startswith("template<>")
    html = signature_of(symbol) if symbol.kind in _CALLABLE_KINDS else cpp_html(symbol.shown_name)
    if is_primary:
        html += Markup(' <i class="chip">primary template</i>')
    return Row(symbol.path, symbol.line, html, f"#if {symbol.condition}" if symbol.condition else "")


def _symbol_row(found: Symbol) -> Row:
    return Row(
        found.path,
        found.line,
        signature_of(found),
        note=f"#if {found.condition}" if found.condition else "",
        scope=found.qualified_name if found.qualified_name != found.name else "",
        is_possible=isinstance(found, Definition) and found.confidence != "resolved",
    )


def _reference_row(reference: Reference, name: str) -> Row:
    text = reference.text.strip()
    marks = [(word.start() + 1, word.end() + 1) for word in word_pattern().finditer(text) if word[0] == name]
    if (
        not marks or not name.isidentifier()
    ):  # An operator or a constructor runs where its name is not spelled.
        start = reference.column - 1 - (len(reference.text) - len(reference.text.lstrip()))
        is_placed = start >= 0 and len(reference.text[: reference.column].encode()) < _LAST_SURE_COLUMN
        marks = [(start + 1, token_end(text, start) + 1)] if is_placed else []
    return Row(
        reference.path,
        reference.line,
        snippet(text, language_to_colour(reference.path), marks),
        note=f"<<<{reference.config}>>>" if isinstance(reference, Launch) else "",
        scope=f"in {reference.scope.qualified_name}"
        if reference.scope and reference.role != "definition"
        else "",
        is_possible=reference.confidence != "resolved",
    )


_TABS: dict[str, Callable[[Subject], Answer]] = {
    "references": _references,
    "definitions": _definitions,
    "launches": _launches,
    "callers": _callers,
    "callees": _callees,
    "hierarchy": _hierarchy,
    "expansion": _expansion,
    "timeline": _timeline,
    "specialisations": _specialisations,
    "implementations": _implementations,
}
