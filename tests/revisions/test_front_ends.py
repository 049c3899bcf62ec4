"""A revision over HTTP, in the terminal, in an editor and for agents."""

import json
import os
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from click.testing import CliRunner

import xref
from tests.editors.client import start_editor
from tests.editors.test_mcp import converse
from tests.repositories import Repo
from tests.revisions.support import Indexed, commit
from tests.support import make_client
from xref.cli import main
from xref.editors.backend import Backend, OpenIndex
from xref.editors.serving import make_server
from xref.routes import METHOD_OF_ROUTE


@pytest.fixture(scope="module")
def client(releases):
    return make_client(releases.index)


@pytest.fixture
def run(releases, client, monkeypatch):
    def send(self, request):
        reply = client.open(request.selector, method=request.get_method(), data=request.data)
        if reply.status_code == 404:
            raise xref.NotFound(reply.json["error"])
        return reply.data

    monkeypatch.setattr(xref.RemoteIndex, "_send", send)
    monkeypatch.chdir(releases.repo.root)
    monkeypatch.setenv("XREF_INDEX", releases.location)
    return lambda *words, **options: CliRunner().invoke(main, [*words, "--no-update"], **options)


def test_history_is_that_of_the_revision(index, releases):
    then, commits = index.at("v1.1"), releases.commits
    assert [one.summary for one in then.history("lib/geo.cpp").commits] == ["Release v1.1", "Release v1.0"]
    assert [one.change for one in index.history(name="legacy", revision="v1.1").commits] == ["added"]
    assert {run.revision for run in then.blame("lib/geo.cpp").ranges} == {commits["v1.0"], commits["v1.1"]}
    assert (then.head_revision("app/old.cpp"), then.count_commits("")) == (commits["v1.1"], 2)
    assert (then.has_history("app/old.cpp"), then.has_history("app/main.cpp")) == (True, False)
    assert then.diff("lib/geo.cpp", "v1.0") == index.diff("lib/geo.cpp", "v1.0", "v1.1")
    assert index.at("v1.2").changes().symbols == index.changes(None, "v1.2").symbols != []


def test_submodules_remote_branches_and_commits_beside_the_head(tmp_path, monkeypatch):
    inner, outer = Repo(tmp_path / "inner"), Repo(tmp_path / "tree")
    inner.commit("First", {"a.c": "int a;\n"})
    outer.git("submodule", "add", inner.root, "sub")
    outer.commit("Take it in", {"b.c": "int b;\n"})
    outer.git("checkout", "-b", "side")
    outer.git("update-ref", "refs/remotes/origin/stable", outer.commit("Beside", {"b.c": "int c;\n"}))
    outer.git("checkout", "main")
    Repo(outer.root / "sub").commit("Second", {"a.c": "int a2;\n"})
    outer.commit("Move on")
    indexed = Indexed(outer.root, tmp_path, revisions=["stable"])
    index = indexed.index
    assert [one.summary for one in index.at("stable").history("sub/a.c").commits] == ["First"]
    assert index.blame("sub/a.c", revision="stable").lines == ["int a;"]
    assert index.history("b.c", revision="stable").commits[0].summary == "Beside"
    query = "hist:first OR hist:second OR hist:beside OR hist:move"
    found = index.at("stable").search(query)
    assert ([one.message.strip() for one in found.commits], found.truncated) == (["Beside", "First"], False)
    monkeypatch.setattr("xref.history.reached._MOST_OWN_COMMITS", 0)
    assert "the head lacks" in xref.Index(indexed.location).at("stable").search(query).caveat


def test_every_route_takes_a_revision(client):
    described = client.get("/api/openapi.json").json["paths"]
    arguments = "q=a&name=a&path=tool.py&from=a&to=b&text=a"
    for name in METHOD_OF_ROUTE:
        assert [one["name"] for one in described[f"/api/{name}"]["get"]["parameters"]].count("rev") == 1
        reply = client.get(f"/api/{name}?{arguments}&rev=v9")
        assert reply.status_code == 404 and "v9" in reply.json["error"], name
    assert client.get("/api/health?rev=v9").json == {"ok": True}
    assert client.post("/api/definition", json={"name": "legacy", "rev": "v1.0"}).json["definitions"]
    assert len(client.get("/api/history?path=lib/geo.cpp&rev=old").json["commits"]) == 1


def test_a_trace_is_read_through_the_index(index, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = index.trace("lib/gone.cpp:2:5: error: no", rev="v1.0")
    assert (found.rev, found.frames[0].places[0].line) == ("v1.0", 2)


def test_opengroks_routes(client):
    assert client.get("/api/v1/search?full=legacy&rev=v1.0").json["resultCount"] == 1
    assert "needle" in client.get("/api/v1/file/content?path=/tree/lib/gone.cpp&revision=v1.0").text
    assert client.get("/s?defs=legacy&r=v1.0").location == "/xref/lib/geo.cpp?r=v1.0#7"
    assert client.get("/search?full=scale&r=v1.0").location == "/search?r=v1.0&q=scale"


def test_places_in_the_terminal_name_their_revision(run, monkeypatch):
    assert run("def", "legacy", "--rev", "v1.0").stdout.startswith("v1.0:lib/geo.cpp:7:6: void legacy()")
    assert "geo::scale" in run("def", "v1.0:app/old.cpp:3:26", "--rev", "v1.0").stdout
    assert run("search", "needle", "rev:v1.?", "-l", "--sort", "path").stdout.split() == [
        "v1.1:lib/geo.cpp",
        "v1.2:lib/gone.cpp",
    ]
    assert run("trace", "--rev", "old", input="geo.cpp:7:6: error: no").stdout.startswith("old:lib/geo.cpp:7")
    assert "v1.1:lib/geo.cpp:9:6: removed in v1.2\n" in run("timeline", "legacy").stdout
    assert [line.split()[0] for line in run("revisions").stdout.splitlines()] == [
        "v1.0",
        "v1.1",
        "v1.2",
        "v1.10",
    ]
    assert "Revisions:  4" in run("status").stdout
    assert [run("timeline", "absent").exit_code, run("refs", "a", "--rev", "old").exit_code] == [1, 2]
    monkeypatch.chdir("lib")
    assert run("outline", "gone.cpp", "--rev", "v1.0").stdout.startswith("v1.0:lib/gone.cpp:1:12")


@pytest.mark.parametrize(
    "command",
    [
        ("revisions",),
        ("timeline", "scale"),
        ("search", "needle", "rev:*"),
        ("refs", "legacy", "--rev", "v1.0"),
        ("log", "legacy", "--rev", "v1.1"),
        ("changes", "--rev", "v1.2"),
    ],
)
def test_a_server_gives_the_same_and_as_described(run, client, command):
    local, remote = run(*command, "--json"), run(*command, "--json", "--server", "http://localhost")
    assert (local.exit_code, local.stdout) == (0, remote.stdout)
    description = client.get("/api/openapi.json").json
    name = {"refs": "references", "log": "history"}.get(command[0], command[0])
    reply = description["paths"][f"/api/{name}"]["get"]["responses"]["200"]["content"]["application/json"]
    jsonschema.validate(
        json.loads(remote.stdout), {**reply["schema"], "components": description["components"]}
    )


def test_an_agent_names_a_revision_or_gets_that_of_the_server(index):
    calls = [
        ("definition", {"target": "lib/geo.cpp:7:legacy"}),
        ("definition", {"target": "legacy", "rev": "v1.2"}),
        ("read", {"path": "lib/geo.cpp", "rev": ""}),
        ("timeline", {"target": "legacy"}),
        ("search", {"query": "needle rev:*"}),
        ("read", {"path": "tool.py", "rev": "old"}),
    ]
    _, results = converse(make_server(OpenIndex(index, 0, "v1.0")), calls)
    here, gone, today, timeline, across, refused = (result.content[0].text for result in results)
    assert here.startswith("(at v1.0:") and "lib/geo.cpp:7:6 function geo::legacy" in here
    assert gone.endswith("nothing found") and "size * 4" in today and "(at" not in today
    assert "  v1.2: removed at lib/geo.cpp:9 of v1.1\n    -void legacy() {}" in timeline
    assert "lib/gone.cpp in v1.0 to v1.2" in across and "(at" not in across
    assert "--revisions old" in refused


def test_an_editor_is_led_to_the_text_of_the_revision(releases, tmp_path):
    flags = ("--no-index", "--index", releases.location, "--rev", "v1.0")
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    with start_editor(
        releases.repo.root, *flags, env=environment, initializationOptions={"rev": "v1.1"}
    ) as editor:
        (found,) = editor.ask("definition", "app/main.cpp", "scale")
        copy = Path(unquote(found["uri"]).removeprefix("file://"))
        assert copy.is_relative_to(tmp_path) and copy.parts[-3:] == ("v1.1", "lib", "geo.cpp")
        assert copy.read_text().split("\n")[found["range"]["start"]["line"]] == "int scale( int size ) {"
        (header,) = editor.ask("declaration", copy, "scale")
        assert header["uri"] == copy.with_suffix(".h").as_uri()


def test_the_first_question_waits_for_its_revision(tmp_path):
    root = commit(tmp_path / "tree", {"a.c": "int old;", "xref.toml": 'revisions = ["v*"]'}, "v1")
    commit(root, {"a.c": "int new;", "xref.toml": 'revisions = ["v*"]'})
    with Backend(root, None, None, None, False, "v1").open(root) as connection:
        connection.wait()
        assert connection.index.read("a.c").lines == ["int old;"]
