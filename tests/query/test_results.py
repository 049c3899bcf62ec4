"""Order, paging, snippets and what is offered beside the hits."""

import itertools
import os
from types import SimpleNamespace

import pytest

from tests.support import index_tree, make_index, write_tree
from xref import budget
from xref.model.search import NamedPlace, Scope
from xref.query import search


def paths(result):
    return [file.path for file in result.files]


def test_files_rank_by_what_they_do_with_the_word(tmp_path):
    ranked = {
        "z/type.h": "struct Gear {};",
        "z/function.c": "void Gear(void) {}",
        "tests/function.c": "void Gear(void) {}\n",
        "z/field.h": "struct Box { int Gear; };",
        "z/gear.c": "// gear",
        "z/local.c": "void f(void) { int Gear; }",
        "z/use.c": "void f(void) { turn(Gear); }",
        "comment.c": "// Gear",
        "tests/use.c": "void g(void) { turn(Gear); }",
        "third_party/use.c": "void h(void) { turn(Gear); }",
        "made.c": "// @generated\nvoid i(void) { turn(Gear); }",
    }
    assert paths(make_index(tmp_path, ranked).search("Gear")) == list(ranked)


@pytest.mark.parametrize("use", ["void f(Widget *w) {}", "struct Widget;"])
def test_many_uses_do_not_crowd_out_the_definition(tmp_path, use):
    files = {f"use{number}.cpp": use for number in range(50)}
    files["deep/down/large.h"] = "// Widget, and some more words\n" * 4000 + "class Widget {};\n"
    first = make_index(tmp_path, files).search("Widget", lines=3).files[0]
    assert (first.path, first.total_hits) == ("deep/down/large.h", 4001)
    assert [(hit.line, hit.kind) for hit in first.hits] == [(1, None), (2, None), (4001, "class")]


def test_phrases_then_lines_then_files(tmp_path):
    files = {"tests/c.txt": "red,\nfox, red;\nred  fox", "b/b.txt": "fox is red", "a.c": "int red;\nint fox;"}
    index = make_index(tmp_path, files)
    result = index.search("red fox")
    assert paths(result) == list(files)
    assert [hit.line for hit in result.files[0].hits] == [3, 2, 1]
    assert [hit.line for hit in index.search("red fox", lines=1).files[0].hits] == [3]


def test_a_wildcard_read_as_code_comes_first(tmp_path):
    index = make_index(tmp_path, {"a.c": "struct TensorImpl {};", "tests/b.c": "void f(Tensor* t);"})
    assert paths(index.search("Tensor*")) == ["tests/b.c", "a.c"]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    files = {f"d{n % 7}/f{n}.txt": f"needle {n} thread\n" * 25 for n in range(300)}
    return make_index(tmp_path_factory.mktemp("many"), files)


@pytest.mark.parametrize("query", ["needle", "/ne+dle/", "needle thread", "needle case:yes"])
def test_pages_join_up_to_the_whole_list(many, query):
    pages = [many.search(query, limit=70, offset=offset, lines=1) for offset in range(0, 300, 70)]
    assert [path for page in pages for path in paths(page)] == paths(many.search(query, limit=None, lines=0))
    assert [page.more for page in pages] == [True] * 4 + [False]
    totals = {(page.total_files, page.total_is_exact) for page in pages}
    assert (300, True) in totals and totals <= {(300, True), (71, False)}
    assert {file.total_hits for page in pages for file in page.files} == {25}


def test_totals_say_whether_they_are_exact(many):
    assert many.search("needle case:yes").total_is_exact
    assert not many.search("/ne+dle/").total_is_exact
    assert many.search("needle", offset=10**30).files == []


def test_a_search_that_runs_out_of_time_says_so(many, monkeypatch):
    monkeypatch.setattr(budget, "PAGE_SECONDS", -1)
    result = many.search(r"/\d\d\d\d/")
    assert result.truncated and not result.total_is_exact
    assert not many.search(r"/\d\d\d\d/", limit=None).truncated


@pytest.mark.parametrize("query", ["a in:comment", "a*b", "aa", '"a b"', "/a,/", "call:a"])
def test_the_clock_is_read_inside_a_file(tmp_path, monkeypatch, query):
    index = make_index(tmp_path, {"a.c": "aaa, a, a bb, " * 500 + "b; aa"})
    readings = itertools.count()
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: next(readings) / 10))
    assert index.search(query).truncated


def test_an_answer_is_bounded_in_size(many, monkeypatch):
    monkeypatch.setattr(search, "MOST_LINES", 60)
    result = many.search("needle", limit=None, lines=None)
    assert (len(result.files), result.truncated, result.more) == (3, True, True)


def test_a_whole_name_is_found_among_many_namesakes(tmp_path):
    files = {f"d{n}/{name}": "x\n" for n in range(40) for name in ("core.c", "ring_test_data.c")}
    index = make_index(tmp_path, files | {"tests/deep/ring.c": "", "tests/deep/core.c": "x\n"})
    assert index.search("ring").named_files[0] == "tests/deep/ring.c"
    assert index.search("deep/core.c:1").places == [NamedPlace("tests/deep/core.c", 1, text="x")]


def test_a_common_word_is_ranked_like_a_rare_one(tmp_path, monkeypatch):
    texts = ["int f() { return Word; }", "// Word", "int g() { return word; }"]
    index = make_index(tmp_path, {f"{'tests' if n % 4 else 'src'}/{n}.c": texts[n % 3] for n in range(60)})
    expected = paths(index.search("Word", limit=None))
    monkeypatch.setattr("xref.store.filesets.FEW", 0)
    monkeypatch.setattr("xref.store.snapshot._FIRST_WINDOW", 4)
    assert paths(index.search("Word", limit=None)) == expected


def test_facets(many):
    facets = many.facets("needle")
    assert (facets.languages, facets.is_exact) == ([("text", 300)], True)
    assert facets.folders == [*((f"d{n}", 43) for n in range(6)), ("d6", 42)]
    assert many.facets('"needle 7 thread"').folders == []


def test_sort_orders(tmp_path):
    root = write_tree(tmp_path / "tree", {"b.c": "int word;", "a/z.txt": "word", "c.txt": "word "})
    for age, path in enumerate(["c.txt", "a/z.txt", "b.c"]):
        os.utime(root / path, (10**9 - age, 10**9 - age))
    index = index_tree(root, tmp_path)
    assert paths(index.search("word", sort="path")) == ["a/z.txt", "b.c", "c.txt"]
    assert paths(index.search("word", sort="modified")) == ["c.txt", "a/z.txt", "b.c"]


SOURCE = """namespace ops {
// é
#ifdef FAST
void Norm::launch() {
  /* é */ bool dense = t.dense();
  go();
}
#endif
}
"""


def test_a_hit_and_its_context(tmp_path):
    index = make_index(tmp_path, {"norm.cpp": SOURCE})
    [hit] = index.search("dense").files[0].hits
    assert (hit.line, hit.spans, hit.kind) == (5, [(16, 21), (26, 31)], "local")
    assert (hit.condition, hit.scope) == ("defined(FAST)", Scope("launch", "ops::Norm::launch", 4))
    around = index.search("dense", context=1).files[0].context
    assert [(line.line, line.text) for line in around] == [(4, "void Norm::launch() {"), (6, "  go();")]
    assert [line.line for line in index.search("dense", whole_function=True).files[0].context] == [4, 6, 7]
    assert [line.line for line in index.search("ops", context=99).files[0].context] == list(range(2, 10))


def test_context_reaches_into_chunks_without_a_hit(tmp_path):
    text = "".join(f"row {number} {'.' * 500}\n" for number in range(1, 400))
    found = make_index(tmp_path, {"a.txt": text}).search("200", context=150).files[0]
    assert [line.text.split()[1] for line in found.context] == [str(n) for n in range(50, 351) if n != 200]


def test_a_huge_line_is_shown_as_a_window(tmp_path):
    index = make_index(tmp_path, {"a.txt": "é, " * 300_000 + "needle" + ", é" * 300_000})
    [hit] = index.search("needle").files[0].hits
    [(start, end)] = hit.spans
    assert hit.text[start - 1 : end - 1] == "needle" and len(hit.text) <= 1000 and hit.is_cut
    assert hit.text_column + start - 1 == 900_001
    assert len(index.search("é").files[0].hits[0].spans) <= 64


def test_copies_fold_into_the_first(tmp_path):
    index = make_index(
        tmp_path, {"a.c": "int half;", "x/a.c": "int half;", "x/y/a.c": "int half;", "b.c": "// half"}
    )
    folded = index.search("half", fold_copies=True)
    assert [(file.path, file.copies) for file in folded.files] == [("a.c", ["x/a.c", "x/y/a.c"]), ("b.c", [])]
    assert paths(index.search("half", fold_copies=True, offset=1)) == ["b.c"]
    assert not index.search("half -path:b.c", fold_copies=True, limit=1).more
    assert index.search("half -path:y/", fold_copies=True).files[0].copies == ["x/a.c"]
    assert len(index.search("half").files) == 4


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    files = {
        "ops/cuda/Lerp.cu": "int one;\nint two;\n",
        "ops/cpu/lerp_kernel.cpp": "bool is_dense();\nstruct DenseBlock { int rows; void reshape() {} };\n",
        "old/Lerp.cu": "int one;\nint three;\n",
    }
    return make_index(tmp_path_factory.mktemp("small"), files)


def test_files_are_offered_by_name(small):
    result = small.search("lerp")
    assert (result.files, result.named_files) == (
        [],
        ["old/Lerp.cu", "ops/cuda/Lerp.cu", "ops/cpu/lerp_kernel.cpp"],
    )
    assert small.search("lerp -path:old lang:cuda").named_files == ["ops/cuda/Lerp.cu"]
    assert small.search("cuda/lerp.cu").named_files == ["ops/cuda/Lerp.cu"]
    assert small.search("lerp kernel").named_files == ["ops/cpu/lerp_kernel.cpp"]


@pytest.mark.parametrize(
    "place", ["cuda/Lerp.cu:2", "/src/ops/cuda/Lerp.cu:2:7:", "C:\\ops\\cuda\\Lerp.cu(2):"]
)
def test_a_place_offers_its_line(small, place):
    found = small.search(place).places
    assert [(each.path, each.line, each.text) for each in found] == [("ops/cuda/Lerp.cu", 2, "int two;")]


def test_a_place_may_be_ambiguous_or_past_the_end(small):
    assert len(small.search("Lerp.cu:1").places) == 2
    assert small.search("Lerp.cu:3").places == []


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("dense", ["*dense*"]),
        ("three", []),
        ("DensBlock lang:cpp", ["DenseBlock lang:cpp"]),
        ("def:reshpae", ["def:reshape"]),
        ("def:is_dense", ["is_dense"]),
        ("def:denseblock", ["def:DenseBlock", "denseblock"]),
        ("def:rows lang:cuda", ["def:rows"]),
        ("reshpae lang:cuda", []),
    ],
)
def test_alternatives(small, query, offered):
    assert [each.query for each in small.search(query).alternatives] == offered


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("int dense", [("int DenseBlock", "struct")]),
        ("three dense", []),
        ("def:is_d", []),
        ("call:res", []),
        ("(def:res", [("(def:reshape", "method")]),
        ("DenseBlock::r", [("DenseBlock::reshape", "method"), ("DenseBlock::rows", "field")]),
        ("-pa", [("-path:", "filter")]),
        ("in:c", [("in:code", "filter"), ("in:comment", "filter")]),
        ("lang:cu", [("lang:cuda", "filter")]),
        ("path:op", [("path:ops/", "path")]),
        ("path:ops/c", [("path:ops/cpu/", "path"), ("path:ops/cuda/", "path")]),
        ("lerp_", [("path:ops/cpu/lerp_kernel.cpp", "path")]),
        ("", []),
        ("dense ", []),
    ],
)
def test_suggestions(small, typed, completed):
    assert [(each.query, each.kind) for each in small.suggest(typed).suggestions] == completed


def test_a_filter_alone_counts_exactly(tmp_path):
    files = {f"a{n}.c": f"#{'ifndef' if n % 3 else 'ifdef'} FAST\nint a{n};\n#endif\n" for n in range(120)}
    result = make_index(tmp_path, files).search("only:FAST", limit=2)
    assert (result.total_files, result.total_is_exact) == (40, True)


@pytest.mark.parametrize("name", ["TEST(Pool, Grows)", "TEST(Pool,Grows)", "TEST(Pool, *)", "test(*grows)"])
def test_scope_takes_the_name_of_a_test(tmp_path, name):
    index = make_index(tmp_path, {"a.cpp": "TEST(Pool, Grows) { use(); }\nTEST(Ring, Wraps) { use(); }\n"})
    assert [hit.line for hit in index.search(f'use scope:"{name}"').files[0].hits] == [1]
