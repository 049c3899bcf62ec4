"""In a source file that is not parsed, each spelling of a name in code is a possible reference."""

import pytest

from indexer import extraction
from tests.support import make_index
from xref import Place
from xref.store.records import WORKER_LOST

_PADDING = "".join(f"int filler_{number};\n" for number in range(3000))
_LONG_STRING = 'doc = """\n' + "pad_to, in a long text\n" * 2500 + '"""\n'
TREE = {
    "xref.toml": "[limits]\nparse_megabytes = 0.04\n",
    "util.h": "int pad_to(int n);\nextern int pad_count;\n"
    "#define PAD_MOST 8\nstruct Pad { int pad_width; };\n",
    "util.cpp": '#include "util.h"\nint pad_to(int n) { return n; }\n',
    "bind.zig": '// pad_to\nconst a = c.pad_to(c.PAD_MOST) + c.pad_count + p.pad_width;\ns = "pad_to";\n',
    "grammar.y": "%%\nitem: WORD { $$ = pad_to($1); /* pad_to */ };\n",
    "exports.def": "EXPORTS\n  pad_to\n",
    "bin/run": "#!/usr/bin/env rare\npad_to\n",
    "huge.cpp": _PADDING + "int f() { return pad_to(1); } // pad_to\n",
    "huge.py": _LONG_STRING + "lib.pad_to(1)\n",
    "deep.py": "".join(" " * depth + "if a:\n" for depth in range(120)) + "\t" * 600 + "pad_to('')\n",
    "crash.java": "class A { int f() { return pad_to(1); } }\n",
    "README.md": "Call pad_to.\n",
    "data.json": '{"pad_to": pad_to}\n',
    "ci.yaml": "run: pad_to\n",
}
POSSIBLE = {
    ("bind.zig", 2),
    ("grammar.y", 2),
    ("exports.def", 2),
    ("bin/run", 2),
    ("huge.cpp", 3001),
    ("huge.py", 2503),
    ("deep.py", 121),
    ("crash.java", 1),
}


@pytest.fixture(scope="module", params=[False, True], ids=["unlinked", "linked"])
def index(request, tmp_path_factory):
    real = extraction._facts

    def facts(source, text, language, batch):
        lost = extraction.Batch([], batch.settings, f"{WORKER_LOST}crashed")
        return real(source, text, language, lost if source.path == "crash.java" else batch)

    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(extraction, "_facts", facts)
        return make_index(tmp_path_factory.mktemp("unread"), TREE, link=request.param)


@pytest.mark.parametrize("target", ["pad_to", Place("util.cpp", 2, 5)])
def test_no_use_is_left_out(index, target):
    whole = index.references(target, limit=None)
    assert {(one.path, one.line) for one in whole.references if one.confidence == "possible"} == POSSIBLE
    page = index.references(target, limit=1)
    assert (page.total, page.possible, page.total_is_exact) == (2 + len(POSSIBLE), len(POSSIBLE), True)


@pytest.mark.parametrize("place", [(2, 12), (3, 9), (4, 18)], ids=["variable", "macro", "field"])
def test_that_holds_for_every_kind_of_symbol(index, place):
    found = index.references(Place("util.h", *place)).references
    assert [(one.path, one.confidence) for one in found] == [("util.h", "resolved"), ("bind.zig", "possible")]


def test_calls_are_among_the_callers(index):
    calls = {call.path: call.confidence for call in index.callers("pad_to").calls}
    assert calls == {path: "possible" for path, _ in POSSIBLE if path not in ("exports.def", "bin/run")}
