"""Who may read. The other user is a real one, so these tests need root."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import xref
from benchmarks.harness import Client, serving
from indexer import update_index
from tests.support import other_user, run_xref, write_tree
from web.peers import user_at

RELEASED = Path(__file__).parent.parent / "store/released/format-1.zip"


@pytest.fixture
def root():
    """Not in pytest's folder, which is closed to others."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        root = write_tree(Path(scratch, "tree"), {"open.c": "int plain;\n", "mine.c": "int swordfish;\n"})
        (root / "mine.c").chmod(0o600)
        yield root


def found_by_another(word, folder):
    return subprocess.run(["grep", "-rl", word, folder], capture_output=True, **other_user()).stdout


def reply_to_another(server, address):
    script = 'exec 3<>"/dev/tcp/127.0.0.1/$1"; printf "GET %s HTTP/1.0\\r\\n\\r\\n" "$2" >&3; cat <&3'
    command = ["bash", "-c", script, "-", str(urlsplit(server.url).port), address]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **other_user()).stdout


@pytest.mark.parametrize("folder_exists", [False, True])
def test_the_index_is_its_owners_alone(root, folder_exists):
    if folder_exists:
        (root / ".xref").mkdir(0o755)
    assert run_xref("index", root, umask=0o022).returncode == 0
    assert found_by_another("plain", root) == f"{root}/open.c\n".encode()
    assert not found_by_another("swordfish", root)


@pytest.mark.parametrize(
    "use",
    [lambda location: xref.Index(location).status(), lambda location: update_index(None, location, jobs=0)],
)
def test_an_index_of_the_last_release_is_closed_when_it_is_first_used(root, use):
    shutil.unpack_archive(RELEASED, root / ".xref")
    assert found_by_another("pool", root / ".xref")
    use(root / ".xref")
    assert not found_by_another("", root / ".xref")


def test_without_a_token_a_server_answers_only_its_own_user(root):
    other_user()
    with serving(root, root / ".xref", "--workers", "1") as server:
        assert Client(server.url).fetch("/raw/mine.c") == (200, b"int swordfish;\n")
        for address in ("/", "/raw/mine.c", "/api/search?q=int", "/api/v1/projects", "/absent"):
            reply = reply_to_another(server, address)
            assert " 403 " in reply and "token" in reply and "swordfish" not in reply and "tree" not in reply
        assert " 200 " in reply_to_another(server, "/api/health")
    with serving(root, root / ".xref", "--workers", "1", "--public") as server:
        assert "swordfish" in reply_to_another(server, "/raw/mine.c")


def test_root_does_not_write_to_another_users_index_for_a_query(root):
    owner = other_user()["user"]
    update_index(root, jobs=0)
    shutil.chown(root / ".xref", owner)
    done = run_xref("search", "added", cwd=write_tree(root, {"new.c": "int added;\n"}))
    assert (done.returncode, done.stdout) == (2, "") and "only its owner" in done.stderr


def test_a_proxy_needs_a_token(tmp_path):
    done = run_xref("serve", tmp_path, "--allow-host", "code.example")
    assert done.returncode == 2 and "--allow-host" in done.stderr and "XREF_TOKEN" in done.stderr


def test_a_client_that_has_closed_its_socket_is_nobody():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = socket.create_connection(listener.getsockname())
        connection, address = listener.accept()
        with connection:
            assert user_at(address, listener.getsockname()) == os.geteuid()
            client.close()
            assert user_at(address, listener.getsockname()) is None
