"""What stored references add: totals, narrowing, rank by use, paths and pictures."""

import pytest
from click.testing import CliRunner

from tests.support import make_client, make_index
from xref import BadInput, NotFound
from xref.cli import main
from xref.editors.backend import Connection
from xref.editors.tools import Tools

FILES = {
    "include/shape.h": """\
struct Shape { virtual int area() const; };
struct Square : Shape { int area() const override; };
struct Tile : Square {};
struct Ops { int (*read)(int); };
int size(long rarely);
template <class T> struct Tag {};
""",
    "lib/shape.cpp": """\
#include "shape.h"
int leaf() { return 1; }
int Shape::area() const { return 0; }
int Square::area() const { return leaf(); }
int size(long rarely) { return 0; }
""",
    "lib/deep/text.h": '#include "shape.h"\nstruct Text { int size() const { return 0; } };\n',
    "app/main.cpp": """\
#include "text.h"
int leaf();
int near() { return leaf(); }
int far() { return near() + near(); }
int through(const Shape& shape) { return shape.area(); }
int direct(const Square& square) { return square.area(); }
template <class T> int any(T t) { return t.area(); }
int run(Shape shape, Text text) { return far() + near() + through(shape) + text.size() + text.size(); }
int again(Text text) { return again(text) + text.size() + size(1); }
""",
    "app/driver.c": """\
#include "shape.h"
static int load(int n) { return fetch(n); }
struct Ops ops = { .read = load };
int enter(struct Ops *ops) { return ops->read(1); }
""",
    "tools/size.py": "def size():\n    return 0\n",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return make_index(tmp_path_factory.mktemp("links"), FILES, link=True)


def run(index, *arguments):
    return CliRunner().invoke(main, [*arguments, "--index", index._engine.location, "--no-update"])


def lines(answer):
    return [use.line for use in answer.references if use.role == "call"]


def test_references_are_counted_and_narrowed(index):
    page = index.references("Shape::area", limit=1)
    assert (page.total, page.total_is_exact, page.possible) == (4, True, 1)
    assert page.roles == {"definition": 1, "declaration": 1, "call": 2}
    assert lines(index.references("Shape::area", confidence="resolved")) == [5]
    assert lines(index.references("Shape::area", confidence="possible")) == [7]
    assert lines(index.references("Shape::area", overrides=True)) == [5, 6, 7]
    assert [call.caller for call in index.callers("leaf", within="lib").calls] == ["Square::area"]
    assert index.callers("leaf", within="li").total == 0
    assert run(index, "refs", "Shape::area", "--role", "call", "--count").stdout == "2\n"
    with pytest.raises(BadInput, match="resolved or possible"):
        index.references("leaf", confidence="sure")


def test_an_unlinked_index_gives_a_lower_bound_that_says_so(tmp_path):
    files = {f"f{n}.c": f"int f{n}() {{ return shared(); }}\n" for n in range(20)}
    index = make_index(tmp_path, files, link=False)
    page = index.references("shared", limit=2)
    assert (page.total, page.total_is_exact, page.truncated, page.roles) == (3, False, False, {})
    assert index.definition("f1").definitions[0].uses is None
    assert run(index, "callers", "shared", "--count").stdout == "20\n"
    assert "0 of 20 files" in run(index, "status").stdout
    assert "Linked 0 %" in make_client(index).get("/").text


def test_the_most_used_definition_comes_first(index):
    found = [(one.qualified_name, one.uses) for one in index.definition("size").definitions]
    assert found == [("Text::size", 3), ("size", 1), ("size", 0), ("size", 1)]
    assert index.symbols("size").symbols[0].qualified_name == "Text::size"
    assert index.search("size").files[0].path == "lib/deep/text.h"
    assert "3 uses" in make_client(index).get("/search?q=size").text
    assert [one.text for one in index.suggest("le").suggestions][:1] == ["leaf"]
    outline = index.outline("lib/shape.cpp", uses=True).symbols
    assert [(one.name, one.uses) for one in outline][:2] == [("leaf", 2), ("area", 1)]


def test_a_qualified_search_has_an_exact_total(index):
    found = index.search("call:Text::size")
    assert [(file.path, [hit.line for hit in file.hits]) for file in found.files] == [
        ("app/main.cpp", [8, 9])
    ]
    assert (found.total_files, found.total_is_exact) == (1, True)


def chains(answer):
    return [
        " ".join([path[0].caller, *(call.callee + "?" * (call.confidence != "resolved") for call in path)])
        for path in answer.paths
    ]


def test_paths_come_shortest_first(index):
    found = index.paths("run", "leaf")
    assert chains(found) == ["run near leaf", "run far near leaf", "run through Square::area? leaf"]
    assert chains(index.paths("app/main.cpp:8:5", "leaf", depth=2)) == ["run near leaf"]
    assert index.paths("run", "leaf", limit=1).more and not found.more and not found.truncated
    assert chains(index.paths("enter", "fetch")) == ["enter load? fetch?"]
    assert chains(index.paths("run", "leaf", sure=True)) == ["run near leaf", "run far near leaf"]
    assert chains(index.paths("again", "again")) == ["again again"]
    assert index.paths("leaf", "run").paths == []
    with pytest.raises(NotFound, match="nothing is no function"):
        index.paths("nothing", "leaf")


def test_paths_over_http(index):
    paths = make_client(index).get("/api/paths?from=far&to=leaf").json["paths"]
    assert [[(call["callee"], call["line"]) for call in path] for path in paths] == [
        [("near", 4), ("leaf", 3)]
    ]


def test_paths_and_hierarchies_for_an_agent(index):
    tools = Tools(Connection(index, patience=0))
    assert (
        tools.paths("far", "app/main.cpp:2:leaf")
        == "app/main.cpp:4:20 far -> near\n  app/main.cpp:3:21 near -> leaf"
    )
    assert tools.hierarchy("Tile", depth=1) == "include/shape.h:3:8 Tile derives from Square"
    assert tools.references("Shape::area", limit=1).endswith("(more: go on with offset=1; there are 4)")


def test_includers_to_a_depth(index):
    found = index.includers("include/shape.h", depth=2)
    deeper = [(one.path, one.included) for one in found.includers if one.depth == 2]
    assert (found.total, deeper) == (4, [("app/main.cpp", "lib/deep/text.h")])


def test_trees_in_the_terminal(index):
    def shape(*arguments):
        drawn = run(index, *arguments, "--format", "tree").stdout
        return [
            " ".join(word for word in line.split(" ") if "/" not in word).rstrip().replace("  ", " ")
            for line in drawn.splitlines()
        ]

    assert shape("callers", "near", "--depth", "2") == ["near", "├─ far  2 times", "│ └─ run", "└─ run"]
    assert shape("hierarchy", "Square") == [
        "Square  derives from",
        "└─ Shape",
        "Square  is a base of",
        "└─ Tile",
    ]
    assert "└┄ any  (possible)" in shape("callers", "Shape::area")


def test_exports_keep_names_as_text(tmp_path):
    text = """struct S { int operator<(int); };
    int operator""_x(char);
    int f(S s) { return (s < 1) + 'a'_x + g(); }
    """
    index = make_index(tmp_path, {"a.cpp": text})
    dot, mermaid = (run(index, "callees", "f", "--format", form).stdout for form in ("dot", "mermaid"))
    assert 'label="operator\\"\\"_x"' in dot and "n0 -> n1;" in dot and "n0 -> n3 [style=dashed];" in dot
    assert 'n1["S::operator#60;"]' in mermaid and "n0 -.-> n3" in mermaid


def test_a_diagram_opens_the_nodes_that_its_address_names(index):
    client = make_client(index)
    closed = client.get("/diagram?of=leaf&kind=callers").text
    assert "Open near" in closed and "Open far" not in closed
    opened = client.get("/diagram?of=leaf&kind=callers&open=app/main.cpp:3:5").text
    assert "Close near" in opened and "Open far" in opened
    assert client.get("/diagram?of=run&kind=paths&to=leaf").text.count('class="arrow guess"') == 1
    assert "Open Tile" in client.get("/diagram?of=Square&kind=hierarchy").text
    assert "<b>" not in client.get("/diagram?of=run&kind=paths&to=<b>").text
    assert client.get("/diagram?of=nothing").status_code == 404
