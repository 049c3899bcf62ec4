"""The rows of formats.toml, and reading text before any index is asked."""

import pytest

import xref
from xref.facade.pasted import MAX_BYTES, is_output, may_be_output, pasted_lines
from xref.trace import formats
from xref.trace.clues import read_entries
from xref.trace.mangling import demangle
from xref.trace.signatures import read_signature

RULES = formats.rules()


def read(line):
    reading = formats.read_line(line)
    return reading.format, {name: line[start:end] for name, (start, end) in reading.groups.items()}


@pytest.mark.parametrize("row", RULES.formats, ids=lambda row: row.name)
def test_each_format_reads_its_example(row):
    assert read(row.example) == (row, row.reads)
    assert is_output(row.example) == (row.role == "frame" and not row.loose)


def test_each_prefix_is_passed_over():
    for prefix in RULES.prefixes:
        assert read(f'{prefix.example}  File "a.py", line 3')[1] == {"path": "a.py", "line": "3"}


def test_each_rename_gives_its_example():
    for row in RULES.renames:
        assert row.example[1] in formats.source_names(row.example[0])


@pytest.mark.parametrize(
    ("text", "name", "parameters"),
    [
        ("std::vector<int> const& a::B<c::D<1>, 2>::get(int, a::E<1, 2>) const", "a::B::get", 2),
        ("a::(anonymous namespace)::f[abi:cxx11](void) [clone .cold]", "a::f", 0),
        ("a::operator<<(std::ostream&, a::B const&)", "a::operator<<", 2),
        ("bool a::operator< <int>(a::B<int>, int)", "a::operator<", 2),
        ("a::B::operator()(int) const", "a::B::operator()", 1),
        ("a::B::operator bool() const", "a::B::operator bool", 0),
        ("a::B::operator new[](unsigned long)", "a::B::operator new[]", 1),
        ("non-virtual thunk to a::B::~B()", "a::B::~B", 0),
        ("a::f(int)::{lambda(long)#2}::operator()(long) const", "a::f", 1),
        ("auto main::$_0::operator()<int>(int) const", "main", None),
        ("a::f::<lambda_1>::operator()", "a::f", None),
        ("decltype(auto) a::f<(1 < 2)>(void (*)(int, int))", "a::f", 1),
        ("public: class a::B __cdecl a::B::copy(int)const ", "a::B::copy", 1),
        ("T a::mix(T, T) [with T = float]", "a::mix", 2),
        ("void a::kernel<4, at...", "a::kernel", None),
        ("a::B<bits<int>() <= 32, n < 2>::type a::f(int)", "a::f", 1),
        ("take.isra.0.cold", "take", None),
    ],
)
def test_signatures(text, name, parameters):
    signature = read_signature(text)
    assert signature.qualified_name == name
    assert (None if signature.parameters is None else len(signature.parameters)) == parameters


def test_lines_that_belong_to_a_frame_are_joined_to_it():
    text = (
        "#1  0x4011 in submit (queue=0x7f,\n    flags=3,\n    size=1)\n    at a.c:33\n"
        '  File "b.py", line 2, in f\n    raise ValueError("not this one")\n    ^^^^^\n'
        "ValueError: not this one\n"
        "c.c:3:1: error: no\nreturn some thing;\n^~~~~~\n"
    )
    wrapped, python, error, diagnostic = (entry.clue for entry in read_entries(pasted_lines(text)))
    assert (wrapped.function, wrapped.path, wrapped.line) == ("submit", "a.c", 33)
    assert (python.source, error.message) == ('raise ValueError("not this one")', "not this one")
    assert diagnostic.path == "c.c"


def test_line_ends_and_colours_make_no_difference():
    assert pasted_lines("\ufeff\x1b[01m\x1b[Ka.c:1:\x1b[m b\r\nc\xa0d\re\n") == ["a.c:1: b", "c d", "e"]


def test_the_limit_counts_bytes():
    assert len(pasted_lines("a" * MAX_BYTES)) == 1
    with pytest.raises(xref.TooLarge, match="2 MB"):
        pasted_lines("é" * (MAX_BYTES // 2 + 1))


def test_a_name_that_would_demangle_to_terabytes_still_gives_its_function():
    name = "_ZN1a1fE1AIiE" + "".join(f"S0_IS{n}_S{n}_E" for n in "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    text, is_exact = demangle(name)
    assert text.startswith("a::f(A<int>, A<A<int>, A<int>>") and not is_exact
    assert demangle("?f@@YAX" + "V?$A@" * 30 + "H" + "@@V1@V1@" * 29 + "@@@Z") is None
    assert demangle("_Z3foo?") is None


@pytest.mark.parametrize(
    "query",
    [
        "contiguous",
        "Tensor::numel",
        "Tensor::contiguous()",
        "std::move(",
        "Tensor* self",
        "norm.cu:45",
        "case Layout::Contiguous:",
        "#include <vector>",
        "for (int i = 0; i < n; ++i) {",
        '"RuntimeError: the shapes differ"',
        'msg:"RuntimeError: the shapes differ"',
        "undefined symbol: foo lang:cpp",
        "/a b c d/",
    ],
)
def test_an_ordinary_query_is_not_taken_for_output(query):
    assert not is_output(query) and not may_be_output(query)
