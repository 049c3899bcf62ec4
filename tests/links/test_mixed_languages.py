"""What holds of links in C++ holds in the dialects and across languages, also for damaged text."""

import random
import re

import pytest

from tests.joined import test_joins
from tests.links.test_against_on_demand import answers, targets, unordered
from tests.navigate import test_dialects
from tests.navigate.markup import build


def damaged(text, chance):
    """Each file loses a few of its signs."""
    signs = [at for at, char in enumerate(text) if char in "[](){}:;^<>*"]
    lost = set(chance.sample(signs, len(signs) // 12))
    return "".join(" " if at in lost else char for at, char in enumerate(text))


@pytest.mark.parametrize("seed", [0, 1], ids=["whole", "damaged"])
def test_linked_answers_equal_those_made_on_demand(tmp_path, seed):
    text = test_dialects.TREE + test_joins.TREE
    if seed:
        text = damaged(re.sub(r"@\d+\b(?! \])|→(?:-|\??[\d,]*\d)", "", text), random.Random(seed))
    linked, unlinked = (
        build(tmp_path / name, text, link=name == "linked").index for name in ("linked", "not")
    )
    items = 0
    for number, target in enumerate(targets(linked, random.Random(seed), 12)):
        both = (answers(index, target, random.Random(number)) for index in (linked, unlinked))
        for ours, theirs in zip(*both, strict=True):
            assert unordered(ours) == unordered(theirs), target
            items += getattr(ours, "total", 0)
    assert items > 10
