"""An answer is whole and current, or says that it is not, on every interface."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

import xref
from benchmarks.harness import Client, serving
from indexer import pipeline, update_index
from indexer.background import keep_current
from indexer.tree import Request
from indexer.update import Updater
from tests.indexer.helpers import contents, eventually, function, functions
from tests.repositories import Repo
from tests.support import make_client, make_index, run_xref, run_xref_unprivileged, write_tree
from xref import budget
from xref.cli import main
from xref.editors.backend import OpenIndex
from xref.editors.tools import Tools
from xref.freshness import is_current
from xref.routes import METHOD_OF_ROUTE
from xref.store import open_engine

KILLED_RUN = Path(__file__).parent.parent / "indexer/killed_run.py"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An indexed tree, which is the working folder."""
    root = write_tree(tmp_path / "tree", {"a.c": function("first"), "b.c": function("second")})
    settle()
    update_index(root, jobs=0)
    monkeypatch.chdir(root)
    return root


def settle():
    """A file that changed within the clock's last tick is read again in any case."""
    time.sleep(0.03)


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def half_built(tmp_path):
    root = write_tree(tmp_path / "half", functions(51))
    killed = subprocess.run([sys.executable, KILLED_RUN, root, root / ".xref", "4", "0"])
    assert killed.returncode == -signal.SIGKILL and 0 < len(contents(root / ".xref")) < 51
    return root


def test_a_query_finishes_a_first_index_that_was_killed(half_built):
    cut = run_xref("search", "-l", "shared_word", "--no-update", cwd=half_built)
    assert cut.returncode == 2 and "of 51 files" in cut.stderr
    done = run_xref("search", "-l", "shared_word", cwd=half_built)
    assert (done.returncode, len(done.stdout.splitlines()), done.stderr) == (0, 51, "")


def test_while_another_process_builds_every_interface_says_so(half_built, monkeypatch):
    index, path = xref.Index(half_built / ".xref"), min(contents(half_built / ".xref"))
    client, cause = make_client(index), "the first index is not complete"
    needing_git = {"history", "blame", "diff", "patch", "changes", "timeline"}
    for name in sorted(METHOD_OF_ROUTE.keys() - needing_git - {"status"}):
        arguments = {
            "q": "f0",
            "name": "f0",
            "from": Path(path).stem,
            "to": Path(path).stem,
            "text": "f0",
            "path": "" if name == "folder" else path,
        }
        answer = client.get(f"/api/{name}", query_string=arguments).json
        assert "error" not in answer, name
        assert (answer["truncated"], answer["total_is_exact"]) == (True, False) and cause in answer["caveat"]
    for address in (
        "/search?q=f0",
        f"/xref/{path}",
        "/xref/",
        f"/card/{path}?at=1:5",
        "/api/status",
        "/api/file?path=x",
        "/api/timeline?name=f0",
    ):
        assert cause in client.get(address).text, address
    assert client.get("/api/v1/search?full=f0").headers["X-Xref-Truncated"] == "true"
    tools = Tools(OpenIndex(index, patience=0))
    for text in (tools.search("f0"), tools.definition("absent"), tools.read(path), tools.find_files("f")):
        assert cause in text

    monkeypatch.chdir(half_built)
    monkeypatch.setattr("indexer.catchup._WAIT_SECONDS", 0)
    with closing(Updater(Request(half_built).resolve())):
        for command in (["search", "f0"], ["def", "absent"], ["refs", "f0", "--json"]):
            done = invoke(*command)
            assert done.exit_code == 2 and cause in done.stderr and "another xref" in done.stderr


def test_a_long_update_says_so_from_its_start(root, monkeypatch):
    seen = []
    write_tree(root, functions(120))
    monkeypatch.setattr(pipeline, "BATCH_FILES", 50)
    update_index(root, jobs=0, progress=lambda *_: seen.append(xref.Index(".xref").search("first").truncated))
    assert seen[0] and not xref.Index(".xref").search("first").truncated


def test_commit_messages_that_are_not_yet_indexed_are_owned_up_to(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("Mend a leak", {"a.c": ""})
    with closing(Updater(Request(repo.root).resolve(), jobs=0)) as updater:
        updater.update()
        index = xref.Index(repo.root / ".xref")
        assert "commit messages" in index.search("hist:leak").caveat and not index.search("leak").truncated
        updater.update_history(lambda: False)
    assert index.search("hist:leak").commits and not index.search("hist:leak").truncated


def test_a_query_first_takes_in_what_changed(root):
    write_tree(root, {"a.c": b"\n" * 4 + function("first") + function("added")})
    assert invoke("def", "first", "--no-update").stdout.startswith("a.c:1:")
    assert "may have changed" in invoke("status").stdout
    assert invoke("def", "first").stdout.startswith("a.c:5:")
    assert invoke("def", "added").exit_code == 0


def test_a_query_of_an_unchanged_tree_loads_no_indexer(root):
    done = run_xref("search", "first", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0 and "xref.query" in done.stderr and "indexer" not in done.stderr


def test_a_copy_of_a_tree_and_its_index_follows_the_copy(root, tmp_path):
    copy = write_tree(shutil.copytree(root, tmp_path / "copy"), {"c.c": function("third")})
    assert run_xref("def", "third", cwd=copy).returncode == 0


def test_an_index_answers_without_its_source(tmp_path):
    make_index(tmp_path, {"a.c": function("first")})
    shutil.rmtree(tmp_path / "tree")
    assert invoke("def", "first", "--index", tmp_path / "index").exit_code == 0


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_check_never_misses_what_a_scan_would_find(tmp_path, seed):
    chance, repo = random.Random(seed), Repo(tmp_path / "tree")
    root, names = repo.root, ["a.c", "b.c", "d/a.c", "d/e/b.c", "f/c.c"]
    repo.commit("First", dict.fromkeys(names[:3], "int a;\n"))

    def rewrite_in_place():
        file = chance.choice([root / name for name in names if (root / name).exists()] or [root / "a.c"])
        file.touch()
        before = file.stat()
        file.write_text(f"int {chance.choice('bcdefgh')};\n")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def write_rule():
        file = chance.choice(
            [".gitignore", "d/.gitignore", ".git/info/exclude", "../home/.config/git/ignore"]
        )
        write_tree(root, {file: f".gitignore\n{chance.choice(['a.c', 'b.c', 'e/', 'f/'])}\n"})

    edits = [
        rewrite_in_place,
        write_rule,
        lambda: write_tree(root, {chance.choice(names): "int a;\n"}),
        lambda: (root / chance.choice(names)).unlink(missing_ok=True),
        lambda: write_tree(root, {"xref.toml": f'exclude = ["{chance.choice(names)}"]'}),
        lambda: repo.git("add", "--force", "--ignore-errors", "."),
        lambda: repo.git("read-tree", "--empty"),
    ]
    engine = open_engine(str(tmp_path / "index"))
    for edit in chance.sample(edits * 2, 14):
        settle()
        update_index(root, engine.location, jobs=0)
        assert is_current(engine)
        edit()
        seemed_current = is_current(engine)
        assert not (update_index(root, engine.location, jobs=0).work and seemed_current)


def test_beside_a_watcher_a_query_leaves_updating_to_it(root, monkeypatch):
    monkeypatch.setattr("xref.freshness._is_unchanged", lambda engine: False)
    engine = open_engine(str(root / ".xref"))
    with keep_current(root, None):
        eventually(lambda: is_current(engine) and not xref.Index(".xref").status().caveat)
        assert invoke("def", "first").exit_code == 0
    assert not is_current(engine)


def test_an_index_that_cannot_be_written_answers_and_says_that_it_is_behind(root):
    subprocess.run(["chmod", "-R", "a-w", root / ".xref"], check=True)
    assert run_xref_unprivileged("def", "first").returncode == 0
    write_tree(root, {"a.c": b"\n" + function("first")})
    done = run_xref_unprivileged("def", "first")
    assert done.returncode == 2 and done.stdout.startswith("a.c:1:")
    assert "behind" in done.stderr and "cannot be written" in done.stderr


def test_an_editor_waits_for_what_changed_while_nothing_watched(root):
    write_tree(root, {"c.c": function("third")})
    with keep_current(root, None) as location:
        connection = OpenIndex(xref.Index(location), patience=60)
        connection.wait()
        assert connection.index.definition("third").definitions


def test_failing_updates_are_told_with_their_start_and_cause(root):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    write_tree(root, {"a.c": "// " + random.Random(1).randbytes(100_000).hex(" ", 8)})
    client = make_client(xref.Index(".xref"))
    assert run_xref("index", "--jobs", "0", preexec_fn=no_room).returncode == 2
    lag = client.get("/api/status").json["lag"]
    done = run_xref("search", "second", preexec_fn=no_room)
    assert done.returncode == 2 and done.stdout and done.stderr.count("free space") == 1
    assert "free space" in lag["failure"] and client.get("/api/status").json["lag"]["since"] == lag["since"]
    assert all("updates have failed since" in client.get(page).text for page in ("/", "/search?q=second"))
    update_index(root, jobs=0)
    assert client.get("/api/status").json["lag"] is None and "failed" not in client.get("/").text


def test_an_indexer_that_dies_is_told(root, monkeypatch):
    monkeypatch.setattr("indexer.background._RESTART_SECONDS", 600)
    others = set(psutil.Process().children())
    with keep_current(root, None):
        (child,) = set(psutil.Process().children()) - others
        child.kill()
        eventually(lambda: "the indexer ended (killed)" in xref.Index(".xref").status().caveat)
    assert invoke("def", "first").exit_code == 0


@pytest.mark.parametrize("command", [["search", "/shared_w/"], ["refs", "shared_word"], ["callers", "first"]])
def test_a_pipe_gets_all_and_anything_cut_exits_2(root, monkeypatch, command):
    write_tree(root, {f"{n}.c": f"int f{n}(void) {{ return first() + shared_word; }}\n" for n in range(3)})
    whole = invoke(*command)
    monkeypatch.setattr(budget, "PAGE_SECONDS", -1)
    monkeypatch.setattr(budget, "EVERYTHING_SECONDS", -1)
    monkeypatch.setattr("xref.query.search.MOST_LINES", 2)
    piped = invoke(*command)
    assert (piped.exit_code, piped.stdout) == (0, whole.stdout) and len(whole.stdout.splitlines()) >= 3
    for flags in (["--limit", "9"], ["--json", "--limit", "all"]):
        cut = invoke(*command, *flags)
        assert cut.exit_code == 2 and "time limit" in cut.stderr


def test_an_answer_cut_by_size_blames_its_size(root, monkeypatch):
    monkeypatch.setattr("xref.query.search.MOST_LINES", 1)
    cut = invoke("search", "shared_word", "--json", "--limit", "all")
    assert cut.exit_code == 2 and "at most 1 lines" in cut.stderr and "time" not in cut.stderr
    assert json.loads(cut.stdout)["total_is_exact"] is False


def test_a_pipe_gets_all_from_a_server_in_parts(root, monkeypatch):
    client = make_client(xref.Index(".xref"))
    monkeypatch.setattr("xref.query.search.MOST_LINES", 1)

    def send(remote, request):
        with budget.listening(budget.Listener()):
            return client.get(request.selector).data

    monkeypatch.setattr(xref.RemoteIndex, "_send", send)
    done = invoke("search", "-l", "shared_word", "--server", "http://localhost")
    assert (done.exit_code, sorted(done.stdout.split())) == (0, ["a.c", "b.c"])


def test_items_are_passed_on_before_the_rest_is_read(tmp_path):
    index, taken = make_index(tmp_path, functions(5)), []
    listener = budget.Listener(is_gone=lambda: bool(taken), take=taken.append)
    with budget.listening(listener), pytest.raises(xref.Unavailable, match="dropped"):
        index.search("/shared_w/", limit=None)
    assert len(taken) == 1


def test_git_stash_takes_the_index_and_puts_it_back_while_serving(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("First", {"a.c": function("first")})
    with serving(repo.root, repo.root / ".xref", "--workers", "1") as server:

        def comes_to_find(word, count):
            def is_so():
                status, body = Client(server.url).fetch("/api/search", q=word)
                return status == 200 and (json.loads(body)["total_files"], json.loads(body)["truncated"]) == (
                    count,
                    False,
                )

            eventually(is_so)

        write_tree(repo.root, {"b.c": function("second")})
        for _ in range(2):
            comes_to_find("second", 1)
            comes_to_find("hist:first", 1)
            repo.git("stash", "--all")
            comes_to_find("second", 0)
            assert repo.git("status", "--porcelain") == ""
            repo.git("stash", "pop")
        comes_to_find("second", 1)
    assert repo.git("status", "--porcelain") == "?? b.c"
    update_index(repo.root, jobs=0)
    assert len(list((repo.root / ".xref").rglob("generation-*"))) == 1


def test_a_large_single_header_is_parsed(tmp_path):
    filler = "".join(f"/* {'words ' * 170} calls last() */\nint f{n}(void);\n" for n in range(4000))
    index = make_index(tmp_path, {"all.h": filler + "int last(void) { return f7(); }\n"})
    assert index.file("all.h").size > 4_000_000 and index.status().partial == []
    assert [use.role for use in index.references("last", limit=None).references] == ["definition"]


def test_each_guessed_file_is_listed_with_its_codec_and_the_setting(tmp_path):
    files = {
        "pl.c": "// długość\n".encode("iso8859_2"),
        "ru.c": "// ОШИБКА ЧТЕНИЯ\n".encode("cp1251"),
        "a.c": "// é\n",
    }
    index = make_index(tmp_path, files)
    guessed = {problem.path: problem.reason for problem in index.status().guessed}
    assert guessed.keys() == {"pl.c", "ru.c"} and index.search("długość").files
    assert guessed["pl.c"] == "read as iso8859-2; if that is wrong, set fallback_encoding"
    assert guessed["pl.c"] in make_client(index).get("/status").text
    assert guessed["pl.c"] in invoke("status", "--index", tmp_path / "index").stdout
    assert guessed["pl.c"] in run_xref("index", tmp_path / "tree", "--index", tmp_path / "index").stdout
    index = make_index(tmp_path, {"xref.toml": 'fallback_encoding = "windows-1251"'})
    assert index.status().guessed == [] and index.search("ошибка").files
