r"""Scores hard/, a small tree written the way GPU libraries are, against clang's answers for all its uses.

To see what a figure misses:

    xref index tests/navigate/hard --index hard.xref
    python -m benchmarks.deep hard.xref tests/navigate/hard.deep.jsonl.gz --misses

After an edit of the tree, remake the answers. Only this needs clang 19:

    python -m benchmarks.truth.deep_truth tests/navigate/hard app/{host,kernels,runtime}.cpp --all \
        -- -std=c++17 -I. | gzip -n9 > tests/navigate/hard.deep.jsonl.gz
"""

from pathlib import Path

import pytest

from benchmarks.accuracy import read_truth
from benchmarks.deep import Case, Judge, score
from tests.support import index_tree

TREE = Path(__file__).with_name("hard")
CASES = read_truth(TREE.with_name("hard.deep.jsonl.gz"), Case)

FLOORS = {
    "right when marked resolved": 100,
    "jump first: plain": 100,
    "jump first: dependent": 100,
    "jump first: operator": 100,
    "jump first: bracket": 100,
    "outside names not claimed": 100,
    "constructor calls listed": 100,
    "constructor calls free of namesakes": 100,
    "constructor calls marked resolved": 100,
    "constructor calls exactly right": 100,
    "references listed": 100,
    "references free of namesakes": 99,
    "references marked resolved": 97,
    "references exactly right": 94,
}


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    return score(Judge(index_tree(TREE, tmp_path_factory.mktemp("hard"), link=True)), CASES)


@pytest.mark.parametrize("name", FLOORS)
def test_figure_reaches_its_floor(figures, name):
    assert figures[name].value >= FLOORS[name]


def test_every_figure_has_a_floor(figures):
    assert set(figures) == set(FLOORS)


def test_the_answers_are_for_the_tree_as_it_is():
    lines = {path: (TREE / path).read_text().splitlines() for path in {case.path for case in CASES}}
    moved = [
        case for case in CASES if not lines[case.path][case.line - 1].startswith(case.name, case.column - 1)
    ]
    assert CASES and not moved
