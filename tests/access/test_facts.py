"""What is stored of an open file tells nothing of a closed project, and is right for every reader."""

import itertools
import random

import pytest

from tests.access.site import CLOSED_FILES, END, MARK, OPEN_FILES, Small
from tests.links.test_edits import TREE, made_anew, stored
from tests.repositories import Repo
from tests.support import write_tree
from xref.store import links

USER = '#include "port.h"\nDECLARE_PORT(harbour)\n'
LENDER = f"#define DECLARE_PORT(n) int n##_{MARK}();\n"


def ports(index):
    return [symbol.name for symbol in index.symbols("harbour").symbols]


@pytest.mark.parametrize(
    ("own", "is_lent"),
    [("", False), ('readers = ["a"]', True), ('readers = ["a", "c"]', False), ("readers = []", True)],
)
def test_a_file_borrows_only_what_all_of_its_readers_may_read(tmp_path, own, is_lent):
    files = {"app/a.c": USER, "vault/port.h": LENDER}
    site = Small(tmp_path, files, app=own, vault='readers = ["a", "b"]')
    assert ports(site.index) == [f"harbour_{MARK}"] * is_lent


def test_new_readers_take_back_what_was_borrowed(tmp_path):
    for project, files in {"app": {"a.c": USER, "b.c": "int b;\n"}, "vault": {"port.h": LENDER}}.items():
        repo = Repo(tmp_path / "tree" / project)
        repo.commit("Start", files)
        repo.git("tag", "v1")
    tag = 'revisions = ["v1"]\n'
    site = Small(tmp_path, {"app/a.c": USER + "int later;\n"}, app=tag, vault=tag)
    views = [site.index.for_user(), site.index.for_user().at("v1")]
    assert all(END in str(ports(view)) for view in views)
    site.write(app=tag, vault=tag + 'readers = ["someone"]')
    for view in views:  # The indexer has not run.
        found = view.search("harbour")
        assert not ports(view) and not found.files and "behind" in found.caveat
        assert view.file("app/b.c")
    site.update()
    for view in views:
        found = view.search("harbour")
        assert not ports(view) and found.files and not found.caveat
    site.write(app=tag, vault=tag)
    site.update()
    assert all(END in str(ports(view)) for view in views)


def check_links(site, groups):
    """Gives how many files have no links that hold."""
    index = site.index.for_user("someone", groups)
    kept, fresh = stored(index), made_anew(index)
    assert kept == {path: fresh[path] for path in kept}, groups
    assert links.progress(index._snapshot()) == (len(kept), len(fresh)) and index.status().linked
    return len(fresh) - len(kept)


def test_stored_links_equal_those_made_in_the_view(tmp_path):
    """Files that need one another are dealt out among projects, some to several."""
    chance, closed = random.Random(0), ["one", "two", "three"]
    sample = {**TREE, **OPEN_FILES["app"], **OPEN_FILES["lib"], **CLOSED_FILES}
    files = {
        f"{project}/{path}": text
        for path, text in sample.items()
        for project in chance.choices(["open", "open", *closed], k=chance.randint(1, 2))
    }
    site = Small(tmp_path, files, link=True, **{name: f'readers = ["group:{name}"]' for name in closed})
    unlinked = {
        groups: check_links(site, groups)
        for size in range(4)
        for groups in itertools.combinations(closed, size)
    }
    assert [len(groups) for groups in unlinked if unlinked[groups]] in ([2], [2, 2], [2, 2, 2])


def test_links_follow_edits_and_rules(tmp_path):
    files = {
        "app/a.cpp": "using namespace far;\nint f() { return far::g() + h(); }\n",
        "app/b.c": "int alone(void) { return alone(); }\n",
        "vault/v.h": "namespace far { int g(); }\nint h();\n",
    }
    site = Small(tmp_path, files, link=True)
    site.write(vault='readers = ["group:gpu"]')
    assert check_links(site, ()) == 2
    for edit in (
        {},
        {"app/n.h": "namespace far {}\n"},
        {"app/h.h": "int h();\n"},
        {"vault/w.c": "int alone();\n"},
    ):
        write_tree(site.root, edit)
        site.update()
        assert check_links(site, ()) == check_links(site, ["gpu"]) == 0
