"""The command, the search box and the page."""

import json

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from tests.support import make_client
from xref.cli import main
from xref.facade.pasted import MAX_BYTES

FRAME = "#1 0x4011 in tessel::Tensor::contiguous() const /ci/src/core/Tensor.cpp:56:3"
LOG = f"<b>it broke</b>\n{FRAME}\n#2 0x4011 in _start (/ci/demo+0x44f0)\n"
UNLABELLED = "transfer stopped at row 31 with status -17"


@pytest.fixture(scope="module")
def run(corpus_index):
    def invoke(command, *arguments, **options):
        location = corpus_index._engine.location
        return CliRunner().invoke(main, [command, "--index", location, "--no-update", *arguments], **options)

    return invoke


@pytest.fixture(scope="module")
def client(corpus_index):
    return make_client(corpus_index)


def page_of(reply):
    assert reply.status_code == 200, reply.location
    return BeautifulSoup(reply.text, "html.parser")


@pytest.mark.parametrize(
    "data", [LOG.encode(), LOG.replace("\n", "\r\n").encode("utf-16"), b"\xff\0" + LOG.encode()]
)
def test_the_command_reads_a_log_however_it_was_saved(run, data):
    done = run("trace", input=data)
    (line,) = done.stdout.splitlines()
    assert done.exit_code == 0
    assert line.endswith(
        "Tensor.cpp:56:3: return contiguous(Layout::Contiguous);  in tessel::Tensor::contiguous"
    )


def test_the_command_and_the_route_agree(run, client, tmp_path):
    (tmp_path / "log").write_text(LOG)
    answer = client.post("/api/trace", json={"text": LOG, "context": 0}).json
    assert json.loads(run("trace", str(tmp_path / "log"), "--json").stdout) == answer
    assert [(frame["line"], len(frame["places"])) for frame in answer["frames"]] == [(2, 1), (3, 0)]


def test_exit_statuses(run):
    assert run("trace", input="#2 0x4011 in _start (/ci/demo+0x44f0)").exit_code == 1
    too_much = run("trace", input="a" * (MAX_BYTES + 1))
    assert too_much.exit_code == 2 and "2 MB" in too_much.stderr


@pytest.mark.parametrize(
    ("query", "place"),
    [
        (FRAME, "Tensor.cpp:56:"),
        (UNLABELLED, "driver.c:37:"),
        ("_ZNK6tessel6Tensor5numelEv", "Tensor.cpp:47:"),
    ],
)
def test_search_takes_output_with_no_prefix(run, client, query, place):
    done = run("search", "--", query)
    assert done.exit_code == 0 and place in done.stdout and "Read as output" in done.stderr
    assert "Read as output" not in run("search", "-F", "--", query).stderr
    assert "files" in json.loads(run("search", "--json", "--", query).stdout)
    page = page_of(client.get("/search", query_string={"q": query}))
    assert page.select_one(".where").text.endswith(place.rstrip(":"))


def test_a_query_with_hits_stays_a_query(run, client):
    query = "no kernel is registered for this device"
    assert run("search", query).stderr == ""
    page = page_of(client.get("/search", query_string={"q": query}))
    assert page.select(".result") and not page.select(".where")
    card = page_of(client.get(page.select_one("main [data-load]")["data-load"]))
    assert card.select_one(".where").text.endswith("Dispatch.h:16")


def test_the_page_shows_the_text_as_pasted(client):
    page = page_of(client.post("/trace", data={"text": LOG + "x" * 600_000}))
    assert [pre.text.strip() for pre in page.select(".pasted pre")][:3] == LOG.splitlines()
    assert [a["href"] for a in page.select(".frame pre a")] == ["/xref/src/core/Tensor.cpp#56"]
    assert "_start" in page.select_one(".outside").text
    assert page.select_one(".there").text.split() == ["56", "return", "contiguous(Layout::Contiguous);"]
    assert client.post("/trace", data={"text": "a" * (MAX_BYTES + 1)}).status_code == 413


def test_lines_of_code_from_the_search_box_are_searched_for(client):
    code = "int64_t count = 1;\n  for (int64_t size : sizes_) {"
    reply = client.post("/trace", data={"text": code, "q": " ".join(code.split()), "sort": "path"})
    assert reply.status_code == 303 and reply.location.startswith("/search?q=int64_t+count")
    assert reply.location.endswith("&sort=path")
    assert page_of(client.post("/trace", data={"text": LOG, "q": " ".join(LOG.split())})).select(".frame")
