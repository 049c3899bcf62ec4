"""What is fetched for a submodule, and history in a mirror."""

import pytest

import xref
from tests.mirrors.support import link_submodule
from tests.support import make_client


def test_history_works_in_a_mirror_and_its_submodules(forge, site):
    deep = forge.repo("deep", {"deep.c": "int deep;\n"})
    lib = forge.repo("lib", {"lib.c": "int lib(void) { return 1; }\n"})
    old = link_submodule(lib, "inner", forge.url("deep"), deep.git("rev-parse", "HEAD"))
    files = {"app.c": "int app(void) { return 1; }\n", "gone.c": "int gone;\n", "local.h": "int key;\n"}
    app = forge.repo("app", files)
    link_submodule(app, "third/lib", "../lib", old)
    app.git("tag", "-m", "One", "v1")
    new = lib.commit("Tune the library", {"lib.c": "int lib(void) { return 2; }\n"})
    ahead = lib.commit("Not yet linked", {"ahead.c": "int ahead;\n"})
    link_submodule(app, "third/lib", "../lib", new)
    app.git("rm", "gone.c", "local.h")
    head = app.commit("Tune the app", {"app.c": "int app(void) { return 2; }\n", ".gitignore": "local.*\n"})
    site.configure(app={"url": forge.url("app"), "revisions": ["v*"], "forge": "github"})
    site.sync()
    index = site.index
    assert site.paths("deep lang:c") == ["app/third/lib/inner/deep.c"] and not site.paths("ahead")
    assert site.paths('"return 1"', "v1") == ["app/app.c", "app/third/lib/lib.c"]
    assert index.repositories() == ["app", "app/third/lib", "app/third/lib/inner"]
    assert [one.revision for one in index.commits("hist:tune").commits] == [head, new]
    for path, name, commit in ("app/app.c", "app", head), ("app/third/lib/lib.c", "lib", new):
        folder = path.rpartition("/")[0]
        assert index.history(path).commits[0].revision == index.head_revision(path) == commit
        assert index.history(name=name).commits[0].revision == commit
        assert [run.revision for run in index.blame(path).ranges] == [commit]
        assert index.diff(path, new=commit).added == index.diff(path, "HEAD~").added == 1
        assert b"+int" in index.patch(folder, new=commit).content and index.diff(path).hunks == []
        assert name in [one.name for one in index.changes(new=commit, path=folder).symbols]
        assert index.changes(path=folder).symbols == []
        client = make_client(index)
        for page in f"/xref/{path}?a=true", f"/history/{path}", f"/commit/{folder}?r={commit}":
            assert client.get(page).status_code == 200
    assert index.revision_bytes("app/gone.c", "v1") == b"int gone;\n"
    for path, revision in ("app/local.h", "v1"), ("app/third/lib/lib.c", ahead):
        with pytest.raises(xref.NotFound):
            index.revision_bytes(path, revision)
    link = index.forge_link("app/third/lib/lib.c")
    assert link.address == f"https://127.0.0.1/{forge.prefix}lib/blob/{new}/lib.c"
    assert index.at("v1").forge_link("app/third/lib/lib.c") is None


def test_a_submodule_that_comes_late_or_is_withdrawn_reaches_every_revision(forge, site):
    lib = forge.repo("hidden", {"lib.c": "int late;\n"})
    app = forge.repo("app", {"app.c": "int app;\n"})
    link_submodule(app, "lib", forge.url("lib"), lib.git("rev-parse", "HEAD"))
    app.git("tag", "v1")
    site.configure('revisions = ["v*"]', app=forge.url("app"))
    site.sync()
    assert site.paths("app") and list(site.status("app").missing_submodules) == ["lib"]
    lib.root.rename(forge.folder / "lib")
    site.sync()
    assert site.paths("late") == site.paths("late", "v1") == ["app/lib/lib.c"]
    assert site.status("app").missing_submodules == {}
    site.configure('revisions = ["v*"]\nmirrors.submodules = ["https://*"]', app=forge.url("app"))
    site.sync()
    assert site.paths("late") == site.paths("late", "v1") == []


def test_a_repository_cannot_choose_what_the_server_reads_or_writes(forge, site):
    lib = forge.repo("lib", {"lib.c": "int local;\n"})
    commit, app = lib.git("rev-parse", "HEAD"), forge.repo("app", {"app.c": "int app;\n"})
    urls = {"path": lib.root, "file": f"file://{lib.root}", "ext": "ext::true", "near": "../lib"}
    for path, url in urls.items():
        link_submodule(app, path, url, commit)
    link_submodule(app, "up", forge.url("lib"), commit, name="../up")
    link_submodule(app, "a", forge.url("lib"), commit)
    link_submodule(app, "b", forge.url("lib"), commit, name="a/refs/b")
    site.configure(app=str(app.root))
    site.sync()
    assert site.paths("local") == ["app/a/lib.c"]
    assert sorted(site.status("app").missing_submodules) == sorted([*urls, "up", "b"])


def test_a_closed_project_does_not_come_into_an_open_one(forge, site):
    secret = forge.repo("secret", {"s.c": "int classified;\n"})
    commit, app = secret.git("rev-parse", "HEAD"), forge.repo("app", {"app.c": "int app;\n"})
    (forge.folder / "alias").symlink_to("secret")
    link_submodule(app, "near", "../secret", commit)
    link_submodule(app, "alias", forge.url("alias"), commit)
    closed = {"url": forge.url("secret"), "readers": ["group:gpu"]}

    def seen_in_app(**table):
        site.configure("mirrors.at_once = 1", app={"url": forge.url("app"), **table}, secret=closed)
        site.sync()
        return site.paths("classified project:app")

    assert seen_in_app() == [] and sorted(site.status("app").missing_submodules) == ["alias", "near"]
    assert seen_in_app(readers=["group:gpu"]) == ["app/alias/s.c", "app/near/s.c"]
    assert seen_in_app(readers=["group:gpu", "someone"]) == []
    assert not site.index.for_user("someone").commits("hist:secret").commits
    assert seen_in_app(submodules=[forge.url("secret")]) == ["app/near/s.c"]
