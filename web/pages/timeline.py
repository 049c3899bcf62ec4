"""In which releases a symbol changed: by its name on a page of its own, or as a tab of the panel."""

from flask import render_template, request

from web.context import current_index, current_revision
from web.pages.diffs import DiffView, diff_view
from web.pages.routing import blueprint, count, is_on
from xref.model.symbols import Target
from xref.model.timeline import Event, Timeline

EVENTS_ON_A_PAGE = 100


def timeline_of(target: Target) -> Timeline:
    glob = request.args.get("revisions", "").strip() or None
    return current_index().timeline(target, revisions=glob, limit=EVENTS_ON_A_PAGE, offset=count("offset", 0))


@blueprint.get("/timeline")
def timeline() -> str:
    name = request.args.get("name", "").strip()
    is_missing = name and is_on("missing")
    return render_template(
        "parts/named_timeline.html" if is_on("part") else "timeline.html",
        name=name,
        timeline=timeline_of(name) if name else None,
        namesakes=current_index().definition(name).definitions if is_missing else None,
        where=current_revision() or "today's tree",
        offset=count("offset", 0),
        limit=EVENTS_ON_A_PAGE,
    )


@blueprint.app_template_global()
def event_view(event: Event) -> DiffView:
    return diff_view(event.hunks, event.path, split=False)
