import shutil

import pytest

import xref
from indexer import update_index
from tests.indexer.helpers import contents, function
from tests.support import new_location, write_tree
from xref.errors import BadInput


def found(location, query):
    return sorted(file.path for file in xref.Index(location).search(query).files)


def test_each_top_level_folder_as_a_project(tmp_path):
    files = {
        "one/a.c": function("f"),
        "two/a.c": function("f"),
        "old/a.c": "",
        "xref.toml": 'exclude = ["old/"]',
    }
    root, index = write_tree(tmp_path / "tree", files), new_location(tmp_path)
    assert update_index(root, index, jobs=0, projects=True).skipped == {"xref.toml": "in no project"}
    assert found(index, "f project:two") == ["two/a.c"]
    assert found(index, "f project:t?o") == found(index, "f -project:[!t]*") == ["two/a.c"]

    write_tree(root, {"three/a.c": function("f")})
    shutil.rmtree(root / "one")
    summary = update_index(root, index, jobs=0)
    assert (summary.work, summary.rebuilt) == ("1 added, 1 removed", False)
    assert found(index, "f project:three") == ["three/a.c"]

    assert update_index(root, index, jobs=0, projects=False).rebuilt
    assert set(contents(index)) == {"two/a.c", "three/a.c", "xref.toml"}


class Site:
    """Projects in places of their own, named by a settings file."""

    def __init__(self, tmp_path):
        self.folder, self.index = tmp_path, new_location(tmp_path)
        self.root, self.config = write_tree(tmp_path / "home", {}), tmp_path / "site.toml"
        for name in "one", "two":
            write_tree(tmp_path / f"src-{name}", {"a.c": function("f"), "test/t.c": function("t")})

    def update(self, *names, extra=""):
        tables = [f'[projects.{name}]\nroot = "src-{name}"\n' for name in names]
        self.config.write_text("".join(tables) + extra)
        return update_index(self.root, self.index, config=self.config, jobs=0)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_adding_or_removing_a_project_leaves_the_others_alone(site):
    site.update("one")
    summary = site.update("one", "two", extra='exclude = ["test/"]')
    assert (summary.work, summary.rebuilt) == ("1 added", False)
    assert set(contents(site.index)) == {"one/a.c", "one/test/t.c", "two/a.c"}
    assert xref.Index(site.index).disk_path("two/a.c") == site.folder / "src-two/a.c"
    assert site.update("two", extra='exclude = ["test/"]').work == "2 removed"


def test_an_unmounted_project_keeps_its_files_even_through_a_rebuild(site):
    site.update("one", "two")
    before = contents(site.index)
    shutil.rmtree(site.folder / "src-two")
    for extra in "", "[limits]\nparse_seconds = 9":
        summary = site.update("one", "two", extra=extra)
        assert summary.rebuilt == bool(extra) and "src-two is empty or missing" in summary.warnings[0]
        assert contents(site.index) == before


def test_a_new_project_must_exist(site):
    with pytest.raises(BadInput, match="the root of project typo, .*src-typo, does not exist"):
        site.update("one", "typo")


@pytest.mark.parametrize("files", [{}, {"notes.txt": "x"}])
def test_a_forgotten_config_loses_no_project(site, files):
    site.update("one", "two")
    write_tree(site.root, files)
    assert update_index(None, site.index, jobs=0).files == 4
    site.config.unlink()
    with pytest.raises(BadInput, match="site.toml, which is gone"):
        update_index(None, site.index, jobs=0)
    assert len(contents(site.index)) == 4
