"""What each tab of the side panel lists about a name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from flask import request
from markupsafe import Markup

from web.context import current_index
from web.pages.chrome import preferred_folder
from web.pages.highlight import highlight, snippet
from web.pages.pointed import CALLABLE_KINDS, Pointed
from web.pages.routing import blueprint, choice, count, is_on
from web.pages.timeline import timeline_of
from xref.facade.texts import language_to_colour
from xref.model.explanations import Expansion, Specialisation
from xref.model.symbols import Call, Definition, Launch, Listing, Place, Reference, Symbol
from xref.model.timeline import Timeline
from xref.spelling import token_end
from xref.text import word_pattern

PAGE_ROWS = 100
ROLE_TITLES = {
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
class TabContent:
    sections: list[Section]
    listing: Listing = field(default_factory=Listing)
    expansion: Expansion | None = None
    timeline: Timeline | None = None


@blueprint.app_template_global()
def signature_of(symbol: Symbol) -> Markup:
    return snippet(symbol.signature or symbol.qualified_name, language_to_colour(symbol.path))


@blueprint.app_template_global()
def cpp_html(text: str) -> Markup:
    return Markup("\n".join(highlight(text.split("\n"), "cpp")))


def _definitions(subject: Pointed) -> TabContent:
    return TabContent(
        [
            Section(ROLE_TITLES[role], [_symbol_row(one) for one in subject.candidates if one.role == role])
            for role in ("definition", "declaration")
        ]
    )


def _references(subject: Pointed) -> TabContent:
    found = current_index().references(
        subject.place,
        role=choice("role", "", *ROLE_TITLES) or None,
        overrides=is_on("overrides"),
        **_narrowing(),
        prefer=preferred_folder(),
        limit=PAGE_ROWS,
        offset=count("offset", 0),
    )
    rows: dict[str, list[Row]] = {role: [] for role in ROLE_TITLES}
    for reference in found.references:
        rows.setdefault(reference.role, []).append(_reference_row(reference, subject.name))
    return TabContent([Section(ROLE_TITLES.get(role, role), rows[role]) for role in rows], found)


def _launches(subject: Pointed) -> TabContent:
    index = current_index()
    found = index.launches(
        subject.place, prefer=preferred_folder(), limit=PAGE_ROWS, offset=count("offset", 0)
    )
    return TabContent(
        [Section("Launches", [_reference_row(one, subject.name) for one in found.launches])], found
    )


def _callers(subject: Pointed) -> TabContent:
    found = current_index().callers(
        subject.place,
        depth=_depth(),
        **_narrowing(),
        prefer=preferred_folder(),
        limit=PAGE_ROWS,
        offset=count("offset", 0),
    )
    return TabContent(
        _call_sections(found.calls, "Called by", lambda call: (call.caller, f"calls {call.callee}")), found
    )


def _callees(subject: Pointed) -> TabContent:
    found = current_index().callees(
        subject.place,
        depth=_depth(),
        to_kernel=is_on("to_kernel"),
        prefer=preferred_folder(),
        limit=PAGE_ROWS,
        offset=count("offset", 0),
    )
    return TabContent(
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


def _implementations(subject: Pointed, title: str = "Overrides and implementations") -> TabContent:
    found = current_index().implementations(
        subject.place, prefer=preferred_folder(), limit=PAGE_ROWS, offset=count("offset", 0)
    )
    return TabContent([Section(title, [_symbol_row(one) for one in found.implementations])], found)


def _hierarchy(subject: Pointed) -> TabContent:
    bases = current_index().bases(subject.place, prefer=preferred_folder()).bases
    below = _implementations(
        subject, "Subclasses and specialisations" if subject.explanation.is_template else "Subclasses"
    )
    return TabContent(
        [Section("Base classes", [_symbol_row(base) for base in bases]), *below.sections], below.listing
    )


def _expansion(subject: Pointed) -> TabContent:
    return TabContent([], expansion=current_index().expand(subject.place, prefer=preferred_folder()))


def _timeline(subject: Pointed) -> TabContent:
    sure = subject.defined_here or subject.destination
    found = timeline_of(Place(sure.path, sure.line, sure.column) if sure else subject.title)
    return TabContent([], found, timeline=found)


def _specialisations(subject: Pointed) -> TabContent:
    found = current_index().specialisations(
        subject.place, prefer=preferred_folder(), limit=PAGE_ROWS, offset=count("offset", 0)
    )
    sections = [
        Section(
            title,
            [_specialisation_row(one) for one in found.specialisations if one.fit == fit],
            fit == "ruled_out",
        )
        for fit, title in _FIT_TITLES.items()
    ]
    return TabContent(sections, found)


def _specialisation_row(found: Specialisation) -> Row:
    symbol = found.symbol
    is_primary = not found.arguments and not symbol.signature.replace(" ", "").startswith("template<>")
    html = signature_of(symbol) if symbol.kind in CALLABLE_KINDS else cpp_html(symbol.shown_name)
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


TABS: dict[str, Callable[[Pointed], TabContent]] = {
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
