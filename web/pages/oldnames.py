"""Names in a diff. Each is resolved in its own version of the file, laid over today's tree."""

import re
from collections.abc import Container
from dataclasses import dataclass
from html import unescape
from typing import Self

from flask import redirect, render_template, request, url_for
from markupsafe import Markup, escape
from werkzeug.wrappers import Response

from web.context import current_index, current_revision
from web.pages.chrome import preferred_folder
from web.pages.folders import indexed_file
from web.pages.highlight import highlight
from web.pages.routing import at_line, blueprint, is_on, link, open_for_argument, revision_argument
from xref.errors import BadInput, NotFound
from xref.model.history import Diff
from xref.model.languages import LANGUAGES
from xref.model.symbols import Definition, Place
from xref.text import word_pattern

_CANDIDATES_ON_CARD = 8
_ABBREVIATED = 12
_INSIDE_COMMENT = re.compile(r"\s*+\*(?:[\s/]|$)")
_NAME_LINK = re.compile(r'<a(?: class="f")? href="\?at=1:([0-9]+)">')
_PIECE = re.compile(r"<[^>]*>|&[^;]*;|\w+|[^<&\w]+")


@dataclass(frozen=True, slots=True)
class Versions:
    """The start of the address of a name on each side of a diff."""

    old: str
    new: str

    @classmethod
    def of(cls, diff: Diff) -> Self:
        def address(path: str, revision: str | None) -> str:
            return open_for_argument(link("name", path, r=revision and revision[:_ABBREVIATED]))

        return cls(address(diff.old_path, diff.old_revision), address(diff.path, diff.new_revision))


def name_columns(text: str, language: str) -> list[int]:
    """Where the names of one line start. Comments, strings and keywords hold none."""
    if not LANGUAGES[language].family or _INSIDE_COMMENT.match(text):
        return []
    (html,) = highlight([text], language, linked=True)
    return [int(column) for column in _NAME_LINK.findall(html)]


def with_names(html: Markup, address: str, line: int, first_column: int, columns: Container[int]) -> Markup:
    """One coloured line, in which the words that start at these columns have become links."""
    pieces, column, start = [], first_column, escape(address)
    for piece in _PIECE.findall(html):
        is_tag = piece.startswith("<")
        is_name = not is_tag and column in columns
        pieces.append(f'<a href="{start}at={line}:{column}" tabindex="-1">{piece}</a>' if is_name else piece)
        column += 0 if is_tag else len(unescape(piece))
    return Markup("".join(pieces))


def position_argument() -> tuple[int, int]:
    position = re.fullmatch(r"([1-9][0-9]{0,8}):([1-9][0-9]{0,8})", request.args.get("at", ""))
    if position is None:
        raise BadInput("at must be a line and a column, such as at=12:5")
    return int(position[1]), int(position[2])


@blueprint.app_template_global()
def version_link(path: str, revision: str | None, line: int | None) -> str:
    """A line of a revision, or without one of today's file."""
    address = link("xref", path, r=revision)
    return at_line(address, line) if line else address


@blueprint.get("/name/<tree:path>")
def name(path: str) -> str | Response:
    """Leads to the definition. With `part`, for the page's script, it is the hover card."""
    index, revision, (line, column) = current_index(), revision_argument(), position_argument()
    text = None
    if current_revision() and not index.holds(path):
        revision = current_revision()
    if revision and not (indexed_file(path) and index.original(path) == index.revision_bytes(path, revision)):
        text = (index.revision_text(path, revision) or b"").decode(errors="replace")
    found = index.definition(Place(path, line, column, text), prefer=preferred_folder()).definitions
    lines = (
        index.read(path, first_line=line, last_line=line).lines
        if text is None
        else text.split("\n")[line - 1 :]
    )
    word = word_pattern().match("".join(lines[:1]), column - 1)
    if word is None:
        raise NotFound(f"{path} has no name at {request.args['at']}")

    def address_of(symbol: Definition) -> str:
        return version_link(symbol.path, revision if text and symbol.path == path else None, symbol.line)

    best = [one for one in found if one.confidence == "resolved"]
    best = [one for one in best if one.role == "definition"] or best
    sure = best[0] if len(best) == 1 else None
    if sure and not is_on("part"):
        return redirect(address_of(sure))
    if not (found or is_on("part")):
        return redirect(url_for("pages.search", q=word[0]))
    return render_template(
        "parts/old_name.html" if is_on("part") else "old_name.html",
        path=path,
        word=word[0],
        sure=sure,
        today=_today(sure, path) if sure and text is not None else sure,
        candidates=found[:_CANDIDATES_ON_CARD],
        address_of=address_of,
        is_old=text is not None,
    )


def _today(symbol: Definition, old_path: str) -> Definition | None:
    """The same symbol in the index, where its references and its history start."""
    if symbol.path != old_path:
        return symbol
    found = current_index().definition(symbol.qualified_name).definitions
    wanted = symbol.path, symbol.qualified_name, symbol.signature, symbol.role
    same = [one for one in found if (one.path, one.qualified_name, one.signature, one.role) == wanted]
    return same[0] if len(same) == 1 else None
