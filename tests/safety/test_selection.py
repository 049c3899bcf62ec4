"""What may be read: no lost setting and no failure of git opens a file, in the index or in history."""

import random
import shutil

import pytest

import xref
from indexer import update_index
from indexer.background import keep_current
from indexer.tree import Request
from indexer.update import Updater
from tests.indexer.helpers import contents, eventually
from tests.repositories import Repo
from tests.safety.breakages import BREAKAGES, copy_without_git, linked_work_tree
from tests.support import (
    bytes_below,
    index_tree,
    make_client,
    rewrite,
    run_xref,
    run_xref_unprivileged,
    write_tree,
)
from xref.freshness import is_followed
from xref.history.ignorefiles import IgnoreFiles
from xref.settings import Settings

SECRET = "zq7swordfish"
FILES = {"a.c": "int a;\n", "secrets/key.c": f"int {SECRET};\n"}
EXCLUDE = 'exclude = ["secrets/"]\n'


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "tree", FILES)


def update(root, **options):
    """The paths that the tree's own index then holds."""
    update_index(root, jobs=0, **options)
    return set(contents(root / ".xref"))


def test_the_index_remembers_its_settings_file(root, tmp_path):
    config = write_tree(tmp_path, {"site.toml": EXCLUDE}) / "site.toml"
    assert update(root, config=config) == update(root) == update(root, rebuild=True) == {"a.c"}
    config.write_text('exclude = ["secrets/", "b.c"]')
    write_tree(root, {"b.c": "", "c.c": ""})
    assert update(root) == {"a.c", "c.c"}

    config.unlink()
    for command in ("index", "serve", "mcp"):
        done = run_xref(command, root, input="")
        assert done.returncode == 2 and "site.toml, which is gone" in done.stderr
    done = run_xref("search", SECRET, cwd=root)
    assert (done.returncode, done.stdout) == (2, "") and "site.toml, which is gone" in done.stderr
    assert run_xref("index", root, "--forget-settings").returncode == 0
    assert "secrets/key.c" in update(root)


def test_settings_passed_from_python_are_remembered(root):
    assert update(root, settings=Settings(exclude=("secrets/",))) == update(root) == {"a.c"}


def test_the_settings_outlast_damage_to_the_index(root, tmp_path):
    update(root, config=write_tree(tmp_path, {"site.toml": EXCLUDE}) / "site.toml")
    rewrite(next((root / ".xref").glob("*/meta.json")), b"garbage")
    assert update(root, rebuild=True) == {"a.c"}


def test_the_settings_outlast_a_first_run_that_ends_before_its_first_commit(root, tmp_path):
    config = write_tree(tmp_path, {"site.toml": EXCLUDE}) / "site.toml"
    Updater(Request(root, config=config).resolve()).close()
    assert run_xref("search", "-l", "int", cwd=root).stdout == "a.c\n"


def test_a_run_that_was_planned_before_settings_were_named_does_not_undo_them(root, tmp_path):
    update(root)
    planned = Request(root).resolve()
    update(root, config=write_tree(tmp_path, {"site.toml": EXCLUDE}) / "site.toml")
    with pytest.raises(xref.Unavailable, match="other settings"):
        Updater(planned)


def test_an_index_that_came_with_a_tree_does_not_make_its_settings_trusted(root, tmp_path):
    outside = write_tree(tmp_path / "outside", {"key": SECRET})
    config = write_tree(tmp_path, {"site.toml": f'projects.p.root = "{outside}"'}) / "site.toml"
    assert update(root, config=config) == update(root) == {"p/key"}
    with pytest.raises(xref.BadInput, match="outside the tree"):
        update(shutil.copytree(root, tmp_path / "copy"))


@pytest.mark.parametrize("folder", ["", "part"])
def test_the_settings_hold_while_git_has_the_index_in_a_stash(tmp_path, folder):
    repo = Repo(tmp_path / "tree")
    root = write_tree(repo.root / folder, FILES)
    repo.commit("First")
    config = write_tree(tmp_path, {"site.toml": EXCLUDE}) / "site.toml"
    update(root, config=config)
    for _ in range(2):
        repo.git("stash", "--all")
        assert not (root / ".xref").exists()
        assert update(root) == {"a.c"}
        repo.git("stash", "pop")
        assert update(root) == {"a.c"}


@pytest.mark.parametrize("rules", ["home/.config/git/ignore", "tree/.gitignore"])
def test_a_watcher_follows_ignore_files_outside_its_tree(tmp_path, rules):
    repo = Repo(tmp_path / "tree")
    repo.commit("First", {"part/a.c": ""})
    root = write_tree(repo.root / "part", {"local.c": SECRET})
    with keep_current(root, None, jobs=0) as location:
        eventually(lambda: is_followed(location))
        assert xref.Index(location).search(SECRET).files
        write_tree(tmp_path, {rules: "local.c\n"})
        eventually(lambda: not xref.Index(location).search(SECRET).files)


def test_a_closed_folder_does_not_become_a_project(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("First", {"src/a.c": "", "part/tracked.c": ""})
    Repo(repo.root / "clone").commit("First", {"b.c": ""})
    closed = dict.fromkeys(["private/a.c", "part/local.c", ".ssh/config", ".aws/credentials"], SECRET)
    write_tree(repo.root, {".gitignore": "private/\npart/\nclone/\n", **closed})
    assert update(repo.root, projects=True) == {"src/a.c", "part/tracked.c", "clone/b.c"}
    assert {"private", ".ssh"} <= {each.path for each in xref.Index(repo.root / ".xref").status().skipped}
    assert "private/a.c" in update(write_tree(repo.root, {"xref.toml": "[projects.private]"}))
    assert "private/a.c" not in update(write_tree(repo.root, {"xref.toml": ""}))
    assert SECRET.encode() not in bytes_below(repo.root / ".xref")


def test_an_exclude_from_the_root_still_holds_among_projects(tmp_path):
    settings = 'exclude = ["one/secrets/", "!/one/secrets/open.c"]'
    kept = {"one/a.c", "one/secrets/open.c", "two/secrets/a.c"}
    root = write_tree(tmp_path / "tree", dict.fromkeys([*kept, "one/secrets/key.c"], ""))
    assert update(write_tree(root, {"xref.toml": settings})) == {*kept, "xref.toml"}
    assert update(root, projects=True) == kept


def test_a_settings_file_that_vanishes_opens_nothing(root):
    write_tree(root, {"xref.toml": EXCLUDE})
    update(root)
    (root / "xref.toml").unlink()
    write_tree(root, {"b.c": ""})
    assert update(root) == update(root) == {"a.c", "b.c"}
    assert "xref.toml is gone" in make_client(xref.Index(root / ".xref")).get("/").text
    assert "secrets/key.c" in update(root, forget_settings=True)


def test_a_projects_own_excludes_hold(tmp_path):
    files = {f"{project}/{path}": text for project in "pq" for path, text in FILES.items()}
    own = {
        "p/xref.toml": 'exclude = ["secrets/", "*.toml", "!b.c"]',
        "p/b.c": "",
        "xref.toml": 'exclude = ["b.c"]',
    }
    root = write_tree(tmp_path / "tree", files | own)
    taken = {"p/a.c", "q/a.c", "q/secrets/key.c"}
    assert update(root, projects=True) == taken
    (root / "p/xref.toml").unlink()
    assert update(root) == taken
    write_tree(root, {"p/xref.toml": "exclude = [", "q/xref.toml": 'exlcude = ["secrets/"]'})
    assert update(root) == {"p/a.c"}
    assert len(xref.Index(root / ".xref").status().warnings) == 2


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_ignore_files_hold_without_git(tmp_path, monkeypatch, breakage):
    repo, info_exclude = linked_work_tree(tmp_path)
    repo.commit("Add", {"a.c": "", ".gitignore": ".env\nout/\n", "lib/.gitignore": "*.txt\n!keep.txt\n"})
    info_exclude.write_text("mine.c\n")
    write_tree(
        tmp_path / "home", {".gitconfig": "[core]\n\texcludesFile = ~/ignored\n", "ignored": "*.log\n"}
    )
    write_tree(
        repo.root, dict.fromkeys([".env", "out/a.c", "lib/a.txt", "lib/keep.txt", "mine.c", "a.log"], SECRET)
    )
    taken = {"a.c", ".gitignore", "lib/.gitignore", "lib/keep.txt"}
    assert update(repo.root) == taken
    breakage(repo.root, monkeypatch)
    assert update(repo.root) == taken
    assert "git cannot answer" in xref.Index(repo.root / ".xref").status().warnings[0]


def test_an_ignore_file_that_cannot_be_read_closes_its_folder(tmp_path):
    repo = Repo(tmp_path / "tree")
    write_tree(repo.root, {"a.c": "", "lib/.gitignore": "mine.c\n", "lib/mine.c": SECRET})
    (repo.root / "lib/.gitignore").chmod(0)
    assert run_xref_unprivileged("index", repo.root).returncode == 0
    assert set(contents(repo.root / ".xref")) == {"a.c"}


@pytest.mark.parametrize("seed", range(4))
def test_ignore_files_are_read_as_git_reads_them(tmp_path, seed):
    chance, repo = random.Random(seed), Repo(tmp_path / "tree")
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    paths = [folder + name for folder in folders for name in ("x.c", "y.o", ".z", "a b")]
    write_tree(repo.root, dict.fromkeys(paths, ""))
    parts = ["a", "b", "*", "**", "*.c", "*.o", "x.?", "[xy].*", "[!x].o", ".z", "a b", "a\\ b"]

    def pattern():
        body = "/".join(chance.choices(parts, k=chance.choice([1, 1, 1, 2, 3])))
        return chance.choice(["", "", "!", "/", "!/"]) + body + chance.choice(["", "", "/", " ", "\r"])

    for _ in range(30):
        files = {f"{folder}.gitignore": "".join(pattern() + "\n" for _ in range(3)) for folder in folders[:3]}
        write_tree(repo.root, files)
        ours = IgnoreFiles(repo.root, ())
        kept = set(repo.git("ls-files", "--others", "--exclude-standard").splitlines()) - set(files)
        assert {path for path in paths if not ours.ignore(repo.root / path)} == kept, files


def test_credential_files_are_skipped_and_listed_unless_include_names_them(tmp_path):
    keys = [".env", ".env.local", "id_ed25519", "tls/Server.KEY", ".aws/credentials"]
    keys += [".env~", "#.env#", ".env-prod", "id_rsa.bak", "a.pem.orig", ".s3cfg", ".docker/config.json"]
    plain = {".env-sample", "config.json", "key.c.orig"}
    plain |= {".gitignore", ".env.example", "id_ed25519.pub", "key.c", "id_rsa_parser.c"}
    repo = Repo(tmp_path / "tree")
    write_tree(repo.root, dict.fromkeys([*keys, *plain], "*\n"))
    copy = copy_without_git(repo.root, tmp_path / "copy")
    assert update(copy) == update(copy, settings=Settings(include=("tls/", "**"))) == plain
    assert sorted(problem.path for problem in xref.Index(copy / ".xref").status().skipped) == sorted(keys)
    assert update(copy, settings=Settings(include=(".env", "tls/*.KEY"))) == {
        *plain,
        ".env",
        "tls/Server.KEY",
    }


def test_a_key_that_git_tracks_is_indexed_and_an_untracked_one_is_not(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("Add", {"tests/server.key": "sample\n"})
    assert update(write_tree(repo.root, {"mine.key": SECRET})) == {"tests/server.key"}


@pytest.mark.parametrize("path", [".env", "local/notes.txt"])
def test_what_is_ignored_today_is_closed_in_every_revision(tmp_path, path):
    origin = Repo(tmp_path / "origin")
    origin.commit("Add", {path: SECRET, "old.c": "int old;\n"})
    origin.git("rm", path, "old.c")
    origin.commit("Ignore", {".gitignore": ".env\nlocal/\n"})
    origin.git("clone", origin.root, tmp_path / "tree")
    client = make_client(index_tree(tmp_path / "tree", tmp_path))
    assert client.get("/raw/old.c?r=HEAD~1").text == "int old;\n"
    for route in ("raw", "download", "xref", "history"):
        assert client.get(f"/{route}/{path}?r=HEAD~1").status_code == 404


def test_only_what_the_head_a_branch_or_a_tag_reaches_is_read(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("First", {"a.c": "first\n", ".gitignore": "*.key\n"})
    kept = {}
    for name in ("refs/heads/side", "refs/tags/v1", "refs/remotes/origin/main", None):
        kept[name] = repo.commit("Try", {"a.c": f"{name or SECRET}\n"})
        repo.git("update-ref", name or "refs/other/dropped", "HEAD")
        repo.git("reset", "--hard", "HEAD~1")
    client = make_client(index_tree(repo.root, tmp_path))
    closed = [kept.pop(None), "ORIG_HEAD"]
    assert [client.get(f"/raw/a.c?r={revision}").status_code for revision in closed] == [404, 404]
    assert [client.get(f"/raw/a.c?r={commit}").text.strip() for commit in kept.values()] == list(kept)

    write_tree(repo.root, {"a.c": SECRET, "local.key": SECRET, "new.c": SECRET})
    repo.git("stash", "--all")
    for address in (
        "/raw/local.key?r=stash^3",
        "/raw/new.c?r=stash^3",
        "/raw/a.c?r=stash",
        "/commit/?r=stash",
    ):
        assert client.get(address).status_code == 404


@pytest.mark.parametrize("closing", [{"xref.toml": EXCLUDE}, {".gitignore": "secrets/"}])
def test_a_file_that_is_closed_leaves_the_disk(root, closing):
    Repo(root)
    write_tree(root, {f"{number}.c": "int b;\n" for number in range(20)})
    update(root)
    assert SECRET.encode() in bytes_below(root / ".xref")
    assert len(update(write_tree(root, closing))) == 22
    assert SECRET.encode() not in bytes_below(root / ".xref")


def test_erasing_goes_on_after_an_interruption(root, monkeypatch):
    update(root)
    write_tree(root, {"xref.toml": EXCLUDE})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("xref.store.embedded.EmbeddedEngine.rebuilder", lambda *_, **__: 1 / 0)
        update(root)
    assert "secrets/key.c" not in contents(root / ".xref") and SECRET.encode() in bytes_below(root / ".xref")
    update(root)
    assert SECRET.encode() not in bytes_below(root / ".xref")


def test_deleting_a_file_does_not_index_the_others_again(root):
    update(root)
    generation = (root / ".xref/current").read_text()
    shutil.rmtree(root / "secrets")
    assert update(root) == {"a.c"} and (root / ".xref/current").read_text() == generation


def test_during_a_rebuild_the_old_index_follows_the_new_rules(root):
    update(root)
    updater = Updater(
        Request(write_tree(root, {"xref.toml": EXCLUDE + "limits.parse_seconds = 9"})).resolve()
    )
    try:
        assert set(contents(root / ".xref")) == {"a.c"}
        assert xref.Index(root / ".xref").search("a").truncated
    finally:
        updater.close()


@pytest.mark.parametrize(("glob", "folder"), [("cle\u0301s", "cl\xe9s"), ("cl\xe9s", "cle\u0301s")])
def test_a_glob_matches_however_its_accents_are_spelled(tmp_path, glob, folder):
    root = write_tree(tmp_path / "tree", {"xref.toml": f'exclude = ["{glob}/"]', f"{folder}/a.c": SECRET})
    assert update(root) == {"xref.toml"}


@pytest.mark.parametrize(
    ("folder", "encoding"),
    [
        ("секреты", "cp1251"),
        ("СЕКРЕТЫ", "cp1251"),
        ("секреты", "koi8_r"),
        ("hasła", "cp1250"),
        ("klíče", "iso8859_2"),
        ("机密", "gbk"),
        ("秘密", "shift_jis"),
        ("비밀", "euc_kr"),
    ],
)
def test_globs_are_not_left_to_a_guess_of_their_encoding(tmp_path, folder, encoding):
    settings = f'exclude = ["{folder}/", "!{folder}/open.c"]'.encode(encoding)
    files = {"xref.toml": settings, f"{folder}/a.c": SECRET, f"{folder}/open.c": "", "другое/b.c": ""}
    assert update(write_tree(tmp_path / "tree", files)) == {"xref.toml", f"{folder}/open.c", "другое/b.c"}


def test_other_values_of_the_settings_need_a_known_encoding(root):
    project = '[projects."секреты"]\nroot = "secrets"\n'
    write_tree(root, {"xref.toml": project.encode("cp1251")})
    with pytest.raises(xref.BadInput, match="save it as UTF-8"):
        update(root)
    write_tree(root, {"xref.toml": f'fallback_encoding = "cp1251"\n{project}'.encode("cp1251")})
    assert update(root) == {"секреты/key.c"}
