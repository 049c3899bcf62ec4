"""Requests and a repository's config are data: they start no program, and open no excluded file."""

import os
import re
import shutil

import pytest

from tests.repositories import Repo
from tests.support import index_tree, write_tree
from xref import BadInput, NotFound, XrefError
from xref.history.git import GitTimedOut, run_git
from xref.model.history import Change

BODY = "".join(f"line {n}\n" for n in range(10))


def ask_everything(index, path):
    return (
        index.history(path, with_changes=True),
        index.history(""),
        index.commit(path, "HEAD"),
        index.blame(path),
        index.diff(path, None, "HEAD"),
        index.revision_bytes(path, "HEAD^"),
        index.search("hist:second").commits,
        index.patch("", None, "HEAD"),
        index.patch(),
        index.changes(),
        index.line_before(path, "HEAD", 11, path, "HEAD^"),
    )


@pytest.fixture
def tripwire(tmp_path):
    """A program that leaves a mark when it is run."""
    program = tmp_path / "tripwire"
    program.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/ran\nexit 1\n')
    program.chmod(0o755)
    return program


def test_config_neither_runs_programs_nor_changes_answers(tmp_path, tripwire):
    repo = Repo(tmp_path / "tree")
    repo.commit("First", {"a.c": BODY, ".gitattributes": "*.c diff=x filter=x merge=x\n"})
    repo.commit("Second é", {"a.c": BODY + "more\n"})
    header, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    signed = (
        f"{header}\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n{message}\n"
    )
    repo.git("reset", repo.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=signed.encode()))
    write_tree(repo.root, {"a.c": BODY + "edit\n"})  # Of the same size, so that git has to read it.
    shutil.copytree(repo.root, tmp_path / "plain" / "tree")
    programs = """core.fsmonitor core.pager pager.log pager.blame diff.external diff.x.command
        diff.x.textconv filter.x.clean filter.x.smudge filter.x.process merge.x.driver gpg.program
        core.alternateRefsCommand"""
    others = """log.showSignature=true log.follow=true log.diffMerges=remerge log.showRoot=false
        color.ui=always diff.renames=copies diff.relative=true diff.orderFile=/missing
        blame.ignoreRevsFile=/missing
        i18n.logOutputEncoding=utf-16 format.pretty=%G? log.decorate=full core.worktree=/ core.abbrev=4"""
    for setting in [f"{key}={tripwire}" for key in programs.split()] + others.split():
        repo.git("config", "--file", ".git/config", *setting.split("="))
    answers = ask_everything(index_tree(repo.root, tmp_path), "a.c")
    assert not (tmp_path / "ran").exists()
    assert answers == ask_everything(index_tree(tmp_path / "plain" / "tree", tmp_path / "plain"), "a.c")
    repo.git("log", "-1")
    assert (tmp_path / "ran").exists(), "plain git must trip the wire, or this test shows nothing"


def test_a_partial_clone_fetches_nothing(tmp_path, tripwire):
    origin = Repo(tmp_path / "origin")
    origin.commit("First", {"old.c": BODY})
    (origin.root / "old.c").unlink()
    origin.commit("Second", {"a.c": BODY + "more\n"})
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "--filter=blob:none", origin.root.as_uri(), tmp_path / "tree")
    Repo(tmp_path / "tree").git("config", "remote.origin.uploadpack", tripwire)
    index = index_tree(tmp_path / "tree", tmp_path)
    assert [commit.summary for commit in index.history("a.c").commits] == ["Second"]
    assert [file.path for file in index.search("hist:second").files] == ["a.c"]
    assert index.commit("", "HEAD").changes == [Change("a.c", "added"), Change("old.c", "deleted")]
    with pytest.raises(XrefError, match="partial clone"):
        index.revision_bytes("old.c", "HEAD^")
    assert not (tmp_path / "ran").exists()


def test_the_environment_cannot_point_at_another_repository(tmp_path, monkeypatch):
    Repo(tmp_path / "other").commit("Other", {"a.c": "other\n"})
    Repo(tmp_path / "tree").commit("Ours", {"a.c": "ours\n"})
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other" / ".git"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "other" / ".git" / "objects"))
    assert index_tree(tmp_path / "tree", tmp_path).revision_bytes("a.c", "HEAD") == b"ours\n"


ODD_NAMES = ["--all", "-p", "*.c", ":(top)a.c", ":!a.c", "[a].c", "line\nbreak.c", "a b:c@d.c"]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("guarded")
    repo = Repo(scratch / "tree")
    secrets = {"keys/k.c": "key\n", "old.pem": "pem\n", "keys/moved.c": BODY, ".env": "TOKEN=1\n"}
    repo.commit("First", {"a.c": "a\n", "xref.toml": 'exclude = ["keys/", "*.pem"]\n', **secrets})
    for name in [*ODD_NAMES, os.fsdecode(b"caf\xe9.c")]:
        repo.commit(f"Add {name!a}", {name: f"{name!a}\n"})
    repo.commit("Misplace a key", {"key.c": "misplaced\n"})
    repo.move("key.c", "key2.c")
    repo.move("key2.c", "keys/key.c")
    repo.git("rm", "old.pem")
    repo.git("rm", "--cached", ".env")
    write_tree(repo.root, {".gitignore": ".env\nprivate/\n"})
    repo.move("keys/moved.c", "moved.c")
    private = Repo(repo.root / "private")
    private.commit("Private", {"p.c": "p\n"})
    private.move("p.c", "q.c")
    return index_tree(repo.root, scratch)


@pytest.mark.parametrize("name", ODD_NAMES)
def test_paths_are_never_options_or_patterns(guarded, name):
    assert [commit.summary for commit in guarded.history(name).commits] == [f"Add {name!a}"]
    assert guarded.revision_bytes(name, "HEAD") == f"{name!a}\n".encode()
    assert [run.path for run in guarded.blame(name).ranges] == [name]


def test_a_name_that_is_not_utf8(guarded):
    (commit,) = guarded.history("caf\\xe9.c").commits
    assert commit.changes == [Change("caf\\xe9.c", "added")]
    assert guarded.diff("caf\\xe9.c", None, commit.revision).added == 1


@pytest.mark.parametrize(
    "revision",
    [
        "--output=x",
        "-1",
        "",
        "HEAD:keys/k.c",
        ":/First",
        "a..b",
        "HEAD@{1}",
        "HEAD^{tree}",
        "a b",
        "a\0",
        "a" * 999,
    ],
)
def test_revisions_are_never_options_or_expressions(guarded, revision):
    for question in (
        lambda: guarded.history("a.c", revision=revision),
        lambda: guarded.commit("a.c", revision),
        lambda: guarded.blame("a.c", revision=revision),
        lambda: guarded.diff("a.c", revision, "HEAD"),
        lambda: guarded.diff("a.c", "HEAD", revision),
        lambda: guarded.revision_bytes("a.c", revision),
        lambda: guarded.changes(revision, "HEAD"),
        lambda: guarded.patch("", None, revision),
        lambda: guarded.old_folder("", revision),
    ):
        with pytest.raises(BadInput, match="is not a revision"):
            question()


@pytest.mark.parametrize(
    "path", ["keys/k.c", "/keys//k.c", "old.pem", "keys/moved.c", ".env", "x/../keys/k.c"]
)
def test_an_excluded_file_cannot_be_read(guarded, path):
    first = guarded.history("a.c").commits[0].revision
    for question in (
        lambda: guarded.revision_bytes(path, first),
        lambda: guarded.revision_bytes(path, "HEAD^"),
        lambda: guarded.blame(path, revision=first),
        lambda: guarded.diff(path, None, first),
        lambda: guarded.diff("a.c", first, "HEAD", old_path=path),
        lambda: guarded.patch(path, None, first),
        lambda: guarded.line_before(path, first, 1, path, first),
    ):
        with pytest.raises((NotFound, BadInput)):
            question()


def test_an_excluded_file_cannot_be_read_by_a_name_it_had_before(guarded):
    added = guarded.history("key.c").commits[-1].revision
    with pytest.raises(NotFound, match="excluded"):
        guarded.revision_bytes("key.c", added)


def test_an_ignored_repository_stays_closed(guarded):
    with pytest.raises(NotFound):
        guarded.revision_bytes("private/p.c", "HEAD^")


def test_excluded_files_are_not_listed_or_followed(guarded):
    assert guarded.commit("", "HEAD").changes == [
        Change(".env", "deleted"),
        Change(".gitignore", "added"),
        Change("moved.c", "added"),
    ]
    assert len(guarded.history("moved.c").commits) == 1
    assert guarded.diff("moved.c", None, "HEAD").added == 10
    assert [(run.path, run.previous_path) for run in guarded.blame("moved.c").ranges] == [("moved.c", None)]
    for folder in ("keys", "private"):
        with pytest.raises(NotFound):
            guarded.history(folder)


def test_closed_files_stay_closed_in_patches_symbols_and_folders(tmp_path):
    def secret(name):
        return f"int {name}_w9leak() {{ return 1 + 2 + 3 + 4; }}\n"

    repo, opened = Repo(tmp_path / "tree"), "int opened(int a) { return a + 1; }\n"
    closed = {"keys/k.c": secret("k") + opened, "later.c": secret("later"), "once.c": secret("once")}
    first = repo.commit("First", {**closed, "was": "a file\n", "xref.toml": 'exclude = ["keys/", "*.h"]\n'})
    repo.git("rm", "was", "once.c")
    repo.git("mv", "later.c", "keys/later.c")
    moved = {"a.c": opened, "keys/k.c": secret("k"), "was/b.h": secret("b"), "was/c.txt": "c\n"}
    repo.commit("Second", {**moved, ".gitignore": "once.c\n"})
    write_tree(repo.root, {"keys/k.c": secret("edited"), "once.c": secret("again")})
    index = index_tree(repo.root, tmp_path)
    answers = [index.history(name="opened"), index.old_folder("", first), index.old_folder("was", "HEAD")]
    for old, new in ((None, first), (None, "HEAD"), ("HEAD", first), (first, None), (None, None)):
        answers += [index.changes(old, new), index.diff("", old, new)]
        answers += [index.patch(path, old, new) for path in ("", "was")]
    assert not re.search(r"w9leak|keys/[kl]|b\.h|'keys'", repr(answers))
    assert "return a + 1" in repr(answers) and [c.change for c in answers[0].commits] == ["added"]
    assert "later.c, once.c may not" in answers[3].caveat and "2 of the changed files" in answers[5].caveat
    assert index.commits("hist:first path:keys").commits == []


def test_git_is_stopped_at_its_deadline(tmp_path, monkeypatch):
    Repo(tmp_path / "tree")
    write_tree(tmp_path / "bin", {"git": "#!/bin/sh\nexec sleep 60\n"})
    (tmp_path / "bin" / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    with pytest.raises(GitTimedOut):
        run_git(tmp_path / "tree", "log", seconds=0.05)
