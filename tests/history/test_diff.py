import random

import pytest

from xref.history import diff
from xref.history.diff import diff_lines


def random_sides(seed):
    chance = random.Random(seed)
    old = [str(chance.randrange(chance.choice([3, 40]))) for _ in range(chance.randrange(40))]
    new = list(old)
    for _ in range(chance.randrange(1, 6)):
        at = chance.randrange(len(new) + 1)
        new[at : at + chance.randrange(3)] = [str(chance.randrange(50)) for _ in range(chance.randrange(3))]
    return old, new


@pytest.mark.parametrize("stretch", [4, 8000])
def test_both_sides_can_be_read_back_from_a_whole_diff(stretch, monkeypatch):
    monkeypatch.setattr(diff, "_MAX_STRETCH_LINES", stretch)
    for seed in range(300):
        old, new = random_sides(seed)
        lines = [line for hunk in diff_lines(old, new, context=None) for line in hunk.lines]
        assert [(x.old_line, x.text) for x in lines if x.kind != "added"] == list(enumerate(old, 1))
        assert [(x.new_line, x.text) for x in lines if x.kind != "removed"] == list(enumerate(new, 1))


def test_a_key_decides_what_is_the_same():
    (hunk,) = diff_lines(["cudaFree(p);", "a"], ["hipFree(p);", "b"], key=lambda s: s.replace("hip", "cuda"))
    assert [(line.kind, line.text) for line in hunk.lines] == [
        ("same", "hipFree(p);"),
        ("removed", "a"),
        ("added", "b"),
    ]


def test_repeated_lines_still_give_a_small_diff():
    (hunk,) = diff_lines(["x"] * 500, ["x"] * 250 + ["y"] + ["x"] * 250, context=0)
    assert hunk.header == "@@ -250,0 +251,1 @@"
