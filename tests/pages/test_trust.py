"""Ways in which a page could mislead, tried in one browser on one server whose tree is edited meanwhile."""

import re
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.pages.proxy import behind_nginx
from tests.pages.test_browser import arrives, context, name, served  # noqa: F401
from tests.repositories import Repo
from tests.support import index_tree, write_tree
from web.pages import paging
from xref import budget

FILLER = "  step();\n" * 40
WIDE = "  int far = " + "1 + " * 70 + "target();\n"
JUMPS = (
    f"int target_list() {{\n{FILLER}}}\nint target() {{\n#ifdef FAST\n{FILLER}#else\n  slow();\n#endif\n}}\n"
    f"void caller() {{\n{FILLER}{WIDE}{FILLER}}}\n"
)
EDITED = "int alpha() { return 1; }\nint omega() { return 2; }\nint a = alpha();\nint b = omega();\n"
FILES = {
    "xref.toml": "[projects.red]\n[projects.blue]\n[projects.history]\n",
    "red/mesh.cpp": "namespace geo { struct Mesh {\n  int faces() { return cudaCopyAsync(); }\n}; }\n",
    "red/all.h": "#include <red/mesh.h>\n",
    "red/jumps.cpp": JUMPS,
    "red/edited.cpp": EDITED,
    "red/needle.txt": "\n",
    **{f"red/many/f{n:02}.c": f"needle({n % 50});\n" * 11 + "// a pin\n" * (n % 5 > 0) for n in range(54)},
    "blue/b.c": "int needle, pin;\n",
    "history/h.c": "int needle;\nint use(void) { return needle; }\n",
    "blue/pad.cu": "k<<<g,\n  b>>>(cudaMain);\npad(out, 0, n,\n  1);\n",
    "blue/pad.hip": "hipLaunchKernelGGL((k), dim3(g),\n  dim3(b), 0, 0, hipMain);\npad(out, n, 0,\n  1);\n",
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("trust")
    repo = Repo(scratch / "tree")
    revision = repo.commit("Start", FILES)

    def edit(text):
        write_tree(repo.root, {"red/edited.cpp": text}) if text else (repo.root / "red/edited.cpp").unlink()
        index_tree(repo.root, scratch)

    return SimpleNamespace(index=index_tree(repo.root, scratch), revision=revision, edit=edit)


@pytest.fixture(scope="module")
def site(tree):
    """Under a prefix that is also the name of a route."""
    with served(tree.index, "/xref") as address:
        yield address


@pytest.fixture(scope="module")
def tab(context):  # noqa: F811
    return context.new_page()


@pytest.fixture
def page(tab):
    errors = []

    def note(error):
        errors.append(str(error))

    tab.on("pageerror", note)
    yield tab
    tab.remove_listener("pageerror", note)
    assert errors == []


def search(page, query, **arguments):
    page.goto(f"search?{urlencode({'q': query, **arguments})}")


def files(page):
    return page.locator("td.f > a")


def test_a_suggestion_for_a_term_in_the_middle_finds_the_symbol(page):
    page.goto("help")
    box = page.locator("#query-box")
    box.fill("geo::Mesh::f lang:cpp")
    box.evaluate("box => box.setSelectionRange(12, 12)")
    page.keyboard.type("a")
    page.get_by_role("option", name="geo::Mesh::faces").click()
    expect(page.locator(".definitions b")).to_have_text("geo::Mesh::faces")
    expect(box).to_have_value("geo::Mesh::faces lang:cpp")


def test_the_total_the_rows_and_the_pager_agree(page):
    search(page, "needle path:many")
    expect(page.locator("#total")).to_have_text("50 files and 4 copies")
    expect(page.locator(".facets a").first).to_have_text("C50")
    page.locator(".pager a:not([rel])").last.click()
    expect(page.locator("#shown")).to_contain_text("26–50")
    expect(page.locator(".pager [rel=next]")).to_have_count(0)


def test_a_count_is_a_stated_bound_until_it_is_true(page):
    assert "At least 3 files" in page.request.get("search?q=pin+in:comment&limit=2").text()
    search(page, "pin in:comment", limit=2, offset=4)
    expect(page.locator("#total")).to_have_text("40 files and 3 copies")
    expect(page.locator(".facets a").first).to_have_text("C40")


def test_a_search_that_runs_out_of_time_offers_to_go_on(page, monkeypatch):
    monkeypatch.setattr(budget, "PAGE_SECONDS", -1)
    search(page, "/int ne.dle/")
    expect(page.locator("#results")).not_to_contain_text(re.compile(r"No file holds|\d files"))
    page.get_by_role("link", name="Search on").click()
    expect(files(page)).to_have_count(2)


def test_after_back_the_controls_follow_the_address(page):
    search(page, "int needle", within="blue")
    folder, literal = page.locator("[name=within]"), page.locator("[name=literal]")
    for control, ending in ((folder, r"\?q=int\+needle"), (literal, "literal=true")):
        page.locator(".switch", has=control).click()
        arrives(page, ending)
        page.go_back()
        expect(folder).to_be_checked()
        expect(literal).not_to_be_checked()
    page.locator("#query-box").fill("pin")
    page.keyboard.press("Enter")
    arrives(page, r"\?q=pin&within=blue")


def test_what_was_plainly_meant_is_found_or_linked(page):
    search(page, "cuda.*Async")
    page.locator(".alternatives a").first.click()
    expect(page.locator(".hit mark")).to_have_text("cudaCopyAsync")
    search(page, "lang:cpp -path:(mesh|jumps|edited)")
    expect(files(page)).to_have_text(["all.h"])
    search(page, "/for (int/")
    expect(page.get_by_role("alert")).to_contain_text("at column 6, the regex is not valid at `(int`")


def test_the_projects_of_an_old_link_stay_picked_when_a_folder_is_dropped(page):
    page.goto("search?q=int+needle+-pin&project=blue&project=history&n=1000")
    expect(files(page)).to_have_text(["h.c"])
    expect(page.locator("#project-picker summary")).to_have_text("2 projects")
    search(page, "needle", project="red", within="red/many", limit=1)
    page.locator(".pagetitle .chip").click()
    arrives(page, r"\?q=needle&project=red&limit=1")


def test_the_advanced_form_comes_back_with_its_error(page):
    page.goto("advanced")
    page.locator("#project").select_option("blue")
    page.locator("#field-full").fill("(int")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is not closed")
    expect(page.locator("#field-full")).to_have_value("(int")
    page.locator("#field-full").fill("path:b.c")
    page.keyboard.press("Enter")
    expect(files(page)).to_have_text(["b.c"])
    expect(page.locator("#project-picker summary")).to_have_text("blue")


def test_stepping_goes_on_from_where_one_was(page):
    search(page, "needle", limit=1)
    page.keyboard.press("j")
    page.locator(".definitions a").last.focus()
    page.keyboard.press("j")
    expect(page.locator(":focus")).to_have_text("red/needle.txt")
    search(page, "needle path:many", limit=2, offset=4, sort="path")
    page.locator("a.all").last.click()
    page.get_by_role("link", name="All files").click()
    expect(page.locator(":focus")).to_have_attribute("href", re.compile("f05.c#1$"))
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    arrives(page, "f05.c#2")
    page.go_back()
    page.keyboard.press("j")
    expect(page.locator(":focus")).to_have_attribute("href", re.compile("f05.c#3$"))


def test_a_file_that_is_edited_under_its_page_says_so(page, tree):
    page.goto("xref/red/edited.cpp")
    tree.edit(f"// one more\n{EDITED}")
    name(page, 4, "omega").click()
    expect(page.locator("#outdated")).to_contain_text("This file has changed")
    expect(page.locator("#hover-card")).to_be_hidden()
    in_a_new_tab = page.request.get(name(page, 4, "omega").evaluate("link => link.href"))
    assert in_a_new_tab.status == 409 and "as it is now" in in_a_new_tab.text()
    page.locator("#outdated a").click()
    name(page, 5, "omega").click()
    arrives(page, "edited.cpp#3")
    tree.edit(None)
    name(page, 4, "alpha").hover()
    expect(page.locator("#outdated")).to_contain_text("This file is gone")
    tree.edit(EDITED)


def test_a_page_is_made_of_one_version_though_the_file_changes_meanwhile(page, tree, monkeypatch):
    read = tree.index.read

    def read_then_edit(*arguments, **options):
        excerpt = read(*arguments, **options)
        tree.edit("int other;\n")
        return excerpt

    monkeypatch.setattr(tree.index, "read", read_then_edit)
    page.goto("xref/red/edited.cpp")
    expect(page.locator(".outline a")).to_have_text(["alpha", "omega", "a", "b"])
    assert [symbol.name for symbol in tree.index.outline("red/edited.cpp").symbols] == ["other"]
    tree.edit(EDITED)


def test_back_from_a_link_in_a_card_returns_to_the_place_one_left(page):
    page.goto("xref/red/jumps.cpp#129-131")
    name(page, 130, "target").hover()
    link = page.locator("#hover-card footer a").first
    link.hover()
    view = "[scrollY, document.getElementById('src').scrollLeft]"
    left = page.evaluate(view)
    link.click()
    arrives(page, "#43")
    page.evaluate("document.getElementById('src').scrollLeft = 0")
    page.go_back()
    arrives(page, "#129-131")
    expect(page.locator(".chosen")).to_have_count(3)
    assert page.evaluate(view) == left and left[1] > 500

    page.locator("a.l[name='128']").click()
    name(page, 130, "target").hover()
    link.click()
    page.go_back()
    arrives(page, "#130")


def test_the_outline_goes_to_the_exact_name_and_the_sticky_line_describes_the_marked_one(page):
    page.goto("xref/red/jumps.cpp")
    page.keyboard.type("otarget\n")
    arrives(page, "#43")
    expect(page.locator("#current-scope b")).to_have_text("target")
    expect(page.locator(".outline [aria-current]")).to_have_text("target")
    page.evaluate("location.hash = 86")
    expect(page.locator("#current-scope .condition")).to_have_text("#if !defined(FAST)")


def test_a_pasted_place_is_opened_with_all_of_its_range(page, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_LINES", 50)
    page.goto("help")
    page.keyboard.press("t")
    page.locator("#file-finder input").fill("/home/me/red/jumps.cpp:48-53")
    page.keyboard.press("Enter")
    expect(page.locator(".chosen")).to_have_count(6)
    page.goto("find?q=./red/jumps.cpp:99:6:")
    page.locator("main .found a").click()
    expect(page.locator(".chosen")).to_have_id("99")
    page.goto("xref/red/jumps.cpp#45-120")
    expect(page.locator(".chosen")).to_have_count(56)
    page.locator(".pager [rel=next]").first.click()
    expect(page.locator(".chosen").first).to_have_id("51")


def test_behind_nginx_with_the_prefix_kept_and_stripped(browser, site):
    with behind_nginx(site) as addresses, browser.new_context(ignore_https_errors=True) as visitor:
        page = visitor.new_page()
        for address in addresses:
            page.goto(f"{address}search?full=use")
            arrives(page, re.escape(f"{address}xref/history/h.c#2"))
            name(page, 2, "needle").click()
            arrives(page, "h.c#1")
            for path, mark in (
                ("xref/history/", "dirlist"),
                ("history/history/h.c", "revisions"),
                ("xref/", "crumbs"),
            ):
                assert mark in page.request.get(address + path).text()
            assert "examples" in page.request.get(address).text()


@pytest.mark.parametrize("path", ["red/all.h", "history/h.c"])
def test_a_stripped_prefix_is_told_without_the_proxys_help(page, path):
    assert f'data-path="{path}"' in page.request.get(path).text()


def test_a_permalink_marks_the_same_code_below_lines_that_are_not_committed(page, tree):
    tree.edit(f"// one\n// two\n{EDITED}")
    page.goto("xref/red/edited.cpp#1")
    page.locator("#permanent-link").click()
    expect(page.locator("#page-toast")).to_contain_text("not committed")
    page.locator("a.l[name='4']").click()
    page.locator("a.l[name='5']").click(modifiers=["Shift"])
    marked = [text[1:] for text in page.locator(".chosen").all_text_contents()]
    page.locator("#permanent-link").hover()
    expect(page.locator("#permanent-link")).to_have_attribute("href", re.compile(f"r={tree.revision}#2-3$"))
    page.keyboard.press("y")
    arrives(page, "#2-3")
    assert [text[1:] for text in page.locator(".chosen").all_text_contents()] == marked
    tree.edit(EDITED)


def test_twins_differ_in_what_is_no_rename(page):
    page.goto("twin/blue/pad.cu")
    expect(page.locator(".facts")).to_contain_text("1 line changed")
    expect(page.locator(".text.removed")).to_have_text("pad(out, 0, n,")
