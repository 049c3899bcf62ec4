"""One small repository with four indexed releases, a tag that is not indexed, and an edit since."""

import functools
from types import SimpleNamespace

from tests.repositories import Repo
from tests.revisions.support import Indexed
from tests.support import write_tree

HEADER = """\
namespace geo {
struct Box {
  Box();
  int side;%s
};
int scale(%s);
int scale(double size);
const int LIMIT = %d;
}
"""
SCALE = "int scale(%s) {\n  %s\n}\n"
OVERLOAD = "int scale(double size) { return 0; }\n"
MAIN = (
    '#include "geo.h"\nstatic int helper() { return 1; }\nint main() { return geo::scale(2) + helper(); }\n'
)
FILL = "HD void fill() {}\nvoid run() { fill<<<1, 1>>>(); }\n"


def source(*parts):
    return '#include "geo.h"\nnamespace geo {\n' + "".join(parts) + "}\n"


STEPS = {
    "v1.0": {
        "lib/geo.h": HEADER % ("", "int size", 1),
        "lib/geo.cpp": source(SCALE % ("int size", "return size * 2;"), OVERLOAD, "void legacy() {}\n"),
        "lib/gone.cpp": "static int helper() { return 2; }\nint needle;\n",
        "app/old.cpp": MAIN,
        "gpu/marks.h": "#define HD __global__\n",
        "gpu/fill.cu": FILL,
        "tool.py": "def tool(a):\n    return a\n",
        "logo.png": b"\x89PNG\0\0old",
    },
    "v1.1": {  # Only layout and comments.
        "lib/geo.cpp": source(
            "// Twice.\n\n",
            SCALE % (" int size ", "return size*2; // needle"),
            OVERLOAD,
            "void legacy() {}\n",
        ),
    },
    "v1.2": {
        "lib/geo.h": HEADER % ("\n  int area() { return side; }", "int size", 2),
        "lib/geo.cpp": source(SCALE % ("int size", "return size * 3;"), OVERLOAD),
        "gpu/marks.h": "#define HD\n",
        "tool.py": "@cache\ndef tool(a):\n    return a\n",
    },
    "v1.10": {
        "lib/geo.h": HEADER % ("\n  int area() { return side; }", "long size", 2),
        "lib/geo.cpp": source(SCALE % ("long size", "return size * 3;")),
        "lib/more.cpp": source(OVERLOAD, "int needle;\n"),
        "lib/gone.cpp": None,
        "app/old.cpp": None,
        "app/main.cpp": MAIN,
        "logo.png": b"\x89PNG\0\0new",
    },
}


@functools.cache
def releases(scratch):
    scratch /= "releases"
    repo, commits = Repo(scratch / "tree"), {}
    for name, files in STEPS.items():
        for path in (path for path, text in files.items() if text is None):
            (repo.root / path).unlink()
        commits[name] = repo.commit(f"Release {name}", {p: text for p, text in files.items() if text})
        repo.git("tag", name)
    repo.git("tag", "old", "v1.0")
    write_tree(repo.root, {"lib/geo.cpp": source("\n", SCALE % ("long size", "return size * 4;"))})
    indexed = Indexed(repo.root, scratch, revisions=["v*"])
    return SimpleNamespace(repo=repo, commits=commits, index=indexed.index, location=indexed.location)
