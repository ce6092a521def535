import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.pages import STORY, html, story
from tests.support.website import Website
from tests.support.workspace import eventually
from tests.web.chromium.steps import CARDS, NEWS, TWO_LIKELY_LISTS, open_form, press, shown_titles, tab_to, written

PAGES = ["/", "/new", "/import", "/none", "/rename?name=a+b", "/feeds/wide.xml", "/sites/gone"]
PAGES += [f"/sites/wide{below}" for below in ("", "/edit", "/delete", "/reset")]


@pytest.fixture(scope="module", autouse=True)
def sites(folder, served):
    with Website() as website:
        wide = {"url": website.serve("/" + "long" * 40, html(story("Word" * 60) + "".join(CARDS))), **STORY}
        gone = {"url": website.origin + "/gone", "tags": ["Sea & port"]}
        folder.write_sites(wide=wide | {"title": "Wide" * 40, "tags": ["town"]}, gone=gone, **{"a b": gone})
        eventually(lambda: served.titles("wide") and served.get("/api/sites").json()["gone"]["outcome"])
        yield


def open_unfolded(page, path):
    page.goto(path)
    if path.endswith("/edit"):
        expect(shown_titles(page)).to_have_count(4)
    page.locator("details").evaluate_all("all => all.forEach(one => (one.open = true))")
    page.locator("[name=site]").evaluate_all("all => all.forEach(one => (one.checked = true))")


def violations(page):
    page.wait_for_function("() => !document.getAnimations().length")
    # The picker's frame holds someone else's page.
    found = Axe().run(page, options={"iframes": False}).response["violations"]
    return [(one["id"], [node["html"] for node in one["nodes"]]) for one in found]


def assert_sound_on_desk_and_phone(page):
    assert violations(page) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 700})
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("path", PAGES)
def test_a_page_passes_axe_by_day_on_a_desk_and_by_night_on_a_phone(page, path):
    open_unfolded(page, path)
    assert_sound_on_desk_and_phone(page)


def test_the_picker_passes_axe(page):
    open_unfolded(page, "/sites/wide/edit")
    press(page, "Pick on the page")
    assert_sound_on_desk_and_phone(page)


def test_a_proposed_repair_passes_axe(page, website, crawled):
    page.goto(crawled())
    website.serve("/", NEWS.replace('"story"', '"report"'))
    press(page, "Repair")
    expect(page.get_by_role("button", name="Save the new selectors")).to_be_visible()
    assert_sound_on_desk_and_phone(page)


def test_the_question_of_which_list_is_meant_passes_axe(page, website):
    open_form(page, website, TWO_LIKELY_LISTS)
    press(page, "Save feed")
    expect(page.get_by_role("button", name="Save with this")).to_be_visible()
    assert_sound_on_desk_and_phone(page)


def test_a_watched_text_with_a_change_passes_axe(page, website, crawled):
    page.goto(crawled(NEWS, source="text", **dict.fromkeys(STORY)))
    website.serve("/", NEWS.replace("part 2", "part 20"))
    press(page, "Update now")
    expect(page.get_by_role("button", name="Ignore lines like this")).to_be_visible()
    page.locator("details").evaluate_all("all => all.forEach(one => (one.open = true))")
    assert_sound_on_desk_and_phone(page)


def test_the_result_of_an_import_passes_axe(page, website):
    page.goto("/import")
    locked = website.origin.replace("//", "//me:hush@")
    opml = f'<opml><body><outline xmlUrl="{locked}/"/><outline xmlUrl="{"nowhere" * 20}:"/></body></opml>'
    page.locator("textarea").fill(opml)
    press(page, "Import")
    expect(page.locator(".notice")).to_have_count(2)
    assert_sound_on_desk_and_phone(page)


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_the_colours_follow_the_systems_scheme(page, scheme, is_dark):
    page.emulate_media(color_scheme=scheme)
    page.goto("/")
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == is_dark


def test_nothing_is_loaded_from_outside(page, served):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for path in PAGES:
        page.goto(path)
    assert all(request.startswith(served.origin) for request in requests)


def test_feeds_are_selected_and_paused_by_keyboard(page, folder):
    page.goto("/?q=gone")
    tab_to(page, page.get_by_label("Select gone"))
    page.keyboard.press("Space")
    tab_to(page, page.get_by_role("button", name="Pause"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Paused 1 feed.")
    assert written(folder)["gone"]["enabled"] is False
