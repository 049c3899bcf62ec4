"""What stored references add: totals, narrowing, rank by use, paths and pictures."""

import pytest
from click.testing import CliRunner

from tests.support import make_client, make_index
from xref import BadInput, NotFound, Place
from xref.cli import main
from xref.editors.backend import OpenIndex
from xref.editors.tools import Tools
from xref.navigate.links.reading import LinkReader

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
    tools = Tools(OpenIndex(index, patience=0))
    assert (
        tools.paths("far", "app/main.cpp:2:leaf")
        == "app/main.cpp:4:20 far -> near\n  app/main.cpp:3:21 near -> leaf"
    )
    assert tools.hierarchy("Tile", depth=1) == "include/shape.h:3:8 Tile derives from Square"
    assert tools.references("Shape::area", limit=1).endswith("(more: go on with offset=1; there are 4)")


CORNERS = {
    "h.h": "inline int f(int a) { return a; }\nstruct A { virtual void g(int); virtual void g(double); };\n",
    "u.cpp": '#include "h.h"\nint u() { return f(1); }\nstruct B : A { void g(int); void g(double); };\n',
    "arm/include/asm/io.h": "static int inb(void) { return 1; }\n",
    "x86/include/asm/io.h": "static int inb(void) { return 2; }\n",
    "x86/k.c": "#include <asm/io.h>\nint k(void) { return inb(); }\n",
    "k.cu": "__global__ void kern() {}\nvoid a() { kern<<<1, 1>>>(); kern<<<2, 1>>>(); }\n"
    "void c() { auto p = kern; p<<<1, 1>>>(); }\nvoid top() { c(); }\n",
    "n.py": "def leaf():\n    pass\n\n\ndef outer():\n    def inner():\n        leaf()\n",
    "o.c": "int größer(void) { return 0; }\nstruct o { int (*rd)(void); };\nstruct o x = { größer };\n",
}


@pytest.fixture(scope="module", params=[True, False], ids=["linked", "on demand"])
def corners(tmp_path_factory, request):
    return make_index(tmp_path_factory.mktemp("corners"), CORNERS, link=request.param)


def test_an_unsaved_signature_keeps_its_references(corners):
    text = CORNERS["h.h"].replace("int a", "long a")
    assert [use.path for use in corners.references(Place("h.h", 1, 12, text)).references] == ["h.h", "u.cpp"]
    assert corners.outline("h.h", uses=True, text=text).symbols[0].uses is None


def test_references_follow_the_preferred_folder_as_a_jump_does(corners):
    assert corners.definition(Place("x86/k.c", 2, 22), prefer="arm").definitions[0].path.startswith("arm/")
    callers = [
        corners.callers(Place(f"{arch}/include/asm/io.h", 1, 12), prefer="arm").total
        for arch in ("arm", "x86")
    ]
    assert callers == [1, 0]


def test_callers_and_paths_count_a_kernel_that_is_passed_on(corners):
    page = corners.callers("kern", limit=1)
    assert (page.total, page.total_is_exact, len(corners.callers("kern").calls)) == (3, True, 3)
    assert chains(corners.paths("top", "kern")) == ["top c kern?"]


def test_a_nested_function_makes_its_own_calls(corners):
    assert (corners.callees("outer").calls, corners.paths("outer", "leaf").paths) == ([], [])


def test_overrides_of_each_overload_and_functions_of_any_name(corners):
    assert corners.implementations("A::g").total == 2
    assert [one.name for one in corners.implementations("o::rd").implementations] == ["größer"]


def test_a_search_that_is_cut_short_or_mistyped_says_so(index):
    assert "up to 1 calls" in index.paths("run", "leaf", depth=1).caveat
    with pytest.raises(NotFound, match="neither declares nor calls laef"):
        index.paths("run", "laef")
    assert [call.caller for call in index.callers("leaf", depth=2, within="./app").calls].count(
        "through"
    ) == 1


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


def test_unlinked_stores_in_a_variable_are_sought_only_where_it_is_named(tmp_path, monkeypatch):
    files = {
        "hook.h": "DECLARE_DISPATCH(hook_fn, hook);\nstruct Ops { int (*read)(int); };\n",
        "set.cpp": '#include "hook.h"\nint load(int n) { return n; }\nREGISTER_DISPATCH(hook, &load);\n',
        "table.c": '#include "hook.h"\nint take(int n) { return n; }\nstruct Ops ops = { take };\n',
    }
    index, read, stores = make_index(tmp_path, files, link=False), set(), LinkReader.stores
    monkeypatch.setattr(
        LinkReader, "stores", lambda self, **names: read.add(self.source.path) or stores(self, **names)
    )
    assert [one.name for one in index.implementations("hook").implementations] == ["load"]
    assert "table.c" not in read
    assert [one.name for one in index.implementations("Ops::read").implementations] == ["take"]
