import json
from datetime import UTC, datetime

import pytest

from feedspiders.fetch.secrets import Secrets
from feedspiders.importers.file_kinds import translate_file
from feedspiders.limits import Limits
from feedspiders.site import parse_site
from tests.importers.samples import URL, opml, outline
from tests.support.pages import html

PAGE = html("""<h1>Town hall</h1><div class="n" id="n1"><h2>Bridge</h2><a href="/1">More</a>
  <div><a href="/no">x</a></div>
  <p>It <b>opens</b></p><time>04/03/26 5:06 pm</time><em>roads</em><em>city</em><img src="/1.png"></div>
  <div class="n" id="n2"><h2>Sponsored: shoes</h2><a href="/2">More</a></div>""")


def scraper(**frss):
    return opml(outline(kind="HTML+XPath", **{"xPathItem": "//div[@class='n']", "xPathItemTitle": "h2", **frss}))


def test_subscriptions_in_nested_folders_become_feed_sites_once_with_their_folders_as_tags(mover):
    news = outline("Café News", URL + "news")
    others = f'<outline TITLE="日本語のブログ 2" XMLURL="feed://town.example/jp.xml"/>{outline("Again", URL + "news")}'
    mover.take(opml(f'<outline text="A">{news}<outline text="B">{others}</outline></outline>'))
    both = {"source": "feed", "tags": ["A", "B"]}
    assert mover.sites == {
        "cafe-news": {"url": URL + "news", "title": "Café News", **both},
        "town-example-jp": {"url": "http://town.example/jp.xml", "title": "日本語のブログ 2", **both},
    }


def test_entries_that_are_no_subscriptions_are_named(tmp_path):
    others = f'<outline text="Shared" frss:opmlUrl="{URL}list"/><outline text="Page" htmlUrl="{URL}"/>'
    (tmp_path / "list").write_text(opml(outline(), others, '<outline text="Empty folder"/>'))
    shared, page = translate_file(tmp_path / "list", Limits()).skipped
    assert URL + "list" in shared and '"Page"' in page


def test_a_scraping_entry_gives_the_items_that_freshrss_would(mover):
    config = scraper(
        xPathItemUri="a/@href",
        xPathItemContent="p",
        xPathItemAuthor="concat(//h1, ' staff')",
        xPathItemTimestamp="time",
        xPathItemTimeFormat="d/m/y g:i a",
        xPathItemCategories="em",
        xPathItemThumbnail="descendant::img/@src",
        xPathItemUid="@id",
        filtersActionRead='intitle:sponsored OR "two words"\ninurl:/ads/i',
    )
    (entry,) = mover.entries(config, PAGE)
    assert (entry.title, entry.link, entry.description) == ("Bridge", URL + "1", "<p>It <b>opens</b></p>")
    assert (entry.author, list(entry.categories), entry.site_id) == ("Town hall staff", ["roads", "city"], "n1")
    assert (entry.image, entry.date) == (URL + "1.png", datetime(2026, 3, 4, 17, 6, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    ("path", "author"), [("//h1", "Town hall"), ('"Anonymous"', "Anonymous"), ("h1 | //h1", "Town hall")]
)
def test_a_path_from_the_root_reads_the_whole_page(mover, path, author):
    entries = mover.entries(scraper(xPathItem="body/div", xPathItemAuthor=path), PAGE)
    assert [entry.author for entry in entries] == [author] * 2


def test_xpath_over_xml_reads_links_cdata_and_names_in_any_case(mover):
    paths = {"xPathItem": "//Job", "xPathItemTitle": "jobTitle", "xPathItemUri": "link", "xPathItemContent": "Text"}
    job = "<Job><jobTitle>Pilot</jobTitle><link>/jobs/1</link><Text><![CDATA[<p>Night <b>shift</b></p>]]></Text></Job>"
    (entry,) = mover.entries(opml(outline(kind="XML+XPath", **paths)), f'<?xml version="1.0"?><Jobs>{job}</Jobs>')
    assert (entry.title, entry.link, entry.description) == ("Pilot", URL + "jobs/1", "<p>Night <b>shift</b></p>")


def test_the_article_filter_leaves_the_list_alone(mover):
    for path in ("/1", "/2"):
        mover.offline.web.serve(path, html('<article><p>Story</p><p class="n">Advert</p></article>'))
    entries = mover.entries(scraper(cssFullContent="article, main", cssContentFilter=".n"), PAGE)
    assert [entry.content for entry in entries] == ["<article><p>Story</p></article>"] * 2


@pytest.mark.parametrize("in_page", [False, True])
def test_dot_notation_reads_json(mover, in_page):
    document = json.dumps({"data": [{"all-posts": [{"id": 7, "names": ["Bridge"], "at": 1772600000}]}]})
    paths = {"jsonItem": "data[0].all-posts", "jsonItemTitle": "names.0", "jsonItemUri": "'/p?a&id=' & id"}
    paths |= {"jsonItemTimestamp": "at", "jsonItemTimeFormat": "U"} | ({"xPathToJson": "//script"} if in_page else {})
    page = html(f"<script>{document}</script>") if in_page else document
    (entry,) = mover.entries(opml(outline(kind="JSON+DotNotation", **paths)), page)
    assert (entry.title, entry.link, entry.date) == ("Bridge", URL + "p?a&id=7", 1772600000)


def test_request_settings_carry_over_and_never_read_the_environment(mover, monkeypatch):
    monkeypatch.setenv("KEY", "secret")
    curl = {"HTTPHEADER": "X-One: ${KEY}\nX-Two: $${KEY}", "COOKIE": "a=${KEY}; b=2", "POSTFIELDS": "q=${KEY}"}
    curl |= {"POST": "1", "USERAGENT": "reader", "PROXY": "${KEY}:3128", "PROXYTYPE": "0", "FOLLOWLOCATION": "1"}
    entry = outline(
        url="https://ada:p%40ss@town.example/${KEY}", ttl="900", **{f"CURLOPT_{k}": v for k, v in curl.items()}
    )
    site = parse_site("town", mover.whole(opml(entry)))
    access = Secrets(site)
    assert (site.url, site.interval) == ((URL + "%24%7BKEY}",), 900)
    assert access.headers == {
        "X-One": "${KEY}",
        "X-Two": "$${KEY}",
        "User-Agent": "reader",
        "Authorization": "Basic YWRhOnBAc3M=",
    }
    assert (access.cookies, access.body, access.proxy) == ({"a": "${KEY}", "b": "2"}, b"q=${KEY}", "http://${KEY}:3128")


def test_a_muted_feed_stays_paused(mover):
    assert mover.whole(opml(outline(ttl="-3600")))["enabled"] is False


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (scraper(xPathItemTitle="h2["), "title_selector"),
        (scraper(xPathItem=""), "item_selector"),
        (scraper(xPathItemContent="concat('<img src=', @id, '>')"), "builds markup"),
        (scraper(xPathItemTimeFormat="d/m/Y T"), "d/m/Y T"),
        (scraper(filtersActionRead="cats -dogs"), "cats -dogs"),
        (scraper(cssFullContent="main", cssFullContentConditions="intitle:x"), "conditions"),
        (scraper(CURLOPT_PROXY="town.example:1080", CURLOPT_PROXYTYPE="5"), "SOCKS"),
        (opml(outline(kind="JSON+DotNotation")), "item_selector"),
    ],
)
def test_what_cannot_be_translated_pauses_the_site_and_is_named(mover, config, cause):
    assert cause in mover.missing(config)


def test_an_entry_without_an_address_on_the_web_is_left_out_with_its_cause(tmp_path):
    (tmp_path / "list").write_text(opml(outline(url="town.example/feed"), outline("Notes", "ftp://me:hush@a.example/")))
    found = translate_file(tmp_path / "list", Limits())
    assert [site.keys["url"] for site in found.sites] == [URL + "feed"]
    assert found.skipped == ["""line 1, "Notes": 'ftp://a.example/' is not an http:// or https:// address"""]
