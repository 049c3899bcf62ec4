"""Walks every registered route as a user from whom a project is closed.

Each reply must be that of an index which never had the project. So no mark appears, the totals are the
same, and the project's paths answer as missing ones do.
"""

import re
from urllib.parse import quote, urlencode

import pytest

from tests.access.site import CLOSED, END, MARK, START, Site, client_of
from web.app import create_app

TRACE = "the gate is stuck at 9\n#0 helper (n=1) at rival.cpp:1\n#1 borrowed ()\n#2 main () at main.cpp:7"
# These answer a reader of everything with no 200, whatever the arguments.
NEVER_ANSWERING = {"static", "pages.static_file", "opengrok.v1.unsupported"}
# What differs between any two indexes or requests.
_MOMENTS = re.compile(
    rb'"(?:updated|indexed|seconds|time|milliseconds)":[\d.e-]+|[\d.,]+ ?m?s\b'
    rb"|\d{4}-\d\d-\d\d[T ][\d:.+]+|\d+ \w+ ago|just now"
)


@pytest.fixture(scope="module", params=["embedded", "opensearch"])
def indexes(request, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("walk"), request.param)
    return site, site.index("whole", ["someone", "group:gpu"]), site.index("without")


def cases(site):
    """A path, a name and a place in it, a query, and a revision."""
    return [
        ("app/main.cpp", "helper", (6, 65), "helper", ""),
        ("app/main.cpp", "", (6, 86), f"{START}*", "v2"),
        ("app/ops.cu", "scale", (0, 0), "hist:gate", ""),
        ("app/both.h", "Shape", (2, 12), "helpem", ""),
        ("app/tool.py", "", (5, 19), "project:", ""),
        ("app", "borrowed", (1, 1), "rev:v* def:*a*", f"v3{MARK}"),
        ("", "harbour", (0, 0), START, ""),
        (f"{CLOSED}/gate.h", "", (1, 8), f"project:{CLOSED} width", ""),
        (CLOSED, f"{MARK}_call", (1, 1), MARK, site.commits[CLOSED]),
        (f"{CLOSED}/gone.c", "Gate", (1, 5), "path:gate.h", "v1"),
    ]


def request_for(rule, path, name, place, query, revision):
    """With every argument that any route takes."""
    (line, column), project, is_posted = place, path.partition("/")[0], "GET" not in rule.methods
    words = query.rpartition(":")[2]
    arguments = {
        **dict.fromkeys(("r", "rev", "revision", "r2"), revision),
        **({"name": name} if name else {"line": line, "column": column, "at": line and f"{line}:{column}"}),
        **{"path": path, "repository": project, "q": query, "of": name},
        **({"from": "main", "to": name} if rule.rule.endswith("paths") else {}),
        **({"r1": "v1"} if revision else {}),
        **({"text": TRACE} if "trace" in rule.rule else {}),
    }
    if rule.endpoint.startswith("opengrok."):
        field = "hist" if query.startswith("hist:") else "full"
        arguments |= {"q": "", field: words, "field": field, "caret": len(words)}
    parts = {
        "path": path,
        "project": project,
        "group": "all",
        "name": "type" if "repositories" in rule.rule else "name",
    }
    filled = re.sub(r"<(?:\w+:)?(\w+)>", lambda part: quote(parts.get(part[1], "x")), rule.rule)
    given = {key: value for key, value in arguments.items() if value}
    sent = {"json" if rule.rule.startswith("/api/") else "data": given} if is_posted else {}
    return {"path": f"{filled}?{urlencode(given)}", "method": "POST" if is_posted else "GET", **sent}


def told(client, request):
    reply = client.open(**request, follow_redirects=True)
    headers = [(name, text) for name, text in reply.headers if name not in ("Date", "Content-Length")]
    if request["path"].startswith("/metrics"):  # The rest counts this server's requests.
        reply.data = b" ".join(re.findall(rb"(?m)^xref_(?:index.*|project\S*)", reply.data))
    return (
        reply.status_code,
        reply.request.url,
        headers,
        _MOMENTS.sub(b"", reply.data).decode(errors="replace"),
    )


def test_only_the_servers_own_token_monitors_and_syncs_every_project(indexes):
    _, whole, _ = indexes
    operator, outsider = client_of(whole), client_of(whole, "other")
    assert END in operator.get("/metrics").text and END not in outsider.get("/metrics").text
    assert END not in operator.get("/api/status").text
    assert operator.post(f"/api/sync?project={MARK}mirror").status_code == 202
    assert outsider.post(f"/api/sync?project={MARK}mirror").status_code == 400


def test_a_closed_project_does_not_exist(indexes):
    site, whole, without = indexes
    outsider, stranger = client_of(whole, "other", "cpu"), client_of(without, "other", "cpu")
    reader, silent, showing = client_of(whole, "someone"), set(), set()
    for rule in create_app(whole).url_map.iter_rules():
        requests = {str(one): one for one in (request_for(rule, *case) for case in cases(site))}
        for text, request in requests.items():
            reply = told(outsider, request)
            assert reply == told(stranger, request), text
            assert reply[0] < 500 and (END in text or END not in str(reply)), text
            if rule.endpoint not in showing:  # The walk means something only where its arguments are taken.
                status, _, _, body = told(reader, request)
                silent.add((rule.endpoint, status < 300))
                showing.update([rule.endpoint] * (status < 300 and END in body))
    answering = {endpoint for endpoint, answers in silent if answers}
    assert {endpoint for endpoint, _ in silent} - answering == NEVER_ANSWERING
    assert len(showing) > 50, sorted(answering - showing)
