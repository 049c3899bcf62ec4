"""Linking changes the speed of an answer, and never the answer."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from indexer import update_index
from tests.support import CORPUS, index_tree, new_location, write_tree
from xref import Place
from xref.languages.source import NAME
from xref.navigate.links import reading

HARD = Path(__file__).parent.parent / "navigate/hard"


def targets(index, chance, count):
    """Places of names, and names with and without a qualifier."""
    paths = [path for path in index.find_files("", limit=None).paths if index.outline(path).symbols]
    for _ in range(count):
        path = chance.choice(paths)
        symbol = chance.choice(index.outline(path).symbols)
        lines = index.original(path).split(b"\n")
        words = [
            (n, word) for n, line in enumerate(lines, 1) for word in NAME.finditer(line) if line.isascii()
        ]
        line, word = chance.choice(words)
        own = Place(path, symbol.line, symbol.column)
        yield chance.choice(
            [own, own, Place(path, line, word.start() + 1), symbol.name, symbol.qualified_name]
        )


def answers(index, target, chance):
    narrowing = {
        "within": chance.choice([None, None, "src", "app", "tile/gemm.h"]),
        "confidence": chance.choice([None, None, "resolved", "possible"]),
    }
    role = chance.choice([None, None, None, "call", "use", "write"])
    yield index.references(target, role=role, overrides=chance.random() < 0.3, limit=None, **narrowing)
    yield index.callers(target, depth=chance.choice([1, 2]), limit=None, **narrowing)
    yield index.callees(target, limit=None)
    yield index.implementations(target, limit=None)
    yield index.hierarchy(target, limit=None)
    yield index.launches(target, limit=None)


def unordered(answer):
    """Among namesakes the most used comes first, which only links can tell."""
    name = next(name for name, value in vars_of(answer).items() if isinstance(value, list))
    return replace(answer, **{name: sorted(getattr(answer, name), key=repr)})


def vars_of(answer):
    return {name: getattr(answer, name) for name in answer.__dataclass_fields__}


@pytest.mark.parametrize(("tree", "count"), [(CORPUS, 40), (HARD, 15)], ids=["corpus", "hard"])
def test_linked_answers_equal_those_made_on_demand(tmp_path, tree, count):
    linked, unlinked = (
        index_tree(tree, tmp_path / name, link=name == "linked") for name in ("linked", "not")
    )
    assert linked.status().linked and not unlinked.status().linked
    items = 0
    for number, target in enumerate(targets(linked, random.Random(7), count)):
        both = (answers(index, target, random.Random(number)) for index in (linked, unlinked))
        for ours, theirs in zip(*both, strict=True):
            assert unordered(ours) == unordered(theirs), target
            items += getattr(ours, "total", 0)
    assert items > 2 * count


def test_an_unlinked_first_page_does_not_wait_for_calls_through_pointers(tmp_path, monkeypatch):
    head = "struct ops { int (*size)(void); int (*run)(void); };\nint size(void);\n"
    files = {f"u{n}.c": f'#include "ops.h"\nint u{n}(void) {{ return size(); }}\n' for n in range(20)}
    files["z.c"] = (
        '#include "ops.h"\nint size(void) { return 1; }\nstruct ops own = { size, size };\n'
        "int z(struct ops *o) { return o->run() + o->size(); }\n"
    )
    root = write_tree(tmp_path / "tree", {"ops.h": head, **files})
    linked, unlinked = (index_tree(root, tmp_path / str(link), link=link) for link in (True, False))
    for target in "size", Place("z.c", 2, 5):
        for confidence in None, "possible":
            ours, theirs = (
                one.references(target, confidence=confidence, limit=None) for one in (linked, unlinked)
            )
            assert unordered(ours) == unordered(theirs)
    assert [(one.line, one.column) for one in theirs.references] == [(4, 34), (4, 45)]
    monkeypatch.setattr(reading.LinkReader, "stores", None)
    assert len(unlinked.references("size", limit=2).references) == 2


def test_the_total_of_a_page_is_the_length_of_the_whole_list(tmp_path):
    root = shutil.copytree(CORPUS, tmp_path / "tree", ignore=shutil.ignore_patterns(".xref"))
    index, paged = index_tree(root, tmp_path, link=True), 0
    for is_edited in (False, True):
        for number, target in enumerate(targets(index, random.Random(3), 40)):
            within = [None, "src", None][number % 3]
            whole = index.references(target, within=within, limit=None)
            page = index.references(target, within=within, limit=1)
            assert page.references == whole.references[:1] and page.total_is_exact, target
            assert (page.total, page.roles, page.possible) == (
                len(whole.references),
                whole.roles,
                whole.possible,
            )
            assert index.callers(target, limit=1).total == len(index.callers(target, limit=None).calls)
            paged += page.more
        assert index.status().linked != is_edited
        with (root / "src/core/Tensor.cpp").open("a") as file:
            file.write("\nvoid more(tessel::Tensor t) { t.contiguous(); }\n")
        update_index(root, new_location(tmp_path), jobs=0, link=False)
    assert paged > 30


def test_the_places_of_one_name_are_those_among_all(corpus_index):
    workspace = corpus_index._navigator().workspace
    for path in corpus_index.find_files("", limit=None).paths:
        source = workspace.source(path, 1)
        every = reading._places(source)
        for name in {*every, "define", "include", "vector", "e"}:
            assert reading.places_of(source, name) == every.get(name, []), (path, name)
