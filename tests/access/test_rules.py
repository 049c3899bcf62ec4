"""New `readers` hold at once, and no failure drops them."""

import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner

import xref
from indexer import update_index
from indexer.tree import Request
from indexer.update import Updater
from tests.access.site import END, MARK, Small, client_of
from tests.repositories import Repo
from tests.support import make_index, write_tree
from xref.cli import main
from xref.freshness import note_lag
from xref.settings import load_settings
from xref.store import open_engine

OPEN, ALL = ["app"], ["app", "vault"]
RULE = 'readers = ["someone"]'
MISTYPED = [
    'reader = ["a"]',
    'readers = "a"',
    'readers = ["a, b"]',
    'readers = ["groups:gpu"]',
    'readers = ["group: gpu"]',
    'readers = ["group:"]',
    'readers = [""]',
    'readers = ["*"]',
    'readers = ["a"',
]


@pytest.mark.parametrize("rule", MISTYPED)
def test_a_mistyped_rule_stops_the_start(tmp_path, rule):
    config = write_tree(tmp_path, {"site.toml": f"[projects.vault]\n{rule}\n"}) / "site.toml"
    for flags in (["--no-index"], [str(tmp_path)]):
        command = [
            "serve",
            *flags,
            "--public",
            "--port",
            "0",
            "--config",
            config,
            "--index",
            tmp_path / "index",
        ]
        done = CliRunner().invoke(main, list(map(str, command)))
        assert done.exit_code == 2 and "site.toml" in done.output


def test_a_trees_own_file_cannot_have_readers(tmp_path):
    write_tree(tmp_path, {"xref.toml": f"[projects.vault]\n{RULE}", "vault/v.c": ""})
    with pytest.raises(xref.BadInput, match=r"readers .* --config"):
        load_settings(tmp_path)


def test_rules_hold_without_an_indexer_and_outlast_their_file(tmp_path):
    site = Small(tmp_path, store="embedded", vault="")
    assert site.seen_by("other") == ALL
    site.write(vault=RULE)
    assert (site.seen_by("other"), site.seen_by("someone")) == (OPEN, ALL)
    for spoil in (site.write, lambda: site.write(vault=MISTYPED[0]), site.config.unlink):
        spoil()
        assert site.seen_by("other") == xref.Index(site.location).for_user("other").status().projects == OPEN
        assert site.seen_by("someone") == ALL
    site.write(vault=RULE)
    site.update()
    site.config.write_text("")  # As while an editor saves it.
    assert site.seen_by("other") == OPEN
    site.write(vault='readers = ["other"]')
    assert (site.seen_by("other"), site.seen_by("someone")) == (ALL, OPEN)
    site.write(vault="")
    assert site.seen_by() == ALL


def test_a_servers_own_file_only_narrows(tmp_path):
    site = Small(tmp_path, vault='readers = ["someone", "other"]')
    own = write_tree(tmp_path, {"own.toml": '[projects.vault]\nreaders = ["other", "third"]'}) / "own.toml"
    index = xref.Index(site.location, config=own)
    seen = [index.for_user(user).status().projects for user in ("someone", "other", "third")]
    assert seen == [OPEN, ALL, OPEN]


def test_an_index_without_projects_cannot_keep_rules_and_so_does_not_answer(tmp_path):
    make_index(tmp_path, {"vault/v.c": "int hidden;\n"}, store="embedded")
    own = write_tree(tmp_path, {"own.toml": f"[projects.vault]\n{RULE}"}) / "own.toml"
    with pytest.raises(xref.Unavailable):
        xref.Index(tmp_path / "index", config=own).for_user().search("hidden")


@pytest.mark.parametrize("rebuild", [False, True])
def test_the_index_has_new_rules_before_any_scan(tmp_path, rebuild):
    site = Small(tmp_path)
    site.write(vault=RULE)
    with closing(Updater(Request(site.root, site.location).resolve(), jobs=0, rebuild=rebuild)):
        site.config.unlink()
        assert site.seen_by() == OPEN


def test_no_run_drops_them(tmp_path):
    site = Small(tmp_path, vault=RULE)
    other = write_tree(tmp_path, {"other.toml": "exclude = []"}) / "other.toml"
    for options in ({"forget_settings": True}, {"config": other}, {"config": other, "projects": False}):
        for rebuild in (False, True):
            with pytest.raises(xref.BadInput, match="vault has readers"):
                site.update(rebuild=rebuild, **options)
    with pytest.raises(xref.BadInput, match="has readers"):
        update_index(shutil.copytree(site.root, tmp_path / "moved"), site.location, rebuild=True)
    site.update(rebuild=True)
    site.config.unlink()
    assert site.seen_by() == OPEN
    site.write(vault="")
    site.update()
    site.config.unlink()
    assert site.seen_by() == ALL


def test_an_index_that_came_with_its_tree_keeps_them(tmp_path):
    root = write_tree(
        tmp_path / "tree", {"app/a.c": "", "vault/v.c": "", "site.toml": f"[projects.vault]\n{RULE}"}
    )
    update_index(root, config=root / "site.toml", projects=True, jobs=0, link=False)
    copy = shutil.copytree(root, tmp_path / "copy")
    with pytest.raises(xref.BadInput, match="readers"):
        update_index(copy, jobs=0)
    assert xref.Index(copy / ".xref").for_user().status().projects == OPEN


def test_what_is_left_of_a_dropped_project_stays_closed(tmp_path):
    Repo(tmp_path / "tree/vault").commit(MARK, {"v.c": "int v;\n"})
    site = Small(tmp_path, vault=RULE)
    shutil.rmtree(site.root / "vault")
    site.write()
    with closing(Updater(Request(site.root, site.location).resolve(), jobs=0)) as updater:
        updater.update()
    assert site.index.commit_words("zq") == [MARK]
    assert site.index.for_user().commit_words("zq") == []


def test_failures_and_warnings_do_not_name_a_closed_project(tmp_path):
    site = Small(tmp_path, vault=RULE)
    (site.root / "vault/v.c").unlink()
    site.update()
    note_lag(open_engine(site.location), "vault cannot be read")
    assert "vault is empty" in str(site.index.for_user("someone").status().warnings)
    client = client_of(site.index, "other")
    for address in ("/api/status", "/status", "/api/search?q=shown", "/api/file?path=app/none.c"):
        reply = client.get(address).text
        assert "vault" not in reply and "updates have failed" in reply


def test_a_closed_folder_inside_an_open_project(tmp_path):
    files = {"app/a.c": "", "app/inner/v.c": f"int {MARK};\n"}
    inner = f"root = 'tree/app/inner'\n{RULE}"
    with pytest.raises(xref.BadInput, match="exclude that folder from app"):
        Small(tmp_path, files, vault=inner)
    site = Small(tmp_path, files, vault=inner, app="exclude = ['inner/']")
    assert site.index.search(MARK).files and not site.index.for_user().search(MARK).files
    Repo(site.root / "app").commit("Both")
    with pytest.raises(xref.BadInput, match="same repository"):
        site.update()
    site.write(vault=inner, app=RULE)
    site.update()


def test_two_branches_of_one_remote_cannot_be_kept_apart(tmp_path):
    url = f"url = '{tmp_path / 'remote'}'\n"
    config = tmp_path / "site.toml"
    config.write_text(f"[projects.app]\n{url}[projects.vault]\n{url}branch = 'next'\n{RULE}")
    with pytest.raises(xref.BadInput, match="same repository"):
        Request(tmp_path, tmp_path / "index", config).resolve()


def test_projects_side_by_side_in_one_repository(tmp_path):
    repo = Repo(tmp_path / "tree")
    both = repo.commit("Start", {"app/a.c": "int a;\n", f"vault/{MARK}.c": "int v;\n"})
    closed = repo.commit(f"Mend {MARK}", {f"vault/{MARK}.c": f"int {MARK};\n"})
    site = Small(tmp_path, {"app/a.c": "int a;\n"}, vault=RULE)
    client = client_of(site.index, "other")
    assert END in client_of(site.index, "someone").get(f"/commit/app?r={closed}").text
    assert "Start" in client.get(f"/commit/app?r={both}").text
    for address in (
        *(
            f"/{route}/app?r={commit}"
            for route in ("commit", "history", "xref", "rss")
            for commit in (both, closed)
        ),
        f"/history/app?from={both}&to=HEAD",
        f"/diff/app?r1={both}&r2=HEAD",
        *(f"/api/{route}?path=app&r2={closed}" for route in ("changes", "patch", "diff")),
    ):
        reply = client.get(address, follow_redirects=True)
        assert END not in reply.text and reply.status_code == 200, address
    assert END not in client.get("/api/commits?q=hist:mend").text
    assert "Start" in client.get(f"/xref/app/a.c?r={closed}&a=true").text
