"""The pages in a real browser. Any message on its console fails the test."""

import logging
import re
import threading
from contextlib import contextmanager
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.pages.conftest import PROJECT_FILES
from tests.support import make_app, make_index

expect.set_options(timeout=20_000)


@contextmanager
def served(index, prefix="/source"):
    """Under a prefix, which the scripts must keep to."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, make_app(index, prefix=prefix), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}{prefix}/"
    finally:
        server.shutdown()


@pytest.fixture(scope="module")
def site(repository):
    with served(repository.index) as address:
        yield address


@pytest.fixture(scope="module")
def context(browser, site):
    with browser.new_context(base_url=site, viewport={"width": 1280, "height": 720}) as context:
        yield context


@pytest.fixture
def page(context):
    page, complaints = context.new_page(), []
    page.on(
        "console", lambda message: message.type in ("error", "warning") and complaints.append(message.text)
    )
    page.on("pageerror", lambda error: complaints.append(str(error)))
    yield page
    page.close()
    context.clear_cookies()
    assert complaints == []


def name(page, line, text):
    return page.locator(f'[id="{line}"] a[href^="?at"]', has_text=text).first


def arrives(page, ending):
    page.wait_for_url(re.compile(f"{ending}$"))


def test_search_open_hover_jump_references_and_back(page):
    page.goto("")
    page.keyboard.type("area path:app")
    page.keyboard.press("Enter")
    expect(page.locator(".facets")).to_contain_text("C++")
    page.locator(".hit > a").first.click()
    arrives(page, "app/main.cpp#3")
    expect(page.locator(".chosen")).to_contain_text("double sum")

    name(page, 3, "area").hover()
    expect(page.locator("#hover-card pre")).to_contain_text("area(int scale)")
    expect(page.locator("#hover-card")).to_contain_text("How much paint it takes.")
    name(page, 3, "area").click()
    arrives(page, "geo/shape.cpp#3")

    name(page, 3, "area").click()
    page.locator("#side-panel .row", has_text="area(1)").click()
    arrives(page, r"app/main.cpp\?panel=.*#7")
    expect(page.locator("#side-panel .row[aria-current]")).to_contain_text("area(1)")
    page.locator("#side-panel").get_by_text("Callers").click()
    expect(page.locator("#side-panel summary").first).to_contain_text("Called by")

    page.go_back()
    arrives(page, r"geo/shape.cpp\?panel=.*#3")
    expect(page.locator("#side-panel h1")).to_contain_text("geo::Shape::area")
    page.keyboard.press("Escape")
    arrives(page, "geo/shape.cpp#3")
    page.go_back()
    arrives(page, "app/main.cpp#3")


def test_only_uses_of_the_same_symbol_light_up(page):
    page.goto("xref/app/main.cpp")
    name(page, 5, "count").hover()
    expect(page.locator(".lit")).to_have_count(3)
    expect(page.locator('[id="11"] .lit')).to_have_count(0)


def test_several_definitions_give_a_list_for_the_keyboard(page):
    page.goto("xref/app/main.cpp")
    name(page, 9, "pick").click()
    choices = page.locator(".choices a")
    expect(choices.first).to_be_focused()
    second = choices.nth(1).get_attribute("href")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    arrives(page, second)


def test_annotate_history_and_diff(page, repository):
    page.goto("xref/app/main.cpp#7")
    page.keyboard.press("a")
    arrives(page, r"\?a=true#7")
    expect(page.locator(".chosen .blame")).to_contain_text("Mend the scale")
    page.keyboard.press("h")
    expect(page.locator("#revisions tbody tr")).to_have_count(3)
    page.locator("[name=r1]").last.check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#difftable mark")).to_have_text(["0", "1"])


def test_ranges_and_permanent_links(page, repository):
    page.goto("xref/app/main.cpp")
    page.locator("a.l[name='5']").click()
    page.locator("a.l[name='3']").click(modifiers=["Shift"])
    page.keyboard.press("y")
    arrives(page, rf"\?r={repository.revisions[-1]}#3-5")
    page.reload()
    expect(page.locator(".chosen")).to_have_count(3)


@pytest.mark.parametrize("fragment", ["6301", "walk105"])
def test_a_link_lands_on_a_later_page_and_the_function_sticks(page, fragment):
    page.goto(f"xref/long.c#{fragment}")
    expect(page.locator(".chosen")).to_contain_text("walk105")
    expect(page.locator(".chosen")).to_be_in_viewport()
    page.mouse.wheel(0, 500)
    expect(page.locator("#current-scope b")).to_have_text("walk105")


def test_keys(page):
    page.goto("xref/")
    page.keyboard.press("?")
    expect(page.locator("#key-help")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("t")
    page.keyboard.type("shape.h")
    page.keyboard.press("Enter")
    arrives(page, "geo/shape.h")
    page.keyboard.press("o")
    page.keyboard.type("squ")
    expect(page.locator(".outline a:visible")).to_have_text(["Square"])
    page.keyboard.press("Enter")
    arrives(page, "#8")
    page.keyboard.press("/")
    page.keyboard.type("tota")
    expect(page.locator("#query-suggestions code").first).to_have_text("total")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    arrives(page, r"search\?q=total")
    for key in ("j", "j", "k", "Enter"):
        page.keyboard.press(key)
    arrives(page, "app/main.cpp#2")


def test_markup_in_names_source_and_messages_stays_text(page, repository, hostile):
    path, head = quote(hostile.name), repository.revisions[-1]
    for address, text in [
        ("xref/", hostile.name),
        ("search?q=hostile", hostile.script),
        (f"search?q={quote(hostile.script)}", hostile.name),
        ("find?q=script", hostile.name),
        ("history/", hostile.script),
        (f"commit/?r={head}", hostile.script),
        (f"diff/{path}?r2={repository.revisions[0]}", hostile.script),
        ("xref/app/main.cpp?a=true", hostile.script),
        (f"xref/{path}", hostile.script),
    ]:
        page.goto(address)
        expect(page.locator("#main-content")).to_contain_text(text)
        assert page.locator("body script").count() == 0
    name(page, 3, "evil").hover()
    expect(page.locator("#hover-card .doc")).to_contain_text(hostile.script)
    page.keyboard.press("r")
    expect(page.locator("#side-panel .row")).to_contain_text(hostile.script)
    assert page.evaluate("window.ran") is None


def test_an_address_cannot_fill_the_panel_with_a_raw_file(page):
    page.goto("xref/app/main.cpp?panel=symbol/../raw/README.md")
    expect(page.locator("#side-panel")).to_be_hidden()


def test_the_theme_is_remembered(page):
    page.goto("help")
    page.locator("#theme-switch").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_searching_and_jumping_on_a_phone_without_javascript(browser, site):
    page = browser.new_page(base_url=site, java_script_enabled=False, viewport={"width": 380, "height": 700})
    page.goto("")
    page.locator("#query-box").fill("area path:app")
    page.keyboard.press("Enter")
    arrives(page, "path%3Aapp")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.locator(".hit > a").first.click()
    name(page, 3, "area").click()
    arrives(page, "geo/shape.cpp#3")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_picking_projects_searches_again_when_the_list_closes(page, tmp_path):
    with served(make_index(tmp_path, PROJECT_FILES)) as address:
        page.goto(f"{address}search?q=needle")
        page.locator("#project-picker summary").click()
        page.get_by_label("red", exact=True).check()
        page.get_by_label("Filter projects").fill("BL")
        page.keyboard.press("Enter")
        arrives(page, "project=blue&project=red&q=needle")
        expect(page.locator("td.f > a")).to_have_count(2)
        page.locator("#project-picker summary").click()
        page.get_by_role("button", name="All projects").click()
        expect(page.locator("td.f > a")).to_have_count(3)
        page.wait_for_load_state("networkidle")


@pytest.mark.parametrize("key", ["/", "o", "t"])
def test_typing_in_a_box_keeps_the_place_in_the_file(page, key):
    page.goto("xref/long.c#901")
    expect(page.locator(".chosen")).to_be_in_viewport()
    place = page.evaluate("scrollY")
    page.keyboard.type(f"{key}walk")
    expect(page.locator("input:focus")).to_have_value("walk")
    assert page.evaluate("scrollY") == place


@pytest.mark.parametrize(
    "address", ["history/app/main.cpp", "commit/?r=HEAD~1", "xref/geo/", "status", "advanced"]
)
def test_a_page_fits_a_phone(page, address):
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(address)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_status_of_projects_can_be_read_on_a_phone(page, tmp_path):
    with served(make_index(tmp_path, PROJECT_FILES)) as address:
        page.set_viewport_size({"width": 320, "height": 700})
        page.goto(f"{address}status")
        source_and_errors = page.locator("#projects td:last-child").first
        assert source_and_errors.bounding_box()["width"] > 250
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_log_pasted_into_the_search_box_keeps_its_lines(page):
    page.goto("help")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate(
        "text => navigator.clipboard.writeText(text)", "Aborted\n#0  other (count=1) at app/main.cpp:11"
    )
    page.focus("#query-box")
    page.keyboard.press("ControlOrMeta+V")
    page.keyboard.press("Enter")
    page.locator("#line-2 pre a").click()
    arrives(page, "/xref/app/main.cpp#11")
