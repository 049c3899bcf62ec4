"""Damaged code gives fewer answers, never an exception; the fast reading of a type agrees with the slow."""

import random
from pathlib import Path

import pytest

from tests.support import index_tree
from xref.languages.cfamily.meaning.symbols import _shape
from xref.languages.cfamily.trees.fragments import parsed_tree, simple_tree
from xref.languages.cfamily.trees.units import units_of
from xref.languages.source import NAME

TREE = Path(__file__).with_name("hard")
PIECES = (
    "( ) { } [ ] < > >> ; , :: = * & -> . ... ~ ## operator template typename auto decltype new struct \\ '"
)


def damaged(text, rng):
    for _ in range(rng.randint(1, 12)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(PIECES.split()) + text[at + rng.choice((0, 1, 3, 40)) :]
    return text


def bind_everything(navigator, source):
    """The number of names that were bound to something."""
    found = sum(bool(navigator.bind(source, *word.span()).found) for word in NAME.finditer(source.masked))
    for unit in units_of(source).covering(0, len(source.text)):
        list(navigator.cfamily.implied(source, unit))
    return found


def test_damaged_files_are_still_read(tmp_path):
    index, rng = index_tree(TREE, tmp_path), random.Random(14)
    paths = sorted(index.find_files("", limit=None).paths)
    for path in paths * 3:
        navigator = index._navigator()
        source = navigator.workspace.open_buffer(path, damaged((TREE / path).read_text(), rng))
        assert bind_everything(navigator, source) > 0


@pytest.mark.parametrize("piece", ["(", "{", "a<", "[&]{", "if (a) ", "M(", "a ? b : ", "a = ", "(a)"])
def test_deep_nesting_spares_the_next_statement(tmp_path, piece):
    navigator = index_tree(TREE, tmp_path)._navigator()
    source = navigator.workspace.open_buffer(
        "a.cpp", f"int known;\nvoid f() {{ known; {piece * 1500} known; }}"
    )
    first, last = source.text.index(b"known;", 9), source.text.rindex(b"known")
    assert all(navigator.bind(source, at, at + 5).found[0].decl.line == 1 for at in (first, last))


def test_a_long_list_of_macros_has_few_stretches_of_code(tmp_path):
    macros = "".join(f"#define REGISTER_{n} 0x{n:04x} /* {'bits ' * 8} */\n" for n in range(3000))
    navigator = index_tree(TREE, tmp_path)._navigator()
    source = navigator.workspace.open_buffer("a.h", f"int first;\n{macros}int last;\n")
    gaps = [unit for unit in units_of(source).covering(0, len(source.text)) if unit.decl is None]
    assert 0 < len(gaps) < 10
    assert not any(unit.tree.words for unit in gaps)


def test_a_simple_type_is_read_as_the_grammar_reads_it():
    rng = random.Random(3)
    names = ["int", "unsigned", "signed", "double", "size_t", "auto", "Box", "a::Box", "a::b::c", "true", "é"]
    compared = 0
    for _ in range(200):
        tag = rng.choice(["", "", "struct ", "enum "])
        text = rng.choice(["", "const "]) + tag + rng.choice(names[6:9] if tag else names)
        if (quick := simple_tree(text)) is not None:
            assert _shape(quick, ()) == _shape(parsed_tree(text), ()), text
            compared += 1
    assert compared > 150
