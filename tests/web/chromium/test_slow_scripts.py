"""A control works as soon as it can be pressed, however late its script arrives."""

from playwright.sync_api import expect

from tests.web.chromium.steps import NEWS, TITLES, field, press, shown_titles

LATE_MS = 700


def delay(page, script):
    def hold(route):
        page.wait_for_timeout(LATE_MS)
        route.continue_()

    page.route(f"**/static/{script}*", hold)


def test_preview_is_not_pressed_in_vain(page, served, website):
    url = website.serve("/", NEWS)
    delay(page, "preview.js")
    # Opened from another origin, the form waits for the button.
    page.goto(url)
    page.evaluate("address => { location.href = address }", f"{served.origin}/new?url={url}")
    press(page, "Preview")
    expect(shown_titles(page)).to_have_text(TITLES)


def test_select_all_is_not_ticked_in_vain(page, crawled):
    crawled()
    delay(page, "pages.js")
    page.goto("/", wait_until="commit")
    field(page, "Select all").check()
    expect(page.locator("[name=site]").first).to_be_checked()
