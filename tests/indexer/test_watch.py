import errno
import logging
import shutil
import threading
from contextlib import closing

import psutil
import pytest
from watchdog.events import EventsLostEvent, FileSystemEvent
from watchdog.observers import Observer

import xref
from indexer import watch
from indexer.background import keep_current
from indexer.events import EventQueue
from indexer.tree import Request
from indexer.update import Updater
from tests.indexer.helpers import contents, eventually, function, functions, git, have_ended
from tests.support import write_tree
from xref.errors import BadInput, Unavailable

FILES = {"a.c": function("a"), "lib/b.c": function("b")}


class Watched:
    def __init__(self, tmp_path):
        self.root, self.index = write_tree(tmp_path / "tree", FILES), tmp_path / "index"
        self.stop, self.thread = threading.Event(), None

    def start(self, **options):
        options |= {"jobs": 0, "stop": self.stop}
        self.thread = threading.Thread(target=watch.run_watcher, args=(self.root, self.index), kwargs=options)
        self.thread.start()

    def write(self, files):
        write_tree(self.root, files)

    def comes_to_hold(self, *paths):
        expected = {path: (self.root / path).read_bytes() for path in paths}
        eventually(lambda: contents(self.index) == expected)


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "TICK_SECONDS", 0.1)
    monkeypatch.setattr(watch, "GIT_QUIET_SECONDS", 0.1)
    watched = Watched(tmp_path)
    yield watched
    watched.stop.set()
    if watched.thread:
        watched.thread.join()


@pytest.mark.parametrize("poll", [False, True])
def test_saves_moves_and_deletions(tree, tmp_path, poll):
    tree.start(poll=poll)
    tree.comes_to_hold(*FILES)
    tree.write({"a.c.tmp": function("saved"), "new/deep/c.c": function("c")})
    (tree.root / "a.c.tmp").replace(tree.root / "a.c")
    tree.comes_to_hold("a.c", "lib/b.c", "new/deep/c.c")
    (tree.root / "new").rename(tree.root / "lib/moved")
    tree.comes_to_hold("a.c", "lib/b.c", "lib/moved/deep/c.c")
    tree.write({"lib/moved/deep/c.c": function("edited_after_the_move")})
    tree.comes_to_hold("a.c", "lib/b.c", "lib/moved/deep/c.c")
    (tree.root / "lib/moved").rename(tmp_path / "outside")
    tree.comes_to_hold(*FILES)
    shutil.rmtree(tree.root / "lib")
    tree.comes_to_hold("a.c")


def test_branch_switch_and_ignore_rules(tree):
    git(tree.root, "init", "-b", "small")
    git(tree.root, "add", ".")
    git(tree.root, "commit", "-m", "Start")
    git(tree.root, "switch", "-c", "large")
    tree.write(functions(400))
    git(tree.root, "add", ".")
    git(tree.root, "commit", "-m", "Grow enormously")
    git(tree.root, "switch", "small")
    tree.start()
    tree.comes_to_hold(*FILES)
    git(tree.root, "switch", "large")
    tree.comes_to_hold(*FILES, *functions(400))
    eventually(lambda: xref.Index(tree.index).search("hist:enormously").commits)
    git(tree.root, "switch", "small")
    tree.write({"out/gen.h": "int gen;\n"})
    tree.comes_to_hold(*FILES, "out/gen.h")
    tree.write({".gitignore": "out/\n"})
    tree.comes_to_hold(*FILES, ".gitignore")
    git(tree.root, "add", "-f", "out/gen.h")
    tree.comes_to_hold(*FILES, ".gitignore", "out/gen.h")


def test_a_save_does_not_rescan_the_tree(tree, monkeypatch):
    tree.start()
    tree.comes_to_hold(*FILES)
    monkeypatch.setattr("indexer.scan.Scanner.scan_all", lambda *_: pytest.fail("rescanned"))
    tree.write({"lib/b.c": function("saved")})
    tree.comes_to_hold(*FILES)


def test_settings_are_followed_and_wrong_ones_do_no_harm(tree, caplog):
    tree.start()
    tree.write({"xref.toml": 'exclude = ["lib/"]'})
    tree.comes_to_hold("a.c", "xref.toml")
    tree.write({"xref.toml": "exclude = ["})
    eventually(lambda: "keeping the earlier settings" in caplog.text)
    tree.write({"a.c": function("still_followed")})
    tree.comes_to_hold("a.c", "xref.toml")


def test_checking_out_a_commit_from_before_the_settings_opens_nothing(tree):
    git(tree.root, "init")
    for files in {}, {"xref.toml": 'exclude = ["lib/"]', "a.c": function("newer")}:
        tree.write(files)
        git(tree.root, "add", ".")
        git(tree.root, "commit", "-m", "Change")
    tree.start()
    tree.comes_to_hold("a.c", "xref.toml")
    git(tree.root, "checkout", "HEAD~1")
    eventually(lambda: xref.Index(tree.index).status().warnings)
    tree.comes_to_hold("a.c")


def test_a_new_top_level_folder_becomes_a_project(tree):
    tree.start(projects=True)
    tree.comes_to_hold("lib/b.c")
    tree.write({"other/c.c": function("c")})
    tree.comes_to_hold("lib/b.c", "other/c.c")


def test_lost_events_cause_a_rescan(tree, monkeypatch):
    real = EventQueue.dispatch

    def overflow(queue, event: FileSystemEvent):
        if event.src_path.endswith("last.c"):
            real(queue, EventsLostEvent(""))

    monkeypatch.setattr(EventQueue, "dispatch", overflow)
    tree.start()
    tree.comes_to_hold(*FILES)
    tree.write({"lib/unseen.c": "int a;\n", "last.c": ""})
    tree.comes_to_hold(*FILES, "lib/unseen.c", "last.c")


@pytest.mark.parametrize("at_start", [True, False])
def test_the_watch_limit_falls_back_to_polling(tree, monkeypatch, caplog, at_start):
    limit = OSError(errno.ENOSPC, "inotify watch limit reached")

    def schedule(*arguments, **options):
        if at_start:
            raise limit

    monkeypatch.setattr(Observer, "schedule", schedule)
    tree.start()
    tree.comes_to_hold(*FILES)
    if not at_start:
        logging.getLogger("watchdog.observers.inotify").warning("Unable to watch %r: %s", "lib", limit)
    tree.write({"c.c": function("c")})
    tree.comes_to_hold(*FILES, "c.c")
    assert "watch limit reached), so polling" in caplog.text


def test_a_root_that_goes_and_comes_back(tree, tmp_path, caplog):
    tree.start()
    tree.comes_to_hold(*FILES)
    tree.root.rename(tmp_path / "away")
    eventually(lambda: "empty or missing" in caplog.text)
    assert contents(tree.index) == FILES
    tree.write({"c.c": function("c")})
    tree.comes_to_hold("c.c")
    tree.write({"d.c": function("d")})
    tree.comes_to_hold("c.c", "d.c")


def test_a_deleted_index_is_built_again(tree, tmp_path):
    tree.start()
    eventually(lambda: xref.Index(tree.index).status().ready)
    tree.index.rename(tmp_path / "trash")
    tree.comes_to_hold(*FILES)


def test_a_failed_write_is_made_up_for(tree, monkeypatch, caplog):
    def fail(*arguments):
        raise Unavailable("no space")

    tree.start()
    tree.comes_to_hold(*FILES)
    with monkeypatch.context() as patch:
        patch.setattr("xref.store.embedded.writer.TantivyWriter.commit", fail)
        tree.write({"a.c": function("saved")})
        eventually(lambda: "no space" in caplog.text)
        assert contents(tree.index) == FILES
        assert xref.Index(tree.index).status().lag.failure == "no space"
    tree.comes_to_hold(*FILES)
    eventually(lambda: xref.Index(tree.index).status().lag is None)


def test_it_takes_over_from_another_writer(tree, caplog):
    with closing(Updater(Request(tree.root, tree.index).resolve())):
        tree.start()
        eventually(lambda: "takes over" in caplog.text)
    tree.comes_to_hold(*FILES)


def test_keep_current_refuses_a_wrong_request_in_the_caller(tree, tmp_path):
    with pytest.raises(BadInput, match="does not exist"), keep_current(tmp_path / "gone", None):
        pass
    with pytest.raises(BadInput, match="not an xref index"), keep_current(tree.root, tree.root / "lib"):
        pass


def test_keep_current_restarts_a_killed_indexer_and_keeps_off_stdout(tree, monkeypatch, capfd):
    monkeypatch.setattr("indexer.background._RESTART_SECONDS", 0.05)
    me = psutil.Process()
    others = set(me.children())
    with keep_current(tree.root, tree.index, jobs=0) as location:
        assert location == str(tree.index)
        tree.comes_to_hold(*FILES)
        (child,) = set(me.children()) - others
        child.kill()
        tree.write({"c.c": function("c")})
        tree.comes_to_hold(*FILES, "c.c")
    assert have_ended(set(me.children()) - others) and capfd.readouterr().out == ""
