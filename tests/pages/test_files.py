import os
import sys
from urllib.parse import urljoin

import pytest

from web.pages.paging import PAGE_LINES


def click(reader, path, line, name):
    """Where the link of a name leads."""
    link = next(a for a in reader.open(f"/xref/{path}").find(id=str(line)).select("a") if name in a.text)
    return reader.client.get(f"/xref/{path}{link['href']}").location


def test_a_name_with_one_sure_definition_jumps(reader):
    assert click(reader, "app/main.cpp", 3, "area") == "/xref/geo/shape.cpp#3"
    assert click(reader, "app/main.cpp", 5, "count") == "/xref/app/main.cpp#2"
    assert click(reader, "app/main.cpp", 1, "shape.h") == "/xref/geo/shape.h"


def test_an_include_from_outside_the_tree_says_so(reader_of):
    reader = reader_of({"a.c": "#include <sys/types.h>\n"})
    assert "sys/types.h is not in this tree" in reader.open("/card/a.c?at=1:11").text
    finder = reader.open(click(reader, "a.c", 1, "types"))
    assert "not in this tree" in finder.main.text and finder.main.input["value"] == "types.h"


def test_several_definitions_give_a_list_and_a_preferred_folder_orders_it(reader):
    address = click(reader, "app/main.cpp", 9, "pick")
    assert sorted(a["href"] for a in reader.open(address).select(".row")) == [
        "/xref/arm/pick.c#1",
        "/xref/x86/pick.c#1",
    ]
    for folder in ("x86", "arm"):
        page = reader.follow(reader.open(f"/xref/{folder}/"), "Prefer this folder")
        assert reader.open(address).select_one(".row")["href"] == f"/xref/{folder}/pick.c#1"
    assert not reader.follow(page, "Prefers arm").select(".preferred")


def test_preferring_a_folder_never_leads_off_the_site(reader):
    assert (
        reader.client.get("/prefer/arm", headers={"Referer": "http://localhost.example/"}).location
        == "/xref/arm/"
    )


def test_a_definition_lists_references_by_role_and_function(reader):
    page = reader.open(click(reader, "geo/shape.cpp", 3, "area"))
    sections = {found.summary.contents[0].strip(): found for found in page.select(".panel details")}
    assert list(sections)[:2] == ["Definitions", "Declarations"]
    assert reader.texts(sections["Calls"], ".l") == ["3", "7"]
    assert reader.texts(sections["Calls"], "h3") == ["in total"]
    assert reader.texts(reader.follow(page, "Callers"), ".row code") == ["total", "total"]
    assert reader.follow(page, "Implementations").select_one(".row")["href"] == "/xref/geo/shape.h#10"


def test_many_references_are_paged_and_can_be_narrowed_by_role(reader_of):
    reader = reader_of({"a.c": "int level;\nvoid f(void) {\n" + "g(level);\n" * 120 + "level = 1;\n}\n"})
    page = reader.open("/symbol/a.c?at=1:5")
    assert len(page.select(".row")) + len(reader.follow(page, "Next").select(".row")) == 122
    assert reader.texts(reader.follow(page, "Writes"), ".row code") == ["level = 1;"]


def test_a_class_lists_its_subclasses_and_a_header_its_includers(reader):
    page = reader.follow(reader.open(click(reader, "geo/shape.h", 3, "Shape")), "Hierarchy")
    assert reader.texts(page, "h3") == ["geo::Square"]
    includers = reader.follow(reader.open("/xref/geo/shape.h"), "Included by")
    assert sorted(reader.texts(includers, ".row .place")) == ["app/main.cpp", "geo/shape.cpp"]


def test_a_kernel_lists_its_launches(reader):
    page = reader.follow(reader.open(click(reader, "ops/cuda/fill.cu", 1, "fill")), "Launches")
    assert page.select_one("h1 .kind").text == "kernel"
    assert "<<<4, 256, 0, stream>>>" in reader.texts(page, ".row small")


def test_twins_link_to_each_other_and_their_diff_plays_renames_down(reader):
    generated = reader.open("/xref/ops/hip/fill.hip")
    assert "generated from ops/cuda/fill.cu" in generated.select_one(".banner").text
    assert "twin is ops/hip/fill.hip" in reader.open("/xref/ops/cuda/fill.cu").select_one(".banner").text
    page = reader.follow(generated, "Compare them")
    assert reader.texts(page, ".text.removed") == ["int warp = 32;"]
    assert reader.texts(page, ".renamed mark") == ["cudaStream_t", "hipStream_t"]
    reader.open("/twin/app/main.cpp", 404)


def test_conditions_are_marked_in_the_file(reader):
    page = reader.open("/xref/app/main.cpp")
    marked = {row["id"] for row in page.select("#src .if")}
    assert {"5", "7"} <= marked and not {"3", "9"} & marked
    assert page.find(id="6").select_one("[data-note]")["data-note"] == "!defined(FAST)"


def test_the_outline_and_anchors_of_definitions(reader):
    page = reader.open("/xref/geo/shape.h")
    assert reader.texts(page, ".outline a") == ["geo", "Shape", "area", "Square", "area", "side"]
    assert page.select_one("#src a[name=Square]").parent["id"] == "8"


def test_a_long_file_opens_in_pages_and_hits_link_to_the_right_one(reader):
    assert reader.client.get("/xref/long.c").text.count('<a class="l"') == PAGE_LINES
    address = reader.open("/search", q="walk105").select_one("a.s")["href"]
    assert "walk105" in reader.open(address).find(id=address.partition("#")[2]).text
    assert reader.client.get("/xref/long.c?symbol=walk105").location == address


ODD_NAMES = [
    "a b.c",
    "a#b.c",
    "50%41.c",
    "what?.c",
    "q\"u'o.c",
    "é张.c",
    "-rf.c",
    "a+b&c=d.c",
    "x@1.c",
    "d #/in.c",
]
if sys.platform == "linux":
    ODD_NAMES += ["back\\slash.c", "line\nbreak.c", os.fsdecode(b"bad\xff.c")]


def test_odd_file_names_work_in_links_and_headers(reader_of):
    reader = reader_of({name: f"int needle = {n};\n" for n, name in enumerate(ODD_NAMES)})
    contents = set()
    for result in reader.open("/search", q="needle").select("tr.result"):
        address = result.select_one("td.f > a")["href"]
        page = reader.open(address)
        reader.open(urljoin(address, page.select_one("#src a.d")["href"]))
        reader.open(page.select(".crumbs a")[-2]["href"])
        download = reader.client.get(result.select("td.q a")[-1]["href"])
        assert download.headers["Content-Disposition"].startswith("attachment; filename")
        contents.add(download.text)
    assert len(contents) == len(ODD_NAMES)


@pytest.mark.parametrize(
    "content", [b"\xef\xbb\xbfint a;\r\n", "int é;\r".encode("utf-16"), b"// caf\xe9\nint a;"]
)
def test_downloads_are_byte_for_byte(reader_of, content):
    client = reader_of({"a.c": content}).client
    assert client.get("/download/a.c").data == client.get("/raw/a.c").data == content


def test_raw_is_plain_text_whatever_the_file_and_can_be_cached(reader_of, hostile):
    client = reader_of({"page.html": hostile.script}).client
    reply = client.get("/raw/page.html")
    assert reply.content_type == "text/plain; charset=utf-8"
    assert (
        client.get(
            "/raw/page.html", headers={"If-Modified-Since": reply.headers["Last-Modified"]}
        ).status_code
        == 304
    )


def test_an_empty_file(reader_of):
    assert "This file is empty" in reader_of({"a.c": "", "b.c": "x"}).open("/xref/a.c").text


@pytest.mark.parametrize("route", ["xref", "raw", "download", "includers"])
@pytest.mark.parametrize("path", ["missing.c", ".git/config", "%2e%2e/shapes/long.c"])
def test_only_indexed_files_are_served(reader, route, path):
    assert reader.client.get(f"/{route}/{path}").status_code in (400, 404)


@pytest.mark.parametrize("query", ["at=x", "at=999:1", "at=0:0", "line=0", "a=perhaps"])
def test_a_bad_place_is_refused(reader, query):
    assert reader.open(f"/xref/app/main.cpp?{query}", 400).select_one("[role=alert]").text


def test_a_folder_lists_its_entries(reader):
    for address in ("/xref/geo", "/xref/geo/"):
        rows = [reader.texts(row, "td")[:4] for row in reader.open(address).select("#dirlist tbody tr")]
        assert rows == [["shape.cpp", "C++", "", "6"], ["shape.h", "C++", "", "13"]]
    assert reader.texts(reader.open("/xref/geo/"), ".facts") == ["2 files · 19 lines"]


def test_a_readme_is_rendered_without_its_html_or_its_images(reader_of, hostile):
    text = (
        f"# Title\n{hostile.script}\n\ntext <img src=x onerror=f()> [a](javascript:f()) [up](../a.c#3)"
        " ![logo](http://example.org/a.png)\n\n|a|\n|-:|\n|b|\n\n```c\nint x; // <b>\n```\n"
    )
    reader = reader_of({"docs/README.md": text, "a.c": "x"})
    readme = reader.open("/xref/docs/").select_one(".prose")
    assert readme.h1.text == "Title" and readme.h1.a["name"] == "title"
    assert not readme.select("script, img, b, [style], [onerror]")
    assert [a["href"] for a in readme.select("a[href]")] == ["/xref/a.c#3"]
    assert readme.pre.text == "int x; // <b>"
    assert reader.follow(reader.open("/xref/docs/README.md"), "Preview").select_one(".prose h1")


def test_the_file_finder(reader):
    assert reader.open("/find", q="appmain").select_one("main .found a")["href"] == "/xref/app/main.cpp"


def test_every_link_carries_the_prefix(repository):
    from bs4 import BeautifulSoup

    from tests.support import make_client

    client, head = make_client(repository.index, prefix="/source"), repository.revisions[-1]
    pages = (
        "/ /help /search?q=area /facets?q=area /xref/ /xref/app/main.cpp?a=true /card/app/main.cpp?at=3:22"
    )
    pages += (
        f" /symbol/app/main.cpp?at=3:22 /history/app/main.cpp /commit/?r={head} /diff/app/main.cpp?r2={head}"
    )
    for address in pages.split():
        reply = client.get(f"/source{address}")
        assert reply.status_code == 200
        for tag in BeautifulSoup(reply.text, "html.parser").find_all():
            for name in {"href", "src", "action", "data-load", "data-destination"} & tag.attrs.keys():
                assert tag[name].startswith(("/source/", "#", "?")), (address, tag[name])


@pytest.mark.parametrize(
    "address", ["/xref/app/main.cpp", "/raw/long.c", "/s?defs=total", "/api/v1/projects"]
)
def test_a_page_does_not_wait_for_the_counts_of_the_whole_tree(reader, repository, monkeypatch, address):
    monkeypatch.setattr(repository.index, "status", None)
    assert reader.client.get(address, follow_redirects=True).status_code == 200
