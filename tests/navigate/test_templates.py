"""Specialisations, overloads, operators and constructors: what is sure, and what must not be."""

import pytest

import xref
from tests.navigate.markup import build, check
from tests.support import make_index
from xref.languages.cfamily.meaning import overloads


def calls(marked, number):
    found = marked.index.callers(marked[number], limit=None).calls
    return {(call.line, call.confidence) for call in found}


def test_an_argument_that_is_only_approximated_chooses_nothing_for_sure(tmp_path):
    text = """
    //- a.cpp
    template <class T> struct Kind { int id@1(); };
    template <class T> struct Kind<T*> { int id@2(); };
    template <> struct Kind<int> { int id@3(); };
    using Row = int[4];
    int f(Kind<int[4]> a, Kind<volatile int> b, Kind<Row> c, Kind<int*> d) {
        return a.id→~1,2,3() + b.id→~1,2,3() + c.id→~1,2,3() + d.id→2();
    }
    """
    check(tmp_path, text)


def test_a_typedef_does_not_see_itself(tmp_path):
    text = """
    //- a.cpp
    template <class T> struct Ref@1 { using Index@2 = int; };
    struct Other { using Index = long; };
    struct Tile { using Ref = Ref→1<float>; using Index = typename Ref::Index→2; };
    """
    check(tmp_path, text)


def test_a_member_hides_the_parameter_of_its_class_in_a_definition_outside(tmp_path):
    text = """
    //- a.cpp
    template <class S> struct Solver {
        typedef S Scalar@1; void run(); int operator@3()(int); int operator()();
        int go() { return operator→3()(1); }
    };
    template <class Scalar@2> void Solver<Scalar→2>::run() { Scalar→1 x; }
    """
    check(tmp_path, text)


def test_constraints_choose_among_overloads(tmp_path):
    text = """
    //- a.cpp
    #define ONLY_IF_REQUIRES(c) std::enable_if_t<(c), int> = 0
    struct Base {}; struct Leaf : Base {}; struct Stranger {};
    template <class T, ONLY_IF_REQUIRES(std::is_integral<T>::value)> void put@1(T);
    template <class T, ONLY_IF_REQUIRES(std::is_floating_point<T>::value)> void put@2(T);
    template <class T> std::enable_if_t<std::is_base_of<Base, T>::value> take@3(T*);
    template <class T> std::enable_if_t<!std::is_base_of<Base, T>::value> take@4(T*);
    void f(Leaf* leaf, Stranger* other) { put→1(1); put→2(1.5); take→3(leaf); take→4(other); }
    """
    check(tmp_path, text)


def test_an_operator_after_a_macro_takes_the_end_of_its_expansion(tmp_path):
    text = """
    //- a.cpp
    struct Line { Line@3(int); Line& operator<<@1(const char*); Line& operator<<@2(int); };
    struct Sink { void operator=(Line&); };
    #define LOG(n) (n) < 0 ? (void)0 : Sink() = Line(n)
    void f() { LOG(1) <<→1 "a" <<→2 2; }
    """
    marked = check(tmp_path, text)
    assert (4, "resolved") in calls(marked, 3)


def test_constructors_run_by_conversions_fields_and_containers(tmp_path):
    text = """
    //- name.h
    struct Name { Name@1(const char*); };
    void greet(Name);
    struct Pair { Name first; };
    //- a.cpp
    #include "name.h"
    void a() { greet("x"); }
    void b(std::vector<Name>& all) { all.emplace_back("x"); }
    void c(Name& name) { name = "x"; }
    void d() { Pair pair{{"x"}}; }
    void e(const Name& name) { greet(name); }
    """
    assert calls(build(tmp_path, text), 1) == {(line, "resolved") for line in (2, 3, 4, 5)}


def test_a_literal_in_another_file_is_a_use_of_its_operator(tmp_path):
    text = """
    //- a.h
    unsigned long operator@1""_KiB(unsigned long long);
    //- b.cpp
    #include "a.h"
    int f() { return 4_KiB; }
    """
    assert calls(build(tmp_path, text), 1) == {(2, "resolved")}


def test_parameters_that_a_macro_declares_have_their_types(tmp_path):
    text = """
    //- a.cpp
    struct Context { int depth@1; }; struct Decoy { int depth; };
    #define PARAMETERS int flags, Context* context
    int f(PARAMETERS) { return context->depth→1; }
    """
    check(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "places"),
    [("Mma<Shape<16, 8>, 32, Half>", [1]), ("Mma<Shape<16,8>>", [1, 2]), ("Mma<Shape<8, 8>, 32>::run", [4])],
)
def test_a_name_may_hold_the_first_arguments_of_a_specialisation(tmp_path, name, places):
    text = """
    //- a.h
    template <int M, int N> struct Shape {}; struct Half {};
    template <class S, int Threads, class T> struct Mma;
    template <> struct Mma@1<Shape<16, 8>, 32, Half> { void run(); };
    template <> struct Mma@2<Shape<16, 8>, 32, float> { void run(); };
    template <class T> struct Mma@3<Shape<8, 8>, 32, T> { void run@4(); };
    """
    marked = build(tmp_path, text)
    assert sorted(marked.numbers(marked.index.definition(name).definitions)) == places


def test_each_overload_is_compared_a_fixed_number_of_times(tmp_path, monkeypatch):
    count, compared = 300, []
    lines = [f"struct T{n} {{}}; void put(T{n}, int);" for n in range(count)]
    marked = build(
        tmp_path, "//- a.cpp\n" + "\n".join(lines) + "\ntemplate <class U> void f(U u) { put@1(u, 1); }"
    )
    beats = overloads.Overloads._beats
    monkeypatch.setattr(overloads.Overloads, "_beats", lambda *given: compared.append(1) or beats(*given))
    assert len(marked.index.definition(marked[1], limit=None).definitions) == count
    assert count <= len(compared) <= 8 * count


def test_the_type_of_a_parameter_may_have_its_name(tmp_path):
    text = """
    //- a.cpp
    enum Side@1 { kLeft };
    template <Side→1 Side@2> struct Tile { int side() { return Side→2; } };
    """
    check(tmp_path, text)


def test_a_pattern_that_spells_the_arguments_comes_first(tmp_path):
    text = """
    //- a.h
    struct Half {};
    namespace a { template <class S, class T> struct Mma; template <class S> struct Mma@1<S, int> {}; }
    namespace b { template <class S, class T> struct Mma; template <> struct Mma@2<Half, int> {}; }
    """
    marked = build(tmp_path, text)
    assert marked.numbers(marked.index.definition("Mma<Half>").definitions) == [2, 1]


@pytest.mark.parametrize("link", [True, False])
def test_an_unspelled_use_is_found_in_code_that_never_names_the_class(tmp_path, link):
    files = {
        "a.h": "struct Box { Box operator+(int) const; };\ninline auto make() { return Box(); }\n",
        "b.cpp": '#include "a.h"\nvoid f() { make() + 1; }\n',
    }
    found = make_index(tmp_path, files, link=link).callers("Box::operator+", limit=None)
    assert [call.line for call in found.calls] == [2] and not found.truncated


def test_a_base_whose_arguments_close_together(tmp_path):
    text = """
    //- a.cpp
    namespace d { template <class T, class A> struct Table { bool empty@1(); }; template <class> struct Row; }
    template <class T> struct Set : d::Table<T, d::Row<d::Row<T>>> {};
    template <class T> struct Bag : d::Table<T, typename std::traits<T>::template of<d::Row<T>>> {};
    struct Other { bool empty(); };
    bool f(Set<int> set, Bag<int> bag) { return set.empty→1() && bag.empty→1(); }
    """
    check(tmp_path, text)


def test_a_functor_is_found_beside_hidden_friends_of_its_name(tmp_path):
    text = """
    //- a.cpp
    namespace lib {
    struct Cursor { friend void trade(Cursor, Cursor) {} };
    struct Trader { template <class T> void operator()(T, T) const; };
    inline namespace objects { constexpr Trader trade@1{}; }
    template <class T> void f(T a) { lib::trade→1(a, a); }
    }
    """
    check(tmp_path, text)


def test_declarations_in_the_manner_of_range_libraries(tmp_path):
    text = """
    //- config.h
    #define POINT(type, name) namespace _ { inline constexpr type name{}; } using namespace _;
    //- a.h
    #include "config.h"
    namespace lib {
    namespace inner { void first(int) = delete; struct Fn {}; }
    POINT(inner::Fn, first@1)
    template <class T> struct View@4 {
        int count_@2, end_@3;
        template(bool Other)(requires Other)
        View(View<Other> that) : count_→2(0), end_→3(1) {}
    };
    template <class T> View(T&&) -> View→4<T>;
    }
    //- b.cpp
    #include "a.h"
    namespace std { template <class A, class B> struct pair@5; }
    void f(std::pair→~5<int, int>) { lib::first→1(1); }
    """
    check(tmp_path, text)


def test_a_deleted_overload_does_not_win(tmp_path):
    text = """
    //- a.cpp
    struct Stage {};
    template <class R> requires Viewable<R> void pipe@1(R&& range, const Stage& stage) {}
    template <class R> requires (!Viewable<R>) void pipe@2(R&& range, Stage& stage) = delete;
    void f(Stage stage) { pipe→~1,2(1, stage); }
    """
    check(tmp_path, text)


def test_overloads_that_only_a_constraint_tells_apart_are_not_sure(tmp_path):
    text = """
    //- a.cpp
    template <class T> requires Small<T> void copy@1(T) {}
    template <class T> requires Large<T> void copy@2(T) {}
    template <class T> auto size@3(T t, int) -> decltype(t.size()) { return 1; }
    template <class T> int size@4(T t, long) { return 0; }
    template <class T> void f(T t) { copy→~1,2(1); size→~3,4(t, 42); }
    """
    check(tmp_path, text)


def test_a_member_operator_without_parameters_meets_a_free_one(tmp_path):
    text = """
    //- a.cpp
    struct Real { Real operator-@1() const; };
    Real operator-@2(typename decltype(outside())::type);
    Real f(Real x) { return -→~1,2x; }
    """
    check(tmp_path, text)


def test_the_methods_of_a_file_that_a_class_includes_are_offered(tmp_path):
    text = """
    //- block_methods.h
    int segment@1(int first) const { return first; }
    //- free.h
    const int* segment(int first, int last);
    //- a.cpp
    #include "free.h"
    struct Dense {
    #include "block_methods.h"
    };
    int f(Dense d) { return d.segment→~1(0); }
    """
    check(tmp_path, text)


def test_a_constraint_on_what_converts_chooses_an_overload(tmp_path):
    text = """
    //- a.cpp
    struct Plain { int v; }; struct Meta { explicit Meta(int); }; enum class Kind { one };
    #define REQUIRES(...) typename std::enable_if<__VA_ARGS__, bool>::type = false
    template <class T> struct Maybe {
        template <class U = T, REQUIRES(std::is_constructible<T, U&&>::value &&
            std::is_convertible<U&&, T>::value)> Maybe(U&& u);
    };
    void put@1(Maybe<Meta>); void put@2(Maybe<Kind>);
    void f(Meta meta, Kind kind) { put→1(meta); put→2(kind); }
    """
    check(tmp_path, text)


def test_the_size_of_a_class_of_numbers_chooses_a_specialisation(tmp_path):
    text = """
    //- a.cpp
    template <class T> struct Pair { T first; T second; };
    struct Padded { char c; int n; char d; };
    struct Bits { int a : 1; int b : 1; };
    template <int N> struct Sized { int id@1(); };
    template <> struct Sized<8> { int id@2(); };
    template <> struct Sized<12> { int id@3(); };
    int f(Sized<sizeof(Pair<float>)> a, Sized<sizeof(Padded)> b,
          Sized<sizeof(Bits)> c, Sized<sizeof(Pair<char>)> d) {
        return a.id→2() + b.id→3() + c.id→~1,2,3() + d.id→1();
    }
    """
    check(tmp_path, text)


def test_a_braced_list_makes_no_temporary_for_a_plain_reference(tmp_path):
    text = """
    //- a.cpp
    struct Block {}; template <class T> struct View { View(std::initializer_list<T>); };
    void walk@1(View<Block*>); void walk@2(Block&);
    void f(Block& block) { walk→1({&block}); walk→2({block}); }
    """
    check(tmp_path, text)


def test_a_name_that_its_namespace_lacks_is_sought_in_nested_ones(tmp_path):
    text = """
    //- a.cpp
    namespace lib { namespace impl { int blank@1(int); } }
    namespace other { int blank(int); }
    int f() { return lib::blank→?1(1); }
    """
    check(tmp_path, text)


def test_a_return_in_the_brackets_of_a_macro_declares_nothing(tmp_path):
    text = """
    //- a.cpp
    #define AUTO(name) name AUTO_REST
    int twice@1(int); int keep@3(int);
    struct Doubler {
        auto AUTO(run)(int x)(const)(return twice→1(keep→3(x)))
    };
    void f(int y@2) { DEFER(int, return twice→1(y→2)); }
    """
    check(tmp_path, text)


def test_odd_heads_spare_what_follows(tmp_path):
    text = """
    //- a.h
    enum Mode OF_TYPE(int) { fast@1, slow };
    enum Mode PICK@3(int n) { return fast→1; }
    template <
        template <
            typename a,
            typename b = a>
        typename Op,
        typename G>
    static void apply@2(G op) { op(); }
    void f() { apply→2<X>(fast→1); PICK→3(1); }
    """
    check(tmp_path, text)


def test_a_macro_may_paste_the_argument_of_a_specialisation(tmp_path):
    text = """
    //- a.cpp
    #define CODEC(kind) template <> struct Codec<KIND_##kind> { static int read(); };
    enum { KIND_TEXT, KIND_BLOB };
    template <int K> struct Codec {};
    template <> struct Codec<KIND_TEXT> { static int read@1(); };
    CODEC(BLOB)
    template <int K> int f() { return Codec<K>::read@2() + Codec<KIND_BLOB>::read@3(); }
    """
    marked = build(tmp_path, text)
    found = [marked.index.definition(marked[number]).definitions for number in (2, 3)]
    assert [[(one.line, one.confidence) for one in each] for each in found] == [
        [(4, "possible"), (5, "possible")],
        [(5, "resolved")],
    ]


def test_a_deleted_function_is_never_sure_to_run(tmp_path):
    text = """
    //- a.cpp
    struct Pipe {};
    template <class T> int operator|@1(T&& left, Pipe right);
    template <class T> auto operator|@2(T&&, Pipe const&) -> RESULT(T)(requires Odd<T>) = delete;
    int f(int n, const Pipe pipe) { return n |→?1,2 pipe; }
    struct Valve {};
    int operator|@3(int, Valve) = delete;
    int g(Valve valve) { return 1 |→?3 valve; }
    """
    check(tmp_path, text)


def test_a_call_of_an_explicit_specialisation(tmp_path):
    text = """
    //- a.cpp
    template <class T> T zero@1() { return T(); }
    template <> int zero@2<int>() { return 0; }
    int f() { return zero→2<int>() + zero→1<char>(); }
    """
    check(tmp_path / "first", text)
    marked = build(tmp_path / "second", text)
    found = marked.index.definition(xref.Place("a.cpp", 3, 18)).definitions
    assert [(one.line, one.confidence) for one in found] == [(2, "resolved"), (1, "possible")]


def test_a_specialisation_may_derive_from_its_own_template(tmp_path):
    text = """
    //- a.cpp
    template <class T> struct Bits { static const int value@1 = 8; };
    template <class T> struct Bits<const T> : Bits<T> {};
    template <class T> struct Bits<T*> : Bits<T> {};
    template <class T> struct Bits<T&> : Bits<T> {};
    struct A {}; struct B {}; using Other = B;
    template <> struct Bits<A> { static const int value@2 = 1; };
    template <> struct Bits<Other> { static const int value@3 = 2; };
    template <class T> int f()
    { return Bits<T>::value→~1,2,3 + Bits<const A*>::value→2 + Bits<B>::value→3; }
    """
    check(tmp_path, text)


def test_a_number_is_not_called(tmp_path):
    text = """
    //- a.cpp
    struct Entry { int value; };
    struct Field { int value@1(); };
    template <class T> int f(T it) { return it->value→?1(); }
    """
    check(tmp_path, text)


def test_a_plain_type_does_not_fit_a_volatile_pattern(tmp_path):
    text = """
    //- a.cpp
    template <class T> struct Limits { static int most@1(); };
    template <class T> struct Limits<volatile T> { static int most@2(); };
    int f() { return Limits<int>::most→1() + Limits<volatile int>::most→~1,2(); }
    """
    check(tmp_path, text)
