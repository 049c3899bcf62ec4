"""Each term and filter, on a tree small enough to read."""

import pytest

from tests.support import make_index
from xref.errors import BadInput, NotFound
from xref.model import querytree as tree

FILES = {
    "key.c": 'int key;\nvoid k() { f("key"); }\n',
    "shift.c": "int a = 1 << 7;\nint b = 1 << (7 - n);\n",
    "plain.txt": "alpha beta\nfoo\nac\nx\n" + "L" * 300 + "\n",
    "fill.cu": (
        "#define ENTRY __global__\n"
        "__global__ void fill() {}\n"
        "void run() { fill\n<<<1, 1>>>(); }\n"
        "void host() { run(); }\n"
    ),
    "more.cu": "ENTRY void drain() {}\n",
    "go.cpp": (
        "struct A { void go() {} };\n"
        "struct B { void go() {} void operator*() {} void operator+() {} };\n"
        "void first(A a) { a.go(); }\n"
        "void second(B b) { b.go(); }\n"
        "void later();\n"
    ),
    "z.c": "int z;\nint f() { return z; }\nvoid g() { z = 1;\n z++;\n take(&z); /* z */\n int only_here; }\n",
    "mesh.c": '// mesh\nint mesh;\nchar *s = "mesh";\n',
    "a.cu": "",
    "a.cuh": "",
    "v.cu/x.txt": "",
    "odd dir/b c.py": "def walk():\n    print(f'saw {count} files in {folder}')\n",
    "pasted.cpp": (
        "int e() { return -EINVAL; }\n"
        "auto s = sum(/*keepdim=*/true);\n"
        "auto t = std::launch::async;\n"
        'void p(int x) { (void)x; printf("%d", x); }\n'
        "char* name;\n"
        "auto area = width*height;\n"
    ),
    "log.c": (
        "void l() {\n"
        '  fail("same device, but "\n       "found ", n);\n'
        '  log("task %s blocked for %d s\\n", name, seconds);\n'
        '  log("task %s woke", name);\n'
        '  check(ok, "Expected ", a, " columns in the table but got ", b);\n'
        '  s = " " + t;\n'
        "}\n"
    ),
    "words.c": "// привет 张量计算 Straße\n",
    "arms.c": (
        "#ifdef ROCM\nint lane_a;\n#else\nint lane_b;\n#endif\n"
        "#if defined(DEBUG) || defined(ROCM)\nint lane_c;\n#endif\n"
        "#if VERSION >= 12\nint lane_d;\n#endif\n"
    ),
    "cases.cpp": "TEST(Ring, Wraps) { turn(); }\nTEST(Ring, Stops) { turn(); }\nenum Hue { Teal };\n",
    "notes.md": "About the mesh.\n",
    "lanes.cuh": "__device__ int on_gpu() {}\n__host__ __device__ int on_both() {}\n",
    "sys.c": "SYSCALL_DEFINE1(nap, int, seconds) { return 0; }\n",
}

CASES = {
    r'"\"key\""': "key.c:2",
    '"1 << 7"': "shift.c:1",
    "/alph. beta/": "plain.txt:1",
    "/(foo){2,}/": "",
    "/^ab?c/": "plain.txt:3",
    "/^x|long_word/": "plain.txt:4",
    r"/\Qalpha b\Eeta/": "plain.txt:1",
    r"/\Afoo/": "",
    r"/fill\s*\n\s*<<</": "fill.cu:3",
    r"/fill\s*<<</": "",
    "/(?s)alpha.*ac/": "plain.txt:1",
    "word:/al.*a/": "plain.txt:1",
    "word:/alph/": "",
    "word:a? path:plain": "plain.txt:3",
    "word:?? path:plain": "plain.txt:3",
    "fuzzy:alpah": "plain.txt:1",
    'near:"ac alpha~2"': "plain.txt:1 plain.txt:3",
    'near:"ac alpha~1"': "",
    "L" * 300: "plain.txt:5",
    "L" * 299: "",
    "L" * 299 + "*": "plain.txt:5",
    "ac": "plain.txt:3",
    "x path:plain": "plain.txt:4",
    "ALPHA": "plain.txt:1",
    "ALPHA case:yes": "",
    "ПРИВЕТ": "words.c:1",
    "ПРИВ": "",
    "张量": "words.c:1",
    "量*": "words.c:1",
    "STRASSE": "words.c:1",
    '"return -EINVAL;"': "pasted.cpp:1",
    "return -EINVAL;": "pasted.cpp:1",
    "/*keepdim=*/": "pasted.cpp:2",
    "launch::async": "pasted.cpp:3",
    "(void)x": "pasted.cpp:4",
    'printf("%d", x)': "pasted.cpp:4",
    "char* path:pasted": "pasted.cpp:5",
    "width*height": "pasted.cpp:6",
    '"device, but found"': "log.c:2",
    '"s = + t"': "",
    'msg:"task kworker blocked for 120 s"': "log.c:4",
    'msg:"[ 12.5] INFO: task a:7 blocked for 120 s"': "log.c:4",
    'msg:"kworker blocked for 120"': "log.c:4",
    'msg:"Error: same device, but found 2"': "log.c:2",
    'msg:"Expected 3 columns in the table but got 4"': "log.c:6",
    'msg:"saw 3 files in /tmp"': "odd dir/b c.py:2",
    'msg:"the task is nothing that was printed"': "",
    "def:A::go": "go.cpp:1",
    "def:*::go": "go.cpp:1 go.cpp:2",
    "def:Go": "",
    "def:z": "z.c:1",
    "def:later": "",
    "def:only_here": "z.c:6",
    "def:sec*": "go.cpp:4",
    "def:*econ*": "go.cpp:4",
    "def:/fir.t|host/": "fill.cu:5 go.cpp:3",
    "def:B::operator*": "go.cpp:2",
    "def:A::operator*": "",
    "def:sys_nap": "sys.c:1",
    "def:*s_nap": "sys.c:1",
    "ref:mesh": "mesh.c:2",
    "ref:z": "z.c:1 z.c:2 z.c:3 z.c:4 z.c:5",
    "write:z": "z.c:3 z.c:4",
    "call:go": "go.cpp:3 go.cpp:4",
    "call:B::go": "go.cpp:4",
    "call:later": "",
    "call:ru*": "fill.cu:5",
    "launch:fill": "fill.cu:3",
    "launch:run": "",
    "mesh in:code": "mesh.c:2",
    "mesh in:comment": "mesh.c:1 notes.md:1",
    "mesh in:string": "mesh.c:3",
    "mesh -in:comment": "mesh.c:2 mesh.c:3",
    "mesh (in:comment OR in:string)": "mesh.c:1 mesh.c:3 notes.md:1",
    "(mesh in:comment) OR ac": "mesh.c:1 notes.md:1 plain.txt:3",
    "kind:struct": "go.cpp:1 go.cpp:2",
    "go kind:method": "go.cpp:1 go.cpp:2",
    "only_here kind:local": "z.c:6",
    "kind:kernel": "fill.cu:2 more.cu:1",
    "run kind:kernel": "",
    "z scope:f": "z.c:2",
    "go scope:B": "go.cpp:2",
    'turn scope:"TEST(Ring, Stops)"': "cases.cpp:2",
    "return scope:*s_na?": "sys.c:1",
    "kind:device": "lanes.cuh:1",
    "kind:host_device": "lanes.cuh:2",
    "def:Hue::Teal": "cases.cpp:3",
    "def:first()": "go.cpp:3",
    "scope:host": "fill.cu:5",
    "lane_* only:ROCM": "arms.c:2",
    "only:ROCM": "arms.c:2",
    "lane_* define:ROCM": "arms.c:2 arms.c:7 arms.c:10",
    "lane_* undefine:ROCM": "arms.c:4 arms.c:7 arms.c:10",
    "lane_* undefine:ROCM undefine:DEBUG define:VERSION=11": "arms.c:4",
    "path:*.cu": "a.cu fill.cu more.cu",
    "path:/^a\\.cu/": "a.cu a.cuh",
    "path:V.CU/": "v.cu/x.txt",
    "path:v.cu/**": "v.cu/x.txt",
    'path:"odd dir/b c"': "odd dir/b c.py",
    "lang:py": "odd dir/b c.py",
    "sha256:E3B0C442": "a.cu a.cuh v.cu/x.txt",
    "path:*.cu NOT fill": "a.cu more.cu",
    "void -path:*.c -lang:cpp -(run host)": "more.cu:1",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return make_index(tmp_path_factory.mktemp("matching"), FILES)


def places(result):
    files = sorted(result.files, key=lambda file: file.path)
    return " ".join(
        " ".join(f"{file.path}:{line}" for line in sorted(hit.line for hit in file.hits)) or file.path
        for file in files
    )


@pytest.mark.parametrize("query", CASES, ids=lambda query: query[:60])
def test_query(index, query):
    result = index.search(query, limit=None, lines=None)
    assert places(result) == CASES[query]
    assert result.total_files == len(result.files)


@pytest.mark.parametrize("query", ["/.*/", "*", "NOT foo", "/^/"])
def test_queries_that_match_nearly_everything_give_a_page(index, query):
    result = index.search(query, limit=2)
    assert len(result.files) == 2 and result.more


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (" ", "empty"),
        ("case:yes", "nothing to look for"),
        ("in:comment", "only narrows hits"),
        ("kind:strcut", "try struct"),
        ("project:one", "no projects"),
        (tree.Text(""), "empty"),
        (tree.Regex("("), "not valid"),
    ],
)
def test_queries_without_an_answer_say_why(index, query, message):
    with pytest.raises(BadInput, match=message):
        index.search(query)


@pytest.mark.parametrize(
    "bad", [{"limit": 0}, {"offset": -1}, {"lines": -1}, {"context": 10**9}, {"sort": "up"}]
)
def test_bad_arguments_are_named(index, bad):
    with pytest.raises(BadInput, match=next(iter(bad))):
        index.search("key", **bad)


def test_within_is_one_file_or_folder(index):
    assert places(index.search("NOT foo", within="a.cu")) == "a.cu"
    assert places(index.search("NOT foo", within="v.cu/")) == "v.cu/x.txt"
    with pytest.raises(NotFound):
        index.search("foo", within="v.c")
