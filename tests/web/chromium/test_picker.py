import json

import pytest
from playwright.sync_api import expect

from tests.support.pages import html, scripted_stories, stories, story
from tests.support.workspace import eventually
from tests.web.chromium.steps import (
    CARDS,
    JOBS,
    NEWS,
    NEWS_AND_JOBS,
    TITLES,
    field,
    open_form,
    press,
    save_as,
    shown_days,
    shown_titles,
    tab_to,
    unfold,
    written,
)


def test_clicks_in_the_picker_fill_the_selectors_and_no_script_of_the_page_runs(page, website, folder):
    bait = '<script>fetch("/ran")</script><img src="/none" onerror="fetch(\'/ran\')">'
    page.goto("/new?url=" + website.serve("/", NEWS_AND_JOBS + bait))
    press(page, "Pick on the page")
    frame = page.frame_locator("iframe")
    frame.get_by_text("Job 2").click()
    expect(frame.locator("[data-feedspiders-mark~=title]")).to_have_text([f"Job {n}" for n in range(4)])
    frame.get_by_text("Pier 1").click()
    expect(frame.locator("[data-feedspiders-mark~=description]")).to_have_text([f"Pier {n}" for n in range(4)])
    press(page, "Done")
    expect(page.locator(".items li").first).to_contain_text("Pier 0")
    field(page, "Name").fill("picked")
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
    expect(page.get_by_label("Item selector")).to_have_value("")
    expect(shown_titles(page)).to_have_text(TITLES)


def test_a_picked_list_keeps_its_pictures(page, website, folder, served):
    cards = (story(title, more=f'<img src="/photo/{n}.jpg" width="300">') for n, title in enumerate(TITLES))
    page.goto("/new?url=" + website.serve("/", stories(*cards)))
    press(page, "Pick on the page")
    page.frame_locator("iframe").get_by_text(TITLES[1]).click()
    expect(page.get_by_label("Image selector")).to_have_value("img")
    press(page, "Done")
    field(page, "Name").fill("pictured")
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


def pick(page, text):
    press(page, "Pick on the page")
    page.frame_locator("iframe").get_by_text(text).click()
    expect(page.locator("#picker-status")).to_contain_text("items marked")


def lines(titles):
    return "".join(f'<li><a href="/{title}">{title}</a></li>' for title in titles)


def articles(titles):
    return "".join(
        f'<article><h3><a href="/{title}">{title}</a></h3><p>All about it.</p></article>' for title in titles
    )


TWO_LISTS = html(f"<h2>Jobs</h2><ul>{lines(JOBS)}</ul><h2>News</h2><ul>{lines(TITLES)}</ul>")


def test_of_two_lists_with_the_same_markup_the_clicked_one_is_taken(page, website):
    open_form(page, website, TWO_LISTS)
    pick(page, TITLES[1])
    press(page, "Done")
    expect(shown_titles(page)).to_have_text(TITLES)


def test_a_picked_section_can_be_widened_to_all_like_it(page, website):
    open_form(page, website, TWO_LISTS)
    pick(page, TITLES[1])
    press(page, "Take all 7 like these")
    expect(page.frame_locator("iframe").locator("[data-feedspiders-mark~=item]")).to_have_count(7)
    press(page, "Done")
    expect(shown_titles(page)).to_have_text(JOBS + TITLES)


def test_a_title_in_a_section_gives_that_sections_articles(page, website):
    sections = f"<section><h2>Jobs</h2>{articles(JOBS)}</section><section><h2>News</h2>{articles(TITLES)}</section>"
    open_form(page, website, html(sections))
    pick(page, JOBS[0])
    press(page, "Done")
    expect(shown_titles(page)).to_have_text(JOBS)


def test_terms_in_a_list_for_each_day_are_all_items_each_with_its_own_day(page, website):
    def day(number):
        links = (f'<dt><a href="/{number}/{n}">Link {n} of day {number}</a></dt><dd><p>Why.</p></dd>' for n in range(4))
        return f'<h2 class="dateline">{number} March 2026</h2><dl class="links">{"".join(links)}</dl>'

    open_form(page, website, html("".join(map(day, (5, 4, 3)))))
    pick(page, "Link 1 of day 4")
    press(page, "Done")
    expect(shown_days(page)).to_have_text([f"2026-03-0{number}" for number in (5, 4, 3) for _ in range(4)])


def test_a_day_heading_can_be_clicked_as_the_date(page, website):
    days = f"<h2>5 March 2026</h2>{articles(JOBS)}<h2>4 March 2026</h2>{articles(TITLES)}"
    open_form(page, website, html(days))
    pick(page, JOBS[1])
    page.get_by_role("radio", name="Date").check()
    page.frame_locator("iframe").get_by_text("4 March 2026").click()
    expect(page.locator("#picker-status")).to_contain_text("7 dates marked")
    press(page, "Done")
    expect(shown_days(page)).to_have_text(["2026-03-05"] * 4 + ["2026-03-04"] * 3)


@pytest.mark.parametrize("way_back", ["Escape", "Undo in the picker", "Undo in the form"])
def test_a_click_by_mistake_is_taken_back(page, website, way_back):
    open_form(page, website, NEWS_AND_JOBS)
    field(page, "Item selector").fill("main > div")
    field(page, "Description selector").fill("time")
    pick(page, JOBS[1])
    if way_back == "Escape":
        page.keyboard.press("Escape")
    elif way_back == "Undo in the picker":
        page.get_by_role("dialog").get_by_role("button", name="Undo").click()
        press(page, "Done")
    else:
        press(page, "Done")
        press(page, "Undo")
    expect(field(page, "Item selector")).to_have_value("main > div")
    expect(field(page, "Description selector")).to_have_value("time")
    expect(shown_titles(page)).to_have_text(TITLES)


def test_a_list_in_a_frame_is_picked_at_the_frames_address(page, website):
    board = website.serve("/board", NEWS)
    open_form(page, website, html('<h1>Our news</h1><iframe src="/board"></iframe>'))
    pick(page, TITLES[1])
    press(page, "Done")
    expect(field(page, "URL")).to_have_value(board)
    expect(shown_titles(page)).to_have_text(TITLES)


def test_an_item_is_left_out_by_keyboard_and_the_other_fields_stay(page, website):
    open_form(page, website)
    press(page, "Pick on the page")
    expect(page.frame_locator("iframe").locator("[data-feedspiders-mark~=item]")).to_have_count(3)
    for key in ("5", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#picker-status")).to_contain_text("2 items marked")
    press(page, "Done")
    expect(shown_titles(page)).to_have_text(TITLES[1:])
    expect(shown_days(page)).to_have_text(["2026-03-02", "2026-03-01"])


def click(page, what, text):
    page.get_by_role("radio", name=what).check()
    page.frame_locator("iframe").get_by_text(text).first.click()


def test_a_click_on_an_adverts_label_leaves_out_all_with_it_and_no_post(page, website):
    adverts = (story(title, more='<img class="photo"><b class="badge">Sponsored</b>') for title in JOBS[:2])
    post = story("Sponsored walk raises a fortune", more='<img class="photo"><b class="badge">New</b>')
    open_form(page, website, stories(*TITLES, *adverts, post))
    pick(page, TITLES[1])
    click(page, "Leave out", "Sponsored")
    expect(page.locator("#picker-status")).to_contain_text("Left out 2 with “Sponsored”")
    press(page, "Done")
    expect(shown_titles(page)).to_have_text([*TITLES, "Sponsored walk raises a fortune"])


def test_all_items_of_a_kind_are_offered_for_leaving_out(page, website):
    adverts = (story(title, more='<b class="ad-mark">★</b>') for title in JOBS[:2])
    open_form(page, website, stories(*TITLES, *adverts))
    pick(page, TITLES[1])
    click(page, "Leave out", JOBS[0])
    press(page, "Leave out every “ad-mark”")
    expect(field(page, "Item selector")).to_have_value("div.story:not(:has(.ad-mark))")
    press(page, "Done")
    expect(shown_titles(page)).to_have_text(TITLES)


def notices(titles):
    return "".join(
        f"""<article><h3><a href="/{title}">{title}</a></h3><p>All about it.</p>
        <i class="posted">1{n} March 2026</i> <u class="due">2{n} April 2025</u></article>"""
        for n, title in enumerate(titles)
    )


@pytest.mark.parametrize("place", ["picker", "form"])
def test_a_wrong_date_is_undone_and_the_right_one_clicked(page, website, place):
    open_form(page, website, html(notices(TITLES)))
    pick(page, TITLES[1])
    click(page, "Date", "10 March")
    expect(page.locator("#picker-status")).to_contain_text("3 dates marked")
    if place == "picker":
        page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    else:
        for button in ("Done", "Undo", "Pick on the page"):
            press(page, button)
    expect(page.locator("#picker-status")).to_contain_text("Click an item's date")
    page.frame_locator("iframe").get_by_text("20 April").click()
    expect(page.locator("#picker-status")).to_contain_text("3 dates marked")
    press(page, "Done")
    expect(shown_days(page)).to_have_text(["2025-04-20", "2025-04-21", "2025-04-22"])
    expect(shown_titles(page)).to_have_text(TITLES)


def test_other_picks_outlast_taking_all_and_a_title_that_is_clicked_again(page, website):
    sections = f"<section><h2>Jobs</h2>{notices(JOBS)}</section><section><h2>News</h2>{notices(TITLES)}</section>"
    open_form(page, website, html(sections))
    pick(page, JOBS[0])
    click(page, "Date", "20 April")
    expect(page.locator("#picker-status")).to_contain_text("4 dates marked")
    click(page, "Leave out", JOBS[3])
    expect(page.locator("#picker-status")).to_contain_text("3 items marked")
    click(page, "Title", JOBS[1])
    expect(page.get_by_role("radio", name="Description")).to_be_checked()
    press(page, "Take all 7 like these")
    expect(page.locator("#picker-status")).to_contain_text("6 items marked")
    press(page, "Done")
    expect(shown_titles(page)).to_have_text(JOBS[:3] + TITLES)
    expect(shown_days(page)).to_have_text(["2025-04-20", "2025-04-21", "2025-04-22"] * 2)


def test_the_link_to_the_next_page_is_picked(page, website):
    website.serve("/b", stories("Older fair", below='<a class="btn" href="/">Back</a><a class="btn" href="/c">On</a>'))
    website.serve("/c", stories("Oldest fair"))
    open_form(page, website, stories(*CARDS, below='<a class="btn" href="/b">On</a>'))
    unfold(page, "Paging")
    press(page, "Pick the link")
    page.frame_locator("iframe").locator(".btn").click()
    expect(page.locator("#picker-status")).to_contain_text("next page is marked")
    press(page, "Done")
    expect(shown_titles(page)).to_have_text([*TITLES, "Older fair", "Oldest fair"])


def test_what_is_picked_after_placeholder_cards_is_what_the_feed_gets(page, website, name):
    website.serve("/stories.json", json.dumps(TITLES), content_type="application/json", wait=0.5)
    placeholders = "<main>" + story("Loading…", "") * 3
    built = scripted_stories().replace("titles => {", 'titles => { document.querySelector("main").innerHTML = "";')
    open_form(page, website, built.replace("<main>", placeholders))
    pick(page, TITLES[1])
    press(page, "Done")
    expect(field(page, "Always")).to_be_checked()
    save_as(page, name)
    expect(shown_titles(page)).to_have_text(TITLES)


def test_a_page_whose_list_is_embedded_json_is_picked_as_a_browser_shows_it(page, website):
    posts = [{"title": title, "url": f"/{n}", "date": f"2026-03-0{n + 1}"} for n, title in enumerate(TITLES + JOBS)]
    script = """<script>for (const post of JSON.parse(document.getElementById("__NEXT_DATA__").text).posts)
        document.querySelector("main").innerHTML += `<div class="story"><a href="${post.url}">${post.title}</a></div>`;
        </script>"""
    state = f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"posts": posts})}</script>'
    open_form(page, website, html(f"<header>Town</header><main></main>{state}{script}"))
    expect(page.locator("[data-summary]")).to_contain_text("from JSON")
    pick(page, TITLES[1])
    press(page, "Done")
    expect(page.locator("[data-summary]")).to_contain_text("opened in a browser")
    expect(shown_titles(page)).to_have_text(TITLES + JOBS)
