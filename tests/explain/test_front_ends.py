"""Types, expansions and operators in the terminal, over HTTP, in an editor and for an agent."""

import json

import pytest
from click.testing import CliRunner

from benchmarks.harness import serving
from tests.editors.client import start_editor
from tests.explain.tree import place
from tests.support import make_client
from xref import RemoteIndex
from xref.cli import main
from xref.editors.backend import OpenIndex
from xref.editors.tools import Tools


@pytest.fixture
def xref(index, scratch, monkeypatch):
    monkeypatch.chdir(scratch / "tree")
    monkeypatch.setenv("XREF_INDEX", index._engine.location)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_type_prints_one_alias_a_line(xref):
    result = xref("type", "main.cpp:6:3")
    assert result.stdout.splitlines() == [
        "main.cpp:6:8: auto  local  head",
        "vec.h:12:11: Element  method  first",
        "vec.h:4:9: T  typedef  Element",
        "float",
    ]
    assert (result.exit_code, result.stderr) == (0, "")


def test_expand_keeps_its_doubts_out_of_a_pipe(xref):
    result = xref("expand", "WARPS(8)")
    assert result.stdout in ("(8 / 32)\n", "(8 / 64)\n")
    assert (result.exit_code, result.stderr) == (0, "(possible: the build decides how LANES is defined)\n")
    assert xref("expand", "NOTHING").exit_code == 0


@pytest.mark.parametrize("command", ["type", "expand"])
def test_no_answer_exits_with_1_and_says_why(xref, command):
    result = xref(command, "tool.py:1:1")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "this is python" in result.stderr


@pytest.mark.parametrize(("command", "name"), [("type", "Point"), ("expand", "CHECK")])
def test_json_is_what_the_api_gives(xref, index, command, name):
    served = make_client(index).get(f"/api/{command}?name={name}").json
    assert json.loads(xref(command, name, "--json").stdout) == served
    assert served["confidence"] == "resolved"


def test_a_remote_index_gives_the_same(index, scratch):
    questions = {"type_of": "head", "expand": "CHECK", "explain": "a |+", "specialisations": "Op<int"}
    with serving(scratch / "tree", scratch / "served", "--no-watch") as server:
        for method, marked in questions.items():
            assert getattr(RemoteIndex(server.url), method)(place(marked)) == getattr(index, method)(
                place(marked)
            )


def test_tools(index):
    tools = Tools(OpenIndex(index, patience=0))
    assert tools.type("main.cpp:6:head").split("\n")[-2:] == ["vec.h:4:9 typedef Element: T", "float"]
    assert "possible: the build decides" in tools.expand("main.cpp:13:WARPS")
    assert tools.expand("main.cpp:4:work") == "work is not a macro here"


@pytest.fixture(scope="module")
def editor(index, scratch):
    with start_editor(scratch / "tree", "--index", index._engine.location, "--no-index") as editor:
        yield editor


def test_hover_on_auto_and_on_a_macro(editor):
    shown = editor.ask("hover", "main.cpp", "auto head")["contents"]["value"]
    assert "T  // Element, vec.h:4" in shown and "→ float" in shown
    shown = editor.ask("hover", "main.cpp", "CHECK")["contents"]["value"]
    assert "````cpp\n// expands to\ndo {\n  if (" in shown


def test_type_definition(editor):
    assert editor.shown(editor.ask("typeDefinition", "main.cpp", "sum")) == ["vec.h:3:Vec"]
    assert editor.shown(editor.ask("typeDefinition", "main.cpp", "auto head")) == ["vec.h:4:Element"]
    assert editor.ask("typeDefinition", "main.cpp", "lost") == []


@pytest.mark.parametrize(
    ("cursor", "declared", "uses"),
    [
        ("< n <<", "vec.h:16:operator<<", ["main.cpp:7:<<"] * 2),
        ("[n]", "vec.h:11:operator[]", ["main.cpp:8:["]),
        ("(n+n", "vec.h:17:operator()", ["main.cpp:8:("]),
        ("~a", "vec.h:10:operator~", ["main.cpp:12:~"]),
        ("delete", "vec.h:16:~Log", ["main.cpp:10:delete"]),
    ],
)
def test_an_operator_is_a_place(editor, cursor, declared, uses):
    assert editor.shown(editor.ask("definition", "main.cpp", cursor)) == [declared]
    found = editor.ask("references", "main.cpp", cursor, context={"includeDeclaration": True})
    assert sorted(editor.shown(found)) == [*uses, declared]
    uri = editor.document("main.cpp")["uri"]
    assert editor.shown([{"uri": uri, **editor.ask("hover", "main.cpp", cursor)}]) == uses[:1]
    (item,) = editor.ask("prepareCallHierarchy", "main.cpp", cursor)
    (call,) = editor.request("callHierarchy/incomingCalls", item=item)
    assert editor.shown({"uri": uri, "range": one} for one in call["fromRanges"]) == uses


def test_an_outline_shows_arguments(editor):
    (namespace,) = editor.request("textDocument/documentSymbol", textDocument=editor.document("vec.h"))
    members = {one["name"]: [child["name"] for child in one["children"]] for one in namespace["children"]}
    assert members["Op<T, 1>"] == members["Op<T*, 2>"] == ["run"]


def test_the_suffix_of_a_literal_is_a_place(editor):
    assert editor.shown(editor.ask("definition", "main.cpp", "KiB")) == ['vec.h:18:operator""_KiB']
    hover = {**editor.document("main.cpp"), **editor.ask("hover", "main.cpp", "KiB")}
    assert editor.shown([hover]) == ["main.cpp:13:_KiB"]
