"""OpenSearch's own ways to fail. A proxy on 127.0.0.1 stands before the real node and spoils some replies."""

import json
import socket
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import xref
from tests import support
from xref.store import open_engine
from xref.store.engine import Document, Locked
from xref.store.filters import AllOf, AnyOf, Field
from xref.store.opensearch.connection import Connection
from xref.store.opensearch.lease import LOCKS_INDEX
from xref.store.terms import has

pytestmark = pytest.mark.opensearch

EVERYTHING = AllOf(())
DOCUMENTS = [Document("file", name, key, name.encode()) for key, name in enumerate("abc")]


class Proxy(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.authorizations.append(self.headers.get("Authorization"))
        ending = self.path.partition("?")[0].rpartition("/")[2]
        spoil = self.server.spoilers.pop(ending, lambda forward, body: forward(body))
        status, reply = spoil(self.forward, body)
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def forward(self, body):
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(
            self.server.node + self.path, body or None, headers, method=self.command
        )
        try:
            reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, json.load(reply)

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *arguments):
        pass


@pytest.fixture
def location(tmp_path):
    return support.new_location(tmp_path, "opensearch")


@pytest.fixture
def proxy(location):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.node, _, name = location.rpartition("/")
        server.spoilers, server.authorizations = {}, []
        server.location = f"http://127.0.0.1:{server.server_port}/{name}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def dead_node():
    """An address of ours at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def fill(location):
    writer = open_engine(location).writer()
    try:
        writer.replace("abc", DOCUMENTS)
        writer.commit()
    finally:
        writer.close()


def failing_last_item(status):
    def spoil(forward, body):
        _, reply = forward(b"".join(body.splitlines(keepends=True)[:-2]))
        reply["items"].append(
            {"index": {"status": status, "error": {"type": "some_exception", "reason": "no"}}}
        )
        return 200, reply

    return spoil


@pytest.mark.parametrize("spoil", [failing_last_item(429), lambda forward, body: (429, {"error": "busy"})])
def test_a_busy_cluster_is_asked_again(proxy, location, spoil):
    proxy.spoilers["_bulk"] = spoil
    fill(proxy.location)
    assert not proxy.spoilers
    assert open_engine(location).reader().fetch(EVERYTHING) == [b"a", b"b", b"c"]


def lost_reply(forward, body):
    forward(body)
    return 504, {"error": "gateway timeout"}


@pytest.mark.parametrize("spoil", [lost_reply, lambda forward, body: (503, {"error": "not now"})])
@pytest.mark.parametrize("target", ["lease", "commit", "_bulk", "_aliases"])
def test_a_passing_failure_is_tried_again_and_an_own_write_is_recognised(proxy, location, target, spoil):
    fill(location)
    writer = open_engine(proxy.location).rebuilder("any")
    proxy.spoilers[location.rpartition("/")[2] if target == "lease" else target] = spoil
    writer.replace("ab", DOCUMENTS[:2])
    writer.commit()
    writer.publish()
    writer.close()
    assert not proxy.spoilers
    assert open_engine(location).reader().fetch(EVERYTHING) == [b"a", b"b"]
    open_engine(location).writer().close()


def test_a_failed_item_fails_the_commit_and_a_later_run_completes(proxy, location):
    proxy.spoilers["_bulk"] = failing_last_item(400)
    with pytest.raises(xref.Unavailable, match="refused a document .some_exception"):
        fill(proxy.location)
    assert open_engine(location).reader().fetch(EVERYTHING) == []
    fill(location)
    assert open_engine(location).reader().fetch(EVERYTHING) == [b"a", b"b", b"c"]


@pytest.mark.parametrize(
    "flaw", [{"timed_out": True}, {"_shards": {"total": 2, "successful": 1, "failed": 0}}]
)
def test_partial_results_are_never_passed_off_as_complete(proxy, flaw):
    fill(proxy.location)
    proxy.spoilers["_search"] = lambda forward, body: (200, forward(body)[1] | flaw)
    with pytest.raises(xref.Unavailable, match="only some of its shards"):
        open_engine(proxy.location).reader().fetch(EVERYTHING)


def test_credentials_come_from_the_environment_and_are_never_shown(proxy, monkeypatch, caplog):
    monkeypatch.setenv("XREF_OPENSEARCH_USER", "reader")
    monkeypatch.setenv("XREF_OPENSEARCH_PASSWORD", "swordfish")
    proxy.spoilers["commit"] = lambda forward, body: (401, {"error": "no"})
    with caplog.at_level("DEBUG"), pytest.raises(xref.Unavailable, match="refused access") as refused:
        open_engine(proxy.location).reader()
    assert proxy.authorizations == ["Basic cmVhZGVyOnN3b3JkZmlzaA=="]
    with pytest.raises(xref.BadInput, match="out of the URL") as in_url:
        open_engine(proxy.location.replace("//", "//reader:swordfish@"))
    assert "swordfish" not in f"{caplog.text}{refused.value}{in_url.value}"


def test_another_node_answers_when_one_is_down(location, dead_node):
    fill(location)
    engine = open_engine(location.replace("//", f"//{dead_node},"))
    assert [engine.reader().count(EVERYTHING) for _ in range(4)] == [3] * 4


def test_with_the_engine_down_requests_get_503_and_the_indexer_one_line(dead_node, tmp_path):
    url = f"http://{dead_node}/code"
    client = support.make_client(xref.Index(url))
    assert [client.get(path).status_code for path in ("/api/search?q=a", "/api/health", "/")] == [503] * 3
    done = support.run_xref("index", support.write_tree(tmp_path, {"a.c": "int a;"}), "--index", url)
    assert done.returncode == 2
    assert (
        done.stderr
        == f"xref: OpenSearch at {dead_node} does not answer; check that it runs, then try again\n"
    )


def test_a_writer_whose_lock_ran_out_cannot_commit(location):
    stalled = open_engine(location).writer()
    stalled.replace([], [Document("file", "late", 9, b"late")])
    connection = Connection(location)
    connection.ask("PUT", f"/{LOCKS_INDEX}/_doc/{connection.alias}", {"host": "other", "pid": 1, "until": 0})
    fill(location)
    with pytest.raises(Locked):
        stalled.replace([], [Document("file", "later", 9, b"later")])
    with pytest.raises(xref.Unavailable, match="another indexer"):
        stalled.commit()
    stalled.close()
    assert open_engine(location).reader().fetch(EVERYTHING) == [b"a", b"b", b"c"]


def test_an_index_of_something_else_is_refused_and_left_alone(location):
    connection = Connection(location)
    connection.ask("PUT", f"/{connection.alias}/_doc/1", {"theirs": True})
    with pytest.raises(xref.BadInput, match="not an xref index"):
        open_engine(location).rebuilder("any")
    assert connection.ask("GET", f"/{connection.alias}/_doc/1")["_source"] == {"theirs": True}


def test_too_many_clauses_are_refused(location):
    fill(location)
    with pytest.raises(xref.TooLarge, match="clauses"):
        open_engine(location).reader().count(AnyOf(tuple(has(Field.WORD, str(n)) for n in range(2000))))
