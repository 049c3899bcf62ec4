"""What people type for other tools, or paste, finds what they meant or offers it. And counts are true."""

import random

import pytest

from tests.support import make_index, run_xref
from xref import budget
from xref.query.places import WrittenPlace, read_place

MESH = """\
#define FLAG(name) bool flag_##name
namespace geo {
struct Mesh {
  int faces() const { return 0; }
  virtual int edges() = 0;
  int area();
};
FLAG(wire);
}
"""
FILES = {
    "src/mesh.cpp": MESH,
    "src/area.cpp": "int geo::Mesh::area() { return cudaCopyAsync(geo::mainStream); }\n",
    "src/all.h": "#include <src/other.h>\nint tally;\n",
    "src/ring.c": "// This queue is NOT safe to share\nint tally, queue;\n",
    "lib/src/ring.c": "int tally;\nint queue;\n",
    "test/b.c": "int tally; // safe\n",
    "spec/c.cu": "int tally;\n",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return make_index(tmp_path_factory.mktemp("readings"), FILES)


def places(result):
    return sorted(f"{file.path}:{hit.line}" for file in result.files for hit in file.hits)


@pytest.mark.parametrize(
    ("query", "read_as", "found"),
    [
        ("geo::Mesh::faces", "def:geo::Mesh::faces", "src/mesh.cpp:4"),
        ("Mesh::faces lang:cpp", "def:Mesh::faces AND lang:cpp", "src/mesh.cpp:4"),
        ("Mesh::edges", "ref:Mesh::edges", "src/mesh.cpp:5"),
        ("flag_wire", "def:flag_wire", "src/mesh.cpp:8"),
        ("Mesh::area", '"Mesh::area"', "src/area.cpp:1"),
        ('"Mesh::faces"', '"Mesh::faces"', ""),
        ("Other::faces", '"Other::faces"', ""),
        ("queue is NOT safe", '"queue is NOT safe"', "src/ring.c:1"),
        ("is NOT safe lang:c", '"is NOT safe" AND lang:c', "src/ring.c:1"),
        ("is AND NOT safe", "is AND NOT safe", ""),
        ("queue NOT safe", "queue AND NOT safe", "lib/src/ring.c:2"),
        ("/CUDAcopy/i case:yes", "/(?i)CUDAcopy/ AND case:yes", "src/area.cpp:1"),
        ("tally -path:(test|src)", "tally AND NOT (path:test OR path:src)", "spec/c.cu:1"),
        ("tally -path:(test OR src)", "tally AND NOT (path:test OR path:src)", "spec/c.cu:1"),
        ("tally path:test|spec", "tally AND (path:test OR path:spec)", "spec/c.cu:1 test/b.c:1"),
        ("tally path:*.{h,cu}", "tally AND (path:*.h OR path:*.cu)", "spec/c.cu:1 src/all.h:2"),
        ("queue -path:^src", "queue AND NOT path:/^src/", "lib/src/ring.c:2"),
        ('tally path:"test|spec"', 'tally AND path:"test|spec"', ""),
        ("tally lang:cpp", "tally AND lang:cpp", "src/all.h:2"),
        ("tally lang:c path:all", "tally AND lang:c AND path:all", "src/all.h:2"),
    ],
)
def test_how_a_query_is_read(index, query, read_as, found):
    result = index.search(query)
    assert (result.read_as, places(result)) == (read_as, found.split())
    assert places(index.search(read_as)) == found.split()
    assert index.facets(query).total_files == result.total_files


def test_a_header_is_only_c_where_the_settings_say_so(tmp_path):
    files = {"a.h": "int a;\n", "xref.toml": '[languages]\n".h" = "c"\n'}
    assert make_index(tmp_path, files).search("lang:cpp").files == []


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("cuda.*Async", "/cuda.*Async/"),
        ("/cudaCopy/gi", "/cudaCopy/"),
        ("faces|edges", "/faces|edges/"),
        (r"int faces\(", r"/int faces\(/"),
        ("geo::*Stream", r"/geo::\w*Stream/"),
        ("Mesh::fa*", "def:Mesh::fa*"),
        ("Mesh::area", "def:Mesh::area"),
        ("queue -safe", "queue AND NOT safe"),
    ],
)
def test_another_tools_syntax_is_offered_in_xrefs(index, query, offered):
    assert index.search(query).alternatives[0].query == offered
    assert index.search(offered).files


def test_every_suggestion_finds_something(index):
    starts = [
        "",
        "def:",
        "call:",
        "ref:",
        "scope:",
        "Mesh::",
        "geo::Mesh::",
        "tally ",
        "queue path:",
        "lang:",
    ]
    offered = [
        each
        for start in starts
        for prefix in ("fa", "fl", "ed", "ar", "ta", "sp", "c")
        for each in index.suggest(start + prefix).suggestions
        if not each.needs_more
    ]
    assert {"flag_wire", "geo::Mesh::edges", "def:faces"} <= {each.query for each in offered}
    assert [each.query for each in offered if not index.search(each.query).files] == []
    assert [each.query for each in index.suggest("ta", within="src/mesh.cpp").suggestions] == []


def test_the_term_at_the_cursor_is_completed(index):
    [found] = index.suggest("(talx OR faces) lang:c", cursor=4).suggestions
    assert (found.query, found.cursor) == ("(tally OR faces) lang:c", 6)


@pytest.mark.parametrize(
    ("pasted", "place"),
    [
        ("./a/b.cpp", ("a/b.cpp", False)),
        ("../x/../a/b.cpp:", ("a/b.cpp", False)),
        ("b.cpp:99:6:", ("b.cpp", False, 99, None, 6)),
        ("b.cu:40-45", ("b.cu", False, 40, 45)),
        ("/home/my name/b2.c:7: error: 3 of 4", ("home/my name/b2.c", True, 7)),
        (r"C:\a\b.cpp(12,3): warning", ("C:/a/b.cpp", True, 12, None, 3)),
        ("[a/b.cc:12]", ("a/b.cc", False, 12)),
        ('File "/a/b.py", line 9, in f', ("a/b.py", True, 9)),
        ("https://example.org/p/a%20b.h?plain=1#L3-L5", ("example.org/p/a b.h", True, 3, 5)),
        ("app/[id]/page2.ts", ("app/[id]/page2.ts", False)),
    ],
)
def test_reading_a_pasted_place(pasted, place):
    assert read_place(pasted) == WrittenPlace(*place)


def test_the_finder_and_the_search_take_the_same_places(index):
    for pasted, path in {
        "/x/src/ring.c:1-2": "src/ring.c",
        "../lib/src/ring.c:1-2": "lib/src/ring.c",
    }.items():
        found, place = index.find_files(pasted), index.search(pasted).places[0]
        assert (found.paths[0], found.line, found.last_line) == (path, 1, 2)
        assert (place.path, place.line, place.last_line) == (path, 1, 2)


def test_a_pipe_gets_a_place(index):
    done = run_xref(
        "search", "lib/src/ring.c:2:5:", "--index", index._engine.location, "--no-update", cwd=index.root
    )
    assert (done.returncode, done.stdout) == (0, "lib/src/ring.c:2:5:int queue;\n")


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    """Many files have the same bytes, and many that hold the words do not match."""
    chance = random.Random(18)
    texts = ["red fox {}", "fox red {}", "// red\nint fox{};"]
    files = {
        f"{chance.choice('abc')}/f{number}.{chance.choice(['c', 'h', 'cpp'])}": chance.choice(texts).format(
            chance.randrange(40)
        )
        for number in range(150)
    }
    return make_index(tmp_path_factory.mktemp("copied"), files)


@pytest.mark.parametrize("few_records", [0, 1000])
@pytest.mark.parametrize("query", ["red", "/red.fox/", "red in:comment"])
def test_totals_and_facets_are_what_paging_gives(copied, monkeypatch, query, few_records):
    monkeypatch.setattr("xref.query.facets._FEW_RECORDS", few_records)
    monkeypatch.setattr("xref.store.filesets.FEW", few_records)

    def everything(query, **options):
        return copied.search(query, limit=None, lines=0, fold_copies=True, **options).files

    rows = everything(query)
    truth = len(rows), sum(len(row.copies) for row in rows)
    pages = [
        copied.search(query, limit=9, offset=at, lines=0, fold_copies=True) for at in range(0, len(rows), 9)
    ]
    assert {(page.total_files, page.total_copies) for page in pages if page.total_is_exact} == {truth}
    assert {page.total_files for page in pages if not page.total_is_exact} <= {10}
    assert copied.search(query, limit=1, fold_copies=True, exact_total=True).total_files == len(rows)
    facets = copied.facets(query, fold_copies=True)
    assert (facets.total_files, facets.total_copies) == truth and truth[1]
    assert facets.languages == [
        (name, len(everything(f"{query} lang:{name}"))) for name, _ in facets.languages
    ]
    assert facets.folders == [(name, len(everything(query, within=name))) for name, _ in facets.folders]


def test_a_search_out_of_time_counts_what_it_found_and_can_go_on(copied, monkeypatch):
    monkeypatch.setattr(budget, "PAGE_SECONDS", -1)
    result = copied.search("/r.d f/")
    assert (result.out_of_time, result.total_files, result.files) == (True, 0, [])
    longer = copied.search("/r.d f/", seconds=30)
    assert longer.files and not (longer.out_of_time or longer.truncated)
