"""Diagrams and the panel's counts, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.links.test_questions import FILES
from tests.pages.test_browser import arrives, context, page, served  # noqa: F401
from tests.support import make_index


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(make_index(tmp_path_factory.mktemp("diagrams"), FILES, link=True)) as address:
        yield address


def test_from_the_panel_through_a_diagram_by_keyboard(page):  # noqa: F811
    page.goto("symbol/lib/shape.cpp?at=2:5&tab=callers")
    expect(page.locator(".variants b")).to_have_text("2 calls")
    page.get_by_role("link", name="Diagram").click()
    names = page.locator(".node > a:first-child > text:not(.where)")
    expect(names).to_have_text(["leaf", "Square::area", "near"])
    for key in ("j", "j", "j", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(names).to_have_text(["leaf", "Square::area", "near", "far", "run"])
    expect(page.get_by_label("Close near")).to_be_focused()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    arrives(page, "xref/app/main.cpp#4")
    page.go_back()
    expect(names).to_have_count(5)
