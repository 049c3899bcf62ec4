import subprocess
import sys

import pytest
from pygments.lexers import find_lexer_class_by_name

from xref.languages.table import LANGUAGES, detect, named


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a/MAIN.CPP", "", "cpp"),
        ("k.CU", "", "cuda"),
        ("k.hip", "", "hip"),
        ("t.inl", "", "cpp"),
        ("t.ipp", "", "cpp"),
        ("config.h.in", "#define A @A@", "c"),
        ("config.h.in", "namespace a {}", "cpp"),
        ("a.h", "class W {};", "cpp"),
        ("a.h", "int class; /* template <T> a::b */", "c"),
        ("a.h", 'void f(void) { asm("" ::: "memory"); }', "c"),
        ("a.h", "__global__ void fill();", "cuda"),
        ("a.h", "#include <hip/hip_runtime.h>\n__device__ int a;", "hip"),
        ("include/vector", "// -*- C++ -*-", "cpp"),
        ("include/Dense", "#ifndef DENSE\n#define DENSE\ntemplate <class T> struct M;", "cpp"),
        ("detail/macros", "// Helpers.\n#define EVAL(x) x\n", "c"),
        ("include/pool", "#ifndef pool_h\n#define pool_h\n", "c"),
        ("README", "Write this:\n#include <a.h>\n", "text"),
        ("bin/run", "#!/usr/bin/env -S A=1 python3.12 -u", "python"),
        ("bin/run", "#! /bin/sh\n", "shell"),
        ("bin/run", "#!", "text"),
        ("CMakeLists.txt", "", "cmake"),
        ("Makefile.debug", "", "make"),
        ("Kconfig", "", "kconfig"),
        (".github/ci.yml", "", "yaml"),
        ("v.cu/notes", "", "text"),
    ],
)
def test_detect(path, text, language):
    assert detect(path, text.encode(), {}) == language


def test_the_longest_override_wins_in_any_case():
    overrides = {".inc": "c++", ".cu.inc": "cuda"}
    assert [detect(path, b"", overrides) for path in ("a.INC", "a.cu.inc", "zinc")] == ["cpp", "cuda", "text"]


def test_named():
    assert [named(word).name for word in ("C++", "py", ".rs", "bash", "CUDA")] == [
        "cpp",
        "python",
        "rust",
        "shell",
        "cuda",
    ]
    assert named("klingon") is None


def test_every_lexer_exists():
    for language in LANGUAGES.values():
        assert find_lexer_class_by_name(language.lexer)


def test_the_table_loads_no_grammar():
    code = "import sys, xref.languages.lexical; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
