"""The macro expander."""

import random

import pytest

from xref.languages.cfamily.macros import Macro, expand, expanded_text, read_macro


def expansion(definitions, code):
    macros = [read_macro(line.encode()) for line in definitions.split(" | ")]
    return expand(code.encode(), {macro.name: macro for macro in macros}.get)


@pytest.mark.parametrize(
    ("definitions", "code", "expected"),
    [
        ("N 4", "int  a[N]; // N\n'N' \"N\" N1", "int  a[4];     \n'N' \"N\" N1"),
        ("A B | B A", "A B", "A B"),
        ("F(x) x + F(x)", "F(F(1))", "1 + F(1) + F(1 + F(1))"),
        ("F(x) x", "F + F (1) F(1, 2) F(", "F + 1 F(1, 2) F("),
        ("F() 1 | G F", "G()", "1"),
        ("F(a) a * G | G(a) F(a)", "F(2)(9)", "2 * 9 * G"),
        ("S(x) #x | T(x) S(x) | N 4", 'S(N) T(N) S( a  "b\\n" )', '"N" "4" "a \\"b\\\\n\\""'),
        ("P(a, b) a ## b | N 4 | xN 5", "P(x, N) P(, y) P(x,) [P(,)]", "5 y x []"),
        ("P(a, b, c) k a##b##c", "P(,,z) P(x,,z)", "k z k xz"),
        ("V(f, ...) f(__VA_ARGS__)", "V(g) V(g, 1, (2, 3))", "g() g(1, (2, 3))"),
        ("V(f, rest...) g(f, ##rest)", "V(a) V(a, b)", "g(a) g(a, b)"),
        ("V(...) g(0 __VA_OPT__(, (__VA_ARGS__))) | E", "V() V(E) V(1)", "g(0) g(0) g(0 , (1))"),
        ("NEG -1 | ID(x) x", "-NEG ID(a)ID(b)", "- -1 a b"),
        ("GO(k) k<<<1, 2>>>()", "GO(f) A<B<C<D<E>>>>", "f<<<1, 2>>>() A<B<C<D<E>>>>"),
        ("F(x) x", 'F(")") F(R"a(,)")a") F(1\'000)', '")" R"a(,)")a" 1\'000'),
    ],
)
def test_rules(definitions, code, expected):
    result = expansion(definitions, code)
    assert (result.text.decode(), result.cut) == (expected, False)


def test_reading_a_definition():
    assert read_macro(b"F(a, /* b */ rest ...) a \\\n+ 1 // c") == Macro("F", ("a", "rest..."), b"a   + 1")
    assert read_macro(b'F (a) "//"') == Macro("F", None, b'(a) "//"')
    assert read_macro(b"F 1 \\").body == b"1"
    assert read_macro(b"F()") == Macro("F", (), b"")


def test_origins():
    code = "x GET(int, size)"
    result = expansion("GET(t, n) t get_##n();", code)
    assert result.text == b"x int get_size();"
    assert [result.origin(at) for at in (0, 2, 6, 14)] == [0, code.index("int"), code.index("size"), None]


@pytest.mark.parametrize(
    ("definitions", "code"),
    [
        (" | ".join(f"M{n} M{n + 1} M{n + 1}" for n in range(60)), "M0"),
        (" | ".join(f"M{n} M{n + 1}" for n in range(500)), "M0"),
        ("F(x) x", "F(" * 3000 + ")" * 3000),
        ("F(x) x", "F(" * 3000),
        ("P(x) x##x | D(x) P(x)", "D(" * 40 + "a" + ")" * 40),
    ],
    ids=["wide", "deep", "nested", "unclosed", "pasted"],
)
def test_limits(definitions, code):
    result = expansion(definitions, code + " end")
    assert result.cut and result.text.endswith(b" end") and len(result.text) < 10**7


def test_a_remembered_expansion_follows_its_macros():
    rng = random.Random(5)
    bodies = [b"", b"1", b"B", b"A C", b"(B + C)"]
    for _ in range(200):
        macros = {
            name: Macro(name, None, rng.choice(bodies)) for name in rng.sample("ABC", rng.randint(1, 3))
        }
        assert expanded_text(b"A + B", macros.get, 1000) == expand(b"A + B", macros.get).text
