import os
import socket
import time
from pathlib import Path

import pytest
from lsprotocol.types import Position

from tests.editors.client import Refused, start_editor
from tests.editors.tree import FILES
from tests.indexer.helpers import eventually
from tests.support import make_index, run_xref, write_tree
from xref import RemoteIndex, Unavailable
from xref.editors.lsp.checkout import RemoteCheckout
from xref.editors.lsp.documents import OpenFile
from xref.freshness import note_lag
from xref.store import open_engine


@pytest.fixture(scope="module", params=["local", "remote"])
def editor(request, tmp_path_factory):
    """An editor on a checkout with an awkward name. The local server has to build its own index."""
    root = write_tree(tmp_path_factory.mktemp("a b#é").resolve() / "engine", FILES)
    flags = ["--server", request.getfixturevalue("team_server")] if request.param == "remote" else []
    with start_editor(root, *flags) as editor:
        yield editor


def test_definition_and_declaration_count_columns_in_utf16(editor):
    assert editor.shown(editor.ask("definition", "main.cpp", "scale")) == ["lib/shape.cpp:2:scale"]
    assert editor.shown(editor.ask("declaration", "main.cpp", "scale")) == ["shape.h:7:scale"]


def test_a_form_feed_breaks_no_line(editor):
    assert editor.shown(editor.ask("definition", "main.cpp", "area")) == ["lib/shape.cpp:4:area"]


def test_an_include_leads_to_its_file(editor):
    assert [found["uri"] for found in editor.ask("definition", "main.cpp", "shape.h")] == [
        editor.document("shape.h")["uri"]
    ]


def test_references_with_and_without_declarations(editor):
    def references(declarations):
        context = {"includeDeclaration": declarations}
        return sorted(editor.shown(editor.ask("references", "main.cpp", "scale", context=context)))

    uses = ["lib/shape.cpp:5:scale", "main.cpp:4:scale"]
    assert references(False) == uses
    assert references(True) == ["lib/shape.cpp:2:scale", *uses, "shape.h:7:scale"]


def test_implementation(editor):
    assert editor.shown(editor.ask("implementation", "shape.h", "area")) == ["lib/shape.cpp:5:area"]


def test_highlights_stay_in_the_file(editor):
    found = editor.ask("documentHighlight", "lib/shape.cpp", "scale")
    assert [one["range"]["start"]["line"] for one in found] == [1, 4]


def test_hover_shows_the_comment_of_the_declaration_as_text(editor):
    shown = editor.ask("hover", "main.cpp", "area")["contents"]["value"]
    assert "int Shape::area() const" in shown
    assert "````text\nThe surface, in <b>square</b> ```units```.\n````" in shown
    assert editor.ask("hover", "main.cpp", "{") is None


def test_document_symbols_nest(editor):
    found = editor.request("textDocument/documentSymbol", textDocument=editor.document("shape.h"))
    assert [(one["name"], [child["name"] for child in one["children"]]) for one in found] == [
        ("Shape", ["area"]),
        ("Box", ["area"]),
        ("Cube", []),
        ("scale", []),
    ]


def test_workspace_symbols(editor):
    assert editor.shown(one["location"] for one in editor.request("workspace/symbol", query="cub")) == [
        "shape.h:6:Cube"
    ]
    assert editor.request("workspace/symbol", query="") == []


def test_call_hierarchy(editor):
    (item,) = editor.ask("prepareCallHierarchy", "main.cpp", "scale")
    callers = {
        call["from"]["name"]: call for call in editor.request("callHierarchy/incomingCalls", item=item)
    }
    assert sorted(callers) == ["Box::area", "main"]
    main = callers["main"]["from"]
    assert editor.shown({**main, "range": one} for one in callers["main"]["fromRanges"]) == [
        "main.cpp:4:scale"
    ]
    callees = [call["to"] for call in editor.request("callHierarchy/outgoingCalls", item=main)]
    assert editor.shown(callees, "selectionRange") == [
        "main.cpp:4:puts",
        "lib/shape.cpp:2:scale",
        "lib/shape.cpp:4:area",
    ]


def test_a_function_from_outside_the_tree_has_callers(editor):
    (item,) = editor.ask("prepareCallHierarchy", "main.cpp", "puts")
    assert [call["from"]["name"] for call in editor.request("callHierarchy/incomingCalls", item=item)] == [
        "main"
    ]


def test_type_hierarchy_goes_one_level_at_a_time(editor):
    def related(direction, name):
        (item,) = editor.ask("prepareTypeHierarchy", "shape.h", name)
        return [one["name"] for one in editor.request(f"typeHierarchy/{direction}", item=item)]

    assert related("subtypes", "Shape") == ["Box"]
    assert related("supertypes", "Cube") == ["Box"]
    assert related("supertypes", "Shape") == []


def test_an_unsaved_buffer_is_what_counts(editor):
    with editor.editing(
        "main.cpp", "\n\nint fresh() { return 1; }\nint main() { return fresh() + scale(2); }\n"
    ):
        assert editor.shown(editor.ask("definition", "main.cpp", "fresh() +")) == ["main.cpp:3:fresh"]
        found = editor.ask("references", "main.cpp", "scale", context={"includeDeclaration": False})
        assert sorted(editor.shown(found)) == ["lib/shape.cpp:5:scale", "main.cpp:4:scale"]


def test_a_jump_into_another_unsaved_buffer_follows_its_edits(editor):
    edited = "// one\n// two\n" + FILES["lib/shape.cpp"].replace("int scale", "long   scale")
    with editor.editing("lib/shape.cpp", edited):
        assert editor.shown(editor.ask("definition", "main.cpp", "scale")) == ["lib/shape.cpp:4:scale"]


@pytest.mark.parametrize("path", ["new.cpp", "../elsewhere.cpp"])
def test_a_file_that_the_index_lacks_can_jump_into_the_tree(editor, path):
    with editor.editing(path, "int f() { return scale(1); }"):
        assert editor.shown(editor.ask("definition", path, "scale")) == ["lib/shape.cpp:2:scale"]


def test_a_position_past_the_end_finds_nothing(editor):
    position = {"line": 99, "character": 99}
    assert (
        editor.request("textDocument/definition", textDocument=editor.document("main.cpp"), position=position)
        == []
    )


def test_the_local_index_follows_saved_edits(tmp_path):
    root = write_tree(tmp_path.resolve() / "tree", {"a.c": "int early(void) { return 0; }"})
    with start_editor(root, capabilities={"window": {"workDoneProgress": True}}) as editor:
        assert len(editor.request("workspace/symbol", query="early")) == 1
        write_tree(root, {"b.c": "int late(void) { return 0; }"})
        deadline = time.monotonic() + 60
        while not (found := editor.request("workspace/symbol", query="late")) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert editor.shown(one["location"] for one in found) == ["b.c:1:late"]
        while not any(message.get("value") == {"kind": "end"} for message in editor.messages):
            assert time.monotonic() < deadline, "the progress of the first index never ended"
            editor.request("workspace/symbol", query="")
            time.sleep(0.1)


def test_a_server_that_is_down_is_named(tmp_path):
    root = write_tree(tmp_path.resolve(), {"a.c": "int a;"})
    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{never_listens.getsockname()[1]}"
        with (
            start_editor(root, "--server", url) as editor,
            pytest.raises(Refused, match=f"cannot reach {url}"),
        ):
            editor.ask("definition", "a.c", "a;")


def test_what_the_checkout_lacks_is_copied_and_can_be_navigated(team_server, tmp_path):
    root = write_tree(tmp_path.resolve() / "renamed", {"main.cpp": FILES["main.cpp"]})
    env = {**os.environ, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    with start_editor(root, "--server", team_server, "--map", ".=engine", env=env) as editor:
        (shown,) = editor.shown(editor.ask("definition", "main.cpp", "scale"))
        copy = shown.removesuffix(":2:scale")
        assert Path(copy).is_relative_to(tmp_path.resolve())
        assert Path(copy).read_text(encoding="utf-8") == FILES["lib/shape.cpp"]
        assert editor.shown(editor.ask("definition", copy, "scale(3)")) == [f"{copy}:2:scale"]


@pytest.mark.parametrize("path", ["../a.c", "/a.c", "a/../../b.c"])
def test_a_path_from_a_server_cannot_leave_the_checkout(team_server, tmp_path, path):
    with pytest.raises(Unavailable, match="outside its tree"):
        RemoteCheckout(RemoteIndex(team_server), tmp_path, {}).disk_path(path)


def test_the_home_folder_is_not_indexed_unasked(tmp_path):
    root = write_tree(tmp_path.resolve(), {"a.c": "int a;"})
    with start_editor(root, env={**os.environ, "HOME": str(root)}) as editor:
        with pytest.raises(Refused, match="no source tree is open"):
            editor.ask("definition", "a.c", "a;")
        assert "no source tree is open" in editor.messages[0]["message"]
    assert not (root / ".xref").exists()


@pytest.mark.parametrize(
    ("flags", "message"), [(["--map", "a"], "is not FOLDER=PATH"), (["--map", "a=b"], "needs --server")]
)
def test_a_bad_map_is_refused_in_one_line(flags, message):
    done = run_xref("lsp", *flags)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


@pytest.mark.parametrize(("encoding", "character"), [("utf-8", 13), ("utf-16", 10), ("utf-32", 9)])
def test_every_position_encoding(tmp_path, encoding, character):
    text = "/*😀é*/ T a;"
    document = OpenFile(make_index(tmp_path, {"a.c": text}), "a.c", "file:///a.c", text, encoding)
    assert document.place(Position(0, character)).column == 10
    assert document.name_range(1, 10, "a").start.character == character


def test_an_answer_from_an_index_that_is_behind_comes_with_a_warning(tmp_path):
    make_index(tmp_path, {"a.c": "int a; int b = a;"})
    note_lag(open_engine(str(tmp_path / "index")), "no space")
    with start_editor(tmp_path / "tree", "--index", tmp_path / "index", "--no-index") as editor:
        assert editor.ask("definition", "a.c", "a;")
        assert "no space" in editor.messages[-1]["message"]


def test_code_lenses_count_uses_once_the_tree_is_linked(editor):
    document = {"textDocument": editor.document("lib/shape.cpp")}
    lenses = eventually(lambda: editor.request("textDocument/codeLens", **document))
    titles = {lens["range"]["start"]["line"] + 1: lens["command"]["title"] for lens in lenses}
    assert titles == {2: "2 sure uses", 4: "1 sure use", 5: "0 sure uses"}
