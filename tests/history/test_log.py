"""History, commits, old revisions and diffs, through the facade."""

import shutil

import pytest

from tests.repositories import Repo
from tests.support import index_tree, make_index, write_tree
from xref import BadInput, NotFound
from xref.model.history import Change

BODY = "".join(f"int value{n} = {n};\n" for n in range(12))
EDITED = BODY.replace("= 5", "= 50")


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("story")
    repo = Repo(scratch / "tree")
    revisions = {
        "first": repo.commit("Start", {"old.c": BODY, "gone.c": "int gone;\n", "lib/a.c": "int a;\n"})
    }
    repo.git("tag", "v1")
    revisions["edit"] = repo.commit("Edit\n\nWith a body.", {"old.c": EDITED}, author="Zoë Two")
    revisions["move"] = repo.move("old.c", "lib/new.c")
    (repo.root / "gone.c").unlink()
    revisions["last"] = repo.commit(
        "Finish", {"lib/new.c": EDITED + "int end;\n", "logo.png": b"\x89PNG\0\0"}
    )
    write_tree(repo.root, {"loose.c": "int loose;\n"})
    return index_tree(repo.root, scratch), revisions


def summaries(history):
    return [commit.summary for commit in history.commits]


def test_a_file_is_followed_through_its_rename(story):
    index, revisions = story
    last, move, edit, first = index.history("lib/new.c").commits
    assert [c.revision for c in (first, edit, move, last)] == list(revisions.values())
    assert [c.path for c in (first, edit, move, last)] == ["old.c", "old.c", "lib/new.c", "lib/new.c"]
    assert move.changes == [Change("lib/new.c", "renamed", "old.c")]
    assert (edit.author, edit.message) == ("Zoë Two", "Edit\n\nWith a body.")
    assert (first.date, first.tags, first.parents) == ("2023-11-14T23:14:20+01:00", ["v1"], [])
    assert index.count_commits("lib/new.c") == 4


def test_pages_join_up_across_a_rename(story):
    index, _ = story
    pages = [index.history("lib/new.c", limit=1, offset=offset) for offset in range(5)]
    assert [summaries(page) for page in pages] == [["Finish"], ["Move a file"], ["Edit"], ["Start"], []]
    assert [page.more for page in pages] == [True, True, True, False, False]


def test_history_of_folders_and_deleted_files(story):
    index, revisions = story
    assert summaries(index.history("lib/")) == ["Finish", "Move a file", "Start"]
    assert index.history("lib").is_folder
    assert index.count_commits("") == 4
    assert summaries(index.history("", revision=revisions["edit"])) == ["Edit", "Start"]
    assert summaries(index.history("gone.c")) == ["Finish", "Start"]
    assert index.revision_bytes("gone.c", "v1") == b"int gone;\n"


def test_a_commit_lists_its_files(story):
    index, revisions = story
    expected = [Change("gone.c", "deleted"), Change("lib/new.c", "modified"), Change("logo.png", "added")]
    assert index.commit("", revisions["last"][:8]).changes == expected
    assert index.history("lib/new.c", with_changes=True).commits[0].changes == expected
    assert len(index.commit("lib/a.c", "v1").changes) == 3


@pytest.mark.parametrize("path", ["old.c", "lib/new.c"])
def test_the_first_revision_opens_by_either_name(story, path):
    index, revisions = story
    assert index.revision_bytes(path, revisions["first"]) == BODY.encode()


def test_diffs(story):
    index, revisions = story
    across = index.diff("lib/new.c", revisions["first"], "HEAD", context=0)
    assert (across.old_path, across.added, across.removed) == ("old.c", 2, 1)
    assert [hunk.header for hunk in across.hunks] == ["@@ -6,1 +6,1 @@", "@@ -12,0 +13,1 @@"]
    moved = index.diff("lib/new.c", None, revisions["move"])
    assert (moved.old_path, moved.old_revision, moved.hunks) == ("old.c", revisions["edit"], [])
    created = index.diff("old.c", None, "v1")
    assert (created.old_revision, created.added) == (None, 12)
    assert index.diff("gone.c", None, "main").removed == 1
    assert index.diff("logo.png", None, "main").is_binary
    assert len(index.diff("lib/new.c", "HEAD~1", "HEAD", context=None).hunks[0].lines) == 13


def test_only_tracked_paths_have_history(story):
    index, revisions = story
    paths = ["", "lib", "lib/a.c", "li", "loose.c", "../x", "lib/a.c/x"]
    assert [path for path in paths if index.has_history(path)] == ["", "lib", "lib/a.c"]
    assert index.with_history(paths) == {"", "lib", "lib/a.c"}
    assert (index.head_revision("lib/a.c"), index.head_revision("loose.c")) == (revisions["last"], None)
    with pytest.raises(NotFound, match="in no commit"):
        index.history("loose.c")


def test_what_is_missing_is_named(story):
    index, _ = story
    with pytest.raises(NotFound, match="no commit deadbeef"):
        index.revision_bytes("lib/a.c", "deadbeef")
    with pytest.raises(NotFound, match="lib is not a file"):
        index.revision_bytes("lib", "HEAD")
    with pytest.raises(NotFound, match="neither revision"):
        index.diff("never.c", "v1", "HEAD")
    with pytest.raises(BadInput, match="limit"):
        index.history("", limit=0)


def test_a_branch_that_edited_the_old_name_is_not_lost(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("Start", {"old.c": BODY})
    repo.git("branch", "side")
    repo.move("old.c", "new.c")
    repo.git("checkout", "side")
    repo.commit("Side edit", {"old.c": EDITED})
    repo.git("checkout", "main")
    repo.time += 60
    repo.git("merge", "side", "-m", "Merge")
    index = index_tree(repo.root, tmp_path)
    assert summaries(index.history("new.c")) == ["Merge", "Side edit", "Move a file", "Start"]
    assert index.commit("", "HEAD").changes == [Change("new.c", "modified")]


def test_a_file_that_moved_and_left_a_stub_is_followed_as_git_does(tmp_path):
    repo = Repo(tmp_path / "tree")
    code = BODY + "int f() { return 1; }\n"
    start = repo.commit("Start", {"a.c": code})
    between = repo.commit("Elsewhere", {"other.c": "int other;\n"})
    repo.commit("Move", {"b.c": code, "a.c": '#include "b.c"\n'})
    repo.commit("Copy", {"c.c": code})
    repo.commit("Edit the stub", {"a.c": "#error\n"})
    index = index_tree(repo.root, tmp_path)
    move, first = index.history("b.c").commits
    assert (move.changes, first.path) == ([Change("b.c", "copied", "a.c")], "a.c")
    assert index.revision_bytes("b.c", start) == code.encode()
    assert [commit.change for commit in index.history("c.c", name="f").commits] == [
        "copied",
        "moved",
        "added",
    ]
    with pytest.raises(
        NotFound, match="is not a file"
    ):  # It is not in the history, and git has no b.c there.
        index.revision_bytes("b.c", between)


def test_old_revisions_are_decoded_as_the_index_would(tmp_path):
    repo = Repo(tmp_path / "tree")
    settings = 'fallback_encoding = "koi8-r"\n'
    repo.commit("Start", {"a.c": "// да\r\n".encode("koi8-r"), "b.c": "int b;\n".encode("utf-16")})
    repo.commit("Convert", {"a.c": "// да\n", "b.c": "int b;\n", "xref.toml": settings})
    index = index_tree(repo.root, tmp_path)
    assert index.revision_text("a.c", "HEAD^") == "// да\n".encode()
    assert index.diff("b.c", None, "HEAD").hunks == []


def test_nested_repositories_submodules_and_work_trees_use_their_own_git(tmp_path):
    library = Repo(tmp_path / "library")
    library.commit("Library", {"l.c": "int l;\n"})
    outer = Repo(tmp_path / "tree")
    outer.git("submodule", "add", library.root, "vendor/sub")
    outer.commit("Outer", {"o.c": "int o;\n"})
    Repo(outer.root / "nested").commit("Nested", {"n.c": "int n;\n"})
    library.git("worktree", "add", "-b", "other", outer.root / "linked")
    Repo(outer.root / "linked").commit("Linked", {"l.c": "int linked;\n"})
    index = index_tree(outer.root, tmp_path)
    assert index.repositories() == ["", "linked", "nested", "vendor/sub"]
    assert {p: summaries(index.history(p)) for p in ("o.c", "nested/n.c", "vendor/sub", "linked/l.c")} == {
        "o.c": ["Outer"],
        "nested/n.c": ["Nested"],
        "vendor/sub": ["Library"],
        "linked/l.c": ["Linked", "Library"],
    }
    assert index.commit("vendor/sub/l.c", "HEAD").changes == [Change("vendor/sub/l.c", "added")]
    assert Change("vendor/sub", "submodule") in index.commit("", "HEAD").changes


def test_a_root_inside_a_repository_shows_nothing_outside_it(tmp_path):
    repo = Repo(tmp_path / "whole")
    repo.commit("Start", {"part/a.c": "int a;\n", "partner/b.c": BODY})
    repo.commit("Elsewhere", {"top.c": "int top;\n"})
    repo.move("partner/b.c", "part/b.c")
    index = index_tree(repo.root / "part", tmp_path)
    assert summaries(index.history("")) == ["Move a file", "Start"]
    assert index.commit("", "HEAD~2").changes == [Change("a.c", "added")]
    assert [commit.changes for commit in index.history("b.c").commits] == [[Change("b.c", "added")]]
    with pytest.raises(NotFound):
        index.revision_bytes("b.c", "HEAD^")
    with pytest.raises(BadInput):
        index.revision_bytes("../top.c", "HEAD")


def test_packed_refs_and_sha256(tmp_path):
    repo = Repo(tmp_path / "tree", "--object-format=sha256")
    repo.commit("Start", {"a.c": "int a;\n"})
    index = index_tree(repo.root, tmp_path)
    for number in range(2):
        head = repo.commit(f"Step {number}")
        repo.git("pack-refs", "--all")
        assert index.head_revision("a.c") == head
    assert index.blame("a.c").ranges[0].revision == repo.git("rev-parse", "HEAD~2")


def test_no_repository_no_commit_or_no_git_means_no_history(tmp_path, monkeypatch):
    assert not make_index(tmp_path / "plain", {"a.c": "int a;\n"}).has_history("a.c")
    Repo(tmp_path / "empty" / "tree")
    assert not make_index(tmp_path / "empty", {"a.c": "int a;\n"}).has_history("a.c")
    repo = Repo(tmp_path / "tree")
    repo.commit("Start", {"a.c": "int a;\n"})
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    assert shutil.which("git") is None
    index = index_tree(repo.root, tmp_path)
    assert (index.has_history("a.c"), index.head_revision("a.c")) == (False, None)
    assert index.search("int").total_files == 1
