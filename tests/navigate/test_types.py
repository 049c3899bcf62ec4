"""Jumps that need the type of a receiver or of an argument."""

import pytest

from tests.navigate.markup import check

# `Decoy` has every member too, so a name alone never gives the answer.
CLASSES = """
//- shapes.h
struct Decoy { int area(); int side; };
struct Shape { int area@1(); int side@2; Shape* next; Shape& self(); static Shape make(); };
struct Square : Shape {};
typedef Shape* Handle;
template <class T> using Many = std::vector<T>;
template <class T> struct Ref { T* operator->() const; T& operator*() const; T& get(); T held; };
template <class T> struct Span { using iterator = T*; iterator begin(); T& operator[](int); };
template <class T> struct Wrapper : Ref<T> {};
template <class T> T& same(T& value);
template <class T> T* create();
inline auto deduced() { return Shape(); }
#define AS_SHAPE(p) ((Shape*)(p))
#define OWNER_OF(p, type) ({ void* raw = (p); ((type*)(raw)); })
#define DECLARE_SHAPE(name) Shape name = {}
//- use.cpp
#include "shapes.h"
"""


def test_receivers(tmp_path):
    bodies = [
        "(Shape s, Shape* p, Square& q, Handle h) { s.area→1(); p->side→2; q.area→1(); h->side→2; }",
        "(Shape* p) { p->next->self().area→1(); (*p).side→2; }",
        "(Shape* p) { p[1].side→2; (&p[0])->side→2; (p + 1)->side→2; }",
        "() { auto s = Shape::make(); s.area→1(); auto* p = new Shape(); p->side→2; Shape{}.area→1(); }",
        "(void* v) { static_cast<Shape*>(v)->area→1(); ((Shape*)v)->side→2; }",
        "(std::unique_ptr<Shape> u) { u->area→1(); u.get()->side→2; }",
        "(std::optional<Shape> o) { o->side→2; o.value().side→2; }",
        "(Many<Shape> v) { v[0].area→1(); v.back().side→2; }",
        "(Many<Shape> v) { for (auto& s : v) s.area→1(); v.begin()->side→2; }",
        "(std::map<int, Shape> m) { m.at(1).area→1(); m.find(1)->second.side→2; }",
        "(std::map<int, Shape> m) { for (auto& [key, s] : m) s.side→2; }",
        "(Ref<Shape> r, Wrapper<Square> w) { r->area→1(); (*r).side→2; r.get().side→2; w.held.side→2; }",
        "(Span<Shape> all) { all[0].area→1(); for (auto s : all) s.side→2; }",
        "(Shape s) { same(s).area→1(); create<Shape>()->side→2; deduced().side→2; std::move(s).side→2; }",
        "() { auto p = std::make_shared<Shape>(); p->area→1(); }",
        "(std::tuple<int, Shape> t, bool b, Shape* p) { std::get<1>(t).side→2; (b ? p : nullptr)->side→2; }",
        "(Shape s, Shape (*make)()) { decltype(s) t; t.side→2; make().side→2; }",
        "(void* v) { AS_SHAPE(v)->side→2; OWNER_OF(v, Shape)->side→2; CHECK(AS_SHAPE(v)->area→1() < 2); }",
        "() { DECLARE_SHAPE(made@3); made→3.side→2; }",
        "() { using Local = Shape; Local s; auto f = [&](Shape t) { return t.side→2 + s.side→2; }; }",
    ]
    check(tmp_path, CLASSES + "\n".join(f"void f{number}{body}" for number, body in enumerate(bodies)))


def test_a_standard_container_has_no_definition_here(tmp_path):
    check(
        tmp_path,
        """
        //- a.cpp
        struct Mine { int size(); };
        int f(std::vector<Mine> all) { return all.size→-(); }
    """,
    )


def test_an_unknown_receiver_gives_the_members_as_possible(tmp_path):
    check(
        tmp_path,
        """
        //- a.cpp
        struct A { int weight@1; int unique_name@3; };
        struct B { int weight@2; };
        int weight;
        template <class T> int f(T t) { return t.weight→?1,2 + t.unique_name→?3; }
    """,
    )


def test_initialisers_and_members_named_in_macros(tmp_path):
    check(
        tmp_path,
        """
        //- a.c
        struct decoy { int read, flags, link; };
        struct inner { int flags@2; };
        struct ops { int read@1; struct inner in; int link@3; struct inner slots@8[2];
                     union { int raw@4; }; struct { int lo@5; } pair; };
        struct ops one = { .read→1 = 1, .in = { .flags→2 = 2 }, .in.flags→2 = 3 };
        struct ops many[] = { { .read→1 = 1 }, [3] = { .link→3 = 1 } };
        void f(struct ops *p, int link) {
            *p = (struct ops){ .read→1 = p->raw→4 + p->pair.lo→5 };
            use(offsetof(struct ops, link→3), container_of(p, struct ops, link→3));
            struct { int flags@6; } *local = 0;
            typedef struct { int flags@7; } row;
            row r;
            use(local->flags→6, r.flags→7);
            use(offsetof(struct ops, in.flags→2), offsetof(struct ops, slots→8[1].flags→2));
            use(container_of(p, struct ops, slots→8[1].flags→2));
        }
        void g(struct ops *p) { each_entry(p, &head, link→3) {} }
    """,
    )


def test_overloads(tmp_path):
    check(
        tmp_path,
        """
        //- a.h
        struct Base {};
        struct Derived : Base {};
        struct Text { Text(const char*); };
        enum class Mode { fast };
        void put@1();
        void put@2(int a, int b, int c = 0);
        void put@3(double);
        void put@4(int);
        void put@5(Text);
        void put@6(const Base&);
        void put@7(Mode);
        void put@8(int8_t*);
        void put@9(int64_t*);
        void take@10(const Text&);
        void take@11(Text&&);
        struct Cell { int& get@12(); int get@13() const; int peek() const { return get→13(); } };
        namespace geo { struct Point {}; void draw@14(Point); }
        namespace ui { void draw(int, int); }
        //- a.cpp
        #include "a.h"
        void f(Derived d, int64_t* wide, int8_t* narrow, Text t, Cell c, const Cell& fixed, geo::Point p) {
            put→1(); put→2(1, std::pair<int, int>(1, 2).first); put→3(1.5); put→4(1); put→5("x");
            put→6(d); put→7(Mode::fast); put→9(wide); put→8(narrow);
            take→10(t); take→11(std::move(t)); c.get→12(); fixed.get→13(); draw→14(p);
        }
    """,
    )


def test_overloads_that_cannot_be_told_apart_are_possible(tmp_path):
    check(
        tmp_path,
        """
        //- a.cpp
        void put@1(int) {}
        void put@2(float) {}
        template <class T> void f(T t) { put→?1,2(t); }
    """,
    )


@pytest.mark.parametrize(
    "source",
    [
        "struct A : B {}; struct B : A {}; void f(A a) { a.missing→-; }",
        "typedef B A; typedef A B; void f(A a) { a.missing→-; }",
        "template <class T> struct A : A<A<T>> {}; void f(A<int> a) { a.missing→-; a->missing→-; }",
        "void f() { auto a = a.next; a.missing→-; }",
        "#define SELF SELF.next\nvoid f() { SELF.missing→-; }",
        "namespace a = b; namespace b = a; int x = a::missing→-;",
        "void f(int a) { a" + ".b()" * 3000 + ".missing→-; }",
        "void f(int a) { " + "(" * 900 + "a" + ")" * 900 + ".missing→-; }",
    ],
    ids=range(8),
)
def test_circular_and_endless_code_ends(tmp_path, source):
    check(tmp_path, f"//- a.cpp\n{source}\n")


def test_a_function_inside_a_macro_has_its_locals(tmp_path):
    check(
        tmp_path,
        r"""
        //- a.cpp
        struct Options { int rank@3; int options; };
        struct Decoy { int rank; int copy; };
        #define MAKER(T) \
          T make(int n, const Options& options@1) { \
            Options* copy@2 = &options→1; \
            return options→1.rank→3 + copy→2->rank→3; }
    """,
    )


def test_standard_names_may_be_written_without_their_namespace(tmp_path):
    check(
        tmp_path,
        """
        //- a.h
        namespace simd { struct vector { int size(); }; }
        namespace app { using std::vector; struct Item { int id@1; }; struct Decoy { int id; }; }
        //- a.cpp
        #include "a.h"
        using namespace std;
        namespace app { int f(vector→-<Item> all, map<int, Item> m) { return all.size→-() + m[0].id→1; } }
    """,
    )
