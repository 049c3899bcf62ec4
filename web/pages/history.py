"""A path's history, and one commit."""

from dataclasses import dataclass

from flask import render_template

from web.context import current_index
from web.pages.diffs import DiffView, diff_view
from web.pages.folders import indexed_file
from web.pages.routing import blueprint, choice, count, revision_argument
from xref.errors import BadInput, NotFound, TooLarge
from xref.model.history import Change, Commit, Diff

_COMMITS_PER_PAGE = 50
# Each diff runs git, so a commit's page shows the first few and links to the others.
_DIFFS_ON_COMMIT = 12
_LINES_ON_COMMIT = 2_000


@dataclass(frozen=True, slots=True)
class ChangedFile:
    change: Change
    diff: Diff | None = None
    view: DiffView | None = None


@blueprint.get("/history/", defaults={"path": ""})
@blueprint.get("/history/<tree:path>")
def history(path: str) -> str:
    path = path.rstrip("/")
    offset, limit = count("offset", 0), count("limit", _COMMITS_PER_PAGE, least=1, most=1_000)
    log = current_index().history(path, limit=limit, offset=offset, revision=revision_argument())
    is_indexed = not log.is_folder and indexed_file(path) is not None
    return render_template(
        "history.html", path=path, log=log, is_indexed=is_indexed, offset=offset, limit=limit
    )


@blueprint.get("/commit/", defaults={"path": ""})
@blueprint.get("/commit/<tree:path>")
def commit(path: str) -> str:
    path, revision = path.rstrip("/"), revision_argument()
    if revision is None:
        raise BadInput("say which commit to show, with r=REVISION")
    found = current_index().commit(path, revision)
    layout = choice("view", "unified", "split")
    files = _changed_files(found, path, split=layout == "split")
    return render_template("commit.html", path=path, commit=found, files=files, layout=layout)


def _changed_files(found: Commit, path: str, *, split: bool) -> list[ChangedFile]:
    """The file that the reader came from is first."""
    files, room = [], _LINES_ON_COMMIT
    for position, change in enumerate(sorted(found.changes, key=lambda change: change.path != path)):
        diff = _diff_of(change, found) if position < _DIFFS_ON_COMMIT and room > 0 else None
        length = sum(len(hunk.lines) for hunk in diff.hunks) if diff else 0
        if diff and length <= room:
            room -= length
            files.append(ChangedFile(change, diff, diff_view(diff.hunks, change.path, split=split)))
        else:
            files.append(ChangedFile(change, diff))
    return files


def _diff_of(change: Change, found: Commit) -> Diff | None:
    if change.status == "submodule":
        return None
    try:
        return current_index().diff(change.path, None, found.revision, old_path=change.old_path)
    except (NotFound, TooLarge):
        return None  # Its own page says why; the rest of the commit can still be read.
