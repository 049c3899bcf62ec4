"""Broken, hostile and oversized input; and the agreement of each fast path with its slow twin."""

import random
from pathlib import Path

import pytest

from xref.languages.cfamily.items.declarators import parse_declarator
from xref.languages.cfamily.items.sharing import read_declarator
from xref.languages.describe import describe
from xref.languages.reading import extract, parse
from xref.model.facts import SyntaxSettings

SAMPLE = (Path(__file__).parent / "samples" / "kernels.cu").read_bytes()
PIECES = [
    "int",
    "const",
    "struct",
    "class",
    "enum",
    "union",
    "typedef",
    "namespace",
    "template",
    "typename",
    "using",
    "operator",
    "static",
    "friend",
    "auto",
    "for",
    "if",
    "else",
    "catch",
    "return",
    "public",
    "extern",
    "requires",
    "decltype",
    "a",
    "b",
    "Foo",
    "API",
    "__attr",
    "é",
    "$0$",
    "_",
    "0",
    "(",
    "(",
    ")",
    ")",
    "{",
    "{",
    "}",
    "}",
    "[",
    "]",
    "[[",
    "]]",
    "<",
    ">",
    ">>",
    ";",
    ";",
    ";",
    ",",
    ",",
    ":",
    "::",
    "=",
    "*",
    "&",
    "&&",
    "~",
    "->",
    ".",
    "...",
    "##",
    "\\",
    '"',
    "'",
    "/*",
    "*/",
    "//",
    "\n",
    "\n",
    "\n",
] + ["\n#if A\n", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define API(a, b) ", "TEST(a, b)", "API(a, b)"]


def check(text, language="cpp"):
    """Extraction does not raise, agrees with the on-demand parse, and gives only places that exist."""
    parsed = parse(text, language, "a", SyntaxSettings())
    assert extract(text, language, "a", SyntaxSettings()) == parsed.facts
    for decl in parsed.facts.decls + [local.decl for local in parsed.locals]:
        assert decl.name
        assert 0 <= decl.start <= decl.offset < decl.end <= len(text)
        assert decl.line == text.count(b"\n", 0, decl.offset) + 1 <= decl.end_line
    for decl in parsed.facts.decls[:3]:
        describe(text, 0, decl, language)
    assert parsed.facts.local_marks == sorted(
        {(x.decl.offset, x.decl.kind.replace("typedef", "local")) for x in parsed.locals if x.decl.is_symbol}
    )
    return parsed.facts


def token_soup(rng):
    return " ".join(rng.choices(PIECES, k=rng.randint(1, 40))).encode()


def damaged_sample(rng):
    lines = SAMPLE.split(b"\n")
    first = rng.randrange(len(lines))
    text = b"\n".join(lines[first : first + 25]).decode()
    for _ in range(3):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(PIECES) + text[at + rng.randint(0, 6) :]
    return text[: rng.randint(len(text) // 2, len(text))].encode()


@pytest.mark.parametrize("make", [token_soup, damaged_sample])
def test_garbage(make):
    rng = random.Random(1)
    for _ in range(600):
        check(make(rng), rng.choice(["c", "cpp"]))


@pytest.mark.parametrize(
    "opener", ["(", "{", "[", "<", "a<", "namespace a {", "struct a {", "void f() { struct a {", "\n#if A\n"]
)
def test_deep_nesting_keeps_what_came_before(opener):
    facts = extract(b"int before;\n" + opener.encode() * 5000, "cpp", "a", SyntaxSettings())
    assert facts.decls[0].name == "before"


def test_what_follows_deep_nesting_is_found():
    text = (
        b"int a = "
        + b"(" * 5000
        + b")" * 5000
        + b";\nvoid f() "
        + b"{" * 5000
        + b"}" * 5000
        + b"\nint after;"
    )
    assert [decl.name for decl in check(text).decls] == ["a", "f", "after"]


def test_an_unfinished_function_does_not_hide_the_next():
    text = b"void f() {\n  if (a) {\n    g(1,\n}\nvoid later() {\n}\n"
    assert [decl.name for decl in check(text).decls] == ["f", "later"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [(SyntaxSettings(parse_bytes=10), "parse limit"), (SyntaxSettings(parse_seconds=-1), "more work")],
)
def test_past_a_limit_only_directives_are_read(settings, cause):
    facts = extract(b'#include "a.h"\n#define N 1\nint table[] = {1, 2};', "c", "a.c", settings)
    assert cause in facts.note
    assert ([decl.name for decl in facts.decls], len(facts.includes)) == (["N"], 1)
    assert b"table" in facts.code_names


def test_a_shared_parse_gives_the_same_answer_as_a_head_of_its_own():
    rng = random.Random(2)
    before = [
        "const",
        "static",
        "struct",
        "enum",
        "int",
        "unsigned",
        "auto",
        "Foo",
        "foo",
        "size_t",
        "A::B<int>",
        "API_X",
        "DWORD",
        "__user",
        "__u32",
        "*",
        "&",
        "ALIGN(8)",
        "mine",
    ]
    names = [
        "n",
        "N",
        "NAME",
        "__n",
        "class",
        "const",
        "A::n",
        "A::B::N",
        "A<T>::n",
        "~A",
        "operator",
        "mine",
        "(*n)",
        "(*N)",
        "(n)",
        "é",
    ]
    after = [
        "",
        "",
        "",
        "()",
        "(int a)",
        "(*p)",
        "(1)",
        "(T) const",
        "() LOCKS(m)",
        "[2]",
        "[2][N]",
        "() -> T",
        "(a)(b)",
    ]
    for _ in range(4000):
        head = (
            " ".join([*rng.choices(before, k=rng.randint(0, 3)), rng.choice(names)]) + rng.choice(after)
        ).encode()
        macros = frozenset({b"mine"})
        assert read_declarator(head, macros) == parse_declarator(head, macros), head
