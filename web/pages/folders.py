"""The home page, folders, the file finder and the list of what was left out."""

from dataclasses import dataclass

from flask import render_template, request
from markupsafe import Markup, escape

from web.context import current_index, current_revision
from web.pages.examples import example_queries
from web.pages.readme import LARGEST_README, render_markdown
from web.pages.routing import blueprint, count, is_on, revision_argument
from xref.errors import BadInput, NotFound, Unavailable
from xref.model.files import FileInfo, Folder

_ENTRIES_PER_PAGE = 2_000
_LANGUAGES_SHOWN = 7
_README_NAMES = ("readme.md", "readme.markdown", "readme.rst", "readme.txt", "readme")


@dataclass(frozen=True, slots=True)
class Readme:
    path: str
    html: Markup


@dataclass(frozen=True, slots=True)
class Share:
    """One language's part of the bar on the home page, in per cent."""

    language: str
    files: int
    start: float
    width: float


@blueprint.get("/")
def home() -> str:
    index = current_index()
    status = index.status()
    if not status.ready:
        return render_template("building.html")
    return render_template(
        "home.html",
        status=status,
        shares=_shares(status.languages),
        examples=example_queries(index, status.updated),
        entries=index.folder().entries[:_ENTRIES_PER_PAGE],
    )


def _shares(languages: dict[str, int]) -> list[Share]:
    total, start, shares = sum(languages.values()), 0.0, []
    for language, files in list(languages.items())[:_LANGUAGES_SHOWN]:
        shares.append(Share(language, files, start, 100 * files / total))
        start += shares[-1].width
    return shares


def folder_page(path: str) -> str:
    """Today's folder, or that of the revision asked for. One that is gone is shown as it was last."""
    index, revision = current_index(), revision_argument()
    try:
        folder = index.folder(path)
    except NotFound as absence:
        try:
            return _old_folder_page(path, revision or current_revision() or None, exists_today=False)
        except (NotFound, BadInput, Unavailable) as error:
            raise error if revision else absence from None
    if revision:
        return _old_folder_page(path, revision, exists_today=True)
    offset = count("offset", 0)
    return render_template(
        "folder.html",
        path=folder.path,
        folder=folder,
        entries=folder.entries[offset : offset + _ENTRIES_PER_PAGE],
        offset=offset,
        limit=_ENTRIES_PER_PAGE,
        readme=_readme(folder),
        has_history=current_index().has_history(folder.path),
    )


def _old_folder_page(path: str, revision: str | None, *, exists_today: bool) -> str:
    folder = current_index().old_folder(path, revision)
    return render_template(
        "old_folder.html",
        path=folder.path,
        folder=folder,
        commit=current_index().commit(path, folder.revision),
        exists_today=exists_today,
        offset=count("offset", 0),
        limit=_ENTRIES_PER_PAGE,
    )


def _readme(folder: Folder) -> Readme | None:
    files = {entry.name.lower(): entry for entry in folder.entries if not entry.is_folder}
    entry = next((files[name] for name in _README_NAMES if name in files), None)
    if entry is None or entry.size > LARGEST_README:
        return None
    text = "\n".join(current_index().read(entry.path).lines)
    if entry.languages == ["markdown"]:
        return Readme(entry.path, markdown_of(entry.path, text))
    return Readme(entry.path, Markup('<pre class="plain">{}</pre>').format(text))


def indexed_file(path: str) -> FileInfo | None:
    """None for a folder, and for a file that is binary, deleted or known only to git."""
    try:
        return current_index().file(path)
    except NotFound:
        return None


def markdown_of(path: str, text: str) -> Markup:
    project = path.partition("/")[0]
    top = project if project in current_index().summary().projects else ""
    return render_markdown(text, path.rpartition("/")[0], top)


@blueprint.get("/find")
def find() -> str:
    query = request.args.get("q", "").strip()
    paths = current_index().find_files(query).paths if query else []
    found = [(path, _mark_letters(path, query)) for path in paths]
    return render_template("parts/found.html" if is_on("part") else "find.html", wanted=query, found=found)


def _mark_letters(path: str, query: str) -> Markup:
    """Marks each word of the query where it stands whole, or else its letters, as far right as they go."""
    letters = [char.lower()[0] for char in path]
    folded, marked = "".join(letters), set[int]()
    for word in query.lower().split():
        if (start := folded.rfind(word)) >= 0:
            marked.update(range(start, start + len(word)))
            continue
        position = len(folded)
        for char in reversed(word):
            if (position := folded.rfind(char, 0, position)) < 0:
                break
            marked.add(position)
    html = "".join(f"<b>{escape(char)}</b>" if at in marked else escape(char) for at, char in enumerate(path))
    return Markup(html.replace("</b><b>", ""))


@blueprint.get("/status")
def status() -> str:
    return render_template("status.html", status=current_index().status(), shown=_ENTRIES_PER_PAGE)
