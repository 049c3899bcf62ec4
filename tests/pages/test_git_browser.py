"""The pages about history, in a real browser. Any message on its console fails the test."""

# ruff: noqa: F401, F811  (The fixtures of the other browser tests.)
import re

import pytest
from playwright.sync_api import expect

from tests.history.story import tell_story
from tests.pages.test_browser import arrives, context, page, served
from tests.support import index_tree


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    return tell_story(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def site(story):
    with served(story.index) as address:
        yield address


def test_ticks_on_two_pages_compare_that_pair_also_on_a_phone(page, story):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("history/src?limit=2")
    expect(page.locator(".byline").first).to_be_visible()
    expect(page.locator(".byline").first).to_contain_text(re.compile(r"Author One, \w"))
    page.get_by_label(f"Compare to {story.at.rename[:8]}").check()
    page.get_by_text("Older").click()
    page.get_by_label(f"Compare from {story.at.edit[:8]}").check()
    page.get_by_role("button", name="Compare").click()
    arrives(page, rf"diff/src\?(?=.*r1={story.at.edit})(?=.*r2={story.at.rename}).*")
    expect(page.locator("#changes")).to_contain_text(re.compile(r"added\s+bound"))
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_from_a_name_in_a_commit_to_its_history_and_the_line_before(page, story):
    page.goto(f"commit/?r={story.at.edit}")
    expect(page.locator("#affected")).to_contain_text("checks_start")
    page.locator(".text.removed a", has_text="legacy").click()
    arrives(page, r"xref/src/util\.cc\?r=\w+#4")
    page.goto("xref/src/bounds.cc")
    page.locator('[id="42"] a', has_text="bound").hover()
    page.locator("#hover-card").get_by_text("History").click()
    expect(page.locator("#revisions .chip.moved")).to_have_count(2)
    page.get_by_text("Diff").first.click()
    page.locator(".text.removed a", has_text="LIMIT").first.hover()
    expect(page.locator("#hover-card")).to_contain_text("#define LIMIT 9")
    page.goto("xref/src/bounds.cc?a=true")
    page.locator('[id="44"] a.before').dispatch_event("click")
    arrives(page, f"r={story.at.rename}&a=true#4")


def test_the_ignore_list_has_a_switch(page, story):
    page.goto(f"xref/tool.py?a=true&r={story.at.format}")
    expect(page.locator("#src")).not_to_contain_text(re.compile(r"Reformat[^\n]*if a"))
    page.locator("#ignore-revs-switch").click()
    expect(page.locator('[id="2"] .blame')).to_contain_text("Reformat")
    expect(page.locator("#ignore-revs-switch")).to_have_text("Pass over them")


def test_old_folders_and_changes_that_no_line_shows(page, story):
    page.goto("xref/gone/old.c?r=rel@2")
    page.locator(".crumbs a").first.click()
    page.locator("#dirlist").get_by_text("gone/").click()
    expect(page.locator("#dirlist a")).to_have_text(["old.c"])
    page.goto("diff/odd?r1=rel@2&r2=HEAD")
    expect(page.locator(".changed", has_text="ends.txt")).to_contain_text("from LF to CRLF")
    expect(page.locator(".changed", has_text="run.sh")).to_contain_text("to an executable")
    expect(page.locator(".changed", has_text="wide.c").locator("mark")).to_have_text(["2", "3"])
    page.goto("diff/odd/impl.cc?r1=fix/%2312&r2=HEAD")
    expect(page.locator("main")).to_contain_text("No line differs")


def test_found_commits_are_counted_and_leave_the_files_in_sight(page):
    page.goto("search?q=hist:*a* OR hist:fix")
    expect(page.locator(".commits header")).to_have_text("6 commits")
    expect(page.locator(".results").first).to_be_in_viewport()
    page.get_by_text("All 6 commits").click()
    expect(page.locator(".commits a")).to_have_count(6)


def test_a_shallow_clone_says_where_it_ends(page, story, tmp_path):
    story.repo.git("clone", "--depth=1", story.repo.root.as_uri(), tmp_path / "tree")
    with served(index_tree(tmp_path / "tree", tmp_path)) as address:
        page.goto(f"{address}xref/src/fill.cu?a=true")
        page.get_by_text("or earlier").click()
        expect(page.locator("main .notice")).to_contain_text("--unshallow")
        expect(page.locator(".changed")).to_have_count(0)
