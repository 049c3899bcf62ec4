"""Marks stand where they say, and a jump that goes wrong fails its test."""

import pytest

from tests.navigate.markup import build, check


@pytest.mark.parametrize(
    ("marked", "plain", "column"),
    [
        ("a.name@1→2;", "a.name;", 3),
        ("a+@1→2b", "a+b", 2),
        ("a <<=@1→2 b", "a <<= b", 3),
        ("a <=>@1→2 b", "a <=> b", 3),
        ("p->@1→2x", "p->x", 2),
        ("f()(@1→2 3)", "f()( 3)", 4),
        ("v[@1→2i]", "v[i]", 2),
        ("n = 4_KiB@1→2;", "n = 4_KiB;", 5),
        ("n = 1.5_km@1→2;", "n = 1.5_km;", 5),
        ("n = 4‹_KiB›@1→2;", "n = 4_KiB;", 6),
        ("p->‹~Box›@1→2();", "p->~Box();", 4),
        ("p->~Box@1→2();", "p->~Box();", 5),
        ("f.operator()@1→2();", "f.operator()();", 3),
        ("f.operator@1→2+(g);", "f.operator+(g);", 3),
    ],
)
def test_any_token_takes_marks(tmp_path, marked, plain, column):
    built = build(tmp_path, f"//- a.cpp\n{marked}")
    assert (tmp_path / "tree/a.cpp").read_text() == plain
    assert built[1].column == column
    assert [jump[1:] for jump in built.jumps] == [(built[1], "2")]


@pytest.mark.parametrize("line", ["a →1 b", "a→b"])
def test_a_stray_mark_is_refused(tmp_path, line):
    with pytest.raises(AssertionError, match="malformed"):
        build(tmp_path, f"//- a.cpp\n{line}")


@pytest.mark.parametrize(
    ("use", "holds"),
    [
        ("unknown().size→~1,2", True),
        ("unknown().absent→~1", True),
        ("unknown().size→~1", False),
        ("A().size→~1,2", False),
        ("A().size→1", True),
        ("A().size→2", False),
        ("A().size→?1", False),
        ("A().size→-", False),
    ],
)
def test_what_a_jump_must_offer(tmp_path, use, holds):
    text = f"""
    //- a.cpp
    struct A {{ int size@1; }};
    struct B {{ int size@2; }};
    int f() {{ return {use}; }}
    """
    if holds:
        check(tmp_path, text)
    else:
        with pytest.raises(AssertionError, match="gave"):
            check(tmp_path, text)
