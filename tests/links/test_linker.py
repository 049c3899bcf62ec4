"""Linking stops and goes on at any moment, gives way to edits, and survives its workers."""

import subprocess
import sys
from concurrent.futures import Future
from contextlib import closing

import pytest

import xref
from indexer import linker, linking, update, update_index
from indexer.executors import InProcessExecutor
from indexer.tree import Request
from indexer.workers import WorkerFailed
from tests.indexer.helpers import function, functions, snapshot
from tests.support import run_xref, write_tree

KILLED_RUN = """
import os, signal, sys
from indexer import linker, update_index
linker._BATCH_FILES, linker._FIRST_COMMIT_SECONDS = 2, 0

def die_half_way(done, total):
    if 2 * done > total:
        os.kill(os.getpid(), signal.SIGKILL)

update_index(sys.argv[1], jobs=0, on_searchable=lambda summary: die_half_way)
"""


def test_a_killed_run_keeps_what_it_linked(tmp_path):
    root = write_tree(tmp_path, functions(12))
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, root]).returncode < 0
    index = xref.Index(root / ".xref")
    done, answer = index.status().linking.done, index.references("shared_word")
    assert 0 < done < 12 and (answer.total, answer.truncated) == (12, False)
    said = run_xref("index", root).stdout
    assert f"Search is ready. Linking the references of {12 - done} files." in said
    assert index.status().linked and index.references("shared_word") == answer


def test_an_edit_made_during_linking_is_taken_in(tmp_path, monkeypatch):
    monkeypatch.setattr(linker, "_BATCH_FILES", 1)
    monkeypatch.setattr(update, "_LOOK_SECONDS", 0.001)
    root = write_tree(tmp_path, functions(6))

    def edit(done, total):
        if done and not (root / "late.h").exists():
            write_tree(root, {"late.h": b"int shared_word;\n" + function("late")})

    update_index(root, jobs=0, on_searchable=lambda summary: edit)
    index = xref.Index(root / ".xref")
    assert index.status().linked and index.references("shared_word", confidence="resolved").total == 8


def test_work_in_flight_outlives_the_edits_that_do_not_concern_it(tmp_path, monkeypatch):
    root = write_tree(tmp_path, {"a.c": "int a() { return b(); }\n", "c.c": "int c;\n", "log.txt": "1"})
    in_flight, linked, submit = [], [], InProcessExecutor.submit

    def slowly(executor, batch):
        if not isinstance(batch, linking.LinkBatch):
            return submit(executor, batch)
        linked.extend(batch.keys)
        in_flight.append((future := Future(), submit(executor, batch).result()))
        return future

    monkeypatch.setattr(InProcessExecutor, "submit", slowly)
    with closing(update.Updater(Request(root, None).resolve(), jobs=0)) as updater:
        updater.update()
        assert not updater.link(lambda: True)
        write_tree(root, {"log.txt": "12", "b.h": "int b();\n"})
        updater.update()
        while not updater.link(lambda: True):
            for future, result in (pair for pair in in_flight if not pair[0].done()):
                future.set_result(result)
    index = xref.Index(root / ".xref")
    times = {one.path: linked.count(one.key) for one in snapshot(root / ".xref").each_file()}
    assert (times["a.c"], times["c.c"], index.status().linked) == (2, 1, True)
    assert index.references("b", role="call").references[0].confidence == "resolved"


def test_a_file_that_fails_its_worker_is_named_and_still_answers(tmp_path, monkeypatch):
    root, submit = write_tree(tmp_path, functions(4)), linking.LinkWorker.link

    def fail_on_one(worker, batch):
        linked = submit(worker, batch)
        if any(document.owner == "d1/f1.c" for document in linked.documents):
            raise WorkerFailed("crashed (killed)")
        return linked

    def in_a_future(executor, batch, submit=InProcessExecutor.submit):
        try:
            return submit(executor, batch)
        except WorkerFailed as failure:
            (future := Future()).set_exception(failure)
            return future

    monkeypatch.setattr(linking.LinkWorker, "link", fail_on_one)
    monkeypatch.setattr(InProcessExecutor, "submit", in_a_future)
    summary = update_index(root, jobs=0)
    assert summary.unlinked == 1 and "d1/f1.c is not linked" in summary.warnings[0]
    assert xref.Index(root / ".xref").references("shared_word", limit=1).total == 4


def test_workers_that_cannot_read_the_index_are_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(linking.LinkWorker, "link", lambda worker, batch: None)
    with pytest.raises(xref.Unavailable, match="a worker cannot read"):
        update_index(write_tree(tmp_path, functions(1)), jobs=0)
