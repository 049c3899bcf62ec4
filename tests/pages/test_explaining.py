"""Cards and panels that explain, and operators under the pointer."""

import pytest
from playwright.sync_api import expect

from tests.explain.tree import FILES, place
from tests.pages.test_browser import arrives, context, name, page, served  # noqa: F401
from tests.support import make_index

# The middle of a column, which counts code points from the end of the line's number.
_FIND_POINT = """([line, column]) => {
  const walker = document.createTreeWalker(document.getElementById(line), NodeFilter.SHOW_TEXT);
  walker.nextNode();
  while (walker.nextNode()) {
    const letters = [...walker.currentNode.data];
    if (column <= letters.length) {
      const range = new Range(), start = letters.slice(0, column - 1).join("").length;
      range.setStart(walker.currentNode, start);
      range.setEnd(walker.currentNode, start + 1);
      const box = range.getBoundingClientRect();
      return [box.x + box.width / 2, box.y + box.height / 2];
    }
    column -= letters.length;
  }
}"""
_LIT = "[...(CSS.highlights.get('lit') ?? [])].map(String)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(make_index(tmp_path_factory.mktemp("explaining"), FILES)) as address:
        yield address


@pytest.fixture
def tab(page):  # noqa: F811
    page.goto("xref/main.cpp")
    return page


def point(tab, marked):
    return tab.evaluate(_FIND_POINT, [place(marked).line, place(marked).column])


def test_auto_shows_its_steps(tab):
    tab.mouse.move(*point(tab, "auto head"))
    expect(tab.locator("#hover-card .steps code")).to_have_text(["auto", "Element", "T", "float"])
    tab.locator("#hover-card .steps a", has_text="vec.h:4").click()
    arrives(tab, "xref/vec.h#4")


def test_a_macro_shows_its_expansion_as_text(tab):
    name(tab, 9, "CHECK").hover()
    expect(tab.locator("#hover-card .expansion")).to_contain_text('sizeof("<b>```")')
    assert tab.locator("#hover-card .expansion b").count() == 0
    tab.locator("#hover-card footer a", has_text="Expansion").click()
    expect(tab.locator("#side-panel .expansion")).to_contain_text("} while (0)")


@pytest.mark.parametrize(
    ("marked", "line"),
    [("a |+ b", 9), ("log <|<", 16), ("a|[n]", 11), ("twice|(n", 17), ("del|ete", 16), ("4_K|iB", 18)],
)
def test_a_click_on_an_operator_jumps(tab, marked, line):
    tab.mouse.click(*point(tab, marked))
    arrives(tab, f"xref/vec.h#{line}")


def test_an_operator_has_a_card_and_lights_its_uses(tab):
    tab.mouse.move(*point(tab, "log |<<"))
    expect(tab.locator("#hover-card b")).to_have_text("geo::Log::operator<<")
    for _ in range(100):
        if len(tab.evaluate(_LIT)) == 2:
            break
        tab.wait_for_timeout(100)
    assert tab.evaluate(_LIT) == ["<<", "<<"]
    tab.keyboard.press("r")
    expect(tab.locator("#side-panel mark")).to_have_text(["operator<<", "<<", "<<"])


def test_a_built_in_operator_shows_nothing_and_text_can_be_selected(tab):
    address = tab.url
    with tab.expect_response(lambda reply: "/card/" in reply.url) as asked:
        tab.mouse.click(*point(tab, "n|+n"))
    assert asked.value.text().strip() == ""
    x, y = point(tab, "<< 2")
    tab.mouse.move(x - 2, y)
    tab.mouse.down()
    tab.wait_for_timeout(200)  # As a hand does. Chromium selects nothing on an instant drag.
    tab.mouse.move(*point(tab, "<< 2|;"), steps=10)
    tab.mouse.up()
    assert "< 2" in tab.evaluate("String(getSelection())")
    expect(tab.locator("#hover-card")).to_be_hidden()
    expect(tab.locator("#side-panel")).to_be_hidden()
    assert tab.url == address


def test_the_panel_sets_apart_what_the_arguments_rule_out(reader_of):
    reader, at = reader_of(FILES), place("Op<int")
    panel = reader.follow(reader.open("/card/main.cpp", at=f"{at.line}:{at.column}"), "Specialisations")
    assert reader.texts(panel, "details:not(.apart) .row code") == ["Op<T, 1>"]
    assert reader.texts(panel, "details.apart .row code") == ["Op primary template", "Op<T*, 2>"]


@pytest.mark.parametrize("wanted", ["geo::Op<T, 1>::run", "Op<T,1>::run"])
def test_a_name_with_arguments_leads_to_its_line(reader_of, wanted):
    reply = reader_of(FILES).client.get("/xref/vec.h", query_string={"symbol": wanted})
    assert reply.location.endswith("#22")


@pytest.mark.parametrize(("fragment", "line"), [("geo::Op<T, 1>::run", 22), ("geo::Op::run", 20), ("Op", 20)])
def test_the_outline_shows_arguments_and_fragments_lead_somewhere(tab, fragment, line):
    tab.goto(f"xref/vec.h#{fragment}")
    expect(tab.locator(".chosen")).to_have_id(str(line))
    expect(tab.locator('.outline a[data-kind="struct"]').last).to_have_text("Op<T*, 2>")
