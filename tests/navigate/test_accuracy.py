"""The accuracy benchmark tells right answers from wrong ones."""

from benchmarks.accuracy import Judge, score
from benchmarks.truth.sample import Sampler
from tests.support import make_index

SOURCE = """\
struct a { int n; };
struct b { int n; };
int f(struct a *x) { return x->n; }
int g(struct b *y) { return y->n; }
"""


def figures(tmp_path, line_meant_in_f):
    def field(line):
        return {"at": ("a.c", line, 16), "name": "n", "category": "field"}

    def use(line, function, meant):
        return {**field(line), "at": ("a.c", line, 32), "function": function, "target": field(meant)["at"]}

    facts = {
        "units": ["a.c"],
        "definitions": [{**field(line), "end_line": line} for line in (1, 2)],
        "uses": [use(3, "f", line_meant_in_f), use(4, "g", 3 - line_meant_in_f)],
    }
    judge = Judge(make_index(tmp_path, {"a.c": SOURCE}))
    return score(judge, list(Sampler(tmp_path / "tree", facts).cases()), only=(), misses=False)


def test_right_answers_score_in_full(tmp_path):
    scores = figures(tmp_path, line_meant_in_f=1)
    assert {"jump first: field", "enclosing function", "homonyms told apart (F1)"} <= set(scores)
    assert all(marks == [1, 1] for marks in scores.values())


def test_wrong_answers_score_nothing(tmp_path):
    scores = figures(tmp_path, line_meant_in_f=2)
    assert scores["jump first: field"] == scores["homonyms told apart (F1)"] == [0, 0]
