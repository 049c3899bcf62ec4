"""Template parameters, the patterns of specialisations, and the values of constants."""

import pytest

from xref.languages.reading import parse
from xref.model.facts import SyntaxSettings


def facts_of(source):
    return parse(source.encode(), "cpp", "a.cpp", SyntaxSettings()).facts


def named(source, name="x"):
    return next(decl for decl in facts_of(source).decls if decl.name == name)


def test_template_parameters_keep_their_places():
    source = """template <class T, typename = A<T, 1>, int N = 2 * K, template <class> class... C,
        enable_if_t<Big<T>::value, int> = 0, size_t... Is, typename T::Index I = 0, bool> struct x;"""
    parameters = named(source).template_params
    assert [(p.name, p.type, p.default, p.is_pack) for p in parameters] == [
        ("T", "typename", "", False),
        ("", "typename", "A<T, 1>", False),
        ("N", "int", "2*K", False),
        ("C", "template", "", True),
        ("", "enable_if_t<Big<T>::value, int>", "0", False),
        ("Is", "size_t", "", True),
        ("I", "T::Index", "0", False),
        ("", "bool", "", False),
    ]
    assert all(source.startswith(p.name, p.offset) for p in parameters)


@pytest.mark.parametrize(
    ("source", "own", "pattern", "shown"),
    [
        ("template <class K> int Set<K>::x() {}", "", "", ""),
        ("template <class... K> int Set<K...>::x() {}", "", "", ""),
        ("template <class K> template <class U> int Set<K>::x(U) {}", "U", "", ""),
        ("namespace n { template <class T> void Op<T, 1>::x() {} }", "", "", "n::Op<T, 1>"),
        ("template <class A, class B> void Op<B, A>::x() {}", "", "", "Op<B, A>"),
        ("template <> void Op<float, 2>::x() {}", "", "", "Op<float, 2>"),
        ("template <class U> void Op<float>::In::x(U) {}", "U", "", "Op<float>::In"),
        ("template <class T> struct x<T *, 1> {};", "T", "<T*, 1>", ""),
        ("template <> void x<float, 64>(int) {}", "", "<float, 64>", ""),
        ("template <class T> constexpr bool x<T *> = true;", "T", "<T*>", ""),
        ("template <class T> struct Op<T, 1> { struct In { int x; }; };", "", "", "Op<T, 1>::In"),
        ("template <> struct Op<int> { enum { x }; };", "", "", "Op<int>"),
        ("template <> struct Op<int> { template <class U> using x = U; };", "U", "", "Op<int>"),
        ("template <> struct Op<int> { friend void x() {} };", "", "", ""),
        ("template <class T> struct Op<T *>::x {};", "", "", "Op<T*>"),
        ("NO_CHECK\nLIB_TEMPLATE(int N, class T = A<N>)\nLIB_REQUIRES(Big<T>)\nAPI T x(T) {}", "N T", "", ""),
        ("template(typename T)(requires Big<T>)\nT x(T) {}", "T", "", ""),
        ("template <int N, enable_if_t<N<2, int> E = 0> void x() {}", "N E", "", ""),
        ("template <class T> struct Op { int x; };", "", "", ""),
    ],
)
def test_own_head_pattern_and_shown_container(source, own, pattern, shown):
    decl = named(source)
    names = " ".join(parameter.name for parameter in decl.template_params)
    assert (names, decl.pattern, decl.shown_container) == (own, pattern, shown)
    assert "<" not in decl.container


def test_scopes_show_patterns():
    scopes = facts_of("template <class T> struct Op<T, 1> { void run() {} };").scopes
    assert [scope.qualified_name for scope in scopes] == ["Op<T, 1>", "Op<T, 1>::run"]


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("enum { x = A | B, y };", "A | B"),
        ("enum { x };", ""),
        ("enum { x = 'a' };", "'a'"),
        ("struct S { static int const x = Shape::kM /* rows */ / 2; };", "Shape::kM / 2"),
        ("constexpr int a = 1, x = a < 4 ? 1 : ::b;", "a < 4 ? 1 : ::b"),
        ("auto x = make<T>(1);", "make<T>(1)"),
        ("struct S { const int x = 1; };", ""),
        ("int x = 1;", ""),
        ("const int x[] = {1, 2};", ""),
        ("const int x = " + "1 + " * 101 + "1;", ""),
    ],
)
def test_values(source, value):
    assert named(source).value == value
