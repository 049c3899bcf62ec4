import pytest
from bs4 import BeautifulSoup

from web.pages.formats import with_links


def test_history_follows_a_rename_and_the_first_revision_opens(reader, repository):
    page = reader.open("/history/app/main.cpp")
    assert [row["id"] for row in page.select("#revisions tbody tr")] == repository.revisions[::-1]
    assert "renamed from app/old.cpp" in page.text
    first = reader.open(page.select("#revisions tr")[-1].find("a", string="View")["href"])
    assert "area(0)" in first.find(id="7").text
    assert not first.select("#src a[href^='?at']")  # The index knows nothing of that text.
    assert "area(0)" in reader.client.get(first.find("a", string="Raw")["href"]).text


def test_the_history_of_a_file_that_is_gone_has_no_dead_links(reader):
    for link in reader.open("/history/app/old.cpp").select(".bar a[href^='/xref'], #revisions a"):
        assert reader.client.get(link["href"]).status_code == 200, link


def test_history_is_paged(reader, repository):
    page = reader.follow(reader.open("/history/", limit=2), "Older")
    assert [row["id"] for row in page.select("#revisions tbody tr")] == repository.revisions[:1]


def test_comparing_across_a_rename(reader, repository):
    page = reader.open("/diff/app/main.cpp", r1=repository.revisions[0], r2=repository.revisions[2])
    (row,) = page.select("#difftable tr[data-step]")
    assert reader.texts(row, "td") == ["7", "sum += shape.area(0);", "7", "sum += shape.area(1);"]
    assert reader.texts(row, "mark") == ["0", "1"]
    unified = reader.follow(page, "Unified")
    changed = [reader.texts(cell.parent, "td") for cell in unified.select(".text.removed, .text.added")]
    assert changed == [["7", "", "sum += shape.area(0);"], ["", "7", "sum += shape.area(1);"]]
    assert len(reader.follow(page, "Whole file").select("#difftable tr:not(.hunk)")) == 11
    assert "+  sum += shape.area(1);" in reader.client.get(page.find("a", string="Patch")["href"]).text


def test_a_long_diff_is_paged(reader, repository, monkeypatch):
    monkeypatch.setattr("web.pages.diffs._LINES_PER_PAGE", 8)
    page = reader.open("/diff/geo/shape.h", r2=repository.revisions[0])
    numbers = reader.texts(page, "td.l") + reader.texts(reader.follow(page, "Next"), "td.l")
    assert numbers == [str(line) for line in range(1, 14)]


def test_annotate_names_the_commit_of_each_run_of_lines(reader, repository):
    page = reader.open("/xref/app/main.cpp", a="true")
    start, _, mend = repository.revisions
    runs = {cell.parent["id"]: cell.a["href"].partition("r=")[2] for cell in page.select("span.blame.first")}
    assert runs == {"1": start, "7": mend, "8": start}
    assert "area(0)" in reader.open(page.find(id="7").select_one("a.before")["href"]).find(id="7").text


def test_a_commit_shows_its_changes(reader, repository):
    page = reader.open("/commit/", r=repository.revisions[2])
    assert reader.texts(page, ".text.added") == ["sum += shape.area(1);"]
    renaming = reader.follow(page, repository.revisions[1][:8])
    assert "app/old.cpp → app/main.cpp" in renaming.select_one(".changed").text


def test_a_permalink_to_an_unchanged_file_keeps_its_names_linked(reader, repository):
    address = reader.client.get("/permalink/app/main.cpp").location
    assert address == f"/xref/app/main.cpp?r={repository.revisions[2]}"
    assert reader.open(address).select("#src a[href^='?at']")


def test_a_permalink_tells_of_changes_that_are_not_committed(reader, repository, monkeypatch):
    address = "/permalink/app/main.cpp?part=true"
    assert not reader.client.get(address).json["is_edited"]
    monkeypatch.setattr(repository.index, "head_revision", lambda path: repository.revisions[1])
    assert reader.client.get(address).json["is_edited"]


def test_a_search_of_commit_messages_links_to_the_commit(reader):
    page = reader.open("/search", q="hist:rename")
    assert reader.open(page.select_one(".commits a")["href"]).h1.text == "Rename the program"


@pytest.mark.parametrize("revision", ["--output=x", "0" * 40, "no such"])
@pytest.mark.parametrize("address", ["/xref/long.c?r=", "/raw/long.c?r=", "/commit/?r=", "/diff/long.c?r2="])
def test_a_bad_revision_is_refused(reader, address, revision):
    assert reader.client.get(address + revision).status_code in (400, 404)


@pytest.mark.parametrize(("path", "back"), [("app/main.cpp", 1), ("app/old.cpp", 2)])
def test_a_permalink_pins_a_revision_that_moves_even_if_the_file_is_gone(reader, repository, path, back):
    address, revision = f"/permalink/{path}?r=HEAD~{back}", repository.revisions[-1 - back]
    assert reader.client.get(address).location == f"/xref/{path}?r={revision}"
    assert reader.client.get(f"{address}&part=true").json["address"] == f"/xref/{path}?r={revision}"


def test_an_old_link_to_a_file_that_is_gone_leads_to_its_history(reader, reader_of):
    history = reader.follow(reader.open("/xref/app/old.cpp", 404), "Look for it in git")
    assert "Rename the program" in history.select_one("#revisions").text
    assert "history" not in reader_of({"a.c": ""}).open("/xref/b.c", 404).main.text


def test_addresses_in_a_commit_message_are_links_and_the_rest_stays_text():
    html = with_links(
        '<b> model.net (see https://example.org/pull/1?a=1&b=2). "http://example.org/"onclick=x'
    )
    message = BeautifulSoup(html, "html.parser")
    assert [tag["href"] for tag in message.find_all()] == [
        "https://example.org/pull/1?a=1&b=2",
        "http://example.org/",
    ]
    assert message.text.startswith("<b> model.net (see https://example.org/pull/1?a=1&b=2). ")
