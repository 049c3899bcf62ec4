"""References, callers, callees, hierarchies and launches."""

import pytest

from tests.navigate.markup import build
from xref import budget
from xref.errors import BadInput
from xref.model.symbols import Place


def roles(marked, found):
    return {
        number: (one.role, one.confidence) for number, one in zip(marked.numbers(found), found, strict=True)
    }


def pairs(calls):
    return [(call.caller, call.callee, call.depth, call.confidence) for call in calls.calls]


def test_references_are_bound_to_the_very_field(tmp_path):
    marked = build(
        tmp_path,
        """
        //- a.c
        struct sock { int err@1; };
        struct file { int err; };
        int f(struct sock *s, struct file *other, unknown_t u) {
            int err = other->err; // err
            s->err@2 = 1; s->err@3++; WRITE_ONCE(s->err@4, 1); take(&s->err@5);
            return s->err@6 + u->err@7;
        }
    """,
    )
    found = marked.index.references(marked[6]).references
    assert roles(marked, found) == {
        1: ("definition", "resolved"),
        **dict.fromkeys((2, 3, 4), ("write", "resolved")),
        5: ("address", "resolved"),
        6: ("use", "resolved"),
        7: ("use", "possible"),
    }
    assert [one.scope.name for one in found[:2]] == ["sock", "f"]
    assert marked.numbers(marked.index.references("sock::err", role="write").references) == [2, 3, 4]


def test_a_local_is_referred_to_only_in_its_scope(tmp_path):
    marked = build(tmp_path, "//- a.c\nint f(int n@1) { return n@2; }\nint g(int n) { return n; }\n")
    assert marked.numbers(marked.index.references(marked[2]).references) == [1, 2]


def test_a_name_without_a_definition_has_references_and_callers(tmp_path):
    marked = build(
        tmp_path,
        """
        //- a.cu
        void f(void* p) { cudaMalloc@1(&p, 4); std::swap@2(p, p); mine::swap(p, p); }
        //- notes.md
        Call cudaMalloc(...) first.
    """,
    )
    index = marked.index
    assert index.definition(marked[1]).definitions == []
    for target in (marked[1], "cudaMalloc"):
        assert roles(marked, index.references(target).references) == {1: ("call", "possible")}
        assert pairs(index.callers(target)) == [("f", "cudaMalloc", 1, "possible")]
    assert marked.numbers(index.references("std::swap").references) == [2]


def test_references_are_paged_in_a_stable_order_and_kept_within_a_folder(tmp_path):
    users = "".join(f"//- d{n % 3}/u{n}.c\nint u{n}(void) {{ return tick() + tick(); }}\n" for n in range(9))
    index = build(tmp_path, "//- tick.c\nint tick(void) { return 0; }\n" + users).index
    whole = index.references("tick", limit=None)
    pages = [index.references("tick", limit=5, offset=offset) for offset in range(0, 20, 5)]
    assert len(whole.references) == 19
    assert [one for page in pages for one in page.references] == whole.references
    assert [page.more for page in pages] == [True, True, True, False]
    assert {one.path for one in index.references("tick", within="d1/").references} == {
        "d1/u1.c",
        "d1/u4.c",
        "d1/u7.c",
    }


def test_an_answer_says_when_time_ran_out(tmp_path, monkeypatch):
    index = build(tmp_path, "//- a.c\nint f(void) { return f(); }\n").index
    monkeypatch.setattr(budget, "PAGE_SECONDS", -1)
    assert index.references("f").truncated
    assert not index.references("f", limit=None).truncated


def test_callers_and_callees_to_a_depth(tmp_path):
    index = build(
        tmp_path,
        """
        //- a.cpp
        namespace n { void leaf() {} }
        void leaf() {}
        void middle() { if (true) n::leaf(); middle(); }
        void top() { middle(); puts(""); }
    """,
    ).index
    assert pairs(index.callers("n::leaf", depth=5)) == [
        ("middle", "n::leaf", 1, "resolved"),
        ("middle", "middle", 2, "resolved"),
        ("top", "middle", 2, "resolved"),
    ]
    assert pairs(index.callees("top", depth=2)) == [
        ("top", "middle", 1, "resolved"),
        ("top", "puts", 1, "possible"),
        ("middle", "n::leaf", 2, "resolved"),
        ("middle", "middle", 2, "resolved"),
    ]
    with pytest.raises(BadInput, match="depth must be from 1"):
        index.callers("top", depth=0)


def test_callers_are_the_call_references_and_callees_agree(corpus_index):
    compared = 0
    for path in corpus_index.find_files("", limit=None).paths:
        for symbol in corpus_index.outline(path).symbols:
            if symbol.kind in ("function", "method") and symbol.role == "definition":
                place = Place(path, symbol.line, symbol.column)
                found = corpus_index.references(place, limit=None).references
                calls = [one for one in found if one.role in ("call", "launch")]
                # Python's name for a function is a caller too, and so is a place that passes GPU code on.
                others = {(one.path, one.line) for one in found} - {(one.path, one.line) for one in calls}
                callers = corpus_index.callers(place, limit=None).calls
                callers = [one for one in callers if (one.path, one.line) not in others]
                assert [(one.path, one.line, one.column, one.confidence) for one in callers] == [
                    (one.path, one.line, one.column, one.confidence) for one in calls
                ]
                compared += len(calls)
    assert compared > 50


def test_a_function_in_a_field_implements_it(tmp_path):
    marked = build(
        tmp_path,
        """
        //- ops.h
        struct ops { int (*read@1)(int); };
        struct other { int (*read)(int); };
        //- a.c
        #include "ops.h"
        static int my_read@2(int x) { return x; }
        static int late_read@3(int x) { return x; }
        static int other_read(int x) { return x; }
        struct ops o = { .read = my_read };
        struct other t = { .read = other_read };
        void setup(struct ops *p) { p->read = late_read; }
        //- b.c
        #include "ops.h"
        int run(struct ops *p, struct other *q) { return p->read@4(1) + q->read(2); }
    """,
    )
    index = marked.index
    assert marked.numbers(index.implementations(marked[1]).implementations) == [2, 3]
    assert roles(marked, index.references(marked[2], role="call").references) == {4: ("call", "possible")}
    assert pairs(index.callers("my_read")) == [("run", "my_read", 1, "possible")]


def test_subclasses_overrides_and_bases(tmp_path):
    marked = build(
        tmp_path,
        """
        //- a.h
        namespace a { struct Node@1 { virtual void run@4(int); void plain(); }; }
        namespace b { struct Node {}; struct Stranger : Node { void run(int); }; }
        struct Leaf@2 : public a::Node { Leaf@9(int); void run@5(int) override; void run(); void plain(); };
        struct Twig@3 : Leaf { void run(int); };
        //- a.cpp
        #include "a.h"
        void Twig::run@6(int) {}
        void f(a::Node* n, Twig t) { n->run@7(1); t.run@8(1); use(Leaf@10(1)); }
    """,
    )
    index = marked.index
    assert marked.numbers(index.implementations("a::Node").implementations) == [2, 3]
    assert marked.numbers(index.implementations(marked[4]).implementations) == [5, 6]
    assert index.implementations("a::Node::plain").implementations == []
    assert marked.numbers(index.bases("Twig").bases) == [2, 1]
    assert marked.numbers(index.bases(marked[6]).bases) == [5, 4]
    assert roles(marked, index.references(marked[6], role="call").references) == {
        7: ("call", "possible"),
        8: ("call", "resolved"),
    }
    assert marked.numbers(index.callers(marked[9]).calls) == [10]


def test_launches_and_the_chains_that_reach_them(tmp_path):
    marked = build(
        tmp_path,
        """
        //- a.cu
        namespace ns { template <class T> __global__ void fill(T* p) {} }
        using namespace ns;
        #define LAUNCH(T) fill@1<T><<<1, 32>>>(p)
        void start(float* p) {
            ns::fill@2<Vec<float>>
                <<<g, 256, 0, s>>>(p);
            hipLaunchKernelGGL((fill@3<T>), g, b, 0, s, p);
        }
        void log_it() {}
        void entry(float* p) { log_it(); start(p); }
    """,
    )
    found = marked.index.launches("fill").launches
    assert marked.numbers(found) == [1, 2, 3]
    assert [one.config for one in found] == ["1, 32", "g, 256, 0, s", "g, b, 0, s"]
    chain = marked.index.callees("entry", to_kernel=True).calls
    assert [call.callee for call in chain] == ["start", "ns::fill", "ns::fill"]


def test_registrations_are_reached_from_a_call(tmp_path):
    marked = build(
        tmp_path,
        """
        //- stub.h
        DECLARE_DISPATCH(blend_fn, blend_stub@1);
        //- op.cpp
        #include "stub.h"
        void blend() { blend_stub@2(kCPU); }
        //- cpu/k.cpp
        static void kernel@3() {}
        REGISTER_DISPATCH(blend_stub@4, &kernel@7);
        //- cuda/k.cu
        static void kernel@5() {}
        REGISTER_DISPATCH(blend_stub@6, &kernel);
    """,
    )
    index = marked.index
    assert sorted(marked.numbers(index.definition(marked[2]).definitions)) == [1, 4, 6]
    assert sorted(marked.numbers(index.references(marked[2], role="register").references)) == [4, 6]
    assert sorted(marked.numbers(index.implementations("blend_stub").implementations)) == [3, 5]
    assert roles(marked, index.references(marked[3]).references) == {
        3: ("definition", "resolved"),
        7: ("register", "resolved"),
        2: ("call", "possible"),
    }


def test_a_table_entry_is_reached_only_by_a_call_that_may_mean_it(tmp_path):
    marked = build(
        tmp_path,
        """
        //- aten/src/ATen/native/native_functions.yaml
        - func: max@1(Tensor self) -> Tensor
          dispatch:
            CPU: max_any
            CUDA: max_any
        //- a.cpp
        namespace at { void helper() {} void max_any() { helper(); } }
        void generated() { at::max(1); }
        void standard() { std::max(1, 2); }
    """,
    )
    index = marked.index
    assert [call.callee for call in index.callees("generated").calls] == ["max", "at::max_any"]
    assert [call.callee for call in index.callees("standard").calls] == ["max"]
    assert [call.callee for call in index.callees("max").calls].count("at::helper") == 1
    assert marked.numbers(index.definition("at::max").definitions)[0] == 1


def test_every_name_that_a_macro_declares_at_a_place_is_followed(tmp_path):
    marked = build(tmp_path, "//- a.c\nTRACE_EVENT(wake@1, A);\nvoid f(void) { trace_wake@2(); }\n")
    assert marked.numbers(marked.index.references(marked[1]).references) == [1, 2]


def test_a_function_may_be_stored_by_position_or_under_its_own_name(tmp_path):
    marked = build(
        tmp_path,
        """
        //- ops.h
        typedef struct ops_s { const char *name; int (*read@1)(int); int (*write@2)(int); } ops;
        //- a.c
        #include "ops.h"
        static int in@3(int x) { return x; }
        static int out@4(int x) { return x; }
        static int write@5(int x) { return x; }
        ops one = { "one", in, /* none */ NULL };
        struct ops_s many[] = { { "a", 0, &out }, { .write = write } };
        int run(ops *p) { return p->read@6(1) + p->write@7(2); }
    """,
    )
    index = marked.index
    assert marked.numbers(index.implementations(marked[1]).implementations) == [3]
    assert marked.numbers(index.implementations(marked[2]).implementations) == [5, 4]
    assert [marked.numbers(index.callers(marked[n]).calls) for n in (3, 4, 5)] == [[6], [7], [7]]


def test_a_bare_name_also_means_what_lies_outside_the_tree(tmp_path):
    text = "struct A { int size@1(); };\nint f(std::vector<A> v) { return v.size@2() + v[0].size@3(); }\n"
    marked = build(tmp_path, "//- a.cpp\n" + text)
    assert roles(marked, marked.index.references("size", role="call").references) == {
        2: ("call", "possible"),
        3: ("call", "resolved"),
    }
    assert marked.numbers(marked.index.references("A::size").references) == [1, 3]
