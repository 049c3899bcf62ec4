"""Trees that hold one name many times: a header for each platform, shims for tools, fallbacks."""

import pytest

from tests.navigate.markup import build, check

PLATFORMS = """
    //- include/lib/task.h
    #include <cpu/self.h>
    //- include/generic/self.h
    #define self@1 slow_self()
    //- ports/a/include/cpu/self.h
    #define self@2 register_a
    //- ports/b/include/cpu/self.h
    #define self@3 register_b
"""


@pytest.mark.parametrize(
    ("path", "prefer", "jump"),
    [("ports/b/boot.c", None, "3"), ("core/run.c", "ports/b", "3"), ("core/run.c", None, "?1")],
)
def test_a_shared_header_includes_the_variant_of_the_file_being_compiled(tmp_path, path, prefer, jump):
    user = f"""
    //- {path}
    #include <lib/task.h>
    int f(void) {{ return self→{jump}; }}
    """
    check(tmp_path, PLATFORMS + user, prefer=prefer)


def test_what_is_surely_included_wins_over_a_nearer_guess(tmp_path):
    text = """
    //- ports/a/include/cpu/io.h
    #define BUSY 1
    //- ports/b/include/cpu/io.h
    #define BUSY 2
    //- include/lib/all.h
    #include <lib/codes.h>
    //- include/public/lib/codes.h
    #define BUSY@1 3
    //- tools/include/public/lib/codes.h
    #define BUSY@2 3
    //- core/run.c
    #include <cpu/io.h>
    #include <lib/all.h>
    int f(void) { return BUSY→1; }
    //- tools/dump.c
    #include <lib/all.h>
    int g(void) { return BUSY→2; }
    """
    check(tmp_path, text)


def test_a_stray_namesake_of_a_system_header_decides_nothing(tmp_path):
    text = """
    //- ports/a/boot/stdbool.h
    #define true@1 1
    //- ports/b/compat.h
    #define true@2 1
    //- tools/dump.c
    #include <stdbool.h>
    int f(void) { return true→?1,2; }
    """
    check(tmp_path, text)


def test_a_declaration_is_defined_beside_its_include_folder(tmp_path):
    text = """
    //- ports/a/include/cpu/info.h
    extern int speed;
    //- ports/a/core/setup.c
    int speed@1;
    //- ports/b/core/info.c
    int speed;
    //- ports/a/mm/fault.c
    #include <cpu/info.h>
    int f(void) { return speed→1; }
    """
    check(tmp_path, text)


def test_a_macro_that_expands_to_itself_leads_to_the_function(tmp_path):
    text = """
    //- io.h
    #define peek peek
    static inline int peek@1(int *p) { return *p; }
    //- a.c
    #include "io.h"
    int f(int *p) { return peek→1(p); }
    """
    check(tmp_path, text)


def test_the_arm_that_needs_the_fewest_switches_is_first(tmp_path):
    text = """
    //- hint.h
    #ifdef INSIDE
    #ifdef PROFILING
    #define rarely@1(x) count_and_check_the_branch(x, 0)
    #else
    #define rarely@2(x) __builtin_expect(!!(x), 0)
    #endif
    #endif
    //- a.c
    #include "hint.h"
    int f(int x) { return rarely→2,1(x); }
    """
    check(tmp_path, text)


def test_a_keyword_or_a_member_is_not_taken_for_a_distant_namesake(tmp_path):
    text = """
    //- old/compat.h
    #define const
    //- demo/main.c
    int link;
    //- a.c
    struct node { struct list link@1; };
    void f(const→- struct node *p) { each_entry(p, &all, link→1) { use(p); } }
    """
    check(tmp_path, text)


def test_goto_leads_to_the_label_in_its_function(tmp_path):
    text = """
    //- other.c
    int out;
    //- a.c
    enum { DONE@5 };
    int f(int out@3) {
        if (out) goto out@4→1;
        switch (out) { case DONE→5: return out ? out→3 : 0; }
    #ifdef X
    out@1:
    #endif
        return out→3;
    }
    void g(void) { goto out→2; out@2: ; }
    """
    marked = check(tmp_path, text)
    assert marked.numbers(marked.index.references(marked[1]).references) == [4, 1]


def test_a_name_alone_means_the_most_exposed_definition_first(tmp_path):
    text = """
    //- shim.c
    static void *grab@4(int n) { return 0; }
    //- pool.h
    struct pool { int grab@5; };
    //- tools/heap.c
    void *grab@2(int n) { return 0; }
    //- include/lib/heap.h
    static inline void *grab@1(int n) { return 0; }
    //- include/lib/optional.h
    #ifdef HEAP
    void *grab@6(int n);
    #else
    static inline void *grab@3(int n) { return 0; }
    #endif
    """
    marked = build(tmp_path, text)
    assert marked.numbers(marked.index.definition("grab").definitions) == [1, 2, 3, 4, 5, 6]
    files = [file.path for file in marked.index.search("grab").files]
    assert files[:4] == ["include/lib/heap.h", "tools/heap.c", "include/lib/optional.h", "shim.c"]


def test_a_script_that_nothing_imports_ranks_below_a_module(tmp_path):
    text = """
    //- make_demo.py
    def blend@2(): pass
    //- lib/deep/colour.py
    def blend@1(): pass
    //- lib/paint.py
    from .deep import colour
    """
    marked = build(tmp_path, text)
    assert marked.numbers(marked.index.definition("blend").definitions) == [1, 2]
    assert [file.path for file in marked.index.search("blend").files] == [
        "lib/deep/colour.py",
        "make_demo.py",
    ]


@pytest.mark.parametrize(
    ("name", "place"),
    [("gfx::Box::area", 1), ("pkg.Shape.area", 2), ("pkg.Square.area", 2), ("Cube.area", 2)],
)
def test_a_member_may_be_named_through_a_package_or_a_subclass(tmp_path, name, place):
    text = """
    //- box.h
    namespace gfx { struct Base { int area@1(); }; struct Box : Base {}; struct Other { int area(); }; }
    //- pkg/__init__.py
    from ._shapes import Shape, Square
    //- pkg/_shapes.py
    class Shape:
        def area@2(self): pass
    class Square(Shape): pass
    class Cube(Square): pass
    """
    marked = build(tmp_path, text)
    assert marked.numbers(marked.index.definition(name).definitions) == [place]


def test_an_undecided_call_offers_methods_before_fields(tmp_path):
    text = """
    //- a.py
    class Options:
        size@1 = 3
    def f(thing):
        return thing.size→?2,1(), thing.size→?1,2
    //- far/b.py
    class Buffer:
        def size@2(self): pass
    """
    check(tmp_path, text)


def test_an_option_is_found_from_its_own_kind_of_file(tmp_path):
    text = """
    //- Kconfig
    config CORES@1
    \tbool "Many cores"
    //- net/Kconfig
    config STEERING
    \tdepends on CORES→1
    """
    marked = check(tmp_path, text)
    assert [one.signature for one in marked.index.definition("CONFIG_CORES").definitions] == ["config CORES"]


def test_a_registration_is_called_one_and_follows_the_definitions(tmp_path):
    text = """
    //- native_functions.yaml
    - func: blend.a(Tensor self) -> Tensor
      dispatch:
        CPU: blend_cpu
    - func: blend.b(Tensor self) -> Tensor
    """
    found = build(tmp_path, text).index.definition("ns::blend").definitions
    assert [(one.line, one.kind) for one in found] == [(1, "function"), (4, "function"), (3, "registration")]


NATIVE = """
    //- native_functions.yaml
    - func: blend@1(Tensor self) -> Tensor
      dispatch:
        CPU: blend_cpu
    //- a.cpp
    void blend@2() {}
    void blend_cpu@6() {}
    //- pkg/__init__.py
    //- pkg/export.py
    def blend@3(): pass
    def outer():
        def blend(): pass
    class Brush:
        def blend@4(self): pass
    //- use.py
    import pkg, numpy
    def f(thing):
        pkg.blend@7()
        thing.blend@8()
        numpy.blend()
"""


def test_what_a_module_lacks_comes_from_native_code_and_no_nested_function_is_a_member(tmp_path):
    marked = build(tmp_path, NATIVE)
    assert marked.numbers(marked.index.definition(marked[7]).definitions)[:2] == [1, 2]
    assert marked.numbers(marked.index.definition(marked[7]).definitions)[-1] == 3
    assert marked.numbers(marked.index.definition(marked[8]).definitions) == [4, 3]


def test_a_call_into_another_library_does_not_reach_a_registered_function(tmp_path):
    marked = build(tmp_path, NATIVE)
    assert marked.numbers(marked.index.callers(marked[6]).calls) == [7, 8]
