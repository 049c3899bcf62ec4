"""Signatures and doc comments."""

import pytest

from xref.languages.describe import describe
from xref.languages.reading import extract
from xref.model.facts import SyntaxSettings


def described(source, language="cpp", base=0):
    text = source.encode()
    decl = next(d for d in extract(text, language, "a", SyntaxSettings()).decls if d.name == "x")
    return describe(text[base:], base, decl, language)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "template <class T>\nAPI int x(\n    T a, // first\n    int b) const {\n}",
            "template <class T> API int x(T a, int b) const",
        ),
        ("S::x(int a) : a(a) {}", "S::x(int a)"),
        ("struct x : Base { int a; };", "struct x : Base"),
        ('const char *x = "a // b";', 'const char *x = "a // b"'),
        ("int x[] = {" + "1, " * 100 + "};", "int x[] = …"),
        ("typedef struct { int a; } x;", "typedef struct {…} x"),
        ("typedef struct {" + " int a;" * 2000 + "} x;", "typedef struct {…} x"),
        ("#define x(a) \\\n  (a + 1)", "#define x(a) (a + 1)"),
        ("#define x(a) " + "g(a); " * 50, "#define x(a) …"),
        ("enum { x = 2, y };", "x = 2"),
    ],
)
def test_signature(source, expected):
    assert described(source)[0] == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("// Other.\n\n/// One.\n///   Two.\nint x;", "One.\n  Two."),
        ("/**\n * One.\n *\n * Two.\n */\ntemplate <class T> void x();", "One.\n\nTwo."),
        ("NS_BEGIN\n// One.\nvoid x();", "One."),
        ("// Licence.\n\nint x;", ""),
        ("int a; // About a.\nint x;", ""),
        ("struct S { int x; ///< Beside.\n int y; };", "Beside."),
        ("enum { x, /* Beside. */ y };", "Beside."),
        ("namespace x {\n} // namespace x", ""),
        ("// ------\n// One.\n// ------\n#define x 1", "One."),
        ("#define x 1 /* Beside. */", "Beside."),
    ],
)
def test_doc(source, expected):
    assert described(source)[1] == expected


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("python", 'def x(a):\n    """One.\n\n    Two.\n    """\n', ("def x(a)", "One.\n\nTwo.")),
        ("python", "# Above.\n@cached\ndef x(a):\n    pass\n", ("def x(a)", "Above.")),
        ("rust", "/// One.\n#[inline]\npub fn x(a: u8) -> u8 { a }", ("pub fn x(a: u8) -> u8", "One.")),
    ],
)
def test_other_languages(language, source, expected):
    assert described(source, language) == expected


@pytest.mark.parametrize("before", ["/* it's a \"long\n comment */\n", 'auto s = "a /* b";\n'])
def test_a_window_may_start_inside_a_comment_or_string(before):
    assert described(before + "int a;\n// One.\nint x;", base=10) == ("int x", "One.")
