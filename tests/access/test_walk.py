"""Walks every registered route as a user from whom a project is closed.

Each reply must be that of an index which never had the project. So no mark appears, the totals are the
same, and the project's paths answer as missing ones do.
"""

import re
from urllib.parse import quote, urlencode

import pytest

from tests.access.site import CLOSED, END, MARK, START, Site, client_of
from tests.support import STORES

TRACE = "the gate is stuck at 9\n#0 helper (n=1) at rival.cpp:1\n#1 borrowed ()\n#2 main () at main.cpp:7"
# These answer a reader of everything with no 200, whatever the arguments.
NEVER_ANSWERING = {"static", "pages.static_file", "opengrok.v1.unsupported"}
# What differs between any two indexes or requests.
_MOMENTS = re.compile(
    rb'"(?:updated|indexed|seconds|time|milliseconds)":[\d.e-]+|[\d.,]+ ?m?s\b'
    rb"|\d{4}-\d\d-\d\d[T ][\d:.+]+|\d+ \w+ ago|just now"
)


@pytest.fixture(scope="module", params=STORES)
def indexes(request, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("walk"), request.param)
    return site, site.index("whole", ["someone", "group:gpu"]), site.index("without")


def cases(site):
    """A path, a name or else a place in it, a query, a revision, and further arguments."""
    return [
        (f"{CLOSED}/gate.h", (1, 8), f"project:{CLOSED} width", "", {}),
        ("app/main.cpp", "helper", "helper", "", {"at": "6:65", "tab": "references"}),
        ("app", "borrowed", "rev:v* def:*a*", "", {"rev": f"v3{MARK}", "kind": "callees"}),
        (CLOSED, f"{MARK}_call", MARK, site.commits[CLOSED], {}),
        ("app/main.cpp", (6, 54), "hist:gate", "v2", {"a": "true", "tab": "callers"}),
        (f"{CLOSED}/keeper.py", (1, 5), "path:keeper", "v2", {"r1": "v2"}),
        ("app/ops.cu", "scale", "helpem", "", {}),
        ("app/both.h", "Shape", "project:", "", {"kind": "hierarchy"}),
        ("", "harbour", f"{START}*", "", {}),
    ]


def request_for(rule, path, target, query, revision, further):
    """With every argument that any route takes."""
    project, is_posted = path.partition("/")[0], "GET" not in rule.methods
    arguments = {"path": path, "repository": project, "q": query}
    if isinstance(target, str):
        arguments |= {"name": target, "of": target}
        arguments |= {"from": "main", "to": target} if rule.rule.endswith("paths") else {}
    else:
        arguments |= {"line": target[0], "column": target[1], "at": f"{target[0]}:{target[1]}"}
    if revision:
        arguments |= {"r1": "v1", **dict.fromkeys(("r", "rev", "revision", "r2"), revision)}
    if "trace" in rule.rule:
        arguments["text"] = TRACE
    if rule.endpoint.startswith("opengrok."):
        field, words = "hist" if query.startswith("hist:") else "full", query.rpartition(":")[2]
        arguments |= {"q": "", field: words, "field": field, "caret": len(words)}
    parts = {"path": path, "project": project, "group": "all"}
    parts["name"] = "type" if "repositories" in rule.rule else "name"
    filled = re.sub(r"<(?:\w+:)?(\w+)>", lambda part: quote(parts.get(part[1], "x")), rule.rule)
    given = {key: value for key, value in (arguments | further).items() if value}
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
    clients = (
        client_of(whole, "other", "cpu"),
        client_of(without, "other", "cpu"),
        client_of(whole, "someone"),
    )
    outsider, stranger, reader = clients
    rules, answering, showing = list(reader.application.url_map.iter_rules()), set(), set()
    for rule in rules:
        bodies = []
        for request in (request_for(rule, *case) for case in cases(site)):
            reply = told(outsider, request)
            assert reply == told(stranger, request), request
            assert reply[0] < 500 and (END in str(request) or END not in str(reply)), request
            if rule.endpoint not in showing:  # The walk means something only where its arguments are taken.
                status, _, _, body = told(reader, request)
                answering.update([rule.endpoint] * (status < 300))
                showing.update([rule.endpoint] * (status < 300 and END in body))
            bodies.append(reply[3])
            if len(bodies) == 3 and len(set(bodies)) == 1 and reply[0] < 300:
                break  # It takes no arguments.
    assert {rule.endpoint for rule in rules} - answering == NEVER_ANSWERING
    assert len(showing) > 60, sorted(answering - showing)
