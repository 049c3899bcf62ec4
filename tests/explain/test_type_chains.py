"""What a type comes to, and how sure that is."""

import pytest

from tests.explain.tree import MAIN_CPP, place
from tests.support import make_index
from xref import Place


def texts(chain):
    return [step.text for step in chain.steps]


@pytest.mark.parametrize("marked", ["auto head", "auto |head"])
def test_auto_is_followed_through_a_call_and_an_alias(index, marked):
    chain = index.type_of(place(marked))
    assert [(step.text, step.name, step.path, step.line) for step in chain.steps] == [
        ("auto", "head", "main.cpp", 6),
        ("Element", "first", "vec.h", 12),
        ("T", "Element", "vec.h", 4),
        ("float", "", None, None),
    ]
    assert (chain.type, chain.confidence, chain.truncated) == ("float", "resolved", False)
    assert chain.definition.qualified_name == "geo::Vec::Element"


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("Point", ["Vec<Real>", "geo::Vec<float>"]),
        ("Vec<Real>::Reference", ["Element&", "T", "float&"]),
        (place("a |+ b"), ["Vec", "geo::Vec<float>"]),
        (place("a|[n]"), ["Reference", "Element&", "T", "float&"]),
        (place("twice|(n"), ["int"]),
        (place("log <|< n"), ["Log&", "geo::Log&"]),
    ],
)
def test_names_and_operators(index, target, expected):
    chain = index.type_of(target)
    assert (texts(chain), chain.confidence) == (expected, "resolved")


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        (place("size", "tool.py"), "this is python"),
        ("size", "this is python"),
        ("absent", "not defined in this tree"),
        (place("namespace |geo"), "is a namespace"),
        (place("return"), "is not known"),
        (place("<|b>"), "a comment or a string"),
        (place("n) |{"), "no name"),
    ],
)
def test_no_type_comes_with_its_reason(index, target, reason):
    chain = index.type_of(target)
    assert (chain.steps, chain.type, chain.confidence) == ([], None, "possible")
    assert reason in chain.reason


def test_a_chain_that_breaks_off_gives_no_type(index):
    chain = index.type_of(place("lost"))
    assert (texts(chain), chain.type, chain.confidence) == (["auto"], None, "possible")


def test_an_unsaved_buffer(index):
    text = MAIN_CPP.replace("auto lost = elsewhere()", "auto lost = twice(1)")
    assert index.type_of(Place("main.cpp", 11, 8, text)).type == "int"


SHAPES = """\
struct Box {};
template <class T, bool B> struct Flag {};
using Real = float;
using Row = Real[4];
typedef int (*Handler)(char);
#ifdef WIDE
typedef long Word;
#else
typedef short Word;
#endif
using Loop = Pool; using Pool = Loop;
void f(const Box& held, Box boxes[2], volatile Real shared) {
  Row row; Handler handler; Word word; Flag<Real, true> flag; Loop loop;
  const auto& bound = held; auto copy = held; auto&& either = held; auto made = new Box;
  auto cast = static_cast<Real>(1); int grid[2][3];
}
"""


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    index = make_index(tmp_path_factory.mktemp("shapes"), {"a.cpp": SHAPES})
    return lambda marked: index.type_of(place(marked, "a.cpp", {"a.cpp": SHAPES}))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("held", "const Box&"),
        ("bound", "const Box&"),
        ("copy", "Box"),
        ("made", "Box*"),
        ("cast =", "float"),
        ("flag", "Flag<float, true>"),
        ("row", "float[4]"),
        ("grid", "int[][]"),
    ],
)
def test_sure_types_are_spelled_exactly(shapes, marked, expected):
    chain = shapes(marked)
    assert (chain.type, chain.confidence) == (expected, "resolved")


@pytest.mark.parametrize("marked", ["word", "shared", "either", "loop"])
def test_what_may_be_otherwise_is_possible(shapes, marked):
    chain = shapes(marked)
    assert chain.confidence == "possible" and chain.reason


def test_an_alias_of_an_outer_namesake_is_one_step(tmp_path):
    code = "struct Box {};\nstruct Shelf { using Box = Box; using Item = Box; };\n"
    assert texts(make_index(tmp_path, {"a.h": code}).type_of("Shelf::Item")) == ["Box", "Box", "Box"]


def test_a_type_that_doubles_with_each_alias_is_cut(tmp_path):
    aliases = "".join(f"using T{n + 1} = Pair<T{n}, T{n}>;\n" for n in range(30))
    index = make_index(
        tmp_path, {"a.h": "template <class, class> struct Pair {};\nusing T0 = int;\n" + aliases}
    )
    chain = index.type_of("T30")
    assert chain.truncated and "…" in chain.type and len(chain.type) < 10_000


def test_a_hover_gets_a_type_only_where_it_is_news(index):
    assert index.explain(place("Point |a")).type.type == "geo::Vec<float>"
    assert index.explain(place("Twice |twice")).type is None
    assert index.explain(place("int |n")).type is None


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (place("Op<int"), [("<T, 1>", "chosen"), ("", "ruled_out"), ("<T*, 2>", "ruled_out")]),
        (place("Op<U"), [("", "possible"), ("<T*, 2>", "possible"), ("<T, 1>", "ruled_out")]),
        ("Op", [("", None), ("<T, 1>", None), ("<T*, 2>", None)]),
        ("Op<char*, 2>", [("<T*, 2>", "chosen"), ("", "ruled_out"), ("<T, 1>", "ruled_out")]),
        ("Vec", []),
    ],
)
def test_specialisations(index, target, expected):
    assert [(one.arguments, one.fit) for one in index.specialisations(target).specialisations] == expected
