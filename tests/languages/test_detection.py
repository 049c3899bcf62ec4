import subprocess
import sys

import pytest
from pygments.lexers import find_lexer_class_by_name

from xref.languages.detection import detect
from xref.model.languages import LANGUAGES, named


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
        ("a.m", "#import <Foundation/Foundation.h>", "objc"),
        ("a.m", "int main(void) { return 0; }", "objc"),
        ("a.m", "function y = twice(x)\n  y = 2 * x';\nend", "matlab"),
        ("a.m", "% Reads\n// such lines\nx = 1;", "matlab"),
        ("a.m", "# include the ends\nx = [a b];", "matlab"),
        ("a.h", "@interface Box : NSObject\n@end", "objc"),
        ("a.h", "/**\n@class Box\n*/\nclass Box {};", "cpp"),
        ("a.h", "#pragma once\n#include <metal_stdlib>", "metal"),
        ("a.h", "#ifdef __METAL_VERSION__\n#include <metal_stdlib>\n#endif", "cpp"),
        ("a.cl", "; Lisp\n(defun f ())", "lisp"),
        ("a.fs", "#version 330\n", "glsl"),
        ("a.fs", "let f x = x", "fsharp"),
        ("a.def", "EXPORTS\n  open", "code"),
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
