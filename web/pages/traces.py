"""Pasted output: its own page, and its way in through the search box."""

from collections.abc import Iterator
from html import escape
from textwrap import dedent
from urllib.parse import urlencode

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from web.context import current_index
from web.pages.highlight import snippet
from web.pages.routing import blueprint, is_on, line_link, link, this_page
from web.revision import enter_if_indexed
from xref.facade.pasted import is_output, may_be_output, pasted_lines
from xref.facade.queries import is_well_formed
from xref.model.traces import Frame, FramePlace, Trace

_MOST_FRAMES = 2000
_CONTEXT = 1


@blueprint.route("/trace", methods=["GET", "POST"])
def trace() -> ResponseReturnValue:
    request.max_form_memory_size = request.max_content_length  # The facade has its own limit and message.
    text, revision = request.values.get("text", ""), request.values.get("r", "").strip() or None
    enter_if_indexed(revision or "")
    if not text.strip():
        return render_template("trace.html", text="", has_history=_has_history())
    query = request.form.get(
        "q"
    )  # The search box sends its lines joined too, for the case that they are code.
    is_open = bool(query) and not is_output(text) and is_well_formed(query or "")
    if query and is_open and current_index().search(query, limit=1, lines=0).files:
        return redirect(_search_address(), 303)
    found = _trace(text, revision)
    if is_open and not found.has_places:
        return redirect(_search_address(), 303)
    if is_on("part"):
        return render_template("parts/output_card.html", trace=found, text=text)
    return _page(text, found)


@blueprint.before_request
def read_search_as_output() -> str | None:
    """A query that is surely output, or may be and cannot be searched for, gets the page of a trace."""
    if request.endpoint != "pages.search" or not _is_open_to_reading():
        return None
    text = request.args.get("q", "").strip()
    if not (is_output(text) or (may_be_output(text) and not is_well_formed(text))):
        return None
    found = _trace(text)
    return (
        _page(text, found, this_page(**{"as": "query"}) if is_well_formed(text) else "")
        if found.has_places
        else None
    )


@blueprint.app_template_global()
def could_be_output(query: str) -> bool:
    return _is_open_to_reading() and may_be_output(query) and not is_output(query)


@blueprint.app_template_global("read_as_output")
def _trace(text: str, revision: str | None = None) -> Trace:
    return current_index().trace(text, rev=revision, context=_CONTEXT, limit=_MOST_FRAMES)


@blueprint.app_template_global()
def place_link(place: FramePlace, revision: str | None) -> str:
    if revision:
        return link("xref", place.path, r=revision, line=place.line) + f"#{place.line}"
    return line_link(place.path, place.line)


@blueprint.app_template_global()
def code_lines(place: FramePlace, revision: str | None) -> Markup:
    """There may be thousands to a page, so they skip Jinja."""
    address, rows = escape(place_link(place, revision)), []
    for number, line in enumerate(dedent("\n".join(place.code)).split("\n"), place.first_line):
        rows.append(
            f'<span class="{"there" if number == place.line else "beside"}"><span class="l">{number}</span>'
            f"<span>{snippet(line, place.language)}</span></span>"
        )
    return Markup(f'<a class="lines" href="{address}" tabindex="-1">{"".join(rows)}</a>')


def _page(text: str, found: Trace, as_query: str = "") -> str:
    lines = pasted_lines(text)
    return render_template(
        "trace.html",
        text="\n".join(lines),
        trace=found,
        rows=_rows(lines, found.frames),
        inside=sum(bool(frame.places) for frame in found.frames),
        as_query=as_query,
        has_history=_has_history(),
    )


def _rows(lines: list[str], frames: list[Frame]) -> Iterator[str | Frame]:
    """The frames, and between them each run of other lines."""
    done = 0
    for frame in frames:
        if done < frame.line - 1:
            yield "\n".join(lines[done : frame.line - 1])
        yield frame
        done = frame.line
    if done < len(lines):
        yield "\n".join(lines[done:])


def _is_open_to_reading() -> bool:
    return not (is_on("literal") or request.args.get("as") == "query" or request.args.get("offset"))


def _search_address() -> str:
    arguments = [pair for pair in request.form.items(multi=True) if pair[0] != "text"]
    return f"{url_for('pages.search', r=None)}?{urlencode(arguments)}"


def _has_history() -> bool:
    index = current_index()
    return bool(index.with_history(index.summary().projects or [""]))
