"""An `#include` follows the symbolic links of the tree, to files and to folders."""

import pytest

from tests.support import index_tree, write_tree
from xref import Place

SPELLINGS = [
    '"inc/lib.h"',
    '"lib.h"',
    '"../inc/lib.h"',
    "<kit/impl.h>",
    '"here/impl.h"',
    "<kit/up/real/impl.h>",
]
LINKS = {
    "inc/lib.h": "chain.h",
    "inc/chain.h": "../real/impl.h",
    "include/kit": "../real",
    "app/here": "../real",
    "real/up": "..",
    "twice/same.h": "../other/same.h",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("links")
    files = {
        f"app/use{n}.c": f"#include {each}\nint f(void) {{ return LIMIT; }}\n"
        for n, each in enumerate(SPELLINGS)
    }
    files |= {"real/impl.h": "#define LIMIT 1\n", "app/near.h": "#define LIMIT 2\n"}
    root = write_tree(
        scratch / "tree", files | {"other/same.h": "int same;\n", "app/b.c": '#include "same.h"\n'}
    )
    for link, target in LINKS.items():
        (root / link).parent.mkdir(exist_ok=True)
        (root / link).symlink_to(target)
    return index_tree(root, scratch)


def found(index, *place):
    return [(one.path, one.confidence) for one in index.definition(Place(*place)).definitions]


@pytest.mark.parametrize("number", range(len(SPELLINGS)), ids=SPELLINGS)
def test_the_line_and_the_names_lead_to_the_target(index, number):
    assert found(index, f"app/use{number}.c", 1, 12) == [("real/impl.h", "resolved")]
    assert found(index, f"app/use{number}.c", 2, 22)[0] == ("real/impl.h", "resolved")


def test_a_link_and_its_target_are_one_candidate(index):
    assert found(index, "app/b.c", 1, 12) == [("other/same.h", "resolved")]


def test_includers_through_a_link_are_listed(index):
    includers = sorted(one.path for one in index.includers("real/impl.h").includers)
    assert includers == [f"app/use{number}.c" for number in range(len(SPELLINGS))]


def test_a_link_into_another_project(tmp_path):
    files = {"a/use.c": '#include "lib.h"\n', "b/impl.h": "int x;\n"}
    root = write_tree(tmp_path / "tree", files | {"xref.toml": "[projects.a]\n[projects.b]\n"})
    (root / "a/lib.h").symlink_to("../b/impl.h")
    assert found(index_tree(root, tmp_path), "a/use.c", 1, 12) == [("b/impl.h", "resolved")]
