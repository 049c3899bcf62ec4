"""One commit, or all that differs between two revisions: first by symbol, then file by file."""

from contextlib import suppress
from dataclasses import dataclass

from flask import Response, render_template, request

from web.context import current_index
from web.pages.diffs import DiffView, diff_view
from web.pages.oldnames import Versions
from web.pages.routing import blueprint, choice, count, is_on, revision_argument
from xref.errors import BadInput, NotFound, TooLarge
from xref.facade.history import MOST_SECONDS
from xref.model.changes import Changes
from xref.model.history import Change, Diff

# Each diff runs git, so a page shows the first few and links to the others.
_DIFFS_SHOWN = 12
_LINES_SHOWN = 2_000
_SYMBOLS_SHOWN = 300
_COMMITS_SHOWN = 10
_AFFECTED_SECONDS = 2


@dataclass(frozen=True, slots=True)
class ChangedFile:
    change: Change
    diff: Diff | None = None
    view: DiffView | None = None


@blueprint.get("/commit/", defaults={"path": ""})
@blueprint.get("/commit/<tree:path>")
def commit(path: str) -> str | Response:
    index, path, revision = current_index(), path.rstrip("/"), revision_argument()
    if revision is None:
        raise BadInput("say which commit to show, with r=REVISION")
    found, top = index.commit(path, revision), index.repository_of(path)
    layout = choice("view", "unified", "split", "patch")
    if layout == "patch":
        return _as_text(index.patch(top, None, found.revision).content)
    old, new = next(iter(found.parents), None), found.revision
    return render_template(
        "commit.html",
        path=path,
        top=top,
        commit=found,
        files=_changed_files(found.changes, old, new, first=path, split=layout == "split"),
        layout=layout,
        **(_symbols(top, None, new) if found.changes else {}),
    )


@blueprint.get("/diff/", defaults={"path": ""})
@blueprint.get("/diff/<tree:path>")
def diff(path: str) -> str | Response:
    index, path = current_index(), path.rstrip("/")
    old, new = request.args.get("r1") or None, request.args.get("r2") or None
    old_path, merge_base = request.args.get("old_path") or None, is_on("merge_base")
    if choice("view", "", "split", "unified", "patch") == "patch":
        return _as_text(index.patch(path, old, new, old_path=old_path, merge_base=merge_base).content)
    context = None if is_on("full") else 3
    found = index.diff(path, old, new, old_path=old_path, context=context, merge_base=merge_base)
    if found.is_folder:
        return _comparison(found)
    layout = choice("view", "split", "unified")
    view = _view(found, split=layout == "split", offset=count("offset", 0))
    # Under one path, the symbols of a renamed file would all seem new.
    has_symbols = found.hunks and found.old_path == found.path and not view.offset
    symbols = _symbols(found.path, found.old_revision, found.new_revision) if has_symbols else {}
    return render_template("diff.html", path=path, diff=found, view=view, layout=layout, **symbols)


def _comparison(found: Diff) -> str:
    layout, old, new = choice("view", "unified", "split"), found.old_revision, found.new_revision
    log = None
    if old and (new or request.args.get("r1")):
        log = current_index().history(found.path, revision=new, after=old, limit=_COMMITS_SHOWN)
    return render_template(
        "compare.html",
        path=found.path,
        diff=found,
        log=log,
        files=_changed_files(found.changes, old, new, first="", split=layout == "split"),
        layout=layout,
        **(_symbols(found.path, old, new) if found.changes else {}),
    )


def _symbols(path: str, old: str | None, new: str | None) -> dict[str, Changes | str]:
    """The rest of the page is of use also where they cannot be told."""
    seconds = count("seconds", _AFFECTED_SECONDS, least=1, most=MOST_SECONDS)
    is_whole = is_on("all")
    try:
        changes = current_index().changes(
            old,
            new,
            path=path,
            seconds=seconds,
            limit=None if is_whole else _SYMBOLS_SHOWN,
            affected_limit=None if is_whole else 20,
        )
    except (NotFound, TooLarge) as error:
        return {"no_changes": str(error)}
    return {"changes": changes}


def _changed_files(
    changes: list[Change], old: str | None, new: str | None, *, first: str, split: bool
) -> list[ChangedFile]:
    """The file that the reader came from is first."""
    files, room = [], _LINES_SHOWN
    for position, change in enumerate(sorted(changes, key=lambda change: change.path != first)):
        found = None
        if position < _DIFFS_SHOWN and room > 0 and change.status != "submodule":
            with suppress(NotFound, TooLarge):  # Its own page says why.
                found = current_index().diff(change.path, old, new, old_path=change.old_path or change.path)
        length = sum(len(hunk.lines) for hunk in found.hunks) if found else 0
        is_shown = length <= room
        room -= length if is_shown else 0
        files.append(ChangedFile(change, found, _view(found, split=split) if found and is_shown else None))
    return files


def _view(found: Diff, *, split: bool, offset: int = 0) -> DiffView:
    return diff_view(found.hunks, found.path, split=split, offset=offset, versions=Versions.of(found))


def _as_text(patch: bytes) -> Response:
    return Response(patch, mimetype="text/plain")
