"""A CUDA file and its HIP twin, compared."""

from flask import render_template, request

from web.context import current_index
from web.pages.diffs import diff_view
from web.pages.routing import blueprint, choice, count, is_on


@blueprint.get("/twin/<tree:path>")
def twin(path: str) -> str:
    diff = current_index().twin_diff(path, request.args.get("with"), context=None if is_on("full") else 3)
    layout = choice("view", "split", "unified")
    return render_template(
        "twin.html",
        path=path,
        old_path=diff.old_path,
        new_path=diff.new_path,
        view=diff_view(
            diff.hunks,
            diff.old_path,
            split=layout == "split",
            offset=count("offset", 0),
            old_lines=diff.old_lines,
        ),
        changed=diff.lines_changed,
        layout=layout,
    )
