"""Feeds as generators write them."""

import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.extract.feed import is_feed, read_feed
from feedspiders.extract.page import Page
from tests.support.pages import html

URL = "https://town.example/news/feed"
PREFIXES = (
    'xmlns:media="http://search.yahoo.com/mrss/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    ' xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
)
NOTICE = "<br />\n<b>Deprecated</b>: strlen() in <b>/srv/rss.php</b><br />\n"


def rss(inside, about=""):
    return f'<?xml version="1.0"?><rss version="2.0" {PREFIXES}><channel>{about}<item>{inside}</item></channel></rss>'


def atom(inside, about="", base=""):
    entry = f"<entry><id>urn:tide:1</id><title>Tides</title>{inside}</entry>"
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {base}>{about}{entry}</feed>'


def json_feed(item, **about):
    return json.dumps({"version": "https://jsonfeed.org/version/1", **about, "items": [{"id": 1, **item}]})


def values(text):
    (row,) = read_feed(Page(URL, text, {"content-type": "application/json" if '"items"' in text else ""})).rows
    return {field: texts[0] for field, texts in row.values.items()}


@pytest.mark.parametrize("before", [NOTICE, "Warning: cannot send headers\n", "\n\n", "<!-- " + "x" * 9000 + " -->"])
@pytest.mark.parametrize("feed", [rss("<title>Tides</title>"), atom(""), json_feed({"title": "Tides"})])
def test_what_a_server_prints_before_a_feed_is_passed_over(before, feed):
    assert values(before + feed)["title"] == "Tides"


def test_a_page_that_quotes_a_feed_is_none():
    assert not is_feed(Page(URL, html(f"<textarea>{rss('<title>Tides</title>')}</textarea>")))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("B&B by the M&S store", "B&B by the M&S store"),
        ("Caf&eacute; &amp; bar&nbsp;opens", "Café & bar opens"),
        ("Ebb < flood", "Ebb < flood"),
        ("Low\x08 tide&#8;", "Low tide"),
        ("&#xD83D; &#99999999999999;", "\ufffd \ufffd"),
        ("<![CDATA[B&B < inn]]>", "B&B < inn"),
    ],
)
def test_a_title_that_is_not_escaped_as_xml(written, meant):
    assert values(rss(f"<title>{written}</title>"))["title"] == meant


def test_a_bare_ampersand_in_a_link():
    assert values(rss("<link>/read?id=1&copy=2&reg=3</link>"))["link"] == "/read?id=1&copy=2&reg=3"


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn", "Zs", "Zl", "Zp", "Cf"], max_codepoint=127)))
def test_well_formed_text_is_left_as_it_is(text):
    assert values(atom(f"<category term='x'/><author><name>({escape(text)})</name></author>"))["author"] == f"({text})"


@given(st.lists(st.sampled_from(["&", "<", ">", "#", "x", "1", ";", "D800", "<![CDATA[", "]]>", "<b>", "\0", '"'])))
def test_no_text_makes_reading_fail(parts):
    text = "".join(parts)
    listing = read_feed(Page(URL, rss(f"<title>Tides</title><itunes:summary>{text}</itunes:summary>")))
    assert listing.rows[0].values["title"] == ["Tides"]


def test_a_relative_base_starts_at_the_feed():
    assert values(atom('<link href="1"/>', base='xml:base="../tides/"'))["link"] == "https://town.example/tides/1"


def test_the_first_of_several_pages_is_the_link():
    links = '<link type="application/pdf" href="/1.pdf"/><link href="/en/1"/><link hreflang="fr" href="/fr/1"/>'
    assert values(atom(links))["link"] == "/en/1"


@pytest.mark.parametrize("name", ["media:description", "itunes:summary", "dc:description"])
def test_another_description_only_stands_in_for_a_missing_one(name):
    other = f'<{name} type="plain">One\ntwo</{name}>'
    found = values(rss(f"{other}<description>Real</description>"))
    assert (found["description"], found.get("content")) == ("Real", None)
    assert values(rss(other))["description"] == "One<br>two"


def test_plain_text_keeps_its_paragraphs():
    assert values(atom("<content>1 &lt; 2\n\nSo</content>"))["description"] == "<p>1 &lt; 2</p><p>So</p>"


def test_an_entry_inherits_the_feeds_author():
    assert values(atom("", "<author><name>Kim</name></author>"))["author"] == "Kim"


@pytest.mark.parametrize("date", ["Mon, 01 Jan 0001 00:00:00 +0000", "Thu, 01 Jan 1970 00:00:00 GMT", "0000-00-00"])
def test_a_placeholder_is_no_date(date):
    assert "date" not in values(rss(f"<title>Tides</title><pubDate>{date}</pubDate>"))


@pytest.mark.parametrize("date", ["Sat, 07 Feb 2026 09:30:00 -0000", "Sat, 07 Feb 2026 09:30:00 +0000 (UTC)"])
def test_a_zone_of_zeros_is_no_placeholder(date):
    assert values(rss(f"<pubDate>{date}</pubDate>"))["date"] == date


@pytest.mark.parametrize(
    "audio",
    ['<enclosure url="/1" type="audio/mpeg" length="7"/>', '<media:content url="/1" type="audio/mpeg" fileSize="7"/>'],
)
def test_audio_goes_ahead_of_a_picture(audio):
    found = values(rss(f'<enclosure url="/1.png" type="image/png" length="2"/>{audio}'))
    assert [found[name] for name in ("enclosure", "enclosure_length", "image")] == ["/1", "7", "/1.png"]


def test_a_json_feed_says_where_it_is_from():
    listing = read_feed(Page(URL, json_feed({}, home_page_url="/", language="nb", description="Nytt", icon="/i.png")))
    assert (listing.home_url, listing.language, listing.description) == ("https://town.example/", "nb", "Nytt")
    assert listing.image == "https://town.example/i.png"


def test_a_json_feeds_text_is_no_markup():
    assert values(json_feed({"content_text": "Use <b>\nhere"}))["description"] == "Use &lt;b&gt;<br>here"


def test_a_json_feeds_attachment_keeps_its_details():
    episode = {"url": "/play", "mime_type": "audio/mp4", "size_in_bytes": 7, "duration_in_seconds": 3725.5}
    found = values(json_feed({"attachments": [{"url": "/notes.pdf", "mime_type": "application/pdf"}, episode]}))
    details = [found[name] for name in ("enclosure", "enclosure_type", "enclosure_length", "itunes:duration")]
    assert details == ["/play", "audio/mp4", "7", "1:02:05"]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["url", "name"]), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(["title", "author", "authors", "tags", "attachments", "summary"]), ANY_JSON))
def test_a_json_feed_with_values_of_any_type(item):
    assert values(json_feed(item))["guid"] == "1"


@pytest.mark.parametrize("parent", ["image", "dc:relation", "event"])
@pytest.mark.parametrize("comes_first", [True, False])
def test_an_element_inside_an_item_lends_it_nothing(parent, comes_first):
    own = (
        "<title>Regatta</title><link>https://town.example/1</link><description><![CDATA[<a><link></a>]]></description>"
    )
    inner = f"<{parent}><title>Boats</title><link>https://town.example/2</link><description>x</description></{parent}>"
    assert values(rss(inner + own if comes_first else own + inner)) == values(rss(own))
