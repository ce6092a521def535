import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from feedspiders.detect.json import detect_in_answer, detect_in_state
from feedspiders.extract.dates.reader import DateReader
from feedspiders.extract.json_list import read_json
from feedspiders.extract.page import Page
from feedspiders.markup.links import absolute
from feedspiders.markup.text import html_to_text
from feedspiders.site import SELECTOR_KEYS
from tests.detect.json.answers import ANSWERS, LINKS, MENU, TAGS, TITLES, person, plain, rows, text

URL = "https://town.example/api/list"


def read(answer):
    """The first value of each field, in each row of the detected list."""
    (found,) = detect_in_answer(answer, URL, 1)
    selectors = {field: found.selectors[key] for field, key in SELECTOR_KEYS.items() if key in found.selectors}
    listing = read_json(Page(URL, json.dumps(answer)), found.selectors["item_selector"], selectors)
    return [{field: " ".join(texts) for field, texts in row.values.items()} for row in listing.rows]


@pytest.mark.parametrize("shape", ANSWERS)
def test_titles_links_and_dates_are_found(shape):
    found, dates = read(ANSWERS[shape]), DateReader(datetime(2026, 6, 1, tzinfo=UTC))
    assert [(row["title"], absolute(row["link"], URL), dates.read([row["date"]])) for row in found] == [
        (TITLES[n], LINKS[n], datetime(2026, 3, n + 1, 9, tzinfo=UTC)) for n in range(4)
    ]


def first_with(**more):
    return read([row | more for row in rows(plain)])[0]


def test_the_description_holds_the_place_and_the_price_but_no_counter_or_token():
    row = first_with(location={"name": "Leith"}, price=12.5, views=881, csrf_token="Some Secret", tags=["A b", "C d"])
    assert sorted(html_to_text(row["description"]).split()) == ["12.5", "A", "C", "Leith", "b", "d"]


def test_plain_text_in_a_description_stays_text():
    assert "use &lt;div&gt; tags" in first_with(location="use <div> tags")["description"]


def test_html_that_is_escaped_twice_is_html():
    answer = [row | {"content": f"&lt;p&gt;{text(n)}&lt;/p&gt;"} for n, row in enumerate(rows(plain))]
    assert html_to_text(read(answer)[0]["description"]) == text(0)


def test_the_image_is_the_items_and_not_its_authors():
    answer = [row | {"author": {"image": f"/a{row['id']}.png"}, "cover": f"/{row['id']}.jpg"} for row in rows(plain)]
    assert read(answer)[0]["image"] == "/70.jpg"


def test_an_id_is_taken():
    assert first_with()["guid"] == "70"


def test_a_position_is_no_id():
    assert "guid" not in read([row | {"id": n} for n, row in enumerate(rows(plain))])[0]


def test_an_api_address_is_no_link():
    answer = [row | {"url": f"https://api.town.example/v2/news/{row['id']}"} for row in rows(plain)]
    assert "link" not in read(answer)[0]


def test_the_address_of_a_person_in_a_row_is_no_link():
    answer = rows(lambda n, title, link, date: {"title": title, "date": date, "reporter": person(n)})
    assert "link" not in read(answer)[0]


def test_audio_is_an_enclosure_and_no_link():
    answer = rows(lambda n, title, link, date: {"title": title, "episodeUrl": f"{link}.mp3", "viewUrl": link})
    assert (read(answer)[0]["link"], read(answer)[0]["enclosure"]) == (LINKS[0], f"{LINKS[0]}.mp3")


def test_a_release_without_a_name_goes_by_its_tag():
    answer = rows(lambda n, title, link, date: {"name": title if n else "", "tag_name": f"v1.{n}", "html_url": link})
    assert [row["title"] for row in read(answer)] == ["v1.0", *TITLES[1:]]


@pytest.mark.parametrize(
    "answer",
    [
        {"name": "tides", "versions": {f"1.{n}": {"name": "tides", "version": f"1.{n}"} for n in range(3)}},
        {"releases": {f"1.{n}": [{"filename": f"t-{n}.whl", "upload_time": "2026-03-01T09:00:00"}] for n in range(3)}},
        {"versions": [{"crate": "tides", "num": f"1.{n}", "created_at": "2026-03-01T09:00:00Z"} for n in range(3)]},
    ],
)
def test_a_packages_versions(answer):
    assert [row["title"] for row in read(answer)] == ["1.0", "1.1", "1.2"]


def test_posts_without_titles_are_known_by_their_text():
    answer = rows(lambda n, title, link, date: {"url": link, "created_at": date, "content": f"<p>{text(n) * 3}</p>"})
    assert [row["link"] for row in read(answer)] == LINKS


def test_a_list_of_one():
    assert read({"jobs": rows(plain)[:1]})[0]["title"] == TITLES[0]


@pytest.mark.parametrize(
    "answer",
    [
        {},
        [1, 2, 3],
        {"errors": [{"title": "Not allowed", "detail": "Log in first"}, {"title": "Slow down", "detail": "Wait"}]},
        {"title": "One post", "tags": TAGS},
        {"jobs": [], "offices": [{"id": 5, "name": "Bergen"}, {"id": 6, "name": "Leith"}]},
        {"jobs": [], "menu": MENU, "tags": TAGS},
    ],
)
def test_answers_without_a_list(answer):
    assert detect_in_answer(answer, URL) == []


def test_tags_are_the_list_where_the_address_asks_for_them():
    (found,) = detect_in_answer({"tags": TAGS}, "https://town.example/api/tags")
    assert found.selectors["item_selector"] == "tags"


def test_two_good_lists_are_a_close_call():
    others = [row | {"title": row["title"].upper()} for row in rows(plain)]
    first, second = detect_in_answer({"news": rows(plain), "events": others}, URL)
    assert (first.is_close_call, second.selectors["item_selector"]) == (True, "events")


@pytest.mark.parametrize("state", [{"pages": MENU}, {"tags": TAGS}, {"relatedPosts": rows(plain)}])
def test_menus_and_boxes_in_state_are_no_list(state):
    assert detect_in_state({"state": state}, URL) == []


def test_state_that_holds_itself_is_searched_to_an_end():
    posts = rows(plain)
    state = {"posts": posts}
    for post in posts:
        post.update(before=posts, after=posts, site=state)
    assert detect_in_state(state, URL)[0].selectors["item_selector"] == "posts"


KEYS = st.sampled_from(["title", "url", "id", "date", "items", "1.0", "2.0", "a-b", "it's", '"', "", "type", "é"])
VALUES = st.sampled_from([None, True, 0, 7, 1.5, "", "A title", "It's `b`\\", "/x", "http://[", "2026-03-01"])
DOCUMENTS = st.recursive(
    VALUES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner), max_leaves=30
)


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(DOCUMENTS)
def test_whatever_is_detected_can_be_read(document):
    if detect_in_answer(document, URL):
        assert any(read(document))


@pytest.mark.parametrize("name", ["components", "rooms"])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    "more", [{"created_at": "2020-01-01T00:00:00Z"}, {"url": "/parts/{n}"}], ids=["dated", "linked"]
)
def test_dated_events_beat_a_longer_list_of_fixed_parts(name, count, more):
    part = {"name": "Berth {n}", "description": "Where the ships of line {n} tie up.", **more}
    parts = [{"id": n} | {key: value.format(n=n) for key, value in part.items()} for n in range(40)]
    (found,) = detect_in_answer({name: parts, "incidents": rows(plain)[:count]}, URL, 1)
    assert (found.selectors["item_selector"], found.doubt) == ("incidents", None)


@pytest.mark.parametrize(
    "row",
    [
        lambda link, date: {"title": link, "date": date},
        lambda link, date: [date, link, "Bergen"],
        lambda link, date: {"by": "Sam", "author": f'<a href="/people/{date[9]}">Sam</a>', "case": f"<b>{link}</b>"},
    ],
    ids=["a title", "a table's row", "beside an author"],
)
def test_a_link_may_come_as_markup(row):
    found = read({"data": rows(lambda n, title, link, date: row(f'<a class="x" href="{link}">{title}</a>', date))})
    assert [(one["title"], one["link"]) for one in found] == list(zip(TITLES, LINKS, strict=True))


def test_a_written_link_selector_reads_markup_too():
    answer = json.dumps([{"name": "Round 7", "page": "<a href='/rounds?q=7&amp;x=1'>7</a>"}])
    (row,) = read_json(Page(URL, answer), "@", {"link": "page"}).rows
    assert row.values["link"] == ["/rounds?q=7&x=1"]


def test_the_updates_of_a_single_incident_are_no_list():
    updates = rows(lambda n, title, link, date: {"id": f"u{n}", "body": text(n), "created_at": date})
    (found,) = detect_in_answer({"incidents": [rows(plain)[0] | {"incident_updates": updates}]}, URL, 1)
    assert found.selectors["item_selector"] == "incidents"


NAMES = [{"name": title} for title in TITLES]


@pytest.mark.parametrize(
    "answer",
    [{"incidents": [], "rooms": rows(plain)}, {"rooms": NAMES, "piers": [{"name": "North"}, {"name": "South"}]}],
    ids=["beside an empty list of items", "only longer than another"],
)
def test_a_list_that_is_a_guess_is_doubted(answer):
    (found,) = detect_in_answer(answer, URL, 1)
    assert (found.selectors["item_selector"], found.doubt) == ("rooms", "list")


def test_titles_that_are_a_guess_come_with_the_other_choice():
    posts = [{"a": title, "b": other} for title, other in zip(TITLES, reversed(TITLES), strict=True)]
    first, second = detect_in_answer({"posts": posts}, URL)
    assert (first.doubt, first.sample[0], second.sample[0]) == ("titles", TITLES[0], TITLES[-1])


def test_a_list_says_what_speaks_for_and_against_it():
    (found,) = detect_in_answer({"posts": NAMES}, URL)
    assert (found.doubt, found.pros[-1], found.cons[0]) == (
        None,
        "it is named as a list of items",
        "its rows have no links",
    )
