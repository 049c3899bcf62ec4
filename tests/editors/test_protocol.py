"""What LSP 3.17 allows a client, beyond what the common editors do."""

import random
import re

import pytest
from lsprotocol import types

from tests.editors.client import start_editor
from tests.support import write_tree
from xref.editors.lsp.documents import OpenFile
from xref.languages.decoding import decode

FILES = {
    "one/a.cpp": "struct Pair {};\nenum { RED };\nint first();\nint f() { return first(); }\n",
    "one/stray.cpp": "/* a\rb */ int early;\nint late;\nint g() { return early + late; }\n",
    "two/b.cpp": "int second();\nint h() { return second(); }\n",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    from indexer import update_index

    root = write_tree(tmp_path_factory.mktemp("folders"), FILES)
    for folder in ("one", "two"):
        update_index(root / folder, jobs=0)
    return root


@pytest.fixture(scope="module")
def editor(root):
    uris = {"one": (root / "one").as_uri(), "two": f"file://localhost{root}/two"}
    folders = [{"name": name, "uri": uri} for name, uri in uris.items()]
    capabilities = {"workspace": {"symbol": {"symbolKind": {"valueSet": list(range(1, 27))}}}}
    with start_editor(
        root, "--no-index", capabilities=capabilities, rootUri=None, workspaceFolders=folders
    ) as editor:
        yield editor


def test_each_workspace_folder_has_its_index(editor):
    assert editor.shown(editor.ask("definition", "one/a.cpp", "first(); }")) == ["one/a.cpp:3:first"]
    assert editor.shown(editor.ask("definition", "two/b.cpp", "second(); }")) == ["two/b.cpp:1:second"]
    for name in ("first", "second"):
        assert [symbol["name"] for symbol in editor.request("workspace/symbol", query=name)] == [name]


def test_localhost_is_this_machine(editor, root):
    document = {"uri": f"file://localhost{root}/two/b.cpp"}
    [found] = editor.request(
        "textDocument/definition", textDocument=document, position={"line": 1, "character": 18}
    )
    assert (found["uri"], found["range"]["start"]["line"]) == (document["uri"], 0)


def test_a_lone_return_ends_a_line_for_the_editor(editor):
    for character, start in ((18, {"line": 1, "character": 9}), (26, {"line": 2, "character": 4})):
        position = {"line": 3, "character": character}
        [found] = editor.request(
            "textDocument/definition", textDocument=editor.document("one/stray.cpp"), position=position
        )
        assert found["range"]["start"] == start


def test_positions_agree_with_the_index_whatever_ends_the_lines():
    chance = random.Random(5)
    for _ in range(300):
        text = "".join(f"w{n}" + chance.choice([" é ", "\n", "\n", "\r\n", "\r", "\r\r\n"]) for n in range(6))
        indexed = decode(text.encode()).text.decode().split("\n")
        document = OpenFile(None, "a.c", "", text, "utf-32")
        document.differs = document.was_sent = True
        for row, line in enumerate(re.split(r"\r\n?|\n", text)):
            for word in re.finditer(r"w\d", line):
                position = types.Position(row, word.start())
                place = document.place(position)
                assert indexed[place.line - 1].startswith(word[0], place.column - 1), repr(text)
                assert document.name_range(place.line, place.column).start == position, repr(text)


def test_kinds_are_those_that_the_client_lists(editor):
    outline = editor.request("textDocument/documentSymbol", textDocument=editor.document("one/a.cpp"))
    kinds = {symbol["name"]: symbol["kind"] for symbol in outline}
    assert (kinds["Pair"], kinds["RED"]) == (types.SymbolKind.Class, types.SymbolKind.Constant)
    assert editor.request("workspace/symbol", query="Pair")[0]["kind"] == types.SymbolKind.Struct


def test_with_no_folder_open_a_file_is_asked_about_in_its_own_tree(root):
    with start_editor(root, "--no-index", rootUri=None) as editor:
        assert editor.shown(editor.ask("definition", "two/b.cpp", "second(); }")) == ["two/b.cpp:1:second"]
        assert editor.messages == []
