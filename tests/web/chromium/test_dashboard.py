import pytest
from playwright.sync_api import expect

from tests.web.chromium.steps import field, press, tab_to, written

NAMES = [f"port-{number:03}" for number in range(120)]


@pytest.fixture(autouse=True)
def sites(folder, served):
    """Paused, so that nothing is crawled."""
    paused = {"url": "http://127.0.0.1/", "enabled": False}
    folder.write_sites(**dict.fromkeys(NAMES, paused), town=paused | {"tags": ["Sea, port"]})


def tagged(folder, tag):
    return [name for name, keys in written(folder).items() if tag in keys.get("tags", ())]


def test_twenty_feeds_are_tagged_in_one_action_and_lose_the_tag_in_another(page, folder):
    page.goto("/")
    for name in NAMES[:20]:
        field(page, f"Select {name}").check()
    press(page, "Tag…")
    field(page, "Tag").fill("Fish, chips")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Tagged 20 feeds.")
    assert tagged(folder, "Fish, chips") == NAMES[:20]
    press(page, "Tag…")
    field(page, "Tag").fill("Fish, chips")
    press(page, "Take it off")
    expect(page.get_by_role("status")).to_have_text("Took the tag off 20 feeds.")
    assert "tags" not in written(folder)[NAMES[0]]


def test_select_all_takes_what_the_search_found_on_every_page(page, folder):
    page.goto("/?q=port-")
    field(page, "Select all").check()
    expect(page.locator("#selected-count")).to_have_text("120 selected")
    press(page, "Delete")
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_have_text("120 feeds are deleted.")
    assert list(written(folder)) == ["town"]


def test_one_tick_less_than_all_leaves_the_other_pages_alone(page):
    page.goto("/")
    field(page, "Select all").check()
    field(page, "Select port-003").uncheck()
    expect(page.locator("#selected-count")).to_have_text("99 selected")
    press(page, "Pause")
    expect(page.get_by_role("status")).to_have_text("Paused 99 feeds.")


def test_the_actions_are_one_tab_from_a_tick_and_the_focus_is_kept(page):
    page.goto("/")
    tab_to(page, field(page, "Select all"))
    for key in ("ArrowDown", "Space", "ArrowDown", "Space", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Update now")).to_be_focused()
    for _ in range(6):
        page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="port-001")).to_be_focused()
    for key in ("Shift+Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("Paused 2 feeds.")
    expect(page.get_by_role("button", name="Pause")).to_be_focused()
    expect(field(page, "Select port-001")).to_be_checked()


def test_a_tag_with_a_comma_outlasts_an_edit_of_the_tags(page, folder):
    page.goto("/sites/town/edit#tags")
    field(page, "Tags").fill(field(page, "Tags").input_value() + ", news")
    press(page, "Save feed")
    expect(page.locator("#heading .tag")).to_have_text(["Sea, port", "news"])


def test_on_a_phone_a_rows_figures_share_one_line(page):
    page.set_viewport_size({"width": 420, "height": 800})
    page.goto("/?q=town")
    assert len({cell.bounding_box()["y"] for cell in page.locator("td[data-label]").all()}) == 1


def test_a_long_selector_takes_one_line_and_a_hebrew_title_stands_at_the_left(page, folder):
    keys = {"url": "http://127.0.0.1/", "enabled": False, "item_selector": " > ".join(["div.story"] * 20)}
    folder.write_sites(town=keys | {"title": "חדשות"})
    page.goto("/sites/town")
    expect(page.locator("h1")).to_have_css("text-align", "left")
    assert page.locator(".facts dd:has(code)").bounding_box()["height"] < 30
