"""History in the terminal, over HTTP and for agents."""

import json

import jsonschema
import pytest
from click.testing import CliRunner

import xref
from tests.support import make_client, new_location
from xref.cli import main
from xref.cli.history import _without_controls
from xref.cli.review import _code
from xref.editors.backend import OpenIndex
from xref.editors.history_tools import HistoryTools


@pytest.fixture
def run(story, monkeypatch):
    monkeypatch.chdir(story.repo.root)
    monkeypatch.setenv("XREF_INDEX", new_location(story.scratch))
    return lambda *arguments: CliRunner().invoke(main, [*arguments, "--no-update"], catch_exceptions=False)


def test_the_commands(run, story, monkeypatch):
    at = story.at
    lines = run("changes", at.edit).stdout.splitlines()
    assert "src/util.cc:3:5: signature function scale  was int scale(int size)" in lines
    assert "src/main.cc:3:36: plan  uses legacy  (possible)" in lines
    review = run("changes", f"{at.odd}...{at.edit}", "src", "--format", "markdown").stdout
    assert "- **removed** function `legacy` (line 4)" in review and "helper" not in review
    assert [run("changes", revision).exit_code for revision in (at.format, "nowhere")] == [1, 2]
    assert run("log", "bound", "--limit", "1").stdout.endswith("Overflow again  body  src/bounds.cc:42\n")
    assert "no symbol is called absent" in run("log", "absent").stderr
    assert len(run("log", "gone/old.c").stdout.splitlines()) == 2
    assert run("diff", at.odd, "odd").stdout_bytes == story.index.patch("odd", None, at.odd).content
    assert [line[11:] for line in run("search", "hist:fix", "hist:overflow").stdout.splitlines()[-1:]] == [
        "2023-11-14 Fix an overflow"
    ]
    monkeypatch.chdir("src")
    assert "+int start() { return plan(2); }" in run("diff", "main.cc").stdout
    assert run("blame", "main.cc").stdout.splitlines()[3].split()[:5] == [
        "0000000000",
        "Not",
        "committed",
        "yet",
        "4:",
    ]


def test_a_files_text_gives_no_orders():
    assert _without_controls(b"+\x1b[2J\xe9\r\n") == "+␛[2J".encode() + b"\xe9\r\n"
    assert _code("a`](x)\n@all") == "`` a`](x)␊@all ``"


@pytest.mark.parametrize(
    "command",
    [
        ("changes", "HEAD~4..HEAD"),
        ("changes",),
        ("log", "src/bounds.cc:42:5"),
        ("log", "src", "--rev", "rel@2"),
        ("blame", "tool.py", "--no-ignore-revs"),
        ("diff", "fix/#12..", "odd/ends.txt"),
    ],
)
def test_a_server_gives_the_same_and_as_described(run, story, monkeypatch, command):
    client, routes = make_client(story.index), []

    def send(self, request):
        routes.append(request.selector.partition("?")[0])
        reply = client.get(request.selector)
        if reply.status_code == 404:
            raise xref.NotFound(reply.json["error"])
        return reply.data

    monkeypatch.setattr(xref.RemoteIndex, "_send", send)
    local, remote = run(*command, "--json"), run(*command, "--json", "--server", "http://localhost")
    assert (local.exit_code, local.stdout) == (0, remote.stdout)
    description = client.get("/api/openapi.json").json
    schema = description["paths"][routes[-1]]["get"]["responses"]["200"]["content"]["application/json"][
        "schema"
    ]
    jsonschema.validate(json.loads(remote.stdout), {**schema, "components": description["components"]})


def test_a_patch_and_commits_travel_unchanged(story, monkeypatch):
    client, remote = make_client(story.index), xref.RemoteIndex("http://localhost")
    monkeypatch.setattr(xref.RemoteIndex, "_send", lambda self, request: client.get(request.selector).data)
    assert remote.patch("odd", "rel@2", "HEAD") == story.index.patch("odd", "rel@2", "HEAD")
    assert remote.commits("hist:fix", limit=1) == story.index.commits("hist:fix", limit=1)


def test_the_tools(story):
    tools = HistoryTools(OpenIndex(story.index, patience=0), str, str)
    assert "  src/fill.cu:2:45 fill uses twice" in tools.changes(story.at.edit).split("\n")
    assert tools.log(target="bound", limit=1).endswith("Overflow again\n(more: go on with offset=1)")
    assert tools.blame("src/main.cc", 4, 4) == "4-4 not committed"
    assert tools.diff(path="src", offset=9).startswith("+int start() { return plan(2); }")
