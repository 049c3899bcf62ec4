"""After any edit, the links that are kept are those that a fresh index would have."""

import random

import pytest

from indexer import update_index
from tests.support import index_tree, new_location, write_tree
from xref.navigate.links.asking import FileLinker
from xref.navigate.workspace import Workspace
from xref.store import links

SEED = 1
SYMLINK = object()

TREE = {
    "base/config.h": """\
#define LIB_BEGIN namespace lib {
#define LIB_END }
#define TWICE(x) twice(x)
#define MAKE(n) inline int made_##n() { return 1; }
""",
    "base/shape.h": """\
#include "config.h"
LIB_BEGIN
struct Size {
  int width;
  int height;
};
struct Other {
  int width;
  int area() const;
};
struct Shape {
  Shape(int sides);
  Shape(const char* name);
  virtual int area() const;
  operator Size() const;
  Size size;
};
using Current = Shape;
int twice(int value);
int twice(double value);
inline auto pick() { return Other(); }
template <class T> struct Box { int get(); };
template <> struct Box<int> { int get(); };
MAKE(one)
LIB_END
""",
    "base/ops.h": "struct ops {\n  int (*read)(int);\n  int (*write)(int);\n};\n",
    "left/pick.h": "inline int picked() { return 1; }\n",
    "right/choice.h": "inline int picked() { return 2; }\n",
    "app/bridge.h": '#include "left/pick.h"\n',
    "app/other.cpp": '#include "linked.h"\nint other() { return picked(); }\n',
    "rely/a/t.h": "struct T { int x; };\n",
    "rely/b/t.h": "struct T { int x; };\n",
    "rely/m/w.h": "struct W { struct T t; };\n",
    "rely/m/m.c": '#include "a/t.h"\n#include "w.h"\n',
    "rely/z/u.c": '#include "m/w.h"\nint u(struct W *w) { return w->t.x; }\n',
    "app/open.h": "using namespace lib;\n",
    "app/main.cpp": """\
#include "base/shape.h"
#include "bridge.h"
#include "open.h"
int measure(Size size) { return size.width; }
int run(Current shape) {
  Shape square(4);
  Box<int> box;
  return shape.area() + TWICE(1) + twice(1.5) + pick().width + measure(shape) + box.get() + made_one();
}
int later() { return picked() + missing() + lib::Size{1, 2}.height; }
""",
    "app/driver.c": '#include "base/ops.h"\nint get(int);\nint put(int);\nstruct ops table = { get, put };\n',
    "py/pkg/__init__.py": "from .tools import helper\n",
    "py/pkg/tools.py": "def helper():\n    return 1\n\n\ndef other():\n    return 2\n",
    "py/use.py": "import pkg\nfrom pkg import extra, helper\n\nhelper()\nextra.work()\npkg.other()\n",
}

# Each is a path, and text that is swapped for other text, in whichever direction is possible.
EDITS = [
    ("base/config.h", "namespace lib {", "namespace lib { inline namespace v2 {} namespace inner {"),
    ("base/config.h", "twice(x)", "twice(x + 0.5)"),
    ("base/config.h", "made_##n", "built_##n"),
    ("base/shape.h", "  int width;\n  int height;", "  int height;\n  int width;"),
    ("base/shape.h", "  Shape(int sides);", "  Shape(long sides, int more = 0);"),
    ("base/shape.h", "  operator Size() const;", "  operator Other() const;"),
    ("base/shape.h", "Current = Shape", "Current = Other"),
    ("base/shape.h", "int twice(double value);", "int twice(float value);\nint missing();"),
    ("base/shape.h", "return Other();", "return Size();"),
    ("base/shape.h", "struct Box<int>", "struct Box<long>"),
    ("base/shape.h", "  virtual int area() const;", "  int area();\n  int area() const;"),
    ("base/ops.h", "(*read)(int);\n  int (*write)", "(*write)(int);\n  int (*read)"),
    ("app/bridge.h", "left/pick.h", "right/choice.h"),
    ("rely/m/m.c", "a/t.h", "b/t.h"),
    ("app/open.h", "using namespace lib;", "using lib::Shape;"),
    ("py/pkg/__init__.py", "import helper\n", "import other, other as helper\n"),
    ("py/pkg/tools.py", "def other", "def another"),
    ("app/shadow.h", None, "#define twice(x) x\nnamespace lib { int missing(int = 0); }\n"),
    ("app/left/pick.h", None, "inline int picked() { return 3; }\n"),
    ("app/linked.h", SYMLINK, "../right/choice.h"),
    ("py/pkg/extra.py", None, "def work():\n    pass\n"),
]


def stored(index):
    snapshot = index._snapshot()
    found = links.of_keys(snapshot, [one.key for one in snapshot.each_file()]).values()
    return {file.path: (file.all, file.stores) for file in found}


def apply(root, path, one, other):
    file = root / path
    if one is SYMLINK:
        file.unlink() if file.is_symlink() else file.symlink_to(other)
    elif one is None:
        file.unlink() if file.exists() else write_tree(root, {path: other})
    else:
        text = file.read_text()
        file.write_text(text.replace(other, one) if other in text else text.replace(one, other))


def made_anew(index):
    snapshot = index._snapshot()
    documents = map(FileLinker(Workspace(snapshot)).document_of, snapshot.each_file())
    return {
        file.path: (file.all, file.stores) for file in (links.StoredLinks(one.payload) for one in documents)
    }


def test_links_after_edits_equal_fresh_ones(tmp_path):
    root, effective = write_tree(tmp_path / "tree", TREE), 0
    index = index_tree(root, tmp_path, link=True)
    edits = random.Random(SEED).sample(EDITS, len(EDITS))
    for edit in edits + edits[:3]:
        before = stored(index)
        apply(root, *edit)
        index_tree(root, tmp_path, link=True)
        after = stored(index)
        assert after == made_anew(index), edit
        effective += any(before.get(path) != after[path] for path in after if path != edit[0])
    assert stored(index) == stored(index_tree(root, tmp_path / "fresh", store="embedded", link=True))
    assert effective > len(EDITS) // 2


OTHER_LANGUAGES = {
    "shop.proto": "package shop;\nmessage Item { int32 size = 1; }\nmessage Box { Item item = 1; }\n",
    "use.cpp": '#include "shop.pb.h"\nint use(shop::Box b) { return b.item().size() + b.has_lid(); }\n',
    "use.py": "import shop_pb2\n\nshop_pb2.Box().item.size\n",
    "a/Pool.kt": "package kit\nclass Pool\n",
    "b/Use.kt": "package kit\nfun use(pool: Pool) = pool.drain()\n",
    "pool.rb": "class Pool\n  def use = grow\nend\n",
}


def test_links_across_languages_after_edits_equal_fresh_ones(tmp_path):
    root = write_tree(tmp_path / "tree", OTHER_LANGUAGES)
    index = index_tree(root, tmp_path, link=True)
    for edit in [
        ("shop.proto", "Item item = 1;", "Item item = 1; Item lid = 2;"),
        ("shop.proto", "Item item", "Box item"),
        ("shop.pb.h", None, "namespace shop { class Box { public: bool has_lid(); }; }\n"),
        ("shop.pb.h", None, ""),
        ("other/shop.proto", None, "package shop;\nmessage Box { int32 lid = 1; }\n"),
        ("shop.proto", None, ""),
        ("c/More.kt", None, "package kit\nfun Pool.drain() {}\n"),
        ("a/Pool.kt", "package kit", "package other"),
        ("more.rb", None, "class Pool\n  def grow; end\nend\n"),
    ]:
        before = stored(index)
        apply(root, *edit)
        index_tree(root, tmp_path, link=True)
        assert before != stored(index) == made_anew(index), edit


def unlinked_after(tmp_path, path, old, new):
    root = write_tree(tmp_path / "tree", TREE)
    index = index_tree(root, tmp_path, link=True)
    assert old in TREE[path]
    write_tree(root, {path: TREE[path].replace(old, new)})
    update_index(root, new_location(tmp_path), jobs=0, link=False)
    return set(TREE) - set(stored(index))


@pytest.mark.parametrize(
    ("path", "old", "new", "others"),
    [
        ("left/pick.h", "{ return 1; }", "{\n  return 1 + 1;\n}", set()),
        ("base/shape.h", "LIB_BEGIN\n", "// Moves every line.\nLIB_BEGIN\n", set()),
        ("base/shape.h", "  Size size;", "  Size size;\n  int perimeter() const;", set()),
        ("base/shape.h", "LIB_END", "int missing();\nLIB_END", {"app/main.cpp"}),
        ("app/main.cpp", "int later()", "namespace lib { int unheard_of(); }\nint later()", set()),
    ],
)
def test_only_the_files_that_asked_are_linked_again(tmp_path, path, old, new, others):
    assert unlinked_after(tmp_path, path, old, new) == {path} | others


def test_outdated_links_do_not_answer_while_the_second_pass_is_under_way(tmp_path, monkeypatch):
    root = write_tree(tmp_path / "tree", TREE)
    index = index_tree(root, tmp_path, link=True)
    write_tree(root, {"left/pick.h": "inline int picked() { return 1; }\nint missing();\n"})

    def die(ledger, executor):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("indexer.macros.settle", die)
        index_tree(root, tmp_path, link=True)
    assert "app/main.cpp" in stored(index) and not index.status().linked
    for _ in range(2):
        found = index.references("missing", role="call")
        assert [(use.path, use.confidence) for use in found.references] == [("app/main.cpp", "resolved")]
        assert index.references("missing", limit=1).roles == {"declaration": 1, "call": 1}
        index_tree(root, tmp_path, link=True)
    assert stored(index) == stored(index_tree(root, tmp_path / "fresh", store="embedded", link=True))
