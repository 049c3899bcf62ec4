"""Jumps that follow from scopes, namespaces and linkage."""

from tests.navigate.markup import check
from tests.support import write_tree


def test_each_use_goes_to_its_own_local(tmp_path):
    check(
        tmp_path,
        """
        //- a.c
        int i@9;
        int f(int i@1) { { int i@2 = 0; use(i→2); } return i→1; }
        int g(void) { for (int i@3 = 0; i→3 < 4; i→3++) {} return i→9; }
    """,
    )


def test_a_static_function_belongs_to_its_file(tmp_path):
    check(
        tmp_path,
        """
        //- cpu/a.cpp
        static void kernel@1() {}
        void on_cpu() { kernel→1(); }
        //- cuda/a.cu
        static void kernel@2() {}
        void on_gpu() { kernel→2(); }
        //- other.cpp
        void elsewhere() { kernel→-(); }
    """,
    )


TWO_INITS = """
    //- arm/a.cpp
    void init@1() {}
    //- x86/b.cpp
    void init@2() {}
    //- arm/c.cpp
    void run() { init→%s(); }
"""


def test_rival_definitions_are_both_possible(tmp_path):
    check(tmp_path, TWO_INITS % "?1,2")


def test_a_preferred_folder_breaks_the_tie(tmp_path):
    check(tmp_path, TWO_INITS % "2", prefer="x86/")


def test_a_jump_stays_in_its_project(tmp_path):
    write_tree(
        tmp_path / "tree", {"xref.toml": '[projects.one]\nroot = "one"\n[projects.two]\nroot = "two"\n'}
    )
    check(
        tmp_path,
        """
        //- one/a.c
        void init@1(void) {}
        //- two/deep/b.c
        void init@2(void) {}
        //- two/c.c
        void run(void) { init→2(); }
    """,
    )


def test_namespaces_using_and_aliases(tmp_path):
    check(
        tmp_path,
        """
        //- lib.h
        namespace lib@8 { int size@1(); namespace detail { int size@2(); int only@3(); } }
        namespace other { int size@4(); struct Box@5 { static int make@7(); }; }
        namespace facade { using namespace other; }
        int size@6();
        //- a.cpp
        #include "lib.h"
        namespace lib { namespace detail { int f() { return size→2() + lib::size→1() + ::size→6(); } } }
        namespace short_name = lib::detail;
        int g() { return short_name::size→2() + facade::size→4() + facade::Box→5::make→7(); }
        int h() { using other::size; return size→4(); }
        //- b.cpp
        #include "lib.h"
        using namespace lib→8::detail;
        int k() { return only→3() + std::size→-(k); }
    """,
    )


def test_a_class_of_another_language_is_no_namespace(tmp_path):
    check(
        tmp_path,
        """
        //- colour.py
        class Colour:
            RED = 1
        //- a.h
        namespace core { enum class Colour { RED@1 }; enum Plain { BLUE@2 }; }
        namespace app { using namespace core;
        inline auto f() { return Colour::RED→1 + Plain::BLUE→2 + BLUE→2; } }
    """,
    )


def test_members_of_the_class_and_its_bases(tmp_path):
    check(
        tmp_path,
        """
        //- a.h
        int count@9;
        namespace ns {
        struct Base { int count@1; void reset@2() {} };
        struct Pool@6 : Base { Pool(int count); int fill@4(); int limit@3; struct Slot; };
        }
        //- a.cpp
        #include "a.h"
        using namespace ns;
        struct Pool::Slot@8 { int at; };
        Pool→6::Pool(int limit@7) : limit→3(limit→7) {}
        int Pool::fill@5→4,5() { reset→2(); Slot→8 s; return count→1 + this->limit→3; }
        //- b.cpp
        #include "a.h"
        int f(ns::Pool p) { return p.fill→5,4() + count→9; }
    """,
    )


def test_a_template_member_pairs_with_its_definition(tmp_path):
    check(
        tmp_path,
        """
        //- a.h
        template <class K> struct Set { int end@1() const; template <class T> T* data@3(); void* data@4(); };
        template <class K> int Set<K>::end@2() const { return 0; }
        inline void f(Set<int> s) { s.end→2,1(); s.data→3<float>(); s.data→4(); }
    """,
    )


def test_specialisations_keep_their_own_members(tmp_path):
    check(
        tmp_path,
        """
        //- a.h
        template <class T> struct Vec@1 { using lane@3 = T; Vec(lane→3 x) {} int width@5(); };
        template <> struct Vec@2<float> { using lane@4 = float; Vec(lane→4 x) {} int width@6(); };
        inline int f(Vec→1<int> a, Vec→2<float> b) { return a.width→5() + b.width→6(); }
        template <bool B> void step@7(int);
        template <> void step@8<true>(int) {}
        template <> void step@9<false>(int) {}
        inline void g() { step→9<false>(1); step→8<true>(1); }
    """,
    )


def test_the_include_graph_decides_between_headers(tmp_path):
    check(
        tmp_path,
        """
        //- near/one.h
        #define LIMIT@1 1
        struct node@3 { int id@5; };
        //- far/two.h
        #define LIMIT@2 2
        struct node@4 { int id@6; };
        //- far/all.h
        #include "two.h"
        #include "leans.h"
        //- far/leans.h
        int table[LIMIT→2];
        //- near/a.c
        #include <far/all.h>
        int f(struct node→4 *n) { return n->id→6 + LIMIT→2; }
    """,
    )


def test_tags_typedefs_and_opaque_structs_in_c(tmp_path):
    check(
        tmp_path,
        """
        //- a.h
        struct stat@1 { int size; };
        int stat@2(struct stat→1 *out);
        typedef struct peer_s { int fd@7; } peer@3;
        struct watch { peer→3 *peer; };
        struct secret;
        void open_it(struct secret→4 *s);
        //- a.c
        #include "a.h"
        struct secret@4 { int key; };
        int table@5;
        int f(peer *p) { return stat→2(0) + table→6,5 + p->fd→7; }
        int table@6 = 3;
    """,
    )


def test_macros_win_only_where_they_are_seen(tmp_path):
    check(
        tmp_path,
        """
        //- unrelated.h
        #define put(x) 0
        //- a.c
        int put@1(int x) { return x; }
        int defined_early(void) { return put→1(1); }
        #define STEP@2 1
        int a = STEP→2;
        #undef STEP
        #define STEP@3 2
        int b = STEP→3;
        #define TWICE(x@4) (put→1(x→4) + STEP→3)
    """,
    )


def test_alternatives_agree_with_the_condition_at_the_cursor(tmp_path):
    check(
        tmp_path,
        """
        //- a.h
        #ifdef USE_ROCM
        constexpr int kWarp@1 = 64;
        #else
        constexpr int kWarp@2 = 32;
        #endif
        #ifndef TRACING
        static inline int trace@3(int x) { return 0; }
        #else
        static inline int trace@4(int x) { return write_to_the_log(x, __FILE__, __LINE__); }
        #endif
        //- a.cpp
        #include "a.h"
        #if defined(USE_ROCM) && FAST
        int a = kWarp→1,2;
        #endif
        #ifndef USE_ROCM
        int b = kWarp→2,1;
        #endif
        int c = kWarp→2,1 + trace→4,3(1);
    """,
    )


def test_a_method_may_be_called_defined(tmp_path):
    check(
        tmp_path,
        """
        //- a.cpp
        #define FLAG@2
        struct T { bool defined@1() const; bool ok() const { return defined→1(); } };
        #if defined(FLAG→2)
        #endif
    """,
    )


def test_a_using_declaration_does_not_bring_back_what_is_overridden(tmp_path):
    check(
        tmp_path,
        """
        //- base.h
        struct Store { virtual void put(int); void put@2(int, int); };
        //- cache.h
        #include "base.h"
        struct Cache : Store { using Store::put; void put@1(int) override; };
        //- a.cpp
        #include "base.h"
        void f(Cache c) { c.put→1(1); c.put→2(1, 2); }
    """,
    )


def test_a_namespace_may_be_named_by_a_macro(tmp_path):
    check(
        tmp_path,
        """
        //- ns.h
        #define LIB_NS@1 lib
        typedef struct handle→3 handle_t;
        //- a.cpp
        #include "ns.h"
        namespace LIB_NS→1 { int run@2(); }
        struct handle@3 { int x = LIB_NS→1::run→2(); };
    """,
    )


def test_a_declaration_leads_to_the_definition_that_belongs_with_it(tmp_path):
    check(
        tmp_path,
        """
        //- include/fmt.h
        int format(void);
        int pad(void);
        struct card { struct tuner *tuner; };
        //- lib/fmt.c
        int format@1(void) { return 0; }
        //- lib/text.c
        int pad@2(void) { return 0; }
        //- drivers/boot/tiny.c
        int format(void) { return 0; }
        int pad@3(void) { return 0; }
        struct decoy { int band; };
        //- drivers/net/card.c
        #include <fmt.h>
        struct other { int band; };
        struct tuner { int band@4; };
        int f(struct card *c) { return format→1() + pad→?2,3() + c->tuner->band→4; }
    """,
    )


def test_a_macros_parameter_wins_wherever_its_body_spells_it(tmp_path):
    text = """
    //- a.c
    struct node { int next; };
    #define DECLARE(name@1, next@2) struct node name→1 = { .next→2 = 0 }; int name→1##_count = name→1.next→2
    """
    check(tmp_path, text)
