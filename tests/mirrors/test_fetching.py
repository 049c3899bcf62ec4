"""Remotes that change, fail and hang."""

import os
import random
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

import xref
from indexer.mirror import schedule
from indexer.mirror.schedule import fetch_once, pause_after
from tests.mirrors.support import free_port, guarded_http, stalling
from tests.repositories import Repo
from tests.support import bytes_below, make_client, write_tree
from xref.cli import main


def test_a_mirror_follows_pushes_forced_pushes_and_branches(forge, site):
    remote = forge.repo("app", {"a.c": "int first;\n"})
    remote.git("tag", "v1")
    remote.git("branch", "topic")
    site.configure(app={"url": forge.url("app"), "revisions": ["v*"]})
    site.update(clone=True)
    assert site.paths("first") == site.paths("first", "v1") == ["app/a.c"]
    assert not site.index.search("first").truncated

    before = site.status("app")
    assert not site.sync()["app"].has_changed
    assert site.status("app").indexed == before.indexed and site.status("app").fetched > before.fetched

    dropped = remote.commit("Add a mistake", {"b.c": "int mistake;\n"})
    assert site.sync()["app"].has_changed and site.paths("mistake") == ["app/b.c"]
    remote.git("reset", "--hard", "HEAD~")
    remote.git("branch", "-m", "topic", "topic/one")
    remote.git("branch", "-m", "main", "trunk")
    head = remote.commit("Add the mend", {"c.c": "int mend;\n"})
    site.sync()
    assert (site.paths("mistake"), site.paths("mend")) == ([], ["app/c.c"])
    assert site.status("app").commit == head and not site.index.commits("hist:mistake").commits
    with pytest.raises(xref.NotFound):
        site.index.revision_bytes("app/b.c", dropped)
    kept = remote.git("--git-dir", site.plan.folder_of("app"), "show", f"{dropped}:b.c")
    assert kept == "int mistake;"

    site.configure(app={"url": forge.url("app"), "branch": "topic/one"})
    site.sync()
    assert (site.paths("first"), site.paths("mend")) == (["app/a.c"], [])


def test_a_remote_that_is_down_or_emptied_loses_nothing(forge, site):
    remote = forge.repo("app", {"a.c": "int kept;\n"})
    remote.git("tag", "v1")
    head = remote.git("rev-parse", "HEAD")
    site.configure('revisions = ["v*"]', app=forge.url("app"))
    site.sync()

    def check(cause, failures):
        site.sync()
        status = site.status("app")
        assert cause in status.error and (status.failures, status.commit) == (failures, head)
        assert site.paths("kept") == site.paths("kept", "v1") == ["app/a.c"]
        assert site.index.history("app/a.c").commits[0].revision == head

    site.configure('revisions = ["v*"]', app=forge.url("app", free_port()))
    check("unable to connect", 1)
    site.configure('revisions = ["v*"]', app={"url": forge.url("app"), "branch": "mian"})
    check("has no branch mian", 2)
    assert not site.index.search("kept").truncated
    for ref in "refs/tags/v1", "refs/heads/main":
        remote.git("update-ref", "-d", ref)
    site.configure('revisions = ["v*"]\nmirrors.stale_minutes = 0', app=forge.url("app"))
    check("no branches any more", 3)
    assert site.index.search("kept").caveat == "the project app is behind, because fetching fails"

    remote.git("update-ref", "refs/heads/main", head)
    site.sync()
    assert (site.status("app").error, site.status("app").failures) == ("", 0)
    assert not site.index.search("kept").truncated


def test_a_remote_that_hangs_holds_up_no_other(forge, site, monkeypatch):
    monkeypatch.setattr(schedule, "_SILENT_SECONDS", 0.1)
    forge.repo("app", {"a.c": "int found;\n"})
    forge.repo("new")
    with stalling(forge.port, 0) as relay:
        projects = {"hangs": forge.url("app", relay.server_address[1]), "app": forge.url("app")}
        site.configure("mirrors.at_once = 1\nmirrors.answer_seconds = 3600", **projects, new=forge.url("new"))
        outcomes = fetch_once(site.plan)
        assert {next(outcomes).project, next(outcomes).project} == {"app", "new"}
        outcomes.close()
        assert relay.was_left.wait(30)
        site.update()
        found = site.index.search("found")
        assert found.total_files == 1 and found.caveat == "the project hangs is not cloned and indexed yet"

        site.configure("mirrors.answer_seconds = 0.2", hangs=projects["hangs"])
        assert "did not answer within 0.2 s" in next(fetch_once(site.plan)).fetch.error


def test_a_remote_that_hangs_amid_a_fetch_holds_up_no_other(forge, site, monkeypatch):
    monkeypatch.setattr(schedule, "_SLOW_SECONDS", 0.05)
    remote = forge.repo("app", {"a.c": "int found;\n"})
    forge.repo("new")
    with stalling(forge.port, None) as relay:
        site.configure(
            "mirrors.at_once = 1", hangs=forge.url("app", relay.server_address[1]), new=forge.url("new")
        )
        assert next(fetch_once(site.plan, ["hangs"])).has_changed
        remote.commit("Go on", {"noise.bin": random.Random(1).randbytes(50_000)})
        relay.after_bytes = 10_000
        with closing(fetch_once(site.plan)) as outcomes:
            assert next(outcomes).project == "new" and relay.has_stalled.wait(30)


def test_a_kill_during_a_clone_leaves_no_git_and_no_half_mirror(forge, site):
    forge.repo("app", {"a.c": "int whole;\n", "noise.bin": random.Random(1).randbytes(200_000)})
    with stalling(forge.port, 50_000) as relay:
        site.configure(app=forge.url("app", relay.server_address[1]))
        command = [sys.executable, "-m", "xref", "sync", "--config", site.config, "--index", site.location]
        with subprocess.Popen(command) as process:
            has_stalled = relay.has_stalled.wait(60)
            process.kill()
        assert has_stalled and relay.was_left.wait(30)
        assert not site.plan.folder_of("app").exists()
        relay.after_bytes = None
        assert not site.sync()["app"].fetch.error and site.paths("whole") == ["app/a.c"]

        for lock in "refs/heads/main.lock", "refs/incoming/heads/main.lock", "packed-refs.lock":
            (site.plan.folder_of("app") / lock).touch()
        forge.repo("app").commit("Go on", {"b.c": "int later;\n"})
        assert not site.sync()["app"].fetch.error and site.paths("later") == ["app/b.c"]


def test_credentials_are_used_and_never_shown(forge, site, monkeypatch):
    forge.repo("app", {"a.c": "int guarded;\n"}).git("update-server-info")
    asked = site.scratch / "asked"
    (site.scratch / "ask").write_text(f"#!/bin/sh\ntouch {asked}\n")
    (site.scratch / "ask").chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(site.scratch / "ask"))
    with guarded_http(forge.folder, "hushname:hush/word") as server:
        at = f"127.0.0.1:{server.server_address[1]}/app/.git"
        site.configure(
            'mirrors.forge = "gitlab"',
            app=f"http://hushname:hush%2Fword@{at}",
            wrong=f"http://hushname:hushwrong@{at}",
            token=f"http://hushtoken@{at}",
            bare=f"http://{at}",
            down=f"git://hushname:hushword@127.0.0.1:{free_port()}/app",
        )
        options = "--config", str(site.config), "--index", site.location
        done = CliRunner().invoke(main, ["sync", "--no-index", *options])
    assert done.exit_code == 2 and "1 changed, 0 unchanged, 4 failed" in done.output
    site.update()
    assert site.paths("guarded") == ["app/a.c"] and not asked.exists()
    assert "Authentication failed" in site.status("wrong").error
    assert "terminal prompts disabled" in site.status("bare").error
    status = CliRunner().invoke(main, ["status", *options]).output
    assert f"http://{at}" in status and "Authentication failed" in status
    client = make_client(site.index)
    pages = [client.get(page).text for page in ("/", "/status", "/api/status", "/metrics", "/xref/app/a.c")]
    assert f"http://{at}" in pages[1] and "/-/blob/" in pages[-1]
    assert "hush" not in "".join([done.output, status, *pages])
    assert b"hush" not in site.index._snapshot().meta.settings + bytes_below(site.plan.folder.parent)


def test_only_a_mirror_of_our_own_is_fetched_into_or_pruned(forge, site):
    forge.repo("app", {"a.c": "int theirs;\n"})
    own = Repo(site.scratch / "clones" / "mine.git")
    head = own.commit("Mine", {"mine.c": "int mine;\n"})
    site.configure('mirrors.folder = "clones"', mine=forge.url("app"), app=forge.url("app"))
    assert "left alone" in site.sync()["mine"].fetch.error and not site.paths("mine")
    site.configure('mirrors.folder = "clones"', other=forge.url("app"))
    write_tree(own.root.parent, {"package.json": "{}", "package.lock": ""})
    options = "--config", str(site.config), "--index", site.location
    assert CliRunner().invoke(main, ["sync", "--prune", "--no-index", *options]).exit_code == 0
    left = ["mine.git", "other.git", "other.json", "other.lock", "package.json", "package.lock"]
    assert sorted(os.listdir(own.root.parent)) == left
    assert own.git("for-each-ref", "--format=%(objectname)") == head


def test_a_damaged_mirror_holds_up_no_other_and_is_cloned_again(forge, site):
    remote = forge.repo("app", {"a.c": "int kept;\n"})
    site.configure(app=forge.url("app"), other=forge.url("app"))
    site.sync()
    mirror = site.plan.folder_of("app")
    (mirror / "refs/heads/main").write_text("1" * 40)
    head = remote.commit("Go on", {"b.c": "int later;\n"})
    list(fetch_once(site.plan, ["other"]))
    site.update()
    assert (site.paths("kept"), site.paths("later")) == (["app/a.c", "other/a.c"], ["other/b.c"])
    assert site.index.search("kept").caveat == "the project app is behind, because a mirror cannot be read"
    shutil.rmtree(mirror)
    site.update()
    assert "app/a.c" in site.paths("kept")
    site.sync()
    assert site.status("app").commit == head and not site.index.search("kept").truncated


def test_failures_are_tried_again_soon_and_then_seldom():
    assert [pause_after(failures, 600) for failures in (0, 1, 2, 7, 9, 5000)] == [
        600,
        15,
        30,
        960,
        3600,
        3600,
    ]
