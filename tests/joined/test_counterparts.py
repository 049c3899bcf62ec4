"""Symbols that several languages share: jumps lead across, and references list both sides."""

import pytest

from tests.navigate.markup import build, check

JNI = """
    //- java/org/my_lib/Codec.java
    package org.my_lib;
    class Codec {
        static native int pack@1(int level);
        native void put@2(byte[] data);
        native void put@3(String text, long size);
        native void reset@4();
        native void unwritten@5();
        static class Inner { native void _run@6(); }
        void use() { pack@7→11,1(1); put→12,2(data); put→13,3("", 2); reset@8→14,4(); unwritten→5(); }
    }
    //- java/org/my_lib/Other.java
    package org.my_lib;
    class Other { native void reset@9→9(); }
    //- jni/codec.c
    int Java_org_my_1lib_Codec_pack@11→1,11(void *env, void *type, int level) { return squeeze(level); }
    void Java_org_my_1lib_Codec_put___3B@12→2(void *env, void *self, void *data) {}
    void Java_org_my_1lib_Codec_put__Ljava_lang_String_2J@13→3(void *env, void *self, void *text, long n) {}
    void Java_org_my_1lib_Codec_00024Inner__1run→6(void *env, void *self) {}
    static void do_reset@14→4(void *env, void *self) {}
    static JNINativeMethod methods[] = {{"reset", "()V", (void *)do_reset@15}};
    int squeeze(int level) { return FindClass("org/my_lib/Codec"); }
"""


KOTLIN = """
    //- Codec.kt
    package kit
    class Codec { companion object { @JvmStatic external fun pack→1(); external fun peek→2(at: IntArray) } }
    external fun version→3(): Int
    //- codec.cpp
    extern "C" void Java_kit_Codec_pack@1() {}
    extern "C" void Java_kit_Codec_00024Companion_peek___3I@2() {}
    extern "C" int Java_kit_CodecKt_version@3() {}
"""

FORTRAN = """
    //- solver.f90
    module solver
      integer, bind(C, name="Kit_Steps") :: steps@7
      interface
        subroutine report@1(code) bind(C, name="kit_report")
        end subroutine
      end interface
    contains
      subroutine Solve@2() bind(c)
        call report@3→11,1(0)
      end subroutine
      subroutine unbound
      end subroutine
    end module
    subroutine scale@4
    end subroutine
    //- other.f90
    program other
      interface
        subroutine scale@5
        end subroutine
      end interface
      call scale@6→4,5
    end program
    //- main.c
    void solve@12(void); void unbound@15(void); void scale_(void); extern int Kit_Steps@16;
    void kit_report@11(int code) {}
    int main(void) { solve@13→2,12(); scale_@14(); unbound→15(); return Kit_Steps→7,16; }
"""

CYTHON = """
    //- mesh.h
    namespace geo { struct Mesh@1 { int faces@2() const { return 0; } int faces@9(int kind); }; }
    //- _mesh.pxd
    cdef extern from "mesh.h" namespace "geo":
        cdef cppclass Mesh@3→1:
            int faces@4()
    //- _mesh.pyx
    cdef class Surface:
        cdef Mesh→1,3 inner
        cpdef int count@5(self):
            return self.inner.faces@6→2,4()
    cdef public int mesh_count@7(): return 0
    def load(path) -> Surface: pass
    //- app.py
    from _mesh import load
    load("x").count→5()
    //- main.c
    int main(void) { return mesh_count@8→?7(); }
"""

PROTOBUF = """
    //- proto/money.proto
    package shop.money;
    message Price { int64 cents@1 = 1; }
    //- proto/shop.proto
    package shop;
    import "proto/money.proto";
    message Basket@2 {
      enum State { OPEN@3 = 0; }
      message Item@4 { money.Price price@5 = 1; }
      repeated Item@6→4 items@7 = 1;
      int32 item_count@8 = 2;
      oneof payer@9 { string card@10 = 3; }
    }
    message Shelf { int32 item_count = 1; }
    //- use.cpp
    #include "proto/shop.pb.h"
    int use(shop::Basket@11→2& b, shop::Basket::Item@12→4 item, shop::Basket_Item@13→4 same) {
      b.set_item_count@14→8(b.item_count@15→8() + b.items_size→7());
      b.clear_item_count@16→8();
      b.add_items→7()->mutable_price→5()->set_cents→1(item.has_price→5());
      b.payer_case→9() == shop::Basket::kCard→10;
      return b.items→7(0).price().cents→1() + shop::Basket::OPEN→3 + shop::Basket_State_OPEN→3;
    }
    //- use.py
    from proto import shop_pb2
    basket = shop_pb2.Basket@17→2(item_count@18→8=1)
    basket.item_count@19→8 = basket.items→7[0].price→5.cents→1 + shop_pb2.Basket.State.OPEN→3
    def total(unknown): return unknown.card→?10
"""

GENERATED = """
    //- gen/proto/shop.pb.h
    namespace shop { class Basket { public: int item_count@20() const { return 0; } }; }
"""


def used(marked, number):
    found = marked.index.references(marked[number], confidence="resolved").references
    return sorted(marked.numbers(found), key=str)


@pytest.fixture(scope="module", params=[False, True], ids=["unlinked", "linked"])
def link(request):
    return request.param


def test_native_methods(tmp_path, link):
    marked = check(tmp_path, JNI, link=link)
    assert used(marked, 1) == used(marked, 11) == [1, 11, 7]
    assert used(marked, 4) == used(marked, 14) == [14, 15, 4, 8]
    assert used(marked, 9) == [9]
    assert [call.caller for call in marked.index.callers("squeeze", depth=2).calls][-1] == "Codec.use"
    assert "squeeze" in [call.callee for call in marked.index.callees("Codec.use", depth=2).calls]


def test_kotlin_names_its_classes_in_its_own_way(tmp_path):
    check(tmp_path, KOTLIN)


def test_fortran(tmp_path, link):
    marked = check(tmp_path, FORTRAN, link=link)
    assert used(marked, 2) == used(marked, 13) == [12, 13, 2]
    assert used(marked, 11) == used(marked, 3) == [1, 11, 3]
    # The underscore is only what compilers usually add.
    assert used(marked, 4) == [4, 5, 6]
    assert 14 in marked.numbers(marked.index.references(marked[4], confidence="possible").references)


def test_cython(tmp_path, link):
    marked = check(tmp_path, CYTHON, link=link)
    assert used(marked, 2) == used(marked, 6) == [2, 4, 6]
    assert used(marked, 9) == [9]
    assert marked.numbers(marked.index.references(marked[7]).references) == [7, 8]


def test_protocol_buffers(tmp_path, link):
    marked = check(tmp_path, PROTOBUF, link=link)
    assert used(marked, 8) == [14, 15, 16, 18, 19, 8]
    assert used(marked, 14) == [14, 18, 19, 8]
    assert used(marked, 4) == used(marked, 12) == [12, 13, 4, 6]
    assert marked.numbers(marked.index.definition("shop::Basket").definitions) == [2]
    assert marked.numbers(marked.index.definition("set_cents").definitions) == [1]
    assert [one.path for one in marked.index.includers("proto/shop.proto").includers] == ["use.cpp"]
    assert [one.name for one in marked.index.outline("proto/money.proto").symbols] == [
        "money",
        "Price",
        "cents",
    ]


def test_generated_code_in_the_tree_comes_before_its_source(tmp_path):
    marked = build(tmp_path, PROTOBUF + GENERATED)
    assert marked.numbers(marked.index.definition(marked[15]).definitions) == [20, 8]
    assert {8, 15, 20} <= set(used(marked, 8))


def test_a_table_whose_class_is_not_spelled_is_only_possible(tmp_path):
    marked = build(tmp_path, JNI.replace('"org/my_lib/Codec"', "name"))
    found = marked.index.definition(marked[8]).definitions
    assert dict(zip(marked.numbers(found), (one.confidence for one in found), strict=True)) == {
        14: "possible",
        4: "resolved",
        9: "possible",
    }
