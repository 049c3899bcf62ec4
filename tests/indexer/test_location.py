import os
import shutil
import sys

import pytest

import xref
from indexer import update_index
from tests.indexer.helpers import contents, git
from tests.support import run_xref, write_tree
from xref.errors import BadInput
from xref.location import find_index
from xref.store.embedded.folder import IndexFolder


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return write_tree(tmp_path / "tree", {"src/a.c": "int a;\n"})


def test_flag_then_environment_then_root(root, monkeypatch):
    assert find_index(root, None) == str(root / ".xref")
    monkeypatch.setenv("XREF_INDEX", str(root / "elsewhere"))
    assert find_index(root, None) == str(root / "elsewhere")
    assert find_index(root, "https://search.invalid/code") == "https://search.invalid/code"


def test_without_a_root_the_nearest_index_above_is_updated(root, monkeypatch):
    monkeypatch.chdir(root / "src")
    assert find_index(None, None) == str(root / "src/.xref")
    update_index(root, jobs=0)
    write_tree(root, {"b.c": "int b;\n"})
    update_index(jobs=0)
    assert set(contents(root / ".xref")) == {"src/a.c", "b.c"}


def test_a_read_only_root_has_its_index_in_the_cache(root, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).startswith(str(root)))
    location = update_index(root, jobs=0).location
    assert location.startswith(str(tmp_path / "cache")) and os.listdir(root) == ["src"]
    monkeypatch.chdir(root / "src")
    assert find_index(None, None) == location


def test_the_index_hides_from_git_and_survives_a_move(root, tmp_path):
    git(root, "init")
    update_index(root, jobs=0)
    assert b".xref" not in git(root, "status", "--porcelain", "-uall")
    moved = tmp_path / "moved"
    shutil.copytree(root, moved)
    shutil.rmtree(root)
    summary = update_index(moved, jobs=0)
    assert (summary.work, summary.rebuilt, xref.Index(moved / ".xref").root) == ("", False, moved)


def test_an_index_of_another_root_needs_rebuild(root, tmp_path):
    other = write_tree(tmp_path / "other", {"z.c": "int z;\n"})
    update_index(root, tmp_path / "index", jobs=0)
    with pytest.raises(BadInput, match="--rebuild"):
        update_index(other, tmp_path / "index", jobs=0)
    assert set(contents(tmp_path / "index")) == {"src/a.c"}
    update_index(other, tmp_path / "index", jobs=0, rebuild=True)
    assert set(contents(tmp_path / "index")) == {"z.c"}


def test_an_index_that_came_with_a_tree_cannot_point_elsewhere(root, tmp_path, monkeypatch):
    update_index(write_tree(tmp_path / "private", {"key": "secret\n"}), root / ".xref", jobs=0)
    monkeypatch.chdir(root)
    with pytest.raises(BadInput, match="is of .*private"):
        update_index(jobs=0)


def test_a_link_in_a_tree_does_not_choose_where_the_index_goes(root, tmp_path):
    (tmp_path / "target").mkdir()
    (root / ".xref").symlink_to(tmp_path / "target")
    update_index(root, jobs=0)
    assert os.listdir(tmp_path / "target") == []


def test_a_folder_of_other_files_is_never_used_as_an_index(root):
    with pytest.raises(BadInput, match="not an xref index"):
        update_index(root, root / "src", jobs=0, rebuild=True)
    assert os.listdir(root / "src") == ["a.c"]


def test_an_index_inside_the_tree_is_not_indexed(root):
    for _ in range(2):
        summary = update_index(root, root / "src/my-index", jobs=0)
    assert (summary.files, summary.skipped) == (1, {})


@pytest.mark.parametrize(("path", "cause"), [("gone", "does not exist"), ("src/a.c", "is not a folder")])
def test_a_wrong_root_is_one_line(root, path, cause):
    done = run_xref("index", root / path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr and not (root / "gone").exists()


def test_a_folder_that_another_thread_claims_meanwhile_is_not_refused(tmp_path, monkeypatch):
    location, list_folder = tmp_path / "index", os.listdir

    def claimed_first(folder):
        if location.exists() and sys._getframe(1).f_code.co_name == "claim":
            monkeypatch.undo()
            IndexFolder(str(location)).claim()
            (location / "mirrors").mkdir()
        return list_folder(folder)

    monkeypatch.setattr(os, "listdir", claimed_first)
    IndexFolder(str(location)).claim()
    assert (location / "mirrors").is_dir()
