import os
from types import SimpleNamespace

import pytest

from tests.repositories import Repo
from tests.support import index_tree, make_client, make_index

BOX = """\
namespace geo {
class Box {
 public:
  int size(Vec<int> v) { return v.n & 1; }
  int width;
};
}
"""
USE = "int measure(geo::Box b, Vec<int> v) {\r\n  return b.size(v);  // weigh the heavy box\r\n}\r\n"
LONG_LINE = "x " * 600 + "needle" + " y" * 600
FILES = {
    "src/use.cc": USE,
    "src/box.h": "int legacy_size(void);\n#define LIMIT 4\n",
    "src/latest/long.txt": LONG_LINE + "\n",
    "test/box_test.py": "def test_size():\n    total=0\n    assert recieve(total)\n",
    "logo.png": b"\x89PNG\0\0",
}
MODIFIED = 1_700_000_000


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A single root called `demo` with three commits, served under /source."""
    scratch = tmp_path_factory.mktemp("opengrok")
    repo = Repo(scratch / "demo")
    first = repo.commit("Add a box", {"box.cc": BOX.replace("  int width;\n", ""), **FILES})
    repo.git("tag", "v1")
    moved = repo.move("box.cc", "src/box.cc")
    last = repo.commit("Give the box a <width>\n\nIt was flat.\x07", {"src/box.cc": BOX}, author="Author Two")
    for age, path in enumerate(["src/use.cc", "src/box.cc", "src/box.h", "src/latest/long.txt"]):
        os.utime(repo.root / path, (MODIFIED - age, MODIFIED - age))
    client = make_client(index_tree(repo.root, scratch), prefix="/source")
    return SimpleNamespace(
        get=lambda address, **options: client.get(f"/source{address}", **options),
        client=client,
        names={"FIRST": first, "MOVED": moved, "LAST": last, "LONG_LINE": LONG_LINE, "USE": USE},
    )


@pytest.fixture(scope="session")
def two_projects(tmp_path_factory):
    files = {
        "alpha/src/a.c": "int shared;\n",
        "beta/b.c": "int shared;\n",
        "beta/alpha/src/c.c": "int shared;\n",
        "xref.toml": '[projects.alpha]\nroot = "alpha"\n[projects.beta]\nroot = "beta"\n',
    }
    return make_client(make_index(tmp_path_factory.mktemp("projects"), files), prefix="/source")
