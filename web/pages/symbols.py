"""Questions about the name at a place: the jump, the hover card, and the side panel or its page."""

from flask import redirect, render_template, url_for
from markupsafe import Markup
from werkzeug.wrappers import Response

from web.context import current_index
from web.pages.formats import file_name
from web.pages.pointed import Pointed, pointed_at
from web.pages.routing import blueprint, choice, count, is_on, line_link, link
from web.pages.tabs import PAGE_ROWS, ROLE_TITLES, TABS, Row, Section, TabContent
from xref.errors import NotFound
from xref.model.symbols import Symbol

_CANDIDATES_ON_CARD = 8


def jump(path: str) -> Response:
    """What a click on a name does without JavaScript, or into a new tab."""
    subject = pointed_at(path)
    if destination := subject.destination:
        return redirect(symbol_link(destination))
    if subject.missing_include:
        return redirect(url_for("pages.find", q=file_name(subject.missing_include), missing="true"))
    undecided = subject.candidates and not subject.defined_here
    return redirect(link("symbol", path, at=subject.at, tab="definitions" if undecided else None))


@blueprint.app_template_global()
def symbol_link(symbol: Symbol) -> str:
    return link("xref", symbol.path) if symbol.kind == "file" else line_link(symbol.path, symbol.line)


@blueprint.get("/card/<tree:path>")
def card(path: str) -> str:
    subject = pointed_at(path)
    if is_on("if_known") and not subject.candidates and not subject.explanation.type:
        return ""
    return render_template("parts/card.html", subject=subject, shown=_CANDIDATES_ON_CARD)


@blueprint.get("/symbol/<tree:path>")
def symbol(path: str) -> str:
    subject = pointed_at(path)
    if not subject.name and not subject.candidates:
        raise NotFound(f"{path} has no name at {subject.at}; it may have changed since this link was made")
    tab = choice("tab", *TABS)
    return _panel(path, tab, TABS[tab](subject), subject)


@blueprint.get("/includers/<tree:path>")
def includers(path: str) -> str:
    found = current_index().includers(path, limit=PAGE_ROWS, offset=count("offset", 0))
    rows = [Row(one.path, one.line, Markup()) for one in found.includers]
    return _panel(path, "includers", TabContent([Section("Included by", rows)], found), None)


def _panel(path: str, tab: str, answer: TabContent, subject: Pointed | None) -> str:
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
        limit=PAGE_ROWS,
        roles=ROLE_TITLES,
        has_kernels=tab == "callees" and bool({"cuda", "hip"} & current_index().status().languages.keys()),
    )
