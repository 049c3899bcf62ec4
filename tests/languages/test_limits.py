"""Source that is hard on the grammars, and the short cut that Python takes."""

import itertools
import time
from pathlib import Path

import pytest

import xref
from tests.languages.test_snapshots import SAMPLES
from xref.languages import tagged
from xref.languages.parsing import Allowance, parse_within
from xref.languages.reading import extract
from xref.languages.tagged import python
from xref.languages.tagged.grammar import load_grammar
from xref.model.facts import SyntaxSettings

TRICKY_PYTHON = r'''"""A docstring that opens the file.
x = 1
"""
a = (1,
     2); b = 3
c = d = call(e=1)
f = "one \
g = two"
if h := take(): i = 1
while j: k = 2
@decorate(lambda m: m)
def first(n=call(1),
          o=[[[[[[[[[[[[1]]]]]]]]]]]],
          p=other(2),
          ):
    q = 1 + \
        r
    s = f"""
    {t} {u(v)}
    """
    print([w for w in n])  # x = 1
    for aa, bb in pairs(n):
        call()  # comment

        aa += 1
    call()
    with open(n) as cc, lock() as dd:
        ee, ff = call()
    match = 2
    type Y = int
    return
'''


def facts_of(text, language="python", **settings):
    return tagged.extract(text.encode(), language, "a", SyntaxSettings(**settings))


def test_simplifying_python_changes_no_fact(monkeypatch):
    own_sources = sorted(Path(xref.__file__).parent.glob("syntax/**/*.py"))
    texts = [TRICKY_PYTHON.encode(), *(path.read_bytes() for path in own_sources)]

    def parse_all():
        parsed = [tagged.parse(text, "python", "a.py", SyntaxSettings()) for text in texts]
        return [(one.facts, one.locals) for one in parsed]

    quick = parse_all()
    monkeypatch.setattr(python, "simplified", lambda text, _: text)
    for fast, slow in zip(quick, parse_all(), strict=True):
        assert fast == slow


def test_indentation_that_would_crash_the_grammar_is_not_parsed():
    facts = facts_of("".join(" " * depth + "if a:\n" for depth in range(600)) + " " * 600 + "last = 'x'\n")
    assert facts.note == "indented too deeply to parse"
    assert b"last" in facts.code_names


@pytest.mark.parametrize(
    ("language", "text"),
    [("python", "x = "), ("rust", "const x: u8 = "), ("javascript", "const x = "), ("cmake", "set(x 1)\nif")],
)
def test_deep_brackets(language, text):
    assert [
        decl.name for decl in facts_of(text + "(" * 20_000 + "1" + ")" * 20_000 + ";", language).decls
    ] == ["x"]


def test_a_grammar_that_is_not_installed_is_noted(monkeypatch):
    monkeypatch.setattr(tagged, "is_installed", lambda language: False)
    facts = facts_of("sub drain { }", "perl")
    assert (facts.decls, facts.note) == ([], "the grammar of Perl is not installed")
    assert b"drain" in facts.code_names


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("kotlin", "class A\ninternal constructor() { fun f() { by.go(!final) } }\nfun g() {}", "A f g"),
        ("kotlin", "@Marker\nannotation class A\nclass B {\n  val c\n    @Named get() = 1\n}", "A B c"),
        ("perl", 'package A;\nsub f {\n  m$[\\"(]{0,1}$g; {{\n}\nsub g {\n}\n', "A g"),
        ("systemverilog", "module m;\n`CHECK(a |-> ##1 b)\n`ifdef A\nwire w;\n`endif\nendmodule", "m w"),
        ("fortran", "      SUBROUTINE".ljust(79) + "1\nC it's\n\n     $ F(A)\n      END\n", "f f_"),
    ],
)
def test_what_a_grammar_cannot_take_costs_no_definition(language, text, names):
    assert set(names.split()) <= {decl.name for decl in facts_of(text, language).decls}


def test_a_file_that_is_mostly_lost_to_a_syntax_error_is_noted():
    text = SAMPLES["kotlin"].read_text(encoding="utf-8")
    assert not facts_of(text, "kotlin").note
    assert "cannot follow" in facts_of(text.replace("== IDLE }", "== IDLE } 池"), "kotlin").note


def test_using_up_the_allowance_is_noted():
    facts = facts_of("class A { int a; }", "java", parse_seconds=-1)
    assert "more work" in facts.note
    assert b"class" in facts.code_names


def test_a_file_past_the_limit_keeps_its_words():
    facts = facts_of("def large(): pass  # comment", parse_bytes=10)
    assert (facts.decls, facts.code_names) == ([], {b"def", b"large", b"pass"})
    assert "parse limit" in facts.note


@pytest.mark.parametrize(("language", "text"), [("python", b"def f(): pass\n"), ("cpp", b"int f() {}\n")])
def test_a_machine_that_stalls_gives_the_same_facts(monkeypatch, language, text):
    calm = extract(text * 500, language, "a", SyntaxSettings())
    minutes = itertools.count(step=60)
    with monkeypatch.context() as patch:
        for clock in ("monotonic", "time", "perf_counter", "process_time", "thread_time"):
            patch.setattr(time, clock, lambda: next(minutes))
        stalled = extract(text * 500, language, "a", SyntaxSettings())
    assert stalled == calm and len(calm.decls) == 500


def test_a_parse_that_would_take_quadratic_time_is_stopped():
    text = "def f():\n  a = 1\n" + "  # a comment\n" * 3000 + "  b = 2\n"
    grammar, settings = load_grammar("python").language, SyntaxSettings(parse_seconds=0.05)
    assert parse_within(grammar, text.encode(), Allowance(b"", settings)) is None
    assert parse_within(grammar, b"a = 1\n" * 300, Allowance(b"", settings)).root_node.child_count == 300
