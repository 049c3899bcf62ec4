"""A file's own bytes, to read as text or to save."""

import io
import re

from flask import Response, send_file

from web.context import current_index, current_revision, todays_index
from web.pages.formats import file_name
from web.pages.routing import blueprint, revision_argument

# Python's names for encodings that browsers know by another. Browsers read a byte order mark themselves.
_BROWSER_CHARSETS = {
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "latin-1": "iso-8859-1",
    "utf-16-be": "utf-16be",
    "utf-16-le": "utf-16le",
}


@blueprint.get("/raw/<tree:path>")
def raw(path: str) -> Response:
    return _send(path, as_attachment=False)


@blueprint.get("/download/<tree:path>")
def download(path: str) -> Response:
    return _send(path, as_attachment=True)


def _send(path: str, *, as_attachment: bool) -> Response:
    index, revision = current_index(), revision_argument()
    if current_revision() and not index.holds(path):  # Git also has what is binary, or was renamed since.
        index, revision = todays_index(), current_revision()
    info = None if revision else index.file(path)
    content = index.revision_bytes(path, revision) if revision else index.original(path)
    response = send_file(
        io.BytesIO(content),
        mimetype="application/octet-stream",
        as_attachment=as_attachment,
        download_name=re.sub(r"[\x00-\x1f\x7f]", "_", file_name(path)),
        etag=info.sha256 if info else False,
        last_modified=info.modified if info else None,
    )
    if not as_attachment:
        # Never the file's own type: a page in the tree must not run as one of ours.
        encoding = info.encoding if info else index.encoding_of(content) or "utf-8"
        response.content_type = f"text/plain; charset={_charset(encoding)}"
    return response


def _charset(encoding: str) -> str:
    name = encoding.lower().replace("_", "-").removesuffix("-bom")
    return _BROWSER_CHARSETS.get(name, name)
