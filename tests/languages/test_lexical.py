import random

import pytest

from xref.languages.lexical import STYLES, mask, regions
from xref.model.languages import LANGUAGES

ONE_OF_EACH_STYLE = list({row.style: row.name for row in LANGUAGES.values() if row.style}.values())


# In the expected text, `~` stands for a blanked byte.
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("cpp", 'a /* " */ "/*" b // c', 'a ~~~~~~~ "~~" b ~~~~'),
        ("cpp", "0xAB'CD'EF; 1'000; L'a' u8'b' '\"' '\\''", "0xAB'CD'EF; 1'000; L'~' u8'~' '~' '~~'"),
        ("cpp", 'R"x(" /* )" )x"; a', 'R"~~~~~~~~~~~~"; a'),
        ("cpp", 'u8R"(\n)" FOUR"(" a', 'u8R"~\n~" FOUR"~" a'),
        ("c", "// a \\\nb\nc", "~~~~~\\\n~\nc"),
        ("c", '"a\\\nb" c', '"~\\\n~" c'),
        ("c", "#error don't /* a */ can't\nb", "#error don't ~~~~~~~ can't\nb"),
        ("c", "#if 0\nthe 'rest\n#endif\n'a'", "#if 0\nthe 'rest\n#endif\n'~'"),
        ("c", 'a "open\nb /* open\nc', 'a "~~~~\nb ~~~~~~~\n~'),
        ("c", "case'\"': /*/ a */ b", "case'~': ~~~~~~~~ b"),
        ("python", "'''a'\n#''' b # c", "'''~~\n~''' b ~~~"),
        ("python", 'f"{a[\'k\']:>{w}} {{b}}" if"{c}"', 'f"~a[\'~\']~~~w~~~~~~~~" if"~~~"'),
        ("rust", "fn f<'a>(x: &'a u8) { 'x' }", "fn f<'a>(x: &'a u8) { '~' }"),
        ("rust", 'r#"a"b"# /* /* */ */ c', 'r#"~~~"# ~~~~~~~~~~~ c'),
        ("go", "`a\\` b", "`~~` b"),
        ("java", '"""\n"a""" b', '"""\n~~""" b'),
        ("javascript", 'x = /"/; a / b / c; `t${d}`', "x = /~/; a / b / c; `~~{d}`"),
        ("shell", "echo $# \\' \"a $b\" 'c $d' # e", "echo $# \\' \"~~$b\" '~~~~' ~~~"),
        ("shell", "cat <<END\nit's\nEND\n$((1<<n))\nb", "cat <<END\n~~~~\nEND\n$((1<<n))\nb"),
        ("cmake", 'a("b${c}") #[[\n]] d', 'a("~${c}") ~~~\n~~ d'),
        ("kotlin", '"a $b ${c("d")}" /* /* */ */ e', '"~~~b~~{c("~")}" ~~~~~~~~~~~ e'),
        ("csharp", '@"a\\" $"b{c}" d', '@"~~" $"~{c}" d'),
        ("swift", '"a\\(b)" #"c"d"# e', '"~~(b)" #"~~~"# e'),
        ("scala", 's"a$b" "$c" \'d', 's"~~b" "~~" \'d'),
        ("ruby", "a = /'/ + %w(b) # c\nd / e / f", "a = /~/ + %w(~) ~~~\nd / e / f"),
        ("ruby", "<<-END\n it's #{a}\n END\nb", "<<-END\n~~~~~~~{a}\n END\nb"),
        ("perl", "$#a; s/'/b/; \"c $d\";\n=pod\n'\n=cut\ne", '$#a; s/~~~/; "~~$d";\n~~~~\n~\n~~~~\ne'),
        ("php", "<p>'</p><?php a(\"b $c\") ?>'", '<~~~~~~~<?php a("~~$c") ?>~'),
        ("lua", "a [=[ ]] ]=] --[==[\n]==] b", "a [=[~~~~]=] ~~~~~~\n~~~~ b"),
        ("fortran", "C it's\n      call a", "~~~~~~\n      call a"),
        ("fortran", "program p\nc = 'a&\n&b' ! d", "program p\nc = '~~\n~~' ~~~"),
        ("systemverilog", "8'h0 + 'x // a", "8'h0 + 'x ~~~~"),
        ("yaml", "a: it's b#c # d", "a: it's b#c ~~~"),
        ("text", 'a // "b"', 'a // "b"'),
    ],
)
def test_mask(language, text, expected):
    assert mask(text.encode(), language).decode() == expected.replace("~", " ")


def test_regions_hold_their_delimiters():
    assert regions(b'a "b" /* c */', "c") == [(2, 5, "string"), (6, 13, "comment")]


@pytest.mark.parametrize("language", ONE_OF_EACH_STYLE)
def test_mask_and_regions_agree_on_any_text(language):
    pieces = [*"\"'`\\/*#{}()[]$<\n fRr=-!aé", '"""', "//", "<<E\n", "\nE\n", "<!--", 'R"(', 'f"{']
    generator = random.Random(language)
    for _ in range(400):
        text = "".join(generator.choices(pieces, k=generator.randrange(30))).encode()
        masked, found = mask(text, language), regions(text, language)
        bounds = [bound for start, end, _ in found for bound in (start, end)]
        assert bounds == sorted(bounds), text
        inside = {at for start, end, _ in found for at in range(start, end)}
        for at, (before, after) in enumerate(zip(text, masked, strict=True)):
            assert before == after or (at in inside and after == ord(" ") and before != ord("\n")), text


def test_every_style_is_used_and_exists():
    assert {row.style for row in LANGUAGES.values()} | {"fixed_fortran"} == {"", *STYLES}
