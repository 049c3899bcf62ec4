import os
import random
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

import xref
from indexer import extraction, update_index
from indexer.changes import MOST_PATHS, sort_out
from indexer.tree import Request
from indexer.update import Updater
from tests.indexer.helpers import contents, function, functions, git, skipped, snapshot
from tests.support import new_location, write_tree
from xref.errors import Unavailable, XrefError
from xref.settings import Settings


@pytest.fixture
def parsed(monkeypatch):
    """The paths that were extracted."""
    paths, real_extract = [], extraction.extract

    def extract(text, language, path, *rest):
        paths.append(path)
        return real_extract(text, language, path, *rest)

    monkeypatch.setattr(extraction, "extract", extract)
    return paths


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "tree", {"a.c": function("a"), "b.c": function("b"), "t.x": function("t")})


@pytest.fixture
def index(root, tmp_path):
    location = new_location(tmp_path)
    update_index(root, location, jobs=0)
    return location


def test_only_what_changed_is_parsed(root, index, parsed):
    write_tree(root, {"a.c": function("a2"), "c.c": function("c")})
    (root / "t.x").unlink()
    os.utime(root / "b.c", (1000, 1000))
    assert update_index(root, index, jobs=0).work == "1 added, 1 changed, 1 removed"
    assert parsed == ["a.c", "c.c"]
    assert snapshot(index).file("b.c").disk.mtime_ns == 1000 * 10**9
    assert [file.path for file in xref.Index(index).search("def:b").files] == ["b.c"]


def test_a_rewrite_with_the_same_size_and_time_is_seen(root, index):
    for name in "cdefg":
        before = (root / "a.c").stat()
        (root / "a.c").write_bytes(function(name))
        os.utime(root / "a.c", ns=(before.st_atime_ns, before.st_mtime_ns))
        update_index(root, index, jobs=0)
        assert contents(index)["a.c"] == function(name)


def test_a_run_with_nothing_to_do_writes_nothing_and_loads_little(root, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.sources._is_too_recent", lambda disk: False)
    update_index(root, tmp_path / "local", jobs=0)
    before = snapshot(tmp_path / "local").reader.version
    script = "import sys, indexer.command; indexer.update_index(*sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, root, tmp_path / "local"], text=True)
    assert not {"numpy", "tree_sitter", "rich", "watchdog", "indexer.workers"} & set(loaded.split())
    assert not {"xref.model.files", "xref.model.search", "xref.languages.reading"} & set(loaded.split())
    assert snapshot(tmp_path / "local").reader.version == before


def test_new_settings_reindex_while_the_old_index_answers(root, index):
    reader = xref.Index(index)
    seen = []
    settings = Settings(languages={".x": "c"})
    summary = update_index(
        root, index, jobs=0, settings=settings, progress=lambda *_: seen.append(reader.file("t.x").language)
    )
    assert summary.rebuilt and set(seen) == {"text"} and reader.file("t.x").language == "c"


@pytest.mark.parametrize("version", ["extractor_version", "format_version"])
def test_a_new_version_reindexes_from_the_stored_text_if_the_source_is_gone(tmp_path, parsed, version):
    files = {
        "a.x": "// größe\r\nint a;\n".encode("latin-1"),
        "xref.toml": b'languages = {".x" = "c"}',
        "o": b"\0",
    }
    root, index = write_tree(tmp_path / "tree", files), new_location(tmp_path)
    tree = Request(root, index).resolve()
    setattr(tree.meta, version, 0)
    with closing(Updater(tree, jobs=0)) as updater:
        updater.update()
    shutil.rmtree(root)
    parsed.clear()
    assert update_index(None, index, jobs=0).rebuilt
    assert parsed == ["a.x", "xref.toml"] and skipped(index) == {"o": "binary"}
    assert contents(index)["a.x"] == files["a.x"]
    assert [symbol.name for symbol in xref.Index(index).outline("a.x").symbols] == ["a"]


@pytest.mark.parametrize("is_left_empty", [False, True])
def test_an_empty_or_missing_root_never_wipes_the_index(root, index, tmp_path, is_left_empty):
    before = contents(index)
    root.rename(tmp_path / "away")
    if is_left_empty:
        root.mkdir()
    with pytest.raises(Unavailable, match="empty or missing"):
        update_index(root, index, jobs=0)
    update_index(root, index, jobs=0, rebuild=True)
    (tmp_path / "typo").mkdir()
    with pytest.raises(XrefError, match="is empty"):
        update_index(tmp_path / "typo", index, jobs=0, rebuild=True)
    assert contents(index) == before


def test_a_root_that_goes_away_during_a_run(root, index, tmp_path, monkeypatch):
    before = contents(index)
    write_tree(root, {name: function("new") for name in before})
    real = Updater._extract
    monkeypatch.setattr(Updater, "_extract", lambda *given: root.rename(tmp_path / "away") and real(*given))
    with pytest.raises(Unavailable, match="went away"):
        update_index(root, index, jobs=0)
    assert contents(index) == before


def test_the_first_index_answers_while_it_grows(tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.pipeline.BATCH_FILES", 4)
    monkeypatch.setattr("indexer.intake._FIRST_COMMIT_SECONDS", 0)
    root, index = write_tree(tmp_path / "tree", functions(12)), new_location(tmp_path)
    states = []

    def look(*_):
        current = snapshot(index)
        states.append(
            (current.meta.complete, current.meta.done, current.meta.total, len(list(current.each_file())))
        )

    update_index(root, index, jobs=0, progress=look)
    look()
    assert states[0] == (False, 4, 12, 4) and states[-1] == (True, 12, 12, 12)


class RandomEditor:
    """Changes a tree, and gives the paths that a watcher would be told."""

    FOLDERS = ["", "a/", "a/b/", "a/b/out/", "c/", "out/", "out/d/"]
    RULES = ["*.o", "out/", "b/", "/c", "!x.o", "*.h", "d/*"]

    def __init__(self, root, seed):
        self.root, self.chance = root, random.Random(seed)

    def edit(self):
        actions = [self.write] * 5 + [self.delete, self.move, self.move, self.ignore, self.ignore, self.link]
        try:
            return [str(path) for path in self.chance.choice(actions)()]
        except OSError:  # A file is where a folder was wanted, or the other way round.
            return [str(self.root)]

    def place(self, *names):
        name = self.chance.choice(names or ["x.c", "y.h", "x.o", "z.py", "b", "out"])
        path = self.root / self.chance.choice(self.FOLDERS) / name
        if any(part.is_symlink() for part in (path, *path.parents)):
            raise OSError("a write would go through a link")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def existing(self):
        found = [path for path in sorted(self.root.rglob("*")) if not {".git", "keep.c"} & set(path.parts)]
        return self.chance.choice(found) if found else self.write()[0]

    def write(self):
        path = self.place()
        path.write_bytes(self.chance.choice([b"\0", b"", *(function(name) for name in "fgh")]))
        return [path]

    def delete(self):
        path = self.existing()
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        return [path]

    def move(self):
        path = self.existing()
        return [path, path.rename(self.place())]

    def ignore(self):
        path = self.place(".gitignore")
        path.write_text("\n".join(self.chance.sample(self.RULES, 2)))
        return [path]

    def link(self):
        path = self.place("link")
        path.symlink_to(self.root / "keep.c")
        return [path]


def answers(location):
    index = xref.Index(location)
    searches = [index.search(query, limit=None) for query in ("shared_word", "def:f", "/ret.rn/", "path:x")]
    return contents(location), skipped(location), searches, index.definition("g")


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_give_the_same_answers_as_a_fresh_index(tmp_path, seed):
    root = write_tree(tmp_path / "tree", {"keep.c": function("f")})
    git(root, "init")
    editor = RandomEditor(root, seed)
    rerun, watched, fresh = (new_location(tmp_path / name) for name in ("rerun", "watched", "fresh"))
    tree = Request(root, watched).resolve()
    with closing(Updater(tree, jobs=0)) as updater:
        updater.update()
        for step in range(15):
            events = [path for _ in range(3) for path in editor.edit()]
            if step == 7:
                git(root, "add", "-f", ".")
                events.append(str(root))
            updater.update(sort_out(events, tree).paths)
            listed = os.fsdecode(git(root, "ls-files", "-z", "-co", "--exclude-standard")).split("\0")
            by_git = {path for path in listed if (root / path).is_file()}
            assert {*contents(watched), *skipped(watched)} == by_git
            if step % 3 == 2:
                update_index(root, rerun, jobs=0)
    update_index(root, fresh, jobs=0)
    assert answers(rerun) == answers(watched) == answers(fresh)


def test_a_flood_of_events_becomes_the_folders_that_hold_them(root, tmp_path):
    tree = Request(root, tmp_path / "index").resolve()
    events = [f"{root}/build/objects/{n}.o" for n in range(MOST_PATHS + 1)]
    changes = sort_out([*events, f"{root}/a.c", f"{root}/.git/index", f"{root}-other/b.c"], tree)
    assert (changes.paths, changes.tracking_changed) == ({"": {"build/objects", "a.c"}}, True)
