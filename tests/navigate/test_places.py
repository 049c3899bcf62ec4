"""Include lines, unsaved buffers, names as targets, outlines, huge files and bad places."""

import pytest

from tests.navigate.markup import build
from tests.support import index_tree, make_index, write_tree
from xref.errors import BadInput, NotFound, TooLarge
from xref.model.symbols import Place


def places(found):
    return [(one.path, one.line) for one in found]


def test_include_lines_open_the_right_file(tmp_path):
    lines = ["<k.cuh>", '"t.inl"', '"util.h"', '"net/util.h"', '"..\\net\\util.h"', "<vector>"]
    headers = dict.fromkeys(("include/k.cuh", "src/t.inl", "src/util.h", "net/util.h"), "\n")
    index = make_index(tmp_path, {"src/a.cu": "".join(f"#include {line}\n" for line in lines), **headers})
    opened = [index.definition(Place("src/a.cu", line, 12)).definitions for line in range(1, 7)]
    assert [[one.path for one in found] for found in opened] == [
        ["include/k.cuh"],
        ["src/t.inl"],
        ["src/util.h"],
        ["net/util.h"],
        ["net/util.h"],
        [],
    ]
    assert (opened[0][0].kind, opened[0][0].line) == ("file", 1)
    assert places(index.includers("net/util.h").includers) == [("src/a.cu", 4), ("src/a.cu", 5)]
    assert places(index.references(Place("src/a.cu", 4, 12)).references) == [("src/a.cu", 4), ("src/a.cu", 5)]


def test_an_unsaved_buffer_stands_for_its_file(tmp_path):
    saved = {"a.h": "struct A { int n; };\n", "a.c": "int old(void) { return 0; }\n"}
    index = make_index(tmp_path, saved)
    text = '#include "a.h"\r\n/// Fresh.\r\nint fresh(struct A a) { return a.n + fresh(a) + old(); }\r\n'
    line = text.split("\r\n")[2]

    def at(word, path="a.c"):
        return Place(path, 3, line.rindex(word) + 1, text)

    assert places(index.definition(at("n +")).definitions) == [("a.h", 1)]
    assert [(one.line, one.doc) for one in index.definition(at("fresh")).definitions] == [(3, "Fresh.")]
    assert index.definition(at("old")).definitions == []
    assert places(index.definition(at("old", "new.c")).definitions) == [("a.c", 1)]
    assert [one.role for one in index.references(at("fresh")).references] == ["definition", "call"]
    assert [one.name for one in index.outline("a.c", text=text, locals=True).symbols] == ["fresh", "a"]
    assert [one.name for one in index.outline("a.c").symbols] == ["old"]
    with pytest.raises(TooLarge, match="save it"):
        index.definition(Place("a.c", 1, 1, " " * 5_000_000))


def test_names_as_targets(tmp_path):
    marked = build(
        tmp_path,
        """
        //- a.h
        namespace n { template <class T> struct Box@1 { Box(); int size@2(); bool operator@4<(Box); }; }
        int size@3();
        int Size@5, sizeable@6;
    """,
    )
    index = marked.index

    def found(name):
        return [(*marked.numbers([one]), one.confidence) for one in index.definition(name).definitions]

    assert found("Box<int>::size") == found("n::Box::size()") == [(2, "resolved")]
    assert found("::size") == [(3, "resolved")]
    assert found("size") == [(2, "possible"), (3, "possible")]
    assert found("Box")[0] == (1, "resolved")
    assert found("Box::operator<") == [(4, "resolved")]
    assert found("ox::size") == []
    assert marked.numbers(index.definition(marked[4]).definitions) == [4]
    assert marked.numbers(index.symbols("size").symbols) == [2, 3, 5, 6]


def test_columns_count_code_points(tmp_path):
    marked = build(tmp_path, '//- a.c\nint größe@1; char *s = "张量"; int *p = &größe@2;\n')
    assert marked.numbers(marked.index.references(marked[2]).references) == [1, 2]


def test_a_word_in_a_comment_is_looked_up_by_name(tmp_path):
    marked = build(tmp_path, "//- a.c\nint grow@1(void);\n// See grow@2.\n")
    found = marked.index.definition(marked[2]).definitions
    assert (marked.numbers(found), found[0].confidence) == ([1], "possible")


def test_a_file_past_the_parse_limit_is_read_in_parts(tmp_path):
    table = "".join(f"#define REG_{n} {n}\n" for n in range(9000)) + "#define LAST (REG_8000 + 1)\n"
    files = {"xref.toml": "[limits]\nparse_megabytes = 0.05\n", "regs.h": table, "a.c": "int x = REG_8000;\n"}
    index = make_index(tmp_path, files)
    assert index.file("regs.h").note
    assert places(index.definition(Place("a.c", 1, 9)).definitions) == [("regs.h", 8001)]
    assert places(index.definition(Place("regs.h", 9001, 16)).definitions) == [("regs.h", 8001)]
    assert places(index.references(Place("a.c", 1, 9)).references) == [
        ("regs.h", 8001),
        ("regs.h", 9001),
        ("a.c", 1),
    ]


@pytest.mark.parametrize(
    ("target", "error", "message"),
    [
        (Place("a.c", 9, 1), BadInput, "has no line 9; give one from 1 to 1"),
        (Place("a.c", 0, 1), BadInput, "has no line 0"),
        (Place("a.c", 1, 99), BadInput, "has no column 99; give one from 1 to 8"),
        (Place("b.c", 1, 1), NotFound, "b.c is not in the index"),
        (" ", BadInput, "the name is empty"),
        ("x" * 5000, BadInput, "longer than"),
    ],
    ids=range(6),
)
def test_bad_targets_are_refused_clearly(tmp_path, target, error, message):
    index = make_index(tmp_path, {"a.c": "int  x;\n"})
    with pytest.raises(error, match=message):
        index.definition(target)


def test_a_place_without_a_name_has_no_answers(tmp_path):
    index = make_index(tmp_path, {"a.c": "int x = 1 + 2;\n", "empty.c": ""})
    for place in (Place("a.c", 1, 11), Place("empty.c", 1, 1)):
        assert index.definition(place).definitions == index.references(place).references == []
    with pytest.raises(BadInput, match="there is no role 'read'"):
        index.references("x", role="read")


def test_a_dotted_name_means_the_package_first(tmp_path):
    files = {
        "a.h": "namespace lib::nn { class Linear {}; }\n",
        "lib/nn/parts/linear.py": "class Linear: pass\n",
    }
    index = make_index(tmp_path, files)
    assert index.definition("lib.nn.Linear").definitions[0].path == "lib/nn/parts/linear.py"
    assert index.definition("lib::nn::Linear").definitions[0].path == "a.h"


def test_symbols_by_prefix_are_all_listed(tmp_path):
    files = {f"f{number}.c": f"static int tile; int tile_{number};" for number in range(520)}
    index = index_tree(write_tree(tmp_path / "tree", files), tmp_path)
    names = [symbol.name for symbol in index.symbols("tile", limit=None).symbols]
    assert sorted(names) == sorted(["tile"] * 520 + [f"tile_{number}" for number in range(520)])
