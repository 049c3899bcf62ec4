import random
import re
from html import unescape

import pytest
from bs4 import BeautifulSoup

from web.pages.diffs import changed_spans
from web.pages.highlight import highlight, snippet
from web.pages.hits import window
from web.pages.paging import PAGE_LINES, page_of_line

PIECES = [
    *" \t\n\n\"'`\\(<>&#{}",
    "/*",
    "*/",
    "//",
    '"""',
    'R"(',
    "if",
    "amp",
    "lt",
    "é",
    "张",
    "😀",
    "1.5e+3",
    "x",
]
PIECES += ["#include <a.h>", '#include "b.h"', "<script>", "&amp;", "f'{", "key: ", "$x"]
LANGUAGES = ["cpp", "python", "rust", "javascript", "shell", "yaml", "markdown", "objc", "html", "text"]


def plain(html):
    return unescape(re.sub(r"</?(?:a|span|mark)\b[^<>]*>", "", html))


def random_lines(generator):
    return "".join(generator.choices(PIECES, k=generator.randrange(40))).split("\n")


@pytest.mark.parametrize("language", LANGUAGES)
def test_text_survives_and_each_link_names_its_own_place(language):
    generator = random.Random(language)
    for _ in range(120):
        lines = random_lines(generator)
        html = highlight(lines, language, linked=True)
        assert [plain(line) for line in html] == lines
        for line in html:
            assert line.count("<span") == line.count("</span>")
            assert not re.search(r"<(?!/?(a|span)\b)", line)
        for line, column, name in re.findall(r'<a [^>]*?at=(\d+):(\d+)">(\w+)<', "".join(html)):
            assert lines[int(line) - 1][int(column) - 1 :].startswith(name)


@pytest.mark.parametrize("language", ["cpp", "python"])
def test_a_later_page_is_coloured_as_in_the_whole_file(language):
    generator = random.Random(1)
    for _ in range(200):
        lines = random_lines(generator)
        cut = generator.randrange(len(lines))
        later = highlight(lines[cut:], language, first_line=cut + 1, lead_in=lines[:cut], linked=True)
        whole = highlight(lines, language, linked=True)[cut:]
        assert [re.sub(r'<span class=".">\s*</span>', "", line) for line in later] == [
            re.sub(r'<span class=".">\s*</span>', "", line) for line in whole
        ]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_snippet_keeps_its_text_and_marks_exactly_the_span(language):
    generator = random.Random(language)
    for _ in range(120):
        text = max(random_lines(generator), key=len) + "end"
        first = generator.randrange(1, len(text) + 1)
        last = generator.randrange(first + 1, len(text) + 2)
        html = str(snippet(text, language, [(first, last)]))
        assert plain(html) == text
        assert unescape(re.search("<mark>(.*)</mark>", html)[1]) == text[first - 1 : last - 1]


def test_colours():
    (line,) = highlight(['if (f(x) > 0x1F) return "a"; // b'], "cpp", linked=True)
    found = [(tag.name, tag.get("class"), tag.text) for tag in BeautifulSoup(line, "html.parser").find_all()]
    assert found == [
        ("span", ["k"], "if"),
        ("a", ["f"], "f"),
        ("a", None, "x"),
        ("span", ["n"], "0x1F"),
        ("span", ["k"], "return"),
        ("span", ["s"], '"a"'),
        ("span", ["c"], "// b"),
    ]


def test_an_include_is_a_link_but_not_inside_a_comment():
    html = highlight(["#include <a/b.h>", "/*", '#include "c.h"', "*/"], "c", linked=True)
    assert 'href="?at=1:11">&lt;a/b.h&gt;</a>' in html[0]
    assert "<a" not in html[2]


def test_names_in_a_file_without_a_grammar_are_links():
    (line,) = highlight(["CUDA: search_cuda"], "yaml", linked=True)
    assert line.startswith('<span class="t">CUDA</span>') and 'href="?at=1:7">search_cuda<' in line


def test_invisible_and_reordering_characters_are_shown():
    assert plain(highlight(["a\x1b[0m /* \u202e */"], "c")[0]) == "a␛[0m /* \ufffd */"


def test_a_huge_line_is_cut_and_says_so():
    (line,) = highlight(["x" * 5_000_000], "c", linked=True)
    assert len(line) < 11_000 and "4,990,000 more characters" in line


@pytest.mark.parametrize("column", [1, 5, 120, 131, 500, 995])
def test_the_window_on_a_long_line_holds_the_match(column):
    start, end = window(1000, 4, [(column, column + 6)])
    assert start <= column - 1 and column + 5 <= end and end - start <= 130


@pytest.mark.parametrize(
    ("lines", "size"), [(0, 0), (1, 5_000_000), (PAGE_LINES + 1, 9000), (400_000, 20_000_000)]
)
def test_each_line_lies_on_its_page(lines, size):
    for line in {1, lines // 2, lines} - {0} if lines else ():
        page = page_of_line(line, lines, size)
        assert page.first_line <= line <= page.last_line
    past_the_end = page_of_line(lines + 10**6, lines, size)
    assert past_the_end.number == past_the_end.count and past_the_end.last_line == lines


def test_only_similar_lines_are_compared_word_by_word():
    assert changed_spans("f(a, b);", "f(a, count);") == ([(6, 7)], [(6, 11)])
    assert changed_spans("return 1;", "while(x){y();}") == ([], [])
