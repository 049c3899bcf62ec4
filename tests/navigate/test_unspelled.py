"""What runs where no name is spelled: conversion functions, and the text of macros."""

from tests.navigate.markup import build
from xref.languages.cfamily.meaning.invocations import Invocations
from xref.languages.cfamily.trees.units import units_of

CONVERSIONS = """
//- a.cpp
struct Box { explicit operator bool() const; };
struct Count { operator int() const; };
void take(int); Box find(); void keep(Count);
int f(Box box, Count count, Box* pointer) {
    if (box) {}
    while (!box) {}
    for (; box;) {}
    do {} while (box);
    int a = box ? 1 : 2;
    bool b = pointer && box;
    if (auto found = find()) {}
    bool c = static_cast<bool>(box);
    take(count);
    long d = count;
    a = count;
    if (pointer) {}
    keep(count);
    Box copy = box;
    return count;
}
"""

MACROS = """
//- a.cpp
struct Line { Line(int); Line(const char*); Line& operator<<(int); };
struct Key { bool operator==(const Key&) const; };
struct Guard { Guard(); };
#define LOG(level) Line(level)
#define SAME(a, b) if (!((a) == (b))) LOG("differ")
#define SKIP(a) (void)(a)
#define MAKE(type) type made_##type
#define COMPARE(a) (a == nearby)
#define LIMIT 10
void f(Key one, Key other, int n) {
    LOG(n) << LIMIT;
    LOG("text");
    SAME(one, other);
    SAME(n, 2);
    MAKE(Guard);
    Key nearby;
    COMPARE(one);
    SKIP(one);
}
#define FAIL_IF(test) if (test) return "failed"
Line g(int n) { FAIL_IF(n); }
"""


def runs(index):
    """For each line, the name and first parameter of what surely runs there."""
    navigator = index._navigator()
    source, found = navigator.workspace.source("a.cpp"), {}
    for unit in units_of(source).covering(0, len(source.text)):
        for offset, binding in navigator.cfamily.implied(source, unit):
            decl = binding.found[0].decl
            if binding.certain:
                found.setdefault(source.line_at(offset), set()).add(" ".join([decl.name, *decl.params[:1]]))
    return found


def test_conditions_casts_and_arguments_run_conversion_functions(tmp_path):
    index = build(tmp_path, CONVERSIONS).index
    expected = {line: {"operator bool"} for line in range(5, 13)}
    assert runs(index) == expected | {line: {"operator int"} for line in (13, 14, 15, 19)}
    assert {call.line for call in index.callers("Box::operator bool", limit=None).calls} == set(expected)


def test_a_macro_runs_the_same_with_stand_ins_as_expanded(tmp_path, monkeypatch):
    index = build(tmp_path, MACROS).index
    expected = {
        11: {"Line int", "operator<< int"},
        12: {"Line const char*"},
        13: {"operator== const Key&", "Line const char*"},
        14: {"Line const char*"},
        15: {"Guard"},
        17: {"operator== const Key&"},
        21: {"Line const char*"},
    }
    assert runs(index) == expected
    monkeypatch.setattr(Invocations, "_with_stand_ins", lambda *_: None)
    assert runs(index) == expected
