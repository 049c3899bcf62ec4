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


def test_a_table_whose_class_is_not_spelled_is_only_possible(tmp_path):
    marked = build(tmp_path, JNI.replace('"org/my_lib/Codec"', "name"))
    found = marked.index.definition(marked[8]).definitions
    assert dict(zip(marked.numbers(found), (one.confidence for one in found), strict=True)) == {
        14: "possible",
        4: "resolved",
        9: "possible",
    }
