import json

from playwright.sync_api import expect

from tests.support.pages import STORY, html
from tests.web.chromium.steps import NEWS, TITLES, field, open_form, press, result, save_as, shown_titles, written

WATCH = dict.fromkeys(STORY) | {"source": "text"}
POOL = html(
    """<nav><a href="/">Home</a> <a href="/contact">Contact</a></nav><main><h1>The pool</h1>
    <section><h2>Hours</h2><p>Open from <b>nine</b> to five.</p></section>
    <section><h2>Fees</h2><p>Adults pay four euros.</p><p class="motto">Swim on!</p></section></main>"""
)


def lines(*texts):
    return html("<main>" + "".join(f"<p>{text}</p>" for text in texts) + "</main>")


def open_watch_fields(page):
    """They are open already where detection took the page for one to watch."""
    page.locator("#watch-fields details").evaluate("group => (group.open = true)")


def update(page, website, body):
    website.serve("/", body)
    with page.expect_navigation():
        press(page, "Update now")
    expect(result(page)).to_contain_text("Updated")


def test_a_part_to_watch_is_picked_and_widened(page, website, folder, name):
    open_form(page, website, POOL)
    open_watch_fields(page)
    field(page, "What to follow").select_option("The page's text")
    expect(page.locator("#watched-lines p")).to_have_count(6)
    expect(page.locator("#left-out-lines p")).to_have_text(["Home Contact"])
    expect(field(page, "Item selector")).to_be_hidden()
    press(page, "Pick on the page")
    frame = page.frame_locator("iframe")
    frame.get_by_text("Adults").click()
    press(page, "Take more around it")
    expect(frame.locator("[data-feedspiders-mark~=watch] h2")).to_have_text("Fees")
    page.get_by_role("radio", name="Leave out").check()
    frame.get_by_text("Swim on").click()
    expect(page.locator("#picker-status")).to_contain_text("1 part left out")
    press(page, "Done")
    expect(page.locator("#watched-lines p")).to_have_text(["Fees", "Adults pay four euros."])
    expect(page.locator("#left-out-lines")).to_contain_text("Open from nine to five.")
    save_as(page, name)
    assert "Fees" in written(folder)[name]["watch_selector"][0]


def test_a_page_with_a_list_is_watched_for_words(page, website, folder, name):
    open_form(page, website, NEWS)
    field(page, "Item selector").fill("main > div")
    press(page, "Watch this page instead")
    field(page, "Only when these words appear").fill("cancelled")
    field(page, "Text is added").check()
    expect(page.locator("[data-summary]")).to_contain_text("you will hear when “cancelled” appears.")
    expect(page.locator("#watched-lines")).to_contain_text(TITLES[2])
    save_as(page, name)
    keys = written(folder)[name]
    assert (keys["source"], keys["appears"], keys["changes"]) == ("text", ["cancelled"], ["added"])
    assert "item_selector" not in keys


def test_a_price_is_picked_and_watched_for_a_limit(page, website, folder, name):
    price = '<p class="cost"><del>€399</del> <span>€349<sup>00</sup></span></p>'
    open_form(page, website, html(f"<main><h1>A tent</h1><p>It sleeps four.</p>{price}</main>"))
    open_watch_fields(page)
    press(page, "Pick the price")
    page.frame_locator("iframe").locator("sup").click()
    expect(page.locator("#picker-status")).to_contain_text("The price is 349.00 EUR")
    press(page, "Done")
    field(page, "Only prices under").fill("300")
    expect(page.locator("[data-summary]")).to_contain_text("349 EUR now; you will hear under 300")
    save_as(page, name)
    assert written(folder)[name]["below"] == {"price": 300}
    expect(page.locator("#watched")).to_contain_text("349 EUR now; you will hear under 300")
    update(page, website, html('<main><h1>A tent</h1><p class="cost">€279</p></main>'))
    expect(shown_titles(page)).to_contain_text(["279"])


def test_a_product_over_its_limit_is_no_fault(page, website, name):
    offer = {"@type": "Offer", "price": "349", "priceCurrency": "EUR"}
    data = json.dumps({"@context": "https://schema.org", "@type": "Product", "name": "A tent", "offers": offer})
    open_form(page, website, html(f'<h1>A tent</h1><p>€349</p><script type="application/ld+json">{data}</script>'))
    field(page, "Only prices under").fill("300")
    expect(page.locator("[data-summary]")).to_have_text("349 EUR now; you will hear under 300.")
    expect(page.locator("#preview .notice:is(.bad, .warn)")).to_have_count(0)
    save_as(page, name)


def test_a_change_in_several_places_is_shown_whole_and_in_its_direction(page, website, crawled):
    def rules(fee):
        rule = "Rule {} says at some length that those who swim here pay {} euros at the door."
        return lines(*(text for n in "ABCDE" for text in (rule.format(n, fee), f"Part {n} stays.")), f"המחיר {fee} שקל")

    page.goto(crawled(rules(10), **WATCH))
    update(page, website, rules(25))
    newest = page.locator(".items li").first
    expect(newest.locator(".passage ins")).to_have_text(["25"] * 6)
    expect(newest.locator(".passage p:has(ins)").nth(4)).to_contain_text("Rule E says")
    hebrew = newest.locator("p[dir=rtl] .edit")
    expect(hebrew).to_have_text("10 ← 25")
    assert hebrew.locator("del").bounding_box()["x"] > hebrew.locator("ins").bounding_box()["x"]


def test_one_click_ignores_lines_like_a_changed_one(page, website, folder, crawled, name):
    page.goto(crawled(lines("The pool is open.", "Tip of the day: float"), **WATCH))
    update(page, website, lines("The pool is open.", "Tip of the day: dive"))
    press(page, "Ignore lines like this")
    expect(result(page)).to_contain_text("ignored from now on")
    press(page, "Undo")
    expect(result(page)).to_have_text("Undone.")
    assert "ignore" not in written(folder)[name]
    press(page, "Ignore lines like this")
    expect(result(page)).to_contain_text("ignored from now on")
    update(page, website, lines("The pool is open.", "Tip of the day: tread water"))
    expect(shown_titles(page)).to_have_count(2)


def test_a_learned_counter_is_watched_again(page, website, crawled):
    page.goto(crawled(lines("The pool is open.", "Lengths swum: 101"), **WATCH))
    for count in (102, 103, 104):
        update(page, website, lines("The pool is open.", f"Lengths swum: {count}"))
    expect(page.locator("#watched")).to_contain_text("“Lengths swum: 104” is ignored as a counter")
    page.get_by_role("link", name="Edit").click()
    expect(page.locator("#left-out-lines p")).to_have_text(["Lengths swum: 104"])
    page.get_by_role("link", name="Cancel").click()
    press(page, "Watch it again")
    expect(result(page)).to_contain_text("watched again")
    update(page, website, lines("The pool is open.", "Lengths swum: 105"))
    expect(page.locator(".items li").first.locator("ins")).to_have_text("105")


def test_a_limit_without_a_price_is_questioned_and_leads_to_the_picker(page, website):
    open_form(page, website, html("<main><h1>A tent</h1><p>It sleeps four.</p><p><b>€349</b></p></main>"))
    field(page, "Only prices under").fill("300")
    expect(page.locator("[data-summary]")).to_contain_text("No price found")
    press(page, "Save feed")
    expect(page.locator("#doubt")).to_contain_text("turns every change away")
    press(page, "Click the price on the page")
    page.frame_locator("iframe").get_by_text("€349").click()
    expect(page.locator("#picker-status")).to_contain_text("The price is 349.00 EUR")
    press(page, "Done")
    expect(page.locator("[data-summary]")).to_contain_text("349 EUR now; you will hear under 300")


def test_a_watch_says_once_why_it_is_one_and_what_it_follows(page, crawled):
    page.goto(crawled(lines("The pool is open from nine to five on weekdays."), **dict.fromkeys(STORY)))
    expect(page.get_by_text("so its text is watched")).to_have_count(1)
    expect(page.get_by_label("State").locator("dd").last).to_have_text("The text")
