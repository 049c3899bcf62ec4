"""The hook, metrics and groups, and a whole server with nothing but a settings file."""

import hmac
import json
import urllib.request

import pytest
from prometheus_client.parser import text_string_to_metric_families

import xref
from benchmarks.harness import Client, serving
from tests.mirrors.support import free_port, wait_until
from tests.support import make_client
from xref import budget
from xref.mirrors.notes import Requests
from xref.store import is_url, open_engine

SECRET, TOKEN = "the-hook-secret", "the-server-token"


def samples(text):
    families = text_string_to_metric_families(text)
    return {(s.name, *(s.labels[k] for k in sorted(s.labels))): s.value for f in families for s in f.samples}


def test_a_push_is_searchable_after_the_hook(forge, site):
    remote = forge.repo("app", {"a.c": "int first;\n"})
    forge.repo("second", {"b.c": "int second;\n"})
    site.configure(app=forge.url("app"))
    root = site.scratch / "site" if is_url(site.location) else None
    with serving(root, site.location, "--config", str(site.config), "--workers", "2", "--no-link") as server:
        assert xref.RemoteIndex(server.url).search("first").total_files == 1
        head = remote.commit("Push", {"new.c": "int pushed;\n"})
        with urllib.request.urlopen(f"{server.url}/api/sync?project=app", b"") as reply:
            assert reply.status == 202
        wait_until(lambda: site.paths("pushed") == ["app/new.c"] and site.status("app").commit == head)

        site.configure(app=forge.url("app"), second=forge.url("second"))
        wait_until(lambda: site.paths("second") == ["second/b.c"])
        for _ in range(12):  # Each on a new connection, which either worker may take.
            Client(server.url).get("folder")
        counted = samples(Client(server.url).fetch("/metrics")[1].decode())
        assert counted["xref_requests_total", "/api/folder", "200"] == 12
        assert counted["xref_request_seconds_count", "/api/folder"] == 12


@pytest.fixture
def three(forge, site):
    for name in "gpu_a", "gpu_b", "web":
        forge.repo(name, {"a.c": "int common;\n"})
    groups = '[project_groups]\ngpu = ["gpu_*"]\nall = ["gpu", "web", "typo"]'
    site.configure(groups, **{name: forge.url(name) for name in ("gpu_a", "gpu_b", "web")})
    site.sync()
    return site


def test_each_forge_can_call_the_hook_and_nothing_else(forge, three):
    client = make_client(three.index, token=TOKEN, hook_secret=SECRET)
    requests = Requests(open_engine(three.location))

    def post(headers, body=b"", address="/api/sync", **options):
        status = client.post(address, data=body, headers=headers, **options).status_code
        return status, *requests.take(["gpu_a", "gpu_b", "web"])

    def signed(body):
        return {"X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()}

    pushed = json.dumps({"repository": {"ssh_url": f"git@forge.test:{forge.prefix}Web.git"}}).encode()
    form = urllib.parse.urlencode({"payload": pushed}).encode()
    gitlab = json.dumps({"project": {"git_http_url": f"https://forge.test/{forge.prefix}gpu_a.git"}})
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    assert post(signed(pushed), pushed) == (202, {"web"}, False)
    assert post(signed(form), form, content_type="application/x-www-form-urlencoded") == (202, {"web"}, False)
    assert post({"X-Gitlab-Token": SECRET}, gitlab) == (202, {"gpu_a"}, False)
    assert post({"Authorization": f"Bearer {SECRET}"}, "no json") == (202, set(), True)
    assert post(bearer, '{"project": ["gpu_b"]}', "/api/sync?project=web") == (202, {"gpu_b", "web"}, False)
    assert post(bearer, address="/api/sync?project=none") == (404, set(), False)
    for refused in {}, signed(b"other"), {"X-Gitlab-Token": "é"}, {"X-Hub-Signature": "sha1=é"}:
        assert post(refused, pushed) == (401, set(), False)
    for address in "/api/status", "/metrics":
        assert client.get(address, headers={"Authorization": f"Bearer {SECRET}"}).status_code == 401


def test_groups_choose_projects(three):
    assert three.paths("common project:gpu") == ["gpu_a/a.c", "gpu_b/a.c"]
    assert three.paths("common project:all -project:gpu") == ["web/a.c"]
    assert three.index.status().warnings == ["project_groups.all: no project matches 'typo'"]
    client = make_client(three.index)
    assert client.get("/api/v1/groups").json == ["all", "gpu"]
    assert client.get("/api/v1/groups/gpu/allprojects").json == ["gpu_a", "gpu_b"]
    assert client.get("/api/v1/search?full=common&group=gpu").json["resultCount"] == 2
    assert 'data-members="gpu_a/gpu_b"' in client.get("/").text


def test_a_dropped_project_goes_without_a_rebuild(forge, three):
    three.configure(web=forge.url("web"))
    assert three.update().work == "2 removed" and three.paths("common") == ["web/a.c"]
    assert [commit.message for commit in three.index.commits("hist:start").commits] == ["Start web"]


@pytest.fixture
def one_down(forge, site):
    forge.repo("app", {"a.c": "int one;\n"})
    site.configure(app=forge.url("app"), down=forge.url("app", free_port()))
    site.sync()
    return site.index


def test_a_missing_project_marks_only_the_answers_that_it_may_bear_on(one_down):
    index, client = one_down, make_client(one_down)
    whole = [
        "one project:app",
        "one -project:down",
        "hist:start project:a*",
        "(project:app one) OR project:app",
    ]
    marked = ["one", "one project:*", "one OR project:app", "one -project:app", "def:one project:app"]
    marked += ["-(two project:down) one", "one path:app/", "kind:variable project:app"]
    assert [query for query in whole + marked if index.search(query).truncated] == marked
    assert index.search("one project:app", literal=True).truncated
    for answer in (
        index.search("one", within="app/a.c"),
        index.facets("one project:app"),
        index.commits("hist:start", within="app"),
        index.read("app/a.c"),
        index.folder("app"),
        index.history("app/a.c"),
        index.blame(path="app/a.c"),
    ):
        assert not answer.truncated
    for answer in index.folder(), index.search("one", within=["app", "down"]), index.references("one"):
        assert answer.caveat == "the project down is not cloned and indexed yet"
    with pytest.raises(xref.NotFound, match="not cloned"):
        index.read("down/a.c")
    addresses = "/raw/app/a.c", "/api/v1/search?full=one&projects=app", "/api/v1/search?full=one"
    assert ["X-Xref-Truncated" in client.get(each).headers for each in addresses] == [False, False, True]


def test_metrics_tell_of_cut_answers_and_failing_projects(one_down, monkeypatch):
    client = make_client(one_down)
    client.get("/search?q=one")
    monkeypatch.setattr(budget.Budget, "caveat", "the time limit ran out")
    client.get("/api/search?q=one&limit=all")
    counted = samples(client.get("/metrics").text)
    assert counted["xref_cut_answers_total", "index", "/search"] == 1
    assert counted["xref_cut_answers_total", "limit", "/api/search"] == 1
    assert (counted["xref_project_failures", "app"], counted["xref_project_failures", "down"]) == (0, 1)
    assert counted["xref_project_age_seconds", "app"] > 0 and counted["xref_index_whole",] == 0
