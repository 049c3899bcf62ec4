"""The two XML documents: a path's commits as RSS, and the description of a browser's search box."""

import re
from datetime import datetime
from email.utils import format_datetime
from html import escape
from urllib.parse import urlencode
from xml.etree.ElementTree import Element, SubElement, tostring

from flask import Blueprint, Response, request, url_for

from web.context import current_index
from web.opengrok.projects import Projects, current_projects
from web.pages.routing import link, revision_argument
from xref.errors import TooLarge
from xref.model.history import Commit

_FEED_COMMITS = 20
_MAX_FEED_PATHS = 10
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add_routes(blueprint: Blueprint) -> None:
    blueprint.add_url_rule("/rss/", "rss", _rss, defaults={"path": ""})
    blueprint.add_url_rule("/rss/<tree:path>", "rss", _rss)
    blueprint.add_url_rule("/opensearch", "opensearch", _opensearch)


def _rss(path: str) -> Response:
    projects = current_projects()
    given = [path, *" ".join(request.args.getlist("also")).split()]
    if len(given) > _MAX_FEED_PATHS:
        raise TooLarge(f"a feed takes at most {_MAX_FEED_PATHS} paths; name a folder above them")
    paths = [projects.index_path(each, prefer_as_given=True) for each in given]
    found: dict[str, tuple[Commit, str]] = {}
    for each in paths:
        log = current_index().history(
            each, limit=_FEED_COMMITS, revision=revision_argument(), with_changes=True
        )
        for commit in log.commits:
            found.setdefault(commit.revision, (commit, each))
    entries = list(found.values())
    if len(paths) > 1:
        entries.sort(key=lambda entry: datetime.fromisoformat(entry[0].date), reverse=True)
    feed = Element("rss", {"version": "2.0", "xmlns:dc": "http://purl.org/dc/elements/1.1/"})
    channel = SubElement(feed, "channel")
    title = f"Changes in {projects.outer_path(paths[0])}"
    _add(channel, {"title": title, "link": _absolute(link("history", paths[0])), "description": title})
    for commit, each in entries[:_FEED_COMMITS]:
        _add(SubElement(channel, "item"), _item(projects, commit, each))
    return _xml_response(feed, "text/xml")


def _item(projects: Projects, commit: Commit, path: str) -> dict[str, str]:
    files = [projects.outer_path(change.path) for change in commit.changes]
    lines = [*commit.message.split("\n"), "", "List of files:", *files]
    address = f"{_absolute(link('history', path))}#{commit.revision[:8]}"
    return {
        "title": f"{commit.revision[:8]} - {commit.summary}",
        "link": address,
        "guid": address,
        "description": "<br>\n".join(map(escape, lines)),  # Feed readers take it as HTML.
        "pubDate": format_datetime(datetime.fromisoformat(commit.date)),
        "dc:creator": f"{commit.author} <{commit.email}>",
    }


def _opensearch() -> Response:
    projects = current_projects()
    chosen = projects.chosen()
    # Without projects, the browser's box gets xref's own syntax, in which pasted code needs no escapes.
    arguments = urlencode([("project", name) for name in chosen]) + "&full=" if chosen else "q="
    template = f"{_absolute(url_for('pages.search', r=None))}?{arguments}{{searchTerms}}"
    names = ", ".join(chosen or projects.names)
    description = Element("OpenSearchDescription", xmlns="http://a9.com/-/spec/opensearch/1.1/")
    texts = {
        "ShortName": f"xref {names}"[:16],
        "Description": f"Search {names}"[:1024],
        "InputEncoding": "UTF-8",
    }
    _add(description, texts)
    SubElement(description, "Url", type="text/html", method="get", template=template)
    return _xml_response(description, "application/opensearchdescription+xml")


def _absolute(address: str) -> str:
    return f"{request.scheme}://{request.host}{address}"


def _add(parent: Element, texts: dict[str, str]) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _NOT_IN_XML.sub("\ufffd", text)


def _xml_response(root: Element, mimetype: str) -> Response:
    return Response(tostring(root, encoding="utf-8", xml_declaration=True), mimetype=mimetype)
