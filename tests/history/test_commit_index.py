"""`hist:`, and keeping the index of commit messages equal to git's history."""

import random
import subprocess

import pytest

from indexer import commits
from tests.repositories import Repo
from tests.support import index_tree
from xref.store import open_engine
from xref.store.snapshot import Snapshot


def found(index, query):
    result = index.search(query, sort="path")
    return [commit.message for commit in result.commits], [file.path for file in result.files]


def indexed_revisions(index):
    return sorted(commit.revision for commit in index.search("hist:step").commits)


def index_commits(scratch, root, should_stop=lambda: False):
    writer = open_engine(str(scratch / "index")).writer()
    try:
        return commits.index_commits(writer, Snapshot.of(writer.reader()), {"": root}, should_stop)
    finally:
        writer.close()


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "tree")


def test_hist_finds_messages_and_narrows_to_their_files(repo, tmp_path):
    repo.commit("Fix an Overflow\nin size()", {"old.c": "int a;\n"})
    repo.commit("Overflowing prefix in 缓冲区溢出", {"b.c": "int b;\n"})
    repo.commit("Another overflow", {"c.c": "long c;\n"})
    repo.move("old.c", "middle.c")
    repo.move("middle.c", "a.c")
    index = index_tree(repo.root, tmp_path)
    assert found(index, "hist:overflow") == (
        ["Another overflow", "Fix an Overflow\nin size()"],
        ["a.c", "c.c"],
    )
    for query, paths in {
        "hist:overflow int": ["a.c"],
        "hist:overfl*": ["a.c", "b.c", "c.c"],
        "hist:*fix": ["a.c", "b.c"],
        "hist:fix": ["a.c"],
        'hist:"overflow in"': ["a.c"],
        'hist:"in overflow"': [],
        "hist:size()": ["a.c"],
        "hist:溢出": ["b.c"],
        "int -hist:fix": ["b.c"],
    }.items():
        assert found(index, query)[1] == paths, query
    assert index.commit_words("OVER") == ["overflow", "overflowing"]


def test_only_new_commits_are_read_and_an_idle_run_starts_no_program(repo, tmp_path, monkeypatch):
    repo.commit("Step", {"a.c": "int a;\n"})
    index_tree(repo.root, tmp_path)
    repo.commit("Step")
    assert index_commits(tmp_path, repo.root) == 1
    version = open_engine(str(tmp_path / "index")).reader().version
    monkeypatch.setattr(subprocess, "Popen", None)
    assert index_commits(tmp_path, repo.root) == 0
    assert open_engine(str(tmp_path / "index")).reader().version == version


@pytest.mark.parametrize("seed", range(3))
def test_the_index_follows_any_moves_of_the_head_even_when_interrupted(repo, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(commits, "BATCH_COMMITS", 2)
    chance = random.Random(seed)
    known = [repo.commit("Step", {"a.c": "int a;\n"})]
    index = index_tree(repo.root, tmp_path)
    for number in range(14):
        repo.time += chance.randrange(-500, 500)  # Clocks that disagree change the order of the walk.
        parents = {known[-1], chance.choice(known)} if number % 4 else {chance.choice(known)}
        flags = [flag for parent in sorted(parents) for flag in ("-p", parent)]
        known.append(repo.git("commit-tree", "HEAD^{tree}", "-m", f"Step {number}", *flags))
    for _ in range(5):
        repo.git("reset", chance.choice(known))
        answers = iter([False])
        index_commits(tmp_path, repo.root, lambda answers=answers: next(answers, True))
        repo.git("reset", chance.choice(known))
        index_commits(tmp_path, repo.root)
        assert indexed_revisions(index) == sorted(repo.git("rev-list", "HEAD").split())


def test_a_rewritten_history_whose_old_commits_are_gone(repo, tmp_path):
    repo.commit("Step with a password", {"a.c": "int a;\n"})
    index = index_tree(repo.root, tmp_path)
    repo.git("commit", "--amend", "-m", "Step")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("prune", "--expire=now")
    index_commits(tmp_path, repo.root)
    assert found(index, "hist:step") == (["Step"], ["a.c"])


def test_a_shallow_clone_that_is_deepened(repo, tmp_path):
    revisions = [repo.commit("Step", {"a.c": f"int a{n};\n"}) for n in range(3)]
    repo.git("clone", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    index = index_tree(tmp_path / "clone", tmp_path)
    assert indexed_revisions(index) == revisions[-1:]
    Repo(tmp_path / "clone").git("fetch", "--unshallow")
    index_commits(tmp_path, tmp_path / "clone")
    assert indexed_revisions(index) == sorted(revisions)


def test_repositories_come_and_go(repo, tmp_path):
    repo.commit("Step outside", {"part/a.c": "int a;\n"})
    repo.commit("Step elsewhere", {"b.c": "int b;\n"})
    repo.commit("Step again", {"part/a.c": "long a;\n"})
    nested = Repo(repo.root / "part" / "nested")
    nested.commit("Step inside", {"n.c": "int n;\n"})
    index = index_tree(repo.root / "part", tmp_path)
    messages, paths = found(index, "hist:step")
    assert (sorted(messages), paths) == (["Step again", "Step inside", "Step outside"], ["a.c", "nested/n.c"])
    nested.root.rename(tmp_path / "moved away")
    assert found(index_tree(repo.root / "part", tmp_path), "hist:step") == (
        ["Step again", "Step outside"],
        ["a.c"],
    )


def test_commits_are_counted_anded_narrowed_and_paged(story):
    def summaries(query, **options):
        return [commit.message for commit in story.index.commits(query, **options).commits]

    assert summaries("hist:fix hist:overflow") == summaries("hist:fix path:util") == ["Fix an overflow"]
    assert summaries("hist:fix OR hist:overflow") == ["Overflow again", "Fix an overflow", "Fix odd files"]
    for query in (
        "hist:fix -hist:overflow",
        "hist:fix path:gone/",
        "hist:fix lang:shell",
        "hist:odd NOT absent",
    ):
        assert summaries(query) == ["Fix odd files"], query
    assert (
        summaries("hist:fix", within="odd") == summaries("hist:fix", limit=1, offset=1) == ["Fix odd files"]
    )
    assert summaries("hist:overflow path:bounds") == ["Overflow again", "Fix an overflow"]


def test_a_merge_touches_what_it_edited_and_projects_narrow(tmp_path):
    Repo(tmp_path / "tree" / "other").commit("Reconcile others", {"o.c": "int o;\n"})
    repo = Repo(tmp_path / "tree" / "own")
    repo.commit("Start", {"a.c": "int a;\n"})
    repo.git("checkout", "-b", "side")
    repo.commit("Side", {"b.c": "int b;\n"})
    repo.git("checkout", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    merge = repo.commit("Reconcile", {"a.c": "long a;\n"})
    index = index_tree(tmp_path / "tree", tmp_path, projects=True)
    assert found(index, "hist:reconcile project:own") == (["Reconcile"], ["own/a.c"])
    assert list(index.blame("own/a.c").commits) == [index.history("own/a.c").commits[0].revision] == [merge]
