"""The ways in which git can fail to answer. Each takes a work tree and pytest's monkeypatch."""

import shutil
from pathlib import Path

from tests.repositories import Repo
from xref.history.git import git_folders


def not_installed(root, monkeypatch):
    monkeypatch.setenv("PATH", str(root / "nowhere"))


def too_old(root, monkeypatch):
    with open(Path(git_folders(root)[1], "config"), "a") as config:
        config.write("[core]\n\trepositoryformatversion = 1\n[extensions]\n\tnotyetinvented = true\n")


def damaged_index(root, monkeypatch):
    Path(git_folders(root)[0], "index").write_bytes(b"garbage" * 20)


def main_work_tree_moved(root, monkeypatch):
    main = Path(git_folders(root)[1]).resolve().parent
    main.rename(main.with_name("moved"))


BREAKAGES = [not_installed, too_old, damaged_index, main_work_tree_moved]


def linked_work_tree(scratch):
    """A repository whose git folder lies elsewhere, so that every breakage applies to it."""
    main = Repo(scratch / "main")
    main.commit("Start")
    main.git("worktree", "add", scratch / "tree")
    (main.root / ".git/info").mkdir(exist_ok=True)
    return Repo(scratch / "tree"), main.root / ".git/info/exclude"


def copy_without_git(root, copy):
    return shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git", ".xref"))
