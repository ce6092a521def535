"""Old items never come back as new, and new ones are never taken for old."""

import logging
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.history.identity.evidence import recognise
from feedspiders.history.identity.pairing import Rules
from feedspiders.history.model import Entry
from feedspiders.markup.links import clean_link
from tests.history.board import PAGE, news_after
from tests.support.offline import DAY, HOUR, Offline
from tests.support.pages import stories, story

LONG = "<p>The water will be off between nine and noon in the whole old town.</p>"


def announced(offline, before, after, **keys):
    """The titles that are new when the page changes from `before` to `after`."""
    offline.crawl(stories(*before), **keys)
    known = set(offline.guids)
    offline.crawl(stories(*after))
    assert known <= set(offline.guids)
    return [entry.title for entry in offline.entries if entry.guid not in known]


def links(*pairs):
    return [story(title, href) for title, href in pairs]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([("A", "/1")], [("A, corrected", "/1")]),
        ([("A", "http://www.town.example/1")], [("A", "https://m.town.example/1/?utm_campaign=x")]),
        ([("A", "/a?s=k3j")], [("A", "/a?s=9x2")]),
        ([("A", "/a?pos=1"), ("B", "/b?pos=2")], [("B", "/b?pos=1"), ("A", "/a?pos=2")]),
        ([("A", "/r?id=1&s=x"), ("B", "/r?id=2&s=x")], [("A", "/r?id=1&s=y"), ("B!", "/r?id=2&s=y")]),
        ([("A", "/r?id=1&s=x"), ("B", "/r?id=2&s=y")], [("A", "/r?id=1"), ("B", "/r?id=2")]),
        ([("A", "/s/9f8e7d6c/a"), ("B", "/s/9f8e7d6c/b")], [("A", "/s/0a1b2c3d/a"), ("B", "/s/0a1b2c3d/b")]),
        ([("A", "//old.example/a"), ("B", "//old.example/b")], [("A", "//new.example/a"), ("B", "//new.example/b")]),
        ([("A", "/get?s=x1"), ("B", "/get?s=x1")], [("A", "/get?s=y2"), ("B", "/get?s=y2")]),
        ([("A", ""), ("B", "")], [("B", ""), ("A", "")]),
        ([("A", "/a#ref=x1"), ("B", "/b#ref=x1")], [("A", "/a#ref=y2"), ("B", "/b#ref=y2")]),
        ([("A", "/a/")], [("A", "/a/index.html")]),
        ([("Harbor opens", "/n/123/harbor-opens")], [("Harbour opens", "/n/123/harbour-opens")]),
    ],
)
def test_the_same_items(offline, before, after):
    assert announced(offline, links(*before), links(*after)) == []


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ([("Minutes", "/r?id=1")], [("Minutes", "/r?id=2")], ["Minutes"]),
        ([("Minutes", "/may"), ("B", "/b")], [("Minutes", "/june"), ("B", "/b")], ["Minutes"]),
        ([("A", "/r?id=1"), ("B", "/r?id=2")], [("A", "/r?id=3"), ("B", "/r?id=4")], ["A", "B"]),
        ([("A", "/2026/05/a"), ("B", "/2026/05/b")], [("A", "/2026/06/a"), ("B", "/2026/06/b")], ["A", "B"]),
        ([("A", "/r?id=1&s=x"), ("B", "/r?id=2&s=x")], [("A", "/r?id=3&s=y"), ("B", "/r?id=2&s=y")], ["A"]),
        ([("v1", "/get")], [("v2", "/get"), ("v1", "/get")], ["v2"]),
        ([("v2", "/get"), ("v1", "/get")], [("v3", "/get")], ["v3"]),
        ([("A", "")], [("B", "")], ["B"]),
        ([("Nurse", "/job?id=A100")], [("Nurse", "/job?id=A101")], ["Nurse"]),
        ([("A", "/June2026/a"), ("B", "/June2026/b")], [("A", "/July2026/a"), ("B", "/July2026/b")], ["A", "B"]),
        ([("A", "/r?n=1"), ("B", "/r?n=2")], [("N", "/r?n=1"), ("A", "/r?n=2"), ("B", "/r?n=3")], ["N"]),
        ([("A", "#row-0"), ("B", "#row-1")], [("N", "#row-0"), ("A", "#row-1")], ["N"]),
    ],
)
def test_different_items(offline, before, after, new):
    assert announced(offline, links(*before), links(*after)) == new


def test_notices_with_one_title_are_told_apart_by_their_text(offline):
    one, two, three = (story("Notice", "", f"<p>Street {n}</p>") for n in (1, 2, 3))
    assert announced(offline, [two, one], [three, two], desc_selector="p") == ["Notice"]
    assert len(offline.entries) == 3


def test_notices_with_one_title_are_told_apart_by_their_date(offline):
    may, june = (story("Closed", "", f"<time>2026-0{n}-01</time>") for n in (5, 6))
    assert announced(offline, [may], [june], date_selector="time") == ["Closed"]


@pytest.mark.parametrize("href", ["", "/status"])
def test_notices_with_one_title_are_told_apart_by_a_date_without_a_year(offline, href):
    a, b, c = (story("Outage", href, f"<time>{day} June</time>") for day in (1, 3, 14))
    assert announced(offline, [b, a], [c, b], date_selector="time") == ["Outage"]
    assert len(offline.entries) == 3


def test_notices_with_one_title_are_told_apart_by_relative_dates(offline):
    def outages(*ages):
        return stories(*(story("Outage", "", f"<time>{age} ago</time>") for age in ages))

    offline.crawl(outages("2 hours", "1 day"), date_selector="time")
    before = offline.guids
    offline.crawl(outages("2 hours", "1 day", "2 days"), after=DAY)
    assert len(before) == 2 and offline.guids[1:] == before


def test_namesakes_without_links_are_told_apart_by_their_other_fields(offline):
    oslo, bergen = (story("Nurse", "", f"<i>{place}</i>") for place in ("Oslo", "Bergen"))
    assert announced(offline, [oslo], [bergen, oslo], fields={"place": "i"}) == ["Nurse"]


def test_a_release_with_the_usual_notes_is_new(offline):
    assert announced(offline, [story("1.0", "", LONG)], [story("1.1", "", LONG)], desc_selector="p") == ["1.1"]


def test_a_token_on_a_page_of_one_item_hides_no_later_item(offline):
    for title, key in (("Nurse", "kq"), ("Nurse", "zx"), ("Cook", "pw")):
        offline.crawl(stories(story(title, f"/job?id={key}")))
    assert offline.titles() == ["Cook", "Nurse"]


def test_correcting_the_encoding_keeps_the_guids(offline):
    offline.web.serve("/", stories("Café", "Straße"), content_type="text/html; charset=iso-8859-1")
    offline.crawl()
    before = offline.guids
    offline.crawl(encoding="utf-8")
    assert (offline.guids, offline.titles()) == (before, ["Café", "Straße"])


@pytest.mark.parametrize(("encoding", "words"), [("cp1252", ("été", "étà")), ("shift_jis", ("ソフト", "テスト"))])
@pytest.mark.parametrize("title", ["A", "Retitled"])
def test_a_link_stored_with_its_query_in_utf8_is_known_in_the_pages_encoding(encoding, words, title):
    def rows(encoding, *titles):
        return [
            (one, clean_link(f"/t?tag={word}", PAGE, (), encoding)) for one, word in zip(titles, words, strict=True)
        ]

    assert news_after(rows("utf-8", "A", "B"), rows(encoding, title, "B")) == []


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ("Version 2.1 (latest)", "Version 2.1", []),
        ("NEW: Road closed", "Road closed", []),
        ("ROAD CLOSED", "Road closed", []),
        ("Road closed", "Road closed again", ["Road closed again"]),
        ("Version 2.1", "Version 2", ["Version 2"]),
    ],
)
def test_an_item_without_a_link_may_lose_a_label(before, after, new):
    assert news_after([(before,)], [(after,)]) == new


def test_an_article_that_had_two_headlines_at_once_may_get_a_third():
    link = "/news/ferry-talks-go-on-tonight"
    assert news_after([("Talks begin", link), ("A long night", link)], [("The mayor yields", link)]) == []


def test_queries_that_differ_in_a_byte_of_an_older_encoding_are_different_links():
    assert news_after([("A", "/t?tag=%E9")], [("B", "/t?tag=%E0")]) == ["B"]


def test_the_debug_log_names_the_evidence_for_each_item(caplog):
    with caplog.at_level(logging.DEBUG, "feedspiders.history"):
        news_after([("A", "/a-704711")], [("B", "/b-704711"), ("C", "/c"), ("C", "/c")])
    assert caplog.messages[1:] == [
        "town: 'C' at https://town.example/c is left out: the page lists it twice",
        "town: 'B' at https://town.example/b-704711 is known by its article number, as https://town.example/a-704711",
        "town: 'C' at https://town.example/c is new: no evidence ties it to a stored item",
    ]


def test_an_item_that_a_pipeline_rewrote_is_known_as_the_page_gives_it():
    stored = Entry("Translated", "https://other.example/a", "guid", original=("A", PAGE + "a"))
    (match,), _ = recognise([Entry("A", PAGE + "a")], [stored], Rules())
    assert match is stored


@pytest.mark.parametrize("lose", [Path.unlink, lambda store: store.write_text("{")])
def test_a_lost_store_announces_nothing_again_though_links_move(offline, lose):
    offline.crawl(stories(story("A", "/a/1", "<i>7</i>")), guid_selector="i")
    before = offline.feed().entries[0]
    lose(offline.store())
    offline.crawl(stories(story("A", "/a/2", "<i>7</i>")))
    assert [(entry.id, entry.published) for entry in offline.feed().entries] == [(before.id, before.published)]


def test_an_item_without_a_link_survives_an_edit_of_its_title_or_its_text(offline):
    before = [story("Watr", "", LONG), story("Power", "", "<p>Off today</p>")]
    after = [story("Water", "", LONG), story("Power", "", "<p>Back on</p>")]
    assert announced(offline, before, after, desc_selector="p") == []


def test_the_sites_own_id_overrides_link_and_title(offline):
    before = [story("A", "/a", "<i>1</i>"), story("Latest", "/latest", "<i>2</i>")]
    after = [story("Renamed", "/moved", "<i>1</i>"), story("Latest", "/latest", "<i>3</i>")]
    assert announced(offline, before, after, guid_selector="i") == ["Latest"]
    assert offline.entry("Renamed").guid == "https://town.example/a"


@pytest.mark.parametrize(
    "edit",
    [
        {"link_selector": "a.talk"},
        {"title_selector": "i", "link_selector": "a.talk"},
        {"templates": {"title": "[Town] {title}"}},
        {"guid_selector": "i"},
        {"strip_params": ["from"]},
    ],
)
@pytest.mark.parametrize("linked", [True, False])
def test_an_edited_definition_keeps_the_guids(offline, edit, linked):
    cards = [
        story(f"Story {n}", f"/{n}?from=top" * linked, f'<i>no. {n}</i><a class="talk" href="/t/{n}"></a>')
        for n in "12"
    ]
    offline.crawl(stories(*cards, story("Third", "/3", "<i>no. 3</i>")))
    before = offline.guids
    offline.crawl(**edit)
    assert offline.guids == before


def test_a_link_selector_that_rots_floods_nobody(offline):
    offline.crawl(stories("A", "B"))
    before = offline.entries
    record = offline.crawl(stories(story("A", ""), story("B", "")))
    assert (record.outcome, offline.guids) == ("partial", [entry.guid for entry in before])
    assert offline.entry("A").link == before[0].link


CRAWLS = st.lists(
    st.fixed_dictionaries(
        {
            "listed": st.lists(st.integers(0, 11), min_size=1, max_size=8, unique=True),
            "retitled": st.sets(st.integers(0, 11), max_size=2),
            "origin": st.sampled_from(["http://town.example", "https://www.town.example", "https://m.town.example"]),
            "tracking": st.sampled_from(["", "&utm_source=a", "&fbclid=b"]),
            "wait": st.sampled_from([1, HOUR, 4 * DAY]),
            "fails": st.sampled_from([False, False, False, True]),
        }
    ),
    min_size=2,
    max_size=7,
)


def card(number, crawl, token):
    """Items 0 to 5 have a link, 6 and 7 also share a title, 8 and 9 share a link, and 10 and 11 have none."""
    title = "Minutes" if number in (6, 7) else f"Story {number}"
    if number < 8 and number in crawl["retitled"]:
        title += " (updated)"
    path = f"/read?id={number}" if number < 8 else "/files?all=1"
    href = f"{crawl['origin']}{path}{token}{crawl['tracking']}" if number < 10 else ""
    return story(
        title, href, f"<b>{number}</b><time>{number + 1} hours ago</time>" if number % 2 else f"<b>{number}</b>"
    )


@settings(max_examples=60, derandomize=True)
@given(CRAWLS, st.booleans())
def test_over_any_history_nothing_is_announced_twice_or_lost_and_no_date_moves(crawls, has_token):
    with tempfile.TemporaryDirectory() as folder:
        offline = Offline(Path(folder))
        offline.define(author_selector="b", date_selector="time")
        first_seen = {}
        for turn, crawl in enumerate(crawls):
            # A token shows itself in items that stay, and a shared link in two items that have it at once.
            listed = list(dict.fromkeys([*crawl["listed"], 0, 1, *([8, 9] if {8, 9} & {*crawl["listed"]} else [])]))
            crawl["retitled"] -= {0}
            page = stories(*(card(number, crawl, f"&k=t{turn}x" * has_token) for number in listed))
            offline.web.serve("/", page, status=503 if crawl["fails"] else 200)
            before = offline.entries
            offline.crawl(after=crawl["wait"])
            if crawl["fails"]:
                assert offline.entries == before
                continue
            shown = {int(entry.author): (entry.guid, entry.date) for entry in offline.entries}
            assert len(shown) == len(offline.entries) and set(listed) <= set(shown)
            for number, identity in shown.items():
                assert first_seen.setdefault(number, identity) == identity
            assert len({guid for guid, _ in first_seen.values()}) == len(first_seen)
