"""Where git knows only a part, each answer gives that part and says why the rest is missing."""

import hashlib

import pytest

from tests.repositories import Repo
from tests.support import index_tree, make_index, write_tree
from xref import NotFound


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("origin"))
    for number in range(3):
        repo.commit(f"Step {number}", {"src/a.c": f"int kept;\nint f() {{ return {number}; }}\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    return repo


def clone(origin, scratch, flag):
    origin.git("clone", flag, origin.root.as_uri(), scratch / "tree")
    return index_tree(scratch / "tree", scratch)


def test_a_shallow_clone_has_no_false_first_commit(origin, tmp_path):
    index = clone(origin, tmp_path, "--depth=2")
    for answer in (
        index.history("src/a.c"),
        index.history(name="f"),
        index.blame("src/a.c"),
        index.search("hist:step"),
    ):
        assert answer.truncated and "--unshallow" in answer.caveat
    assert [(c.change, c.is_boundary) for c in index.history(name="f").commits] == [
        ("body", False),
        ("", True),
    ]
    assert (index.commit("", "HEAD~1").changes, index.search('hist:"step 1"').files) == ([], [])
    assert not index.changes(new="HEAD").truncated
    for revision in ("HEAD~1", "HEAD~2"):
        with pytest.raises(NotFound, match="shallow clone"):
            index.changes(new=revision)


@pytest.mark.parametrize(("kind", "logged"), [("blob:none", 3), ("tree:0", 0)])
def test_a_partial_clone_gives_what_it_has(origin, tmp_path, kind, logged):
    index = clone(origin, tmp_path, f"--filter={kind}")
    history, found = index.history("src/a.c"), index.search("hist:step")
    assert len(index.history("").commits) == found.total_commits == 3
    assert len(history.commits) == logged
    assert history.truncated == found.truncated == index.commit("", "HEAD").truncated == (not logged)
    assert "partial clone" in index.history(name="f").caveat
    for question in (
        lambda: index.blame("src/a.c"),
        lambda: index.changes(new="HEAD"),
        lambda: index.patch("", None, "HEAD"),
        lambda: index.revision_bytes("src/a.c", "HEAD~1"),
    ):
        with pytest.raises(NotFound, match="this partial clone lacks"):
            question()


def test_text_under_git_lfs(tmp_path):
    repo = Repo(tmp_path / "tree")
    for text, is_fetched in ((b"lost\n", False), (b"one\n", True), (b"two\n", True)):
        name = hashlib.sha256(text).hexdigest()
        repo.commit(
            "Step", {"a.txt": f"version https://example.org/v1\noid sha256:{name}\nsize {len(text)}\n"}
        )
        write_tree(
            repo.root / ".git/lfs/objects", {f"{name[:2]}/{name[2:4]}/{name}": text} if is_fetched else {}
        )
    index = index_tree(write_tree(repo.root, {"a.txt": "two\n"}), tmp_path)
    assert [line.text for line in index.diff("a.txt", None, "HEAD").hunks[0].lines] == ["one", "two"]
    assert "has not fetched" in index.diff("a.txt", None, "HEAD~1").notes[0]
    assert index.diff().changes == []
    with pytest.raises(NotFound, match="Git LFS"):
        index.blame("a.txt")


def test_outside_git(tmp_path):
    index = make_index(tmp_path, {"a.c": "int f() {}\n"})
    for question in (
        index.changes,
        index.patch,
        index.history,
        lambda: index.history(name="f"),
        lambda: index.blame("a.c"),
    ):
        with pytest.raises(NotFound, match="not in a git repository"):
            question()
