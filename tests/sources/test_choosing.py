import gzip
import json

import pytest

from feedspiders.limits import Limits
from tests.support.offline import DAY
from tests.support.pages import html, stories, story

TITLES = ["New bridge opens in May", "Library keeps longer hours", "Ferry fares go up again", "School wins a prize"]
WELCOME = html("<p>Welcome to our town.</p>")


def rss(*titles, prologue=""):
    items = "".join(
        f"<item><title>{title}</title><link>/story/{'-'.join(title.lower().split())}</link></item>" for title in titles
    )
    return f'{prologue}<rss version="2.0"><channel><title>Own feed</title><link>https://town.example/</link>{items}</channel></rss>'


def urlset(*members, root="urlset", tag="url"):
    rows = "".join(f"<{tag}><loc>https://town.example{path}</loc>{more}</{tag}>" for path, more in members)
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'


def on(day):
    return f"<lastmod>2026-05-{day:02}</lastmod>"


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def advertised(path):
    return f'<link rel="alternate" type="application/rss+xml" href="{path}">'


@pytest.fixture
def auto(offline):
    offline.detect()
    for name in ("a", "b", "c", "blog/d"):
        offline.web.serve(f"/{name}", f"<title>Page {name}</title>")
    return offline


def test_a_detected_list_heals_after_a_redesign_but_adopts_no_other_list(auto):
    auto.crawl(stories(*TITLES[1:]))
    before = auto.guids
    tips = "".join(
        f'<article><h3><a href="/help/{n}">What to do while we are away, part {n}</a></h3></article>' for n in range(5)
    )
    assert auto.crawl(html(tips)).outcome == "empty"
    redesigned = (
        stories(*TITLES).replace('div class="story"', "section").replace("/div", "/section").replace("h2", "h4")
    )
    assert auto.crawl(redesigned).outcome == "ok"
    assert (auto.titles(), auto.guids[1:]) == (TITLES, before)


def test_the_sites_feed_is_taken_only_where_it_holds_the_same_items(auto):
    auto.web.serve("/all.xml", rss("Other one", TITLES[0], "Other two", "Other three", *TITLES[1:]))
    auto.web.serve("/news.xml", rss(*TITLES, "Older one"))
    auto.crawl(stories(*TITLES, head=advertised("/all.xml") + advertised("/news.xml")))
    auto.web.calls.clear()
    auto.crawl()
    assert (auto.titles(), auto.web.paths) == ([*TITLES, "Older one"], ["/news.xml"])


def test_an_html_page_at_feed_is_no_feed(auto):
    auto.web.serve("/feed", stories(*TITLES))
    assert "its text is watched" in auto.crawl(WELCOME).message
    auto.web.serve("/rss", rss("A", "Advert"))
    auto.crawl(exclude=["advert"], source="feed")
    assert (auto.titles(), auto.feed().feed.title) == (["A"], "Own feed")


def test_a_feed_that_moves_is_found_again(auto):
    auto.web.serve("/old.xml", rss("A", "B"))
    auto.crawl(html("", advertised("/old.xml")))
    auto.web.serve("/old.xml", status=410)
    auto.web.serve("/new.xml", rss("C", "A", "B"))
    assert auto.crawl(html("", advertised("/new.xml"))).outcome == "ok"
    assert auto.titles() == ["C", "A", "B"]


def test_a_feeds_fields_carry_over_and_ids_that_change_flood_nobody(auto):
    def atom(turn):
        return (
            f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:turn:{turn}</id>'
            '<title type="html">A &lt;b>bold&lt;/b> step</title>'
            '<link href="/1"/><link rel="enclosure" href="/1.bin" type="audio/ogg" length="77"/>'
            "<updated>2026-05-02T10:00:00Z</updated>"
            "<author><name>Kim</name></author>"
            '<content type="html">&lt;img src="/p.png" onload="x()"></content></entry></feed>'
        )

    auto.crawl(atom(1))
    auto.crawl(atom(2))
    (entry,) = auto.feed().entries
    assert (entry.title, entry.author, entry.published_parsed[:4]) == ("A bold step", "Kim", (2026, 5, 2, 10))
    assert auto.entries[0].description == '<img src="https://town.example/p.png">'
    assert entry.enclosures == [{"href": "https://town.example/1.bin", "type": "audio/ogg", "length": "77"}]


def test_a_json_feed_is_a_feed(auto):
    auto.crawl(
        json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "title": "A", "url": "/a"}]})
    )
    assert auto.guids == ["https://town.example/a"]


@pytest.mark.parametrize("source", ["feed", "sitemap"])
def test_xml_entities_are_never_read_from_outside(auto, tmp_path, source):
    (tmp_path / "private").write_text("classified")
    prologue = f'<!DOCTYPE x [<!ENTITY leak SYSTEM "file://{tmp_path}/private">]>'
    news = '<n:news xmlns:n="urn:news"><n:title>A &leak;</n:title></n:news>'
    auto.crawl(
        rss("A &leak;", prologue=prologue) if source == "feed" else prologue + urlset(("/a", news)).partition("?>")[2]
    )
    assert auto.titles()[0].startswith("A") and b"classified" not in auto.feed_bytes()


def test_a_sitemap_gives_its_newest_pages_and_fetches_each_once(auto):
    index = urlset(("/index.xml", ""), ("/old.xml", on(1)), ("/new.gz", on(9)), root="sitemapindex", tag="sitemap")
    auto.web.serve("/robots.txt", "Sitemap: https://town.example/index.xml")
    auto.web.serve("/index.xml", index)
    auto.web.serve("/new.gz", gzip.compress(urlset(("/a", on(2)), ("/b", on(4)), ("/c", on(3))).encode()))
    auto.crawl(WELCOME, limit=2)
    assert auto.titles() == ["Page b", "Page c"]
    assert auto.crawl().outcome == "unchanged"
    auto.web.serve("/new.gz", urlset(("/b", on(4)), ("/c", on(8))))
    auto.crawl()
    assert [len(auto.web.calls_to(path)) for path in ("/old.xml", "/a", "/b", "/c")] == [0, 0, 1, 2]


def test_a_sitemap_without_dates_gives_only_unseen_pages_later(auto):
    auto.crawl(urlset(("/a", ""), ("/b", "")), limit=1)
    assert auto.crawl(urlset(("/b", ""), ("/a", ""))).outcome == "unchanged"
    auto.crawl(urlset(("/a", ""), ("/b", ""), ("/c", "")))
    assert auto.titles() == ["Page c", "Page a"]


def test_only_the_section_that_was_pointed_at_counts(auto):
    auto.web.serve("/sitemap.xml", urlset(("/a", on(3)), ("/blog/d", on(2)), ("/blogroll", on(4)), ("/blog", on(5))))
    auto.crawl(url=auto.web.serve("/blog", WELCOME))
    assert auto.titles() == ["Page blog/d"]


def test_a_sitemaps_dead_page_is_no_item_and_a_failing_one_comes_later(auto):
    auto.web.serve("/late", status=503)
    assert auto.crawl(urlset(("/gone", on(3)), ("/late", on(2)), ("/a", on(1)))).outcome == "partial"
    auto.web.serve("/late", "<title>Late</title>")
    assert auto.crawl().outcome == "ok"
    assert (auto.titles(), len(auto.web.calls_to("/gone"))) == (["Late", "Page a"], 1)


def test_a_sitemap_past_the_limit_is_refused(auto):
    auto.limits = Limits(sitemap_urls=1)
    assert "FEEDSPIDERS_MAX_SITEMAP_URLS" in auto.crawl(urlset(("/a", ""), ("/b", ""))).message


GRAPH = [
    {"@type": "Person", "@id": "#k", "name": "Kim"},
    {"@type": "BlogPosting", "headline": "T &amp; T", "author": {"@id": "#k"}},
]


@pytest.mark.parametrize(
    "page",
    [
        html("", json_ld({"@graph": GRAPH}) + '<meta property="og:title" content="Second choice">'),
        html(
            '<p itemscope itemtype="http://schema.org/NewsArticle"><b itemprop="headline">T &amp; T</b>'
            '<i itemprop="author" itemscope itemtype="http://schema.org/Person"><u itemprop="name">Kim</u></i></p>',
            '<script type="application/ld+json">{"@type": </script>',
        ),
        html(
            '<p vocab="https://schema.org/" typeof="Article">'
            '<b property="headline">T &amp; T</b><i property="author">Kim</i></p>'
        ),
        html(
            "", '<meta property="og:title" content="T &amp; T"><meta name="author" content="Kim">' + json_ld([7, None])
        ),
    ],
)
def test_a_page_describes_itself_in_any_vocabulary(auto, page):
    auto.web.serve("/a", page)
    auto.crawl(urlset(("/a", on(1))))
    assert auto.entry("T & T").author == "Kim"


def test_a_json_ld_list_is_taken_but_not_breadcrumbs(auto):
    def members(*names):
        return [{"@type": "ListItem", "item": {"@id": f"/{name}", "name": name}} for name in names]

    crumbs = json_ld({"@type": "BreadcrumbList", "itemListElement": members("home", "town", "news")})
    assert auto.crawl(html("", crumbs)).outcome == "empty"
    auto.crawl(
        html(
            "",
            crumbs
            + json_ld({"@type": "WebPage", "mainEntity": {"@type": "ItemList", "itemListElement": members("a", "b")}}),
        )
    )
    assert auto.guids == ["https://town.example/a", "https://town.example/b"]


def test_a_json_api_with_paging_and_odd_members(auto):
    auto.web.serve("/?page=2", json.dumps({"jobs": [{"name": "Pilot \ud800", "id": 8, "tags": None}]}))
    first = {"jobs": [{"name": "Cook", "id": 7, "tags": ["food", 1]}, None, "text"], "next": "?page=2"}
    keys = {"item_selector": "jobs", "category_selector": "tags", "next_selector": "next", "fields": {"id": "id"}}
    auto.crawl(json.dumps(first), source="json", templates={"link": "/job/{id}"}, **keys)
    assert [(entry.title, entry.link[-6:], entry.categories) for entry in auto.entries] == [
        ("Cook", "/job/7", ("food", "1")),
        ("Pilot", "/job/8", ()),
    ]
    assert "is not JSON" in auto.crawl(WELCOME).message


@pytest.mark.parametrize(
    ("holder", "selector"),
    [
        ('<script id="data">{}</script>', "script#data"),
        ("<script>window.STATE = {}; start()</script>", "script:contains('STATE')"),
        ("<div data-page='{}'></div>", "div::attr(data-page)"),
    ],
)
def test_json_inside_a_page(auto, holder, selector):
    page = html(holder.format('{"posts": [{"title": "A", "url": "/a"}]}'))
    auto.crawl(page, source="json", json_selector=selector, item_selector="posts")
    assert auto.guids == ["https://town.example/a"]


def test_a_written_field_goes_ahead_of_the_detected_one(auto):
    auto.crawl(stories(*(story(title, more=f"<i>Short {n}</i>") for n, title in enumerate(TITLES))), title_selector="i")
    assert auto.titles() == [f"Short {n}" for n in range(4)]


@pytest.mark.parametrize(("folder", "outcome"), [("story", "ok"), ("help", "empty")])
def test_a_list_that_turned_over_completely_must_still_look_the_same(auto, folder, outcome):
    auto.crawl(stories(*TITLES))
    others = [story(f"Something else entirely, part {n}", f"/{folder}/{n}") for n in range(4)]
    assert auto.crawl(stories(*others)).outcome == outcome


def test_a_selector_that_is_added_later_brings_a_site_back_from_its_feed_to_its_page(auto):
    auto.web.serve("/news.xml", rss(*TITLES))
    auto.crawl(stories(*(story(title, more="<i>Kim</i>") for title in TITLES), head=advertised("/news.xml")))
    before = auto.guids
    auto.crawl(author_selector="i")
    assert (auto.guids, auto.entries[0].author) == (before, "Kim")


def test_a_feed_that_the_site_left_behind_gives_way_to_the_page(auto):
    auto.web.serve("/news.xml", rss(*TITLES[1:]))
    auto.crawl(stories(*TITLES[1:], head=advertised("/news.xml")))
    assert auto.crawl(after=8 * DAY).outcome == "unchanged"
    assert auto.crawl(stories(*TITLES)).outcome == "unchanged"
    auto.crawl(after=DAY)
    assert auto.titles() == TITLES


def test_a_feed_that_gives_one_id_to_all_its_items_loses_none(auto):
    for titles in ("BA", "CBA"):
        auto.crawl(rss(*titles).replace("</item>", "<guid>1</guid></item>"))
    assert auto.titles() == list("CBA")


def test_a_sitemap_that_dates_every_page_by_its_build_gives_the_unseen_ones(auto):
    auto.crawl(urlset(("/a", on(1)), *((f"/gone/{n}", on(1)) for n in range(60))))
    auto.crawl(urlset(("/a", on(2)), *((f"/gone/{n}", on(2)) for n in range(60)), ("/b", on(2))))
    assert auto.titles() == ["Page b", "Page a"]


def test_a_sitemaps_limit_counts_after_the_filters(auto):
    auto.crawl(urlset(("/a", on(3)), ("/blog/d", on(2))), limit=1, include={"link": "/blog"})
    assert auto.titles() == ["Page blog/d"]


@pytest.mark.parametrize(
    "card",
    [
        "<details><summary>{title}</summary><p>1 May 2026. {text}</p><a href='/story/{n}'>Read more</a></details>",
        "<div><b>{title}</b><p>1 May 2026</p><p>{text}</p><a href='/story/{n}'>Read more</a></div>",
        "<h3>{title}</h3><p>{text}</p><p><a href='/story/{n}'>More</a></p><hr>",
    ],
)
def test_a_list_whose_titles_are_no_links(auto, card):
    text = "The council tells at some length what was decided about matter number"
    auto.crawl(html("".join(card.format(title=title, n=n, text=f"{text} {n}.") for n, title in enumerate(TITLES))))
    assert (auto.titles(), auto.guids) == (TITLES, [f"https://town.example/story/{n}" for n in range(4)])


@pytest.mark.parametrize("page", [rss(*TITLES), stories(*TITLES)])
def test_a_feed_or_a_detected_list_past_the_limit_is_refused(auto, page):
    auto.limits = Limits(items=3)
    assert "limit of 3 items" in auto.crawl(page).message


def test_a_feeds_own_entities_are_not_expanded(auto):
    auto.crawl(rss("A" + "&big;" * 50, prologue=f'<!DOCTYPE rss [\n<!ENTITY big "{"x" * 999}">\n]>\n'))
    assert len(auto.entries) == 1 and "xxx" not in auto.entries[0].title + auto.entries[0].link
