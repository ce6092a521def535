import json
import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.support.pages import html, stories, story
from tests.support.receivers import SECRET, Webhook
from tests.support.workspace import eventually
from tests.web.chromium.steps import (
    CARDS,
    JOBS,
    NEWS,
    NEWS_AND_JOBS,
    TITLES,
    TWO_LIKELY_LISTS,
    field,
    open_form,
    press,
    result,
    save_as,
    shown_days,
    shown_titles,
    unfold,
    written,
)


def test_paste_an_address_and_copy_the_feeds(page, website, folder, served):
    url = website.serve("/", NEWS)
    page.goto("/new")
    # The field takes the focus when the page is first drawn, which may be after it has loaded.
    expect(field(page, "URL")).to_be_focused()
    page.keyboard.insert_text(url)
    expect(shown_titles(page)).to_have_text(TITLES)
    expect(page.get_by_label("Item selector")).to_have_attribute("placeholder", "div.story")
    field(page, "Name").fill("pasted")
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
    expect(item).to_have_accessible_description(re.compile(r'not valid CSS: a "\[" is not closed'))
    item.fill("div.stroy")
    expect(page.locator("#preview")).to_contain_text('did you mean "story"')
    page.get_by_role("button", name="3 items").click()
    expect(shown_titles(page)).to_have_text(TITLES)
    item.fill("div.story:last-child")
    expect(shown_titles(page)).to_have_text(TITLES[-1:])
    assert len(website.calls_to("/")) == 1


def test_an_emptied_address_takes_its_preview_along(page, website):
    page.goto("/new?url=" + website.serve("/", NEWS))
    expect(shown_titles(page)).to_have_text(TITLES)
    page.get_by_label("URL").clear()
    expect(shown_titles(page)).to_have_count(0)
    expect(page.get_by_label("Item selector")).to_have_attribute("placeholder", "")


def test_editing_the_grey_item_selector_keeps_the_other_fields(page, website, folder, name):
    open_form(page, website)
    field(page, "Item selector").fill("main > div")
    save_as(page, name)
    expect(shown_days(page)).to_have_text(["2026-03-03", "2026-03-02", "2026-03-01"])
    expect(page.locator(".items li").first).to_contain_text("All about it")
    assert written(folder)[name]["auto_repair"] is True


def test_editing_the_grey_item_selector_keeps_a_detected_price(page, website):
    open_form(page, website, stories(*(story(title, more='<span class="price">€12.50</span>') for title in TITLES)))
    field(page, "Item selector").fill("main > div")
    expect(field(page, "Extra fields")).to_have_value(re.compile("^price = "))


def test_an_item_selector_for_another_list_takes_no_grey_field_along(page, website):
    open_form(page, website, NEWS_AND_JOBS)
    field(page, "Item selector").fill("#jobs li")
    expect(shown_titles(page)).to_have_text(JOBS)
    expect(field(page, "Date selector")).to_have_value("")


def test_the_preview_follows_filters_and_paging_without_fetching_a_page_twice(page, website):
    website.serve("/2", stories("Older fair", "Older flood"))
    open_form(page, website, stories(*CARDS, below='<a class="older" href="/2">Older</a>'))
    unfold(page, "Paging")
    field(page, "Next page selector").fill("a.older")
    expect(shown_titles(page)).to_have_count(5)
    field(page, "Leave out items with").fill("flood\nferry")
    expect(shown_titles(page)).to_have_text([TITLES[0], "Older fair"])
    assert [len(website.calls_to(path)) for path in ("/", "/2")] == [1, 1]


@pytest.mark.parametrize("change", ["URL", "list"])
def test_a_feed_that_is_edited_to_another_list_is_what_the_preview_showed(page, website, served, crawled, name, change):
    page.goto(crawled(NEWS_AND_JOBS, title_selector=None, link_selector=None) + "/edit")
    if change == "URL":
        field(page, "URL").fill(website.serve("/jobs", stories(*JOBS)))
    else:
        field(page, "Item selector").fill("#jobs li")
    expect(shown_titles(page)).to_have_text(JOBS)
    press(page, "Save feed")
    eventually(lambda: served.titles(name) == JOBS)


def test_an_address_that_answers_404_is_saved_only_after_a_warning(page, website, folder, name):
    page.goto("/new")
    field(page, "URL").fill(website.origin + "/none")
    field(page, "Name").fill(name)
    press(page, "Save feed")
    expect(page.locator("#doubt")).to_contain_text("404")
    assert name not in written(folder)
    press(page, "Save anyway")
    expect(page.locator("#result .notice.bad")).to_contain_text("404")


@pytest.mark.parametrize("half", ["div.sto", "div"])
def test_enter_in_a_half_typed_selector_warns_first(page, website, half):
    open_form(page, website)
    field(page, "Item selector").fill(half)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Save anyway")).to_be_visible()


def test_a_reload_keeps_the_values(page, website):
    page.goto("/new")
    field(page, "URL").fill(website.serve("/", NEWS))
    field(page, "Keep only items with").fill("ferry")
    unfold(page, "Full text")
    field(page, "Fetch whole articles").check()
    page.reload()
    expect(field(page, "Fetch whole articles")).to_be_checked()
    expect(shown_titles(page)).to_have_text(TITLES[2:])


def test_a_date_with_a_zone_is_shown_on_the_sites_day(page, website, name):
    late = (story(title, more='<time datetime="2026-03-01T23:30:00-05:00">Late</time>') for title in TITLES)
    open_form(page, website, stories(*late))
    expect(shown_days(page)).to_have_text(["2026-03-01"] * 3)
    save_as(page, name)
    expect(shown_days(page)).to_have_text(["2026-03-01"] * 3)


def test_a_bare_number_as_the_interval_asks_for_a_unit(page, website):
    open_form(page, website)
    field(page, "Interval").fill("1")
    press(page, "Save feed")
    expect(field(page, "Interval")).to_have_accessible_description(re.compile("needs a unit"))
    expect(field(page, "Interval")).to_be_focused()


def test_a_message_leads_to_the_field_that_it_names(page, website):
    open_form(page, website, stories(*(story(title, more="<time>03/04/2026</time>") for title in TITLES), lang=""))
    page.locator("#preview").get_by_role("link", name="Date order").click()
    expect(field(page, "Date order")).to_be_focused()
    field(page, "Date order").select_option("Day first")
    expect(shown_days(page)).to_have_text(["2026-04-03"] * 3)


def test_whole_articles_are_shown_in_the_preview(page, website):
    text = "The fair has forty stalls this year, and a band that plays until late in the evening. " * 8
    website.serve("/fair", html(f"<article><h1>Fair</h1><p>{text}</p><p>Bring cash.</p></article>"))
    open_form(page, website, stories(story(TITLES[0], "/fair"), *CARDS[1:]))
    unfold(page, "Full text")
    field(page, "Fetch whole articles").check()
    expect(page.locator("#preview").get_by_text("Bring cash.")).to_be_visible()


def test_the_items_that_a_word_turns_away_are_shown(page, website):
    open_form(page, website, stories("International fair", "Intern wanted", *CARDS))
    field(page, "Leave out items with").fill("intern")
    away = page.locator("#turned-away li")
    expect(away).to_have_text(["International fair has “intern”", "Intern wanted has “intern”"])
    field(page, "Leave out items with").fill(page.locator("#turned-away code").inner_text())
    expect(away).to_contain_text(["Intern wanted"])
    expect(shown_titles(page).first).to_have_text("International fair")
    field(page, "Keep only items with").fill("ferry")
    expect(away.first).to_have_text("International fair has none of the words to keep")


def test_waiting_for_items_is_offered_for_an_empty_list_and_not_for_a_wall(page, website):
    wait = page.get_by_role("button", name="Wait for items")
    open_form(page, website)
    field(page, "Item selector").fill("li.none")
    expect(wait).to_be_visible()
    open_form(page, website, html('<h1>Sign in</h1><form><input name="user"><input type="password"></form>'))
    expect(page.locator("#preview")).to_contain_text('set the "login" key in sites.json')
    expect(wait).to_have_count(0)


def test_a_definition_that_would_not_give_what_it_asks_for_is_saved_only_after_a_question(page, website, folder, name):
    open_form(page, website)
    field(page, "Name").fill(name)
    for group in ("Paging", "Full text"):
        unfold(page, group)
    for label, text, question in (
        ("Keep only items with", "zeppelin", "turn away every item"),
        ("Next page selector", "a.older", "gives no link"),
        ("Article selector", "article", "none of the articles"),
    ):
        field(page, label).fill(text)
        press(page, "Save feed")
        expect(page.locator("#doubt")).to_contain_text(question, ignore_case=True)
        field(page, label).clear()
    assert name not in written(folder)


def test_saving_asks_which_list_is_meant_when_detection_is_unsure(page, website, folder, name):
    open_form(page, website, TWO_LIKELY_LISTS)
    expect(page.locator("#preview .notice")).to_contain_text("Not sure")
    unfold(page, "Why detection is not sure")
    expect(page.locator("#why li").first).to_be_visible()
    field(page, "Name").fill(name)
    press(page, "Save feed")
    other = page.locator("#doubt label").nth(1)
    title = other.locator("small").first.inner_text()
    other.click()
    press(page, "Save with this")
    expect(result(page)).to_contain_text("Saved. Give")
    expect(shown_titles(page).first).to_have_text(title)
    expect(page.locator(".badge")).to_have_text("OK")
    assert "item_selector" not in written(folder)[name]


def test_a_receiver_is_tested_saved_and_never_shown_again(page, website, folder, name):
    hook = Webhook(website)
    open_form(page, website)
    unfold(page, "Notifications")
    field(page, "Send new items to").fill(hook.url)
    press(page, "Send a test")
    expect(page.locator("#deliveries")).to_contain_text("Sent to json://")
    assert len(hook.take()) == 1
    save_as(page, name)
    page.get_by_role("link", name="Edit").click()
    expect(field(page, "Send new items to")).to_have_value(re.compile("^json://"))
    assert SECRET not in page.content()
    assert written(folder)[name]["notify"] == [hook.url]


def test_the_bookmarklet_opens_the_form_for_the_page_in_view(page, website):
    page.goto("/import")
    script = unquote(page.get_by_role("link", name="Make a feed").get_attribute("href")).removeprefix("javascript:")
    page.goto(website.serve("/news?a=1&b=2", NEWS))
    page.evaluate(script)
    press(page, "Preview")
    expect(field(page, "URL")).to_have_value(website.origin + "/news?a=1&b=2")
    expect(shown_titles(page)).to_have_text(TITLES)


def test_editing_a_grey_json_path_stays_with_json(page, website):
    posts = [{"title": title, "url": f"/{number}"} for number, title in enumerate(TITLES)]
    open_form(page, website, json.dumps({"data": {"posts": posts}}))
    expect(field(page, "Item selector")).to_have_attribute("placeholder", "data.posts")
    field(page, "Item selector").fill("data.posts[1:]")
    expect(shown_titles(page)).to_have_text(TITLES[1:])


def test_a_page_that_has_a_feed_already_is_pointed_out(page, website, crawled, name):
    path = crawled()
    open_form(page, website)
    expect(page.locator("#preview").get_by_role("link", name=name)).to_have_attribute("href", path)
