"""The projects that a search is limited to."""

import re
from collections.abc import Sequence

from flask import request

from web.pages.chrome import index_summary
from web.pages.routing import blueprint
from xref.query.tree import FileFilter, Node, Not, Or

_MOST_TERMS = 10


@blueprint.app_template_global()
def picked_projects() -> list[str]:
    """Unknown names are dropped: links made for OpenGrok name a project even for a single root."""
    given = set(request.args.getlist("project"))
    return [name for name in index_summary().projects if name in given] if given else []


def projects_filter(chosen: Sequence[str], every: Sequence[str]) -> Node | None:
    """None if the choice leaves nothing out."""
    others = [name for name in every if name not in chosen]
    if not (chosen and others):
        return None
    return Not(_any_of(others)) if len(chosen) > max(len(others), _MOST_TERMS) else _any_of(chosen)


def _any_of(names: Sequence[str]) -> Node:
    """A link can name hundreds of projects, and a query may have only so many terms."""
    if len(names) > _MOST_TERMS:
        return FileFilter("path", f"^(?:{'|'.join(map(literal_pattern, names))})/", is_regex=True)
    filters = tuple(FileFilter("project", name) for name in names)
    return Or(filters) if len(filters) > 1 else filters[0]


def literal_pattern(text: str) -> str:
    """Escapes less than `re.escape`, because the results page shows the pattern."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
