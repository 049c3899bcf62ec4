"""One repository whose commits do each thing that a comparison has to tell apart."""

import functools
from types import SimpleNamespace

from tests.repositories import Repo
from tests.support import index_tree, write_tree

SHAPE = """\
#ifndef SHAPE_H
#define SHAPE_H
#define LIMIT 8
struct Shape {
  virtual int area() const { return 0; }
  int sides;
};
struct Square : Shape {
  int area() const override { return 4; }
};
int scale(int size);
#endif
"""
UTIL = """\
#include "shape.h"
int scale(int size) { return size * 2; }
int scale(float size) { return 1; }
int legacy(int a) { return a - 1; }
int clamp(int value) {
  const char* why = "too large for us";
  return value > LIMIT ? LIMIT : value;
}
"""
CLAMP = UTIL[UTIL.index("int clamp") :]
MAIN = """\
#include "shape.h"
int grow(int n) { return scale(n); }
int plan(int n) { return grow(n) + legacy(n); }
int start() { return plan(1); }
int paint(Shape& shape) { return shape.area(); }
"""
FILL = """\
__device__ float twice(float x) { return 2 * x; }
__global__ void fill(float* out) { out[0] = twice(1); }
"""
TOOL = '''\
def helper(a):
    """Doc."""
    if a:
        a += 1
    return a


def use():
    return helper(1)
'''
LINES = "".join(f"int value{n} = {n};\n" for n in range(12))
WIDE = "int wide[] = {" + "1, " * 500 + "%s};\n"

EDITED_UTIL = """\
#include "shape.h"
int scale(float size) { return 1; }
int scale(int size, int by) { return size * by; }
int fresh() { return 7; }
"""


@functools.cache
def tell_story(scratch):
    repo, at = Repo(scratch / "story"), SimpleNamespace()
    at.start = repo.commit(
        "Start",
        {
            "src/shape.h": SHAPE,
            "src/util.cc": UTIL,
            "src/main.cc": MAIN,
            "src/fill.cu": FILL,
            "tests/plan_test.cc": "int start();\nvoid checks_start() { start(); }\n",
            "tool.py": TOOL,
            "gone/old.c": "int old;\n",
            "odd/impl.cc": "int first_try;\n",
            "odd/impl_v2.cc": LINES,
            "odd/dos.txt": "one\r\ntwo\r\n",
            "odd/ends.txt": "one\ntwo\n",
            "odd/bare.txt": "one\ntwo",
            "odd/run.sh": "true\n",
            "odd/wide.c": WIDE % "2",
            "odd/latin.txt": "Grüße aus Köln, schöne Straße\n".encode("latin-1"),
            "odd/logo.png": b"\x89PNG\0\1",
            'odd/we"ird name.txt': "a\n",
        },
    )
    repo.git("tag", "rel@2")
    repo.git("branch", "fix/#12")
    tidy = UTIL.replace("(int value) {", "( int value )\n{  // Bounds it.").replace(
        "large for", 'large "\n "for'
    )
    at.format = repo.commit(
        "Reformat",
        {
            "src/util.cc": tidy,
            "src/shape.h": SHAPE.replace("LIMIT 8", "LIMIT \\\n  8 /* at most */"),
            "tool.py": TOOL.replace("    ", "  ").replace("Doc.", "More."),
        },
    )
    repo.git("rm", "-r", "gone", "odd/impl.cc")
    (repo.root / "odd/run.sh").chmod(0o755)
    at.odd = repo.commit(
        "Fix odd files",
        {
            "odd/dos.txt": "one\r\nthree\r\n",
            "odd/ends.txt": "one\r\ntwo\r\n",
            "odd/bare.txt": "one\nthree",
            "odd/wide.c": WIDE % "3",
            "odd/latin.txt": "Grüße aus Köln, schöne Straße\n",
            "odd/logo.png": b"\x89PNG\0\2",
            'odd/we"ird name.txt': "b\n",
            ".git-blame-ignore-revs": f"\ufeff# Layout\r\n{at.format} # tidy\r\nnonsense\r\n",
        },
    )
    shape = SHAPE.replace("return 0", "return -1").replace("int sides", "long sides").replace("8", "9")
    at.edit = repo.commit(
        "Fix an overflow",
        {
            "src/util.cc": EDITED_UTIL,
            "src/limits.cc": f'#include "shape.h"\n{CLAMP}',
            "src/shape.h": shape.replace("int size", "int size, int by = 2"),
            "src/fill.cu": FILL.replace("2 * x", "x + x"),
            "tool.py": TOOL.replace("    return a\n", "        return a\n"),
        },
    )
    repo.git("mv", "odd/impl_v2.cc", "odd/impl.cc")
    at.move = repo.move("src/limits.cc", "src/bounds.cc", "Move files")
    padding = "".join(f"// Note {n}\n" for n in range(40))
    bounded = CLAMP.replace("clamp", "bound")
    at.rename = repo.commit("Rename", {"src/bounds.cc": f'#include "shape.h"\n{bounded}'})
    at.last = repo.commit(
        "Overflow again",
        {"src/bounds.cc": f'{padding}#include "shape.h"\n{bounded.replace("> LIMIT", ">= LIMIT")}'},
    )
    write_tree(
        repo.root,
        {
            "src/main.cc": MAIN.replace("plan(1)", "plan(2)"),
            "src/new.cc": "void loose() {}\n",
            "odd/logo.png": b"\0",
        },
    )
    (repo.root / "tool.py").touch()
    return SimpleNamespace(
        index=index_tree(repo.root, scratch / "of-story"), repo=repo, at=at, scratch=scratch / "of-story"
    )
