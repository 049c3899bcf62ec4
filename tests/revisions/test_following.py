"""Which revisions are indexed, what they cost, and what is freed."""

import shutil
import threading
from contextlib import closing

import pytest

import xref
from indexer import update_index
from indexer.shelf import Shelf
from indexer.watch import run_watcher
from tests.indexer.helpers import eventually, function, git, snapshot
from tests.revisions.support import Indexed, commit
from tests.support import run_xref, write_tree
from xref.settings import ProjectSettings, Settings
from xref.store import open_engine
from xref.store.records import CHUNK

FIRST = {"a.c": function("old"), "same.c": function("same"), "keys/secret.c": function("secret")}
SECOND = {"a.c": function("new"), "same.c": function("same")}


@pytest.fixture
def repository(tmp_path):
    return commit(commit(tmp_path / "repository", FIRST, "v1"), SECOND, "v2")


@pytest.fixture
def extracted(monkeypatch):
    paths, put = [], Shelf.put
    monkeypatch.setattr(
        Shelf, "put", lambda self, file, *slot: paths.append(file.path) or put(self, file, *slot)
    )
    return paths


def found(index, query="shared_word"):
    return sorted(
        hit.text.split()[1].partition("(")[0] for file in index.search(query).files for hit in file.hits
    )


def test_a_file_is_parsed_and_stored_once(repository, tmp_path, extracted):
    indexed = Indexed(repository, tmp_path, revisions=["v*"])
    assert sorted(extracted) == indexed.stored_paths() == ["a.c", "a.c", "keys/secret.c", "same.c"]
    assert found(indexed.index) == found(indexed.index.at("v2")) == ["new", "same"]
    assert found(indexed.index.at("v1")) == ["old", "same", "secret"]
    extracted.clear()
    git(repository, "checkout", "-q", "v1")
    indexed.update()
    assert (extracted, found(indexed.index)) == ([], ["old", "same", "secret"])
    commit(repository, FIRST | {"b.c": function("more")}, "v3")
    git(repository, "checkout", "-q", "v2")
    assert (indexed.update().revisions_indexed, extracted) == (1, ["b.c"])
    assert indexed.update().revisions_indexed == 0


def test_check_covers_the_files_that_only_a_revision_has(repository, tmp_path):
    indexed = Indexed(repository, tmp_path, revisions=["v*"])
    assert indexed.index.check() == []
    old = snapshot(indexed.location).at("v1").file("a.c")
    with closing(open_engine(str(indexed.location)).writer()) as writer:
        writer.replace([old.slot], [], CHUNK)
        writer.commit()
    assert indexed.index.check() == ["a.c has 0 of its 1 chunks of text"]


def test_folders_whose_long_paths_start_alike_are_told_apart(tmp_path):
    one, other = (f"{'long/' * 50}{name}" for name in ("one", "other"))
    files = {"f.c": "void f() {}", f"{one}/a.c": "void a() { f(); }"}
    root = commit(
        commit(tmp_path / "repository", files, "v1"), files | {f"{other}/b.c": "void b() { f(); }"}, "v2"
    )
    index = Indexed(root, tmp_path, revisions=["v*"], link=True).index
    assert index.revisions_with(other)[0] == ["v2"]
    calls = index.callers("f", within=other)
    assert ([call.caller for call in calls.calls], calls.total) == (["b"], 1)


def test_what_no_view_holds_is_freed(repository, tmp_path):
    indexed = Indexed(repository, tmp_path, revisions=["v*"])
    git(repository, "tag", "-f", "v1", "v2")
    indexed.update()
    assert (indexed.names(), indexed.stored_paths()) == (["v1", "v2"], ["a.c", "same.c"])
    (repository / "a.c").write_bytes(function("edited"))
    indexed.update()
    assert (found(indexed.index), found(indexed.index.at("v1"))) == (["edited", "same"], ["new", "same"])
    assert indexed.update(revisions=[]).revisions_dropped == 2
    assert (indexed.names(), indexed.stored_paths()) == ([], ["a.c", "same.c"])


def test_excludes_hold_in_every_revision_from_the_first_commit_on(repository, tmp_path, monkeypatch):
    indexed, seen, commit_now = Indexed(repository, tmp_path, revisions=["v*"]), [], Shelf.commit

    def commit_and_look(self, meta):
        commit_now(self, meta)
        seen.append(found(indexed.index.at("v1")))

    monkeypatch.setattr(Shelf, "commit", commit_and_look)
    indexed.update(settings=Settings(exclude=("keys/",)))
    assert len(seen) > 2 and all(names == ["old", "same"] for names in seen)
    assert "keys/secret.c" not in indexed.stored_paths()
    indexed.update(settings=Settings())
    assert seen[-1] == ["old", "same", "secret"]


def test_names_and_their_order(repository, tmp_path):
    git(repository, "tag", "-a", "-m", "annotated", "v1.10")
    for name in "v1.9", "v1.10-rc1", "unwanted":
        git(repository, "tag", name)
    git(repository, "tag", "v0-tree", "HEAD^{tree}")
    git(repository, "branch", "v1", "v2")
    git(repository, "update-ref", "refs/remotes/origin/release/1.5", "v2")
    git(repository, "update-ref", "refs/remotes/origin/main", "refs/tags/v1")
    indexed = Indexed(repository, tmp_path, revisions=["v*", "release/*", "main", "origin/main"])
    assert indexed.names() == ["v1", "release/1.5", "v1.9", "v1.10-rc1", "v1.10", "v2", "main", "origin/main"]
    assert "old" in found(indexed.index.at("v1")) and "new" in found(indexed.index.at("main"))
    assert "old" in found(indexed.index.at(indexed.index.revisions().revisions[0].commit[:8]))


def test_a_revision_that_is_not_indexed_says_how_to_add_it(repository, tmp_path):
    index = Indexed(repository, tmp_path, revisions=["v2*"]).index
    with pytest.raises(xref.NotFound, match=r"run `xref index --revisions 'v2\*' --revisions v1`"):
        index.at("v1").search("old")


def test_the_head_of_a_bare_repository_is_the_default(repository, tmp_path):
    commit(repository, FIRST | {"xref.toml": 'exclude = ["keys/"]\nrevisions = ["v*"]\n'})
    git(tmp_path, "clone", "-q", "--bare", "repository", "bare.git")
    indexed = Indexed(tmp_path / "bare.git", tmp_path, link=True)
    assert found(indexed.index) == found(indexed.index.at("v1")) == ["old", "same"]
    assert indexed.index.status().linked and len(indexed.index.history("a.c").commits) == 3
    git(tmp_path / "bare.git", "update-ref", "refs/heads/main", "v2")
    assert indexed.update().changed == 1
    assert found(indexed.index) == ["new", "same"]
    git(tmp_path / "bare.git", "update-ref", "-d", "refs/heads/main")
    assert "names no commit" in indexed.update().warnings[-2]
    assert found(indexed.index) == ["new", "same"]


def test_projects_and_a_root_inside_its_repository(tmp_path):
    commit(commit(tmp_path / "tree/one", FIRST, "v1"), SECOND, "v2")
    commit(tmp_path / "tree/two", {"b.c": function("other")}, "v2")
    index = Indexed(tmp_path / "tree", tmp_path, projects=True, revisions=["v*"]).index
    assert found(index.at("v1")) == ["old", "same", "secret"]
    assert found(index.at("v2")) == ["new", "other", "same"]
    commit(tmp_path / "tree/one", {"keys/other.c": function("later")})
    inner = Indexed(tmp_path / "tree/one/keys", tmp_path / "inner", revisions=["v1"]).index
    assert inner.at("v1").find_files("").paths == ["secret.c"]


def test_globs_that_match_in_none_of_their_projects_give_a_warning(tmp_path):
    commit(tmp_path / "tree/one", {"a.txt": "one"}, "v1")
    commit(tmp_path / "tree/two", {"b.txt": "two"})
    write_tree(tmp_path / "tree", {"plain/c.txt": "three"})
    indexed = Indexed(tmp_path / "tree", tmp_path, projects=True, revisions=["w*"])
    assert indexed.summary.warnings == ["no branch or tag matches w*"]
    assert indexed.update(revisions=["v*"]).warnings == []
    own = Settings(projects={"two": ProjectSettings(revisions=("release/*",))})
    assert indexed.update(settings=own).warnings == ["no branch or tag matches release/*"]


def test_submodules_are_read_at_their_own_commits(repository, tmp_path):
    outer = commit(tmp_path / "outer", {"top.c": function("top")})
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(repository), "lib")
    git(outer / "lib", "checkout", "-q", "v1")
    git(outer, "add", "lib")
    git(outer, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},absent")
    git(outer, "commit", "-q", "-m", "with a submodule")
    git(outer, "tag", "r1")
    git(outer / "lib", "checkout", "-q", "v2")
    index = Indexed(outer, tmp_path, revisions=["r1"]).index
    assert (found(index), found(index.at("r1"))) == (["new", "same", "top"], ["old", "same", "secret", "top"])
    assert [skipped.path for skipped in index.at("r1").status().skipped] == ["absent"]


def test_a_rebuild_keeps_the_revisions_of_a_tree_that_is_gone(repository, tmp_path):
    indexed = Indexed(repository, tmp_path, revisions=["v*"])
    shutil.rmtree(repository)
    update_index(None, indexed.location, jobs=0, rebuild=True, link=False)
    assert (found(indexed.index), found(indexed.index.at("v1"))) == (
        ["new", "same"],
        ["old", "same", "secret"],
    )


def test_a_revision_that_git_cannot_read_holds_up_no_other(repository, tmp_path):
    blob = git(repository, "rev-parse", "v1:a.c").decode().strip()
    (repository / ".git/objects" / blob[:2] / blob[2:]).unlink()
    indexed = Indexed(repository, tmp_path, revisions=["v*"])
    assert indexed.names() == ["v2"] and indexed.index.revisions().truncated
    with pytest.raises(xref.NotFound, match="v1 could not be indexed"):
        indexed.index.at("v1").search("old")


def test_a_run_that_dies_after_any_commit_is_taken_up(repository, tmp_path, monkeypatch, extracted):
    commit_now = Shelf.commit
    for last in range(1, 7):
        indexed, commits = Indexed(repository, tmp_path / str(last)), []

        def dying(self, meta, last=last, commits=commits):
            commit_now(self, meta)
            commits.append(meta)
            if len(commits) == last:
                raise KeyboardInterrupt

        extracted.clear()
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(Shelf, "commit", dying)
            indexed.update(revisions=["v*"])
        assert found(indexed.index) == ["new", "same"]
        indexed.update()
        assert found(indexed.index.at("v1")) == ["old", "same", "secret"]
        assert (len(indexed.stored_paths()), len(extracted)) == (4, 2)


def test_a_watcher_follows_tags(repository, tmp_path):
    location, stop = tmp_path / "index", threading.Event()
    options = {"jobs": 0, "stop": stop, "revisions": ["v*"]}
    watcher = threading.Thread(target=run_watcher, args=(repository, location), kwargs=options)
    watcher.start()
    index = xref.Index(location)

    def names():
        return index.is_readable() and [revision.name for revision in index.revisions().revisions]

    try:
        eventually(lambda: names() == ["v1", "v2"])
        git(repository, "tag", "v3", "v1")
        git(repository, "tag", "-d", "v2")
        eventually(lambda: names() == ["v1", "v3"])
    finally:
        stop.set()
        watcher.join()


def test_a_query_command_takes_in_a_new_tag(repository):
    assert "Revisions: 2 (2 new" in run_xref("index", repository, "--revisions", "v*", "-j", "0").stdout
    git(repository, "tag", "v3", "v1")
    assert run_xref("search", "same", "--index", repository / ".xref").returncode == 0
    assert "old" in found(xref.Index(repository / ".xref").at("v3"))
