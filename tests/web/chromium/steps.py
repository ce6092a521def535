"""What the tests in Chromium share."""

from playwright.sync_api import expect

from feedspiders.site.definitions import Definitions
from tests.support.pages import html, stories, story

TITLES = ["Fair opens on the green", "Flood closes the low road", "Ferry adds a night crossing"]
CARDS = [
    story(title, more=f'<time datetime="2026-03-0{n}">{n} March 2026</time><p>All about it, part {n}.</p>')
    for n, title in zip((3, 2, 1), TITLES, strict=True)
]
NEWS = stories(*CARDS)
JOBS = [f"Job {n}" for n in range(4)]
JOB_LINES = "".join(f'<li><a href="/job/{n}">Job {n}</a> <em>Pier {n}</em></li>' for n in range(4))
NEWS_AND_JOBS = stories(*CARDS, below=f'<ul id="jobs">{JOB_LINES}</ul>')


def _list_of(kind):
    rows = (f'<li><a href="/{kind}/{n}">A long {kind} title number {n}</a><p>All about it.</p></li>' for n in range(6))
    return f'<ul class="{kind}">{"".join(rows)}</ul>'


TWO_LIKELY_LISTS = html(f"<main>{_list_of('talks')}<div>{_list_of('walks')}</div></main>")


def written(folder):
    return Definitions.read(folder.home.sites_file).written


def shown_titles(page):
    return page.locator(".items li > a")


def shown_days(page):
    return page.locator(".items time")


def result(page):
    return page.locator("#result")


def field(page, label):
    return page.get_by_label(label, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def unfold(page, group):
    page.locator("summary", has_text=group).first.click()


def open_form(page, website, body=NEWS):
    page.goto("/new?url=" + website.serve("/", body))
    expect(page.locator("[data-summary]")).to_be_visible()


def save_as(page, name):
    field(page, "Name").fill(name)
    press(page, "Save feed")
    expect(field(page, "Feed address")).to_be_visible()


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("the Tab key never got there")
