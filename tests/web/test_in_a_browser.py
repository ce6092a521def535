"""Each flow in Chromium, against one running service."""

import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from feedspiders.fetch.rendering import find_browser
from feedspiders.home.definitions import Definitions
from feedspiders.home.editing import editing_sites
from tests.service.serving import serving
from tests.support.pages import STORY, html, scripted_stories, stories, story
from tests.support.workspace import Workspace, eventually

TITLES = ["Fair opens on the green", "Flood closes the low road", "Ferry adds a night crossing"]
NEWS = stories(
    *(
        story(title, more=f'<time datetime="2026-03-0{n}">{n} March 2026</time><p>All about it, part {n}.</p>')
        for n, title in zip((3, 2, 1), TITLES, strict=True)
    )
)
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    workspace.env["TOWN_TOKEN"] = "not-for-strangers"
    workspace.write_sites({"delay": 0, "headers": {"X-Token": "${TOWN_TOKEN}"}})
    return workspace


@pytest.fixture(scope="module")
def served(folder):
    with serving(folder) as service:
        yield service


# Playwright runs an event loop in this thread, which must be gone before another module's tests start theirs.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def page(browser, served):
    with browser.new_context(base_url=served.origin, permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE_MS)
        errors = []
        context.on("weberror", lambda failure: errors.append(failure.error))
        yield context.new_page()
    assert not errors


def written(folder):
    return Definitions.read(folder.home.sites_file).written


def shown_titles(page):
    return page.locator(".items li > a")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab_to(page, target):
    for _ in range(30):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("the Tab key never got there")


def test_paste_an_address_and_copy_the_feeds(page, website, folder, served):
    url = website.serve("/", NEWS)
    page.goto("/new")
    page.keyboard.insert_text(url)
    expect(shown_titles(page)).to_have_text(TITLES)
    expect(page.get_by_label("Item selector")).to_have_attribute("placeholder", "div.story")
    page.get_by_label("Name").fill("pasted")
    page.get_by_label("Item selector").focus()
    expect(page.get_by_label("Item selector")).to_have_value("div.story")
    page.keyboard.press("Enter")
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"{served.origin}/feeds/pasted.xml"
    expect(shown_titles(page)).to_have_text(TITLES)
    assert served.titles("pasted") == TITLES
    assert written(folder)["pasted"] == {"url": url, "headers": None}
    assert not any("x-token" in call.headers for call in website.calls)


def test_typed_selectors_apply_without_fetching_again(page, website):
    page.goto("/new?url=" + website.serve("/", NEWS))
    expect(shown_titles(page)).to_have_text(TITLES)
    item = page.get_by_label("Item selector")
    item.fill("div[[")
    expect(item).to_have_accessible_description(re.compile("not valid"))
    item.fill("div.stroy")
    expect(page.locator("#preview")).to_contain_text('did you mean "story"')
    page.get_by_role("button", name="3 items").click()
    expect(shown_titles(page)).to_have_text(TITLES)
    item.fill("div.story:last-child")
    expect(shown_titles(page)).to_have_text(TITLES[-1:])
    assert len(website.calls_to("/")) == 1


def test_clicks_in_the_picker_fill_the_selectors_and_no_script_of_the_page_runs(page, website, folder):
    jobs = "".join(f'<li><a href="/job/{n}">Job {n}</a> <em>Pier {n}</em></li>' for n in range(4))
    bait = '<script>fetch("/ran")</script><img src="/none" onerror="fetch(\'/ran\')">'
    page.goto("/new?url=" + website.serve("/", NEWS.replace("</body>", f'<ul id="jobs">{jobs}</ul>{bait}</body>')))
    press(page, "Pick on the page")
    frame = page.frame_locator("iframe")
    frame.get_by_text("Job 2").click()
    expect(frame.locator("[data-feedspiders-mark~=title]")).to_have_text([f"Job {n}" for n in range(4)])
    frame.get_by_text("Pier 1").click()
    expect(frame.locator("[data-feedspiders-mark~=description]")).to_have_text([f"Pier {n}" for n in range(4)])
    press(page, "Done")
    expect(page.locator(".items li").first).to_contain_text("Pier 0")
    page.get_by_label("Name").fill("picked")
    press(page, "Save feed")
    expect(page.get_by_label("Feed address")).to_be_visible()
    assert {"item_selector", "title_selector", "desc_selector"} <= written(folder)["picked"].keys()
    assert "/ran" not in website.paths


def test_the_picker_works_by_keyboard_on_a_page_that_a_script_builds(page, website):
    website.serve("/stories.json", json.dumps(TITLES), content_type="application/json")
    page.goto("/new?url=" + website.serve("/", scripted_stories()))
    expect(page.locator("#preview")).to_contain_text("opened in a browser")
    opener = page.get_by_role("button", name="Pick on the page")
    tab_to(page, opener)
    page.keyboard.press("Enter")
    expect(page.frame_locator("iframe").locator("[data-feedspiders-mark~=item]")).to_have_count(3)
    for key in ("ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#picker-status")).to_contain_text(TITLES[1])
    page.keyboard.press("Enter")
    expect(page.get_by_label("Item selector")).to_have_value("div.story")
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    expect(shown_titles(page)).to_have_text(TITLES)


def test_a_picked_list_keeps_its_pictures(page, website, folder, served):
    cards = (story(title, more=f'<img src="/photo/{n}.jpg" width="300">') for n, title in enumerate(TITLES))
    page.goto("/new?url=" + website.serve("/", stories(*cards)))
    press(page, "Pick on the page")
    page.frame_locator("iframe").get_by_text(TITLES[1]).click()
    expect(page.get_by_label("Image selector")).to_have_value("img")
    press(page, "Done")
    page.get_by_label("Name").fill("pictured")
    press(page, "Save feed")
    eventually(lambda: "/photo/1.jpg" in served.get("/feeds/pictured.xml").text)


def test_the_picker_opens_at_the_list_of_a_page_that_waits_for_its_scripts(page, website):
    hiding = "<style>html, body { height: 100%; overflow: hidden } body { display: none } .story { opacity: 0 }</style>"
    notice = '<aside style="position: fixed; inset: 0">We use cookies</aside>'
    waiting = stories(*TITLES, below=notice, head=hiding)
    page.goto(
        "/new?url=" + website.serve("/", waiting.replace("<main>", '<p style="height: 300vh">Hi</p><main inert>'))
    )
    press(page, "Pick on the page")
    frame = page.frame_locator("iframe")
    expect(frame.get_by_text(TITLES[0])).to_be_in_viewport()
    expect(frame.locator(".story").first).to_have_css("opacity", "1")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#picker-status")).to_contain_text(TITLES[0])
    frame.get_by_text(TITLES[1]).click()
    expect(page.get_by_label("Item selector")).to_have_value("div.story")


def test_an_emptied_address_takes_its_preview_along(page, website):
    page.goto("/new?url=" + website.serve("/", NEWS))
    expect(shown_titles(page)).to_have_text(TITLES)
    page.get_by_label("URL").clear()
    expect(shown_titles(page)).to_have_count(0)
    expect(page.get_by_label("Item selector")).to_have_attribute("placeholder", "")


def test_a_site_is_updated_repaired_edited_paused_and_deleted(page, website, folder, served):
    with editing_sites(folder.home) as editor:
        editor.add({"town": {"url": website.serve("/", NEWS), "title": "Our town", "dynamic": False, **STORY}})
    page.goto("/")
    page.get_by_label("Search").fill("our town")
    page.keyboard.press("Enter")
    expect(page.locator(".sites tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Our town").click()
    expect(shown_titles(page)).to_have_text(TITLES)

    website.serve("/", NEWS.replace('"story"', '"report"'))
    press(page, "Update now")
    expect(page.locator(".badge")).to_have_text("Empty")
    expect(page.get_by_role("status")).to_have_text("The update is over.")
    press(page, "Repair")
    before, after = page.locator(".halves > section").first, page.locator(".halves > section").last
    expect(before).to_contain_text("div.story")
    expect(after).to_contain_text("div.report")
    expect(shown_titles(after)).to_have_text(TITLES)
    press(page, "Save the new selectors")
    expect(page.locator(".badge")).to_have_text("OK")

    page.get_by_role("link", name="Edit").click()
    page.get_by_role("textbox", name="Title", exact=True).fill("The town")
    press(page, "Save feed")
    press(page, "Pause")
    expect(page.locator(".badge")).to_have_text("Paused")
    press(page, "Resume")
    press(page, "Clean")
    expect(page.get_by_role("status")).to_have_text("Dropped 0 expired items.")
    eventually(lambda: folder.feed().feed.title == "The town")

    page.get_by_role("link", name="Delete").click()
    assert "town" in written(folder)
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_contain_text("deleted")
    assert "town" not in written(folder)
    assert served.get("/feeds/town.xml").status_code == 404


def test_pages_fit_a_phone_follow_the_colour_scheme_and_load_nothing_from_outside(page, website, folder, served):
    url = website.serve("/" + "long" * 40, html(story("Word" * 60) * 2))
    with editing_sites(folder.home) as editor:
        editor.add({"wide": {"url": url, "title": "Wide" * 40, **STORY}})
    eventually(lambda: served.titles("wide"))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/new", "/sites/wide", "/sites/wide/delete", "/sites/wide/edit"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    for scheme, is_dark in (("light", False), ("dark", True)):
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == is_dark
    assert all(request.startswith(served.origin) for request in requests)
