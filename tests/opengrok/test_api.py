"""Requests to /source/api/v1, and the exact replies."""

import json
import re

import pytest

from tests.support import make_client, make_index


def line(text, number, tag=None):
    return {"line": text, "lineNumber": str(number), "tag": tag}


def results(files, total=None, start=0):
    end = max(start + len(files) - 1, 0)
    total = len(files) if total is None else total
    return {"time": 0, "resultCount": total, "startDocument": start, "endDocument": end, "results": files}


def entry(revision, minute, author, message, tags=None, files=()):
    date = (1_700_000_000 + 60 * minute) * 1000
    author += " <one@example.org>"
    return dict(revision=revision, date=date, author=author, tags=tags, message=message, files=list(files))


def note(revision, author, summary, minute, version):
    description = (
        f"changeset: {revision}\nsummary: {summary}\nuser: {author} <one@example.org>\n"
        f"date: 2023-11-14T23:{13 + minute}:20+01:00"
    )
    return {"revision": revision, "author": author, "description": description, "version": version}


def listed(path, lines, age, size):
    return {
        "path": path,
        "numLines": lines,
        "loc": lines,
        "date": (1_700_000_000 - age) * 1000,
        "description": None,
        "pathDescription": "",
        "isDirectory": size is None,
        "size": size,
    }


def defined(kind, symbol, number, column, text, namespace=None, signature=""):
    return {
        "type": kind,
        "signature": signature,
        "text": text,
        "symbol": symbol,
        "lineStart": column,
        "lineEnd": column + len(symbol),
        "line": number,
        "namespace": namespace,
    }


def suggested(query_text, *phrases):
    suggestions = [
        {"phrase": p, "projects": ["demo"], "score": len(phrases) - n} for n, p in enumerate(phrases)
    ]
    return dict(
        time=0, suggestions=suggestions, identifier="xrefcaret", queryText=query_text, partialResult=False
    )


SIZE_LINE = "  int <b>size</b>(Vec&lt;int&gt; v) { return v.n &amp; 1; }"
DEFINITION = {"/demo/src/box.cc": [line(SIZE_LINE, 4, "function in geo::Box")]}
USE = {"/demo/src/use.cc": [line("  return b.<b>size</b>(v);  // weigh the heavy box", 2)]}
SIZE_TEXT = "int size(Vec<int> v) { return v.n & 1; }"
LAST = ("LAST", 3, "Author Two", "Give the box a <width>\n\nIt was flat.\x07")
MOVED = ("MOVED", 2, "Author One", "Move a file")
FIRST_NOTE = note("FIRST", "Author One", "Add a box", 1, "1/3")
LAST_NOTE = note("LAST", "Author Two", "Give the box a <width>", 3, "3/3")

JSON_REPLIES = {
    "/search?full=size&sort=fullpath": results(DEFINITION | USE),
    "/search?full=size&sort=lastmodtime": results(USE | DEFINITION),
    "/search?full=size&sort=fullpath&maxresults=1&start=1": results(USE, total=2, start=1),
    "/search?full=size&maxresults=0": results({}, total=2),
    "/search?full=absent": results({}),
    "/search?def=size": results(DEFINITION),
    "/search?defs=size&project=demo&regexp=true&full=": results(DEFINITION),
    "/search?def=width&projects=demo": results(
        {"/demo/src/box.cc": [line("  int <b>width</b>;", 5, "member in geo::Box")]}
    ),
    "/search?symbol=size&sort=fullpath&projects[]=demo": results(DEFINITION | USE),
    "/search?refs=size&path=use&projects=demo,other": results(USE),
    "//search/?q=size&path=use": results(USE),
    "/search?full=size&hist=flat": results(DEFINITION),
    "/search?path=use.cc": results({"/demo/src/use.cc": [{"line": "...", "lineNumber": "", "tag": None}]}),
    "/search?full=box&path=use&maxhitsperfile=1": results(
        {"/demo/src/use.cc": [line("int measure(geo::<b>Box</b> b, Vec&lt;int&gt; v) {", 1)]}
    ),
    "/search?full=needle": results(
        {"/demo/src/latest/long.txt": [line("x " * 600 + "<b>needle</b>" + " y" * 600, 1)]}
    ),
    "/suggest?field=defs&caret=3&defs=meaX%20-b&projects[]=demo": suggested("xrefcaret -b", "measure"),
    "/suggest?field=full&caret=7&full=int%20leg&projects=demo": suggested("int xrefcaret", "legacy_size"),
    "/suggest?field=path&caret=7&path=src/lat": suggested("src/xrefcaret", "latest"),
    "/suggest?field=hist&caret=2&hist=fl": suggested("xrefcaret", "flat"),
    "/suggest?field=refs&caret=0": suggested("xrefcaret"),
    "/suggest/popularity/demo": [],
    "/projects": ["demo"],
    "/projects/indexed": ["demo"],
    "/projects/demo/files": [
        "/demo/src/box.cc",
        "/demo/src/box.h",
        "/demo/src/latest/long.txt",
        "/demo/src/use.cc",
        "/demo/test/box_test.py",
    ],
    "/projects/demo/repositories": ["/demo"],
    "/projects/demo/repositories/type": ["git"],
    "/projects/demo/property/indexed": True,
    "/repositories/property/currentVersion?repository=/demo": "LAST",
    "/groups": [],
    "/messages?tag=main": [],
    "/file/defs?path=/demo/src/box.cc": [
        defined("namespace", "geo", 1, 10, "namespace geo {"),
        defined("class", "Box", 2, 6, "class Box {", "geo"),
        defined("function", "size", 4, 6, SIZE_TEXT, "geo::Box", "(Vec<int> v)"),
        defined("argument", "v", 4, 20, SIZE_TEXT),
        defined("member", "width", 5, 6, "int width;", "geo::Box"),
    ],
    "/file/defs?path=src/box.h": [defined("macro", "LIMIT", 2, 8, "#define LIMIT 4")],
    "/history?path=/demo/src/box.cc": {
        "entries": [entry(*LAST), entry(*MOVED), entry("FIRST", 1, "Author One", "Add a box", "v1")],
        "start": 0,
        "count": 1000,
        "total": 3,
    },
    "/history?path=/demo&withFiles=true&start=1&max=1": {
        "entries": [entry(*MOVED, files=["/demo/src/box.cc"])],
        "start": 1,
        "count": 1,
        "total": 3,
    },
    "/annotation?path=/demo/src/box.cc": [FIRST_NOTE] * 4 + [LAST_NOTE] + [FIRST_NOTE] * 2,
    "/annotation?path=src/box.cc&revision=v1": [FIRST_NOTE] * 6,
    "/list?path=/demo/src/": [
        listed("/demo/src/latest", 1, 3, None),
        listed("/demo/src/box.cc", 7, 1, 98),
        listed("/demo/src/box.h", 2, 2, 39),
        listed("/demo/src/use.cc", 3, 0, 87),
    ],
}


@pytest.mark.parametrize("address", JSON_REPLIES)
def test_json_replies_are_exact_down_to_the_order_of_keys(demo, address):
    response = demo.get(f"/api/v1{address}")
    assert (response.status_code, response.mimetype) == (200, "application/json"), response.text
    reply = json.loads(re.sub(r'^\{"time":\d+,', '{"time":0,', response.text))
    expected = re.sub("FIRST|MOVED|LAST", lambda name: demo.names[name[0]], json.dumps(JSON_REPLIES[address]))
    assert json.dumps(reply) == expected


@pytest.mark.parametrize(
    ("address", "accept", "mimetype", "body"),
    [
        ("/file/content?path=/demo/src/use.cc", "text/plain", "text/plain", "USE"),
        ("/file/content?path=demo//src/use.cc&revision=", "*/*", "text/plain", "USE"),
        ("/file/content?path=src/use.cc", "application/octet-stream", "application/octet-stream", "USE"),
        ("/file/genre?path=/demo/src/box.h", "*/*", "text/plain", "PLAIN"),
        ("/file/genre?path=/demo/logo.png", "*/*", "text/plain", "IMAGE"),
        ("/system/ping", "*/*", "text/plain", ""),
    ],
)
def test_plain_replies(demo, address, accept, mimetype, body):
    response = demo.get(f"/api/v1{address}", headers={"Accept": accept})
    assert (response.status_code, response.mimetype, response.text) == (
        200,
        mimetype,
        demo.names.get(body, body),
    )


def test_replies_that_vary(demo):
    assert re.fullmatch(
        r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+00:00", demo.get("/api/v1/system/indextime").json
    )
    assert re.fullmatch(r"\d+\.\d+\.\d+ \(xref\)", demo.get("/api/v1/system/version").text)
    assert [(e["path"], e["isDirectory"]) for e in demo.get("/api/v1/list?path=/").json] == [("/demo", True)]
    assert "width" not in demo.get("/api/v1/file/content?path=/demo/src/box.cc&revision=v1").text
    assert " ".join(demo.get("/api/v1/suggest/config").json) == (
        "enabled maxResults minChars allowedProjects maxProjects allowedFields allowComplexQueries"
        " allowMostPopular showScores showProjects showTime rebuildCronConfig buildTerminationTime"
        " timeThreshold"
    )
    assert demo.get("/api/v1/history?path=/demo/never.c").status_code == 204


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/search", 400, "empty"),
        ("/search?full=size(", 400, "missing"),
        ("//search?full=[a TO b]", 400, "range"),
        ("/search?full=a&maxresults=-1", 400, "maxresults"),
        ("/search?full=a&sort=size", 400, "sort"),
        ("/search?full=" + "a" * 2001, 413, "limit"),
        ("/suggest?field=type", 400, "field"),
        ("/suggest?field=full&caret=-1", 400, "caret"),
        ("/file/content", 400, "path"),
        ("/file/content?path=/demo/none.c", 404, "none.c"),
        ("/file/content?path=/demo/../demo/.git/config", 404, "config"),
        ("/file/content?path=/demo/logo.png", 406, "not text"),
        ("/file/genre?path=/demo/none.c", 404, "none.c"),
        ("/annotation?path=/demo/src/box.cc&revision=--help", 400, "not a revision"),
        ("/list?path=/demo/none", 404, "none"),
        ("/projects/other/files", 404, "other"),
        ("/projects/demo/property/tabSize", 404, "tabSize"),
        ("/groups/g/allprojects", 404, "group"),
        ("/configuration", 404, "not supported"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_errors_name_their_cause(demo, address, status, cause):
    response = demo.get(f"/api/v1{address}")
    assert (response.status_code, list(response.json)) == (status, ["message"])
    assert cause in response.json["message"]


def test_writing_is_refused(demo):
    response = demo.client.post("/source/api/v1/projects", data="new")
    assert (response.status_code, list(response.json)) == (405, ["message"])


@pytest.mark.parametrize(
    ("arguments", "projects"),
    [
        ("", "alpha beta"),
        ("projects=alpha", "alpha"),
        ("projects[]=beta&projects[]=gone", "beta"),
        ("project=alpha,beta", "alpha beta"),
        ("project=alpha&searchall=true", "alpha beta"),
        ('path="/alpha/src/"', "alpha"),
        ('path="alpha/src"', "alpha beta"),
    ],
)
def test_projects_are_chosen_in_every_spelling(two_projects, arguments, projects):
    found = two_projects.get(f"/source/api/v1/search?full=shared&{arguments}").json["results"]
    assert sorted({path.split("/")[1] for path in found}) == projects.split()


def test_several_projects(two_projects):
    assert two_projects.get("/source/api/v1/projects").json == ["alpha", "beta"]
    assert two_projects.get("/source/api/v1/projects/alpha/files").json == ["/alpha/src/a.c"]
    assert two_projects.get("/source/api/v1/projects/alpha/repositories").json == []
    assert [entry["path"] for entry in two_projects.get("/source/api/v1/list?path=/").json] == [
        "/alpha",
        "/beta",
    ]
    assert two_projects.get("/source/api/v1/search?full=shared&projects=gone").status_code == 400


def test_a_root_that_holds_a_folder_of_its_own_name(tmp_path):
    client = make_client(make_index(tmp_path, {"a.c": "outer\n", "tree/a.c": "inner\n", "b.c": "only\n"}))
    for path, text in {"/tree/a.c": "outer\n", "/tree/tree/a.c": "inner\n", "/b.c": "only\n"}.items():
        assert client.get(f"/api/v1/file/content?path={path}").text == text
    for path, text in {"tree/a.c": "inner\n", "tree/tree/a.c": "inner\n", "tree/b.c": "only\n"}.items():
        assert client.get(f"/raw/{path}", follow_redirects=True).text == text


def test_the_token_is_asked_for_before_anything_is_answered(tmp_path):
    client = make_client(make_index(tmp_path, {"a.c": "int a;\n"}), token="secret")
    for address in ("/api/v1/projects", "/api/v1//projects", "/s?defs=a", "/xref/tree/a.c", "/opensearch"):
        assert client.get(address).status_code == 401
    assert list(client.get("/api/v1/projects").json) == ["message"]
    assert client.get("/api/v1/projects", headers={"Authorization": "Bearer secret"}).json == ["tree"]
