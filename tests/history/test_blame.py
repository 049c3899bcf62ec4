import pytest

from tests.repositories import Repo
from tests.support import index_tree, write_tree
from xref import NotFound, TooLarge
from xref.history import blame as blaming
from xref.history import porcelain


def authors_by_line(blame):
    return [
        blame.commits[run.revision].summary if run.revision else None
        for run in blame.ranges
        for _ in range(run.first_line, run.last_line + 1)
    ]


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "tree")


def test_lines_lead_to_their_commits_and_to_what_came_before(repo, tmp_path):
    first = repo.commit("First", {'we"ird\té.c': "one\ntwo\nthree\n"})
    second = repo.commit("Second\n\nBody", {'we"ird\té.c': "zero\none\ntwo\nthree\n"})
    repo.move('we"ird\té.c', "a.c")
    index = index_tree(repo.root, tmp_path)
    blame = index.blame("a.c")
    top, rest = blame.ranges
    assert (top.revision, top.previous_revision, top.previous_path) == (second, first, 'we"ird\té.c')
    assert (rest.first_line, rest.last_line, rest.original_line, rest.path) == (2, 4, 1, 'we"ird\té.c')
    assert blame.commits[first].date == "2023-11-14T23:14:20+01:00"
    assert authors_by_line(index.blame("a.c", revision=first)) == ["First"] * 3


def test_edits_that_are_not_committed_shift_no_line(repo, tmp_path):
    repo.commit("First", {"a.c": "one\ntwo\n"})
    repo.commit("Second", {"a.c": "one\ntwo\nthree\n"})
    write_tree(repo.root, {"a.c": "new\none\r\nthree\nlast"})
    assert authors_by_line(index_tree(repo.root, tmp_path).blame("a.c")) == [None, "First", "Second", None]


@pytest.mark.parametrize(
    "content", [b"a\r\nb\r\n", b"a\rb\r", b"a\nb", b"a\x0c\nb\n", "a\nb\n".encode("utf-16")], ids=repr
)
def test_every_line_is_covered_whatever_ends_it(repo, tmp_path, content):
    repo.commit("First", {"a.txt": content, "empty.txt": ""})
    index = index_tree(repo.root, tmp_path)
    assert authors_by_line(index.blame("a.txt")) == ["First", "First"]
    assert index.blame("empty.txt").ranges == []


def test_git_blames_a_file_once_until_the_head_moves(repo, tmp_path, monkeypatch):
    repo.commit("First", {"a.c": "one\n"})
    index = index_tree(repo.root, tmp_path)
    runs, run_git = [], porcelain.run_git
    monkeypatch.setattr(porcelain, "run_git", lambda *arguments: runs.append(1) or run_git(*arguments))
    assert index.blame("a.c") == index.blame("a.c")
    assert len(runs) == 1
    repo.git("commit", "--amend", "-m", "Reworded")
    assert authors_by_line(index.blame("a.c")) == ["Reworded"]


def test_binary_and_huge_files_are_refused(repo, tmp_path, monkeypatch):
    repo.commit("First", {"a.c": "x\n" * 5, "a.bin": b"\0\1"})
    index = index_tree(repo.root, tmp_path)
    monkeypatch.setattr(blaming, "MAX_BLAME_LINES", 4)
    with pytest.raises(TooLarge, match="more than 4 lines"):
        index.blame("a.c")
    with pytest.raises(NotFound, match="binary"):
        index.blame("a.bin")
