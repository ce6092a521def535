"""Feeds and sitemaps as a site's source."""

import pytest

from feedspiders.limits import Limits
from tests.support.pages import html, stories, story

ORIGIN = "https://town.example"
MAINTENANCE = html("<h1>Down for maintenance</h1><p>We will be back shortly.</p>")
NAMES = ("Ebb at the north quay", "Flood on the market square", "Gulls take the town hall")


def sitemap(tag, *paths):
    root = "urlset" if tag == "url" else "sitemapindex"
    return f"<{root}>" + "".join(f"<{tag}><loc>{ORIGIN}{path}</loc></{tag}>" for path in paths) + f"</{root}>"


@pytest.fixture
def town(offline):
    offline.detect(dynamic=False)
    for number in range(9):
        offline.web.serve(f"/{number}", f"<title>Page {number}</title><p>Text</p>")
    return offline


def test_an_index_may_hold_more_urls_than_one_file(town):
    town.limits = Limits(sitemap_urls=2)
    for part in range(3):
        town.web.serve(f"/{part}.xml", sitemap("url", f"/{2 * part}", f"/{2 * part + 1}"))
    assert town.crawl(sitemap("sitemap", "/0.xml", "/1.xml"), limit=1).outcome == "ok"


def test_no_url_of_a_large_index_comes_back_as_new(town):
    town.limits = Limits(sitemap_urls=3)
    for part in range(3):
        town.web.serve(f"/{part}.xml", sitemap("url", *(f"/{3 * part + n}" for n in range(3))))
    for _ in range(3):
        town.crawl(sitemap("sitemap", "/0.xml", "/1.xml", "/2.xml"), limit=1)
    assert len(town.entries) == 1


def test_a_wall_is_no_page_of_a_sitemap(town):
    town.web.serve("/1", MAINTENANCE)
    record = town.crawl(sitemap("url", "/0", "/1"))
    assert (record.outcome, "maintenance" in record.message, len(town.entries)) == ("partial", True, 1)
    town.web.serve("/1", "<title>Page 1</title>")
    assert (town.crawl().outcome, town.entry("Page 1").link) == ("ok", ORIGIN + "/1")


def test_a_wall_is_no_part_of_an_index(town):
    town.web.serve("/0.xml", sitemap("url", "/0"))
    town.web.serve("/1.xml", MAINTENANCE)
    record = town.crawl(sitemap("sitemap", "/0.xml", "/1.xml"))
    assert (record.outcome, "maintenance" in record.message) == ("partial", True)


@pytest.mark.parametrize(
    ("on_page", "in_feed", "is_taken"),
    [
        ("", "", True),
        ("<time>4 March 2026</time>", "", False),
        ("<time>4 March 2026</time>", "<pubDate>Wed, 04 Mar 2026 09:00:00 GMT</pubDate>", True),
        ("<p>{} and what the harbour master had to say about it on the day.</p>", "", False),
        ('<audio src="/{}.mp3"></audio>', "", False),
    ],
)
def test_a_feed_replaces_the_pages_list_only_if_it_loses_nothing(town, on_page, in_feed, is_taken):
    items = "".join(
        f"<item><title>{name}</title><link>/{n}</link><author>Feed</author>{in_feed}</item>"
        for n, name in enumerate(NAMES)
    )
    town.web.serve("/news.rss", f"<rss><channel>{items}</channel></rss>")
    rows = (story(name, f"/{n}", on_page.format(name)) for n, name in enumerate(NAMES))
    town.crawl(stories(*rows, head='<link rel="alternate" type="application/rss+xml" href="/news.rss">'))
    assert [entry.author == "Feed" for entry in town.entries] == [is_taken] * 3


TERMS = "<h1>Terms</h1><p>" + "Boats moor here at their own risk. " * 9 + "</p>"


@pytest.mark.parametrize(
    ("path", "body", "link", "keys", "is_taken"),
    [
        ("/terms", TERMS, "/news/1", {}, False),
        ("/terms", TERMS, "/terms/#comment-1", {}, False),
        ("/terms", TERMS, "/news/1", {"source": "feed"}, True),
        ("/", TERMS, "/news/1", {}, True),
        ("/news", TERMS, "/news/1", {}, True),
        ("/app", '<div id="root"></div><script src="/app.js"></script>', "/news/1", {}, True),
    ],
)
def test_a_page_without_a_list_gets_only_a_feed_that_belongs_to_it(town, path, body, link, keys, is_taken):
    town.web.serve("/feed", f"<rss><channel><item><title>Ebb</title><link>{link}</link></item></channel></rss>")
    record = town.crawl(url=town.web.serve(path, html(body)), **keys)
    assert (record.outcome, town.titles() == ["Ebb"]) == ("ok", is_taken)
    assert ("/feed is followed" in record.message) == (is_taken and not keys)


@pytest.mark.parametrize("path", ["/", "/vacancies"])
def test_a_list_that_is_empty_today_does_not_give_way_to_a_wider_feed(town, path):
    jobs = {f"/jobs/{n}": f"Pilot for the {shift} shift" for n, shift in enumerate(("early", "late", "night", "long"))}
    news = {f"/news/{n}": f"{name}, day {n}" for n, name in enumerate(NAMES * 2)}
    listed = list(jobs.items())
    items = (
        f"<item><title>{title}</title><link>{ORIGIN}{to}</link></item>" for to, title in [*news.items(), *listed[:3]]
    )
    town.web.serve("/rss", f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>')
    for shown in (listed[:3], [], listed[2:]):
        town.web.serve(path, html("".join(story(title, to) for to, title in shown) or "<p>No vacancies today.</p>"))
        town.crawl(url=ORIGIN + path)
    assert sorted(entry.title for entry in town.entries) == sorted(jobs.values())
