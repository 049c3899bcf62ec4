"""The deep benchmark tells right answers from wrong ones, and its truth sets keep to what is written."""

import pytest

from benchmarks.deep import Case, Judge, score
from benchmarks.truth.deep_truth import Reader, Sampler
from tests.support import make_index, write_tree

FIELDS = """\
struct a { int n; };
struct b { int n; };
int f(struct a *x) { return x->n; }
int g(struct b *y) { return y->n; }
"""
BOXES = """\
struct Box { Box(int); int operator()(); };
struct Lid : Box { using Box::Box; };
int f() { Box b(1); return b(); }
"""
METHOD, FIELD, CONSTRUCTOR = 21, 4, 22


def use(at, name, kind, target):
    """A row of clang_index.c."""
    return [str(word) for word in ("R", *at, name, kind, 1, 0, "usr", *target)]


def figures(index, cases):
    return {name: figure.value for name, figure in score(Judge(index), cases).items()}


@pytest.mark.parametrize(("line_meant_in_f", "value"), [(1, 100), (2, 0)])
def test_right_answers_score_in_full_and_wrong_ones_nothing(tmp_path, line_meant_in_f, value):
    index = make_index(tmp_path, {"a.c": FIELDS})
    meant = {3: line_meant_in_f, 4: 3 - line_meant_in_f}
    rows = [use(("a.c", line, 32), "n", FIELD, ("a.c", meant[line], 16)) for line in meant]
    found = figures(index, Sampler(Reader(tmp_path / "tree", rows).uses).cases())
    assert {"jump first: plain", "right when marked resolved", "references exactly right"} <= set(found)
    assert set(found.values()) == {value}


def test_a_sure_answer_for_an_outside_name_is_wrong(tmp_path):
    found = figures(make_index(tmp_path, {"a.c": FIELDS}), [Case("outside", "a.c", 3, 32, "n")])
    assert found == {"outside names not claimed": 0, "right when marked resolved": 0}


def test_a_file_that_is_not_indexed_is_a_miss(tmp_path):
    case = Case("jump", "gone.c", 3, 32, "n", "plain", targets=[("a.c", 1)])
    assert figures(make_index(tmp_path, {"a.c": FIELDS}), [case]) == {"jump first: plain": 0}


def test_a_bracket_is_a_call_and_inheriting_a_constructor_is_none(tmp_path):
    rows = [
        use(("a.cpp", 2, 31), "Box", CONSTRUCTOR, ("a.cpp", 1, 14)),
        use(("a.cpp", 3, 15), "Box", CONSTRUCTOR, ("a.cpp", 1, 14)),
        use(("a.cpp", 3, 29), "operator()", METHOD, ("a.cpp", 1, 28)),
    ]
    uses = Reader(write_tree(tmp_path, {"a.cpp": BOXES}), rows).uses
    assert list(Sampler(uses, takes_all=True).cases()) == [
        Case("constructed", "a.cpp", 1, 14, "Box", yes=[("a.cpp", 3)]),
        Case("jump", "a.cpp", 3, 29, "(", "bracket", "bracket", [("a.cpp", 1)]),
    ]
