"""The guards, and the real server process."""

import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

import xref
from benchmarks.harness import Client, serving
from tests.support import make_client, make_index, run_xref, write_tree

TOKEN = "a-token=of/ours"
FILES = {"src/a b.c": "int twice(int n) { return n * 2; }\nint four() { return twice(2); }\n"}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def index(scratch):
    return make_index(scratch, FILES)


@pytest.fixture(scope="module")
def server(index, scratch):
    with serving(None, scratch / "index", "--no-index", "--prefix", "source/", "--workers", "1") as server:
        yield server


@pytest.mark.parametrize(
    "address", ["/", "/api/status", "/raw/src/a b.c", "/api/v1/projects", "/s?defs=twice"]
)
def test_a_token_guards_everything(index, address):
    client = make_client(index, token=TOKEN)
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic é"}):
        refused = client.get(address, headers=headers)
        assert refused.status_code == 401 and refused.headers["WWW-Authenticate"].startswith("Basic")
        assert "twice" not in refused.text and "tree" not in refused.text
    assert client.get(address, headers={"Authorization": f"Bearer {TOKEN}"}).status_code < 400
    assert client.get(address, auth=("anyone", TOKEN)).status_code < 400


def test_health_needs_no_token(index):
    assert make_client(index, token=TOKEN).get("/api/health").json == {"ok": True}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8080", 200),
        ("127.0.0.1", 200),
        ("[::1]:80", 200),
        ("Code.Example.", 200),
        ("other.example", 400),
        ("localhost:1@other.example", 400),
        ("127.0.0.1.other.example", 400),
    ],
)
def test_the_host_header_is_checked(index, host, status):
    client = make_client(index, allowed_hosts=["code.example"])
    assert client.get("/api/status", headers={"Host": host}).status_code == status


def test_redirects_keep_the_proxys_scheme_and_prefix(index):
    reply = make_client(index, prefix="source").get("/source/commit", headers={"X-Forwarded-Proto": "https"})
    assert reply.location == "https://localhost/source/commit/"


def test_every_reply_carries_the_policy(index):
    for address in ("/", "/api/status", "/absent"):
        headers = make_client(index).get(address).headers
        assert "default-src 'self'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"


def test_requests_are_logged_on_one_line(index, caplog):
    with caplog.at_level("INFO", "xref.requests"):
        make_client(index).get("/api/x%0Ay%1B?q=a%20b")
    (line,) = caplog.messages
    assert line.startswith("127.0.0.1 GET /api/x%0Ay%1B?q=a%20b 404 ")


def test_a_remote_index_gives_the_same_answers_and_errors(server, index):
    remote = xref.RemoteIndex(server.url)
    buffer = xref.Place("src/a b.c", 1, 23, "int z; int y() {return z;}")
    for question, arguments, options in [
        ("search", ["twice"], {"limit": None, "lines": None, "whole_function": True}),
        ("definition", [buffer], {}),
        ("references", [xref.Place("src/a b.c", 1, 5)], {"role": None}),
        ("callers", ["twice"], {"depth": 2}),
        ("outline", ["src/a b.c"], {"locals": True}),
        ("read", ["src/a b.c"], {"last_line": None}),
        ("folder", [], {}),
        ("find_files", ["abc"], {}),
        ("status", [], {}),
    ]:
        assert getattr(remote, question)(*arguments, **options) == getattr(index, question)(
            *arguments, **options
        )
    with pytest.raises(xref.NotFound, match="absent.c is not in the index"):
        remote.file("absent.c")


def test_commands_ask_a_server_from_within_another_checkout(server, tmp_path):
    inside = write_tree(tmp_path / "checkout", FILES) / "src"
    done = run_xref("def", "a b.c:2:21", "--server", server.url, cwd=inside)
    assert done.stdout == "a b.c:1:5: int twice(int n)  function\n"


def test_a_port_in_use_is_refused_also_if_xref_holds_it(server, scratch):
    port = server.url.split(":")[2].partition("/")[0]
    done = run_xref("serve", "--index", scratch / "index", "--port", port)
    assert (done.returncode, done.stderr) == (2, f"xref: port {port} is in use; choose another with --port\n")


def test_a_server_that_is_not_there():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(xref.Unavailable, match="cannot reach"):
            xref.RemoteIndex(f"http://127.0.0.1:{held.getsockname()[1]}").status()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--host", "0.0.0.0"], "--public"),
        (["--token", "short"], "8 or more"),
        (["--prefix", "/a b"], "--prefix"),
    ],
)
def test_unsafe_flags_are_refused_before_anything_starts(tmp_path, flags, cause):
    done = run_xref("serve", tmp_path, *flags)
    assert done.returncode == 2 and cause in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(tmp_path, ending):
    command = [sys.executable, "-m", "xref", "serve", write_tree(tmp_path, FILES), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            client = Client(process.stdout.readline().split()[-1])
            for _ in range(1200):
                if client.get("status")["ready"]:
                    break
                time.sleep(0.05)
            assert client.get("search", q="twice")["total_files"] == 1
            children = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(ending)
        # Every child holds the pipes, so they close only when the last one has gone.
        _, errors = process.communicate(timeout=60)
    assert len(children) >= 2 and "Traceback" not in errors
