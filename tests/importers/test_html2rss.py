import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.errors import UsageError
from feedspiders.extract.filters import first_group
from feedspiders.importers.html2rss.fields import Read, gsub, substring
from tests.importers.samples import URL, html2rss
from tests.support.pages import html

PAGE = html("""<ul>
  <li data-id="7"><h2><span>Live: </span><span>Bridge opens</span></h2>
    <a href="/bridge">More</a><a href="/tags/roads">Roads</a><a href="/tags/city" title="City">All</a>
    <p>Cars &lt;and&gt; <b>bikes</b></p><img data-big="/bridge.jpg"><i>1. Ada (staff)</i><u>2026-03-04 05:06</u></li>
  <li data-id="8"><h2><span>Fair</span></h2><a href="/fair">More</a></li></ul>""")


def first(mover, selectors, **more):
    entries = mover.entries(html2rss(selectors + ", link: {selector: a, extractor: href}", **more), PAGE)
    return next(entry for entry in entries if entry.link == URL + "bridge")


@pytest.mark.parametrize(
    ("selector", "title"),
    [
        ("h2 span", "Live: Bridge opens"),
        ("span:first", "Live:"),
        ("span:last", "Bridge opens"),
        ("a:first", "More"),
        ("a:eq(2)", "Roads"),
        ("a:gt(1)", "RoadsAll"),
        ("h2 > :first", "Live:"),
        ("[title]:nth-of-type(4)", "All"),
        ("> a:last, b", "Allbikes"),
        ("a[href*='s/r']:not([title=':first'])", "Roads"),
    ],
)
def test_a_text_joins_all_that_nokogiri_would_match(mover, selector, title):
    assert first(mover, f"title: {{selector: {json.dumps(selector)}}}").title == title


def test_fields_without_a_selector_are_guessed_unless_enhance_is_off(mover):
    page = html('<li><a href="/1">Fair</a><p>On the quay</p><time>4 March 2026</time><img src="/1.png"></li>')
    config = f"channel: {{url: {URL}}}\nselectors: {{items: {{selector: li}}}}"
    (entry,) = mover.entries(config, page)
    assert (entry.description, entry.image, entry.dating) == ("<p>On the quay</p>", URL + "1.png", "page")
    (plain,) = mover.take(config.replace("li}", "li, enhance: false}"), "plain.yml")
    assert plain.site.keys.keys() == {"url", "item_selector"}


def test_extractors_take_text_markup_attributes_and_fixed_values(mover):
    entry = first(
        mover,
        """title: {selector: h2}, description: {selector: p, extractor: html},
        author: {extractor: static, static: "The {town}"}, comments: {selector: "a:last", extractor: href},
        enclosure: {selector: img, extractor: attribute, attribute: data-big, content_type: image/x-big},
        tag: {selector: "a:eq(2)"}, place: {selector: "a[title]", extractor: attribute, attribute: title},
        categories: [tag, place], key: {extractor: attribute, attribute: data-id}, guid: [key]""",
    )
    assert entry.description == "<p>Cars &lt;and&gt; <b>bikes</b></p>"
    assert (entry.author, entry.comments, entry.site_id) == ("The {town}", URL + "tags/city", "7")
    assert (entry.enclosure, entry.fields["enclosure_type"]) == (URL + "bridge.jpg", "image/x-big")
    assert list(entry.categories) == ["Roads", "City"]


def test_a_text_description_has_no_markup(mover):
    assert first(mover, "title: {selector: h2}, description: {selector: p}").description == "Cars &lt;and&gt; bikes"


@pytest.mark.parametrize("zone", ["Europe/Oslo", "Berlin"])
def test_a_date_is_read_in_the_channels_zone_under_its_old_name_too(mover, zone):
    entry = first(mover, "updated: {selector: u, post_process: {name: parse_time}}", channel=f"time_zone: {zone}")
    assert entry.date == datetime(2026, 3, 4, 4, 6, tzinfo=UTC).timestamp()


def test_post_processors_chain_and_templates_see_processed_values(mover):
    entry = first(
        mover,
        r"""title: {selector: "span:last", post_process: [{name: substring, start: 0, end: 5},
          {name: template, string: "%{self} by %<author>s {100%%}"}]},
        author: {selector: i, post_process: [{name: gsub, pattern: '/^(\d+.)\s/', replacement: ""},
          {name: gsub, pattern: ' \(.*', replacement: ""}]}""",
    )
    assert (entry.title, entry.author) == ("Bridge by Ada {100%}", "Ada")


def test_a_markdown_template_becomes_markup_in_which_values_stay_text(mover):
    entry = first(
        mover,
        """picture: {selector: img, extractor: attribute, attribute: data-big}, description: {selector: p,
        post_process: [{name: template, string: "![](%{picture})\\n\\n**%{self}** [on](%{link})"},
        {name: markdown_to_html}]}""",
    )
    assert f'src="{URL}bridge.jpg"' in entry.description
    assert f'<strong>Cars &lt;and&gt; bikes</strong> <a href="{URL}bridge">on</a>' in entry.description


def test_a_link_is_built_from_an_attribute_before_it_is_resolved(mover):
    link = "url: {extractor: attribute, attribute: data-id, post_process: [{name: template, string: '/n/%{self}'}]}"
    assert [entry.link for entry in mover.entries(html2rss(link), PAGE)] == [URL + "n/7", URL + "n/8"]


def test_order_and_pagination_carry_over(mover):
    mover.offline.web.serve("/2", html("<li><h2>Older</h2></li>"))
    config = html2rss("title: {selector: h2}", items="{selector: li, order: reverse, pagination: {max_pages: 2}}")
    entries = mover.entries(config, PAGE.replace("</ul>", '</ul><a rel="next" href="/2">Next</a>'))
    assert [entry.title for entry in entries] == ["Older", "Fair", "Live: Bridge opens"]


POSTS = [
    {"title": "One", "url": "/1", "by": {"name": "Ada"}, "body": [{"text": "a"}, {"text": "b"}]},
    {"title": "Two", "url": "/2"},
]


@pytest.mark.parametrize(
    ("items", "document"),
    [
        ("array > object", POSTS),
        ("array > object", {"total": 2, "posts": POSTS}),
        ("data > object > new-posts > array > object", {"data": {"new-posts": POSTS}}),
        ("data posts object", {"data": {"posts": POSTS}}),
        ("new > array > object, old > array > object", {"new": POSTS[:1], "old": POSTS[1:]}),
        ("refs > object > * > object:has(url)", {"refs": {"a": POSTS[0], "b": POSTS[1], "c": {"title": "No"}}}),
        ("days > array > object > posts > array > object", {"days": [{"posts": [post]} for post in POSTS]}),
    ],
)
def test_selectors_over_json_find_the_same_items(mover, items, document):
    fields = """title: {selector: title}, url: {selector: url, post_process: [{name: parse_uri}]},
        author: {selector: by > object > name}, description: {selector: body text}"""
    one, two = mover.entries(html2rss(fields, items=f"{{selector: '{items}'}}"), document)
    assert (one.title, one.link, one.author, two.title) == ("One", URL + "1", "Ada", "Two")
    assert one.description == "<p>a</p>\n<p>b</p>"


def test_parameters_headers_and_the_browser_carry_over(mover):
    top = """
strategy: botasaurus
parameters: {page: {type: string, default: 010}}
headers: {X-Page: "%{page}"}
request: {botasaurus: {wait_for_selector: li, wait_timeout_seconds: 5}}"""
    site = mover.whole(html2rss(top=top, url=URL + "%<page>s?q=a%20b", channel="language: no, headers: {Cookie: a=1}"))
    assert (site["url"], site["language"]) == (URL + "010?q=a%20b", "no")
    assert site["headers"] == {"Cookie": "a=1", "X-Page": "010"}
    assert (site["dynamic"], site["wait_for"]) == (True, "li")


def test_a_file_of_several_feeds_shares_its_headers_and_anchors(mover):
    mover.take(f"""
headers: {{User-Agent: town}}
feeds:
  news: &news {{channel: {{url: "{URL}"}}, selectors: {{items: {{selector: li}}}}}}
  same: {{<<: *news, headers: {{Accept: text/html}}}}
  found: {{channel: {{url: "{URL}"}}, auto_source: }}
""")
    assert list(mover.sites) == ["news", "same", "found"]
    assert mover.sites["same"]["headers"] == {"User-Agent": "town", "Accept": "text/html"}
    assert mover.sites["found"] == {"url": URL, "headers": {"User-Agent": "town"}}


def title_with(steps):
    return html2rss(f"title: {{selector: h2, post_process: [{steps}]}}")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (title_with("{name: gsub, pattern: a, replacement: b}"), "gsub"),
        (title_with("{name: gsub, pattern: '(^a|b)', replacement: ''}"), "gsub"),
        (title_with("{name: html_to_markdown}"), "html_to_markdown"),
        (title_with("{name: shout}"), "shout"),
        (title_with("{name: template, string: '%{nowhere}'}"), "nowhere"),
        (title_with("{name: template, string: '%{title}'}"), "without end"),
        (html2rss("title: {extractor: current_time}"), "current_time"),
        (html2rss("title: {selector: 'a/text()'}"), "not standard CSS"),
        (html2rss("title: {selecter: h2}"), "selecter"),
        (html2rss(items="{selector: li, pagination: {strategy: offset}}"), "offset"),
        (html2rss(items="{selector: 'array > object:contains(x)'}"), "JMESPath"),
        (html2rss(items="{selector: li, order: backwards}"), "backwards"),
        (html2rss(url=URL + "%<id>s"), 'parameter "id"'),
        (html2rss(url="%<address>s"), 'parameter "address"'),
        (html2rss(channel="time_zone: Mars"), "Mars"),
        (html2rss(top="auto_source: {}"), "auto_source"),
        (html2rss(top="headers: {Key: \"<%= ENV['KEY'] %>\"}"), "Ruby"),
        (html2rss(top="novelty: 1"), "novelty"),
    ],
)
def test_what_cannot_be_translated_pauses_the_site_and_is_named(mover, config, cause):
    assert cause in mover.missing(config)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("channel: {title: Town}\nselectors: {}", "channel.url is missing"),
        (f"channel: {{url: '{URL}'}}", "selectors is missing"),
        (html2rss("title: h2"), "selectors.title must hold keys"),
        ("feeds: {news: []}", "feeds.news must hold keys"),
    ],
)
def test_a_configuration_of_the_wrong_shape_is_refused(mover, config, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        mover.take(config)


TEXT = [Read("p", "text")]


def cut(value, text):
    return first_group(value[0].pattern, text) if value[0].pattern else text


@given(st.integers(-8, 8), st.none() | st.integers(-8, 8))
def test_a_substring_is_that_of_a_ruby_range(start, end):
    text = "abcdefghijklmnopqrst"
    if start >= 0 or end is None or end < 0:
        assert cut(substring(TEXT, start, end), text) == text[start : None if end in (None, -1) else end + 1]


@given(
    st.sampled_from(
        [
            *((pattern, "") for pattern in ("^a+", "b$", "^a|^b|:$", ".*:", "^.*?:", "(:.*)", "^(a|b):", "^a.*b$")),
            ("^(a*):(.*)$", r"\2"),
            ("(.*?):.*", r"\1"),
        ]
    ),
    st.text("ab:", max_size=8),
)
def test_a_translated_gsub_gives_what_a_substitution_gives(step, text):
    assert cut(gsub(TEXT, *step), text) == re.sub(*step, text)
