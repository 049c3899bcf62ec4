import os
import random
import resource
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import xref
from indexer import pipeline, processes, update_index
from indexer.extraction import Batch
from indexer.sources import RawFile
from indexer.tree import Request
from indexer.update import Updater
from tests.indexer.helpers import contents, eventually, function, functions, have_ended
from tests.support import rewrite, run_xref, write_tree
from xref.errors import Unavailable
from xref.model.facts import SyntaxSettings
from xref.store.records import DiskState


@pytest.mark.parametrize("seed", range(3))
def test_after_kill_9_the_last_commit_answers_and_the_next_run_finishes(tmp_path, seed):
    chance = random.Random(seed)
    case = ("first", "update", "new settings")[seed % 3]
    root, index = write_tree(tmp_path / "tree", functions(80)), tmp_path / "index"
    if case != "first":
        update_index(root, index, jobs=0)
    old = contents(index)
    new = {path: text + b"int more;\n" for path, text in functions(80).items()}
    if case == "new settings":
        new["xref.toml"] = b"limits.parse_seconds = 9"
    write_tree(root, new)

    moment = [str(chance.randint(4, 8)), str(chance.uniform(0, 0.01))]
    killed = subprocess.run([sys.executable, Path(__file__).with_name("killed_run.py"), root, index, *moment])
    assert killed.returncode == -signal.SIGKILL
    held = contents(index)
    assert (
        all(text in (old.get(path), new[path]) for path, text in held.items()) and old.keys() <= held.keys()
    )
    assert case != "new settings" or held == old
    assert xref.Index(index).search("shared_word").total_files == len(held)

    summary = update_index(root, index, jobs=0)
    assert 0 < summary.added + summary.changed < 80
    assert contents(index) == new and xref.Index(index).check() == []


def test_a_full_disk_leaves_the_last_commit(tmp_path):
    root, index = write_tree(tmp_path / "tree", functions(3)), tmp_path / "index"
    update_index(root, index, jobs=0)
    new = {path: random.Random(path).randbytes(100_000).hex(" ", 8).encode() for path in functions(3)}
    new = {path: b"// " + text for path, text in new.items()}
    write_tree(root, new)

    def no_room():  # Writes then fail as on a full disk, and no privilege is needed.
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = run_xref("index", root, "--index", index, "--jobs", "0", preexec_fn=no_room)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and "free space" in done.stderr
    assert contents(index) == functions(3)
    update_index(root, index, jobs=0)
    assert contents(index) == new


def test_a_worker_that_crashes_hangs_or_raises_costs_only_that_files_symbols(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "indexer.workers.start_child", lambda _: processes.start_child("tests.indexer.faulty_worker")
    )
    hangs = property(lambda batch: 0.3 if b"HANG" in batch.sources[0].raw and not batch.text_only else 60)
    monkeypatch.setattr(Batch, "seconds_allowed", hangs)
    files = {f"{name.lower()}.c": function(name) for name in ("CRASH", "HANG", "HOPELESS", "RAISE", "sound")}
    summary = update_index(write_tree(tmp_path / "tree", files), tmp_path / "index", jobs=2)
    assert summary.partial == {
        "crash.c": "text only: the parser crashed (killed)",
        "hang.c": "text only: the parser hung",
        "raise.c": "text only: the parser failed (RecursionError: too deep)",
    }
    assert list(summary.skipped) == ["hopeless.c"]
    index = xref.Index(tmp_path / "index")
    assert (index.search("shared_word").total_files, index.search("def:sound").total_files) == (4, 1)


def test_a_file_that_a_worker_was_lost_on_is_parsed_again_by_the_next_run(tmp_path, monkeypatch):
    root = write_tree(tmp_path / "tree", {"a.c": function("CRASH")})
    with monkeypatch.context() as patch:
        patch.setattr(
            "indexer.workers.start_child", lambda _: processes.start_child("tests.indexer.faulty_worker")
        )
        assert update_index(root, jobs=1).partial
    assert not update_index(root, jobs=0).partial
    assert xref.Index(root / ".xref").definition("CRASH").definitions


def test_a_worker_that_dies_as_it_starts_is_started_again(tmp_path, monkeypatch):
    modules = iter(["no_such_module", "no_such_module", "indexer.workers"])
    monkeypatch.setattr("indexer.workers.start_child", lambda _: processes.start_child(next(modules)))
    assert update_index(write_tree(tmp_path / "tree", functions(2)), jobs=1, link=False).added == 2


def test_workers_that_cannot_start_are_an_error_and_not_a_tree_of_skipped_files(tmp_path, monkeypatch):
    root = write_tree(tmp_path / "tree", functions(2))
    update_index(root, tmp_path / "index", jobs=0)
    write_tree(root, dict.fromkeys(functions(2), "int changed;\n"))
    monkeypatch.setattr("indexer.workers.start_child", lambda _: processes.start_child("no_such_module"))
    with pytest.raises(Unavailable, match="cannot start"):
        update_index(root, tmp_path / "index", jobs=1)
    assert contents(tmp_path / "index") == functions(2)


def test_files_are_read_no_faster_than_they_are_extracted(monkeypatch):
    class Stalled:
        def submit(self, batch):
            return Future()

        def capacity(self):
            return 2

    monkeypatch.setattr(pipeline, "_TICK_SECONDS", 0)
    sources = (RawFile("a.c", "", bytes(2**20), DiskState(0, 0)) for _ in range(100))
    outcomes = pipeline.extract_all(sources, SyntaxSettings(), Stalled())
    assert [next(outcomes) for _ in range(5)] == [[]] * 5
    assert sum(1 for _ in sources) > 80


def test_a_second_writer_gets_a_clear_message(tmp_path):
    root = write_tree(tmp_path / "tree", functions(1))
    with closing(Updater(Request(root).resolve())):
        done = run_xref("index", root)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and "another xref" in done.stderr


@pytest.mark.parametrize("victim", ["current", "*/meta.json", "*/*.store", "*/*.term"])
def test_a_damaged_index_names_a_mend_that_works(tmp_path, victim):
    root, index = write_tree(tmp_path / "tree", functions(3)), tmp_path / "index"
    update_index(root, index, jobs=0)
    for file in list(index.glob(victim)):
        rewrite(file, b"garbage")
    with pytest.raises(Unavailable, match="damaged .* --rebuild"):
        update_index(root, index, jobs=0)
    update_index(root, index, jobs=0, rebuild=True)
    assert contents(index) == functions(3)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_is_left_behind(tmp_path, ending):
    root = write_tree(tmp_path / "tree", functions(1))
    script = (
        "import sys, time, indexer.background as b\nwith b.keep_current(sys.argv[1], None): time.sleep(600)"
    )
    for command in ["-m", "xref", "index", root, "--watch"], ["-c", script, root]:
        with psutil.Popen(
            [sys.executable, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as parent:
            try:
                eventually(lambda: any("indexer.workers" in command_of(p) for p in parent.children(True)))
                family = parent.children(recursive=True)
                parent.send_signal(ending)
                parent.wait(60)
            finally:
                if parent.poll() is None:
                    parent.kill()
        eventually(lambda: have_ended(family))  # noqa: B023


def test_a_worker_is_spared_ctrl_c_and_is_scheduled_with_its_parent():
    child = processes.start_child("indexer.workers")
    try:
        assert (os.getpgid(child.pid), os.getsid(child.pid)) == (child.pid, os.getsid(0))
    finally:
        processes.stop_child(child)


def command_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []
