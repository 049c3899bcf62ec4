import random

import pytest

from xref.errors import BadInput, TooLarge
from xref.model.querytree import (
    MAX_DEPTH,
    MAX_LENGTH,
    MAX_TERMS,
    And,
    Case,
    FileFilter,
    Fuzzy,
    HitFilter,
    InHistory,
    Message,
    NameInRole,
    Near,
    Not,
    Or,
    Regex,
    Text,
    Wildcard,
    to_text,
)
from xref.query.parser import parse

a, b, c = Text("a"), Text("b"), Text("c")


def texts(*terms):
    return And(tuple(map(Text, terms)))


TREES = {
    "a b": And((a, b)),
    "a AND b OR c": Or((And((a, b)), c)),
    "a OR b c": Or((a, And((b, c)))),
    "NOT a b": And((Not(a), b)),
    "a AND NOT NOT b": And((a, Not(Not(b)))),
    "(a OR b) c": And((Or((a, b)), c)),
    "((a OR b))": Or((a, b)),
    "(a OR foo())": Or((a, Text("foo()"))),
    '(a OR "x)" OR /\\)/)': Or((a, Text("x)"), Regex("\\)"))),
    "(a in:code) b": And((And((a, HitFilter("in", "code"))), b)),
    "a -(b c)": And((a, Not(And((b, c))))),
    "a NOT (b)": And((a, Not(b))),
    'a -"b" -path:test': And((a, Not(b), Not(FileFilter("path", "test")))),
    '"a  b"': Text("a  b"),
    r'"\"key\" \\ \n"': Text('"key" \\ \\n'),
    "contig*": Wildcard("contig*"),
    "*this": Wildcard("*this"),
    "word:a?c": Wildcard("a?c"),
    "/alph. beta/": Regex("alph. beta"),
    "/a[/]b\\/c/": Regex("a[/]b\\/c"),
    "/native/cuda/.*h/": Regex("native/cuda/.*h"),
    "word:/a.c/": Regex("a.c", whole_word=True),
    "defs:A::go refs:x full:y": And((NameInRole("def", "A::go"), NameInRole("ref", "x"), Text("y"))),
    "def:operator*": NameInRole("def", "operator*"),
    "def:operator()": NameInRole("def", "operator()"),
    "call:/a|b/": NameInRole("call", "a|b", True),
    'path:"a b/c.cu"': FileFilter("path", "a b/c.cu"),
    "path:/\\.cu$/": FileFilter("path", "\\.cu$", True),
    "lang:C++": FileFilter("lang", "cpp"),
    "define:X=12040": HitFilter("define", "X=12040"),
    'msg:"task 1 died"': Message("task 1 died"),
    "hist:fix*": InHistory("fix*"),
    "a case:yes": And((a, Case(True))),
    "fuzzy:word~1": Fuzzy("word", 1),
    'near:"a b~3"': Near(("a", "b"), 3),
    "return -EINVAL;": texts("return", "-EINVAL;"),
    "// TODO": texts("//", "TODO"),
    "path: str": texts("path:", "str"),
    "a / b / c": texts("a", "/", "b", "/", "c"),
    "x /= 2; y /= 3": texts("x", "/=", "2;", "y", "/=", "3"),
    "a OR": texts("a", "OR"),
    "AND a NOT": texts("AND", "a", "NOT"),
    '"never closed': texts('"never', "closed"),
    '"%d items", n': texts('"%d items",', "n"),
}

CODE = [
    *("at::Tensor", "p->next", "foo(", "operator<<", "operator*", "<<<", "a[i]", "launch::async", "case:"),
    *(
        "-EINVAL",
        "->next",
        "--count",
        "++i",
        "(void)x",
        "(void)",
        "(a b)",
        "foo(a, b)",
        "if(NOT X)",
        "?",
        "*",
    ),
    *("/*keepdim=*/", "/dev/null", "/usr/lib/", 'printf("%d", x)', "a?b", "**", '""', "(", ")", "-", "NOT"),
    *("(x ? y:z)", "if(A AND NOT B)", "(NOT)", "()", "f(')', x)", "http://host/"),
]


@pytest.mark.parametrize("query", TREES)
def test_syntax(query):
    assert parse(query) == TREES[query]


@pytest.mark.parametrize("code", CODE)
def test_code_wins_over_syntax(code):
    assert parse(code) == Text(code)


def test_literal_mode_reads_no_syntax():
    assert parse(" a OR /b/ path:c ", literal=True) == Text("a OR /b/ path:c")


@pytest.mark.parametrize("query", [*TREES, *CODE])
def test_the_reading_shown_is_the_same_query(query):
    shown = to_text(parse(query))
    assert to_text(parse(shown)) == shown
    assert parse(shown) == parse(query) or "/" in query


def test_any_text_parses_or_is_refused_clearly():
    pieces = [*"()\"'/\\-*:[] ", "  ", "a", "OR ", "NOT ", "AND ", "path:", "def:", "in:code", "é", "\n"]
    rng = random.Random(1)
    for _ in range(4000):
        query = "".join(rng.choices(pieces, k=rng.randint(1, 10)))
        try:
            shown = to_text(parse(query))
        except BadInput as error:
            assert "\n" not in str(error)
            assert "/" in query or "in:" in query or not query.strip(), query
        else:
            assert to_text(parse(shown)) == shown, query


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "empty"),
        ("foo /ab(c/", r"column 8.*missing \)"),
        (r"/(a)[(]\((b(c)/", r"column 10.*`\(b\(c\)`"),
        ("/[ab]c[ab/", "column 7.*missing ]"),
        ("/(a))b/", r"column 5.*unexpected \)"),
        ("/ab(?=c)/", "column 4.*lookaround"),
        ("/a[z-a]/", "column 4.*z-a"),
        ("a in:coment", "column 6.*try comment"),
        ("lang:cdua", "column 6.*cuda"),
        ("sha256:xyz", "hexadecimal"),
        ("case:maybe", "no, yes"),
        ("only:A=1", "macro's name"),
        ("fuzzy:a~9", "~0 to ~2"),
    ],
)
def test_errors_point_at_the_place(query, message):
    with pytest.raises(BadInput, match=message):
        parse(query)


@pytest.mark.parametrize(
    "query",
    [
        "a" * (MAX_LENGTH + 1),
        "a " * (MAX_TERMS + 1),
        "(" * (MAX_DEPTH + 1) + "a OR b" + ")" * (MAX_DEPTH + 1),
        "NOT " * 400 + "a",
    ],
    ids=["length", "terms", "brackets", "negations"],
)
def test_limits(query):
    with pytest.raises(TooLarge):
        parse(query)


def test_deep_brackets_in_pasted_code_are_only_text():
    code = "(" * 900 + "x" + ")" * 900
    assert parse(code) == Text(code)
