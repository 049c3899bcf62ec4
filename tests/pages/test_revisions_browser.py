"""Revisions in a real browser. Any message on its console fails the test."""

# ruff: noqa: F401, F811  (The fixtures of the other browser tests.)
import pytest
from playwright.sync_api import expect

from tests.pages.test_browser import arrives, context, name, page, served
from tests.revisions.releases import releases


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(releases(tmp_path_factory.getbasetemp()).index) as address:
        yield address


def switch(page, typed):
    page.keyboard.press("v")
    page.keyboard.type(typed)
    page.keyboard.press("Enter")


def test_names_the_finder_and_suggestions_stay_in_the_revision(page):
    page.goto("xref/app/old.cpp?r=v1.1")
    name(page, 3, "scale").click()
    arrives(page, r"xref/lib/geo\.cpp\?r=v1\.1#5")
    page.keyboard.press("t")
    page.keyboard.type("gone")
    page.keyboard.press("Enter")
    arrives(page, r"xref/lib/gone\.cpp\?r=v1\.1")
    page.locator("#query-box").fill("leg")
    page.locator("#query-suggestions").get_by_text("legacy").click()
    arrives(page, r"search\?r=v1\.1&q=legacy")


def test_the_picker_keeps_the_line_and_the_panel(page):
    page.goto("xref/lib/geo.cpp?r=v1.0#6")
    name(page, 6, "scale").click()
    page.locator("#side-panel").get_by_text("Timeline").click()
    expect(page.locator("#side-panel .chip.moved")).to_be_visible()
    switch(page, "v1.10")
    arrives(page, r"xref/lib/more\.cpp\?panel=.*timeline.*&r=v1\.10#3")
    page.locator("#side-panel").get_by_text("geo.cpp:6").click()
    arrives(page, r"xref/lib/geo\.cpp\?r=v1\.0&panel=.*#6")
    expect(page.locator("#revision-link")).to_have_text("v1.0")
    page.keyboard.press("Escape")
    name(page, 7, "legacy").click()
    expect(page.locator("#side-panel h1")).to_contain_text("legacy")
    switch(page, "v1.2")
    expect(page.locator("#side-panel")).to_contain_text("geo::legacy is not in v1.2")
