"""What the C-family extractor finds, as tables of source and expected symbols."""

import pytest

from xref.languages.reading import parse
from xref.model.facts import MacroRule, SyntaxSettings


def facts_of(source, language="cpp", **settings):
    return parse(source.encode(), language, "a.cpp", SyntaxSettings(**settings)).facts


def listing(source, language="cpp", **settings):
    """Each symbol as `kind qualified::name`, with `?` after a mere declaration."""
    return ", ".join(
        f"{d.kind} {d.container + '::' if d.container else ''}{d.name}{'?' * (d.role == 'declaration')}"
        for d in facts_of(source, language, **settings).decls
        if d.is_symbol
    )


def named(source, name, language="cpp"):
    return next(decl for decl in facts_of(source, language).decls if decl.name == name)


MACROS_IN_THE_WAY = [
    ("struct LIB_API Pool : Base { int size() const; };", "struct Pool, method Pool::size?"),
    ("namespace LIB_API a::b { int x; }", "namespace a, namespace a::b, variable a::b::x"),
    ("namespace a LIB_API { int x; }", "namespace a, variable a::x"),
    ("NS_BEGIN\nclass Arena {};", "class Arena"),
    ("NS_BEGIN\nnamespace a { int x; }\nNS_END", "namespace a, variable a::x"),
    ("class Ring { NO_COPY(Ring)\nprivate: int n; };", "class Ring, field Ring::n"),
    ("class W { Q_OBJECT\npublic slots: void go(); };", "class W, method W::go?"),
    ("struct Box { PyObject_HEAD\nint n; };", "struct Box, field Box::n"),
    ("ALIAS(a, b)\nint new_close(int fd) { return 0; }", "function new_close"),
    ("module_init(a)\nmodule_exit(b);\nEXPORT(c);\nstatic HOOK(d);", ""),
    ("__my_inline__ static __my_device__ constexpr T from(S v) { return v; }", "function from"),
    ("static int __init setup(void) { return 0; }", "function setup"),
    ("int f(char __user *p) { return 0; }", "function f"),
    ("static void __printf(1, 2) __log(const char *s, ...) __acquires(&lock) {}", "function __log"),
    ("BOUNDS_1(256) __global__ void fill(float* p) {}", "function fill"),
    ("template <class T>\nBOUNDS_1(256)\n__global__ void fill(T* p) {}", "function fill"),
    ("__global__ void __launch_bounds__(1, 2, 3) fill(float* p) {}", "function fill"),
    ("__global__ void __cluster_dims__(2, 1, 1) fill(float* p) {}", "function fill"),
    ("int count __read_mostly = 1, other;", "variable count, variable other"),
    (
        "struct S { int n GUARDED_BY(lock); u8 a[4] __aligned(sizeof(long)); };",
        "struct S, field S::n, field S::a",
    ),
    ("struct S { int n; } __packed;", "struct S, field S::n"),
    ("struct S { struct { int n; } __shuffled_layout; };", "struct S, field S::n"),
    ("struct S { union { int n; } __data; };", "struct S, field S::__data::n, field S::__data"),
    ("struct ALIGNED(16) Vec { float x; };", "struct Vec, field Vec::x"),
    ("class [[nodiscard]] API Status final {};", "class Status"),
    ("API extern const Symbol NAME;", "variable NAME?"),
    ("STACK_OF(Cert) *chain(void) {}", "function chain"),
    ("void PREFIXED(add)(int a) {}", "function add"),
    ("int (WINAPI *on_exit)(int);", "variable on_exit"),
    ("struct S { API S(int a)\n LOCKS(m) {} };", "struct S, method S::S"),
    (
        "struct S { auto n() RETURNS(a + b)\n template <class T> void g(); };",
        "struct S, method S::n, method S::g?",
    ),
    ("struct S { GROUP(pair, int a; int b;); };", "struct S, field S::a, field S::b"),
    ("void f() { KERNEL_LOOP(i, n) { g(i); } }", "function f"),
    ("void f() { CHECK(a < b); } void g() {}", "function f, function g"),
    ("SCHEMA(Add).inputs(2)\n  .outputs(1);\nint after;", "variable after"),
    (
        "_LIB_INLINE __link_t __next; _LIB_API index __at(Rank<0, rank()>, int __i) const {}",
        "variable __next, function __at",
    ),
    ("WARN_PUSH\nWARN_OFF(4197)\ntemplate <class T> struct S {};", "struct S"),
    ("auto swap(T a) noexcept TRAILING(void)(Big<T>) {}", "function swap"),
    ("Array<Size{2, 3}> cells;", "variable cells"),
    ("static __read_mostly MAKE_KEY(fast); board(x) { .name = 1 }; main() {}", "function main"),
    ("_LIB_API __yes<T> __probe(int);", "function __probe?"),
    (
        "struct __s { _A_B _C_D explicit __s(_T) {} _A_B __s(__s&& __o) : __a(1) {} };",
        "struct __s, method __s::__s, method __s::__s",
    ),
    ("class C {\nHIDDEN:\nunion P { int a; }; UINT : 3;\n};", "class C, union C::P, field C::P::a"),
    ("class MeshExport Grid { int n; };", "class Grid, field Grid::n"),
    ("struct MeshExport Cell : Base {}; struct Point origin{1, 2};", "struct Cell, variable origin"),
    (
        "#define N 8\nPool a(N); Pool b(MAX_SIZE); Pool c(DWORD);",
        "macro N, variable a, variable b, function c?",
    ),
    ("int a OF((int n)); int b __P((void)); int c ATTR((unused));", "function a?, function b?, variable c"),
    ("LOCAL(int)\nstep(int n);", "function step?"),
    ("template <class T> HOST_DEVICE Box(T) -> Box<T>; explicit Box(int) -> Box<long>;", ""),
    ("struct S { _LIB_API bool __same(Indexes<>) const {} };", "struct S, method S::__same"),
    ("int Range<T>::min NO_EXPANSION () const {}", "method Range::min"),
    ("template <class T>\nAPI Box(T)\n  -> Box<A<T>,\n B<T>>;", ""),
    ("auto v = all <\n a<T>, b<T, U >>::value;", "variable v"),
    ("#define GET(f) int f() { struct L {}; } int f##_id;\nGET(a)", "macro GET, function a, variable a_id"),
    ("@end\nvoid f() {}", "function f"),
    ("\\\nnamespace a { int x; }", "namespace a, variable a::x"),
]

DIRECTIVES = [
    ("Ctx::Ctx() : a(0)\n#ifdef X\n, b(64)\n#endif\n{}", "method Ctx::Ctx"),
    ("const int kWarp =\n#ifdef X\n64\n#else\n32\n#endif\n;", "variable kWarp"),
    (
        "#ifdef X\nvoid sync(int a) {\n#else\nvoid sync(long a) {\n#endif\ngo(); }\nvoid later() {}",
        "function sync, function sync, function later",
    ),
    ("#if A\nvoid a()\n#elif B\nvoid b()\n#else\nvoid c()\n#endif\n{}", "function a, function b, function c"),
    ('#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif', "function f?"),
    ("struct S {\n#if A\nint a;\n#else\n#define SLOTS 4\n#endif\n};", "struct S, field S::a, macro SLOTS"),
    ("#define put put2\nvoid put() {}", "macro put, function put"),
    ("enum E {\n#if A\nX = 1\n#else\nY = 2\n#endif\n};", "enum E, enumerator X, enumerator Y"),
    ("#if 0\nthis isn't { code\n#endif\nint after;", "variable after"),
    ("#define A /* one \\\n two */ int hidden; \\\n  more\nint after;", "macro A, variable after"),
    ("#define A /* one\n two */ int hidden;\nint after;", "macro A, variable after"),
    ("  #  define \\\n  LATE 1\n/* #define NO */", "macro LATE"),
    (
        "void f() {\n#if A\n  if (a) {\n#endif\n#if !A\n  if (b) {\n#endif\n  }\n}\nvoid g() {\n}",
        "function f, function g",
    ),
]

OWN_MACROS = [
    ("#define GET(f) int get_##f() { return f; }\nGET(size)\n", "macro GET, function get_size"),
    ("#define FIELD(t, n) t n;\nstruct S { FIELD(int, a) };", "macro FIELD, struct S, field S::a"),
    (
        "#define ALL(_) _(Red) _(Blue)\n#define ONE(n) k##n,\nenum class C { ALL(ONE) };",
        "macro ALL, enumerator C::kRed, enumerator C::kBlue, macro ONE, enum C",
    ),
    ("#define OP(n) void op_##n(int a)\nOP(add) {}", "macro OP, function op_add"),
    ("#define A(n) int n;\n#define B(n) A(n##_b)\nB(x);", "macro A, macro B, variable x_b"),
    ("#define LOOP(n) LOOP(n)\nLOOP(x);", "macro LOOP"),
    ("#define USE(f) template void f<int>();\nUSE(go);", "macro USE"),
    ("LATE(x);\n#define LATE(n) int n;", "macro LATE"),
]

THE_LANGUAGE = [
    ("int m = 0xAB'CD; int after;", "variable m, variable after"),
    ('auto s = R"x(" /* )x"; int after;', "variable s, variable after"),
    ("template <> int width<double>(int) { return 8; }", "function width"),
    (
        "struct Box { operator float() const {} int operator()(); ~Box(); Box& operator = (Box&&); };",
        "struct Box, method Box::operator float, method Box::operator()?, method Box::~Box?, "
        "method Box::operator=?",
    ),
    (
        "bool operator<(A<B> a, A<B> b); A operator,(A, A); A& operator>>=(A&, int);"
        "void* operator new [](size_t);",
        "function operator<?, function operator,?, function operator>>=?, function operator new[]?",
    ),
    ("A::operator b::C*() const {}", "method A::operator b::C*"),
    ("namespace a::b { namespace { void f() {} } }", "namespace a, namespace a::b, function a::b::f"),
    ("namespace a { inline namespace v1 { int x; } }", "namespace a, namespace a::v1, variable a::x"),
    ("namespace n { void f(); } void n::f() {}", "namespace n, function n::f?, function n::f"),
    ("template <class T> template <class U> void A<T>::B::f(U) {}", "method A::B::f"),
    ("namespace n { void n::A::f() {} }", "namespace n, method n::A::f"),
    ("A::A(int x) : a{x}, b(x), C<int, 2>{} {} int after;", "method A::A, variable after"),
    ("void f() try { g(); } catch (...) {} int after;", "function f, variable after"),
    (
        "struct S { S() = default; S(S&) = delete; virtual void f() = 0; };",
        "struct S, method S::S, method S::S?, method S::f?",
    ),
    (
        "namespace n { class S { friend void f(); friend class T; friend U; }; }",
        "namespace n, class n::S, function n::f?",
    ),
    (
        "struct S { static int n; static constexpr int k = 1; }; int S::n;",
        "struct S, field S::n?, field S::k, field S::n",
    ),
    ("struct S { int a : 2, b : 3; int : 4, c : 1; };", "struct S, field S::a, field S::b, field S::c"),
    (
        "struct S { union { int a; }; struct { int b; } in; };",
        "struct S, field S::a, field S::in::b, field S::in",
    ),
    ("typedef struct { int a; } T, *P;", "field T::a, typedef T, typedef P"),
    ("typedef struct node { int a; } node;", "struct node, field node::a, typedef node"),
    ("using T = struct { int a; }; int after;", "typedef T, field T::a, variable after"),
    ("typedef void (*cb)(int); typedef int (fn)(void); using U = int;", "typedef cb, typedef fn, typedef U"),
    (
        "enum E : char { A = 1 << 2, B }; enum class F { C };",
        "enum E, enumerator A, enumerator B, enum F, enumerator F::C",
    ),
    ("struct S; class API T; enum class E : int; struct S s;", "struct S?, class T?, enum E?, variable s"),
    ("struct S *first(void) {} struct S second(void) {}", "function first, function second"),
    (
        'Timer t(5); Guard g(*m); Name n("a"); Result run(Options);',
        "variable t, variable g, variable n, function run?",
    ),
    ("int a[] = {1, 2}, *b = f<1, 2>(3), c{4};", "variable a, variable b, variable c"),
    ("Dev a(kCpu); thread_local Dev b(X::Y); const Name c(NAME);", "variable a, variable b, variable c"),
    ("void run(ARGUMENTS(float));", "function run?"),
    ("std::function<void(int)> hook; void (*table[2])(int);", "variable hook, variable table"),
    ("void (*handler(int number))(int) {}", "function handler"),
    ("template <int N, enable_if_t<(N > 1) && N <= 4, int> = 0> void f() {}", "function f"),
    ("template <class T> requires Big<T> && (N > 1) void f(T) requires Small<T> {}", "function f"),
    ("template <class T> concept Big = requires(T t) { t.n; }; int after;", "concept Big, variable after"),
    ("template class Vec<int>; extern template void f<int>(); Vec(int) -> Vec<int>;", ""),
    ('static_assert(sizeof(int) == 4); extern int x; extern "C" void f();', "variable x?, function f?"),
    (
        "void f() { struct L { int a; void g() {} }; enum { K }; }",
        "function f, struct f::L, field f::L::a, method f::L::g, enumerator f::K",
    ),
    ("int sys$open(int n) {} int ((*hook)(void));", "function sys$open, variable hook"),
    (
        'int operator""_KiB(char); int operator "" _s(char);',
        'function operator""_KiB?, function operator""_s?',
    ),
    (
        "template <class T> constexpr T pi = 3; template <> constexpr int pi<int> = 3;",
        "variable pi, variable pi",
    ),
    (
        "struct D { template < class T, typename only_if < !A<T>::value && A<T*>::value, int >::type = 0 >\n"
        "D(T && v) noexcept(noexcept(T(v))) { fill(); } void fill() {} };",
        "struct D, method D::D, method D::fill",
    ),
    ("module; export module geo.flat; import other; import <vector>;", "module geo.flat"),
    ("module geo; struct S { module m; };", "module geo?, struct S, field S::m"),
    ("int größe; void 函数() {}", "variable größe, function 函数"),
]

C_ONLY = [
    ("int class;", "variable class"),
    (
        "struct class { int new, private; struct class *template; };",
        "struct class, field class::new, field class::private, field class::template",
    ),
    (
        "struct a { struct b { int x; } y; enum { K } z; };",
        "struct a, struct b, field b::x, field a::y, enumerator K, field a::z",
    ),
    ("int add(a, b)\nint a;\nchar *b;\n{ return a; }\nint after;", "function add, variable after"),
    ("main(argc)\n int argc;\n{ go(); }\ntwice(n)\n int n;\n{}", "function main, function twice"),
    ("typedef _Bool bool; _Atomic(int) n; typeof(n) m;", "typedef bool, variable n, variable m"),
]


@pytest.mark.parametrize(("source", "expected"), MACROS_IN_THE_WAY + DIRECTIVES + OWN_MACROS + THE_LANGUAGE)
def test_symbols(source, expected):
    assert listing(source, "cuda") == expected


@pytest.mark.parametrize(("source", "expected"), C_ONLY)
def test_symbols_in_c(source, expected):
    assert listing(source, "c") == expected


def test_a_class_is_found_in_a_header_taken_for_c():
    assert listing("class W {};", "c") == "class W"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("static const std::map<int, A *> & x = y;", "const std::map<int, A*>&"),
        ("char const *const x;", "const char*"),
        ("unsigned __may_alias long x[2][3];", "unsigned long[][]"),
        ("char *a, **x;", "char**"),
        ("struct node __rcu *x;", "struct node*"),
        ("API Tensor INLINE x();", "Tensor"),
        ("auto x() const -> a::B<int> override;", "a::B<int>"),
        ("decltype(a + b)::type x;", "decltype(a + b)::type"),
        ("Status *(*x)(int);", "Status*(*)"),
        ("template <class T> using x = typename A<T>::type;", "A<T>::type"),
        ("template <class T> struct x<float, T> {};", ""),
        ("using x = typename A<T>::template B<U>;", "A<T>::template B<U>"),
        ("typename A<T>::template B<U> const &x = y;", "const A<T>::template B<U>&"),
        ("using x = A<T const> const *;", "A<T const> const*"),
        ("Pick<N < 4, int> x;", "Pick<N < 4, int>"),
        ("_Atomic(struct node *) x;", "struct node*"),
        ("#define API(t) extern t\nAPI(char *) x(void);", "char*"),
        ("x(n) int n; {}", "int"),
        ("enum Color { x };", "Color"),
        ("API x::x() {}", ""),
        ("#define x __host__ \\\n  __device__", "__host__ __device__"),
        ("#define x current_task()", "current_task()"),
        ("#define x (1 << 3)", ""),
    ],
)
def test_types(source, expected):
    assert named(source, "x").type == expected


@pytest.mark.parametrize(
    ("source", "params", "required"),
    [
        ("void f(void);", (), 0),
        ("void f(const A<int, 2>& a, char *, int n = g(1, 2));", ("const A<int, 2>&", "char*", "int"), 2),
        ("void f(const char *format, ...);", ("const char*", "..."), 1),
        ("template <class... T> void f(int a, T&&... rest);", ("int", "T&&..."), 1),
        ("template <class... T> void f(T...);", ("T...",), 0),
        ("int f(a, b) char *b; {}", ("int", "char*"), 2),
        ("int f OF((int a, char *));", ("int", "char*"), 2),
        ("struct G { int f(this const G& self, int i); };", ("int",), 1),
        ("void f(int...);", ("int", "..."), 1),
        ("struct S { int (*f)(struct S *, int (*)(int)); };", ("struct S*", "int(*)"), 2),
        ("#define f(a, rest...) a", ("a", "..."), 1),
        ("#define f() 1", (), 0),
        ("#define f (a)", None, 0),
        ("Timer f(5);", None, 0),
    ],
)
def test_parameters(source, params, required):
    decl = named(source, "f")
    assert (decl.params, decl.required) == (params, required)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("BOUNDS(1) __global__ void f() {}", {"BOUNDS", "__global__"}),
        ("static HOST_DEVICE int f() {}", {"static", "HOST_DEVICE", "internal"}),
        ("namespace { void f() {} }", {"internal"}),
        ("struct S { static void f(); };", {"static"}),
        (
            "struct S { virtual void f() const noexcept override = 0; };",
            {"virtual", "const", "noexcept", "override", "pure"},
        ),
        ("template <> void A::f<int>() {}", {"qualified", "template", "specialization"}),
        ("export int f();", {"exported"}),
        ("export { template <class T> struct f; }", {"exported", "template"}),
        ("export namespace n { int f(); }", {"exported"}),
        ("export int g(); int f();", set()),
        ("struct f { HOST_DEVICE f(); };", set()),
    ],
)
def test_specifiers(source, expected):
    assert set(named(source, "f").specifiers) == expected


def test_a_constructor_keeps_its_attribute_macro():
    assert facts_of("struct S { HOST_DEVICE S(); };").decls[1].specifiers == ("HOST_DEVICE",)


def test_bases_and_template_parameters():
    decl = named(
        "template <class T, int N = 2, template <class> class... C> "
        "class A : public b::B<T, N>, virtual D {};",
        "A",
    )
    assert decl.bases == ("b::B<T, N>", "D")
    assert [parameter.name for parameter in decl.template_params] == ["T", "N", "C"]


def test_aliases():
    source = """namespace n {
        using a::b; using namespace c::d; namespace e = f::g; struct S { using B::operator=; };
    }"""
    assert [(d.container, d.name, d.target) for d in facts_of(source).decls if d.role == "alias"] == [
        ("n", "b", "a::b"),
        ("n", "*", "c::d"),
        ("n", "e", "f::g"),
        ("n::S", "operator=", "B::operator="),
    ]


def test_using_an_enum_and_inheriting_constructors():
    decls = facts_of("struct S { using enum n::Gear; using Base<T>::Base; };").decls[1:]
    assert [(d.role, d.kind, d.name, d.target, d.type) for d in decls] == [
        ("alias", "enum", "*", "n::Gear", ""),
        ("alias", "typedef", "Base", "Base<T>::Base", ""),
    ]


def test_functions_stored_in_fields():
    source = """
        static const struct ops o = { .read = my_read, .flags = FLAG, .in = { .probe = &my_probe } };
        void f(struct ops *p, int n) { int m; p->write = my_write; p->size = n; p->count = m; p->on = true; }
    """
    assert [(d.container, d.name, d.target) for d in facts_of(source, "c").decls if d.role == "assign"] == [
        ("ops", "read", "my_read"),
        ("", "probe", "my_probe"),
        ("", "write", "my_write"),
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('void f() { DISPATCH(t, "f", [&] { run([] GPU_LAMBDA (T a) { return use(a); }); }); }', "f"),
        ("void f() { run([] __device__ (T a) { return use(a); }); }", "f"),
        ("void f() { KERNEL_LOOP(i, n) { use(i); } }", "f"),
        ("#ifdef X\nvoid sync(int a) {\n#else\nvoid sync(long a) {\n#endif\nuse(); }", "sync"),
        ("namespace n { struct S { S() : a(use()) {} }; }", "n::S::S"),
        ("struct S { int a = use(); };", "S"),
        ("TEST(Suite, Name) { use(); }", "TEST(Suite, Name)"),
        ("TORCH_IMPL_FUNC(blend_out)(int a) { use(); }", "blend_out"),
        ("UNKNOWN_CASE(one, 2) { use(); }", "UNKNOWN_CASE(one, 2)"),
        ("#define OP(n) void op_##n()\nOP(add) { use(); }", "op_add"),
    ],
)
def test_enclosing_scope(source, expected):
    at = source.index("use(")
    assert [s.qualified_name for s in facts_of(source).scopes if s.start <= at < s.end][-1] == expected


def test_positions():
    source = "// é\ntemplate <class T>\n/* é */ int\n  /* é */ run(T a) {\n}\n"
    decl, text = named(source, "run"), source.encode()
    assert (decl.line, decl.column, decl.end_line) == (4, 11, 5)
    assert text[decl.start : decl.offset].startswith(b"template")
    assert text[decl.head_end : decl.end] == b"{\n}"


def test_includes_and_code_names():
    facts = facts_of('#include <a/b.h>\n# include "c d.h" // x\n#include NAME\nint used; // unused')
    assert [(i.line, i.target, i.angled) for i in facts.includes] == [(1, "a/b.h", True), (2, "c d.h", False)]
    assert b"used" in facts.code_names and b"unused" not in facts.code_names


def test_settings_can_name_attribute_macros():
    assert listing("int count unused;") == "variable unused"
    assert listing("int count unused;", attribute_macros=("unused",)) == "variable count"


def test_ruled_macros_take_the_kind_of_their_place():
    rule = MacroRule("MAKE_LOCK", kind="variable")
    source = "namespace n { MAKE_LOCK(a); struct S { MAKE_LOCK(b); }; void f() { MAKE_LOCK(c); } }"
    assert (
        listing(source, macros=(rule,))
        == "namespace n, variable n::a, struct n::S, field n::S::b, function n::f"
    )
