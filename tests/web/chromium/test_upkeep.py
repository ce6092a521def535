import json
import re
import threading

import pytest
from playwright.sync_api import expect

from feedspiders.actions.editing import add_site
from tests.service.serving import serving
from tests.support.pages import STORY, html, stories, story
from tests.support.workspace import Workspace, eventually
from tests.web.chromium.steps import (
    CARDS,
    NEWS,
    TITLES,
    TWO_LIKELY_LISTS,
    field,
    press,
    result,
    save_as,
    shown_titles,
    written,
)


def row_of(page, name):
    return page.locator(".sites tr", has=page.locator(f"[value='{name}']"))


def test_an_update_tells_how_many_items_are_new(page, website, crawled):
    page.goto(crawled())
    website.serve("/", stories("Storm", "Snow", *CARDS))
    press(page, "Update now")
    expect(result(page)).to_have_text("Updated: 2 new items.")
    expect(page.locator(".crawls p")).to_have_text(["2 new items, 5 in all", "3 new items, 3 in all"])


def test_an_update_that_fails_tells_the_cause(page, website, crawled):
    page.goto(crawled())
    website.serve("/", status=404)
    press(page, "Update now")
    expect(result(page).locator(".notice.bad")).to_contain_text("404")
    expect(page.locator(".notice.good")).to_have_count(0)


def held_back(website, body):
    """The page is served only once the event is set."""
    gate = threading.Event()
    website.serve_by("/", lambda call: (gate.wait(60), (200, {}, body))[1])
    return gate


def test_a_second_update_tells_of_what_the_first_found_meanwhile(page, website, crawled):
    page.goto(crawled())
    gate = held_back(website, stories("Storm", *CARDS))
    press(page, "Update now")
    eventually(lambda: len(website.calls_to("/")) == 2)
    with page.expect_navigation():
        press(page, "Update now")
    gate.set()
    expect(result(page)).to_have_text("Updated: 1 new item.")
    expect(page.get_by_role("button", name="Update now")).to_be_focused()


def test_an_update_that_a_restart_lost_is_not_told_as_done(page, website, tmp_path):
    other = Workspace(tmp_path)
    other.write_sites(town={"url": website.serve("/", NEWS), **STORY})
    other.cli("crawl")
    with serving(other, "--scrapyd", website.origin) as first:
        page.goto(f"{first.origin}/sites/town")
        press(page, "Update now")
        expect(result(page)).to_contain_text("being read")
    with serving(other, "--scrapyd", website.origin) as second:
        page.goto(page.url.replace(first.origin, second.origin))
        expect(result(page)).to_contain_text("The update was not made")


def test_a_paused_site_whose_address_is_mended_tells_of_no_old_failure(page, website, crawled):
    page.goto(crawled(url=website.origin + "/typo"))
    press(page, "Pause")
    expect(result(page)).to_contain_text("404")
    page.get_by_role("link", name="Edit").click()
    field(page, "URL").fill(website.origin + "/")
    press(page, "Save feed")
    expect(result(page)).to_contain_text("Saved. The site is paused, and has not been read with these settings.")
    expect(result(page)).not_to_contain_text("404")
    press(page, "Update now")
    expect(result(page)).to_have_text("Updated: 3 new items.")


@pytest.mark.parametrize("state", ["Paused", "Failed"])
def test_a_site_that_is_not_crawled_well_can_be_renamed(page, website, folder, crawled, name, state):
    page.goto(crawled())
    website.serve("/", status=404)
    press(page, "Pause" if state == "Paused" else "Update now")
    expect(page.locator(".badge")).to_have_text(state)
    page.get_by_role("link", name="Edit").click()
    page.get_by_role("textbox", name="Title", exact=True).fill("The town")
    press(page, "Save feed")
    expect(page.get_by_role("heading", level=1)).to_have_text("The town")
    assert folder.feed(name).feed.title == "The town"


def test_a_paused_site_is_repaired(page, website, crawled):
    page.goto(crawled())
    press(page, "Pause")
    website.serve("/", stories("Storm", *CARDS).replace('"story"', '"report"'))
    press(page, "Update now")
    expect(result(page)).to_contain_text("press Repair")
    press(page, "Repair")
    before, after = page.locator(".halves > section").first, page.locator(".halves > section").last
    expect(before).to_contain_text("div.story")
    expect(after).to_contain_text("div.report")
    expect(shown_titles(after)).to_have_text(["Storm", *TITLES])
    expect(page.locator("#news")).to_contain_text("will announce 1 new item")
    press(page, "Save the new selectors")
    expect(result(page)).to_have_text("The new selectors are saved.")
    expect(page.locator(".crawls p").first).to_have_text("1 new item, 4 in all")


def test_an_unsure_site_says_so_and_takes_the_other_choice(page, crawled, name):
    path = crawled(TWO_LIKELY_LISTS, **dict.fromkeys(STORY))
    page.goto("/?show=trouble")
    expect(row_of(page, name).locator(".badge")).to_have_text("Unsure")
    page.goto(path)
    press(page, "Choose")
    other = page.locator(".options label").nth(1)
    title = other.locator("small").first.inner_text()
    other.click()
    press(page, "Follow this")
    expect(result(page)).to_have_text("Your answer is saved.")
    expect(page.locator(".badge")).to_have_text("OK")
    expect(shown_titles(page).first).to_have_text(title)


def test_a_private_feed_is_told_on_the_form_and_opens_only_with_its_key(page, served, crawled, name):
    page.goto(crawled(private=True))
    address = field(page, "Feed address").input_value()
    page.get_by_role("link", name="Edit").click()
    expect(page.locator("#preview")).to_contain_text("This feed is private")
    page.goto(address)
    expect(shown_titles(page)).to_have_text(TITLES)
    expect(page.get_by_label("To subscribe")).to_have_value(address)
    assert served.get(f"/feeds/{name}.xml").status_code == 403


def test_a_detected_site_whose_items_have_all_left_starts_afresh(page, website, crawled):
    page.goto(crawled(**dict.fromkeys(STORY)))
    rows = "".join(f'<li><a href="/job?id={n}">Harbour master wanted for pier {n}</a></li>' for n in range(6))
    website.serve("/", html(f"<main><ul>{rows}</ul></main>"))
    press(page, "Update now")
    expect(result(page)).to_contain_text("Start afresh")
    page.locator(".actions").get_by_role("link", name="Start afresh").click()
    press(page, "Start afresh")
    expect(result(page)).to_have_text("Updated: 6 new items.")


def test_a_double_click_on_delete_ends_at_the_dashboard(page, folder, served, crawled, name):
    page.goto(crawled() + "/delete")
    page.get_by_role("button", name="Delete for good").dblclick()
    expect(page.get_by_role("status")).to_contain_text("deleted")
    assert name not in written(folder)
    assert served.get(f"/feeds/{name}.xml").status_code == 404


def test_deleting_a_member_of_a_merged_feed_says_so_first(page, folder, crawled, name):
    path = crawled()
    add_site(folder.home, "spare", {"url": written(folder)[name]["url"], "enabled": False})
    add_site(folder.home, "both", {"merge": [name, "spare"], "title": "Both of them"})
    page.goto(path + "/delete")
    expect(page.locator(".notice")).to_contain_text("part of the merged feed Both of them")
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_contain_text("deleted")
    assert written(folder)["both"]["merge"] == ["spare"]


def test_a_merged_feed_keeps_the_items_of_a_reset_member_and_loses_those_of_a_deleted_one(
    page, website, folder, served, crawled, name
):
    path = crawled()
    add_site(folder.home, "pier", {"url": website.serve("/pier", stories("Tide")), **STORY})
    add_site(folder.home, "joined", {"merge": [name, "pier"]})
    eventually(lambda: len(served.titles("joined")) == 4)
    website.serve("/", status=404)
    page.goto(path + "/reset")
    press(page, "Start afresh")
    expect(result(page)).to_contain_text("404")
    page.goto("/sites/joined")
    press(page, "Update now")
    expect(result(page)).to_contain_text("Updated")
    expect(shown_titles(page)).to_have_count(4)
    press(page, "Pause")
    page.goto(path + "/delete")
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_contain_text("deleted")
    assert served.titles("joined") == ["Tide"]


def test_the_dashboards_row_follows_a_crawl_and_keeps_its_tick(page, website, crawled, name):
    crawled()
    website.serve("/", stories("Storm", *CARDS), wait=2)
    page.goto("/")
    row = row_of(page, name)
    row.get_by_role("checkbox").check()
    press(page, "Update now")
    expect(row).to_contain_text("under way")
    row.get_by_role("checkbox").check()
    expect(row.locator(".number")).to_have_text("4")
    expect(row).not_to_contain_text("under way")
    expect(row.get_by_role("checkbox")).to_be_checked()


def test_the_cause_is_seen_after_a_very_long_address(page, website, crawled, name):
    crawled(url=website.origin + "/" + "long" * 300)
    page.goto("/")
    expect(row_of(page, name).locator(".cause")).to_contain_text("404")


def test_a_wrong_name_is_mended(page, website, folder):
    sites = folder.home.sites_file
    document = json.loads(sites.read_text())
    folder.write_sites(document["defaults"], **document["sites"], **{"my news/2": {"url": website.serve("/", NEWS)}})
    page.goto("/")
    row_of(page, "my news/2").get_by_role("link", name="Rename").click()
    press(page, "Rename")
    expect(shown_titles(page)).to_have_text(TITLES)
    assert "my-news-2" in written(folder)


def test_imported_feeds_are_paused_merged_and_deleted_by_their_tag(page, website, folder):
    feeds = "".join(f'<outline text="Port {n}" xmlUrl="{website.origin}/{n}.xml"/>' for n in (1, 2))
    opml = f'<opml><body><outline text="Sea &amp; port">{feeds}</outline></body></opml>'.encode()
    page.goto("/import")
    field(page, "A file").set_input_files({"name": "mine.opml", "mimeType": "text/xml", "buffer": opml})
    press(page, "Import")
    page.get_by_role("link", name="See the feeds").click()
    page.get_by_label("Tags").get_by_role("link", name="Sea & port").click()
    field(page, "Select all").check()
    press(page, "Pause")
    expect(page.locator(".badge")).to_have_text(["Paused"] * 2)
    field(page, "Select all").check()
    press(page, "Merge")
    save_as(page, "ports")
    assert written(folder)["ports"]["merge"] == ["port-1", "port-2"]
    page.goto("/?tag=Sea+%26+port")
    field(page, "Select all").check()
    press(page, "Delete")
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_have_text("2 feeds are deleted.")
    assert written(folder).keys().isdisjoint({"port-1", "port-2", "ports"})


def test_a_feed_in_a_browser_shows_its_items_and_how_to_subscribe(page, served, crawled, name):
    crawled()
    page.goto(f"/feeds/{name}.xml")
    expect(shown_titles(page)).to_have_text(TITLES)
    expect(page.get_by_label("To subscribe")).to_have_value(f"{served.origin}/feeds/{name}.xml")


def test_the_health_feed_in_a_browser_shows_its_entries(page, crawled, name):
    crawled(html("<p>Nothing</p>"))
    eventually(lambda: page.goto("/feeds/_health.xml") and shown_titles(page).count())
    expect(page.locator(".items")).not_to_contain_text("`feedspiders")
    expect(page.get_by_label("To subscribe")).to_have_value(re.compile("/_health.xml"))


def test_a_right_to_left_title_has_one_direction_everywhere(page, crawled):
    title = "أخبار المدينة!"
    path = crawled(stories(story(title, "/1", "<p>2 ferries</p>")), title=title, desc_selector="p")
    for below, parts in (("", "h1, .items a, .items p"), ("/delete", "h1 bdi"), ("/edit", "#title")):
        page.goto(path + below)
        directions = page.locator(parts).evaluate_all("all => all.map(one => getComputedStyle(one).direction)")
        assert set(directions) == {"rtl"}, below
