import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from feedspiders.errors import CrawlError, DefinitionError
from feedspiders.extract.filters import passes_filters
from feedspiders.extract.loader import load_item
from feedspiders.items import FeedItem
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.safe_html import sanitise
from feedspiders.site import parse_site

BASE = "https://town.example/news/"


def site_with(**keys):
    return parse_site("town", {"url": BASE, **keys})


def load(values, **keys):
    return load_item({field: [text] for field, text in values.items()}, site_with(**keys), BASE)[0]


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        (" a b ", BASE + "a%20b"),
        ("..\\about", "https://town.example/about"),
        ("//other.example/ü", "https://other.example/%C3%BC"),
        ("a?utm_medium=x&b=1%2c2&gclid=9&ref=top#end", BASE + "a?b=1%2c2#end"),
        ("a;jsessionid=F00?flag", BASE + "a?flag"),
        ("http://[::1]/a|b?c[]={d}", "http://[::1]/a%7Cb?c%5B%5D=%7Bd%7D"),
        ("javascript:go()", None),
        ("data:text/html,x", None),
        ("http://[broken", None),
        ("#", None),
    ],
)
def test_links(href, expected):
    assert clean_link(href, BASE, ["ref"]) == expected


def test_spellings_of_a_link_share_a_key_and_different_links_do_not():
    same = ["http://www.town.example/a%2Db/?x=1&y=2", "https://m.town.example:443/a-b?y=2&x=1"]
    different = [same[0], "http://town.example/a-b?x=1", "http://town.example/A-b?x=1", "http://town.example/a-b?x=1#2"]
    assert len(set(map(link_key, same))) == 1
    assert len(set(map(link_key, different))) == 4


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p style="x" onclick="x()">Hi<script>x()</script></p>', "<p>Hi</p>"),
        ('<a href=" java\nscript:x()">Go</a>', "<a>Go</a>"),
        ('<img src="data:," data-src="a.png"><noscript><img src="a.png"></noscript>', f'<img src="{BASE}a.png">'),
        ('<img srcset="s.png 90w, l.png 800w">', f'<img src="{BASE}l.png">'),
        ('<iframe src="/film"></iframe>', '<a href="https://town.example/film">https://town.example/film</a>'),
        ("<p>&nbsp;</p><div> </div>", ""),
        ("Bell&#7; and \ud800null\x00", "Bell and null"),
    ],
)
def test_descriptions(html, expected):
    assert sanitise(html, BASE) == expected


TAGS = ["<p>", "</p>", "</div>", "<script>", "</script>", "<img src=x onerror=x()>", "<noscript>", "<svg>", "<math>"]
TAGS += [
    "<a href='javascript:x()'>",
    "<iframe src=/a>",
    "<!--",
    "-->",
    "&#0;",
    "&#xffff;",
    "]]>",
    "<body>",
    "<frameset>",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TAGS) | st.text(max_size=4), max_size=8).map("".join))
def test_any_markup_becomes_safe_and_fits_in_xml(html):
    safe = sanitise(html, BASE)
    etree.Element("description").text = safe
    tree = etree.HTML(f"<div>{safe}</div>")
    assert not tree.xpath("//script | //iframe | //@onerror | //@*[starts-with(., 'javascript:')]")


def test_an_item_without_a_title_is_named_by_its_description_or_link():
    assert load({"description": "<p>Road <b>closed</b></p>"}).title == "Road closed"
    assert load({"link": "a"}).title == BASE + "a"
    assert load_item({"author": ["Kim"]}, site_with(), BASE) is None


def test_templates_keep_text_as_text():
    item = load(
        {"title": "R&D", "firm": "<Acme>", "description": "<p>Apply</p>"},
        fields={"firm": "i"},
        templates={
            "title": "{title} {{at}} {firm}: {desc}",
            "description": "<b>{firm}</b>{description}",
            "link": "?q={title}",
        },
    )
    assert item.title == "R&D {at} <Acme>: Apply"
    assert item.description == "<b>&lt;Acme&gt;</b><p>Apply</p>"
    assert item.link == BASE + "?q=R%26D"


def test_a_link_or_id_with_a_missing_part_is_left_out():
    item = load({"title": "A"}, fields={"id": "i"}, templates={"link": "/job/{id}", "guid": "job-{id}"})
    assert (item.link, item.guid) == (None, None)


def test_a_pattern_that_does_not_fit_empties_a_field_but_spares_the_title():
    patterns = {"title": r"^\d+\. (.*)", "author": r"by (\w+)", "link": r"open\('(.*)'\)"}
    fitting = load({"title": "1. First", "author": "Written by Kim", "link": "open('/a')"}, patterns=patterns)
    assert (fitting.title, fitting.author, fitting.link) == ("First", "Kim", "https://town.example/a")
    other = load({"title": "Second", "author": "Staff"}, patterns=patterns)
    assert (other.title, other.author) == ("Second", None)


def test_a_pattern_that_runs_away_is_stopped():
    with pytest.raises(CrawlError, match="make it simpler"):
        load({"title": "a" * 60 + "!"}, patterns={"title": r"^(a|aa)+\1$"})


@given(st.lists(st.sampled_from(["{", "}", "title", "link", "nope", " ", "{title}", "?", ".", "0", "<"])).map("".join))
def test_any_template_gives_an_item_or_names_its_fault(template):
    try:
        item = load({"title": "A", "link": "/a"}, templates={"title": template, "description": template})
    except DefinitionError as error:
        assert "there is no field" in str(error)
    else:
        assert item.title


@pytest.mark.parametrize(
    ("keys", "passes"),
    [
        ({"include": "STRASSE"}, True),
        ({"include": ["bus", "/clos(ed|ure)/"]}, True),
        ({"include": ["/CLOSED/i"]}, True),
        ({"include": ["strong"]}, False),
        ({"exclude": ["closed"]}, False),
        ({"exclude": {"title": ["closed"]}}, True),
        ({"include": {"category": ["/^roads$/"]}, "exclude": {"author": "kim"}}, False),
    ],
)
def test_filters(keys, passes):
    item = FeedItem("Hauptstraße", description="<strong>Closed</strong>", author="Kim", categories=["Roads"])
    assert passes_filters(item, site_with(**keys)) is passes
