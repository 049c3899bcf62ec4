"""Locals, arguments and template parameters: which are found, and where they are visible."""

import pytest

from xref.languages.reading import extract, parse
from xref.model.facts import SyntaxSettings


def locals_of(source):
    return parse(source.encode(), "cuda", "a.cu", SyntaxSettings()).locals


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("int a = 1, *b, c[2]; A<int, B> d(1), e{2};", "a b c d e"),
        ("extern __shared__ __align__(8) char buf[];", "buf"),
        ("__shared__ float tile[8][8]; alignas(8) char raw[8]; [[maybe_unused]] int n;", "tile raw n"),
        ("for (int i = 0, n = 2; i < n; i++) for (const auto& x : xs) {}", "i n x"),
        ("if (auto* p = get()) {} while (T t{next()}) {} switch (int k = f(); k) {}", "p t k"),
        ("try {} catch (const ::n::Error& e) {} catch (...) {}", "e"),
        ("auto [a, b] = f(); for (const auto& [k, v] : map) {}", "a b k v"),
        ("run([&, moved = std::move(x)]<class T>(T a, int b) mutable -> int { int c; });", "moved T a b c"),
        ("run([] GPU_LAMBDA (T a) { return a; }); run([=] __device__ (int i) {});", "a i"),
        ("DISPATCH(t, [&] { using U = T; U sum = 0; });", "U sum"),
        ("Guard lock(*mutex); void (*call)(int) = g; decltype(a) b; struct node *n;", "lock call b n"),
        ("switch (k) { case A::B: int a; break; default: int b; } done: int c;", "a b c"),
        ("BEGIN_ERRORS\nint a; UNROLL\nx = 1; TRACE(x)\nint b; EACH(i)\n*p = 0;", "a b"),
        ("KERNEL_LOOP(i, n) { g(i); } int j; EACH(j, n) {}", "i j"),
        ("struct { int x; } a, b; static const struct P { int y; } c = {1};", "a b c"),
        ("#if A\nint a =\n#else\nlong b =\n#endif\n0;", "a b"),
        ("for  (int i = 0;;) {} auto end = merge\n  <true, false>(a);", "i end"),
        ("fill<T><<<grid, 256>>>(p); int after;", "after"),
        ("a = b * c; f(a * b); return a * b; delete p; throw e; goto out; x->y = z; ar & x; ok && go();", ""),
        ("if (a && b->c != d) {} if (a & b) {} if (a * b == c) {} for (; a && b;) {} g({a * b, c});", ""),
        ("if (a) b = 1; else c = 2; do d(); while (e); std::cout << a >> b; v[i] = w[j](k);", ""),
        ("emit ticked(s); Q_EMIT rang();", ""),
        ("ROUND ROUND\nstore(x); FMA FMA FMA\nint a;", "a"),
        ("\n#define STEP x++;\nSTEP store(x); STEP STEP;", ""),
        ("void (Door::*step)() = &Door::shut;", "step"),
        ("__attribute__((cleanup(put))) struct conn *c = 0;", "c"),
        ("foreach (Tile *a, tiles) a->f(); BOOST_FOREACH(Tile &b, tiles) {}", "a b"),
        ("void g(int); extern int h(void);", ""),
    ],
)
def test_names_in_a_body(body, expected):
    assert " ".join(local.decl.name for local in locals_of(f"void f() {{\n{body}\n}}")) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("int lane(int width = 32) { int tmp = 0; return tmp; }", "argument width int, local tmp int"),
        ("int f(char __user *p, int);", "argument p char*"),
        ("template <class T, int N> struct S {};", "template_parameter T typename, template_parameter N int"),
        ("HANDLER2(read, int, fd, char __user *, buf) {}", "argument fd int, argument buf char*"),
        ("IMPLEMENT(op, variant)(const A& a) {}", "argument a const A&"),
        ("#define SWAP(a) do { long t = a; } while (0)", "argument a , local t long"),
        (
            "int f(a, b, c) struct box *b; char a; {}",
            "argument a char, argument b struct box*, argument c int",
        ),
        ("struct G { int at(this const G& self); };", "argument self const G&"),
        ("concept Sized = requires(T item) { item.size(); };", "argument item T"),
        ("auto hook = [](int a) { return a; };", "argument a int"),
    ],
)
def test_kinds_and_types(source, expected):
    assert ", ".join(f"{x.decl.kind} {x.decl.name} {x.decl.type}" for x in locals_of(source)) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "void f(int «x) { }» int y;",
        "void f() { { int «x; g(); }» h(); }",
        "void f() { for (int «x = 0;;) if (a) { }» h(); }",
        "void f() { for (int «x : xs) g(a, b);» h(); }",
        "void f() { if (int «x = g()) { } else if (b) { } else c();» h(); }",
        "void f() { run([](int «x) { }», 1); }",
        "void f() { run([x = y«] { }», 1); }",
        "template <class «x> struct S { };» int y;",
        "#define M(«x) x + 1»\nint y;",
    ],
)
def test_visibility(marked):
    (local,) = locals_of(marked.replace("«", "").replace("»", ""))
    assert (local.visible_from, local.visible_to) == (marked.index("«"), marked.index("»") - 1)


def test_a_local_ends_after_its_initializer():
    source = "void f() { auto a = g(1, 2), b(3); for (auto c : all()) {} }"
    assert [source[x.decl.offset : x.decl.end] for x in locals_of(source)] == [
        "a = g(1, 2)",
        "b(3)",
        "c : all()",
    ]


def test_the_index_keeps_only_marks():
    facts = extract(b"template <class T> void f(T a) { T b; }", "cpp", "a.cpp", SyntaxSettings())
    assert facts.local_marks == [(16, "template_parameter"), (28, "argument"), (35, "local")]
    assert [decl.name for decl in facts.decls] == ["f"]
