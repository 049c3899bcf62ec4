"""Macros expanded, and laid out."""

import pytest

from tests.explain.tree import place
from tests.support import make_index
from xref import Place
from xref.languages.layout import laid_out


def test_a_use_is_expanded_and_laid_out(index):
    expansion = index.expand(place("CHECK"))
    assert expansion.text.split("\n") == [
        "do {",
        '  if (!(((n) * (n)) < sizeof("<b>```"))) {',
        r'    fail("SQUARE(n) < sizeof(\"<b>```\")");',
        "  }",
        "  count++;",
        "} while (0)",
    ]
    assert (expansion.confidence, expansion.truncated, expansion.macro.line) == ("resolved", False, 2)
    assert expansion.use == 'CHECK(SQUARE(n) < sizeof("<b>```"))'


@pytest.mark.parametrize(
    ("target", "text"),
    [
        (place("NOTHING"), ""),
        ("SQUARE", "((x) * (x))"),
        ("SQUARE(SQUARE(2))", "((((2) * (2))) * (((2) * (2))))"),
        (place("SQUARE", "macros.h"), "((x) * (x))"),
    ],
)
def test_targets(index, target, text):
    expansion = index.expand(target)
    assert (expansion.text, expansion.confidence) == (text, "resolved")


def test_a_nested_macro_that_the_build_decides_makes_it_possible(index):
    expansion = index.expand(place("WARPS"))
    assert (expansion.confidence, expansion.reason) == ("possible", "the build decides how LANES is defined")


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        (place("work"), "not a macro"),
        (place("elsewhere"), "macro"),
        (place("size", "tool.py"), "this is python"),
        ("SQUARE(1, 2)", "arguments"),
    ],
)
def test_no_expansion_comes_with_its_reason(index, target, reason):
    expansion = index.expand(target)
    assert expansion.text is None and reason in expansion.reason


def test_the_order_of_a_file_decides(tmp_path):
    lines = ["#define N 1", "#define GET N", "int a = GET;", "#undef N", "int b = GET;", "#define N 2"]
    lines += ["int c = GET;", "#define TWICE(x) x + x", "#define DOUBLE TWICE", "int d = DOUBLE(3);"]
    index = make_index(tmp_path, {"a.c": "\n".join(lines) + "\n"})
    found = [index.expand(Place("a.c", line, 9)) for line in (3, 5, 7, 10)]
    assert [one.text for one in found] == ["1", "N", "2", "3 + 3"]
    assert {one.confidence for one in found} == {"resolved"}


def test_a_macro_that_some_builds_lack_is_never_sure(tmp_path):
    lines = ["#if OLD", "#define static_assert(x) typedef int a[x]", "#define log quiet_log", "#endif"]
    lines += ["#define HOLDS(x) static_assert(x)", "#define SAY log(1)"]
    index = make_index(tmp_path, {"a.h": "\n".join(lines) + "\n"})
    assert index.expand("HOLDS(1)").text == "static_assert(1)"
    assert index.expand("SAY").reason == "the build decides how log is defined"


def test_a_huge_expansion_is_truncated_and_a_hover_gets_only_its_start(tmp_path):
    levels = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(30))
    index = make_index(tmp_path, {"a.c": "#define M0 step();\n" + levels + "void f() {\nM6\nM30\n}\n"})
    assert index.expand(Place("a.c", 34, 1)).truncated
    whole, hover = index.expand(Place("a.c", 33, 1)), index.explain(Place("a.c", 33, 1))
    assert (whole.text.count("\n"), whole.truncated) == (63, False)
    assert (hover.expansion.text.count("\n"), hover.expansion.truncated, hover.truncated) == (23, True, False)


@pytest.mark.parametrize(
    "lines",
    [
        ["for (int i = 0; i < n; ++i) {", "  int a[] = {1, 2};", "}", "done();"],
        ["if (a) {", "  b();", "} else {", "  c(\";{  }\", ';', 1'000);", "}"],
        ["struct A {", "  public:", "  void f() {}", "  int x;", "} a;"],
        ["run([&] {", "  switch (t) {", "    case a::b:", "    return 1;", "  }", "}, 2);", "next();"],
        ["namespace a {", "  namespace b {"],
        ["} }"],
        ['f(R"x(a;\n  })x");'],
    ],
)
def test_layout(lines):
    assert laid_out("  ".join(map(str.strip, lines))) == "\n".join(lines)
