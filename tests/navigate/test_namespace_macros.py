"""Namespaces that macros open, and qualifiers that macros spell."""

import pytest

import xref
from tests.navigate.markup import build, check
from tests.support import make_index

CONFIG = """
    //- config.h
    #define MESH_NAMESPACE_BEGIN@9 namespace mesh { namespace gpu { inline namespace v2 {
    #define MESH_NAMESPACE_END } } }
    #define MESH_NS@8 mesh::gpu
"""
RULE = """
    //- xref.toml
    namespaces = [{macro = "MESH_NAMESPACE_BEGIN", end = "MESH_NAMESPACE_END", name = "mesh::gpu"}]
"""
LIBRARY = """
    //- grid.h
    #include "config.h"
    MESH_NAMESPACE_BEGIN→9
    struct Grid@1 { int cells@2(); };
    int refine@3(Grid grid);
    MESH_NAMESPACE_END
    int after@4();
"""
USES = """
    //- main.cpp
    #include "grid.h"
    namespace m = ::MESH_NS;
    namespace short_for = m;
    int f(::mesh::gpu::Grid→1 a, MESH_NS→8::Grid→1 b, ::MESH_NS→8::Grid→1 c, ::short_for::Grid→1 d) {
        return mesh::gpu::refine→3(a) + b.cells→2() + after→4() + boost::refine→-(c);
    }
"""


@pytest.mark.parametrize("rule", ["", RULE], ids=["no rule", "rule"])
def test_a_qualifier_reaches_into_a_namespace_that_a_macro_opens(tmp_path, rule):
    check(tmp_path, CONFIG + rule + LIBRARY + USES)


def test_a_rule_gives_the_names_their_namespace_and_tells_libraries_apart(tmp_path):
    other = """
    //- other.h
    THRUST_NAMESPACE_BEGIN
    PYBIND11_NAMESPACE_BEGIN(detail)
    int refine@5(int steps);
    PYBIND11_NAMESPACE_END(detail)
    THRUST_NAMESPACE_END
    //- both.cpp
    #include "grid.h"
    #include "other.h"
    namespace thrust::detail { int f() { return refine→5(1); } }
    namespace mesh::gpu { int f() { return refine→3(1); } }
    """
    index = check(tmp_path, CONFIG + RULE + LIBRARY + other).index
    names = [symbol.qualified_name for symbol in index.outline("grid.h").symbols]
    assert names == [
        "mesh",
        "mesh::gpu",
        "mesh::gpu::Grid",
        "mesh::gpu::Grid::cells",
        "mesh::gpu::refine",
        "after",
    ]


def test_a_macro_without_its_partner_opens_nothing(tmp_path):
    index = make_index(tmp_path, {"a.h": "CUB_NAMESPACE_END\n\nint a();\nCUB_NAMESPACE_BEGIN\n\nint b();\n"})
    assert [symbol.qualified_name for symbol in index.outline("a.h").symbols] == ["a", "b"]


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ('macro = "A|B_NAMESPACE", end = "E", name = "n"', "whole name of a macro"),
        ('macro = "BEGIN_NAMESPACE", end = "E", name = "a b"', "is not a namespace"),
    ],
)
def test_a_wrong_rule_is_named(tmp_path, rule, fault):
    with pytest.raises(xref.BadInput, match=rf"xref.toml: namespaces\[0\].*{fault}"):
        make_index(tmp_path, {"xref.toml": f"namespaces = [{{{rule}}}]"})


def test_a_deduction_guide_does_not_hide_its_class(tmp_path):
    text = """
    //- box.h
    template <class T> struct Box@1 { T item; };
    template <class T> HOST_DEVICE Box(T) -> Box<T>;
    template <class T> void fill(Box→1<T>& box) { auto other = Box→1{box.item}; }
    """
    check(tmp_path, text)


def test_a_variable_with_a_reserved_name_after_several_macros(tmp_path):
    text = """
    //- a.cc
    struct Holder@1 {};
    NO_DESTROY CONST_INIT EARLY_INIT Holder→1 _Holder_default_@2;
    Holder* get() { return &_Holder_default_→2; }
    """
    check(tmp_path, text)


def test_a_namespace_that_a_macro_opens_is_shown_as_one(tmp_path):
    symbols = build(tmp_path, CONFIG + LIBRARY).index.outline("grid.h").symbols
    shown = [one.signature for one in symbols if one.kind == "namespace"]
    assert shown == ["namespace mesh", "namespace gpu"]
