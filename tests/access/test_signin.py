"""Whom the server takes a request to be from."""

import shutil
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import xref
from tests.access.site import TOKEN, Small, client_of, headers_of, run_token
from tests.support import STORES, bytes_below, make_client
from web.peers import PEER_USER
from xref.cli import main

OPEN, ALL = ["app"], ["app", "vault"]
RULE = 'readers = ["someone", "zoë", "group:gpu", "group:org:team"]'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Small(tmp_path_factory.mktemp("signin"), vault=RULE)


def projects(client, headers=None, **options):
    reply = client.get("/api/status", headers=headers, **options)
    return reply.json["projects"] if reply.status_code == 200 else reply.status_code


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize(
    ("user", "groups", "seen"),
    [
        ("", "", OPEN),
        ("someone", "", ALL),
        ("zoë".encode().decode("latin-1"), "", ALL),
        ("other", "cpu, gpu", ALL),
        ("other", "org:team", ALL),
        ("Someone", "GPU", OPEN),
        ("gpu", "someone", OPEN),
        ("group:gpu", "", OPEN),
        ("other, someone", "", OPEN),  # As a header that was sent twice arrives.
        ("", "gpu", 400),
    ],
)
def test_a_trusted_proxy_names_the_user(site, user, groups, seen):
    assert projects(client_of(site.index, user, groups)) == seen


def test_the_status_page_names_the_user(site):
    page = client_of(site.index, "<i>someone", "gpu,cpu").get("/status").text
    assert "<b>&lt;i&gt;someone</b>, in cpu, gpu." in page


def test_the_headers_count_only_with_the_flag_and_the_token(site):
    posing = headers_of("someone", "gpu")
    assert projects(make_client(site.index, token=TOKEN), posing) == OPEN
    assert projects(make_client(site.index), posing) == OPEN
    assert projects(make_client(site.index, token="another-token", trust_proxy=True), posing) == 401
    refused = CliRunner().invoke(main, ["serve", "--public", "--trust-proxy", "--index", site.location])
    assert refused.exit_code == 2 and "XREF_TOKEN" in refused.output


def test_the_owner_sees_everything(site):
    client = make_client(site.index, owner_only=True)
    assert projects(client, environ_base={PEER_USER: lambda: 0}) == site.index.status().projects == ALL


def test_no_shared_cache_may_keep_a_reply(site):
    client = client_of(site.index, "someone")
    for address in ("/xref/vault/v.c", "/raw/vault/v.c", "/api/search?q=int"):
        control = client.get(address).cache_control
        assert control.private and not control.public


def test_what_needs_no_token_tells_nothing_of_the_files(site):
    client = make_client(site.index, token=TOKEN, hook_secret="the-hook-secret")
    hook = {"path": "/api/sync", "method": "POST", "headers": bearer("the-hook-secret")}
    for request in {"path": "/api/health"}, {"path": "/api/v1/system/ping"}, hook:
        plain = client.open(**request)
        assert plain.status_code != 401
        for path in "app/a.c", "app/none.c":
            reply = client.open(**request, query_string={"path": path, "seen": "none"})
            assert (reply.status_code, reply.text) == (plain.status_code, plain.text)


def test_whoever_may_read_nothing_is_told_so(tmp_path):
    site = Small(tmp_path, app="readers = []", vault=RULE)
    client = client_of(site.index, "other")
    for address in ("/", "/xref/vault/v.c", "/history/", "/api/search?q=int", "/api/v1/projects"):
        reply = client.get(address)
        assert reply.status_code == 403 and "no project" in reply.text and "int " not in reply.text
    assert client.get("/api/health").status_code == 200
    assert site.seen_by("someone") == ["vault"]


@pytest.mark.parametrize("store", STORES)
def test_a_personal_token_from_issue_to_revocation(tmp_path, store, monkeypatch):
    site = Small(tmp_path, store=store, vault=RULE)
    client, public = make_client(site.index, token=TOKEN), make_client(site.index)
    token = run_token(site.location, "issue", "other", "--group", "gpu", "--label", "laptop")
    short = run_token(site.location, "issue", "someone", "--days", "1")
    site.update(rebuild=True)
    assert projects(client, bearer(token)) == projects(public, bearer(token)) == ALL
    assert projects(client, auth=("anyone", short)) == ALL
    assert projects(client, bearer(token[:-1] + "01"[token[-1] == "0"])) == 401
    assert projects(client, bearer("xref_../../é")) == 401
    assert token[-48:].encode() not in bytes_below(tmp_path)

    first, second = (line.split() for line in run_token(site.location, "list").splitlines())
    assert (first[1], first[2], first[-1], second[1]) == ("other", "gpu", "laptop", "someone")
    run_token(site.location, "revoke", first[0])
    assert projects(client, bearer(token)) == projects(public, bearer(token)) == 401
    assert len(run_token(site.location, "list").splitlines()) == 1
    assert projects(client, bearer(short)) == ALL
    tomorrow = time.time() + 86_401
    monkeypatch.setattr("xref.tokens.time", type("Clock", (), {"time": lambda: tomorrow}))
    assert projects(client, bearer(short)) == 401


@pytest.mark.parametrize("arguments", [["issue", "a,b"], ["issue", "group:gpu"], ["revoke", "0"], ["revoke"]])
def test_a_wrong_token_command_fails(site, arguments):
    assert CliRunner().invoke(main, ["token", *arguments, "--index", site.location]).exit_code == 2


def test_a_token_that_came_with_a_tree_opens_nothing(tmp_path):
    made, copy = tmp_path / "made/.xref", tmp_path / "copy/.xref"
    shutil.copytree(Path(Small(tmp_path, store="embedded").location), made)
    token = run_token(str(made), "issue", "someone")
    shutil.copytree(made, copy)
    assert xref.Index(made).user_of_token(token).name == "someone"
    with pytest.raises(xref.Unauthorized):
        xref.Index(copy).user_of_token(token)
