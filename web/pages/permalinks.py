"""Links that stay on the same code when the file changes."""

import re

from flask import jsonify, redirect, request
from werkzeug.wrappers import Response

from web.context import current_index
from web.pages.folders import indexed_file
from web.pages.paging import PAGE_LINES
from web.pages.routing import blueprint, changed_query, is_on, link, revision_argument
from xref.errors import BadInput, NotFound
from xref.facade.texts import unchanged_lines
from xref.text import split_lines

Range = tuple[int, int]


@blueprint.get("/permalink/<tree:path>")
def permalink(path: str) -> Response:
    """Leads to the file at the commit that `r` stands for, or else at the one that is checked out.
    `lines` are lines of the page that links here, and are marked where that commit has them.

    With `part`, for the page's script, it only gives the address, and says if the file has changed since.
    """
    index, named, chosen = current_index(), revision_argument(), _lines_argument()
    revision = index.commit(path, named).revision if named else index.head_revision(path)
    if revision is None:
        raise NotFound(f"{path} is not in a git repository, so it has no permanent link")
    is_edited = False
    if not named and indexed_file(path):
        committed, shown = split_lines(index.revision_text(path, revision) or b""), index.read(path).lines
        is_edited = committed != shown
        chosen = _as_committed(chosen, shown, committed) if chosen and is_edited else chosen
    changes: dict[str, str | int | None] = dict.fromkeys(("lines", "seen", "part"))
    # Browsers carry a `#line` along unless the address has its own. In an edited file that is other code.
    fragment = "#" if is_edited else ""
    if chosen:
        first, last = chosen
        changes |= {"line": first if first > PAGE_LINES else None, "until": None}
        fragment = f"#{first}" if first == last else f"#{first}-{last}"
    address = link("xref", path, r="") + changed_query(r=revision, **changes) + fragment
    return jsonify(address=address, is_edited=is_edited) if is_on("part") else redirect(address)


def _lines_argument() -> Range | None:
    if not (given := request.args.get("lines")):
        return None
    if not (found := re.fullmatch(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?", given)):
        raise BadInput(f"lines must be a line or a range, such as 12-20, not {given[:40]!r}")
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    return first, last


def _as_committed(chosen: Range, shown: list[str], committed: list[str]) -> Range:
    kept = [old for old, new in unchanged_lines(committed, shown).items() if chosen[0] <= new <= chosen[1]]
    if not kept:
        raise NotFound("the chosen lines are not committed as they stand, so they have no permanent link yet")
    return kept[0], kept[-1]
