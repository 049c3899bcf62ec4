import itertools
import random
import re

import pytest

from xref.languages import conditions
from xref.languages.lexical import mask


def conditions_of(source):
    """The condition at each word that starts with `at_`."""
    text = source.encode()
    ranges = conditions.scan(text, mask(text, "cpp"))
    assert all(a.end <= b.start for a, b in itertools.pairwise(ranges))
    return [conditions.condition_at(ranges, found.start()) for found in re.finditer(rb"\bat_", text)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("at_\n#ifdef A\nat_\n#else\nat_\n#endif\nat_", [None, "defined(A)", "!defined(A)", None]),
        ("#ifndef A\nat_\n#else\nat_\n#endif", ["!defined(A)", "defined(A)"]),
        (
            "#if A || B\nat_\n#elif V >= 3\nat_\n#else\nat_\n#endif",
            ["A || B", "!(A || B) && V >= 3", "!(A || B) && !(V >= 3)"],
        ),
        ("#if A || B\n#if defined C\nat_\n#endif\nat_\n#endif", ["(A || B) && defined(C)", "A || B"]),
        ("#if !A && B\n#else\nat_\n#endif", ["!(!A && B)"]),
        ("#if !(A) || (B)\n#else\nat_\n#endif", ["!(!(A) || (B))"]),
        ("#ifdef A\n#elifdef B\nat_\n#elifndef C\n#endif", ["!defined(A) && defined(B)"]),
        ("  #  if A && /* why */ \\\n  B // note\nat_\n#endif", ["A && B"]),
        ('#if __has_include("a.h")\nat_\n#endif', ['__has_include("a.h")']),
        ("#if 0\nat_\n#else\nat_\n#endif", ["0", None]),
        ("#if A\n#if at_B\n#endif\n#endif", ["A"]),
        ('/*\n#if A\n*/ at_\nauto s = R"(\n#if B\n)"; at_', [None, None]),
        ("#define S(ifdef) \\\n  f(#ifdef)\nat_", [None]),
        ("#endif\n#else\nat_\n#if A\nat_", [None, "A"]),
        ("#ifndef A_H\n#define A_H\nat_\n#ifdef B\nat_\n#endif\n#endif", [None, "defined(B)"]),
        ("#if !defined(A_H) || defined(AGAIN)\n#define A_H\nat_\n#endif\n#include <b.h>", [None]),
        ("#ifndef A_H\n#include <b.h>\n#define A_H\nat_\n#endif\n", [None]),
        ("#ifndef at_N\n#define at_N 4\n#endif", [None, "!defined(at_N)"]),
        ("#ifndef A\n#define A\nat_\n#else\n#endif", ["!defined(A)"]),
    ],
)
def test_condition_in_force(source, expected):
    assert conditions_of(source) == expected


@pytest.mark.parametrize(
    ("condition", "macros", "expected"),
    [
        ("defined(A)", {"A": "0"}, True),
        ("A", {"A": "0"}, False),
        ("A", {"A": None}, False),
        ("A", {"A": ""}, None),
        ("A || defined(B)", {"B": "1"}, True),
        ("A || defined(B)", {"B": None}, None),
        ("A && defined(B)", {"B": None}, False),
        ("V >= 11020 && V < 0x3000UL", {"V": "12040"}, True),
        ("V / 1000 == 12 ? 0 : 1", {"V": "12040"}, False),
        ("-7 / 2 == -3 && -7 % 2 == -1 && 010 == 8 && 1 + 2 * 3 == 7", {}, True),
        ("A", {"A": "B", "B": "A"}, None),
        ("1 / 0", {}, None),
        ("IS_ENABLED(CONFIG_X)", {"CONFIG_X": None}, False),
        ("ROCM_ENABLED()", {"ROCM_ENABLED": "1"}, True),
        ("__has_include(<a/b.h>) && A", {"A": None}, False),
        ("A +", {"A": "1"}, None),
        ("(" * 5000, {}, None),
    ],
)
def test_evaluation(condition, macros, expected):
    assert conditions.evaluate(condition, macros) is expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("defined(R)", True),
        ("R", True),
        ("A && defined(R)", True),
        ("!(!defined(R) || A)", True),
        ("R >= 50200", True),
        ("(A || defined(R)) && !A", True),
        ("A || defined(R)", False),
        ("!defined(R)", False),
        ("R < 5", False),
        ("defined(R2)", False),
        ("0 && defined(R)", False),
        (None, False),
    ],
)
def test_only_when_defined(condition, expected):
    assert conditions.only_when_defined(condition, "R") is expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("defined(A) && B", "defined(A)", 1),
        ("A", "defined(A)", 1),
        ("V >= 12", "V > 10", 1),
        ("V >= 12", "V < 11", -1),
        ("V > 10", "V >= 12", 0),
        ("f(x)", "!f(x)", -1),
        ("defined(A)", "!defined(A) && B", -1),
        ("defined(A)", "defined(B)", 0),
        (None, "A", 0),
        ("A", None, 1),
    ],
)
def test_agreement(a, b, expected):
    assert conditions.agreement(a, b) == expected


def random_test(rng, depth=2):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(["defined({})", "!defined({})", "{}", "!{}", "{} > 1"]).format(rng.choice("ABC"))
    shape = rng.choice(["{} && {}", "{} || {}", "!({} || {})", "({}) || ({})", "!({}) && ({})"])
    return shape.format(random_test(rng, depth - 1), random_test(rng, depth - 1))


def test_an_arm_holds_just_when_it_is_the_first_whose_test_does():
    rng = random.Random(7)
    for _ in range(60):
        tests = [random_test(rng) for _ in range(3)]
        arms = conditions_of("#if {}\nat_\n#elif {}\nat_\n#elif {}\nat_\n#else\nat_\n#endif".format(*tests))
        needs_a, possible = [True] * 4, [False] * 4
        for values in itertools.product([None, "0", "1", "2"], repeat=3):
            macros = dict(zip("ABC", values, strict=True))
            taken = [*(conditions.evaluate(test, macros) for test in tests), True].index(True)
            assert [conditions.evaluate(arm, macros) for arm in arms] == [n == taken for n in range(4)]
            possible[taken] = True
            needs_a[taken] &= macros["A"] is not None
        expected = [a and b for a, b in zip(needs_a, possible, strict=True)]
        assert [conditions.only_when_defined(arm, "A") for arm in arms] == expected


def test_long_chains_and_deep_nests_keep_conditions_short():
    chain = "#ifdef R\n#if V == 0\n" + "".join(f"#elif V == {n}\n" for n in range(1, 600)) + "at_\n"
    nest = "#ifdef R\n" + "".join(f"#if V{n}\n" for n in range(600)) + "at_\n"
    for source in (chain, nest):
        [condition] = conditions_of(source)
        assert len(condition) < 2 * conditions.LONGEST_CONDITION
        assert conditions.only_when_defined(condition, "R")
