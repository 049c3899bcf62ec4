"""The file page: today's text or an old revision, plain or annotated, a page at a time."""

from flask import redirect, render_template, request
from werkzeug.wrappers import Response

from web.context import current_index, current_revision, todays_index
from web.pages.annotate import Annotation, annotation_of
from web.pages.code import PageOfText, code_html, outline_html
from web.pages.folders import folder_page, indexed_file, markdown_of
from web.pages.paging import FilePage, page_of_line
from web.pages.readme import LARGEST_README
from web.pages.routing import blueprint, changed_query, count, is_on, line_link, link, revision_argument
from web.pages.symbols import jump
from xref.errors import BadInput, NotFound, Unavailable
from xref.facade.texts import language_of
from xref.model.files import FileInfo
from xref.model.languages import LANGUAGES
from xref.spelling import without_arguments
from xref.text import split_lines

_LARGEST_LEAD_IN = 2_000_000
"""A larger file's later pages are coloured without reading all that comes before."""
_LARGEST_OUTLINED = 2_000_000
_OUTLINE_ENTRIES = 3_000


@blueprint.get("/xref/", defaults={"path": ""})
@blueprint.get("/xref/<tree:path>")
def browse(path: str) -> str | Response:
    index = current_index()
    if not path or path.endswith("/"):
        return folder_page(path)
    if "at" in request.args:
        return jump(path)
    if name := request.args.get("symbol"):
        return _go_to_symbol(path, name)
    info, revision = indexed_file(path), revision_argument()
    if info is None and (folder := _folder_or_none(path)):
        return folder
    if info is None and current_revision():
        return _outside_the_index(path, current_revision())
    source = _old_source(path, revision, info) if revision else _indexed_source(info or index.file(path))
    return _file_page(path, source, revision, exists_today=info is not None)


def _outside_the_index(path: str, revision: str) -> str | Response:
    """The revision may have the file under an earlier name, or as one that is skipped, such as a picture."""
    try:
        then = todays_index().revision_path(path, revision)
    except (NotFound, BadInput, Unavailable):
        raise NotFound(f"{revision} has no file {path}") from None
    if then != path:
        return redirect(link("xref", then, r="") + changed_query())
    return _file_page(path, _old_source(path, revision, None), revision, exists_today=False)


def _folder_or_none(path: str) -> str | None:
    try:
        return folder_page(path)
    except NotFound:
        return None


def _go_to_symbol(path: str, name: str) -> Response:
    """Serves `#name` in a file so large that its page does not list its symbols."""
    if "<" in name:  # A query takes no template arguments.
        here = (one for one in current_index().definition(name).definitions if one.path == path)
        if found := next(here, None):
            return redirect(line_link(path, found.line))
        name = without_arguments(name)
    hits = [
        hit
        for file in current_index().search(f"def:{name}", within=path, limit=1, lines=1).files
        for hit in file.hits
    ]
    return redirect(line_link(path, hits[0].line) if hits else link("xref", path))


def _page_asked_for(total_lines: int, size: int) -> FilePage:
    return page_of_line(count("line", 1, least=1), total_lines, size, until=count("until", 0))


def _indexed_source(info: FileInfo) -> PageOfText:
    page = _page_asked_for(info.lines, info.size)
    start = 1 if info.size <= _LARGEST_LEAD_IN else page.first_line
    excerpt = current_index().read(info.path, first_line=start, last_line=max(page.last_line, 1))
    before = page.first_line - start
    lines, lead_in = excerpt.lines[before:], excerpt.lines[:before]
    return PageOfText(info.language, info.size, page, lines, lead_in, info, excerpt.conditions)


def _old_source(path: str, revision: str, today: FileInfo | None) -> PageOfText:
    index = current_index()
    content = index.revision_bytes(path, revision)
    # Most pasted links name a revision in which the file is as it is today. Those keep their links.
    if today and today.size == len(content) and index.original(path) == content:
        return _indexed_source(today)
    text = index.revision_text(path, revision)
    if text is None:
        return PageOfText("text", len(content), page_of_line(1, 0, 0), [], [], is_binary=True)
    lines = split_lines(text)
    page = _page_asked_for(len(lines), len(text))
    lead_in = lines[: page.first_line - 1] if len(text) <= _LARGEST_LEAD_IN else []
    language = today.language if today else language_of(path, text)
    return PageOfText(language, len(content), page, lines[page.first_line - 1 : page.last_line], lead_in)


def _file_page(path: str, source: PageOfText, revision: str | None, *, exists_today: bool) -> str:
    index, info = current_index(), source.info
    has_history = bool(revision) or index.has_history(path)
    annotated = is_on("a") and not source.is_binary
    outline = index.outline(path, limit=_OUTLINE_ENTRIES) if info and info.size <= _LARGEST_OUTLINED else None
    symbols = outline.symbols if outline else []
    can_preview = source.language == "markdown" and source.size <= LARGEST_README and source.page.count == 1
    previewed = can_preview and is_on("preview") and not annotated
    annotation = annotation_of(path, revision, source.page) if annotated else Annotation()
    gutter = annotation.cells
    commit = index.commit(path, revision) if revision else None
    return render_template(
        "file.html",
        path=path,
        source=source,
        info=info,
        code=markdown_of(path, "\n".join(source.lines)) if previewed else code_html(source, symbols, gutter),
        outline=outline_html(symbols, source.page),
        outline_is_cut=bool(outline and outline.more),
        twins=[twin.path for twin in index.twin(path).twins if twin.exists] if info else [],
        revision=revision,
        commit=commit,
        forge=index.forge_link(path, commit.revision if commit else None),
        exists_today=exists_today,
        is_includable=LANGUAGES[source.language].family == "c",
        has_history=has_history,
        annotated=annotated,
        annotation=annotation,
        can_preview=can_preview,
        previewed=previewed,
    )
