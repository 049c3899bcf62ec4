import pytest

import xref
from tests import support
from tests.pages.conftest import PROJECT_FILES


def test_results_are_grouped_by_folder_with_scopes_kinds_and_conditions(reader):
    page = reader.open("/search", q="area")
    assert reader.texts(page, "tr.dir a:first-child") == ["geo/", "app/"]
    assert "3 files" in page.select_one("p.pagetitle").text
    main = page.select("tr.result")[-1]
    assert [(a.text, a["href"]) for a in main.select("td.q a")] == [
        ("H", "/history/app/main.cpp"),
        ("A", "/xref/app/main.cpp?a=true"),
        ("D", "/download/app/main.cpp"),
    ]
    assert [a["href"] for a in main.select("code.con a.s")] == [
        "/xref/app/main.cpp#3",
        "/xref/app/main.cpp#7",
    ]
    assert reader.texts(main, "mark") == ["area", "area"]
    assert (main.select_one("a.scope").text, main.select_one("a.scope")["href"]) == (
        "in total()",
        "/xref/app/main.cpp#2",
    )
    assert reader.texts(main, ".condition") == ["#if !defined(FAST)"]
    assert "method" in reader.texts(page, ".con .kind")
    assert {"geo::Shape::area", "geo::Square::area"} == set(reader.texts(page, ".definitions b"))


@pytest.mark.parametrize(
    ("query", "names"),
    [("side", ["geo::Square::side"]), ("def:pick path:arm", ["pick"]), ("count", []), ("double area", [])],
)
def test_the_definitions_on_top_are_those_of_a_name_and_not_locals(reader, query, names):
    assert reader.texts(reader.open("/search", q=query), ".definitions b") == names


def test_a_type_as_scope_has_no_brackets(reader):
    assert "in geo::Square" in reader.texts(reader.open("/search", q="side"), "a.scope")


def test_ten_lines_then_a_link_to_all(reader_of):
    reader = reader_of({"a.c": "needle;\n" * 14, "a.c.orig": "needle\n"})
    page = reader.open("/search", q="needle lang:c")
    assert len(page.select(".hit")) == 10
    assert len(reader.follow(page, "Show all 14 lines").select(".hit")) == 14


def test_paging_reaches_every_file_once(reader_of):
    reader = reader_of({f"f{n}.c": f"needle {n}\n" for n in range(5)})
    page, seen = reader.open("/search", q="needle", limit=2, sort="path"), []
    while True:
        seen += reader.texts(page, "td.f > a")
        if not page.select("a[rel=next]"):
            break
        page = reader.follow(page, "Next")
    assert seen == [f"f{n}.c" for n in range(5)]
    assert "past the last result" in reader.open("/search", q="needle", offset=50).text


def test_context_and_whole_function(reader):
    page = reader.open("/search", q='"double sum"')
    assert reader.texts(page, "span.l") == ["3"]
    assert reader.texts(reader.follow(page, "Context"), "span.l") == list("123456")
    assert reader.texts(reader.follow(page, "Function"), "span.l") == [str(n) for n in range(2, 11)]


def test_copies_fold_into_one_result(reader):
    page = reader.open("/search", q="duplicated", sort="path")
    assert len(page.select("tr.result")) == 1
    assert reader.texts(page, ".copies") == ["also at two/copy.py"]


@pytest.mark.parametrize(("query", "literal"), [("pick OR duplicated", ""), ("int pick(void)", "true")])
def test_a_language_count_refines_the_whole_query(reader, query, literal):
    counts = reader.open("/facets", q=query, literal=literal)
    link = next(a for a in counts.select("main a") if a.span.text == "C")
    assert link.small.text.lstrip("~") == "2"
    assert sorted(reader.texts(reader.open(link["href"]), "tr.dir a:first-child")) == ["arm/", "x86/"]


def test_search_within_a_folder(reader):
    assert reader.open("/xref/arm/").select_one("input[name=within]")["value"] == "arm"
    page = reader.open("/search", q="pick", within="arm")
    assert reader.texts(page, "tr.dir") == ["arm/"]
    assert len(reader.follow(page, "in arm/").select("tr.dir")) == 3


def test_a_bad_query_keeps_its_text_and_offers_literal_mode(reader_of):
    reader = reader_of({"a.txt": "see /a(/ here\n"})
    page = reader.open("/search", 400, q="/a(/")
    assert page.select_one("#query-box")["value"] == "/a(/"
    assert reader.texts(reader.follow(page, "Take it as literal text"), "mark") == ["/a(/"]


def test_a_misspelling_offers_the_word(reader):
    assert "duplicated" in reader.texts(reader.open("/search", q="duplicatd"), ".alternatives code")


def test_a_place_offers_its_line(reader):
    assert reader.open("/search", q="main.cpp:7").select_one(".named a")["href"] == "/xref/app/main.cpp#7"


@pytest.mark.parametrize("arguments", [{"offset": "-1"}, {"limit": "0"}, {"limit": "9999"}, {"context": "x"}])
def test_a_bad_argument_is_named(reader, arguments):
    page = reader.open("/search", 400, q="area", **arguments)
    assert next(iter(arguments)) in page.select_one("[role=alert]").text


def test_outside_git_there_are_no_history_links(reader_of):
    reader = reader_of({"a.c": "int needle;\n"})
    assert reader.texts(reader.open("/search", q="needle"), "td.q a") == ["D"]
    assert not reader.open("/xref/a.c").select("#history-link, #annotate-link, #permanent-link")


def test_the_project_picker_narrows_a_search(reader_of):
    reader = reader_of(PROJECT_FILES)
    assert reader.texts(reader.open("/"), "select#project option") == ["blue", "green", "red"]
    page = reader.open("/search", q="needle", project="red")
    assert [box["value"] for box in page.select("#project-picker [checked]")] == ["red"]
    assert reader.texts(page, "#project-picker summary, td.f > a") == ["red", "red.c"]


def test_several_picked_projects_hold_for_the_links_that_refine_a_search(reader_of):
    reader, picked = reader_of(PROJECT_FILES), ["red", "blue"]
    page = reader.open("/search", q="needle", project=picked)
    refined = reader.follow(reader.follow(page, "Counts by language"), "Code")
    corrected = reader.follow(reader.open("/search", q="neddle", project=picked), "needle")
    for each in (
        page,
        refined,
        corrected,
        reader.open("/search", q="needle", project=picked, within="green"),
    ):
        assert sorted(reader.texts(each, "td.f > a")) == ["blue.c", "red.c"]
        assert reader.texts(each, "#project-picker summary") == ["2 projects"]
    assert corrected.select_one("#query-box")["value"] == "needle"
    assert reader.texts(reader.open("/search", q="needle", project=picked, within="red"), "td.f > a") == [
        "red.c"
    ]


def test_examples_come_from_the_headers_and_not_from_the_longest_tables(reader_of):
    table = "".join(f"#define REGISTER_{number} {number}\n" for number in range(500))
    reader = reader_of({"drivers/chip.h": table, "include/queue.h": "void drain_queue(void);\n"})
    assert reader.texts(reader.open("/"), ".examples code")[0] == "drain_queue"


def test_every_example_on_the_home_page_finds_something(corpus_index):
    from bs4 import BeautifulSoup

    page = BeautifulSoup(support.make_client(corpus_index).get("/").text, "html.parser")
    queries = [code.text for code in page.select(".examples code")]
    assert len(queries) >= 5 and "kind:kernel" in queries
    assert all(corpus_index.search(query).files for query in queries)


def test_every_query_in_the_help_is_accepted(reader):
    links = reader.open("/help").select(".syntax a")
    assert len(links) > 20
    for link in links:
        reader.open(link["href"])


def test_before_the_first_index_pages_show_progress(tmp_path):
    client = support.make_client(xref.Index(support.new_location(tmp_path)))
    for address, status in (("/", 200), ("/search?q=x", 503), ("/xref/a.c", 503)):
        reply = client.get(address)
        assert (reply.status_code, "<progress" in reply.text) == (status, True)


def test_a_definition_that_goes_on_past_its_line_says_so(reader_of):
    page = reader_of({"a.py": "def fill(\n    size,\n): ...\n"}).open("/search", q="fill")
    assert page.select_one(".definitions code > span").text == "def fill(…"
