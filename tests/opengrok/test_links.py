"""Links to an OpenGrok server under /source, and where they lead."""

import re
from urllib.parse import unquote_plus
from xml.etree import ElementTree

import pytest

from tests.support import make_client, make_index

DIFF = "/diff/demo/src/box.cc?r1=%2Fdemo%2Fbox.cc%40FIRST&r2=/demo/src/box.cc@LAST"
NEW_DIFF = "/diff/src/box.cc?r1=FIRST&r2=LAST&old_path=box.cc"

REDIRECTS = {
    "/search?full=size&defs=&refs=&path=&hist=&type=&xrd=&nn=1&si=full&project=demo": "/search?q=size",
    "/search?q=size&project=demo": "/search?q=size",
    "/s?refs=size&project=demo,gone": "/search?q=ref:size",
    "/s?full=size&n=10&start=20&sort=lastmodtime": "/search?q=size&limit=10&offset=20&sort=modified",
    "/search?full=size&n=-1&start=x&sort=fullpath": "/search?q=size&sort=path",
    "/search?full=size+!width&type=python": "/search?q=size AND NOT width lang:python",
    "/search?full=&defs=&project=demo": "/",
    "/s?defs=measure&project=demo": "/xref/src/use.cc#1",
    "/search?full=heavy": "/xref/src/use.cc#2",
    "/s?defs=measure&xrd=1": "/search?q=def:measure",
    "/search?full=heavy&hist=box": "/search?q=heavy hist:box",
    "/xref/demo/src/box.cc": "/xref/src/box.cc",
    "/xref/demo//src/box.cc?r=FIRST&a=true": "/xref/src/box.cc?r=FIRST&a=true",
    "/xref/demo/src/box.cc?r=LAST&fi=size": "/xref/src/box.cc?r=LAST#size",
    "/xref/src/box.cc?h=4": "/xref/src/box.cc#4",
    "/xref/demo/src/use.cc?mo=38": "/xref/src/use.cc#1",
    "/xref/demo/src/use.cc?mo=39": "/xref/src/use.cc#2",
    "/xref/demo/src/use.cc?mo=9999": "/xref/src/use.cc#3",
    "/xref": "/xref/",
    "/xref/demo/": "/xref/",
    "/xref/demo/src/": "/xref/src/",
    "/history/demo/src/box.cc?n=1&start=1&r1=1&r2=0": "/history/src/box.cc?limit=1&offset=1",
    "/history/demo": "/history/",
    DIFF: f"{NEW_DIFF}&view=split",
    f"{DIFF}&format=udiff&full=1": f"{NEW_DIFF}&view=unified&full=1",
    f"{DIFF}&format=t": f"{NEW_DIFF}&view=patch",
    f"{DIFF}&action=download": f"{NEW_DIFF}&view=patch",
    f"{DIFF}&format=o": "/xref/box.cc?r=FIRST",
    f"{DIFF}&format=new": "/xref/src/box.cc?r=LAST",
    "/raw/demo/src/box.cc?r=FIRST": "/raw/src/box.cc?r=FIRST",
    "/download/demo/src/box.cc": "/download/src/box.cc",
    "/more/demo/src/box.cc?full=int&defs=&project=demo": "/more/src/box.cc?q=int",
    "/help.jsp": "/advanced#syntax",
}


def with_revisions(demo, address):
    return re.sub("FIRST|LAST", lambda name: demo.names[name[0]][:8], address)


@pytest.mark.parametrize("old", REDIRECTS)
def test_an_old_link_leads_to_a_page_in_one_step(demo, old):
    response = demo.get(with_revisions(demo, old))
    assert response.status_code == 302, response.text
    assert unquote_plus(response.location) == "/source" + with_revisions(demo, REDIRECTS[old])
    assert demo.client.get(response.location).status_code == 200


def test_a_proxy_may_strip_the_prefix(demo):
    assert demo.client.get("/s?refs=size").location == "/source/search?q=ref%3Asize"


def test_chosen_projects_go_to_the_picker(two_projects):
    assert two_projects.get("/source/s?full=shared&project=beta").location.endswith("?q=shared&project=beta")
    assert two_projects.get("/source/search?q=shared&project=beta").status_code == 200
    assert two_projects.get("/source/xref/alpha/src/a.c").status_code == 200
    form = two_projects.get("/source/advanced?project=beta").text
    assert '<option value="beta" selected>' in form and '<option value="alpha">' in form


def test_a_bad_query_gets_a_page_that_names_the_cause(demo):
    response = demo.get("/search?full=<script>:x")
    assert response.status_code == 400
    assert "the field `&lt;script&gt;` is not supported" in response.text


def test_the_advanced_form_has_the_six_fields(demo):
    form = demo.get('/advanced?full="><script>').text
    assert re.findall(r'<input id="field-\w+" name="(\w+)"', form) == [
        "full",
        "defs",
        "refs",
        "path",
        "hist",
        "type",
    ]
    assert '<form class="fields" action="/source/search"' in form
    assert 'value="&#34;&gt;&lt;script&gt;"' in form


def test_rss(demo):
    response = demo.get("/rss/demo/src/box.cc", headers={"X-Forwarded-Proto": "https"})
    assert response.mimetype == "text/xml"
    items = ElementTree.fromstring(response.data).findall("channel/item")
    short = demo.names["LAST"][:8]
    assert len(items) == 3
    assert {child.tag: child.text for child in items[0]} == {
        "title": f"{short} - Give the box a <width>",
        "link": f"https://localhost/source/history/src/box.cc#{short}",
        "guid": f"https://localhost/source/history/src/box.cc#{short}",
        "description": "Give the box a &lt;width&gt;<br>\n<br>\nIt was flat.\ufffd<br>\n<br>\n"
        "List of files:<br>\n/demo/src/box.cc",
        "pubDate": "Tue, 14 Nov 2023 23:16:20 +0100",
        "{http://purl.org/dc/elements/1.1/}creator": "Author Two <one@example.org>",
    }
    assert f'name="{short}"' in demo.get("/history/src/box.cc").text
    assert [demo.get(f"/rss/{a}").text.count("<item>") for a in ("", "test", "test?also=/demo/src")] == [
        3,
        1,
        3,
    ]


@pytest.mark.parametrize(("arguments", "template"), [("", "q="), ("?project=demo", "project=demo&full=")])
def test_opensearch(demo, arguments, template):
    url = ElementTree.fromstring(demo.get(f"/opensearch{arguments}").data).find("{*}Url")
    assert url.get("template") == f"http://localhost/source/search?{template}{{searchTerms}}"


@pytest.mark.parametrize(
    ("query", "read_as"),
    [
        ("size -absent", "size AND NOT absent"),
        ("+size +box", "size box"),
        ("width || heavy", "width OR heavy"),
    ],
)
def test_a_bare_q_with_lucenes_signs_is_read_as_opengrok_does(demo, query, read_as):
    reply = demo.get("/search", query_string={"q": query})
    assert unquote_plus(reply.location) == f"/source/search?q={read_as}"
    typed_here = demo.get(
        "/search", query_string={"q": query}, headers={"Referer": "http://localhost/source/"}
    )
    assert typed_here.status_code == 200


def test_a_known_project_does_not_make_an_old_link_xrefs_own(two_projects):
    reply = two_projects.get("/source/search?q=shared+-absent&project=beta")
    assert unquote_plus(reply.location) == "/source/search?q=shared AND NOT absent&project=beta"


def test_pasted_code_with_a_sign_keeps_its_meaning_if_the_tree_holds_it(tmp_path):
    client = make_client(make_index(tmp_path, {"a.c": "return -EINVAL;\n"}))
    assert client.get("/search?q=return+-EINVAL").status_code == 200
    assert client.get("/search?q=return+-ENOMEM&literal=true").status_code == 200
    assert client.get("/search?q=return+-ENOMEM").location == "/xref/a.c#1"


def test_a_thousand_files_to_a_page(demo):
    assert demo.get("/search?full=size&n=1000", follow_redirects=True).status_code == 200
