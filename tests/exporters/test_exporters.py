import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from feedspiders.errors import DefinitionError
from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import Feed
from feedspiders.extract.loader import load_item
from feedspiders.history.model import Entry
from feedspiders.site import parse_site
from tests.support.pages import stories, story

EPISODE = story(
    "Tom &amp; Åse",
    "/1",
    '<p>On <b>air</b></p><i>Kim</i><u>boats</u><u>tides</u><time datetime="2026-05-04T10:00:00+02:00"></time>'
    '<audio src="/1.mp3?dl=1"></audio><img src="/1.png"><a class="talk" href="/1#talk">2</a><s>Quay</s>',
)
EVERYTHING = {
    "formats": ["atom", "json", "rdf"],
    "public_url": "https://feeds.example/",
    "desc_selector": "p",
    "author_selector": "i",
    "category_selector": "u",
    "date_selector": "time",
    "enclosure_selector": "audio",
    "image_selector": "img",
    "comments_selector": "a.talk",
    "fields": {"geo:place": "s"},
    "namespaces": {"geo": "https://geo.example/ns#"},
    "channel": {
        "copyright": "CC0",
        "managingEditor": "Kim <kim@town.example>",
        "webMaster": "web@town.example (Web)",
        "pubDate": "2026-01-02",
        "category": ["Local", {"name": "Sea", "domain": "topics"}],
        "docs": "https://www.rssboard.org/rss-specification",
        "cloud": {"domain": "rpc.example", "port": 80, "path": "/rpc", "protocol": "http-post"},
        "ttl": "30",
        "image": {"url": "https://town.example/logo.png", "width": 88},
        "rating": "(PICS-1.1)",
        "textInput": {"title": "Search", "description": "Find", "name": "q", "link": "https://town.example/s"},
        "skipHours": [0, 1, 1],
        "skipDays": "sunday",
        "dc:publisher": "The town",
    },
}


@pytest.fixture
def published(offline):
    offline.crawl(stories(EPISODE, story("No link", "", "<i>kim@town.example</i>")), **EVERYTHING)
    return offline


@pytest.mark.parametrize("format_name", ["rss", "atom", "rdf"])
def test_a_reader_gets_the_same_items_from_each_xml_format(published, format_name):
    feed = published.feed(format_name=format_name)
    assert [entry.id for entry in feed.entries] == published.guids
    entry = feed.entries[1]
    assert (entry.title, entry.link, entry.author) == ("Tom & Åse", "https://town.example/1", "Kim")
    assert (entry.summary, entry.geo_place) == ("<p>On <b>air</b></p>", "Quay")
    assert (entry.get("published_parsed") or entry.updated_parsed)[:4] == (2026, 5, 4, 8)
    assert [tag.term for tag in entry.tags] == ["boats", "tides"]
    assert (feed.feed.title, feed.feed.language, feed.feed.rights) == ("Town news", "en", "CC0")


def test_rss_has_every_optional_element(published):
    channel = etree.fromstring(published.feed_bytes())[0]
    assert {name for name in EVERYTHING["channel"] if ":" not in name} <= {node.tag for node in channel}
    assert channel.findtext("managingEditor") == "kim@town.example (Kim)"
    assert channel.findtext("pubDate") == "Fri, 02 Jan 2026 00:00:00 GMT"
    assert channel.xpath("skipHours/hour/text() | skipDays/day/text()") == ["0", "1", "Sunday"]
    assert channel.findtext("image/link") == channel.findtext("link")
    assert channel.find("{*}link[@rel='self']").get("href") == "https://feeds.example/town.xml"
    linkless, episode = channel.findall("item")
    assert (linkless.findtext("author"), linkless.find("guid").get("isPermaLink")) == ("kim@town.example", "false")
    assert (episode.find("author"), episode.find("guid").get("isPermaLink")) == (None, None)
    assert episode.find("enclosure").attrib == {
        "url": "https://town.example/1.mp3?dl=1",
        "length": "0",
        "type": "audio/mpeg",
    }
    assert episode.findtext("comments") == "https://town.example/1#talk"


def test_json_feed(published):
    feed = json.loads(published.feed_bytes(format_name="json"))
    assert (feed["version"], feed["feed_url"]) == (
        "https://jsonfeed.org/version/1.1",
        "https://feeds.example/town.json",
    )
    assert [item["id"] for item in feed["items"]] == published.guids
    assert all(item.keys() & {"content_html", "content_text"} for item in feed["items"])
    assert feed["items"][1]["attachments"] == [{"url": "https://town.example/1.mp3?dl=1", "mime_type": "audio/mpeg"}]


def test_a_format_that_is_no_longer_asked_for_goes(published):
    published.crawl(formats=["atom"])
    assert sorted(path.name for path in published.home.output.iterdir()) == ["town.atom", "town.xml"]


FIELDS = ["title", "link", "description", "author", "categories", "image", "enclosure", "comments", "dc:x", "dc:1 <"]


@given(st.dictionaries(st.sampled_from(FIELDS), st.lists(st.text(st.characters()), max_size=2)))
def test_no_value_makes_a_feed_malformed(values):
    site = parse_site("town", {"url": "https://town.example/"})
    item, _ = load_item(values, site, site.url[0]) or load_item({"title": ["A"]}, site, site.url[0])
    entry = Entry("", site.url[0], guid="urn:x")
    entry.take_content(item)
    for name, render in RENDERERS.items():
        data = render(Feed("Town", site.url[0], "News", 0, [entry]))
        title = (
            json.loads(data)["items"][0]["title"]
            if name == "json"
            else etree.fromstring(data).findall(".//{*}title")[1].text
        )
        assert title == item.title


def test_a_prefixed_channel_element_may_be_an_object(offline):
    category = {"@text": "Arts & <more>", "itunes:category": [{"@text": "Books"}, "Food"]}
    offline.crawl(stories("A"), channel={"itunes:category": category, "dc:rights": {"@xml:lang": "nb", "#text": 1}})
    channel = etree.fromstring(offline.feed_bytes())[0]
    assert [node.get("text") for node in channel.iter("{*}category")] == ["Arts & <more>", "Books", "Food"]
    assert channel.xpath("*[@xml:lang = 'nb']/text()") == ["1"]


@pytest.mark.parametrize("element", [{"@a b": "x"}, {"@href": {"a": "b"}}, {"#text": ["a"]}, {"@xmlns": "x"}])
def test_an_element_that_xml_cannot_hold_is_refused(element):
    with pytest.raises(DefinitionError, match=r"channel\.itunes:image"):
        parse_site("town", {"url": "https://town.example/", "channel": {"itunes:image": element}})


def test_plain_channel_elements_keep_the_spelling_that_digests_are_made_of():
    site = parse_site("town", {"url": "https://town.example/", "channel": {"dc:a": "x", "dc:b": [1, 2.5]}})
    assert repr(site.channel).endswith("skipDays=(), prefixed={'dc:a': ('x',), 'dc:b': ('1', '2.5')})")


def test_a_feed_without_episodes_does_not_look_like_a_podcast(offline):
    offline.crawl(stories("A", head='<meta property="og:image" content="/logo.png">'))
    assert b"itunes" not in offline.feed_bytes()
