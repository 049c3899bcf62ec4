"""The pages at a revision, without JavaScript."""

from urllib.parse import parse_qs, urljoin, urlsplit

import pytest

from tests.pages.conftest import Reader
from tests.revisions.releases import releases


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return Reader(releases(tmp_path_factory.getbasetemp()).index)


@pytest.mark.parametrize(
    "address",
    [
        "/?",
        "/xref/lib/?",
        "/xref/app/old.cpp?",
        "/search?q=scale&",
        "/facets?q=scale&",
        "/more/lib/geo.cpp?q=scale&",
        "/find?q=gone&",
        "/card/app/old.cpp?at=3:26&",
        "/symbol/lib/geo.cpp?at=5:5&tab=callers&",
        "/includers/lib/geo.h?",
        "/diagram?of=main&kind=callees&",
        "/diagram?of=main&kind=paths&to=helper&",
        "/kernels?target=run&",
        "/trace?text=gone.cpp:2:5: error: no&",
        "/help?",
        "/advanced?",
        "/status?",
    ],
)
def test_every_link_and_form_keeps_the_revision(reader, address):
    page = reader.open(f"{address}r=v1.1")
    targets = [one.get("href") or one["data-load"] for one in page.select("a[href], [data-load]")]
    links = [urlsplit(urljoin(address, each)) for each in targets if not each.startswith("#")]
    assert links and [one.geturl() for one in links if parse_qs(one.query).get("r") != ["v1.1"]] == []
    assert all(form.select_one("[name=r]")["value"] == "v1.1" for form in page.select("form"))


def test_a_file_is_that_of_the_revision_and_can_be_followed(reader):
    page = reader.open("/xref/app/old.cpp?r=v1.1")
    name = page.find("a", string="scale")["href"]
    assert reader.client.get(f"/xref/app/old.cpp{name}").location == "/xref/lib/geo.cpp?r=v1.1#5"
    assert "needle" in reader.client.get("/raw/lib/geo.cpp?r=v1.1").text
    assert reader.client.get("/download/logo.png?r=v1.1").data.endswith(b"old")
    assert "binary" in reader.open("/xref/logo.png?r=v1.1").text
    assert reader.client.get("/xref/app/main.cpp?r=v1.1").location == "/xref/app/old.cpp?r=v1.1"
    assert reader.texts(reader.open("/history/lib/geo.cpp?r=v1.1"), ".message > a") == [
        "Release v1.1",
        "Release v1.0",
    ]
    assert "Not committed" not in reader.open("/xref/lib/geo.cpp?r=v1.1&a=true").text
    permanent = reader.open("/permalink/lib/geo.cpp?r=v1.1")
    assert reader.texts(permanent, "#revision-link") == ["v1.1"]


def test_one_that_is_not_indexed_opens_through_history_and_says_how_to_add_it(reader):
    page = reader.open("/xref/lib/gone.cpp?r=old")
    assert "needle" in page.select_one("#src").text and "--revisions old" in page.text
    assert "--revisions old" in reader.open("/search?q=a&r=old", 404).text


def test_a_file_that_is_not_there_says_where_it_is(reader):
    page = reader.open("/xref/lib/gone.cpp?r=v1.10", 404)
    assert "It is in v1.0 to v1.2." in page.text
    assert "needle" in reader.follow(page, "Open it in v1.2").text


def test_results_of_many_revisions_lead_each_to_its_own(reader):
    page = reader.open("/search", q="needle rev:*", sort="path")
    assert reader.texts(page, ".ranges") == ["v1.1", "v1.0 to v1.2", "v1.10"]
    assert [one["href"] for one in page.select(".hit > a")][:2] == [
        "/xref/lib/geo.cpp?r=v1.1#6",
        "/xref/lib/gone.cpp?r=v1.2#2",
    ]
    assert "size*2" in reader.open("/more/lib/geo.cpp", q="size rev:*", **{"in": "v1.1"}).text
    assert reader.open("/search", q="legacy rev:v1.0").select_one(".dir a")["href"] == "/xref/lib/?r=v1.0"


@pytest.mark.parametrize(
    ("page", "line", "to", "expected"),
    [
        ("/xref/lib/geo.cpp?r=v1.0", 6, "v1.1", "/xref/lib/geo.cpp?r=v1.1#8"),
        ("/xref/lib/geo.cpp?r=v1.0", 6, "v1.10", "/xref/lib/more.cpp?r=v1.10#3"),
        ("/xref/app/old.cpp?r=v1.0", 0, "", "/xref/app/main.cpp"),
        ("/xref/lib/?r=v1.0", 0, "old", "/xref/lib/?r=old"),
        ("/search?q=scale+rev:v1.*&offset=25&sort=path", 0, "v1.2", "/search?q=scale&sort=path&r=v1.2"),
        ("/symbol/lib/geo.cpp?at=6:5&tab=callers&r=v1.0", 0, "", "/symbol/lib/more.cpp?at=3:5&tab=callers"),
        ("/symbol/lib/geo.cpp?at=7:6&r=v1.0", 0, "v1.2", "/timeline?name=geo::legacy&missing=true&r=v1.2"),
        ("/diagram?of=app/main.cpp:3:5&open=x", 0, "v1.0", "/diagram?of=app/old.cpp:3:5&r=v1.0"),
        ("//elsewhere.example/", 0, "v1.0", "/?r=v1.0"),
    ],
)
def test_switching_keeps_the_place(reader, page, line, to, expected):
    assert (
        reader.client.get("/switch", query_string={"page": page, "line": line, "to": to}).location == expected
    )
    reader.open(expected.partition("#")[0])


def test_the_list_of_revisions(reader, monkeypatch):
    page = reader.open(reader.open("/xref/tool.py").select_one("#revision-link")["href"])
    assert reader.texts(page, ".revision b") == ["Today", "v1.10", "v1.2", "v1.1", "v1.0"]
    assert "@cache" not in reader.follow(page, "v1.0").text
    assert reader.texts(reader.open("/revisions?q=v1.1"), ".revision b") == ["v1.1", "v1.10"]
    monkeypatch.setattr("web.pages.revisions._LISTED", 2)
    assert reader.texts(reader.open("/revisions?r=v1.0"), ".revision b") == ["Today", "v1.1", "v1.0"]


def test_the_timeline(reader):
    page = reader.open("/symbol/lib/geo.cpp?at=4:5&tab=timeline")
    assert reader.texts(page, "summary b") == ["v1.0", "v1.2", "v1.10", "Today"]
    assert "return size * 3;" in reader.texts(page, ".text.added")
    assert len(reader.follow(page, "With").select(".timeline h2")) == 2
    assert "geo::legacy is not in v1.2." in reader.open("/timeline?name=geo::legacy&missing=true&r=v1.2").text
