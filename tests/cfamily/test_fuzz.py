"""The expander and the cutter on damaged copies of the corpus. Neither may raise or invent a place."""

import functools
import random
import re

import pytest

from tests.support import CORPUS
from xref.languages.cfamily.items.probe import try_macro
from xref.languages.cfamily.macros import expand, read_macro
from xref.languages.reading import extract, parse
from xref.model.facts import Surroundings, SyntaxSettings

PIECES = (
    b"( ) { } < > , ; : :: ## # ... \" ' \\ \\\n /* */ \n __VA_ARGS__ __VA_OPT__( namespace template export "
    b"using enum struct operator \xc3\xa9 IN OUT LIST(ONE) ONE(a) LIST SELF( \n#undef\tONE\n \n#else\n"
).split(b" ")
MACROS = (
    b"IN namespace a { inline namespace b {",
    b"OUT } }",
    b"ONE(n) int n##_one; struct n { n(); };",
    b"LIST(_) _(x) _(y)",
    b"SELF(...) SELF(__VA_ARGS__) ONE(__VA_OPT__(z))",
)


@functools.cache
def sources():
    endings = (".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp")
    return [path.read_bytes() for path in sorted(CORPUS.rglob("*")) if path.suffix in endings]


def damaged(text, rng):
    start = rng.randrange(max(len(text) - 2000, 1))
    text = text[start : start + 3000]
    for _ in range(rng.randint(1, 12)):
        at = rng.randint(0, len(text))
        at = text.find(b"\n", at) + 1 if rng.random() < 0.5 else at
        text = text[:at] + rng.choice(PIECES) + rng.choice([b"", b"\n"]) + text[at + rng.randint(0, 8) :]
    return text.decode(errors="replace").replace("\r", "").encode()


def check_expander(text, rng):
    definitions = [*re.findall(rb"#define ((?:.*\\\n)*.*)", text), *(damaged(one, rng) for one in MACROS[2:])]
    macros = {macro.name: macro for macro in map(read_macro, definitions)}
    result = expand(text, macros.get)
    for offset in range(0, len(result.text), 7):
        origin = result.origin(offset)
        assert origin is None or not text[origin : origin + 1].isspace() and origin < len(text)
    assert len(expand(text, lambda name: None).text) == len(text)


def check_cutter(text, rng):
    language, settings = rng.choice(["c", "cpp"]), SyntaxSettings()
    supplied = tuple(one if rng.random() < 0.8 else damaged(one, rng) for one in MACROS)
    if rng.random() < 0.5:
        text, supplied = b"".join(b"#define %b\n" % one for one in supplied) + text, ()
    parsed = parse(text, language, "a", settings, Surroundings(supplied))
    assert parsed.facts == extract(text, language, "a", settings, Surroundings(supplied))
    assert parsed.views and all(len(view) == len(text) for view in parsed.views)
    for decl in parsed.facts.decls:
        assert decl.name and 0 <= decl.start <= decl.offset < decl.end <= len(text)
        assert decl.line == text.count(b"\n", 0, decl.offset) + 1 <= decl.end_line
    macros = {macro.name: macro for macro in map(read_macro, supplied)}
    for use in parsed.facts.needs.uses if parsed.facts.needs else ():
        verdict = try_macro(use, macros.get, language == "c", settings)
        assert verdict.matters or not verdict.called


@pytest.mark.parametrize("check", [check_expander, check_cutter])
def test_damaged_files(check):
    rng = random.Random(3)
    for _ in range(200):
        check(damaged(rng.choice(sources()), rng), rng)


def test_an_unfinished_using_before_a_long_comment():
    text = b"using /*" + b" " * 3900 + b"*/ {}\nint after;"
    assert extract(text * 20, "cpp", "a", SyntaxSettings()).decls[-1].name == "after"


def test_macros_that_expand_without_end_cost_only_their_own_names():
    doubling = "".join(f"#define M{n}(x) M{n + 1}(x) M{n + 1}(x)\n" for n in range(40))
    facts = extract((doubling + "M0(a);\n" * 50 + "int after;").encode(), "cpp", "a", SyntaxSettings())
    assert facts.decls[-1].name == "after" and "too much text" in facts.note
