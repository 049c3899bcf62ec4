"""Assembly, Kconfig and build files, joined to C in both directions."""

import pytest

from tests.links.test_edits import made_anew, stored
from tests.navigate.markup import check
from tests.support import index_tree, write_tree
from xref.languages.reading import extract
from xref.model.facts import JOINED, SyntaxSettings

TREE = """
//- arch/one/swap.S
#ifdef CONFIG_DISK→30
SYM_FUNC_START(swap_ctx@1)
.again@2:
SYM_INNER_LABEL(midway, SYM_L_GLOBAL)
#define DEPTH_HERE 1
\tcall schedule@3→10 # not schedule
\tjnz .again→2
\tmovq ticks@4→?11, %rax
SYM_FUNC_END(swap_ctx@5→1)
#endif
\t.globl copy_fast
copy_fast@6:
\tret
SYM_FUNC_START_LOCAL(helper)
\tcall helper
//- arch/two/copy.S
\t.globl copy_fast
copy_fast@7:
\tret
//- arch/two/boot.c
#include "sched.h"
void boot(void) { copy_fast→7(); }
//- mac/enter.s
\t.globl _enter
_enter@8:
\tb _schedule@9→10
//- sched.h
void swap_ctx@12→1(void);
void copy_fast(void);
void enter@13(void);
void helper@14(void);
//- sched.c
#include "sched.h"
long ticks@11;
void schedule@10(void) { swap_ctx@15→1(); enter@16→8(); copy_fast→?6,7(); }
//- helper.c
#include "sched.h"
void helper@17(void) {}
//- user.c
#include "sched.h"
void use(void) { helper→17(); }
//- Kconfig
config DISK@30
\ttristate "DISK"
\thelp
\t  Without DISK there is no disk.

\t  select DISK
config PCI
\tselect DISK@31→30 if !UNKNOWN→-
//- Makefile
obj-$(CONFIG_DISK@32→30) += disk.o
ifeq ("$(CONFIG_DISK@33→30)","y") # CONFIG_DISK
CFLAGS += -D‹TRACED›@40=1 -D‹DEPTH›@41
//- CMakeLists.txt
option(SLOTS@43 "")
if(SLOTS→43)
  target_compile_definitions(app PRIVATE SLOTS@42=64)
endif()
//- disk.c
#if IS_ENABLED(CONFIG_DISK@34→30) || defined(CONFIG_DISK_MODULE@35→30)
#ifdef TRACED@44→40
int ring[SLOTS@45→42];
#endif
#endif
#ifndef DEPTH
#define DEPTH@46 2
#endif
int depth = DEPTH@47→46,41;
"""


@pytest.fixture(scope="module", params=[False, True], ids=["unlinked", "linked"])
def marked(request, tmp_path_factory):
    return check(tmp_path_factory.mktemp("joins"), TREE, link=request.param)


@pytest.mark.parametrize(
    ("targets", "sure", "possible"),
    [
        ((1, 12, 15, "swap_ctx"), {1, 5, 12, 15}, set()),
        ((10, 3, "schedule"), {10, 3, 9}, set()),
        ((11, "ticks"), {11}, {4}),
        ((8, 13, 16, "enter"), {8, 13, 16, ("mac/enter.s", 1)}, set()),
        ((30, 31, 32, 35, "DISK", "CONFIG_DISK"), {30, 31, 32, 33, 34, 35, ("arch/one/swap.S", 1)}, set()),
        ((40, 44, "TRACED"), {40, 44}, set()),
        ((42, 45), {42, 45}, set()),
        ((41, 46), {41, 46, 47, ("disk.c", 6)}, set()),
    ],
)
def test_references_hold_both_sides(marked, targets, sure, possible):
    for target in (marked.places.get(each, each) for each in targets):
        found = marked.index.references(target, limit=None).references
        listed = sorted(zip(map(str, marked.numbers(found)), (one.confidence for one in found), strict=True))
        expected = [(str(one), "resolved") for one in sure] + [(str(one), "possible") for one in possible]
        assert listed == sorted(expected), target
        assert marked.index.references(target, limit=1).total == len(found)


def test_calls_pass_through_assembly(marked):
    callers = marked.index.callers("schedule").calls
    assert sorted(call.caller for call in callers) == ["_enter", "swap_ctx"]
    assert [call.callee for call in marked.index.callees("swap_ctx").calls] == ["schedule"]
    assert [one.path for one in marked.index.definition("enter").definitions] == ["mac/enter.s", "sched.h"]


def test_links_follow_edits_of_the_other_side(tmp_path):
    files = {"a.c": "void go(void);\nint f(void) { go(); return CONFIG_A_MODULE + N; }\n", "b.s": "call _f\n"}
    root = write_tree(tmp_path / "tree", files)
    index = index_tree(root, tmp_path, link=True)
    edits = {"go.s": ".globl _go\n_go:\n", "Kconfig": "config A\n", "Makefile": "X = -DN\n", "a.c": "\n"}
    for path, text in edits.items():
        before = stored(index)
        index_tree(write_tree(root, {path: text}), tmp_path, link=True)
        assert stored(index) == made_anew(index)
        assert any(stored(index)[other] != before[other] for other in before if other != path)


def joined(text, language, path="file"):
    decls = extract(text.encode(), language, path, SyntaxSettings()).decls
    return [decl for decl in decls if JOINED in decl.specifiers]


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("make", "A = -DONE -D TWO=2 \\\n '-DTHREE=\"3\"' -DHAVE_$(X) a-DASH # -DNO\n", "ONE TWO THREE"),
        ("make", "\tcmake -DNO=ON ..\n\tinstall -Dm644 a b\nA := $(filter-out -DNO,$(A))\n", ""),
        ("cmake", 'add_definitions(-DONE /DTWO)\nstring(APPEND CMAKE_C_FLAGS " -DTHREE")', "ONE TWO THREE"),
        (
            "cmake",
            'TARGET_COMPILE_DEFINITIONS(t PUBLIC A "B=a b" ${X} C_${X} $<$<CONFIG:Debug>:D;E=1>)',
            "A B D E",
        ),
        ("cmake", "add_compile_definitions(A # NO\n -DB)\n#[[ add_definitions(-DNO) ]]", "A B"),
        ("cmake", 'set_target_properties(t PROPERTIES COMPILE_DEFINITIONS "A;B=1" FOLDER x)', "A B"),
        ("cmake", "set_property(TARGET t APPEND PROPERTY COMPILE_DEFINITIONS A B)", "A B"),
        ("cmake", "ExternalProject_Add(x CMAKE_ARGS -DNO=1)\nremove_definitions(-DNO)\nmessage(-DNO)", ""),
        ("starlark", 'cc_library(copts = ["-DA"], defines = ["B=1", "C"], srcs = ["NO"])', "A B C"),
        ("meson", "add_project_arguments('-DA', language: 'c')", "A"),
        ("m4", "AC_DEFINE([A], [1], [Text])\nCFLAGS=-DB", "A B"),
    ],
)
def test_macros_of_a_build(language, text, names):
    assert [decl.name for decl in joined(text, language)] == names.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            ".global a\n.type a, %function\na:\nb: ret\n.size a, .-a\nc:\n",
            "a 3-5, label b 4-4 own, c 6-6 own",
        ),
        ("global a, t\na: call b\nb: ret\nt: db 1\nmov eax, fs:[0]\n", "a 2-2, b 3-3 own, variable t 4-4"),
        ("PUBLIC a\na PROC\n ret\na ENDP\n; no: label\n", "a 2-4"),
        ("ENTRY (a)\n1: ret\n.Lx: ret\nEND(a)\n.comm v, 4\n", "a 1-4, variable v 5-5"),
    ],
)
def test_labels(text, expected):
    found = [
        f"{decl.kind} {decl.name} {decl.line}-{decl.end_line}" + " own" * ("internal" in decl.specifiers)
        for decl in joined(text, "asm", "a.S")
    ]
    assert ", ".join(found).replace("function ", "") == expected
